import { basename } from "node:path";
import type { Flow } from "../../../shared/flow.ts";
import type { JobStart, ResumePoint } from "../../../shared/job.ts";
import { formatDuration, formatTime } from "../../../shared/run-words.ts";
import { storableInputs } from "../../sdk/environment/stored-inputs.ts";
import { passwordVariables } from "../../sdk/environment/password-places.ts";
import { Environment } from "../../sdk/environment/environment.ts";
import type { Logger } from "../../base/logger.ts";
import { parseSettings } from "../../sdk/parse-settings.ts";
import { setting } from "../../sdk/settings.ts";
import { millisecondsIn } from "../../base/system/wait.ts";
import { changesSince, hashOf } from "../../runtime/jobs/checkpoints/fingerprint.ts";
import type { SavedJob } from "../../runtime/jobs/checkpoints/saved-job.ts";
import { skippedEntries } from "../../runtime/jobs/checkpoints/saved-job.ts";
import type { Checkpoint } from "./store.ts";
import { CheckpointStore } from "./store.ts";
import type { RootCheckpoint } from "../../runtime/jobs/checkpoints/storage.ts";

/** A job's `checkpoints`. */
export const checkpointSettings = setting.object({
  attempts: setting
    .count("Most attempts", {
      minimum: 1,
      placeholder: "No limit",
      description: "Runs of the job, the first included.",
    })
    .optional(),
  hours: setting
    .number("Resume within hours", { placeholder: "No limit", description: "Counted from the last checkpoint." })
    .positive()
    .optional(),
  pastLimit: setting
    .choice("Past a limit", { refuse: "Refuse to run", "start-afresh": "Start afresh" })
    .default("refuse"),
});

/** The checkpoint of a job that no other job runs. Runs with the same parameters, arguments and environment share it. */
export class RootKeeper implements RootCheckpoint {
  saved: SavedJob | undefined;
  /** This run's number among the job's attempts. */
  attempt = 1;
  /** The ids of the first attempt's run and, if this is a later one, of the one before it and of this one. */
  runs: string[] = [];
  resumed: ResumePoint | undefined;
  /** Less any passwords. */
  readonly parameters: Record<string, string>;
  readonly #flow: Flow;
  readonly #environment: Environment;
  readonly #passwords: Set<string>;
  readonly #store: CheckpointStore;
  /** The job's variables before any entry has set one. */
  readonly #atStart: Environment;
  /** The variables that the attempts so far were given. */
  #given: Record<string, string>;

  constructor(flow: Flow, environment: Environment) {
    const { file, project, variables, arguments: given, environmentName, passwordNames } = environment.data;
    this.#flow = flow;
    this.#environment = environment;
    this.#atStart = new Environment({ ...environment.data, variables: new Map(variables) });
    this.#passwords = passwordVariables({ flow, file, project, passwordNames });
    const named = [...variables].filter(
      ([name, { source }]) => source === "parameter" || Object.hasOwn(flow.parameters, name),
    );
    const inputs = {
      parameters: Object.fromEntries(named.map(([name, { value }]) => [name, value])),
      arguments: given,
    };
    const { parameters = {}, arguments: safeArguments } = storableInputs(inputs, this.#passwords);
    this.parameters = parameters;
    this.#given = Object.fromEntries(
      [...variables].flatMap(([name, { source, value }]) => (source === "variable" ? [[name, value]] : [])),
    );
    this.#store = new CheckpointStore([
      file,
      Object.keys(parameters)
        .toSorted()
        .map((name) => [name, parameters[name]]),
      safeArguments,
      environmentName,
    ]);
  }

  #hashesOf(names: string[], given: Record<string, string>): Record<string, string> {
    const valueOf = (name: string) => (Object.hasOwn(given, name) ? given[name] : this.#atStart.lookUp(name)?.value);
    const values = Object.fromEntries(names.map((name) => [name, valueOf(name) ?? ""]));
    const { variables = {} } = storableInputs({ variables: values }, this.#passwords);
    return Object.fromEntries(Object.entries(variables).map(([name, value]) => [name, hashOf(value)]));
  }

  /** Where the job would go on from, if anywhere. The checkpoint stays locked until `close`. */
  async look(): Promise<{ checkpoint: Checkpoint; point: ResumePoint; startsAfresh: boolean } | undefined> {
    const checkpoint = this.#store.read();
    if (!checkpoint) return undefined;
    const { after, savedAt, attempts, job } = checkpoint;
    const { file } = this.#environment.data;
    const limits = parseSettings(checkpointSettings, this.#flow.checkpoints ?? {}, (text) =>
      this.#environment.expand(text),
    );
    if (limits.errors) throw limits.errors[0];
    const { attempts: most = Infinity, hours = Infinity, pastLimit } = limits.settings;
    const age = Date.now() - savedAt;
    const passed = [
      ...(attempts >= most ? [`the job has had its ${most} attempts`] : []),
      ...(age > hours * millisecondsIn.hours ? [`the checkpoint is ${formatDuration(age)} old`] : []),
    ];
    const now = this.#hashesOf(Object.keys(checkpoint.values), { ...checkpoint.inputs.variables, ...this.#given });
    const differing = Object.keys(now).filter((name) => now[name] !== checkpoint.values[name]);
    const objections = [...passed, ...(await changesSince(job.done, { flow: this.#flow, file }, differing))];
    if (checkpoint.unknownCommit)
      objections.push(`it is unknown whether this was committed: ${checkpoint.unknownCommit}`);
    const skipped = [...new Set([file, ...job.done.map((print) => print.file)])].flatMap((each) =>
      skippedEntries(job, each).map((entry) => (each === file ? entry : `${entry} (${basename(each)})`)),
    );
    return {
      checkpoint,
      point: { after, savedAt, attempts, skipped, objections },
      startsAfresh: passed.length > 0 && pastLimit === "start-afresh",
    };
  }

  /** Takes the checkpoint for a run, or throws if the user must decide first. */
  async begin(run: string, { fromStart, resume }: JobStart, log: Logger): Promise<void> {
    this.runs = [run];
    if (this.#flow.steps.some((entry) => entry.checkpoint)) this.#store.lock();
    const found = fromStart ? undefined : await this.look();
    if (!found || (found.startsAfresh && !resume)) {
      if (found) log.warn(`Starting afresh, as ${found.point.objections[0]}`);
      return this.#store.clear();
    }
    const { checkpoint, point } = found;
    const place = `"${point.after.join('" > "')}"`;
    if (point.objections.length > 0 && !resume) {
      throw new Error(
        `The job stopped after the checkpoint ${place}, but ${point.objections.join(", and ")}. Start afresh with --from-start, or go on anyway with --resume`,
      );
    }
    this.saved = checkpoint.job;
    this.attempt = checkpoint.attempts + 1;
    this.resumed = point;
    this.runs = [checkpoint.runs[0], checkpoint.runs.at(-1)!, run];
    this.#store.write({ ...checkpoint, unknownCommit: undefined, attempts: this.attempt, runs: this.runs });
    this.#given = { ...checkpoint.inputs.variables, ...this.#given };
    const { variables } = this.#environment.data;
    for (const [name, value] of Object.entries(checkpoint.inputs.variables ?? {})) {
      if (variables.get(name)?.source !== "variable") variables.set(name, { value, source: "variable" });
    }
    log.write(
      "minimal",
      `Resuming after the checkpoint ${place} of ${formatTime(point.savedAt).slice(0, 19)} (attempt ${this.attempt})`,
    );
    if (point.skipped.length > 0) log.basic(`Skipping ${point.skipped.map((name) => `"${name}"`).join(", ")}`);
  }

  save(job: SavedJob, after: string[]): void {
    const { variables } = storableInputs({ variables: this.#given }, this.#passwords);
    this.#store.write({
      job,
      inputs: { variables },
      values: this.#hashesOf(
        job.done.flatMap((print) => print.variables),
        this.#given,
      ),
      after,
      savedAt: Date.now(),
      attempts: this.attempt,
      runs: this.runs,
    });
  }

  /** Gives up the lock. After a success, the checkpoint is cleared. */
  close(succeeded = false, unknownCommit?: string): void {
    try {
      if (succeeded) this.#store.clear();
      const checkpoint = unknownCommit && this.#store.read();
      if (checkpoint) this.#store.write({ ...checkpoint, unknownCommit });
    } finally {
      this.#store.close();
    }
  }
}

/** For asking the user before a run. */
export async function findResumePoint(flow: Flow, environment: Environment): Promise<ResumePoint | undefined> {
  const keeper = new RootKeeper(flow, environment);
  try {
    const found = await keeper.look();
    return found?.startsAfresh ? undefined : found?.point;
  } finally {
    keeper.close();
  }
}
