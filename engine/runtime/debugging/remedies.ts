import { isDeepStrictEqual } from "node:util";
import type { OfferedRemedy } from "../../../shared/rejects.ts";
import type { Failure } from "../../../shared/run.ts";
import type { Remedy } from "../../sdk/step.ts";
import type { PlannedStep } from "../planning/plan.ts";
import type { PlanOptions } from "../planning/plan-step.ts";
import { withPlanContext } from "../planning/plan-step.ts";

/** A step is shown about this many failures, from all over the run. Each remedy is then tried on every row. */
const SAMPLE = 2000;

/** The changes that a step offers for `count` failures of one cause, those that cure the most first. */
export async function findRemedies(
  planned: PlannedStep,
  options: PlanOptions,
  failures: () => Iterable<Failure>,
  count: number,
) {
  const { step, definition, inputFields } = planned;
  if (!definition?.remedies || count === 0) return [];
  const sample: Failure[] = [];
  const every = Math.ceil(count / SAMPLE);
  let seen = 0;
  for (const failure of failures()) if (seen++ % every === 0) sample.push(failure);
  const { result: offered = [] } = await withPlanContext(step, definition, inputFields, options, (settings, context) =>
    definition.remedies!(settings, sample, context),
  );
  const changesNothing = ({ settings = {}, sql }: Remedy) =>
    !sql && Object.entries(settings).every(([key, value]) => isDeepStrictEqual(value, step.settings[key]));
  const result = offered.filter((remedy) => !changesNothing(remedy));
  const offers: OfferedRemedy[] = result.map(({ label, message, settings, sql }) => ({
    label,
    message,
    settings,
    sql,
    cures: 0,
  }));
  if (offers.length === 0) return [];
  for (const failure of failures()) result.forEach((remedy, index) => remedy.cures(failure) && offers[index].cures++);
  return offers.filter(({ cures }) => cures > 0).sort((one, other) => other.cures - one.cures);
}
