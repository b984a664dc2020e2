import { basename } from "node:path";
import type { Flow } from "../../../shared/flow.ts";
import type { JobStart, ResumePoint, UnfinishedRun } from "../../../shared/job.ts";
import { counted, formatDuration, formatTime } from "../../../shared/run-words.ts";
import { storableInputs, storableValues } from "../../sdk/environment/stored-inputs.ts";
import { passwordVariables } from "../../sdk/environment/password-places.ts";
import { Environment } from "../../sdk/environment/environment.ts";
import type { Logger } from "../../base/logger.ts";
import { parseSettings } from "../../sdk/parse-settings.ts";
import { millisecondsIn } from "../../base/system/wait.ts";
import { changesSince, hashOf } from "../../runtime/jobs/checkpoints/fingerprint.ts";
import type { SavedJob } from "../../runtime/jobs/checkpoints/saved-job.ts";
import { fitToJob } from "../../runtime/jobs/checkpoints/fit-to-job.ts";
import { JobGraph } from "../../runtime/jobs/job-graph.ts";
import { restoreBranches, skippedEntries } from "../../runtime/jobs/checkpoints/saved-job.ts";
import type { Checkpoint } from "./checkpoint.ts";
import { CheckpointStore, HeldError } from "./store.ts";
import type { EndedEntry, RootCheckpoint } from "../../runtime/jobs/checkpoints/storage.ts";
import { identifyFlow } from "../identity/flow-identity.ts";
import { afterMoves, afterUpgrade, hasMovedTo, rebased } from "./follow-flows.ts";
import { changedInputs, InputWatch } from "./input-files.ts";
import { commandToFollow, decline, describeLeftBehind, leftBehind } from "./left-behind.ts";
import { checkpointSettings } from "./settings.ts";
import { describeUnfinished, otherSurroundings, unfinishedRuns } from "./unfinished-runs.ts";
import type { RunValues } from "../../../shared/run.ts";
import { CommitGuard } from "./commit-guard.ts";
import { isFromRelease, possibleRepeats, withFilesRead } from "./released-checkpoint.ts";

/** A checkpoint, and whether a run may go on from it. */
interface Found {
  checkpoint: Checkpoint;
  point: ResumePoint;
  /** Why the job's settings have it start afresh, if they do. */
  startsAfresh: string | undefined;
}

/** The checkpoint of a job that no other job runs. Runs with the same parameters, arguments and environment share it. */
export class JobCheckpoint implements RootCheckpoint {
  saved: SavedJob | undefined;
  /** This run's number among the job's attempts. */
  attempt = 1;
  /** The ids of the attempts' runs, up to this one. */
  runs: string[] = [];
  resumed: ResumePoint | undefined;
  /** Less any passwords. */
  readonly parameters: Record<string, string>;
  readonly #flow: Flow;
  readonly #environment: Environment;
  readonly #passwords: Set<string>;
  readonly #values: RunValues;
  readonly #store: CheckpointStore;
  readonly #storeOf: (seed: string) => CheckpointStore;
  /** The checkpoint of a run with other values, while this one is about to take it over. */
  #other: CheckpointStore | undefined;
  /** The job's variables before any entry has set one. */
  readonly #atStart: Environment;
  /** The variables that the attempts so far were given. */
  #given: Record<string, string>;
  readonly #flowIds = new Map<string, string>();
  #watch: InputWatch;
  /** As the store has it, once this run has taken or saved it. */
  #stored: Checkpoint | undefined;
  readonly #guard: CommitGuard;
  #isFromEntry = false;

  constructor(flow: Flow, environment: Environment) {
    const { file, project, variables, environmentName, passwordNames } = environment.data;
    this.#flow = flow;
    this.#environment = environment;
    this.#watch = new InputWatch(environment);
    this.#atStart = new Environment({ ...environment.data, variables: new Map(variables) });
    this.#passwords = passwordVariables({ flow, file, project, passwordNames });
    this.#values = storableValues(flow, environment, this.#passwords);
    const { parameters = {}, arguments: safeArguments } = this.#values;
    this.parameters = parameters;
    this.#given = Object.fromEntries(
      [...variables].flatMap(([name, { source, value }]) => (source === "variable" ? [[name, value]] : [])),
    );
    const sorted = Object.keys(parameters)
      .toSorted()
      .map((name) => [name, parameters[name]]);
    this.#storeOf = (seed) => CheckpointStore.of([seed, sorted, safeArguments, environmentName]);
    this.#store = this.#storeOf(identifyFlow(file).seed);
    this.#guard = new CommitGuard({
      flow,
      environment,
      environmentName: this.#values.environment,
      flowId: () => this.#idOf(file),
      checkpoints: () => [this.#store.name, ...(this.#other ? [this.#other.name] : [])],
      settings: () => this.#settings(),
      hasCheckpoints: () => this.#hasCheckpoints || this.#stored !== undefined,
    });
  }

  async #leftBehind() {
    if (!this.#hasCheckpoints) return [];
    return leftBehind({ flow: this.#flow, id: this.#idOf(this.#environment.data.file) }, this.#storeOf);
  }

  /** Before a run from the start, which would repeat the work of a checkpoint that may be this job's. */
  async #heedLeftBehind(fromStart: boolean | undefined): Promise<void> {
    const { file } = this.#environment.data;
    for (const left of await this.#leftBehind()) {
      if (!fromStart) {
        throw new Error(
          `The job has not run, as ${describeLeftBehind(left)}. If this is that job, make its checkpoint follow with ${commandToFollow(left, file)}, and run it again. Otherwise start afresh with --from-start`,
        );
      }
      decline(left, this.#idOf(file));
    }
  }

  #hashesOf(names: string[], given: Record<string, string>, reword = (value: string) => value): Record<string, string> {
    const valueOf = (name: string) => (Object.hasOwn(given, name) ? given[name] : this.#atStart.lookUp(name)?.value);
    const values = Object.fromEntries(names.map((name) => [name, valueOf(name) ?? ""]));
    const { variables = {} } = storableInputs({ variables: values }, this.#passwords);
    return Object.fromEntries(Object.entries(variables).map(([name, value]) => [name, hashOf(reword(value))]));
  }

  /** The stored checkpoint, as it would be if the job and its files had always been where they are now. */
  async #read(): Promise<Checkpoint | undefined> {
    const stored = this.#other ? this.#takenOver(this.#other.read()) : this.#store.read();
    if (!stored) return undefined;
    const folder = this.#environment.projectFolder;
    const upgraded = await afterUpgrade(await afterMoves(stored, folder));
    const checkpoint = isFromRelease(stored) ? await withFilesRead(upgraded, this.#flow, this.#atStart) : upgraded;
    if (!hasMovedTo(folder, stored)) return checkpoint;
    const names = Object.keys(stored.values);
    const given = { ...checkpoint.inputs.variables, ...this.#given };
    const now = this.#hashesOf(names, given);
    const beforeMove = this.#hashesOf(names, given, (value) => rebased(value, folder, stored.folder));
    const values = names.map((name) => [
      name,
      beforeMove[name] === stored.values[name] ? now[name] : stored.values[name],
    ]);
    return { ...checkpoint, values: Object.fromEntries(values) };
  }

  /** This run's parameters come before the variables that the other run was given. */
  #takenOver(checkpoint: Checkpoint | undefined): Checkpoint | undefined {
    const isParameter = (name: string) => this.#atStart.lookUp(name)?.source === "parameter";
    const variables = Object.entries(checkpoint?.inputs.variables ?? {}).filter(([name]) => !isParameter(name));
    return checkpoint && { ...checkpoint, inputs: { variables: Object.fromEntries(variables) } };
  }

  /** The job's unfinished runs that had other values than this one. */
  others(): UnfinishedRun[] {
    const all = unfinishedRuns(this.#idOf(this.#environment.data.file));
    return all.filter(({ checkpoint }) => checkpoint !== this.#store.name);
  }

  /** Has this run go on from the checkpoint of one of the `others`. */
  takeOver(checkpoint: string | undefined): void {
    if (checkpoint === undefined || checkpoint === this.#store.name) return;
    if (!this.others().some((other) => other.checkpoint === checkpoint))
      throw new Error("The unfinished run has been resumed or discarded meanwhile");
    this.#other = CheckpointStore.named(checkpoint);
  }

  #dropOther(): void {
    this.#other?.clear();
    this.#other?.close();
    this.#other = undefined;
  }

  #settings() {
    const parsed = parseSettings(checkpointSettings, this.#flow.checkpoints ?? {}, (text) =>
      this.#environment.expand(text),
    );
    if (parsed.errors) throw parsed.errors[0];
    return parsed.settings;
  }

  /** In words, the edits and other values that the skipped entries did not run with. */
  #edits({ job, values, inputs }: Checkpoint): Promise<string[]> {
    const now = this.#hashesOf(Object.keys(values), { ...inputs.variables, ...this.#given });
    const differing = Object.keys(now).filter((name) => now[name] !== values[name]);
    return changesSince(job.done, { flow: this.#flow, file: this.#environment.data.file }, differing);
  }

  #skipped(job: SavedJob): string[] {
    const { file } = this.#environment.data;
    return [...new Set([file, ...job.done.map((done) => done.file)])].flatMap((each) =>
      skippedEntries(job, each).map((entry) => (each === file ? entry : `${entry} (${basename(each)})`)),
    );
  }

  get #hasCheckpoints(): boolean {
    return this.#flow.steps.some((entry) => entry.checkpoint);
  }

  /** For a job that stopped before any checkpoint, if running it again needs the user's word. */
  async lookAtStart(): Promise<ResumePoint | undefined> {
    const objections = [...(await this.#guard.objections()), ...(await this.#leftBehind()).map(describeLeftBehind)];
    if (objections.length === 0) return undefined;
    const after = this.#flow.steps.filter(({ type }) => type === "start").map(({ name }) => name);
    const savedAt = (await this.#guard.lastCommitAt()) || Date.now();
    return { after, savedAt, attempts: 1, skipped: [], objections };
  }

  /** Keeps other runs with these values out. A job with no checkpoints runs even where the data folder cannot be written. */
  #lock(): void {
    if (this.#hasCheckpoints) return void this.#store.lock();
    if (this.#settings().alreadyRunning === "run") return;
    try {
      this.#store.lock();
    } catch (cause) {
      if (!(cause instanceof HeldError)) return;
      throw new Error(
        'The job is already running with the same parameters, and a second run would do its work twice. To allow that, change "If it is already running" in its settings (checkpoints.alreadyRunning: run)',
        { cause },
      );
    }
  }

  async beginAtEntry(entry: string, run: string, log: Logger): Promise<void> {
    this.#isFromEntry = true;
    this.#lock();
    await this.#guard.beginAt(entry, run, log);
  }

  /** Takes the checkpoint for a run, or throws if the user must decide first. */
  async begin(run: string, start: JobStart, log: Logger): Promise<void> {
    this.#lock();
    this.takeOver(start.takeOver);
    await this.#guard.begin(run, log, async () => {
      const isAfresh = await this.#take(run, start, log);
      const finished = this.saved && (this.saved.finished ?? {});
      return { finished, isAfresh, isAsked: Boolean(start.fromStart || start.resume) };
    });
  }

  /** Where the job would go on from, if anywhere. The checkpoint stays locked until `close`. */
  async look(): Promise<Found | undefined> {
    const checkpoint = await this.#read();
    if (!checkpoint) return undefined;
    const { after, savedAt, attempts, job, inputFiles } = checkpoint;
    const { attempts: most = Infinity, hours, pastLimit, changedFiles } = this.#settings();
    const age = Date.now() - savedAt;
    const limits: string[] = [];
    if (attempts >= most) limits.push(`the job has had its ${counted(most, "attempt")}`);
    if (hours > 0 && age > hours * millisecondsIn.hours)
      limits.push(`the checkpoint is ${formatDuration(age)} old (checkpoints.hours is ${hours})`);
    const files = changedFiles === "resume" ? [] : await changedInputs(inputFiles, job.done, this.#environment);
    const objections = [...limits, ...files, ...(await this.#edits(checkpoint))];
    if (this.#other) objections.push(...otherSurroundings(checkpoint.runValues, this.#values));
    objections.push(...(await this.#guard.objections(job.finished ?? {})));
    if (isFromRelease(checkpoint) && this.#settings().committed === "refuse")
      objections.push(...(await possibleRepeats(checkpoint, this.#flow, this.#environment.data.file)));
    return {
      checkpoint,
      point: { after, savedAt, attempts, skipped: this.#skipped(job), objections },
      startsAfresh:
        (pastLimit === "start-afresh" ? limits[0] : undefined) ??
        (changedFiles === "start-afresh" ? files[0] : undefined),
    };
  }

  /** Returns whether the run drops what earlier ones have done. */
  async #take(run: string, { fromStart, resume }: JobStart, log: Logger): Promise<boolean> {
    this.runs = [run];
    const found = fromStart ? undefined : await this.look();
    if (!found) await this.#heedLeftBehind(fromStart);
    const objections = found || fromStart || resume ? [] : await this.#guard.objections();
    if (objections.length > 0) {
      throw new Error(
        `The job's last run did not finish, and ${objections.join(", and ")}. Look there first, and then run it with --from-start, or go on from a later entry with --from-entry${await this.#guard.whatStartRepeats()}`,
      );
    }
    if (!found || (found.startsAfresh && !resume)) {
      if (found) log.warn(`Starting afresh, as ${found.startsAfresh}`);
      this.#dropOther();
      const others = fromStart ? [] : this.others();
      if (others.length > 0) log.warn(describeUnfinished(others));
      this.#store.clear();
      return Boolean(found ?? fromStart);
    }
    const { checkpoint, point } = found;
    const place = `"${point.after.join('" > "')}"`;
    if (point.objections.length > 0 && !resume) {
      // Where --resume would be refused too, that is what to say.
      fitToJob(restoreBranches(checkpoint.job), await JobGraph.of(this.#flow));
      const repeats = await this.#guard.whatStartRepeats();
      const wayOut =
        repeats && ". To skip that, finish this run with --from-entry, and give the next new run --from-start";
      throw new Error(
        `The job stopped after the checkpoint ${place}, but ${point.objections.join(", and ")}. Start afresh with --from-start, or go on anyway with --resume${repeats}${wayOut}`,
      );
    }
    this.saved = checkpoint.job;
    if (checkpoint.readFiles) this.#environment.readFiles.restore(checkpoint.readFiles);
    this.attempt = checkpoint.attempts + 1;
    this.resumed = point;
    this.runs = [...new Set(checkpoint.runs), run];
    this.#watch = new InputWatch(this.#environment, checkpoint.inputFiles);
    this.#write({ ...checkpoint, attempts: this.attempt, runs: this.runs });
    this.#dropOther();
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
    return false;
  }

  save(job: SavedJob, after: string[]): void {
    const { variables } = storableInputs({ variables: this.#given }, this.#passwords);
    this.#write({
      job,
      readFiles: this.#environment.readFiles.saved,
      inputFiles: this.#watch.inputs,
      flows: [...new Set(job.done.map(({ file }) => file))].map((file) => ({ file, id: this.#idOf(file) })),
      folder: this.#environment.projectFolder,
      inputs: { variables },
      values: this.#hashesOf(
        job.done.flatMap((done) => done.variables),
        this.#given,
      ),
      after,
      savedAt: Date.now(),
      attempts: this.attempt,
      runs: this.runs,
    });
    this.#environment.commits.noteFinished(job.finished);
  }

  async entryEnded(ended: EndedEntry): Promise<void> {
    this.#guard.entryEnded(ended);
    const hasChanged = await this.#watch.entryEnded(ended, Boolean(this.#stored ?? ended.isCheckpoint));
    if (!hasChanged || !this.#stored) return;
    try {
      this.#write({ ...this.#stored, inputFiles: this.#watch.inputs });
    } catch {
      // The checkpoint holds as it was. At worst a later run objects to a change that the job made itself.
    }
  }

  #write(checkpoint: Checkpoint): void {
    this.#store.write({ ...checkpoint, runValues: this.#values });
    this.#stored = checkpoint;
  }

  #idOf(file: string): string {
    if (!this.#flowIds.has(file)) this.#flowIds.set(file, identifyFlow(file).id);
    return this.#flowIds.get(file)!;
  }

  /** Gives up the lock. After a success, the checkpoint is cleared. */
  close(succeeded = false, unknownCommit?: string): void {
    try {
      if (succeeded && !this.#isFromEntry) this.#store.clear();
      this.#guard.close(succeeded, unknownCommit);
    } finally {
      this.#other?.close();
      this.#store.close();
    }
  }
}

/** For asking the user before a run. */
export async function findResumePoint(
  flow: Flow,
  environment: Environment,
  takeOver?: string,
): Promise<ResumePoint | undefined> {
  const checkpoint = new JobCheckpoint(flow, environment);
  try {
    checkpoint.takeOver(takeOver);
    const found = await checkpoint.look();
    if (!found) return await checkpoint.lookAtStart();
    return found.startsAfresh && takeOver === undefined ? undefined : found.point;
  } finally {
    checkpoint.close();
  }
}
