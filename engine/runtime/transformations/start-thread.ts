import { availableParallelism } from "node:os";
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

export function startThread(steps: ThreadStep[], { options, sources }: Execution, parent?: StepThreadParent) {
  const workerData: ThreadTask = {
    steps,
    environment: options.environment.data,
    sources: sources.list,
    secrets: knownSecrets(),
    batchRows: options.batchRows,
    preview: options.preview,
    logLevel: options.log.level,
  };
  return new Thread<StepThread>("worker.js", parent, { workerData });
}
