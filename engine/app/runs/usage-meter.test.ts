import { join } from "node:path";
import { expect, test } from "vitest";
import { START, usageSeries } from "../../../shared/performance.ts";
import { parseFlow } from "../../storage/repositories/flow-file.ts";
import { scratch } from "../../testing/scratch.ts";
import { runFlow } from "./run-flow.ts";

test("a run's record has its own spill, and what its process used", async () => {
  const text = `samovar: 1
steps:
  - { name: Make, type: generate-rows, count: 50000, numberField: n }
  - { name: Sort, type: sort, by: [{ field: n }] }
hops: [{ from: Make, to: Sort }]`;
  const loaded = { ...parseFlow(text, "a.transform.yaml"), file: join(scratch(), "a.transform.yaml") };
  const usageWith = async (memory) => (await runFlow(loaded, { memory, threads: 1 })).record.usage;
  const tight = await usageWith(100_000);
  expect(tight.spilled).toBeGreaterThan(50_000 * 8);
  expect(tight.processor).toBeGreaterThan(0);
  expect(tight.mostMemory).toBeGreaterThan(20e6);
  expect((await usageWith(undefined)).spilled).toBe(0);
});

test("processor time is charted as the cores that were at work", () => {
  const after = (at, processor) => ({ at, copies: [], usage: { processor } });
  const cores = usageSeries([START, after(1000, 1500), after(3000, 2500)], "processor");
  expect(cores.map(({ y }) => y)).toEqual([1.5, 1.5, 0.5]);
});
