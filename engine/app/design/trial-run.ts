import type { Trial, TrialStep } from "../../../shared/api/changes.ts";
import type { Draft } from "../../../shared/api/design.ts";
import { REJECTED } from "../../../shared/flow.ts";
import { stepTotals } from "../../../shared/performance.ts";
import { describeFailures } from "../../runtime/planning/rejections.ts";
import type { Tap } from "../../runtime/transformations/execution.ts";
import type { Scan, ScanOptions } from "./scan.ts";

/** All rows through the whole flow. It is a preview, so however old the kept rows are, they reach no target. */
export async function trialRun(scan: Scan, draft: Draft, options: ScanOptions = {}): Promise<Trial> {
  const started = performance.now();
  const part = await scan.prepare(draft);
  const firstFailures = new Map<string, string>();
  const tapOf = (name: string): Tap => ({
    rejected({ batch, failures }) {
      if (firstFailures.has(name)) return;
      const place = scan.run!.sources.describe(batch.origins[0]);
      firstFailures.set(name, [place, describeFailures(failures[0])].filter(Boolean).join(": "));
    },
  });
  const { run, notRun } = await scan.through(
    part,
    new Map(part.flow.steps.map(({ name }) => [name, tapOf(name)])),
    options,
  );
  const totals = new Map(stepTotals({ elapsed: 0, metrics: run.metrics() }).map((each) => [each.step, each]));
  const steps = [...part.graph.steps].flatMap(([step, current]): TrialStep[] => {
    const kept = part.used.find((each) => each.step === step);
    const counts = kept ? { read: 0, written: kept.rows, rejected: kept.ports.at(-1)!.rows } : totals.get(step);
    if (!counts || !current.active) return [];
    const { read, written, rejected } = counts;
    const isHandled =
      current.step.onError === "set-aside" || current.outgoing.some(({ output }) => output === REJECTED);
    const facts = { stops: rejected > 0 && !isHandled, notRun: notRun.includes(step), keptAt: kept?.keptAt };
    return [{ step, read, written, rejected, firstFailure: firstFailures.get(step), ...facts }];
  });
  const failedEarlier = part.used.flatMap(({ step, failed }) => failed.filter((each) => each.step !== step));
  return { milliseconds: performance.now() - started, steps, failedEarlier };
}
