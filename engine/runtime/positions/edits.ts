// An edit that leaves a row's cursor value as it was is for the targets that replace rows. The others have that row already.
import { MAIN, REJECTED } from "../../../shared/flow.ts";
import { parentsOf } from "../../connectors/databases/connections/relations.ts";
import { mayBeSameTable } from "../../connectors/databases/sessions/table-writes.ts";
import type { Batch } from "../../data/batch.ts";
import { accountingOf } from "../../sdk/plan-traits.ts";
import type { Link } from "../planning/graph.ts";
import type { FlowPlan, PlannedStep } from "../planning/plan.ts";
import type { Target } from "./targets.ts";
import { stepsAfter } from "./targets.ts";

/** A step that only deletes may be making room for the rows of another target, which gets no edits. */
const replacesRows = ({ keepsOldRows, keyed, steps, deleters }: Target) =>
  !keepsOldRows &&
  keyed !== undefined &&
  (!keyed.onlyDeletes || (deleters.length > 0 && deleters.length < steps.length));

/** Whether deleting an edited row could, through a foreign key, take rows from a table that would not get them again. */
async function mayCascade(replacing: Target[], adding: Target[]): Promise<boolean> {
  const cleared = replacing.filter(({ deleters }) => deleters.length > 0);
  for (const { session, table } of adding) {
    const beside = cleared.filter((each) => each.session === session);
    const parents = table && beside.length > 0 ? await session!.use((database) => parentsOf(database, table)) : [];
    if (parents.some((parent) => beside.some((each) => mayBeSameTable(parent, each.table!)))) return true;
  }
  return false;
}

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
  static async of(plan: FlowPlan, source: string, all: Target[]): Promise<Edits | undefined> {
    const targets = all.filter(({ isForRejects }) => !isForRejects);
    const replacing = targets.filter(replacesRows);
    const adding = targets.filter((target) => !replacesRows(target));
    if (replacing.length === 0 || !adding.some(({ keepsOldRows }) => keepsOldRows)) return undefined;
    if (await mayCascade(replacing, adding)) return undefined;
    const replacers = replacing.flatMap(({ steps }) => steps);
    const adders = adding.flatMap(({ steps }) => steps);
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
