import type { Flow } from "../../../shared/flow.ts";
import type { EntryVisit, JobStart } from "../../../shared/job.ts";
import type { StepMetrics } from "../../../shared/run.ts";
import { messageOf } from "../../base/errors.ts";
import { redact } from "../../base/secrets.ts";
import type { TransformationOptions } from "../transformations/execution.ts";
import type { FlowRun, Resumed, Runnable } from "../transformations/flow-run.ts";
import { Scheduler } from "../steps/scheduler.ts";
import type { Outcome } from "../transformations/transformation.ts";
import type { Branch, Handover } from "./branch.ts";
import { newBranch } from "./branch.ts";
import { Checkpointer } from "./checkpoints/checkpointer.ts";
import { fitToJob } from "./checkpoints/fit-to-job.ts";
import type { SavedJob } from "./checkpoints/saved-job.ts";
import { restoreBranches, skippedEntries } from "./checkpoints/saved-job.ts";
import type { CheckpointStorage } from "./checkpoints/storage.ts";
import { noCheckpoint } from "./checkpoints/storage.ts";
import { restoreVariables } from "./checkpoints/variables.ts";
import type { Nesting } from "./child-runs.ts";
import { ChildRuns } from "./child-runs.ts";
import { EntryVisitor } from "./entry-visitor.ts";
import { analyseGraph, JobGraph } from "./job-graph.ts";
import { problemsBelow } from "./problems-below.ts";
import { Visits } from "./visits.ts";
import type { Walker } from "./walk.ts";
import { walk } from "./walk.ts";
import { disabledGroupProblems } from "./disabled-groups.ts";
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
  #abort = new AbortController();
  #scheduler = new Scheduler(1, this.#abort.signal);
  readonly #visits = new Visits();
  readonly #children: ChildRuns;
  readonly #checkpointer: Checkpointer;
  #serial = 0;
  /** By its own entries. */
  #setAside = 0;
  #started = false;
  #isPaused = false;
  #isStopped = false;
  #error: Outcome["error"];

  constructor(flow: Flow, options: TransformationOptions, job: JobOptions) {
    this.#flow = flow;
    this.#options = options;
    this.#job = job;
    this.#checkpointer = new Checkpointer(flow, options.environment, job.nested?.slot);
    this.#children = new ChildRuns(
      job.run,
      options,
      (child, given, run, nested) => new Job(child, given, { run, nested }),
      job.nested?.spreads,
    );
  }

  get visits(): EntryVisit[] {
    return this.#visits.list;
  }

  get resumed(): Resumed | undefined {
    return this.#checkpointer.resumed;
  }

  metrics(): StepMetrics[] {
    return this.#visits.metrics((entry) => this.#children.figuresOf(entry));
  }

  pause(): void {
    this.#isPaused = true;
    this.#scheduler.pause();
    this.#children.setPaused(true);
  }

  resume(): void {
    this.#isPaused = false;
    this.#scheduler.resume();
    this.#children.setPaused(false);
  }

  stop(): void {
    this.#isStopped = true;
    this.#abort.abort();
  }

  /** Never throws: what goes wrong is in the log and the outcome. */
  async run(): Promise<Outcome> {
    const { environment, log, signal } = this.#options;
    const stop = () => this.stop();
    signal?.addEventListener("abort", stop);
    if (signal?.aborted) stop();
    const shared = new SharedThings();
    const scope = openScope(environment, { log, signal: this.#abort.signal, shared, writes: () => [] });
    const succeeded = await this.#attempt().catch((error: unknown) => {
      this.#failUnlessEnded(error);
      this.#checkpointer.release(false);
      return false;
    });
    await shared.close(log);
    environment.ownRun = undefined;
    signal?.removeEventListener("abort", stop);
    const outcome: Outcome = {
      status: succeeded ? "success" : this.#error ? "failure" : "stopped",
      started: this.#started,
      committed: this.#started,
      error: this.#error,
      unknownCommit: scope.unknownCommit,
      setAside: this.#setAside + this.#children.setAside,
      resultFiles: this.last?.files ?? [],
    };
    await this.#checkpointer.logEnd(outcome);
    return outcome;
  }

  /** Returns whether the job succeeded. */
  async #attempt(): Promise<boolean> {
    const { run, fromEntry, storage } = this.#job;
    const graph = await JobGraph.of(this.#flow);
    if (fromEntry !== undefined) graph.entry(fromEntry);
    if (!(await this.#check(graph))) return false;
    if (storage) await this.#checkpointer.take(storage, run.id, this.#job, this.#options.log);
    this.#started = true;
    const succeeded = await this.#walk(graph).catch((error: unknown) => {
      this.#failUnlessEnded(error);
      return false;
    });
    if (!succeeded) await this.#handleFailure(graph);
    this.#checkpointer.release(succeeded);
    return succeeded;
  }

  #fail(message: string, step?: string): void {
    this.#error ??= { step, message };
    (step === undefined ? this.#options.log : this.#options.log.forStep(step)).error(message);
  }

  #failUnlessEnded(error: unknown): void {
    if (!this.#abort.signal.aborted) this.#fail(redact(messageOf(error)));
  }

  #failAndStop(message: string, step: string): void {
    this.#fail(message, step);
    this.#abort.abort();
  }

  /** Runs the failure handler while the job still holds its lock. The job's error and checkpoint stay as they are. */
  async #handleFailure(graph: JobGraph): Promise<void> {
    const { environment, log } = this.#options;
    const { fromEntry, nested } = this.#job;
    const [handler] = graph.handlers;
    if (handler === undefined || handler === fromEntry || !this.#error || this.#isStopped) return;
    // An Abort entry has used up the job's signal.
    this.#abort = new AbortController();
    this.#scheduler = new Scheduler(1, this.#abort.signal);
    if (this.#isPaused) this.#scheduler.pause();
    environment.ownRun!.signal = this.#abort.signal;
    // A row that the handler adds to a table of errors must not hold up the next run.
    environment.commits.isRepeatable = true;

    const visitor = this.#visitorOf(graph, noCheckpoint);
    const handover = { ...this.#firstHandover(), entry: this.#error.step, error: this.#error.message };
    const root = newBranch({ handover, taken: [], only: handler }, this.#serial + 1);
    await walk(root, { ...this.#walkerOf(graph, visitor, root), save() {} }, nested?.width);
    for (const entry of visitor.unhandled.keys()) log.error(`The failure handler failed too, at "${entry}"`);
  }

  /** Logs the job's problems, and returns whether it may run. */
  async #check(graph: JobGraph): Promise<boolean> {
    const { environment, log } = this.#options;
    const { fromEntry, nested } = this.#job;
    const { steps, problems } = analyseGraph(graph, environment, fromEntry);
    if (!nested) problems.push(...(await problemsBelow(graph, environment, fromEntry)));
    for (const { severity, step, message } of problems) {
      if (severity === "error") this.#fail(message, step);
      else log.forStep(step!).warn(`It will fail if it runs: ${message}`);
    }
    for (const { severity, step, message } of disabledGroupProblems(this.#flow, (name) => steps[name].active)) {
      if (severity === "error") this.#fail(message, step);
      else log.forStep(step!).warn(message);
    }
    return this.#error === undefined;
  }

  #visitorOf(graph: JobGraph, slot = this.#checkpointer.slot): EntryVisitor {
    return new EntryVisitor({
      flow: this.#flow,
      runId: this.#job.run.id,
      graph,
      environment: this.#options.environment,
      log: this.#options.log,
      signal: this.#abort.signal,
      deadline: this.#job.nested?.deadline,
      visits: this.#visits,
      children: this.#children,
      slot,
      serial: () => ++this.#serial,
      beforeEntry: (entry) => this.#scheduler.breathe(entry),
      reject: async (name, rows, fate) => {
        if (fate !== "set-aside") return this.#options.failedRows?.(name, rows, rows.fields, fate);
        await this.#options.setAside?.(name, rows, rows.fields);
        this.#setAside += rows.batch.length;
      },
      checked: (entry, findings) => this.#options.checked?.(entry, findings),
      abort: (message, entry) => this.#failAndStop(message, entry),
    });
  }

  #walkerOf(graph: JobGraph, visitor: EntryVisitor, root: Branch): Walker {
    return {
      graph,
      log: this.#options.log,
      visit: (visit) => visitor.visit(visit),
      save: (after) => this.#save(root, after),
      serial: () => ++this.#serial,
    };
  }

  /** What the first entry is given. */
  #firstHandover(): Handover {
    const { fields, batches, files } = this.#options.environment.previous;
    return { success: true, rows: { fields, batches, serial: 0 }, files, figures: {} };
  }

  async #restore(saved: SavedJob, graph: JobGraph, visitor: EntryVisitor): Promise<Branch> {
    const { environment } = this.#options;
    const root = restoreBranches(saved);
    fitToJob(root, graph);
    this.#serial = saved.serial;
    for (const entry of skippedEntries(saved, environment.data.file)) this.#visits.begin(entry, 1, "skipped");
    await restoreVariables(saved.variables, environment, async (entry) => {
      if (!graph.entries.get(entry)?.definition?.repeatable) return [];
      const again = await visitor.visit({
        entry,
        handover: this.#firstHandover(),
        width: 1,
        inner() {},
        saveInner() {},
        saveArrival() {},
      });
      if (again.failed) throw new Error(`"${entry}" could not set its passwords again: ${again.handover.error}`);
      return again.variables;
    });
    return root;
  }

  /** Returns whether the job succeeded. */
  async #walk(graph: JobGraph): Promise<boolean> {
    const { nested, fromEntry = graph.starts[0] } = this.#job;
    const { saved } = this.#checkpointer.slot;
    const visitor = this.#visitorOf(graph);
    const root = saved
      ? await this.#restore(saved, graph, visitor)
      : newBranch({ handover: this.#firstHandover(), taken: [], only: fromEntry }, 1);
    const atStart = root.state.done;
    await walk(root, this.#walkerOf(graph, visitor, root), nested?.width);
    await visitor.forgetLoads();
    this.#abort.signal.throwIfAborted();
    this.last = root.state.last;

    for (const [entry, message] of visitor.unknown) {
      this.#error = { step: entry, message };
      this.#options.log.error(`The outcome of "${entry}" is unknown`);
      return false;
    }
    const [unhandled] = root.state.failed;
    if (unhandled) {
      this.#failForWantOfHop(unhandled.only!, graph, visitor);
      return false;
    }
    // The job above may fail later and resume from here, and must then not run this one's last entries again.
    // If nothing ran, nothing is saved, as that would make an old checkpoint look new.
    const { latest } = this.#checkpointer;
    if (nested && (latest || saved) && root.state.done !== atStart) {
      root.durable = { state: root.state };
      this.#save(root, latest ?? []);
    }
    return true;
  }

  /** `from` is where a later run would try again: the entry that failed, or one before it. */
  #failForWantOfHop(from: string, graph: JobGraph, { unhandled }: EntryVisitor): void {
    const failure = [...unhandled.values()].find((each) => graph.leadsTo(from, each.entry));
    const { entry = from, error: message = "It failed", fixes } = failure ?? {};
    this.#error = { step: entry, message, ...(fixes && { fixes }) };
    this.#options.log.error(`"${entry}" failed, and no hop takes its failure`);
  }

  #save(root: Branch, after: string[]): void {
    try {
      this.#checkpointer.save(root, this.#serial, after);
    } catch (error) {
      this.#failAndStop(`Could not save the checkpoint: ${messageOf(error)}`, after[0]);
      throw error;
    }
  }
}
