import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import { builtFile } from "../../base/built-file.ts";
import type { Execution } from "./execution.ts";
import { knownSecrets } from "../../base/secrets.ts";
import type { ThreadStep, ThreadTask } from "../threads/protocol.ts";

/** Beyond this, the main thread cannot keep up with them and they only cost memory. */
const USUAL_MOST_THREADS = 8;
const MOST_THREADS = 64;

export function threadsFor({ options }: Execution): number {
  if (options.preview) return 1;
  return Math.min(options.threads ?? Math.min(availableParallelism(), USUAL_MOST_THREADS), MOST_THREADS);
}

export function startThread(steps: ThreadStep[], { options, sources }: Execution, board?: SharedArrayBuffer): Worker {
  const workerData: ThreadTask = {
    steps,
    board,
    environment: options.environment.data,
    sources: sources.list,
    secrets: knownSecrets(),
    batchRows: options.batchRows,
    logLevel: options.log.level,
  };
  return new Worker(builtFile("worker.js"), { workerData, execArgv: [] });
}
