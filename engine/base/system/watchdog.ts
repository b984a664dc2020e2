import { Worker } from "node:worker_threads";

// A step that is stuck keeps the main thread from hearing of anything, so these watch from a thread of their own.

function watch(script: string, workerData: unknown): Worker {
  const start = `const { parentPort, workerData } = require("node:worker_threads");
    const sleep = (milliseconds) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, milliseconds);`;
  // Without its watchdog, a process still ends in every ordinary way.
  return new Worker(start + script, { eval: true, execArgv: [], workerData }).on("error", () => {});
}

/**
 * Calls `stop` at Ctrl+C, and ends the process if it is still there `grace` milliseconds later, or at a second Ctrl+C.
 * A script that is run with `breakOnSigint` is the one way for a thread to hear of it.
 */
export function onInterrupt(stop: () => void, grace: number, lastWords: string): void {
  process.once("SIGINT", stop);
  const script = `try {
      require("node:vm").runInNewContext("sleep(Infinity)", { sleep }, { breakOnSigint: true });
    } catch {
      parentPort.postMessage("interrupted");
      sleep(workerData.grace);
      try { require("node:fs").writeSync(2, workerData.lastWords); } catch {}
      process.kill(process.pid, "SIGINT");
      sleep(500);
      process.kill(process.pid, "SIGKILL");
    }`;
  watch(script, { grace, lastWords }).on("message", stop).unref();
}

/** Ends this process `grace` milliseconds after the one that started it has gone. */
export function endAfterParent(grace: number): void {
  const script = `const lives = () => { try { return process.kill(workerData.parent, 0); } catch { return false; } };
    while (process.ppid === workerData.parent && lives()) sleep(500);
    sleep(workerData.grace);
    process.kill(process.pid, "SIGKILL");`;
  watch(script, { grace, parent: process.ppid }).unref();
}
