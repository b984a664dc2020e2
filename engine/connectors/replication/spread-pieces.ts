// In a cluster, the ranges of a first copy are filled by the workers, which all read the run's snapshot of the source.
import type { Failure } from "../../../shared/run.ts";
import { Logger } from "../../base/logger.ts";
import { keepSecret, knownSecrets } from "../../base/secrets.ts";
import { LostPartError, MOST_ATTEMPTS, parts } from "../../base/threads/parts.ts";
import { packBatch, unpackBatch } from "../../data/pack.ts";
import type { Commit } from "../../sdk/environment/commits.ts";
import type { EnvironmentData } from "../../sdk/environment/environment.ts";
import { Environment } from "../../sdk/environment/environment.ts";
import type { Database } from "../databases/connections/database.ts";
import { Session } from "../databases/sessions/session.ts";
import type { Running, RunPiece } from "./lanes.ts";
import { inLanes, Lane, Lanes, openEnd } from "./lanes.ts";
import type { Outcome, Piece } from "./piece.ts";
import type { ReplicateSettings } from "./settings.ts";
import type { SharedSnapshot } from "./snapshot.ts";
import { Snapshot } from "./snapshot.ts";

interface Task {
  piece: Piece;
  settings: ReplicateSettings;
  environment: EnvironmentData;
  snapshot: SharedSnapshot;
  secrets: string[];
}

interface PieceService {
  /** Gives nothing if it cannot join the snapshot. */
  run(task: Task): Promise<Outcome | undefined>;
}

export interface PieceOwner {
  noteCommit(commit: Commit): Promise<void>;
  setAside(rows: Uint8Array, failures: Failure[][]): Promise<void>;
}

export const createPieceService = (owner: PieceOwner): PieceService => ({
  async run({ piece, settings, environment: data, snapshot: shared, secrets }) {
    secrets.forEach(keepSecret);
    const environment = new Environment(data);
    environment.commits.listeners.push((commit) => owner.noteCommit(commit));
    const ended = new AbortController();
    const opened: Database[] = [];
    try {
      for (const end of ["from", "to"] as const) opened.push(await openEnd(end, settings, environment, ended.signal));
      const [source, target] = opened;
      const snapshot = await Snapshot.join(source, shared, ended.signal);
      if (!snapshot) return undefined;
      const lane = new Lane(new Session(target));
      const outcome = await inLanes(new Lanes([lane]), {
        snapshot,
        rangeRows: settings.rangeRows,
        log: new Logger(() => {}, "error", data.flow.name),
        setAside: (_, rows, failures) => owner.setAside(packBatch(rows), failures),
      })(piece);
      // With one commit, at its end, a range whose worker dies has left nothing.
      await lane.session.commit();
      return outcome;
    } finally {
      ended.abort();
      await Promise.allSettled(opened.map((database) => database.close()));
    }
  },
});

interface Spreading extends Running {
  settings: ReplicateSettings;
  environment: Environment;
  signal: AbortSignal;
}

async function onWorker(piece: Piece, spreading: Spreading): Promise<Outcome | undefined> {
  const { settings, environment, snapshot, signal, log } = spreading;
  const task = { piece, settings, environment: environment.data, snapshot: snapshot.shared!, secrets: knownSecrets() };
  for (let attempt = 1; ; attempt++) {
    signal.throwIfAborted();
    let hasLeftMark = false;
    const part = parts.start!<PieceService>("replicate", {
      noteCommit(commit) {
        hasLeftMark = true;
        return environment.commits.note(commit);
      },
      setAside(rows, failures) {
        hasLeftMark = true;
        return spreading.setAside(piece, unpackBatch(rows), failures);
      },
    } satisfies PieceOwner);
    const end = () => void part.end();
    signal.addEventListener("abort", end);
    try {
      const outcome = await part.call("run", task);
      part.release();
      return outcome;
    } catch (error) {
      end();
      if (!(error instanceof LostPartError) || hasLeftMark || attempt === MOST_ATTEMPTS) throw error;
      log.warn(`A range of ${piece.table.name} is copied again. ${error.message}`);
    } finally {
      signal.removeEventListener("abort", end);
    }
  }
}

/** Gives `here` itself where there is no cluster, or the source cannot show one moment to several machines. */
export function onWorkers(here: RunPiece, spreading: Spreading): RunPiece {
  const { settings, snapshot, log } = spreading;
  if (!parts.start || !snapshot.shared || settings.atOnce === 1) return here;
  log.basic(`The workers copy ${settings.atOnce} ranges at once`);
  let free = settings.atOnce;
  const waiting: (() => void)[] = [];
  return async (piece) => {
    if (--free < 0) await new Promise<void>((resolve) => waiting.push(resolve));
    const outcome = (await onWorker(piece, spreading)) ?? (await here(piece));
    free++;
    waiting.shift()?.();
    return outcome;
  };
}
