import { randomUUID } from "node:crypto";
import { join } from "node:path";
import type { Field, FieldType } from "../../../../shared/fields.ts";
import { joinedBytes } from "../../../data/slices.ts";
import type { Batch } from "../../../data/batch.ts";
import type { Column } from "../../../data/column.ts";
import { asText } from "../../../data/column.ts";
import { TextColumn } from "../../../data/text-column.ts";
import type { Reject } from "../../../data/value.ts";
import { encodeLines } from "../text/load-text.ts";
import { decimalSizes, digitColumns, MOST_DIGITS } from "./decimal-sizes.ts";
import type { Session } from "./session.ts";
import { sqlName, sqlPath } from "./session.ts";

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

/** What `StagedRows.add` takes: the rows as lines of CSV, and the digits of their decimals. */
export function stagedColumns(columns: Column[], fields: readonly Field[], reject: Reject): Column[] {
  const lines = TextColumn.fromSlices(encodeLines(columns, { binaryPrefix: "", utc: "Z" }));
  return [lines, ...digitColumns(columns, fields, reject)];
}

/** Rows on their way into DuckDB, which reads them fastest from a file. A decimal's size is known once all have come. */
export function stagedRows(fields: readonly Field[], session: Session) {
  const fileName = `${randomUUID()}.csv`;
  const path = join(session.folder.path, fileName);
  const sizes = decimalSizes(fields);
  let longestLine = 0;

  function decimalTypes(index: number): [read: string, kept: string] {
    const { digits, scale } = sizes.of(index);
    return [
      `DECIMAL(${digits <= QUICK_DIGITS ? QUICK_DIGITS : MOST_DIGITS}, ${scale})`,
      `DECIMAL(${MOST_DIGITS}, ${scale})`,
    ];
  }

  return {
    add(staged: Batch): void {
      const lines = asText(staged.column(0)).slices;
      const { starts, ends } = lines;
      for (let row = 0; row < starts.length; row++) longestLine = Math.max(longestLine, ends[row] - starts[row]);
      session.folder.append(fileName, joinedBytes(lines));
      sizes.add(staged, 1);
    },
    /** A query for the rows. */
    query(): string {
      const types = fields.map((field, index) =>
        field.type === "decimal"
          ? decimalTypes(index)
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
    decimalSizes: () => fields.flatMap(({ type }, index) => (type === "decimal" ? sizes.of(index) : [])),
    remove: () => session.folder.remove(fileName),
  };
}

export type StagedRows = ReturnType<typeof stagedRows>;
