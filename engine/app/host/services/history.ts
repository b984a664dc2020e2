import type { FlowDocument } from "../../../../shared/api/document.ts";
import type { RunInputs } from "../../../../shared/run.ts";
import { exportForSenders, exportRejects } from "../../../storage/history/reject-export.ts";
import { adviseOnRejects } from "../../rejects/reject-advice.ts";
import { writeReport } from "../../../storage/history/report.ts";
import { readLogging } from "../../../storage/logging/read-settings.ts";
import { logTableSql } from "../../../storage/logging/table.ts";
import { loadDocument } from "../../flows/load-flow.ts";
import { createEnvironment } from "../../../sdk/environment/environment.ts";

export type HistoryService = ReturnType<typeof createHistoryService>;

/** The work on past runs that takes long, connects, or runs a step's code. */
export default function createHistoryService() {
  return {
    writeReport,
    exportRejects,
    exportForSenders,
    rejectAdvice: async (run: string, cause: number, document: FlowDocument, inputs: RunInputs) =>
      adviseOnRejects(run, cause, await loadDocument(document), inputs),
    async logTableSql(document: FlowDocument, inputs: RunInputs) {
      const environment = createEnvironment(await loadDocument(document), inputs);
      return logTableSql(readLogging(document.flow, environment), environment);
    },
  };
}
