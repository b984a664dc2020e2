import type { Worker } from "node:worker_threads";
import type { Batch } from "../../data/batch.ts";
import { packBatch } from "../../data/pack.ts";
import type { Execution } from "./execution.ts";
import type { Rejection } from "../planning/rejections.ts";
import type { StepTask } from "./step-task.ts";
import type { PieceResult } from "../threads/protocol.ts";
import { unpackResult } from "../threads/protocol.ts";
import { keepsRows, threadStep } from "./region.ts";
import { startThread, threadsFor } from "./start-thread.ts";
import { withFixes } from "../../base/errors.ts";
import { prepares } from "../../sdk/plan-traits.ts";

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
    if (event.kind === "rejected") arrival.rejections!.push({ batch: event.rows, failures: event.failures });
  }
  return arrival;
}

/** With two threads, a reader of pieces or of a server has the other core, and handing rows over would only add work. */
function hasCoreToSpare(execution: Execution): boolean {
  const takesACore = ({ state, plan, lanes }: StepTask) =>
    state === "running" && ((plan.kind === "source" && plan.readsServer) || lanes[0].copy.runner.pieces !== undefined);
  return threadsFor(execution) > 2 || ![...execution.tasks.values()].some(takesACore);
}

/**
 * Shares a step's `prepare` with one other thread, where its rows come from the main thread: from a sort or a database,
 * say. Whenever that thread has enough to do, this one prepares the next batch itself. The order is kept.
 */
export async function* prepareAhead(
  arrivals: AsyncIterable<Arrival>,
  task: StepTask,
  execution: Execution,
): AsyncGenerator<Arrival> {
  if (!prepares(task.plan) || keepsRows(task) || threadsFor(execution) < 2) return yield* arrivals;
  const waiting: { take?: () => Arrival }[] = [];
  const atThread: typeof waiting = [];
  let thread: Worker | undefined;
  let wake = () => {};
  let unprepared = 0;
  let hasAnswered = false;
  let failure: Error | undefined;

  function start(): Worker {
    const settle = (slots: typeof waiting, take: () => Arrival) => {
      for (const slot of slots) slot.take = take;
      hasAnswered = true;
      wake();
    };
    return startThread([threadStep(task, { keepsRows: false })], execution)
      .on("message", (result: PieceResult<Uint8Array>) => settle(atThread.splice(0, 1), () => arrivalOf(result)))
      .on("error", (error: Error) => {
        failure = error;
        settle(atThread, () => {
          throw error;
        });
      });
  }

  function place(batch: Batch): (typeof waiting)[number] {
    if (failure) throw failure;
    thread ??= start();
    if (atThread.length < BATCHES_AT_THE_THREAD) {
      thread.postMessage(packBatch(batch));
      atThread.push({});
      // Its first batches only warm it up, so that this thread never waits for it to start.
      if (hasAnswered) return atThread.at(-1)!;
    }
    const prepared = task.lanes[0].copy.prepare(batch);
    return { take: () => ({ ...prepared, preparedFrom: batch.width }) };
  }

  async function* drain(leave: number): AsyncGenerator<Arrival> {
    while (waiting[0]?.take || waiting.length > leave) {
      if (waiting[0].take) yield waiting.shift()!.take!();
      else await new Promise<void>((resolve) => (wake = resolve));
    }
  }

  try {
    for await (const arrival of arrivals) {
      const { batch, preparedFrom } = arrival;
      const shared = batch && preparedFrom === undefined && ++unprepared > BATCHES_BEFORE_A_THREAD;
      waiting.push(shared && (thread || hasCoreToSpare(execution)) ? place(batch) : { take: () => arrival });
      yield* drain(MOST_WAITING);
    }
    yield* drain(0);
  } finally {
    await thread?.terminate();
  }
}
