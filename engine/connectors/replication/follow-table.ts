import { setImmediate } from "node:timers/promises";
import type { CopyTable, Tally } from "./copy-table.ts";
import type { RunPiece } from "./lanes.ts";
import type { Counts, Piece, Range } from "./piece.ts";
import { noCounts, overlap } from "./piece.ts";
import type { Planned } from "./plan-tables.ts";
import { rangesOf } from "./plan-tables.ts";
import { referencesAgree } from "./references.ts";
import { countSource } from "./run-piece.ts";
import type { Snapshot } from "./snapshot.ts";

/** What a run did to one table. */
export interface Followed {
  table: Planned;
  counts: Counts;
  doubtful: Range[];
  /** Counted by the two databases. Rows that are marked as deleted are not among them. */
  sourceRows: number;
  copyRows: number;
  /** The keys add up to other totals, although no row was set aside or kept. */
  keysDiffer: boolean;
}

export interface Following {
  snapshot: Snapshot;
  run: RunPiece;
  rangeRows: number;
  /** The copy, through a connection that sees what the pieces have written. */
  copy: CopyTable;
  /** Called when all ranges are written, just before both sides are counted. */
  onWritten?(): void;
}

export const expectedRows = ({ sourceRows, counts }: Followed) =>
  sourceRows - counts.setAside + counts.stale + counts.kept;

/** Brings one copy up to date with the snapshot, piece by piece, and counts both. */
export async function followTable(table: Planned, following: Following): Promise<Followed> {
  const { snapshot, run, rangeRows, copy } = following;
  const { plan, existing, before, condition } = table;
  const counts = noCounts();
  const repeated: Range[] = [];
  let doubtful: Range[] = [];

  async function runAll(pieces: Piece[]): Promise<void> {
    for (const [at, outcome] of (await Promise.all(pieces.map(run))).entries()) {
      const piece = pieces[at];
      for (const name of Object.keys(counts) as (keyof Counts)[]) counts[name] += outcome.counts[name];
      doubtful.push(...outcome.doubtful);
      if (outcome.needsRepeat && "range" in piece) repeated.push(piece.range);
    }
  }
  const result = (source: Partial<Tally>, own: Tally): Followed => {
    const keysDiffer = counts.setAside + counts.kept === 0 && (source.keys ?? own.keys) !== own.keys;
    return { table, counts, doubtful, sourceRows: source.rows ?? counts.read, copyRows: own.rows, keysDiffer };
  };

  let source: Tally | undefined;
  if (condition !== undefined) {
    const followCursor = () =>
      runAll([{ table: plan, work: "cursor", condition }]).then(() => copy.count({}, plan.hasRanges));
    // The cursor's query is to be the first in line for a source that has one connection.
    const own = followCursor();
    const counting = setImmediate().then(() => countSource(snapshot, plan, {}, plan.hasRanges));
    const [mine, theirs] = await Promise.all([own, counting]);
    source = theirs;
    doubtful.push(...before!.doubtful);
    const countsAgree = doubtful.length === 0 && mine.rows === source.rows && mine.keys === source.keys;
    if (countsAgree && (await referencesAgree(snapshot, copy, plan, {}))) return result(source, mine);
  }

  const doubts = doubtful;
  const isTrusted = (range: Range) => condition !== undefined && !doubts.some((doubt) => overlap(doubt, range));
  const workOf = (range: Range) => (existing ? (isTrusted(range) ? "count" : "compare") : "fill");
  doubtful = [];
  await runAll(
    (await rangesOf(table, snapshot, rangeRows)).map((range) => ({ table: plan, work: workOf(range), range })),
  );
  await runAll(repeated.map((range) => ({ table: plan, work: "repeat", range })));
  const rewritten = Math.min(counts.displaced, counts.inserted);
  counts.inserted -= rewritten;
  counts.updated += rewritten;
  following.onWritten?.();

  async function countTheirs(): Promise<Partial<Tally>> {
    // A table with no transactions may have changed since it was read.
    if (!table.source.description.transactional) return {};
    return source ?? countSource(snapshot, plan, {}, plan.hasRanges);
  }
  return result(...(await Promise.all([countTheirs(), copy.count({}, plan.hasRanges)])));
}
