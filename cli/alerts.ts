import { dirname, join, resolve } from "node:path";
import type { RequestedFlow, RunEnd } from "../engine/app/runs/executor.ts";
import { messageOf } from "../engine/base/errors.ts";
import { redact } from "../engine/base/secrets.ts";
import { openRepository } from "../engine/storage/repositories/open-repository.ts";
import { projectFolderOf } from "../engine/storage/repositories/project-file.ts";
import { PROJECT_FILE } from "../shared/project.ts";

const say = (message: string) => console.error(`samovar: ${redact(message)}`);

function fileOf(flow: RequestedFlow): string {
  if ("name" in flow) return join(flow.repository, flow.directory, flow.name);
  if ("document" in flow) return flow.document.file;
  return "file" in flow ? flow.file : flow.actionSequence;
}

/** Sends the alerts of the flow's project. Trouble with them is told, and leaves the exit status alone. */
export async function sendAlerts(flow: RequestedFlow, ended: Promise<RunEnd>): Promise<void> {
  try {
    const file = resolve(fileOf(flow));
    const root = projectFolderOf(dirname(file));
    // Most projects have none, and their runs should not wait for what sends them to load.
    if (root === undefined || !(await openRepository(root).read(PROJECT_FILE))?.bytes.includes("alerts")) return;
    await (await import("../engine/app/alerts/command-alerts.ts")).sendAlertsOf(root, file, ended, say);
  } catch (error) {
    say(`No alert could be sent: ${messageOf(error)}`);
  }
}
