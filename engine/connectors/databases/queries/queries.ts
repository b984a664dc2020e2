import type { Field, FieldType } from "../../../../shared/fields.ts";
import { findField } from "../../../../shared/fields.ts";
import type { Failure } from "../../../../shared/run.ts";
import type { Batch } from "../../../data/batch.ts";
import { codeTexts } from "../../../data/codes.ts";
import { sentAsCodes } from "./code-parameters.ts";
import type { Value } from "../../../data/value.ts";
import { messageOf, SettingError } from "../../../base/errors.ts";
import { setting } from "../../../sdk/settings.ts";
import type { PlanContext, Remedy } from "../../../sdk/step.ts";
import { checkSql } from "../connections/catalog.ts";
import type { Database } from "../connections/database.ts";
import { connectionConventions, dialectOf, withDatabase } from "../connections/connect.ts";
import type { Parameter } from "../drivers/driver.ts";
import { asSent } from "../values/jdbc-values.ts";
import { asInKettle, withQueryMask } from "../values/kettle-types.ts";
import { outgoing, parametersOf } from "../values/mapping.ts";
import { cutAtParameters, isProcedureCall, splitScript, trimStatement } from "../drivers/sql-text.ts";

/** What the steps that run the user's own SQL have in common. */

export const parametersSetting = setting
  .list("Parameters", setting.field(), { description: "The fields for each ? in turn. By default, all the fields." })
  .default([]);

export const resultSettings = {
  limit: setting
    .count("Most rows", { minimum: 1, advanced: true, placeholder: "All", description: "For each run of the query." })
    .optional(),
  types: setting
    .list(
      "Types",
      setting.object({
        name: setting.text("Column", { description: "Its name in the query's result." }).min(1),
        type: setting.type("Type", { description: "What its values are read as." }),
      }),
      {
        advanced: true,
        description: "For columns that are to be read as another type than the database says.",
      },
    )
    .default([]),
  kettleTypes: setting
    .flag("Read types as Kettle does", {
      advanced: true,
      importedOnly: true,
      description: "Short decimals become floats or integers, and dates and times of day become datetimes.",
    })
    .default(false),
};

export const sqlCaption = (sql = "") => sql.replaceAll(/\s+/g, " ").trim().slice(0, 40);

const MISSING_TABLE =
  /no such table|There is no table|(relation|table).* (does not|doesn't) exist|Invalid object name/i;
const IF_MADE_HERE =
  "Its fields are needed before any rows move. If this flow makes it, do so in an Execute SQL that has no hop into it " +
  "and runs before all other steps; previews work once it exists";

/** SQL Server says this of dynamic SQL and temporary tables. */
const UNKNOWN_UNTIL_RUN = /metadata could not be determined/;

const ONE_QUERY = "Write one query, and put statements such as SET in the connection's initial SQL";

function advising(error: unknown): never {
  throw MISSING_TABLE.test(messageOf(error)) ? new Error(`${messageOf(error)}. ${IF_MADE_HERE}`) : error;
}

/** Asks a database about its tables while a step is planned. What goes wrong is shown on the setting `at`. */
export function askDatabase<Answer>(
  connection: string,
  context: PlanContext,
  at: string,
  look: (database: Database) => Promise<Answer>,
): Promise<Answer> {
  dialectOf(connection, context.environment);
  const blaming = (key: string) => (error: unknown) =>
    Promise.reject(error instanceof SettingError ? error : new SettingError(key, messageOf(error)));
  const guarded = (database: Database) => look(database).catch(advising).catch(blaming(at));
  return context.ask(() =>
    withDatabase(connection, context.environment, { readOnly: true }, guarded).catch(blaming("connection")),
  );
}

/** The positions of the fields that fill `count` question marks. With `allRows`, several rows do so between them. */
export function parameterFields(names: string[], count: number, context: PlanContext, allRows = false): number[] {
  const listed = names.map((name, at) => context.field(name, ["parameters", at]));
  const fields = names.length > 0 || count === 0 ? listed : [...context.input.keys()];
  if (fields.length === count || (allRows && count % fields.length === 0)) return fields;
  const message = `The number of ? in the SQL is ${count}, but the number of fields for them is ${fields.length}`;
  throw new SettingError("parameters", message);
}

/** `codes` is what `sentAsCodes` gives. */
export function parameterRows(
  batch: Batch,
  fields: number[],
  { input, conventions, environment }: PlanContext,
  connection: string,
  codes: boolean[] = [],
) {
  const columns = fields.map((index, at) =>
    codes[at] ? codeTexts(batch.column(index)) : outgoing(batch, { index, field: input[index] }, conventions),
  );
  const sending = connectionConventions(connection, environment);
  return (row: number): Parameter[] => parametersOf(columns, row).map((each) => asSent(each, sending));
}

/** Values that let a query be described before any row has come. Null would leave their types open. */
const standIns: Partial<Record<FieldType, Value>> = { text: null, binary: null, decimal: 0.5, boolean: false };

export interface QuerySettings {
  connection: string;
  sql: string;
  parameters: string[];
  types: { name: string; type: FieldType }[];
  kettleTypes: boolean;
}

/** A query's text, the incoming fields that fill it, and the fields that it gives. With `dropsLengths`, Kettle's text has no length. */
export async function planQuery(
  settings: QuerySettings,
  context: PlanContext,
  { allRows = false, dropsLengths = false } = {},
) {
  const { syntax } = dialectOf(settings.connection, context.environment);
  const sending = connectionConventions(settings.connection, context.environment);
  const text = trimStatement(settings.sql, syntax);
  // With no rows to fill it, a ? is one of PostgreSQL's operators.
  const parts = context.input.length > 0 ? cutAtParameters(text, syntax) : [text];
  const count = parts.length - 1;
  const parameters = parameterFields(settings.parameters, count, context, allRows);
  const codes = sentAsCodes(
    parts,
    parameters.map((index) => context.input[index]),
  );
  const sample = Array.from({ length: count }, (_, at) => {
    const place = at % parameters.length;
    const type = codes[place] ? "text" : context.input[parameters[place]].type;
    return asSent({ type, value: standIns[type] === undefined ? 0 : standIns[type] }, sending);
  });
  const described = await askDatabase(settings.connection, context, "sql", async (database) => {
    const fields = await database.describe({ text, parameters: sample }).catch((error: unknown): Field[] => {
      if (splitScript(text, syntax).length > 1) throw new Error(`${messageOf(error)}. ${ONE_QUERY}`);
      const writes = isProcedureCall(text) && /READ ONLY/.test(messageOf(error));
      if (!writes && !UNKNOWN_UNTIL_RUN.test(messageOf(error))) throw error;
      if (settings.types.length > 0) return settings.types;
      const reason = writes ? "This procedure writes, so it is not run to learn its columns" : messageOf(error);
      throw new Error(`${reason.replace(/\.$/, "")}. List ${writes ? "them all" : "all its columns"} under Types`);
    });
    if (fields.length === 0) throw new Error("This statement gives no rows. Run it with Execute SQL");
    await database.checkTargets?.(text);
    await checkSql(database, text);
    return fields;
  });
  const inKettle = (field: Field): Field =>
    withQueryMask(
      asInKettle(field.type === "text" && dropsLengths ? { ...field, length: undefined } : field, sending),
      context.conventions,
    );
  const fields = settings.kettleTypes ? described.map(inKettle) : [...described];
  for (const [at, { name, type }] of settings.types.entries()) {
    const index = findField(fields, name);
    if (index < 0) throw new SettingError(["types", at, "name"], `The query has no column "${name}"`);
    const { name: own, content } = fields[index];
    fields[index] = { name: own, type, ...(content === "time" && type !== "text" && { content }) };
  }
  return { text, count, parameters, codes, fields, retyped: settings.types.length > 0 };
}

/** Offers to read a column as a type that holds the values which its own does not. */
export function readingRemedies({ types }: Pick<QuerySettings, "types">, failures: Failure[]): Remedy[] {
  const isUnread = ({ code }: Failure) =>
    /^(NOT_AN?_|NO_SUCH_DATE|DATE_OUT_OF_RANGE|NOT_TEXT|OVERFLOW)/.test(code ?? "");
  const unread = new Map(
    failures.filter(isUnread).flatMap((failure) => (failure.field ? [[failure.field, failure]] : [])),
  );
  return Array.from(unread, ([name, { code, value = "" }]) => {
    const isCount = code === "NOT_A_BOOLEAN" && /^-?\d+$/.test(value);
    const type = isCount ? "integer" : code === "NOT_TEXT" ? "binary" : "text";
    return {
      label: `Read ${name} as ${type}`,
      message: `do not fit the type that the database gives ${name}`,
      cures: (failure: Failure) => failure.field === name && isUnread(failure),
      settings: { types: [...types.filter((each) => each.name !== name), { name, type }] },
    };
  });
}

/** Says of each row of some queries in turn whether it is among the first `limit` of its own. */
export function withinLimit(limit = Infinity): (statement: number) => boolean {
  let current = -1;
  let count = 0;
  return (statement) => {
    if (statement !== current) [current, count] = [statement, 0];
    return ++count <= limit;
  };
}
