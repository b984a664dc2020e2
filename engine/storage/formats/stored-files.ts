import { readFileSync, writeFileSync } from "node:fs";
import { threadId } from "node:worker_threads";
import { errorCode } from "../../base/errors.ts";
import { renamePatiently } from "../../base/system/rename.ts";

/** What `read` gives, or undefined if its file or folder does not exist. */
export function unlessMissing<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch (error) {
    if (errorCode(error) === "ENOENT") return undefined;
    throw error;
  }
}

/** Other processes see the old content or the new, never a part. */
export function replaceFile(path: string, content: string | Uint8Array, flush = false): void {
  const draft = `${path}.${process.pid}-${threadId}`;
  writeFileSync(draft, content, { flush });
  renamePatiently(draft, path);
}

export const jsonLines = (values: unknown[]) => values.map((value) => `${JSON.stringify(value)}\n`).join("");

/** A last line with no end is being written, or was cut off by a kill. */
export function readJsonLines<Line>(path: string): Line[] {
  const lines = (unlessMissing(() => readFileSync(path, "utf8")) ?? "").split("\n");
  return lines.slice(0, -1).map((line) => JSON.parse(line));
}
