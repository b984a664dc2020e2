import { isDeepStrictEqual } from "node:util";
import type { Intervention, Pause } from "../../../shared/debug.ts";
import type { Field } from "../../../shared/fields.ts";
import type { Settings } from "../../../shared/flow.ts";
import { MAIN } from "../../../shared/flow.ts";
import { withFailedValues } from "../../../shared/rejects.ts";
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
import { hasIndependentRows } from "../../sdk/plan-traits.ts";
import type { StepPlan } from "../../sdk/step.ts";
import type { Place } from "./breakpoints.ts";
import { stopsOnEntry } from "./breakpoints.ts";
import { editRow } from "./edit-row.ts";
import type { Reread } from "./source-order.ts";
import { inSourceOrder } from "./source-order.ts";
import type { Holder } from "./holder.ts";
import { changedSettings, planEdit, whyNoEdit } from "./edit-settings.ts";
import { rowsBeforeStop } from "./rows-before-stop.ts";
import type { Edits, Turn } from "./turn.ts";
import { canRepeat, editsWithin, FROM_THIS_ROW, reachOfEdit } from "./turn.ts";

interface Stop extends Place, Pick<Pause, "why" | "whyNoRetry"> {
  fields: Field[];
  failures?: Failure[];
  /** The output that the row is leaving by. Without one, the step is still to work on the row. */
  port?: string;
}

/** Where batches are watched for rows that stop. */
interface Gate extends Pick<Stop, "fields" | "port"> {
  places: Place[];
  onSkip(): void;
}

/** The user's edits call for the step to work on the held row again. */
const AGAIN = "again";

/** A step under the debugger: batches are cut at the row that stops, and the step can be swapped for an edited one. */
export class DebugTask extends StepTask {
  readonly #holder: Holder;
  /** For a source whose settings were edited. */
  #reread: Reread | undefined;
  /** A row that the user has let go and the step works on again. It does not stop a second time. */
  #released: { origin: number; edits: Edits } | undefined;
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
      const gate = { places, fields: this.planned.inputFields[port], onSkip };
      for await (const part of this.#cut(batch, gate, {})) yield [part, queue];
    }
  }

  protected override async read(): Promise<void> {
    do {
      const reread = this.#reread;
      const { copy } = this.#lane;
      this.#reread = undefined;
      for await (const product of inSourceOrder(copy.read(), reread, () => this.#holder.pauseOnFailure)) {
        await this.#take(product, {});
        if (this.#lane.copy !== copy || this.satisfied) break;
      }
      if (this.#lane.copy !== copy) await copy.close();
    } while (this.#reread !== undefined);
  }

  protected override async work(batch: Batch): Promise<void> {
    for (let start = 0; start < batch.length;) {
      const quiet = await rowsBeforeStop(batch.slice(start), this, this.#holder, this.#exit);
      const part = batch.slice(start, start + Math.max(1, quiet));
      start += part.length;
      this.#lane.tally.read += part.length;
      await this.#give(part);
      await this.#finishRetired();
    }
  }

  protected override async finish(lane: Lane): Promise<void> {
    this.#finishing = this.plan.kind !== "sink";
    if (this.#finishing) for await (const product of lane.copy.finish()) await this.#take(product, {});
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

  /** Has the step answer some rows, and again for as long as the user's edits call for that. */
  async #give(rows: Batch): Promise<void> {
    for (let input: Batch | undefined = rows; input;) {
      const turn: Turn = { input };
      await this.#answer((copy) => copy.answer(turn.input!), turn);
      input = turn.again;
    }
    this.#released = undefined;
  }

  /** Lets a call end before anything stops, as a row that is tried again needs the step to itself. */
  async #answer(call: (copy: StepCopy) => AsyncIterable<Product>, turn: Turn = {}): Promise<void> {
    const held: Product[] = [];
    for await (const product of call(this.#lane.copy)) {
      if (held.length > 0 || "rejection" in product) held.push(product);
      else await this.#take(product, turn);
      if (turn.again) return;
    }
    for (const product of held) if (!turn.again) await this.#take(product, turn);
  }

  async #take(product: Product, turn: Turn): Promise<void> {
    const { tally } = this.#lane;
    if ("rejection" in product) return this.#failed(product.rejection, turn);
    const { copy } = this.#lane;
    const isOutdated = () => this.plan.kind === "source" && this.#lane.copy !== copy;
    for (const [port, batch] of product.outputs) {
      const gate = {
        places: this.#exit,
        fields: this.planned.outputFields[port],
        port,
        onSkip: () => tally.unwanted++,
      };
      for await (const part of this.#cut(batch, gate, turn)) {
        turn.sent = true;
        await this.outlet.take({ outputs: [[port, part]] }, tally);
        await this.execution.scheduler.breathe(this.name);
      }
      if (turn.again || isOutdated()) return;
    }
    this.outlet.checkLimits(true);
  }

  /** The batch in parts, with a pause before each row that a breakpoint stops. */
  async *#cut(batch: Batch, { places, fields, port, onSkip }: Gate, turn: Turn): AsyncGenerator<Batch> {
    const { copy } = this.#lane;
    let start = 0;
    const released = this.#released;
    if (port !== undefined && released?.origin === batch.origins[0]) {
      this.#released = undefined;
      yield editRow(batch.slice(0, ++start), fields, editsWithin(released.edits, fields)).row;
    }
    for (; start < batch.length; start++) {
      const hit = this.#holder.breakpoints.firstHit(places, batch.slice(start));
      if (!hit) return yield batch.slice(start);
      if (hit.row > 0) yield batch.slice(start, (start += hit.row));
      const stop = { ...places.at(-1)!, why: hit.why, fields, port };
      const row = await this.#pause(batch.slice(start, start + 1), stop, turn);
      if (row === AGAIN) return;
      if (row) yield row;
      else onSkip();
      turn.sent = true;
      if (this.plan.kind === "source" && this.#lane.copy !== copy) return;
    }
  }

  async #failed({ batch, failures }: Rejection, turn: Turn): Promise<void> {
    const { tally } = this.#lane;
    this.#released = undefined;
    for (let start = 0; start < batch.length; start++) {
      if (!this.#holder.pauseOnFailure)
        return this.outlet.reject({ batch: batch.slice(start), failures: failures.slice(start) }, tally);
      const failed = batch.slice(start, start + 1);
      const converts = this.plan.rejectedFields !== undefined;
      const retriable = !this.#finishing && (converts ? this.#lane.copy.runner.retry : this.#lane.copy.runner.process);
      const stop: Stop = {
        step: this.name,
        why: "failure",
        fields: rejectedFieldsOf(this.planned),
        failures: failures[start],
        whyNoRetry: retriable ? undefined : "This step cannot take a single row again",
      };
      const row = await this.#pause(failed, stop, turn);
      turn.sent = true;
      if (typeof row !== "object")
        await this.outlet.reject({ batch: failed, failures: [failures[start]] }, tally, "skipped");
      else await (converts ? this.#answer((copy) => copy.retry(row)) : this.#give(row));
      this.#unflushed ||= row !== undefined;
    }
  }

  /** Holds a row. Returns it with the user's edits, or nothing if they skip it. */
  async #pause(given: Batch, stop: Stop, turn: Turn): Promise<Batch | typeof AGAIN | undefined> {
    const { port, failures = [], ...shown } = stop;
    const [origin] = given.origins;
    const place = this.execution.sources.describe(origin);
    const whyFixedSettings = whyNoEdit(this);
    const isLeaving = port !== undefined;
    const repeatable = isLeaving && (this.plan.kind === "source" || canRepeat(turn));
    const settingsApply = reachOfEdit(turn, origin, !isLeaving || repeatable);
    const output = this.planned.outputs.length > 1 ? port : undefined;
    // The step chose the output by the row's values, so it must choose anew when they change.
    const reroutes = output !== undefined && canRepeat(turn) && hasIndependentRows(this.plan);
    const note = (act: Intervention["act"]) => this.#note(act, stop, origin);
    let row: Batch | typeof AGAIN | undefined;
    const isAsRead = this.execution.sources.find(origin)?.step === this.name;
    const values = withFailedValues(batchToJson(given, stop.fields)[0], stop.fields, isAsRead ? failures : []);
    const { settings: before } = this.planned.step;
    await this.#holder.hold({
      pause: { ...shown, failures, output, place, values, settings: before, settingsApply, whyFixedSettings },
      apply: async ({ skip, values: edits = {}, settings = before }) => {
        if (!skip && stop.whyNoRetry) throw new Error(stop.whyNoRetry);
        const edited = editRow(given, stop.fields, edits);
        const hasEdits = !skip && edited.changes.length > 0;
        if (hasEdits && output !== undefined && !reroutes && !this.outlet.writes(output))
          throw new Error(`The row has been sent to "${output}", which leads nowhere, so an edit would change nothing`);
        const input = reroutes && editRow(turn.input!, this.mainFields, editsWithin(edits, this.mainFields)).row;
        const hasNewSettings = !isDeepStrictEqual(settings, before);
        const repeats = !skip && ((hasNewSettings && repeatable) || (hasEdits && reroutes));
        if (hasNewSettings) {
          if (whyFixedSettings) throw new Error(whyFixedSettings);
          await this.#changeSettings(settings);
          if (this.plan.kind === "source") this.#reread = { origin, included: repeats };
          const changed = changedSettings(before, settings).join(", ");
          const reach = settingsApply === FROM_THIS_ROW ? "" : `. They apply ${settingsApply}`;
          this.log.write(
            "minimal",
            `From ${place ?? "the paused row"} on, with settings edited in the debugger: ${changed}${reach}`,
          );
          note("settings");
        }
        const subject = `${place ?? "The paused row"} was`;
        if (skip) this.log.write("minimal", `${subject} skipped in the debugger`);
        else if (hasEdits) this.log.write("minimal", `${subject} edited in the debugger: ${edited.changes.join(", ")}`);
        // A failing row that is skipped is kept among the run's rejected rows.
        if (skip ? stop.why !== "failure" : hasEdits) note(skip ? "skipped" : "edited");
        if (repeats) {
          this.#released = { origin, edits };
          turn.again = input || turn.input;
        }
        row = skip ? undefined : repeats ? AGAIN : edited.row;
      },
    });
    return row;
  }

  #note(act: Intervention["act"], { step, port }: Stop, origin: number): void {
    const { options, sources } = this.execution;
    options.intervened?.({ act, step, leaving: port !== undefined, origin: sources.find(origin) });
  }

  async #changeSettings(settings: Settings): Promise<void> {
    const { planned } = this;
    const step = { ...planned.step, settings };
    const plan = await planEdit(this, step, this.execution);
    const lane = this.#lane;
    const old = lane.copy;
    const copy = new StepCopy(planned, plan);
    await this.open(copy, 0);
    for (const [port, packed] of this.sideBatches ?? []) await copy.runner.gather?.(unpackBatch(packed), port);
    copy.busy.add(old.busy.elapsed);
    // The old copy may still count rows that it holds.
    copy.counted = old.counted;
    lane.copy = copy;
    if (plan.kind !== "source") this.#retired.push(old);
    Object.assign(planned, { step, plan });
    this.plan = plan;
    this.#edited = true;
  }
}
