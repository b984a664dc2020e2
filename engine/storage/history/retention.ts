import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { isOpen } from "../../../shared/rejects.ts";
import type { Retention, RunRecord } from "../../../shared/run-record.ts";
import { isActive } from "../../../shared/run-record.ts";
import { sharedState } from "../../base/shared-state.ts";
import { millisecondsIn } from "../../base/system/wait.ts";
import { historyFolder, runIds, servedMark, startOf } from "./folder.ts";
import { deleteRun, readableRecords, withRejectingChildren } from "./records.ts";
import { StoredFormat } from "../formats/stored-format.ts";
import { replaceFile, unlessMissing } from "../formats/stored-files.ts";

const usual: Retention = { days: 90, runs: 50 };

const retentionFormat = new StoredFormat<Partial<Retention>>([]);

const settingsFile = () => join(historyFolder(), "retention.json");

export function readRetention(): Retention {
  const text = unlessMissing(() => readFileSync(settingsFile(), "utf8"));
  const { format = 1, ...retention } = JSON.parse(text ?? "{}");
  return { ...usual, ...retentionFormat.upgrade(retention, format, settingsFile()) };
}

export async function setRetention({ days, runs }: Retention): Promise<void> {
  if (![days, runs].every((limit) => Number.isInteger(limit) && limit >= 1))
    throw new Error("The days and the runs to keep must be whole numbers from 1");
  mkdirSync(historyFolder(), { recursive: true, mode: 0o700 });
  replaceFile(settingsFile(), JSON.stringify({ format: retentionFormat.version, days, runs }));
  await removeOldRuns();
}

const mayHoldRows = ({ setAside, state }: RunRecord) => setAside > 0 || state === "killed";

/** Rows that were set aside from a load that committed are nowhere else. */
async function holdsRows(root: RunRecord): Promise<boolean> {
  await sharedState()?.fetch(root.id);
  const { RejectedRows } = await import("./rejected-rows.ts");
  return withRejectingChildren(root)
    .filter(({ committed, state }) => committed || state === "killed")
    .some(({ id }) => new RejectedRows(id).causes().some(isOpen));
}

export const mayBeRemoved = async (run: RunRecord) => !isActive(run) && !(mayHoldRows(run) && (await holdsRows(run)));

export async function removeOldRuns(now = Date.now()): Promise<void> {
  const { days, runs } = readRetention();
  const newer = new Map<string, number>();
  const old = runIds().filter((run) => {
    if (existsSync(servedMark(run))) return false;
    const flow = run.slice(run.lastIndexOf("-"));
    const count = newer.get(flow) ?? 0;
    newer.set(flow, count + 1);
    return count >= runs || startOf(run) < now - days * millisecondsIn.days;
  });
  for (const run of readableRecords(old)) if (await mayBeRemoved(run)) deleteRun(run.id);
}
