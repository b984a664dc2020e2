import type { Batch } from "../../../data/batch.ts";
import type { Column } from "../../../data/column.ts";
import { columnOf, joinColumns } from "../../../data/column.ts";
import { valueConverter } from "../../../data/convert.ts";
import type { Reject } from "../../../data/value.ts";
import { demandTable } from "../../../connectors/databases/connections/catalog.ts";
import { dialectOf } from "../../../connectors/databases/connections/connect.ts";
import { convertedKeys } from "../../../connectors/databases/keys/converted-keys.ts";
import { keysSetting, planKeys } from "../../../connectors/databases/keys/key-settings.ts";
import { takeRows } from "../../../connectors/formats/text/load-text.ts";
import type { Answers } from "../../../connectors/databases/queries/lookup-cache.ts";
import { LookupCache } from "../../../connectors/databases/queries/lookup-cache.ts";
import { Faults, pick, RowWorker } from "../../../connectors/databases/sessions/row-worker.ts";
import {
  columnTypesSetting,
  returnedColumns,
  returnedFields,
  returnedValue,
} from "../../../connectors/databases/queries/returned-values.ts";
import { TableKeys } from "../../../connectors/databases/keys/table-keys.ts";
import { tableCaption, tableSettings } from "../../../connectors/databases/tables/table-settings.ts";
import { onSetting } from "../../../sdk/field-settings.ts";
import { setting } from "../../../sdk/settings.ts";
import { defineStep } from "../../../sdk/step.ts";

const settings = setting.object({
  ...tableSettings,
  keys: keysSetting,
  values: setting
    .list(
      "Columns to add",
      setting.object({
        ...returnedValue,
        default: setting
          .text("If there is no match", { description: "The value that the field then gets. Without one it is null." })
          .optional(),
      }),
      { description: "Read from the matching row of the table, and added as fields." },
    )
    .default([]),
  whenMissing: setting
    .choice("If no row matches", { default: "Use the defaults", drop: "Drop the row", fail: "Fail the row" })
    .default("default"),
  whenSeveral: setting
    .choice("If several rows match", { first: "Use the first", fail: "Fail the row" })
    .default("first"),
  similarKeys: setting
    .choice(
      "Keys that differ in case, accents or spaces",
      { fallback: "Match if none is spelt exactly", same: "Are the same key" },
      { advanced: true, description: "Where the table's collation makes them equal." },
    )
    .default("fallback"),
  orderBy: setting
    .text("Order by", { advanced: true, description: "SQL that says which match is the first." })
    .min(1)
    .optional(),
  cache: setting
    .choice(
      "Remember",
      { keys: "Each key's answer", none: "Nothing", table: "The whole table, and compare text exactly" },
      { advanced: true, description: "Choose Nothing if the table changes during the run." },
    )
    .default("keys"),
  convertKeys: setting
    .flag("Convert keys as Kettle does", {
      advanced: true,
      importedOnly: true,
      description:
        "A key gets its column's type by its own mask, and loses its time of day if that mask has none. " +
        "Where the whole table is remembered, null is less than any value.",
    })
    .default(false),
  columnTypes: columnTypesSetting,
});

/** The column with `fallback` in the rows that found nothing. */
function withDefault(column: Column, fallback: Column, matches: Uint8Array): Column {
  if (fallback.isNull(0) || !matches.includes(0)) return column;
  return joinColumns([fallback, column]).take(Int32Array.from(matches, (count, row) => (count === 0 ? 0 : row + 1)));
}

export default defineStep({
  label: "Database lookup",
  icon: "database-search",
  help: "Adds columns from the row of a table that matches a row's keys. The keys of a whole batch are asked for at once.",
  keywords: ["sql", "find", "vlookup", "table"],
  settings,
  caption: tableCaption,

  async plan(given, context) {
    const { connection, orderBy, cache, whenMissing, whenSeveral } = given;
    const asInMemory = given.convertKeys && cache === "table";
    const planned = planKeys(given.keys, context).map((key) => ({ ...key, asInMemory }));
    dialectOf(connection, context.environment);
    const added = await returnedFields(given, context);
    const fallbacks = added.map((field, at) =>
      onSetting(["values", at, "default"], () => {
        const read = valueConverter({ name: field.name, type: "text" }, field, context.conventions);
        return columnOf(field.type, [read(given.values[at].default ?? null)]);
      }),
    );
    return {
      kind: "ordered",
      rows: whenMissing === "drop" ? "filters" : "keeps",
      independentRows: true,
      copies: true,
      fields: [...context.input, ...added],
      async open(run) {
        const worker = await RowWorker.open({ connection }, context, run);
        const { session } = worker;
        const table = await session.use((database) => demandTable(database, given.table));
        const converted = given.convertKeys
          ? convertedKeys(planned, table, context.input.length, context.conventions)
          : undefined;
        const keys = new TableKeys(converted?.keys ?? planned, table, session, true);
        const { converters, ...wanted } = returnedColumns(given, added, table, context);
        const known = new LookupCache(keys, { ...wanted, orderBy, firstTwo: true }, run.memory, {
          mayScan: cache === "keys",
          prefersExact: given.similarKeys === "fallback",
        });
        await session.use((database) =>
          cache === "table" ? known.loadExactly(database) : keys.adviseIndex(database, run),
        );
        if (!given.convertKeys) await session.use((database) => keys.refuseLostZeros(database));

        function joined(batch: Batch, values: Column[], { columns, matches, failures }: Answers, reject: Reject) {
          for (const [row, failure] of failures) reject(row, failure);
          if (matches.includes(0))
            keys.doubtZeros(values, (row, failure) => matches[row] === 0 && reject(row, failure));
          for (let row = 0; row < batch.length && (whenMissing === "fail" || whenSeveral === "fail"); row++) {
            if (matches[row] === 0 && whenMissing === "fail") reject(row, keys.missing(values, row));
            if (matches[row] < 2 || whenSeveral !== "fail") continue;
            reject(row, keys.failure(values, row, "SEVERAL_FOUND", "matches several rows of the table"));
          }
          const typed = columns.map((column, at) =>
            withDefault(converters[at](column, reject), fallbacks[at], matches),
          );
          const all = batch.append(typed);
          return whenMissing === "drop" ? all.filter((row) => matches[row] > 0) : all;
        }

        /** A row that finds nothing is not dropped if it fails. */
        function countDropped(values: Column[], { matches }: Answers, rows: Iterable<number>): number {
          const missing = new Set([...rows].filter((row) => matches[row] === 0));
          keys.doubtZeros(values, (row) => missing.delete(row));
          return missing.size;
        }

        return {
          process(batch, reject) {
            if (cache === "none") known.clear();
            const faults = new Faults();
            const values = keys.values(converted?.append(batch, faults.add) ?? batch, faults.add, () => {});
            const answers = known.known(values, batch.length);
            if (answers) {
              faults.release(0, batch.length, reject);
              if (whenMissing === "drop") run.dropped(countDropped(values, answers, faults.soundRows(0, batch.length)));
              return joined(batch, values, answers, reject);
            }
            return worker.process(batch, reject, faults, async (rows, database) => {
              const own = takeRows(values, rows);
              const asked = await known.ask(database, own, rows.length);
              const input = asked.matches.reduce((sum, count) => sum + Math.sign(count), 0);
              return {
                input,
                dropped: whenMissing === "drop" ? countDropped(own, asked, [...rows.keys()]) : 0,
                batch: joined(pick(batch, rows), own, asked, (at, failure) => faults.add(rows[at], failure)),
              };
            });
          },
        };
      },
    };
  },

  examples: [
    {
      title: "Add a customer's name",
      sql: "CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT); INSERT INTO customers VALUES (1, 'Ana')",
      settings: {
        connection: "db",
        table: "customers",
        keys: [{ column: "id", field: "customer" }],
        values: [{ column: "name", default: "unknown" }],
      },
      input: { fields: { customer: "integer" }, rows: [[1], [2], [1]] },
      output: {
        fields: { customer: "integer", name: "text" },
        rows: [
          [1, "Ana"],
          [2, "unknown"],
          [1, "Ana"],
        ],
      },
    },
  ],
});
