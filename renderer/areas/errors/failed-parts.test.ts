import { expect, test } from "vitest";
import { failedParts } from "./failed-parts.ts";

const fields = ["a", "b", "c"].map((name) => ({ name, type: "text" }));

test.each([
  ["19,9,9.99", [19, 9, 9.99], ["19,", "9", ",9.99"]],
  ["9,9,9", [9, 9, 9], ["9,", "9", ",9"]],
  ['"9,50",9,1', [9.5, 9, 1], ['"9,50",', "9", ",1"]],
  ["ab9cd", ["ab", 9, "cd"], ["ab", "9", "cd"]],
  ["1,2,3", [1, 9, 3], ["1,2,3"]],
])("only the failing value is marked in %s", (line, values, parts) => {
  expect(failedParts(line, { values, failures: [{ field: "b", value: "9" }] }, fields)).toEqual(parts);
});
