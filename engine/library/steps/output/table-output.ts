import type { Conventions } from "../../../../shared/flow.ts";
import type { z } from "zod";
import type { Batch } from "../../../data/batch.ts";
import { rowRange } from "../../../data/batch.ts";
import type { TableDescription } from "../../../connectors/databases/connections/catalog.ts";
import { describeTable } from "../../../connectors/databases/connections/catalog.ts";
import { bind, fieldsAsColumns, mapFields, mapsByName } from "../../../connectors/databases/values/mapping.ts";
import { Faults, pick, resumableWriting, RowWorker } from "../../../connectors/databases/sessions/row-worker.ts";
import {
  loadingByGroup,
  planRowTables,
  RowTableFits,
  rowTableSettings,
} from "../../../connectors/databases/loading/row-tables.ts";
import type { Loading } from "../../../connectors/databases/loading/table-loader.ts";
import { TableLoader } from "../../../connectors/databases/loading/table-loader.ts";
import {
  columnsSetting,
  createTableSetting,
  fitRemedies,
  generateSql,
  otherFieldsSetting,
} from "../../../connectors/databases/tables/table-settings.ts";
import { tableCaption, tableSettings, writeSettings } from "../../../connectors/databases/tables/table-settings.ts";
import { driftSettings } from "../../../connectors/databases/tables/drift.ts";
import type { TableWriter } from "../../../connectors/databases/tables/table-writer.ts";
import { openTableWriter, TableFit, writeWhenFitted } from "../../../connectors/databases/tables/table-writer.ts";
import { SettingError } from "../../../base/errors.ts";
import { setting } from "../../../sdk/settings.ts";
import type { PlanContext } from "../../../sdk/step.ts";
import { defineStep } from "../../../sdk/step.ts";
import { cascadeSetting } from "../../../connectors/databases/tables/emptying.ts";
import { ifNoRowsSetting, Replacement } from "../../../connectors/databases/loading/replacement.ts";
import { tableWrite } from "../../../connectors/databases/sessions/table-writes.ts";
import { plannedWritesOf, takeTurns } from "../../../connectors/databases/sessions/turns.ts";
import type { TableWrite } from "../../../sdk/environment/run-scope.ts";
import { tableTarget } from "../../../connectors/databases/sessions/statement-changes.ts";

const settings = setting.object({
  ...tableSettings,
  table: tableSettings.table.optional(),
  createTable: createTableSetting,
  ...driftSettings,
  existingRows: setting
    .choice(
      "Rows already in the table",
      { keep: "Keep", replace: "Replace", truncate: "Truncate first" },
      {
        description:
          "Replace deletes them in the load's transaction, so a failed run leaves them. " +
          "Truncate is faster on large tables, but cannot be undone in a MyISAM table, or with a commit size on MySQL and Oracle.",
      },
    )
    .default("keep"),
  ifNoRows: ifNoRowsSetting,
  cascade: cascadeSetting({ when: { existingRows: ["replace", "truncate"] } }),
  columns: columnsSetting,
  otherFields: otherFieldsSetting,
  ...writeSettings,
  keyField: setting
    .newField("Generated key field", { advanced: true, description: "Adds the key that the database gave each row." })
    .optional(),
  wholeValues: setting
    .flag("Ignore the fields' decimals", {
      advanced: true,
      importedOnly: true,
      description:
        "Values are sent whole, whatever the flow's conversion rules say, as Kettle's bulk loaders send them.",
    })
    .default(false),
  ...rowTableSettings,
});

function planLoad(given: z.output<typeof settings>, context: PlanContext) {
  const rowTables = planRowTables(given, context);
  const byName = mapsByName(given);
  const mapped = mapFields(given.columns, context, (index) => index !== rowTables?.skipped, "columns", byName);
  const primaryKey = given.keyField ? { name: given.keyField, generated: true } : undefined;
  const target = { ...given, table: given.table ?? "" };
  return {
    rowTables,
    mapped,
    target,
    shape: { fields: fieldsAsColumns(mapped), primaryKey, byName },
  };
}

export default defineStep({
  label: "Table output",
  icon: "database",
  help: "Inserts rows into a table, by the database's fastest way. A value that a column cannot hold fails its row.",
  keywords: ["insert", "load", "bulk", "database", "sql", "copy"],
  settings,
  caption: ({ connection, table, tableField }) =>
    tableCaption({ connection, table: [table, tableField && `[${tableField}]`].filter(Boolean).join("_") }),
  actions: {
    sql: {
      label: "Generate SQL",
      at: "table",
      run(given, context) {
        const { rowTables, target, shape } = planLoad(given, context);
        if (rowTables) throw new SettingError("tablePer", "The rows name the tables. Turn on Create the table instead");
        return generateSql(target, shape, context);
      },
    },
  },
  remedies(given, failures, context) {
    const { rowTables, target, mapped } = planLoad(given, context);
    return fitRemedies(target, rowTables ? [] : mapped, failures, context);
  },

  async plan(given, context) {
    const { existingRows, keyField } = given;
    const { rowTables, mapped, target, shape } = planLoad(given, context);
    const changes = rowTables ? `rows of "${context.name}"` : `rows of table ${target.table}`;
    const how = existingRows === "keep" ? "adds" : "empties";
    const writeOf = (table: string) => tableWrite({ ...given, table }, context, how);
    // Two runs may meet the tables that rows name in different orders, so they take turns at all of them together.
    const all = tableWrite({ ...given, table: `${target.table}*` }, context, given.createTable ? "changes" : how);
    const again = { target: given.table && tableTarget(given.connection, given.table) };
    const added = { ...again, what: `${changes} in "${given.connection}"`, effect: "adds" as const };
    return {
      kind: "sink",
      writes: rowTables ? [all, ...(all.how === "adds" ? [] : ["unknown" as const])] : [writeOf(target.table)],
      fields: keyField ? [...context.input, { name: keyField, type: "integer" }] : context.input,
      tableRows: rowTables ? undefined : "inserts",
      copies: true,
      ...resumableWriting(given, context, how === "adds" ? added : undefined),
      ...(rowTables && how === "empties" && { whyNoResume: "empties each table when a row first names it" }),
      whyNoRetry: existingRows === "keep" ? undefined : "replaces the table",
      async open(run) {
        const isEmptied = (write: TableWrite) => write.how === "empties";
        const appends = how === "adds" && !plannedWritesOf(target, context.environment).some(isEmptied);
        const effect = appends ? "adds" : how === "empties" ? how : undefined;
        const worker = await RowWorker.open({ ...given, changes, again: { ...again, effect } }, context, run);
        const { session } = worker;
        const replacement = await Replacement.open(given, worker, context.name, run);
        function loaderOf(table: TableDescription) {
          const { dialect, conventions } = session.database;
          const sending: Conventions = given.wholeValues
            ? { ...conventions, sentValues: "whole", sentTypes: "own" }
            : conventions;
          const binding = bind(mapped, table, { dialect, conventions: sending }, given.round);
          const loader = new TableLoader(session, table, binding, Boolean(keyField));
          return { table, loader: replacement?.watch(table, loader) ?? loader };
        }

        const writerOf = (loadingOf: (batch: Batch, faults: Faults) => Promise<Loading>): TableWriter => ({
          finish: () => replacement?.finish() ?? Promise.resolve(),
          async *process(batch, reject) {
            if (mapped.length === 0) throw new Error("No fields arrive, so there is nothing to write");
            const faults = new Faults();
            const loading = await loadingOf(batch, faults);
            yield* worker.process(batch, reject, faults, async (rows, database) => {
              const { keys, ...done } = await loading(rows, database);
              return { ...done, batch: keys && pick(batch, rows).append([keys]) };
            });
          },
        });

        if (!rowTables) {
          return openTableWriter({ settings: target, shape, mapped, worker }, context, run, (table) => {
            const { loader } = loaderOf(table);
            return writerOf(async (batch, faults) => {
              const loading = loader.loading(batch, faults.add);
              await replacement?.makeRoom(table, rowRange(0, batch.length), loading, faults);
              return loading;
            });
          });
        }

        async function open(name: string) {
          if (!given.createTable && !(await session.use((database) => describeTable(database, name)))) return undefined;
          await takeTurns([writeOf(name)], run);
          (context.environment.touch(context.name).tables ??= []).push(name);
          const writing = {
            settings: { ...target, table: name },
            shape: { ...shape, grows: given.alterTable },
            mapped,
            worker,
          };
          return TableFit.open(writing, context, run);
        }
        const fits = new RowTableFits(rowTables, open);
        function start() {
          const loaders = new Map<string, ReturnType<typeof loaderOf>>();
          return writerOf(async (batch, faults) => {
            const reject = faults.add;
            const groups: [ReturnType<typeof loaderOf>, number[]][] = [];
            for (const [name, rows] of rowTables!.group(batch, reject)) {
              const fit = await fits.of(name);
              if (fit && !loaders.has(name)) loaders.set(name, loaderOf(fit.table));
              const table = loaders.get(name);
              if (table) groups.push([table, rows]);
              else for (const row of rows) reject(row, { code: "NO_TABLE", reason: `There is no table ${name}` });
            }
            const loading = loadingByGroup(
              batch,
              groups.map(([{ loader }, rows]) => [loader, rows]),
              reject,
            );
            for (const [{ table }, rows] of groups) await replacement?.makeRoom(table, rows, loading, faults);
            return loading;
          });
        }
        return given.alterTable ? writeWhenFitted(fits, { settings: target, worker }, run, start) : start();
      },
    };
  },

  examples: [
    {
      title: "Load a new table",
      settings: { connection: "db", table: "people", createTable: true },
      input: {
        fields: { id: "integer", name: "text" },
        rows: [
          [1, "Ana"],
          [2, null],
        ],
      },
      output: {
        fields: { id: "integer", name: "text" },
        rows: [
          [1, "Ana"],
          [2, null],
        ],
      },
      queries: {
        "SELECT * FROM people": [
          [1, "Ana"],
          [2, null],
        ],
      },
    },
    {
      title: "A table for each month",
      settings: { connection: "db", table: "sales", createTable: true, tablePer: "month", tableField: "day" },
      input: { fields: { day: "date" }, rows: [["2024-01-31"], ["2024-02-01"], ["2024-01-01"]] },
      output: { fields: { day: "date" }, rows: [["2024-01-31"], ["2024-02-01"], ["2024-01-01"]] },
      queries: { "SELECT * FROM sales_202401": [["2024-01-31"], ["2024-01-01"]] },
    },
    {
      title: "Replace the rows, and reject one that the table refuses",
      sql: "CREATE TABLE people (id INTEGER PRIMARY KEY, name TEXT); INSERT INTO people VALUES (9, 'Old')",
      settings: {
        connection: "db",
        table: "people",
        existingRows: "replace",
        ifNoRows: "empty",
        columns: [{ field: "number", column: "id" }, { field: "name" }],
      },
      input: {
        fields: { number: "integer", name: "text" },
        rows: [
          [1, "Ana"],
          [1, "Bo"],
          [2, "Cy"],
        ],
      },
      output: {
        fields: { number: "integer", name: "text" },
        rows: [
          [1, "Ana"],
          [2, "Cy"],
        ],
      },
      rejected: ["repeats a key that is already in the table (UNIQUE constraint failed: people.id)"],
      queries: {
        "SELECT * FROM people": [
          [1, "Ana"],
          [2, "Cy"],
        ],
      },
    },
  ],
});
