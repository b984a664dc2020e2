import { demandTable } from "../../../connectors/databases/connections/catalog.ts";
import { dialectOf, withDatabase } from "../../../connectors/databases/connections/connect.ts";
import { Session } from "../../../connectors/databases/sessions/session.ts";
import { emptyTable } from "../../../connectors/databases/tables/target-table.ts";
import { SettingError } from "../../../base/errors.ts";
import { setting } from "../../../sdk/settings.ts";
import { defineEntry } from "../../../sdk/entry.ts";
import { rowTexts } from "../../../sdk/result-rows.ts";

export default defineEntry({
  label: "Truncate tables",
  icon: "eraser",
  help: "Empties tables, in their order. If one of them is missing, none is emptied.",
  keywords: ["empty", "clear", "delete rows", "database"],
  settings: setting.object({
    connection: setting.connection(),
    tables: setting.list("Tables", setting.table()).default([]),
    fromRows: setting
      .flag("The tables that the result rows name", {
        advanced: true,
        description: "A row's first field is a table, and its second any schema.",
      })
      .default(false),
  }),
  check({ connection, tables, fromRows }, environment) {
    if (tables.length === 0 && !fromRows) throw new SettingError("tables", "Tables needs at least 1");
    dialectOf(connection, environment);
  },
  caption: ({ tables }) => tables.join(", "),
  async run({ connection, tables, fromRows }, { environment, signal, results, log }) {
    const rows = fromRows ? [...rowTexts(results, environment.conventions)] : [];
    const names = [...tables, ...rows.map(([table, schema]) => (schema ? `${schema}.${table}` : table))];
    await withDatabase(connection, environment, { signal }, async (database) => {
      const found = [];
      for (const name of names) found.push(await demandTable(database, name));
      const session = new Session(database, false);
      for (const table of found) await emptyTable(session, table, true);
      await session.commit();
    });
    log.basic(`Emptied ${names.join(", ") || "no table"}`);
  },
  examples: [
    {
      title: "A staging table",
      settings: { connection: "db", tables: ["staging"] },
      sql: "CREATE TABLE staging (id INTEGER); INSERT INTO staging VALUES (1)",
      queries: { "SELECT * FROM staging": [] },
    },
  ],
});
