import { join } from "node:path";
import { expect, test } from "vitest";
import { runStore } from "../../storage/history/store.ts";
import { chain } from "../../testing/faults.ts";
import { scratch, writeFiles } from "../../testing/scratch.ts";
import { runRequest } from "../runs/run-request.ts";

const reading = (file) =>
  chain({ Read: { type: "text-file-input", file, onError: "set-aside", fields: [{ name: "n", type: "integer" }] } });
const load = (name, more) => ({ type: "transformation", file: `${name}.transform.yaml`, ...more });

test.for([false, true])("a resumed job counts each rejected row of its attempts once (nested: %s)", async (nested) => {
  const Start = { type: "start" };
  const checkpoint = { checkpoint: true };
  const folder = scratch({
    ...Object.fromEntries(["a", "b", "c", "d"].map((name) => [`${name}.transform.yaml`, reading(`${name}.csv`)])),
    "a.csv": "n\n1\nx\n",
    "c.csv": "n\n1\nx\nx\nx\nx\n",
    "night.job.yaml": chain({ Start, A: load("a", checkpoint), B: load("b", checkpoint), C: load("c"), D: load("d") }),
    "outer.job.yaml": chain({ Start: { ...Start, ...checkpoint }, Night: { type: "job", file: "night.job.yaml" } }),
  });
  const run = () => runRequest({ flow: { file: join(folder, nested ? "outer.job.yaml" : "night.job.yaml") } });
  expect((await run()).record.state).toBe("failure");
  writeFiles(folder, { "b.csv": "n\n1\nx\nx\n" });
  expect((await run()).record.state).toBe("failure");
  writeFiles(folder, { "d.csv": "n\n1\n" });
  const { result, record } = await run();
  expect([result.status, result.rejected, record.rejectedRows]).toEqual(["success", 7, 7]);
  const stored = await runStore.rejectedRowsUnder(record.id);
  expect(stored.flatMap((each) => each.causes().map(({ rows }) => rows))).toEqual([4, 1, 2]);
  expect((await runStore.children(record.id)).slice(0, 2).map(({ entry }) => entry)).toEqual(["A", "B"]);
  expect((await run()).result.rejected).toBe(7);
});
