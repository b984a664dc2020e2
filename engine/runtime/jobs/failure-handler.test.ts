import { once } from "node:events";
import { beforeEach, expect, test } from "vitest";
import { checkpoint, child, fail, jobOf, parallel, project, setStage, stage } from "../../testing/acted-jobs.mjs";

beforeEach(setStage);

const Failed = { type: "on-failure" };
const handled = (entries, ...chains) => jobOf({ Failed, ...entries }, "Failed > Tell", ...chains);

test("the handler runs once, after every branch, and the job keeps its error", async () => {
  let told;
  const names = ["ENTRY", "MESSAGE", "RUN_ID", "ENVIRONMENT"];
  stage.acts = {
    A: fail,
    B: fail,
    Tell: ({ environment }) => void (told = names.map((name) => environment.variable(`FAILURE_${name}`))),
  };
  const run = project(handled({}, "Start > A", "Start > B", "Start > C"), {
    "samovar.yaml": "samovar: 1\nenvironments:\n  prod: {}\n",
  });
  let id;
  expect(await run({ environment: "prod", onProgress: (record) => (id = record.id) })).toMatchObject({
    status: "failure",
    ran: "C Tell",
    error: { step: "A", message: "broken" },
  });
  expect(told).toEqual(["A", "broken", id, "prod"]);
});

test("it does not run after a success, a failure that a hop takes, or Stop", async () => {
  expect(await project(handled({}, "Start > A"))()).toMatchObject({ status: "success", ran: "A" });
  stage.acts = { A: fail };
  expect(await project(handled({}, "Start > A:failure > B"))()).toMatchObject({ status: "success", ran: "B" });
  const stop = new AbortController();
  stage.acts = { A: () => stop.abort() };
  expect(await project(handled({}, "Start > A > B"))({ signal: stop.signal })).toMatchObject({
    status: "stopped",
    ran: "A",
  });
});

test("it runs after Abort has ended the other branches", async () => {
  stage.acts = {
    Slow: ({ signal }) => once(signal, "abort").then(fail),
    Tell: ({ signal }) => signal.throwIfAborted(),
  };
  expect(await project(handled({ Start: parallel }, "Start > Slow", "Start > A > Abort"))()).toMatchObject({
    status: "failure",
    ran: "A Tell",
    error: { step: "Abort" },
  });
});

test("a handler that fails or is stopped leaves the job's error", async () => {
  const error = { step: "A", message: "broken" };
  stage.acts = { A: fail, Tell: () => Promise.reject(new Error("no mail")) };
  const run = project(handled({}, "Start > A", "Tell > More"));
  expect(await run()).toMatchObject({ status: "failure", error, log: expect.stringContaining("handler failed too") });
  const stop = new AbortController();
  stage.acts.Tell = () => stop.abort();
  expect(await run({ signal: stop.signal })).toMatchObject({ status: "failure", error, ran: "Tell" });
});

test("what it commits does not hold up the next run, which resumes", async () => {
  stage.acts = {
    B: fail,
    Tell: ({ environment }) => environment.commits.attempt([{ what: "rows of errors", effect: "adds" }], () => {}),
  };
  const run = project(handled({ A: checkpoint }, "Start > A > B"));
  expect((await run()).ran).toBe("A Tell");
  delete stage.acts.B;
  expect(await run()).toMatchObject({ status: "success", ran: "B" });
});

test("a nested job's handler runs before that of the job above", async () => {
  stage.acts = { A: fail };
  const files = { "inner.job.yaml": jobOf({ Failed }, "Start > A", "Failed > Tidy") };
  const run = project(handled({ Inner: child("inner.job.yaml") }, "Start > Inner"), files);
  expect(await run()).toMatchObject({ status: "failure", ran: "Tidy Tell" });
});

test("it can be tried out, and does not handle its own failure", async () => {
  const run = project(handled({}, "Start > A"));
  expect(await run({ fromEntry: "Failed" })).toMatchObject({ status: "success", ran: "Tell" });
  let attempts = 0;
  stage.acts = { Tell: () => (attempts++, fail()) };
  await run({ fromEntry: "Failed" });
  expect(attempts).toBe(1);
});

test.each([
  [{ Other: Failed }, "Other > B", "only one On failure"],
  [{}, "A:failure > Failed", 'Remove the hop from "A"'],
  [{ Tell: checkpoint }, "A > B", "cannot be a checkpoint"],
])("a handler that cannot work refuses the job: %j %s", async (entries, chain, message) => {
  expect(await project(handled(entries, "Start > A", chain))()).toMatchObject({
    started: false,
    ran: "",
    error: { message: expect.stringContaining(message) },
  });
});
