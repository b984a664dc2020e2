import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Flow } from "../../../shared/flow.ts";
import type { RunRecord } from "../../../shared/run-record.ts";
import { cutOff, isActive, isUndone, workOf } from "../../../shared/run-record.ts";
import { rootRun, runFolder, runIds } from "./folder.ts";
import { StoredFormat } from "../formats/stored-format.ts";
import { flowFormat } from "../formats/flow-format.ts";
import { replaceFile, unlessMissing } from "../formats/stored-files.ts";
import { statOf } from "../../base/system/paths.ts";
import { firstFlowId, flowFiles, identifyFlow } from "../identity/flow-identity.ts";
import { isLeased } from "./lease.ts";

interface StoredRecord {
  format: number;
  run: RunRecord;
}

/** Of everything in a run's folder but its flow. The version stands in the run's record. */
const runFormat = new StoredFormat<StoredRecord>([
  ({ format, run }) => {
    const { parameters, arguments: given, environment } = run.inputs ?? {};
    const values = { parameters, arguments: given, environment };
    return { format, run: { ...run, flowId: firstFlowId(run.file), values, sharesLog: run.entry !== undefined } };
  },
]);

/** A run that is going rewrites its record every second or so. */
const SILENT_MILLISECONDS = 60_000;

/** A run's lease covers its children. */
export const leaseFile = (run: string) => join(runFolder(rootRun(run)), "lease");
const recordFile = (run: string) => join(runFolder(run), "run.json");
const flowFile = (run: string) => join(runFolder(run), "flow.json");

export function writeRecord(run: RunRecord): void {
  const stored: StoredRecord = { format: runFormat.version, run };
  replaceFile(recordFile(run.id), JSON.stringify(stored), run.setAside > 0);
}

/** A run has no lease if version 0.1 started it, or if the disk has no locks. */
function hasDied(run: RunRecord): boolean {
  if (!isActive(run)) return false;
  const leased = isLeased(leaseFile(run.id));
  if (leased !== undefined) return !leased;
  return Date.now() - (statOf(recordFile(rootRun(run.id)))?.mtimeMs ?? 0) > SILENT_MILLISECONDS;
}

export function readRecord(run: string, fileOf = flowFiles()): RunRecord {
  const read = (): RunRecord => {
    const text = unlessMissing(() => readFileSync(recordFile(run), "utf8"));
    if (text === undefined) throw new Error(`There is no run "${run}"`);
    const stored: StoredRecord = JSON.parse(text);
    const record = runFormat.upgrade(stored, stored.format, `Run ${run}`).run;
    return { ...record, file: fileOf(record.flowId) ?? record.file };
  };
  const first = read();
  if (!hasDied(first)) return first;
  // It may have ended in the ordinary way since the first look.
  const last = read();
  return isActive(last) ? cutOff(last, "killed", "Its process ended before the run did") : last;
}

/** One run that is half removed, damaged or from a newer version does not hide the others. */
export function readableRecords(runs: string[]): RunRecord[] {
  if (runs.length === 0) return [];
  const fileOf = flowFiles();
  return runs.flatMap((run) => {
    try {
      return [readRecord(run, fileOf)];
    } catch {
      return [];
    }
  });
}

const runIdsOf = (file?: string) => runIds(file === undefined ? undefined : identifyFlow(file).id);

export const listRuns = (file?: string, most = Infinity) => readableRecords(runIdsOf(file).slice(0, most));

export function childRuns(run: string): RunRecord[] {
  const numbers = (unlessMissing(() => readdirSync(runFolder(run))) ?? []).filter((name) => /^\d+$/.test(name));
  return readableRecords(numbers.toSorted((one, other) => Number(one) - Number(other)).map((name) => `${run}.${name}`));
}

/** A run, and those below it that rejected rows. An undone attempt gives way to the next. */
export function withRejectingChildren(run: RunRecord): RunRecord[] {
  const children = childRuns(run.id);
  const latest = new Map(children.map((child) => [workOf(child), child]));
  const isReplaced = (child: RunRecord) => run.kind === "job" && isUndone(child) && latest.get(workOf(child)) !== child;
  const rejecting = children.filter(
    (child) => (child.rejectedRows > 0 || child.state === "killed") && !isReplaced(child),
  );
  return [run, ...rejecting.flatMap(withRejectingChildren)];
}

/** The run whose id starts with this text. Without any, the latest. */
export function findRun(start = "", file?: string): RunRecord {
  if (start.includes(".")) return readRecord(start);
  const found = runIdsOf(file).filter((run) => run.startsWith(start));
  if (found.length === 0) throw new Error(start ? `There is no run "${start}"` : "Nothing has been run yet");
  if (start && found.length > 1) throw new Error(`${found.length} runs start with "${start}". Give more of the id`);
  return readRecord(found[0]);
}

export function deleteRun(run: string): void {
  if (readableRecords([run]).some(isActive)) throw new Error("The run is still going. Stop it first");
  deleteEndedRun(run);
}

export const deleteEndedRun = (run: string) => rmSync(runFolder(run), { recursive: true, force: true });

export const writeRunFlow = (run: string, flow: Flow, flush = false) =>
  replaceFile(flowFile(run), JSON.stringify({ samovar: flowFormat.version, ...flow }), flush);

/** The flow as it was when the run started. */
export function readRunFlow(run: string): Flow {
  const { samovar = 1, ...flow } = JSON.parse(readFileSync(flowFile(run), "utf8"));
  return flowFormat.upgrade(flow, samovar, `The flow of run ${run}`);
}
