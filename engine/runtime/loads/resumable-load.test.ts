import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, describe, expect, test } from "vitest";
import { loadFlow } from "../../app/flows/load-flow.ts";
import { mayGoOnElsewhere } from "../../app/runs/going-on.ts";
import { runFlow } from "../../app/runs/run-flow.ts";
import { retryOptions } from "../../app/rejects/retry.ts";
import { batchFromJson } from "../../data/json.ts";
import { Marker, rowsToMarker } from "../../sdk/markers.ts";
import { runStore } from "../../storage/history/store.ts";
import { testStep } from "../../testing/test-steps.ts";
import { onDatabases, testDatabase } from "../../testing/databases.ts";
import { canStart } from "../../testing/servers.mjs";
import { start } from "../../testing/faults.ts";
import { faultyNetwork } from "../../testing/faulty-network.ts";
import { runStep, runTestFlow } from "../../testing/run.ts";
import { ownHome } from "../../testing/runs.ts";
import { writeFiles } from "../../testing/scratch.ts";
import { Debugger } from "../debugging/debugger.ts";

beforeEach(() => void ownHome());

function seeded(seed = Number(process.env.SAMOVAR_TEST_SEED ?? 1)) {
  return (below: number) => (seed = (seed * 48_271) % 2_147_483_647) % below;
}

const range = (count: number, first = 1) => Array.from({ length: count }, (_, at) => first + at);
const isBad = (id: number) => id % 37 === 0;
const csv = (ids: number[]) => `id,note\n${ids.map((id) => `${isBad(id) ? "x" : ""}${id},"a\n${id}"\n`).join("")}`;
const fromFiles = (file = "in/*.csv") => ({
  type: "text-file-input",
  file,
  fields: [{ name: "id", type: "integer" }, { name: "note" }],
  onError: "set-aside",
});

/** Steps by name, and hops as in `Read > Load`. A project with the database `db`, and the SQLite file `other`. */
async function loadOf(type: string, define: (table: string) => object, hops: (string | object)[], files = {}) {
  const db = await testDatabase(type);
  const { folder, table } = db;
  const connections = { ...db.connections, other: { type: "sqlite", file: "other.sqlite" } };
  const file = join(folder, "load.transform.yaml");
  const steps = define(table);
  const save = () =>
    writeFileSync(
      file,
      JSON.stringify({
        samovar: 1,
        resumable: true,
        steps: Object.entries(steps).map(([name, step]) => ({ name, ...step })),
        hops: hops.map((hop) =>
          typeof hop === "string" ? { from: hop.split(" > ")[0], to: hop.split(" > ")[1] } : hop,
        ),
      }),
    );
  writeFiles(folder, { "samovar.yaml": JSON.stringify({ samovar: 1, connections }), ...files });
  save();
  async function run(options = {}) {
    const variables = { ...db.variables, ...options.variables };
    const { result, record } = await runFlow(await loadFlow(file), { batchRows: 16, ...options, variables });
    return { ...result, record, error: record.error?.message };
  }
  /** Fails just before the commit with this number. */
  function failAt(commit: number, options = {}) {
    return run({ ...options, beforeCommit: () => (--commit === 0 ? Promise.reject(new Error("fault")) : undefined) });
  }
  const ids = async (from = table) => (await db.sql(`SELECT id FROM ${from} ORDER BY id`)).flat();
  async function otherIds() {
    const read = { name: "Read", type: "table-input", connection: "other", sql: "SELECT id FROM copy ORDER BY id" };
    return (await runTestFlow(JSON.stringify({ samovar: 1, steps: [read] }), { folder })).rows("Read").flat();
  }
  return { db, folder, file, table, steps, save, run, failAt, ids, otherIds };
}

const into = (table: string, more = {}) => ({
  type: "table-output",
  connection: "db",
  table,
  createTable: true,
  commitRows: 10,
  ...more,
});

const plainLoad = (more = {}, source = fromFiles()) =>
  loadOf("sqlite", (table) => ({ Read: source, Load: into(table, more) }), ["Read > Load"], {
    "in/a.csv": csv(range(36)),
  });

/** Two files go to a table and on to another database, and their bad rows to a file. */
const branchingLoad = (type: string, rows: number) =>
  loadOf(
    type,
    (table) => ({
      Read: { ...fromFiles(), onError: undefined },
      Number: { type: "sequence", field: "n" },
      Load: into(table),
      Copy: into("copy", { connection: "other" }),
      Bad: { type: "text-file-output", file: "bad.csv", append: true, fields: [{ name: "id" }] },
    }),
    ["Read > Number", "Number > Load", "Load > Copy", { from: "Read", output: "rejected", to: "Bad" }],
    { "in/a.csv": csv(range(205)), "in/b.csv": "id,note\n", "in/c.csv": csv(range(rows - 205, 206)) },
  );

async function expectEachRowOnce(load, rows: number) {
  const good = range(rows).filter((id) => !isBad(id));
  expect(await load.db.sql(`SELECT id, n, note FROM ${load.table} ORDER BY id`)).toEqual(
    good.map((id, at) => [id, at + 1, `a\n${id}`]),
  );
  expect(await load.otherIds()).toEqual(good);
  const bad = range(rows).filter(isBad);
  expect(readFileSync(join(load.folder, "bad.csv"), "utf8")).toBe(`id\n${bad.map((id) => `x${id}\n`).join("")}`);
}

/** A run that fails before a commit, or is stopped at once after one, some commits in. */
function faultyRun(load, random: (below: number) => number) {
  if (random(2) === 0) return load.failAt(1 + random(5));
  const abort = new AbortController();
  let commits = 1 + random(5);
  const onLog = ({ message }) => message.startsWith("Committed") && --commits === 0 && abort.abort();
  return load.run({ logLevel: "detailed", onLog, signal: abort.signal, batchRows: [7, 16][random(2)] });
}

describe("every row lands once", { timeout: 120_000 }, () => {
  test("after 100 faults between the commits of two databases and a file", async () => {
    const load = await branchingLoad("sqlite", 1500);
    const random = seeded();
    for (let fault = 0; fault < 100; fault++)
      expect((await faultyRun(load, random)).error ?? "fault").toMatch(/fault$/);
    expect(await load.run()).toMatchObject({ status: "success", log: expect.stringContaining("Resuming after") });
    await expectEachRowOnce(load, 1500);
  });

  test.for([
    ["json", "a.jsonl"],
    ["parquet", "a.parquet"],
  ])("of a %s file in pieces, also where other columns cut it in other places", async ([kind, file]) => {
    const source = {
      type: `${kind}-input`,
      file,
      fields: [
        { name: "id", type: "integer" },
        { name: "long", type: "text" },
      ],
    };
    const load = await loadOf(
      "sqlite",
      (table) => ({ Read: source, Id: { type: "select-fields", fields: [{ field: "id" }] }, Load: into(table) }),
      ["Read > Id", "Id > Load"],
    );
    const rows = range(150).map((id) => [id, String(id).padEnd(kind === "json" ? 20 : 2 ** 18)]);
    const input = { fields: { id: "integer", long: "text" }, rows };
    await runStep(`${kind}-output`, { file }, { input, folder: load.folder });
    for (const commit of [7, 5]) expect((await load.failAt(commit)).error).toMatch(/fault$/);
    source.fields.pop();
    load.save();
    expect(await load.run({ resume: true })).toMatchObject({
      status: "success",
      log: expect.stringContaining("Resuming after"),
    });
    expect(await load.ids()).toEqual(range(150));
  });

  test("of two queries, one of them by a key that repeats, after 40 faults", async () => {
    const query = (sql, key) => ({ type: "table-input", connection: "db", sql, key });
    const load = await loadOf(
      "sqlite",
      (table) => ({
        Low: query("SELECT * FROM source WHERE id <= 150"),
        High: query("SELECT * FROM source WHERE id > 150 -- the rest", ["word", "day"]),
        Load: into(table, { existingRows: "replace" }),
        Copy: into("copy", { connection: "other" }),
      }),
      ["Low > Load", "High > Load", "High > Copy"],
    );
    const rows = range(900).map(
      (id) => `(${id}, '${id % 2 ? "it''s" : "IT''S"} ${id % 7}', '2024-02-${10 + (id % 19)}')`,
    );
    await load.db.sql(
      "CREATE TABLE source (id INTEGER PRIMARY KEY, word TEXT COLLATE NOCASE, day DATE)",
      `INSERT INTO source VALUES ${rows.join()}`,
    );
    const random = seeded();
    for (let fault = 0; fault < 40; fault++) expect((await faultyRun(load, random)).error ?? "fault").toMatch(/fault$/);
    expect((await load.run()).error).toBeUndefined();
    expect([await load.ids(), await load.otherIds()]).toEqual([range(900), range(750, 151)]);
  });

  onDatabases(
    (type) => {
      test("after 30 cut connections, half of them at a commit", async () => {
        const load = await loadOf(
          type,
          (table) => ({
            Read: { type: "table-input", connection: "db", sql: `SELECT * FROM ${table}_in` },
            Load: into(table),
          }),
          ["Read > Load"],
        );
        const rows = range(1500).map((id) => `(${id}, '2024-01-01 00:00:00.${String(id).padStart(6, "0")}')`);
        const time = type === "mysql" ? "DATETIME(6)" : "TIMESTAMP";
        await load.db.sql(
          `CREATE TABLE ${load.table}_in (id INT, moment ${time}, PRIMARY KEY (moment, id))`,
          `INSERT INTO ${load.table}_in VALUES ${rows.join()}`,
        );
        const random = seeded();
        let fault: { onlyCommits: boolean; left: number; losesAnswer: boolean } | undefined;
        const port = await faultyNetwork(load.db.variables.DB_PORT, (bytes, link, fromClient) => {
          if (link.isDoomed) return (link.cut(), false);
          const counts = fromClient && (fault?.onlyCommits ? bytes.includes("COMMIT") : fault);
          if (!counts || fault.left-- !== 0) return true;
          if (fault.losesAnswer) return (link.isDoomed = true);
          return (link.cut(), false);
        });
        // The proxy could not find a commit in encrypted bytes.
        const project = join(load.folder, "samovar.yaml");
        writeFileSync(project, readFileSync(project, "utf8").replace('"host"', '"tls":"off","host"'));
        const variables = { DB_PORT: String(port) };
        for (let cuts = 0; cuts < 30; cuts++) {
          const onlyCommits = cuts % 2 === 0;
          fault = { onlyCommits, left: random(onlyCommits ? 3 : 70), losesAnswer: random(2) === 0 };
          // A run may outlive the loss of a connection that it has finished with.
          const { status, error, record } = await load.failAt(5, { variables });
          expect([status, record.unknownCommit]).toEqual(["failure", undefined]);
          expect(error).not.toMatch(/not resumed|Look in the database/);
        }
        fault = undefined;
        expect(await load.run()).toMatchObject({ status: "success", log: expect.stringContaining("Resuming after") });
        expect(await load.ids()).toEqual(range(1500));
        await load.db.sql(`DROP TABLE ${load.table}_in`);
      });
    },
    ["postgres", "mysql"],
  );

  test("after kills of the process", async () => {
    const load = await branchingLoad("sqlite", 600);
    const random = seeded();
    for (let kill = 0; kill < 4; kill++) {
      const running = start(["run", load.file, "--log-level", "detailed"], load.folder);
      const commits = 1 + random(12);
      running.child.stderr.on(
        "data",
        () => running.printed.split("Committed").length > commits && running.child.kill("SIGKILL"),
      );
      if ((await running.ended)[0] === 0) return expectEachRowOnce(load, 600);
    }
    expect((await load.run()).status).toBe("success");
    await expectEachRowOnce(load, 600);
  });

  test("when threads read the pieces of a file", async () => {
    const load = await branchingLoad("sqlite", 400);
    const text = readFileSync(load.file, "utf8");
    const options = { folder: load.folder, batchRows: 4, alwaysThreaded: true };
    let commits = 50;
    await runTestFlow(text, {
      ...options,
      beforeCommit: () => (--commits > 0 ? undefined : Promise.reject(new Error("fault"))),
    });
    const { log, status } = await runTestFlow(text, options);
    expect([status, log]).toEqual(["success", expect.stringMatching(/Resuming after[^]*threads/)]);
    await expectEachRowOnce(load, 400);
  });
});

describe("an unfinished load", () => {
  const refusal = (reason: string) => expect.stringContaining(`is not resumed, as ${reason}`);

  test("leaves no record once it has finished, so the next run is a new load", async () => {
    const load = await plainLoad();
    const { record, log } = await load.failAt(3);
    expect([log, await load.ids()]).toEqual([expect.stringContaining("goes on from the last commit"), range(20)]);
    const { flow } = await loadFlow(load.file);
    expect([flow, { ...flow, resumable: false }].map((each) => mayGoOnElsewhere(each, record))).toEqual([true, false]);
    await load.run();
    expect([await load.ids(), await load.db.sql("SELECT * FROM samovar_state")]).toEqual([range(36), []]);
    await load.run();
    expect(await load.ids()).toHaveLength(72);
  });

  test("that was killed after its last commit loads nothing more", async () => {
    const load = await plainLoad();
    await load.failAt(5);
    expect([(await load.run()).log, await load.ids()]).toEqual([
      expect.stringContaining("none is loaded now"),
      range(36),
    ]);
  });

  test("is refused if its file has changed, and goes on by the count of rows if told to", async () => {
    const load = await plainLoad();
    await load.failAt(2);
    appendFileSync(join(load.folder, "in/a.csv"), "38,late\n");
    expect([(await load.run()).error, await load.ids()]).toEqual([refusal("a.csv has changed"), range(10)]);
    await load.run({ resume: true });
    expect(await load.ids()).toEqual([...range(36), 38]);
  });

  test("is refused if its flow has changed, other than in its commit size", async () => {
    const load = await plainLoad({ existingRows: "truncate" });
    await load.failAt(2);
    load.steps.Load.commitRows = 7;
    load.save();
    await load.failAt(2);
    expect(await load.ids()).toEqual(range(17));
    load.steps.Read.fields[1].trim = "both";
    load.save();
    expect((await load.run()).error).toEqual(refusal("the flow has changed"));
    await load.run({ fromStart: true });
    expect(await load.ids()).toEqual(range(36));
  });

  test("waits for its own values while another day's file is loaded", async () => {
    const load = await plainLoad({}, fromFiles("in/${DAY}.csv"));
    writeFiles(load.folder, { "in/b.csv": csv([100]) });
    await load.failAt(2, { variables: { DAY: "a" } });
    expect((await load.run({ variables: { DAY: "b" } })).log).toContain("other values stopped after 10 rows");
    await load.run({ variables: { DAY: "a" } });
    expect(await load.ids()).toEqual([...range(36), 100]);
  });

  test("is refused if its query's connection leads to another database", async () => {
    const load = await plainLoad({}, { type: "table-input", connection: "other", sql: "SELECT 1 AS id", key: ["id"] });
    writeFiles(load.folder, { "other.sqlite": "", "third.sqlite": "" });
    await load.failAt(2);
    const project = join(load.folder, "samovar.yaml");
    writeFileSync(project, readFileSync(project, "utf8").replace("other.sqlite", "third.sqlite"));
    expect((await load.run()).error).toEqual(refusal("a variable or connection of the flow has changed"));
  });

  test("is refused if its table has been emptied", async () => {
    const load = await plainLoad();
    await load.failAt(2);
    await load.db.sql(`DELETE FROM ${load.table}`);
    expect((await load.run()).error).toEqual(refusal(`the table ${load.table} is empty`));
  });

  test("is refused if its query has other rows before the last key, and fails on a null key", async () => {
    const load = await plainLoad(
      {},
      { type: "table-input", connection: "db", sql: "SELECT id FROM source", key: ["id"] },
    );
    await load.db.sql("CREATE TABLE source (id INT)", `INSERT INTO source VALUES (${range(30, 2).join("),(")})`);
    await load.failAt(2);
    await load.db.sql("INSERT INTO source VALUES (1)");
    for (const resume of [undefined, true])
      expect((await load.run({ resume })).error).toContain(
        "10 rows up to the key 11, and now gives 11 rows. You can start",
      );
    await load.db.sql("UPDATE source SET id = NULL WHERE id = 1");
    expect((await load.run({ resume: true })).error).toContain("A row has no id");
  });

  test("hands the rows that it set aside to the run that finishes it, where they can be retried", async () => {
    const load = await plainLoad();
    writeFiles(load.folder, { "in/a.csv": csv(range(40)), "in/b.csv": csv(range(80, 41)) });
    await load.failAt(8);
    await load.failAt(2);
    const { record, rejected } = await load.run();
    const stored = await runStore.rejectedRows(record.id);
    const rows = stored.page(0, 0, 9).map(({ origin, values }) => `${origin.label} ${origin.position} ${values[0]}`);
    expect([rejected, rows.toSorted()]).toEqual([3, ["a.csv 74 x37", "b.csv 142 x111", "b.csv 68 x74"]]);
    for (const { id, values } of stored.page(0, 0, 9)) stored.edit(id, 0, values[0].slice(1));
    await load.run(
      await retryOptions({ run: record.id, step: "Read", after: record.id }, await runStore.flowOf(record.id), {}),
    );
    expect(await load.ids()).toEqual(range(120));
  });

  test("goes on with a source of pages, which stops only between two of them", async () => {
    const open = ({ start: from }) => ({
      *read() {
        let { rows, position: page } = from.from ?? { rows: 0, position: 0 };
        for (let due = rows + rowsToMarker(from, rows); page < 5;) {
          yield batchFromJson(
            range(7, rows + 1).map((id) => [id]),
            fields,
          );
          rows += 7;
          if (++page < 5 && rows < due) continue;
          yield new Marker({ rows, position: page, isLast: page === 5 });
          due = rows + from.commitRows;
        }
      },
    });
    const fields = [{ name: "id", type: "integer" }];
    const load = await plainLoad(
      {},
      { type: testStep({ kind: "source", fields, givesMarkers: true, open }, { inputs: [] }).type },
    );
    await load.failAt(2);
    expect(await load.ids()).toEqual(range(14));
    await load.run();
    expect(await load.ids()).toEqual(range(35));
  });

  test("goes on under the debugger, and reads its lookups whole", async () => {
    const load = await loadOf(
      "sqlite",
      (table) => ({
        Read: fromFiles(),
        Names: { type: "text-file-input", file: "names.csv" },
        Look: { type: "lookup", keys: [{ field: "id", lookup: "code" }], values: [{ field: "name" }] },
        Load: into(table),
      }),
      ["Read > Look", { from: "Names", to: "Look", input: "lookup" }, "Look > Load"],
      {
        "in/a.csv": csv(range(36)),
        "names.csv": `code,name\n${range(36)
          .toReversed()
          .map((id) => `${id},n${id}\n`)
          .join("")}`,
      },
    );
    await load.failAt(2);
    const variant = new Debugger({ breakpoints: [], pauseOnFailure: true }, () => {});
    await runTestFlow(readFileSync(load.file, "utf8"), { folder: load.folder, threads: 1, variant });
    expect((await load.db.sql(`SELECT name FROM ${load.table}`)).flat()).toEqual(range(36).map((id) => `n${id}`));
  });

  test("counts the failing rows of all its runs towards a limit", async () => {
    const load = await plainLoad({}, { ...fromFiles(), errorLimit: { rows: 1 } });
    writeFiles(load.folder, { "in/a.csv": csv(range(80)) });
    await load.failAt(6);
    expect((await load.run()).error).toContain("2 rows failed, more than the limit of 1");
  });
});

test.for([
  [{ type: "sort", by: [{ field: "id" }] }, "works on all rows together"],
  [{ type: "text-file-output", file: "out.csv" }, "writes files whole"],
  [{ type: "sequence", field: "n", restartWhen: ["id"] }, "numbers rows in their order"],
  [into("t", { copies: 2 }), "has copies"],
])("Problems names a step that cannot be resumed: %j", async ([step, reason]) => {
  const hops = ["Read > Step", "Step > Load"];
  const load = await loadOf("sqlite", (table) => ({ Read: fromFiles(), Step: step, Load: into(table) }), hops);
  const { problems, started } = await runTestFlow(readFileSync(load.file, "utf8"), { folder: load.folder });
  expect([started, problems]).toMatchObject([false, [{ step: "Step", message: expect.stringContaining(reason) }]]);
});

test.runIf(canStart("postgres"))(
  "a run that finds a load finished succeeds, though the run that finished it then removes the record",
  async () => {
    const steps = (table: string) => ({
      Read: fromFiles(),
      Load: { type: "table-output", connection: "db", table, createTable: true },
    });
    const load = await loadOf("postgres", steps, ["Read > Load"], { "in/a.csv": csv(range(5)) });
    await load.failAt(2);
    const { error, log } = await load.run({ beforeCommit: () => load.db.sql("DELETE FROM samovar_state") });
    expect([error, log, await load.ids()]).toEqual([
      undefined,
      expect.stringContaining("none is loaded now"),
      range(5),
    ]);
  },
);
