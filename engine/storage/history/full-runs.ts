import { appendFileSync, existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { RunRecord } from "../../../shared/run-record.ts";
import { statOf } from "../../base/system/paths.ts";
import { jsonLines, readJsonLines, replaceFile } from "../formats/stored-files.ts";
import { identifyFlow } from "../identity/flow-identity.ts";
import { historyFolder, runIds } from "./folder.ts";
import { childRuns, readableRecords } from "./records.ts";
import type { FullRun } from "./run-store.ts";

/*
 * For each transformation, a list of the runs that read its whole input, whichever job ran them. It outlasts their
 * records, since rows that an earlier run set aside may have been loaded by any of them.
 */

const MOST_BYTES = 256 * 2 ** 10;
const KEPT_RUNS = 1000;

const listsFolder = () => join(historyFolder(), "full-runs");

function append(folder: string, { id, kind, flowId, retryOf, startedAt }: RunRecord): void {
  if (kind !== "transformation" || retryOf !== undefined) return;
  const file = join(folder, `${flowId}.jsonl`);
  if ((statOf(file)?.size ?? 0) > MOST_BYTES) replaceFile(file, jsonLines(readJsonLines(file).slice(-KEPT_RUNS)));
  appendFileSync(file, jsonLines([{ id, startedAt } satisfies FullRun]));
}

const withChildren = (run: RunRecord): RunRecord[] => [run, ...childRuns(run.id).flatMap(withChildren)];

/** Version 0.1 kept neither these lists nor its flows' identities. Both are made from its runs, once. */
export function upgradeHistory(): void {
  if (existsSync(listsFolder()) || !existsSync(historyFolder())) return;
  const draft = mkdtempSync(`${listsFolder()}-`);
  try {
    const runs = readableRecords(runIds().toReversed()).flatMap(withChildren);
    for (const file of new Set(runs.map((run) => run.file))) identifyFlow(file);
    for (const run of runs) append(draft, run);
    renameSync(draft, listsFolder());
  } catch (error) {
    // Another process may have done the same meanwhile.
    if (!existsSync(listsFolder())) throw error;
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}

/** Call it before the run's record is first written. */
export function noteRun(run: RunRecord): void {
  upgradeHistory();
  mkdirSync(listsFolder(), { recursive: true });
  append(listsFolder(), run);
}

/** The oldest first. */
export function fullRunsAfter({ id, flowId, startedAt }: RunRecord): FullRun[] {
  upgradeHistory();
  const all = readJsonLines<FullRun>(join(listsFolder(), `${flowId}.jsonl`));
  return all.filter((other) => other.id !== id && other.startedAt >= startedAt);
}
