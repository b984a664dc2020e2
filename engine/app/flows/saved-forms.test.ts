import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { formatFlow } from "../../storage/repositories/flow-file.ts";
import { kjb, ktr } from "../../testing/kettle.ts";
import { scratch } from "../../testing/scratch.ts";
import { Run } from "../runs/run-flow.ts";
import { loadFlow } from "./load-flow.ts";

const filename = "${Internal.Entry.Current.Directory}/orders.ktr";
const orders = `${ktr([{ name: "Original", type: "RowGenerator", limit: 1 }])}\n`;

/** Opens orders.ktr, renames its step and saves it, then writes `later` and runs a file. */
async function runAfterSaving(name: string, later: Record<string, string>) {
  const folder = scratch({
    "orders.ktr": orders,
    "nightly.kjb": kjb([{ name: "Load", type: "TRANS", filename }]),
    "new.job.yaml": `samovar: 1
entries: [{ name: Start, type: start }, { name: Load, type: transformation, file: orders.ktr }]
hops: [{ from: Start, to: Load }]`,
  });
  const { flow } = await loadFlow(join(folder, "orders.ktr"));
  const files = { "orders.transform.yaml": formatFlow(flow).replaceAll("Original", "Edited"), ...later };
  for (const [file, text] of Object.entries(files)) writeFileSync(join(folder, file), text);
  const log: string[] = [];
  const run = new Run(await loadFlow(join(folder, name)), { onLog: (line) => log.push(JSON.stringify(line)) });
  return { state: (await run.finished).record.state, log: log.join("\n") };
}

const unrelated = "samovar: 1\nsteps: [{ name: Unrelated, type: generate-rows, count: 1 }]";

test.for([
  ["a Kettle job runs the edits", "nightly.kjb", {}, /Edited/],
  ["so does a Samovar job", "new.job.yaml", {}, /Edited/],
  ["other line endings are no change", "nightly.kjb", { "orders.ktr": orders.replaceAll("\n", "\r\n") }, /Edited/],
  [
    "a flow that only has the same name is passed over",
    "nightly.kjb",
    { "orders.transform.yaml": unrelated },
    /Original/,
  ],
  ["the original can be started by name", "orders.ktr", {}, /saved in orders.transform.yaml.*Original/s],
] as const)("after a Kettle file is saved, %s", async ([, name, later, wanted]) => {
  expect(await runAfterSaving(name, later)).toEqual({ state: "success", log: expect.stringMatching(wanted) });
});

test("neither runs if the original has changed since it was saved", async () => {
  const { state, log } = await runAfterSaving("nightly.kjb", { "orders.ktr": orders.replace(">1<", ">2<") });
  expect(state).toBe("failure");
  expect(log).toContain("orders.ktr has changed since it was saved as orders.transform.yaml");
});
