import { join } from "node:path";
import { beforeEach, expect, test } from "vitest";
import { loadFlow } from "../../app/flows/load-flow.ts";
import { jobsApi } from "../../app/host/jobs.ts";
import { checkpoint, fail, jobOf, project, setStage, stage } from "../../testing/acted-jobs.mjs";

beforeEach(setStage);

const entries = { Extract: { ...checkpoint, settings: { note: "${DAY}" } }, Load: { settings: { note: "${TARGET}" } } };
const first = { parameters: { DAY: "1", TARGET: "mistyped" } };

async function failedOnce(inputs = first) {
  const settings = "samovar: 1\nenvironments: { dev: { A: a }, prod: { A: b } }\n";
  const run = project(jobOf(entries, "Start > Extract > Load"), { "samovar.yaml": settings });
  stage.acts = { Load: fail };
  await run(inputs);
  stage.acts = {};
  const { file, flow } = await loadFlow(join(run.folder, "main.job.yaml"));
  return { run, others: (given = {}) => jobsApi.otherUnfinishedRuns({ file, flow }, given) };
}

test("a run with other values tells of the unfinished one, and leaves its checkpoint", async () => {
  await failedOnce();
  const { run, others } = await failedOnce();
  expect(await others(first)).toEqual([]);
  expect(await others()).toMatchObject([{ after: ["Extract"], values: first }]);
  expect(await run({ parameters: { DAY: "2", TARGET: "t" } })).toMatchObject({
    ran: "Extract Load",
    log: expect.stringContaining("A run with other values (DAY = 1, TARGET = mistyped) did not finish"),
  });
  expect((await run(first)).ran).toBe("Load");
  expect(await others()).toEqual([]);
});

test("a job that is mended through a parameter goes on, unless a skipped entry used that parameter", async () => {
  const { run, others } = await failedOnce();
  const [{ checkpoint: takeOver }] = await others();
  const otherDay = await run({ takeOver, parameters: { DAY: "2", TARGET: "t" } });
  expect(otherDay).toMatchObject({ started: false, error: { message: expect.stringContaining("DAY") } });
  stage.acts = { Load: fail };
  const mended = { parameters: { DAY: "1", TARGET: "t" } };
  expect(await run({ takeOver, ...mended })).toMatchObject({ ran: "", error: { step: "Load" } });
  expect(await others()).toMatchObject([{ values: mended }]);
  stage.acts = {};
  expect((await run({ takeOver, ...mended })).error.message).toContain("resumed or discarded meanwhile");
  expect((await run(mended)).ran).toBe("Load");
});

test("another environment is an objection, and a discarded checkpoint is gone", async () => {
  const { run, others } = await failedOnce({ ...first, environment: "prod" });
  const [{ checkpoint: takeOver }] = await others();
  expect((await run({ ...first, takeOver, environment: "dev" })).error.message).toContain("had the environment prod");
  await jobsApi.discardCheckpoint(takeOver);
  expect(await run({ ...first, environment: "prod" })).toMatchObject({
    ran: "Extract Load",
    log: expect.stringContaining("Started in the environment prod"),
  });
});
