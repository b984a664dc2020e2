import type { ConversionRules } from "../../../shared/conversion-rules.ts";
import type { Field } from "../../../shared/fields.ts";
import { viewOf } from "../slices.ts";
import { daysFromDate, SECOND } from "../time.ts";
import type { DateToken } from "./date-mask.ts";
import { patternOf, showsOwnClock } from "./date-mask.ts";
import type { partsStorer } from "./date-parts.ts";
import { needsZones, ReadParts } from "./date-parts.ts";
import type { ByteReader } from "./reading.ts";
import { generated } from "./reading.ts";

const everydayParts = { yyyy: "year", MM: "month", dd: "day", HH: "hour", mm: "minute", ss: "second" } as const;

const FIRST_YEAR = 1900;
const YEARS = 200;
let monthStarts: Int32Array | undefined;

/** The first day of each month of the usual years, and of the month after them. */
const usualMonths = () =>
  (monthStarts ??= new Int32Array(YEARS * 12 + 1).map((_, month) => daysFromDate(FIRST_YEAR, month + 1, 1)));

/** The mask as bytes, with a zero for each digit, and where the digits of each part are. Undefined if it has other parts. */
function layoutOf(tokens: DateToken[]) {
  const places = new Map<string, number[]>();
  let text = "";
  for (const token of tokens) {
    if (token.letter === undefined) {
      if (/\d/.test(token.text)) return undefined;
      text += token.text;
      continue;
    }
    const part = everydayParts[token.letter.repeat(token.count) as keyof typeof everydayParts] as string | undefined;
    if (!part || places.has(part)) return undefined;
    places.set(
      part,
      Array.from({ length: token.count }, (_, digit) => Buffer.byteLength(text) + digit),
    );
    text += "0".repeat(token.count);
  }
  const bytes = Buffer.from(text);
  return bytes.length < 4 ? undefined : { bytes, places };
}

/** For a mask of plain numbers, reads the values that have every digit in its place, as nearly all do. */
export function everydayReader(
  tokens: DateToken[],
  field: Field,
  flowZone: string,
  rules: ConversionRules,
  store: ReturnType<typeof partsStorer>,
): ByteReader["everyday"] {
  const layout = layoutOf(tokens);
  if (!layout) return undefined;
  const { bytes, places } = layout;
  // Four bytes are checked at a time. Without the mask's bits, a digit is at most 9 and any other byte is 0.
  const offsets = Array.from({ length: Math.ceil(bytes.length / 4) }, (_, word) =>
    Math.min(word * 4, bytes.length - 4),
  );
  const room = Buffer.from(bytes.map((byte) => (byte === 48 ? 0x7f - 9 : 0x7f)));
  const words = offsets.map((at, word) => `word${word} = view.getInt32(at + ${at}, true) ^ ${bytes.readInt32LE(at)}`);
  const overflows = offsets.map((at, word) => `word${word} | (word${word} + ${room.readInt32LE(at)})`);
  const digit = (place: number) => `((word${place >> 2} >> ${8 * (place - offsets[place >> 2])}) & 15)`;
  const parts = new ReadParts();
  const names = Object.values(everydayParts);
  const valueOf = (name: (typeof names)[number]) =>
    places
      .get(name)
      ?.map(digit)
      .reduce((sum, next) => `(${sum}) * 10 + ${next}`) ?? parts[name];
  const isClock = field.type === "date" ? "(hour | minute | second) === 0" : "hour < 24 && minute < 60 && second < 60";
  const usualTime = `
    if (year >= ${FIRST_YEAR} && year < ${FIRST_YEAR + YEARS} && month >= 1 && month <= 12 && day >= 1 && ${isClock}) {
      const index = (year - ${FIRST_YEAR}) * 12 + month, days = months[index - 1] + day - 1;
      if (days < months[index]) { values[row] = (days * 86400 + (hour * 3600 + minute * 60 + second)) * ${SECOND}; continue; }
    }`;
  const givesBack = showsOwnClock(field, flowZone) && !field.lenient;
  return generated(
    { parts, store, viewOf, usualMonths, spelt: givesBack ? { pattern: patternOf(tokens), forms: 0 } : undefined },
    `({ bytes, starts, ends }, column) => {
      const view = viewOf(bytes), months = usualMonths(), values = column.values;
      let leftAny = false;
      for (let row = 0; row < starts.length; row++) {
        const at = starts[row];
        if (at === ends[row]) continue;
        if (ends[row] - at !== ${bytes.length}) { leftAny = true; continue; }
        const ${words.join(", ")};
        if (((${overflows.join(" | ")}) & 0x80808080) !== 0) { leftAny = true; continue; }
        const ${names.map((name) => `${name} = ${valueOf(name)}`).join(", ")};
        ${needsZones(field, flowZone, rules) ? "" : usualTime}
        ${names.map((name) => `parts.${name} = ${name};`).join(" ")}
        if (store(parts, column, row) !== undefined) leftAny = true;
      }
      column.spelt = leftAny ? undefined : spelt;
      return leftAny;
    }`,
  );
}
