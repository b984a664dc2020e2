// Where a replay may do something else than the run that it stands for.
import type { TraceStop } from "../../../shared/debug.ts";
import { MAIN } from "../../../shared/flow.ts";
import { reachable } from "../../../shared/graph.ts";
import type { RowSource, StepMetrics } from "../../../shared/run.ts";
import type { RunRecord } from "../../../shared/run-record.ts";
import { counted, formatCount } from "../../../shared/run-words.ts";
import { statFile } from "../../connectors/file-systems/file-systems.ts";
import { accountingOf, hasIndependentRows } from "../../sdk/plan-traits.ts";
import type { FlowPlan, PlannedStep } from "../planning/plan.ts";
import type { Transformation } from "../transformations/transformation.ts";

export type RunFacts = Pick<RunRecord, "state" | "startedAt" | "metrics" | "interventions"> & {
  /** Of a retry: the step that its rows started from. Only the traced row is replayed. */
  start?: string;
  /** Whether these are known not to be the files that the run read, although none is newer than it. */
  areOtherFiles(sources: readonly RowSource[]): Promise<boolean>;
};

/** `reason` follows "cannot be known, as". It holds for the step and for all after it. */
interface Doubt {
  step: string;
  reason: string;
}

const runningSteps = (plan: FlowPlan) => [...plan.steps.values()].filter((planned) => planned.plan);

export const stepsAfter = (plan: FlowPlan, step: string) =>
  reachable(
    [...plan.steps.values()].flatMap(({ outgoing }) => outgoing),
    step,
    "downstream",
  );

/** The steps whose answers come from a database or a service, as it is now. */
export const serverReaders = (plan: FlowPlan) =>
  runningSteps(plan).filter(
    ({ step: { settings }, plan: own }) =>
      !own!.effects && ["connection", "url", "urlField"].some((key) => key in settings),
  );

/** A replay does not run a step that changes things, so it lacks the fields that the step adds. */
export const addsUnknownFields = ({ plan, inputFields }: PlannedStep) =>
  Boolean(plan?.effects) && plan!.fields.length > (inputFields[MAIN]?.length ?? 0);

/** How expressions and scripts ask for the time or for chance. */
const VARYING_CALL = /\b(now|today|clock|random|uuid)\s*\(|\bnew Date\(\)/i;

/** Why the output that a step chose for a row in the replay may differ from the run's, if the step had a choice. */
export function doubtOfChoice(planned: PlannedStep, { fate }: TraceStop, plan: FlowPlan, hasRun: boolean) {
  const { step, outputs, plan: own } = planned;
  const chooses = own && own.kind !== "source" && (outputs.length > 1 || accountingOf(own) !== "keeps");
  if (!chooses && (fate !== "rejected" || hasRun)) return undefined;
  const earlier = runningSteps(plan).filter((other) => stepsAfter(plan, other.step.name).has(step.name));
  const blind = earlier.find(addsUnknownFields);
  if (blind) return `a replay lacks the fields that "${blind.step.name}" adds`;
  const varying = [planned, ...earlier].find((each) => VARYING_CALL.test(JSON.stringify(each.step.settings)));
  return hasRun && varying ? `"${varying.step.name}" depends on the time or on chance` : undefined;
}

async function changedFiles({ sources, sampled }: Transformation, run: RunFacts): Promise<Doubt[]> {
  const files = sources.list.filter(({ file }) => file !== undefined);
  const changed: Doubt[] = [];
  for (const { step, label, file } of files) {
    const found = await statFile(file!).catch(() => undefined);
    if (!found || found.modified > run.startedAt + 1)
      changed.push({ step, reason: `${label} has changed since the run` });
  }
  if (changed.length > 0 || sampled.length > 0 || !(await run.areOtherFiles(sources.list))) return changed;
  return files.map(({ step }) => ({ step, reason: "the flow reads other files now than in the run" }));
}

/** An incremental load reads what it has written itself. A step that names no table may write any. */
function ownWrites(plan: FlowPlan): Doubt[] {
  const writers = runningSteps(plan).filter((planned) => planned.plan!.effects);
  return serverReaders(plan).flatMap(({ step: { name, settings } }) => {
    const words = new Set(
      JSON.stringify(Object.values(settings))
        .toLowerCase()
        .split(/\\.|[^\p{L}\d_$]+/u),
    );
    const isNamed = (table: string) =>
      table
        .toLowerCase()
        .split(".")
        .at(-1)!
        .split(/[^\p{L}\d_$]+/u)
        .every((word) => words.has(word));
    const writer = writers.find(
      ({
        step: {
          settings: { connection, table },
        },
      }) =>
        connection !== undefined && connection === settings.connection && (typeof table !== "string" || isNamed(table)),
    );
    return writer ? { step: name, reason: `"${name}" reads data that "${writer.step.name}" has changed` } : [];
  });
}

const total = (metrics: StepMetrics[], step: string, count: "written" | "rejected") =>
  metrics.reduce((rows, copy) => rows + (copy.step === step ? copy[count] : 0), 0);

/** Other rows than the traced one may have gone another way in the run. That shows in the counts. */
function otherCounts(replay: Transformation, { metrics, interventions = [], start }: RunFacts): Doubt[] {
  const plan = replay.plan!;
  const refusing = runningSteps(plan).filter(
    ({ step, plan: own }) => own!.effects && total(metrics, step.name, "rejected"),
  );
  const upset = [...interventions.map(({ step }) => step), ...refusing.map(({ step }) => step.name)];
  const differing = new Set(upset.flatMap((step) => [step, ...stepsAfter(plan, step)]));
  const replayed = replay.metrics();
  const isWhole = replay.sampled.length === 0 && start === undefined;
  return runningSteps(plan).flatMap(({ step: { name: step }, plan: own }) => {
    if (own!.effects) return [];
    if (differing.has(step)) {
      const standsAlone = own!.kind === "source" || hasIndependentRows(own!);
      return standsAlone ? [] : { step, reason: `"${step}" depends on other rows, which the replay cannot repeat` };
    }
    const [then, now] = [metrics, replayed].map((each) => total(each, step, "written"));
    if (!isWhole || then === now) return [];
    return { step, reason: `"${step}" gave ${counted(then, "row")} in the run, and gives ${formatCount(now)} now` };
  });
}

/** By step, why the run may have done something else there; and the sources that may give other rows now. */
export async function doubtsOf(replay: Transformation, run: RunFacts | undefined) {
  const plan = replay.plan!;
  const doubts = new Map<string, string>();
  if (!run) return { doubts, changedSources: new Set<string>() };
  const finished = run.state === "success";
  // A retry takes its rows from the history, and reads only what fills side inputs.
  const changes = [
    ...(await changedFiles(replay, run)),
    ...ownWrites(plan),
    ...(finished ? otherCounts(replay, run) : []),
  ].filter(({ step }) => plan.steps.get(step)?.plan && step !== run.start);
  const edits = (run.interventions ?? [])
    .filter(({ act }) => act === "settings")
    .map(({ step }) => ({ step, reason: `the settings of "${step}" were edited in the debugger` }));
  const unfinished = finished ? [] : [...plan.steps.keys()].map((step) => ({ step, reason: "the run did not finish" }));
  for (const { step, reason } of [...edits, ...changes, ...unfinished])
    for (const each of [step, ...stepsAfter(plan, step)]) if (!doubts.has(each)) doubts.set(each, reason);
  return { doubts, changedSources: new Set(changes.map(({ step }) => step)) };
}
