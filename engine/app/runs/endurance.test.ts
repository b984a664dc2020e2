import { readdirSync } from "node:fs";
import { join } from "node:path";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { expect, test, vi } from "vitest";
import { runIds } from "../../storage/history/folder.ts";
import { childRuns } from "../../storage/history/records.ts";
import { loadFlow } from "../flows/load-flow.ts";
import { runFlow } from "./run-flow.ts";
import { chain } from "../../testing/faults.ts";
import { ownHome } from "../../testing/runs.ts";
import { scratch } from "../../testing/scratch.ts";

function inUse() {
  setFlagsFromString("--expose-gc");
  runInNewContext("gc()");
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return { megabytes: (heapUsed + arrayBuffers) / 2 ** 20, handles: readdirSync("/dev/fd").length };
}

test.skipIf(process.platform === "win32")("200 runs leave no memory, handle or temporary file behind", async () => {
  ownHome();
  const steps = {
    Read: { type: "text-file-input", file: "${FILE}", fields: [{ name: "n", type: "integer" }] },
    Script: { type: "javascript", script: "var m = n * 2", fields: [{ name: "m", type: "integer" }] },
    Sort: { type: "sort", by: [{ field: "m" }] },
    Load: { type: "table-output", connection: "db", table: "t", createTable: true },
    Write: { type: "text-file-output", file: "out.csv" },
  };
  const flow = chain(steps, { connections: { db: { type: "sqlite", file: "db.sqlite" } } });
  const folder = scratch({ "a.transform.yaml": flow, "good.csv": "n\n2\n1\n", "bad.csv": "n\n1\nx\n" });
  const temporary = scratch();
  vi.stubEnv("TMPDIR", temporary);
  const loaded = await loadFlow(join(folder, "a.transform.yaml"));
  async function run(times) {
    for (let count = 0; count < times; count++) {
      const [FILE, status] = count % 2 ? ["good.csv", "success"] : ["bad.csv", "failure"];
      expect((await runFlow(loaded, { variables: { FILE }, memory: 1 })).result.status).toBe(status);
    }
    return inUse();
  }
  const [early, late] = [await run(20), await run(180)];
  // A script's realm is freed only after several collections.
  await expect.poll(() => inUse().megabytes - early.megabytes, { timeout: 20_000 }).toBeLessThan(6);
  expect(late.handles).toBeLessThanOrEqual(early.handles);
  expect([readdirSync(temporary), readdirSync(folder).length, runIds().length]).toEqual([[], 5, 50]);
});

test("of the runs for each of many rows, the history keeps the latest and those that set rows aside", async () => {
  ownHome();
  const folder = scratch({
    "a.job.yaml": chain({
      Start: { type: "start" },
      Rows: { type: "transformation", file: "rows.transform.yaml" },
      Each: { type: "transformation", file: "each.transform.yaml", forEachRow: true },
    }),
    "rows.transform.yaml": chain({
      Rows: { type: "generate-rows", count: 230, numberField: "n" },
      Keep: { type: "rows-to-result" },
    }),
    "each.transform.yaml": chain({
      Row: { type: "rows-from-result" },
      Check: { type: "formula", formulas: [{ field: "m", expression: "1 / (n - 2)" }], onError: "set-aside" },
    }),
  });
  const { record } = await runFlow(await loadFlow(join(folder, "a.job.yaml")));
  const kept = childRuns(record.id).map(({ id }) => Number(id.split(".")[1]));
  expect([record.state, kept.length, kept.slice(0, 3), kept.at(-1)]).toEqual(["success", 202, [1, 3, 32], 231]);
});
