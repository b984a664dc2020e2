import { mkdirSync } from "node:fs";
import type { Flow } from "../../../shared/flow.ts";
import type { Snapshot } from "../../../shared/performance.ts";
import { thinned } from "../../../shared/performance.ts";
import type { LogLine } from "../../../shared/run.ts";
import type { RunRecord } from "../../../shared/run-record.ts";
import { messageOf } from "../../base/errors.ts";
import { isStateCopied } from "../../base/shared-state.ts";
import { historyFolder, rootRun, runFolder, servedMark } from "./folder.ts";
import { isServed } from "../repositories/pinned-version.ts";
import { encodeLogLine } from "./log-format.ts";
import { deleteEndedRun, leaseFile, writeRecord, writeRunFlow } from "./records.ts";
import { RejectWriter } from "./reject-writer.ts";
import { removeOldRuns } from "./retention.ts";
import { appendSnapshot, replaceSnapshots } from "./snapshots.ts";
import { noteRun } from "./full-runs.ts";
import { takeLease } from "./lease.ts";
import { LogWriter } from "./log-segments.ts";
import type { RunWriter } from "./run-store.ts";
import { writeFileSync } from "node:fs";
import { serialize } from "node:v8";
import type { WrittenKeys } from "../../sdk/written-keys.ts";
import { rejectFiles } from "./reject-format.ts";
import { noteWriter } from "./table-writers.ts";

// A job may loop for days, or run a flow for each of very many rows.
const MOST_CHILDREN = 200;

/** Writes one run into its folder. */
export class Recorder implements RunWriter {
  snapshots: Snapshot[] = [];
  readonly #run: string;
  readonly #warn: (message: string) => void;
  /** By entry and ending, the child runs that may be removed, oldest first. */
  readonly #children = new Map<string, string[]>();
  #log: LogWriter | undefined;
  #releaseLease = () => {};
  /** The flow, until it is known to be on the disk. */
  #flow: Flow | undefined;
  #rejects: RejectWriter | undefined;
  #failure: string | undefined;

  constructor(record: RunRecord, flow: Flow, warn: (message: string) => void) {
    this.#run = record.id;
    this.#warn = warn;
    this.#flow = flow;
    this.#attempt(() => {
      mkdirSync(runFolder(this.#run), { recursive: true, mode: 0o700 });
      noteRun(record);
      // A child run shares its parent's lease and log.
      const isRoot = rootRun(this.#run) === this.#run;
      if (isRoot) this.#releaseLease = takeLease(leaseFile(this.#run));
      if (isRoot && isServed() && !isStateCopied()) writeFileSync(servedMark(this.#run), "");
      writeRunFlow(this.#run, flow);
      writeRecord(record);
      if (isRoot) this.#log = new LogWriter(this.#run);
    });
  }

  log(line: LogLine): void {
    const log = this.#log;
    if (log) this.#attempt(() => log.append(encodeLogLine(line)));
  }

  /** Keeps an entry's latest runs, its latest failures, and every run that set rows aside. */
  childEnded({ id, entry, state, setAside }: RunRecord): void {
    if (setAside > 0) return;
    const key = `${state} ${entry}`;
    const kept = this.#children.get(key) ?? [];
    this.#children.set(key, kept);
    if (kept.push(id) <= MOST_CHILDREN) return;
    try {
      deleteEndedRun(kept.shift()!);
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
    if (rows[1] === "set-aside") this.#demandWritable();
  }

  keepWrittenKeys(written: WrittenKeys[]): void {
    this.#attempt(() => writeFileSync(rejectFiles(this.#run).keys, serialize(written)));
  }

  noteTables(tables: string[]): void {
    for (const table of new Set(tables)) this.#attempt(() => noteWriter(table, this.#run));
  }

  keepDetected(detected: Map<string, unknown[]>): void {
    this.#attempt(() => writeFileSync(rejectFiles(this.#run).detected, serialize(detected)));
  }

  /** A retry needs the flow and the record too. */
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
      this.#demandWritable();
    }
  }

  #demandWritable(): void {
    if (this.#failure !== undefined)
      throw new Error(`Failing rows cannot be set aside in ${historyFolder()}: ${this.#failure}`);
  }

  async close(record: RunRecord): Promise<void> {
    // Each is tried whatever has failed before: a disk that was full may have room again after a rollback.
    const closings = [
      () => this.#rejects?.close(),
      () => writeRecord(record),
      () => this.#log?.close(),
      () => this.#releaseLease(),
      () => record.entry === undefined && !isServed() && removeOldRuns(),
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
