import { setMaxListeners } from "node:events";
import type { Problem } from "../../../shared/analysis.ts";
import type { Flow } from "../../../shared/flow.ts";
import type { RunStatus, StepMetrics } from "../../../shared/run.ts";
import { ConnectionSettingsError, fixesOf, messageOf } from "../../base/errors.ts";
import type { KeptRecord, RecordedLoad } from "../loads/load.ts";
import type { Execution, TransformationOptions } from "./execution.ts";
import { earlySinkOf } from "./early-sinks.ts";
import { HopQueue } from "./hop-queue.ts";
import { MemoryBudget } from "../../data/memory.ts";
import { Outputs } from "../../sdk/outputs.ts";
import type { FlowPlan, PlannedStep } from "../planning/plan.ts";
import { planFlow } from "../planning/plan.ts";
import { ownOutputProblems } from "../planning/own-output.ts";
import { planRun } from "../planning/plan-run.ts";
import { alwaysLook } from "../planning/plan-step.ts";
import { Scheduler } from "../steps/scheduler.ts";
import { redact } from "../../base/secrets.ts";
import { SharedThings } from "./shared-things.ts";
import { Sources } from "./sources.ts";
import { WholeParents, WOULD_SPLIT } from "./whole-parents.ts";
import { isAddress } from "../../../shared/addresses.ts";
import { counted } from "../../../shared/run-words.ts";
import { statFile } from "../../connectors/file-systems/file-systems.ts";
import { StepTask } from "./step-task.ts";
import type { PlannedWrite, RunScope } from "../../sdk/environment/run-scope.ts";
import { isCovered } from "../../sdk/environment/commits.ts";
import { openScope } from "../../sdk/environment/run-scope.ts";
import { plannedWrites } from "../planning/planned-writes.ts";
import { openingOf, positionOf } from "../../sdk/plan-traits.ts";
import type { WrittenKeys } from "../../sdk/written-keys.ts";
import { writtenKeysOf } from "../../sdk/written-keys.ts";
import { isAboutFiles } from "../../connectors/files/detected-files.ts";
import { fieldNames, markTouches } from "../../sdk/environment/touches.ts";

export interface Outcome extends Pick<RunScope, "unknownCommit"> {
  status: RunStatus;
  /** False if the flow was refused before any step ran. */
  started: boolean;
  /** The first thing that went wrong. */
  error?: Pick<Problem, "step" | "message" | "fixes">;
  /** The number of rows that were set aside. */
  setAside: number;
  /** Whether any output was committed, wholly or in part. */
  committed: boolean;
  resultFiles: string[];
  /** It has only brought the targets of a cursor level, and is to be run again for the newer rows. */
  hasMore?: boolean;
  /** It has been rolled back, and is to be run again without the `failedParents`. */
  isUndone?: boolean;
  /** If rows were set aside: by step, what it detected in its files. A retry needs that once they are gone. */
  detected?: Map<string, unknown[]>;
  /** If rows were set aside, or it is a retry: what it has written to tables. */
  writtenKeys?: WrittenKeys[];
  /** For whoever notes that the run has succeeded to remove afterwards. */
  loadRecord?: KeptRecord;
}

/** One run of a transformation. It starts with `run`, and can be watched, paused and stopped meanwhile. */
export class Transformation {
  readonly flow: Flow;
  readonly sources: Sources;
  /** Known once the sources have described their fields. */
  plan: FlowPlan | undefined;
  readonly #options: TransformationOptions;
  readonly #abort = new AbortController();
  readonly #tasks = new Map<string, StepTask>();
  readonly #shared = new SharedThings();
  #execution: Execution | undefined;
  #load: RecordedLoad | undefined;
  #paused = false;
  #completed = false;
  #couldNotConnect = false;
  #error: Outcome["error"];

  constructor(flow: Flow, options: TransformationOptions) {
    this.flow = structuredClone(flow);
    this.#options = options;
    this.sources = options.within?.execution.sources ?? new Sources(options.sources);
  }

  metrics(): StepMetrics[] {
    return [...this.#tasks.values()].flatMap((task) => task.metrics());
  }

  /** The sources that a preview cut short. */
  get sampled(): string[] {
    return [...this.#tasks.values()].filter((task) => task.sampled).map((task) => task.name);
  }

  get paused(): boolean {
    return this.#paused;
  }

  pause(): void {
    this.#paused = true;
    this.#execution?.scheduler.pause();
  }

  resume(): void {
    this.#paused = false;
    this.#execution?.scheduler.resume();
  }

  stop(): void {
    this.#abort.abort();
  }

  /** Never throws: what goes wrong is in the log and the outcome. */
  async run(): Promise<Outcome> {
    const { signal } = this.#options;
    const stop = () => this.stop();
    signal?.addEventListener("abort", stop);
    const scope = this.#openScope();
    try {
      if (signal?.aborted) stop();
      const plan = await this.#plan();
      const execution = plan ? await this.#execute(plan) : this.#execution;
      const refused = { started: false, setAside: 0, committed: false, resultFiles: [] };
      const ended = execution ? await this.#end(execution) : refused;
      if (!this.#options.preview) this.#noteTouches();
      return { ...ended, status: this.#status, error: this.#error, unknownCommit: scope?.unknownCommit };
    } finally {
      if (scope) this.#options.environment.ownRun = undefined;
      signal?.removeEventListener("abort", stop);
    }
  }

  /** For lineage: which steps ran, and the fields that only a file or server could tell. */
  #noteTouches(): void {
    const { environment, within } = this.#options;
    for (const [name, { plan, answers, outputFields }] of this.plan?.steps ?? []) {
      if (!plan) continue;
      const touch = environment.touch(name);
      if (answers.length > 0 && !touch.inner) touch.fields = fieldNames(outputFields);
    }
    if (within) markTouches(this.flow, environment.touches);
  }

  /** A sub-transformation has none, as it is a part of its parent's run. */
  #openScope(): RunScope | undefined {
    const { environment, log, memory, within, preview } = this.#options;
    if (within) return undefined;
    const early = (write: PlannedWrite) =>
      write === "unknown" || !this.flow.resumable ? write : { ...write, commitsEarly: true };
    const writes = () =>
      preview ? [] : plannedWrites(Array.from(this.#tasks.values(), ({ planned }) => planned)).map(early);
    return openScope(environment, { log, signal: this.#abort.signal, memory, shared: this.#shared, writes });
  }

  get #status(): RunStatus {
    return this.#error ? "failure" : this.#completed ? "success" : "stopped";
  }

  #fail(error: unknown, step?: string): void {
    if (this.#abort.signal.aborted) return;
    this.#couldNotConnect = error instanceof ConnectionSettingsError;
    this.#error = { step, message: redact(messageOf(error)), fixes: fixesOf(error) };
    const { within } = this.#options;
    const log = step === undefined ? this.#options.log : this.#options.log.forStep(step);
    if (within) within.execution.fail(`${this.flow.name} failed at "${step}": ${this.#error.message}`, within.step);
    else log.error(this.#error.message);
    if (error instanceof Error && error.stack) log.write("debug", error.stack);
    this.#abort.abort();
  }

  async #plan(): Promise<FlowPlan | undefined> {
    const { log, ask = alwaysLook, preview, within, variant } = this.#options;
    const options = { ...this.#options, ask, retried: variant?.retried };
    const planning = () =>
      variant?.partial ? planFlow(this.flow, options) : planRun(this.flow, options, (draft) => this.#openFirst(draft));
    const plan = (this.plan = within?.plan ?? (await planning()));
    if (!preview && !within && !variant?.retried)
      plan.problems.push(...(await ownOutputProblems(plan, options.environment)));
    // Stopping closes the connections that planning asks, and that is no problem of the flow.
    if (this.#abort.signal.aborted && !this.#error) return undefined;
    for (const { severity, step, message, fixes } of plan.problems) {
      const stepLog = step === undefined ? log : log.forStep(step);
      if (severity === "warning") stepLog.warn(message);
      else stepLog.error(message);
      if (severity === "error" && !preview) this.#error ??= { step, message, fixes };
    }
    const parked = [...plan.steps].filter(([, step]) => !step.active).map(([name]) => `"${name}"`);
    if (parked.length > 0) log.basic(`Not run, being disabled or cut off: ${parked.join(", ")}`);
    try {
      if (!this.#error) this.#options.variant?.adjust?.(plan);
      if (!this.#error && !preview && [...plan.steps.values()].some(actsAtOnce))
        await this.#options.environment.commits.beforeEffect();
    } catch (error) {
      this.#fail(error);
    }
    return this.#error || this.#abort.signal.aborted ? undefined : plan;
  }

  /** A preview runs the steps that could be planned; in any other run, that is all of them. */
  #connect(plan: FlowPlan): Execution {
    const runnable = [...plan.steps.values()].filter((step) => step.plan);
    // Each copy of each step may listen.
    setMaxListeners(Infinity, this.#abort.signal);
    const scheduler = new Scheduler(runnable.length, this.#abort.signal);
    if (this.#paused) scheduler.pause();
    const { within } = this.#options;
    const first: Omit<Execution, "scheduler"> = this.#execution ?? {
      options: this.#options,
      memory: this.#options.memory ?? new MemoryBudget(),
      sources: this.sources,
      outputs: new Outputs(
        within && ((output) => within.execution.outputs.add(within.step, output)),
        this.#options.beforeCommit,
        this.#options.environment.commits,
      ),
      shared: within?.execution.shared ?? this.#shared,
      resultFiles: within?.execution.resultFiles ?? new Set(),
      errorHopWatchers: within?.execution.errorHopWatchers ?? new Set(),
      tasks: this.#tasks,
      fail: (error, step) => this.#fail(error, step),
    };
    const execution = (this.#execution = { ...first, scheduler });
    const earlier = new Map(this.#tasks);
    this.#tasks.clear();
    for (const planned of runnable) {
      const special = this.#options.variant?.createTask?.(planned, planned.plan!, execution);
      const task = special ?? new StepTask(planned, planned.plan!, execution, earlySinkOf(planned, plan, execution));
      this.#tasks.set(task.name, task);
      const opened = earlier.get(task.name);
      if (opened?.state !== "running") continue;
      task.instances.splice(0, Infinity, ...opened.instances);
      task.state = opened.state;
    }
    const queues = new Map<object, HopQueue>();
    for (const task of this.#tasks.values()) {
      for (const link of task.planned.incoming) {
        const queue = new HopQueue(link, scheduler, execution.memory);
        queue.readerIsBlocked = () => task.router.isBlocked;
        task.inputs.push(queue);
        queues.set(link, queue);
      }
    }
    for (const { router, planned } of this.#tasks.values()) {
      router.queues.push(...planned.outgoing.flatMap((link) => queues.get(link) ?? []));
    }
    return execution;
  }

  /** Connects the steps, and opens those that open first unless they are open already. False if the run has ended. */
  async #openFirst(plan: FlowPlan): Promise<boolean> {
    this.#connect(plan);
    for (const task of this.flow.steps.flatMap(({ name }) => this.#tasks.get(name) ?? [])) {
      if (!openingOf(task.plan) || task.planned.step.waitFor?.length || task.state !== "idle") continue;
      await task.start().catch((error: unknown) => this.#fail(error, task.name));
    }
    return !this.#abort.signal.aborted;
  }

  /** Finds where each source that reads only what is new must start. A preview reads from the beginning. */
  async #readPositions(plan: FlowPlan): Promise<void> {
    const { preview, within, backfill } = this.#options;
    const source = [...plan.steps.values()].find((step) => positionOf(step.plan));
    if (preview || this.#options.variant?.partial || !(source || backfill)) return;
    if (source && within)
      throw new Error(`"${source.step.name}" reads only what is new, which a sub-transformation cannot do`);
    const { Positions } = await import("../positions/positions.ts");
    const { outputs, tasks } = this.#execution!;
    const hasRows = (step: string) => tasks.get(step)!.totals().read > tasks.get(step)!.totals().rejected;
    this.#execution!.positions = await Positions.open(plan, { ...this.#options, outputs, hasRows });
    // Targets that are ahead of the others have new plans.
    this.#connect(plan);
  }

  /** Finds out what an earlier run has committed of a resumable load, or of one that a job's checkpoint follows. */
  async #openLoad(plan: FlowPlan): Promise<void> {
    const { preview, within, variant, feeds, inJob } = this.#options;
    const execution = this.#execution!;
    if (preview || within || variant?.partial || feeds?.size || this.#abort.signal.aborted) return;
    if (this.flow.resumable && [...this.#tasks.values()].some((task) => task.plan.commitsAtMarkers)) {
      const { openResumableLoad } = await import("../loads/resumable-load.ts");
      this.#load = execution.load = await openResumableLoad(this.flow, plan, execution);
    } else if (inJob?.receipt !== undefined) {
      this.#load = await (await import("../loads/receipt.ts")).openReceipt(this.flow, execution);
    }
  }

  async #execute(plan: FlowPlan): Promise<Execution> {
    if (await this.#openFirst(plan)) await this.#readPositions(plan).catch((error: unknown) => this.#fail(error));
    await this.#openLoad(plan).catch((error: unknown) => this.#fail(error));
    const execution = this.#execution!;
    const tasks = [...this.#tasks.values()];
    this.#options.environment.commits.fromConnections = tasks.flatMap(({ plan: { kind }, planned: { step } }) =>
      kind === "source" && typeof step.settings.connection === "string" ? step.settings.connection.toLowerCase() : [],
    );
    if (this.#load?.isDone) {
      for (const task of tasks) task.state = "finished";
      return execution;
    }
    const { preview, failedParents } = this.#options;
    const steps = tasks.map(({ planned }) => planned);
    if (!preview) execution.parents = new WholeParents(steps, this.#canBeUndone(steps) ? failedParents : undefined);
    const drive = (task: StepTask) => task.run().catch((error: unknown) => this.#fail(error, task.name));
    await Promise.all(tasks.map((task) => drive(task).finally(() => execution.scheduler.leave())));
    return execution;
  }

  /** Whether nobody gets anything of the run before its last commit. */
  #canBeUndone(steps: PlannedStep[]): boolean {
    const { within, variant, taps } = this.#options;
    if (within || this.flow.resumable || taps?.size || (variant && !variant.retried)) return false;
    const commitsEarly = ({ step, plan }: PlannedStep) =>
      step.waitFor?.length || plan?.writes?.some((write) => write === "unknown" || write.commitsEarly);
    return !steps.some((each) => actsAtOnce(each) || commitsEarly(each) || each.plan?.destination === "result");
  }

  /** Rolls the run back if it has set aside a part of a parent. True if it can then be made again. */
  async #undoSplit({ parents, outputs, shared }: Execution): Promise<boolean> {
    const { log, environment } = this.#options;
    const split = this.#abort.signal.aborted ? [] : (parents?.findSplit() ?? []);
    if (split.length === 0) return false;
    const files = this.sources.list.flatMap(({ file }) => (file && !isAddress(file) ? file : []));
    const hasPipe = (await Promise.all(files.map((file) => statFile(file)))).some((file) => !file?.regular);
    if (hasPipe || (await outputs.rollBack(log, environment.run))) {
      this.#fail(`A row failed ${split[0].detail}. ${WOULD_SPLIT}`);
      return false;
    }
    log.write("minimal", `Starting again, to set aside ${counted(split.length, "parent")} whole, with any children`);
    await shared.close(log);
    return true;
  }

  async #end(execution: Execution): Promise<Omit<Outcome, "status">> {
    const { log } = this.#options;
    const tasks = [...this.#tasks.values()];
    for (const task of tasks) {
      if (task.name === this.#error?.step) task.state = "failed";
      else if (task.state !== "finished") task.state = "stopped";
      for (const queue of task.inputs) queue.abandon();
    }
    if (await this.#undoSplit(execution))
      return { started: true, setAside: 0, committed: false, resultFiles: [], isUndone: true };
    await execution.parents?.release().catch((error: unknown) => this.#fail(error));
    const setAside = tasks.reduce((rows, task) => rows + task.router.setAsideRows, 0);
    if (this.#options.within) {
      this.#completed = !this.#abort.signal.aborted;
      return { started: true, setAside, committed: false, resultFiles: [] };
    }
    const { commits, run: scope } = this.#options.environment;
    let loadRecord: KeptRecord | undefined;
    if (!this.#abort.signal.aborted && !this.#error) {
      try {
        commits.isEnding = true;
        await this.#load?.beforeLastCommit();
        await execution.outputs.commit(log);
        await execution.positions?.committed();
        loadRecord = await this.#load?.committed();
        this.#completed = true;
      } catch (error) {
        this.#error = { message: redact(messageOf(error)) };
        log.error(this.#error.message);
      }
    }
    const committed = this.#completed || (await execution.outputs.rollBack(log, scope));
    if (isCovered(commits.cover) && scope) scope.unknownCommit = undefined;
    if (!this.#completed && committed && execution.load)
      log.write("minimal", "The next run goes on from the last commit");
    const writtenKeys = committed ? await this.#writtenKeys(execution) : undefined;
    await execution.shared.close(log);
    const detected = setAside > 0 ? this.#detected() : undefined;
    const hasMore = this.#completed && !this.#options.variant && execution.positions?.hasMore;
    // Whether a faulty connection is met in planning or only when a step opens it is no difference to the caller.
    const wasRefused = this.#couldNotConnect && !committed && !tasks.some(({ planned }) => actsAtOnce(planned));
    return {
      started: !wasRefused,
      setAside,
      committed,
      detected,
      writtenKeys,
      loadRecord,
      hasMore,
      resultFiles: [...execution.resultFiles],
    };
  }

  async #writtenKeys({ shared, load }: Execution): Promise<WrittenKeys[]> {
    const noted = await writtenKeysOf(shared.get.bind(shared));
    const unnoted = [...this.#tasks.values()].flatMap(({ plan }) => (plan.inRetry ? [] : (plan.writes ?? [])));
    return [
      // Earlier runs of a resumed load have written other keys, and a run that broke off may not have noted all.
      ...noted.map((each) => (load || !this.#completed ? { ...each, hashes: undefined } : each)),
      ...unnoted.map((write) => (write === "unknown" ? {} : { table: write.table })),
    ];
  }

  #detected(): Map<string, unknown[]> {
    const steps = [...this.plan!.steps].filter(([, { answers }]) => answers.some(isAboutFiles));
    return new Map(
      steps.map(([name, { answers }]) => [name, answers.map((each) => (isAboutFiles(each) ? each : undefined))]),
    );
  }
}

/** What it does is not held back for a commit, as with a request, a mail or a program. */
function actsAtOnce({ active, plan }: PlannedStep): boolean {
  return Boolean(active && plan && (plan.actsAtOnce ?? (plan.effects && plan.kind !== "sink")));
}
