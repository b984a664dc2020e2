import type { Flow } from "../../../shared/flow.ts";
import { withDatabase } from "../../connectors/databases/connections/connect.ts";
import { messageOf } from "../../base/errors.ts";
import { readLogging } from "../logging/read-settings.ts";
import type { LogValues } from "../logging/table.ts";
import { hasConnection, LogTable, wantedTables } from "../logging/table.ts";
import type { Environment } from "../../sdk/environment/environment.ts";
import type { Logger } from "../../base/logger.ts";
import { millisecondsIn } from "../../base/system/wait.ts";
import type { AttemptLog } from "../../runtime/jobs/checkpoints/storage.ts";

const statuses = { success: "end", failure: "failed", stopped: "stopped" };

const placeOf = (after: string[] | undefined) => after?.join(" > ");

/**
 * Keeps one row of the checkpoint log table for this attempt, if the job has such a table. Each write connects anew, as
 * the database may be the very thing that fails. Once the job has started, a write that fails is only a warning.
 */
export async function openAttemptLog(
  flow: Flow,
  environment: Environment,
  log: Logger,
): Promise<AttemptLog | undefined> {
  const wanted = wantedTables(readLogging(flow, environment), "job").find(({ kind }) => kind === "checkpointTable");
  if (!wanted || !hasConnection(wanted, environment, log)) return undefined;
  const write = (work: (table: LogTable) => Promise<unknown>) =>
    withDatabase(wanted.connection, environment, {}, async (database) => work(await LogTable.open(database, wanted)));
  await write(async (table) => {
    if (wanted.keepDays && table.has("JOBNAME", "LOGDATE"))
      await table.delete({ JOBNAME: flow.name }, ["LOGDATE", Date.now() - wanted.keepDays * millisecondsIn.days]);
  });

  let row: LogValues = {};
  let writing = Promise.resolve();
  function later(work: (table: LogTable) => Promise<unknown>): Promise<void> {
    const warn = (error: unknown) => log.warn(`Could not write the checkpoint log table: ${messageOf(error)}`);
    return (writing = writing.then(() => write(work).then(() => {}, warn)));
  }
  /** With no column to find the row by, it is written once, at the end. */
  function change(values: LogValues, isLast = false): Promise<void> {
    const now: LogValues = (row = { ...row, ...values, LOGDATE: Date.now() });
    return later(async (table) => {
      if (!table.has("CHANNEL_ID")) return isLast && table.insert([now]);
      const own = { CHANNEL_ID: now.CHANNEL_ID };
      return (await table.aggregate("COUNT", "CHANNEL_ID", own)) ? table.update(now, own) : table.insert([now]);
    });
  }

  return {
    begin(run, { attempt, runs, resumed, parameters }) {
      const cutOff = { CHANNEL_ID: runs.at(-2), STATUS: "running" };
      if (cutOff.CHANNEL_ID)
        void later(async (table) => table.has("CHANNEL_ID", "STATUS") && table.update({ STATUS: "killed" }, cutOff));
      return change({
        CHANNEL_ID: run,
        ID_JOB_RUN: runs[0],
        JOBNAME: flow.name,
        ATTEMPT_NR: attempt,
        STATUS: "running",
        RESUMED_AFTER: placeOf(resumed?.after),
        CHECKPOINT_NAME: placeOf(resumed?.after),
        STARTDATE: Date.now(),
        PARAMETERS: JSON.stringify(parameters),
      });
    },
    checkpoint: (after) => void change({ CHECKPOINT_NAME: placeOf(after) }),
    async end({ status, error, started }) {
      if (started)
        await change({ STATUS: statuses[status], FAILED_ENTRY: error?.step, ERROR_MESSAGE: error?.message }, true);
    },
  };
}
