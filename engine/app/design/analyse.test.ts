import { expect, test } from "vitest";
import { emptyFlow } from "../../../shared/flow.ts";
import { createEnvironment } from "../../sdk/environment/environment.ts";
import { neverLook, Unanswered } from "../../runtime/planning/plan-step.ts";
import { scratch } from "../../testing/scratch.ts";
import { analyseDraft } from "./analyse.ts";
import { Answers } from "./answers.ts";
import { sampleMasks, tryRegex } from "./try-out.ts";

const file = "/a.transform.yaml";

test("variables show their source, and never a password or what holds one", async () => {
  const flow = {
    ...emptyFlow("transformation", "a"),
    parameters: { DATA: { default: "data" }, URL: { default: "db://me:${WORD}@host" } },
    connections: { db: { type: "postgres", password: "${WORD}" } },
  };
  const inputs = { variables: { WORD: "hunter2", API_TOKEN: "t0ken" } };
  const analysis = await analyseDraft({ file, flow, inputs }, () => neverLook);
  expect(analysis.variables.DATA).toEqual({ value: "data", source: "default" });
  expect(analysis.variables.WORD).toEqual({ source: "variable" });
  expect(JSON.stringify(analysis)).not.toMatch(/hunter2|t0ken/);
});

test("a job is warned of a flow that is missing, and of a value that its flow would ignore", async () => {
  const child = "samovar: 1\nname: b\nparameters: { FOLDER: {} }\ndescription: Uses ${DAY}\n";
  const folder = scratch({ "b.transform.yaml": child });
  const parameters = ["FOLDER", "DAY", "OLD"].map((name) => ({ name }));
  const calls = {
    Given: { file: "${FLOW_FOLDER}/b.transform.yaml", parameters },
    Missing: { file: "c.transform.yaml" },
    Later: { file: "${NEXT}.transform.yaml" },
  };
  const steps = Object.entries(calls).map(([name, settings]) => ({ name, type: "transformation", settings }));
  const flow = {
    ...emptyFlow("job", "a"),
    parameters: { NEXT: { default: "none" } },
    steps: [{ name: "Start", type: "start", settings: {} }, ...steps],
    hops: steps.map(({ name }) => ({ from: "Start", to: name })),
  };
  const { problems } = await analyseDraft({ file: `${folder}/a.job.yaml`, flow }, () => neverLook);
  expect(problems).toMatchObject([
    { severity: "warning", step: "Given", setting: ["parameters", 2, "name"], message: 'b has no parameter "OLD"' },
    { severity: "warning", step: "Missing", setting: ["file"], message: expect.stringContaining("no such file") },
  ]);
});

test("a slow source is asked once, is not waited for, and says when it has answered", async () => {
  let answer, told;
  const late = new Promise((resolve) => (told = resolve));
  const ask = new Answers(told).asker(createEnvironment({ file, flow: emptyFlow("transformation", "a") }));
  const question = { step: { name: "s", type: "dummy", settings: {} }, inputs: {}, index: 0 };
  await expect(ask(question, () => new Promise((resolve) => (answer = resolve)))).rejects.toBeInstanceOf(Unanswered);
  answer("fields");
  await late;
  expect(await ask(question, () => "asked again")).toBe("fields");
});

test("masks and patterns are tried as a run would use them", () => {
  expect(sampleMasks({ name: "n", type: "decimal" }, ["#,##0.00", "#.#.#"], "1234.5")).toEqual(["1,234.50", null]);
  expect(tryRegex("(?i)sku-(\\d+)", ["a SKU-12", "b"])).toEqual([{ range: [2, 8], groups: ["12"] }, null]);
  expect(() => tryRegex("(a+)+\\1$", [`${"a".repeat(60)}b`])).toThrow("takes too long");
});
