import type { Flow } from "../../../../shared/flow.ts";
import type { JobStart } from "../../../../shared/job.ts";
import type { Logger } from "../../../base/logger.ts";
import type { Environment } from "../../../sdk/environment/environment.ts";
import type { Outcome } from "../../transformations/transformation.ts";
import type { Branch } from "../branch.ts";
import { saveBranches } from "./saved-job.ts";
import type { AttemptLog, CheckpointSlot, CheckpointStorage, RootCheckpoint } from "./storage.ts";
import { noCheckpoint } from "./storage.ts";
import { storableVariables } from "./variables.ts";
import type { Resumed } from "../../transformations/flow-run.ts";

/** Takes, saves and gives up the checkpoint of one run of a job, and keeps its checkpoint log table. */
export class Checkpointer {
  slot: CheckpointSlot;
  /** The checkpoint that this run saved last. */
  latest: string[] | undefined;
  readonly #flow: Flow;
  readonly #environment: Environment;
  #root: RootCheckpoint | undefined;
  #attemptLog: AttemptLog | undefined;

  constructor(flow: Flow, environment: Environment, slot = noCheckpoint) {
    this.#flow = flow;
    this.#environment = environment;
    this.slot = slot;
  }

  get resumed(): Resumed | undefined {
    const root = this.#root;
    return root?.resumed && { attempts: root.runs.slice(0, -1), skipped: root.resumed.skipped };
  }

  /** For a job that no other job runs. Throws if the user must first decide whether it resumes. */
  async take(storage: CheckpointStorage, run: string, start: JobStart, log: Logger): Promise<void> {
    const root = storage.open(this.#flow, this.#environment);
    this.#root = root;
    if (start.fromEntry !== undefined) return root.beginAtEntry(start.fromEntry, run, log);
    this.slot = root;
    this.#attemptLog = await storage.openAttemptLog(this.#flow, this.#environment, log);
    await root.begin(run, start, log);
    await this.#attemptLog?.begin(run, root);
  }

  save(root: Branch, serial: number, after: string[]): void {
    const { variables, ...branches } = saveBranches(root);
    const storable = storableVariables(variables, this.#flow, this.#environment);
    this.slot.save({ ...branches, serial, variables: storable }, after);
    this.latest = after;
    this.#attemptLog?.checkpoint(after);
  }

  /** After a success, the checkpoint is cleared. */
  release(succeeded: boolean): void {
    this.#root?.close(succeeded, this.#environment.run?.unknownCommit);
  }

  async logEnd(outcome: Outcome): Promise<void> {
    await this.#attemptLog?.end(outcome);
  }
}
