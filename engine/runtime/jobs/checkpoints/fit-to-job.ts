import type { JobGraph } from "../job-graph.ts";
import type { Frame, Branch } from "../branch.ts";
import { forkedBranch, targetsOf } from "../branch.ts";

/** The entry that a frame needs, if the job no longer has it in that place. */
function displacedIn({ from, only, handover }: Frame, graph: JobGraph): string | undefined {
  if (from !== undefined && !graph.isOn(from)) return from;
  if (only === undefined) return undefined;
  return (from === undefined ? graph.isOn(only) : graph.next(from, handover.success).includes(only)) ? undefined : only;
}

/**
 * Fits a saved branch to the job as it is now: parallel branches that were added start, and those that were removed do
 * not. Throws where it cannot be told how the job should go on.
 */
export function fitToJob(branch: Branch, graph: JobGraph): void {
  const { branches } = branch;
  const { stack, arrivals, fork } = branch.state;
  const displaced = [
    ...[...stack, ...(fork && branches ? [fork] : [])].flatMap((frame) => displacedIn(frame, graph) ?? []),
    ...arrivals.map(({ entry }) => entry).filter((entry) => !graph.isOn(entry)),
  ];
  if (displaced.length > 0) {
    throw new Error(
      `The job cannot go on from its checkpoint, as "${displaced[0]}" is no longer in its place. Put it back, or start afresh with --from-start, which runs the finished entries again, their loads included`,
    );
  }
  if (!fork || !branches) return;
  const fitted = targetsOf(fork, graph).map(
    (entry) => branches.find(({ first }) => first === entry) ?? forkedBranch(branch, fork, entry),
  );
  branch.branches = branch.durable.branches = fitted.length > 0 ? fitted : undefined;
  for (const each of fitted) fitToJob(each, graph);
}
