import { Worker } from "node:worker_threads";
import type { Remote } from "../../../shared/channel.ts";
import { connectChannel } from "../../../shared/channel.ts";
import { builtFile } from "../../base/built-file.ts";
import type { ChildThread, ChildThreadParent } from "./child-protocol.ts";

/** Starting a thread costs as much as dozens of small runs, so one that is free waits this long for the next. */
const SPARE_MILLISECONDS = 1000;

interface Thread {
  worker: Worker;
  parent: ChildThreadParent;
  calls: Remote<ChildThread>;
  onDeath?(error: Error): void;
}

const spare = new Map<Thread, NodeJS.Timeout>();

function claim(thread: Thread): void {
  clearTimeout(spare.get(thread));
  spare.delete(thread);
}

function startThread(first: ChildThreadParent): Thread {
  const worker = new Worker(builtFile("child-worker.js"), { execArgv: [] });
  const parent = { ...first };
  const calls = connectChannel<ChildThread>(
    { send: (message) => worker.postMessage(message), listen: (receive) => worker.on("message", receive) },
    parent,
  );
  const thread: Thread = { worker, parent, calls };
  function died(error: Error): void {
    claim(thread);
    thread.onDeath?.(error);
  }
  worker.on("error", died).on("exit", () => died(new Error("Its thread ended")));
  return thread;
}

/** A thread that reports to `parent`. Give it back, or terminate its worker. */
export function takeThread(parent: ChildThreadParent): Thread {
  const [thread] = spare.keys();
  if (!thread) return startThread(parent);
  claim(thread);
  thread.worker.ref();
  Object.assign(thread.parent, parent);
  return thread;
}

export function giveBack(thread: Thread): void {
  function end(): void {
    claim(thread);
    void thread.worker.terminate();
  }
  thread.worker.unref();
  spare.set(thread, setTimeout(end, SPARE_MILLISECONDS).unref());
}
