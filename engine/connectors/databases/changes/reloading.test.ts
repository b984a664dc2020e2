import fc from "fast-check";
import { expect, test } from "vitest";
import { onDatabases, testDatabase } from "../../../testing/databases.ts";

const kinds = {
  text: { type: "text", values: ["abc", "ABC", "abc ", "résumé", "resume", "😀", "😁", ""] },
  float: { type: "float", values: [0.1, 0.1 + 0.2, 0.3, 2 ** 60, 1e-300, -7] },
  decimal: { type: "decimal", values: ["5", "0.1", "2000", "0.33333333333333333333", "12345678901234567890"] },
  datetime: { type: "datetime", values: ["2024-01-31T00:00:00", "2024-01-31T10:00:00.000001"] },
};

/** Columns that keep less than they are given. */
const narrow = {
  single: { type: "float", values: [0.1, 0.123456789, 0.12345679, 1.14], postgres: "real", mysql: "float" },
  scaled: { type: "float", values: [1.14, 1.136, 0.1], all: "decimal(6,2)", mysql: "double(7,2)" },
  cents: {
    type: "decimal",
    values: ["1.234", "1.231", "1.235", "5"],
    all: "decimal(6,2)",
    sqlite: "DECIMAL TEXT(20,2)",
  },
  whole: { type: "decimal", values: ["1.4", "1.5", "2", "9007199254740993"], all: "bigint" },
  day: { type: "datetime", values: ["2024-01-31T10:00:00", "2024-01-31T23:00:00"], all: "date" },
  second: {
    type: "datetime",
    values: ["2024-01-31T10:00:00.2", "2024-01-31T10:00:00.7", "2024-01-31T10:00:01"],
    all: "datetime",
    postgres: "timestamp(0)",
  },
  short: { type: "text", values: ["abc", "abc   ", "x"], all: "varchar(3)" },
};

const days = ["2024-01-01", "2024-02-01", "2024-03-01", "2024-04-01"];

function sampleRows(keyKinds, seed, count) {
  const parts = keyKinds.map(({ values }) => fc.constantFrom(...values, null));
  const rest = [fc.nat(2), fc.nat(2), fc.constantFrom(...days), fc.constantFrom("new", "changed", "deleted")];
  return fc.sample(fc.tuple(...parts, ...rest), { seed, numRuns: count, unbiased: true });
}

const columns = ["a", "b", "v"].map((field) => ({ field }));
const changing = { keys: [{ column: "a" }, { column: "b" }], nullKeys: "match", shortKeys: "differ" };
const natural = { keys: columns.slice(0, 2), keyColumn: "id", shortKeys: "differ" };
const attributes = [{ field: "v" }, { field: "w", onChange: "overwrite" }];
const writers = [
  ["insert-update", { ...changing, columns }],
  ["synchronize-table", { ...changing, columns, flagField: "flag", whenMissing: "ignore", updateWhen: "" }],
  ["surrogate-key", natural],
  ["dimension", { ...natural, columns: attributes, nullKeys: "match" }],
  ["dimension", { ...natural, columns: attributes, nullKeys: "match", dateField: "day" }],
];

const fieldsOf = ([a, b]) => ({ a: a.type, b: b.type, v: "integer", w: "integer", day: "date", flag: "text" });
const contents = async (db) => (await db.sql(`SELECT * FROM ${db.table}`)).map((row) => JSON.stringify(row)).toSorted();

async function expectSameAgain(db, step, settings, input) {
  const load = async (batchRows) => {
    const { rows, error, rejected } = await db.step(step, { table: db.table, ...settings }, { input, batchRows });
    expect([step, error, rejected]).toEqual([step, undefined, []]);
    return { step, rows, table: await contents(db) };
  };
  const first = await load(8192);
  expect(await load(11)).toEqual(first);
  return first.table;
}

onDatabases((type) => {
  const declared = (kind) => kind[type] ?? kind.all ?? "real";
  const time = type === "postgres" ? "timestamp" : "datetime";

  test.for([
    ["text", "float"],
    ["decimal", "datetime"],
  ])("loading %s and %s keys again changes nothing in a table that was created for them", async (names) => {
    const keyKinds = names.map((name) => kinds[name]);
    const input = { fields: fieldsOf(keyKinds), rows: sampleRows(keyKinds, 1, 60) };
    const distinct = new Set(input.rows.map(([a, b]) => JSON.stringify([a, b]))).size;
    const db = await testDatabase(type);
    expect(await expectSameAgain(db, "insert-update", { ...writers[0][1], createTable: true }, input)).toHaveLength(
      distinct,
    );
    await expectSameAgain(db, "update", { ...changing, columns: [{ field: "w", column: "v" }] }, input);
    await expectSameAgain(db, ...writers[1], input);
    expect(await expectSameAgain(db, "delete", changing, input)).toEqual([]);
    for (const [step, settings] of writers.slice(2)) {
      await db.sql(`DROP TABLE ${db.table}`);
      const table = await expectSameAgain(db, step, { ...settings, createTable: true }, input);
      if (!settings.dateField) expect(table).toHaveLength(distinct + Number(step === "dimension"));
    }
  });

  test.for([
    ["single", "cents"],
    ["scaled", "second"],
    ["whole", "day"],
    ["short", "single"],
  ])("loading rounded %s and %s keys again changes nothing", async (names) => {
    const keyKinds = names.map((name) => narrow[name]);
    const input = { fields: fieldsOf(keyKinds), rows: sampleRows(keyKinds, 2, 40) };
    const db = await testDatabase(type);
    const own = `id int, version int, date_from ${time}, date_to ${time}, seen_from ${time}, seen_to ${time}, v int, w int`;
    await db.sql(`CREATE TABLE ${db.table} (a ${declared(keyKinds[0])}, b ${declared(keyKinds[1])}, ${own})`);
    for (const [step, settings] of writers) {
      await db.sql(`DELETE FROM ${db.table}`);
      await expectSameAgain(db, step, { ...settings, round: true }, input);
      if (settings.dateField) continue;
      const doubled = `SELECT COUNT(*) FROM ${db.table} WHERE COALESCE(id, 1) > 0 GROUP BY a, b HAVING COUNT(*) > 1`;
      expect([step, await db.sql(doubled)]).toEqual([step, []]);
    }
  });

  test("a created key is unique, however many texts it has", async () => {
    const db = await testDatabase(type);
    const names = "abcdef".split("");
    const input = { fields: Object.fromEntries(names.map((name) => [name, "text"])), rows: [names] };
    const common = { table: db.table, createTable: true };
    const numbered = { ...common, keys: names.map((field) => ({ field })), keyColumn: "id" };
    for (const [step, settings, copied] of [
      ["insert-update", { ...common, keys: [{ column: "a" }] }, "*"],
      ["surrogate-key", numbered, `id + 5, ${names.join()}`],
      ["dimension", numbered, `id + 5, version, date_from, date_to, ${names.join()}`],
    ]) {
      await db.step(step, settings, { input });
      const copy = db.sql(`INSERT INTO ${db.table} SELECT ${copied as string} FROM ${db.table} WHERE a = 'a'`);
      await expect(copy).rejects.toMatchObject({ failure: { code: "DUPLICATE_KEY" } });
      await db.sql(`DROP TABLE ${db.table}`);
    }
  });

  test("a key of only nulls changes no other row, unless that is asked for", async () => {
    const db = await testDatabase(type);
    const run = (step, rows, more) => {
      const input = { fields: { k: "text", v: "integer" }, rows };
      return db.step(step, { table: db.table, keys: [{ column: "k" }], ...more }, { input });
    };
    const refused = [expect.stringContaining("k is null, and would")];
    const rows = [1, 1, 2].map((v) => [null, v]);
    for (const _ of [1, 2]) expect((await run("insert-update", rows, { createTable: true })).rejected).toEqual(refused);
    expect((await run("update", [[null, 3]])).rejected).toEqual(refused);
    expect((await run("delete", [[null, 3]])).rejected).toEqual(refused);
    await run("insert-update", [[null, 4]], { nullKeys: "never" });
    expect((await run("insert-update", [[null, 5]])).rejected).toEqual(refused);
    expect(await contents(db)).toEqual(["[null,1]", "[null,4]"]);
  });

  const pairs = (...rows) => ({ fields: { a: "text", b: "text", v: "integer" }, rows });
  const byPair = { keys: columns.slice(0, 2), keyColumn: "id", createTable: true };
  const inserting = [
    ["insert-update", { keys: changing.keys, createTable: true }],
    ["dimension", { ...byPair, columns: [{ field: "v" }] }],
  ];
  const stored = (db, what) => db.sql(`SELECT ${what} FROM ${db.table} WHERE a IS NOT NULL ORDER BY 1`);

  test.for(inserting)("%s merges no different rows whose key has a blank part", async ([step, settings]) => {
    const db = await testDatabase(type);
    const load = async (input, batchRows?) =>
      (await db.step(step, { table: db.table, ...settings }, { input, batchRows })).rejected;
    const input = pairs(["x", null, 1], ["y", null, 2], ["x", null, 1], ["x", null, 8], ["z", "", 3], ["z", "", 9]);
    const refused = ["x, null", "z, "].map((key) => expect.stringContaining(`"${key}" would replace an earlier row`));
    for (const batchRows of [100, 2]) {
      expect(await load(input, batchRows)).toEqual(refused);
      expect((await stored(db, "v")).flat()).toEqual([1, 2, 3]);
    }
    expect(await load(pairs(["x", null, 4], ["w", "1", 5], ["w", "1", 6]))).toEqual([]);
    expect((await stored(db, "v")).flat()).toEqual(expect.arrayContaining([4, 6]));
  });

  test.for([...inserting, ["surrogate-key", byPair]])(
    "%s doubles no key by its outer spaces",
    async ([step, settings]) => {
      const db = await testDatabase(type);
      const load = async (keys, more = {}) => {
        const input = pairs(...keys.map((key) => [...key.split("|"), 1]));
        const { error, rejected } = await db.step(step, { table: db.table, ...settings, ...more }, { input });
        expect(error).toBeUndefined();
        return rejected;
      };
      const refused = (...others) => others.map((other) => expect.stringContaining(`has ${other}`));
      const first = ["Leeds|1", "Leeds |1", "Leeds |2", " Hull|1", "Hull|1", "York    |1", "Leeds|012"];
      for (const _ of [1, 2]) expect(await load(first)).toEqual(refused('"Leeds", "1"', '" Hull", "1"'));
      expect(await load(["York|1", "Leeds|2", "Leeds |1 ", "Leeds|12 ", "Bath |1"])).toEqual(
        refused('"York    "', '"Leeds ", "2"', '"Leeds", "1"', '"Leeds", "012"'),
      );
      expect(await load(["Hull|1"], { shortKeys: "differ" })).toEqual([]);
      expect(await stored(db, "a")).toHaveLength(7);
    },
  );

  test("decimals and times are compared by their values, however they are stored", async () => {
    const db = await testDatabase(type);
    const values = ["-12345678901234567890", "0.33333333333333333333", "0.33333333333333333334", "5", "2000"];
    for (const column of type === "sqlite" ? ["DECIMAL", "DECIMAL TEXT(45,20)"] : ["decimal(45,20)"]) {
      for (const [comparison, limit, left] of [
        [">", "1000", values.slice(0, 4)],
        ["<=", values[1], values.slice(2)],
        ["<>", "5", ["5"]],
      ]) {
        await db.sql(`DROP TABLE IF EXISTS ${db.table}`, `CREATE TABLE ${db.table} (d ${column}, n int)`);
        const rows = values.map((value, at) => [value, at]);
        await db.step("table-output", { table: db.table }, { input: { fields: { d: "decimal", n: "integer" }, rows } });
        const input = { fields: { d: "decimal" }, rows: [[limit]] };
        await db.step("delete", { table: db.table, keys: [{ column: "d", comparison }] }, { input });
        expect((await db.sql(`SELECT n FROM ${db.table} ORDER BY n`)).map(([at]) => values[at])).toEqual(left);
      }
    }
    await db.sql(
      `DROP TABLE ${db.table}`,
      `CREATE TABLE ${db.table} (t ${time}, n int)`,
      `INSERT INTO ${db.table} VALUES ('2024-01-30T23:00', 1), ('2024-01-31T10:00:00', 2), ('2024-01-31 12:00:00.000', 3), ('2024-01-31 12:00:10', 4)`,
    );
    const input = { fields: { t: "datetime" }, rows: [["2024-01-31T12:00:00"]] };
    await db.step("delete", { table: db.table, keys: [{ column: "t", comparison: ">" }] }, { input });
    expect((await db.sql(`SELECT n FROM ${db.table} ORDER BY n`)).flat()).toEqual([1, 2, 3]);
  });

  test("a new key that is there already updates its row, or is inserted on request", async () => {
    const db = await testDatabase(type);
    await db.sql(`CREATE TABLE ${db.table} (k int, v int)`, `INSERT INTO ${db.table} VALUES (1, 0)`);
    const rows = [
      [1, 1, "new"],
      [2, 2, "deleted"],
    ];
    const input = { fields: { k: "integer", v: "integer", flag: "text" }, rows };
    const settings = { table: db.table, keys: [{ column: "k" }], flagField: "flag" };
    expect((await db.step("synchronize-table", settings, { input })).rejected).toEqual([]);
    const strict = await db.step(
      "synchronize-table",
      { ...settings, whenPresent: "insert", whenMissing: "fail" },
      { input },
    );
    expect([strict.rejected.length, await contents(db)]).toEqual([1, ["[1,1]", "[1,1]"]]);
  });
});

onDatabases(
  (type) => {
    const text = { sqlite: "text COLLATE NOCASE", mysql: "varchar(8) COLLATE utf8mb4_general_ci" }[type];
    const codes = (...all) => ({
      input: { fields: { code: "text", v: "integer" }, rows: all.map((code, at) => [code, at]) },
    });
    const keyed = { keys: [{ column: "code" }] };
    const numbered = { keys: [{ field: "code" }], keyColumn: "id" };

    test.for([
      ["insert-update", { ...keyed, missingFields: "allow" }],
      ["update", keyed],
      ["delete", keyed],
      ["surrogate-key", numbered],
      ["dimension", numbered],
    ])("%s does not let a collation merge keys unasked", async ([step, settings]) => {
      const db = await testDatabase(type);
      await db.sql(
        `CREATE TABLE ${db.table} (code ${text}, v int, id int, version int, date_from datetime, date_to datetime)`,
        `INSERT INTO ${db.table} VALUES ('abc', 0, 1, 1, NULL, NULL)`,
      );
      const inserts = step !== "update" && step !== "delete";
      const given = inserts ? codes("ABC", "x", "X") : codes("ABC");
      const { rejected } = await db.step(step, { table: db.table, ...settings }, given);
      const others = inserts ? ["abc", "x"] : ["abc"];
      expect(rejected).toEqual(others.map((other) => expect.stringContaining(`equal to "${other}"`)));
      expect((await db.step(step, { table: db.table, ...settings, similarKeys: "same" }, given)).rejected).toEqual([]);
    });

    test("a lookup prefers the key that is spelt exactly", async () => {
      const db = await testDatabase(type);
      await db.sql(
        `CREATE TABLE ${db.table} (code ${text}, n int)`,
        `INSERT INTO ${db.table} VALUES ('ab', 1), ('aB', 2), ('AB', 3)`,
      );
      const settings = { table: db.table, ...keyed, values: [{ column: "n" }], orderBy: "n" };
      const look = async (more) =>
        (await db.step("database-lookup", { ...settings, ...more }, codes("AB", "Ab"))).rows.map((row) => row[2]);
      expect([await look(), await look({ similarKeys: "same" })]).toEqual([
        [3, 1],
        [1, 1],
      ]);
    });

    test("a null key that the table would number fails its row", async () => {
      const db = await testDatabase(type);
      await db.sql(`CREATE TABLE ${db.table} (id integer PRIMARY KEY ${type === "mysql" ? "AUTO_INCREMENT" : ""})`);
      const input = { fields: { id: "integer" }, rows: [[null]] };
      const { rejected } = await db.step("insert-update", { table: db.table, keys: [{ column: "id" }] }, { input });
      expect(rejected).toEqual([expect.stringContaining("would be inserted again by every run")]);
    });
  },
  ["sqlite", "mysql"],
);
