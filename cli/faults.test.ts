import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { isRunning } from "../engine/base/system/running.ts";
import { runFolder } from "../engine/storage/history/folder.ts";
import { listRuns } from "../engine/storage/history/records.ts";
import { loadFlow } from "../engine/app/flows/load-flow.ts";
import { chain, childProcesses, connectTo, listen, start, until } from "../engine/testing/faults.ts";
import { samovar } from "../engine/testing/run.ts";
import { ownHome } from "../engine/testing/runs.ts";
import { scratch } from "../engine/testing/scratch.ts";

const FLOW = "a.transform.yaml";
const read = (folder, name) => readFileSync(join(folder, name), "utf8");
const rows = (settings) => ({ type: "generate-rows", numberField: "n", ...settings });
const Write = { type: "text-file-output", file: "out.csv" };
const backtracking = chain({
  Rows: rows({ count: 1 }),
  Say: { type: "write-to-log", message: "Here goes" },
  Stuck: { type: "javascript", script: "var found = /(a+)+\\1b/.test('a'.repeat(80))" },
});

describe.skipIf(process.platform === "win32")("Ctrl+C or SIGTERM", () => {
  test.each(["SIGINT", "SIGTERM"])("%s ends a run whose step is stuck, and says so", async (signal) => {
    ownHome();
    const run = start(["run", FLOW, "--json"], scratch({ [FLOW]: backtracking }));
    await until(() => run.printed.includes("Here goes"));
    // The log line comes just before the step gets stuck, and a signal that is heard in time would only stop the run.
    await new Promise((resolve) => setTimeout(resolve, 1000));
    run.child.kill(signal);
    expect(await run.ended).toEqual([null, signal]);
    expect(run.printed).toContain("did not stop when asked");
    expect([run.printed, listRuns()[0].state]).toEqual([expect.stringContaining('{"status":"stopped"'), "stopped"]);
  });

  test("stops a script that loops for ever, and rolls back", async () => {
    const Loop = { type: "javascript", script: 'writeToLog("Here goes"); while (true) {}' };
    const cwd = scratch({ [FLOW]: chain({ Rows: rows({ count: 1 }), Loop, Write }) });
    const run = start(["run", FLOW], cwd);
    await until(() => run.printed.includes("Here goes"));
    run.child.kill("SIGTERM");
    expect([await run.ended, readdirSync(cwd)]).toEqual([[1, null], [FLOW]]);
  });

  test("stops a run whose connection hangs", async () => {
    let connected = false;
    const port = await listen(() => (connected = true));
    const cwd = scratch({ [FLOW]: chain({ Ask: { type: "rest", url: `http://127.0.0.1:${port}/` }, Write }) });
    const run = start(["run", FLOW], cwd);
    await until(() => connected);
    run.child.kill("SIGINT");
    expect(await run.ended).toEqual([1, null]);
    expect(readdirSync(cwd)).toEqual([FLOW]);
  });
});

test("a kill leaves the table, the file and the temporary folder as they were, and keeps what was set aside", async () => {
  ownHome();
  const connections = { db: { type: "sqlite", file: "db.sqlite" } };
  const flow = (source) =>
    chain(
      {
        Rows: rows(source),
        Check: { type: "formula", formulas: [{ field: "m", expression: "1 / (n % 2)" }], onError: "set-aside" },
        Load: { type: "table-output", connection: "db", table: "t", createTable: true },
        Write,
        Sort: { type: "sort", by: [{ field: "m" }] },
      },
      { connections },
    );
  const count = chain(
    { Count: { type: "table-input", connection: "db", sql: "SELECT count(*) AS n FROM t" }, Write },
    { connections },
  );
  const cwd = scratch({
    [FLOW]: flow({ count: 3 }),
    "b.transform.yaml": flow({ count: 1e9 }),
    "c.transform.yaml": count,
  });
  const temporary = scratch();
  expect(samovar(["run", FLOW], { cwd }).status).toBe(0);
  const before = read(cwd, "out.csv");
  const run = start(["run", "b.transform.yaml", "--memory", "1M"], cwd, { TMPDIR: temporary });
  await until(() => listRuns()[0].setAside > 10_000);
  run.child.kill("SIGKILL");
  await run.ended;
  expect([read(cwd, "out.csv"), readdirSync(temporary), listRuns()[0].state]).toEqual([before, [], "killed"]);
  expect(samovar(["rejects"]).stdout).toMatch(/divided by zero \([\d,]{3,} rows, set aside\)/);
  samovar(["run", "c.transform.yaml"], { cwd });
  expect([read(cwd, "out.csv"), readdirSync(cwd).filter((name) => name.startsWith("."))]).toEqual(["n\n2\n", []]);
});

describe.skipIf(process.platform === "win32")("a full disk", () => {
  async function withFullDisk(bytes, args, cwd) {
    const run = start(args, cwd, {}, bytes);
    return { status: (await run.ended)[0], stderr: run.printed };
  }
  const Rows = rows({ count: 200_000 });
  const Fail = { type: "formula", formulas: [{ field: "m", expression: "1 / (n % 2)" }], onError: "set-aside" };
  const Load = { type: "table-output", connection: "db", table: "t", createTable: true };
  const Few = { type: "filter", condition: "n = 1" };

  test.for([
    ["a spill", { Sort: { type: "sort", by: [{ field: "n" }] } }, "Could not write temporary rows"],
    ["setting rows aside", { Fail }, "cannot be set aside"],
    ["a load", { Load }, "disk"],
  ])("during %s fails the run, and commits nothing", async ([, steps, message]) => {
    ownHome();
    const flow = chain({ Rows, ...steps, Few, Write }, { connections: { db: { type: "sqlite", file: "db.sqlite" } } });
    const cwd = scratch({ [FLOW]: flow, "out.csv": "old\n" });
    const { status, stderr } = await withFullDisk(65_536, ["run", FLOW, "--memory", "1M"], cwd);
    expect([status, stderr, read(cwd, "out.csv")]).toEqual([1, expect.stringContaining(message), "old\n"]);
  });

  test("during a checkpoint fails the job there, and the checkpoint before it holds", async () => {
    ownHome();
    const job = chain({
      Start: { type: "start" },
      First: { type: "write-to-log", message: "The first", checkpoint: true },
      Many: { type: "transformation", file: FLOW, checkpoint: true },
      Last: { type: "write-file", file: "done.txt" },
    });
    const cwd = scratch({
      "a.job.yaml": job,
      [FLOW]: chain({ Rows: rows({ count: 50_000 }), Keep: { type: "rows-to-result" } }),
    });
    const { status, stderr } = await withFullDisk(65_536, ["run", "a.job.yaml"], cwd);
    expect([status, existsSync(join(cwd, "done.txt"))]).toEqual([1, false]);
    expect(stderr).toContain("Cannot write the job's checkpoint");
    const again = samovar(["run", "a.job.yaml"], { cwd });
    expect([again.status, again.stderr]).toEqual([0, expect.not.stringContaining("The first")]);
  });

  test("during a save leaves the flow as it was", async () => {
    ownHome();
    const text = chain({ Rows });
    const cwd = scratch({ [FLOW]: text });
    const api = await connectTo(start(["ui", "--no-open"], cwd, {}, 65_536));
    const file = join(cwd, FLOW);
    const { flow, version } = await api.readFlow(file);
    const saving = api.saveFlow({ file, flow: { ...flow, description: "x".repeat(100_000) } }, version);
    await expect(saving).rejects.toThrow(/a\.transform\.yaml.*larger than the system allows/);
    expect([read(cwd, FLOW), readdirSync(cwd)]).toEqual([text, [FLOW]]);
  });

  test("during a report leaves no part of it", async () => {
    const cwd = scratch({ [FLOW]: chain({ Rows: rows({ count: 1 }) }) });
    const { status, stderr } = await withFullDisk(1024, ["run", FLOW, "--report", "r.html"], cwd);
    expect([status, stderr, readdirSync(cwd)]).toEqual([0, expect.stringContaining("r.html"), [FLOW]]);
  });
});

test("a run ends when its host dies, even if a step is stuck", async () => {
  ownHome();
  const cwd = scratch({ [FLOW]: backtracking });
  const host = start(["ui", "--no-open"], cwd);
  const api = await connectTo(host);
  const { file, flow } = await loadFlow(join(cwd, FLOW));
  await api.trust(file);
  const { id } = await api.startRun({ file, flow }, {});
  const children = childProcesses(host.child.pid);
  onTestFinished(() => {
    for (const child of children.filter(isRunning)) process.kill(child, "SIGKILL");
  });
  await until(() => read(runFolder(id), "log.tsv").includes("Here goes"));
  host.child.kill("SIGKILL");
  await until(() => listRuns()[0].state !== "running");
  expect(["killed", "stopped"]).toContain(listRuns()[0].state);
});
