import { basename } from "node:path";
import type { Problem } from "../../../shared/analysis.ts";
import type { LogLine, StepMetrics } from "../../../shared/run.ts";
import type { RunRecord } from "../../../shared/run-record.ts";
import { describeState, formatCount, formatDuration } from "../../../shared/run-words.ts";
import { verdictSentence } from "../../../shared/verdict.ts";
import type { Logger } from "../../base/logger.ts";
import type { OpenedFlow } from "../../runtime/planning/flow-source.ts";

const MOST_NAMED_ENTRIES = 20;

/** A problem in the flow itself is told with its file and line. */
export function withPlaceInFile(line: LogLine, { file, lineOf }: OpenedFlow, problems: Problem[] = []): LogLine {
  if (line.level !== "error") return line;
  const problem = problems.find(({ step, message }) => step === line.step && message === line.message);
  if (!problem) return line;
  const at = problem.step !== undefined && lineOf ? ` line ${lineOf(problem.step, problem.setting)}` : "";
  return { ...line, message: `${basename(file)}${at}: ${line.message}` };
}

/** A step that changes a table's rows says what it did to them, as "written" would only mean that it passed them on. */
function describeCounts(metrics: StepMetrics): string {
  const { read, written, rejected, filtered, merged, output, updated, deleted, unchanged = 0 } = metrics;
  const counts =
    deleted === undefined
      ? { read, written: written - unchanged, skipped: unchanged, rejected, filtered, merged, updated }
      : { read, inserted: output, updated: updated - deleted, deleted, unchanged, rejected, filtered };
  const changes = metrics.onlyDeletes ? ["deleted"] : deleted ? [] : ["inserted", "updated"];
  const always = deleted === undefined ? ["written"] : changes;
  return Object.entries(counts)
    .filter(([counter, rows]) => rows > 0 || always.includes(counter))
    .map(([counter, rows]) => `${formatCount(rows)} ${counter}`)
    .join(", ");
}

function describeSkipped(entries: string[]): string {
  const named = entries.slice(0, MOST_NAMED_ENTRIES).map((entry) => `"${entry}"`);
  const more = entries.length - named.length;
  return `. It resumed from a checkpoint, and skipped ${named.join(", ")}${more > 0 ? ` and ${more} more` : ""}`;
}

/** The last line is often all that is read of a log, so it says what a resumed job left out, and what a failed run leaves. */
export function logEnding(record: RunRecord, log: Logger, skipped?: string[]): void {
  if (record.kind === "transformation") {
    for (const metrics of record.metrics) log.forStep(metrics.step).basic(describeCounts(metrics));
    if (record.verdict?.trouble) log.basic(verdictSentence(record.verdict));
  }
  const ending = `${describeState(record)} after ${formatDuration(record.elapsed)}`;
  const kept = record.kept ? `. Committed, and kept: ${record.kept}` : "";
  const doubt = record.unknownCommit ? `. May have been committed: ${record.unknownCommit}` : "";
  log.write("minimal", ending + (skipped?.length ? describeSkipped(skipped) : "") + kept + doubt);
}
