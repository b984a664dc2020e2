import { readdirSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { onDatabases, testDatabase } from "../../../testing/databases.ts";
import { heldRun, loading, runEntries, saveFlow, watching } from "../../../testing/overlapping-runs.ts";
import { commandLine } from "../../../testing/run.ts";
import { writeFiles } from "../../../testing/scratch.ts";
import { builtInDatabase } from "../kinds/index.ts";
import { scriptWrites } from "./table-writes.ts";

const replace = { existingRows: "replace" };
const upsert = { type: "insert-update", keys: [{ column: "n" }] };

async function withTables(type, overrides) {
  const db = await testDatabase(type, overrides);
  const other = `${db.table}_other`;
  await db.sql(`CREATE TABLE ${db.table} (n integer)`, `CREATE TABLE ${other} (n integer)`);
  onTestFinished(() => db.sql(`DROP TABLE ${other}`));
  const count = async (table = db.table) => (await db.sql(`SELECT count(*) FROM ${table}`))[0][0];
  return { ...db, other, count };
}

/** Runs the second flow while the first is half done. It must wait. */
async function overlap(db, first, second = first) {
  const finish = await heldRun(db, first);
  const { seen, log } = watching();
  const later = db.run(second, { batchRows: 2, log });
  const line = await Promise.race([seen, later.then(() => "It did not wait")]);
  const errors = [(await finish()).error, (await later).error];
  expect([line, errors]).toEqual([expect.stringMatching(/^Waiting for another run/), [undefined, undefined]]);
}

onDatabases((type) => {
  test.for([
    ["Replace", replace],
    ["Truncate first, with copies and a commit size", { existingRows: "truncate", commitRows: 1, copies: 2 }],
    ["Insert/update with a commit size", { ...upsert, commitRows: 1 }],
  ])("two runs of %s leave the rows of one", async ([, writer]) => {
    const db = await withTables(type);
    await overlap(
      db,
      loading([{ ...writer, table: db.table }]),
      loading([{ ...writer, table: db.table.toUpperCase() }]),
    );
    expect(await db.count()).toBe(4);
    expect(readdirSync(db.folder).filter((name) => name.startsWith("."))).toEqual([]);
  });

  test("a run waits for one that is making its table", async () => {
    const db = await testDatabase(type);
    await overlap(db, loading([{ table: db.table, createTable: true }]));
    expect(await db.sql(`SELECT count(*) FROM ${db.table}`)).toEqual([[8]]);
  });

  test("runs that write two tables in opposite orders do not deadlock", async () => {
    const db = await withTables(type);
    const inOrder = (one, other) =>
      loading([
        { ...replace, table: one },
        { ...replace, table: other, waitFor: ["a"] },
      ]);
    await overlap(db, inOrder(db.table, db.other), inOrder(db.other, db.table));
    expect([await db.count(), await db.count(db.other)]).toEqual([4, 4]);
  });

  test("a script that empties a table belongs to the load after it", async () => {
    const db = await withTables(type);
    const flow = loading([{ table: db.table }]);
    flow.steps.push({
      name: "Clear",
      type: "execute-sql",
      settings: { connection: "db", sql: `DELETE FROM ${db.table}` },
    });
    await overlap(db, flow);
    expect(await db.count()).toBe(4);
  });

  test("waiting can be stopped, and has a limit", async () => {
    const db = await withTables(type);
    const flow = loading([{ ...replace, table: db.table }]);
    const finish = await heldRun(db, flow);
    const { seen, log } = watching();
    const stop = new AbortController();
    void seen.then(() => stop.abort());
    expect((await db.run(flow, { log, signal: stop.signal })).status).toBe("stopped");
    db.connections.db.waitSeconds = 0;
    expect((await db.run(loading([{ table: db.table }]))).error.message).toMatch(/^Waited 0 s for another run/);
    expect((await finish()).status).toBe("success");
  });

  test("a job keeps a table from its Truncate to its end, and its own branches take turns inside", async () => {
    const db = await withTables(type);
    const file = saveFlow(db, "load.transform.yaml", loading([{ ...upsert, table: db.table, commitRows: 1 }]));
    const entries = [{ type: "truncate-tables", connection: "db", tables: [db.table] }];
    entries.push({ type: "wait-for-file", file: "go", checkSeconds: 0.02, parallel: true }, { file }, { file });
    const hops = [
      ["Start", "a"],
      ["a", "b"],
      ["b", "c"],
      ["b", "d"],
    ].map(([from, to]) => ({ from, to }));
    const [first, second] = [watching(/^Emptied/), watching()];
    const job = runEntries(db, entries, { hops, onLog: first.onLog });
    await first.seen;
    const append = db.run(loading([{ table: db.table }], 1), { log: second.log });
    await second.seen;
    writeFiles(db.folder, { go: "" });
    expect([(await job).error, (await append).error, await db.count()]).toEqual([undefined, undefined, 5]);
  });

  test("of two jobs that each wait for the other's table, one gives up", async () => {
    const db = await withTables(type);
    const emptying = (table) => ({ type: "sql", connection: "db", sql: `DELETE FROM ${table}` });
    const wait = { type: "wait-for-file", file: "go", checkSeconds: 0.02 };
    const watches = [watching(/^Succeeded/), watching(/^Succeeded/)];
    const orders = [
      [db.table, db.other],
      [db.other, db.table],
    ];
    const jobs = orders.map(([one, other], at) => {
      const onLog = (line) => line.step === "a" && watches[at].onLog(line);
      return runEntries(db, [emptying(one), wait, emptying(other)], { onLog, name: `job-${at}` });
    });
    await Promise.all(watches.map(({ seen }) => seen));
    writeFiles(db.folder, { go: "" });
    const errors = (await Promise.all(jobs)).flatMap(({ error }) => error ?? []);
    expect(errors).toEqual([expect.stringContaining("waits for a table that this one has")]);
  });
});

onDatabases(
  (type) => {
    test("appends wait neither for each other, nor for a writer of another table", async () => {
      const db = await withTables(type, { waitSeconds: 0 });
      const finish = await heldRun(db, loading([{ table: db.table }]));
      const { error } = await db.run(loading([{ table: db.table }, { ...replace, table: db.other }]));
      expect((await db.run(loading([{ ...upsert, table: db.table }]))).error.message).toMatch(/^Waited/);
      expect([error, (await finish()).error, await db.count()]).toEqual([undefined, undefined, 8]);
    });

    test("two connections of a run, and a flow inside it, have its turn", async () => {
      const db = await testDatabase(type, { waitSeconds: 0 });
      db.connections.second = { ...db.connections.db, tls: "off" };
      const append = { table: db.table, createTable: true, commitRows: 1 };
      const file = saveFlow(db, "child.transform.yaml", loading([{ ...upsert, table: db.table }], 6));
      const flow = loading([
        append,
        { ...append, connection: "second" },
        { type: "run-flow", file, waitFor: ["a", "b"] },
      ]);
      expect((await db.run(flow)).error).toBeUndefined();
      expect(await db.sql(`SELECT count(*) FROM ${db.table}`)).toEqual([[10]]);
    });

    test("runs take turns at tables that their rows name", async () => {
      const db = await withTables(type);
      const flow = loading([{ ...replace, tablePer: "value", tableField: "name" }]);
      const feeds = (...names) => ({
        Rows: { fields: { n: "integer", name: "text" }, rows: names.map((name) => [1, name]) },
      });
      const finish = await heldRun(db, flow, { batchRows: 1, feeds: feeds(db.table, db.other) });
      const { seen, log } = watching();
      const later = db.run(flow, { batchRows: 1, log, feeds: feeds(db.other, db.table) });
      await seen;
      expect([(await finish()).error, (await later).error]).toEqual([undefined, undefined]);
      expect([await db.count(), await db.count(db.other)]).toEqual([1, 1]);
    });
  },
  ["postgres", "mysql"],
);

onDatabases(() => {
  test("a run that waits for rows which it has locked itself says so", async () => {
    const db = await withTables("postgres", { silenceSeconds: 0.05 });
    db.connections.second = { ...db.connections.db, tls: "off" };
    await db.sql(`INSERT INTO ${db.table} VALUES (1)`);
    const flow = loading([
      { ...replace, table: db.table },
      { ...replace, table: db.table, connection: "second" },
    ]);
    expect((await db.run(flow)).error.message).toMatch(/waits for a lock that this run holds through its connection/);
    expect(await db.count()).toBe(1);
  });
}, ["postgres"]);

test("a Samovar that a job starts as a program has the job's turn", async () => {
  const db = await withTables("sqlite", { waitSeconds: 0 });
  const file = saveFlow(db, "load.transform.yaml", loading([{ table: db.table }]));
  const shell = { type: "shell", program: process.execPath, arguments: [commandLine, "run", file] };
  const { error } = await runEntries(db, [{ type: "truncate-tables", connection: "db", tables: [db.table] }, shell]);
  expect([error, await db.count()]).toEqual([undefined, 4]);
});

test("SQLite: a run waits for another program's lock, without stopping the thread", async () => {
  const db = await withTables("sqlite");
  const { seen, log } = watching();
  const { running } = await db.connected(async (database) => {
    await database.execute("BEGIN EXCLUSIVE");
    const running = db.run(loading([{ table: db.table }]), { log });
    expect(await seen).toContain("locked by another program");
    return { running };
  });
  expect([(await running).error, await db.count()]).toEqual([undefined, 4]);
});

test.for([
  ['TRUNCATE TABLE a, "b c".d', ["a empties", '"b c".d empties']],
  ["drop table if exists a; delete /* all */ from b", ["a empties", "b empties"]],
  ["DELETE FROM a WHERE b = 'x; TRUNCATE c'", ["a changes"]],
  ["INSERT INTO a VALUES ('DELETE FROM b')", []],
])("the tables that %s removes rows from", ([script, tables]) => {
  const writes = scriptWrites([script], builtInDatabase("postgres").dialect.syntax, "db", undefined);
  expect(writes.map(({ table, how }) => `${table} ${how}`)).toEqual(tables);
});
