import { availableParallelism } from "node:os";
import { MessageChannel } from "node:worker_threads";
import type { Execution } from "./execution.ts";
import { knownSecrets } from "../../base/secrets.ts";
import type { StepThread, StepThreadParent, ThreadStep, ThreadTask } from "../threads/protocol.ts";
import { Thread } from "../../base/threads/thread.ts";

/** With more threads than this, the main thread cannot keep up with them, and they only cost memory. */
const USUAL_MOST_THREADS = 8;
const MOST_THREADS = 64;

export function threadsFor({ options }: Execution): number {
  if (options.preview && !options.environment.data.previewsAllRows) return 1;
  return Math.min(options.threads ?? Math.min(availableParallelism(), USUAL_MOST_THREADS), MOST_THREADS);
}

/** Starts a thread, which loads the engine while it waits to be assigned its steps. */
export function startThread(execution: Execution, parent?: StepThreadParent) {
  const { port1: ours, port2: theirs } = new MessageChannel();
  return {
    thread: new Thread<StepThread>("worker.js", parent, { workerData: theirs, transferList: [theirs] }),
    assign: (steps: ThreadStep[]) => ours.postMessage(taskOf(steps, execution)),
  };
}

function taskOf(steps: ThreadStep[], { options, sources }: Execution): ThreadTask {
  return {
    steps,
    environment: options.environment.data,
    sources: sources.list,
    secrets: knownSecrets(),
    batchRows: options.batchRows,
    preview: options.preview,
    logLevel: options.log.level,
  };
}
