import type { Flow } from "../../../shared/flow.ts";
import type { StepMetrics } from "../../../shared/run.ts";
import { packBatch, unpackBatch } from "../../data/pack.ts";
import { messageOf } from "../../base/errors.ts";
import type { TransformationOptions } from "../transformations/execution.ts";
import { keepSecret, knownSecrets } from "../../base/secrets.ts";
import { Sources } from "../transformations/sources.ts";
import type { Outcome } from "../transformations/transformation.ts";
import type { ChildThread, ChildThreadParent } from "./child-protocol.ts";
import { giveBack, takeThread } from "./spare-threads.ts";
import type { Runnable } from "../transformations/flow-run.ts";

/** A thread that does not answer Stop within this time is ended. */
const STOP_MILLISECONDS = 5000;

/** A transformation on a thread of its own, so that those of a job's parallel branches use several cores. */
export function onOwnThread(flow: Flow, options: TransformationOptions): Runnable {
  const { environment, log, threads, batchRows, memory } = options;
  const sources = new Sources();
  let metrics: StepMetrics[] = [];
  const parent: ChildThreadParent = {
    log: (line) => log.sink(line),
    metrics: (latest) => void (metrics = latest),
    advise: (step, advice) => options.advise?.(step, advice),
    beforeCommit: () => options.beforeCommit?.(),
    async rejected(step, { fields, packed }, failures, fate, list) {
      for (const source of list) sources.base(source);
      const rejection = { batch: unpackBatch(packed[0]), failures };
      if (fate === "set-aside") await options.setAside?.(step, rejection, fields);
      else options.failedRows?.(step, rejection, fields, fate);
    },
  };
  const thread = takeThread(parent);
  const died = new Promise<never>((_, reject) => (thread.onDeath = reject));
  let hasEnded = false;
  const command = (name: Parameters<ChildThread["command"]>[0]) => {
    if (!hasEnded) thread.calls.command(name).catch(() => {});
  };
  let stopping: NodeJS.Timeout | undefined;

  async function run(): Promise<Outcome> {
    const { fields, batches, files } = environment.previous;
    const previous = { fields, files, packed: batches.map(packBatch) };
    const task = { flow, environment: environment.data, previous, threads, batchRows, memory: memory?.limit };
    const running = thread.calls.run({ ...task, secrets: knownSecrets(), logLevel: log.level });
    if (options.signal?.aborted) command("stop");
    let isSound = false;
    try {
      const { outcome, rows, assigned, secrets } = await Promise.race([running, died]);
      secrets.forEach(keepSecret);
      for (const [name, { value, scope }] of assigned) environment.set(name, value, scope);
      environment.resultRows = rows && { fields: rows.fields, batches: rows.packed.map(unpackBatch) };
      isSound = outcome.status === "success";
      return outcome;
    } catch (thrown) {
      const error = stopping ? undefined : { message: messageOf(thrown) };
      if (error) log.error(error.message);
      return {
        status: error ? "failure" : "stopped",
        error,
        started: true,
        setAside: 0,
        committed: false,
        resultFiles: [],
      };
    } finally {
      clearTimeout(stopping);
      hasEnded = true;
      thread.onDeath = undefined;
      if (isSound) giveBack(thread);
      else await thread.worker.terminate();
    }
  }

  return {
    sources,
    run,
    metrics: () => metrics,
    pause: () => command("pause"),
    resume: () => command("resume"),
    stop() {
      if (hasEnded) return;
      command("stop");
      stopping ??= setTimeout(() => void thread.worker.terminate(), STOP_MILLISECONDS).unref();
    },
  };
}
