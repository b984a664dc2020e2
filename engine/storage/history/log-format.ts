import type { LogLine } from "../../../shared/run.ts";

/** The first character of a stored line, from quietest to loudest. */
export const levelLetters = { error: "E", warning: "W", minimal: "M", basic: "B", detailed: "T", debug: "D", row: "R" };

const levels = Object.fromEntries(Object.entries(levelLetters).map(([level, letter]) => [letter, level]));

/** Control characters that messages do not use stand for tabs and line breaks, so that stored text can be searched as it is. */
const standIns: Record<string, string> = { "\t": "\x1F", "\n": "\x1E", "\r": "\x1D" };
const originals = Object.fromEntries(Object.entries(standIns).map(([original, standIn]) => [standIn, original]));

export const escapeLogText = (text: string) => text.replace(/[\t\n\r]/g, (character) => standIns[character]);

/** What a child run's id adds to its root's, as in `.3.1`. It follows the time in each of its lines. */
export const childMark = (run = "") => /\..*/.exec(run)?.[0] ?? "";

export function encodeLogLine({ level, warning, time, childRun, flow, step = "", message }: LogLine): string {
  return `${levelLetters[warning ? "warning" : level]}${time}${childMark(childRun)}\t${escapeLogText(flow)}\t${escapeLogText(step)}\t${escapeLogText(message)}\n`;
}

export function decodeLogLine(line: string): LogLine {
  const [head, flow, step, message = ""] = line
    .split("\t")
    .map((part) => part.replace(/[\x1D-\x1F]/g, (standIn) => originals[standIn]));
  const level = levels[head[0]] as LogLine["level"] | "warning";
  const severity = level === "warning" ? ({ level: "minimal", warning: true } as const) : { level };
  return { time: Number.parseInt(head.slice(1)), ...severity, flow, step: step || undefined, message };
}
