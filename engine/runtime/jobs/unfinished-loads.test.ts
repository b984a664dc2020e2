import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, describe, expect, test } from "vitest";
import { loadFlow } from "../../app/flows/load-flow.ts";
import { runFlow } from "../../app/runs/run-flow.ts";
import { checkpoint, fail, jobOf, leaveRows, setStage, stage } from "../../testing/acted-jobs.mjs";
import { failOnce, flow, sql, toTable, transformation, withTable } from "../../testing/loading-jobs.mjs";
import { ownHome } from "../../testing/runs.ts";

beforeEach(() => {
  ownHome();
  setStage();
});

const read = 'type: text-file-input, file: "in/*.csv", fields: [{ name: n, type: integer }]';
const Load = flow("load.transform.yaml");
const Clear = { type: "move-files", settings: { file: "in/*.csv", to: "done" } };
const day = (DAY, more) => ({ parameters: { DAY }, ...more });

function loading(entries, chain, load = transformation(read, toTable), rows = "1\n") {
  const job = `${jobOf({ Load, Clear, ...entries }, chain)}parameters: { DAY: { default: a } }\n`;
  const run = withTable(job, { "in/a.csv": `n\n${rows}`, "load.transform.yaml": load });
  const path = (name) => join(run.folder, name);
  return Object.assign(run, {
    deliver: (name = "b", text = "2\n") => writeFileSync(path(`in/${name}.csv`), `n\n${text}`),
    archived: () => (existsSync(path("done")) ? readdirSync(path("done")) : []),
  });
}

describe("a job with no checkpoints that has failed after its load", () => {
  test("does not load the same file again, however often it is run, until it is told to", async () => {
    const run = loading({}, "Start > Load > Gate > Clear");
    failOnce("Gate");
    await run();
    run.deliver();
    for (const values of [{}, {}, day("b")])
      expect([(await run(values)).error?.message, run.rows()]).toEqual([expect.stringContaining("(from a.csv)"), [1]]);
    expect([(await run({ fromStart: true })).status, run.rows()]).toEqual(["success", [1, 1, 2]]);
  });

  test("goes on with new files once the old one is archived", async () => {
    const run = loading({}, "Start > Load > Gate > Clear");
    failOnce("Gate");
    await run();
    run.deliver();
    await run({ fromEntry: "Clear" });
    expect([(await run()).status, run.rows(), run.archived()]).toEqual(["success", [1, 2], ["a.csv", "b.csv"]]);
  });

  test("runs again if it first empties the table", async () => {
    const run = loading({ Undo: sql("DELETE FROM t") }, "Start > Undo > Load > Gate > Clear");
    failOnce("Gate");
    await run();
    expect([(await run()).status, run.rows()]).toEqual(["success", [1]]);
  });
});

describe("a file that reaches its table through a staging table", () => {
  const staging = transformation(
    read,
    "type: table-output, connection: db, table: s, createTable: true, existingRows: replace",
  );
  const Move = sql("INSERT INTO t SELECT n FROM s");

  test.for([
    ["no checkpoints", {}, {}],
    ["checkpoints, and other values", checkpoint, day("b")],
  ])("is not loaded twice by a job with %s", async ([, mark, values]) => {
    const run = loading(
      { Load: { ...Load, ...mark }, Move: { ...Move, ...mark } },
      "Start > Load > Early > Move > Gate > Clear",
      staging,
    );
    for (const entry of ["Early", "Gate"]) {
      failOnce(entry);
      await run();
    }
    expect([(await run(values)).error?.message, run.rows()]).toEqual([expect.stringContaining("(from a.csv)"), [1]]);
    run.deliver("a", "22\n");
    expect([(await run(day("c"))).status, run.rows()]).toEqual(["success", [1, 22]]);
  });

  test("is not archived by a run that passes over the move", async () => {
    const run = loading({ Move }, "Start > Load > Gate > Move > Clear", staging);
    failOnce("Gate");
    await run();
    expect([(await run({ fromEntry: "Clear" })).status, run.archived()]).toEqual(["success", []]);
    await run({ fromEntry: "Move" });
    expect([run.rows(), run.archived()]).toEqual([[1], ["a.csv"]]);
  });
});

describe("a run from the entry that archives", () => {
  test("leaves files that no run has loaded", async () => {
    const run = loading({}, "Start > Load > Clear");
    expect([(await run({ fromEntry: "Clear" })).log, run.archived()]).toEqual([
      expect.stringContaining("a.csv is left"),
      [],
    ]);
  });

  test("leaves a file that was loaded only in part", async () => {
    const run = loading({}, "Start > Load > Clear", transformation(read, `${toTable}, commitRows: 1`), "1\n-2\n");
    await run();
    await run({ fromEntry: "Clear" });
    expect([run.rows(), run.archived()]).toEqual([[1], []]);
  });
});

describe("a checkpoint's load that has committed", () => {
  /** Ends the run after the load's commit and before its checkpoint. */
  function killed(run) {
    stage.acts.Before = ({ environment }) =>
      void environment.commits.root.listeners.push(({ state, place }) =>
        state === "committed" && place[0] === "Load" ? fail() : undefined,
      );
    return run().finally(() => delete stage.acts.Before);
  }

  test.for([
    ["", {}],
    [" on a thread", { timeoutSeconds: 60 }],
  ])("is not repeated%s, and only its files are archived", async ([, more]) => {
    const run = loading({ Load: { ...Load, ...checkpoint, ...more } }, "Start > Before > Load > Clear");
    expect([(await killed(run)).status, run.rows()]).toEqual(["failure", [1]]);
    failOnce("Before");
    await run();
    run.deliver();
    expect([(await run()).log, run.rows(), run.archived()]).toEqual([
      expect.stringContaining("not repeated"),
      [1],
      ["a.csv"],
    ]);
    expect([(await run()).status, run.rows(), run.query("SELECT id FROM samovar_state")]).toEqual([
      "success",
      [1, 2],
      [],
    ]);
  });

  test("still has the rows that it set aside", async () => {
    const load = transformation(`${read}, onError: set-aside`, toTable);
    const run = loading({ Load: { ...Load, ...checkpoint } }, "Start > Before > Load", load, "1\ntwo\n");
    await killed(run);
    expect([(await run()).rejected, run.rows()]).toEqual([1, [1]]);
  });

  test("is made again if its commit did not go through", async () => {
    const run = loading({ Load: { ...Load, ...checkpoint } }, "Start > Load > Clear");
    await run({ beforeCommit: fail });
    expect([(await run()).status, run.rows()]).toEqual(["success", [1]]);
  });

  test.for([
    ["DELETE FROM t", "success", [1]],
    ["DELETE FROM t WHERE n = 1", "failure", [1]],
  ])("is not taken for done after %s", async ([text, status, rows]) => {
    const run = loading({ Undo: sql(text), Load: { ...Load, ...checkpoint } }, "Start > Before > Undo > Load > Clear");
    await killed(run);
    expect([(await run()).status, run.rows()]).toEqual([status, rows]);
  });
});

describe("a checkpoint's load for each row", () => {
  const Each = {
    ...flow("load.transform.yaml", { forEachRow: true, parameters: [{ name: "N", field: "id" }] }),
    ...checkpoint,
  };
  const load = transformation('type: table-input, connection: db, sql: "SELECT ${N} AS n"', toTable);
  const refuse = "CREATE TRIGGER refuse BEFORE INSERT ON t WHEN NEW.n = 3 BEGIN SELECT RAISE(ABORT, 'no'); END";
  const list = (...ids) => void (stage.acts.Rows = leaveRows(ids.map((id) => [id])));

  test.for([
    ["", {}],
    [" on a thread", { Each: { ...Each, timeoutSeconds: 60 } }],
    [" after a delete", { Before: sql("DELETE FROM t WHERE n < 9") }],
    [" in a parallel branch", { Rows: { parallel: true } }],
  ])("goes on with the rows that it began with%s", async ([, entries]) => {
    const job = jobOf({ Each, ...entries }, "Start > Before > Rows > Each", "Rows > Other");
    const run = withTable(job, { "load.transform.yaml": load });
    list(1, 2, 3);
    run.query(refuse);
    expect([(await run()).status, run.rows()]).toEqual(["failure", [1, 2]]);
    list(2, 3, 4);
    expect([(await run()).status, run.rows()]).toEqual(["failure", [1, 2]]);
    run.query("DROP TRIGGER refuse");
    expect([(await run()).error, run.rows()]).toEqual([undefined, [1, 2, 3]]);
    expect(run.query("SELECT id FROM samovar_state")).toEqual([]);
  });

  test.for(["DELETE FROM t", "DELETE FROM t WHERE n < 9"])(
    "is not taken for done after a failure handler's %s",
    async (text) => {
      const entries = { Before: sql(text), Each, Handler: { type: "on-failure" }, Undo: sql(text) };
      const run = withTable(jobOf(entries, "Start > Before > Rows > Each", "Handler > Undo"), {
        "load.transform.yaml": load,
      });
      list(1, 2, 3);
      run.query(refuse);
      await run();
      run.query("DROP TRIGGER refuse");
      expect([(await run()).error?.message, run.rows()]).toEqual([expect.stringContaining("--from-start"), []]);
      expect([(await run({ resume: true })).status, run.rows()]).toEqual(["success", [1, 2, 3]]);
    },
  );

  test("asks first if its rows came from a file that has changed", async () => {
    const Rows = flow("rows.transform.yaml");
    const run = withTable(jobOf({ Rows, Each }, "Start > Rows > Each"), {
      "in/a.csv": "id\n1\n2\n3\n",
      "rows.transform.yaml": transformation(read.replace("name: n", "name: id"), "type: rows-to-result"),
      "load.transform.yaml": load,
    });
    run.query(refuse);
    await run();
    run.query("DROP TRIGGER refuse");
    writeFileSync(join(run.folder, "in/a.csv"), "id\n4\n");
    expect((await run()).error?.message).toContain('"Rows" read a.csv, which has changed since');
    expect([(await run({ resume: true })).status, run.rows()]).toEqual(["success", [1, 2, 3]]);
  });

  test("counts the loads that it has made when it is stopped", async () => {
    const run = loading({ Each }, "Start > Rows > Each", load);
    list(1, 2, 3, 4);
    const stop = new AbortController();
    const beforeCommit = () => (run.rows().length === 2 ? (stop.abort(), fail()) : undefined);
    const { record } = await runFlow(await loadFlow(join(run.folder, "main.job.yaml")), {
      signal: stop.signal,
      beforeCommit,
    });
    expect([record.state, run.rows(), record.metrics.at(-1)]).toMatchObject([
      "stopped",
      [1, 2],
      { step: "Each", output: 2 },
    ]);
  });

  test("takes new rows if it had committed nothing", async () => {
    const run = loading({ Each }, "Start > Rows > Each", load);
    list(-1, 2);
    await run();
    list(1, 2);
    expect([(await run()).status, run.rows()]).toEqual(["success", [1, 2]]);
  });
});

describe("a resumable load in a job", () => {
  const resumable = `${transformation(read, `${toTable}, commitRows: 1`)}\nresumable: true`;
  function failAt(commit) {
    return { beforeCommit: () => (--commit === 0 ? fail() : undefined) };
  }

  test.for([
    ["a checkpoint", checkpoint],
    ["none", {}],
  ])("goes on in the next run, with %s", async ([, mark]) => {
    const run = loading({ Load: { ...Load, ...mark } }, "Start > Load > Clear", resumable, "1\n2\n3\n");
    await run(failAt(3));
    expect([run.rows(), (await run()).status, run.rows(), run.archived()]).toEqual([
      [1, 2],
      "success",
      [1, 2, 3],
      ["a.csv"],
    ]);
    expect(run.query("SELECT id FROM samovar_state")).toEqual([]);
  });

  test("goes on in a retry, even of a run from the start", async () => {
    const run = loading(
      { Load: { ...Load, retry: { attempts: 2, delaySeconds: 0 } } },
      "Start > Load",
      resumable,
      "1\n2\n3\n",
    );
    expect([(await run({ ...failAt(3), fromStart: true })).status, run.rows()]).toEqual(["success", [1, 2, 3]]);
  });

  test("is not loaded again after it has finished", async () => {
    const run = loading({}, "Start > Load > Gate", resumable);
    failOnce("Gate");
    await run();
    expect([(await run()).error?.message, run.rows()]).toEqual([expect.stringContaining("(from a.csv)"), [1]]);
  });

  test.for([
    ["DELETE FROM t", "success", [1, 2, 3]],
    ["DELETE FROM t WHERE n = 1", "failure", [2]],
  ])("does not go on from rows that %s has removed", async ([text, status, rows]) => {
    const run = loading({ Undo: sql(text) }, "Start > Undo > Load", resumable, "1\n2\n3\n");
    await run(failAt(4));
    expect([(await run()).status, run.rows()]).toEqual([status, rows]);
  });
});
