import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../base/errors.ts";
import { redact } from "../../base/secrets.ts";
import { pathWithin } from "../../base/system/paths.ts";
import { findProject } from "../../storage/repositories/project-file.ts";
import { openSqlite } from "../../storage/server/sqlite.ts";
import { openServerStore } from "../../storage/server/store.ts";
import type { RunEnd } from "../runs/executor.ts";
import { Alerts } from "./alerts.ts";
import type { AlertedRun } from "./run-events.ts";
import { outcomeOf } from "./run-events.ts";

/** Enough for three attempts. */
const PATIENCE_MILLISECONDS = 3500;

/**
 * Sends the alerts for a run of the command line. It shares the state of the project's server on this machine, so what
 * cannot be sent now goes with the next run, or from that server.
 */
export async function sendAlertsOf(file: string, ended: Promise<RunEnd>, say: (message: string) => void) {
  const project = await findProject(dirname(file));
  if (!project?.settings.alerts?.length) return;
  const root = project.repository ?? project.folder;
  const run = await ended.then(
    ({ record }): AlertedRun => ({ ...outcomeOf(record), id: record.id, flow: pathWithin(root, record.file) }),
    (error: unknown): AlertedRun => ({
      flow: pathWithin(root, file),
      status: "failure",
      rejected: 0,
      error: { message: redact(messageOf(error)) },
    }),
  );
  const sql = openSqlite(root);
  try {
    const alerts = new Alerts({ store: await openServerStore(sql), project: () => project, say });
    await sql.transaction(() => alerts.runEnded(run));
    const until = Date.now() + PATIENCE_MILLISECONDS;
    for (let next = await alerts.deliver(); next !== undefined && next < until; next = await alerts.deliver())
      await sleep(Math.max(0, next - Date.now()));
  } finally {
    await sql.close();
  }
}
