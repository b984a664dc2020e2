import { hostname } from "node:os";
import { join } from "node:path";
import type { Remote } from "../../../../shared/channel.ts";
import { PROJECT_FILE } from "../../../../shared/project.ts";
import type { RunRecord } from "../../../../shared/run-record.ts";
import { messageOf } from "../../../base/errors.ts";
import { readSecrets } from "../../../base/secret-files.ts";
import { redact } from "../../../base/secrets.ts";
import { inStateFolder } from "../../../base/shared-state.ts";
import { flowIdOf, newRunId } from "../../../storage/history/folder.ts";
import { openRepository } from "../../../storage/repositories/open-repository.ts";
import type { PinnedVersion } from "../../../storage/repositories/pinned-version.ts";
import { copiedBytes, notAtHand } from "../../../storage/repositories/pinned-version.ts";
import { parseProject } from "../../../storage/repositories/project-format.ts";
import type { ServerStore, StoredRun } from "../../../storage/server/store.ts";
import { projectEnvironment } from "../../alerts/project-environment.ts";
import type { ServiceProcess } from "../../host/processes.ts";
import { Processes } from "../../host/processes.ts";
import type { ServedRunService } from "../../host/services/served-run.ts";
import type { RunEnd, RunRequest, Supervisor } from "../../runs/executor.ts";
import type { WorkerOfParts } from "../../runs/spread-parts.ts";
import { SupervisedRun } from "../../runs/supervised-run.ts";
import type { Say } from "../chore.ts";
import { patiently } from "../chore.ts";
import type { Attempt } from "../copies/attempt.ts";
import { latestAttempt } from "../copies/run-copies.ts";
import type { Versions } from "../project/versions.ts";
import { pathInVersion } from "./moved-flows.ts";
import { countsOf, outcomeOf } from "../../alerts/run-events.ts";

/** What a runner needs where other machines share its store. */
export interface Sharing {
  name: string;
  attemptOf(run: StoredRun): Attempt;
  partsOf(run: StoredRun, process: Remote<ServedRunService>): WorkerOfParts & { endParts(): void };
}

export interface RunnerOptions extends Pick<RunRequest, "threads" | "memory"> {
  store: ServerStore;
  versions: Versions;
  /** Files and folders of variables, beside the project's `.env`. */
  secrets: string[];
  say: Say;
  sharing?: Sharing;
  /** Told when a run's end is in the store. */
  onEnd(id: string): void;
}

/** How long a run has to stop by itself and roll back. */
const GRACE_MILLISECONDS = 4000;
const REPORT_MILLISECONDS = 1000;
/** So that the next process does not compete with this one's start. */
const WARMING_DELAY = 100;

interface Warm {
  process: ServiceProcess<ServedRunService>;
  /** Filled in when the process gets its run. */
  supervisor: Partial<Supervisor>;
}

/** Carries out queued runs, each in a process of its own, and writes to the store how they go. */
export class Runner {
  readonly name: string;
  /** By run, the parameters that are passwords, until it starts. */
  readonly passwords = new Map<string, Record<string, string>>();
  readonly #options: RunnerOptions;
  readonly #processes = new Processes();
  readonly #live = new Map<string, SupervisedRun>();
  readonly #performing = new Set<string>();
  #warm: Warm | undefined;
  #warming: NodeJS.Timeout | undefined;

  constructor(options: RunnerOptions) {
    this.#options = options;
    this.name = options.sharing?.name ?? `${hostname()}:${process.pid}`;
  }

  warmUp(): void {
    if (this.#warm) return;
    const warm = this.#fork();
    this.#warm = warm;
    void warm.process.ended.then(() => {
      if (this.#warm === warm) this.#warm = undefined;
    });
  }

  /** Does nothing if the run is no longer queued. It never rejects, and waits for a store that does not answer. */
  async perform(id: string): Promise<void> {
    if (this.#performing.has(id)) return;
    this.#performing.add(id);
    await this.#perform(id).finally(() => this.#performing.delete(id));
  }

  /** How many runs are going here. */
  get running(): number {
    return this.#performing.size;
  }

  /** What a run's process, or a part's, is given before it starts. */
  async surroundings(wanted: string): Promise<{ version: PinnedVersion; secrets: Record<string, string> }> {
    const { versions, store, say } = this.#options;
    const version = await versions.pin(wanted).catch(async () => {
      await patiently(say, () => store.sql.all("SELECT 1"));
      return versions.pin(wanted);
    });
    const { root, manifest } = version;
    if (manifest[PROJECT_FILE].inPlace && !versions.hasKey(manifest[PROJECT_FILE].hash)) throw notAtHand(PROJECT_FILE);
    return { version, secrets: readSecrets(openRepository(root).folder, this.#options.secrets) };
  }

  /** Of a run that is going here. It is fresher than the history's. */
  record(id: string): RunRecord | undefined {
    return this.#live.get(id)?.record;
  }

  stop(id: string): void {
    this.#live.get(id)?.stop();
  }

  stopAll(): void {
    for (const live of this.#live.values()) live.stop();
  }

  close(): void {
    clearTimeout(this.#warming);
    this.#processes.close();
  }

  async #perform(id: string): Promise<void> {
    const { store, sharing, say, onEnd } = this.#options;
    const run = await patiently(say, () => store.sql.transaction(() => this.#claim(id)));
    if (!run) return;
    const attempt = sharing?.attemptOf(run);
    const outcome = await this.#execute(run, attempt).then(
      (end) => outcomeOfEnd(run, end),
      (error: unknown) => ({ status: "failure" as const, error: { message: redact(messageOf(error)) } }),
    );
    const ending = { ...outcome, endedAt: Date.now() };
    if (attempt) await attempt.end(ending);
    else await patiently(say, () => store.runs.update(ending, "WHERE id = ? AND worker = ?", id, this.name));
    onEnd(id);
  }

  async #claim(id: string): Promise<StoredRun | undefined> {
    const { store, sharing } = this.#options;
    const run = await store.runs.first("WHERE id = ?", id);
    // The store's answer to the claim may have been lost.
    if (run?.status === "running" && run.worker === this.name) return run;
    if (!run) return undefined;
    const claim: Partial<StoredRun> = { status: "running", startedAt: run.startedAt ?? Date.now(), worker: this.name };
    if (sharing) {
      claim.attempt = run.attempts ? newRunId(flowIdOf(id)) : id;
      claim.attempts = [...(run.attempts ?? []), claim.attempt];
    }
    return (await store.runs.update(claim, "WHERE id = ? AND status = 'queued'", id))
      ? { ...run, ...claim }
      : undefined;
  }

  async #execute(run: StoredRun, attempt?: Attempt): Promise<RunEnd> {
    const { store, sharing } = this.#options;
    const { version, secrets } = await this.surroundings(run.version!);
    const request = await this.#requestOf(run, version, secrets);
    await attempt?.begin();
    const { process, supervisor } = this.#takeWarm();
    const parts = sharing?.partsOf(run, process.service);
    const supervise = () =>
      new SupervisedRun(request, {}, GRACE_MILLISECONDS, (callbacks) => {
        Object.assign(supervisor, callbacks, parts, attempt?.offered);
        const share = attempt && { folder: attempt.folder, lostAttempts: run.attempts!.length - 1 };
        process.service.prepare(version, secrets, share).catch(() => process.kill());
        return process;
      });
    const live = attempt ? inStateFolder(attempt.folder, supervise) : supervise();
    this.#live.set(run.id, live);
    // The request to stop may have gone to another process.
    const report = async () => {
      const own = "WHERE id = ? AND worker = ? AND status = 'running'";
      await attempt?.report();
      if (attempt?.isLost) return live.stop();
      if (live.record) await store.runs.update(countsOf(live.record), own, run.id, this.name);
      if (await store.runs.count("WHERE id = ? AND stopping = 1", run.id)) live.stop();
    };
    const timer = setInterval(() => void report().catch(() => {}), REPORT_MILLISECONDS);
    try {
      return await live.ended;
    } finally {
      clearInterval(timer);
      this.#live.delete(run.id);
      parts?.endParts();
      process.kill();
    }
  }

  async #requestOf(run: StoredRun, version: PinnedVersion, secrets: Record<string, string>): Promise<RunRequest> {
    const { hasVariables, withheld, retriedParameters: _, ...inputs } = run.inputs;
    const { threads, memory } = this.#options;
    const passwords = this.passwords.get(run.id);
    this.passwords.delete(run.id);
    if (withheld && !passwords)
      throw new Error(`The value of ${withheld.join(", ")} is a password and was not stored. Start the run again`);
    const parameters = { ...inputs.parameters, ...passwords };
    if (hasVariables) {
      const environment = projectEnvironment(projectOf(version), secrets, inputs);
      for (const [name, value] of Object.entries(parameters)) parameters[name] = environment.expand(value);
    }
    const flow = { file: join(version.root, pathInVersion(run, version.manifest)) };
    const { store } = this.#options;
    const retry = inputs.retry && {
      ...inputs.retry,
      run: await latestAttempt(store, inputs.retry.run),
      after: await latestAttempt(store, inputs.retry.after),
    };
    return { ...inputs, retry, id: run.attempt ?? run.id, flow, parameters, threads, memory, returnLog: false };
  }

  #fork(): Warm {
    const supervisor = {};
    return { supervisor, process: this.#processes.startCold<ServedRunService>("served-run", supervisor) };
  }

  #takeWarm(): Warm {
    const warm = this.#warm ?? this.#fork();
    this.#warm = undefined;
    clearTimeout(this.#warming);
    this.#warming = setTimeout(() => this.warmUp(), WARMING_DELAY).unref();
    return warm;
  }
}

function projectOf(version: PinnedVersion) {
  const bytes = copiedBytes(version, version.manifest[PROJECT_FILE]);
  return { folder: openRepository(version.root).folder, settings: parseProject(new TextDecoder().decode(bytes)) };
}

/** A job refuses to go on where it would add rows twice. For a run that lost its worker, that is where it was killed. */
function outcomeOfEnd({ attempts = [] }: StoredRun, { record, started }: RunEnd): Partial<StoredRun> {
  const outcome = outcomeOf(record);
  if (started || attempts.length < 2 || outcome.status !== "failure") return outcome;
  const message = `Its worker died or was cut off, and it cannot go on elsewhere. ${outcome.error?.message}`;
  return { ...outcome, status: "killed", error: { message } };
}
