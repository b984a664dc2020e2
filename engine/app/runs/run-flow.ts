import { basename, resolve } from "node:path";
import type { Field } from "../../../shared/fields.ts";
import { snapshotOf } from "../../../shared/performance.ts";
import type { Fate } from "../../../shared/rejects.ts";
import type { LogLine, RunResult, StepMetrics } from "../../../shared/run.ts";
import type { RunRecord } from "../../../shared/run-record.ts";
import { isActive } from "../../../shared/run-record.ts";
import { describeState, formatCount, formatDuration } from "../../../shared/run-words.ts";
import { verdictOf, verdictSentence } from "../../../shared/verdict.ts";
import { messageOf } from "../../base/errors.ts";
import { hidePasswords } from "./run-passwords.ts";
import { newRunId } from "../../storage/history/folder.ts";
import { Progress } from "../../storage/history/progress.ts";
import { Recorder } from "../../storage/history/recorder.ts";
import { storableFlow, storableInputs } from "../../sdk/environment/stored-inputs.ts";
import { passwordVariables } from "../../sdk/environment/password-places.ts";
import { RunLog } from "../../storage/logging/run-log.ts";
import type { Logging } from "../../sdk/logging-settings.ts";
import type { LogTables } from "../../storage/logging/tables.ts";
import { loadPluginsToRun } from "../plugins/load.ts";
import type { Environment } from "../../sdk/environment/environment.ts";
import { createEnvironment } from "../../sdk/environment/environment.ts";
import type { TransformationOptions } from "../../runtime/transformations/execution.ts";
import type { Logger } from "../../base/logger.ts";
import { formatLogLine } from "../../base/logger.ts";
import { MemoryBudget } from "../../data/memory.ts";
import { monitor } from "../../runtime/transformations/monitor.ts";
import type { Rejection } from "../../runtime/planning/rejections.ts";
import { redact } from "../../base/secrets.ts";
import type { Outcome } from "../../runtime/transformations/transformation.ts";
import { Transformation } from "../../runtime/transformations/transformation.ts";
import type { OpenedFlow } from "../../runtime/planning/flow-source.ts";
import type { FinishedRun, FlowRun, Runnable, RunOptions } from "../../runtime/transformations/flow-run.ts";

const PROGRESS_MILLISECONDS = 250;

function summary(metrics: StepMetrics): string {
  const counts = (["read", "written", "rejected", "filtered", "merged", "updated"] as const)
    .filter((counter) => metrics[counter] > 0 || counter === "written")
    .map((counter) => `${formatCount(metrics[counter])} ${counter}`);
  return counts.join(", ");
}

/** One run of a flow in this process, with its log, snapshots and rejected rows kept in the history. */
export class Run implements FlowRun {
  readonly id: string;
  /** Never rejects: what goes wrong is in the log and the record. */
  readonly finished: Promise<FinishedRun>;
  environment: Environment | undefined;
  readonly #loaded: OpenedFlow;
  readonly #options: RunOptions;
  readonly #parent: Run | undefined;
  readonly #record: RunRecord;
  readonly #recorder: Recorder;
  readonly #progress = new Progress();
  readonly #abort = new AbortController();
  readonly #lines: string[] = [];
  readonly #monitored: RunResult["monitored"] = {};
  readonly #runLog: RunLog;
  #runnable: Runnable | undefined;
  #tables: LogTables | undefined;
  #children = 0;

  constructor(loaded: OpenedFlow, options: RunOptions = {}) {
    const { flow, file } = (this.#loaded = { ...loaded, flow: structuredClone(loaded.flow) });
    const { retryOf } = (this.#options = options);
    const parent = (this.#parent = options.parent?.run instanceof Run ? options.parent.run : undefined);
    this.id = options.id ?? (parent ? `${parent.id}.${++parent.#children}` : newRunId(file));
    const counts = { elapsed: 0, rejectedRows: 0, setAside: 0, logLines: 0, metrics: [], advice: [] };
    const identity = { id: this.id, kind: flow.kind, name: flow.name, file, entry: options.parent?.entry, retryOf };
    this.#record = { ...identity, state: "running", startedAt: Date.now(), committed: false, ...counts };
    this.#recorder = new Recorder(this.id, (message) => this.#log.warn(message));
    this.#runLog = new RunLog({
      flow: flow.name,
      level: options.logLevel,
      parent: parent && parent.#runLog,
      reword: (line) => this.#placed(line),
      sink: (line) => this.#write(line),
    });
    this.finished = Promise.resolve().then(() => this.#run());
  }

  /** The run as it stands now. */
  get record(): RunRecord {
    const metrics = this.#runnable?.metrics() ?? [];
    const record = { ...this.#record, metrics, visits: this.#runnable?.visits, elapsed: this.#progress.elapsed };
    const progress = this.#progress.estimate(metrics, this.#runnable?.sources?.list ?? []);
    return { ...record, progress, verdict: verdictOf(record, this.#recorder.snapshots) };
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
    this.#record.state = paused ? "paused" : "running";
    this.#progress.running = !paused;
    this.#recorder.update(this.record);
    this.#options.onProgress?.(this.record);
  }

  get #log(): Logger {
    return this.#runLog.logger;
  }

  #write(line: LogLine): void {
    const { parent, returnLog = !parent, onLog } = this.#options;
    this.#record.logLines++;
    this.#recorder.log(line);
    if (returnLog) this.#lines.push(formatLogLine(line));
    onLog?.(line);
  }

  /** A problem in the flow itself is told with its file and line. */
  #placed(line: LogLine): LogLine {
    if (line.level !== "error") return line;
    const { file, lineOf } = this.#loaded;
    const problem = this.#runnable?.plan?.problems.find(
      ({ step, message }) => step === line.step && message === line.message,
    );
    if (!problem) return line;
    const at = problem.step !== undefined && lineOf ? ` line ${lineOf(problem.step, problem.setting)}` : "";
    return { ...line, message: `${basename(file)}${at}: ${line.message}` };
  }

  async #startLogging(environment: Environment): Promise<Partial<Logging>> {
    const { flow } = this.#loaded;
    if (!flow.logging) return {};
    const logging = (await import("../../storage/logging/read-settings.ts")).readLogging(flow, environment);
    this.#runLog.useFlowLevel(logging.level);
    if (logging.file) this.#runLog.addFile(environment.path(logging.file), logging.append);
    if ([logging.runTable, logging.jobTable, logging.stepTable, logging.performanceTable].some((each) => each?.table)) {
      const { LogTables } = await import("../../storage/logging/tables.ts");
      this.#tables = await LogTables.start(logging, environment, this.record, this.#log);
    }
    return logging;
  }

  #keep(step: string, rejection: Rejection, fields: Field[], fate: Fate): void {
    const { batch, failures } = rejection;
    const kept = fate === "stopped-run" ? { batch: batch.slice(0, 1), failures } : rejection;
    this.#recorder.reject(step, fate, kept, fields, this.#runnable?.sources?.list ?? []);
    this.#count(kept.batch.length, fate);
  }

  /** A job's counts are those of its children. */
  #count(rows: number, fate: Fate): void {
    this.#record.rejectedRows += rows;
    if (fate === "set-aside") this.#record.setAside += rows;
    if (this.#parent) this.#parent.#count(rows, fate);
  }

  async #create(environment: Environment): Promise<Runnable> {
    const { flow } = this.#loaded;
    const { monitor: names = [], onRows, threads, batchRows, memory, create } = this.#options;
    if (flow.kind === "job" && names.length > 0) throw new Error("Only the steps of a transformation can be monitored");
    const taps = names.map((name) => {
      if (!flow.steps.some((step) => step.name === name)) throw new Error(`There is no step "${name}" to monitor`);
      const { tap, monitored } = monitor(() => this.#runnable!.plan!.steps.get(name)!, onRows);
      this.#monitored[name] = monitored;
      return [name, tap] as const;
    });
    const options: TransformationOptions = {
      environment,
      owner: this,
      log: this.#log,
      signal: this.#abort.signal,
      // Rows that stay on a thread could not be logged.
      threads: this.#log.keeps("row") ? 1 : threads,
      batchRows,
      memory: new MemoryBudget(memory),
      taps: new Map(taps),
      setAside: (step, rejection, fields) => this.#keep(step, rejection, fields, "set-aside"),
      beforeCommit: () => {
        if (this.#record.setAside > 0) this.#recorder.secureRows(this.record);
      },
      failedRows: (step, rejection, fields, fate) => this.#keep(step, rejection, fields, fate),
      advise: (step, { message, sql }) => {
        if (this.#record.advice.some((known) => known.step === step && known.message === message)) return;
        this.#record.advice = [...this.#record.advice, { step, message, sql }];
        this.#log.forStep(step).warn(sql ? `${message} (${sql.text})` : message);
      },
    };
    if (create) return create(flow, options, this);
    if (flow.kind !== "job") return new Transformation(flow, options);
    const { fromStart, resume, fromEntry } = this.#options;
    const { Job } = await import("../../runtime/jobs/job.ts");
    const { checkpointStorage: storage } = await import("../../storage/checkpoints/storage.ts");
    return new Job(flow, options, { run: this, storage, fromStart, resume, fromEntry });
  }

  #snapshot(): void {
    const { record } = this;
    if (record.state === "paused" || record.metrics.length === 0) return;
    this.#recorder.snapshot(record, snapshotOf(record));
    this.#tables?.snapshot(record);
  }

  /** A misspelt parameter would otherwise leave the real one at its default without a word. */
  #warnOfStrayParameters(): void {
    const declared = Object.keys(this.#loaded.flow.parameters);
    for (const name of Object.keys(this.#options.parameters ?? {}).filter((given) => !declared.includes(given))) {
      this.#log.warn(
        `The flow has no parameter ${name} (it has ${declared.join(", ") || "none"}), so that is only a variable`,
      );
    }
  }

  async #execute(passwords: Set<string>): Promise<Outcome> {
    const { logFile, parent, onProgress } = this.#options;
    if (logFile !== undefined) this.#runLog.addFile(resolve(logFile), true);
    const environment = (this.environment = createEnvironment(
      this.#loaded,
      this.#options,
      parent?.environment ?? parent?.run.environment,
    ));
    await hidePasswords(this.#loaded.flow, environment, passwords);
    const { snapshotSeconds = 1 } = await this.#startLogging(environment);
    this.#log.write("minimal", "Started");
    if (!parent) this.#warnOfStrayParameters();
    const { problems } = await loadPluginsToRun(this.#loaded.project);
    if (!parent) for (const problem of problems) this.#log.warn(problem);
    const runnable = (this.#runnable = await this.#create(environment));
    if (this.#record.state === "paused") runnable.pause();
    const timers = [
      setInterval(() => this.#snapshot(), snapshotSeconds * 1000),
      setInterval(() => onProgress?.(this.record), PROGRESS_MILLISECONDS),
    ];
    return runnable.run().finally(() => timers.forEach(clearInterval));
  }

  async #run(): Promise<FinishedRun> {
    const { signal, parent, onProgress } = this.#options;
    const stop = () => this.stop();
    const passwords = passwordVariables(this.#loaded);
    signal?.addEventListener("abort", stop);
    if (signal?.aborted) stop();
    this.#recorder.open(this.record, storableFlow(this.#loaded.flow, passwords), !parent);
    onProgress?.(this.record);

    const { status, started, error, committed, resultFiles, unknownCommit, keptInserts } = await this.#execute(
      passwords,
    ).catch((thrown: unknown): Outcome => {
      const error = { message: redact(messageOf(thrown)) };
      this.#log.error(error.message);
      return { status: "failure", started: false, setAside: 0, error, committed: false, resultFiles: [] };
    });
    signal?.removeEventListener("abort", stop);
    this.#progress.running = false;
    const { environment = this.#loaded.project?.settings.environment } = this.#options;
    Object.assign(this.#record, {
      state: status,
      error,
      committed,
      unknownCommit,
      keptInserts: status === "success" ? undefined : keptInserts,
      inputs: storableInputs({ ...this.#options, environment }, passwords),
    });
    this.#logEnding(this.record);
    await this.#tables?.end(this.record);

    const { record } = this;
    this.#runLog.close();
    await this.#recorder.close(record);
    if (this.#parent) this.#parent.#recorder.childEnded(record);
    onProgress?.(record);
    const rejected = record.setAside > 0 && { rejected: record.setAside };
    const result = { status, log: this.#lines.join("\n"), monitored: this.#monitored, ...rejected };
    return { result, started, record, resultFiles };
  }

  #logEnding(record: RunRecord): void {
    if (record.kind === "transformation") {
      for (const metrics of record.metrics) this.#log.forStep(metrics.step).basic(summary(metrics));
      if (record.verdict?.trouble) this.#log.basic(verdictSentence(record.verdict));
    }
    this.#log.write("minimal", `${describeState(record)} after ${formatDuration(record.elapsed)}`);
  }
}

/** Runs a flow in this process, as the window, the command line and the library all do. */
export const runFlow = (loaded: OpenedFlow, options?: RunOptions) => new Run(loaded, options).finished;
