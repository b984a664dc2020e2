import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Batch } from "../../data/batch.ts";
import { runTestFlow } from "../../testing/run.ts";
import { flowOf, numbered, testStep } from "../../testing/test-steps.ts";

const withoutFirst = (batch) => batch.slice(1);

function runWith(rows, open) {
  const Write = { type: "text-file-output", settings: { file: "out.csv" } };
  const flow = flowOf({ Faulty: testStep({ rows, open }), Write }, "In > Faulty > Write");
  return runTestFlow(flow, { feeds: { In: numbered(10) }, batchRows: 5 });
}

const counting = (dropped, process) => (run) => ({
  process(batch) {
    run.dropped(dropped);
    return process(batch);
  },
});

test.for([
  [undefined, counting(0, withoutFirst), "lost 2 of its 10 rows, although it declares that it keeps rows"],
  ["keeps", counting(1, withoutFirst), "lost 2 of its 10 rows"],
  ["keeps", counting(0, (batch) => Batch.join([batch, batch])), "gave 10 more than its 10 rows"],
  ["filters", counting(1, (batch) => batch.slice(2)), "lost 2 of its 10 rows, although it declares that it filters"],
  ["filters", counting(2, withoutFirst), "gave 2 more than its 10 rows"],
  ["merges", counting(4, () => undefined), "lost 2 of its 10 rows"],
  ["filter", counting(1, withoutFirst), "must be one of keeps, filters"],
  ["filters", counting(undefined, withoutFirst), "run.dropped needs the number of rows"],
  ["expands", counting(0, withoutFirst), "lost 2 of its 10 rows"],
])("a faulty step that %s rows fails the run, and nothing is written", async ([rows, open, message]) => {
  const result = await runWith(rows, open);
  expect(result.error).toEqual({ step: "Faulty", message: expect.stringContaining(message) });
  expect(existsSync(join(result.folder, "out.csv"))).toBe(false);
});

test.for([
  ["filters", { filtered: 2, merged: 0 }],
  ["merges", { filtered: 0, merged: 2 }],
])("a step that %s rows and counts them succeeds", async ([rows, counts]) => {
  const { status, metrics } = await runWith(rows, counting(1, withoutFirst));
  expect(status).toBe("success");
  expect(metrics.find(({ step }) => step === "Faulty")).toMatchObject({ read: 10, written: 8, added: 0, ...counts });
});

test("rows that a stopped step was holding do not count as filtered", async () => {
  const stop = new AbortController();
  const flow = flowOf(
    { Slow: testStep({ kind: "stateless", open: () => ({ process: () => stop.abort() }) }) },
    "In > Slow",
  );
  const { status, metrics } = await runTestFlow(flow, { feeds: { In: numbered(10) }, signal: stop.signal });
  expect(status).toBe("stopped");
  expect(metrics.find(({ step }) => step === "Slow")).toMatchObject({ read: 10, written: 0, filtered: 0 });
});
