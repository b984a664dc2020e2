import { cpSync, existsSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { openRepository } from "../../storage/repositories/open-repository.ts";
import { readTests } from "../../storage/step-tests/test-file.ts";
import { chain } from "../../testing/faults.ts";
import { dirtyOrders, ordersFlow, ownHome } from "../../testing/runs.ts";
import { scratch } from "../../testing/scratch.ts";
import { createHost } from "../host/host.ts";
import { runRequest } from "../runs/run-request.ts";
import { copyRepository } from "./copy.ts";
import { adoptMoved, moveDirectory, moveFlow } from "./rename.ts";

const JOB = "night.job.yaml";
const LOAD = "sales/load.transform.yaml";
const tests = (more = "") => `samovar: 1\n${more}tests: [{ name: Reads, step: Read, expect: {} }]\n`;
const debugged = { breakpoints: [{ step: "Write" }], pauseOnFailure: true };

const job = chain({
  Start: { type: "start" },
  Note: { type: "set-variables", variables: [{ name: "DONE", value: "${PROJECT_FOLDER}/done.txt" }] },
  Load: { type: "transformation", file: LOAD, checkpoint: true },
  Approved: { type: "files-exist", files: ["approval.txt"] },
  Sign: { type: "write-file", file: "${DONE}" },
});

const run = (file) => runRequest({ flow: { file } });

function workspace() {
  ownHome();
  const host = createHost();
  onTestFinished(() => host.close());
  const files = { ...dirtyOrders, "samovar.yaml": "samovar: 1\n", [JOB]: job, [LOAD]: ordersFlow };
  const folder = scratch(Object.fromEntries(Object.entries(files).map(([name, text]) => [`shop/${name}`, text])));
  return { api: host.api, at: (...path) => join(folder, ...path) };
}

/** Leaves a checkpoint, a child run with set-aside rows, and a breakpoint. */
async function use(api, root) {
  expect((await run(join(root, JOB))).record.error).toMatchObject({ step: "Approved" });
  await api.saveDebugSettings(join(root, LOAD), debugged);
}

async function expectAllFollowed(api, { jobFile, loadFile, folder }) {
  const [first] = await api.listRuns(jobFile, 5);
  expect(first).toMatchObject({ file: jobFile, state: "failure" });
  expect(await api.debugSettings(loadFile)).toEqual(debugged);
  const [load] = await api.childRuns(first.id);
  expect([load.file, (await api.rejectCauses(load.id)).length]).toEqual([loadFile, 2]);
  const loaded = readFileSync(join(folder, "out.csv"), "utf8");
  writeFileSync(join(folder, "approval.txt"), "");
  expect((await run(jobFile)).result.log).toMatch(/Finished.*skipped "Start", "Note", "Load"$/);
  expect([readFileSync(join(folder, "out.csv"), "utf8"), existsSync(join(folder, "done.txt"))]).toEqual([loaded, true]);
}

test.each(["shop", "shop/shop.samovar"])(
  "all follows a flow that is renamed, or whose directory is, in %s",
  async (name) => {
    const { api, at } = workspace();
    const repository = openRepository(at(name));
    if (repository.kind === "sqlite") await copyRepository(openRepository(at("shop")), repository);
    await use(api, at(name));
    await moveFlow(repository, JOB, "jobs/nightly.job.yaml");
    await moveFlow(repository, LOAD, "sales/orders.transform.yaml");
    await moveDirectory(repository, "sales", "old/sales");
    const jobFile = at(name, "jobs/nightly.job.yaml");
    const loadFile = at(name, "old/sales/orders.transform.yaml");
    await expectAllFollowed(api, { jobFile, loadFile, folder: at("shop") });
    expect([await api.listRuns(at(name, JOB), 5), (await api.debugSettings(at(name, LOAD))).breakpoints]).toEqual([
      [],
      [],
    ]);
    const { flow } = await api.readFlow(jobFile);
    expect(await api.childFile({ file: jobFile, flow }, {}, flow.steps[2].settings.file)).toBe(loadFile);
    await api.trust(jobFile);
    const described = await api.describePath({ file: jobFile, flow, inputs: {} }, flow.steps[2].settings.file);
    expect(described.found).toBeGreaterThan(0);
  },
);

test.each(["", "shop.samovar"])("all follows a project that another program moves (%s)", async (name) => {
  const { api, at } = workspace();
  if (name) await copyRepository(openRepository(at("shop")), openRepository(at("shop", name)));
  await use(api, at("shop", name));
  renameSync(at("shop"), at("moved"));
  await expectAllFollowed(api, {
    jobFile: at("moved", name, JOB),
    loadFile: at("moved", name, LOAD),
    folder: at("moved"),
  });
});

test("all follows a file that another program renames", async () => {
  const { api, at } = workspace();
  await use(api, at("shop"));
  renameSync(at("shop", JOB), at("shop/other.job.yaml"));
  await expectAllFollowed(api, { jobFile: at("shop/other.job.yaml"), loadFile: at("shop", LOAD), folder: at("shop") });
});

test("a copy of a project has nothing, unless it is said to be the project itself", async () => {
  const { api, at } = workspace();
  await use(api, at("shop"));
  cpSync(at("shop"), at("copy"), { recursive: true, preserveTimestamps: true });
  await expect(adoptMoved(at("shop"), openRepository(at("copy")))).rejects.toThrow("is still there");
  rmSync(at("shop"), { recursive: true });
  expect(await api.listRuns(at("copy", JOB), 5)).toEqual([]);
  await adoptMoved(at("shop"), openRepository(at("copy")));
  await expectAllFollowed(api, { jobFile: at("copy", JOB), loadFile: at("copy", LOAD), folder: at("copy") });
});

test("a renaming does not hide an edit from the checkpoint", async () => {
  const { api, at } = workspace();
  await use(api, at("shop"));
  writeFileSync(at("shop", LOAD), ordersFlow.replace("out.csv", "other.csv"));
  await moveFlow(openRepository(at("shop")), LOAD, "orders.transform.yaml");
  expect((await run(at("shop", JOB))).record.error.message).toContain("orders.transform.yaml has changed");
});

test("tests move with their flow, and go to the bin with it", async () => {
  const { api, at } = workspace();
  writeFileSync(at("shop/sales/load.test.yaml"), tests());
  writeFileSync(at("shop/more.test.yaml"), tests(`flow: ${LOAD}\n`));
  await moveFlow(openRepository(at("shop")), LOAD, "old/orders.transform.yaml");
  const moved = at("shop/old/orders.transform.yaml");
  expect(["old/orders", "more"].map((name) => readTests(at(`shop/${name}.test.yaml`)).flowFile)).toEqual([
    moved,
    moved,
  ]);
  const kept = await api.removeFlow(moved);
  expect([at("shop/old/orders.test.yaml"), join(kept, "../orders.test.yaml")].map(existsSync)).toEqual([false, true]);
});

test("a first save brings what the unsaved flow has, and a new flow or a copy inherits nothing", async () => {
  const { api, at } = workspace();
  const { flow } = await api.readFlow(at("shop", LOAD));
  const [untitled, named, copy] = ["untitled", "named", "copy"].map((name) => at(`shop/${name}.transform.yaml`));
  async function useUnsaved(file) {
    await runRequest({ flow: { document: { file, flow } } });
    await api.saveDebugSettings(file, debugged);
    writeFileSync(file.replace("transform", "test"), tests());
  }
  const has = async (file) => [
    (await api.listRuns(file, 5)).length,
    (await api.debugSettings(file)).breakpoints.length,
    existsSync(file.replace("transform", "test")),
  ];
  await useUnsaved(untitled);
  await api.beginFlow(untitled);
  expect(await has(untitled)).toEqual([0, 0, false]);
  await useUnsaved(untitled);
  await api.saveFlow({ file: named, flow }, null, untitled);
  await runRequest({ flow: { document: { file: copy, flow } } });
  await api.saveFlow({ file: copy, flow }, null, named);
  expect([await has(named), await has(untitled), await has(copy)]).toEqual([
    [1, 1, true],
    [0, 0, false],
    [0, 0, false],
  ]);
  await api.removeFlow(named);
  expect(await has(named)).toEqual([0, 0, false]);
});
