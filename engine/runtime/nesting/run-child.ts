import { Session } from "../../connectors/databases/sessions/session.ts";
import type { Figures } from "../../sdk/entry.ts";
import { Job } from "../jobs/job.ts";
import type { ChildInputs } from "../planning/child-flow.ts";
import { openChild } from "../planning/child-flow.ts";
import type { Results } from "../../sdk/environment/environment.ts";
import { createEnvironment } from "../../sdk/environment/environment.ts";
import type { Execution } from "../transformations/execution.ts";
import { Transformation } from "../transformations/transformation.ts";
import type { PlanContext, StepRun } from "../../sdk/step.ts";
import { executionOf } from "../transformations/execution.ts";
import { runStarter } from "../transformations/flow-run.ts";
import { noCheckpoint } from "../jobs/checkpoints/storage.ts";
import { describeChildFailure } from "../../../shared/run-words.ts";
import { describeChanges } from "../../sdk/environment/commits.ts";

/** A query that is under way may keep the child from committing. Using its session sets the rest of its rows aside. */
async function finishQueries({ shared }: Execution): Promise<void> {
  for (const thing of await shared.all())
    if (thing instanceof Session && thing.database.dialect.readersBlock) await thing.use(async () => {});
}

/** Runs a flow to its end for a step, as a run of its own that commits by itself. It throws only if the flow cannot be opened, or its outcome is unknown. */
export async function runChild(
  { file, results, keepLog, ...given }: ChildInputs & { file: string; results: Results; keepLog: boolean },
  context: PlanContext,
  run: StepRun,
) {
  const { loaded, inputs } = await openChild(context.environment, file, given);
  const { owner: parent, threads, batchRows } = executionOf(run).options;
  const environment = createEnvironment(loaded, inputs, context.environment);
  environment.previous = results;
  environment.commits.name = context.name;
  await finishQueries(executionOf(run));
  let job: Job | undefined;
  const child = await runStarter.get().start(loaded, {
    ...inputs,
    threads,
    batchRows,
    ...(parent ? { parent: { run: parent, entry: context.name } } : { logLevel: run.log.level, onLog: run.log.sink }),
    signal: run.signal,
    memory: run.memory.limit / run.copies,
    returnLog: keepLog,
    create(flow, options, own) {
      // The flow above is the step's, which in a sub-transformation is not the run's.
      own.environment = environment;
      if (flow.kind !== "job") return new Transformation(flow, { ...options, environment });
      const nested = { slot: noCheckpoint, width: run.copies };
      return (job = new Job(flow, { ...options, environment }, { run: own, nested }));
    },
  });
  const { result, record, resultFiles } = await child.finished;
  const scope = context.environment.run;
  if (scope) scope.unknownCommit ??= record.unknownCommit;
  run.signal.throwIfAborted();
  // This fails the run: as a mere failing row, it could be set aside and retried.
  if (record.unknownCommit) throw new Error(`${record.name}: ${record.error?.message ?? record.unknownCommit}`);
  const succeeded = record.state === "success" && job?.last?.success !== false;
  const kept = describeChanges(environment.commits.kept);
  const figures: Figures = job?.last?.figures ?? {};
  return {
    failure: succeeded
      ? undefined
      : describeChildFailure(record, "its last entry answered no") + (kept ? `. It had committed ${kept}` : ""),
    record,
    log: result.log,
    rows: job ? job.last?.rows : environment.resultRows,
    files: resultFiles,
    exitStatus: figures.exitStatus ?? 0,
  };
}
