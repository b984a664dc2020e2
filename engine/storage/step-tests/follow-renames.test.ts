import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratch } from "../../testing/scratch.ts";
import { renameInTests } from "./follow-renames.ts";

const tests = (step, [a, b], parameter) => `samovar: 1
tests:
  - name: Sum # as agreed
    step: ${step}
    parameters: { ${parameter}: "1" }
    given:
      - fields: [{ name: ${a}, type: integer }, { name: ${b}, type: integer }]
    expect:
      main: { fields: [{ name: ${a}, type: integer }] }
  - { name: Other, step: Other, expect: { main: { fields: [{ name: a, type: text }] } } }
`;

test("a flow's tests follow its steps, fields and parameters, and those of other flows stay", async () => {
  const before = tests("Sum", ["a", "b"], "DAY");
  const own = "flow: a.transform.yaml\n";
  const folder = scratch({ "a.test.yaml": before, "more.test.yaml": own + before, "b.test.yaml": before });
  const swap = [
    ["a", "b"],
    ["b", "a"],
  ];
  await renameInTests(join(folder, "a.transform.yaml"), [
    { of: "input", step: "Sum", port: "main", names: swap },
    { of: "steps", names: [["Sum", "Sum: all"]] },
    { of: "output", step: "Sum: all", port: "main", names: swap },
    { of: "parameters", names: [["DAY", "DATE"]] },
  ]);
  const after = tests('"Sum: all"', ["b", "a"], "DATE");
  const read = (name) => readFileSync(join(folder, name), "utf8");
  expect(["a.test.yaml", "more.test.yaml", "b.test.yaml"].map(read)).toEqual([after, own + after, before]);
});
