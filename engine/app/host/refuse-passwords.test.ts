import { join } from "node:path";
import { expect, test } from "vitest";
import { emptyFlow } from "../../../shared/flow.ts";
import { filesHolding } from "../../testing/faults.ts";
import { scratch } from "../../testing/scratch.ts";
import { readProject, saveProject } from "./projects.ts";
import { readFlow, saveFlow, versionOf } from "./stored-flows.ts";

const WORD = "made-up-word";

const project = (change) => async (folder) => {
  const { settings, version } = await readProject(folder);
  return saveProject(folder, { ...settings, ...change }, version);
};

const flow = (name, type, settings, more) => async (folder) => {
  const file = join(folder, `${name}.job.yaml`);
  const steps = [{ name: "Step", type, settings }];
  return saveFlow({ file, flow: { ...emptyFlow("job", name), steps, ...more } }, await versionOf(file));
};

const values = {
  "a project's variable": project({ variables: { X: WORD } }),
  "an environment": project({ environments: { prod: { X: WORD } } }),
  "a parent's parameter": flow("parent", "job", { file: "a.job.yaml", parameters: [{ name: "X", value: WORD }] }),
};
const header = { url: "https://example.com", headers: [{ name: "Authorization", value: "Bearer ${X}" }] };
const uses = {
  "a header": flow("a", "http", header),
  "a connection": project({ connections: { dw: { type: "postgres", password: "${X}" } } }),
};

test.for(Object.keys(values).flatMap((value) => Object.keys(uses).map((use) => [value, use])))(
  "%s cannot be the password of %s, whichever is saved first",
  async ([value, use]) => {
    for (const [first, second] of [
      [values[value], uses[use]],
      [uses[use], values[value]],
    ]) {
      const folder = scratch({ "samovar.yaml": "samovar: 1" });
      await first(folder);
      await expect(second(folder)).rejects.toThrow("A password is written out in");
    }
  },
);

test("one that is plainly a password is never saved", async () => {
  const folder = scratch({ "samovar.yaml": "samovar: 1" });
  for (const save of [
    project({ variables: { DB_PASSWORD: WORD } }),
    flow("a", "download", { password: WORD }),
    flow("a", "http", header, { parameters: { X: { default: WORD } } }),
  ])
    await expect(save(folder)).rejects.toThrow("A password is written out in");
  expect(filesHolding(folder, WORD)).toEqual([]);
});

test("files that hold some already open whole, and can be mended one at a time", async () => {
  const folder = scratch({
    "samovar.yaml": `samovar: 1\nvariables: { A_PASSWORD: ${WORD}, B_PASSWORD: other }`,
    "a.job.yaml": `samovar: 1\nentries: [{ name: Step, type: download, password: ${WORD} }]`,
  });
  expect((await readProject(folder)).settings.variables).toEqual({ A_PASSWORD: WORD, B_PASSWORD: "other" });
  expect((await readFlow(join(folder, "a.job.yaml"))).flow.steps[0].settings.password).toBe(WORD);
  await project({ variables: { B_PASSWORD: "other" } })(folder);
  await flow("a", "download", { password: "${A_PASSWORD}" })(folder);
  expect(filesHolding(folder, WORD)).toEqual([]);
});
