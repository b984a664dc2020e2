import type { RunsApi } from "../../../shared/api/runs.ts";
import { isActive } from "../../../shared/run-record.ts";
import { rootRun } from "../../storage/history/folder.ts";
import { openCauses, settleUncertain } from "../rejects/retry.ts";
import type { HostContext } from "./context.ts";
import { debuggingApi } from "./debugging.ts";
import { LiveRuns } from "./live-runs.ts";
import type { ServiceWork } from "./processes.ts";
import type { HistoryService } from "./services/history.ts";
import { demandTrust } from "../../storage/user/trust.ts";
import { runStore } from "../../storage/history/store.ts";
import type { FlowDocument } from "../../../shared/api/document.ts";
import type { RunRequest } from "../runs/executor.ts";
import { settleRerun } from "../rejects/reruns.ts";
import { changesSinceRun } from "../runs/changes-since-run.ts";

export function runsApi(context: HostContext): RunsApi {
  const live = new LiveRuns(context);
  const endAdvice = new Map<string | undefined, () => void>();
  const tellWindows = () => context.emit("rejectsChanged");

  const apart = <Result>(work: ServiceWork<HistoryService, Result>) => context.processes.once("history", work);

  async function launch(document: FlowDocument, request: Omit<RunRequest, "flow">) {
    demandTrust(document.file);
    return live.launch({ ...request, flow: { document } });
  }

  return {
    startRun: (document, inputs, options) => launch(document, { ...inputs, ...options }),
    async stopRun(child) {
      const run = rootRun(child);
      if (!live.record(run) && isActive(await runStore.read(run)))
        throw new Error("Another program started this run. Stop it there");
      await live.stop(run);
    },
    pauseRun: async (run) => live.service(run).pause(),
    resumeRun: async (run) => live.service(run).resume(),
    ...debuggingApi(context, live),

    listRuns: async (file, most) =>
      (await runStore.list(file ?? undefined, most)).map((run) => live.record(run.id) ?? run),
    liveRuns: async () => live.records(),
    changesSinceRun,
    childRuns: (run) => runStore.children(run),
    readRun: async (run) => live.record(run) ?? runStore.read(run),
    deleteRun: (run) => runStore.delete(run),
    retention: () => runStore.retention(),
    setRetention: (retention) => runStore.setRetention(retention),
    runSnapshots: async (run, after) => (await runStore.snapshots(run)).filter(({ at }) => at > after),
    writeReport: (run, file) => apart((service) => service.writeReport(run, file)),

    readLog: (...page) => runStore.readLog(...page),
    clearLog: (run, cleared) => runStore.clearLog(run, cleared),

    rejectCauses: async (run) => openCauses(await runStore.read(run)),
    rejectedRows: async (run, cause, start, count) => (await runStore.rejectedRows(run)).page(cause, start, count),
    editRejectedRow: async (...edit) =>
      (await import("../rejects/reject-edits.ts")).editRejectedRow(...edit).then(tellWindows),
    sourceLine: async (run, row) => (await import("../rejects/source-line.ts")).sourceLine(run, row),
    async rejectAdvice(run, cause, document, inputs, window) {
      demandTrust(document.file);
      endAdvice.get(window)?.();
      return apart((service, end) => {
        endAdvice.set(window, end);
        return service.rejectAdvice(run, cause, document, inputs);
      });
    },
    retryRows: (retry, document, inputs) => launch(document, { ...inputs, retry }),
    settleUncertain: (run, step, state) => settleUncertain(run, step, state).then(tellWindows),
    settleRerun: (run, step, state) => settleRerun(run, step, state).then(tellWindows),
    exportForSenders: (run, folder) => apart((service) => service.exportForSenders(run, {}, folder)),
    exportRejects: (run, cause, file) =>
      apart((service) => service.exportRejects(run, { cause: cause ?? undefined }, file)),

    async logTableSql(document, inputs) {
      demandTrust(document.file);
      return apart((service) => service.logTableSql(document, inputs));
    },
  };
}
