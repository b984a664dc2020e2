import { hostname } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { PROJECT_FILE } from "../../../../shared/project.ts";
import type { RunRecord } from "../../../../shared/run-record.ts";
import { messageOf } from "../../../base/errors.ts";
import { readSecrets } from "../../../base/secret-files.ts";
import { redact } from "../../../base/secrets.ts";
import { openRepository } from "../../../storage/repositories/open-repository.ts";
import type { PinnedVersion } from "../../../storage/repositories/pinned-version.ts";
import { parseProject } from "../../../storage/repositories/project-format.ts";
import type { ServerStore, StoredRun } from "../../../storage/server/store.ts";
import { projectEnvironment } from "../../alerts/project-environment.ts";
import type { ServiceProcess } from "../../host/processes.ts";
import { Processes } from "../../host/processes.ts";
import type { ServedRunService } from "../../host/services/served-run.ts";
import type { RunRequest, Supervisor } from "../../runs/executor.ts";
import { SupervisedRun } from "../../runs/supervised-run.ts";
import type { Say } from "../chore.ts";
import type { Versions } from "../project/versions.ts";
import { countsOf, outcomeOf } from "../../alerts/run-events.ts";

export interface RunnerOptions extends Pick<RunRequest, "threads" | "memory"> {
  store: ServerStore;
  versions: Versions;
  /** Files and folders of variables, beside the project's `.env`. */
  secrets: string[];
  say: Say;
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
  readonly name = `${hostname()}:${process.pid}`;
  /** By run, the parameters that are passwords, until it starts. */
  readonly passwords = new Map<string, Record<string, string>>();
  readonly #options: RunnerOptions;
  readonly #processes = new Processes();
  readonly #live = new Map<string, SupervisedRun>();
  #warm: Warm | undefined;
  #warming: NodeJS.Timeout | undefined;

  constructor(options: RunnerOptions) {
    this.#options = options;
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
    const { store, onEnd } = this.#options;
    const claim = { status: "running", startedAt: Date.now(), worker: this.name } as const;
    const run = await this.#patiently(() =>
      store.sql.transaction(async () =>
        (await store.runs.update(claim, "WHERE id = ? AND status = 'queued'", id))
          ? store.runs.first("WHERE id = ?", id)
          : undefined,
      ),
    );
    if (!run) return;
    const outcome = await this.#execute(run).then(outcomeOf, (error: unknown) => ({
      status: "failure" as const,
      error: { message: redact(messageOf(error)) },
    }));
    const ending = { ...outcome, endedAt: Date.now() };
    await this.#patiently(() => store.runs.update(ending, "WHERE id = ? AND worker = ?", id, this.name));
    onEnd(id);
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

  async #execute(run: StoredRun): Promise<RunRecord> {
    const { store, versions } = this.#options;
    const version = await versions.pin(run.version!);
    const secrets = readSecrets(openRepository(version.root).folder, this.#options.secrets);
    const request = await this.#requestOf(run, version, secrets);
    const { process, supervisor } = this.#takeWarm();
    const live = new SupervisedRun(request, {}, GRACE_MILLISECONDS, (callbacks) => {
      Object.assign(supervisor, callbacks);
      process.service.prepare(version, secrets).catch(() => process.kill());
      return process;
    });
    this.#live.set(run.id, live);
    // The request to stop may have gone to another process.
    const report = async () => {
      if (live.record) await store.runs.update(countsOf(live.record), "WHERE id = ? AND status = 'running'", run.id);
      if (await store.runs.count("WHERE id = ? AND stopping = 1", run.id)) live.stop();
    };
    const timer = setInterval(() => void report().catch(() => {}), REPORT_MILLISECONDS);
    try {
      return (await live.ended).record;
    } finally {
      clearInterval(timer);
      this.#live.delete(run.id);
      process.kill();
    }
  }

  async #requestOf(run: StoredRun, version: PinnedVersion, secrets: Record<string, string>): Promise<RunRequest> {
    const { hasVariables, withheld, ...inputs } = run.inputs;
    const { threads, memory } = this.#options;
    const passwords = this.passwords.get(run.id);
    this.passwords.delete(run.id);
    if (withheld && !passwords)
      throw new Error(`The value of ${withheld.join(", ")} is a password and was not stored. Start the run again`);
    const parameters = { ...inputs.parameters, ...passwords };
    if (hasVariables) {
      const environment = projectEnvironment(await this.#projectOf(version), secrets, inputs);
      for (const [name, value] of Object.entries(parameters)) parameters[name] = environment.expand(value);
    }
    const flow = { file: join(version.root, run.flow) };
    return { ...inputs, id: run.id, flow, parameters, threads, memory, returnLog: false };
  }

  async #projectOf({ root, manifest }: PinnedVersion) {
    const repository = openRepository(root);
    const kept = await this.#options.versions.content(manifest[PROJECT_FILE].hash);
    const bytes = kept ?? (await repository.read(PROJECT_FILE))?.bytes;
    return { folder: repository.folder, settings: parseProject(new TextDecoder().decode(bytes)) };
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

  async #patiently<Result>(work: () => Promise<Result>): Promise<Result> {
    for (let attempt = 1; ; attempt++) {
      try {
        return await work();
      } catch (error) {
        if (attempt === 1) this.#options.say(`A run waits for the store: ${messageOf(error)}`);
        await sleep(1000);
      }
    }
  }
}
