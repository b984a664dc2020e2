import { createHash, randomInt } from "node:crypto";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { errorCode } from "../../base/errors.ts";
import { homeFolder } from "../../base/home.ts";
import { renamePatiently } from "../../base/system/rename.ts";

/** The start in UTC, then milliseconds and chance, then a mark of the flow's file: so ids sort by time. */
const RUN_ID = /^(\d{4})(\d\d)(\d\d)-(\d\d)(\d\d)(\d\d)-\d{7}-[\da-f]{8}(\.\d+)*$/;

export const flowMark = (file: string) => createHash("sha1").update(file).digest("hex").slice(0, 8);

export function newRunId(file: string): string {
  const digits = new Date().toISOString().replace(/\D/g, "");
  const chance = String(randomInt(10_000)).padStart(4, "0");
  return `${digits.slice(0, 8)}-${digits.slice(8, 14)}-${digits.slice(14)}${chance}-${flowMark(file)}`;
}

export const startOf = (run: string) => Date.parse(run.replace(RUN_ID, "$1-$2-$3T$4:$5:$6Z"));

export const historyFolder = () => join(homeFolder(), "runs");

/** A child run's folder is inside its parent's, so the two are removed together. */
export function runFolder(run: string): string {
  if (!RUN_ID.test(run)) throw new Error(`There is no run "${run}"`);
  return join(historyFolder(), ...run.split("."));
}

export const rootRun = (run: string) => run.split(".")[0];

/** What `read` gives, or undefined if its file or folder does not exist. */
export function unlessMissing<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch (error) {
    if (errorCode(error) === "ENOENT") return undefined;
    throw error;
  }
}

/** Newest first: those of one flow, or all. */
export function runIds(file?: string): string[] {
  const mark = file === undefined ? "" : flowMark(file);
  const names = unlessMissing(() => readdirSync(historyFolder())) ?? [];
  return names
    .filter((name) => RUN_ID.test(name) && name.endsWith(mark))
    .sort()
    .reverse();
}

/** Other processes see the old text or the new, never a part. */
export function replaceFile(path: string, text: string, flush = false): void {
  const draft = `${path}.${process.pid}`;
  writeFileSync(draft, text, { flush });
  renamePatiently(draft, path);
}

export const jsonLines = (values: unknown[]) => values.map((value) => `${JSON.stringify(value)}\n`).join("");

/** A last line with no end is being written, or was cut off by a kill. */
export function readJsonLines<Line>(path: string): Line[] {
  const lines = (unlessMissing(() => readFileSync(path, "utf8")) ?? "").split("\n");
  return lines.slice(0, -1).map((line) => JSON.parse(line));
}
