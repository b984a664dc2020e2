import type { Field } from "../../../shared/fields.ts";
import { findField } from "../../../shared/fields.ts";
import type { Flow } from "../../../shared/flow.ts";
import { MAIN } from "../../../shared/flow.ts";
import { reachable } from "../../../shared/graph.ts";
import type { CauseSummary, OfferedRemedy, RejectAdvice } from "../../../shared/rejects.ts";
import { MAY_BE_OLDER, OTHER_CAUSES } from "../../../shared/rejects.ts";
import type { Failure, RunInputs } from "../../../shared/run.ts";
import { Logger } from "../../base/logger.ts";
import { BAD_FILE } from "../../connectors/formats/dropped/drop-run.ts";
import { NO_LIST } from "../../connectors/formats/records/child-lists.ts";
import { DECIMAL_MARK, LAST_ZERO } from "../../data/codes.ts";
import { findRemedies } from "../../runtime/debugging/remedies.ts";
import { canTryRows, insteadOfFullRun, tryRows } from "../../runtime/debugging/retry.ts";
import { whyNoRetry } from "../../runtime/planning/retry-scope.ts";
import { PART_FAILED } from "../../sdk/step-run.ts";
import type { Environment, LoadedFlow } from "../../sdk/environment/environment.ts";
import { createEnvironment } from "../../sdk/environment/environment.ts";
import type { FlowPlan, PlannedStep } from "../../runtime/planning/plan.ts";
import { analysisOf, planFlow } from "../../runtime/planning/plan.ts";
import type { PlanOptions } from "../../runtime/planning/plan-step.ts";
import type { Rejection } from "../../runtime/planning/rejections.ts";
import { Transformation } from "../../runtime/transformations/transformation.ts";
import type { StoredRows } from "../../storage/history/run-store.ts";
import { find } from "../lineage/columns.ts";
import { ENTRIES_READ_AGAIN, sinceRejection } from "./since-rejection.ts";
import { runStore } from "../../storage/history/store.ts";
import { safeRemedies } from "./safe-remedies.ts";
import { askAsInRun } from "./earlier-answers.ts";
import { positionOf } from "../../sdk/plan-traits.ts";

/** The step that has the rows of these causes cannot tell whether they still fail: they are mixed, or depend on later steps. */
const UNTRIED = [OTHER_CAUSES, PART_FAILED, MAY_BE_OLDER, NO_LIST.code];

function stepsBefore({ steps }: FlowPlan, step: string): PlannedStep[] {
  const links = [...steps.values()].flatMap(({ outgoing }) => outgoing);
  return [...reachable(links, step, "upstream")].map((name) => steps.get(name)!);
}

/** Of the rejected fields, those that a step on the way added or replaced. */
function derivedFields(earlier: PlannedStep[], fields: Field[]): string[] {
  const made = earlier.flatMap(({ plan, inputFields: { [MAIN]: input } }) =>
    plan && input ? plan.fields.filter((field) => !input.includes(field)) : [],
  );
  return fields.map(({ name }) => name).filter((name) => findField(made, name) >= 0);
}

/** The columns that a step's incoming field is read from, which may have other names. */
async function whereRead(
  name: string,
  { incoming }: PlannedStep,
  plan: FlowPlan,
  flow: Flow,
  environment: Environment,
) {
  const { traceFlow } = await import("../lineage/trace-flow.ts");
  const { steps, file } = await traceFlow(flow, environment, { analysis: analysisOf(plan), alone: true });
  const sources = incoming
    .flatMap(({ from, output }) => find(steps.get(from)?.[output]?.columns ?? [], name).sources)
    .filter(({ reader }) => reader.file === file);
  const copied = sources.filter(({ isDerived }) => !isDerived);
  return copied.length > 0 ? copied : sources;
}

function* renamed(failures: Iterable<Failure>, field?: string): Generator<Failure> {
  for (const failure of failures) yield field === undefined ? failure : { ...failure, field };
}

/** The failures that a cause's waiting rows still have, with their edits and the step's present settings. */
async function remainingFailures(stored: StoredRows, cause: CauseSummary, flow: Flow, options: PlanOptions) {
  const { id, step, field, code } = cause;
  const isOfCause = (failure: Failure) => (field === undefined ? failure.code === code : failure.field === field);
  const remaining: Failure[] = [];
  function rejected({ failures }: Rejection): void {
    for (const ofRow of failures) remaining.push(...ofRow.filter(isOfCause).slice(0, 1));
  }
  const { status } = await new Transformation(flow, {
    ...options,
    log: new Logger(() => {}, "nothing", flow.name),
    preview: true,
    sampleRows: () => Infinity,
    sources: stored.sources.list,
    variant: tryRows(step, stored.batches({ cause: id, state: "waiting" })),
    taps: new Map([[step, { rejected }]]),
  }).run();
  return status === "success" ? remaining : undefined;
}

/** What can be done about one cause's waiting rows, given the flow as it is now. */
export async function adviseOnRejects(
  run: string,
  id: number,
  loaded: LoadedFlow,
  inputs: RunInputs,
): Promise<RejectAdvice> {
  if (loaded.flow.kind === "job") return { remedies: [], repeatedBy: [], whyNoRetry: ENTRIES_READ_AGAIN };
  const stored = await runStore.rejectedRows(run);
  const cause = stored.causes().find((each) => each.id === id)!;
  const { fields, waiting } = cause;
  const since = await sinceRejection(await runStore.read(run), cause.step, loaded.flow, inputs);
  const { step } = since;
  const environment = createEnvironment(loaded, since.inputs);
  const options = { environment, ask: await askAsInRun(run, loaded.flow) };
  const plan = await planFlow(loaded.flow, options);
  const getsOnlyNewRows = (name: string) =>
    [plan.steps.get(name)!, ...stepsBefore(plan, name)].every(
      (each) => each.incoming.length > 0 || positionOf(each.plan),
    );
  const repeatedBy = [...plan.steps].flatMap(([name, each]) =>
    each.plan?.effects && !each.plan.whyNoRetry && !getsOnlyNewRows(name) ? name : [],
  );
  const isOfFiles = cause.code === BAD_FILE;
  // A bad file is not recorded as loaded.
  const instead = step === undefined || isOfFiles ? undefined : insteadOfFullRun(plan, step);
  if (step === undefined || since.whyNoRetry)
    return { step, repeatedBy, instead, remedies: [], whyNoRetry: since.whyNoRetry };
  const planned = plan.steps.get(step);
  const canTry = planned !== undefined && !UNTRIED.includes(cause.code) && canTryRows(planned, fields);
  const remaining = canTry ? await remainingFailures(stored, { ...cause, step }, loaded.flow, options) : undefined;
  function* storedFailures(): Generator<Failure> {
    for (const part of stored.batches({ cause: id, state: "waiting" }))
      for (let row = 0; row < part.batch.length; row++) yield part.failures(row)[0];
  }
  const failing = remaining?.length ?? waiting;
  const earlier = planned ? stepsBefore(plan, step) : [];
  const remedies: OfferedRemedy[] = [];
  // Whether a value is a code, and what its point means, is settled where it is read.
  const isOfReading = planned && [LAST_ZERO, DECIMAL_MARK].includes(cause.code);
  const read = isOfReading && cause.field ? await whereRead(cause.field, planned, plan, loaded.flow, environment) : [];
  for (const each of isOfReading ? earlier : planned ? [planned] : []) {
    const names = new Set(read.flatMap(({ reader, column }) => (reader.step === each.step.name ? column : [])));
    for (const name of names.size > 0 ? names : [undefined]) {
      const found = await findRemedies(each, options, () => renamed(remaining ?? storedFailures(), name), failing);
      for (const remedy of found) {
        const label = names.size > 1 ? `${remedy.label} (${name})` : remedy.label;
        remedies.push(each === planned ? remedy : { ...remedy, label, step: each.step.name });
      }
    }
  }
  return {
    step,
    repeatedBy,
    instead,
    remedies: await safeRemedies(remedies, { flow: loaded.flow, plan, options, step }),
    derived: derivedFields(earlier, fields),
    cured: remaining && Math.max(0, waiting - failing),
    whyNoRetry: isOfFiles ? "Each stands for a whole file" : whyNoRetry(plan, step, fields),
  };
}
