import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, describe, expect, test } from "vitest";
import { loadFlow } from "../../app/flows/load-flow.ts";
import { retryOptions } from "../../app/rejects/retry.ts";
import { runFlow } from "../../app/runs/run-flow.ts";
import { runStore } from "../../storage/history/store.ts";
import { checkpoint, child, fail, jobOf, leaveRows, project, setStage, stage } from "../../testing/acted-jobs.mjs";
import { failOnce, flow, oneRow, sql, toTable, transformation, withTable } from "../../testing/loading-jobs.mjs";
import { ownHome } from "../../testing/runs.ts";

beforeEach(() => {
  ownHome();
  setStage();
});

const retry = { attempts: 2, delaySeconds: 0 };
const insert = sql("INSERT INTO t VALUES (1)");

describe("a retry", () => {
  test("of a loop goes on with the row that failed", async () => {
    stage.acts.Rows = leaveRows([1, 2, 3].map((id) => [id, null, null]));
    failOnce("Gate", ({ environment }) => environment.variable("N") === "3");
    const each = { ...child("row.job.yaml", { forEachRow: true, parameters: [{ name: "N", field: "id" }] }), retry };
    const run = withTable(jobOf({ Each: each }, "Start > Rows > Each"), {
      "row.job.yaml": jobOf({ Put: sql("INSERT INTO t VALUES (${N})") }, "Start > Gate > Put"),
    });
    expect([(await run()).status, run.rows()]).toEqual(["success", [1, 2, 3]]);
  });

  test.for([
    ["an SQL entry", sql("INSERT INTO t VALUES (1); SELECT * FROM missing")],
    ["a nested job", child("inner.job.yaml")],
    ["Run flow", flow("outer.transform.yaml")],
    ["Run flow on a thread", { ...flow("outer.transform.yaml"), timeoutSeconds: 60 }],
  ])("does not repeat what %s has committed", async ([, entry]) => {
    failOnce("Gate");
    const run = withTable(jobOf({ Work: { ...entry, retry } }, "Start > Work"), {
      "inner.job.yaml": jobOf({ Load: flow("load.transform.yaml") }, "Start > Load > Gate"),
      "outer.transform.yaml": transformation(oneRow, "type: run-flow, file: load.transform.yaml", "type: abort"),
    });
    const { status, log } = await run();
    expect([status, run.rows()]).toEqual(["failure", [1]]);
    expect(log).toContain("Not tried again");
    expect(log.trimEnd().split("\n").at(-1)).toContain("Committed, and kept: ");
  });

  test.for([
    ["has a checkpoint after it", { Put: { ...insert, ...checkpoint } }, "Start > Put > Gate"],
    ["first empties the table", { Empty: sql("DELETE FROM t"), Put: insert }, "Start > Empty > Put > Gate"],
  ])("goes ahead where a nested job %s", async ([, entries, chain]) => {
    failOnce("Gate");
    const run = withTable(jobOf({ Inner: { ...child("inner.job.yaml"), retry } }, "Start > Inner"), {
      "inner.job.yaml": jobOf(entries, chain),
    });
    expect([(await run()).status, run.rows()]).toEqual(["success", [1]]);
  });
});

test("a failure hop does not lead back to an entry that has committed", async () => {
  const Work = sql("INSERT INTO t VALUES (1); SELECT * FROM missing");
  const run = withTable(jobOf({ Work }, "Start > Work", "Work:failure > Pause > Work"));
  expect([(await run()).error.message, run.rows()]).toEqual([expect.stringContaining("not run again"), [1]]);
});

describe("the next run", () => {
  test.for([
    ["after a checkpoint", "Start > Mark > Put > Gate"],
    ["before the first checkpoint", "Start > Put > Gate > Mark"],
  ])("repeats a commit %s only when asked", async ([, chain]) => {
    failOnce("Gate");
    const run = withTable(jobOf({ Mark: checkpoint, Put: insert }, chain));
    await run();
    expect((await run()).error.message).toContain('this was committed, and would be done again: statement 1 of "Put"');
    expect(run.rows()).toEqual([1]);
    expect([(await run({ resume: true })).status, run.rows()]).toEqual(["success", [1, 1]]);
    expect((await run()).status).toBe("success");
  });

  test("repeats it where the job says so", async () => {
    failOnce("Gate");
    const job = jobOf({ Mark: checkpoint, Put: insert }, "Start > Mark > Put > Gate");
    const run = withTable(`${job}checkpoints: { committed: repeat }\n`);
    await run();
    expect([(await run()).status, run.rows()]).toEqual(["success", [1, 1]]);
  });

  test("resumes where a checkpoint covers the commit", async () => {
    failOnce("Gate");
    const run = withTable(jobOf({ Mark: checkpoint, Put: insert }, "Start > Put > Mark > Gate"));
    await run();
    expect([(await run()).status, run.rows()]).toEqual(["success", [1]]);
  });

  test("is refused after a commit with no answer, with or without checkpoints", async () => {
    stage.acts.Lost = ({ environment }) =>
      environment.commits.attempt([{ what: "some rows", effect: "adds" }], fail, () => true);
    const run = project(jobOf({}, "Start > Lost"));
    await run();
    stage.acts = {};
    expect((await run()).error.message).toContain("it is unknown whether this was committed: some rows");
    expect((await run({ fromStart: true })).status).toBe("success");
  });
});

describe("files that a load has read", () => {
  const read = 'type: text-file-input, file: "in/*.csv", onError: set-aside';
  const files = { "in/a.csv": "n\n1\n", "in/b.csv": "n\n2\n", "load.transform.yaml": transformation(read, toTable) };
  const Load = flow("load.transform.yaml");

  test.for([
    ["move-files", { to: "done" }],
    ["delete-files", {}],
    ["zip", { to: "done.zip", afterwards: "delete" }],
  ])("%s leaves those that were replaced or came later", async ([type, settings]) => {
    const Clear = { type, settings: { file: "in/*.csv", ...settings } };
    const run = withTable(jobOf({ Load, Clear }, "Start > Load > Deliver > Clear"), files);
    const path = (name) => join(run.folder, "in", `${name}.csv`);
    stage.acts.Deliver = () => ["a", "c"].forEach((name) => writeFileSync(path(name), "n\n333\n"));
    expect((await run()).log).toContain("a.csv is left where it is, as it has changed since this job read it");
    expect(["a", "b", "c"].map((name) => existsSync(path(name)))).toEqual([true, false, true]);
    expect(readFileSync(path("a"), "utf8")).toBe("n\n333\n");
  });

  test.for([
    ["listed", "s0", ", fields: [{ name: n, type: integer }]", "two", "2"],
    ["detected", "s1", "", "-2", 2],
  ])("need not be there for a retry of their rows, with %s fields", async ([, step, fields, bad, good]) => {
    const Clear = { type: "move-files", settings: { file: "in/*.csv", to: "done" } };
    const run = withTable(jobOf({ Load, Clear }, "Start > Load > Clear"), {
      ...files,
      "in/b.csv": `n\n${bad}\n`,
      "load.transform.yaml": transformation(read + fields, `${toTable}, onError: set-aside`),
    });
    await run();
    const [{ id }] = await runStore.children((await runStore.find()).id);
    (await runStore.rejectedRows(id)).edit(0, 0, good);
    const options = await retryOptions({ run: id, step, after: id }, await runStore.flowOf(id), {});
    const { record } = await runFlow(await loadFlow(join(run.folder, "load.transform.yaml")), options);
    expect([record.error, run.rows()]).toEqual([undefined, [1, 2]]);
  });
});

describe("after a run that loaded a file and then failed", () => {
  const day = (DAY, more) => ({ parameters: { DAY }, ...more });

  async function failedAfterLoad({ file = "in/*.csv", load = checkpoint } = {}) {
    const Load = { ...flow("load.transform.yaml"), ...load };
    const Clear = { type: "move-files", settings: { file: "in/*.csv", to: "done" } };
    const job = `${jobOf({ Load, Clear }, "Start > Load > Gate > Clear")}parameters: { DAY: { default: a } }\n`;
    const run = withTable(job, {
      "in/a.csv": "n\n1\n",
      "load.transform.yaml": transformation(`type: text-file-input, file: "${file}"`, toTable),
    });
    failOnce("Gate");
    await run();
    const path = (name) => join(run.folder, name);
    return { run, job, path, deliver: () => writeFileSync(path("in/b.csv"), "n\n2\n") };
  }

  test.for([
    ["", checkpoint],
    [" on a thread", { ...checkpoint, timeoutSeconds: 60 }],
  ])("a run with other values does not load it again%s", async ([, load]) => {
    const { run, deliver } = await failedAfterLoad({ load });
    failOnce("Gate");
    await run();
    deliver();
    for (const values of [day("b"), { arguments: ["x"] }])
      expect([(await run(values)).error.message, run.rows()]).toEqual([expect.stringContaining("(from a.csv)"), [1]]);
    expect([(await run(day("b", { fromStart: true }))).status, run.rows()]).toEqual(["success", [1, 1, 2]]);
  });

  test("the next night's run loads its own file", async () => {
    const { run, deliver } = await failedAfterLoad({ file: "in/${DAY}.csv" });
    deliver();
    expect([(await run(day("b"))).status, run.rows()]).toEqual(["success", [1, 2]]);
  });

  test.for([
    ["as it was", ""],
    ["edited", "description: Renamed\n"],
  ])("the job resumes from a new file, %s", async ([, edit]) => {
    const { run, job, path } = await failedAfterLoad();
    writeFileSync(path("new.job.yaml"), job + edit);
    rmSync(path("main.job.yaml"));
    const { record } = await runFlow(await loadFlow(path("new.job.yaml")));
    expect([record.state, run.rows()]).toEqual(["success", [1]]);
  });

  test.for([
    ["a checkpoint", checkpoint],
    ["none", {}],
  ])("a run from a later entry archives only that file, with %s", async ([, load]) => {
    const { run, path, deliver } = await failedAfterLoad({ load });
    deliver();
    expect((await run({ fromEntry: "Clear" })).log).toContain("b.csv is left where it is");
    expect(["done/a.csv", "in/b.csv"].map((name) => existsSync(path(name)))).toEqual([true, true]);
  });

  test("advice to start afresh says what that repeats", async () => {
    const { run, deliver } = await failedAfterLoad();
    deliver();
    expect((await run()).error.message).toMatch(/--from-start would do again .*\(from a\.csv\)/);
  });
});

test("a commit with no answer holds up runs with other values until the user has decided", async () => {
  stage.acts.Lost = ({ environment }) =>
    environment.commits.attempt([{ what: "some rows", effect: "adds" }], fail, () => true);
  const run = project(jobOf({}, "Start > Lost"));
  await run();
  stage.acts = {};
  expect((await run({ arguments: ["x"] })).error.message).toContain("unknown whether this was committed: some rows");
  expect((await run({ arguments: ["x"], fromStart: true })).status).toBe("success");
  expect([(await run({ arguments: ["y"] })).status, (await run()).status]).toEqual(["success", "failure"]);
});

test.for([
  ["is refused", {}, {}, [1]],
  ["is refused from an entry", {}, { fromEntry: "Put" }, [1]],
  ["runs with other values", {}, { arguments: ["x"] }, [1, 1]],
  ["runs where the job says so", { alreadyRunning: "run" }, {}, [1, 1]],
])("a job that is started while it runs %s", async ([, setting, options, rows]) => {
  const run = withTable(`${jobOf({ Put: insert }, "Start > Gate > Put")}checkpoints: ${JSON.stringify(setting)}\n`);
  let second;
  stage.acts.Gate = async () => {
    stage.acts = {};
    second = await run(options);
  };
  expect([(await run()).status, run.rows()]).toEqual(["success", rows]);
  expect(second.log.includes("already running")).toBe(rows.length === 1);
});

test("an unknown setting refuses a job, even if its value is a variable", async () => {
  const run = project(jobOf({ Pause: { type: "wait", settings: { seconds: "${W}" } } }, "Start > A > Pause"));
  expect(await run()).toMatchObject({ ran: "", error: { message: expect.stringContaining('no setting "seconds"') } });
});
