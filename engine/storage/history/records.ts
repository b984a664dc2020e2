import { readdirSync, readFileSync, rmSync } from "node:fs";
import { hostname, uptime } from "node:os";
import { join } from "node:path";
import type { Flow } from "../../../shared/flow.ts";
import type { RunRecord } from "../../../shared/run-record.ts";
import { isActive } from "../../../shared/run-record.ts";
import { isRunning } from "../../base/system/running.ts";
import { replaceFile, runFolder, runIds, unlessMissing } from "./folder.ts";
import { StoredFormat } from "../formats/stored-format.ts";
import { flowFormat } from "../formats/flow-format.ts";

interface StoredRecord {
  format: number;
  machine: string;
  process: number;
  run: RunRecord;
}

/** Of everything in a run's folder but its flow. The version stands in the run's record. */
const runFormat = new StoredFormat<StoredRecord>([]);

/** The system's uptime and its clock drift apart a little. */
const BOOT_MARGIN = 60_000;

const recordFile = (run: string) => join(runFolder(run), "run.json");
const flowFile = (run: string) => join(runFolder(run), "flow.json");

export function writeRecord(run: RunRecord): void {
  const stored: StoredRecord = { format: runFormat.version, machine: hostname(), process: process.pid, run };
  replaceFile(recordFile(run.id), JSON.stringify(stored), run.setAside > 0);
}

function hasDied({ machine, process, run }: StoredRecord): boolean {
  if (!isActive(run) || machine !== hostname()) return false;
  return run.startedAt < Date.now() - uptime() * 1000 - BOOT_MARGIN || !isRunning(process);
}

/** The record of a run that was cut off, with the steps that were at work marked as stopped. */
export function cutOff(run: RunRecord, state: "killed" | "stopped", message: string): RunRecord {
  const metrics = run.metrics.map((copy) => (copy.state === "running" ? { ...copy, state: "stopped" as const } : copy));
  const visits = run.visits?.map((visit) =>
    visit.state === "running" ? { ...visit, state: "stopped" as const } : visit,
  );
  return {
    ...run,
    state,
    metrics,
    visits,
    progress: undefined,
    debug: undefined,
    error: state === "killed" ? { message } : undefined,
  };
}

export function readRecord(run: string): RunRecord {
  const read = (): StoredRecord => {
    const text = unlessMissing(() => readFileSync(recordFile(run), "utf8"));
    if (text === undefined) throw new Error(`There is no run "${run}"`);
    const stored: StoredRecord = JSON.parse(text);
    return runFormat.upgrade(stored, stored.format, `Run ${run}`);
  };
  const stored = read();
  if (!hasDied(stored)) return stored.run;
  // Its process may have ended in the ordinary way since the first look.
  const last = read().run;
  return isActive(last) ? cutOff(last, "killed", "Its process ended before the run did") : last;
}

/** One run that is half removed, damaged or from a newer version does not hide the others. */
export function readableRecords(runs: string[]): RunRecord[] {
  return runs.flatMap((run) => {
    try {
      return [readRecord(run)];
    } catch {
      return [];
    }
  });
}

export const listRuns = (file?: string, most = Infinity) => readableRecords(runIds(file).slice(0, most));

export function childRuns(run: string): RunRecord[] {
  const numbers = (unlessMissing(() => readdirSync(runFolder(run))) ?? []).filter((name) => /^\d+$/.test(name));
  return readableRecords(numbers.toSorted((one, other) => Number(one) - Number(other)).map((name) => `${run}.${name}`));
}

/** A run, and those below it that rejected rows. */
export const withRejectingChildren = (run: RunRecord): RunRecord[] => [
  run,
  ...childRuns(run.id)
    .filter((child) => child.rejectedRows > 0 || child.state === "killed")
    .flatMap(withRejectingChildren),
];

/** The run whose id starts with this text. Without any, the latest. */
export function findRun(start = "", file?: string): RunRecord {
  if (start.includes(".")) return readRecord(start);
  const found = runIds(file).filter((run) => run.startsWith(start));
  if (found.length === 0) throw new Error(start ? `There is no run "${start}"` : "Nothing has been run yet");
  if (start && found.length > 1) throw new Error(`${found.length} runs start with "${start}". Give more of the id`);
  return readRecord(found[0]);
}

export function deleteRun(run: string): void {
  if (readableRecords([run]).some(isActive)) throw new Error("The run is still going. Stop it first");
  rmSync(runFolder(run), { recursive: true, force: true });
}

export const writeRunFlow = (run: string, flow: Flow, flush = false) =>
  replaceFile(flowFile(run), JSON.stringify({ samovar: flowFormat.version, ...flow }), flush);

/** The flow as it was when the run started. */
export function readRunFlow(run: string): Flow {
  const { samovar = 1, ...flow } = JSON.parse(readFileSync(flowFile(run), "utf8"));
  return flowFormat.upgrade(flow, samovar, `The flow of run ${run}`);
}
