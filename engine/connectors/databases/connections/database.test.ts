import { once } from "node:events";
import { createServer } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { runStep } from "../../../testing/run.ts";
import { stepRegistry } from "../../../sdk/registry.ts";
import { onDatabases, testDatabase } from "../../../testing/databases.ts";
import { describeTable, listTables } from "./catalog.ts";
import { tableSql } from "../tables/table-sql.ts";

const numbers = (...all) => ({ input: { fields: { n: "integer" }, rows: all.map((each) => [each]) } });

onDatabases((type) => {
  test("generated SQL creates a table with awkward names, then adds and widens its columns", async () => {
    const db = await testDatabase(type);
    const fields = [
      { name: 'a "b" `c` ?', type: "text", length: 5 },
      { name: "order", type: "decimal", length: 5, scale: 2 },
    ];
    const wider = [
      { ...fields[0], length: 9 },
      { ...fields[1], scale: 0 },
      { name: "added", type: "integer" },
    ];
    await db.connected(async (database) => {
      expect(await database.version()).toMatch(/\d+\.\d+/);
      await database.runScript(await tableSql(database, db.table, { fields }));
      await database.runScript(await tableSql(database, db.table.toUpperCase(), { fields: wider }));
      expect(await tableSql(database, db.table, { fields: wider })).toBe("");
      const { columns } = await describeTable(database, db.table);
      expect(columns.slice(0, 2).map(({ length }) => length)).toEqual(type === "sqlite" ? [undefined, 5] : [9, 7]);
      expect((await listTables(database)).map(({ reference }) => reference.toLowerCase())).toContain(db.table);
    });
    const input = { fields: wider, rows: [["x", "1", 2]] };
    const merged = await db.step("insert-update", { table: db.table, keys: [{ column: fields[0].name }] }, { input });
    expect(merged.rows).toEqual(input.rows);
  });

  test("queries take their parameters from rows, each row's results in turn", async () => {
    const db = await testDatabase(type);
    await db.step("table-output", { table: db.table, createTable: true }, numbers(1, 2, 3));
    const sql = `SELECT n AS found FROM ${db.table} WHERE n > 0-? AND '?' = '?' ORDER BY n -- why?`;
    expect((await db.step("table-input", { sql, limit: 2 }, numbers(-2, -3, 0))).rows.flat()).toEqual([3, 1, 2]);
    expect((await db.step("database-join", { sql }, numbers(-1, -3, -2))).rows).toEqual([
      [-1, 2],
      [-1, 3],
      [-3, null],
      [-2, 3],
    ]);
    const once = { sql: `SELECT n FROM ${db.table} WHERE n IN (?, ?) ORDER BY n`, run: "once" };
    expect((await db.step("table-input", once, numbers(3, 1))).rows.flat()).toEqual([1, 3]);
    const queries = [[`SELECT MAX(n) FROM ${db.table}`], ["SELECT nonsense FROM"], [`SELECT MIN(n) FROM ${db.table}`]];
    const dynamic = await db.step(
      "database-join",
      { sql: queries[0][0], sqlField: "query" },
      { input: { fields: { query: "text" }, rows: queries } },
    );
    expect([dynamic.rows.map(([, found]) => Number(found)), dynamic.rejected.length]).toEqual([[3, 1], 1]);
  });
});

onDatabases(
  (type) => {
    test("a certificate is checked against the authority and the host's name", async () => {
      const { certificate } = await testDatabase(type);
      const version = async (settings) =>
        (await testDatabase(type, settings)).connected((database) => database.version());
      await expect(version({ tls: "verify", host: "localhost" })).rejects.toThrow(/TLS setting/);
      await expect(version({ authorityFile: certificate })).rejects.toThrow(/TLS setting/);
      await expect(version({ authorityFile: certificate, host: "localhost" })).resolves.toMatch(/\d/);
      await expect(version({ tls: "off" })).resolves.toMatch(/\d/);
    });

    test("a wrong password is refused without being shown, and none may be written in a flow", async () => {
      const db = await testDatabase(type);
      const variables = { ...db.variables, DB_PASSWORD: "mistaken-words" };
      const { error, log } = await db.step("table-input", { sql: "SELECT 1" }, { variables });
      expect(error.message).toMatch(/^Could not connect to "db"/);
      expect(log).not.toContain("mistaken-words");
      await expect((await testDatabase(type, { password: "written" })).sql("SELECT 1")).rejects.toThrow(/never saved/);
    });

    test("Stop ends a query that would take minutes", async () => {
      const db = await testDatabase(type);
      const sql = type === "mysql" ? "SELECT SLEEP(300)" : "SELECT pg_sleep(300)";
      expect((await db.step("table-input", { sql }, { signal: AbortSignal.timeout(300) })).status).toBe("stopped");
    });

    test("a value that no field can hold fails its row alone", async () => {
      const db = await testDatabase(type);
      const odd = type === "mysql" ? "0000-00-00" : "10000-01-01";
      await db.sql(`CREATE TABLE ${db.table} (day date)`, `INSERT INTO ${db.table} VALUES ('${odd}'), ('2024-02-29')`);
      const { rows, rejected } = await db.step("table-input", { sql: `SELECT * FROM ${db.table}` });
      expect([rows, rejected]).toEqual([[["2024-02-29"]], [expect.stringContaining(`day "${odd}"`)]]);
    });

    test("procedures give their out arguments, and sequences their values", async () => {
      const db = await testDatabase(type);
      const name = `${db.table}_halve`;
      await db.sql(
        `CREATE SEQUENCE ${name}_numbers`,
        type === "mysql"
          ? `CREATE PROCEDURE ${name}(INOUT n bigint, OUT rest bigint) BEGIN SET rest = n % 2; SET n = n DIV 2; END`
          : `CREATE PROCEDURE ${name}(INOUT n bigint, OUT rest bigint) AS $$ BEGIN rest := n % 2; n := n / 2; END $$ LANGUAGE plpgsql`,
      );
      const given = [
        { direction: "inout", field: "n" },
        { direction: "out", field: "rest", type: "integer" },
      ];
      expect((await db.step("call-procedure", { procedure: name, arguments: given }, numbers(7, 4))).rows).toEqual([
        [3, 1],
        [2, 0],
      ]);
      expect((await db.step("database-sequence", { sequence: `${name}_numbers` }, numbers(7, 4))).rows).toEqual([
        [7, 1],
        [4, 2],
      ]);
    });

    test("a column that is too short can be widened, keeping the rest of its definition", async () => {
      const db = await testDatabase(type);
      await db.sql(`CREATE TABLE ${db.table} (name varchar(2) NOT NULL DEFAULT 'x', n int)`);
      const { remedies } = await stepRegistry.get("table-output").load();
      const context = {
        input: [{ name: "name", type: "text" }],
        environment: db.environment,
        ask: (look) => look(),
        implied() {},
      };
      const failures = [{ code: "TOO_LONG", field: "name", value: "four" }];
      const [remedy] = await remedies({ connection: "db", table: db.table, columns: [] }, failures, context);
      const inserts = ["(name) VALUES ('four')", "(n) VALUES (1)"].map((rest) => `INSERT INTO ${db.table} ${rest}`);
      expect(await db.sql(remedy.sql.text, ...inserts, `SELECT name FROM ${db.table}`)).toEqual([["four"], ["x"]]);
    });

    test("a pause cannot cost the connection", async () => {
      const db = await testDatabase(type);
      const query =
        type === "mysql"
          ? "@@net_write_timeout > 86400"
          : "current_setting('idle_in_transaction_session_timeout') = '0'";
      expect(Number((await db.sql(`SELECT ${query}`))[0][0])).toBe(1);
    });
  },
  ["postgres", "mysql"],
);

onDatabases(() => {
  test.for(["call-procedure", "database-sequence"])("the example of %s", async (step) => {
    const db = await testDatabase("postgres");
    for (const { sql, settings, input, output } of (await stepRegistry.get(step).load()).examples) {
      await db.sql(sql);
      expect((await db.step(step, settings, { input })).rows).toEqual(output.rows);
    }
  });

  test("instants from before standard time keep their seconds", async () => {
    const db = await testDatabase("postgres");
    const sql = "SELECT '1800-01-01 00:00:00.5Z'::timestamptz";
    const { rows } = await db.step("table-input", { sql }, { conventions: { zone: "Europe/Madrid" } });
    expect(rows).toEqual([["1800-01-01T00:00:00.500Z"]]);
  });
}, ["postgres"]);

test.for(["postgres", "mysql", "oracle", "sqlserver"])("a server that hangs up on %s fails the run", async (type) => {
  const server = createServer((socket) => socket.destroy()).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close());
  const db = { type, host: "127.0.0.1", port: server.address().port, database: "a", user: "b", password: "${WORDS}" };
  const options = { connections: { db }, variables: { WORDS: "some-words" } };
  const { error } = await runStep("table-input", { connection: "db", sql: "SELECT 1" }, options);
  expect(error.message).toMatch(/^Could not connect to "db": .*(lost|closed|terminated|reset)/is);
});

test("a run that meets no table says how to get one", async () => {
  const { error } = await runStep("table-output", { connection: "db", table: "orders" }, numbers(1));
  expect(error.message).toBe('There is no table orders in "db". Turn on Create the table, or generate its SQL');
});

onDatabases(() => {
  test("a connection's type may be mariadb", async () => {
    const { step } = await testDatabase("mysql", { type: "mariadb" });
    expect((await step("table-input", { sql: "SELECT 1 n" })).rows).toEqual([[1]]);
  });
}, ["mysql"]);
