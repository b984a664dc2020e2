import { expect, test } from "vitest";
import { emptyFlow } from "../../../shared/flow.ts";
import { settleGroups } from "../../../shared/groups.ts";
import { boxesOf, overlap } from "../../state/flows/geometry.ts";
import { arrangedInGroups, setCollapsed } from "./group-edits.ts";

const NAMES = ["A", "B", "C", "D"];

const chain = (group) => ({
  ...emptyFlow("transformation", "test"),
  steps: NAMES.map((name) => ({ name, type: "dummy", settings: {} })),
  hops: NAMES.slice(1).map((to, at) => ({ from: NAMES[at], to })),
  groups: [{ name: "G", steps: ["B", "C"], ...group }],
  layout: Object.fromEntries(NAMES.map((name, at) => [name, [at * 224, 0]])),
});

test("laying out closes the gap of a collapsed group, and expanding it makes room again", () => {
  const flow = chain({ collapsed: true });
  flow.layout = arrangedInGroups(flow, NAMES, [0, 0]);
  expect(flow.layout.D[0] - flow.layout.B[0]).toBe(flow.layout.B[0] - flow.layout.A[0]);
  setCollapsed(flow, "G", false);
  const boxes = boxesOf(flow);
  expect(boxes.filter((box) => boxes.some((other) => other !== box && overlap(box, other)))).toEqual([]);
});

test("a step that was disabled by itself stays so when its group is enabled", () => {
  const flow = chain({ disabled: true });
  flow.steps[1].disabled = true;
  const disabled = () => flow.steps.filter((step) => step.disabled).map(({ name }) => name);
  settleGroups(flow);
  expect(disabled()).toEqual(["B", "C"]);
  flow.groups[0].disabled = false;
  settleGroups(flow);
  expect(disabled()).toEqual(["B"]);
});
