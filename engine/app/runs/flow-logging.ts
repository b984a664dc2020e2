import type { Flow } from "../../../shared/flow.ts";
import type { RunRecord } from "../../../shared/run-record.ts";
import type { Environment } from "../../sdk/environment/environment.ts";
import type { RunLog } from "../../storage/logging/run-log.ts";
import type { LogTables } from "../../storage/logging/tables.ts";

export interface FlowLogging {
  snapshotSeconds?: number;
  tables?: LogTables;
}

/** Applies the flow's own `logging`: its level, its file and its tables. */
export async function startFlowLogging(
  flow: Flow,
  environment: Environment,
  record: RunRecord,
  log: RunLog,
): Promise<FlowLogging> {
  if (!flow.logging) return {};
  const { readLogging } = await import("../../storage/logging/read-settings.ts");
  const logging = readLogging(flow, environment);
  const { level, file, append, snapshotSeconds, runTable, jobTable, stepTable, performanceTable } = logging;
  log.useFlowLevel(level);
  if (file) log.addFile(environment.localPath(file), append);
  if (![runTable, jobTable, stepTable, performanceTable].some((each) => each?.table)) return { snapshotSeconds };
  const { LogTables } = await import("../../storage/logging/tables.ts");
  return { snapshotSeconds, tables: await LogTables.start(logging, environment, record, log.logger) };
}
