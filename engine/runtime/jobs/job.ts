import { setImmediate } from "node:timers/promises";
import type { Flow } from "../../../shared/flow.ts";
import type { EntryVisit, JobStart } from "../../../shared/job.ts";
import type { StepMetrics } from "../../../shared/run.ts";
import { formatDuration } from "../../../shared/run-words.ts";
import { messageOf } from "../../base/errors.ts";
import type { TransformationOptions } from "../transformations/execution.ts";
import { Scheduler } from "../transformations/scheduler.ts";
import { redact } from "../../base/secrets.ts";
import type { Outcome } from "../transformations/transformation.ts";
import { fingerprint } from "./checkpoints/fingerprint.ts";
import { refit } from "./checkpoints/refit.ts";
import { restoreStrands, saveStrands, skippedEntries } from "./checkpoints/saved-job.ts";
import { EntryEnvironment, restoreVariables, storableVariables } from "./checkpoints/variables.ts";
import type { Nesting } from "./child-runs.ts";
import { ChildRuns } from "./child-runs.ts";
import { analyseGraph, JobGraph } from "./job-graph.ts";
import { notImportedBelow } from "./not-imported.ts";
import { runEntry } from "./run-entry.ts";
import type { Fingerprint, Handover, Strand } from "./strand.ts";
import { newStrand } from "./strand.ts";
import { Visits } from "./visits.ts";
import type { Visit, Visited } from "./walk.ts";
import { walk } from "./walk.ts";
import type { AttemptLog, CheckpointStorage, Keeper, RootCheckpoint } from "./checkpoints/storage.ts";
import type { FlowRun, Runnable } from "../transformations/flow-run.ts";
import { openScope } from "../../sdk/environment/run-scope.ts";
import { SharedThings } from "../transformations/shared-things.ts";

export interface JobOptions extends JobStart {
  /** The run that the job is, which the runs of its entries belong to. */
  run: FlowRun;
  /** For a job that no other flow runs. */
  storage?: CheckpointStorage;
  nested?: Nesting;
}

/** One run of a job. It starts with `run`, and can be watched, paused between entries and stopped meanwhile. */
export class Job implements Runnable {
  /** What the last entry left. */
  last: Handover | undefined;
  readonly #flow: Flow;
  readonly #options: TransformationOptions;
  readonly #job: JobOptions;
  readonly #abort = new AbortController();
  readonly #scheduler = new Scheduler(1, this.#abort.signal);
  readonly #visits = new Visits();
  readonly #children: ChildRuns;
  readonly #prints = new Map<string, Fingerprint>();
  /** The errors of entries that have no hop for them, though a Join after them may have one. */
  readonly #untaken = new Map<string, string>();
  /** The errors of entries whose commits may have gone through. They never run again, and the job fails. */
  readonly #unknown = new Map<string, string>();
  #keeper: Keeper = { saved: undefined, save() {} };
  #attemptLog: AttemptLog | undefined;
  #lastCheckpoint: string[] | undefined;
  #serial = 0;
  #error: Outcome["error"];

  constructor(flow: Flow, options: TransformationOptions, job: JobOptions) {
    this.#flow = flow;
    this.#options = options;
    this.#job = job;
    this.#children = new ChildRuns(
      job.run,
      options,
      (child, given, run, nested) => new Job(child, given, { run, nested }),
    );
  }

  get visits(): EntryVisit[] {
    return this.#visits.list;
  }

  metrics(): StepMetrics[] {
    return this.#visits.metrics((entry) => this.#children.figuresOf(entry));
  }

  pause(): void {
    this.#scheduler.pause();
    this.#children.setPaused(true);
  }

  resume(): void {
    this.#scheduler.resume();
    this.#children.setPaused(false);
  }

  stop(): void {
    this.#abort.abort();
  }

  /** Never throws: what goes wrong is in the log and the outcome. */
  async run(): Promise<Outcome> {
    const { environment, signal } = this.#options;
    const { nested, fromEntry, storage } = this.#job;
    const stop = () => this.stop();
    signal?.addEventListener("abort", stop);
    if (signal?.aborted) stop();
    const { log } = this.#options;
    const shared = new SharedThings();
    const scope = openScope(environment, { log, signal: this.#abort.signal, shared, writes: () => [] });
    let root: RootCheckpoint | undefined;
    let started = false;
    let completed = false;
    try {
      const graph = await JobGraph.of(this.#flow);
      if (fromEntry !== undefined) graph.entry(fromEntry);
      if (await this.#isSound(graph)) {
        root = fromEntry === undefined ? storage?.open(this.#flow, environment) : undefined;
        if (root) await this.#takeCheckpoint(root);
        this.#keeper = root ?? nested?.keeper ?? this.#keeper;
        started = true;
        completed = await this.#walk(graph);
      }
      root?.close(completed, scope.unknownCommit);
    } catch (error) {
      completed = false;
      if (!this.#abort.signal.aborted) this.#fail(redact(messageOf(error)));
      root?.close(false, scope.unknownCommit);
    }
    await shared.close(log);
    environment.ownRun = undefined;
    signal?.removeEventListener("abort", stop);
    const outcome: Outcome = {
      status: completed ? "success" : this.#error ? "failure" : "stopped",
      ...{ started, committed: started, error: this.#error },
      unknownCommit: scope.unknownCommit,
      setAside: this.#children.setAside,
      resultFiles: this.last?.files ?? [],
    };
    await this.#attemptLog?.end(outcome);
    return outcome;
  }

  #fail(message: string, step?: string): void {
    this.#error ??= { step, message };
    (step === undefined ? this.#options.log : this.#options.log.forStep(step)).error(message);
  }

  async #isSound(graph: JobGraph): Promise<boolean> {
    const { environment, log } = this.#options;
    const { fromEntry, nested } = this.#job;
    const { problems } = analyseGraph(graph, environment, fromEntry);
    if (!nested) problems.push(...(await notImportedBelow(graph, environment, fromEntry)));
    for (const { severity, step, message } of problems) {
      if (severity === "error") this.#fail(message, step);
      else log.forStep(step!).warn(`It will fail if it runs: ${message}`);
    }
    return this.#error === undefined;
  }

  async #takeCheckpoint(keeper: RootCheckpoint): Promise<void> {
    const { environment, log } = this.#options;
    this.#attemptLog = await this.#job.storage?.openAttemptLog(this.#flow, environment, log);
    await keeper.begin(this.#job.run.id, this.#job, log);
    await this.#attemptLog?.begin(this.#job.run.id, keeper);
  }

  async #firstStrand(graph: JobGraph): Promise<Strand> {
    const { environment } = this.#options;
    const { previous, data } = environment;
    const { saved } = this.#keeper;
    const { fields, batches, files } = previous;
    const handover: Handover = { success: true, rows: { fields, batches, serial: 0 }, files, figures: {} };
    if (!saved) return newStrand({ handover, taken: [], only: this.#job.fromEntry ?? graph.starts[0] }, 1);
    const strand = restoreStrands(saved);
    refit(strand, graph);
    this.#serial = saved.serial;
    for (const entry of skippedEntries(saved, data.file)) this.#visits.begin(entry, 1, "skipped");
    await restoreVariables(saved.variables, environment, async (entry) => {
      if (!graph.entries.get(entry)?.definition?.repeatable) return [];
      const again = await this.#visit(graph, { entry, handover, width: 1, inner() {}, saveInner() {} });
      if (again.failed) throw new Error(`"${entry}" could not set its passwords again: ${again.handover.error}`);
      return again.variables;
    });
    return strand;
  }

  /** Returns whether the job succeeded. */
  async #walk(graph: JobGraph): Promise<boolean> {
    const { log } = this.#options;
    const { nested } = this.#job;
    const root = await this.#firstStrand(graph);
    const save = (after: string[]) => this.#save(root, after);
    await walk(
      root,
      { graph, log, save, visit: (visit) => this.#visit(graph, visit), serial: () => ++this.#serial },
      nested?.width,
    );
    this.#abort.signal.throwIfAborted();
    this.last = root.state.last;

    for (const [entry, message] of this.#unknown) {
      this.#error = { step: entry, message };
      log.error(`The outcome of "${entry}" is unknown`);
      return false;
    }
    const [unhandled] = root.state.failed;
    if (unhandled) {
      const from = unhandled.only!;
      const [entry, message] = [...this.#untaken].find(([name]) => graph.leadsTo(from, name)) ?? [from, "It failed"];
      this.#error = { step: entry, message };
      log.error(`"${entry}" failed, and no hop takes its failure`);
      return false;
    }
    // The job above may fail later and resume from here, and must then not run this one's last entries again.
    if (nested && (this.#lastCheckpoint || this.#keeper.saved)) {
      root.durable = { state: root.state };
      save(this.#lastCheckpoint ?? []);
    }
    return true;
  }

  #save(root: Strand, after: string[]): void {
    try {
      const { variables, ...strands } = saveStrands(root);
      this.#keeper.save(
        {
          ...strands,
          serial: this.#serial,
          variables: storableVariables(variables, this.#flow, this.#options.environment),
        },
        after,
      );
    } catch (error) {
      this.#fail(`Could not save the checkpoint: ${messageOf(error)}`, after[0]);
      this.stop();
      throw error;
    }
    this.#lastCheckpoint = after;
    this.#attemptLog?.checkpoint(after);
  }

  async #visit(graph: JobGraph, visit: Visit): Promise<Visited> {
    const { entry } = visit;
    if (this.#unknown.has(entry)) {
      this.#fail("It is not run again, as its outcome is unknown", entry);
      this.stop();
    }
    const log = this.#options.log.forStep(entry);
    const serial = () => ++this.#serial;
    const environment = new EntryEnvironment(this.#options.environment, entry, serial);
    if (!this.#prints.has(entry)) this.#prints.set(entry, await fingerprint(this.#flow, environment.data.file, entry));
    // Even a loop of entries that take no time must hear Stop.
    await setImmediate();
    await this.#scheduler.breathe(entry);
    const ran = [this.#prints.get(entry)!];
    let abortedWith: string | undefined;
    const { handover, record } = await runEntry(graph.entries.get(entry)!, visit, {
      ...{ environment, log, serial, signal: this.#abort.signal },
      abort: (message) => void (abortedWith = redact(message)),
      runFlow: (child, signal, begun) =>
        this.#children.run(child, { visit, environment, signal, runs: begun.runs, ran }),
      begin: (attempt) => {
        log.detailed("Started");
        return this.#visits.begin(entry, attempt);
      },
    });
    this.#visits.end(record, handover.figures);
    if (abortedWith !== undefined) {
      Object.assign(record, { state: "failure", error: abortedWith });
      this.#fail(abortedWith, entry);
      this.stop();
      this.#abort.signal.throwIfAborted();
    }
    const failed = record.state === "failure";
    if (failed && environment.run?.unknownCommit) this.#unknown.set(entry, record.error!);
    if (failed && graph.next(entry, false).length === 0) this.#untaken.set(entry, record.error!);
    record.checkpoint = handover.success && graph.entry(entry).checkpoint;
    const ending = `${handover.success ? "Succeeded" : "Answered no"} after ${formatDuration(record.elapsed)}`;
    return {
      ...{ handover, failed, fingerprints: failed ? [] : ran },
      variables: [...environment.own.values()],
      announce() {
        if (!failed) log.basic(record.checkpoint ? `${ending}. Checkpoint saved` : ending);
      },
    };
  }
}
