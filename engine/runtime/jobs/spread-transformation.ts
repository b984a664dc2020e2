import type { Flow } from "../../../shared/flow.ts";
import { messageOf } from "../../base/errors.ts";
import { LostPartError, MOST_ATTEMPTS, parts } from "../../base/threads/parts.ts";
import type { TransformationOptions } from "../transformations/execution.ts";
import type { ChildThread, ChildThreadParent } from "./child-protocol.ts";
import { ThreadedTransformation } from "./child-thread.ts";

/**
 * A job's transformation on whichever worker is free. Its log, rejected rows and commits all go through the job, as those
 * of a thread do, so it can commit only while the job holds its lease and still counts on that worker.
 */
export class SpreadTransformation extends ThreadedTransformation {
  readonly #flow: Flow;
  readonly #options: TransformationOptions;
  readonly #marks: { hasCommitted: boolean; wouldRepeat: boolean };
  #attempts = 1;
  #isStopped = false;

  constructor(flow: Flow, options: TransformationOptions) {
    const marks = { hasCommitted: false, wouldRepeat: false };
    super(flow, options, (parent) =>
      parts.start!<ChildThread>("transformation", {
        ...parent,
        noteCommit(commit) {
          marks.hasCommitted = true;
          return parent.noteCommit(commit);
        },
        beforeEffect() {
          marks.wouldRepeat = true;
          return parent.beforeEffect();
        },
        childRejected(rows, fate) {
          marks.wouldRepeat = true;
          parent.childRejected(rows, fate);
        },
        rejected(...rows) {
          marks.wouldRepeat = true;
          return parent.rejected(...rows);
        },
      } satisfies ChildThreadParent),
    );
    this.#flow = flow;
    this.#options = options;
    this.#marks = marks;
  }

  override stop(): void {
    this.#isStopped = true;
    super.stop();
    // It may wait long for a worker.
    if (!this.isHeard) void this.end();
  }

  /** Its effects would be repeated, and rows that it has rejected would be in the history twice. */
  protected override mayTryAgain(cause: unknown): boolean {
    const { hasCommitted, wouldRepeat } = this.#marks;
    const { environment, log } = this.#options;
    const resumes = this.#flow.resumable === true && !environment.data.start?.fromStart;
    if (!(cause instanceof LostPartError) || this.#isStopped || wouldRepeat || (hasCommitted && !resumes)) return false;
    if (this.#attempts++ === MOST_ATTEMPTS) return false;
    log.warn(`${messageOf(cause)}. It goes on elsewhere`);
    return true;
  }
}
