import { isDeepStrictEqual } from "node:util";
import type { Pause } from "../../../shared/debug.ts";
import type { Field } from "../../../shared/fields.ts";
import type { Settings } from "../../../shared/flow.ts";
import { MAIN } from "../../../shared/flow.ts";
import type { Failure } from "../../../shared/run.ts";
import type { Batch } from "../../data/batch.ts";
import { batchToJson } from "../../data/json.ts";
import { unpackBatch } from "../../data/pack.ts";
import type { Execution } from "../transformations/execution.ts";
import type { HopQueue } from "../transformations/hop-queue.ts";
import type { PlannedStep } from "../planning/plan.ts";
import { rejectedFieldsOf } from "../planning/plan.ts";
import type { Rejection } from "../planning/rejections.ts";
import type { Product } from "../steps/step-copy.ts";
import { StepCopy } from "../steps/step-copy.ts";
import type { Lane } from "../steps/copies-in-turn.ts";
import { StepTask } from "../transformations/step-task.ts";
import type { StepPlan } from "../../sdk/step.ts";
import type { Place } from "./breakpoints.ts";
import { stopsOnEntry } from "./breakpoints.ts";
import { editRow } from "./edit-row.ts";
import { inSourceOrder } from "./source-order.ts";
import type { Holder } from "./holder.ts";
import { changedSettings, planEdit, whyNoEdit } from "./edit-settings.ts";
import { rowsBeforeStop } from "./rows-before-stop.ts";

type Stop = Place & Pick<Pause, "why"> & { fields: Field[]; failures?: Failure[]; whyNoRetry?: string };

/** A step under the debugger: batches are cut at the row that stops, and the step can be swapped for an edited one. */
export class DebugTask extends StepTask {
  readonly #holder: Holder;
  /** For a source whose settings were edited: it reads again, and goes on after this origin. */
  #rereadAfter: number | undefined;
  #edited = false;
  #finishing = false;
  #unflushed = false;
  /** Copies with earlier settings, which may still hold rows. */
  readonly #retired: StepCopy[] = [];

  constructor(planned: PlannedStep, plan: StepPlan, execution: Execution, holder: Holder) {
    super(planned, plan, execution);
    this.#holder = holder;
  }

  get #lane(): Lane {
    return this.lanes[0];
  }

  get #exit(): Place[] {
    return stopsOnEntry(this.planned) ? [] : [{ step: this.name }];
  }

  override async run(): Promise<void> {
    await this.#holder.ready();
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

  protected override async *batches(port: string): AsyncGenerator<[Batch, HopQueue]> {
    for await (const [batch, queue] of super.batches(port)) {
      const hop = { step: this.name, from: queue.link.from };
      const places = port === MAIN && stopsOnEntry(this.planned) ? [hop, { step: this.name }] : [hop];
      const onSkip = () => {
        if (port !== MAIN) return;
        this.#lane.tally.read++;
        this.#lane.tally.unwanted++;
      };
      for await (const part of this.#cut(batch, places, this.planned.inputFields[port], onSkip)) yield [part, queue];
    }
  }

  protected override async read(): Promise<void> {
    do {
      const after = this.#rereadAfter;
      const { copy } = this.#lane;
      this.#rereadAfter = undefined;
      for await (const product of inSourceOrder(copy.read(), after, () => this.#holder.pauseOnFailure)) {
        await this.#take(product);
        if (this.#lane.copy !== copy || this.satisfied) break;
      }
      if (this.#lane.copy !== copy) await copy.close();
    } while (this.#rereadAfter !== undefined);
  }

  protected override async work(batch: Batch): Promise<void> {
    for (let start = 0; start < batch.length;) {
      const quiet = await rowsBeforeStop(batch.slice(start), this, this.#holder, this.#exit);
      const part = batch.slice(start, start + Math.max(1, quiet));
      start += part.length;
      this.#lane.tally.read += part.length;
      await this.#answer((copy) => copy.answer(part));
      await this.#finishRetired();
    }
  }

  protected override async finish(lane: Lane): Promise<void> {
    this.#finishing = this.plan.kind !== "sink";
    if (this.#finishing) for await (const product of lane.copy.finish()) await this.#take(product);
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

  /** Lets a call end before anything stops, as a row that is tried again needs the step to itself. */
  async #answer(call: (copy: StepCopy) => AsyncIterable<Product>): Promise<void> {
    const { copy } = this.#lane;
    const held: Product[] = [];
    for await (const product of call(copy)) {
      if (held.length > 0 || "rejection" in product) held.push(product);
      else await this.#take(product);
    }
    for (const product of held) await this.#take(product);
  }

  async #take(product: Product): Promise<void> {
    const lane = this.#lane;
    if ("rejection" in product) return this.#failed(product.rejection);
    const { copy } = lane;
    for (const [port, batch] of product.outputs) {
      for await (const part of this.#cut(batch, this.#exit, this.plan.fields, () => lane.tally.unwanted++)) {
        await this.outlet.take({ outputs: [[port, part]] }, lane.tally);
        await this.execution.scheduler.breathe(this.name);
      }
      if (this.plan.kind === "source" && lane.copy !== copy) return;
    }
    this.outlet.checkLimits(true);
  }

  /** The batch in parts, with a pause before each row that a breakpoint stops. */
  async *#cut(batch: Batch, places: Place[], fields: Field[], onSkip: () => void): AsyncGenerator<Batch> {
    const { copy } = this.#lane;
    for (let start = 0; start < batch.length; start++) {
      const hit = this.#holder.breakpoints.firstHit(places, batch.slice(start));
      if (!hit) return yield batch.slice(start);
      if (hit.row > 0) yield batch.slice(start, (start += hit.row));
      const row = await this.#pause(batch.slice(start, start + 1), { ...places.at(-1)!, why: hit.why, fields });
      if (row) yield row;
      else onSkip();
      if (this.plan.kind === "source" && this.#lane.copy !== copy) return;
    }
  }

  async #failed({ batch, failures }: Rejection): Promise<void> {
    const { tally } = this.#lane;
    for (let start = 0; start < batch.length; start++) {
      if (!this.#holder.pauseOnFailure)
        return this.outlet.reject({ batch: batch.slice(start), failures: failures.slice(start) }, tally);
      const failed = batch.slice(start, start + 1);
      const converts = this.plan.rejectedFields !== undefined;
      const retriable = !this.#finishing && (converts ? this.#lane.copy.runner.retry : this.#lane.copy.runner.process);
      const row = await this.#pause(failed, {
        step: this.name,
        why: "failure",
        fields: rejectedFieldsOf(this.planned),
        failures: failures[start],
        whyNoRetry: retriable ? undefined : "This step cannot take a single row again",
      });
      if (!row) await this.outlet.reject({ batch: failed, failures: [failures[start]] }, tally, "skipped");
      else await this.#answer((copy) => (converts ? copy.retry(row) : copy.answer(row)));
      this.#unflushed ||= row !== undefined;
    }
  }

  /** Holds a row. Returns it with the user's edits, or nothing if they skip it. */
  async #pause(given: Batch, stop: Stop): Promise<Batch | undefined> {
    const [origin] = given.origins;
    const place = this.execution.sources.describe(origin);
    const whyFixedSettings = whyNoEdit(this);
    let row: Batch | undefined;
    const shown = { place, whyFixedSettings, settings: this.planned.step.settings };
    await this.#holder.hold({
      pause: { failures: [], ...stop, ...shown, values: batchToJson(given, stop.fields)[0] },
      apply: async ({ skip, values, settings }) => {
        if (!skip && stop.whyNoRetry) throw new Error(stop.whyNoRetry);
        const edited = editRow(given, stop.fields, values);
        if (settings && !isDeepStrictEqual(settings, this.planned.step.settings)) {
          if (whyFixedSettings) throw new Error(whyFixedSettings);
          await this.#changeSettings(settings, origin, place);
        }
        const subject = `${place ?? "The paused row"} was`;
        if (skip) this.log.write("minimal", `${subject} skipped in the debugger`);
        else if (edited.changes.length > 0)
          this.log.write("minimal", `${subject} edited in the debugger: ${edited.changes.join(", ")}`);
        row = skip ? undefined : edited.row;
      },
    });
    return row;
  }

  async #changeSettings(settings: Settings, origin: number, place = "the paused row"): Promise<void> {
    const { planned } = this;
    const step = { ...planned.step, settings };
    const plan = await planEdit(this, step, this.execution);
    const changed = changedSettings(planned.step.settings, settings);
    const lane = this.#lane;
    const old = lane.copy;
    const copy = new StepCopy(planned, plan);
    await this.open(copy, 0);
    for (const [port, packed] of this.sideBatches ?? []) await copy.runner.gather?.(unpackBatch(packed), port);
    copy.busy.add(old.busy.elapsed);
    // The old copy may still count rows that it holds.
    copy.counted = old.counted;
    lane.copy = copy;
    if (plan.kind === "source") this.#rereadAfter = origin;
    else this.#retired.push(old);
    this.log.write("minimal", `From ${place} on, with settings edited in the debugger: ${changed.join(", ")}`);
    Object.assign(planned, { step, plan });
    this.plan = plan;
    this.#edited = true;
  }
}
