import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { listRuns } from "../../engine/storage/history/records.ts";
import { commandLine, samovar } from "../../engine/testing/run.ts";
import { dirtyOrders, ordersFlow, ownHome } from "../../engine/testing/runs.ts";
import { scratch } from "../../engine/testing/scratch.ts";
import { progressBar } from "../progress-bar.ts";

test("a run's rejected rows can be listed and exported, and its report stands alone", () => {
  ownHome();
  const cwd = scratch({ ...dirtyOrders, "a.transform.yaml": ordersFlow });
  const read = (name) => readFileSync(join(cwd, name), "utf8");
  const run = samovar(
    ["run", "a.transform.yaml", "--json", "--monitor", "Write", "--report", "r.html", "--log-file", "a.log"],
    { cwd },
  );
  const result = JSON.parse(run.stdout);
  expect([run.status, result]).toMatchObject([
    0,
    { status: "success", rejected: 3, monitored: { Write: { successCount: 2 } } },
  ]);
  expect(run.stderr).toContain("Finished with 3 rejected rows");
  expect(read("a.log")).toBe(`${result.log}\n`);
  expect(read("r.html")).toMatch(/<svg.*price is not a decimal.*&#60;b&#62;.*Finished with 3 rejected rows/s);
  expect(read("r.html")).not.toMatch(/<script|https?:/);

  expect(samovar(["runs"]).stdout).toMatch(/orders .* Finished with 3 rejected rows/);
  expect(samovar(["rejects"]).stdout).toMatch(
    /Read: price is not a decimal \(2 rows, set aside\)\n +orders.csv:3 +price "1.204,50"/,
  );
  expect(JSON.parse(samovar(["rejects", "--json"]).stdout)[1]).toMatchObject({
    row: { id: "three" },
    origin: { position: 4 },
  });
  samovar(["rejects", "--out", "bad.csv"], { cwd });
  expect(read("bad.csv").split("\n")[1]).toMatch(/^2,"1.204,50",'=1\+1,Read,orders.csv,3,/);
});

test("the exit status tells a failed run from one that could not start", () => {
  const cwd = scratch({ ...dirtyOrders, "a.transform.yaml": ordersFlow.replace("set-aside", "stop") });
  expect(samovar(["run", "a.transform.yaml"], { cwd }).status).toBe(1);
  expect(samovar(["run", "a.transform.yaml", "--from-entry", "Write"], { cwd }).status).toBe(2);
  const { status, stdout } = samovar(["run", "none.transform.yaml", "--json", "--log-file", "a.log"], { cwd });
  expect([status, JSON.parse(stdout).status]).toEqual([2, "failure"]);
  expect(readFileSync(join(cwd, "a.log"), "utf8")).toContain("there is no such file");
});

test("a killed run shows as killed, and its log file has every line", async () => {
  ownHome();
  const flow = "samovar: 1\nlogging: { file: a.log }\nsteps:\n  - { name: Rows, type: generate-rows, endless: true }\n";
  const cwd = scratch({ "a.transform.yaml": flow });
  const child = spawn(process.execPath, [commandLine, "run", "a.transform.yaml"], { cwd });
  const exited = once(child, "exit");
  try {
    const [printed] = await once(child.stderr, "data");
    expect(listRuns()).toMatchObject([{ state: "running" }]);
    child.kill("SIGKILL");
    await exited;
    expect(readFileSync(join(cwd, "a.log"), "utf8")).toContain(String(printed));
    expect(listRuns()).toMatchObject([{ state: "killed" }]);
  } finally {
    child.kill("SIGKILL");
  }
});

test("the progress bar stays beneath the log on a terminal, and is gone at the end", () => {
  vi.stubEnv("TERM", "xterm");
  const draw = (isTTY) => {
    let text = "";
    const bar = progressBar({ isTTY, columns: 80, write: (more) => (text += more) });
    const progress = { fraction: 0.5, source: "orders.csv", millisecondsLeft: 49_500 };
    bar.show({ state: "running", elapsed: 1000, rejectedRows: 0, progress });
    bar.print("a line");
    bar.show({ state: "success" });
    return text;
  };
  const bar = `${"█".repeat(12)}${"░".repeat(12)} 50% of orders.csv · about 50 s left`;
  expect(draw(true).split("\r\x1B[K")).toEqual(["", bar, `a line\n${bar}`, ""]);
  expect(draw(false)).toBe("a line\n");
  vi.unstubAllEnvs();
});

test("a flow's latest run may be one under a job, and a SQLite repository has no tests", () => {
  ownHome();
  const entries = "[{ name: Start, type: start }, { name: Load, type: transformation, file: a.transform.yaml }]";
  const job = `samovar: 1\nentries: ${entries}\nhops: [{ from: Start, to: Load }]\n`;
  const cwd = scratch({ ...dirtyOrders, "a.transform.yaml": ordersFlow, "n.job.yaml": job, "a.test.yaml": "" });
  samovar(["run", "n.job.yaml"], { cwd });
  expect(JSON.parse(samovar(["rejects", "--flow", "a.transform.yaml", "--json"], { cwd }).stdout)).toHaveLength(3);
  expect(samovar(["repository", "copy", ".", "s.samovar"], { cwd }).stderr).toContain("Step tests were not copied");
  for (const path of ["s.samovar", "s.samovar/a.transform.yaml"])
    expect(samovar(["test", path], { cwd }).stderr).toContain("holds no tests");
});
