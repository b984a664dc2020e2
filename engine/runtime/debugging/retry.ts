import type { Field } from "../../../shared/fields.ts";
import { MAIN } from "../../../shared/flow.ts";
import { reachable } from "../../../shared/graph.ts";
import { MAY_BE_OLDER } from "../../../shared/rejects.ts";
import type { Failure } from "../../../shared/run.ts";
import { Batch } from "../../data/batch.ts";
import type { Execution, Variant } from "../transformations/execution.ts";
import type { Link } from "../planning/graph.ts";
import type { FlowPlan, PlannedStep } from "../planning/plan.ts";
import { rejectsSuchRows, scopeOf, takesRowsAgain, whyNoRetry } from "../planning/retry-scope.ts";
import { StepTask } from "../transformations/step-task.ts";
import type { StepPlan } from "../../sdk/step.ts";
import type { RetryFacts } from "../../sdk/written-keys.ts";
import { isPure, mostRowsAtOnce, positionOf } from "../../sdk/plan-traits.ts";
import type { RetriedBatch } from "../planning/rejections.ts";

type Batches = Iterable<RetriedBatch>;

/** By their `rowKeys`, why rows must go to no step at all. */
type HeldBack = ReadonlyMap<number, Failure>;

/** Tells apart the rows of some batches: by their origins, or below zero where they share one, as on a line of JSON. */
function rowKeys() {
  const seen = new Set<number>();
  let shared = 0;
  return ({ origins }: Batch) => origins.map((origin) => (seen.has(origin) ? --shared : seen.add(origin) && origin));
}

/** The rows that are not confirmed keep or get an origin of their own. */
function* toldApart(batches: Batches, { confirmed }: RetryFacts): Batches {
  const keysOf = rowKeys();
  for (const rows of batches) {
    const { columns, origins } = rows.batch;
    const keys = keysOf(rows.batch).map((key, row) => (confirmed.has(origins[row]) ? origins[row] : key));
    yield { batch: Batch.of(columns, keys), failures: (row) => rows.failures(row), edited: (row) => rows.edited(row) };
  }
}

/** The step that rejected the rows, which takes them in place of its usual input. */
class RetryTask extends StepTask {
  readonly #batches: Batches;
  readonly #held: HeldBack;

  constructor(planned: PlannedStep, plan: StepPlan, execution: Execution, batches: Batches, held: HeldBack) {
    super(planned, plan, execution);
    this.#held = held;
    this.#batches = batches;
  }

  protected override async read(): Promise<void> {
    const [instance] = this.instances;
    const { runner } = instance.copy;
    const converts = this.plan.rejectedFields !== undefined;
    if (!(converts ? runner.retry : runner.process))
      throw new Error("This step cannot take single rows again. Run the whole flow");
    const keysOf = rowKeys();
    for (const rows of this.#batches) {
      const keys = keysOf(rows.batch);
      const held = rows.batch.filter((row) => this.#held.has(keys[row]));
      if (held.length > 0) {
        if (!converts) instance.rowCounts.read += held.length;
        const failures = [...keys].filter((key) => this.#held.has(key)).map((key) => [this.#held.get(key)!]);
        await this.deliver([{ rejection: { batch: held, failures } }], instance);
      }
      const kept = [...keys.keys()].filter((row) => !this.#held.has(keys[row]));
      const batch = rows.batch.select(Int32Array.from(kept));
      const mostRows = mostRowsAtOnce(this.plan) ?? batch.length;
      for (let start = 0; start < batch.length; start += mostRows) {
        const part = batch.slice(start, start + mostRows);
        const retried: RetriedBatch = {
          batch: part,
          failures: (row) => rows.failures(kept[start + row]).filter(({ code }) => code !== MAY_BE_OLDER),
          edited: (row) => rows.edited(kept[start + row]),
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

/** What to do in place of a full run, where that would not read the rows of a step again. */
export function insteadOfFullRun(plan: FlowPlan, step: string): string | undefined {
  const links = [...plan.steps.values()].flatMap(({ outgoing }) => outgoing).filter(({ input }) => input === MAIN);
  for (const name of [step, ...reachable(links, step, "upstream")]) {
    const position = positionOf(plan.steps.get(name)?.plan);
    if (!position) continue;
    const { howToRepeat = "Mend the values in the source or change the step, and backfill their range" } = position;
    return `A full run does not read them again, as "${name}" gives only new rows. ${howToRepeat}`;
  }
  return undefined;
}

export const refusalToRetry = (reason: string, remedy = "Run the whole flow instead") =>
  new Error(`These rows cannot be retried by themselves: ${reason}. ${remedy}`);

const startingAt = (
  start: string,
  batches: Batches,
  adjust: Variant["adjust"],
  held: HeldBack = new Map(),
): Variant => ({
  partial: true,
  retried: start,
  adjust,
  createTask: (planned, plan, execution) =>
    planned.step.name === start ? new RetryTask(planned, plan, execution, batches, held) : undefined,
});

function tellOfRetry(plan: FlowPlan, facts: RetryFacts): void {
  const hasDelete = [...plan.steps.values()].some((each) => each.plan && each.step.type === "delete");
  for (const planned of plan.steps.values())
    planned.plan = planned.plan?.inRetry?.({ ...facts, hasDelete }) ?? planned.plan;
}

/**
 * The `variant` of a preview in which the steps that go by keys fail the rows that they would hold back. It runs no step
 * unless several write, as a single one can hold rows back by itself.
 */
export const lookAhead = (start: string, batches: Batches, facts: RetryFacts) =>
  startingAt(start, toldApart(batches, facts), (plan) => {
    narrow(plan, start, true);
    const writers = [...plan.steps.values()].filter((each) => each.plan?.effects);
    if (writers.length > 1 && writers.some((each) => each.plan?.inRetry)) return tellOfRetry(plan, facts);
    for (const planned of plan.steps.values()) planned.plan = undefined;
  });

/**
 * The `variant` of a run that sends only these rows on from the step that set them aside. Rows that fail there again are
 * set aside again. Where `whyNoRetry` has a reason, the run is refused. The confirmed rows are those that
 * this step held back as `MAY_BE_OLDER`. A trace has no `facts`, as it does not ask what the tables hold by now.
 */
export const retryRows = (
  start: string,
  fields: readonly Field[],
  batches: Batches,
  facts?: RetryFacts,
  held?: HeldBack,
) =>
  startingAt(
    start,
    batches,
    (plan) => {
      const reason = whyNoRetry(plan, start, fields);
      if (reason) throw refusalToRetry(reason, insteadOfFullRun(plan, start));
      narrow(plan, start, true);
      if (facts) tellOfRetry(plan, facts);
    },
    held,
  );

/** Whether a step can be given its rejected rows just to see whether they still fail. */
export const canTryRows = (planned: PlannedStep, fields: readonly Field[]) =>
  planned.plan !== undefined &&
  rejectsSuchRows(planned, fields) &&
  takesRowsAgain(planned.plan) &&
  (isPure(planned.plan) || (planned.plan.rejectedFields !== undefined && !planned.plan.effects));

/** The `variant` of a preview that gives these rows to the step that rejected them, and to no other. */
export const tryRows = (start: string, batches: Batches) =>
  startingAt(start, batches, (plan) => narrow(plan, start, false));
