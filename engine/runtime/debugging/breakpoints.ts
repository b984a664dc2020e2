import type { Breakpoint, Pause } from "../../../shared/debug.ts";
import type { Field } from "../../../shared/fields.ts";
import { MAIN } from "../../../shared/flow.ts";
import type { Batch } from "../../data/batch.ts";
import { asNumbers } from "../../data/column.ts";
import { compileExpression } from "../../compute/expression/compile.ts";
import type { FlowPlan, PlannedStep } from "../planning/plan.ts";
import type { PlanOptions } from "../planning/plan-step.ts";
import { neverLook, withPlanContext } from "../planning/plan-step.ts";
import { setting } from "../../sdk/settings.ts";

export type Place = Pick<Breakpoint, "step" | "from">;

/** The first row of a batch that meets a condition, or -1. */
type Finder = (batch: Batch) => number;

interface Hit {
  row: number;
  why: Pause["why"];
}

const isAt = (one: Place, other: Place) => one.step === other.step && one.from === other.from;

/** A step that writes somewhere pauses before it writes the row. Any other pauses once it has computed the row. */
export const stopsOnEntry = ({ plan, inputFields }: PlannedStep) => Boolean(plan?.effects) && MAIN in inputFields;

function fieldsAt({ from }: Place, planned: PlannedStep): Field[] | undefined {
  const port = from === undefined ? MAIN : planned.incoming.find((link) => link.from === from)?.input;
  return from !== undefined || stopsOnEntry(planned) ? planned.inputFields[port ?? ""] : planned.plan?.fields;
}

/** Throws if the condition is not valid for rows with these fields. */
export async function compileBreakpoint(
  { step, condition }: Breakpoint,
  fields: Field[],
  environment: PlanOptions["environment"],
): Promise<Finder> {
  if (!condition?.trim()) return () => 0;
  const { result, problems } = await withPlanContext(
    { name: step, type: "", settings: {} },
    { settings: setting.object({}) },
    { [MAIN]: fields },
    { environment, ask: neverLook },
    (_, context) => compileExpression(condition, fields, context, ["condition"]),
  );
  const fault = result ? result.type !== "boolean" && "it must be true or false" : problems.at(-1)?.message;
  if (!result || fault) throw new Error(`The condition of the breakpoint on "${step}" is not valid: ${fault}`);
  // A row for which the condition cannot be worked out does not stop.
  return (batch) => asNumbers(result.evaluate(batch, () => {})).values.indexOf(1);
}

export class Breakpoints {
  /** Where the next row stops, whatever the conditions. */
  stepping: Place | undefined;
  #compiled: (Place & { find: Finder })[] = [];

  async set(
    breakpoints: Breakpoint[],
    plan: FlowPlan,
    { environment }: Pick<PlanOptions, "environment">,
  ): Promise<void> {
    const compiled = [];
    for (const breakpoint of breakpoints) {
      const planned = plan.steps.get(breakpoint.step);
      const fields = planned && fieldsAt(breakpoint, planned);
      if (fields)
        compiled.push({
          ...breakpoint,
          find: await compileBreakpoint(breakpoint, fields, environment),
        });
    }
    this.#compiled = compiled;
  }

  watches(place: Place): boolean {
    return [...this.#compiled, this.stepping].some((each) => each && isAt(each, place));
  }

  /** The first row that stops at any of the places. */
  firstHit(places: Place[], batch: Batch): Hit | undefined {
    const here = (other: Place) => places.some((place) => isAt(place, other));
    if (this.stepping && here(this.stepping)) return { row: 0, why: "next-row" };
    const rows = this.#compiled.filter(here).map(({ find }) => find(batch));
    return rows.some((row) => row >= 0)
      ? { row: Math.min(...rows.filter((row) => row >= 0)), why: "breakpoint" }
      : undefined;
  }
}
