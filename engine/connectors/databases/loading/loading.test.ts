import { expect, test } from "vitest";
import { onDatabases, testDatabase } from "../../../testing/databases.ts";
import { flowOf } from "../../../testing/test-steps.ts";

const people = (rows) => ({ fields: { id: "integer", name: "text" }, rows });
const numbered = (count) => people(Array.from({ length: count }, (_, at) => [at + 1, `n${at + 1}`]));
const PEOPLE = "(id int PRIMARY KEY, name varchar(8) NOT NULL)";

const everyType = [
  { name: "words", type: "text" },
  { name: "whole", type: "integer" },
  { name: "exact", type: "decimal", length: 38, scale: 12 },
  { name: "ratio", type: "float" },
  { name: "flag", type: "boolean" },
  { name: "born", type: "date" },
  { name: "wall", type: "datetime" },
  { name: "moment", type: "instant" },
  { name: "bytes", type: "binary" },
];
// prettier-ignore
const everyValue = [
  ["tab\tline\r\n\\N \\ 'q' \"d\" ? é😀", "-9223372036854775808", "123456.123456789012", 0.1, true, "0001-01-01", "2024-03-10T02:30:00.000001", "2024-11-03T06:30:00.123456Z", "AAlcCv8="],
  ["", 7, "-99999999999999999999999999.999999999999", 1.7976931348623157e308, false, "9999-12-31", "9999-12-31T23:59:59.999999", "1970-01-01T00:00:01Z", ""],
  ["x".repeat(70_000), "9223372036854775807", "0.000000000001", -1.5e-300, null, "2024-02-29", "1582-10-10T00:00:00", "2038-01-01T00:00:00Z", "XE4="],
  Array(9).fill(null),
  ...["NULL", '"', '",\n"', "a\n\\.\nb", "\\"].map((text) => [text, ...Array(8).fill(null)]),
];

onDatabases((type) => {
  // Oracle has no empty text, booleans or plain dates.
  const kept = type === "oracle" ? [1, 2, 3, 6, 7] : [...everyType.keys()];
  const input = { fields: kept.map((at) => everyType[at]), rows: everyValue.map((row) => kept.map((at) => row[at])) };

  test.for(["UTC", "America/Chicago"])("every type comes back as it went in, in a flow in %s", async (zone) => {
    const db = await testDatabase(type);
    const options = { conventions: { zone } };
    expect((await db.step("table-output", { table: db.table, createTable: true }, { ...options, input })).rows).toEqual(
      input.rows,
    );
    const sql = `INSERT INTO ${db.table} VALUES (${kept.map(() => "?").join()})`;
    expect((await db.step("execute-sql", { run: "each-row", sql }, { ...options, input })).rows).toEqual(input.rows);
    const read = await db.step("table-input", { sql: `SELECT * FROM ${db.table};` }, options);
    expect(read.fields.map((field) => field.type)).toEqual(input.fields.map((field) => field.type));
    expect(read.rows).toEqual([...input.rows, ...input.rows]);
  });

  test("exactly the refused rows are rejected, in order, and the others kept", async () => {
    const db = await testDatabase(type);
    await db.sql(`CREATE TABLE ${db.table} ${PEOPLE}`, `INSERT INTO ${db.table} VALUES (2, 'old')`);
    const given = numbered(500);
    given.rows[249][1] = null;
    given.rows[499][0] = 400;
    const { rejected, rows, counts } = await db.step("table-output", { table: db.table }, { input: given });
    expect(rejected).toEqual(
      [/repeats a key/, /has no value/, /repeats a key/].map((each) => expect.stringMatching(each)),
    );
    expect([rows.length, counts.output]).toEqual([497, 497]);
    expect(await db.sql(`SELECT COUNT(*), SUM(id) FROM ${db.table}`)).toEqual([
      [498, expect.toSatisfy((sum) => +sum === 124_500)],
    ]);
  });

  test("a replacing load that fails halfway leaves the old rows", async () => {
    const db = await testDatabase(type);
    await db.sql(`CREATE TABLE ${db.table} ${PEOPLE}`, `INSERT INTO ${db.table} VALUES (9, 'old')`);
    const options = {
      input: people([
        [1, "a"],
        [2, "b"],
        [2, "c"],
      ]),
      batchRows: 1,
      common: { onError: "stop" },
    };
    for (const existingRows of ["replace", "truncate"]) {
      const { error, log } = await db.step("table-output", { table: db.table, existingRows }, options);
      expect(error.message).toMatch(/repeats a key/);
      expect(log).toContain("Nothing was committed");
      expect(await db.sql(`SELECT * FROM ${db.table}`)).toEqual([[9, "old"]]);
    }
  });

  test("a commit size keeps what came before the failing piece, and the log says so", async () => {
    const db = await testDatabase(type);
    await db.sql(`CREATE TABLE ${db.table} ${PEOPLE}`, `INSERT INTO ${db.table} VALUES (6, 'old')`);
    const options = { input: numbered(9), common: { onError: "stop" } };
    const { log } = await db.step("table-output", { table: db.table, commitRows: 2 }, options);
    expect(log).toContain(`kept: 4 rows of table ${db.table}`);
    expect((await db.sql(`SELECT id FROM ${db.table} ORDER BY id`)).flat()).toEqual([1, 2, 3, 4, 6]);
  });

  test("copies load every row once, after the table is emptied once", async () => {
    const db = await testDatabase(type);
    await db.sql(`CREATE TABLE ${db.table} ${PEOPLE}`, `INSERT INTO ${db.table} VALUES (1, 'old')`);
    const options = { input: numbered(300), batchRows: 20, common: { copies: 3 } };
    const { rows } = await db.step(
      "table-output",
      { table: db.table, existingRows: "truncate", commitRows: 50 },
      options,
    );
    expect(rows).toEqual(options.input.rows);
    expect(await db.sql(`SELECT * FROM ${db.table} ORDER BY id`)).toEqual(rows);
  });

  test("a flow that reads a table, and writes it twice, never waits on itself", async () => {
    const db = await testDatabase(type);
    const { table } = db;
    await db.sql(`CREATE TABLE ${table} (id int, name varchar(8))`, `CREATE INDEX ${table}_id ON ${table} (id)`);
    await db.step("table-output", { table }, { input: numbered(400) });
    const steps = {
      Read: { type: "table-input", settings: { connection: "db", sql: `SELECT id, 'new' AS name FROM ${table}` } },
      Change: { type: "update", settings: { connection: "db", table, keys: [{ column: "id" }] } },
      Add: { type: "table-output", settings: { connection: "db", table } },
      After: {
        type: "table-input",
        settings: { connection: "db", sql: `SELECT name, COUNT(*) FROM ${table} GROUP BY name` },
        waitFor: ["Add"],
      },
      End: { type: "dummy" },
    };
    const result = await db.run(flowOf(steps, "Read > Change > Add", "After > End"), { batchRows: 20, memory: 1 });
    expect(result.error).toBeUndefined();
    expect(result.log).toMatch(/the transaction that it shares is committed now: 800 rows of table/);
    expect(result.rows("End").map(([name, count]) => [name, Number(count)])).toEqual([["new", 800]]);
  });

  test("a table that the first script makes can be read, and the script runs once", async () => {
    const db = await testDatabase(type);
    const { table } = db;
    const step = (kind, settings) => ({ type: kind, settings: { connection: "db", ...settings } });
    const make = `CREATE TABLE ${table} ${PEOPLE}; INSERT INTO ${table} VALUES (1, 'a')`;
    const flow = (sql, query, more = {}) =>
      flowOf(
        {
          Make: step("execute-sql", { sql, insertedField: "added" }),
          Made: { type: "dummy" },
          Read: step("table-input", { sql: query }),
          Look: step("database-lookup", { table, keys: [{ column: "id" }], values: [{ column: "name" }] }),
          ...more,
        },
        "Make > Made",
        ["Read > Look", ...Object.keys(more)].join(" > "),
      );
    const query = `SELECT id FROM ${table}`;
    expect((await db.run(flow(make, query), { preview: true })).rows("Look")).toEqual([]);
    const faulty = await db.run(flow(make, query, { Odd: { type: "no-such-step" } }));
    expect(faulty.started).toBe(false);

    const result = await db.run(flow(make, query));
    expect([result.error, result.rows("Look"), result.rows("Made")]).toEqual([undefined, [[1, "a"]], [[1]]]);
    const wider = await db.run(flow(`ALTER TABLE ${table} ADD age int`, `SELECT id, age FROM ${table}`));
    expect(wider.rows("Look")).toEqual([[1, null, "a"]]);

    const missing = await db.run(flow(`ALTER TABLE ${table} ADD size int`, "SELECT id FROM absent"));
    expect(missing.error.message).toMatch(/absent.*If this flow makes it/);
    expect(missing.log).toContain('kept: 1 script of "Make"');
  });

  test("generated keys come back, and a preview changes nothing", async () => {
    const db = await testDatabase(type);
    const settings = { table: db.table, createTable: true, keyField: "made" };
    const { rows } = await db.step("table-output", settings, { input: numbered(2) });
    expect(rows).toEqual([
      [1, "n1", 1],
      [2, "n2", 2],
    ]);
    await db.step("table-output", settings, { input: numbered(2), preview: true });
    const deleting = await db.step("table-input", { sql: `DELETE FROM ${db.table} RETURNING id` }, { preview: true });
    expect(deleting.rows).toEqual([]);
    expect(await db.sql(`SELECT id FROM ${db.table} ORDER BY id`)).toEqual([[1], [2]]);
  });
});

onDatabases(
  (type) => {
    test("nothing is cut, rounded or wrapped unless that is asked for", async () => {
      const db = await testDatabase(type);
      await db.sql(
        `CREATE TABLE ${db.table} (name varchar(3), price decimal(4,2), small smallint, day date, seen timestamp(0) NULL)`,
      );
      const good = ["é😀x", 1.25, "7", "2024-02-29T00:00:00", "2024-02-29T10:00:00"];
      const faults = [
        [0, "four"],
        [1, 1.005],
        [1, 100],
        [2, "40000"],
        [2, "1.5"],
        [2, "x"],
        [3, "2024-02-29T00:00:01"],
        [4, "2024-02-29T10:00:00.100"],
      ];
      const input = {
        fields: { name: "text", price: "float", small: "text", day: "datetime", seen: "datetime" },
        rows: [good, ...faults.map(([at, value]) => good.with(at, value))],
      };
      const strict = await db.step("table-output", { table: db.table }, { input });
      expect(strict.rows).toEqual([good]);
      expect(strict.rejected.map((text) => text.split(" ")[0])).toEqual(
        faults.map(([at]) => Object.keys(input.fields)[at]),
      );
      expect(strict.rejected[0]).toMatch(/^name "four" is too long for its column \(name is .*\(3\)\)$/);
      const rounded = await db.step(
        "table-output",
        { table: db.table, round: true, existingRows: "replace" },
        { input },
      );
      expect(rounded.rejected).toHaveLength(4);
      expect(await db.sql(`SELECT MIN(price), MAX(small) FROM ${db.table}`)).toEqual([["1.01", 7]]);
    });

    test("a connection that is killed during a load fails the run and leaves nothing", async () => {
      const db = await testDatabase(type);
      await db.sql(`CREATE TABLE ${db.table} ${PEOPLE}`);
      const [own, kill] =
        type === "mysql"
          ? ["CONNECTION_ID()", "KILL ID"]
          : ["pg_backend_pid()", "SELECT pg_terminate_backend(ID, 5000)"];
      const steps = {
        Rows: { type: "dummy" },
        Load: {
          type: "table-output",
          settings: { connection: "db", table: db.table, columns: [{ field: "id" }, { field: "name" }] },
        },
        Ask: { type: "database-join", settings: { connection: "db", sql: `SELECT ${own} AS own` } },
      };
      let killed;
      const taps = new Map([["Ask", { rows: (batch) => (killed ??= db.sql(kill.replace("ID", batch.row(0)[2]))) }]]);
      const result = await db.run(flowOf(steps, "Rows > Load > Ask"), {
        feeds: { Rows: numbered(2000) },
        batchRows: 10,
        taps,
      });
      expect(result.error.message).toMatch(/^The connection "db" was lost/);
      expect(await db.sql(`SELECT COUNT(*) FROM ${db.table}`)).toEqual([[0]]);
    });
  },
  ["postgres", "mysql"],
);

onDatabases(() => {
  test("where LOAD DATA LOCAL is off, inserts give the same rows and rejections", async () => {
    const db = await testDatabase("mysql");
    await db.sql("SET GLOBAL local_infile = 0");
    try {
      const input = { fields: everyType, rows: everyValue };
      await db.step("table-output", { table: db.table, createTable: true }, { input });
      await db.sql(`ALTER TABLE ${db.table} ADD UNIQUE (whole)`);
      expect((await db.step("table-output", { table: db.table }, { input })).rejected).toHaveLength(3);
      expect(await db.sql(`SELECT * FROM ${db.table}`)).toEqual([...everyValue, ...everyValue.slice(3)]);
    } finally {
      await db.sql("SET GLOBAL local_infile = 1");
    }
  });

  test("what LOAD DATA would only warn of fails its row", async () => {
    const db = await testDatabase("mysql");
    await db.sql(
      `CREATE TABLE ${db.table} (id int, name enum('a', 'é') CHARACTER SET latin1, flag bit(1), must int NOT NULL)`,
    );
    const input = {
      fields: { name: "text", flag: "boolean", must: "integer" },
      rows: [
        ["é", true, 1],
        ["z", false, 1],
        ["a", false, 2],
      ],
    };
    expect((await db.step("table-output", { table: db.table }, { input })).rejected).toHaveLength(1);
    const partial = { table: db.table, missingFields: "allow" };
    expect((await db.step("table-output", partial, { input: people([[1, "a"]]) })).rejected).toHaveLength(1);
    expect(await db.sql(`SELECT name, flag FROM ${db.table}`)).toEqual([
      ["é", true],
      ["a", false],
    ]);
  });

  test("a table without transactions is not replaced, but may be truncated", async () => {
    const db = await testDatabase("mysql");
    await db.sql(
      `CREATE TABLE ${db.table} (id int, name text) ENGINE = MyISAM`,
      `INSERT INTO ${db.table} VALUES (1, 'a')`,
    );
    const load = (more) => db.step("table-output", { table: db.table, ...more }, { input: people([[2, "b"]]) });
    const { error } = await load({ existingRows: "replace" });
    expect(await db.sql(`SELECT id FROM ${db.table}`)).toEqual([[1]]);
    await load(error.fixes[0].settings);
    expect(await db.sql(`SELECT id FROM ${db.table}`)).toEqual([[2]]);
  });

  test("a table without transactions gets no row twice", async () => {
    const db = await testDatabase("mysql");
    await db.sql(`CREATE TABLE ${db.table} (id int, name varchar(8) NOT NULL) ENGINE = MyISAM`);
    await db.step(
      "table-output",
      { table: db.table },
      {
        input: people([
          [1, "a"],
          [2, null],
          [3, "c"],
        ]),
      },
    );
    expect(await db.sql(`SELECT * FROM ${db.table}`)).toEqual([
      [1, "a"],
      [3, "c"],
    ]);
  });

  test("the server is never sent a local file", async () => {
    const db = await testDatabase("mysql");
    await db.sql(`CREATE TABLE ${db.table} (line text)`);
    const options = { files: { "own.txt": "private" } };
    const { error } = await db.step(
      "execute-sql",
      { sql: `LOAD DATA LOCAL INFILE '\${FLOW_FOLDER}/own.txt' INTO TABLE ${db.table}` },
      options,
    );
    expect(error.message).toMatch(/never sent a file/);
    expect(await db.sql(`SELECT * FROM ${db.table}`)).toEqual([]);
  });
}, ["mysql"]);

onDatabases(
  (type) => {
    test("a load goes through a view, obeys row security and sets off rules, as inserts do", async () => {
      const { table, sql, step } = await testDatabase(type);
      const secured = await testDatabase(type, { initialSql: `SET ROLE ${table}` });
      await sql(`CREATE TABLE ${table} ${PEOPLE}`, `CREATE VIEW ${table}_view AS SELECT * FROM ${table}`);
      await sql(`CREATE TABLE ${table}_ruled ${PEOPLE}`, `CREATE ROLE ${table}`, `GRANT ALL ON ${table} TO ${table}`);
      await sql(`CREATE RULE onwards AS ON INSERT TO ${table}_ruled DO INSTEAD INSERT INTO ${table} VALUES (new.*)`);
      await sql(`ALTER TABLE ${table} ENABLE ROW LEVEL SECURITY`, `CREATE POLICY everyone ON ${table} USING (true)`);
      const given = (id) => ({
        input: people([
          [id, "a"],
          [id + 1, "b"],
        ]),
      });
      const results = [
        await step("table-output", { table: `${table}_view` }, given(1)),
        await step("table-output", { table: `${table}_ruled` }, given(3)),
        await secured.step("table-output", { table }, given(5)),
      ];
      const stored = await sql(`SELECT id FROM ${table} ORDER BY 1`);
      await sql(`DROP TABLE ${table}, ${table}_ruled CASCADE`);
      expect([results.flatMap(({ error }) => error?.message ?? []), stored.flat()]).toEqual([[], [1, 2, 3, 4, 5, 6]]);
    });
  },
  ["postgres"],
);

onDatabases(
  (type) => {
    test("a number does not stand for the place of an ENUM's value", async () => {
      const { table, sql, step } = await testDatabase(type);
      await sql(`CREATE TABLE ${table} (id int, name enum('it''s', '7'))`);
      const { rejected } = await step(
        "table-output",
        { table },
        {
          input: people([
            [1, "it's"],
            [2, "2"],
            [3, "7"],
          ]),
        },
      );
      expect(rejected).toEqual([expect.stringContaining(`name "2" is not one of its column's values`)]);
      expect(await sql(`SELECT name FROM ${table} ORDER BY id`)).toEqual([["it's"], ["7"]]);
    });

    test("a procedure's rows are read, and one that writes runs only once", async () => {
      const { table, sql, step } = await testDatabase(type);
      const rows = "SELECT given AS id, 'a' AS name";
      await sql(`CREATE TABLE ${table} (id int)`, `CREATE PROCEDURE ${table}_reads(given int) ${rows}`);
      await sql(`CREATE PROCEDURE ${table}_writes(given int) BEGIN INSERT INTO ${table} VALUES (given); ${rows}; END`);
      const input = { fields: { n: "integer" }, rows: [[1], [2]] };
      const call = (name, types) => step("table-input", { sql: `CALL ${table}_${name}(?);`, types }, { input });
      const types = Object.entries(people().fields).map(([name, own]) => ({ name, type: own }));
      const expected = [
        [1, "a"],
        [2, "a"],
      ];
      expect((await call("reads")).rows).toEqual(expected);
      expect((await call("writes")).error.message).toContain("List them all under Types");
      expect([(await call("writes", types)).rows, await sql(`SELECT * FROM ${table}`)]).toEqual([expected, [[1], [2]]]);
    });

    test("a key that its column's character set lacks fails only its own row", async () => {
      const { table, sql, step } = await testDatabase(type);
      await sql(
        `CREATE TABLE ${table} (id int, name varchar(8) CHARACTER SET latin1)`,
        `INSERT INTO ${table} VALUES (0, 'é')`,
      );
      const input = people([
        [1, "é"],
        [2, "日本"],
        [3, "ü"],
      ]);
      const { rejected, error } = await step("insert-update", { table, keys: [{ column: "name" }] }, { input });
      expect([error, rejected.length]).toEqual([undefined, 1]);
      expect(await sql(`SELECT * FROM ${table} ORDER BY id`)).toEqual([
        [1, "é"],
        [3, "ü"],
      ]);
    });
  },
  ["mysql"],
);
