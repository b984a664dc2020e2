import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { beforeEach, describe, expect, test } from "vitest";
import { isWindows } from "../../connectors/programs/process.ts";
import {
  child,
  fail,
  jobOf,
  leaveRows,
  parallel,
  project,
  rows,
  rowsOf,
  setStage,
  stage,
} from "../../testing/acted-jobs.mjs";
import { chain } from "../../testing/faults.ts";
import { runStore } from "../../storage/history/store.ts";

beforeEach(setStage);

describe("hops", () => {
  test("are followed in order, each branch to its end", async () => {
    const run = project(jobOf({}, "Start > A > A1 > Shared", "A > B > Shared"));
    expect((await run()).ran).toBe("A A1 Shared B Shared");
  });

  test("a failure that a hop takes does not fail the job", async () => {
    stage.acts = { A: fail, C: () => false };
    const run = project(jobOf({}, "Start > A > Never", "A:failure > B > C:always > D", "C > Never"));
    expect(await run()).toMatchObject({ status: "success", ran: "B C D" });
  });

  test("a failure that no hop takes fails the job, even if a later branch succeeds", async () => {
    stage.acts = { A: fail };
    expect(await project(jobOf({}, "Start > A", "Start > B"))()).toMatchObject({
      status: "failure",
      ran: "B",
      error: { step: "A", message: "broken" },
    });
  });

  test("the job's error is the failure that no hop took, not a later one that was handled", async () => {
    stage.acts = { A: fail, B: () => Promise.reject(new Error("handled")) };
    expect((await project(jobOf({}, "Start > A", "Start > B:failure > C"))()).error).toEqual({
      step: "A",
      message: "broken",
    });
  });

  test("a check that answers no fails the job, unless a hop takes that or it may end its branch", async () => {
    stage.acts = { Check: () => false };
    const run = (Check, ...more) => project(jobOf({ Check }, "Start > Check > Load", ...more))();
    expect(await run({})).toMatchObject({
      status: "failure",
      ran: "Check",
      error: { step: "Check", message: expect.stringContaining("answered no, and no hop takes") },
    });
    expect(await run({}, "Check:failure > Tell")).toMatchObject({ status: "success", ran: "Check Tell" });
    expect(await run({ onNo: "end-branch" })).toMatchObject({ status: "success", ran: "Check" });
  });

  test("so does a no in a nested job, or before a Join", async () => {
    stage.acts = { Check: () => false };
    for (const Check of [{}, { onNo: "end-branch" }]) {
      const inner = { "inner.job.yaml": jobOf({ Check }, "Start > Check") };
      const run = project(jobOf({ Inner: child("inner.job.yaml") }, "Start > Inner > Load"), inner);
      expect(await run()).toMatchObject({ status: "failure", ran: "Check", error: { step: "Inner" } });
    }
    const forked = jobOf({ Start: parallel }, "Start > Check > Join > Load", "Start > Other > Join");
    expect(await project(forked)()).toMatchObject({ status: "failure", ran: expect.not.stringContaining("Load") });
  });

  test("a loop turns until its check says no, and hears Stop", async () => {
    stage.acts = { More: () => stage.ran.length < 5 };
    const run = project(jobOf({}, "Start > Turn > More > Turn", "More:failure > Done"));
    expect((await run()).ran).toBe("Turn More Turn More Turn More Done");
    stage.acts = {};
    expect((await run({ signal: AbortSignal.timeout(30), logLevel: "nothing" })).status).toBe("stopped");
  });

  test("bad settings only warn where the job can succeed in spite of them", async () => {
    const run = (...chains) => project(jobOf({ Bad: { settings: { odd: 1 } } }, ...chains))();
    expect(await run("Start > A > Bad")).toMatchObject({ started: false });
    expect(await run("Start > A:failure > Bad")).toMatchObject({
      ran: "A",
      log: expect.stringContaining("It will fail if it runs"),
    });
    expect(await run("Start > Bad:always > A")).toMatchObject({ status: "success", ran: "A" });
  });

  test("an entry that could never work refuses the job, unless it is cut off", async () => {
    expect(await project(jobOf({ B: { type: "unknown" } }, "Start > A > B"))()).toMatchObject({
      started: false,
      ran: "",
    });
    expect(await project(jobOf({ B: { type: "unknown" } }, "Start > A"))()).toMatchObject({ status: "success" });
  });
});

test("an entry is tried again after an error, and ended when its time is up", async () => {
  let tries = 0;
  stage.acts = { A: () => (++tries < 3 ? fail() : true), B: ({ signal }) => setTimeout(60_000, true, { signal }) };
  const result = await project(
    jobOf({ A: { retry: { attempts: 3, delaySeconds: 0.001 } }, B: { timeoutSeconds: 0.01 } }, "Start > A > B"),
  )();
  expect(result).toMatchObject({ ran: "A", error: { step: "B", message: "It did not finish within 0.01 s" } });
});

describe("a time limit ends an entry that is stuck calculating", () => {
  const text = "a".repeat(60);
  const pattern = "(a+)+\\1b";
  const timeoutSeconds = 0.2;
  const files = {
    [`in/${text}`]: "",
    "stuck.transform.yaml": chain({
      Rows: { type: "generate-rows", count: 1, fields: [{ name: "text", value: text }] },
      Stuck: { type: "regex", field: "text", pattern, result: "fits" },
      Write: { type: "text-file-output", file: "out.csv" },
    }),
    "good.transform.yaml": chain({
      Rows: { type: "generate-rows", count: 1, numberField: "n" },
      Write: { type: "text-file-output", file: "out.csv" },
    }),
    "inner.job.yaml": jobOf(
      { Inner: { type: "transformation", settings: { file: "stuck.transform.yaml" } } },
      "Start > Inner",
    ),
  };
  const Good = { type: "transformation", settings: { file: "good.transform.yaml" } };

  test.each([
    ["a transformation in a nested job", { type: "job", settings: { file: "inner.job.yaml" }, timeoutSeconds: 2 }],
    ["a condition", { type: "evaluate", settings: { condition: `matches('${text}', '${pattern}')` } }],
    ["a script", { type: "javascript", settings: { script: `/${pattern}/.test("${text}")` } }],
    ["a pattern for names", { type: "delete-files", settings: { files: [{ path: "in", match: pattern }] } }],
  ])("in %s, and the job goes on", async (_, Stuck) => {
    const run = project(jobOf({ Stuck: { timeoutSeconds, ...Stuck }, Good }, "Start > Stuck:failure > Good"), files);
    expect(await run()).toMatchObject({
      status: "success",
      log: expect.stringContaining("Stuck: It did not finish within"),
    });
    expect(readFileSync(join(run.folder, "out.csv"), "utf8")).toBe("n\n1\n");
  });
});

test("under a time limit, the rows that a step's flow sets aside still count as the job's", async () => {
  const Rows = { type: "generate-rows", count: 2, numberField: "n" };
  const Divide = { type: "formula", formulas: [{ field: "x", expression: "1 / (n - 1)" }], onError: "set-aside" };
  const Timed = { type: "transformation", settings: { file: "outer.transform.yaml" }, timeoutSeconds: 50 };
  const run = project(jobOf({ Timed }, "Start > Timed"), {
    "outer.transform.yaml": chain({ Rows, Each: { type: "run-flow", file: "inner.transform.yaml" } }),
    "inner.transform.yaml": chain({ Rows, Divide }),
  });
  expect(await run()).toMatchObject({ status: "success", rejected: 2 });
  const [{ id }] = await runStore.list(join(run.folder, "main.job.yaml"));
  const stored = await runStore.rejectedRowsUnder(id);
  expect(stored.map((rows) => [rows.run.slice(id.length), rows.causes().length])).toEqual([
    ["", 0],
    [".1", 0],
    [".1.1", 1],
    [".1.2", 1],
  ]);
});

describe("parallel branches", () => {
  const fork = (entries = {}) =>
    jobOf({ Fork: parallel, ...entries }, "Start > Fork > A > Join > After", "Fork > B > B2 > Join");

  test("run at once, and a Join hands on inherited rows once", async () => {
    let joined;
    stage.acts = {
      Fork: leaveRows(rows),
      A: () => expect.poll(() => stage.ran).toContain("B2"),
      After: (context) => void (joined = rowsOf(context)),
    };
    expect((await project(fork())()).ran).toBe("Fork B B2 A After");
    expect(joined).toEqual(rows);
  });

  test("a Join hands on the rows that its branches made, in their order", async () => {
    let joined;
    stage.acts = {
      Fork: leaveRows([[0]]),
      A: leaveRows([rows[0]]),
      B2: leaveRows([rows[1]]),
      After: (context) => void (joined = rowsOf(context)),
    };
    await project(fork())();
    expect(joined).toEqual(rows);
  });

  test("rows of branches with different fields fail only what uses them, also outside their job", async () => {
    const leaving = (name) => ({
      type: "evaluate",
      settings: { of: "table", connection: "db", query: `SELECT 1 AS ${name}`, keepRows: true, condition: "true" },
    });
    const branches = { Start: parallel, A: leaving("id"), B: leaving("file") };
    const flowOf = (type) => `samovar: 1\nsteps: [{ name: Step, type: ${type} }]`;
    const files = {
      "samovar.yaml": "samovar: 1\nconnections: { db: { type: sqlite, file: db.sqlite } }",
      "db.sqlite": "",
      "apart.job.yaml": jobOf(branches, "Start > A", "Start > B"),
      "uses.transform.yaml": flowOf("rows-from-result"),
      "idle.transform.yaml": flowOf("dummy"),
    };
    const running = (name, more) => ({ type: "transformation", settings: { file: `${name}.transform.yaml`, ...more } });
    const evaluating = (condition) => ({ type: "evaluate", settings: { condition } });
    const joined = (After) =>
      project(jobOf({ ...branches, After }, "Start > A > Join > After", "Start > B > Join"), files)();
    const refused = { status: "failure", log: expect.stringContaining("left result rows with different fields") };
    for (const After of [running("uses"), running("idle", { forEachRow: true }), evaluating("row_count = 0")])
      expect(await joined(After)).toMatchObject(refused);
    for (const After of [running("idle"), evaluating("errors = 0")])
      expect(await joined(After)).toMatchObject({ status: "success" });
    const outer = jobOf({ Inner: child("apart.job.yaml"), After: running("uses") }, "Start > Inner > After");
    expect(await project(outer, files)()).toMatchObject(refused);
  });

  test("a Join fails if a branch did, and Abort stops the others", async () => {
    stage.acts = { B: fail };
    expect(await project(fork())()).toMatchObject({ status: "failure", ran: "Fork A" });
    stage.acts = { A: ({ signal }) => setTimeout(60_000, true, { signal }) };
    expect(await project(jobOf({ Start: parallel }, "Start > A", "Start > Abort"))()).toMatchObject({
      status: "failure",
      ran: "",
      error: { step: "Abort" },
    });
  });

  test("transformations get threads of their own, and their parameters are expanded once", async () => {
    const write = `samovar: 1
parameters: { T: { default: none }, P: { default: "2" }, OUT: {} }
steps:
  - { name: Row, type: data-grid, fields: [{ name: text, type: text }], rows: [[x]] }
  - { name: Fill, type: formula, formulas: [{ field: text, expression: "'\${T} \${P}'" }] }
  - { name: Write, type: text-file-output, file: "\${OUT}" }
hops: [{ from: Row, to: Fill }, { from: Fill, to: Write }]`;
    const entry = (out, more) => ({
      type: "transformation",
      settings: {
        file: "write.transform.yaml",
        parameters: [
          { name: "T", value: "a_${T}_b" },
          { name: "OUT", value: out },
        ],
        ...more,
      },
    });
    const run = project(
      jobOf(
        { Start: parallel, A: entry("a.csv"), B: entry("b.csv", { passParameters: false }) },
        "Start > A",
        "Start > B",
      ),
      { "write.transform.yaml": write },
    );
    expect((await run({ variables: { T: "x", P: "1" } })).status).toBe("success");
    expect(["a.csv", "b.csv"].map((file) => readFileSync(join(run.folder, file), "utf8"))).toEqual([
      "text\na_x_b 1\n",
      "text\na_x_b 2\n",
    ]);
  });
});

test("runs for each row, several at a time, leave their rows in order and count their own", async () => {
  let seen;
  stage.acts = {
    Rows: leaveRows([[1], [2], [3], [4], [5]]),
    After: (context) => void (seen = rowsOf(context).map(([id]) => id)),
  };
  const Each = { type: "transformation", settings: { file: "double.transform.yaml", forEachRow: true, atOnce: 2 } };
  const double = `samovar: 1
steps:
  - { name: In, type: rows-from-result }
  - { name: Double, type: formula, formulas: [{ field: id, expression: id * 2 }] }
  - { name: Out, type: rows-to-result }
hops: [{ from: In, to: Double }, { from: Double, to: Out }]`;
  const { log } = await project(jobOf({ Each }, "Start > Rows > Each > After"), { "double.transform.yaml": double })();
  expect(seen).toEqual([2, 4, 6, 8, 10]);
  expect(log.match(/Out: 1 read/g)).toHaveLength(5);
});

test.skipIf(isWindows)("a script's ${1} is the entry's argument, or else the job's", async () => {
  const echo = (more) => ({ type: "shell", settings: { script: "echo got ${1}", ...more } });
  const run = project(jobOf({ A: echo({ arguments: ["own"] }), B: echo() }, "Start > A > B"));
  expect((await run({ arguments: ["inherited"] })).log).toMatch(/A: got own.*B: got inherited/s);
});

describe("the settings of the flows below a job", () => {
  const running = (file) => ({ type: "transformation", settings: { file } });
  const making = (settings) => chain({ Rows: { type: "generate-rows", ...settings } });
  const files = (settings) => ({
    "third.transform.yaml": making(settings),
    "inner.job.yaml": jobOf({ Third: running("third.transform.yaml") }, "Start > Third"),
  });

  test.for([
    [{ cuont: 1 }, 'There is no setting "cuont"'],
    [{ count: "many" }, "must be a number"],
    [{ type: "generate-rose" }, 'There is no type "generate-rose"'],
  ] as const)("keep it from starting: %j", async ([settings, words]) => {
    for (const Last of [running("third.transform.yaml"), child("inner.job.yaml")]) {
      const { ran, started, error } = await project(jobOf({ Last }, "Start > A > Last"), files(settings))();
      expect([ran, started, error.step]).toEqual(["", false, "Last"]);
      expect(error.message).toMatch(new RegExp(`^"Rows" in third.transform.yaml: .*${words}`));
    }
  });

  test("do not if a hop takes the failure, if the step is disabled, or if a variable is yet to be set", async () => {
    const entries = {
      Last: child("inner.job.yaml"),
      Set: { type: "set-variables", settings: { variables: [{ name: "N", value: "2" }] } },
    };
    const ran = async (settings, hops) => (await project(jobOf(entries, hops), files(settings))()).ran;
    expect(await ran({ cuont: 1 }, "Start > Set > A > Last:failure > B")).toBe("A B");
    expect(await ran({ cuont: 1, disabled: true }, "Start > Set > A > Last > B")).toBe("A B");
    expect(await ran({ count: "${N}" }, "Start > Set > A > Last > B")).toBe("A B");
  });
});
