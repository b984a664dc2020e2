import { MAIN } from "../../../shared/flow.ts";
import type { FlowPlan, PlannedStep } from "../planning/plan.ts";
import { canBeCarried, canCarry } from "../steps/early-prepare.ts";
import type { Execution } from "./execution.ts";

/** The sink whose `prepare` may run before this step, if there is one: nothing else may need or see the rows between. */
export function earlySinkOf(planned: PlannedStep, { steps }: FlowPlan, { options, positions }: Execution) {
  const [link, ...others] = planned.outgoing;
  const sink = link && steps.get(link.to);
  if (!sink?.plan || others.length > 0 || link.output !== MAIN) return undefined;
  if (!canCarry(planned.plan!) || !canBeCarried(sink.plan)) return undefined;
  const isWatched = options.log.keeps("row") || [planned, sink].some(({ step }) => options.taps?.has(step.name));
  const passesRowsOn = sink.outgoing.length > 0;
  const hasOtherRows = sink.incoming.length > 1 || sink.fitters.has(link);
  return isWatched || passesRowsOn || hasOtherRows || options.variant || options.preview || positions
    ? undefined
    : sink;
}
