import type { Change } from "./environment/commits.ts";
import type { Json } from "./position.ts";

/** How far a source of a resumable load has come. */
export interface Progress<Position extends Json = Json> {
  /** The rows that it has read in the whole load, rejected ones included. */
  rows: number;
  /** How it finds its place again. Only the source knows what this means. It holds no password. */
  position: Position;
  /** No rows follow. */
  isLast?: boolean;
}

/**
 * What the source of a resumable load gives between two batches. It gives one where `rowsToMarker` says, and a last one
 * after its last row. The source is not asked for more until every step has dealt with the rows before the marker, and the
 * outputs have committed them with its progress.
 */
export class Marker {
  readonly progress: Progress;

  constructor(progress: Progress) {
    this.progress = progress;
  }
}

/** Where a source starts in a resumable load. It is plain data, so `agree` can give it to threads. */
export interface SourceStart<Position extends Json = Json> {
  /** What is committed already, and must not be given again. A new load has none. */
  from?: Progress<Position>;
  /** Set after a kill between the commits of two outputs. The first marker must then be at this very row. */
  until?: Progress<Position>;
  /** The user has said to go on even if the source has changed. */
  anyway: boolean;
  commitRows: number;
}

/**
 * How many more rows go before the next marker, once this many have been read in the whole load. A source that cannot
 * stop at any row, such as one that reads pages, may go past it.
 */
export function rowsToMarker({ from, until, commitRows }: SourceStart, rows: number): number {
  if (until && (rows < until.rows || until.isLast)) return until.isLast ? Infinity : until.rows - rows;
  return commitRows - ((rows - ((until ?? from)?.rows ?? 0)) % commitRows);
}

/** A database, with a table whose schema keeps the load's record, or a file that is added to. */
export type LoadPlace = { connection: string; table?: string } | { file: string };

/** In the plan of a step whose outputs can commit again and again, each time with a record of the load. */
export interface MarkedWriting {
  place: LoadPlace;
  /** The same for steps that share a transaction or a file. */
  transaction(): string;
  /** Its commit size. */
  rows?: number;
  /** What it would do twice if it were given its rows again. */
  adds?: Change;
}

/** A load cannot go on from its last commit. `reason` is as in `orders.csv has changed`. */
export class CannotResume extends Error {
  constructor(reason: string, { mayGoOn = true } = {}) {
    const anyway = mayGoOn ? 'go on anyway with --resume ("Resume anyway" in the Run menu), or ' : "";
    super(
      `The last run did not finish, and is not resumed, as ${reason}. You can ${anyway}start again with --from-start ` +
        '("Run from the start"). That adds the committed rows a second time, unless you remove them or the flow replaces them',
    );
  }
}
