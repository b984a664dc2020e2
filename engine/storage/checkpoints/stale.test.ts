import { renameSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { checkpoint, child, fail, jobOf, project, setStage, stage } from "../../testing/acted-jobs.mjs";
import { chain } from "../../testing/faults.ts";

beforeEach(setStage);

function hoursLater(hours) {
  vi.setSystemTime(Date.now() + hours * 3_600_000);
  onTestFinished(() => void vi.useRealTimers());
}

async function failedOnce(main, files) {
  stage.acts = { ...stage.acts, Load: fail };
  const run = project(main, files);
  expect((await run()).error).toMatchObject({ step: "Load" });
  stage.acts = {};
  return Object.assign(run, { at: (name) => join(run.folder, name) });
}

const refusal = (text) => ({ started: false, error: { message: expect.stringContaining(text) } });

describe("a checkpoint's age", () => {
  const job = jobOf({ Extract: checkpoint }, "Start > Extract > Load");

  test("is no obstacle up to 12 hours, and the last line says what was skipped", async () => {
    const run = await failedOnce(job);
    hoursLater(11.9);
    const { ran, log } = await run();
    expect([ran, log.split("\n").at(-1)]).toEqual([
      "Load",
      expect.stringMatching(/Finished.*skipped "Start", "Extract"$/),
    ]);
  });

  test("refuses a run after that, until the user decides", async () => {
    const run = await failedOnce(job);
    hoursLater(12.1);
    expect(await run()).toMatchObject(refusal("old (checkpoints.hours is 12)"));
    expect((await run({ resume: true })).ran).toBe("Load");
  });

  test.each([
    ["hours: 0", "Load"],
    ["hours: 48", "Load"],
    ["pastLimit: start-afresh", "Extract Load"],
  ])("with %s, a run the next night runs %s", async (setting, ran) => {
    const run = await failedOnce(`${job}checkpoints: { ${setting} }\n`);
    hoursLater(24);
    expect((await run()).ran).toBe(ran);
  });

  test("is not renewed by attempts that get no further", async () => {
    const inner = { "inner.job.yaml": jobOf({ Extract: checkpoint }, "Start > Extract") };
    const run = await failedOnce(jobOf({ Inner: child("inner.job.yaml") }, "Start > Inner > Load"), inner);
    stage.acts = { Load: fail };
    hoursLater(8);
    await run();
    hoursLater(8);
    expect(await run()).toMatchObject(refusal("old"));
  });
});

describe("the files that skipped entries read", () => {
  const Extract = { type: "transformation", settings: { file: "read.transform.yaml" }, ...checkpoint };
  const job = jobOf({ Extract }, "Start > Extract > Load");
  const Read = { type: "text-file-input", file: "in/*.csv" };
  const reading = (steps = { Read }) => ({
    "read.transform.yaml": chain(steps),
    "in/a.csv": "n\n1\n",
    "other.csv": "",
  });

  test.each([
    ["changes", (at) => writeFileSync(at("in/a.csv"), "n\n2\n"), '"Extract" read a.csv, which has changed since'],
    ["goes", (at) => rmSync(at("in/a.csv")), "a.csv, which has gone"],
    ["is added", (at) => writeFileSync(at("in/b.csv"), "n\n2\n"), "would now also read b.csv"],
  ])("refuse a run when one %s", async (_, change, message) => {
    const run = await failedOnce(job, reading());
    change(run.at);
    expect(await run()).toMatchObject(refusal(message));
  });

  const Drop = { type: "drop-folder", folder: "in", pattern: "*.csv*", quietSeconds: 0, fields: [{ name: "n" }] };
  const Inner = { type: "sub-transformation", file: "inner.transform.yaml" };
  test.each([
    ["a drop folder", Drop],
    ["a drop folder with subfolders", { ...Drop, subfolders: true }],
    ["a drop folder that leaves its files", { ...Drop, afterLoad: "leave" }],
    ["a sub-transformation", Inner],
  ])("include those that are new to %s", async (_, step) => {
    const inner = chain({ Read, Out: { type: "rows-to-parent" } });
    const run = await failedOnce(job, { ...reading({ step }), "inner.transform.yaml": inner });
    for (const name of ["b.csv", "b.csv.PART", "b.txt"]) writeFileSync(run.at(`in/${name}`), "n\n2\n");
    expect(await run()).toMatchObject(refusal("would now also read b.csv"));
    rmSync(run.at("in/b.csv"));
    expect(await run()).toMatchObject({ status: "success", ran: "Load" });
  });

  test("may be touched, and other files may change", async () => {
    const run = await failedOnce(job, reading());
    utimesSync(run.at("in/a.csv"), 1, 1);
    writeFileSync(run.at("other.csv"), "x");
    expect(await run()).toMatchObject({ status: "success", ran: "Load" });
  });

  const Names = { type: "data-grid", fields: [{ name: "name" }], rows: [["in/a.csv"]] };
  const byField = { type: "text-file-input", fileField: "name", fields: [{ name: "n" }] };
  test.each([
    ["a field names it", job, reading({ Names, Read: byField })],
    ["a step lists its folder", job, reading({ List: { type: "list-files", folder: "in" } })],
    [
      "an entry copies it",
      jobOf(
        { Extract: { type: "copy-files", settings: { file: "in/a.csv", to: "out" }, ...checkpoint } },
        "Start > Extract > Load",
      ),
      reading(),
    ],
    [
      "a nested job reads it",
      jobOf({ Inner: { ...child("inner.job.yaml"), ...checkpoint } }, "Start > Inner > Load"),
      { ...reading(), "inner.job.yaml": jobOf({ Extract: { ...Extract, checkpoint: false } }, "Start > Extract") },
    ],
  ])("are watched where %s", async (_, main, files) => {
    const run = await failedOnce(main, files);
    writeFileSync(run.at("in/a.csv"), "n\n2\n");
    expect(await run()).toMatchObject(refusal("a.csv, which has changed"));
  });

  test("may be archived by the job itself, but not come again", async () => {
    stage.acts = { Archive: ({ environment }) => renameSync(environment.path("in/a.csv"), environment.path("a.old")) };
    const run = await failedOnce(jobOf({ Extract }, "Start > Extract > Archive > Load"), reading());
    stage.acts = { Load: fail };
    expect((await run()).error).toMatchObject({ step: "Load" });
    writeFileSync(run.at("in/a.csv"), "n\n1\n");
    expect(await run()).toMatchObject(refusal("would now also read a.csv"));
  });

  test("do not include those of entries that will run again", async () => {
    const main = jobOf(
      { First: checkpoint, Extract: { ...Extract, checkpoint: false } },
      "Start > First > Extract > Load",
    );
    const run = await failedOnce(main, reading());
    writeFileSync(run.at("in/a.csv"), "n\n2\n");
    expect(await run()).toMatchObject({ status: "success", ran: "Load" });
  });

  test.each([
    ["resume", "Resuming"],
    ["start-afresh", "Starting afresh"],
  ])("with changedFiles: %s, the log says %s", async (choice, said) => {
    const run = await failedOnce(`${job}checkpoints: { changedFiles: ${choice} }\n`, reading());
    writeFileSync(run.at("in/a.csv"), "n\n2\n");
    expect(await run()).toMatchObject({ status: "success", log: expect.stringContaining(said) });
  });
});
