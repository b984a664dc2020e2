import type { Connection } from "../../../../shared/connection.ts";
import type { Field } from "../../../../shared/fields.ts";
import { isTemporal } from "../../../../shared/fields.ts";
import type { Conventions } from "../../../../shared/flow.ts";
import { defaultConventions } from "../../../../shared/flow.ts";
import type { Failure } from "../../../../shared/run.ts";
import type { Column } from "../../../data/column.ts";
import { asNumbers, asText, columnOf, joinColumns } from "../../../data/column.ts";
import { converter, valueConverter } from "../../../data/convert.ts";
import type { Reject } from "../../../data/value.ts";
import { decimalsIn, withDecimals } from "../../../data/java-decimals.ts";
import type { JdbcForm } from "../drivers/dialect.ts";
import type { RawRows } from "../drivers/driver.ts";

export interface Rows extends RawRows {
  length: number;
  /** Values that no field can hold, such as the date 0000-00-00. They are null in `columns`. */
  failures: [row: number, failure: Failure][];
}

/** What a connection says about the types that Kettle reads. */
export type KettleReading = Pick<Connection, "timestampsAsDates" | "number38AsInteger">;

/** A flow's conventions, with what its connection adds to them. */
export interface DatabaseConventions extends Conventions, KettleReading {
  booleanMask?: string;
  jdbc?: JdbcForm[];
}

/** Unless casts are loose, an integer must be too large to be seconds since 1970. */
export const isMilliseconds = (text: string, { databaseCasts }: Conventions) =>
  (databaseCasts === "loose" ? /^-?\d{1,14}$/ : /^-?\d{12,13}$/).test(text);

/** How databases spell values, whatever the flow's own rules are. */
export const databaseRules = ({ zone }: Conventions): Conventions => ({
  ...defaultConventions,
  zone,
  nonFiniteWords: "read",
});

/** A time of day that is read as a datetime is on the first day of 1970. */
export const clockSpellings = ["HH:mm:ss", "HH:mm:ss.SSSSSS", "HH:mm:ssX", "HH:mm:ss.SSSSSSX"].map((mask) => ({
  mask,
}));

/** Gives a driver's columns the types of their fields. An instant with no offset is in UTC. */
export function rowReader(fields: Field[], given: Conventions, looseTimes = false): (raw: RawRows) => Rows {
  const conventions: Conventions = { ...databaseRules(given), decimalZeros: given.decimalZeros };
  const converters = fields.map(({ name, type, content, detail }) => {
    const alsoAccept = content === "time" ? clockSpellings : undefined;
    const mask = detail?.year && isTemporal(type) ? "yyyy" : undefined;
    const read: Field = { name, type, mask, zone: type === "instant" ? "UTC" : undefined, alsoAccept };
    return converter({ name, type: "text" }, read, conventions);
  });
  /** Whether a text is an integer that stands for a value of the field. */
  const standsFor = (text: string, { type }: Field) =>
    type === "boolean"
      ? given.databaseCasts === "loose" && /^-?\d+$/.test(text)
      : looseTimes && isTemporal(type) && isMilliseconds(text, given);
  return ({ columns, statements }) => {
    const failures: Rows["failures"] = [];
    const fail: Reject = (row, failure) => void failures.push([row, failure]);
    function read(raw: Column, index: number) {
      const field = fields[index];
      if (raw.type === field.type) return raw;
      const column = converter(
        { name: field.name, type: raw.type },
        { name: field.name, type: "text" },
        conventions,
      )(raw, fail);
      const counted: number[] = [];
      const textAt = (row: number) => asText(column).strings[row]!;
      const typed = converters[index](column, (row, failure) => {
        if (standsFor(textAt(row), field)) counted.push(row);
        else fail(row, failure);
      });
      if (counted.length === 0) return typed;
      const valueOf = valueConverter({ name: field.name, type: "integer" }, field, conventions);
      for (const row of counted) asNumbers(typed).set(row, valueOf(Number(textAt(row))));
      return typed;
    }
    const values = columns.map(read);
    const keepsZeros = (at: number) => given.decimalZeros === "keep" && fields[at].type === "decimal";
    const noted = values.map((column, at) =>
      keepsZeros(at) ? withDecimals(asNumbers(column), decimalsIn(column, fields[at].scale)) : column,
    );
    return { columns: noted, statements, length: statements.length, failures };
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
