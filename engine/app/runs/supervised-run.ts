import type { LogLine, RunResult } from "../../../shared/run.ts";
import type { RunRecord } from "../../../shared/run-record.ts";
import { cutOff, isActive } from "../../../shared/run-record.ts";
import { messageOf } from "../../base/errors.ts";
import { formatLogLine } from "../../base/logger.ts";
import type { DraftClaim } from "../../connectors/file-systems/local/leftovers.ts";
import type { RunEnd, RunHandle, RunListener, RunRequest, Supervisor } from "./executor.ts";
import type { RunService } from "./run-service.ts";
import { describeCutOff } from "../../../shared/run-words.ts";

/** The thread or process that has a run. */
export interface RunPlace {
  /** A call that is under way fails when the place has ended. */
  service: Pick<RunService, "run"> & { stop(): Promise<void> };
  kill(): void;
}

/** A run tells of itself several times a second, unless one long call keeps its thread, as a query of SQLite does. */
const SILENT_MILLISECONDS = 500;

/** A run on another thread or in another process. If that dies or is ended, the run's history is completed from here. */
export class SupervisedRun<Place extends RunPlace = RunPlace> implements RunHandle {
  readonly ended: Promise<RunEnd>;
  /** Fresher than the history's, which follows once a second. */
  record: RunRecord | undefined;
  readonly #place: Place;
  readonly #listener: RunListener;
  readonly #graceMilliseconds: number;
  /** By folder. A thread gives up one claim before it makes the next. */
  readonly #claims = new Map<string, DraftClaim>();
  /** When `record` was up to date. */
  #recordTime = 0;
  #stopping = false;
  #timer: NodeJS.Timeout | undefined;

  /** `graceMilliseconds` is how long the run has to stop by itself and roll back. */
  constructor(
    request: RunRequest,
    listener: RunListener,
    graceMilliseconds: number,
    open: (supervisor: Supervisor) => Place,
  ) {
    this.#listener = listener;
    this.#graceMilliseconds = graceMilliseconds;
    this.#place = open({
      onLog: (line) => listener.onLog?.(line),
      onProgress: (record) => this.#changed(record),
      onClaim: (claim) => void this.#claims.set(claim.folder, claim),
    });
    const clock = setInterval(() => this.#keepTime(), SILENT_MILLISECONDS / 2).unref();
    this.ended = this.service
      .run(request, listener.onLog !== undefined)
      .catch((error: unknown) => this.#lost(error))
      .finally(() => {
        clearTimeout(this.#timer);
        clearInterval(clock);
      });
  }

  get service(): Place["service"] {
    return this.#place.service;
  }

  stop(): void {
    if (this.#stopping) return;
    this.#stopping = true;
    this.service.stop().catch(() => {});
    this.#timer = setTimeout(() => this.kill(), this.#graceMilliseconds).unref();
  }

  kill(): void {
    this.#stopping = true;
    this.#place.kill();
  }

  #changed(record: RunRecord): void {
    this.record = record;
    this.#recordTime = performance.now();
    this.#listener.onProgress?.(record);
  }

  /** The last record, with the time that has gone by since. */
  #upToDate(record: RunRecord): RunRecord {
    const since = record.state === "running" ? Math.round(performance.now() - this.#recordTime) : 0;
    return { ...record, elapsed: record.elapsed + since };
  }

  #keepTime(): void {
    const isSilent = performance.now() - this.#recordTime > SILENT_MILLISECONDS;
    if (this.record?.state === "running" && isSilent) this.#changed(this.#upToDate(this.record));
  }

  async #lost(error: unknown): Promise<RunEnd> {
    const last = this.record;
    if (!last || !(isActive(last) || this.#stopping)) throw error;
    const log = isActive(last) ? formatLogLine(await this.#complete(this.#upToDate(last), messageOf(error))) : "";
    const record = this.record!;
    const status = record.state === "success" || record.state === "stopped" ? record.state : "failure";
    const result: RunResult = { status, log, monitored: {} };
    return { status, started: true, record, resultJson: JSON.stringify(result), forced: this.#stopping };
  }

  async #complete(last: RunRecord, reason: string): Promise<LogLine> {
    const stopped = this.#stopping;
    const message = stopped ? "The run did not stop when asked, so its process was ended" : reason;
    const record = { ...cutOff(last, stopped ? "stopped" : "killed", message), logLines: last.logLines + 1 };
    const line: LogLine = {
      time: Date.now(),
      flow: last.name,
      message: `${message}. ${describeCutOff(record)}`,
      ...(stopped ? { level: "minimal", warning: true } : { level: "error" }),
    };
    const { removeDrafts } = await import("../../connectors/file-systems/local/leftovers.ts");
    for (const claim of this.#claims.values()) removeDrafts(claim);
    const { runStore } = await import("../../storage/history/store.ts");
    // If this fails the listener is still told, and the history shows a run with no lease as killed.
    await runStore.complete(record, line).catch(() => {});
    this.#listener.onLog?.(line);
    this.#changed(record);
    return line;
  }
}
