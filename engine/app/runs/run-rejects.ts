import type { Field } from "../../../shared/fields.ts";
import type { Fate } from "../../../shared/rejects.ts";
import type { RunRecord } from "../../../shared/run-record.ts";
import { isUndone, workOf } from "../../../shared/run-record.ts";
import { counted } from "../../../shared/run-words.ts";
import type { Logger } from "../../base/logger.ts";
import type { SetAsideByRun } from "../../runtime/loads/load.ts";
import type { Rejection } from "../../runtime/planning/rejections.ts";
import type { ParentRun, Runnable } from "../../runtime/transformations/flow-run.ts";
import { rootRun } from "../../storage/history/folder.ts";

type Store = (step: string, fate: Fate, rejection: Rejection, fields: Field[]) => void;

/** Stores a run's rejected rows, and counts them in its record and in those of the runs above it. */
export class RunRejects {
  readonly #record: RunRecord;
  readonly #parent: ParentRun | undefined;
  readonly #log: Logger;
  readonly #store: Store;
  /** By their work, the children whose rejected rows count only until it is attempted again. */
  readonly #undone = new Map<string, RunRecord>();

  constructor(record: RunRecord, parent: ParentRun | undefined, log: Logger, store: Store) {
    this.#record = record;
    this.#parent = parent;
    this.#log = log;
    this.#store = store;
  }

  /** Of the rows that fail together in a step that stops the run, the first is the one that stopped it. */
  keep(step: string, rejection: Rejection, fields: Field[], fate: Fate): void {
    const kept =
      fate === "stopped-run"
        ? { batch: rejection.batch.slice(0, 1), failures: rejection.failures.slice(0, 1) }
        : rejection;
    this.#store(step, fate, kept, fields);
    if (fate !== "flagged") this.count(kept.batch.length, fate);
  }

  count(rows: number, fate: Fate): void {
    this.#record.rejectedRows += rows;
    if (fate === "set-aside") this.#record.setAside += rows;
    this.#parent?.childRejected(rows, fate);
  }

  forgetEarlierAttempt(child: RunRecord): void {
    const work = workOf(child);
    const earlier = this.#undone.get(work);
    this.#undone.delete(work);
    if (isUndone(child) && child.rejectedRows > 0) this.#undone.set(work, child);
    if (!earlier) return;
    this.count(-earlier.setAside, "set-aside");
    this.count(earlier.setAside - earlier.rejectedRows, "stopped-run");
  }

  /** Counts the rows that a resumed job's earlier attempts rejected in the work that it skipped. */
  async countSkipped(job: RunRecord, attempts: string[]): Promise<void> {
    const { rejectingSkippedRuns } = await import("../rejects/skipped-work.ts");
    for (const { id, rejectedRows, setAside } of await rejectingSkippedRuns(job, attempts)) {
      (this.#record.skippedRuns ??= []).push(id);
      this.count(setAside, "set-aside");
      this.count(rejectedRows - setAside, "sent-on");
    }
  }

  /** Makes the rows that earlier runs of a resumed load set aside this run's own. Says whether there were any. */
  async takeOver(setAside: SetAsideByRun, sources: Runnable["sources"]): Promise<boolean> {
    let missing = Object.values(setAside)
      .flatMap(Object.values<number>)
      .reduce((sum, rows) => sum + rows, 0);
    if (missing === 0) return false;
    const { rowsOfEarlierRuns } = await import("../rejects/earlier-attempts.ts");
    for await (const { run, step, rejection, fields } of rowsOfEarlierRuns(setAside, sources!)) {
      const rows = rejection.batch.length;
      this.keep(step, rejection, fields, "set-aside");
      // The job has counted those of its own earlier attempt.
      if (rootRun(run) === rootRun(this.#record.id)) this.#parent?.childRejected(-rows, "set-aside");
      missing -= rows;
    }
    if (missing > 0)
      this.#log.warn(
        `Earlier runs of this load set aside ${counted(missing, "more row")}, in the history of the machine that ran them`,
      );
    return true;
  }
}
