import type { LogLevel, LogLine } from "../../shared/run.ts";
import { logLevels } from "../../shared/run.ts";
import { formatTime } from "../../shared/run-words.ts";
import { redact } from "./secrets.ts";

export type LogSink = (line: LogLine) => void;

/** Writes the lines of one flow or step, at or below a level, with passwords hidden. */
export class Logger {
  readonly level: LogLevel;
  readonly sink: LogSink;
  readonly #flow: string;
  readonly #step: string | undefined;

  constructor(sink: LogSink, level: LogLevel, flow: string, step?: string) {
    this.sink = sink;
    this.level = level;
    this.#flow = flow;
    this.#step = step;
  }

  forStep(step: string, sink = this.sink): Logger {
    return new Logger(sink, this.level, this.#flow, step);
  }

  /** Whether lines of this level are kept, for callers whose message is costly to make. */
  keeps(level: LogLine["level"]): boolean {
    return logLevels.indexOf(level) <= logLevels.indexOf(this.level);
  }

  write(level: LogLine["level"], message: string, warning?: true): void {
    if (!this.keeps(level)) return;
    this.sink({ time: Date.now(), level, warning, flow: this.#flow, step: this.#step, message: redact(message) });
  }

  error(message: string): void {
    this.write("error", message);
  }

  warn(message: string): void {
    this.write("minimal", message, true);
  }

  basic(message: string): void {
    this.write("basic", message);
  }

  detailed(message: string): void {
    this.write("detailed", message);
  }
}

/** A line as it stands in a log file and on a terminal. */
export function formatLogLine({ time, level, warning, flow, step, message }: LogLine): string {
  const severity = level === "error" ? "ERROR " : warning ? "WARNING " : "";
  return `${formatTime(time)} ${severity}${step ?? flow}: ${message}`;
}
