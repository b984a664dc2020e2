import { cpSync, readdirSync, readFileSync, renameSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { isActive } from "../../shared/run-record.ts";
import { createHost } from "./host/host.ts";
import { loadFlow } from "./flows/load-flow.ts";
import { runFlow } from "./runs/run-flow.ts";
import { storedByRelease } from "../testing/released.ts";
import { samovar } from "../testing/run.ts";
import { moveFlow } from "./flows/rename.ts";
import { openRepository } from "../storage/repositories/open-repository.ts";

const JOB = "shop/nightly.job.yaml";
const ORDERS = "shop/sales/load-orders.transform.yaml";
const TOTALS = "shop/sales/totals.transform.yaml";
const LOADED = 'id,price,day,note,gross\n1,2.5,2024-01-31,a,3\n4,6.125,2024-02-29,"d, e",7.35\n';

function upgraded() {
  const place = storedByRelease();
  const host = createHost();
  onTestFinished(() => host.close());
  return { place, api: host.api, read: (path) => readFileSync(place(path), "utf8") };
}

const run = async (file, options) => (await runFlow(await loadFlow(file), options)).result;

test("native and imported flows give the rows that they gave", async () => {
  const { place, read } = upgraded();
  for (const [path, rows] of Object.entries(JSON.parse(read("results.json")))) {
    const { status, monitored } = await run(place(path), { monitor: ["Result"] });
    expect([path, status, monitored.Result.successRows]).toEqual([path, "success", rows]);
  }
  const job = await run(place("imported/optional-file.job.yaml"));
  expect(job).toMatchObject({ status: "success", log: expect.stringContaining("Answered no") });
});

test("the project opens with its settings, tabs, draft, trust and breakpoints", async () => {
  const { place, api } = upgraded();
  expect(await api.openPath(place("shop"))).toMatchObject({
    project: {
      name: "Shop",
      settings: { variables: { DATA: "data" }, connections: { warehouse: { type: "sqlite" } } },
    },
    files: [place(ORDERS), place(TOTALS)],
    active: place(ORDERS),
    drafts: [{ file: place(TOTALS), flow: { description: "Not saved yet", steps: { length: 3 } } }],
  });
  expect([await api.isTrusted(place(JOB)), await api.preferences()]).toEqual([true, { theme: "dark" }]);
  expect(await api.debugSettings(place(ORDERS))).toEqual({
    breakpoints: [
      { step: "Tax", condition: "id = 4" },
      { step: "Write", from: "Tax" },
    ],
    pauseOnFailure: false,
  });
});

test("the SQLite repository opens with its revisions and runs", async () => {
  const { place, api } = upgraded();
  const totals = place("archive/shop.samovar/sales/totals.transform.yaml");
  const revisions = await api.revisions(totals);
  const flows = await Promise.all(revisions.map(({ id }) => api.readRevision(totals, id)));
  expect(flows.map(({ description }) => description)).toEqual(["Totals by region", undefined]);
  expect((await run(totals, { monitor: ["Result"] })).monitored.Result.successCount).toBe(2);
  expect(await api.listRuns(place("archive/shop.samovar/sales/load-orders.transform.yaml"), 5)).toMatchObject([
    { state: "success", setAside: 2 },
  ]);
});

test("runs are listed with their children and logs, and set-aside rows are retried with their edits", async () => {
  const { place, api, read } = upgraded();
  expect((await api.listRuns(undefined, 10)).map(({ name }) => name)).toEqual(["load-orders", "strict", "nightly"]);
  const [job] = await api.listRuns(place(JOB), 5);
  expect(job).toMatchObject({ state: "failure", error: { step: "Publish" }, file: place(JOB) });
  expect((await api.readLog(job.id, { search: "checkpoint saved" }, 0, 5)).lines).toMatchObject([{ step: "Load" }]);
  const [, load] = await api.childRuns(job.id);
  expect((await api.rejectCauses(load.id)).map(({ field, waiting }) => [field, waiting])).toEqual([
    ["price", 1],
    ["id", 1],
  ]);

  const document = { file: load.file, flow: (await api.readFlow(load.file)).flow };
  const { id } = await api.retryRows({ run: load.id, step: "Read", after: load.id }, document, {});
  await vi.waitUntil(async () => !isActive(await api.readRun(id)), { timeout: 30_000 });
  expect(await api.readRun(id)).toMatchObject({ state: "success", setAside: 1 });
  expect(read("shop/loaded.csv").slice(LOADED.length)).toMatch(/^2,1204\.50?,2024-02-01,b,1445\.40*\n$/);
});

test("the row that stopped a run is read, though the failures of the next bad row were stored with it", async () => {
  const { place, api } = upgraded();
  const [{ id }] = await api.listRuns(place("shop/sales/strict.transform.yaml"), 5);
  expect(await api.rejectedRows(id, 0, 0, 5)).toMatchObject([
    { origin: { position: 3 }, values: ["2", "1.204,50", "2024-02-01", "b"], failures: [{ value: "1.204,50" }] },
  ]);
});

test("a renamed job keeps its runs and its checkpoint", async () => {
  const { place, api, read } = upgraded();
  await moveFlow(openRepository(place("shop")), "nightly.job.yaml", "jobs/every-night.job.yaml");
  await moveFlow(openRepository(place("shop")), "sales/load-orders.transform.yaml", "load.transform.yaml");
  const file = place("shop/jobs/every-night.job.yaml");
  expect(await api.listRuns(file, 5)).toMatchObject([{ file, state: "failure" }]);
  expect((await api.debugSettings(place("shop/load.transform.yaml"))).breakpoints).toHaveLength(2);
  writeFileSync(place("shop/approval.txt"), "");
  expect((await run(file, { parameters: { DAY: "2024-03-01" } })).status).toBe("success");
  expect(read("shop/loaded.csv")).toBe(LOADED);
});

test("the job resumes after its checkpoint, with the variables that it had set", async () => {
  const { place, read } = upgraded();
  writeFileSync(place("shop/approval.txt"), "");
  const { status, log } = await run(place(JOB), { parameters: { DAY: "2024-03-01" } });
  expect([status, log]).toEqual(["success", expect.stringContaining('Resuming after the checkpoint "Load"')]);
  expect([read("shop/loaded.csv"), read("shop/done.txt").trim()]).toEqual([LOADED, "orders of 2024-03-01"]);
});

test("its checkpoint is not resumed unasked once a file that was loaded has changed", async () => {
  const { place } = upgraded();
  writeFileSync(place("shop/approval.txt"), "");
  const start = (more = {}) => run(place(JOB), { parameters: { DAY: "2024-03-01" }, ...more });
  utimesSync(place("shop/data/orders.csv"), new Date(), new Date(Date.now() + 5000));
  expect((await start()).log).toMatch(/"Load" read .* which has changed since/);
  expect((await start({ resume: true })).status).toBe("success");
});

test("its checkpoint is not resumed unasked if an entry after it may have committed", async () => {
  const { place, read } = upgraded();
  writeFileSync(place("shop/approval.txt"), "");
  const load = "type: transformation, file: sales/load-orders.transform.yaml";
  writeFileSync(place(JOB), read(JOB).replace("type: copy-files, file: approval.txt, to: published", load));
  const runs = place("home/runs");
  const record = join(
    runs,
    readdirSync(runs).find((name) => name.startsWith("20270101-215404-5568670")),
    "run.json",
  );
  writeFileSync(
    record,
    readFileSync(record, "utf8").replace('"Publish","state":"failure"', '"Publish","state":"success"'),
  );
  const { log } = await run(place(JOB), { parameters: { DAY: "2024-03-01" } });
  expect([log, read("shop/loaded.csv")]).toEqual([expect.stringContaining('"Publish" may have committed'), LOADED]);
});

test.each(["", "2"])(
  "a full run that 0.1.0 records after the upgrade holds back a retry (child: %j)",
  async (child) => {
    const { place, api, read } = upgraded();
    const [job] = await api.listRuns(place(JOB), 5);
    const [load] = await api.listRuns(place(ORDERS), 5);
    expect(load.id).toBe(`${job.id}.2`);
    const root = `2099${job.id.slice(4)}`;
    const folder = `home/runs/${root}/${child}`;
    if (child) {
      cpSync(place(`home/runs/${job.id}`), place(`home/runs/${root}`), {
        recursive: true,
        filter: (path) => !path.endsWith("listed"),
      });
      writeFileSync(place(`home/runs/${root}/run.json`), read(`home/runs/${job.id}/run.json`).replaceAll(job.id, root));
    } else cpSync(place(`home/runs/${job.id}/2`), place(folder), { recursive: true });
    const stored = JSON.parse(read(`${folder}/run.json`));
    Object.assign(stored.run, { id: child ? `${root}.2` : root, startedAt: load.startedAt + 1000 });
    writeFileSync(place(`${folder}/run.json`), JSON.stringify(stored));
    await api.deleteRun(root);
    expect((await api.rejectCauses(load.id))[0].rerun).toEqual({ startedAt: load.startedAt + 1000, certain: false });
  },
);

test.each([
  [JOB, "shop/renamed.job.yaml", "shop/renamed.job.yaml", "shop"],
  ["shop", "moved", "moved/nightly.job.yaml", "moved"],
])("a checkpoint is not lost if %s was moved before this version saw it", async (from, to, job, project) => {
  const { place, read } = upgraded();
  writeFileSync(place("shop/approval.txt"), "");
  renameSync(place(from), place(to));
  const start = () => run(place(job), { parameters: { DAY: "2024-03-01" } });
  const refused = await start();
  expect(refused.status).toBe("failure");
  const [, before, now] = /repository moved "(.+?)" "(.+?)"/.exec(refused.log);
  expect(samovar(["repository", "moved", before, now])).toMatchObject({ status: 0 });
  expect(await start()).toMatchObject({ status: "success", log: expect.stringContaining("Resuming after") });
  expect(read(`${project}/loaded.csv`)).toBe(LOADED);
});

test("a job that is told to start afresh is not asked about a lost job's checkpoint again", async () => {
  const { place } = upgraded();
  writeFileSync(place("shop/approval.txt"), "");
  renameSync(place(JOB), place("shop/other.job.yaml"));
  const start = (...more) => samovar(["run", place("shop/other.job.yaml"), "--param", "DAY=2024-03-01", ...more]);
  expect(start("--resume").stderr).toContain("repository moved");
  expect(start("--from-start").status).toBe(0);
  for (const path of ["shop/published", "shop/done.txt"]) rmSync(place(path), { recursive: true });
  const { status, stderr } = start();
  expect(status, stderr).toBe(0);
  expect(readdirSync(place("home/checkpoints")).filter((name) => name.endsWith(".sqlite"))).toHaveLength(1);
});

test("the step test passes", () => {
  const { place } = upgraded();
  expect(samovar(["test", place("shop")])).toMatchObject({ status: 0, stdout: expect.stringContaining("1 passed") });
});
