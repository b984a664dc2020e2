import { existsSync, readFileSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { RequestedFlow, RunEnd } from "../engine/app/runs/executor.ts";
import { messageOf } from "../engine/base/errors.ts";
import { redact } from "../engine/base/secrets.ts";
import { PROJECT_FILE } from "../shared/project.ts";

const say = (message: string) => console.error(`samovar: ${redact(message)}`);

function fileOf(flow: RequestedFlow): string {
  if ("name" in flow) return join(flow.repository, flow.directory, flow.name);
  if ("document" in flow) return flow.document.file;
  return "file" in flow ? flow.file : flow.actionSequence;
}

/** Finding the project in the usual way would load the engine on this thread too, and slow every run that has no alerts. */
function mayHaveAlerts(folder: string): boolean {
  const settings = join(folder, PROJECT_FILE);
  if (existsSync(settings)) return readFileSync(settings).includes("alerts");
  const isRepository = existsSync(folder) && statSync(folder).isFile();
  return isRepository || (dirname(folder) !== folder && mayHaveAlerts(dirname(folder)));
}

/** Sends the alerts of the flow's project. Trouble with them is told, and leaves the exit status alone. */
export async function sendAlerts(flow: RequestedFlow, ended: Promise<RunEnd>): Promise<void> {
  try {
    const file = resolve(fileOf(flow));
    if (!mayHaveAlerts(dirname(file))) return;
    await (await import("../engine/app/alerts/command-alerts.ts")).sendAlertsOf(file, ended, say);
  } catch (error) {
    say(`No alert could be sent: ${messageOf(error)}`);
  }
}
