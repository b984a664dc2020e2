import { expect, test } from "vitest";
import { mergeDetected } from "./detected-fields.ts";

const row = { properties: { name: {}, type: { default: "text" }, column: { sameAs: "name" } } };

test("listed fields keep their names, and a new column does not take one of them", () => {
  const listed = [{ name: "total", column: "sum", type: "decimal" }, { name: "note" }, { name: "gone" }];
  const detected = [{ name: "sum", type: "integer" }, { name: "note", type: "text" }, { name: "total" }];
  const added = { name: "total_1", column: "total" };
  expect(mergeDetected(listed, detected, row)).toEqual({
    keepingListed: [listed[0], listed[1], added, listed[2]],
    asDetected: [{ name: "total", column: "sum", type: "integer" }, detected[1], added],
    differing: ["total"],
    missing: ["gone"],
  });
});
