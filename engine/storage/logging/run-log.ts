import type { LogLevel, LogLine } from "../../../shared/run.ts";
import type { LogSink } from "../../base/logger.ts";
import { Logger } from "../../base/logger.ts";
import type { LogFile } from "./log-file.ts";
import { openLogFile } from "./log-file.ts";
import type { ParentLog } from "../../runtime/transformations/flow-run.ts";

interface RunLogOptions {
  run: string;
  flow: string;
  /** The level that the run was given. It comes before the flow's own, and that before the parent's. */
  level?: LogLevel;
  parent?: ParentLog;
  /** Rewords the run's own lines. */
  reword(line: LogLine): LogLine;
  sink: LogSink;
}

/** The log of one run. Its lines go to its files and its sink, and then to those of the runs above it. */
export class RunLog implements ParentLog {
  logger: Logger;
  readonly #options: RunLogOptions;
  readonly #files: LogFile[] = [];

  constructor(options: RunLogOptions) {
    this.#options = options;
    this.logger = this.#loggerAt(undefined);
  }

  useFlowLevel(level: LogLevel | undefined): void {
    this.logger = this.#loggerAt(level);
  }

  /** A file that a run above this one writes already is left to it, so no line stands there twice. */
  addFile(path: string, append: boolean): void {
    if (!this.writesTo(path)) this.#files.push(openLogFile(path, append, (message) => this.logger.warn(message)));
  }

  close(): void {
    for (const file of this.#files) file.close();
  }

  #loggerAt(own: LogLevel | undefined): Logger {
    const { flow, level, parent, reword } = this.#options;
    return new Logger((line) => this.write(reword(line)), level ?? own ?? parent?.logger.level ?? "basic", flow);
  }

  write(line: LogLine): void {
    const { run, sink, parent } = this.#options;
    for (const file of this.#files) file.write(line);
    sink(line);
    parent?.write({ ...line, childRun: line.childRun ?? run });
  }

  writesTo(path: string): boolean {
    const { parent } = this.#options;
    return this.#files.some((file) => file.path === path) || (parent !== undefined && parent.writesTo(path));
  }
}
