import type { Field } from "../../../shared/fields.ts";
import { MAIN } from "../../../shared/flow.ts";
import type { StepMetrics } from "../../../shared/run.ts";
import type { Batch } from "../../data/batch.ts";
import { packBatch } from "../../data/pack.ts";
import type { StepPlan } from "../../sdk/step.ts";
import type { Execution } from "./execution.ts";
import type { HopQueue } from "./hop-queue.ts";
import type { Logger, LogSink } from "../../base/logger.ts";
import { RowRouter } from "./row-router.ts";
import type { DeleteFirst } from "../planning/delete-order.ts";
import { deletesFirst, tableOf } from "../planning/delete-order.ts";
import type { ParentFirst } from "../planning/parent-order.ts";
import { neededBefore, parentsFirst } from "../planning/parent-order.ts";
import type { PlannedStep } from "../planning/plan.ts";
import type { Sleepers } from "../steps/scheduler.ts";
import type { Product } from "../steps/step-copy.ts";
import { StepCopy } from "../steps/step-copy.ts";
import { carryingFor, unloaded } from "../steps/early-prepare.ts";
import { Pace } from "../steps/pace.ts";
import { Stopwatch } from "../steps/stopwatch.ts";
import type { RowCounts } from "../steps/row-counts.ts";
import { checkRows, countsOf, emptyRowCounts } from "../steps/row-counts.ts";
import type { Arrival } from "./prepare-ahead.ts";
import { prepareAhead } from "./prepare-ahead.ts";
import { shareOut } from "./share-out.ts";
import { threadsFor } from "./start-thread.ts";
import { allowsCopies, isPaced, isPure, mostRowsAtOnce } from "../../sdk/plan-traits.ts";
import type { StepInstance } from "../steps/copies-in-turn.ts";
import { CopiesInTurn } from "../steps/copies-in-turn.ts";
import { servicesOf } from "./step-services.ts";

/** Side inputs are kept for threads while they fit in this part of the memory budget, as each thread gets a copy. */
const SHARED_PART = 1 / 8;

const hasFinished = ({ state }: StepTask) => state === "finished";

/** Drives one step through a run on the main thread: waits, opens, feeds, finishes and closes it. */
export class StepTask {
  readonly planned: PlannedStep;
  plan: StepPlan;
  /** The next step, if this one runs its `prepare` and gives it the result. */
  readonly earlySink: PlannedStep | undefined;
  readonly log: Logger;
  readonly router: RowRouter;
  readonly inputs: HopQueue[] = [];
  readonly instances: StepInstance[];
  /** Woken when `state` or `gathered` changes. */
  readonly watchers: Sleepers = new Set();
  state: StepMetrics["state"] = "idle";
  gathered = false;
  /** The side inputs, until they prove too large to give to threads. */
  sideBatches: [port: string, packed: Uint8Array][] | undefined = [];
  /** What the step found out while it opened, for threads. */
  readonly agreed: unknown[] = [];
  /** Takes the step's log lines while it works on a piece out of turn. */
  divertLog: LogSink | undefined;
  /** The source was cut short for a preview. */
  sampled = false;
  /** The step has said that it wants no more rows. */
  hasEnough = false;
  /** Asks the database which tables a table refers to. */
  findParents: ((table: string) => Promise<string[]>) | undefined;
  #parentsFirst: ParentFirst[] = [];
  protected readonly execution: Execution;
  readonly #waiting = new Stopwatch();
  readonly #pace = new Pace();
  #isReadyToWrite = false;
  #knowsParents = false;
  #markersPassed = 0;

  constructor(planned: PlannedStep, own: StepPlan, execution: Execution, earlySink?: PlannedStep) {
    const plan = earlySink ? carryingFor(own, earlySink.plan!, earlySink.inputFields[MAIN]) : own;
    this.planned = planned;
    this.earlySink = earlySink;
    this.plan = plan;
    this.execution = execution;
    const { log } = execution.options;
    this.log = log.forStep(this.name, (line) => (this.divertLog ?? log.sink)(line));
    this.instances = Array.from({ length: allowsCopies(plan) ? (planned.step.copies ?? 1) : 1 }, () => ({
      copy: new StepCopy(planned, plan),
      rowCounts: emptyRowCounts(),
    }));
    this.router = new RowRouter(planned, execution, () => this.totals());
  }

  get name(): string {
    return this.planned.step.name;
  }

  get mainFields(): Field[] {
    return this.planned.inputFields[MAIN] ?? [];
  }

  totals(): RowCounts {
    const sum = emptyRowCounts();
    for (const { rowCounts } of this.instances)
      for (const key of Object.keys(sum) as (keyof RowCounts)[]) sum[key] += rowCounts[key];
    return sum;
  }

  protected checkRows(): void {
    const dropped = this.instances.reduce((rows, { copy }) => rows + (copy.counted.dropped ?? 0), 0);
    // A step whose rows are no longer wanted was stopped in the middle of them.
    if (!this.satisfied) checkRows(this.totals(), this.plan, dropped);
  }

  metrics(): StepMetrics[] {
    const buffered = (queues: HopQueue[]) => queues.reduce((rows, queue) => rows + queue.rows, 0);
    return this.instances.map(({ copy, rowCounts }, index) => ({
      step: this.name,
      copy: index,
      state: this.state,
      ...countsOf(rowCounts, this.plan, copy.counted, this.state === "finished"),
      deleted: copy.counted.deleted,
      onlyDeletes: this.plan.tableRows === "deletes" || undefined,
      unchanged: copy.counted.unchanged,
      errors: this.state === "failed" && index === 0 ? 1 : 0,
      inputBuffer: index === 0 ? buffered(this.inputs) : 0,
      outputBuffer: index === 0 ? buffered(this.router.queues) : 0,
      busy: copy.busy.elapsed,
      blocked: this.router.blocked.elapsed,
      waiting: this.#waiting.elapsed,
      progress: copy.progress,
    }));
  }

  /** Whether the step can do nothing more until another step does. */
  get isIdle(): boolean {
    return this.state === "finished" || this.router.isBlocked || this.#waiting.isRunning;
  }

  async start(): Promise<void> {
    this.state = "running";
    for (const [index, { copy }] of this.instances.entries()) await this.open(copy, index);
  }

  async run(): Promise<void> {
    const { scheduler, outputs, tasks } = this.execution;
    for (const name of this.planned.step.waitFor ?? []) await this.#waitFor(name, hasFinished);
    // The writers inside a sub-transformation know nothing of the steps out here.
    if (!this.plan.tableRows && this.#ownDeleters().length > 0) await this.afterDeletes();
    // Once rows are deleted, the table is locked against being altered.
    for (const { deleter, writer } of this.#deletesFirst())
      if (deleter === this.name) await this.#waitFor(writer, (other) => other.#isReadyToWrite || hasFinished(other));
    try {
      if (this.state === "idle") await this.start();
      await this.#gather();
      await this.#findParentsFirst();
      this.#knowsParents = true;
      scheduler.wake(this.watchers);
      await this.execution.load?.awaitTurn(this.name, () => this.#allParentsFirst());
      await this.read();
      this.execution.load?.sourceEnded(this.name);
      do {
        await this.#afterParents();
        await this.#process();
      } while (await this.#passMarker());
      for (const instance of this.instances) await this.finish(instance);
      this.router.checkLimits("finally");
      this.checkRows();
    } catch (error) {
      // The failure is reported at once, so that the other steps stop while this one closes.
      this.execution.fail(error, this.name);
    } finally {
      for (const queue of this.inputs) queue.abandon();
      for (const { copy } of this.instances) await copy.close();
    }
    scheduler.signal.throwIfAborted();
    this.execution.positions?.stepEnded(this.name);
    const isAwaited = [...tasks.values()].some(({ planned }) => planned.step.waitFor?.includes(this.name));
    if (isAwaited) await outputs.commit(this.log, this.name);
    this.state = "finished";
    for (const queue of this.router.queues) queue.end();
    this.execution.load?.passed(this.name, true);
    scheduler.wake(this.watchers);
  }

  async afterDeletes(): Promise<void> {
    this.#isReadyToWrite = true;
    this.execution.scheduler.wake(this.watchers);
    const deleters = this.#ownDeleters();
    for (const deleter of deleters) await this.#waitFor(deleter, hasFinished);
    if (deleters.length === 0 || !this.#knowsParents) return;
    // It has had to read its rows to fit the table, and could not wait for its parents meanwhile.
    await this.#findParentsFirst();
    await this.#afterParents();
  }

  #ownDeleters(): string[] {
    return this.#deletesFirst().flatMap(({ deleter, writer }) => (writer === this.name ? deleter : []));
  }

  async #findParentsFirst(): Promise<void> {
    if (!this.findParents || !this.plan.tableRows) return;
    // Its old rows must go before the parent's can.
    const losesRows = tableOf(this.planned)?.how === "empties" || this.#ownDeleters().length > 0;
    if (losesRows && !this.#isReadyToWrite) return;
    const tasks = [...this.execution.tasks.values()];
    const steps = tasks.map(({ planned }) => planned);
    const needed = await neededBefore(this.planned, steps, this.findParents);
    const settled = tasks.flatMap((task) => task.#parentsFirst);
    this.#parentsFirst = parentsFirst(this.planned, needed, steps, settled);
  }

  /**
   * Left to timing, a row could reach its table before the row that its foreign key refers to. In a resumable load, the
   * parents' rows up to the next marker go first.
   */
  async #afterParents(): Promise<void> {
    const isAhead = (parent: StepTask) => hasFinished(parent) || parent.#markersPassed > this.#markersPassed;
    for (const { from } of this.#parentsFirst) await this.#waitFor(from, isAhead);
  }

  async #allParentsFirst(): Promise<ParentFirst[]> {
    const writers = [...this.execution.tasks.values()].filter(({ plan }) => plan.tableRows);
    for (const { name } of writers) await this.#waitFor(name, (writer) => writer.#knowsParents);
    return writers.flatMap((writer) => writer.#parentsFirst);
  }

  #deletesFirst(): DeleteFirst[] {
    return this.plan.writes ? deletesFirst([...this.execution.tasks.values()].map(({ planned }) => planned)) : [];
  }

  async #waitFor(name: string, isDone: (other: StepTask) => boolean): Promise<void> {
    const { scheduler, tasks } = this.execution;
    const other = tasks.get(name);
    if (other) await this.#waiting.time(() => scheduler.until(() => isDone(other), other.watchers));
  }

  /** Whether the step should stop before its rows have ended. */
  get satisfied(): boolean {
    const { sampleRows } = this.execution.options;
    if (sampleRows && this.plan.kind === "source") {
      const { written, rejected } = this.totals();
      this.sampled = written + rejected >= sampleRows(this.name);
    }
    const goesOn = this.plan.effects || this.plan.wantsAllRows || this.execution.positions?.of(this.name);
    return this.sampled || (this.router.unwanted && !goesOn);
  }

  protected async open(copy: StepCopy, index: number): Promise<void> {
    this.execution.scheduler.signal.throwIfAborted();
    await copy.open(servicesOf(this, this.execution, index));
  }

  /** The batches of an input, hop by hop, so that their order never depends on timing. */
  protected async *batches(
    port: string,
    beforeWaiting?: () => Promise<boolean>,
  ): AsyncGenerator<[Batch, HopQueue, preparedFrom?: number]> {
    for (const queue of this.inputs.filter(({ link }) => link.input === port)) {
      const fit = this.planned.fitters.get(queue.link);
      while (!this.hasEnough && !this.satisfied) {
        while (queue.isEmpty && (await beforeWaiting?.()));
        const queued = await this.#waiting.time(() => queue.shift());
        if (!queued) break;
        const { batch, preparedFrom } = queued;
        await this.execution.scheduler.breathe(this.name);
        yield [fit && preparedFrom === undefined ? fit(batch) : batch, queue, preparedFrom];
      }
    }
  }

  protected get keepsSideBatches(): boolean {
    return isPure(this.plan) && !this.instances[0].copy.runner.share;
  }

  async #gather(): Promise<void> {
    let room = (this.execution.memory.limit * SHARED_PART) / threadsFor(this.execution);
    for (const { name: port } of this.planned.inputs.filter(({ name }) => name !== MAIN)) {
      for await (const [batch] of this.batches(port)) {
        const packed = this.sideBatches && this.keepsSideBatches ? packBatch(batch) : undefined;
        if (packed && (room -= packed.length) >= 0) this.sideBatches?.push([port, packed]);
        else this.sideBatches = undefined;
        for (const { copy } of this.instances) await copy.busy.time(() => copy.runner.gather?.(batch.detached(), port));
      }
    }
    this.gathered = true;
    this.execution.scheduler.wake(this.watchers);
  }

  /** Once every hop of the main input has come to a marker, sends it on. False at the end of the input. */
  async #passMarker(): Promise<boolean> {
    if (this.inputs.filter((queue) => queue.takeMarker()).length === 0) return false;
    for (const instance of this.instances)
      await this.deliver(
        instance.copy.call((runner) => runner.flush?.()),
        instance,
      );
    for (const queue of this.router.queues) queue.mark();
    this.#markersPassed++;
    this.execution.scheduler.wake(this.watchers);
    this.execution.load!.passed(this.name);
    return true;
  }

  protected async read(): Promise<void> {
    const [instance] = this.instances;
    const { pieces } = instance.copy.runner;
    if (!pieces || !(await shareOut(this, pieces, this.execution))) await this.deliver(instance.copy.read(), instance);
  }

  protected finish(instance: StepInstance): Promise<void> {
    return this.deliver(instance.copy.finish(), instance);
  }

  /** Works on one batch of the main input, with the step's only copy. */
  protected work(batch: Batch, preparedFrom?: number): Promise<void> {
    const [instance] = this.instances;
    instance.rowCounts.read += batch.length;
    return this.deliver(instance.copy.answer(batch, preparedFrom), instance);
  }

  async *#arrivals(beforeWaiting: () => Promise<boolean>): AsyncGenerator<Arrival> {
    for await (const [batch, { link }, preparedFrom] of this.batches(MAIN, beforeWaiting)) {
      if (this.execution.tasks.get(link.from)?.earlySink) yield* unloaded(batch, this.mainFields);
      else yield { batch, preparedFrom };
    }
  }

  async #process(): Promise<void> {
    const copies = new CopiesInTurn(this.instances, (products, instance) => this.deliver(products, instance));
    const arrivals = this.#arrivals(() => copies.deliverOldest());
    try {
      for await (const arrival of prepareAhead(arrivals, this, this.execution)) await this.#take(arrival, copies);
      while (await copies.deliverOldest());
    } catch (error) {
      // The other copies must end before they are closed; this stops them.
      this.execution.fail(error, this.name);
      await copies.settled();
      throw error;
    }
  }

  async #take({ batch, preparedFrom, rejections = [] }: Arrival, copies: CopiesInTurn): Promise<void> {
    const [{ rowCounts }] = this.instances;
    for (const rejection of rejections) {
      rowCounts.read += rejection.batch.length;
      await this.router.reject(rejection, rowCounts);
    }
    if (!batch || this.router.skipsRows) return;
    for (const edits of this.execution.positions?.edits.filter((each) => each.passes(this.name)) ?? []) {
      const unwritten = edits.part(batch, true);
      batch = edits.part(batch, false);
      rowCounts.read += unwritten.length;
      rowCounts.written += unwritten.length;
      await this.router.send(
        MAIN,
        preparedFrom === undefined ? unwritten : unwritten.with([...this.mainFields.keys()]),
      );
    }
    const pace = isPaced(this.plan) && this.instances.length === 1 ? this.#pace : undefined;
    for (let start = 0; start < batch.length && !this.hasEnough;) {
      const mostRows = Math.min(batch.length, mostRowsAtOnce(this.plan) ?? Infinity, pace?.rows ?? Infinity);
      const part = batch.slice(start, start + mostRows);
      start += mostRows;
      const busyBefore = this.instances[0].copy.busy.elapsed;
      await (this.instances.length === 1 ? this.work(part, preparedFrom) : copies.give(part, preparedFrom));
      pace?.note(part.length, this.instances[0].copy.busy.elapsed - busyBefore);
    }
  }

  protected async deliver(products: AsyncIterable<Product> | Product[], { rowCounts }: StepInstance): Promise<void> {
    for await (const product of products) {
      await this.router.take(product, rowCounts);
      if ("outputs" in product) this.router.checkLimits(true);
      await this.execution.scheduler.breathe(this.name);
      if (this.satisfied) break;
    }
  }
}
