import { fullRunsAfter, runsUnderOthers, upgradeHistory } from "./full-runs.ts";
import { encodeLogLine } from "./log-format.ts";
import { clearLog, openLog, readLog } from "./log-reader.ts";
import { LogWriter } from "./log-segments.ts";
import { Recorder } from "./recorder.ts";
import {
  childRuns,
  deleteRun,
  findRun,
  listRuns,
  readableRecords,
  readRecord,
  readRunFlow,
  withRejectingChildren,
  writeRecord,
} from "./records.ts";
import { readRetention, setRetention } from "./retention.ts";
import type { RunStore } from "./run-store.ts";
import { readSnapshots } from "./snapshots.ts";
import { writersSince } from "./table-writers.ts";

const rejectedRows = async (run: string) => new (await import("./rejected-rows.ts")).RejectedRows(run);

/** Keeps each run in a folder of its own, in the user's data folder. */
export const folderStore: RunStore = {
  begin: (record, flow, warn) => new Recorder(record, flow, warn),
  async complete(record, lastLine) {
    const log = new LogWriter(record.id);
    log.append(encodeLogLine(lastLine));
    log.close();
    writeRecord(record);
  },

  async list(file, most) {
    try {
      upgradeHistory();
    } catch {
      // A history that cannot be written can still be read.
    }
    const own = listRuns(file, most);
    if (file === undefined) return own;
    return [...own, ...runsUnderOthers(file, most)]
      .sort((one, other) => other.startedAt - one.startedAt)
      .slice(0, most);
  },
  readIfKept: async (run) => readableRecords([run])[0],
  read: async (run) => readRecord(run),
  async find(start, file) {
    // A flow's latest run may have been under a job.
    const [latest] = !start && file !== undefined ? await this.list(file, 1) : [];
    return latest ?? findRun(start, file);
  },
  children: async (run) => childRuns(run),
  flowOf: async (run) => readRunFlow(run),
  snapshots: async (run) => readSnapshots(run),
  fullRunsAfter: async (run) => fullRunsAfter(run),
  writersSince: async (table, time) => writersSince(table, time),
  async delete(run) {
    upgradeHistory();
    deleteRun(run);
  },

  openLog,
  readLog,
  clearLog: async (run, cleared) => clearLog(run, cleared),

  rejectedRows,
  rejectedRowsUnder: async (run) =>
    Promise.all(withRejectingChildren(readRecord(run)).map(({ id }) => rejectedRows(id))),
  changeRowStates: async (...change) => (await import("./rejected-rows.ts")).changeRowStates(...change),

  retention: async () => readRetention(),
  setRetention,
};
