import { Worker } from "node:worker_threads";

// A step that is stuck keeps the main thread from hearing of anything, so this watches from a thread of its own.

function watch(script: string, workerData: unknown): Worker {
  const start = `const { workerData } = require("node:worker_threads");
    const sleep = (milliseconds) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, milliseconds);`;
  // Without its watchdog, a process still ends in every ordinary way.
  return new Worker(start + script, { eval: true, execArgv: [], workerData }).on("error", () => {});
}

/** Ends this process `grace` milliseconds after the one that started it has gone. */
export function endAfterParent(grace: number): void {
  const script = `const lives = () => { try { return process.kill(workerData.parent, 0); } catch { return false; } };
    while (process.ppid === workerData.parent && lives()) sleep(500);
    sleep(workerData.grace);
    process.kill(process.pid, "SIGKILL");`;
  watch(script, { grace, parent: process.ppid }).unref();
}
