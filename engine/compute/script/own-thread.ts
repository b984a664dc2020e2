import type { BlockingLine } from "../../base/threads/blocking-calls.ts";
import { answerBlockingCalls } from "../../base/threads/blocking-calls.ts";
import { Thread } from "../../base/threads/thread.ts";
import type { Batch } from "../../data/batch.ts";
import { packBatch, unpackBatch } from "../../data/pack.ts";
import type { Host } from "./host.ts";
import type { Program } from "./program.ts";
import type { Outcome } from "./results.ts";

export interface ThreadSetup {
  program: Program;
  host: BlockingLine;
}

export interface ScriptThread {
  /** With no batch, it runs the end script. The outcome's columns come back packed. */
  run(batch?: Uint8Array): Omit<Outcome, "columns"> & { packed: Uint8Array };
}

/** Runs scripts on a thread of their own, where they can be stopped at any moment and can wait for the host. */
export function ownThread(program: Program, host: Host, signal: AbortSignal) {
  const setup: ThreadSetup = { program, host: answerBlockingCalls(host) };
  const thread = new Thread<ScriptThread>(
    "script-thread.js",
    {},
    { workerData: setup, transferList: [setup.host.port] },
  );
  const onAbort = () => void thread.end(signal.reason);
  signal.addEventListener("abort", onAbort);
  return {
    async run(batch?: Batch): Promise<Outcome> {
      signal.throwIfAborted();
      const { packed, ...outcome } = await thread.call("run", batch && packBatch(batch));
      return { ...outcome, columns: unpackBatch(packed).columns };
    },
    close(): Promise<void> {
      signal.removeEventListener("abort", onAbort);
      return thread.end();
    },
  };
}
