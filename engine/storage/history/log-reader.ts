import { readFileSync, rmSync } from "node:fs";
import { setImmediate } from "node:timers/promises";
import type { LogFilter, LogPage } from "../../../shared/api/runs.ts";
import type { LogLine } from "../../../shared/run.ts";
import { childMark, decodeLogLine, escapeLogText, levelLetters } from "./log-format.ts";
import { replaceFile, unlessMissing } from "../formats/stored-files.ts";
import { join } from "node:path";
import { runFolder } from "./folder.ts";
import { LogBytes } from "./log-segments.ts";
import type { StoredLog } from "./run-store.ts";
import { readableRecords } from "./records.ts";

/** A piece takes a few milliseconds to search, and other calls are answered between pieces. */
const PIECE_BYTES = 1_000_000;
const KEPT_VIEWS = 4;

/** Holds the position in the log at which it was last cleared. */
const markFile = (run: string) => join(runFolder(run), "log.tsv.cleared");

/** The log is searched as one character for each byte, so that positions in the text are positions in the log. */
const bytePattern = (text: string) =>
  [...Buffer.from(escapeLogText(text))].map((byte) => `\\x${byte.toString(16).padStart(2, "0")}`).join("");

function inAnyCase(text: string): string {
  const spellings = (character: string) => new Set([character, character.toLowerCase(), character.toUpperCase()]);
  return Array.from(text, (character) => `(?:${[...spellings(character)].map(bytePattern).join("|")})`).join("");
}

/** Matches at the start of each line that passes the filter, and is of the run or of one below it. */
function patternOf(run: string, { search, level = "row", step }: LogFilter): RegExp {
  const letters = Object.values(levelLetters).slice(0, Object.keys(levelLetters).indexOf(level) + 1);
  const ofStep = step === undefined ? "" : `(?=${bytePattern(step)}\\t)`;
  const mark = childMark(run) && readableRecords([run])[0]?.sharesLog ? "" : childMark(run);
  return new RegExp(
    `[${letters.join("")}]\\d+${bytePattern(mark)}(?:\\.[\\d.]+)?\\t[^\\t\\n]*\\t${ofStep}${search ? `.*?${inAnyCase(search)}` : ""}`,
    "y",
  );
}

/** Where the lines that pass one filter are. It catches up as the log grows. */
class LogView {
  readonly #log: LogBytes;
  readonly #pattern: RegExp;
  readonly #starts: number[] = [];
  readonly #lengths: number[] = [];
  #scanned: number;

  constructor(run: string, filter: LogFilter, from: number) {
    this.#log = new LogBytes(run);
    this.#pattern = patternOf(run, filter);
    this.#scanned = from;
  }

  get total(): number {
    return this.#starts.length;
  }

  async catchUp(isWanted = () => true): Promise<void> {
    const size = this.#log.refresh();
    for (let bytes = PIECE_BYTES; this.#scanned < size && isWanted();) {
      const end = Math.min(size, this.#scanned + bytes);
      if (this.#scan(this.#log.read(this.#scanned, end).toString("latin1"))) await setImmediate();
      else if (end === size) return;
      else bytes *= 2;
    }
  }

  /** Returns whether the text held a whole line. */
  #scan(text: string): boolean {
    let start = 0;
    for (let end; (end = text.indexOf("\n", start)) >= 0; start = end + 1) {
      this.#pattern.lastIndex = start;
      if (!this.#pattern.test(text)) continue;
      this.#starts.push(this.#scanned + start);
      this.#lengths.push(end - start);
    }
    this.#scanned += start;
    return start > 0;
  }

  lines(start: number, count: number): LogLine[] {
    return this.#starts
      .slice(start, start + count)
      .map((at, index) => decodeLogLine(this.#log.read(at, at + this.#lengths[start + index]).toString()));
  }
}

const views = new Map<string, LogView>();

/** A page of the log as the window shows it: filtered, and without what was cleared. */
export async function readLog(run: string, filter: LogFilter, start: number, count: number): Promise<LogPage> {
  const from = Number(unlessMissing(() => readFileSync(markFile(run), "utf8")) ?? 0);
  const key = JSON.stringify([markFile(run), from, filter.search, filter.level, filter.step]);
  const view = views.get(key) ?? new LogView(run, filter, from);
  views.delete(key);
  views.set(key, view);
  for (const old of [...views.keys()].slice(0, -KEPT_VIEWS)) views.delete(old);
  await view.catchUp(() => views.has(key));
  return { total: view.total, lines: view.lines(start, count), cleared: from > 0 };
}

/** The whole log, to be read by the page. */
export async function openLog(run: string, filter: LogFilter = {}): Promise<StoredLog> {
  const view = new LogView(run, filter, 0);
  await view.catchUp();
  return view;
}

export function clearLog(run: string, cleared: boolean): void {
  if (cleared) replaceFile(markFile(run), String(new LogBytes(run).refresh()));
  else rmSync(markFile(run), { force: true });
}
