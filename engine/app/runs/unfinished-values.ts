import type { Flow } from "../../../shared/flow.ts";
import type { UnfinishedRun } from "../../../shared/job.ts";
import { withKeysRenamed } from "../../../shared/renames.ts";
import { runStore } from "../../storage/history/store.ts";
import { parameterChanges } from "../flows/same-parameters.ts";
import { laterStepNames } from "../flows/same-steps.ts";

/** An unfinished run with its values under the names that the job's parameters have now, or with none if those are in doubt. */
export async function withPresentNames(unfinished: UnfinishedRun, job: Flow): Promise<UnfinishedRun> {
  const { run, values } = unfinished;
  if (!values?.parameters || !(await runStore.readIfKept(run))) return unfinished;
  const before = await runStore.flowOf(run);
  const { renamed, doubtful } = parameterChanges(before, job, laterStepNames(before, job));
  const parameters = withKeysRenamed(values.parameters, renamed);
  return { ...unfinished, values: doubtful.length > 0 ? undefined : { ...values, parameters } };
}
