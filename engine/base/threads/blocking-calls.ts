// Calls from a thread that cannot await, as a script cannot. It sleeps until the other side has answered.
import type { MessagePort } from "node:worker_threads";
import { MessageChannel, receiveMessageOnPort } from "node:worker_threads";
import { messageOf } from "../errors.ts";

/** Given to the thread, with its port in the transfer list. */
export interface BlockingLine {
  port: MessagePort;
  answered: Int32Array;
}

interface Answer {
  result?: unknown;
  error?: string;
}

/** Answers with `functions` until the thread at the other end of the line has ended. */
export function answerBlockingCalls(functions: object): BlockingLine {
  const { port1: ours, port2: port } = new MessageChannel();
  const answered = new Int32Array(new SharedArrayBuffer(4));
  ours.on("message", async ([name, values]: [string, unknown[]]) => {
    try {
      ours.postMessage({
        result: await Reflect.apply(Reflect.get(functions, name), functions, values),
      } satisfies Answer);
    } catch (error) {
      ours.postMessage({ error: messageOf(error) } satisfies Answer);
    }
    Atomics.store(answered, 0, 1);
    Atomics.notify(answered, 0);
  });
  return { port, answered };
}

export function callBlocking({ port, answered }: BlockingLine, name: string, values: unknown[]): unknown {
  Atomics.store(answered, 0, 0);
  port.postMessage([name, values]);
  Atomics.wait(answered, 0, 0);
  const { result, error }: Answer = receiveMessageOnPort(port)!.message;
  if (error !== undefined) throw new Error(error);
  return result;
}
