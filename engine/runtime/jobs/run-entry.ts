import { once, setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import type { EntryVisit } from "../../../shared/job.ts";
import { formatDuration } from "../../../shared/run-words.ts";
import { fixesOf, messageOf } from "../../base/errors.ts";
import type { Environment } from "../../sdk/environment/environment.ts";
import type { Logger } from "../../base/logger.ts";
import { redact } from "../../base/secrets.ts";
import { parseSettings } from "../../sdk/parse-settings.ts";
import { LONGEST_TIMER } from "../../base/system/wait.ts";
import type { ChildFlow, ChildResult, EntryContext } from "../../sdk/entry.ts";
import type { GraphEntry } from "./job-graph.ts";
import type { Handover } from "./branch.ts";
import type { Visit } from "./walk.ts";
import { DeadlineError } from "../../base/system/deadline.ts";
import { variablesIn } from "../../../shared/variables.ts";

/** What ends an attempt early. */
export type Limits = Pick<EntryContext, "signal" | "deadline">;

interface EntryHost extends Limits, Pick<EntryContext, "runId"> {
  environment: Environment;
  log: Logger;
  serial(): number;
  abort(message: string): void;
  reject: EntryContext["reject"];
  checked: EntryContext["checked"];
  /** Why another attempt might do something twice. */
  objectionToRetry(): string | undefined;
  /** Notes that an attempt has begun. The record is filled in as it goes. */
  begin(attempt: number): EntryVisit;
  runFlow(child: ChildFlow, limits: Limits, record: EntryVisit): Promise<ChildResult>;
}

/** The job's own limits, narrowed by an entry's time limit. */
function limitsOf(job: Limits, seconds: number | undefined): Limits & { timer?: NodeJS.Timeout } {
  if (seconds === undefined) return { signal: job.signal, deadline: job.deadline };
  const timeout = new AbortController();
  const milliseconds = Math.min(Math.ceil(seconds * 1000), LONGEST_TIMER);
  return {
    signal: AbortSignal.any([job.signal, timeout.signal]),
    timer: setTimeout(() => timeout.abort(), milliseconds),
    deadline: Math.min(job.deadline ?? Infinity, Date.now() + milliseconds),
  };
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
  const { timer, ...limits } = limitsOf(host, timeoutSeconds);
  // Each parallel branch, and each run for a row, adds a listener.
  setMaxListeners(Infinity, limits.signal, host.signal);
  const context: EntryContext = {
    name: entry.name,
    runId: host.runId,
    environment,
    log,
    ...limits,
    previous,
    results: { fields: rows.fields, batches: rows.batches, files },
    figures: {},
    reject: host.reject,
    checked: host.checked,
    report: (report) => void (record.report = report),
    abort: (message) => host.abort(message),
    runFlow: (child) => host.runFlow(child, limits, record),
  };
  try {
    if (visit.failedBranches) throw new Error(`${visit.failedBranches} of the branches that it waits for failed`);
    const parsed = parseSettings(definition!.settings, entry.settings, environment.expandSetting);
    if (parsed.errors) throw parsed.errors[0];
    const named = variablesIn(JSON.stringify(entry.settings)).filter(
      (name) => environment.lookUp(name)?.source === "variable",
    );
    environment.touch(entry.name).variables = Object.fromEntries(
      named.map((name) => [name, environment.variable(name)]),
    );
    definition!.check?.(parsed.settings, environment);
    if (definition!.effects) await environment.commits.beforeEffect();
    else await environment.commits.root.tellOfCoveredEffects();
    record.state = (await definition!.run(parsed.settings, context)) === false ? "no" : "success";
  } catch (error) {
    // Timers cannot fire during a calculation, so the entry's time limit, or an enclosing entry's, may have passed
    // unnoticed.
    if (error instanceof DeadlineError && !limits.signal.aborted) await once(limits.signal, "abort");
    record.state = host.signal.aborted ? "stopped" : "failure";
    host.signal.throwIfAborted();
    record.error = limits.signal.aborted
      ? `It did not finish within ${formatDuration(timeoutSeconds! * 1000)}`
      : redact(messageOf(error));
    record.fixes = fixesOf(error);
    log.error(record.error);
    context.figures.errors ||= 1;
  } finally {
    clearTimeout(timer);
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

/** Runs an entry, with its timeout, and again after an error as often as it may. Throws only if the job is stopped. */
export async function runEntry(
  graphEntry: GraphEntry,
  visit: Visit,
  host: EntryHost,
): Promise<{ handover: Handover; record: EntryVisit }> {
  const { attempts = 1, delaySeconds = 1, backOff = 2 } = graphEntry.entry.retry ?? {};
  for (let count = 1; ; count++) {
    const record = host.begin(count);
    const handover = await attempt(graphEntry, visit, host, record);
    if (record.state !== "failure" || count >= attempts) return { handover, record };
    const objection = host.objectionToRetry();
    if (objection) {
      host.log.warn(`Not tried again, as ${objection}`);
      return { handover, record };
    }
    const wait = Math.min(delaySeconds * 1000 * backOff ** (count - 1), LONGEST_TIMER);
    host.log.warn(`Trying again in ${formatDuration(wait)} (attempt ${count + 1} of ${attempts})`);
    await sleep(wait, undefined, { signal: host.signal });
  }
}
