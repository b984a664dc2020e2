import { appendFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import type { RunRecord } from "../../../shared/run-record.ts";
import { isActive } from "../../../shared/run-record.ts";
import { messageOf } from "../../base/errors.ts";
import { newRunId, rootRun } from "../../storage/history/folder.ts";
import { encodeLogLine, logFileOf } from "../../storage/history/log-format.ts";
import { cutOff, writeRecord } from "../../storage/history/records.ts";
import type { HostContext } from "./context.ts";
import type { ServiceProcess } from "./processes.ts";
import type { RunCallbacks, RunRequest, RunService } from "./services/run.ts";
import { demandTrust } from "../../storage/user/trust.ts";

/** How long a run has to stop by itself and roll back. */
const GRACE_MILLISECONDS = 750;

interface LiveRun {
  process: ServiceProcess<RunService>;
  record?: RunRecord;
  stopping?: boolean;
  /** Settles once the run's last record has been told. */
  ended: Promise<void>;
}

/** Completes the history of a run whose process can no longer do so. */
function recordDeath(last: RunRecord, stopped: boolean, reason: string): RunRecord {
  const message = stopped ? "The run did not stop when asked, so its process was ended" : reason;
  const record = { ...cutOff(last, stopped ? "stopped" : "killed", message), logLines: last.logLines + 1 };
  const line = { time: Date.now(), flow: last.name, message: `${message}. What it had not committed is undone` };
  try {
    appendFileSync(
      logFileOf(last.id),
      encodeLogLine({ ...line, level: stopped ? "minimal" : "error", warning: stopped }),
    );
    writeRecord(record);
  } catch {
    // The window is still told, and the history shows a run with no process as killed.
  }
  return record;
}

/** The runs that this host has started and that are still going, each in a process of its own. */
export class LiveRuns {
  readonly #context: HostContext;
  readonly #runs = new Map<string, LiveRun>();

  constructor(context: HostContext) {
    this.#context = context;
    context.onClose(async () => {
      await Promise.all([...this.#runs.keys()].map((run) => this.stop(run)));
    });
  }

  /** Resolves with the run's first record. */
  start(request: Omit<RunRequest, "id">): Promise<RunRecord> {
    demandTrust(request.document.file);
    const id = newRunId(request.document.file);
    return new Promise((resolve, reject) => {
      const changed: RunCallbacks["changed"] = (record) => {
        live.record = record;
        this.#context.emit("runChanged", record);
        resolve(record);
      };
      const process = this.#context.processes.start<RunService>("run", { changed });
      const ended = process.service
        .run({ ...request, id })
        .catch((error: unknown) => {
          if (!live.record) reject(error);
          else if (isActive(live.record)) changed(recordDeath(live.record, live.stopping === true, messageOf(error)));
        })
        .finally(() => {
          this.#runs.delete(id);
          process.kill();
        });
      const live: LiveRun = { process, ended };
      this.#runs.set(id, live);
    });
  }

  /** Fresher than the history's, which follows once a second. */
  record(run: string): RunRecord | undefined {
    return this.#runs.get(run)?.record;
  }

  /** A child run is in its root's process. */
  service(run: string): ServiceProcess<RunService>["service"] {
    const live = this.#runs.get(rootRun(run));
    if (!live) throw new Error("The run has ended, or was started by another program");
    return live.process.service;
  }

  async stop(run: string): Promise<void> {
    const live = this.#runs.get(run);
    if (!live) return;
    live.stopping = true;
    live.process.service.stop().catch(() => {});
    await Promise.race([live.ended, setTimeout(GRACE_MILLISECONDS, undefined, { ref: false })]);
    live.process.kill();
    await live.ended;
  }
}
