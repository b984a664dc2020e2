import { expect, test } from "vitest";
import { emptyFlow } from "../../../../shared/flow.ts";
import { onDatabases, testDatabase } from "../../../testing/databases.ts";

const berlin = { zone: "Europe/Berlin" };
const keys = [{ column: "k" }];
const natural = { keyColumn: "sk", keys: [{ field: "k" }] };
const dimension = { ...natural, createTable: true, columns: [{ field: "v" }], dateField: "at", currentColumn: "cur" };
const saying = (...parts: string[]) => parts.map((part) => expect.stringContaining(part));
const given = (type: string, ...values) => ({
  input: { fields: { k: type, v: "integer" }, rows: values.map((value, at) => [value, at + 1]) },
});
const changes = (type: string, ...times: string[]) => ({
  input: { fields: { k: "text", v: "integer", at: type }, rows: times.map((time, at) => ["a", at + 1, time]) },
});
const chain = (...steps) => ({
  ...emptyFlow("transformation", "test"),
  steps: steps.map(([type, settings], at) => ({ name: `s${at}`, type, settings })),
  hops: steps.slice(1).map((_, at) => ({ from: `s${at}`, to: `s${at + 1}`, input: "main" })),
});

onDatabases(
  (database) => {
    const zoneless = database === "postgres" ? "timestamp" : "datetime";

    test("the two passes of a repeated hour do not become one time", async () => {
      const { table, sql, step } = await testDatabase(database);
      await sql(`CREATE TABLE ${table} (k ${zoneless}, v int)`);
      const both = { ...given("instant", "2024-10-27T00:30:00Z", "2024-10-27T01:30:00Z"), conventions: berlin };
      for (const [type, settings] of [
        ["table-output", {}],
        ["insert-update", { keys }],
        ["insert-update", { keys, round: true }],
        ["update", { keys }],
      ] as const) {
        expect((await step(type, { table, ...settings }, both)).rejected).toEqual(saying("clocks repeat"));
        expect(await sql(`SELECT v FROM ${table}`)).toEqual([[2]]);
      }
      expect((await step("table-output", { table, round: true }, both)).rejected).toEqual([]);
    });

    test("a dimension's latest row is current, also in a repeated hour", async () => {
      const { table, sql, step } = await testDatabase(database);
      const times = ["2024-10-26T00:00:00Z", "2024-10-27T00:45:00Z", "2024-10-27T01:15:00Z"];
      const rows = { ...changes("instant", ...times), conventions: berlin };
      const isZoned = database !== "mysql";
      for (let run = 0; run < 2; run++) {
        const { rejected } = await step("dimension", { table, ...dimension }, rows);
        expect(rejected).toEqual(isZoned ? [] : saying("clocks repeat"));
      }
      const stored = await sql(`SELECT v, cur, date_from FROM ${table} WHERE sk > 0 AND v > 1 ORDER BY version`);
      if (!isZoned) return expect(stored).toEqual([[3, true, "2024-10-27T02:15:00"]]);
      expect(stored).toEqual([
        [2, false, times[1]],
        [3, true, times[2]],
      ]);
      const found = await step("dimension", { table, ...natural, mode: "look-up", dateField: "at" }, rows);
      expect(found.rows.map((row) => row.at(-1))).toEqual([1, 2, 3]);
    });

    test("two spellings of a number do not become one key", async () => {
      const { table, sql, step } = await testDatabase(database);
      await sql(`CREATE TABLE ${table} (k decimal(8,2) PRIMARY KEY, v int, sk int)`);
      const rows = given("text", "1.1", "1.10", "2", "2.0", "20", "3.50", "3.50");
      expect((await step("insert-update", { table, keys }, rows)).rejected).toEqual(saying('"1.10"', '"2.0"'));
      expect(await sql(`SELECT v FROM ${table} ORDER BY v`)).toEqual([[1], [3], [5], [7]]);
      await sql(`DROP TABLE ${table}`, `CREATE TABLE ${table} (sk int, k decimal(8,2))`);
      const numbered = await step("surrogate-key", { table, ...natural, newKeys: "largest" }, rows);
      expect(numbered.rejected).toEqual(saying('"1.10"', '"2.0"'));
    });
  },
  ["sqlite", "postgres", "mysql"],
);

onDatabases(
  (database) => {
    test("a row that a trigger skips is not counted as written", async () => {
      const { table, sql, step } = await testDatabase(database);
      await sql(`CREATE TABLE ${table} (k text, v int)`, `INSERT INTO ${table} VALUES ('old', 0)`);
      if (database === "postgres")
        await sql(`CREATE FUNCTION ${table}() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END'`);
      const skip = database === "postgres" ? `EXECUTE FUNCTION ${table}()` : "BEGIN SELECT RAISE(IGNORE); END";
      for (const event of ["INSERT", "UPDATE"])
        await sql(`CREATE TRIGGER ${table}${event} BEFORE ${event} ON ${table} FOR EACH ROW WHEN (NEW.v = 2) ${skip}`);
      expect((await step("table-output", { table }, given("text", "a", "b"))).rejected).toEqual(saying("skips"));
      const { rejected } = await step("insert-update", { table, keys }, given("text", "c", "old"));
      expect(rejected).toEqual(saying("skips"));
      expect(await sql(`SELECT k FROM ${table} ORDER BY k`)).toEqual([["a"], ["c"], ["old"]]);
      const loose = { ...given("text", "d", "e"), conventions: { databaseCasts: "loose" } };
      expect((await step("table-output", { table }, loose)).rejected).toEqual([]);
    });
  },
  ["sqlite", "postgres"],
);

onDatabases(() => {
  test.for([
    ["IGNORE", "table-output", {}, 1],
    ["IGNORE", "insert-update", { keys }, 1],
    ["REPLACE", "insert-update", { keys }, 1],
    ["REPLACE", "table-output", {}, 1],
    ["\n replace", "table-output", {}, 1],
  ] as const)("ON CONFLICT %s with %s", async ([clause, type, settings, kept]) => {
    const { table, sql, step } = await testDatabase("sqlite");
    await sql(`CREATE TABLE ${table} (k text COLLATE NOCASE UNIQUE ON CONFLICT ${clause}, v int)`);
    expect((await step(type, { table, ...settings }, given("text", "a", "A"))).rejected).toHaveLength(2 - kept);
    expect(await sql(`SELECT v FROM ${table}`)).toEqual([[kept]]);
  });

  test("ON CONFLICT REPLACE takes new keys, and replaces rows only where that is asked for", async () => {
    const { table, sql, step } = await testDatabase("sqlite");
    await sql(`CREATE TABLE ${table} (id integer PRIMARY KEY, k text UNIQUE ON CONFLICT REPLACE, v int)`);
    expect((await step("table-output", { table }, given("text", "a", "b"))).counts.output).toBe(2);
    const again = await step("table-output", { table }, given("text", "c", "a"));
    expect([again.counts.output, again.rejected]).toEqual([1, [expect.stringContaining("databaseCasts")]]);
    expect((await step("table-output", { table, keyField: "id" }, given("text", "a"))).rejected).toHaveLength(1);
    await step("table-output", { table }, { ...given("text", "d", "a"), conventions: { databaseCasts: "loose" } });
    expect(await sql(`SELECT v FROM ${table} WHERE k = 'a'`)).toEqual([[2]]);
  });

  test("a view's trigger may take the rows", async () => {
    const { table, sql, step } = await testDatabase("sqlite");
    await sql(
      `CREATE TABLE ${table} (k text, v int)`,
      `CREATE VIEW seen AS SELECT * FROM ${table}`,
      `CREATE TRIGGER pass INSTEAD OF INSERT ON seen BEGIN INSERT INTO ${table} VALUES (NEW.k, NEW.v); END`,
    );
    expect((await step("table-output", { table: "seen" }, given("text", "a"))).rejected).toEqual([]);
  });

  test("a computed column keeps a long integer that comes before a fraction", async () => {
    const { table, sql, step } = await testDatabase("sqlite");
    await sql(`CREATE TABLE ${table} (x)`);
    const { error } = await step("table-input", { sql: "SELECT 1234567890123456789 x UNION ALL SELECT 1.5" });
    expect(error.message).toContain("would become 1234567890123456800");
  });
}, ["sqlite"]);

onDatabases(() => {
  test("what lies within a value is not rounded", async () => {
    const { table, sql, step } = await testDatabase("postgres");
    const cases = [
      ["numeric(5,2)[]", "{{1.25},{NULL}}", "{{1},{1.005}}"],
      ["date[]", '["2024-01-01"]', '{"2024-01-01 10:00:00"}'],
      ["time(0)[]", "{10:00:01}", "{10:00:01.5}"],
      [`${table}_cents[]`, "{1.5}", "{1.005}"],
      ["daterange", "[2024-01-01,)", '["2024-01-01","2024-02-01 10:00:00")'],
      [`${table}_pair[]`, '{"(\\"a,1.005\\",1.5)"}', '{"(,1.005)"}'],
      ["interval year", "24 mons", "1 year 5 mons"],
      ["interval month", "P1Y5M", "1 mon 2 days"],
      ["interval day to minute", "-3 days 04:05:00", "04:05:06"],
      ["interval day[]", '{"2 weeks"}', '{"1.5 days"}'],
    ];
    await sql(
      `CREATE DOMAIN ${table}_cents AS numeric(5,2)`,
      `CREATE TYPE ${table}_pair AS (name text, price ${table}_cents)`,
      `CREATE TABLE ${table} (${cases.map(([type], at) => `c${at} ${type}`).join()})`,
    );
    const fields = Object.fromEntries(cases.map((_, at) => [`c${at}`, "text"]));
    const good = cases.map((each) => each[1]);
    const input = { fields, rows: [good, ...cases.map((each, at) => good.with(at, each[2]))] };
    const { rejected } = await step("table-output", { table }, { input });
    expect(rejected).toEqual(saying(...cases.map((_, at) => `c${at} is`)));
    expect((await step("table-output", { table, round: true }, { input })).rejected).toEqual([]);
  });

  test("NaN, the least real and JSON strings come back from a file", async () => {
    const { table, sql, run } = await testDatabase("postgres");
    const rows = `(1, 'NaN', '"123"'), (2, 1e-45, '{"a": 1}'), (3, 1.5, '123'), (4, 2, '"x"')`;
    await sql(`CREATE TABLE ${table} (id int, f real, j jsonb)`, `INSERT INTO ${table} VALUES ${rows}`);
    const stored = () => sql(`SELECT t::text FROM ${table} t ORDER BY id`);
    const before = await stored();
    for (const [format, file] of [
      ["json", "a.json"],
      ["excel", "a.xlsx"],
    ]) {
      await run(chain(["table-input", { connection: "db", sql: `TABLE ${table}` }], [`${format}-output`, { file }]));
      await sql(`DELETE FROM ${table}`);
      await run(chain([`${format}-input`, { file }], ["table-output", { connection: "db", table }]));
      expect(await stored()).toEqual(before);
    }
  });

  test("changes that a dimension's columns cannot tell apart", async () => {
    const { table, sql, step } = await testDatabase("postgres");
    const times = ["date_from", "date_to", "seen_from", "seen_to"].map((name) => `${name} timestamp(0)`);
    await sql(`CREATE TABLE ${table} (sk bigserial, version int, k text, v int, cur boolean, ${times.join()})`);
    const rows = changes("datetime", "2024-01-01T00:00:00.5", "2024-01-02T00:00:00.2", "2024-01-02T00:00:00.7");
    expect((await step("dimension", { table, ...dimension }, rows)).rejected).toEqual(saying("too close"));
    expect((await step("dimension", { table, ...dimension, round: true }, rows)).rejected).toEqual([]);
  });
}, ["postgres"]);

onDatabases(() => {
  test("the year 0 goes into a YEAR column", async () => {
    const { table, sql, step } = await testDatabase("mysql");
    await sql(`CREATE TABLE ${table} (k year, v int)`);
    expect((await step("table-output", { table }, given("integer", 0, 2024, null, 24))).rejected).toHaveLength(1);
    expect(await sql(`SELECT k + 0 FROM ${table} ORDER BY v`)).toEqual([[0], [2024], [null]]);
  });
}, ["mysql"]);
