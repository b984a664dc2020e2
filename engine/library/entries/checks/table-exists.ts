import { findField } from "../../../../shared/fields.ts";
import { describeTable } from "../../../connectors/databases/connections/catalog.ts";
import { dialectOf, withDatabase } from "../../../connectors/databases/connections/connect.ts";
import { tableSettings } from "../../../connectors/databases/tables/table-settings.ts";
import { setting } from "../../../sdk/settings.ts";
import { defineEntry } from "../../../sdk/entry.ts";

const sql = "CREATE TABLE orders (id INTEGER)";

export default defineEntry({
  label: "Table exists",
  icon: "table-2",
  help: "Answers yes if a table or view is there, with any columns that you list.",
  keywords: ["check", "columns exist", "database"],
  settings: setting.object({
    ...tableSettings,
    columns: setting
      .list("With the columns", setting.column(), { description: "The answer is no if the table lacks one of these." })
      .default([]),
  }),
  check: ({ connection }, environment) => void dialectOf(connection, environment),
  caption: ({ table }) => table,
  async run({ connection, table, columns }, { environment, signal, log }) {
    const options = { signal, readOnly: true, mayBeMissing: true };
    const found = await withDatabase(connection, environment, options, (database) => describeTable(database, table));
    const missing = columns.filter((column) => found && findField(found.columns, column) < 0);
    if (!found || missing.length > 0)
      log.basic(found ? `${table} has no column ${missing.join(", ")}` : `There is no table ${table}`);
    return found !== undefined && missing.length === 0;
  },
  examples: [
    { title: "It is there", settings: { connection: "db", table: "orders" }, sql },
    {
      title: "It lacks a column",
      settings: { connection: "db", table: "orders", columns: ["total"] },
      sql,
      outcome: "no",
    },
  ],
});
