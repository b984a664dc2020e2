import fc from "fast-check";
import { expect, test } from "vitest";
import { onDatabases, testDatabase } from "../../../testing/databases.ts";

const caseless = {
  sqlite: "COLLATE NOCASE",
  mysql: "COLLATE utf8mb4_general_ci",
  sqlserver: "COLLATE Latin1_General_CI_AS",
};
const keys = [{ column: "code" }];
const fields = { code: "text", amount: "integer", change: "text" };

const someRows = (count, seed) =>
  fc.sample(
    fc.tuple(
      fc.option(
        fc.tuple(fc.constantFrom("k", "K"), fc.nat(count / 2)).map((parts) => parts.join("")),
        { freq: 30 },
      ),
      fc.option(fc.integer({ min: -1, max: 200 }), { freq: 10 }),
      fc.constantFrom("new", "changed", "changed", "deleted", "identical"),
    ),
    { numRuns: count, seed, unbiased: true },
  );

onDatabases((type) => {
  const create = (db, table = db.table) =>
    db.sql(`CREATE TABLE ${table} (code varchar(8) ${caseless[type] ?? ""}, amount int CHECK (amount >= 0))`);
  const columns = [{ field: "code" }, { field: "amount" }];
  const contents = async (db) =>
    (await db.sql(`SELECT * FROM ${db.table}`)).map((row) => JSON.stringify(row)).toSorted();

  test.for([
    ["insert-update", { keys, columns }],
    [
      "insert-update",
      { keys: [{ column: "code", comparison: "same" }], columns: columns.slice(0, 2), onlyInsert: true },
    ],
    ["update", { keys, columns: columns.slice(1), foundField: "found" }],
    ["update", { keys: [{ column: "code", comparison: ">=" }], columns: columns.slice(1) }],
    ["delete", { keys: [...keys, { column: "amount", comparison: "<" }] }],
    ["synchronize-table", { keys, flagField: "change" }],
    ["synchronize-table", { keys, flagField: "change", similarKeys: "same", nullKeys: "never", whenPresent: "insert" }],
  ])("%s gives on a whole batch what it gives row by row: %j", async ([step, settings]) => {
    const outcomes = [];
    for (const batchRows of [1, 8192]) {
      const db = await testDatabase(type);
      await create(db);
      await db.step("table-output", { table: db.table, columns }, { input: { fields, rows: someRows(70, 1) } });
      const input = { fields, rows: someRows(70, 2) };
      const { rows, rejected, error } = await db.step(step, { table: db.table, ...settings }, { input, batchRows });
      expect(error).toBeUndefined();
      outcomes.push({ rows, rejected: rejected.length, table: await contents(db) });
    }
    expect(outcomes[1]).toEqual(outcomes[0]);
  });

  test("a key that is spelt otherwise is not deleted, however many matches come before it", async () => {
    const db = await testDatabase(type);
    await create(db);
    await db.sql(`INSERT INTO ${db.table} VALUES ('k', 1), ('k', 2), ('k', 3), ('K', 4), ('k', 5), ('k', 6), ('k', 7)`);
    const settings = { table: db.table, keys: [{ column: "code" }, { column: "amount", comparison: "<" }] };
    await db.step("delete", settings, { input: { fields, rows: [["k", 9, "deleted"]] } });
    expect(await contents(db)).toContain('["K",4]');
  });

  test("many updates are joined, unchanged rows are left alone, and a missing index is pointed out", async () => {
    const db = await testDatabase(type);
    await create(db);
    const rowsOf = (count, amount) => Array.from({ length: count }, (_, at) => [`k${at}`, amount(at)]);
    const advice = [];
    const merge = (rows) =>
      db.step(
        "insert-update",
        { table: db.table, keys },
        { input: { fields: { code: "text", amount: "integer" }, rows }, advise: (_, each) => advice.push(each) },
      );
    await merge(rowsOf(600, () => 1));
    await db.sql(advice[0].sql.text);
    const { counts, rejected } = await merge(rowsOf(700, (at) => (at === 550 ? -1 : at < 100 ? 1 : 2)));
    expect([counts.output, counts.updated, rejected.length, advice.length]).toEqual([100, 499, 1, 1]);
    expect(await db.sql(`SELECT COUNT(*) FROM ${db.table} WHERE amount = 2`)).toEqual([[599]]);
  });

  test("a joined update writes each column that any row changes, and names the others", async () => {
    const db = await testDatabase(type);
    const given = (change) => ({
      input: {
        fields: { id: "integer", each: "text", last: "text", never: "text", at: "datetime" },
        rows: Array.from({ length: 300 }, (_, id) => change([id, "a", "b", "c", "2020-01-01T00:00:00"])),
      },
    });
    await db.step(
      "table-output",
      { table: db.table, createTable: true },
      given((row) => row),
    );
    if (type === "mysql") await db.sql(`ALTER TABLE ${db.table} MODIFY at datetime ON UPDATE CURRENT_TIMESTAMP`);
    const changed = given((row) => row.with(1, "A").with(2, row[0] === 299 ? null : "b"));
    await db.step("update", { table: db.table, keys: [{ column: "id" }] }, changed);
    const stored = await db.step("table-input", { sql: `SELECT * FROM ${db.table} ORDER BY 1` });
    expect(stored.rows).toEqual(changed.input.rows);
  });

  test.for([0n, 2n ** 62n])("integer keys near %s change the rows that have them, in any order", async (middle) => {
    const db = await testDatabase(type);
    const ids = (seed) =>
      fc.sample(fc.bigInt(middle - 40n, middle + 40n), { numRuns: 120, seed, unbiased: true }).map(String);
    const write = (step, settings, rows) =>
      db.step(step, { table: db.table, ...settings }, { input: { fields: { id: "integer", turn: "integer" }, rows } });
    const old = ids(1).map((id) => [id, -1]);
    await write("table-output", { createTable: true }, old);
    const given = ids(2).map((id, turn) => [id, turn]);
    await write("insert-update", { keys: [{ column: "id" }] }, given);
    const last = new Map(given);
    const added = [...last].filter(([id]) => !old.some(([other]) => other === id));
    const expected = [...old.map(([id]) => [id, last.get(id) ?? -1]), ...added];
    const stored = await db.step("table-input", { sql: `SELECT * FROM ${db.table}` });
    expect(stored.rows.map(String).toSorted()).toEqual(expected.map(String).toSorted());
  });

  test.for([1, 1000])("integer keys %i apart are merged, repeats and all", async (gap) => {
    const db = await testDatabase(type);
    const merge = (rows) =>
      db.step(
        "insert-update",
        { table: db.table, keys: [{ column: "id" }], createTable: true },
        { input: { fields: { id: "integer", n: "integer" }, rows } },
      );
    await merge([-1, 0, 1].map((at) => [at * gap, 0]));
    await merge([
      [gap, 1],
      [2 * gap, 2],
      [-gap, 3],
      [2 * gap, 4],
    ]);
    expect(await db.sql(`SELECT * FROM ${db.table} ORDER BY id`)).toEqual([
      [-gap, 3],
      [0, 0],
      [gap, 1],
      [2 * gap, 4],
    ]);
  });

  test("a lookup gives the same answers however it remembers them", async () => {
    const db = await testDatabase(type);
    await db.sql(
      `CREATE TABLE ${db.table} (id int, name varchar(8))`,
      `CREATE INDEX ${db.table}_id ON ${db.table} (id)`,
    );
    const stored = Array.from({ length: 1500 }, (_, at) => [at * 2, `n${at}`]);
    await db.step(
      "table-output",
      { table: db.table },
      { input: { fields: { id: "integer", name: "text" }, rows: [...stored, [null, "none"]] } },
    );
    const ids = [null, ...fc.sample(fc.nat(3500), { numRuns: 2500, seed: 3, unbiased: true })];
    const expected = ids.map((id) => [id, stored[id === null ? -1 : id / 2]?.[1] ?? "?"]);
    const input = { fields: { id: "integer" }, rows: ids.map((id) => [id]) };
    for (const [cache, memory] of [["keys"], ["keys", 1], ["none"], ["table"], ["table", 1]]) {
      const settings = { table: db.table, keys: [{ column: "id" }], values: [{ column: "name", default: "?" }], cache };
      expect((await db.step("database-lookup", settings, { input, memory, batchRows: 400 })).rows).toEqual(expected);
    }
  });

  test("a lookup compares as the database does, and takes the first match in order", async () => {
    const db = await testDatabase(type);
    await create(db);
    await db.sql(...["'a', 1", "'a', 5", "'b', 9"].map((values) => `INSERT INTO ${db.table} VALUES (${values})`));
    const look = async (settings, rows, given = { code: "text" }) => {
      const all = { table: db.table, values: [{ column: "amount", name: "got" }], orderBy: "amount DESC", ...settings };
      return (await db.step("database-lookup", all, { input: { fields: given, rows } })).rows.map((row) => row.at(-1));
    };
    expect(await look({ keys }, [["a"], ["B"], ["a' OR '1'='1"]])).toEqual([5, caseless[type] ? 9 : null, null]);
    expect(await look({ keys, cache: "table" }, [["a"], ["B"]])).toEqual([5, null]);
    expect(await look({ keys, whenSeveral: "fail", whenMissing: "drop" }, [["a"], ["b"], ["c"]])).toEqual([9]);
    expect(
      await look({ keys: [{ column: "amount", comparison: "<" }] }, [[5.5], [5], [-1]], { amount: "float" }),
    ).toEqual([5, 1, null]);
    expect(await look({ keys: [{ column: "amount" }] }, [[4.6], [5]], { amount: "float" })).toEqual([null, 5]);
  });

  test.for(["largest", "column"])(
    "a dimension keyed by %s gets the same history whatever the batches",
    async (newKeys) => {
      const rows = someRows(12, 4).flatMap(([code], at) =>
        [0, 1, 2].map((step) => [
          code,
          `city${(at * step) % 3}`,
          `name${at % 2}`,
          at + step,
          `${2000 + at}-0${step + 1}-01`,
        ]),
      );
      const input = { fields: { code: "text", city: "text", name: "text", phone: "integer", seen: "date" }, rows };
      const attributes = [
        { field: "city" },
        { field: "name", onChange: "everywhere" },
        { field: "phone", onChange: "overwrite" },
      ];
      const outcomes = [];
      for (const batchRows of [1, 7, 100]) {
        const db = await testDatabase(type);
        const settings = { table: db.table, keys: [{ field: "code" }], keyColumn: "id", dateField: "seen", newKeys };
        const loading = { ...settings, createTable: true, columns: attributes, currentColumn: "latest" };
        const loaded = await db.step("dimension", loading, { input, batchRows });
        expect(loaded.rows).toHaveLength(rows.length);
        expect((await db.step("dimension", { ...settings, mode: "look-up" }, { input })).rows).toEqual(loaded.rows);
        outcomes.push([loaded.rows, await contents(db)]);
      }
      expect(outcomes.slice(1)).toEqual([outcomes[0], outcomes[0]]);
    },
  );

  if (type === "mysql")
    test.for(["bigint", "longtext", "varchar(2000)"])(
      "a table with no index on its %s key is not read again for each changed row",
      async (declared) => {
        const { table, sql, step } = await testDatabase(type);
        await sql(`CREATE TABLE ${table} (id ${declared}, note text)`);
        await sql(`INSERT INTO ${table} SELECT seq, 'old' FROM seq_1_to_3000`);
        const isText = declared !== "bigint";
        const rows = Array.from({ length: 500 }, (_, at) => [isText ? `${at + 1}` : at + 1, "new"]);
        const input = { fields: { id: isText ? "text" : "integer", note: "text" }, rows };
        await sql("SET GLOBAL userstat = 1");
        const { counts } = await step("insert-update", { table, keys: [{ column: "id" }] }, { input });
        const [[read]] = await sql(
          `SELECT rows_read FROM information_schema.table_statistics WHERE table_name = '${table}'`,
        );
        expect([counts.updated, Number(read) < 10 * 3000]).toEqual([500, true]);
      },
    );

  test.for([
    ["insert-update", { keys: [{ column: "code" }] }],
    ["dimension", { keys: [{ field: "code" }], keyColumn: "id" }],
    ["surrogate-key", { keys: [{ field: "code" }], keyColumn: "id" }],
  ])("%s fails a number that may be a code without its zeros", async ([kind, given]) => {
    const { table, sql, step } = await testDatabase(type);
    const load = (code, ...codes) =>
      step(
        kind,
        { table, createTable: true, ...given },
        { input: { fields: { code }, rows: codes.map((each) => [each]) } },
      );
    expect((await load("text", "7", "0.5", "1014")).rejected).toEqual([]);
    expect((await load("integer", 7, 8)).rejected).toEqual([]);
    await load("text", "0012");
    expect((await load("integer", 1014, 1015)).rejected).toEqual([]);
    expect(JSON.stringify((await load("integer", 12)).rejected)).toMatch(/lost its leading zeros.*0012/);
    const codes = (await sql(`SELECT code FROM ${table} WHERE code IS NOT NULL`)).flat();
    expect(new Set(codes)).toEqual(new Set(["7", "8", "0.5", "0012", "1014", "1015"]));
  });

  test.for([{}, { cache: "table" }, { whenMissing: "drop" }])(
    "a lookup fails a number that finds nothing among codes with zeros: %j",
    async (more) => {
      const { table, sql, step } = await testDatabase(type);
      await sql(`CREATE TABLE ${table} (code varchar(9), n int)`, `INSERT INTO ${table} VALUES ('0012', 1), ('7', 2)`);
      const given = { table, keys: [{ column: "code", field: "id" }], values: [{ column: "n" }], ...more };
      const input = { fields: { id: "integer" }, rows: [[7], [12], [1015], [12]] };
      const { rows, rejected, error } = await step("database-lookup", given, { input });
      expect([error, rows[0], rows.length]).toEqual([undefined, [7, 2], more.whenMissing ? 1 : 2]);
      expect(rejected).toEqual(Array(2).fill(expect.stringContaining("lost its leading zeros")));
    },
  );

  test("a change with no key is refused before the run", async () => {
    const db = await testDatabase(type);
    const { started, error } = await db.step("insert-update", { table: db.table }, { input: { fields, rows: [] } });
    expect([started, error.message]).toEqual([false, expect.stringContaining("at least one key")]);
  });
});
