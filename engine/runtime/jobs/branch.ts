import type { Assignment, Results } from "../../sdk/environment/environment.ts";
import type { Figures } from "../../sdk/entry.ts";
import type { JobGraph } from "./job-graph.ts";
import { hasRows, shapeOf, unlikeRows } from "../../sdk/result-rows.ts";
import type { Finished } from "../../sdk/environment/commits.ts";

/** Result rows. Newer rows have a higher serial number, by which a Join tells new rows from inherited ones. */
export interface RowSet extends Pick<Results, "fields" | "batches"> {
  serial: number;
}

/** What an entry leaves for those after it. */
export interface Handover {
  entry?: string;
  success: boolean;
  error?: string;
  rows: RowSet;
  files: string[];
  figures: Figures;
}

/** An entry, or a whole child flow, as it was when it ran. */
export interface Fingerprint {
  file: string;
  entry?: string;
  hash: string;
  /** The variables that it names. */
  variables: string[];
}

/** A variable that an entry set. A later one has a higher serial. A password that was not saved has no value. */
export interface SetVariable extends Omit<Assignment, "value"> {
  name: string;
  value?: string;
  entry: string;
  serial: number;
}

/** Of each name, the one that was set last. */
export const latestVariables = (variables: SetVariable[]) => [
  ...new Map(variables.toSorted((one, other) => one.serial - other.serial).map((each) => [each.name, each])).values(),
];

/** An entry that has run, and whose hops are being followed. They are looked up late, so a resumed job may have others. */
export interface Frame {
  /** Missing before the first entry. */
  from?: string;
  handover: Handover;
  /** The entries that have been run from here. */
  taken: string[];
  /** Follow only the hop to this entry. */
  only?: string;
  /** The checkpoints of the nested jobs of the entry that is running from here, by their index. */
  inner?: { entry: string; jobs: Record<number, unknown> };
  /** The first entry that failed on the way here since the last checkpoint. */
  retry?: Frame;
  /** The entries that have committed since that failure. Until a checkpoint, they may run again too. */
  finished?: Finished;
}

export function targetsOf({ from, handover, taken, only }: Frame, graph: JobGraph): string[] {
  const all = only !== undefined ? [only] : graph.next(from!, handover.success);
  return all.filter((name) => !taken.includes(name));
}

/** All that a branch knows. It is replaced and never changed, so a checkpoint can simply keep it. */
export interface BranchState {
  stack: Frame[];
  /** While parallel branches run, the frame that they started from. */
  fork?: Frame;
  /** How to try again each failure that no hop took. */
  failed: Frame[];
  /** Branches that have come to a Join. */
  arrivals: { entry: string; handover: Handover }[];
  /** The first serial of rows made since the branches parted. */
  partedAt: number;
  last: Handover;
  /** The entries that have succeeded, and the flows that they ran. */
  done: Record<string, Fingerprint>;
  variables: SetVariable[];
  /** The entries that have committed something, and will not run again. */
  finished?: Finished;
}

/** One line of control. A job starts as one, which forks where entries start in parallel. */
export interface Branch {
  state: BranchState;
  /** The entry that a branch started with. */
  first?: string;
  parent?: Branch;
  /** While these run, the branch waits. */
  branches?: Branch[];
  /** The branch as of its last checkpoint, or of one in its branches. */
  durable: { state: BranchState; branches?: Branch[] };
}

export function newBranch(frame: Frame, partedAt: number, parent?: Branch): Branch {
  const state = { stack: [frame], failed: [], arrivals: [], partedAt, last: frame.handover, done: {}, variables: [] };
  return { state, first: frame.only, parent, durable: { state } };
}

export const forkedBranch = (parent: Branch, fork: Frame, entry: string) =>
  newBranch({ ...fork, only: entry }, parent.state.partedAt, parent);

/** A checkpoint saves its own branch and those that wait for it. Other branches stay at their own last checkpoint. */
export function makeDurable(branch: Branch): void {
  branch.durable = { state: branch.state, branches: branch.branches };
  if (branch.parent) makeDurable(branch.parent);
}

/** Whether `makeDurable` would change nothing. */
export const isDurable = ({ state, branches, durable, parent }: Branch): boolean =>
  durable.state === state && durable.branches === branches && (!parent || isDurable(parent));

/**
 * The combined results of several branches: the rows that they made, or else one copy of the rows that they inherited.
 */
export function mergeHandovers(handovers: Handover[], partedAt: number, serial: () => number): Handover {
  const made = [...new Map(handovers.map(({ rows }) => [rows.serial, rows])).values()].filter(
    (rows) => rows.serial >= partedAt,
  );
  const filled = made.filter(hasRows);
  const together = () =>
    new Set(filled.map(shapeOf)).size > 1
      ? unlikeRows()
      : { fields: filled[0].fields, batches: filled.flatMap(({ batches }) => batches) };
  return {
    ...(handovers.find(({ success }) => !success) ?? handovers[0]),
    rows: filled.length > 1 ? { ...together(), serial: serial() } : (filled[0] ?? made[0] ?? handovers[0].rows),
    files: [...new Set(handovers.flatMap(({ files }) => files))],
    figures: {},
  };
}
