// Each sender spells numbers and dates in their own way, and makes mistakes. So a file's spelling is that of most of its values.
import type { Field } from "../../../../shared/fields.ts";
import { isNumeric, isTemporal } from "../../../../shared/fields.ts";
import type { DroppedTable } from "../../../../shared/run.ts";
import { groupBy } from "../../../base/groups.ts";
import { spellingOf } from "../../../data/spelling.ts";
import { detectNumber, looksLikeNumber } from "../detection/detect-number.ts";
import { detectTime } from "../detection/detect-time.ts";
import type { Habits } from "../detection/detect-type.ts";
import { detectFields } from "../detection/detect-type.ts";
import { againstEarlier } from "../detection/earlier-ways.ts";
import type { RawTable } from "../records/raw-table.ts";
import { usualIn } from "../text/own-spelling.ts";

const MOST_DISTINCT = 400;
const MOST_LOOKED_AT = 200_000;
/** Where more of a column's values than this are spelt the other way, it has no one spelling. */
const MOST_SLIPS = 0.2;

const [ZERO, NINE, DASH, COLON, POINT] = Buffer.from("09-:.");

const lacksSpelling = ({ type, mask, decimalSymbol, groupingSymbol, alsoAccept }: Field) =>
  (isNumeric(type) || isTemporal(type)) && !(mask ?? decimalSymbol ?? groupingSymbol ?? alsoAccept);

function isDigits(bytes: Buffer, start: number, end: number): boolean {
  for (let at = start; at < end; at++) if (bytes[at] < ZERO || bytes[at] > NINE) return false;
  return true;
}

/** With or without a time in whole seconds. */
const isIsoDate = (bytes: Buffer, start: number, end: number) =>
  (end - start === 10 || (end - start === 19 && bytes[start + 16] === COLON)) &&
  bytes[start + 4] === DASH &&
  bytes[start + 7] === DASH;

/** The largest group of the items, by a key. */
function commonest<Item>(items: Item[], keyOf: (item: Item) => string): Item[] {
  return [...groupBy(items, keyOf).values()].reduce((most, group) => (group.length > most.length ? group : most), []);
}

/** Those of a column's values that one spelling reads. The others will fail their rows. */
function agreeing(
  { name, type }: Field,
  values: string[],
  label: string,
  order: Habits["dateOrder"] = "day-first",
): string[] {
  const detect = (some: string[]) => (isNumeric(type) ? detectNumber(some) : detectTime(some, order));
  if (values.length === 0 || detect(values)) return values;
  const read = values.map((value) => ({ value, ways: Object.keys(detect([value])?.readings ?? {}) }));
  const telling = read.filter(({ ways }) => ways.length === 1 && ways[0] !== "any");
  const usual = commonest(telling, ({ ways }) => ways[0]);
  const way = usual.at(0)?.ways[0];
  const other = telling.find(({ ways }) => ways[0] !== way);
  const open = read.find(({ ways }) => ways.length > 1);
  if (other && open && usual.length < telling.length * (1 - MOST_SLIPS))
    throw new Error(
      `${label} has both "${usual[0].value}" and "${other.value}" in ${name}, so "${open.value}" could be either`,
    );
  const kept = read
    .filter(({ ways }) => ways.some((each) => !way || each === way || each === "any"))
    .map(({ value }) => value);
  if (kept.length === 0 || detect(kept)) return kept;
  return commonest(kept, (value) => value.replace(/\d+/g, "0"));
}

interface SampledColumn {
  field: Field;
  index: number;
  /** Those that have a spelling, and how many cells had each and all of them. */
  values: Map<string, number>;
  seen: number;
  /** How many cells are typed, bare digits or ISO dates. */
  plain: number;
  hasBareDigits?: boolean;
  /** Whether a typed number has decimals. */
  hasTypedPoint?: boolean;
  /** How many more numbers have a percent sign than lack one. */
  percentLead: number;
}

/** The values that set a column's spelling. Bare whole numbers show none, but have their say on the signs around the digits. */
function settingSpelling(
  { field, values, hasBareDigits, percentLead }: SampledColumn,
  label: string,
  order: Habits["dateOrder"],
): string[] {
  const all = [...values.keys()].filter(Boolean);
  if (!isNumeric(field.type)) return agreeing(field, all, label, order);
  const arePercents = percentLead > 0;
  const usual = agreeing(
    field,
    all.filter((value) => value.includes("%") === arePercents),
    label,
  );
  const lacksBare = hasBareDigits && usual.length > 0 && !usual.some((value) => /^-?\d(.*\d)?$/.test(value));
  return lacksBare && detectNumber(usual) && detectNumber([...usual, "1"]) ? [...usual, "1"] : usual;
}

const ENDS_IN = { point: /\.\d{1,2}$/, comma: /,\d{1,2}$/ };

/** JSON's own numbers have a point, so beside them a decimal comma does not settle what `1.250` is. */
function settlePoints(
  { field, values, hasTypedPoint }: SampledColumn,
  label: string,
  mark: Habits["decimalMark"],
): void {
  const open = [...values.keys()].find((value) => /^-?[1-9]\d{0,2}\.\d{3}$/.test(value));
  const commas = [...values.keys()].filter((value) => ENDS_IN.comma.test(value));
  if (!hasTypedPoint || !open || commas.length === 0 || mark === "comma") return;
  if (!mark)
    throw new Error(
      `${label} has both numbers with a decimal point and "${commas[0]}" in ${field.name}, so "${open}" could be either. ` +
        "Set Decimal mark (decimalMark)",
    );
  for (const value of commas) values.delete(value);
}

/** What a kind of file implies where its values do not tell. */
function usualFor({ format, separator = "" }: DroppedTable): (value: string) => Habits {
  if (format === "text") return usualIn(separator);
  return (value) => (format === "json" && value.includes(".") ? { decimalMark: "point" } : {});
}

/** Collects the values that show how a table spells the fields which have no spelling of their own. */
export class SpellingSample {
  readonly #columns: SampledColumn[];

  constructor(fields: Field[]) {
    this.#columns = fields.flatMap((field, index) =>
      lacksSpelling(field)
        ? [{ field, index, values: new Map<string, number>(), seen: 0, plain: 0, percentLead: 0 }]
        : [],
    );
  }

  add({ cells, kinds, faults }: RawTable): void {
    const faulty = new Set(faults.map(([row]) => row));
    for (const column of this.#columns) {
      const { field, index, values } = column;
      const { bytes, starts, ends } = cells[index].slices;
      const typed = kinds.at(index);
      const isPlain = isNumeric(field.type) ? isDigits : isIsoDate;
      for (let row = 0; row < starts.length && values.size < MOST_DISTINCT && column.seen < MOST_LOOKED_AT; row++) {
        if (starts[row] >= ends[row] || faulty.has(row)) continue;
        if (typed?.[row] || isPlain(bytes, starts[row], ends[row])) {
          column.plain++;
          column.hasBareDigits ||= !typed?.[row];
          column.hasTypedPoint ||= !!typed?.[row] && bytes.subarray(starts[row], ends[row]).includes(POINT);
          // A number cell up to 1 may itself be shown as a percentage.
          if (!typed?.[row] || Number(bytes.toString("latin1", starts[row], ends[row])) > 1) column.percentLead--;
          continue;
        }
        const value = bytes.toString("utf8", starts[row], ends[row]).trim();
        values.set(value, (values.get(value) ?? 0) + 1);
        if (isNumeric(field.type) && looksLikeNumber(value)) column.percentLead += value.includes("%") ? 1 : -1;
        column.seen++;
      }
    }
  }

  /** The decimal mark and the order of dates, where the table has just one. */
  habits(spellings: Record<string, Partial<Field>>): Pick<Habits, "decimalMark" | "dateOrder"> {
    const numbers = this.#columns.flatMap(({ field, values }) => (isNumeric(field.type) ? [...values.keys()] : []));
    const marks = (["point", "comma"] as const).filter((mark) => numbers.some((value) => ENDS_IN[mark].test(value)));
    const starts = new Set(Object.values(spellings).map(({ mask = "" }) => mask[0]));
    const order = starts.has("d") ? "day-first" : "month-first";
    return {
      decimalMark: marks.length === 1 ? marks[0] : undefined,
      dateOrder: starts.has("d") === starts.has("M") ? undefined : order,
    };
  }

  /** By field, the spelling. What a column leaves open is settled by the settings, or else by the others. Throws if neither does. */
  spellings(
    table: DroppedTable,
    { dateOrder, decimalMark }: Habits,
    earlier: Habits[] = [],
  ): Record<string, Partial<Field>> {
    if (table.format === "json") for (const column of this.#columns) settlePoints(column, table.label, decimalMark);
    const columns = this.#columns.map((column) => settingSpelling(column, table.label, dateOrder));
    // Under this heading, `36,38` is taken for a number and not for a list.
    const { fields, doubts, ways } = detectFields(
      columns.map(() => "amount"),
      columns,
      { trailingZeros: "same", dateOrder, decimalMark },
      usualFor(table),
      (column, value) => this.#columns[column].values.get(value) ?? 1,
    );
    if (doubts.length > 0) {
      const [{ column, message }] = doubts;
      const { field, values, seen, plain } = this.#columns[column];
      // Among dates that have one meaning, a few that have two are slips. They fail their rows.
      if (isTemporal(field.type) && values.size > 0 && seen <= (seen + plain) * MOST_SLIPS) {
        values.clear();
        return this.spellings(table, { dateOrder, decimalMark }, earlier);
      }
      throw new Error(`${table.label}: ${message.replace("amount", () => field.name)}`);
    }
    for (const taken of ways.filter(({ stray }) => stray)) {
      const before = earlier.flatMap((habits): string | string[] => habits[taken.habit] ?? []);
      if (before.length === 0 || before.includes(taken.way)) continue;
      const { name } = this.#columns[taken.column].field;
      throw new Error(`${table.label}: ${againstEarlier({ ...taken, name }, before[0])}`);
    }
    return Object.fromEntries(
      this.#columns.map(({ field }, at) => {
        const found = fields[at];
        const spelling = spellingOf(found);
        const iso = isTemporal(field.type) && found.mask ? [{}] : [];
        const alsoAccept = [...(found.alsoAccept ?? []), ...iso];
        return [field.name, { type: field.type, ...spelling, ...(alsoAccept.length > 0 && { alsoAccept }) }];
      }),
    );
  }
}
