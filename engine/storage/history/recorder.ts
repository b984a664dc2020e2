import { appendFileSync, closeSync, mkdirSync, openSync } from "node:fs";
import type { Flow } from "../../../shared/flow.ts";
import type { Snapshot } from "../../../shared/performance.ts";
import { thinned } from "../../../shared/performance.ts";
import type { LogLine } from "../../../shared/run.ts";
import type { RunRecord } from "../../../shared/run-record.ts";
import { messageOf } from "../../base/errors.ts";
import { historyFolder, runFolder } from "./folder.ts";
import { encodeLogLine, logFileOf } from "./log-format.ts";
import { deleteRun, writeRecord, writeRunFlow } from "./records.ts";
import { RejectWriter } from "./reject-writer.ts";
import { removeOldRuns } from "./retention.ts";
import { appendSnapshot, replaceSnapshots } from "./snapshots.ts";

// A job may loop for days, or run a flow for each of very many rows.
const MOST_CHILDREN = 200;
const MOST_LOG_CHARACTERS = 256 * 2 ** 20;
const LAST_LOG_LINES = 1000;

/** Writes one run into the history. Where that fails the run goes on, unless rows that it set aside would be lost. */
export class Recorder {
  snapshots: Snapshot[] = [];
  readonly #run: string;
  readonly #warn: (message: string) => void;
  /** By entry and ending, the child runs that may be removed, oldest first. */
  readonly #children = new Map<string, string[]>();
  /** Once the log is full, its latest lines wait here for the run's end. */
  readonly #lastLines: string[] = [];
  #logCharacters = 0;
  #log: number | undefined;
  /** The flow, until it is known to be on the disk. */
  #flow: Flow | undefined;
  #rejects: RejectWriter | undefined;
  #failure: string | undefined;

  constructor(run: string, warn: (message: string) => void) {
    this.#run = run;
    this.#warn = warn;
  }

  /** A child run has no log of its own. */
  open(record: RunRecord, flow: Flow, withLog: boolean): void {
    this.#attempt(() => {
      mkdirSync(runFolder(this.#run), { recursive: true, mode: 0o700 });
      writeRunFlow(this.#run, (this.#flow = flow));
      writeRecord(record);
      if (withLog) this.#log = openSync(logFileOf(this.#run), "a");
    });
  }

  log(line: LogLine): void {
    const log = this.#log;
    if (log === undefined) return;
    let text = encodeLogLine(line);
    if (this.#logCharacters > MOST_LOG_CHARACTERS) {
      if (this.#lastLines.push(text) > LAST_LOG_LINES) this.#lastLines.shift();
      return;
    }
    if ((this.#logCharacters += text.length) > MOST_LOG_CHARACTERS) {
      const message = "The history's log is full. Its last lines follow when the run ends; a log file gets them all";
      text += encodeLogLine({ ...line, level: "minimal", warning: true, step: undefined, message });
    }
    this.#attempt(() => appendFileSync(log, text));
  }

  /** Keeps an entry's latest runs, its latest failures, and every run that set rows aside. */
  childEnded({ id, entry, state, setAside }: RunRecord): void {
    if (setAside > 0) return;
    const key = `${state} ${entry}`;
    const kept = this.#children.get(key) ?? [];
    this.#children.set(key, kept);
    if (kept.push(id) <= MOST_CHILDREN) return;
    try {
      deleteRun(kept.shift()!);
    } catch {
      // It is being looked at, and goes with its parent.
    }
  }

  snapshot(record: RunRecord, snapshot: Snapshot): void {
    const count = this.snapshots.push(snapshot);
    this.snapshots = thinned(this.snapshots);
    this.#attempt(() => {
      if (this.snapshots.length < count) replaceSnapshots(this.#run, this.snapshots);
      else appendSnapshot(this.#run, snapshot);
    });
    this.update(record);
  }

  update(record: RunRecord): void {
    this.#attempt(() => writeRecord(record));
  }

  reject(...rows: Parameters<RejectWriter["add"]>): void {
    this.#attempt(() => (this.#rejects ??= new RejectWriter(this.#run)).add(...rows));
    if (rows[1] === "set-aside") this.#demandSound();
  }

  /** Puts the rows that were set aside on the disk, with what a retry needs. After a commit they are nowhere else. */
  secureRows(record: RunRecord): void {
    try {
      this.#rejects?.flush();
      if (this.#flow) {
        writeRunFlow(this.#run, this.#flow, true);
        writeRecord(record);
      }
      this.#flow = undefined;
    } catch (error) {
      this.#failure = messageOf(error);
      this.#demandSound();
    }
  }

  #demandSound(): void {
    if (this.#failure !== undefined)
      throw new Error(`Failing rows cannot be set aside in ${historyFolder()}: ${this.#failure}`);
  }

  async close(record: RunRecord): Promise<void> {
    // Each is tried whatever has failed before: a disk that was full may have room again after a rollback.
    const closings = [
      () => this.#rejects?.close(),
      () => writeRecord(record),
      () => this.#log !== undefined && appendFileSync(this.#log, this.#lastLines.join("")),
      () => this.#log !== undefined && closeSync(this.#log),
      () => record.entry === undefined && removeOldRuns(),
    ];
    await Promise.allSettled(closings.map(async (close) => close()));
    this.#log = undefined;
  }

  #attempt(write: () => void): void {
    if (this.#failure !== undefined) return;
    try {
      write();
    } catch (error) {
      this.#failure = messageOf(error);
      this.#warn(
        `This run is not kept in the history (${this.#failure}). Set SAMOVAR_HOME to a folder that can be written`,
      );
    }
  }
}
