// An edit that leaves a row's cursor value as it was is for the targets that replace rows. The others have that row already.
import { MAIN, REJECTED } from "../../../shared/flow.ts";
import type { Batch } from "../../data/batch.ts";
import { accountingOf } from "../../sdk/plan-traits.ts";
import type { Link } from "../planning/graph.ts";
import type { FlowPlan, PlannedStep } from "../planning/plan.ts";
import type { Target } from "./targets.ts";
import { stepsAfter } from "./targets.ts";

/** Where the edits of one source go. They are known by their origins. */
export class Edits {
  readonly origins = new Set<number>();
  /** The steps on the way to a target that replaces rows. */
  readonly #way: Set<string>;
  readonly #adders: string[];

  private constructor(way: Set<string>, adders: string[]) {
    this.#way = way;
    this.#adders = adders;
  }

  /** Undefined unless there are targets of both kinds, and the rows keep their origins for as long as their ways are one. */
  static of(plan: FlowPlan, source: string, targets: Target[]): Edits | undefined {
    const stepsOf = (keeps: boolean) =>
      targets.flatMap(({ isForRejects, keepsOldRows = false, steps }) =>
        !isForRejects && keepsOldRows === keeps ? steps : [],
      );
    const adders = stepsOf(true);
    const replacers = stepsOf(false);
    if (adders.length === 0 || replacers.length === 0) return undefined;
    const leadsTo = (names: string[]) => (planned: PlannedStep) =>
      [planned, ...stepsAfter(plan, planned.step.name)].some(({ step }) => names.includes(step.name));
    const way = stepsAfter(plan, source).filter(leadsTo(replacers));
    const names = new Set([source, ...way.map(({ step }) => step.name)]);
    const letsPass = ({ step, plan: own, incoming, inputFields }: PlannedStep) =>
      ["keeps", "filters", "expands"].includes(accountingOf(own!)) &&
      incoming.every(({ from, input }) => input === MAIN || !names.has(from)) &&
      (!adders.includes(step.name) || own!.fields.length === inputFields[MAIN].length);
    return way.filter(leadsTo(adders)).every(letsPass) ? new Edits(names, adders) : undefined;
  }

  /** An edit that fails goes down an error hop, as any row does. */
  endsAt({ from, to, output }: Link): boolean {
    return this.#way.has(from) && !this.#way.has(to) && output !== REJECTED;
  }

  /** The step only adds rows, and edits go through it unwritten. */
  passes(step: string): boolean {
    return this.#way.has(step) && this.#adders.includes(step);
  }

  part(batch: Batch, areEdits: boolean): Batch {
    return batch.filter((row) => this.origins.has(batch.origins[row]) === areEdits);
  }
}
