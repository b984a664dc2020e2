import { expect, test } from "vitest";
import { mergeEdits } from "./merge-edits.ts";

test("edits of different values are both kept, and those of one value are a clash", () => {
  const before = { variables: { a: "1", b: "1", c: "1" }, environments: { dev: { d: "1" } } };
  const mine = { variables: { a: "2", c: "2", constructor: "2" }, environments: {} };
  const theirs = { variables: { a: "1", b: "1", c: "3", e: "3" }, environments: { dev: { d: "3" } }, name: "x" };
  expect(mergeEdits(before, mine, theirs)).toEqual({
    merged: { variables: { a: "2", c: "2", e: "3", constructor: "2" }, environments: {}, name: "x" },
    clashes: [
      ["variables", "c"],
      ["environments", "dev"],
    ],
  });
});
