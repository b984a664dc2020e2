import { expect, test } from "vitest";
import { batchFromJson } from "../../data/json.ts";
import { runTestFlow } from "../../testing/run.ts";
import { flowOf, numbered, testStep } from "../../testing/test-steps.ts";
import { retryRows } from "./retry.ts";
import { withoutHistory } from "../planning/rejections.ts";

const fields = [{ name: "n", type: "integer" }];
const retrying = (step, rows, of = fields) => retryRows(step, of, [withoutHistory(batchFromJson(rows, of))]);
const feeds = { In: numbered(5), Other: numbered(5) };

test("only the given rows go on, from the step that set them aside", async () => {
  const gathered = [];
  const lookup = testStep(
    {
      kind: "stateless",
      open: () => ({ gather: (batch) => void gathered.push(batch.length), process: (batch) => batch }),
    },
    { inputs: [{ name: "lookup" }, { name: "main" }] },
  );
  const flow = flowOf(
    { Look: lookup },
    "In > Before > Step > Look > Out",
    "Other > Look/lookup",
    "Before > Aside",
    "In > Out",
  );
  const run = await runTestFlow(flow, { feeds, variant: retrying("Step", [[20]]) });
  expect(run.metrics.map(({ step }) => step).toSorted()).toEqual(["Look", "Other", "Out", "Step"]);
  expect([run.rows("Out"), gathered]).toEqual([[[20]], [5]]);
});

test("a reader converts its rows again, and sets aside those that still fail", async () => {
  const settings = { file: "in.csv", fields };
  const flow = flowOf({ Read: { type: "text-file-input", settings } }, "Read > Out");
  const variant = retrying("Read", [["2"], ["three"]], [{ name: "n", type: "text" }]);
  const run = await runTestFlow(flow, { files: { "in.csv": "n\n1\ntwo\nthree\n" }, variant });
  expect([run.rows("Out"), run.setAside]).toEqual([[[2]], 1]);
});

test.for([
  [{ type: "sort", settings: { by: [{ field: "n" }] } }, '"Next" works on all rows together'],
  [{ type: "text-file-output", settings: { file: "out.csv" } }, '"Next" replaces'],
  [{ type: "sample", settings: {} }, '"Next" depends on the rows that came before'],
])("a retry that cannot be right is refused: %j", async ([Next, reason]) => {
  const run = await runTestFlow(flowOf({ Next }, "In > Step > Next"), { feeds, variant: retrying("Step", [[1]]) });
  expect(run.started).toBe(false);
  expect(run.error.message).toContain(reason);
});

test("rows are not retried into a step whose fields have changed", async () => {
  const variant = retrying("Step", [["1"]], [{ name: "n", type: "text" }]);
  expect((await runTestFlow(flowOf({}, "In > Step"), { feeds, variant })).error.message).toContain("have changed");
});
