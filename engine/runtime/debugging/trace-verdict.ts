import type { TraceStop } from "../../../shared/debug.ts";
import { REJECTED } from "../../../shared/flow.ts";
import type { FlowPlan } from "../planning/plan.ts";
import { stepsAfter } from "./trace-doubts.ts";

/** The rest of a sentence that starts with "It", for a step where the row, or one of its paths, ends. */
function endingAt({ step, fate, reason }: TraceStop, plan: FlowPlan): string | undefined {
  const isLast = plan.steps.get(step)!.outgoing.every(({ output }) => output === REJECTED);
  return {
    passed: isLast ? `came out of "${step}"` : undefined,
    written: `reached "${step}"`,
    filtered: `was filtered out by "${step}"`,
    merged: `was merged with other rows by "${step}"`,
    rejected: `was rejected by "${step}": ${reason}`,
    skipped: `was skipped in the debugger at "${step}"`,
    "looked-up": `went to a side input of "${step}"`,
    "not-run": `got as far as "${step}", which could not be replayed`,
    unknown: `got as far as "${step}", where its fate cannot be known, as ${reason}`,
  }[fate];
}

/**
 * Says where a row ended, and keeps what is known apart from what only the replay did. `sourceDoubt` is why the row may
 * not have been read again, and `readers` are steps that may have got other answers in the run.
 */
export function verdictOf(stops: TraceStop[], plan: FlowPlan, sourceDoubt: string | undefined, readers: string[]) {
  const endings = (chosen: TraceStop[]) => chosen.flatMap((stop) => endingAt(stop, plan) ?? []).join(", and ");
  const readerBefore = ({ step, recorded }: TraceStop) =>
    recorded ? undefined : readers.find((reader) => reader === step || stepsAfter(plan, reader).has(step));
  const doubted = stops.filter(({ doubt }) => doubt);
  const likely = stops.filter((stop) => !stop.doubt && readerBefore(stop));
  const known = stops.filter((stop) => !stop.doubt && !readerBefore(stop));
  const sentences: string[] = [];
  if (endings(known)) sentences.push(`It ${endings(known)}.`);
  if (endings(likely))
    sentences.push(`If "${readerBefore(likely.at(-1)!)}" reads the same now as in the run, it ${endings(likely)}.`);
  if (endings(doubted)) {
    const what = sentences.length > 0 ? "What else became of it" : "What became of it";
    sentences.push(`${what} cannot be known, as ${doubted[0].doubt}. In a replay now, it ${endings(doubted)}.`);
  }
  if (sentences.length > 0) return sentences.join(" ");
  return `What became of it cannot be known, as ${sourceDoubt ?? "the replay did not read this row"}.`;
}
