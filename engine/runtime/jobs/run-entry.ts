import { setMaxListeners } from "node:events";
import { setTimeout } from "node:timers/promises";
import type { EntryVisit } from "../../../shared/job.ts";
import { formatDuration } from "../../../shared/run-words.ts";
import { messageOf } from "../../base/errors.ts";
import type { Environment } from "../../sdk/environment/environment.ts";
import type { Logger } from "../../base/logger.ts";
import { redact } from "../../base/secrets.ts";
import { parseSettings } from "../../sdk/parse-settings.ts";
import { LONGEST_TIMER } from "../../base/system/wait.ts";
import type { ChildFlow, ChildResult, EntryContext } from "../../sdk/entry.ts";
import type { GraphEntry } from "./job-graph.ts";
import type { Handover } from "./strand.ts";
import type { Visit } from "./walk.ts";
import { ChildFailure } from "./child-runs.ts";

interface EntryHost {
  environment: Environment;
  log: Logger;
  signal: AbortSignal;
  serial(): number;
  abort(message: string): void;
  /** Notes that an attempt has begun. The record is filled in as it goes. */
  begin(attempt: number): EntryVisit;
  runFlow(child: ChildFlow, signal: AbortSignal, record: EntryVisit): Promise<ChildResult>;
}

async function attempt(
  { entry, definition }: GraphEntry,
  visit: Visit,
  host: EntryHost,
  record: EntryVisit,
): Promise<Handover> {
  const { environment, log } = host;
  const { rows, files, ...previous } = visit.handover;
  const { timeoutSeconds } = entry;
  const timeout =
    timeoutSeconds === undefined
      ? undefined
      : AbortSignal.timeout(Math.min(Math.ceil(timeoutSeconds * 1000), LONGEST_TIMER));
  const signal = timeout ? AbortSignal.any([host.signal, timeout]) : host.signal;
  // Each parallel branch listens, and each run for a row.
  setMaxListeners(Infinity, signal, host.signal);
  const context: EntryContext = {
    name: entry.name,
    environment,
    log,
    signal,
    previous,
    results: { fields: rows.fields, batches: rows.batches, files },
    figures: {},
    abort: (message) => host.abort(message),
    runFlow: (child) => host.runFlow(child, signal, record),
  };
  try {
    if (visit.failedBranches) throw new Error(`${visit.failedBranches} of the branches that it waits for failed`);
    const parsed = parseSettings(definition!.settings, entry.settings, (text) => environment.expand(text));
    if (parsed.errors) throw parsed.errors[0];
    definition!.check?.(parsed.settings, environment);
    record.state = (await definition!.run(parsed.settings, context)) === false ? "no" : "success";
  } catch (error) {
    record.state = host.signal.aborted ? "stopped" : "failure";
    host.signal.throwIfAborted();
    record.error = timeout?.aborted
      ? `It did not finish within ${formatDuration(timeoutSeconds! * 1000)}`
      : redact(messageOf(error));
    log.error(record.error);
    context.figures.errors ||= 1;
    if (error instanceof ChildFailure && error.keptInserts) record.keptInserts = true;
  } finally {
    record.elapsed = Date.now() - record.startedAt;
  }
  const { fields, batches } = context.results;
  return {
    entry: entry.name,
    success: record.state === "success",
    error: record.error,
    rows: batches === rows.batches ? rows : { fields, batches, serial: host.serial() },
    files: context.results.files,
    figures: context.figures,
  };
}

/** Why another attempt might load rows twice. */
function objectionToRetry({ keptInserts }: EntryVisit, { run }: Environment, afterCommit: boolean): string | undefined {
  if (run?.unknownCommit) return `it is unknown whether this was committed: ${run.unknownCommit}`;
  if (!keptInserts || afterCommit) return undefined;
  return 'it has committed rows that it would insert again. If the flow skips those, turn on "Also after a commit" under Retry';
}

/** Runs an entry, with its timeout, and again after an error as often as it may. Throws only if the job is stopped. */
export async function runEntry(
  graphEntry: GraphEntry,
  visit: Visit,
  host: EntryHost,
): Promise<{ handover: Handover; record: EntryVisit }> {
  const { attempts = 1, delaySeconds = 1, backOff = 2, afterCommit = false } = graphEntry.entry.retry ?? {};
  for (let count = 1; ; count++) {
    const record = host.begin(count);
    const handover = await attempt(graphEntry, visit, host, record);
    if (record.state !== "failure" || count >= attempts) return { handover, record };
    const objection = objectionToRetry(record, host.environment, afterCommit);
    if (objection) {
      host.log.warn(`Not tried again, as ${objection}`);
      return { handover, record };
    }
    const wait = Math.min(delaySeconds * 1000 * backOff ** (count - 1), LONGEST_TIMER);
    host.log.warn(`Trying again in ${formatDuration(wait)} (attempt ${count + 1} of ${attempts})`);
    await setTimeout(wait, undefined, { signal: host.signal });
  }
}
