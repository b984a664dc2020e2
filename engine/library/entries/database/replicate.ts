import { isTablePattern } from "../../../../shared/table-patterns.ts";
import { SettingError } from "../../../base/errors.ts";
import { dialectOf } from "../../../connectors/databases/connections/connect.ts";
import { replicate } from "../../../connectors/replication/replicate.ts";
import { replicateSettings } from "../../../connectors/replication/settings.ts";
import { defineEntry } from "../../../sdk/entry.ts";

export default defineEntry({
  label: "Replicate",
  icon: "database-backup",
  help: "Makes tables in one database follow those in another. The first run copies them with their keys and indexes, and later runs move only the changes.",
  keywords: ["copy tables", "mirror", "sync", "incremental", "migrate", "database", "cursor"],
  settings: replicateSettings,
  check(settings, environment) {
    for (const end of ["from", "to"] as const) {
      if (dialectOf(settings[end], environment, end).replication) continue;
      throw new SettingError(end, "Replicate works with SQLite, PostgreSQL, MySQL and MariaDB");
    }
    const at = settings.tables.findIndex(({ name, as }) => as && isTablePattern(name));
    if (at >= 0) throw new SettingError(["tables", at, "as"], "The tables of a pattern keep their names");
  },
  caption: ({ from, to }) => (from && to ? `${from} → ${to}` : ""),
  run: replicate,
  examples: [
    {
      title: "A table with a cursor, and some small ones",
      settings: { from: "db", to: "warehouse", tables: [{ name: "orders", cursor: "updated_at" }, { name: "ref_*" }] },
      connections: { warehouse: { type: "sqlite", file: "warehouse.sqlite" } },
      sql: `CREATE TABLE orders (id INTEGER PRIMARY KEY, updated_at DATETIME NOT NULL);
CREATE TABLE ref_country (code TEXT PRIMARY KEY);
INSERT INTO orders VALUES (1, '2024-01-31 10:00:00'), (2, '2024-02-01 09:30:00')`,
      logs: "orders (first copy): 2 in the source, 2 inserted, 2 in the copy",
    },
  ],
});
