import type { RunsApi } from "../../../shared/api/runs.ts";
import { isActive } from "../../../shared/run-record.ts";
import { rootRun } from "../../storage/history/folder.ts";
import { clearLog, readLog } from "../../storage/history/log-reader.ts";
import { childRuns, deleteRun, listRuns, readRecord } from "../../storage/history/records.ts";
import { RejectedRows } from "../../storage/history/rejected-rows.ts";
import { readRetention, setRetention } from "../../storage/history/retention.ts";
import { openCauses, settleUncertain } from "../rejects/retry.ts";
import { readSnapshots } from "../../storage/history/snapshots.ts";
import type { HostContext } from "./context.ts";
import { debuggingApi } from "./debugging.ts";
import { LiveRuns } from "./live-runs.ts";
import type { ServiceWork } from "./processes.ts";
import type { HistoryService } from "./services/history.ts";
import { demandTrust } from "../../storage/user/trust.ts";

export function runsApi(context: HostContext): RunsApi {
  const live = new LiveRuns(context);
  let endAdvice = () => {};

  const apart = <Result>(work: ServiceWork<HistoryService, Result>) => context.processes.once("history", work);

  return {
    startRun: async (document, inputs, options) => live.start({ ...options, document, inputs }),
    async stopRun(child) {
      const run = rootRun(child);
      if (!live.record(run) && isActive(readRecord(run)))
        throw new Error("Another program started this run. Stop it there");
      await live.stop(run);
    },
    pauseRun: async (run) => live.service(run).pause(),
    resumeRun: async (run) => live.service(run).resume(),
    ...debuggingApi(context, live),

    listRuns: async (file, most) => listRuns(file ?? undefined, most).map((run) => live.record(run.id) ?? run),
    childRuns: async (run) => childRuns(run),
    readRun: async (run) => live.record(run) ?? readRecord(run),
    deleteRun: async (run) => deleteRun(run),
    retention: async () => readRetention(),
    setRetention,
    runSnapshots: async (run, after) => readSnapshots(run).filter(({ at }) => at > after),
    writeReport: (run, file) => apart((service) => service.writeReport(run, file)),

    readLog,
    clearLog: async (run, cleared) => clearLog(run, cleared),

    rejectCauses: async (run) => openCauses(readRecord(run)),
    rejectedRows: async (run, cause, start, count) => new RejectedRows(run).page(cause, start, count),
    editRejectedRow: async (...edit) => (await import("../rejects/reject-edits.ts")).editRejectedRow(...edit),
    sourceLine: async (run, row) => (await import("../rejects/source-line.ts")).sourceLine(run, row),
    async rejectAdvice(run, cause, document, inputs) {
      demandTrust(document.file);
      endAdvice();
      return apart((service, end) => {
        endAdvice = end;
        return service.rejectAdvice(run, cause, document, inputs);
      });
    },
    retryRows: async (retry, document, inputs) => live.start({ document, inputs, retry }),
    settleUncertain: async (run, step, state) => settleUncertain(run, step, state),
    exportRejects: (run, cause, file) =>
      apart((service) => service.exportRejects(run, { cause: cause ?? undefined }, file)),

    async logTableSql(document, inputs) {
      demandTrust(document.file);
      return apart((service) => service.logTableSql(document, inputs));
    },
  };
}
