import { randomUUID } from "node:crypto";
import { join } from "node:path";
import type { Field, FieldType } from "../../../../shared/fields.ts";
import type { Batch } from "../../../data/batch.ts";
import type { Column } from "../../../data/column.ts";
import { asNumbers, asText } from "../../../data/column.ts";
import { decimalToText, scaleOf } from "../../../data/exact.ts";
import { isNonFinite } from "../../../data/non-finite.ts";
import { NumberColumn } from "../../../data/number-column.ts";

import { TextColumn } from "../../../data/text-column.ts";
import type { Reject } from "../../../data/value.ts";
import { encodeLines } from "../text/load-text.ts";
import { joinedLines } from "../text/file-writer.ts";
import type { Session } from "./session.ts";
import { sqlName, sqlPath } from "./session.ts";

const MOST_DIGITS = 38;
/** Up to this many digits DuckDB holds a decimal in 64 bits, and reads it much faster. */
const QUICK_DIGITS = 18;

const sqlTypes: Record<Exclude<FieldType, "decimal">, string> = {
  text: "VARCHAR",
  integer: "BIGINT",
  float: "DOUBLE",
  boolean: "BOOLEAN",
  date: "DATE",
  datetime: "TIMESTAMP",
  instant: "TIMESTAMPTZ",
  binary: "BLOB",
};

const notFinite = {
  code: "NOT_FINITE",
  reason: "is not finite, as a decimal must be in Parquet and the SQL step",
  detail: "make the field a float",
};
const tooWide = {
  code: "TOO_PRECISE",
  reason: `has more than the ${MOST_DIGITS} digits that a decimal holds in Parquet and the SQL step`,
  detail: "round it, or make the field text",
};

/** The digits that each decimal needs before and after its point. One that no column holds is rejected. */
function digitsOf({ values, wide }: NumberColumn, { name }: Field, reject: Reject): Column[] {
  const before = new Float64Array(values.length);
  const after = new Float64Array(values.length);
  for (let row = 0; row < values.length; row++) {
    const size = Math.abs(values[row]);
    if (!(size > 0 && size < Infinity)) continue;
    before[row] = size < 1 ? 0 : Math.ceil(Math.log10(size + 2));
    after[row] = scaleOf(values[row]);
  }
  for (const [row, value] of wide ?? []) {
    const [whole, fraction = ""] = decimalToText(value).replace(/^-?0?/, "").split(".");
    before[row] = whole.length;
    after[row] = fraction.length;
    const failure = isNonFinite(value) ? notFinite : whole.length + fraction.length > MOST_DIGITS ? tooWide : undefined;
    if (failure) reject(row, { ...failure, field: name, value: decimalToText(value) });
  }
  return [new NumberColumn("integer", before), new NumberColumn("integer", after)];
}

/** What `StagedRows.add` takes: the rows as lines of CSV, and the digits of their decimals. */
export function stagedColumns(columns: Column[], fields: readonly Field[], reject: Reject): Column[] {
  const lines = TextColumn.fromSlices(encodeLines(columns, { binaryPrefix: "", utc: "Z" }));
  const digits = fields.flatMap((field, index) =>
    field.type === "decimal" ? digitsOf(asNumbers(columns[index]), field, reject) : [],
  );
  return [lines, ...digits];
}

/** Rows on their way into DuckDB, which reads them fastest from a file. A decimal's size is known once all have come. */
export function stagedRows(fields: readonly Field[], session: Session) {
  const fileName = `${randomUUID()}.csv`;
  const path = join(session.folder.path, fileName);
  const most = fields.flatMap(({ type }) => (type === "decimal" ? [0, 0] : []));
  let longestLine = 0;

  function decimalTypes(field: Field, index: number, declared: boolean): [read: string, kept: string] {
    const place = 2 * fields.slice(0, index).filter(({ type }) => type === "decimal").length;
    const whole = most[place];
    // The field's own decimals are only zeros beyond those that its values need, so they give way to whole digits.
    const scale = Math.max(most[place + 1], Math.min(field.scale ?? 0, MOST_DIGITS - whole));
    const digits = whole + scale;
    if (digits > MOST_DIGITS)
      throw new Error(
        `${field.name} needs ${digits} digits, ${scale} of them decimals, and a column holds ${MOST_DIGITS}. Round it first`,
      );
    const { length = 0 } = field;
    const kept = declared && length >= Math.max(digits, 1) && length <= MOST_DIGITS ? length : MOST_DIGITS;
    return [`DECIMAL(${digits <= QUICK_DIGITS ? QUICK_DIGITS : MOST_DIGITS}, ${scale})`, `DECIMAL(${kept}, ${scale})`];
  }

  return {
    add(staged: Batch): void {
      const lines = asText(staged.column(0)).slices;
      const { starts, ends } = lines;
      for (let row = 0; row < starts.length; row++) longestLine = Math.max(longestLine, ends[row] - starts[row]);
      session.folder.append(fileName, joinedLines(lines));
      for (const [index, known] of most.entries())
        most[index] = asNumbers(staged.column(index + 1)).values.reduce((one, other) => Math.max(one, other), known);
    },
    /** A query for the rows. With `declared`, decimals get their fields' lengths where the values fit. */
    query(declared = false): string {
      const types = fields.map((field, index) =>
        field.type === "decimal"
          ? decimalTypes(field, index, declared)
          : [field.type === "binary" ? "VARCHAR" : sqlTypes[field.type], sqlTypes[field.type]],
      );
      const value = ({ type }: Field, index: number) =>
        longestLine === 0 ? "NULL" : type === "binary" ? `unhex(c${index})` : `c${index}`;
      const list = fields
        .map((field, index) => `${value(field, index)}::${types[index][1]} AS ${sqlName(field.name)}`)
        .join(", ");
      if (longestLine === 0) return `SELECT ${list} LIMIT 0`;
      const columns = types.map(([read], index) => `c${index}: '${read}'`).join(", ");
      const room = Math.max(2 ** 21, longestLine + 16);
      return (
        `SELECT ${list} FROM read_csv(${sqlPath(path)}, auto_detect = false, header = false, delim = ',', quote = '"', escape = '"', ` +
        `new_line = '\\n', nullstr = 'NULL', allow_quoted_nulls = false, max_line_size = ${room}, buffer_size = ${room * 4}, columns = {${columns}})`
      );
    },
    remove: () => session.folder.remove(fileName),
  };
}

export type StagedRows = ReturnType<typeof stagedRows>;
