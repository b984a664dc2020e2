import { expect, test } from "vitest";
import { loadedFiles } from "../../runtime/transformations/file-use.ts";
import { repeatedLoads } from "./earlier-loads.ts";

const file = (step, path, stamp = "1 1") => ({ step, path, stamp });
const earlier = [{ what: "t", files: [file("Orders", "a.csv"), file("Rates", "rates.csv")] }];

test.for([
  { when: "an old file lies beside a new one", files: [file("Orders", "a.csv"), file("Orders", "b.csv")], count: 1 },
  { when: "the file has been replaced", files: [file("Orders", "a.csv", "2 2")], count: 0 },
  { when: "only reference data is old", files: [file("Orders", "b.csv"), file("Rates", "rates.csv")], count: 0 },
  { when: "the table is another", what: "u", files: [file("Orders", "a.csv")], count: 0 },
])("$count loads are repeated where $when", ({ what = "t", files, count }) => {
  expect(repeatedLoads({ what, files }, earlier)).toHaveLength(count);
});

test("a file that values are only looked up in is not loaded", () => {
  const hops = [
    { from: "Orders", to: "Find" },
    { from: "Rates", to: "Trim" },
    { from: "Trim", to: "Find", input: "lookup" },
  ];
  const sources = ["Orders", "Rates"].map((step) => ({ step, file: `${step}.csv`, stamp: "1 1" }));
  expect(loadedFiles({ hops }, sources)).toEqual([file("Orders", "Orders.csv")]);
});
