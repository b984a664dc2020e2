import type { Flow, Step } from "../../../shared/flow.ts";
import { openChild } from "../../runtime/planning/child-flow.ts";
import { flowsBelow } from "../../runtime/planning/flows-below.ts";
import type { ReadPath } from "../../runtime/transformations/file-use.ts";
import { FileUse } from "../../runtime/transformations/file-use.ts";
import type { Environment } from "../../sdk/environment/environment.ts";
import { createEnvironment } from "../../sdk/environment/environment.ts";

// What can be told from its settings of an entry that a run does not run.

const LOADING_TYPES = new Set(["sql", "transformation", "job", "replicate"]);

export const mayLoad = ({ type, disabled }: Step) => LOADING_TYPES.has(type) && !disabled;

/** The files and wildcards that the sources under an entry name, as far as their variables are known. */
export async function namedReads(job: Flow, entry: Step, environment: Environment): Promise<ReadPath[]> {
  const passed = (entry.settings.parameters ?? []) as { name: string; value?: string }[];
  const parameters = Object.fromEntries(
    passed.flatMap(({ name, value }) => (value ? [[name, environment.fill(value)]] : [])),
  );
  const files = new FileUse();
  for (const { flow, file } of await flowsBelow({ ...job, steps: [entry] }, environment)) {
    if (flow.kind === "job") continue;
    const { loaded, inputs } = await openChild(environment, file, { parameters });
    const sources = flow.steps.filter(({ name }) => !flow.hops.some(({ to, disabled }) => to === name && !disabled));
    await files.addNamed({ kind: flow.kind, steps: sources }, createEnvironment(loaded, inputs));
  }
  return [...files.reads.values()];
}
