import { isMainThread, workerData } from "node:worker_threads";

/** What the thread that has a whole run is started with. */
export interface RunThreadData {
  /** The number of log lines that it has sent and the main thread has not yet printed. */
  unreadLines: Int32Array;
}

/** Whether this thread has a whole run, and so must stay free to hear Stop. Other threads are simply ended. */
export const drivesRun = isMainThread || (workerData as Partial<RunThreadData> | undefined)?.unreadLines !== undefined;
