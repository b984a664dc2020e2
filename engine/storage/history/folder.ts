import { randomInt } from "node:crypto";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { stateFolder } from "../../base/shared-state.ts";
import { unlessMissing } from "../formats/stored-files.ts";

/** The start in UTC, then milliseconds and chance, then the flow's id: so ids sort by time. */
const RUN_ID = /^(\d{4})(\d\d)(\d\d)-(\d\d)(\d\d)(\d\d)-\d{7}-[\da-f]{8}(\.\d+)*$/;

let last = { digits: "", number: 0 };

/** Ids that one process makes within a millisecond count up, so they differ and keep their order. */
export function newRunId(flowId: string): string {
  const digits = firstIdAt(Date.now());
  last = { digits, number: digits === last.digits ? last.number + 1 : randomInt(8000) };
  const chance = String(last.number).padStart(4, "0");
  return `${digits}${chance}-${flowId}`;
}

/** Ids sort by time, and those of the runs from this time on are no less than this. */
export function firstIdAt(time: number): string {
  const digits = new Date(time).toISOString().replace(/\D/g, "");
  return `${digits.slice(0, 8)}-${digits.slice(8, 14)}-${digits.slice(14)}`;
}

export const isRunId = (text: string) => RUN_ID.test(text);

export const startOf = (run: string) => Date.parse(run.replace(RUN_ID, "$1-$2-$3T$4:$5:$6Z"));

export const historyFolder = () => join(stateFolder(), "runs");

/** A child run's folder is inside its parent's, so the two are removed together. */
export function runFolder(run: string): string {
  if (!RUN_ID.test(run)) throw new Error(`There is no run "${run}"`);
  return join(historyFolder(), ...run.split("."));
}

/** A run that has this file is a server's, which removes it by its own limits. */
export const servedMark = (run: string) => join(runFolder(run), "served");

export const rootRun = (run: string) => run.split(".")[0];

/** Newest first: those of one flow, or all. */
export function runIds(flowId = ""): string[] {
  const names = unlessMissing(() => readdirSync(historyFolder())) ?? [];
  return names
    .filter((name) => RUN_ID.test(name) && name.endsWith(flowId))
    .sort()
    .reverse();
}

/** The id of the flow that a run's own id ends with. */
export const flowIdOf = (run: string) => run.slice(run.lastIndexOf("-") + 1);
