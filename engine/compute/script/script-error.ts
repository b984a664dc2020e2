import type { Failure } from "../../../shared/run.ts";
import { messageOf, ValueError } from "../../base/errors.ts";
import type { Program } from "./program.ts";
import { LINES_PER_SCRIPT } from "./rewrite.ts";

export const fileNameOf = (number: number) => `script-${number}`;

/** As in `Script line 3`. An error's stack is exact; what has none is placed by the statement that was running. */
export function placeOf(error: unknown, place: number, { scripts }: Program): string | undefined {
  const frame = /\n\s+at .*?script-(\d+):(\d+)/.exec(String((error as Error | null)?.stack));
  const [number, line] = frame
    ? frame.slice(1).map(Number)
    : [Math.floor(place / LINES_PER_SCRIPT), place % LINES_PER_SCRIPT];
  return place > 0 && scripts[number] ? `${scripts[number].title} line ${line}` : undefined;
}

/** A script can throw anything, and its errors are of another realm than `Error` here. */
export function wordsOf(error: unknown): string {
  if (error instanceof Error || typeof error !== "object" || error === null) return messageOf(error);
  const words = "message" in error ? String(error.message) : JSON.stringify(error);
  return words.startsWith("Cannot mix BigInt")
    ? "An integer beyond 2^53 is a BigInt: put BigInt() around the other number"
    : words;
}

export function failureOf(error: unknown, place: string | undefined): Failure {
  if (!(error instanceof ValueError))
    return { reason: `${place ?? "The script"} failed`, code: "SCRIPT_ERROR", detail: wordsOf(error) };
  const { failure } = error;
  const detail = [failure.detail, failure.code === "REJECTED" ? undefined : place].filter(Boolean).join("; ");
  return { ...failure, field: failure.field || undefined, detail: detail || undefined };
}
