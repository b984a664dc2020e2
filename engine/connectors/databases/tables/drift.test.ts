import { expect, test } from "vitest";
import { emptyFlow } from "../../../../shared/flow.ts";
import { onDatabases, testDatabase } from "../../../testing/databases.ts";
import { demandTable } from "../connections/catalog.ts";

async function target(type: string, columns?: string) {
  const db = await testDatabase(type);
  if (columns) await db.sql(`CREATE TABLE ${db.table} (${columns})`);
  return {
    ...db,
    write: (step: string, settings, fields, rows, options = {}) =>
      db.step(step, { table: db.table, ...settings }, { input: { fields, rows }, ...options }),
    all: (list = "*") => db.sql(`SELECT ${list} FROM ${db.table} ORDER BY id`),
    declared: async () =>
      (await db.connected((database) => demandTable(database, db.table))).columns.map(({ declared }) => declared),
  };
}

const keys = [{ column: "id" }];
const writers = { "table-output": {}, "insert-update": { keys } };

onDatabases(
  (type) => {
    test.for(Object.keys(writers))("%s fails on a new field, or adds its column", async (step) => {
      const db = await target(type, "id int PRIMARY KEY");
      const write = (more) =>
        db.write(step, { ...writers[step], ...more }, { id: "integer", city: "text" }, [[1, "Faro"]]);
      const { error } = await write({});
      expect([error.message, await db.all()]).toEqual([expect.stringContaining('has no column "city"'), []]);
      expect((await write(error.fixes[0].settings)).log).toContain("Added the column city");
      expect(await db.all()).toEqual([[1, "Faro"]]);
    });

    test.for(Object.keys(writers))("%s never loads null for a field that has vanished", async (step) => {
      const db = await target(type, "id int PRIMARY KEY, city varchar(9), made int DEFAULT 7");
      await db.sql(`INSERT INTO ${db.table} VALUES (1, 'Faro', 7)`);
      const write = (more) => db.write(step, { ...writers[step], alterTable: true, ...more }, { id: "integer" }, [[2]]);
      const { error } = await write({ missingFields: "fail" });
      expect(error.message).toContain("No field arrives for the column city of");
      expect(await db.all("id")).toEqual([[1]]);
      await write(error.fixes[0].settings);
      expect((await db.all())[1]).toEqual([2, null, 7]);
    });

    test("the writers that go by keys add columns too", async () => {
      const db = await target(type, "id int PRIMARY KEY");
      await db.sql(`INSERT INTO ${db.table} VALUES (1)`);
      await db.write("update", { keys, alterTable: true }, { id: "integer", a: "text" }, [[1, "x"]]);
      const changes = { keys, alterTable: true, flagField: "flag", missingFields: "allow" };
      await db.write("synchronize-table", changes, { id: "integer", b: "text", flag: "text" }, [[1, "y", "changed"]]);
      expect(await db.all()).toEqual([[1, "x", "y"]]);
    });
  },
  ["sqlite", "postgres", "mysql"],
);

onDatabases(
  (type) => {
    const fields = { id: "integer", name: "text", price: "decimal" };
    const rows = [
      [1, "Ana", "4.5"],
      [70000, "Maximiliane", "12345.678"],
    ];
    const columns = "id smallint PRIMARY KEY, name varchar(3) NOT NULL DEFAULT 'x', price decimal(4,2)";

    test.for([{}, { commitRows: 1 }])("columns are widened for late values, with %j", async (more) => {
      const db = await target(type, columns);
      const refused = await db.write("table-output", more, fields, rows.slice(1));
      expect(refused.rejected).toHaveLength(1);
      const run = await db.write("table-output", { ...more, alterTable: true }, fields, rows, { batchRows: 1 });
      expect([run.error, run.rejected, run.rows]).toEqual([undefined, [], rows]);
      expect(await db.all()).toEqual([[1, "Ana", "4.500"], rows[1]]);
      expect((await db.declared()).join()).toMatch(/^bigint.*\(16\),(numeric|decimal)\(8,3\)$/);
      await db.sql(`INSERT INTO ${db.table} (id) VALUES (2)`);
      expect((await db.all("name"))[1]).toEqual(["x"]);
    });

    test("so are those of the tables that rows name", async () => {
      const db = await target(type, columns);
      const settings = { table: undefined, tablePer: "value", tableField: "place", alterTable: true };
      const named = rows.map((row) => [...row, "new", db.table]);
      const run = await db.write("table-output", settings, { ...fields, more: "text", place: "text" }, named, {
        batchRows: 1,
      });
      expect([run.error, (await db.all("name, more")).join()]).toEqual([undefined, "Ana,new,Maximiliane,new"]);
    });

    test("Dimension and Surrogate key widen their columns", async () => {
      const db = await target(type);
      const settings = { createTable: true, keys: [{ field: "name" }], keyColumn: "id" };
      for (const step of ["dimension", "surrogate-key"]) {
        await db.write(step, settings, [{ name: "name", type: "text", length: 3 }], [["Ana"]]);
        const run = await db.write(step, { ...settings, alterTable: true }, { name: "text" }, [["Maximiliane"]]);
        expect([run.error, run.rows]).toEqual([undefined, [["Maximiliane", 2]]]);
        await db.sql(`DROP TABLE ${db.table}`);
      }
    });

    test("a replacing load that widens and then fails leaves the old rows", async () => {
      const db = await target(type, columns);
      await db.sql(`INSERT INTO ${db.table} VALUES (9, 'Old', 1)`);
      const settings = { alterTable: true, existingRows: "replace" };
      const options = { batchRows: 1, common: { onError: undefined } };
      const { error } = await db.write("table-output", settings, fields, [...rows, rows[0]], options);
      expect([error.message, await db.all("id")]).toEqual([expect.stringContaining("repeats a key"), [[9]]]);
    });

    test("a table that the flow reads is widened without waiting for the flow", async () => {
      const db = await target(type, "id int PRIMARY KEY, name varchar(3)");
      await db.sql(`INSERT INTO ${db.table} VALUES (1, 'Ana')`);
      const sql = `SELECT id, concat(name, ' Lima') AS name FROM ${db.table}`;
      const run = await db.run({
        ...emptyFlow("transformation", "test"),
        steps: [
          { name: "Read", type: "table-input", settings: { connection: "db", sql } },
          { name: "Write", type: "update", settings: { connection: "db", table: db.table, keys, alterTable: true } },
        ],
        hops: [{ from: "Read", to: "Write" }],
      });
      expect([run.error, await db.all()]).toEqual([undefined, [[1, "Ana Lima"]]]);
    });
  },
  ["postgres", "mysql"],
);

onDatabases(() => {
  test("a created decimal column has the size that its values need, and grows with them", async () => {
    const db = await target("mysql");
    const write = (rows) => db.write("table-output", { createTable: true }, { id: "integer", price: "decimal" }, rows);
    await write([
      [1, "4.5"],
      [2, "0.25"],
    ]);
    expect((await db.declared())[1]).toBe("decimal(20,2)");
    await write([[3, "0.125"]]);
    expect((await db.declared())[1]).toBe("decimal(21,3)");
    expect(await db.all("price")).toEqual([["4.500"], ["0.250"], ["0.125"]]);
  });
}, ["mysql"]);
