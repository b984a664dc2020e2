import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runTestFlow } from "../../testing/run.ts";

test("lines keep their order while a thread starts, and once it shares the work", async () => {
  // The delay makes the run outlast the thread's start.
  const flow = `samovar: 1
steps:
  - { name: Rows, type: generate-rows, count: 600, numberField: n }
  - { name: Slow, type: delay, wait: 2, unit: milliseconds }
  - { name: Write, type: text-file-output, file: out.csv, header: false }
hops:
  - { from: Rows, to: Slow }
  - { from: Slow, to: Write }
`;
  const { status, folder } = await runTestFlow(flow, { threads: 2, batchRows: 2, taps: new Map() });
  expect(status).toBe("success");
  const expected = Array.from({ length: 600 }, (_, row) => `${row + 1}\n`).join("");
  expect(readFileSync(join(folder, "out.csv"), "utf8")).toBe(expected);
});
