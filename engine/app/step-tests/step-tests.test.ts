import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { loadFlow } from "../flows/load-flow.ts";
import { runFlow } from "../runs/run-flow.ts";
import { samovar } from "../../testing/command.ts";
import { scratch, writeFiles } from "../../testing/scratch.ts";
import { differences } from "./differences.ts";
import { recordTest } from "./record.ts";

const flow = `samovar: 1
steps:
  - name: Read
    type: text-file-input
    file: in.csv
    fields: [{ name: code, type: text }, { name: count, type: integer }]
    onError: set-aside
  - name: Share
    type: formula
    formulas: [{ field: share, expression: 12 / count }]
    onError: set-aside
  - { name: Write, type: text-file-output, file: out.csv }
hops:
  - { from: Read, to: Share }
  - { from: Share, to: Write }
`;

async function project() {
  const folder = scratch({ "a.transform.yaml": flow, "in.csv": "code,count\n007,4\nb,x\nc,0\n" });
  return { folder, draft: await loadFlow(join(folder, "a.transform.yaml")) };
}

test("tests recorded from a preview and from rejected rows pass, until the step changes", async () => {
  const { folder, draft } = await project();
  const { record } = await runFlow(draft);
  await recordTest(draft, { step: "Read" });
  await recordTest(draft, { step: "Read", rejected: { run: record.id, row: 0 } });
  await recordTest(draft, { step: "Share", rejected: { run: record.id, row: 1 } });
  await recordTest(draft, { step: "Share" });
  expect(await recordTest(draft, { step: "Share" })).toEqual({ file: join(folder, "a.test.yaml"), name: "Share 2" });
  expect(samovar(folder, "test")).toMatchObject({ status: 0, stdout: expect.stringContaining("5 passed") });

  writeFiles(folder, { "a.transform.yaml": flow.replace("12 /", "20 /") });
  const run = samovar(folder, "test", "a.transform.yaml", "--junit", "results.xml");
  expect(run).toMatchObject({ status: 1, stdout: expect.stringMatching(/Row 1, share: expected "?3"?, got "?5/) });
  expect(readFileSync(join(folder, "results.xml"), "utf8")).toContain('<testsuites tests="5" failures="2" errors="0"');
});

test("a step with effects is not tested, and a newer or uneven file is refused by line", async () => {
  const { folder, draft } = await project();
  await expect(recordTest(draft, { step: "Write" })).rejects.toThrow("has effects");
  const uneven =
    "samovar: 1\ntests:\n  - name: a\n    step: Read\n    expect:\n      main:\n        fields: []\n        rows:\n          - [1]\n";
  writeFiles(folder, { "a.test.yaml": uneven, "b.test.yaml": "samovar: 99\n" });
  expect(samovar(folder, "test").stdout).toMatch(
    /a.test.yaml line 9: This row has 1 value for 0 fields[^]*from a newer Samovar/,
  );
});

const table = (...values) => ({ fields: [{ name: "n", type: "integer" }], rows: values.map((value) => [value]) });

test.for([
  [table(1, 2, 3), table(1, 3), false, ["Expected 3 rows, got 2", "Row 2 is missing: n 2"]],
  [table(1, 1), table(1, null), false, ["Row 2, n: expected 1, got null"]],
  [table(1, 2), table(2, 1), false, ["The rows come in another order: row 1 is n 2"]],
  [table(1, 2), table(2, 1), true, []],
  [table(1), { fields: [{ name: "n", type: "text" }], rows: [["1"]] }, false, ["n: expected integer, got text"]],
])("differences are told in words (%#)", ([expected, actual, anyOrder, lines]) => {
  expect(differences(expected, actual, anyOrder)).toEqual(lines);
});
