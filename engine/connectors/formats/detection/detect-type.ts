import type { Conventions } from "../../../../shared/flow.ts";
import type { Field } from "../../../../shared/fields.ts";
import { isNumeric } from "../../../../shared/fields.ts";
import type { Fix } from "../../../../shared/fixes.ts";
import { hasOpenCentury, likelyYears } from "../../../data/short-years.ts";
import { setting } from "../../../sdk/settings.ts";
import { NUMBER } from "../../../data/by-value.ts";
import { detectNumber, looksLikeNumber, MOST_WHOLE_DIGITS, sameButForZeros } from "./detect-number.ts";
import { detectTime, looksLikeTime } from "./detect-time.ts";
import { countRoles, roleOf, weigh } from "./evidence.ts";
import { headingKind, namesCode } from "./heading-words.ts";

/** The answers to what a file may leave open. They also hold for listed fields: see `withChosenSpelling`. */
export const detectionSettings = {
  dateOrder: setting
    .choice(
      "Day and month",
      { "day-first": "Day first: 31/12", "month-first": "Month first: 12/31", "year-first": "Year first: 99-12-31" },
      { advanced: true, placeholder: "Detect", description: "How to read 03/04/2024 in a field that has no mask." },
    )
    .optional(),
  decimalMark: setting
    .choice(
      "Decimal mark",
      { point: "Point: 1,234.5", comma: "Comma: 1.234,5" },
      {
        advanced: true,
        placeholder: "Detect",
        description: "How to read 1,234 in a field that has no decimal symbol or language.",
      },
    )
    .optional(),
  trailingZeros: setting
    .choice(
      "1.1 and 1.10",
      { differ: "Differ, so their column is text", same: "Are the same number" },
      {
        advanced: true,
        placeholder: "The same only in amounts",
        description: "For a column that has both. If they differ, listed decimals are matched as written.",
      },
    )
    .optional(),
  changedColumns: setting
    .choice(
      "A column unlike the run before",
      { stop: "Stops the run", read: "Is read as it is now" },
      {
        advanced: true,
        placeholder: "Stops the run",
        description:
          "For a detected field whose currency or percent sign has changed, or that has lost its leading zeros.",
      },
    )
    .optional(),
};

/** Something that a user should know of what was detected. */
export type Remark = string | { message: string; fixes: Fix[] };

export interface Choices extends Habits {
  trailingZeros?: "differ" | "same";
  /** In a flow whose times are not ISO 8601 by default. */
  isoNeedsMask?: boolean;
}

export const choicesIn = ({ defaultMasks }: Conventions, chosen: Choices = {}): Choices => ({
  ...chosen,
  isoNeedsMask: defaultMasks !== "plain",
});

export interface Habits {
  dateOrder?: "day-first" | "month-first" | "year-first";
  decimalMark?: "point" | "comma";
}

export type DetectedField = Field & { nullIf?: string };

export type Reading = Omit<Field, "name">;

/** The ways to read all of a column's values. With several, each is right under one value of the setting `habit`. */
export interface Readings {
  habit: keyof Habits;
  readings: Partial<Record<NonNullable<Habits[keyof Habits]> | "any", Reading>>;
}

/** A column that can be read in two ways. It is text until `setting` decides. */
export interface Doubt {
  column: number;
  setting: keyof Habits | "changedColumns";
  message: string;
  fixes: Fix[];
}

/** Which way a column was read, and on what ground: its own values or a setting, the other columns, or only what is usual. */
export interface Way {
  name: string;
  column: number;
  habit: keyof Habits;
  way: string;
  ground: "certain" | "neighbours" | "usual";
  example: string;
  /** One of the few values that alone show this way, if they are outnumbered by those that they settle. */
  stray?: string;
}

export const looksLikeValue = (text: string) => looksLikeNumber(text.trim()) || looksLikeTime(text.trim());

export const filled = (column: readonly (string | null)[]) =>
  column.map((value) => value?.trim() ?? "").filter(Boolean);

const NULL_WORD = /^(null|\(null\)|nil|none|nan|#?n\/a|na|n\.a\.|#nv|\\n|--?|[–—]|0000-00-00( 00:00:00)?)\s*$/i;

/** A column's values, less the first word among them that programs write for no value. */
export function withoutNullWord(column: readonly (string | null)[]): { values: string[]; nullIf?: string } {
  const word = column.find((value) => value && NULL_WORD.test(value))?.trim();
  // Beside empty cells, NaN is a value of its own.
  const nullIf = word?.toLowerCase() === "nan" && column.some((value) => !value) ? undefined : word;
  const others = nullIf ? column.filter((value) => value?.trimEnd().toLowerCase() !== nullIf.toLowerCase()) : column;
  return { values: filled(others), nullIf };
}

/** As spreadsheets write them in other languages, true first. */
const BOOLEANS = ["wahr;falsch", "vrai;faux", "verdadero;falso", "verdadeiro;falso", "vero;falso", "waar;onwaar"];

export function readingsOf(values: readonly string[], { dateOrder, isoNeedsMask }: Choices = {}): Readings | undefined {
  if (values.length === 0) return undefined;
  const speaks = (words: string) => values.every((value) => words.split(";").includes(value.toLowerCase()));
  const mask = BOOLEANS.find(speaks);
  if (!mask && !speaks("true;false")) return detectTime(values, dateOrder, isoNeedsMask) ?? detectNumber(values);
  return { habit: "decimalMark", readings: { any: { type: "boolean", ...(mask && { mask }) } } };
}

export const answers: Record<string, string> = {
  "day-first": "Day first",
  "month-first": "Month first",
  "year-first": "Year first",
  point: "The point is the decimal mark",
  comma: "The comma is the decimal mark",
};

const questions = {
  dateOrder: (ways: string[]) =>
    `could have ${ways.map((way) => `the ${way.replace("-first", "")}`).join(" or ")} first. Set Day and month (dateOrder), or give the field a mask`,
  decimalMark: () =>
    "could have a decimal mark or a thousands separator. Set Decimal mark (decimalMark), or give the field its symbols",
};

/** A column whose values all have more decimals than this holds measurements. */
const MOST_CODE_DECIMALS = 5;

/** Gives its scale to a field of decimals that are all padded to more decimals than a code has. */
export function withLongScale(field: DetectedField, column: () => readonly (string | null)[]): DetectedField {
  const values = field.type === "decimal" && !field.mask ? filled(column()) : [];
  const [scale = 0, ...others] = new Set(values.map((value) => /^-?\d+\.(\d+)$/.exec(value)?.[1].length));
  const isPadded = scale > MOST_CODE_DECIMALS && others.length === 0 && values.some((value) => value.endsWith("0"));
  return isPadded ? { ...field, scale } : field;
}

/** Whether nothing shows a column of decimals to hold amounts, in which a last zero means nothing. */
export const mayBeCodes = ({ name, type, mask, scale = 0 }: Field, { trailingZeros }: Choices) =>
  type === "decimal" &&
  (trailingZeros
    ? trailingZeros === "differ"
    : mask === undefined && scale <= MOST_CODE_DECIMALS && headingKind(name) !== "amount");

/** Marks a text field whose values are all numbers, unless they are codes of one length, or of levels as `01` and `0101`, which sort rightly as text. */
export function withLongNumbers(field: DetectedField, column: () => readonly (string | null)[]): DetectedField {
  const values = field.type === "text" ? withoutNullWord(column()).values : [];
  const { mayBeNumber: _, ...plain } = field;
  const isEvenCode = (value: string) =>
    /^\+?\d+$/.test(value) && value.length === values[0].length && value.length <= MOST_WHOLE_DIGITS;
  // Commas that could all stand between thousands do not show a value.
  const commas = values.filter((value) => value.includes(","));
  const areOpen = commas.length > 0 && commas.every((value) => roleOf(value, "decimalMark") === "open");
  const padded = values.filter((value) => /^0\d+$/.test(value)).sort();
  const hasLevels = padded.some((value, at) => at > 0 && value !== padded[at - 1] && value.startsWith(padded[at - 1]));
  const areNumbers = !areOpen && !hasLevels && values.every((value) => NUMBER.test(value));
  return areNumbers && !values.every(isEvenCode) ? { ...plain, mayBeNumber: true } : plain;
}

/** Why a column that reads as decimals is text, if it is: as numbers, two of its values would be one. */
function codesRemark(name: string, reading: Reading, values: string[], chosen: Choices): Remark | undefined {
  const { scale, decimalSymbol } = reading;
  const pair =
    scale === undefined && mayBeCodes({ name, ...reading }, chosen) && sameButForZeros(values, decimalSymbol);
  return pair ? bothSpellingsRemark(name, pair) : undefined;
}

export function bothSpellingsRemark(name: string, pair: [string, string]): Remark {
  return {
    message: `${name} is text, as it has both "${pair[0]}" and "${pair[1]}". If they are the same number, set trailingZeros`,
    fixes: [{ label: "Read them as numbers", settings: { trailingZeros: "same" } }],
  };
}

/** Where a point is the usual decimal mark, a bare `36,38` is as likely a list as a number. */
function mayBeLists(name: string, found: Readings | undefined): boolean {
  const { comma, point } = found?.readings ?? {};
  return !!comma && !point && comma.mask === undefined && (headingKind(name) !== "amount" || /size/i.test(name));
}

/**
 * The decimal mark of a column such as `1.250`, by what the other columns show and what the kind of file implies.
 * None where the column itself speaks against them: no program writes the decimals `12.500` beside `990`.
 */
function likelyMark(name: string, values: string[], shown?: string, usual?: string): string | undefined {
  const answer = shown ?? usual;
  const marked = values.filter((value) => value.includes(answer === "comma" ? "," : "."));
  if (marked.length === 0) return answer;
  const padded = marked.filter((value) => /0\D*$/.test(value)).length;
  const hasWhole = marked.length < values.length;
  const isRound = padded === marked.length;
  if (answer === "comma") return usual === "point" && padded > 0 && hasWhole ? undefined : answer;
  // Few currencies have three decimals.
  if (marked.some((value) => /\p{Sc}|EUR|USD|CHF|kr/u.test(value)) && (hasWhole || isRound)) return undefined;
  if (shown === usual) return answer;
  return (padded > 0 && hasWhole) || (!usual && isRound && headingKind(name) === "amount") ? undefined : answer;
}

/**
 * The types and spellings of columns of sample text. What one column leaves open is settled by `chosen`, else by the
 * other columns, else by `usual`, which may say what the kind of file implies for a column's first value.
 * `cellsWith` is for columns that list each value once.
 */
export function detectFields(
  names: readonly string[],
  columns: readonly (readonly (string | null)[])[],
  chosen: Choices = {},
  usual?: (value: string) => Habits,
  cellsWith?: (column: number, value: string) => number,
): { fields: DetectedField[]; doubts: Doubt[]; remarks: Remark[]; ways: Way[] } {
  const marked = columns.map(withoutNullWord);
  const samples = marked.map(({ values }) => values);
  const remarks: Remark[] = [];
  const found = samples.map((values, column) => {
    // As a bank's sort codes are.
    if (namesCode(names[column]) && values.every((value) => /^\d\d-\d\d-\d\d$/.test(value))) return undefined;
    const readings = readingsOf(values, chosen);
    if (chosen.decimalMark || usual?.(",").decimalMark !== "point" || !mayBeLists(names[column], readings))
      return readings;
    const example = values.find((value) => value.includes(","));
    remarks.push({
      message: `${names[column]} is text, as "${example}" may be a list. If it is a number, set Decimal mark (decimalMark)`,
      fixes: [{ label: answers.comma, settings: { decimalMark: "comma" } }],
    });
    return undefined;
  });
  const shown = (habit: keyof Habits) => {
    const settled = found.map((each) => (each?.habit === habit ? Object.keys(each.readings) : []));
    return [...new Set(settled.filter((keys) => keys.length === 1 && keys[0] !== "any").flat())];
  };
  const rolesIn = (column: number, habit: keyof Habits) =>
    countRoles(
      cellsWith ? [...new Set(samples[column])] : samples[column],
      habit,
      (value) => cellsWith?.(column, value) ?? 1,
    );
  /** Whether the values that show this way are enough to settle a column's open ones, and one of each. */
  function evidenceFor(column: number, habit: keyof Habits, way: string) {
    const open = samples[column].find((value) => roleOf(value, habit) === "open");
    if (!open) return undefined;
    const implied = habit === "dateOrder" && /^\D*\d+\./.test(open) ? "day-first" : usual?.(open)[habit];
    if (way === (chosen[habit] ?? implied)) return undefined;
    const showing = chosen[habit]
      ? [column]
      : [...found.keys()].filter((at) => Object.keys(found[at]?.readings ?? {}).join() === way);
    const stray = showing.flatMap((at) => samples[at].find((value) => roleOf(value, habit) === "telling") ?? []).at(0);
    const telling = showing.reduce((sum, at) => sum + rolesIn(at, habit).telling, 0);
    // `1,250` is more often thousands than not, in any kind of file.
    const isUnusual = !!implied || (way === "comma" && open.includes(","));
    const settled = rolesIn(column, habit).open;
    const verdict = weigh(telling, settled, chosen[habit] ? "setting" : isUnusual ? "usual" : undefined);
    return stray ? { verdict, open, stray, isThin: weigh(telling, settled, "usual") === "doubt" } : undefined;
  }
  const doubts: Doubt[] = [];
  const taken: Way[] = [];
  const fields = names.map((name, column): DetectedField => {
    if (!found[column]) return withLongNumbers({ name, type: "text" }, () => samples[column]);
    const { habit, readings } = found[column];
    let ways = new Map(Object.entries(readings));
    const others = shown(habit);
    const example =
      samples[column].find((value) => habit !== "decimalMark" || /[.,]/.test(value)) ?? samples[column][0];
    const [agreed, implied] = [others.length === 1 ? others[0] : undefined, usual?.(example)[habit]];
    const answer =
      chosen[habit] ??
      (habit === "decimalMark" ? likelyMark(name, samples[column], agreed, implied) : (agreed ?? implied));
    const shownWay = ways.size === 1 ? [...ways.keys()][0] : answer;
    const evidence = shownWay && shownWay !== "any" ? evidenceFor(column, habit, shownWay) : undefined;
    const weak = evidence?.verdict === "decide" ? undefined : evidence;
    if (weak) {
      const rest = samples[column].filter((value) => roleOf(value, habit) !== "telling");
      ways = new Map(
        Object.entries(readingsOf(rest, { ...chosen, dateOrder: chosen.dateOrder ?? "day-first" })?.readings ?? {}),
      );
    }
    if (weak?.verdict === "doubt") {
      const [open, stray] = [weak.open, weak.stray].map((value) => `"${value}"`);
      doubts.push({
        column,
        setting: habit,
        message: chosen[habit]
          ? `${name} ${open} could be either, as ${stray} does not fit the setting ${habit}: ${chosen[habit]}. Correct such values, or give the field its own spelling`
          : `Too few values are like ${stray} to settle it, so ${name} ${open} ${questions[habit]([...ways.keys()])}`,
        fixes: [...ways.keys()]
          .filter((way) => way !== chosen[habit])
          .map((way) => ({ label: answers[way], settings: { [habit]: way } })),
      });
      return { name, type: "text" };
    }
    const reading = ways.size === 1 ? [...ways.values()][0] : ways.get(answer ?? "");
    if (!reading)
      doubts.push({
        column,
        setting: habit,
        message: `${name} "${example}" ${questions[habit]([...ways.keys()])}`,
        fixes: [...ways.keys()].map((way) => ({ label: answers[way], settings: { [habit]: way } })),
      });
    const codes = reading && codesRemark(name, reading, samples[column], chosen);
    if (codes && !chosen.trailingZeros) remarks.push(codes);
    if (codes) return withLongNumbers({ name, type: "text" }, () => samples[column]);
    const hasDots = ways.has("any") && !!reading?.mask?.startsWith("dd.MM.");
    const way = hasDots ? "day-first" : [...ways].find(([, each]) => each === reading)?.[0];
    if (way && way !== "any") {
      const isOpen = hasDots ? samples[column].every((value) => parseInt(value) <= 12) : ways.size > 1;
      const ground = !isOpen || chosen[habit] ? "certain" : agreed === way ? "neighbours" : "usual";
      taken.push({
        name,
        column,
        habit,
        way,
        ground,
        example,
        ...(evidence?.isThin && !weak && { stray: evidence.stray }),
      });
    }
    if (reading && hasOpenCentury(reading)) {
      const { first, last } = likelyYears();
      remarks.push(`${name} has years of two digits, which are taken for ${first} to ${last}. Any other fails its row`);
    }
    const { nullIf } = marked[column];
    // A column that has a point in spite of the setting must say so, or the setting would hold for it.
    const hasPoint = chosen.decimalMark === "comma" && reading && isNumeric(reading.type) && /[.,]/.test(example);
    return reading
      ? { name, ...(hasPoint && { decimalSymbol: "." }), ...reading, ...(nullIf && { nullIf }) }
      : { name, type: "text" };
  });
  // The setting also holds for the columns that would be read without it, so the question names them.
  const alsoOpen = names.filter(
    (_, column) => isNumeric(fields[column].type) && Object.keys(found[column]?.readings ?? {}).length > 1,
  );
  for (const doubt of alsoOpen.length > 0 ? doubts : [])
    if (doubt.setting === "decimalMark") doubt.message += `. The decimal mark also holds for ${alsoOpen.join(", ")}`;
  return { fields, doubts, remarks, ways: taken };
}

/** A field as later steps should see it when nobody chose its spelling: the same whichever way the file was saved. */
export const withoutSpelling = ({ name, type, scale }: Field): Field => ({ name, type, ...(scale && { scale }) });
