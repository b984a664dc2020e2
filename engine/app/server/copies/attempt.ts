import { readFileSync, rmSync } from "node:fs";
import { extname, join } from "node:path";
import { isActive } from "../../../../shared/run-record.ts";
import { unlessMissing } from "../../../storage/formats/stored-files.ts";
import { ConflictError } from "../../../storage/server/mirror.ts";
import type { StoredRun } from "../../../storage/server/store.ts";
import type { WorkerOfRun } from "../../host/services/served-run.ts";
import { flowIdOf, rootRun } from "../../../storage/history/folder.ts";
import type { Say } from "../chore.ts";
import { patiently } from "../chore.ts";
import type { ClusterStore } from "./run-copies.ts";
import { RunCopies } from "./run-copies.ts";

class LostLeaseError extends Error {
  constructor() {
    super("This worker was silent for too long and has lost the run, so it commits nothing more");
  }
}

interface Saving {
  /** Changes to the run's row, which are stored together with its files. */
  row?: Partial<StoredRun>;
  /** The run waits for this, so its files are not in the middle of a change. */
  isAwaited: boolean;
}

/**
 * One worker's go at a run. It keeps the store's copy of the run's files and of its job's checkpoints up to date. Every
 * write is made in one transaction with a check that the run is still this worker's, and every commit waits for one.
 */
export class Attempt extends RunCopies {
  readonly id: string;
  /** Once it is, nothing more is stored. */
  isLost = false;
  readonly #run: StoredRun;
  readonly #say: Say;
  /** The owner of the job's checkpoints, and of the notes of its commits. */
  readonly #job: string;
  /** The other runs whose set-aside rows this one has taken. */
  readonly #taken = new Set<string>();
  /** Shared by all saves, so that one which is tried again cannot store what is no longer true. */
  readonly #standing = { staysPut: false };
  #isReporting = false;

  constructor(store: ClusterStore, folder: string, run: StoredRun, say: Say) {
    super(store, folder);
    this.id = run.attempt!;
    this.#run = run;
    this.#say = say;
    this.#job = `job ${flowIdOf(run.id)}`;
  }

  /** What the run's process may ask of it. */
  get offered(): WorkerOfRun {
    return {
      fetch: (run) => this.fetch(run),
      fetchRunning: (flowId) => this.fetchRunning(flowId),
      fullRuns: (flowId) => this.fullRuns(flowId),
      save: () => this.save(),
      beforeCommit: (mayGoOn) => {
        this.#standing.staysPut = !mayGoOn;
        return this.#savePatiently({ isAwaited: true, row: this.#standing });
      },
    };
  }

  async begin(): Promise<void> {
    if (this.#run.kind !== "job") return;
    await patiently(this.#say, async () => {
      const running = await this.store.runs.select("WHERE status = 'running' AND id LIKE ?", `%-${flowIdOf(this.id)}`);
      // A run that is still going answers for its own commits.
      const going = new Set(running.map(({ attempt }) => `.${attempt}`));
      await this.mirror.pull(this.#job, (path) => !going.has(extname(path)));
    });
  }

  override async fetch(run: string): Promise<string> {
    const root = rootRun(run);
    // What this run has read, it goes on from. If another has changed it since, storing its own changes fails.
    if (root !== this.id && !this.fetched.get(root))
      await patiently(this.#say, () => this.inTurn(() => this.pull(root)));
    return run;
  }

  override save(): Promise<void> {
    return this.#savePatiently({ isAwaited: true });
  }

  /** Stores the run as it stands, if the store answers. */
  async report(): Promise<void> {
    if (this.#isReporting) return;
    this.#isReporting = true;
    await this.#save({ isAwaited: false }).catch(() => {});
    this.#isReporting = false;
  }

  async end(row: Partial<StoredRun>): Promise<void> {
    const save = () => this.#savePatiently({ isAwaited: true, row });
    try {
      await save().catch((error: unknown) => {
        if (!(error instanceof ConflictError)) throw error;
        this.fetched.clear();
        return save();
      });
    } catch (error) {
      if (!(error instanceof LostLeaseError)) throw error;
    } finally {
      rmSync(this.folder, { recursive: true, force: true, maxRetries: 3 });
    }
  }

  #savePatiently(saving: Saving): Promise<void> {
    const isFinal = (error: unknown) => error instanceof LostLeaseError || error instanceof ConflictError;
    return patiently(this.#say, () => this.#save(saving), isFinal);
  }

  #hasEnded(): boolean {
    const text = unlessMissing(() => readFileSync(join(this.folder, "runs", this.id, "run.json"), "utf8"));
    return text !== undefined && !isActive(JSON.parse(text).run);
  }

  #save({ row, isAwaited }: Saving): Promise<void> {
    return this.inTurn(async () => {
      // It must not be newer than the files.
      const stored = { ...row };
      const own = this.mirror.changes(this.id, [...this.pathsIn(`runs/${this.id}`), ...this.pathsIn("runs/full-runs")]);
      const ofJob = this.mirror.changes(this.#job, [...this.pathsIn("checkpoints"), ...this.pathsIn("commits")]);
      // A job that succeeds removes its checkpoint and then ends. The store must get both or neither.
      if (!isAwaited && this.#hasEnded()) return;
      const ofOthers = isAwaited ? this.changesOfFetched() : [];
      const changes = [...own, ...ofJob.filter(({ now }) => now ?? isAwaited), ...ofOthers];
      const isContested = (owner: string) => this.fetched.has(owner) && !this.#taken.has(owner);
      await this.mirror.push(changes, isContested, () => this.#holdLease(stored));
      for (const { owner } of ofOthers) this.#taken.add(owner);
    });
  }

  /** It locks the run's row, so nobody takes the run away before the transaction ends. */
  async #holdLease(row: Partial<StoredRun>): Promise<void> {
    const condition = "WHERE id = ? AND attempt = ? AND status = 'running'";
    if (await this.store.runs.update({ ...row, attempt: this.id }, condition, this.#run.id, this.id)) return;
    this.isLost = true;
    throw new LostLeaseError();
  }
}
