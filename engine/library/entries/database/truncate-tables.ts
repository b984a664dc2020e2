import { demandTable } from "../../../connectors/databases/connections/catalog.ts";
import { dialectOf, withDatabase } from "../../../connectors/databases/connections/connect.ts";
import { Session } from "../../../connectors/databases/sessions/session.ts";
import { cascadeSetting, emptyTable, refuseCascade } from "../../../connectors/databases/tables/emptying.ts";
import { SettingError } from "../../../base/errors.ts";
import { setting } from "../../../sdk/settings.ts";
import { defineEntry } from "../../../sdk/entry.ts";
import { rowTexts } from "../../../sdk/result-rows.ts";
import type { TableDescription } from "../../../connectors/databases/connections/catalog.ts";
import { tableWrite } from "../../../connectors/databases/sessions/table-writes.ts";
import { takeTurns } from "../../../connectors/databases/sessions/turns.ts";
import { emptying } from "../../../connectors/databases/sessions/statement-changes.ts";

export default defineEntry({
  label: "Truncate tables",
  icon: "eraser",
  help: "Empties tables, in their order. If one of them is missing, none is emptied. Other runs cannot write them until the job ends.",
  keywords: ["empty", "clear", "delete rows", "database"],
  settings: setting.object({
    connection: setting.connection(),
    tables: setting
      .list("Tables", setting.table(), { description: "All their rows are deleted, in this order." })
      .default([]),
    fromRows: setting
      .flag("The tables that the result rows name", {
        advanced: true,
        description: "A row's first field is a table, and its second any schema.",
      })
      .default(false),
    cascade: cascadeSetting(),
  }),
  check({ connection, tables, fromRows }, environment) {
    if (tables.length === 0 && !fromRows) throw new SettingError("tables", "Tables needs at least 1");
    dialectOf(connection, environment);
  },
  caption: ({ tables }) => tables.join(", "),
  async run({ connection, tables, fromRows, cascade }, { environment, signal, results, log }) {
    const rows = fromRows ? [...rowTexts(results, environment.conventions)] : [];
    const names = [...tables, ...rows.map(([table, schema]) => (schema ? `${schema}.${table}` : table))];
    const writes = names.map((table) => tableWrite({ connection, table }, { environment }, "empties"));
    await takeTurns(writes, { log, signal });
    await withDatabase(connection, environment, { signal, accounted: true }, async (database) => {
      const found: TableDescription[] = [];
      for (const name of names) found.push(await demandTable(database, name));
      const session = new Session(database);
      const isListed = (quoted: string) => found.some((table) => table.quoted === quoted);
      for (const table of cascade ? [] : found) await refuseCascade(session, table, isListed);
      for (const [at, table] of found.entries()) {
        const empty = () => emptyTable(session, table, { mayTruncate: true, cascade: true });
        await database.changing([emptying(connection, names[at])], empty);
      }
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
