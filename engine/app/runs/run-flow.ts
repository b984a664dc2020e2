import { resolve } from "node:path";
import { snapshotOf } from "../../../shared/performance.ts";
import type { Fate } from "../../../shared/rejects.ts";
import type { LogLine, RowSource, RunResult } from "../../../shared/run.ts";
import type { RunRecord } from "../../../shared/run-record.ts";
import { isActive } from "../../../shared/run-record.ts";
import { messageOf } from "../../base/errors.ts";
import type { Logger } from "../../base/logger.ts";
import { redact } from "../../base/secrets.ts";
import { MemoryBudget } from "../../data/memory.ts";
import type { SetAsideByRun } from "../../runtime/loads/load.ts";
import type { OpenedFlow } from "../../runtime/planning/flow-source.ts";
import type { TransformationOptions } from "../../runtime/transformations/execution.ts";
import { FileUse, loadedFiles } from "../../runtime/transformations/file-use.ts";
import type { FinishedRun, FlowRun, Runnable, RunOptions } from "../../runtime/transformations/flow-run.ts";
import type { Outcome } from "../../runtime/transformations/transformation.ts";
import type { FailedParents } from "../../runtime/transformations/whole-parents.ts";
import { Transformation } from "../../runtime/transformations/transformation.ts";
import type { Environment } from "../../sdk/environment/environment.ts";
import { createEnvironment } from "../../sdk/environment/environment.ts";
import { storableFlow, storableValues } from "../../sdk/environment/stored-inputs.ts";
import type { Advice } from "../../sdk/step.ts";
import { newRunId } from "../../storage/history/folder.ts";
import type { RunWriter } from "../../storage/history/run-store.ts";
import { runStore } from "../../storage/history/store.ts";
import { identifyFlow } from "../../storage/identity/flow-identity.ts";
import { RunLog } from "../../storage/logging/run-log.ts";
import { loadPluginsToRun } from "../plugins/load.ts";
import type { FlowLogging } from "./flow-logging.ts";
import { startFlowLogging } from "./flow-logging.ts";
import { ReturnedLog } from "./returned-log.ts";
import { logEnding, withPlaceInFile } from "./run-messages.ts";
import { heedStrayParameters } from "./stray-parameters.ts";
import { LiveRecord } from "./live-record.ts";
import { hidePasswords } from "./run-passwords.ts";
import { sourceMarkOf } from "../rejects/source-mark.ts";
import { passwordVariables } from "../../sdk/environment/password-places.ts";
import type { UsedFiles } from "../../runtime/transformations/file-use.ts";
import { monitorTaps } from "./run-monitors.ts";
import { runPasses } from "./run-passes.ts";
import { RunRejects } from "./run-rejects.ts";
import { startLineage } from "./run-lineage.ts";

const PROGRESS_MILLISECONDS = 250;

/** One run of a flow on this thread, with its log, snapshots and rejected rows kept in the history. */
export class Run implements FlowRun {
  readonly id: string;
  /** Never rejects: what goes wrong is in the log and the record. */
  readonly finished: Promise<FinishedRun>;
  readonly runLog: RunLog;
  readonly flowIds: Map<string, string>;
  readonly files = new FileUse();
  environment: Environment | undefined;
  readonly #loaded: OpenedFlow;
  readonly #options: RunOptions;
  readonly #record: RunRecord;
  readonly #live: LiveRecord;
  readonly #abort = new AbortController();
  readonly #returnedLog = new ReturnedLog();
  readonly #monitored = new Map<string, RunResult["monitored"][string]>();
  readonly #rejects: RunRejects;
  #writer: RunWriter | undefined;
  #runnable: Runnable | undefined;
  #logging: FlowLogging = {};
  #endLineage: ReturnType<typeof startLineage> | undefined;
  #children = 0;
  /** The history takes no more of it. */
  #isRecorded = false;

  constructor(loaded: OpenedFlow, options: RunOptions = {}) {
    const { flow, file } = loaded;
    const parent = options.parent?.run;
    this.#loaded = { ...loaded, flow: structuredClone(flow) };
    this.#options = options;
    this.flowIds = parent?.flowIds ?? new Map();
    const flowId = this.flowIds.get(file) ?? identifyFlow(file).id;
    this.flowIds.set(file, flowId);
    this.id = parent ? `${parent.id}.${parent.addChild()}` : (options.id ?? newRunId(flowId));
    this.#live = new LiveRecord({ id: this.id, flowId }, loaded, options, () => ({
      runnable: this.#runnable,
      environment: this.environment,
      snapshots: this.#writer?.snapshots,
    }));
    this.#record = this.#live.noted;
    this.runLog = new RunLog({
      run: this.id,
      flow: flow.name,
      level: options.logLevel,
      parent: parent?.runLog,
      reword: (line) => withPlaceInFile(line, this.#loaded, this.#runnable?.plan?.problems),
      sink: (line) => this.#write(line),
    });
    this.#rejects = new RunRejects(this.#record, parent, this.#log, (...rows) =>
      this.#writer?.reject(...rows, this.#sources),
    );
    this.finished = Promise.resolve().then(() => this.#run());
  }

  get flow(): OpenedFlow["flow"] {
    return this.#loaded.flow;
  }

  /** The run as it stands now. */
  get record(): RunRecord {
    return this.#live.read();
  }

  stop(): void {
    this.#abort.abort();
    this.#runnable?.stop();
  }

  pause(): void {
    this.#runnable?.pause();
    this.showPaused(true);
  }

  resume(): void {
    this.#runnable?.resume();
    this.showPaused(false);
  }

  /** Stops or restarts the run's clock, for what pauses by itself. */
  showPaused(paused: boolean): void {
    if (!isActive(this.#record)) return;
    this.#live.notePaused(paused);
    this.#writer?.update(this.record);
    this.#options.onProgress?.(this.record);
  }

  addChild(): number {
    return ++this.#children;
  }

  /** Its children's rows count as its own. But where a row stops a flow that a step ran, that step's own row fails for it. */
  childRejected(rows: number, fate: Fate): void {
    if (fate !== "stopped-run" || this.#record.kind === "job") this.#rejects.count(rows, fate);
  }

  childEnded(record: RunRecord, files: UsedFiles): void {
    this.#writer?.childEnded(record);
    if (this.#options.parent) this.files.add(files);
    if (this.#record.kind === "job") this.#rejects.forgetEarlierAttempt(record);
    this.#live.noteChild(record);
  }

  /** The first commit is told at once. Later ones, of which there may be very many, go with the progress. */
  #tellOfCommits({ commits }: Environment): void {
    let isTold = false;
    commits.listeners.push(() => {
      if (isTold) return;
      isTold = commits.hasKept;
      this.#options.onProgress?.(this.record);
    });
  }

  /** Before the first commit, as the run may be killed after it. */
  #noteTablesEarly({ commits }: Environment): void {
    let isNoted = false;
    commits.listeners.push(() => {
      if (isNoted) return;
      isNoted = true;
      const writes = [...(this.#runnable?.plan?.steps.values() ?? [])].flatMap(({ plan }) => plan?.writes ?? []);
      this.#writer?.noteTables(writes.flatMap((write) => (write === "unknown" ? [] : write.table)));
    });
  }

  get #log(): Logger {
    return this.runLog.logger;
  }

  get #sources(): readonly RowSource[] {
    return this.#runnable?.sources?.list ?? [];
  }

  async #run(): Promise<FinishedRun> {
    const { signal, onProgress } = this.#options;
    const stop = () => this.stop();
    const passwords = passwordVariables(this.#loaded);
    signal?.addEventListener("abort", stop);
    if (signal?.aborted) stop();
    const flow = storableFlow(this.#loaded.flow, passwords);
    const writer = runStore.begin(this.record, flow, (message) => this.#log.warn(message));
    this.#writer = writer;
    onProgress?.(this.record);

    const outcome = await this.#execute(passwords).catch((thrown: unknown) => this.#refused(thrown));
    signal?.removeEventListener("abort", stop);
    if (outcome.detected?.size) writer.keepDetected(outcome.detected);
    if (outcome.writtenKeys) writer.keepWrittenKeys(outcome.writtenKeys);
    if (outcome.committed) writer.noteTables(outcome.writtenKeys?.flatMap(({ table }) => table ?? []) ?? []);
    await this.#takeOverSetAside(outcome.loadRecord?.setAside).catch((error: unknown) =>
      this.#log.warn(messageOf(error)),
    );
    await this.#noteFiles(outcome);
    this.#live.noteOutcome(outcome, passwords);
    logEnding(this.record, this.#log, this.#runnable?.resumed?.skipped);
    await this.#logging.tables?.end(this.record);

    const { record } = this;
    this.#isRecorded = true;
    await writer.close(record);
    const loadRecord = await this.#forgetLoad(outcome);
    await this.#endLineage?.(record);
    this.runLog.close();
    this.#options.parent?.run.childEnded(record, this.files);
    onProgress?.(record);
    const result: RunResult = {
      status: outcome.status,
      log: this.#returnedLog.text(this.id),
      monitored: Object.fromEntries(this.#monitored),
    };
    if (record.setAside > 0) result.rejected = record.setAside;
    if (record.checks) result.checks = record.checks;
    for (const { entry, report } of record.visits ?? []) if (report) (result.reports ??= {})[entry] = report;
    return { result, started: outcome.started, record, resultFiles: outcome.resultFiles, loadRecord };
  }

  async #takeOverSetAside(setAside: SetAsideByRun = {}): Promise<void> {
    const attempts = this.#runnable?.resumed?.attempts;
    if (attempts) await this.#rejects.countSkipped(this.record, attempts);
    if (await this.#rejects.takeOver(setAside, this.#runnable?.sources)) await this.#writer?.secureRows(this.record);
  }

  /** This comes last, so that a load is never repeated for a run that did not end. Gives a record that the job must forget. */
  async #forgetLoad({ loadRecord }: Outcome): Promise<Outcome["loadRecord"]> {
    if (!loadRecord?.holdsUpNextRun) return loadRecord;
    const { forgetLoad } = await import("../../runtime/loads/places.ts");
    await forgetLoad(loadRecord, this.environment!, this.#log);
    return undefined;
  }

  async #execute(passwords: Set<string>): Promise<Outcome> {
    const environment = await this.#prepare(passwords);
    return runPasses((failedParents) => this.#try(environment, failedParents));
  }

  async #try(environment: Environment, failedParents?: FailedParents): Promise<Outcome> {
    const runnable = await this.#create(environment, failedParents);
    this.#runnable = runnable;
    if (this.#record.state === "paused") runnable.pause();
    const { snapshotSeconds = 1 } = this.#logging;
    const timers = [
      setInterval(() => this.#snapshot(), snapshotSeconds * 1000),
      setInterval(() => this.#options.onProgress?.(this.record), PROGRESS_MILLISECONDS),
    ];
    return runnable.run().finally(() => timers.forEach(clearInterval));
  }

  /** Sets up what surrounds the flow: its variables, logging and plugins. */
  async #prepare(passwords: Set<string>): Promise<Environment> {
    const { flow, project } = this.#loaded;
    const { logFile, parent, fromStart, resume, beforeCommit } = this.#options;
    if (logFile !== undefined) this.runLog.addFile(resolve(logFile), true);
    const environment = createEnvironment(this.#loaded, this.#options, parent?.environment ?? parent?.run.environment);
    this.environment = environment;
    if (!parent) environment.data.start = { fromStart, resume };
    if (beforeCommit) {
      environment.commits.gate = () => {
        // Whoever finds the run killed can then say what it has committed, or may have.
        this.#writer?.update(this.record);
        return beforeCommit();
      };
    }
    this.#noteTablesEarly(environment);
    if (!parent) this.#tellOfCommits(environment);
    else if (flow.kind !== "job") environment.commits.loadedFiles = () => loadedFiles(flow, this.#sources);
    await hidePasswords(flow, environment, passwords);
    this.#record.values = storableValues(flow, environment, passwords);
    this.#logging = await startFlowLogging(flow, environment, this.record, this.runLog);
    const { environmentName } = environment.data;
    this.#log.write(
      "minimal",
      environmentName && !parent ? `Started in the environment ${environmentName}` : "Started",
    );
    const parentFile = parent?.run.environment?.data.file;
    this.#endLineage = startLineage({ flow, environment, passwords, log: this.#log, parentFile }, this.record);
    if (!parent) await heedStrayParameters(this.#loaded, this.#options, environment, this.#log);
    if (flow.imported && !parent)
      await (await import("../flows/saved-forms.ts")).warnOfUnusedEdits(this.#loaded, this.#log);
    const { problems } = await loadPluginsToRun(project);
    if (!parent) for (const problem of problems) this.#log.warn(problem);
    return environment;
  }

  async #create(environment: Environment, failedParents?: FailedParents): Promise<Runnable> {
    const { flow } = this.#loaded;
    const { threads, batchRows, memory, create, fromStart, resume, takeOver, fromEntry } = this.#options;
    const options: TransformationOptions = {
      environment,
      owner: this,
      log: this.#log,
      signal: this.#abort.signal,
      // Rows that stay on a thread could not be logged.
      threads: this.#log.keeps("row") ? 1 : threads,
      batchRows,
      failedParents,
      backfill: this.#options.backfill,
      sources: this.#runnable?.sources?.list,
      memory: new MemoryBudget(memory),
      taps: monitorTaps(flow, this.#options, () => this.#runnable!, this.#monitored),
      setAside: (step, rejection, fields) => this.#rejects.keep(step, rejection, fields, "set-aside"),
      failedRows: (step, rejection, fields, fate) => this.#rejects.keep(step, rejection, fields, fate),
      beforeCommit: () => (this.#record.setAside > 0 ? this.#writer?.secureRows(this.record) : undefined),
      checked: (step, findings) => this.#live.noteChecks(findings.map((finding) => ({ step, ...finding }))),
      advise: (step, advice) => this.#advise(step, advice),
      intervened: (intervention) => void (this.#record.interventions ??= []).push(intervention),
    };
    if (create) return create(flow, options, this);
    if (flow.kind !== "job") return new Transformation(flow, options);
    const { Job } = await import("../../runtime/jobs/job.ts");
    const { checkpointStorage: storage } = await import("../../storage/checkpoints/storage.ts");
    return new Job(flow, options, { run: this, storage, fromStart, resume, takeOver, fromEntry });
  }

  #write(line: LogLine): void {
    const { parent, returnLog = !parent, onLog } = this.#options;
    this.#record.logLines++;
    if (!this.#isRecorded) this.#writer?.log(line);
    if (returnLog) this.#returnedLog.add(line);
    onLog?.(line);
  }

  #advise(step: string, { message, sql }: Advice): void {
    if (this.#record.advice.some((known) => known.step === step && known.message === message)) return;
    this.#record.advice = [...this.#record.advice, { step, message, sql }];
    this.#log.forStep(step).warn(sql ? `${message} (${sql.text})` : message);
  }

  #snapshot(): void {
    const { record } = this;
    if (record.state === "paused" || record.metrics.length === 0) return;
    this.#writer?.snapshot(record, snapshotOf(record));
    this.#logging.tables?.snapshot(record);
  }

  #refused(thrown: unknown): Outcome {
    const error = { message: redact(messageOf(thrown)) };
    this.#log.error(error.message);
    return { status: "failure", started: false, setAside: 0, error, committed: false, resultFiles: [] };
  }

  /** Notes which files were read and written: for a later retry, and for the checkpoints of the jobs above. */
  async #noteFiles({ status, started }: Outcome): Promise<void> {
    const { kind, retryOf, startedAt } = this.#record;
    if (status === "success" && retryOf === undefined)
      this.#record.sourceMark = await sourceMarkOf(this.#sources, startedAt);
    if (!this.#options.parent || !started) return;
    this.files.addSources(this.#sources);
    if (kind === "transformation") await this.files.addNamed(this.#loaded.flow, this.environment!);
  }
}

/** Runs a flow that has been opened, on this thread. */
export const runFlow = (loaded: OpenedFlow, options?: RunOptions) => new Run(loaded, options).finished;
