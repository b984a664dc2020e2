import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { scratch, writeFiles } from "../../testing/scratch.ts";
import { workspaceApi } from "./workspace.ts";

const FLOW = "samovar: 1\n# Mine.\nsteps:\n  - { type: dummy, name: A }\n";

function workspace(files, homeFiles = {}) {
  vi.stubEnv("SAMOVAR_HOME", scratch(homeFiles));
  onTestFinished(() => vi.unstubAllEnvs());
  const folder = scratch(files);
  return { folder, api: workspaceApi({ emit() {} }), file: join(folder, "a.transform.yaml") };
}

test("an equal flow leaves its file alone, and a save from an older version is refused", async () => {
  const { api, file, folder } = workspace({ "a.transform.yaml": FLOW });
  const { flow, version } = await api.readFlow(file);
  await api.saveFlow({ file, flow }, version);
  expect(readFileSync(file, "utf8")).toBe(FLOW);
  await api.saveFlow({ file, flow: { ...flow, description: "first" } }, version);
  expect(await api.saveFlow({ file, flow: { ...flow, description: "second" } }, version)).toEqual({ conflict: file });
  expect((await api.readFlow(file)).flow.description).toBe("first");
  expect(readdirSync(folder)).toEqual(["a.transform.yaml"]);
});

test("a flow that would not open again is not written", async () => {
  const { api, file } = workspace({ "a.transform.yaml": FLOW });
  const { flow, version } = await api.readFlow(file);
  await expect(api.saveFlow({ file, flow: { ...flow, hops: [{ from: "A", to: "gone" }] } }, version)).rejects.toThrow(
    "gone",
  );
  expect(readFileSync(file, "utf8")).toBe(FLOW);
});

test("a Kettle file is not saved over a Samovar file of its name", async () => {
  const { api, file, folder } = workspace({ "a.transform.yaml": FLOW, "a.ktr": "<transformation/>" });
  const { flow, version } = await api.readFlow(join(folder, "a.ktr"));
  expect(await api.saveFlow({ file: join(folder, "a.ktr"), flow }, version)).toEqual({ conflict: file });
});

test("damaged settings, drafts and projects do not stop a project from opening", async () => {
  const home = { "designer.json": "{ half", "drafts/a.json": "\0" };
  const { api, file, folder } = workspace(
    { "samovar.yaml": "samovar: 1\nnonsense: 1\n", "a.transform.yaml": FLOW },
    home,
  );
  expect(await api.openPath(folder)).toMatchObject({
    project: { error: expect.stringContaining("line 2") },
    files: [file],
    drafts: [],
  });
});

test("a name cannot leave the project, and a deleted flow is kept in the bin", async () => {
  const { api, file, folder } = workspace({ "a.transform.yaml": FLOW, "b.transform.yaml": "other" });
  await expect(api.flowFile(folder, "../b", "job")).rejects.toThrow("A name cannot");
  expect(readFileSync(await api.removeFlow(file), "utf8")).toBe(FLOW);
  expect(readdirSync(folder)).toEqual(["b.transform.yaml"]);
});

test("a new project is trusted only if its folder was empty", async () => {
  const { api, folder } = workspace({});
  writeFiles(folder, { "theirs/a.transform.yaml": FLOW });
  for (const name of ["mine", "theirs"]) await api.createProject(join(folder, name));
  expect(await api.isTrusted(join(folder, "mine", "a.transform.yaml"))).toBe(true);
  expect(await api.isTrusted(join(folder, "theirs", "a.transform.yaml"))).toBe(false);
});

test("a draft lacks a password that was typed in, keeps one that its file has, and can still be dropped", async () => {
  const old = "https://me:Old-s3cret@a.example/";
  const { api, file, folder } = workspace({
    "a.transform.yaml": `samovar: 1\nsteps:\n  - { type: rest, name: A, url: "${old}" }\n`,
  });
  const { flow, version } = await api.readFlow(file);
  const headers = [{ name: "Authorization", value: "Bearer New-s3cret-0123456789" }];
  flow.steps.push({ name: "B", type: "rest", settings: { url: "https://me:New-s3cret@b.example/", headers } });
  await api.keepDraft({ file, flow, version });
  const drafts = async () => JSON.stringify((await api.openPath(folder)).drafts);
  expect(await drafts()).not.toContain("New-s3cret");
  expect(await drafts()).toMatch(/Old-s3cret@a.example.*@b.example/);
  await api.dropDraft(file, flow);
  expect(await drafts()).toBe("[]");
});
