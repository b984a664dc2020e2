import { setImmediate } from "node:timers/promises";
import type { Flow } from "../../../shared/flow.ts";
import type { EntryVisit } from "../../../shared/job.ts";
import { formatDuration } from "../../../shared/run-words.ts";
import type { Logger } from "../../base/logger.ts";
import { redact } from "../../base/secrets.ts";
import type { EntryContext } from "../../sdk/entry.ts";
import type { Environment } from "../../sdk/environment/environment.ts";
import type { Fingerprint } from "./branch.ts";
import { fingerprint } from "./checkpoints/fingerprint.ts";
import type { CheckpointSlot } from "./checkpoints/storage.ts";
import { EntryEnvironment } from "./checkpoints/variables.ts";
import type { ChildRuns } from "./child-runs.ts";
import { FileUse } from "../transformations/file-use.ts";
import type { JobGraph } from "./job-graph.ts";
import { runEntry } from "./run-entry.ts";
import type { Visits } from "./visits.ts";
import type { Visit, Visited } from "./walk.ts";
import { placeKey, preciseTime } from "../../sdk/environment/commits.ts";
import { EntryWork } from "./entry-work.ts";

const UNEXPECTED_NO =
  "It answered no, and no hop takes that answer. Add a failure hop, or let a no end its branch (onNo: end-branch)";

type Forget = () => Promise<void>;

/** What the flows that an entry runs add to. */
interface Gathered {
  ran: Fingerprint[];
  files: FileUse;
  forget?: Forget[];
  saveArrival?: () => Promise<void>;
}

/** The job that the entries run in. */
export interface VisitedJob {
  flow: Flow;
  runId: string;
  graph: JobGraph;
  environment: Environment;
  log: Logger;
  signal: AbortSignal;
  /** When the time of the entry that runs this job is up. */
  deadline: number | undefined;
  visits: Visits;
  children: ChildRuns;
  slot: CheckpointSlot;
  serial(): number;
  /** Waits while the job is paused. */
  beforeEntry(entry: string): Promise<void> | void;
  reject(name: string, ...rows: Parameters<EntryContext["reject"]>): Promise<void>;
  checked(entry: string, ...findings: Parameters<EntryContext["checked"]>): void;
  /** Ends the whole job as failed. */
  abort(message: string, entry: string): void;
}

/** Runs a job's entries as its walk comes to them, and notes how each ended. */
export class EntryVisitor {
  /** The entries that failed and have no hop for that, though a Join after them may have one. */
  readonly unhandled = new Map<string, EntryVisit>();
  /** The errors of entries whose commits may have gone through. They never run again, and the job fails. */
  readonly unknown = new Map<string, string>();
  readonly #job: VisitedJob;
  readonly #fingerprints = new Map<string, Fingerprint>();
  /** For entries that failed after a commit, why no hop may lead to them again. */
  readonly #halfDone = new Map<string, string>();
  #toForget: Forget[] = [];

  constructor(job: VisitedJob) {
    this.#job = job;
  }

  /** Throws if the job is stopped or aborted. */
  async visit(visit: Visit): Promise<Visited> {
    const { flow, graph, slot } = this.#job;
    const { entry } = visit;
    if (this.unknown.has(entry)) this.#job.abort("It is not run again, as its outcome is unknown", entry);
    if (this.#halfDone.has(entry)) this.#job.abort(`It is not run again, as ${this.#halfDone.get(entry)}`, entry);
    const environment = new EntryEnvironment(this.#job.environment, entry, this.#job.serial);
    environment.commits.isRepeatable = graph.entry(entry).retry?.afterCommit ?? false;
    const work = new EntryWork(visit, environment);
    const ran = [await this.#fingerprintOf(entry)];
    // Even a loop of entries that take no time must hear Stop.
    await setImmediate();
    await this.#job.beforeEntry(entry);

    const files = new FileUse();
    await files.addNamed({ kind: flow.kind, steps: [graph.entry(entry)] }, environment);
    const forget: Forget[] | undefined = graph.entry(entry).checkpoint ? [] : undefined;
    let arrival: Promise<void> | undefined;
    const saveArrival = forget && (() => (arrival ??= this.#saveArrival(visit)));
    const { handover, record } = await this.#run(visit, environment, { ran, files, forget, saveArrival }, work);
    files.tell(environment.readFiles);
    const failed = this.#judge(record);
    const objection = failed && environment.commits.all.length > 0 && work.objectionToNewVisit();
    if (objection) this.#halfDone.set(entry, objection);
    record.checkpoint = handover.success && graph.entry(entry).checkpoint;
    await slot.entryEnded({ file: environment.data.file, entry, failed, isCheckpoint: record.checkpoint, files });
    return {
      handover,
      failed,
      fingerprints: failed ? [] : ran,
      variables: [...environment.own.values()],
      finished: environment.commits.hasActed ? { [placeKey(entry)]: preciseTime() } : {},
      announce: () => {
        if (record.checkpoint) this.#toForget = this.#toForget.concat(forget ?? []);
        this.#announce(record, failed);
      },
    };
  }

  /** Removes the records of the loads that checkpoints have taken over from. Call it when no entry is running. */
  async forgetLoads(): Promise<void> {
    for (const forget of this.#toForget.splice(0)) await forget();
  }

  /** As for any checkpoint, the files that the entries before it read are noted first. This one has not succeeded yet. */
  async #saveArrival(visit: Visit): Promise<void> {
    const { slot, environment } = this.#job;
    const { file } = environment.data;
    await slot.entryEnded({ file, entry: visit.entry, failed: true, isCheckpoint: true, files: new FileUse() });
    visit.saveArrival();
  }

  async #fingerprintOf(entry: string): Promise<Fingerprint> {
    const { flow, environment } = this.#job;
    if (!this.#fingerprints.has(entry))
      this.#fingerprints.set(entry, await fingerprint(flow, environment.data.file, entry));
    return this.#fingerprints.get(entry)!;
  }

  async #run(visit: Visit, environment: Environment, gathered: Gathered, work: EntryWork) {
    const { graph, signal, deadline, serial, visits, children, slot } = this.#job;
    const { entry } = visit;
    const log = this.#job.log.forStep(entry);
    let abortedWith: string | undefined;
    const ended = await runEntry(graph.entries.get(entry)!, visit, {
      runId: this.#job.runId,
      environment,
      log,
      serial,
      signal,
      deadline,
      abort: (message) => void (abortedWith = redact(message)),
      reject: (rows, fate) => this.#job.reject(rows.label ? `${entry}: ${rows.label}` : entry, rows, fate),
      checked: (findings) => this.#job.checked(entry, findings),
      runFlow: (child, limits, { runs }) =>
        work.runOnce(child, () => children.run(child, { ...limits, visit, environment, runs, ...gathered, slot })),
      objectionToRetry: () => work.objectionToRetry(),
      begin(attempt) {
        log.detailed("Started");
        return visits.begin(entry, attempt);
      },
    });
    visits.end(ended.record, ended.handover.figures);
    if (abortedWith !== undefined) {
      Object.assign(ended.record, { state: "failure", error: abortedWith });
      this.#job.abort(abortedWith, entry);
      signal.throwIfAborted();
    }
    return ended;
  }

  /** Whether the entry counts as failed. A check that answered no does, if no hop handles that answer. */
  #judge(record: EntryVisit): boolean {
    const { graph, log, environment } = this.#job;
    const { entry, state } = record;
    const hasHop = graph.next(entry, false).length > 0;
    const isUnexpectedNo = state === "no" && !hasHop && graph.entry(entry).onNo !== "end-branch";
    if (isUnexpectedNo) {
      record.error = UNEXPECTED_NO;
      log.forStep(entry).error(UNEXPECTED_NO);
    }
    const failed = state === "failure" || isUnexpectedNo;
    if (failed && environment.run?.unknownCommit) this.unknown.set(entry, record.error!);
    if (failed && !hasHop) this.unhandled.set(entry, record);
    return failed;
  }

  #announce({ entry, state, elapsed, checkpoint }: EntryVisit, failed: boolean): void {
    if (failed) return;
    const ending = `${state === "no" ? "Answered no" : "Succeeded"} after ${formatDuration(elapsed)}`;
    this.#job.log.forStep(entry).basic(checkpoint ? `${ending}. Checkpoint saved` : ending);
  }
}
