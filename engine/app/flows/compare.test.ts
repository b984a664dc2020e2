import { expect, test } from "vitest";
import { compareFlows } from "./compare.ts";
import { parseFlow } from "../../storage/repositories/flow-file.ts";

const flowOf = (text) => parseFlow(`samovar: 1\n${text}`, "a.transform.yaml").flow;

const before = flowOf(`steps:
  - { name: Read, type: text-file-input, file: a.csv, fields: [{ name: id }, { name: city }] }
  - { name: Pass, type: dummy }
  - { name: Old, type: from-a-plugin }
hops: [{ from: Read, to: Pass }, { from: Pass, to: Old }]
layout: { Old: [8, 8] }`);

test("places, defaults and the order of steps are no difference", async () => {
  const steps = before.steps.map((step) => ({ ...step, copies: 1, disabled: false })).toReversed();
  const compared = await compareFlows(before, { ...before, steps, layout: { Read: [1, 1] } });
  expect(compared).toMatchObject({ steps: [], hops: [], settings: [] });
});

test("steps and hops are added, removed or changed, and a renamed step keeps its hops", async () => {
  const after = flowOf(`parameters: { DAY: { default: today } }
steps:
  - { name: Read, type: text-file-input, file: b.csv, fields: [{ name: id }] }
  - { name: Hand on, type: dummy }
  - { name: New, type: generate-rows }
hops: [{ from: Read, to: Hand on }, { from: New, to: Hand on }]`);
  const { steps, hops, settings, drawing } = await compareFlows(before, after);
  expect(steps.map(({ name, difference }) => `${name} ${difference}`)).toEqual([
    "Read changed",
    "Hand on changed",
    "New added",
    "Old removed",
  ]);
  expect(steps[0].settings).toEqual([
    { label: "File", before: "a.csv", after: "b.csv" },
    { label: "Fields", before: "{ name: id }\n{ name: city }", after: "{ name: id }" },
  ]);
  expect(steps[1].settings).toEqual([{ label: "Name", before: "Pass", after: "Hand on" }]);
  expect(hops).toEqual([
    { hop: { from: "Hand on", to: "Old" }, difference: "removed" },
    { hop: { from: "New", to: "Hand on" }, difference: "added" },
  ]);
  expect(settings).toEqual([{ label: "Parameters", before: "", after: "DAY: { default: today }" }]);
  expect([drawing.steps.length, drawing.hops.length, drawing.layout.Old]).toEqual([4, 3, [8, 8]]);
});

test("the order of a job's branches is a difference, unless they cannot both run or run at once", async () => {
  const job = (start, output) =>
    parseFlow(
      `samovar: 1
entries: [{ name: Start, type: start${start} }, { name: A, type: dummy }, { name: B, type: dummy }]
hops: [{ from: Start, to: A }, { from: Start, to: B, output: ${output} }]`,
      "a.job.yaml",
    ).flow;
  const reversed = async (flow) => (await compareFlows(flow, { ...flow, hops: flow.hops.toReversed() })).steps;
  expect(await reversed(job("", "always"))).toEqual([
    { name: "Start", difference: "changed", settings: [{ label: "Order of branches", before: "A\nB", after: "B\nA" }] },
  ]);
  expect([await reversed(job("", "failure")), await reversed(job(", parallel: true", "always"))]).toEqual([[], []]);
});

test("the order of the hops into a step is a difference", async () => {
  const flow = {
    ...before,
    hops: [
      { from: "Read", to: "Old" },
      { from: "Pass", to: "Old" },
    ],
  };
  expect((await compareFlows(flow, { ...flow, hops: flow.hops.toReversed() })).steps).toMatchObject([
    { name: "Old", settings: [{ label: "Order of inputs", after: "Pass\nRead" }] },
  ]);
});
