import fc from "fast-check";
import { expect, test } from "vitest";
import { onDatabases, testDatabase } from "../../../testing/databases.ts";

const pairs = (rows) => ({ fields: { id: "integer", name: "text" }, rows });
const range = (count, row) => Array.from({ length: count }, (_, at) => row(at));

onDatabases((type) => {
  test("among many duplicates of two keys, the rows kept are those that going row by row keeps", async () => {
    const db = await testDatabase(type);
    await db.sql(`CREATE TABLE ${db.table} (id int PRIMARY KEY, name varchar(8) UNIQUE, CHECK (id <> 77))`);
    const fold = (name) => (type === "mysql" ? name.toLowerCase() : name);
    const row = fc.tuple(fc.nat(400), fc.constantFrom("n", "N", null), fc.nat(300));
    const [ids, names] = [new Set(), new Set()];
    for (const sample of fc.sample(fc.array(row, { minLength: 300, maxLength: 300 }), 2)) {
      const rows = sample.map(([id, letter, number]) => [id, letter && letter + number]);
      const kept = rows.filter(([id, name]) => {
        if (id === 77 || ids.has(id) || (name && names.has(fold(name)))) return false;
        return ids.add(id) && (!name || names.add(fold(name)));
      });
      const result = await db.step("table-output", { table: db.table }, { input: pairs(rows) });
      expect(result.rows).toEqual(kept);
      expect([result.rejected.length, result.counts.output]).toEqual([rows.length - kept.length, kept.length]);
      if (["sqlite", "postgres", "mysql"].includes(type))
        expect(result.rejected.join()).toMatch(/id "\d+" repeats a key/);
    }
    expect(await db.sql(`SELECT COUNT(*) FROM ${db.table}`)).toEqual([[ids.size]]);
  });

  test("a field names each row's table, and a row without one fails", async () => {
    const db = await testDatabase(type);
    await db.sql(`CREATE TABLE ${db.table} (id int PRIMARY KEY)`, `INSERT INTO ${db.table} VALUES (9)`);
    const names = [db.table, null, "absent", db.table.toUpperCase(), db.table];
    const input = pairs(names.map((name, at) => [at % 4, name]));
    const settings = { tablePer: "value", tableField: "name", existingRows: "replace" };
    const { rejected } = await db.step("table-output", settings, { input });
    expect(rejected).toEqual(
      [/has no table/, /no table absent/, /repeats a key/].map((each) => expect.stringMatching(each)),
    );
    expect(await db.sql(`SELECT * FROM ${db.table} ORDER BY id`)).toEqual([[0], [3]]);
  });
});

const renumbering = {
  mysql: (table) => [
    `CREATE TRIGGER ${table}_b BEFORE INSERT ON ${table} FOR EACH ROW IF NEW.name = 'move' THEN SET NEW.id = NEW.id + 1000; END IF`,
  ],
  postgres: (table) => [
    `CREATE FUNCTION ${table}_f() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN IF NEW.name = ''move'' THEN NEW.id = NEW.id + 1000; END IF; RETURN NEW; END'`,
    `CREATE TRIGGER b BEFORE INSERT ON ${table} FOR EACH ROW EXECUTE FUNCTION ${table}_f()`,
  ],
  sqlite: (table) => [
    `CREATE TRIGGER b BEFORE INSERT ON ${table} WHEN NEW.name = 'move' BEGIN UPDATE ${table} SET id = id + 1000 WHERE id = NEW.id; END`,
  ],
};

onDatabases(
  (type) => {
    test("a row that a trigger makes unique is not taken for a duplicate", async () => {
      const db = await testDatabase(type);
      await db.sql(`CREATE TABLE ${db.table} (id int PRIMARY KEY, name varchar(8))`);
      await db.step("table-output", { table: db.table }, { input: pairs(range(64, (at) => [at, "old"])) });
      await db.sql(...renumbering[type](db.table));
      const input = pairs(range(64, (at) => [at, at === 0 ? "same" : "move"]));
      expect((await db.step("table-output", { table: db.table }, { input })).rows).toEqual(input.rows.slice(1));
      expect(await db.sql(`SELECT COUNT(*) FROM ${db.table}`)).toEqual([[127]]);
    });
  },
  ["sqlite", "postgres", "mysql"],
);

onDatabases(() => {
  test("values in the binary format come back as they went in", async () => {
    const db = await testDatabase("postgres");
    await db.sql(`CREATE TABLE ${db.table} (id smallint, whole bigint, exact numeric, ratio float8, flag boolean,
      born date, wall timestamp, moment timestamptz, words varchar(40), bytes bytea)`);
    const digits = fc
      .integer({ min: 1, max: 15 })
      .chain((count) => fc.integer({ min: 1 - 10 ** count, max: 10 ** count - 1 }));
    const time = fc.date({ min: new Date("1700-01-01"), max: new Date("2250-01-01"), noInvalidDate: true });
    const wall = time.map((date) => `${date.toISOString().slice(0, -1)}001`);
    const values = [
      fc.maxSafeInteger(),
      fc
        .tuple(digits, fc.nat(15))
        .map(([units, scale]) => (units / 10 ** scale).toFixed(scale).replace(/\.0*$|(?<=\.\d*[1-9])0+$/, "")),
      fc.double({ noNaN: true, noDefaultInfinity: true }).map((value) => value + 0),
      fc.boolean(),
      wall.map((text) => text.slice(0, 10)),
      wall,
      wall.map((text) => `${text}Z`),
      fc.string(),
      fc.uint8Array().map((bytes) => Buffer.from(bytes).toString("base64")),
    ];
    const rows = fc.sample(fc.tuple(...values.map((each) => fc.option(each))), 2500).map((row, at) => [at - 9, ...row]);
    const types = "integer integer decimal float boolean date datetime instant text binary".split(" ");
    const fields = "id whole exact ratio flag born wall moment words bytes"
      .split(" ")
      .map((name, at) => ({ name, type: types[at] }));
    const written = await db.step("table-output", { table: db.table }, { input: { fields, rows } });
    expect(written.rejected).toEqual([]);
    expect(await db.sql(`SELECT * FROM ${db.table} ORDER BY id`)).toEqual(written.rows);
  });
}, ["postgres"]);

onDatabases(() => {
  test("a query's own order, limit and mixed values survive being read in batches", async () => {
    const db = await testDatabase("sqlite");
    await db.sql(`CREATE TABLE ${db.table} (id integer, name text)`);
    await db.step("table-output", { table: db.table }, { input: pairs(range(50, (at) => [(at * 7) % 50, "x"])) });
    await db.sql(`UPDATE ${db.table} SET id = 48.5 WHERE id = 49`);
    for (const limit of ["", "LIMIT 50 -- all"]) {
      const sql = `WITH given AS (SELECT id FROM ${db.table}) SELECT id, id FROM given ORDER BY id DESC ${limit}`;
      const { rows, rejected } = await db.step("table-input", { sql }, { batchRows: 7 });
      expect([rows, rejected.length]).toEqual([range(49, (at) => [48 - at, 48 - at]), 1]);
    }
  });

  test("nothing is written to the empty database that stands for a missing file", async () => {
    const db = await testDatabase("sqlite");
    const create = (database) => database.execute(`CREATE TABLE ${db.table} (id int)`);
    await expect(db.connected(create, { readOnly: true, mayBeMissing: true })).rejects.toThrow(/readonly/);
    await db.connected(create, { mayBeMissing: true });
    expect(await db.sql(`SELECT * FROM ${db.table}`)).toEqual([]);
  });

  test("a combination's hash is the one that Java gives", async () => {
    const db = await testDatabase("sqlite");
    const fields = { name: "text", id: "integer", ratio: "float", exact: "decimal", flag: "boolean", day: "datetime" };
    const values = ["hello", -2, 1.5, "-1.5", true, "1970-01-01T00:00:01"];
    const keys = Object.keys(fields).map((field) => ({ field }));
    const settings = { table: db.table, createTable: true, keys, keyColumn: "key", hashColumn: "hash" };
    await db.step("surrogate-key", settings, { input: { fields, rows: [values, values.map(() => null)] } });
    expect(await db.sql(`SELECT hash FROM ${db.table} ORDER BY key`)).toEqual([
      [99162322 ^ 1 ^ 1073217536 ^ -464 ^ 1231 ^ 1000],
      [63],
    ]);
  });
}, ["sqlite"]);
