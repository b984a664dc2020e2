import { expect, test } from "vitest";
import { runStep } from "../../../testing/run.ts";

const input = {
  fields: { wine: "text", year: "integer" },
  rows: [
    ["dark red", 2020],
    ["red wine", 2021],
    [null, 2020],
  ],
};

test("the first case that a value contains wins, and a value may have two outputs", async () => {
  const cases = [
    { value: "wine", output: "a" },
    { value: "red", output: "b" },
    { value: "wine", output: "c" },
  ];
  const { port } = await runStep("switch", { value: "wine", match: "contains", cases }, { input });
  expect(["a", "b", "c", "otherwise"].map(port)).toEqual([1, 0, 1, 2].map((row) => [input.rows[row]]));
});

test.each([
  [{ value: "recent", output: "a" }, "is not an integer"],
  [{ value: "2020", output: "rejected" }, "failing rows"],
])("a case that cannot work is refused (%#)", async (given, message) => {
  const { problems } = await runStep("switch", { value: "year", cases: [given] }, { input });
  expect(problems[0].message).toMatch(message);
});
