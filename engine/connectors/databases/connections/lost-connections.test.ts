import { expect, test } from "vitest";
import { onDatabases, testDatabase } from "../../../testing/databases.ts";
import { faultyNetwork } from "../../../testing/faulty-network.ts";
import { loading, runEntries, saveFlow } from "../../../testing/overlapping-runs.ts";
import { ownHome } from "../../../testing/runs.ts";
import { runStore } from "../../../storage/history/store.ts";

const retry = { attempts: 2, delaySeconds: 0 };

/** A table, and a database whose runs reach it through a faulty network. */
async function through(type, onData) {
  const direct = await testDatabase(type);
  await direct.sql(`CREATE TABLE ${direct.table} (n integer)`);
  const port = await faultyNetwork(direct.variables.DB_PORT, onData);
  const db = await testDatabase(type, { port, tls: "off", silenceSeconds: 0.1 });
  const count = async () => (await direct.sql(`SELECT count(*) FROM ${direct.table}`))[0][0];
  return { ...db, table: direct.table, count };
}

/** Loses the first message that has these words, or its answer. */
function losing(words, what, how = (link) => link.cut()) {
  let chosen;
  return (bytes, link, fromClient) => {
    if (!chosen && fromClient && words.test(bytes.toString("latin1"))) chosen = link;
    if (link !== chosen || (what === "answer" && fromClient)) return true;
    how(link);
    return false;
  };
}
const COMMIT = /COMMIT[;\0]/;
const silence = (link) => (link.silent = true);
const loadOf = (db, more) => ({
  file: saveFlow(db, "load.transform.yaml", loading([{ table: db.table, ...more }])),
  retry,
});

onDatabases(() => {
  test.for([
    ["cut", undefined],
    ["silent", silence],
  ])("a commit whose answer is %s is confirmed, and the run succeeds", async ([, how]) => {
    const db = await through("postgres", losing(COMMIT, "answer", how));
    const { status, log } = await runEntries(db, [loadOf(db)]);
    expect([status, await db.count()]).toEqual(["success", 4]);
    expect(log).toContain("The server confirms that it had committed");
  });

  test("a commit that never arrives is undone, and may be retried", async () => {
    const db = await through("postgres", losing(COMMIT, "message", silence));
    const { status, log } = await runEntries(db, [loadOf(db, { existingRows: "replace" })]);
    expect([status, await db.count()]).toEqual(["success", 4]);
    expect(log).toMatch(/has undone the changes[^]*Nothing was committed[^]*Trying again/);
  });

  test("the rejected rows of an undone attempt count once", async () => {
    ownHome();
    const db = await through("postgres", losing(COMMIT, "message"));
    await db.sql(`ALTER TABLE ${db.table} ADD CHECK (n <> 2)`);
    const flow = loading([{ table: db.table }]);
    flow.steps[1].onError = "set-aside";
    const { log } = await runEntries(db, [{ file: saveFlow(db, "load.transform.yaml", flow), retry }]);
    expect(log).toContain("Trying again");
    const job = await runStore.find();
    const listed = (await runStore.rejectedRowsUnder(job.id)).flatMap((stored) => stored.causes());
    expect([job.rejectedRows, job.setAside, listed.length]).toEqual([1, 1, 1]);
  });

  test("rows that a commit size has kept are inserted again only if the entry says so", async () => {
    for (const [afterCommit, expected] of [
      [false, ["failure", 2]],
      [true, ["success", 6]],
    ]) {
      const db = await through("postgres", losing(COMMIT, "answer"));
      const { status, log } = await runEntries(db, [
        { ...loadOf(db, { commitRows: 2 }), retry: { ...retry, afterCommit } },
      ]);
      expect([status, await db.count()]).toEqual(expected);
      expect(log).toContain("Already committed, and kept: 2 rows");
    }
  });

  test("a server that cannot be asked leaves the outcome unknown", async () => {
    let isDown = false;
    const lose = losing(COMMIT, "answer", (link) => ((isDown = true), link.cut()));
    const db = await through("postgres", (...data) => (isDown ? (data[1].cut(), false) : lose(...data)));
    const { unknownCommit, committed, log } = await db.run(loading([{ table: db.table }]));
    expect([unknownCommit, committed]).toEqual([`4 rows of table ${db.table} in "db"`, true]);
    expect(log).not.toContain("Nothing was committed");
  });
}, ["postgres"]);

onDatabases(() => {
  test("an unknown commit is not repeated by a retry, a loop or a checkpoint", async () => {
    ownHome();
    const db = await through("mysql", losing(COMMIT, "answer"));
    const entries = [{ type: "sql", connection: "db", sql: "SELECT 1", checkpoint: true }, loadOf(db)];
    const hops = [
      { from: "Start", to: "a" },
      { from: "a", to: "b" },
    ];
    hops.push({ from: "b", to: "c", output: "failure" }, { from: "c", to: "b" });
    entries.push({ type: "sql", connection: "db", sql: "SELECT 2" });
    const { status, log } = await runEntries(db, entries, { hops });
    expect(log).toMatch(/Outcome unknown after[^]*Not tried again[^]*It is not run again[^]*Outcome unknown after/);
    expect((await runEntries(db, entries, { hops })).error).toMatch(/it is unknown whether this was committed: 4 rows/);
    expect([status, await db.count()]).toEqual(["failure", 4]);
    expect((await runEntries(db, entries, { hops, resume: true })).error).toBeUndefined();
  });
}, ["mysql"]);

onDatabases(
  (type) => {
    test("a statement that commits by itself and is not answered fails its job, even past a failure hop", async () => {
      const db = await through(type, losing(/INSERT/, "answer"));
      const sql = { type: "sql", connection: "db", sql: `INSERT INTO ${db.table} VALUES (1)`, retry };
      const hops = [
        { from: "Start", to: "a" },
        { from: "a", to: "b", output: "failure" },
      ];
      const { error } = await runEntries(db, [sql, { ...sql, sql: "SELECT 1" }], { hops });
      expect([error, await db.count()]).toEqual([
        expect.stringContaining("It is unknown whether it was carried out"),
        1,
      ]);
    });

    test("a connection that is lost before its commit has committed nothing, and may be retried", async () => {
      const db = await through(type, losing(/COPY|LOAD DATA/, "message"));
      expect([(await runEntries(db, [loadOf(db)])).status, await db.count()]).toEqual(["success", 4]);
    });

    test("a connection that goes silent in the middle of its rows fails the run", async () => {
      const sql = "SELECT repeat('y', 5000) AS a";
      const db = await through(type, (bytes, link) => !bytes.includes("yyyy") || !silence(link));
      const { error, log } = await db.step("table-input", { sql });
      expect(error.message).toMatch(/was lost: it was silent for .*nothing more to send/);
      expect(log).toContain("WARNING");
    });

    test("a slow query is not cut off", async () => {
      const db = await testDatabase(type, { silenceSeconds: 0.05 });
      const sql = type === "mysql" ? "SELECT SLEEP(1) AS a" : "SELECT pg_sleep(1)::text AS a";
      expect((await db.step("table-input", { sql })).error).toBeUndefined();
    });
  },
  ["postgres", "mysql"],
);

onDatabases(() => {
  test("a server that stops answering everyone fails the run", async () => {
    let isFrozen = false;
    const db = await through("postgres", (bytes) => !(isFrozen ||= bytes.includes("COPY")));
    const { error } = await db.run(loading([{ table: db.table }]));
    isFrozen = false;
    expect(error.message).toMatch(/does not answer a new connection/);
  });
}, ["postgres"]);
