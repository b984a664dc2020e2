import { expect, test } from "vitest";
import { emptyFlow } from "../../../../shared/flow.ts";
import { onDatabases, testDatabase } from "../../../testing/databases.ts";

const keys = [{ column: "id" }];
const writers = [
  ["table-output", { existingRows: "replace" }],
  ["insert-update", { keys }],
] as const;

const fromFile = (type, settings) => ({
  ...emptyFlow("transformation", "test"),
  steps: [
    { name: "Read", type: "text-file-input", settings: { file: "a.csv" } },
    { name: "Write", type, settings: { connection: "db", createTable: true, ...settings }, onError: "set-aside" },
  ],
  hops: [{ from: "Read", to: "Write", input: "main" }],
});

onDatabases(() => {
  test.for(writers)("%s stores 0 in a column that numbers itself", async ([type, settings]) => {
    const { table, sql, step } = await testDatabase("mysql");
    await sql(`CREATE TABLE ${table} (id int AUTO_INCREMENT PRIMARY KEY)`);
    const input = { fields: { id: "integer" }, rows: [[1], [0]] };
    for (let run = 0; run < 2; run++) await step(type, { table, ...settings }, { input });
    expect(await sql(`SELECT id FROM ${table} ORDER BY id`)).toEqual([[0], [1]]);
  });

  test("a server's mode does not make null of empty text", async () => {
    const { connected } = await testDatabase("mysql");
    await connected(async (database) => {
      await database.execute("SET sql_mode = 'ANSI_QUOTES,EMPTY_STRING_IS_NULL,NO_ZERO_DATE'");
      for (const statement of database.dialect.setUp({ zone: "UTC" }, database.conventions))
        await database.execute(statement);
      expect((await database.table("SELECT '' AS a")).rows).toEqual([[""]]);
    });
  });
}, ["mysql"]);

onDatabases(
  (database) => {
    const column = database === "mysql" ? "timestamp NOT NULL" : "datetime NOT NULL ON CONFLICT REPLACE";
    const fields = { id: "integer", paid: "datetime", change: "text" };
    async function paid() {
      const db = await testDatabase(database);
      await db.sql(
        `CREATE TABLE ${db.table} (id int PRIMARY KEY, paid ${column} DEFAULT CURRENT_TIMESTAMP)`,
        `INSERT INTO ${db.table} VALUES (1, '2024-01-01 10:00:00')`,
      );
      return db;
    }
    const columns = [{ field: "id" }, { field: "paid" }];

    test.for([
      ["table-output", {}, 2],
      ["insert-update", { keys }, 2],
      ["insert-update", { keys }, 1],
      ["update", { keys }, 1],
    ] as const)("%s fails a null that would become the time of the run: %#", async ([type, settings, id]) => {
      const { table, sql, step } = await paid();
      const input = { fields, rows: [[id, null, ""]] };
      const { rejected } = await step(type, { table, columns, ...settings }, { input });
      expect(rejected).toEqual([expect.stringContaining("has no value")]);
      expect(await sql(`SELECT id FROM ${table} WHERE paid < '2025-01-01' OR id = 2`)).toEqual([[1]]);
    });
  },
  ["mysql", "sqlite"],
);

onDatabases((database) => {
  test.for(["x"])("amounts headed %s go into a column whose decimals were chosen", async (name) => {
    const { table, sql, run } = await testDatabase(database);
    await sql(`CREATE TABLE ${table} (id int, ${name} decimal(8,3))`);
    const files = { "a.csv": `id,${name}\n1,10.00\n2,20.005\n3,3.10\n` };
    expect((await run(fromFile("table-output", { table }), { files })).rejected("Write")).toEqual([]);
  });

  test.for(["amt"])("amounts headed %s go into a new table", async (name) => {
    const { table, run } = await testDatabase(database);
    const files = { "a.csv": `id,${name}\n1,10.00\n2,20.005\n3,3.10\n` };
    const { rejected, error } = await run(fromFile("table-output", { table }), { files });
    expect([error, rejected("Write")]).toEqual([undefined, []]);
  });

  test("diagnoses stay apart over two nights", async () => {
    const { table, sql, run } = await testDatabase(database);
    for (const rows of ["1,401.9\n2,250.1", "3,250.00\n4,250.10"])
      await run(fromFile("insert-update", { table, keys }), { files: { "a.csv": `id,dx\n${rows}\n` } });
    expect((await sql(`SELECT dx FROM ${table} ORDER BY id`)).flat()).toEqual(["401.9", "250.1", "250.00", "250.10"]);
  });

  test("a code loses no last zero in a column of numbers that an earlier run made", async () => {
    const { table, run, step } = await testDatabase(database);
    const input = { fields: { id: "integer", dx: "decimal" }, rows: [[1, "250.11"]] };
    await step("table-output", { table, createTable: true }, { input });
    const files = { "a.csv": "id,dx\n2,250.10\n3,250.02\n" };
    const { rejected } = await run(fromFile("table-output", { table }), { files });
    expect(rejected("Write")).toEqual([expect.stringContaining('"250.10" may be a code')]);
  });
});
