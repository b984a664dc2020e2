import { withPlainRules } from "../../../../shared/conversion-rules.ts";
import type { Field } from "../../../../shared/fields.ts";
import { isNumeric } from "../../../../shared/fields.ts";
import type { Conventions } from "../../../../shared/flow.ts";
import { defaultConventions } from "../../../../shared/flow.ts";
import type { Failure } from "../../../../shared/run.ts";
import type { Batch } from "../../../data/batch.ts";
import { rowRange } from "../../../data/batch.ts";
import type { Column } from "../../../data/column.ts";
import { asNumbers, asText } from "../../../data/column.ts";
import { converter } from "../../../data/convert.ts";
import { javaDouble } from "../../../data/java-text.ts";
import { TextColumn } from "../../../data/text-column.ts";
import type { Reject } from "../../../data/value.ts";
import { noteDecimals } from "../../../data/written-decimals.ts";
import { onSetting } from "../../../sdk/field-settings.ts";
import { withChosenSpelling } from "./chosen-spelling.ts";
import { keepAsRead, keepCells, rowConverter } from "./typed-rows.ts";
import type { RawTable } from "./raw-table.ts";
import { Kind, kindOfType } from "./record.ts";
import type { ValueSettings } from "./settings.ts";
import { isLoss } from "./written-numbers.ts";

interface Cells {
  texts: TextColumn;
  kinds: Uint8Array;
}

const NO_KINDS = new Uint8Array(0);
const NO_CELLS = TextColumn.fromStrings([]);
const POINT = ".".charCodeAt(0);

type Columns = (Column | (() => Column))[];

const made = (column: Columns[number]) => (typeof column === "function" ? column() : column);

const ignore: Reject = () => {};

/** Whether each cell is null or of this kind. */
function areAll(kind: Kind, kinds: Uint8Array, starts: Int32Array): boolean {
  for (let row = 0; row < kinds.length; row++)
    if (kinds[row] !== kind && (starts[row] >= 0 || kinds[row] !== Kind.text)) return false;
  return true;
}

function overlay(column: Column, other: Column): Column {
  const to = asNumbers(column);
  const from = asNumbers(other);
  for (let row = 0; row < to.length; row++) if (!Number.isNaN(from.values[row])) to.values[row] = from.values[row];
  for (const [row, wide] of from.wide ?? []) to.set(row, wide);
  // What it knew of its cells was true of only some rows.
  to.asRead = to.spelt = undefined;
  return to;
}

/** Typed columns as the text that is kept with rejected rows. A value that failed is as its failure shows it. */
export function typedAsText(columns: readonly Column[], fields: Field[], failures: [number, Failure][]): Column[] {
  return fields.map(({ name, type }, index) => {
    if (type === "binary") return TextColumn.fromSlices(asText(columns[index]).slices);
    const toText = converter({ name, type }, { name, type: "text" }, defaultConventions);
    const texts = [...asText(toText(columns[index], ignore)).strings];
    for (const [row, { field, value }] of failures) if (field === name) texts[row] = value ?? null;
    return TextColumn.fromStrings(texts);
  });
}

/** Java's JSON parser keeps the digits of a number with more characters than this. */
const LONGEST_DOUBLE = 18;

function withJavaNumbers({ texts, kinds }: Cells): Cells {
  if (!kinds.includes(Kind.number)) return { texts, kinds };
  const spell = (text: string | null, row: number) =>
    text &&
    kinds[row] === Kind.number &&
    /[.e]/i.test(text) &&
    text.length <= LONGEST_DOUBLE &&
    Number.isFinite(Number(text))
      ? javaDouble(Number(text))
      : text;
  return { texts: TextColumn.fromStrings(texts.strings.map(spell)), kinds };
}

export type RecordConverter = ReturnType<typeof recordConverter>;

/** Gives records their fields' types. Text is read by the field's spelling; what the file has typed needs none. */
export function recordConverter(given: ValueSettings, conventions: Conventions, allText = false) {
  const fields = given.fields.map((field) => withChosenSpelling(field, given));
  const settings = { ...given, keepZeros: given.keepZeros || given.trailingZeros === "differ" };
  const { badValues } = settings;
  const plain = withPlainRules(conventions);
  // Where cells have kinds, a value is repeated with its kind, before it is converted.
  const textFields = allText ? fields : fields.map((field) => ({ ...field, repeat: false }));
  const convertText = rowConverter({ ...settings, fields: textFields }, conventions);
  const reader = ({ name, type, rounding }: Field, decimalSymbol?: string) =>
    converter({ name, type: "text" }, { name, type, rounding, decimalSymbol }, plain);
  const readers = fields.map((field, index) => onSetting(["fields", index], () => reader(field)));
  const last = fields.map((): { text: string | null; kind: number } => ({ text: null, kind: Kind.text }));

  /** A field's cells, with the empty ones filled from above if it asks for that. */
  function cellsOf(table: RawTable, index: number): Cells {
    const texts = table.cells[index];
    const kinds = table.kinds[index];
    if (allText) return { texts, kinds: NO_KINDS };
    if (!fields[index].repeat) return { texts, kinds };
    const filled = texts.strings.map((text, row) => (text ? (last[index] = { text, kind: kinds[row] }) : last[index]));
    return {
      texts: TextColumn.fromStrings(filled.map(({ text }) => text)),
      kinds: Uint8Array.from(filled, ({ kind }) => kind),
    };
  }

  /** One field's cells, as those to read by its spelling and those that are already of its type. */
  function split({ texts, kinds }: Cells, index: number, reject: Reject) {
    const { name, type, nullIf, ifEmpty } = fields[index];
    const own = kindOfType(type);
    let row = 0;
    while (row < kinds.length && kinds[row] === Kind.text) row++;
    if (row === kinds.length) return { spelt: texts };
    if (own !== Kind.text && nullIf === undefined && ifEmpty === undefined && areAll(own, kinds, texts.slices.starts))
      return { spelt: NO_CELLS, typed: texts };
    const spelt = rowRange(0, kinds.length);
    const typed = new Int32Array(kinds.length).fill(-1);
    for (; row < kinds.length; row++) {
      const kind = kinds[row];
      if (kind === Kind.text) continue;
      if (nullIf !== undefined && texts.get(row) === nullIf) spelt[row] = -1;
      else if (kind === own) {
        spelt[row] = -1;
        typed[row] = row;
      } else if (kind === Kind.error) {
        spelt[row] = -1;
        const value = String(texts.get(row) ?? "");
        reject(row, { field: name, value, code: "CELL_ERROR", reason: "is the error of a formula" });
      }
    }
    return { spelt: texts.take(spelt), typed: own === Kind.text ? undefined : texts.take(typed) };
  }

  function asWritten({ texts, kinds }: Cells, { type, decimalSymbol = "." }: Field): TextColumn {
    if (allText || !isNumeric(type) || decimalSymbol === ".") return texts;
    const spell = (text: string | null, row: number) =>
      text && kinds[row] === Kind.number ? text.replace(".", decimalSymbol) : text;
    return TextColumn.fromStrings(texts.strings.map(spell));
  }

  return {
    read(table: RawTable) {
      const cells = fields.map(({ type }, index) =>
        settings.javaNumbers && type === "text" ? withJavaNumbers(cellsOf(table, index)) : cellsOf(table, index),
      );
      return {
        /** The values as text, to be shown with rejected rows and read again by `retry`. */
        written: fields.map((field, index) => () => asWritten(cells[index], field)),

        typed(rejectAny: Reject): Columns {
          for (const [row, fault] of table.faults) rejectAny(row, fault);
          // What is wrong with the values of a misshapen row is beside the point.
          const faulty = new Set(table.faults.map(([row]) => row));
          const reject: Reject = (row, failure) => faulty.has(row) || rejectAny(row, failure);
          const fail = badValues === "null" ? ignore : reject;
          const parts = cells.map((each, index) => split(each, index, fail));
          const spelt = parts.map((part) => part.spelt);
          return convertText(spelt, table.numbers.length, reject).map((column, index) => {
            const typed = parts.at(index)?.typed;
            if (!typed) return column;
            const own = asNumbers(readers[index](typed, fail));
            const read = spelt[index] === NO_CELLS ? own : asNumbers(overlay(made(column), own));
            const { type, scale } = fields[index];
            if (settings.keepZeros && type === "decimal")
              noteDecimals(read, typed.slices, POINT, settings.detected ? scale : 0);
            if (read === own) keepAsRead(read, typed.slices);
            return keepCells(read, cells[index].texts.slices, settings);
          });
        },
      };
    },

    /** Reads `written` values, which no longer tell which of them the file had typed. */
    retry(written: Batch, reject: Reject): Columns {
      const texts = written.columns.map(asText);
      if (allText) return convertText(texts, written.length, reject);
      const failures: [number, Failure][] = [];
      const columns = convertText(texts, written.length, (row, failure) => void failures.push([row, failure])).map(
        made,
      );
      for (const [row, failure] of failures) {
        const index = fields.findIndex(({ name }) => name === failure.field);
        const cell = asText(written.column(index)).take(Int32Array.of(row));
        const value = reader(fields[index], fields[index].decimalSymbol)(cell, ignore).get(0);
        if (value === null || isLoss(failure.code)) reject(row, failure);
        else asNumbers(columns[index]).set(row, value);
      }
      return columns;
    },
  };
}
