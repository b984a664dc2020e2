import { hostname, userInfo } from "node:os";
import { setTimeout } from "node:timers/promises";
import type { LogTableKind } from "../../../shared/log-tables.ts";
import type { StepMetrics } from "../../../shared/run.ts";
import type { RunRecord } from "../../../shared/run-record.ts";
import { isActive } from "../../../shared/run-record.ts";
import type { Database } from "../../connectors/databases/connections/database.ts";
import { openDatabase } from "../../connectors/databases/connections/connect.ts";
import { messageOf } from "../../base/errors.ts";
import type { Environment } from "../../sdk/environment/environment.ts";
import type { Logger } from "../../base/logger.ts";
import { formatLogLine } from "../../base/logger.ts";
import { millisecondsIn } from "../../base/system/wait.ts";
import { lineCounts, logVariables } from "../../base/log-columns.ts";
import type { Logging } from "../../sdk/logging-settings.ts";
import type { LogValues, WantedTable } from "./table.ts";
import { hasConnection, LogTable, wantedTables } from "./table.ts";
import { runStore } from "../history/store.ts";
import { startOf } from "../history/folder.ts";

const WRITE_MILLISECONDS = 5000;
/** Past this many snapshots that wait to be written, neighbours are merged. */
const MOST_WAITING = 20_000;
const LOG_LINES = 5000;
const LONG_AGO = Date.UTC(1900, 0, 1);

type Count = (typeof lineCounts)[keyof typeof lineCounts];

const countsBy = (count: (figure: Count, column: string) => number) =>
  Object.fromEntries(Object.entries(lineCounts).map(([column, figure]) => [column, count(figure, column)]));

/** A count of the step that its column names. With none: the most rows read, the last step's written, and other sums. */
function countOfRun(metrics: StepMetrics[], figure: Count, step: string | undefined): number {
  const of = (name?: string) =>
    metrics.reduce((sum, copy) => sum + ((name ?? copy.step) === copy.step ? copy[figure] : 0), 0);
  if (step !== undefined || (figure !== "read" && figure !== "written")) return of(step);
  return figure === "read" ? Math.max(0, ...metrics.map((copy) => of(copy.step))) : of(metrics.at(-1)?.step);
}

async function lastGoodEnd(table: LogTable, run: RunRecord) {
  const lastGood = { TRANSNAME: run.name, STATUS: "end", ERRORS: 0 };
  const stored = table.has("ENDDATE") ? await table.aggregate("MAX", "ENDDATE", lastGood) : null;
  return stored === null ? undefined : { stored };
}

/**
 * The time up to which a run has read its sources, where the next one starts. A resumed job read them in its first attempt.
 * A retry, or a job that began halfway, has read nothing new.
 */
function readUpTo({ startedAt, resumedFrom, retryOf, fromEntry }: RunRecord): number | undefined {
  if (retryOf !== undefined || fromEntry !== undefined) return undefined;
  return resumedFrom === undefined ? startedAt : startOf(resumedFrom);
}

async function logText(run: RunRecord, step?: string): Promise<string> {
  const log = await runStore.openLog(run.id, { step });
  return log
    .lines(Math.max(0, log.total - LOG_LINES), LOG_LINES)
    .map(formatLogLine)
    .join("\n");
}

/** Writes one run to its flow's log tables, over connections of their own so that a rollback keeps the rows. */
export class LogTables {
  readonly #tables: Partial<Record<LogTableKind, LogTable>> = {};
  readonly #databases = new Map<string, Database>();
  readonly #log: Logger;
  #batch = 0;
  #sequence = 0;
  #waiting: { time: number; metrics: StepMetrics[] }[] = [];
  #written: StepMetrics[] = [];
  #lastWrite = Date.now();
  #writing: Promise<void> | undefined;

  private constructor(log: Logger) {
    this.#log = log;
  }

  /** A table that cannot be written refuses the run. Once the run has started, a failure is only a warning. */
  static async start(logging: Logging, environment: Environment, run: RunRecord, log: Logger): Promise<LogTables> {
    const tables = new LogTables(log);
    try {
      for (const wanted of wantedTables(logging, run.kind))
        if (wanted.kind !== "checkpointTable" && hasConnection(wanted, environment, log))
          await tables.#open(wanted, environment, run);
      await tables.#begin(run);
      await tables.#setVariables(logging, run, environment);
      return tables;
    } catch (error) {
      await tables.#close();
      throw error;
    }
  }

  snapshot(run: RunRecord): void {
    const { runTable, performanceTable } = this.#tables;
    if (performanceTable) this.#waiting.push({ time: Date.now(), metrics: run.metrics });
    if (this.#waiting.length > MOST_WAITING) this.#waiting = this.#waiting.filter((_, index) => index % 2 === 0);
    if (this.#writing || Date.now() - this.#lastWrite < WRITE_MILLISECONDS) return;
    this.#lastWrite = Date.now();
    // SQLite has one writer at a time, and that may be this very run.
    const isFree = (table?: LogTable) => table && !table.database.dialect.locksWholeFile;
    this.#writing = this.#attempt(async () => {
      if (isFree(performanceTable)) await this.#writeSnapshots(run);
      if (isFree(runTable)) await this.#updateRun(run);
    }).finally(() => (this.#writing = undefined));
  }

  async end(run: RunRecord): Promise<void> {
    await this.#writing;
    this.#waiting.push({ time: Date.now(), metrics: run.metrics });
    await this.#attempt(() => this.#writeSnapshots(run));
    await this.#attempt(() => this.#writeSteps(run));
    await this.#attempt(() => this.#updateRun(run));
    await this.#close();
  }

  async #open(wanted: WantedTable, environment: Environment, run: RunRecord): Promise<void> {
    const { connection, kind, keepDays } = wanted;
    if (!this.#databases.has(connection)) this.#databases.set(connection, await openDatabase(connection, environment));
    const table = (this.#tables[kind] = await LogTable.open(this.#databases.get(connection)!, wanted));
    const date = kind === "stepTable" ? "LOG_DATE" : "LOGDATE";
    if (keepDays && table.has(date, "TRANSNAME"))
      await table.delete({ TRANSNAME: run.name }, [date, Date.now() - keepDays * millisecondsIn.days]);
  }

  #identity(run: RunRecord): LogValues {
    return { ID_BATCH: this.#batch, CHANNEL_ID: run.id, TRANSNAME: run.name };
  }

  /** Takes the next batch number. If another run took the same one meanwhile, this one gives it up and tries again. */
  async #begin(run: RunRecord): Promise<void> {
    const { runTable } = this.#tables;
    const numbered = Object.values(this.#tables).filter((table) => table.has("ID_BATCH"));
    for (const table of numbered) this.#batch = Math.max(this.#batch, Number(await table.aggregate("MAX", "ID_BATCH")));
    this.#batch++;
    if (!runTable?.has("ID_BATCH")) return;
    await runTable.insert([await this.#runRow(runTable, run, "start")]);
    if (!runTable.has("CHANNEL_ID") || (await runTable.aggregate("COUNT", "ID_BATCH", { ID_BATCH: this.#batch })) === 1)
      return;
    await runTable.delete(this.#identity(run));
    await setTimeout(Math.random() * 100);
    return this.#begin(run);
  }

  /** Until a run has succeeded, the start keeps the value that the environment gave it. */
  async #setVariables(logging: Logging, run: RunRecord, { data, conventions }: Environment): Promise<void> {
    const { runTable } = this.#tables;
    const names = logVariables[run.kind];
    const set = (name: string, value: string) => data.variables.set(name, { value, source: "built-in" });
    if (!runTable) {
      // The flow's run table has been left out, and its first-run values would pass for real ones.
      const wanted = logging[run.kind === "job" ? "jobTable" : "runTable"]?.table;
      for (const name of wanted ? Object.values(names) : [])
        if (data.variables.get(name)?.source === "built-in") data.variables.delete(name);
      return;
    }
    const since = await lastGoodEnd(runTable, run);
    set(names.batch, String(this.#batch));
    set(names.end, runTable.timeText(run.startedAt, conventions));
    if (since) set(names.start, runTable.timeText(since, conventions));
  }

  /** As in Kettle, STARTDATE to ENDDATE is the time since the last good run, and REPLAYDATE is this one's start. */
  async #runRow(table: LogTable, run: RunRecord, status: string): Promise<LogValues> {
    const stepOf = (column: string) => table.wanted.columns.find(({ value }) => value === column)?.step;
    const counts = countsBy((figure, column) => countOfRun(run.metrics, figure, stepOf(column)));
    const since = (await lastGoodEnd(table, run)) ?? LONG_AGO;
    return {
      ...this.#identity(run),
      ...counts,
      STATUS: status,
      ERRORS: run.state === "failure" ? Math.max(1, counts.ERRORS) : counts.ERRORS,
      STARTDATE: since,
      ENDDATE: readUpTo(run) ?? since,
      LOGDATE: Date.now(),
      DEPDATE: run.startedAt,
      REPLAYDATE: run.startedAt,
      LOG_FIELD: table.has("LOG_FIELD") && !isActive(run) ? await logText(run) : undefined,
      EXECUTING_SERVER: hostname(),
      EXECUTING_USER: table.has("EXECUTING_USER") ? userInfo().username : undefined,
      CLIENT: "Samovar",
    };
  }

  async #updateRun(run: RunRecord): Promise<void> {
    const table = this.#tables.runTable;
    if (!table || (isActive(run) && !table.has("ID_BATCH"))) return;
    const row = await this.#runRow(table, run, isActive(run) ? "running" : run.state === "success" ? "end" : "stop");
    const { STARTDATE: _, ...changing } = row;
    await (table.has("ID_BATCH") ? table.update(changing, this.#identity(run)) : table.insert([row]));
  }

  async #writeSteps(run: RunRecord): Promise<void> {
    const table = this.#tables.stepTable;
    if (!table) return;
    const rows = run.metrics.map(async (copy) => ({
      ...this.#identity(run),
      ...countsBy((figure) => copy[figure]),
      LOG_DATE: Date.now(),
      STEPNAME: copy.step,
      STEP_COPY: copy.copy,
      LOG_FIELD: table.has("LOG_FIELD") ? await logText(run, copy.step) : undefined,
    }));
    await table.insert(await Promise.all(rows));
  }

  async #writeSnapshots(run: RunRecord): Promise<void> {
    const rows = this.#waiting.splice(0).flatMap(({ time, metrics }) => {
      const before = this.#written;
      this.#written = metrics;
      this.#sequence++;
      return metrics.map((copy, index) => ({
        ...this.#identity(run),
        ...countsBy((figure) => copy[figure] - (before[index]?.[figure] ?? 0)),
        SEQ_NR: this.#sequence,
        LOGDATE: time,
        STEPNAME: copy.step,
        STEP_COPY: copy.copy,
        INPUT_BUFFER_ROWS: copy.inputBuffer,
        OUTPUT_BUFFER_ROWS: copy.outputBuffer,
      }));
    });
    await this.#tables.performanceTable?.insert(rows);
  }

  async #attempt(write: () => Promise<void>): Promise<void> {
    await write().catch((error: unknown) => this.#log.warn(`Could not write a log table: ${messageOf(error)}`));
  }

  async #close(): Promise<void> {
    await Promise.allSettled([...this.#databases.values()].map((database) => database.close()));
  }
}
