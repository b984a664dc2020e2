import type { Batch } from "../../data/batch.ts";
import { packBatch } from "../../data/pack.ts";
import type { Execution } from "./execution.ts";
import type { Rejection } from "../planning/rejections.ts";
import type { StepTask } from "./step-task.ts";
import type { PieceResult, StepThread } from "../threads/protocol.ts";
import { unpackResult } from "../threads/protocol.ts";
import { keepsRows, threadStep } from "./region.ts";
import { startThread, threadsFor } from "./start-thread.ts";
import { withFixes } from "../../base/errors.ts";
import { prepares } from "../../sdk/plan-traits.ts";
import type { Thread } from "../../base/threads/thread.ts";

/** A batch for a step, with the position of its prepared columns if it has them, and the rows that failed on the way. */
export interface Arrival {
  batch?: Batch;
  preparedFrom?: number;
  rejections?: Rejection[];
}

/** A thread is started once this many batches have shown that the input is long. */
const BATCHES_BEFORE_A_THREAD = 24;
const BATCHES_AT_THE_THREAD = 3;
const MOST_WAITING = 6;

function arrivalOf(result: PieceResult<Uint8Array>): Arrival {
  const arrival: Arrival = { preparedFrom: 0, rejections: [] };
  for (const event of unpackResult(result).events) {
    if (event.kind === "error") throw withFixes(new Error(event.message), event.fixes);
    if (event.kind === "prepared") arrival.batch = event.rows;
    if (event.kind === "rejected") arrival.rejections!.push(event.rejection);
  }
  return arrival;
}

/** With two threads, a reader of pieces or of a server has the other core, and handing rows over would only add work. */
function hasCoreToSpare(execution: Execution): boolean {
  const takesACore = ({ state, plan, instances }: StepTask) =>
    state === "running" &&
    ((plan.kind === "source" && plan.readsServer) || instances[0].copy.runner.pieces !== undefined);
  return threadsFor(execution) > 2 || ![...execution.tasks.values()].some(takesACore);
}

/** A batch on its way to the step. It has its `arrival` once it is prepared. */
interface Slot {
  arrival?: Arrival;
  ready: Promise<Arrival>;
}

const filled = (arrival: Arrival): Slot => ({ arrival, ready: Promise.resolve(arrival) });

/** Prepares batches on another thread or, whenever that has enough to do, on this one. */
class Preparer {
  readonly #task: StepTask;
  readonly #thread: Thread<StepThread>;
  #atThread = 0;
  #hasAnswered = false;
  #failure: Error | undefined;

  constructor(task: StepTask, execution: Execution) {
    this.#task = task;
    const { thread, assign } = startThread(execution);
    this.#thread = thread;
    assign([threadStep(task, { keepsRows: false })]);
  }

  prepare(batch: Batch): Slot {
    if (this.#failure) throw this.#failure;
    if (this.#atThread < BATCHES_AT_THE_THREAD) {
      const slot = this.#send(batch);
      // Its first batches only warm it up, so that this thread never waits for it to start.
      if (this.#hasAnswered) return slot;
    }
    return filled({ ...this.#task.instances[0].copy.prepare(batch), preparedFrom: batch.width });
  }

  end(): Promise<void> {
    return this.#thread.end();
  }

  #send(batch: Batch): Slot {
    this.#atThread++;
    const ready = this.#thread.call("prepare", packBatch(batch)).then((result) => {
      this.#atThread--;
      this.#hasAnswered = true;
      return (slot.arrival = arrivalOf(result));
    });
    ready.catch((error: Error) => (this.#failure ??= error));
    const slot: Slot = { ready };
    return slot;
  }
}

/**
 * Shares a step's `prepare` with one other thread, where its rows come from the main thread: from a sort or a database,
 * say. The order is kept.
 */
export async function* prepareAhead(
  arrivals: AsyncIterable<Arrival>,
  task: StepTask,
  execution: Execution,
): AsyncGenerator<Arrival> {
  if (!prepares(task.plan) || keepsRows(task) || threadsFor(execution) < 2) return yield* arrivals;
  const waiting: Slot[] = [];
  let preparer: Preparer | undefined;
  let unprepared = 0;

  async function* drain(leave: number): AsyncGenerator<Arrival> {
    while (waiting[0]?.arrival || waiting.length > leave) yield await waiting.shift()!.ready;
  }

  try {
    for await (const arrival of arrivals) {
      const { batch, preparedFrom } = arrival;
      const isShared = batch && preparedFrom === undefined && ++unprepared > BATCHES_BEFORE_A_THREAD;
      if (isShared && !preparer && hasCoreToSpare(execution)) preparer = new Preparer(task, execution);
      waiting.push(isShared && preparer ? preparer.prepare(batch) : filled(arrival));
      yield* drain(MOST_WAITING);
    }
    yield* drain(0);
  } finally {
    await preparer?.end();
  }
}
