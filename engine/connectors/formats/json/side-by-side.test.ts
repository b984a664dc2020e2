import fc from "fast-check";
import { expect, test } from "vitest";
import { runStep } from "../../../testing/run.ts";

const plain = fc.constantFrom(null, 1, "a");
const some = (shape: Record<string, fc.Arbitrary<unknown>>) =>
  fc.oneof(plain, { weight: 5, arbitrary: fc.record(shape, { requiredKeys: [] }) });
const meta = some({ n: plain });
const items = fc.array(some({ x: plain, y: plain }), { maxLength: 3 });
const documents = fc.array(some({ page: plain, data: some({ items, total: plain }), meta }), {
  minLength: 1,
  maxLength: 4,
});
const singles = fc.subarray(["$.page", "$.data.total", "$.meta.n"], { minLength: 1 });

test("lists and single values that are streamed from a file line up as those of a whole document do", async () => {
  let found = 0;
  await fc.assert(
    fc.asyncProperty(
      documents,
      singles,
      fc.boolean(),
      fc.boolean(),
      async (values, paths, skipNullRows, rowIfEmpty) => {
        const fields = ["$.data.items[*].x", "$.data.items[*].y", ...paths].map((path, at) => ({
          name: `f${at}`,
          path,
        }));
        const settings = { fields, skipNullRows, rowIfEmpty, requirePaths: false };
        const text = values.map((value) => JSON.stringify(value)).join("\n");
        const input = { fields: { text: "text" }, rows: [[text]] };
        const whole = await runStep("json-input", { ...settings, textField: "text", dropSource: true }, { input });
        const streamed = await runStep("json-input", { ...settings, file: "a" }, { files: { a: text }, batchRows: 1 });
        expect([streamed.error, streamed.rows]).toEqual([undefined, whole.rows]);
        found += whole.rows.length;
      },
    ),
    { seed: 1, numRuns: 40 },
  );
  expect(found).toBeGreaterThan(40);
});
