import { appendFileSync, closeSync, openSync } from "node:fs";
import { dirname } from "node:path";
import type { LogLine } from "../../../shared/run.ts";
import { messageOf } from "../../base/errors.ts";
import { formatLogLine } from "../../base/logger.ts";
import { makeFolder } from "../../base/system/paths.ts";

export interface LogFile {
  path: string;
  write(line: LogLine): void;
  close(): void;
}

/** Nothing is buffered, so the file has every line up to a crash or kill. `onFailure` is told once if it cannot go on. */
export function openLogFile(path: string, append: boolean, onFailure: (message: string) => void): LogFile {
  const explain = (error: unknown) => `Cannot write the log file ${path}: ${messageOf(error).replace(`${path}: `, "")}`;
  let descriptor: number | undefined;
  try {
    makeFolder(dirname(path));
    descriptor = openSync(path, append ? "a" : "w");
  } catch (error) {
    throw new Error(explain(error), { cause: error });
  }
  const close = () => {
    if (descriptor !== undefined) closeSync(descriptor);
    descriptor = undefined;
  };
  const write = (line: LogLine) => {
    try {
      if (descriptor !== undefined) appendFileSync(descriptor, `${formatLogLine(line)}\n`);
    } catch (error) {
      close();
      onFailure(explain(error));
    }
  };
  return { path, write, close };
}
