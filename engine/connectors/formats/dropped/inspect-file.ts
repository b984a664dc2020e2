import { isUtf8 } from "node:buffer";
import { hash } from "node:crypto";
import type { Field } from "../../../../shared/fields.ts";
import { isNumeric } from "../../../../shared/fields.ts";
import type { Conventions } from "../../../../shared/flow.ts";
import type { DroppedSource, DroppedTable, LogLine } from "../../../../shared/run.ts";
import { SettingError } from "../../../base/errors.ts";
import type { Batch } from "../../../data/batch.ts";
import { asText } from "../../../data/column.ts";
import { spellingOf } from "../../../data/spelling.ts";
import { TextColumn } from "../../../data/text-column.ts";
import type { PlanContext, StepRun } from "../../../sdk/step.ts";
import { encodingOf } from "../../files/encoding.ts";
import { openContents } from "../../files/input-file.ts";
import type { ListedFile } from "../../files/list-files.ts";
import type { Habits } from "../detection/detect-type.ts";
import { continuedMessage } from "../excel/continued-table.ts";
import type { RawTable } from "../records/raw-table.ts";
import type { RawRows } from "../records/reader.ts";
import { withChosenSpelling } from "../records/chosen-spelling.ts";
import { recordConverter } from "../records/typed-records.ts";
import { rejectShortenedCodes } from "../records/written-numbers.ts";
import type { Reject } from "../../../data/value.ts";
import type { Loaded } from "./ledger.ts";
import { filledCells } from "../tables/sample-row.ts";
import { withOwnAdvice } from "./advice.ts";
import type { Columns } from "./added-rows.ts";
import { RowSums } from "./added-rows.ts";
import {
  chooseTables,
  fitOf,
  headingKey,
  headingsOf,
  listHeadings,
  matchHeadings,
  placesOf,
  refuseReworded,
} from "./headings.ts";
import { isOuter } from "./json-tables.ts";
import { sendersHeadings } from "./returned-rows.ts";
import type { DropField, DropSettings } from "./settings.ts";
import { SpellingSample } from "./spellings.ts";
import type { TableReading } from "./tables.ts";
import { findTables, readTable } from "./tables.ts";
import { currencySign } from "../detection/detect-number.ts";

/** The rows of a file with more values than this are not held, but read a second time. */
const MOST_HELD_CELLS = 2_000_000;

/** A table that has been read to its end without an error. */
export interface SoundTable extends Pick<DroppedSource, "columns" | "spellings"> {
  table: DroppedTable;
  rows: number;
  /** Its rows, with a column for each of the step's fields. */
  parts(): AsyncIterable<RawRows>;
  /** Its last column as text, whether or not a field reads it. */
  lastColumn(): AsyncIterable<RawRows>;
  sums: RowSums;
  /** The sums without the optional columns, if it has any of those and any others. */
  requiredSums?: RowSums;
  /** The optional fields, by their headings as those are compared. */
  optional: { name: string; heading: string; isPresent: boolean }[];
  /** The sums in the columns that an earlier file was read by. Undefined if it lacks one of them that is not optional. */
  sumsBy(columns: Columns): Promise<RowSums | undefined>;
  /** The headings of the columns that no field reads. */
  unread: string[];
  /** The text of its file that is in no table that is read. */
  outside: string[];
  habits: Loaded["habits"];
  currencies: Record<string, string>;
  /** In a returned workbook: by row, the line that it says it is from. */
  fromLines(): Promise<Map<number, string | null>>;
}

/** A hash of a file's text outside its tables, whatever its format. Undefined if it has none. */
export function outsideOf(tables: SoundTable[]): string | undefined {
  const texts = new Set(tables.flatMap(({ outside }) => outside).map((text) => text.trim()));
  return texts.size > 0 ? hash("sha256", [...texts].sort().join("\n")).slice(0, 12) : undefined;
}

/** Reads the fields by their own spelling or else by that of the table. */
export function tableConverter(
  { table, spellings }: Pick<DroppedSource, "table" | "spellings">,
  settings: DropSettings,
  conventions: Conventions,
) {
  const fields = settings.fields
    .map((field) => (field.type === "text" ? { ...field, trim: field.trim ?? ("both" as const) } : field))
    .map((field) =>
      (field.mask ?? field.decimalSymbol ?? !spellings[field.name])
        ? withChosenSpelling(field, settings)
        : { ...spellings[field.name], ...field },
    );
  const convert = recordConverter({ fields, masksDetected: true }, conventions, table?.format === "text");
  return {
    read(raw: RawTable) {
      const { written, typed } = convert.read(raw);
      return {
        written,
        typed(reject: Reject) {
          rejectShortenedCodes(fields, raw.cells, reject);
          return typed(reject);
        },
      };
    },
    retry(written: Batch, reject: Reject) {
      rejectShortenedCodes(fields, written.columns.map(asText), reject);
      return convert.retry(written, reject);
    },
  };
}

/** Each file is compared with up to a thousand others, so what is worked out of those is kept. */
const keys = new WeakMap<string[], string>();

function keyOf({ headings, types }: Columns): string {
  if (!keys.has(headings)) keys.set(headings, String(headings.map((name, at) => `${name} ${types[at]}`).sort()));
  return keys.get(headings)!;
}

/** The fields that read these columns of a table, whichever of a field's headings it has. Undefined if it lacks a needed one. */
function fieldsFor({ headings, types }: Columns, fields: DropField[], table: DroppedTable): DropField[] | undefined {
  const found = headings.flatMap((name, at): DropField[] => {
    const own = fields.find((field) => headingsOf(field).map(headingKey).includes(name));
    const reading = { name, column: name, headings: own ? headingsOf(own) : [], type: types[at], optional: false };
    if (own?.optional && placesOf([own], table)[0].length === 0) return [];
    return [own?.type === types[at] ? { ...own, ...reading } : reading];
  });
  return found.length > 0 && placesOf(found, table).every(({ length }) => length === 1) ? found : undefined;
}

/** Whether, of the words that are not ASCII, more than a stray few are UTF-8. */
async function isPartlyUtf8(file: ListedFile): Promise<boolean> {
  let [fit, unfit] = [0, 0];
  for await (const { chunks } of openContents(file))
    for await (const chunk of chunks)
      for (const [run] of chunk.toString("latin1").matchAll(/[\x80-\xff]+/g)) {
        if (isUtf8(Buffer.from(run, "latin1"))) fit++;
        else unfit++;
      }
  return fit * 10 > unfit;
}

/** Does the work in UTF-8 or, if the file is not in that, in the other encoding. */
export async function inItsEncoding<Result>(
  file: ListedFile,
  { otherEncoding }: DropSettings,
  { environment }: PlanContext,
  work: (encoding: string) => Promise<Result>,
): Promise<Result> {
  const other = await encodingOf(otherEncoding, environment);
  try {
    return await work("UTF-8");
  } catch (error) {
    if (!(error instanceof SettingError && String(error.setting) === "encoding")) throw error;
    if (other.utf8) throw error;
    if (other.singleByte && (await isPartlyUtf8(file)))
      throw new Error(
        `${error.message.replace(/\. Set Encoding.*/, "")}, but other text in it is. Save all of it in one encoding`,
        { cause: error },
      );
    return work(other.name);
  }
}

/** Gives a table a column of nulls for each field that its file lacks. `places` are those of the fields, or -1. */
function widened(table: RawTable, places: number[]): RawTable {
  if (!places.includes(-1)) return table;
  const { numbers, cells, kinds } = table;
  const nulls = TextColumn.fromStrings(new Array<null>(numbers.length).fill(null));
  return {
    ...table,
    cells: places.map((at) => cells[at] ?? nulls),
    kinds: kinds.length > 0 ? places.map((at) => kinds[at] ?? new Uint8Array(numbers.length)) : [],
  };
}

async function inspectTable(
  file: ListedFile,
  found: DroppedTable,
  settings: DropSettings & { earlier: Habits[] },
  reading: TableReading,
  signal: AbortSignal,
): Promise<SoundTable> {
  const { fields } = settings;
  const columns = matchHeadings(fields, found);
  const present = fields.filter(({ name }) => Object.hasOwn(columns, name));
  const wanted = present.map((field) => ({ ...field, at: columns[field.name] }));
  const absent = fields.filter((field) => !present.includes(field)).map(({ name }) => name);
  const unread = sendersHeadings(found).filter((_, at) => !Object.values(columns).includes(at));
  if (absent.length > 0 && unread.length > 0)
    reading.log.warn(
      `${found.label} has no column for ${absent.join(", ")}, and has others that are not read: ${listHeadings(unread)}`,
    );

  const sample = new SpellingSample(present);
  let held: RawRows[] | undefined = [];
  let rows = 0;
  let lastLine = 0;
  let sharesLines = false;
  const outside = [...(found.titles ?? [])];
  const onLeftOut: TableReading["onLeftOut"] = (leftOut) => {
    for (const { kind, row } of leftOut) if (kind === "note") outside.push(...filledCells(row));
  };
  const currencies: SoundTable["currencies"] = {};
  const onCurrency = (field: string, sign: string) => void (currencies[field] ??= sign);
  for await (const part of readTable(file, found, wanted, { ...reading, onLeftOut, onCurrency })) {
    signal.throwIfAborted();
    const { numbers } = part.table;
    sample.add(part.table);
    for (let row = 0; found.format === "json" && row < numbers.length; lastLine = numbers[row++])
      sharesLines ||= numbers[row] === lastLine;
    rows += numbers.length;
    if (sharesLines || rows * found.headings.length > MOST_HELD_CELLS) held = undefined;
    held?.push(part);
  }

  const table = sharesLines ? { ...found, isCounted: true } : found;
  const places = fields.map((field) => present.indexOf(field));
  const log = reading.log.forStep("", () => {});
  const readAgain = (some: typeof wanted) => readTable(file, table, some, { ...reading, log });
  async function* parts() {
    for await (const part of held ?? readAgain(wanted)) yield { ...part, table: widened(part.table, places) };
  }
  const lastColumn = () => readAgain([{ name: "last", type: "text", at: table.headings.length - 1 }]);
  const numbers = present.filter(({ type }) => isNumeric(type));
  const stated = numbers.map(({ name, type, ...field }) => [name, { type, ...spellingOf(field) }]);
  const spellings = { ...Object.fromEntries(stated), ...sample.spellings(table, settings, settings.earlier) };
  for (const { name } of numbers) {
    const { currencySymbol, alsoAccept = [] } = spellings[name] as Partial<Field>;
    const sign = currencySymbol ?? alsoAccept.find((each) => each.currencySymbol)?.currencySymbol;
    if (sign) onCurrency(name, currencySign(sign));
  }

  const headingOf = ({ name, column = name }: DropField) => headingKey(column);
  const sumsOf = (some: DropField[]) =>
    new RowSums({ headings: some.map(headingOf), types: some.map(({ type }) => type) });
  const onlyRequired = <Each>(all: Each[]) => all.filter((_, at) => !present[at].optional);
  const required = onlyRequired(present);
  const sums = sumsOf(present);
  const requiredSums = required.length > 0 && required.length < present.length ? sumsOf(required) : undefined;
  const optional = fields
    .filter((field) => field.optional)
    .map((field) => ({ name: field.name, heading: headingOf(field), isPresent: present.includes(field) }));
  const convert = tableConverter({ table, spellings }, { ...settings, fields: present }, reading.conventions);
  for await (const part of held ?? readAgain(wanted)) {
    signal.throwIfAborted();
    const typed = convert.read(part.table).typed(() => {});
    sums.add(part.table, typed);
    requiredSums?.add({ ...part.table, cells: onlyRequired(part.table.cells) }, onlyRequired(typed));
  }
  const known = new Map<string, RowSums | undefined>([[keyOf(sums.columns), sums]]);
  if (requiredSums) known.set(keyOf(requiredSums.columns), requiredSums);
  async function sumsBy(earlier: Columns) {
    const key = keyOf(earlier);
    if (known.has(key)) return known.get(key);
    const others = fieldsFor(earlier, fields, found);
    const isOwn = (field: DropField) =>
      present.some((each) => headingOf(each) === field.name && each.type === field.type);
    if (others?.length === present.length && others.every(isOwn)) return known.set(key, sums).get(key);
    // Values that cannot be read as the earlier ones were are not those.
    const other =
      others &&
      (await inspectTable(file, found, { ...settings, fields: others }, { ...reading, log }, signal).catch(() =>
        signal.throwIfAborted(),
      ));
    return known.set(key, other && other.rows === rows ? other.sums : undefined).get(key);
  }
  async function fromLines() {
    const lines = new Map<number, string | null>();
    if (sendersHeadings(table) === table.headings) return lines;
    for await (const part of readAgain([{ name: "line", type: "text", at: table.headings.length - 2 }]))
      for (const [row, line] of part.table.cells[0].strings.entries()) lines.set(part.table.numbers[row], line);
    return lines;
  }
  const habits = sample.habits(spellings);
  return {
    table,
    rows,
    columns,
    spellings,
    parts,
    lastColumn,
    fromLines,
    sums,
    requiredSums,
    optional,
    sumsBy,
    unread,
    outside,
    habits,
    currencies,
  };
}

/** JSON that has no values but those beside its list, such as a count. */
const hasEmptyList = ({ paths }: DroppedTable) => paths?.flat().every(isOuter);

/** Reads a file to its end before any of its rows is given, so that it is loaded whole or not at all. Throws if it is bad. */
export function inspectFile(
  file: ListedFile,
  settings: DropSettings,
  context: PlanContext,
  run: Pick<StepRun, "log" | "signal">,
  habitsOf?: (table: DroppedTable) => Loaded["habits"],
  earlier: Habits[] = [],
) {
  const { fields, totals, otherTables, bareNumbers, mergedCells, sheet } = settings;
  const { conventions, batchRows } = context;
  return inItsEncoding(file, settings, context, async (encoding) => {
    // What is said of a file that turns out to be bad is beside the point.
    const lines: LogLine[] = [];
    const log = run.log.forStep(context.name, (line) => void lines.push(line));
    const isRow = (headings: string[]) => fitOf(headings, fields);
    const all = await findTables(file, fields.flatMap(headingsOf), { ...settings, encoding, isRow }, context);
    if (all.length === 0) throw new Error(`${file.label} has no visible sheet with anything on it`);
    const chosen = chooseTables(all, fields, sheet !== undefined);
    const others = all.filter((table) => !chosen.includes(table));
    for (const table of others) {
      refuseReworded(table, fields);
      const continued = chosen.find((each) => table.continues?.includes(each.sheet!));
      if (continued) throw new Error(continuedMessage(table.label, continued.sheet!));
    }
    const passedOver = others.map(({ sheet: name }) => name);
    if (passedOver.length > 0) log.basic(`${file.label}: not read, for lack of the headings: ${passedOver.join(", ")}`);
    const tables: SoundTable[] = [];
    const reading = { totals, otherTables, bareNumbers, mergedCells, conventions, batchRows, log };
    for (const table of chosen) {
      const { decimalMark = settings.decimalMark, dateOrder = settings.dateOrder } = habitsOf?.(table) ?? {};
      const own = { ...settings, decimalMark, dateOrder, earlier };
      if (!hasEmptyList(table)) tables.push(await inspectTable(file, table, own, reading, run.signal));
    }
    for (const { titles = [], headings } of others) tables.at(0)?.outside.push(...titles, ...headings);
    for (const line of lines) run.log.sink({ ...line, message: withOwnAdvice(line.message) });
    return tables;
  });
}
