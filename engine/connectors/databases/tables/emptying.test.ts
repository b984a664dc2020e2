import { expect, onTestFinished, test } from "vitest";
import { onDatabases, testDatabase } from "../../../testing/databases.ts";
import { loading, runEntries } from "../../../testing/overlapping-runs.ts";

/** A table with one row, a second whose row refers to that, and a third whose row refers to the second's. */
async function family(type, action = "CASCADE") {
  const db = await testDatabase(type);
  const [child, grandchild] = [`${db.table}_child`, `${db.table}_grandchild`];
  onTestFinished(() => db.sql(`DROP TABLE ${grandchild}`, `DROP TABLE ${child}`));
  await db.sql(
    `CREATE TABLE ${db.table} (n int PRIMARY KEY)`,
    `CREATE TABLE ${child} (id int UNIQUE, n int, FOREIGN KEY (n) REFERENCES ${db.table} (n) ON DELETE ${action})`,
    `CREATE TABLE ${grandchild} (id int, FOREIGN KEY (id) REFERENCES ${child} (id) ON DELETE CASCADE)`,
    `INSERT INTO ${db.table} VALUES (1)`,
    `INSERT INTO ${child} VALUES (7, 1)`,
    `INSERT INTO ${grandchild} VALUES (7)`,
  );
  const replace = (more) => db.run(loading([{ table: db.table, existingRows: "replace", ...more }]));
  return { ...db, child, grandchild, replace, children: () => db.sql(`SELECT n FROM ${child}`) };
}

onDatabases((type) => {
  const actions = ["CASCADE", "SET NULL", ...(["mysql", "oracle"].includes(type) ? [] : ["SET DEFAULT"])];
  test.for(actions)("Replace changes rows through ON DELETE %s only when told to", async (action) => {
    const db = await family(type, action);
    const { error } = await db.replace();
    expect([error.message, await db.children()]).toEqual([
      expect.stringContaining(`would also change ${db.child}`),
      [[1]],
    ]);
    expect((await db.replace(error.fixes[0].settings)).error).toBeUndefined();
    expect(await db.children()).toEqual(action === "CASCADE" ? [] : [[null]]);
  });

  test("Truncate tables changes only those that it lists, in any order, unless told to", async () => {
    const db = await family(type);
    const truncate = (tables, cascade) =>
      runEntries(db, [{ type: "truncate-tables", connection: "db", tables, cascade }]);
    expect((await truncate([db.table, db.child])).error).toContain(`would also change ${db.grandchild}`);
    expect(await db.children()).toEqual([[1]]);
    expect((await truncate([db.table, db.grandchild, db.child])).error).toBeUndefined();
    await db.sql(`INSERT INTO ${db.table} VALUES (1)`, `INSERT INTO ${db.child} VALUES (7, 1)`);
    expect([(await truncate([db.table], true)).error, await db.children()]).toEqual([undefined, []]);
  });

  test("a cascade never takes rows that the same run has just loaded", async () => {
    const db = await family(type);
    const both = { existingRows: "replace", cascade: true };
    const flow = loading(
      [
        { ...both, table: db.child, missingFields: "allow" },
        { ...both, table: db.table, waitFor: ["a"] },
      ],
      1,
    );
    expect([(await db.run(flow)).error.message, await db.children()]).toEqual([
      expect.stringContaining("has begun to load"),
      [[1]],
    ]);
  });
});

onDatabases(
  (type) => {
    test("nor does Replace cascade through a view", async () => {
      const db = await family(type);
      await db.sql(`CREATE VIEW ${db.table}_view AS SELECT * FROM ${db.table}`);
      onTestFinished(() => db.sql(`DROP VIEW ${db.table}_view`));
      expect((await db.replace({ table: `${db.table}_view` })).error.message).toContain(
        `would also change ${db.child}`,
      );
    });
  },
  ["postgres", "mysql"],
);
