import { existsSync, readdirSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { SharedState } from "../../../base/shared-state.ts";
import { unlessMissing } from "../../../storage/formats/stored-files.ts";
import { isRunId, rootRun } from "../../../storage/history/folder.ts";
import type { FullRun } from "../../../storage/history/run-store.ts";
import type { FileChange } from "../../../storage/server/mirror.ts";
import { ConflictError, Mirror } from "../../../storage/server/mirror.ts";
import type { Postgres } from "../../../storage/server/postgres.ts";
import type { ServerStore } from "../../../storage/server/store.ts";
import { Refusal } from "../refusal.ts";

export type ClusterStore = ServerStore & { sql: Postgres };

/** Locks, and files that are about to replace others, mean nothing on another machine. */
const LOCAL_FILE = /\/(lease|rejects\.changing[^/]*)$|\.\d+-\d+$/;
const BULK = /\/(log|rejects)\.[^/]*$/;
const MOST_COPIED_RUNS = 100;

/** The id that a run's log and rows are kept under. */
export async function latestAttempt({ runs }: ServerStore, id: string): Promise<string> {
  const root = rootRun(id);
  return ((await runs.first("WHERE id = ?", root))?.attempt ?? root) + id.slice(root.length);
}

/** The folders of runs that were done elsewhere, as the history reads them. A server has these, and so has each run. */
export class RunCopies implements SharedState {
  protected readonly store: ClusterStore;
  protected readonly mirror: Mirror;
  /** Of the runs that have been fetched, the latest last, and whether each had ended. */
  protected readonly fetched = new Map<string, boolean>();
  #turn: Promise<unknown> = Promise.resolve();

  constructor(store: ClusterStore, folder: string) {
    this.store = store;
    this.mirror = new Mirror(store.sql, folder);
  }

  get folder(): string {
    return this.mirror.folder;
  }

  async fetch(run: string, isBrief = false): Promise<string> {
    if (!isRunId(run)) return run;
    const id = await latestAttempt(this.store, run);
    await this.inTurn(async () => {
      await this.pull(rootRun(id), isBrief);
      const [oldest] = this.fetched.keys();
      if (this.fetched.size > MOST_COPIED_RUNS) this.#drop(oldest);
    });
    return id;
  }

  async fetchRunning(flowId: string): Promise<void> {
    const running = await this.store.runs.select("WHERE status = 'running' AND id LIKE ?", `%-${flowId}`);
    // A copy that was made while its run was going would still say so.
    const unended = [...this.fetched].flatMap(([id, hasEnded]) => (hasEnded ? [] : [id]));
    for (const id of new Set([...running.map((run) => run.attempt ?? run.id), ...unended])) await this.fetch(id, true);
  }

  async fullRuns(flowId: string): Promise<FullRun[]> {
    const query =
      "SELECT string_agg(content, '' ORDER BY block) AS list FROM kept_blocks WHERE path = ? GROUP BY owner";
    const lists = await this.store.sql.all(query, `runs/full-runs/${flowId}.jsonl`);
    const runs: FullRun[] = lists.flatMap(({ list }) =>
      String(list)
        .split("\n")
        .slice(0, -1)
        .map((line) => JSON.parse(line)),
    );
    return runs.sort((one, other) => one.startedAt - other.startedAt);
  }

  /** Stores what an operator has done to set-aside rows. What cannot be stored is undone here too. */
  save(): Promise<void> {
    return this.inTurn(async () => {
      const changes = this.changesOfFetched();
      try {
        if (changes.length > 0) await this.mirror.push(changes, () => true);
      } catch (error) {
        for (const { owner } of changes) this.#drop(owner);
        throw error instanceof ConflictError ? new Refusal(409, error.message) : error;
      }
    });
  }

  async remove(run: string): Promise<void> {
    const { attempts = [run] } = (await this.store.runs.first("WHERE id = ?", run)) ?? {};
    for (const id of attempts) {
      await this.store.sql.run("DELETE FROM kept_files WHERE owner = ?", id);
      await this.inTurn(async () => this.#drop(id));
    }
  }

  protected inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.#turn.then(work);
    this.#turn = result.catch(() => {});
    return result;
  }

  protected async pull(id: string, isBrief = false): Promise<void> {
    const isGoing = (await this.store.runs.count("WHERE status = 'running' AND attempt = ?", id)) > 0;
    await this.mirror.pull(id, (path) => path.startsWith(`runs/${id}/`) && !(isBrief && BULK.test(path)));
    this.fetched.delete(id);
    this.fetched.set(id, !isGoing);
    const record = join(this.folder, "runs", id, "run.json");
    if (!existsSync(record)) return;
    // The history takes a run for killed if nobody holds its lease, or if it has none and its record is old.
    if (isGoing) utimesSync(record, new Date(), new Date());
    else writeFileSync(join(this.folder, "runs", id, "lease"), "");
  }

  /** The paths of the files under a folder of the copies. */
  protected pathsIn(folder: string): string[] {
    const entries = unlessMissing(() => readdirSync(join(this.folder, folder), { withFileTypes: true })) ?? [];
    return entries
      .flatMap((entry) => {
        const path = `${folder}/${entry.name}`;
        return entry.isDirectory() ? this.pathsIn(path) : [path];
      })
      .filter((path) => !LOCAL_FILE.test(path));
  }

  /** A run's record is its worker's alone to write. */
  protected changesOfFetched(): FileChange[] {
    return [...this.fetched]
      .flatMap(([id, hasEnded]) => (hasEnded ? this.mirror.changes(id, this.pathsIn(`runs/${id}`)) : []))
      .filter(({ path }) => !path.endsWith("/run.json"));
  }

  #drop(id: string): void {
    this.fetched.delete(id);
    this.mirror.forget(id);
    rmSync(join(this.folder, "runs", id), { recursive: true, force: true });
  }
}
