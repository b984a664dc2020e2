import type { z } from "zod";
import type { Field } from "../../../../shared/fields.ts";
import { findField } from "../../../../shared/fields.ts";
import { describeFailure } from "../../../../shared/run.ts";
import { flatMapInTurn } from "../../../base/in-turn.ts";
import { statFile } from "../../../connectors/file-systems/file-systems.ts";
import { Batch, originRange } from "../../../data/batch.ts";
import type { Value } from "../../../data/value.ts";
import { demandTable } from "../../../connectors/databases/connections/catalog.ts";
import type { Database } from "../../../connectors/databases/connections/database.ts";
import { dialectOf, withDatabase } from "../../../connectors/databases/connections/connect.ts";
import { trimStatement } from "../../../connectors/databases/drivers/sql-text.ts";
import { messageOf, SettingError } from "../../../base/errors.ts";
import { compileCondition } from "../../../compute/expression/compile.ts";
import { parse } from "../../../compute/expression/parse.ts";
import { fieldsUsed } from "../../../compute/expression/references.ts";
import { ExpressionError } from "../../../compute/expression/tokens.ts";
import { setting } from "../../../sdk/settings.ts";
import type { EntryContext } from "../../../sdk/entry.ts";
import { defineEntry } from "../../../sdk/entry.ts";
import { checkSelection, distinct, selectFiles, selectionSettings } from "../../common/files/selection.ts";
import { beforeDeadline } from "../../../base/system/deadline.ts";
import { refuseUnlike } from "../../../sdk/result-rows.ts";

const forTable = { when: { of: ["table"] } };
const forFiles = { when: { of: ["files"] } };
const onlyForFiles = <Schema extends z.ZodType>(schema: z.ZodDefault<Schema> | z.ZodOptional<Schema>) => ({
  ...schema.unwrap().meta(),
  ...forFiles,
});

const settings = setting.object({
  of: setting
    .choice("Look at", { values: "Variables and the last result", table: "A table or query", files: "Files" })
    .default("values"),
  connection: setting.connection("Connection", forTable).optional(),
  table: setting.table("Table", forTable).optional(),
  query: setting
    .sql("Or a query", {
      ...forTable,
      description: "In place of a table. The condition sees its number of rows and its first row.",
    })
    .optional(),
  file: selectionSettings.file.meta(onlyForFiles(selectionSettings.file)),
  files: selectionSettings.files.meta(onlyForFiles(selectionSettings.files)),
  fromResult: selectionSettings.fromResult.meta(onlyForFiles(selectionSettings.fromResult)),
  resultMatch: selectionSettings.resultMatch,
  condition: setting.expression("Condition", {
    placeholder: "row_count > 0",
    description:
      "The result, a table and a query have `row_count` and their first row's fields. The result also has `file_count`, `exit_status`, `errors` and `rows_rejected`. Files have `file_count`, `total_bytes` and `newest_minutes`.",
  }),
  keepRows: setting
    .flag("Make its rows the result rows", {
      advanced: true,
      ...forTable,
      description: "The entries that follow then get the rows of the table or query.",
    })
    .default(false),
});

type Settings = z.output<typeof settings>;

/** Named numbers, and the first of some rows. A field hides a number of its name. */
interface Facts {
  numbers: Record<string, number | null>;
  fields?: Field[];
  first?: Value[];
}

async function factsOfTable(
  database: Database,
  { table, query, keepRows }: Settings,
  used: string[],
  { results }: EntryContext,
): Promise<Facts> {
  const from = query ? undefined : (await demandTable(database, table!)).quoted;
  if (from && !keepRows && used.every((name) => name.toLowerCase() === "row_count")) {
    const { columns } = await database.queryAll(`SELECT COUNT(*) FROM ${from}`, [{ name: "count", type: "integer" }]);
    return { numbers: { row_count: Number(columns[0].get(0)) } };
  }
  const sql = from ? `SELECT * FROM ${from}` : trimStatement(query!, database.dialect.syntax);
  const fields = await database.describe(sql);
  const batches: Batch[] = [];
  let count = 0;
  for await (const { columns, length, failures } of database.query(sql, fields)) {
    if (failures.length > 0) throw new Error(describeFailure(failures[0][1]));
    if (keepRows || count === 0) batches.push(Batch.of(columns, originRange(count + 1, length)));
    count += length;
  }
  if (keepRows) Object.assign(results, { fields, batches });
  return { numbers: { row_count: count }, fields, first: batches[0]?.row(0) ?? fields.map(() => null) };
}

async function factsOf(given: Settings, used: string[], context: EntryContext): Promise<Facts> {
  const { environment, signal, results, previous } = context;
  if (given.of === "table")
    return withDatabase(given.connection!, environment, { signal, readOnly: true }, (database) =>
      factsOfTable(database, given, used, context),
    );
  if (given.of === "files") {
    const chosen = distinct(await selectFiles({ ...given, fromRows: false }, context));
    const stats = await flatMapInTurn(chosen, async ({ path }) => [(await statFile(path)) ?? []].flat());
    const newest = stats.reduce((latest, { modified }) => Math.max(latest, modified), 0);
    const total_bytes = stats.reduce((sum, { size }) => sum + size, 0);
    const newest_minutes = stats.length > 0 ? Math.max(0, Math.floor((Date.now() - newest) / 60_000)) : null;
    return { numbers: { file_count: stats.length, total_bytes, newest_minutes } };
  }
  const { exitStatus = 0, errors = 0, rejected = 0 } = previous.figures;
  const row_count = results.batches.reduce((sum, { length }) => sum + length, 0);
  const numbers = {
    row_count,
    file_count: results.files.length,
    exit_status: exitStatus,
    errors,
    rows_rejected: rejected,
  };
  const wanted = used.find((name) => !Object.hasOwn(numbers, name.toLowerCase()));
  if (wanted !== undefined || used.some((name) => name.toLowerCase() === "row_count")) refuseUnlike(results);
  if (row_count > 0)
    return { numbers, fields: results.fields, first: results.batches.find(({ length }) => length > 0)!.row(0) };
  if (wanted !== undefined) throw new Error(`There is no result row to take "${wanted}" from`);
  return { numbers };
}

const orders = "CREATE TABLE orders (id INTEGER, total INTEGER); INSERT INTO orders VALUES (1, 40), (2, 60)";

export default defineEntry({
  label: "Evaluate",
  icon: "circle-help",
  help: "Answers yes or no to a condition on variables, on what the last entry left, on a table or query, or on files.",
  keywords: ["if", "condition", "simple evaluation", "evaluate rows number in a table", "files metrics", "check"],
  settings,
  check(given, environment) {
    if (given.of === "files") checkSelection({ ...given, fromRows: false });
    if (given.of === "table") {
      if (!given.connection) throw new SettingError("connection", "Connection needs a value");
      if (!given.table === !given.query) throw new SettingError("table", "Choose either a table or a query");
      dialectOf(given.connection, environment);
    }
    try {
      parse(given.condition);
    } catch (error) {
      throw new SettingError("condition", messageOf(error), error instanceof ExpressionError ? error.range : undefined);
    }
  },
  caption: ({ condition }) => condition,
  async run(given, context) {
    const { environment } = context;
    const { numbers, fields = [], first = [] } = await factsOf(given, fieldsUsed(given.condition), context);
    const named = Object.entries(numbers).filter(([name]) => findField(fields, name) < 0);
    const all = [...fields, ...named.map(([name]): Field => ({ name, type: "integer" }))];
    const row = Batch.fromRows(all, [[...first, ...named.map(([, value]) => value)]], originRange(1, 1));
    const condition = compileCondition(given.condition, all, { environment, conventions: environment.conventions }, [
      "condition",
    ]);
    if (given.of !== "values") context.log.basic(named.map(([name, value]) => `${name} is ${value}`).join(", "));
    const answer = beforeDeadline(context.deadline, () =>
      condition.evaluate(row, (_, failure) => {
        throw new Error(describeFailure(failure));
      }),
    );
    return Boolean(answer.get(0));
  },
  examples: [
    { title: "A variable", settings: { condition: "'${MODE}' = 'full'" }, variables: { MODE: "delta" }, outcome: "no" },
    {
      title: "A field of the result",
      settings: { condition: "total > 50 and row_count = 1" },
      input: { fields: { total: "integer" }, rows: [[60]] },
    },
    {
      title: "A table has rows",
      settings: { of: "table", connection: "db", table: "orders", condition: "row_count >= 2" },
      sql: orders,
    },
    {
      title: "A query, whose rows go on",
      settings: {
        of: "table",
        connection: "db",
        query: "SELECT id FROM orders WHERE total > 50",
        condition: "id = 2",
        keepRows: true,
      },
      sql: orders,
      rows: [[2]],
    },
    {
      title: "Files are fresh and not empty",
      settings: { of: "files", file: "in/*.csv", condition: "total_bytes > 0 and newest_minutes < 60" },
      files: { "in/a.csv": "a" },
    },
  ],
});
