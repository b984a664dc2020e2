import { appendFileSync, existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { RunRecord } from "../../../shared/run-record.ts";
import { isActive } from "../../../shared/run-record.ts";
import { statOf } from "../../base/system/paths.ts";
import { jsonLines, readJsonLines, replaceFile, unlessMissing } from "../formats/stored-files.ts";
import { identifyFlow } from "../identity/flow-identity.ts";
import { isServed } from "../repositories/pinned-version.ts";
import { historyFolder, rootRun, runFolder, runIds } from "./folder.ts";
import { childRuns, readableRecords } from "./records.ts";
import type { FullRun } from "./run-store.ts";

/*
 * For each transformation, a list of the runs that read its whole input, whichever job ran them. It outlasts their
 * records, since rows that an earlier run set aside may have been loaded by any of them.
 */

const MOST_BYTES = 256 * 2 ** 10;
const KEPT_RUNS = 1000;

const listsFolder = () => join(historyFolder(), "full-runs");

const listFile = (flowId: string) => join(listsFolder(), `${flowId}.jsonl`);
/** In the folder of a run that is in the lists with all its children, or that adds them itself. */
const listedFile = (run: string) => join(runFolder(run), "listed");

/** The oldest first. A run may have been added twice, or late. */
function readList(flowId: string): FullRun[] {
  const byId = new Map(readJsonLines<FullRun>(listFile(flowId)).map((run) => [run.id, run]));
  return [...byId.values()].sort((one, other) => one.startedAt - other.startedAt);
}

function append({ id, kind, flowId, retryOf, startedAt }: RunRecord): void {
  if (kind !== "transformation" || retryOf !== undefined) return;
  mkdirSync(listsFolder(), { recursive: true });
  const file = listFile(flowId);
  if ((statOf(file)?.size ?? 0) > MOST_BYTES) replaceFile(file, jsonLines(readList(flowId).slice(-KEPT_RUNS)));
  appendFileSync(file, jsonLines([{ id, startedAt } satisfies FullRun]));
}

const withChildren = (run: RunRecord): RunRecord[] => [run, ...childRuns(run.id).flatMap(withChildren)];

/**
 * Version 0.1 keeps neither these lists nor its flows' identities, so both are made from its runs. It may add runs at any
 * time, as when a scheduler still starts it.
 */
export function upgradeHistory(): void {
  const unlisted = runIds().filter((run) => !existsSync(listedFile(run)));
  for (const root of readableRecords(unlisted.toReversed())) {
    const runs = withChildren(root);
    for (const file of new Set(runs.map((run) => run.file))) identifyFlow(file);
    for (const run of runs) append(run);
    if (!isActive(root)) unlessMissing(() => writeFileSync(listedFile(root.id), ""));
  }
}

/** Call it before the run's record is first written. */
export function noteRun(run: RunRecord): void {
  if (rootRun(run.id) === run.id) {
    writeFileSync(listedFile(run.id), "");
    // It looks at every run, and a server keeps very many.
    if (!isServed()) upgradeHistory();
  }
  append(run);
}

/** The oldest first. */
export function fullRunsAfter({ id, flowId, startedAt }: RunRecord): FullRun[] {
  upgradeHistory();
  return readList(flowId).filter((other) => other.id !== id && other.startedAt >= startedAt);
}

/**
 * The latest runs of a transformation that other flows started, the newest first. A job that runs it for each row must not
 * bury its other runs, so only the last of each job's run counts.
 */
export function runsUnderOthers(file: string, most = Infinity): RunRecord[] {
  const kept = readList(identifyFlow(file).id)
    .map(({ id }) => id)
    .filter((id) => rootRun(id) !== id && existsSync(runFolder(id)));
  const lastOfEach = new Map(kept.map((id) => [rootRun(id), id]));
  return readableRecords([...lastOfEach.values()].toReversed().slice(0, most));
}
