import type { Flow } from "../../../shared/flow.ts";
import { parts } from "../../base/threads/parts.ts";
import { SpreadTransformation } from "./spread-transformation.ts";
import { flowsBelow } from "../planning/flows-below.ts";
import { openChild } from "../planning/child-flow.ts";
import type { Environment } from "../../sdk/environment/environment.ts";
import type { Commits } from "../../sdk/environment/commits.ts";
import { isCovered } from "../../sdk/environment/commits.ts";
import type { InJob } from "../loads/load.ts";
import type { TransformationOptions } from "../transformations/execution.ts";
import { Transformation } from "../transformations/transformation.ts";
import { fingerprint } from "./checkpoints/fingerprint.ts";
import type { SavedJob } from "./checkpoints/saved-job.ts";
import { ThreadedTransformation } from "./child-thread.ts";
import type { ChildFlow, ChildResult, Figures } from "../../sdk/entry.ts";
import type { Fingerprint, Handover } from "./branch.ts";
import { figuresOf, sumOf } from "./visits.ts";
import type { Visit } from "./walk.ts";
import type { FlowRun, Runnable } from "../transformations/flow-run.ts";
import { runStarter } from "../transformations/flow-run.ts";
import type { CheckpointSlot } from "./checkpoints/storage.ts";
import type { RunInputs } from "../../../shared/run.ts";
import type { OpenedFlow } from "../planning/flow-source.ts";
import type { FileUse } from "../transformations/file-use.ts";
import { tableOfTarget } from "../../connectors/databases/sessions/statement-changes.ts";
import type { Limits } from "./run-entry.ts";
import { describeChildFailure } from "../../../shared/run-words.ts";

/** An entry may run for each of very many rows, so only its latest runs are listed. */
const MOST_LISTED_RUNS = 200;

/** What a job that another flow runs is told. */
export interface Nesting {
  slot: CheckpointSlot;
  /** The number of entries that may be running at the same time. */
  width: number;
  deadline?: number;
  /** In a cluster, any worker may run its transformations. */
  spreads?: boolean;
}

/** The entry that starts a child. */
interface Starter extends Limits {
  visit: Visit;
  environment: Environment;
  slot: CheckpointSlot;
  /** Gets the child's id. */
  runs: string[];
  /** Gets the child's flow, and those that it runs, once it has succeeded. */
  ran: Fingerprint[];
  /** Gets the files of a transformation. A job's entries report their own. */
  files: FileUse;
  /** Set where the entry is a checkpoint. Gets what removes the records of its loads, once that is saved. */
  forget?: (() => Promise<void>)[];
  /** Set there too. Saves the job as it came to the entry, once. */
  saveArrival?: () => Promise<void>;
}

type NestedJob = Runnable & { last: Handover | undefined };
type CreateJob = (flow: Flow, options: TransformationOptions, run: FlowRun, nested: Nesting) => NestedJob;

function inJobOf({ root, path }: Commits, isCheckpoint: boolean): InJob {
  const earlier = root.receipts.get(path);
  return {
    receipt: earlier ?? (isCheckpoint ? crypto.randomUUID() : undefined),
    isOfEarlierRun: earlier !== undefined,
    removedFrom: [...root.removedFrom].flatMap(([target, by]) => (by === path ? [] : tableOfTarget(target))),
  };
}

/** The runs that a job's entries start. */
export class ChildRuns {
  setAside = 0;
  readonly #parent: FlowRun;
  readonly #options: TransformationOptions;
  readonly #createJob: CreateJob;
  /** With the entry that started each. */
  readonly #running = new Map<FlowRun, string>();
  /** By entry: the sum of the runs for its rows that have succeeded in its latest visit. */
  readonly #succeeded = new Map<string, { visit: Visit; figures: Figures }>();
  readonly #spreads: boolean;
  #paused = false;

  constructor(parent: FlowRun, options: TransformationOptions, createJob: CreateJob, spreads = false) {
    this.#spreads = spreads;
    this.#parent = parent;
    this.#options = options;
    this.#createJob = createJob;
  }

  setPaused(paused: boolean): void {
    this.#paused = paused;
    for (const child of this.#running.keys()) child[paused ? "pause" : "resume"]();
  }

  figuresOf(entry: string): Figures {
    const running = [...this.#running].flatMap(([child, owner]) => (owner === entry ? child.record.metrics : []));
    return sumOf(figuresOf(running), this.#succeeded.get(entry)?.figures ?? {});
  }

  /** Throws if the child fails. */
  async run(child: ChildFlow, starter: Starter): Promise<ChildResult> {
    const { visit, environment, signal, runs, ran } = starter;
    if (this.#succeeded.get(visit.entry)?.visit !== visit) this.#succeeded.set(visit.entry, { visit, figures: {} });
    const sum = this.#succeeded.get(visit.entry)!;
    const { loaded, inputs } = await openChild(environment, child.file, child);
    let job: NestedJob | undefined;
    const run = await this.#start(loaded, inputs, child, starter, (created) => (job = created));
    runs.push(run.id);
    if (runs.length > MOST_LISTED_RUNS) runs.shift();
    this.#running.set(run, visit.entry);
    if (this.#paused) run.pause();
    const { record, resultFiles, loadRecord } = await run.finished.finally(() => this.#running.delete(run));
    this.setAside += record.setAside;
    if (environment.run) environment.run.unknownCommit ??= record.unknownCommit;
    if (!job) starter.files.add(run.files);
    if (record.state !== "success") {
      signal.throwIfAborted();
      throw new Error(describeChildFailure(record, "it was stopped"));
    }
    if (child.index !== undefined) sum.figures = sumOf(sum.figures, figuresOf(record.metrics));
    const { commits } = run.environment!;
    commits.root.receipts.delete(commits.path);
    if (loadRecord) {
      const { forgetLoad } = await import("../loads/places.ts");
      starter.forget?.push(() => forgetLoad(loadRecord, run.environment!, this.#options.log));
    }
    if (!ran.some(({ file }) => file === loaded.file)) {
      const flows = [loaded, ...(await flowsBelow(loaded.flow, run.environment!))];
      for (const { flow, file } of flows) ran.push(await fingerprint(flow, file));
    }
    if (job) {
      const { success, rows, files, figures } = job.last!;
      return { success, figures, results: { fields: rows.fields, batches: rows.batches, files } };
    }
    const files = [...new Set([...child.results.files, ...resultFiles])];
    return {
      success: true,
      figures: figuresOf(record.metrics),
      results: { ...child.results, ...run.environment!.resultRows, files },
    };
  }

  #start(
    loaded: OpenedFlow,
    inputs: RunInputs,
    { index, atOnce = 1, sameWorker, results, logLevel, logFile }: ChildFlow,
    { visit, environment, signal, deadline, slot: outer, forget, saveArrival }: Starter,
    onJob: (job: NestedJob) => NestedJob,
  ): Promise<FlowRun> {
    const { threads, batchRows, memory } = this.#options;
    const width = visit.width * atOnce;
    const slot: CheckpointSlot = {
      saved: visit.inner(index ?? 0) as SavedJob | undefined,
      save: (job, after) => visit.saveInner(index ?? 0, job, after),
      entryEnded: (ended) => outer.entryEnded(ended),
    };
    // A step that is stuck calculating cannot be signalled, so a time limit can only be enforced by ending its thread.
    const needsThread = deadline !== undefined || (width > 1 && threads !== 1);
    const spreads = parts.start !== undefined && !sameWorker && (atOnce > 1 || this.#spreads);
    return runStarter.get().start(loaded, {
      ...inputs,
      logLevel,
      signal,
      threads,
      batchRows,
      parent: {
        run: this.#parent,
        entry: visit.entry,
        resultRow: index === undefined ? undefined : index + 1,
        environment,
      },
      logFile: logFile && environment.localPath(logFile),
      memory: memory && memory.limit / (loaded.flow.kind === "job" ? 1 : width),
      create: (flow, options, own) => {
        options.environment.previous = results;
        options.environment.commits.name = String(index ?? 0);
        if (flow.kind === "job") return onJob(this.#createJob(flow, options, own, { slot, width, deadline, spreads }));
        // A later run knows these loads by the numbers of their rows, so the rows are saved before the first commits.
        if (index !== undefined && saveArrival)
          options.environment.commits.listeners.push(async (commit) => {
            if (commit.state === "attempted" && commit.effect === "adds" && isCovered(commit)) await saveArrival();
          });
        const told = { ...options, inJob: inJobOf(options.environment.commits, forget !== undefined) };
        if (spreads) return new SpreadTransformation(flow, told);
        return needsThread ? new ThreadedTransformation(flow, told) : new Transformation(flow, told);
      },
    });
  }
}
