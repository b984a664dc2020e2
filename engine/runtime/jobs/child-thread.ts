import type { Flow } from "../../../shared/flow.ts";
import type { StepMetrics } from "../../../shared/run.ts";
import { packBatch, unpackBatch } from "../../data/pack.ts";
import { messageOf } from "../../base/errors.ts";
import type { TransformationOptions } from "../transformations/execution.ts";
import { keepSecret, knownSecrets } from "../../base/secrets.ts";
import { Sources } from "../transformations/sources.ts";
import type { Outcome } from "../transformations/transformation.ts";
import type { ChildThread, ChildThreadParent } from "./child-protocol.ts";
import { lendThread } from "./spare-threads.ts";
import type { Runnable } from "../transformations/flow-run.ts";
import type { Part } from "../../base/threads/parts.ts";
import { describeChanges, isCovered } from "../../sdk/environment/commits.ts";
import { describeCutOff } from "../../../shared/run-words.ts";

/** After Stop, a thread is ended once it has been silent this long, as it is then stuck calculating. */
const SILENT_MILLISECONDS = 1500;
/** One that still reports is rolling back or waiting for a server, and has this long. */
const STOP_MILLISECONDS = 10_000;
const CHECK_MILLISECONDS = 250;

type Command = Parameters<ChildThread["command"]>[0];

/** A transformation on a thread of its own. Parallel branches then use several cores, and one that is stuck can be ended. */
export class ThreadedTransformation implements Runnable {
  readonly sources = new Sources();
  readonly #flow: Flow;
  readonly #options: TransformationOptions;
  readonly #lend: typeof lendThread;
  #place: Part<ChildThread>;
  #metrics: StepMetrics[] = [];
  /** Undefined while the thread is still starting. */
  #lastHeard: number | undefined;
  #hasEnded = false;
  #stopping: NodeJS.Timeout | undefined;

  constructor(flow: Flow, options: TransformationOptions, lend = lendThread) {
    this.#flow = flow;
    this.#options = options;
    this.#lend = lend;
    this.#place = lend(this.#listener());
  }

  /** Whether it has begun to report. */
  protected get isHeard(): boolean {
    return this.#lastHeard !== undefined;
  }

  protected end(): Promise<void> {
    return this.#place.end();
  }

  metrics(): StepMetrics[] {
    return this.#metrics;
  }

  pause(): void {
    this.#command("pause");
  }

  resume(): void {
    this.#command("resume");
  }

  stop(): void {
    if (this.#hasEnded || this.#stopping) return;
    this.#command("stop");
    const askedAt = Date.now();
    this.#stopping = setInterval(() => {
      const isSilent = this.#lastHeard && Date.now() - Math.max(askedAt, this.#lastHeard) > SILENT_MILLISECONDS;
      if (isSilent || Date.now() - askedAt > STOP_MILLISECONDS) void this.#place.end();
    }, CHECK_MILLISECONDS);
  }

  async run(): Promise<Outcome> {
    let outcome: Outcome | undefined;
    try {
      outcome = await this.#runSomewhere();
      return outcome;
    } catch (error) {
      return this.#cutOff(error);
    } finally {
      clearInterval(this.#stopping);
      this.#hasEnded = true;
      if (outcome?.status === "success") this.#place.release();
      else await this.#place.end();
    }
  }

  /** Whether it starts again in another place, now that `cause` has ended it. */
  protected mayTryAgain(_cause: unknown): boolean {
    return false;
  }

  async #runSomewhere(): Promise<Outcome> {
    try {
      return await this.#runOnThread();
    } catch (error) {
      if (!this.mayTryAgain(error)) throw error;
      this.#place = this.#lend(this.#listener());
      return this.#runSomewhere();
    }
  }

  async #runOnThread(): Promise<Outcome> {
    const { environment, log, threads, batchRows, memory, signal, inJob } = this.#options;
    const { fields, batches, files } = environment.previous;
    const running = this.#place.call("run", {
      run: this.#options.owner!.id,
      flow: this.#flow,
      environment: environment.data,
      previous: { fields, files, packed: batches.map(packBatch) },
      threads,
      batchRows,
      inJob,
      memory: memory?.limit,
      secrets: knownSecrets(),
      logLevel: log.level,
    });
    if (signal?.aborted) this.stop();
    const { outcome, rows, assigned, secrets, sources, touches } = await running;
    Object.assign(environment.touches, touches);
    secrets.forEach(keepSecret);
    for (const source of sources) this.sources.base(source);
    for (const [name, { value, scope }] of assigned) environment.set(name, value, scope);
    environment.resultRows = rows && { fields: rows.fields, batches: rows.packed.map(unpackBatch) };
    return outcome;
  }

  /** The outcome of a run whose thread has died, or has been ended. */
  #cutOff(cause: unknown): Outcome {
    const { log, environment } = this.#options;
    const kept = describeChanges(environment.commits.kept);
    const unknownCommit = describeChanges(environment.commits.inDoubt.filter((commit) => !isCovered(commit)));
    const error = this.#stopping ? undefined : { message: messageOf(cause) };
    if (error) log.error(error.message);
    else log.warn(`It did not stop when asked, so its thread was ended. ${describeCutOff({ kept, unknownCommit })}`);
    this.#metrics = this.#metrics.map((copy) => (copy.state === "running" ? { ...copy, state: "stopped" } : copy));
    return {
      status: error ? "failure" : "stopped",
      error,
      started: true,
      setAside: 0,
      committed: (kept ?? unknownCommit) !== undefined,
      unknownCommit,
      resultFiles: [],
    };
  }

  #command(name: Command): void {
    if (!this.#hasEnded) this.#place.call("command", name).catch(() => {});
  }

  #listener(): ChildThreadParent {
    const options = this.#options;
    return {
      log: (line) => options.log.sink(line),
      metrics: (latest) => {
        this.#metrics = latest;
        this.#lastHeard = Date.now();
      },
      childRejected: (rows, fate) => options.owner?.childRejected(rows, fate),
      childEnded: (record, files) => options.owner?.childEnded(record, files),
      advise: (step, advice) => options.advise?.(step, advice),
      checked: (step, findings) => options.checked?.(step, findings),
      beforeCommit: () => options.beforeCommit?.(),
      beforeEffect: () => options.environment.commits.beforeEffect(),
      noteCommit: (commit) => options.environment.commits.note(commit),
      rejected: async (step, { fields, packed }, failures, fate, sources) => {
        for (const source of sources) this.sources.base(source);
        const rejection = { batch: unpackBatch(packed[0]), failures };
        if (fate === "set-aside") await options.setAside?.(step, rejection, fields);
        else options.failedRows?.(step, rejection, fields, fate);
      },
    };
  }
}
