import type { Field } from "../../../shared/fields.ts";
import { MAIN } from "../../../shared/flow.ts";
import type { StepMetrics } from "../../../shared/run.ts";
import type { Batch } from "../../data/batch.ts";
import { packBatch } from "../../data/pack.ts";
import type { StepPlan } from "../../sdk/step.ts";
import type { Execution } from "./execution.ts";
import type { HopQueue } from "./hop-queue.ts";
import type { Logger, LogSink } from "../../base/logger.ts";
import { Outlet } from "./outlet.ts";
import type { PlannedStep } from "../planning/plan.ts";
import type { Sleepers } from "./scheduler.ts";
import type { Product } from "../steps/step-copy.ts";
import { StepCopy } from "../steps/step-copy.ts";
import { Pace } from "../steps/pace.ts";
import { Stopwatch } from "../steps/stopwatch.ts";
import type { Tally } from "../steps/tally.ts";
import { checkRows, countsOf, emptyTally } from "../steps/tally.ts";
import type { Arrival } from "./prepare-ahead.ts";
import { prepareAhead } from "./prepare-ahead.ts";
import { shareOut } from "./share-out.ts";
import { threadsFor } from "./start-thread.ts";
import { allowsCopies, isPaced, mostRowsAtOnce } from "../../sdk/plan-traits.ts";
import type { Lane } from "../steps/copies-in-turn.ts";
import { CopiesInTurn } from "../steps/copies-in-turn.ts";
import { servicesOf } from "./step-services.ts";

/** Side inputs are kept for threads while they fit in this part of the memory budget, as each thread gets a copy. */
const SHARED_PART = 1 / 8;

/** Drives one step through a run on the main thread: waits, opens, feeds, finishes and closes it. */
export class StepTask {
  readonly planned: PlannedStep;
  plan: StepPlan;
  readonly log: Logger;
  readonly outlet: Outlet;
  readonly inputs: HopQueue[] = [];
  readonly lanes: Lane[];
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
  protected readonly execution: Execution;
  readonly #waiting = new Stopwatch();
  readonly #pace = new Pace();

  constructor(planned: PlannedStep, plan: StepPlan, execution: Execution) {
    this.planned = planned;
    this.plan = plan;
    this.execution = execution;
    const { log } = execution.options;
    this.log = log.forStep(this.name, (line) => (this.divertLog ?? log.sink)(line));
    this.lanes = Array.from({ length: allowsCopies(plan) ? (planned.step.copies ?? 1) : 1 }, () => ({
      copy: new StepCopy(planned, plan),
      tally: emptyTally(),
    }));
    this.outlet = new Outlet(planned, execution, () => this.totals());
  }

  get name(): string {
    return this.planned.step.name;
  }

  get mainFields(): Field[] {
    return this.planned.inputFields[MAIN] ?? [];
  }

  totals(): Tally {
    const sum = emptyTally();
    for (const { tally } of this.lanes) for (const key of Object.keys(sum) as (keyof Tally)[]) sum[key] += tally[key];
    return sum;
  }

  protected checkRows(): void {
    const dropped = this.lanes.reduce((rows, { copy }) => rows + (copy.counted.dropped ?? 0), 0);
    // A step whose rows are no longer wanted was stopped in the middle of them.
    if (!this.satisfied) checkRows(this.totals(), this.plan, dropped);
  }

  metrics(): StepMetrics[] {
    const buffered = (queues: HopQueue[]) => queues.reduce((rows, queue) => rows + queue.rows, 0);
    return this.lanes.map(({ copy, tally }, index) => ({
      step: this.name,
      copy: index,
      state: this.state,
      ...countsOf(tally, this.plan, copy.counted, this.state === "finished"),
      deleted: copy.counted.deleted,
      unchanged: copy.counted.unchanged,
      errors: this.state === "failed" && index === 0 ? 1 : 0,
      inputBuffer: index === 0 ? buffered(this.inputs) : 0,
      outputBuffer: index === 0 ? buffered(this.outlet.queues) : 0,
      busy: copy.busy.elapsed,
      blocked: this.outlet.blocked.elapsed,
      waiting: this.#waiting.elapsed,
      progress: copy.progress,
    }));
  }

  /** Whether the step can do nothing more until another step does. */
  get isIdle(): boolean {
    return this.state === "finished" || this.outlet.isBlocked || this.#waiting.isRunning;
  }

  async start(): Promise<void> {
    this.state = "running";
    for (const [index, { copy }] of this.lanes.entries()) await this.open(copy, index);
  }

  async run(): Promise<void> {
    const { scheduler, outputs, tasks } = this.execution;
    for (const other of (this.planned.step.waitFor ?? []).flatMap((name) => tasks.get(name) ?? [])) {
      await this.#waiting.time(() => scheduler.until(() => other.state === "finished", other.watchers));
    }
    try {
      if (this.state === "idle") await this.start();
      await this.#gather();
      await this.read();
      await this.#process();
      for (const lane of this.lanes) await this.finish(lane);
      this.outlet.checkLimits("finally");
      this.checkRows();
    } catch (error) {
      // At once, so that the other steps stop while this one closes.
      this.execution.fail(error, this.name);
    } finally {
      for (const queue of this.inputs) queue.abandon();
      for (const { copy } of this.lanes) await copy.close();
    }
    scheduler.signal.throwIfAborted();
    const isAwaited = [...tasks.values()].some(({ planned }) => planned.step.waitFor?.includes(this.name));
    if (isAwaited) await outputs.commit(this.log, this.name);
    this.state = "finished";
    for (const queue of this.outlet.queues) queue.end();
    scheduler.wake(this.watchers);
  }

  /** Whether the step should stop before its rows have ended. */
  get satisfied(): boolean {
    const { sampleRows } = this.execution.options;
    if (sampleRows && this.plan.kind === "source") {
      const { written, rejected } = this.totals();
      this.sampled = written + rejected >= sampleRows(this.name);
    }
    return this.sampled || (this.outlet.unwanted && !this.plan.effects);
  }

  protected async open(copy: StepCopy, index: number): Promise<void> {
    this.execution.scheduler.signal.throwIfAborted();
    await copy.open(servicesOf(this, this.execution, index));
  }

  /** The batches of an input, hop by hop, so that their order never depends on timing. */
  protected async *batches(port: string, beforeWaiting?: () => Promise<boolean>): AsyncGenerator<[Batch, HopQueue]> {
    for (const queue of this.inputs.filter(({ link }) => link.input === port)) {
      const fit = this.planned.fitters.get(queue.link);
      while (!this.hasEnough && !this.satisfied) {
        while (queue.isEmpty && (await beforeWaiting?.()));
        const batch = await this.#waiting.time(() => queue.shift());
        if (!batch) break;
        await this.execution.scheduler.breathe(this.name);
        yield [fit && queue.preparedFrom === undefined ? fit(batch) : batch, queue];
      }
    }
  }

  async #gather(): Promise<void> {
    let room = (this.execution.memory.limit * SHARED_PART) / threadsFor(this.execution);
    for (const { name: port } of this.planned.inputs.filter(({ name }) => name !== MAIN)) {
      for await (const [batch] of this.batches(port)) {
        const packed = this.sideBatches && this.plan.kind !== "gathering" ? packBatch(batch) : undefined;
        if (packed && (room -= packed.length) >= 0) this.sideBatches?.push([port, packed]);
        else this.sideBatches = undefined;
        for (const { copy } of this.lanes) await copy.busy.time(() => copy.runner.gather?.(batch.detached(), port));
      }
    }
    this.gathered = true;
    this.execution.scheduler.wake(this.watchers);
  }

  protected async read(): Promise<void> {
    const [lane] = this.lanes;
    const { pieces } = lane.copy.runner;
    if (!pieces || !(await shareOut(this, pieces, this.execution))) await this.deliver(lane.copy.read(), lane);
  }

  protected finish(lane: Lane): Promise<void> {
    return this.deliver(lane.copy.finish(), lane);
  }

  /** Works on one batch of the main input, with the step's only copy. */
  protected work(batch: Batch, preparedFrom?: number): Promise<void> {
    const [lane] = this.lanes;
    lane.tally.read += batch.length;
    return this.deliver(lane.copy.answer(batch, preparedFrom), lane);
  }

  async *#arrivals(beforeWaiting: () => Promise<boolean>): AsyncGenerator<Arrival> {
    for await (const [batch, { preparedFrom }] of this.batches(MAIN, beforeWaiting)) yield { batch, preparedFrom };
  }

  async #process(): Promise<void> {
    const copies = new CopiesInTurn(this.lanes, (products, lane) => this.deliver(products, lane));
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
    const [{ tally }] = this.lanes;
    for (const rejection of rejections) {
      tally.read += rejection.batch.length;
      await this.outlet.reject(rejection, tally);
    }
    if (!batch) return;
    const pace = isPaced(this.plan) && this.lanes.length === 1 ? this.#pace : undefined;
    for (let start = 0; start < batch.length && !this.hasEnough;) {
      const mostRows = Math.min(batch.length, mostRowsAtOnce(this.plan) ?? Infinity, pace?.rows ?? Infinity);
      const part = batch.slice(start, (start += mostRows));
      const busyBefore = this.lanes[0].copy.busy.elapsed;
      await (this.lanes.length === 1 ? this.work(part, preparedFrom) : copies.give(part, preparedFrom));
      pace?.note(part.length, this.lanes[0].copy.busy.elapsed - busyBefore);
    }
  }

  protected async deliver(products: AsyncIterable<Product> | Product[], { tally }: Lane): Promise<void> {
    for await (const product of products) {
      await this.outlet.take(product, tally);
      if ("outputs" in product) this.outlet.checkLimits(true);
      await this.execution.scheduler.breathe(this.name);
      if (this.satisfied) break;
    }
  }
}
