import { withLaterChecks } from "../../../shared/checks.ts";
import type { Snapshot } from "../../../shared/performance.ts";
import type { RunRecord } from "../../../shared/run-record.ts";
import { isActive } from "../../../shared/run-record.ts";
import { verdictOf } from "../../../shared/verdict.ts";
import type { OpenedFlow } from "../../runtime/planning/flow-source.ts";
import type { Runnable, RunOptions } from "../../runtime/transformations/flow-run.ts";
import type { Outcome } from "../../runtime/transformations/transformation.ts";
import { describeChanges, wouldDouble } from "../../sdk/environment/commits.ts";
import type { Environment } from "../../sdk/environment/environment.ts";
import { storableInputs } from "../../sdk/environment/stored-inputs.ts";
import { Progress } from "../../storage/history/progress.ts";
import { UsageMeter } from "./usage-meter.ts";

/** What a record's figures are read from. A run that has not got so far lacks them. */
export interface RecordSources {
  runnable?: Runnable;
  environment?: Environment;
  snapshots?: Snapshot[];
}

/** The record of a run while it goes: what has been noted, and the figures that are worked out when it is read. */
export class LiveRecord {
  readonly noted: RunRecord;
  readonly #options: RunOptions;
  readonly #sources: () => RecordSources;
  readonly #progress = new Progress();
  readonly #meter = new UsageMeter();

  constructor(
    ids: Pick<RunRecord, "id" | "flowId">,
    { flow, file, project }: OpenedFlow,
    options: RunOptions,
    sources: () => RecordSources,
  ) {
    this.#options = options;
    this.#sources = sources;
    this.noted = {
      id: ids.id,
      kind: flow.kind,
      name: flow.name,
      flowId: ids.flowId,
      file,
      entry: options.parent?.entry,
      resultRow: options.parent?.resultRow,
      values: { environment: options.environment ?? project?.settings.environment },
      retryOf: options.retryOf,
      fromEntry: options.fromEntry,
      state: "running",
      startedAt: Date.now(),
      elapsed: 0,
      committed: false,
      rejectedRows: 0,
      setAside: 0,
      logLines: 0,
      metrics: [],
      advice: [],
    };
  }

  /** The run as it stands now. */
  read(): RunRecord {
    const { runnable, environment, snapshots = [] } = this.#sources();
    const metrics = runnable?.metrics() ?? [];
    const record = { ...this.noted, metrics, visits: runnable?.visits, elapsed: this.#progress.elapsed };
    const progress = this.#progress.estimate(metrics, runnable?.sources?.list ?? []);
    const verdict = verdictOf(record, snapshots);
    const searches = [...(environment?.ownRun?.searches ?? [])];
    const listedFiles = searches.length > 0 ? searches.reduce((sum, { seen }) => sum + seen, 0) : undefined;
    return { ...record, ...this.#commitsSoFar(environment), progress, listedFiles, verdict, usage: this.#meter.usage };
  }

  /** So that whoever has to end the run by force can say what it leaves. */
  #commitsSoFar(environment?: Environment): Pick<RunRecord, "kept" | "committing"> {
    const commits = environment?.commits;
    if (!commits || this.noted.state === "success") return {};
    const committing = isActive(this.noted) ? describeChanges(commits.inDoubt) : undefined;
    return { kept: describeChanges(commits.kept), committing };
  }

  notePaused(paused: boolean): void {
    this.noted.state = paused ? "paused" : "running";
    this.#progress.running = !paused;
  }

  noteChecks(checks: NonNullable<RunRecord["checks"]>): void {
    this.noted.checks = withLaterChecks(this.noted, checks);
  }

  /** A child's checks count as its own, under the name of the entry or step that ran it. */
  noteChild({ entry, resultRow, checks }: RunRecord): void {
    const place = resultRow === undefined ? entry : `${entry} (row ${resultRow})`;
    if (checks) this.noteChecks(checks.map((check) => ({ ...check, step: `${place} › ${check.step}` })));
  }

  noteOutcome({ status, error, committed, unknownCommit }: Outcome, passwords: Set<string>): void {
    const { runnable, environment: surroundings } = this.#sources();
    const { values = {} } = this.noted;
    // The run may have found out meanwhile that one of them is a password.
    const { parameters, arguments: given, environment } = storableInputs(values, passwords);
    this.#progress.running = false;
    this.#meter.stop();
    Object.assign(this.noted, {
      state: status,
      error,
      committed,
      resumedFrom: runnable?.resumed?.attempts[0],
      // Stop closes a connection without waiting for the answer to a statement that commits by itself.
      unknownCommit: unknownCommit ?? describeChanges(wouldDouble(surroundings?.commits.inDoubt ?? [])),
      values: { parameters, arguments: given, environment },
      inputs: storableInputs({ ...this.#options, environment }, passwords),
    });
  }
}
