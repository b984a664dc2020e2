import type { Field } from "../../shared/fields.ts";
import type { LogTableKind } from "../../shared/log-tables.ts";
import type { Flow } from "../../shared/flow.ts";

interface LogColumn extends Omit<Field, "name"> {
  /** Written only if the flow lists it. */
  optional?: boolean;
}

const integer: LogColumn = { type: "integer" };
const time: LogColumn = { type: "datetime" };
const name: LogColumn = { type: "text", length: 255 };
const text: LogColumn = { type: "text" };

/** The variables that tell a run about its row in the log table. The flows below a job inherit the job's. */
export const logVariables = {
  transformation: { batch: "Log.BatchId", start: "Log.StartDate", end: "Log.EndDate" },
  job: { batch: "Log.Job.BatchId", start: "Log.Job.StartDate", end: "Log.Job.EndDate" },
};

export const LOG_TIME_MASK = "yyyy-MM-dd HH:mm:ss.SSS";

/** The figure behind each of Kettle's counts. */
export const lineCounts = {
  LINES_READ: "read",
  LINES_WRITTEN: "written",
  LINES_UPDATED: "updated",
  LINES_INPUT: "input",
  LINES_OUTPUT: "output",
  LINES_REJECTED: "rejected",
  ERRORS: "errors",
} as const;

const counts = Object.fromEntries(Object.keys(lineCounts).map((column) => [column, integer]));

const runTable: Record<string, LogColumn> = {
  ID_BATCH: integer,
  CHANNEL_ID: name,
  TRANSNAME: name,
  STATUS: { type: "text", length: 15 },
  ...counts,
  STARTDATE: time,
  ENDDATE: time,
  LOGDATE: time,
  DEPDATE: time,
  REPLAYDATE: time,
  LOG_FIELD: text,
  EXECUTING_SERVER: { ...name, optional: true },
  EXECUTING_USER: { ...name, optional: true },
  CLIENT: { ...name, optional: true },
};

/** In a job's table, two of the columns have other names. */
export const jobNames: Record<string, string> = { ID_BATCH: "ID_JOB", TRANSNAME: "JOBNAME" };

/** The columns have Kettle's names and meanings, so that its tables and the reports on them go on working. */
export const logColumns = {
  runTable,
  stepTable: {
    ID_BATCH: integer,
    CHANNEL_ID: name,
    LOG_DATE: time,
    TRANSNAME: name,
    STEPNAME: name,
    STEP_COPY: integer,
    ...counts,
    LOG_FIELD: { ...text, optional: true },
  },
  performanceTable: {
    ID_BATCH: integer,
    SEQ_NR: integer,
    LOGDATE: time,
    TRANSNAME: name,
    STEPNAME: name,
    STEP_COPY: integer,
    ...counts,
    INPUT_BUFFER_ROWS: integer,
    OUTPUT_BUFFER_ROWS: integer,
  },
  jobTable: Object.fromEntries(Object.entries(runTable).map(([value, column]) => [jobNames[value] ?? value, column])),
  checkpointTable: {
    CHANNEL_ID: name,
    ID_JOB_RUN: name,
    JOBNAME: name,
    ATTEMPT_NR: integer,
    STATUS: runTable.STATUS,
    RESUMED_AFTER: name,
    CHECKPOINT_NAME: name,
    FAILED_ENTRY: name,
    ERROR_MESSAGE: text,
    STARTDATE: time,
    LOGDATE: time,
    PARAMETERS: { ...text, optional: true },
  },
} satisfies Record<LogTableKind, Record<string, LogColumn>>;

export const columnsOf = (kind: LogTableKind): Record<string, LogColumn> => logColumns[kind];

export const usualColumns = (kind: LogTableKind) =>
  Object.entries(columnsOf(kind)).flatMap(([value, { optional }]) => (optional ? [] : [value]));

/** The variables of a flow with a run table, until that table has been read: as for its first run. */
export function firstLogVariables({ kind, logging }: Flow): Record<string, string> {
  const { table } = (logging?.[kind === "job" ? "jobTable" : "runTable"] ?? {}) as { table?: string };
  if (!table) return {};
  const { batch, start, end } = logVariables[kind];
  const now = new Date().toISOString().replace("T", " ").slice(0, -1);
  return { [batch]: "0", [start]: "1900-01-01 00:00:00.000", [end]: now };
}
