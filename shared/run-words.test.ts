import { expect, test } from "vitest";
import { counted } from "./run-words.ts";

test("a noun agrees with its count", () => {
  const nouns = ["field", "entry", "key", "batch"].map((noun) => counted(2, noun));
  expect(nouns).toEqual(["2 fields", "2 entries", "2 keys", "2 batches"]);
  expect([1, 0, 1204].map((count) => counted(count, "row is", "rows are"))).toEqual([
    "1 row is",
    "0 rows are",
    "1,204 rows are",
  ]);
});
