import { workerData } from "node:worker_threads";
import { callBlocking } from "../../base/threads/blocking-calls.ts";
import { serveParent } from "../../base/threads/thread.ts";
import type { WaitingHost } from "../../compute/script/host.ts";
import { scriptLanguages } from "../../compute/script/language.ts";
import type { ScriptThread, ThreadSetup } from "../../compute/script/own-thread.ts";
import { Session } from "../../compute/script/session.ts";
import { Batch } from "../../data/batch.ts";
import { packBatch, unpackBatch } from "../../data/pack.ts";
import { provideKettleRules } from "../../kettle/set-up.ts";

const { program, host: line }: ThreadSetup = workerData;
provideKettleRules();
const language = await scriptLanguages.get().load(program.dialect);

/** Scripts often read a variable for each row, so answers are kept until the batch ends or one is set. */
const variables = new Map<string, unknown>();

const host = new Proxy({} as WaitingHost, {
  get:
    (_, call: keyof WaitingHost) =>
    (...given: unknown[]) => {
      if (call === "setVariable") variables.clear();
      if (call !== "variable" && call !== "fill") return callBlocking(line, call, given);
      const key = `${call} ${String(given[0])}`;
      if (!variables.has(key)) variables.set(key, callBlocking(line, call, given));
      return variables.get(key);
    },
});

let session: Session | undefined;

serveParent({
  run(packed) {
    variables.clear();
    session ??= new Session(program, host, language);
    const batch = packed && unpackBatch(packed);
    const { columns, ...outcome } = batch ? session.process(batch.columns, batch.length) : session.finish();
    return { ...outcome, packed: packBatch(Batch.of(columns, new Float64Array(outcome.rows.length))) };
  },
} satisfies ScriptThread);
