import { expect, test } from "vitest";
import { onDatabases, testDatabase } from "../../../testing/databases.ts";

const doubtful = ["1.250", "-12.000", "01067", "+4930123", "1E3"];
const sound = ["800", "0.25", "2.50", "+4.50", "1234.500"];
const input = { fields: { id: "integer", n: "text" }, rows: [...sound, ...doubtful].map((text, id) => [id, text]) };

onDatabases((type) => {
  test.for([
    ["table-output", "decimal(12,2)", {}],
    ["table-output", "float", { round: true }],
    ["insert-update", "decimal(12,3)", { keys: [{ column: "id" }] }],
    ["insert-update", "decimal(12,2)", { keys: [{ column: "id" }], round: true }],
  ] as const)("%s fails text that may be a code or thousands in a column of %s", async ([step, column, settings]) => {
    const db = await testDatabase(type);
    await db.sql(`CREATE TABLE ${db.table} (id int, n ${column})`);
    const { rejected } = await db.step(step, { table: db.table, ...settings }, { input });
    expect(rejected).toHaveLength(doubtful.length);
    expect((await db.sql(`SELECT n FROM ${db.table} ORDER BY id`)).flat().map(Number)).toEqual(sound.map(Number));
  });

  test("the texts 1.1 and 1.10 do not become one number in a column that the step created", async () => {
    const db = await testDatabase(type);
    const load = (item, rows) =>
      db.step(
        "table-output",
        { table: db.table, createTable: true },
        { input: { fields: { item }, rows }, batchRows: 1 },
      );
    await load("decimal", [["3.75"]]);
    expect((await load("text", [["1.1"], ["1.10"], ["1.1"]])).rejected).toHaveLength(1);
  });

  test("the key 1.250 deletes neither 1.25 nor 1250", async () => {
    const db = await testDatabase(type);
    await db.sql(`CREATE TABLE ${db.table} (n decimal(12,2))`, `INSERT INTO ${db.table} VALUES (1.25), (1250)`);
    const keys = { fields: { n: "text" }, rows: [["1.250"]] };
    const { rejected } = await db.step("delete", { table: db.table, keys: [{ column: "n" }] }, { input: keys });
    expect([rejected.length, (await db.sql(`SELECT n FROM ${db.table}`)).length]).toEqual([1, 2]);
  });
});
