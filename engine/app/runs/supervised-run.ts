import type { LogLine, RunResult } from "../../../shared/run.ts";
import type { RunRecord } from "../../../shared/run-record.ts";
import { cutOff, isActive } from "../../../shared/run-record.ts";
import { messageOf } from "../../base/errors.ts";
import { formatLogLine } from "../../base/logger.ts";
import type { RunEnd, RunHandle, RunListener, RunRequest } from "./executor.ts";
import type { RunService } from "./run-service.ts";

/** The thread or process that has a run. */
export interface RunPlace {
  /** A call that is under way fails when the place has ended. */
  service: Pick<RunService, "run"> & { stop(): Promise<void> };
  kill(): void;
}

/** A run on another thread or in another process. If that dies or is ended, the run's history is completed from here. */
export class SupervisedRun<Place extends RunPlace = RunPlace> implements RunHandle {
  readonly ended: Promise<RunEnd>;
  /** Fresher than the history's, which follows once a second. */
  record: RunRecord | undefined;
  readonly #place: Place;
  readonly #listener: RunListener;
  readonly #graceMilliseconds: number;
  #stopping = false;
  #timer: NodeJS.Timeout | undefined;

  /** `graceMilliseconds` is how long the run has to stop by itself and roll back. */
  constructor(
    request: RunRequest,
    listener: RunListener,
    graceMilliseconds: number,
    open: (listener: Required<RunListener>) => Place,
  ) {
    this.#listener = listener;
    this.#graceMilliseconds = graceMilliseconds;
    this.#place = open({ onLog: (line) => listener.onLog?.(line), onProgress: (record) => this.#changed(record) });
    this.ended = this.service
      .run(request, listener.onLog !== undefined)
      .catch((error: unknown) => this.#lost(error))
      .finally(() => clearTimeout(this.#timer));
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
    this.#listener.onProgress?.(record);
  }

  async #lost(error: unknown): Promise<RunEnd> {
    const last = this.record;
    if (!last || !(isActive(last) || this.#stopping)) throw error;
    const log = isActive(last) ? formatLogLine(await this.#complete(last, messageOf(error))) : "";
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
      message: `${message}. What it had not committed is undone`,
      ...(stopped ? { level: "minimal", warning: true } : { level: "error" }),
    };
    const { runStore } = await import("../../storage/history/store.ts");
    // If this fails the listener is still told, and the history shows a run with no lease as killed.
    await runStore.complete(record, line).catch(() => {});
    this.#listener.onLog?.(line);
    this.#changed(record);
    return line;
  }
}
