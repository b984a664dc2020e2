import { hash } from "node:crypto";
import type { Dialect } from "../../drivers/dialect.ts";
import { doubleQuoted } from "../../drivers/sql-text.ts";
import { enumType } from "../../drivers/standard.ts";

const MOST_LABEL_BYTES = 63;
const OWN_TYPE = /_enum_[\da-f]{8}$/;

/** SQL for the labels of a type as a JSON array. It is null unless the type is an enum. */
export const labelsOf = (type: string) =>
  `(SELECT json_agg(enumlabel ORDER BY enumsortorder)::text FROM pg_enum WHERE enumtypid = ${type})`;

/** A type is named for its first labels and only ever gains more, so one that outlived its table can be used again. */
export const namedEnums = (literal: (text: string) => string): Dialect["namedEnums"] => ({
  create(column, labels, schema) {
    if (labels.some((label) => Buffer.byteLength(label) > MOST_LABEL_BYTES || label.includes("\0"))) return undefined;
    const stem = column.toLowerCase().replace(/\W/g, "_").slice(0, 40);
    const name = `${stem}_enum_${hash("sha256", JSON.stringify(labels)).slice(0, 8)}`;
    const declared = (schema ? [schema, name] : [name]).map(doubleQuoted).join(".");
    const create = `CREATE TYPE ${declared} AS ENUM (${labels.map(literal).join(", ")})`;
    const block = `BEGIN ${create}; EXCEPTION WHEN duplicate_object OR unique_violation THEN NULL; END`;
    // The hash ends the quotes, as no label can hold it.
    const quote = `$enum_${name.slice(-8)}$`;
    return { declared, statement: `DO ${quote} ${block} ${quote}` };
  },
  addLabel: (declared, label) => `ALTER TYPE ${declared} ADD VALUE IF NOT EXISTS ${literal(label)}`,
});

/** `table` is SQL that takes a schema and a name, and gives the table's id. */
export const enumDetails =
  (table: string): Dialect["catalog"]["details"] =>
  async ({ schema, name }, columns, ask) => {
    const mayBeEnum = columns.some(
      ({ type, content, declared }) => type === "text" && !content && !/^(text$|character[ (])/.test(declared),
    );
    const query = `SELECT attname, ${labelsOf("atttypid")}, typname FROM pg_attribute JOIN pg_type t ON t.oid = atttypid
      WHERE attrelid = ${table} AND typtype = 'e' AND NOT attisdropped`;
    const found = mayBeEnum ? await ask(query, 3, [schema, name]) : [];
    return new Map(
      found.map(([column, labels, type]) => [
        column,
        { ...enumType(JSON.parse(labels || "[]")), grows: OWN_TYPE.test(type) },
      ]),
    );
  };
