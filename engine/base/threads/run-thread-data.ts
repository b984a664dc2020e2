import { isMainThread, workerData } from "node:worker_threads";

/** The start-up data of a thread that executes a whole run. */
export interface RunThreadData {
  /** The number of log lines that it has sent and the main thread has not yet printed. */
  unreadLines: Int32Array;
}

/**
 * Whether this thread executes a whole run, and so must stay responsive to Stop. Other threads are simply terminated.
 */
export const drivesRun = isMainThread || (workerData as Partial<RunThreadData> | undefined)?.unreadLines !== undefined;
