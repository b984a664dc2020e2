import type { Flow } from "../../../shared/flow.ts";
import { reachable } from "../../../shared/graph.ts";
import type { NamePairs } from "../../../shared/renames.ts";
import { withKeysRenamed } from "../../../shared/renames.ts";
import type { RowSource, RunInputs } from "../../../shared/run.ts";
import { asInEarlierRun } from "../../../shared/run.ts";
import type { RunRecord } from "../../../shared/run-record.ts";
import { runStore } from "../../storage/history/store.ts";
import { parameterChanges } from "../flows/same-parameters.ts";
import { laterStepNames } from "../flows/same-steps.ts";

/** Why the rows that an entry of a job has set aside are not retried. */
export const ENTRIES_READ_AGAIN = "the job's next run reads them from their source again";

/** What a run's rejected rows refer to by name, as a later version of the flow has it. */
export interface SinceRejection {
  /** The step that rejected the rows. Missing if it is gone, or cannot be told from another. */
  step?: string;
  inputs: RunInputs;
  follow<Source extends RowSource>(this: void, source: Source): Source;
  whyNoRetry?: string;
}

/** The values of the rows' own run. Of those given now, only what that run lacked or did not store is used. */
export function inputsForRetry({ inputs, values }: RunRecord, given: RunInputs, renamed: NamePairs = []): RunInputs {
  if (!inputs) return given;
  const follow = (named: Record<string, string> = {}) => {
    const replaced = renamed.map(([, to]) => to).filter((name) => !renamed.some(([from]) => from === name));
    return withKeysRenamed(without(named, replaced), renamed);
  };
  // Among them are the defaults that the run had, which may have been edited since.
  const parameters = follow({ ...values?.parameters, ...inputs.parameters });
  const known = Object.keys(follow(values?.parameters));
  return asInEarlierRun(
    { ...inputs, parameters, variables: follow(inputs.variables) },
    { ...given, parameters: without(given.parameters, known), variables: without(given.variables, known) },
  );
}

const without = (named: Record<string, string> | undefined, names: string[]) =>
  Object.fromEntries(Object.entries(named ?? {}).filter(([name]) => !names.includes(name)));

/** The rows would go twice through a step that has moved behind theirs, and miss one that has moved ahead of it. */
function whyOutOfOrder(before: Flow, after: Flow, names: Map<string, string>, step: string): string | undefined {
  const present = names.get(step)!;
  const moved = (was: "upstream" | "downstream", is: "upstream" | "downstream") => {
    const others = [...reachable(after.hops, present, is)];
    const earlier = [...reachable(before.hops, step, was)].map((name) => names.get(name));
    return earlier.find((name) => name !== undefined && others.includes(name));
  };
  const other = moved("upstream", "downstream") ?? moved("downstream", "upstream");
  return other && `"${present}" and "${other}" have changed places`;
}

/** Follows the renamings since a run by comparing its flow with this one, so it does not matter where they were made. */
export async function sinceRejection(
  run: RunRecord,
  step: string,
  flow: Flow,
  given: RunInputs,
): Promise<SinceRejection> {
  const before = await runStore.flowOf(run.id);
  const names = laterStepNames(before, flow);
  const { renamed, doubtful } = parameterChanges(before, flow, names);
  const values = { ...run.inputs?.variables, ...run.values?.parameters, ...run.inputs?.parameters };
  const lost = doubtful.find((name) => Object.hasOwn(values, name));
  const whyNoValues = lost && `Their run had the parameter "${lost}", and it is not clear which parameter that is now`;
  return {
    step: names.get(step),
    inputs: inputsForRetry(run, given, renamed),
    follow: (source) => ({ ...source, step: names.get(source.step) ?? source.step }),
    whyNoRetry: names.has(step)
      ? (whyOutOfOrder(before, flow, names, step) ?? whyNoValues)
      : `The step "${step}" of their run is no longer part of the flow, or cannot be told from another`,
  };
}
