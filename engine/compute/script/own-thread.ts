import type { MessagePort } from "node:worker_threads";
import { MessageChannel, Worker } from "node:worker_threads";
import { builtFile } from "../../base/built-file.ts";
import type { Batch } from "../../data/batch.ts";
import { packBatch, unpackBatch } from "../../data/pack.ts";
import { errorCode, messageOf } from "../../base/errors.ts";
import type { Host } from "./host.ts";
import type { Program } from "./program.ts";
import type { Outcome } from "./results.ts";

export interface ThreadSetup {
  program: Program;
  /** The thread sleeps on `answered`, and then takes its answer from this port. */
  answers: MessagePort;
  answered: Int32Array;
}

export type HostAnswer = { result?: unknown; error?: string };

export type ThreadMessage =
  | { call: keyof Host; given: unknown[] }
  | { outcome: Omit<Outcome, "columns">; packed: Uint8Array }
  | { error: string };

/** Runs scripts on a thread of their own, where they can be stopped at any moment and can wait for the host. */
export function ownThread(program: Program, host: Host, signal: AbortSignal) {
  const { port1: answering, port2: answers } = new MessageChannel();
  const answered = new Int32Array(new SharedArrayBuffer(4));
  const setup: ThreadSetup = { program, answers, answered };
  const worker = new Worker(builtFile("script-thread.js"), {
    workerData: setup,
    transferList: [answers],
    execArgv: [],
  });
  let waiting: { resolve(outcome: Outcome): void; reject(error: unknown): void } | undefined;
  let failure: unknown;
  const fail = (error: unknown) => waiting?.reject((failure ??= error)) ?? (failure ??= error);
  const onAbort = () => fail(signal.reason);

  async function answer(call: keyof Host, given: unknown[]): Promise<void> {
    try {
      answering.postMessage({ result: await Reflect.apply(host[call], host, given) } satisfies HostAnswer);
    } catch (error) {
      answering.postMessage({ error: messageOf(error) } satisfies HostAnswer);
    }
    Atomics.store(answered, 0, 1);
    Atomics.notify(answered, 0);
  }

  signal.addEventListener("abort", onAbort);
  worker.on("error", (error) =>
    fail(errorCode(error) === "ERR_WORKER_OUT_OF_MEMORY" ? new Error("The script ran out of memory") : error),
  );
  worker.on("message", (message: ThreadMessage) => {
    if ("call" in message) void answer(message.call, message.given);
    else if ("error" in message) fail(new Error(message.error));
    else waiting?.resolve({ ...message.outcome, columns: unpackBatch(message.packed).columns });
  });
  return {
    /** With no batch, it runs the end script. */
    run: (batch?: Batch) =>
      new Promise<Outcome>((resolve, reject) => {
        signal.throwIfAborted();
        if (failure) throw failure;
        waiting = { resolve, reject };
        worker.postMessage(batch && packBatch(batch));
      }),
    async close(): Promise<void> {
      signal.removeEventListener("abort", onAbort);
      await worker.terminate();
      answering.close();
    },
  };
}
