import type { Logger } from "../../base/logger.ts";
import type { Counter } from "../../sdk/step.ts";

/** Since version 5 a line starts with the date and time. Before that, the level came first. */
const START = /^(?:([A-Z]{4,5}) +)?\d[\d/-]+ (\d[\d:,.]+) - (.*)$/;
const ERROR_MARK = /^ERROR(?: \(version .*?\))? ?: ?/;
const STACK_FRAME = /^\s*(at [\w.$/<>]+ ?\(.*\)|\.\.\. \d+ more)\s*$/;
/** The words differ by language, and the order does not: input, output, read, written, updated, errors. */
const COUNTS = /\([^=,]+=(\d+), ?[^=,]+=(\d+), ?[^=,]+=\d+, ?[^=,]+=\d+, ?[^=,]+=(\d+), ?[^=,]+=\d+\)\W*$/;
/** What Java and Kettle wrap around the words of an error. */
const WRAPPING =
  /^(Caused by: |Wrapped |([a-z\d]+\.)+(Kettle\w*|Wrapped|JavaScript|Compile)Exception: ?|Javascript error:|Unexpected error$)+| ?\((script|<cmd>)#\d+\)$/g;
const MOST_ERROR_LINES = 6;

/** Passes on what Pan or Kitchen prints. What is not about the step or entry `name` is only for a detailed log. */
export class KettleLog {
  readonly counts: Partial<Record<Counter, number>> = {};
  readonly #errors = new Set<string>();
  readonly #lastLines: string[] = [];
  readonly #name: string;
  readonly #log: Logger | undefined;
  /** The time and subject of the error whose lines are coming. */
  #error: string | undefined;
  #hasStarted = false;

  constructor(name: string, log?: Logger) {
    this.#name = name;
    this.#log = log;
  }

  /** Kettle's own words for why it failed. */
  get failure(): string {
    return (this.#errors.size > 0 ? [...this.#errors] : this.#lastLines).join(" ");
  }

  take(line: string, stream: "output" | "errors" = "output"): void {
    if (line.trim() === "") return;
    const [, level, time, rest] = START.exec(line) ?? [];
    if (rest === undefined) return this.#takeBare(line, stream);
    this.#hasStarted = true;
    const own = rest.startsWith(this.#name) ? /^(?:\.\d+)? - (.*)$/.exec(rest.slice(this.#name.length)) : null;
    const message = own?.[1] ?? rest.slice(rest.indexOf(" - ") + 3);
    // Each line of an error's text has a start of its own, and only the first has the mark.
    const start = time + rest.slice(0, rest.length - message.length);
    const counts = COUNTS.exec(message);
    const isError = level === "ERROR" || ERROR_MARK.test(message) || (this.#error === start && !counts);
    this.#error = isError ? start : undefined;
    if (own && counts) {
      for (const [at, counter] of (["input", "output", "updated"] as const).entries())
        this.counts[counter] = (this.counts[counter] ?? 0) + Number(counts[at + 1]);
    }
    if (STACK_FRAME.test(message)) this.#log?.detailed(message);
    else if (isError) this.#takeError(message.replace(ERROR_MARK, ""));
    else if (own && !counts) this.#log?.basic(message);
    else this.#log?.detailed(rest);
  }

  /** The rest of a message, or what code has printed by itself. */
  #takeBare(line: string, stream: string): void {
    if (STACK_FRAME.test(line) || line.startsWith("log4j:")) return this.#log?.detailed(line);
    if (this.#error && stream === "output") return this.#takeError(line);
    if (this.#lastLines.push(line.trim()) > MOST_ERROR_LINES) this.#lastLines.shift();
    this.#log?.write(this.#hasStarted && stream === "output" ? "basic" : "detailed", line);
  }

  #takeError(message: string): void {
    const text = message.trim().replace(WRAPPING, "");
    if (text === "" || this.#errors.has(text)) return;
    if (this.#errors.size < MOST_ERROR_LINES) this.#errors.add(text);
    this.#log?.error(text);
  }
}
