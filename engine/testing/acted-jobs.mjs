// Jobs whose entries do whatever a test says, for testing the runner apart from any real entry.
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { batchFromJson, batchToJson } from "../data/json.ts";
import { entryRegistry } from "../sdk/registry.ts";
import { formatFlow } from "../storage/repositories/flow-file.ts";
import { loadFlow } from "../app/flows/load-flow.ts";
import { runFlow } from "../app/runs/run-flow.ts";
import { setting } from "../sdk/settings.ts";
import { scratch } from "./scratch.ts";
import { flowOf } from "./test-steps.ts";

/** The entries that have succeeded, in order, and what each entry does before that. */
export const stage = { ran: [], acts: {} };

export function setStage() {
  Object.assign(stage, { ran: [], acts: {} });
  const run = async (_, context) => {
    const answer = await stage.acts[context.name]?.(context);
    stage.ran.push(context.name);
    return answer;
  };
  const definition = {
    settings: setting.object({ note: setting.text("Note").optional() }),
    caption: () => "",
    setsVariables: true,
    run,
  };
  entryRegistry.set("act", { group: "test", load: async () => definition });
  onTestFinished(() => void entryRegistry.delete("act"));
}

export function jobOf(entries, ...chains) {
  const flow = flowOf(entries, ...chains);
  const typeOf = ({ name, type }) =>
    type !== "dummy" ? type : ({ Start: "start", Join: "join", Abort: "abort" }[name] ?? "act");
  return formatFlow({ ...flow, kind: "job", steps: flow.steps.map((step) => ({ ...step, type: typeOf(step) })) });
}

/** A function that runs main.job.yaml, and gives what ran that time. */
export function project(main, files = {}) {
  const folder = scratch({ "main.job.yaml": main, ...files });
  const run = async (options = {}) => {
    const from = stage.ran.length;
    const { result, record, started } = await runFlow(await loadFlow(join(folder, "main.job.yaml")), options);
    return { ...result, started, error: record.error, ran: stage.ran.slice(from).join(" ") };
  };
  return Object.assign(run, { folder });
}

export const fail = () => Promise.reject(new Error("broken"));
export const checkpoint = { checkpoint: true };
export const parallel = { parallel: true };
export const child = (file, more) => ({ type: "job", settings: { file, ...more } });
const fields = [
  { name: "id", type: "integer" },
  { name: "price", type: "decimal" },
  { name: "at", type: "datetime" },
];
export const rows = [
  ["9223372036854775807", "0.1", "2024-02-29T01:02:03.000004"],
  [2, null, null],
];
export const leaveRows =
  (given) =>
  ({ results }) =>
    void Object.assign(results, { fields, batches: [batchFromJson(given, fields)] });
export const rowsOf = ({ results }) => results.batches.flatMap((batch) => batchToJson(batch, results.fields));
