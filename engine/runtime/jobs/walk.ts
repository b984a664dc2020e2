import type { Logger } from "../../base/logger.ts";
import type { JobGraph } from "./job-graph.ts";
import { JOIN } from "./job-graph.ts";
import type { Fingerprint, Frame, Handover, SetVariable, Branch, BranchState } from "./branch.ts";
import { forkedBranch, isDurable, latestVariables, makeDurable, mergeHandovers, targetsOf } from "./branch.ts";
import type { Finished } from "../../sdk/environment/commits.ts";

export interface Visit {
  entry: string;
  handover: Handover;
  /** The number of entries that may be running at the same time. */
  width: number;
  /** For a Join: how many of its branches failed. */
  failedBranches?: number;
  /** The checkpoint of the entry's nested job of this index, to read and to replace. */
  inner(index: number): unknown;
  saveInner(index: number, saved: unknown, after: string[]): void;
  /** Saves the job as it came to the entry, so that a later run hands the entry the same result rows. */
  saveArrival(): void;
}

export interface Visited {
  handover: Handover;
  /** It threw, or it answered no where the job has no way to go on from that. */
  failed: boolean;
  fingerprints: Fingerprint[];
  variables: SetVariable[];
  /** Its place, if it committed anything. */
  finished: Finished;
  /**
   * Logs the entry's end. After a checkpoint, that waits until it is saved, so the log never promises more than the
   * store holds.
   */
  announce(): void;
}

export interface Walker {
  graph: JobGraph;
  log: Logger;
  /** Throws if the job is stopped or aborted. */
  visit(visit: Visit): Promise<Visited>;
  /** Stores the durable state of every branch. */
  save(after: string[]): void;
  serial(): number;
}

const update = (branch: Branch, change: Partial<BranchState>) => void (branch.state = { ...branch.state, ...change });

const replaceTop = (branch: Branch, ...frames: Frame[]) =>
  update(branch, { stack: [...branch.state.stack.slice(0, -1), ...frames] });

/** Runs the next entry of the frame on top, and puts that entry's frame above it. */
async function visit(branch: Branch, entry: string, width: number, walker: Walker, joined?: Frame[]): Promise<void> {
  let frame = branch.state.stack.at(-1)!;
  const innerJobs = () => (frame.inner?.entry === entry ? frame.inner.jobs : {});
  const { handover, failed, fingerprints, ...visited } = await walker.visit({
    entry,
    width,
    handover: frame.handover,
    failedBranches: joined?.length,
    inner: (index) => innerJobs()[index],
    saveInner(index, saved, after) {
      frame = { ...frame, inner: { entry, jobs: { ...innerJobs(), [index]: saved } } };
      replaceTop(branch, frame);
      makeDurable(branch);
      walker.save([entry, ...after]);
    },
    saveArrival() {
      if (isDurable(branch)) return;
      makeDurable(branch);
      walker.save([frame.from ?? entry]);
    },
  });

  const isCheckpoint = handover.success && walker.graph.entry(entry).checkpoint;
  const retry = isCheckpoint ? undefined : (frame.retry ?? (failed ? { ...frame, only: entry, taken: [] } : undefined));
  const rest: Frame = { ...frame, taken: [...frame.taken, entry], inner: undefined };
  const finished = { ...frame.finished, ...visited.finished };
  const next: Frame = { from: entry, handover, taken: [], retry, finished: retry && finished };
  // A frame with nothing left is dropped, so a loop can turn for ever.
  replaceTop(branch, ...(targetsOf(rest, walker.graph).length > 0 ? [rest] : []), next);
  const isUnhandled = failed && targetsOf(next, walker.graph).length === 0;
  const done = Object.fromEntries(fingerprints.map((each) => [JSON.stringify([each.file, each.entry]), each]));
  update(branch, {
    last: handover,
    finished: { ...branch.state.finished, ...(!retry && finished) },
    done: { ...branch.state.done, ...done },
    variables: latestVariables([...branch.state.variables, ...visited.variables]),
    failed: [...branch.state.failed, ...(isUnhandled ? (joined?.length ? joined : [retry!]) : [])],
  });
  if (isCheckpoint) {
    makeDurable(branch);
    walker.save([entry]);
  }
  visited.announce();
}

/** Runs a Join that branches have come to, unless another branch may still come. */
async function join(branch: Branch, width: number, walker: Walker): Promise<boolean> {
  const { graph } = walker;
  const { arrivals, failed, partedAt } = branch.state;
  const othersMayCome = (own: Branch, entry: string): boolean =>
    own.parent !== undefined &&
    (othersMayCome(own.parent, entry) ||
      own.parent.branches!.some((other) => other !== own && graph.leadsTo(other.first!, entry)) ||
      own.parent.state.stack.some((frame) => targetsOf(frame, graph).some((target) => graph.leadsTo(target, entry))));
  const ready = [...new Set(arrivals.map(({ entry }) => entry))].filter((entry) => !othersMayCome(branch, entry));
  const entry = ready.find((each) => ready.every((other) => other === each || !graph.leadsTo(other, each))) ?? ready[0];
  if (entry === undefined) return false;

  const handovers = arrivals.filter((arrival) => arrival.entry === entry).map(({ handover }) => handover);
  const handover = mergeHandovers(handovers, partedAt, () => walker.serial());
  const joined = failed.filter((frame) => graph.leadsTo(frame.only!, entry));
  update(branch, {
    stack: [{ handover, taken: [], only: entry }],
    arrivals: arrivals.filter((arrival) => arrival.entry !== entry),
    failed: failed.filter((frame) => !joined.includes(frame)),
  });
  await visit(branch, entry, width, walker, joined);
  return true;
}

async function awaitBranches(branch: Branch, branches: Branch[], width: number, walker: Walker): Promise<void> {
  const ends = await Promise.allSettled(branches.map((each) => walk(each, walker, width * branches.length)));
  for (const end of ends) if (end.status === "rejected") throw end.reason;
  const states = [branch.state, ...branches.map(({ state }) => state)];
  branch.branches = undefined;
  update(branch, {
    fork: undefined,
    failed: states.flatMap(({ failed }) => failed),
    arrivals: states.flatMap(({ arrivals }) => arrivals),
    done: Object.assign({}, ...states.map(({ done }) => done)),
    finished: Object.assign({}, ...states.map(({ finished }) => finished)),
    variables: latestVariables(states.flatMap(({ variables }) => variables)),
    last: mergeHandovers(
      states.slice(1).map(({ last }) => last),
      branch.state.partedAt,
      () => walker.serial(),
    ),
  });
}

/** Follows hops in their order, each branch to its end, or all at once where an entry launches them in parallel. */
export async function walk(branch: Branch, walker: Walker, width = 1): Promise<void> {
  const { graph } = walker;
  for (;;) {
    if (branch.branches) await awaitBranches(branch, branch.branches, width, walker);
    const { stack, arrivals } = branch.state;
    const frame = stack.at(-1);
    if (!frame) {
      if (await join(branch, width, walker)) continue;
      return;
    }
    const targets = targetsOf(frame, graph);
    if (targets.length > 1 && stack.length === 1 && frame.taken.length === 0 && arrivals.length === 0)
      update(branch, { partedAt: walker.serial() });
    if (targets.length === 0) {
      replaceTop(branch);
    } else if (targets.length > 1 && graph.entry(frame.from!).parallel) {
      replaceTop(branch);
      update(branch, { fork: frame });
      branch.branches = targets.map((entry) => forkedBranch(branch, frame, entry));
    } else if (graph.entry(targets[0]).type === JOIN) {
      replaceTop(branch, { ...frame, taken: [...frame.taken, targets[0]] });
      update(branch, { arrivals: [...arrivals, { entry: targets[0], handover: frame.handover }] });
    } else {
      await visit(branch, targets[0], width, walker);
    }
  }
}
