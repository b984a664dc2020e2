import { isDeepStrictEqual } from "node:util";
import type { Settings } from "../../../shared/flow.ts";
import type { LogTableKind } from "../../../shared/log-tables.ts";
import { columnsOf, usualColumns } from "../../base/log-columns.ts";
import type { XmlNode } from "../mapping/xml.ts";

const tags: Record<LogTableKind, string> = {
  runTable: "trans-log-table",
  stepTable: "step-log-table",
  performanceTable: "perf-log-table",
  jobTable: "job-log-table",
  checkpointTable: "checkpoint-log-table",
};

/** Before Kettle 4, these tags of `<log>` named the steps whose counts went into the one table. */
const oldSubjects: Record<string, string> = {
  LINES_READ: "read",
  LINES_WRITTEN: "write",
  LINES_UPDATED: "update",
  LINES_INPUT: "input",
  LINES_OUTPUT: "output",
  LINES_REJECTED: "rejected",
};

/** The job entry log table is a step log table under other names. */
const entryNames: Record<string, string> = { JOBNAME: "TRANSNAME", JOBENTRYNAME: "STEPNAME", COPY_NR: "STEP_COPY" };

function table(kind: LogTableKind, node: XmlNode | undefined, columns?: Settings[], name = "table") {
  const [connection, schema, named] = ["connection", "schema", name].map((tag) => node?.text(tag)?.trim());
  if (!node || !connection || !named) return undefined;
  const chosen =
    columns ??
    node.all("field").flatMap((field) => {
      const [id = "", column, step] = ["id", "name", "subject"].map((tag) => field.text(tag)?.trim());
      const value = kind === "stepTable" ? (entryNames[id] ?? id) : id;
      if (!field.flag("enabled") || !Object.hasOwn(columnsOf(kind), value)) return [];
      return { value, ...(column && column !== value && { column }), ...(step && { step }) };
    });
  const usual = isDeepStrictEqual(
    chosen,
    usualColumns(kind).map((value) => ({ value })),
  );
  const keepDays = node.number("timeout_days");
  return {
    connection,
    table: schema ? `${schema}.${named}` : named,
    ...(keepDays !== undefined && keepDays > 0 && { keepDays }),
    ...(!usual && chosen.length > 0 && { columns: chosen }),
  };
}

function oldRunTable(log: XmlNode | undefined) {
  const isWritten = (value: string) =>
    ({
      CHANNEL_ID: false,
      ID_BATCH: log?.flag("use_batchid"),
      LOG_FIELD: log?.flag("use_logfield"),
      LINES_REJECTED: !!log?.text("rejected"),
    })[value] ?? true;
  const columns = usualColumns("runTable")
    .filter(isWritten)
    .map((value) => {
      const step = oldSubjects[value] && log?.text(oldSubjects[value]);
      return { value, ...(step && { step }) };
    });
  return table("runTable", log, columns);
}

/** Before Kettle 4 a job had one table, named at its root. */
function oldJobTable(root: XmlNode) {
  const [connection, name] = [root.text("logconnection"), root.text("logtable")];
  const flags: Record<string, boolean> = {
    CHANNEL_ID: false,
    LINES_REJECTED: false,
    ID_JOB: root.flag("use_batchid"),
    LOG_FIELD: root.flag("use_logfield"),
  };
  const columns = usualColumns("jobTable")
    .filter((value) => flags[value] ?? true)
    .map((value) => ({ value }));
  return connection && name ? { connection, table: name, columns } : undefined;
}

function jobLogging(root: XmlNode): Settings {
  const checkpointTable = table("checkpointTable", root.child(tags.checkpointTable), []);
  return {
    jobTable: table("jobTable", root.child(tags.jobTable)) ?? oldJobTable(root),
    stepTable: table("stepTable", root.child("jobentry-log-table")),
    // Kettle's own table of that name has other columns, and holds the checkpoints themselves.
    checkpointTable: checkpointTable && { ...checkpointTable, table: `${checkpointTable.table}_attempts` },
  };
}

/** The limits on resuming that Kettle keeps with a job's checkpoint log table. */
export function importCheckpointLimits(root: XmlNode): Settings | undefined {
  const node = root.child(tags.checkpointTable);
  const [retries = 0, minutes = 0] = [node?.number("max_nr_retries"), node?.number("run_retry_period")];
  const limits = { ...(retries > 0 && { attempts: retries }), ...(minutes > 0 && { hours: minutes / 60 }) };
  return Object.keys(limits).length > 0 ? limits : undefined;
}

/** The kinds of log table that a file names and Samovar does not have. */
export const unwrittenLogTables = (root: XmlNode) =>
  ["channel", "metrics"].filter((kind) => root.text(`info/log/${kind}-log-table/table`, `${kind}-log-table/table`));

/** The `logging` of a flow, from the root of a .ktr or .kjb file. */
export function importLogging(root: XmlNode): Settings | undefined {
  const all = root.name === "job" ? jobLogging(root) : transformationLogging(root);
  const settings = Object.entries(all).filter(([, value]) => value !== undefined);
  return settings.length > 0 ? Object.fromEntries(settings) : undefined;
}

function transformationLogging(root: XmlNode): Settings {
  const log = root.child("info/log");
  const tableOf = (kind: LogTableKind) => table(kind, log?.child(tags[kind]));
  const captures = root.flag("info/capture_step_performance");
  const seconds = (root.number("info/step_performance_capturing_delay") || 1000) / 1000;
  return {
    snapshotSeconds: captures && seconds !== 1 ? Math.max(0.05, seconds) : undefined,
    runTable: tableOf("runTable") ?? oldRunTable(log),
    stepTable: tableOf("stepTable"),
    // Kettle has nothing to write there unless it takes snapshots.
    performanceTable: captures
      ? (tableOf("performanceTable") ?? table("performanceTable", log, [], "step_performance_table"))
      : undefined,
  };
}
