import type { Field } from "../../../../shared/fields.ts";
import { isTemporal } from "../../../../shared/fields.ts";
import type { Conventions } from "../../../../shared/flow.ts";
import { defaultConventions } from "../../../../shared/flow.ts";
import type { Failure } from "../../../../shared/run.ts";
import type { Column } from "../../../data/column.ts";
import { asNumbers, asText, columnOf, joinColumns } from "../../../data/column.ts";
import { converter, valueConverter } from "../../../data/convert.ts";
import type { RawRows } from "../drivers/driver.ts";

export interface Rows extends RawRows {
  length: number;
  /** Values that no field can hold, such as the date 0000-00-00. They are null in `columns`. */
  failures: [row: number, failure: Failure][];
}

/** Unless casts are loose, an integer must be too large to be seconds since 1970. */
export const isMilliseconds = (text: string, { databaseCasts }: Conventions) =>
  (databaseCasts === "loose" ? /^-?\d{1,14}$/ : /^-?\d{12,13}$/).test(text);

/** Gives a driver's columns the types of their fields. An instant with no offset is in UTC. */
export function rowReader(fields: Field[], given: Conventions, looseTimes = false): (raw: RawRows) => Rows {
  const conventions: Conventions = { ...defaultConventions, zone: given.zone };
  const converters = fields.map(({ name, type }) =>
    converter({ name, type: "text" }, { name, type, zone: type === "instant" ? "UTC" : undefined }, conventions),
  );
  /** Whether a text is an integer that stands for a value of the field. */
  const standsFor = (text: string, { type }: Field) =>
    type === "boolean"
      ? given.databaseCasts === "loose" && /^-?\d+$/.test(text)
      : looseTimes && isTemporal(type) && isMilliseconds(text, given);
  return ({ columns, statements }) => {
    const failures: Rows["failures"] = [];
    function read(column: Column, index: number) {
      const field = fields[index];
      if (column.type === field.type) return column;
      const counted: number[] = [];
      const textAt = (row: number) => asText(column).strings[row]!;
      const typed = converters[index](column, (row, failure) => {
        if (standsFor(textAt(row), field)) counted.push(row);
        else failures.push([row, failure]);
      });
      if (counted.length === 0) return typed;
      const valueOf = valueConverter({ name: field.name, type: "integer" }, field, conventions);
      for (const row of counted) asNumbers(typed).set(row, valueOf(Number(textAt(row))));
      return typed;
    }
    return { columns: columns.map(read), statements, length: statements.length, failures };
  };
}

/** All the rows of a result that is known to be small enough. */
export async function collectRows(parts: AsyncIterable<Rows>, fields: Field[]): Promise<Rows> {
  const all: Rows[] = [];
  for await (const part of parts) all.push(part);
  if (all.length === 1) return all[0];
  const statements = new Int32Array(all.reduce((sum, part) => sum + part.length, 0));
  const failures: Rows["failures"] = [];
  let length = 0;
  for (const part of all) {
    statements.set(part.statements, length);
    for (const [row, failure] of part.failures) failures.push([length + row, failure]);
    length += part.length;
  }
  const columns = fields.map(({ type }, index) =>
    joinColumns([columnOf(type, []), ...all.map((part) => part.columns[index])]),
  );
  return { columns, statements, length, failures };
}
