import { parentPort, receiveMessageOnPort, workerData } from "node:worker_threads";
import { scriptLanguages } from "../../compute/script/language.ts";
import { Batch } from "../../data/batch.ts";
import { packBatch, unpackBatch } from "../../data/pack.ts";
import { messageOf } from "../../base/errors.ts";
import type { WaitingHost } from "../../compute/script/host.ts";
import type { HostAnswer, ThreadMessage, ThreadSetup } from "../../compute/script/own-thread.ts";
import { Session } from "../../compute/script/session.ts";
import { provideKettleRules } from "../../kettle/set-up.ts";

const { program, answers, answered }: ThreadSetup = workerData;
provideKettleRules();
const language = await scriptLanguages.get().load(program.dialect);
const send = (message: ThreadMessage) => parentPort!.postMessage(message);

function ask(call: keyof WaitingHost, given: unknown[]): unknown {
  Atomics.store(answered, 0, 0);
  send({ call, given });
  Atomics.wait(answered, 0, 0);
  const { result, error }: HostAnswer = receiveMessageOnPort(answers)!.message;
  if (error !== undefined) throw new Error(error);
  return result;
}

/** Scripts often read a variable for each row, so answers are kept until the batch ends or one is set. */
const variables = new Map<unknown, unknown>();

const host = new Proxy({} as WaitingHost, {
  get:
    (_, call: keyof WaitingHost) =>
    (...given: unknown[]) => {
      if (call === "setVariable") variables.clear();
      if (call !== "variable") return ask(call, given);
      if (!variables.has(given[0])) variables.set(given[0], ask(call, given));
      return variables.get(given[0]);
    },
});

let session: Session | undefined;

parentPort!.on("message", (packed: Uint8Array | undefined) => {
  try {
    variables.clear();
    session ??= new Session(program, host, language);
    const batch = packed && unpackBatch(packed);
    const { columns, ...outcome } = batch ? session.process(batch.columns, batch.length) : session.finish();
    send({ outcome, packed: packBatch(Batch.of(columns, new Float64Array(outcome.rows.length))) });
  } catch (error) {
    send({ error: messageOf(error) });
  }
});
