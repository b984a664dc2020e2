import type { RunThreadData } from "../../base/threads/run-thread-data.ts";
import type { Executor, Supervisor } from "./executor.ts";
import type { RunService } from "./run-service.ts";
import type { RunPlace } from "./supervised-run.ts";
import { SupervisedRun } from "./supervised-run.ts";
import { Thread } from "../../base/threads/thread.ts";

const GRACE_MILLISECONDS = 4000;

/** Starts a thread, and gives the function that puts it to work. Until then it does not keep the process alive. */
function startThread(): (supervisor: Supervisor) => RunPlace {
  const unreadLines = new Int32Array(new SharedArrayBuffer(4));
  const ours: Partial<Supervisor> = {};
  // It takes Node's flags from the main thread, so that --cpu-prof sees the run.
  const options = { workerData: { unreadLines } satisfies RunThreadData, execArgv: undefined };
  const thread = new Thread<RunService>("run-thread.js", ours, options);
  thread.keepProcessAlive(false);
  return (supervisor) => {
    thread.keepProcessAlive(true);
    Object.assign(ours, supervisor);
    ours.onLog = (line) => {
      supervisor.onLog(line);
      if (Atomics.sub(unreadLines, 0, 1) === 1) Atomics.notify(unreadLines, 0);
    };
    return {
      service: { run: (...given) => thread.call("run", ...given), stop: () => thread.call("stop") },
      // Ending a thread inside DuckDB would abort the process before anything is recorded.
      kill: () => thread.giveUp(new Error("The run was ended before it began")),
    };
  };
}

let warm: ReturnType<typeof startThread> | undefined;

/** Starts the next run's thread ahead of its request. */
export function warmUpRunThread(): void {
  warm ??= startThread();
}

/**
 * Runs a flow on a thread of this process. Only the main thread hears signals, and this keeps it free to, even while a
 * step is stuck calculating. A run that ends as `forced` is still on its thread, so the caller must end the process.
 */
export const threadExecutor: Executor = {
  start(request, listener = {}) {
    const open = warm ?? startThread();
    warm = undefined;
    return new SupervisedRun(request, listener, GRACE_MILLISECONDS, open);
  },
};
