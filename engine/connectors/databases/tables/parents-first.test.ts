import { expect, onTestFinished, test } from "vitest";
import { onDatabases, testDatabase } from "../../../testing/databases.ts";
import { loading } from "../../../testing/overlapping-runs.ts";

onDatabases((type) => {
  test.skipIf(["oracle", "sqlserver"].includes(type)).for([{}, { type: "insert-update", keys: [{ column: "n" }] }])(
    "a table's rows are written after those that they refer to, by %j",
    async (writer) => {
      const db = await testDatabase(type);
      const [child, grandchild] = [`${db.table}_child`, `${db.table}_grandchild`];
      onTestFinished(() => db.sql(`DROP TABLE ${grandchild}`, `DROP TABLE ${child}`));
      await db.sql(
        `CREATE TABLE ${db.table} (n int PRIMARY KEY)`,
        `CREATE TABLE ${child} (n int PRIMARY KEY, FOREIGN KEY (n) REFERENCES ${db.table} (n))`,
        `CREATE TABLE ${grandchild} (n int, FOREIGN KEY (n) REFERENCES ${child} (n))`,
      );
      const writers = [grandchild, child, db.table].map((table) => ({ ...writer, table, createTable: true }));
      const { error } = await db.run(loading(writers, 300), { batchRows: 100 });
      expect(error).toBeUndefined();
      expect(await db.sql(`SELECT n FROM ${grandchild}`)).toHaveLength(300);
    },
  );
});
