import { isDeepStrictEqual } from "node:util";
import type { Field } from "../../../shared/fields.ts";
import { MAIN } from "../../../shared/flow.ts";
import { reachable } from "../../../shared/graph.ts";
import type { Execution, Variant } from "../transformations/execution.ts";
import type { Link } from "../planning/graph.ts";
import type { FlowPlan, PlannedStep } from "../planning/plan.ts";
import { rejectedFieldsOf } from "../planning/plan.ts";
import { StepTask } from "../transformations/step-task.ts";
import type { StepPlan } from "../../sdk/step.ts";
import type { RetryFacts } from "../../sdk/written-keys.ts";
import { hasIndependentRows, isPure, mostRowsAtOnce } from "../../sdk/plan-traits.ts";
import type { RetriedBatch } from "../planning/rejections.ts";

type Batches = Iterable<RetriedBatch>;

const linksOf = (plan: FlowPlan) => [...plan.steps.values()].flatMap(({ outgoing }) => outgoing);

/** The steps that retried rows pass, and the steps that fill their side inputs. */
function scopeOf(plan: FlowPlan, start: string, goesOn = true) {
  const links = linksOf(plan);
  const passed = new Set([start, ...(goesOn ? reachable(links, start, "downstream") : [])]);
  const sideLinks = links.filter((link) => passed.has(link.to) && link.input !== MAIN);
  const helping = new Set(sideLinks.flatMap(({ from }) => [from, ...reachable(links, from, "upstream")]));
  return { passed, helping, sideLinks };
}

const shape = (fields: readonly Field[]) => fields.map(({ name, type }) => [name, type]);

const rejectsSuchRows = (planned: PlannedStep, fields: readonly Field[]) =>
  isDeepStrictEqual(shape(fields), shape(rejectedFieldsOf(planned)));

const takesRowsAgain = (plan: StepPlan) => (plan.rejectedFields ? !plan.lacksRetry : plan.kind !== "source");

function whyNotThrough(plan: StepPlan): string | undefined {
  const { kind, whyNoLateRows, whyNoRetry = whyNoLateRows } = plan;
  if (whyNoRetry) return whyNoRetry;
  if (kind === "gathering") return "works on all rows together";
  return kind === "ordered" && !hasIndependentRows(plan) ? "depends on the rows that came before" : undefined;
}

/** Why sending only some rows on from a step would give another result than a full run, if it would. */
export function whyNoRetry(plan: FlowPlan, start: string, fields: readonly Field[]): string | undefined {
  const first = plan.steps.get(start);
  if (!first?.plan) return first?.active ? `"${start}" has a problem` : `"${start}" is no longer part of the flow`;
  if (!rejectsSuchRows(first, fields)) return `The fields that reach "${start}" have changed`;
  if (!takesRowsAgain(first.plan)) return `"${start}" cannot take single rows again`;
  const { passed, helping, sideLinks } = scopeOf(plan, start);
  for (const [name, { plan: stepPlan }] of plan.steps) {
    if (!passed.has(name) && !helping.has(name)) continue;
    if (!stepPlan) return `"${name}" has a problem`;
    const reason = passed.has(name)
      ? whyNotThrough(stepPlan)
      : stepPlan.effects && "would have to run again, and it writes";
    if (reason) return `"${name}" ${reason}`;
  }
  const side = sideLinks.find(({ from }) => passed.has(from));
  return side && `The rows go to the ${side.input} input of "${side.to}", which the rows already done would need too`;
}

/** The step that rejected the rows, which takes them in place of its usual input. */
class RetryTask extends StepTask {
  readonly #batches: Batches;

  constructor(planned: PlannedStep, plan: StepPlan, execution: Execution, batches: Batches) {
    super(planned, plan, execution);
    this.#batches = batches;
  }

  protected override async read(): Promise<void> {
    const [instance] = this.instances;
    const { runner } = instance.copy;
    const converts = this.plan.rejectedFields !== undefined;
    if (!(converts ? runner.retry : runner.process))
      throw new Error("This step cannot take single rows again. Run the whole flow");
    for (const rows of this.#batches) {
      const { batch } = rows;
      const mostRows = mostRowsAtOnce(this.plan) ?? batch.length;
      for (let start = 0; start < batch.length; start += mostRows) {
        const part = batch.slice(start, start + mostRows);
        const retried: RetriedBatch = {
          batch: part,
          failures: (row) => rows.failures(start + row),
          edited: (row) => rows.edited(start + row),
        };
        await (converts ? this.deliver(instance.copy.retry(retried), instance) : this.work(part));
      }
    }
  }
}

/** Leaves in the plan only what rows from `start` need: with `goesOn`, all the way to their ends. */
function narrow(plan: FlowPlan, start: string, goesOn: boolean): void {
  const { passed, helping } = scopeOf(plan, start, goesOn);
  const isUsed = ({ from, to, input }: Link) => (passed.has(to) ? passed.has(from) || input !== MAIN : helping.has(to));
  for (const [name, planned] of plan.steps) {
    if (!passed.has(name) && !helping.has(name)) planned.plan = undefined;
    planned.incoming = planned.incoming.filter(isUsed);
    planned.outgoing = planned.outgoing.filter(isUsed);
    // A limit is meant for a whole file, and these are its worst rows.
    if (passed.has(name)) planned.step = { ...planned.step, errorLimit: undefined };
    if (name === start) planned.step = { ...planned.step, onError: "set-aside", copies: 1 };
  }
}

export const refusalToRetry = (reason: string) =>
  new Error(`These rows cannot be retried by themselves: ${reason}. Run the whole flow instead`);

const startingAt = (start: string, batches: Batches, adjust: Variant["adjust"]): Variant => ({
  partial: true,
  retried: start,
  adjust,
  createTask: (planned, plan, execution) =>
    planned.step.name === start ? new RetryTask(planned, plan, execution, batches) : undefined,
});

/**
 * The `variant` of a run that sends only these rows on from the step that set them aside. Rows that fail there again are
 * set aside again. Where `whyNoRetry` has a reason, the run is refused. The confirmed rows are those that
 * this step held back as `MAY_BE_OLDER`.
 */
export const retryRows = (
  start: string,
  fields: readonly Field[],
  batches: Batches,
  { confirmed, written }: RetryFacts = { confirmed: new Set() },
) =>
  startingAt(start, batches, (plan) => {
    const reason = whyNoRetry(plan, start, fields);
    if (reason) throw refusalToRetry(reason);
    narrow(plan, start, true);
    for (const [name, planned] of plan.steps)
      planned.plan =
        planned.plan?.inRetry?.({ confirmed: name === start ? confirmed : new Set(), written }) ?? planned.plan;
  });

/** Whether a step can be given its rejected rows just to see whether they still fail. */
export const canTryRows = (planned: PlannedStep, fields: readonly Field[]) =>
  planned.plan !== undefined &&
  rejectsSuchRows(planned, fields) &&
  takesRowsAgain(planned.plan) &&
  (isPure(planned.plan) || (planned.plan.rejectedFields !== undefined && !planned.plan.effects));

/** The `variant` of a preview that gives these rows to the step that rejected them, and to no other. */
export const tryRows = (start: string, batches: Batches) =>
  startingAt(start, batches, (plan) => narrow(plan, start, false));
