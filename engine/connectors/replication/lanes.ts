import type { Failure } from "../../../shared/run.ts";
import { formatCount } from "../../../shared/run-words.ts";
import type { Logger } from "../../base/logger.ts";
import type { Batch } from "../../data/batch.ts";
import { MEGABYTE, MemoryBudget } from "../../data/memory.ts";
import type { Environment } from "../../sdk/environment/environment.ts";
import { openDatabase } from "../databases/connections/connect.ts";
import type { ReplicateSettings } from "./settings.ts";
import type { Session } from "../databases/sessions/session.ts";
import { CopyTable } from "./copy-table.ts";
import type { Outcome, Piece, TablePlan } from "./piece.ts";
import { runPiece } from "./run-piece.ts";
import type { Snapshot } from "./snapshot.ts";

/** Rows that wait to be compared or written go to disk past this. */
const HELD_BYTES = 32 * MEGABYTE;
const PROGRESS_MILLISECONDS = 10_000;

/** So long a change to a table's definition waits for those who use it. All others wait behind it meanwhile. */
const LOCK_WAIT_SECONDS = 60;

/** A connection to the source or the target, which the signal closes. */
export async function openEnd(
  end: "from" | "to",
  settings: ReplicateSettings,
  environment: Environment,
  signal: AbortSignal,
) {
  const options = { signal, readOnly: end === "from", accounted: end === "to" };
  const database = await openDatabase(settings[end], environment, options);
  if (end === "from") return database;
  const { replication, limitLockWait } = database.dialect;
  for (const statement of replication!.setUp) await database.execute(statement);
  if (limitLockWait) await database.execute(limitLockWait(LOCK_WAIT_SECONDS));
  return database;
}

/** A connection to the target, through which pieces are run. */
export class Lane {
  readonly session: Session;
  /** It commits after each piece, and now and then within a large one. */
  commitsEarly = false;
  readonly #copies = new Map<string, Promise<CopyTable>>();

  constructor(session: Session) {
    this.session = session;
    const { database } = session;
    session.beforeBegin = async () => {
      await database.begin();
      for (const statement of database.dialect.replication!.beforeChanges) await database.executeSoon(statement);
    };
  }

  copyOf(table: TablePlan): Promise<CopyTable> {
    if (!this.#copies.has(table.target)) this.#copies.set(table.target, CopyTable.open(this.session, table));
    return this.#copies.get(table.target)!;
  }
}

/** Gives each lane one task at a time. A lane may be listed twice. One whose task has failed gets no other. */
export class Lanes {
  readonly #idle: Lane[];
  readonly #waiting: ((lane: Lane) => void)[] = [];

  constructor(lanes: Lane[]) {
    this.#idle = [...lanes];
  }

  /** Tasks start in the order that they are given, unless one `goesFirst`. */
  async use<Result>(task: (lane: Lane) => Promise<Result>, goesFirst = false): Promise<Result> {
    const lane =
      this.#idle.pop() ??
      (await new Promise<Lane>((resolve) => this.#waiting[goesFirst ? "unshift" : "push"](resolve)));
    const result = await task(lane);
    const next = this.#waiting.shift();
    if (next) next(lane);
    else this.#idle.push(lane);
    return result;
  }
}

export type RunPiece = (piece: Piece) => Promise<Outcome>;

export interface Running {
  snapshot: Snapshot;
  rangeRows: number;
  log: Logger;
  setAside(piece: Piece, rows: Batch, failures: Failure[][]): Promise<void>;
}

/** Runs pieces in this process, in the order that they are given, as many at once as there are lanes. */
export function inLanes(lanes: Lanes, { snapshot, rangeRows, log, setAside }: Running): RunPiece {
  const memory = new MemoryBudget(HELD_BYTES);
  let copied = 0;
  let toldAt = Date.now();

  function tell({ table }: Piece): void {
    if (Date.now() - toldAt < PROGRESS_MILLISECONDS) return;
    toldAt = Date.now();
    log.basic(`At the table ${table.name}, after ${formatCount(copied)} rows of all tables`);
  }

  async function run(piece: Piece, lane: Lane): Promise<Outcome> {
    const { session, commitsEarly } = lane;
    let filled = 0;
    let uncommitted = 0;
    const outcome = await runPiece(piece, {
      snapshot,
      memory,
      rangeRows,
      copy: await lane.copyOf(piece.table),
      setAside: (rows, failures) => setAside(piece, rows, failures),
      async filled(rows) {
        copied += rows;
        filled += rows;
        tell(piece);
        if (!commitsEarly || (uncommitted += rows) < 2 * rangeRows) return;
        uncommitted = 0;
        await session.commit();
      },
    });
    if (commitsEarly) await session.commit();
    copied += Math.max(outcome.counts.read - filled, 0);
    tell(piece);
    return outcome;
  }

  return (piece) => lanes.use((lane) => run(piece, lane));
}
