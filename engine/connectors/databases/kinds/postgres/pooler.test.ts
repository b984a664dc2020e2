import pg from "pg";
import { describe, expect, onTestFinished, test } from "vitest";
import { testDatabase } from "../../../../testing/databases.ts";
import { faultyNetwork } from "../../../../testing/faulty-network.ts";
import { heldRun, loading, runEntries, saveFlow, watching } from "../../../../testing/overlapping-runs.ts";
import { canStart, startPooler } from "../../../../testing/servers.mjs";

/** A table `t` in a schema of its own and in `public`, and connections to it through PgBouncer. */
async function pooled(sessions) {
  const direct = await testDatabase("postgres");
  const { table, variables } = direct;
  const schema = `${table}_schema`;
  await direct.sql(
    `CREATE SCHEMA ${schema}`,
    `CREATE TABLE ${table} AS SELECT -1 n`,
    `CREATE TABLE ${schema}.${table} (n int)`,
  );
  onTestFinished(() => direct.sql(`DROP SCHEMA ${schema} CASCADE`));
  const { port, close } = await startPooler(variables, sessions);
  onTestFinished(close);
  /** What another program gets from the pool. */
  async function stranger(query) {
    const client = new pg.Client({
      host: "127.0.0.1",
      port,
      application_name: "other",
      user: variables.DB_USER,
      password: variables.DB_PASSWORD,
      database: variables.DB_NAME,
    });
    await client.connect();
    return (await client.query(query).finally(() => client.end())).rows;
  }
  const connect = (more) => testDatabase("postgres", { port, schema, ...more });
  const count = async () => (await direct.sql(`SELECT count(*) FROM ${schema}.${table}`))[0][0];
  return { table, port, stranger, connect, count };
}

const STATE = `SELECT (SELECT string_agg(name || setting, ',' ORDER BY name) FROM pg_settings), current_user,
  (SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()) locks,
  (SELECT count(*) FROM pg_class WHERE relnamespace = pg_my_temp_schema()) tables, pg_backend_pid()`;

describe.runIf(canStart("postgres") && canStart("pgbouncer"))("behind PgBouncer in transaction mode", () => {
  test("runs, previews and scripts leave the pool's one session as they found it", async () => {
    const { table, stranger, connect, count } = await pooled(1);
    const before = await stranger(STATE);
    const db = await connect({ initialSql: "SET work_mem = '9MB'; SET ROLE pg_database_owner; RESET ROLE" });
    const rows = (value) => ({
      input: { fields: { n: "integer", v: "integer" }, rows: Array.from({ length: 200 }, (_, n) => [n, value]) },
    });
    await db.sql(`ALTER TABLE ${table} ADD v int CHECK (v > 0)`, "SET SESSION statement_timeout = 99999");
    const upsert = (value) => db.step("insert-update", { table, keys: [{ column: "n" }] }, rows(value));
    expect([(await upsert(1)).error, (await upsert(2)).error, await count()]).toEqual([undefined, undefined, 200]);
    const bad = await db.step(
      "table-output",
      { table, missingFields: "allow" },
      { input: { fields: { v: "integer" }, rows: [[1], [-1]] } },
    );
    expect([bad.rejected.length, await count()]).toEqual([1, 201]);
    const sql = `SELECT max(v), current_setting('work_mem'), current_setting('transaction_read_only') ro FROM ${table}`;
    expect((await db.step("table-input", { sql }, { preview: true })).rows).toEqual([[2, "9MB", "on"]]);
    expect((await db.step("table-input", { sql })).rows).toEqual([[2, "9MB", "off"]]);
    expect(await stranger(STATE)).toEqual(before);
  });

  test("a connection has its own schema in each transaction, whatever others do between them", async () => {
    const { table, stranger, connect } = await pooled(1);
    const db = await connect({ pooler: "transaction" });
    await db.connected(async (database) => {
      await stranger("SET search_path = public");
      await database.execute(`BEGIN; INSERT INTO ${table} VALUES (1); COMMIT; INSERT INTO ${table} VALUES (2)`);
      expect((await database.table(`SELECT n FROM ${table} ORDER BY n`)).rows).toEqual([[1], [2]]);
    });
  });

  test.for(["transaction", "direct"])("%s: a table of public never stands in for one of the schema", async (way) => {
    const { table, stranger, connect } = await pooled(4);
    const schema = `${table}_schema`;
    const open = (more) => (way === "direct" ? testDatabase("postgres", { schema, ...more }) : connect(more));
    const db = await open();
    await db.sql(`DROP TABLE ${table}`, `CREATE DOMAIN public.${table}_kind AS int`);
    onTestFinished(() => db.sql(`DROP DOMAIN public.${table}_kind CASCADE`).then(() => {}));
    const input = { input: { fields: { n: "integer" }, rows: [[1]] } };
    const replace = (on, more) => on.step("table-output", { table, existingRows: "replace", ...more }, input);
    const failure = (running) => running.then(({ error }) => error?.message, String);
    const run = (sql) => failure(db.step("execute-sql", { sql }));

    expect(await failure(replace(db))).toMatch(/There is no table/);
    for (const sql of ["TRUNCATE $", 'DROP TABLE IF EXISTS none, "$"', "UPDATE $ SET n = 5", "ALTER TABLE $ ADD m int"])
      expect(await run(sql.replace("$", table))).toMatch(/would change public\./);
    const read = (sql) => failure(db.step("table-input", { sql: sql.replaceAll("$", table) }));
    for (const sql of [
      "SELECT * FROM $",
      'SELECT 1 FROM (SELECT 1) a JOIN (VALUES (1)) b (n) ON true, ONLY "$"',
      "SELECT 1 FROM ((SELECT 1 n) a LEFT JOIN $ USING (n))",
      "WITH $ AS (SELECT * FROM $) SELECT * FROM $",
      "SELECT 1 WHERE EXISTS (TABLE $)",
    ])
      expect(await read(sql), sql).toMatch(/would read public\./);
    expect(await run(`CREATE TABLE ${table} AS SELECT * FROM ${table}`)).toMatch(/would read public\./);
    for (const sql of [
      "SELECT n::$_kind AS $ FROM public.$ ORDER BY 1, $ -- FROM $",
      "WITH a AS (SELECT 1), $ (n) AS (SELECT 1) SELECT * FROM a, $",
      "WITH RECURSIVE $ AS (SELECT 1 n UNION SELECT n FROM $) SELECT * FROM $",
      "SELECT extract(year FROM $), now() IS DISTINCT FROM $ AS b FROM (SELECT now() $) a",
    ])
      expect(await read(sql), sql).toBeUndefined();
    const lost = await open({ schema: "missing" });
    expect(await failure(replace(lost, { createTable: true }))).toMatch(/schema missing does not exist/);

    expect(
      await run(`CREATE TABLE ${table} (n ${table}_kind); DELETE FROM ${table}; DROP TABLE ${table}`),
    ).toBeUndefined();
    expect(await failure(replace(db, { createTable: true }))).toBeUndefined();
    expect(await stranger(`SELECT n::int FROM ${schema}.${table}`)).toEqual([{ n: 1 }]);
    expect(await stranger(`SELECT * FROM public.${table}`)).toEqual([{ n: -1 }]);

    await db.sql(`DROP TABLE ${table}`);
    expect(await failure(replace(db, { table: `public.${table}` }))).toBeUndefined();
    expect(await failure(replace(await open({ schema: `${schema}, public` })))).toBeUndefined();
  });

  test("what only a session could keep is refused, unless the connection says that it has one", async () => {
    const { table, connect } = await pooled(1);
    const db = await connect();
    for (const statement of [
      "CREATE TEMP TABLE a (n int)",
      "SELECT pg_advisory_lock(1)",
      "SELECT set_config('a.b', 'c', false)",
      `VACUUM ${table}`,
    ]) {
      await expect(db.sql(statement)).rejects.toThrow(/Behind a connection pooler.*"Pooler"/);
    }
    await db.sql("CREATE TEMP TABLE a (n int) ON COMMIT DROP");
    await (await connect({ schema: undefined })).sql(`VACUUM ${table}`);
    await (await connect({ pooler: "none" })).sql("CREATE TEMP TABLE a (n int)");
  });

  test.for([
    [undefined, 2],
    [1, 3],
  ])("writers take turns, with a commit size of %s", async ([commitRows, sessions]) => {
    const { table, connect, count } = await pooled(sessions);
    const db = await connect();
    const flow = loading([{ table, existingRows: "replace", commitRows }]);
    const finish = await heldRun(db, flow);
    const { seen, log } = watching();
    const later = db.run(flow, { log });
    await seen;
    expect([(await finish()).error, (await later).error, await count()]).toEqual([undefined, undefined, 4]);
  });

  test("a pool of one session is enough for a job that truncates and loads, and for a slow query", async () => {
    const { table, connect, count } = await pooled(1);
    const db = await connect({ silenceSeconds: 0.1 });
    const file = saveFlow(db, "load.transform.yaml", loading([{ table, commitRows: 1 }]));
    const slow = { type: "sql", connection: "db", sql: "SELECT pg_sleep(1.5)" };
    const { error, log } = await runEntries(db, [
      { type: "truncate-tables", connection: "db", tables: [table] },
      { file },
      slow,
    ]);
    expect([error, await count()]).toEqual([undefined, 4]);
    expect(log).toContain("has no second session to spare");
  });

  test("a pool of one session is enough to read a table and replace it", async () => {
    const { table, connect, count } = await pooled(1);
    const db = await connect({ silenceSeconds: 0.3 });
    await db.sql(`INSERT INTO ${table} SELECT generate_series(1, 9)`);
    const flow = loading([{ table, existingRows: "replace" }]);
    flow.steps[0] = {
      name: "Rows",
      type: "table-input",
      settings: { connection: "db", sql: `SELECT n FROM ${table} WHERE n > 2` },
    };
    expect([(await db.run(flow, { batchRows: 2 })).error, await count()]).toEqual([undefined, 7]);
  });

  test("a silent connection is found out, and its commit confirmed", async () => {
    const { table, port, connect, count } = await pooled(2);
    let chosen;
    const onData = (bytes, link, fromClient) => {
      if (/COMMIT\0/.test(bytes.toString("latin1"))) chosen ??= link;
      return fromClient || link !== chosen;
    };
    const db = await connect({ port: await faultyNetwork(port, onData), silenceSeconds: 0.1 });
    expect([(await db.run(loading([{ table }]))).error, await count()]).toEqual([undefined, 4]);
  });
});
