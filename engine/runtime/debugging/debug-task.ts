import type { Settings } from "../../../shared/flow.ts";
import { MAIN } from "../../../shared/flow.ts";
import type { Batch } from "../../data/batch.ts";
import { unpackBatch } from "../../data/pack.ts";
import type { Execution } from "../transformations/execution.ts";
import type { HopQueue } from "../transformations/hop-queue.ts";
import type { PlannedStep } from "../planning/plan.ts";
import { rejectedFieldsOf } from "../planning/plan.ts";
import type { Rejection } from "../planning/rejections.ts";
import type { Product } from "../steps/step-copy.ts";
import { StepCopy } from "../steps/step-copy.ts";
import type { StepInstance } from "../steps/copies-in-turn.ts";
import { StepTask } from "../transformations/step-task.ts";
import type { StepPlan } from "../../sdk/step.ts";
import type { Place } from "./breakpoints.ts";
import { stopsOnEntry } from "./breakpoints.ts";
import { editRow } from "./edit-row.ts";
import { inInputOrder } from "./input-order.ts";
import type { Reread } from "./source-order.ts";
import { inSourceOrder } from "./source-order.ts";
import type { Decision, Stop } from "./held-row.ts";
import { HeldRow } from "./held-row.ts";
import type { DebugControl } from "./debug-control.ts";
import { planEdit } from "./edit-settings.ts";
import { rowsBeforeStop } from "./rows-before-stop.ts";
import type { Edits, Turn } from "./turn.ts";
import { editsWithin } from "./turn.ts";
import { batchToJson } from "../../data/json.ts";

/** Where batches are watched for rows that stop. */
interface Gate extends Pick<Stop, "fields" | "port"> {
  places: Place[];
  onSkip(): void;
}

/** A step under the debugger: batches are cut at the row that stops, and the step can be swapped for an edited one. */
export class DebugTask extends StepTask {
  readonly #control: DebugControl;
  /** For a source whose settings were edited. */
  #reread: Reread | undefined;
  /** A row that the user has let go and the step works on again. It does not stop a second time. */
  #released: { origin: number; edits: Edits } | undefined;
  #edited = false;
  #finishing = false;
  #unflushed = false;
  /** Copies with earlier settings, which may still hold rows. */
  readonly #retired: StepCopy[] = [];

  constructor(planned: PlannedStep, plan: StepPlan, execution: Execution, control: DebugControl) {
    super(planned, plan, execution);
    this.#control = control;
  }

  get #instance(): StepInstance {
    return this.instances[0];
  }

  get #exit(): Place[] {
    return stopsOnEntry(this.planned) ? [] : [{ step: this.name }];
  }

  override async run(): Promise<void> {
    await this.#control.ready();
    try {
      await super.run();
    } finally {
      for (const copy of this.#retired) await copy.close();
    }
  }

  /** The rows before an edit went by another plan. */
  protected override checkRows(): void {
    if (!this.#edited) super.checkRows();
  }

  /** A step whose settings are edited is given its side inputs again. */
  protected override get keepsSideBatches(): boolean {
    return this.plan.kind !== "gathering";
  }

  protected override async *batches(port: string): AsyncGenerator<[Batch, HopQueue]> {
    for await (const [batch, queue] of super.batches(port)) {
      const hop = { step: this.name, from: queue.link.from };
      const places = port === MAIN && stopsOnEntry(this.planned) ? [hop, { step: this.name }] : [hop];
      const onSkip = () => {
        if (port !== MAIN) return;
        this.#instance.rowCounts.read++;
        this.#instance.rowCounts.unwanted++;
      };
      const gate = { places, fields: this.planned.inputFields[port], onSkip };
      for await (const part of this.#cut(batch, gate, {})) yield [part, queue];
    }
  }

  protected override async read(): Promise<void> {
    do {
      const reread = this.#reread;
      const { copy } = this.#instance;
      this.#reread = undefined;
      for await (const product of inSourceOrder(copy.read(), reread, () => this.#control.pauseOnFailure)) {
        await this.#take(product, {});
        if (this.#instance.copy !== copy || this.satisfied) break;
      }
      if (this.#instance.copy !== copy) await copy.close();
    } while (this.#reread !== undefined);
  }

  protected override async work(batch: Batch): Promise<void> {
    for (let start = 0; start < batch.length;) {
      const quiet = await rowsBeforeStop(batch.slice(start), this, this.#control, this.#exit);
      const part = batch.slice(start, start + Math.max(1, quiet));
      start += part.length;
      this.#instance.rowCounts.read += part.length;
      await this.#give(part);
      await this.#finishRetired();
    }
  }

  protected override async finish(instance: StepInstance): Promise<void> {
    this.#finishing = this.plan.kind !== "sink";
    if (this.#finishing) for await (const product of instance.copy.finish()) await this.#take(product, {});
    else await this.#flush();
  }

  /** A sink may hold rows back until it is told to finish, those that were tried again among them. */
  async #flush(): Promise<void> {
    do {
      this.#unflushed = false;
      await this.#finishRetired();
      await this.#answer((copy) => copy.finish());
    } while (this.#unflushed);
  }

  async #finishRetired(): Promise<void> {
    while (this.#retired.length > 0) {
      await this.#answer(() => this.#retired[0].finish());
      await this.#retired.shift()!.close();
    }
  }

  /** Processes some rows, and processes them again for as long as the user's edits require it. */
  async #give(rows: Batch): Promise<void> {
    for (let input: Batch | undefined = rows; input;) {
      const turn: Turn = { input };
      await this.#answer((copy) => copy.answer(turn.input!), turn);
      input = turn.again;
    }
    this.#released = undefined;
  }

  /**
   * Runs a call to its end before pausing, because a row cannot be retried while the step is in the middle of a call.
   */
  async #answer(call: (copy: StepCopy) => AsyncIterable<Product>, turn: Turn = {}): Promise<void> {
    const held: Product[] = [];
    for await (const product of call(this.#instance.copy)) {
      if (held.length > 0 || "rejection" in product) held.push(product);
      else await this.#take(product, turn);
      if (turn.again) return;
    }
    const ordered = turn.input && this.#control.pauseOnFailure ? inInputOrder(held, turn.input) : held;
    for (const product of ordered) if (!turn.again) await this.#take(product, turn);
  }

  async #take(product: Product, turn: Turn): Promise<void> {
    const { rowCounts } = this.#instance;
    if ("marker" in product) return this.router.take(product, rowCounts);
    if ("rejection" in product) return this.#failed(product.rejection, turn);
    const { copy } = this.#instance;
    for (const [port, batch] of product.outputs) {
      const gate = {
        places: this.#exit,
        fields: this.planned.outputFields[port],
        port,
        onSkip: () => rowCounts.unwanted++,
      };
      for await (const part of this.#cut(batch, gate, turn)) {
        turn.sent = true;
        await this.router.take({ outputs: [[port, part]] }, rowCounts);
        await this.execution.scheduler.breathe(this.name);
      }
      if (turn.again || this.#hasLeft(copy)) return;
    }
    this.router.checkLimits(true);
  }

  /** The batch in parts, with a pause before each row that a breakpoint stops. */
  async *#cut(batch: Batch, { places, fields, port, onSkip }: Gate, turn: Turn): AsyncGenerator<Batch> {
    const { copy } = this.#instance;
    let start = 0;
    const released = this.#released;
    if (port !== undefined && released?.origin === batch.origins[0]) {
      this.#released = undefined;
      yield editRow(batch.slice(0, ++start), fields, editsWithin(released.edits, fields)).row;
    }
    for (; start < batch.length; start++) {
      const hit = this.#control.breakpoints.firstHit(places, batch.slice(start));
      if (!hit) return yield batch.slice(start);
      if (hit.row > 0) yield batch.slice(start, start + hit.row);
      start += hit.row;
      const stop = { ...places.at(-1)!, why: hit.why, fields, port };
      const { row, again } = await this.#hold(batch.slice(start, start + 1), stop, turn);
      if (again) return;
      if (row) yield row;
      else onSkip();
      if (this.#hasLeft(copy)) return;
    }
  }

  async #failed({ batch, failures }: Rejection, turn: Turn): Promise<void> {
    const { rowCounts } = this.#instance;
    this.#released = undefined;
    for (let start = 0; start < batch.length; start++) {
      if (!this.#control.pauseOnFailure)
        return this.router.reject({ batch: batch.slice(start), failures: failures.slice(start) }, rowCounts);
      const failed = batch.slice(start, start + 1);
      const converts = this.plan.rejectedFields !== undefined;
      const retriable =
        !this.#finishing && (converts ? this.#instance.copy.runner.retry : this.#instance.copy.runner.process);
      const stop: Stop = {
        step: this.name,
        why: "failure",
        fields: rejectedFieldsOf(this.planned),
        failures: failures[start],
        whyNoRetry: retriable ? undefined : "This step cannot take a single row again",
      };
      const { row } = await this.#hold(failed, stop, turn);
      if (!row) await this.router.reject({ batch: failed, failures: [failures[start]] }, rowCounts, "skipped");
      else if (converts) {
        const [[before], [after]] = [failed, row].map((each) => batchToJson(each, stop.fields));
        const edited = stop.fields.flatMap(({ name }, at) => (before[at] === after[at] ? [] : name));
        await this.#answer((copy) => copy.retry({ batch: row, failures: () => failures[start], edited: () => edited }));
      } else await this.#give(row);
      this.#unflushed ||= row !== undefined;
    }
  }

  async #hold(row: Batch, stop: Stop, turn: Turn): Promise<Decision> {
    const { copy } = this.#instance;
    const [origin] = row.origins;
    const held = new HeldRow(row, stop, turn, this, this.execution);
    await this.#control.hold(held);
    const { again } = held.decision;
    if (this.#hasLeft(copy)) this.#reread = { origin, included: again !== undefined };
    this.#released = again && { origin, edits: again.edits };
    turn.again = again?.input;
    turn.sent = true;
    return held.decision;
  }

  /** Whether this is a source that has been given new settings, so that what `copy` read is no longer wanted. */
  #hasLeft(copy: StepCopy): boolean {
    return this.plan.kind === "source" && this.#instance.copy !== copy;
  }

  async changeSettings(settings: Settings): Promise<void> {
    const { planned } = this;
    const step = { ...planned.step, settings };
    const plan = await planEdit(this, step, this.execution);
    const instance = this.#instance;
    const old = instance.copy;
    const copy = new StepCopy(planned, plan);
    await this.open(copy, 0);
    for (const [port, packed] of this.sideBatches ?? []) await copy.runner.gather?.(unpackBatch(packed), port);
    copy.busy.add(old.busy.elapsed);
    // The old copy may still count rows that it holds.
    copy.counted = old.counted;
    instance.copy = copy;
    if (plan.kind !== "source") this.#retired.push(old);
    Object.assign(planned, { step, plan });
    this.plan = plan;
    this.#edited = true;
  }
}
