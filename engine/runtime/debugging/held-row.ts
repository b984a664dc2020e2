import { isDeepStrictEqual } from "node:util";
import type { Intervention, Pause, Resumption } from "../../../shared/debug.ts";
import type { Field, JsonValue } from "../../../shared/fields.ts";
import { findField } from "../../../shared/fields.ts";
import type { Settings } from "../../../shared/flow.ts";
import { withFailedValues } from "../../../shared/rejects.ts";
import type { Failure } from "../../../shared/run.ts";
import type { Batch } from "../../data/batch.ts";
import { batchToJson } from "../../data/json.ts";
import { accountingOf, hasIndependentRows, mergesRows } from "../../sdk/plan-traits.ts";
import type { Execution } from "../transformations/execution.ts";
import type { StepTask } from "../transformations/step-task.ts";
import type { Place } from "./breakpoints.ts";
import { editRow } from "./edit-row.ts";
import { changedSettings, whyNoEdit } from "./edit-settings.ts";
import type { Hold } from "./debug-control.ts";
import type { Edits, Turn } from "./turn.ts";
import { canRepeat, editsWithin, FROM_THIS_ROW, reachOfEdit } from "./turn.ts";

export interface Stop extends Place, Pick<Pause, "why" | "whyNoRetry"> {
  fields: Field[];
  failures?: Failure[];
  /** The output that the row is leaving by. Without one, the step is still to work on the row. */
  port?: string;
}

/** What is to become of a held row. With neither, it is skipped. */
export interface Decision {
  /** The row continues with these values. */
  row?: Batch;
  /** The step works on `input` anew, or reads the row anew, and the result gets the `edits`. */
  again?: { input: Batch | undefined; edits: Edits };
}

interface EditableTask extends StepTask {
  /** Throws, and changes nothing, if the run cannot go on with them. */
  changeSettings(settings: Settings): Promise<void>;
}

/** One row while the user looks at it: what they are shown, and what their answer means for the step. */
export class HeldRow implements Hold {
  readonly pause: Hold["pause"];
  decision: Decision = {};
  readonly #row: Batch;
  readonly #turn: Turn;
  readonly #task: EditableTask;
  readonly #execution: Execution;
  readonly #isLeaving: boolean;
  /** The step has worked on the row, and can do so again. */
  readonly #repeatable: boolean;
  /** The fields that the step passed on as they came. The others are its results. */
  readonly #incoming: Field[];

  constructor(
    row: Batch,
    { port, failures = [], ...stop }: Stop,
    turn: Turn,
    task: EditableTask,
    execution: Execution,
  ) {
    this.#row = row;
    this.#turn = turn;
    this.#task = task;
    this.#execution = execution;
    this.#isLeaving = port !== undefined;
    this.#repeatable = this.#isLeaving && (task.plan.kind === "source" || canRepeat(turn));
    const [origin] = row.origins;
    const [values] = batchToJson(row, stop.fields);
    const isAsRead = execution.sources.find(origin)?.step === task.name;
    this.#incoming = this.#repeatable ? this.#passedOn(stop.fields, values) : [];
    const { plan } = task;
    // Where several rows are made of one, an edit of one of them must not change the others.
    const reworks = hasIndependentRows(plan) && accountingOf(plan) !== "expands" && !mergesRows(plan);
    const reworkedFor = reworks ? this.#incoming.map(({ name }) => name) : [];
    this.pause = {
      ...stop,
      failures,
      output: task.planned.outputs.length > 1 ? port : undefined,
      place: execution.sources.describe(origin),
      values: isAsRead ? withFailedValues(values, stop.fields, failures) : values,
      settings: task.planned.step.settings,
      settingsApply: reachOfEdit(turn, origin, !this.#isLeaving || this.#repeatable),
      whyFixedSettings: whyNoEdit(task),
      reworkedFor: this.#isLeaving && plan.kind !== "source" ? reworkedFor : undefined,
    };
  }

  #passedOn(fields: Field[], values: JsonValue[]): Field[] {
    const { input } = this.#turn;
    if (!input) return [];
    const { mainFields } = this.#task;
    const [came] = batchToJson(input, mainFields);
    return fields.filter(({ name, type }, index) => {
      const before = findField(mainFields, name);
      return before >= 0 && mainFields[before].type === type && isDeepStrictEqual(came[before], values[index]);
    });
  }

  async apply({ skip, values, settings = this.pause.settings }: Resumption): Promise<void> {
    const { why, whyNoRetry, fields, place = "The paused row" } = this.pause;
    const { log } = this.#task;
    if (skip) {
      await this.#changeSettings(settings);
      log.write("minimal", `${place} was skipped in the debugger`);
      // A failing row is kept among the run's rejected rows.
      if (why !== "failure") this.#record("skipped");
      return;
    }
    if (whyNoRetry) throw new Error(whyNoRetry);
    const { row, changes, changed: edits } = editRow(this.#row, fields, values);
    const rerouted = changes.length > 0 ? this.#inputToReroute(edits) : undefined;
    const hasNewSettings = await this.#changeSettings(settings);
    if (changes.length > 0) {
      log.write("minimal", `${place} was edited in the debugger: ${changes.join(", ")}`);
      this.#record("edited");
    }
    const incoming = editsWithin(edits, this.#incoming);
    const isReworked = Object.keys(incoming).length > 0 && Boolean(this.pause.reworkedFor?.length);
    if (!rerouted && !isReworked && !(hasNewSettings && this.#repeatable)) {
      this.decision = { row };
      return;
    }
    const { input } = this.#turn;
    // New settings may change a field that was only passed on, and then have the last word on it.
    const kept = Object.entries(edits).filter(([name]) => !hasNewSettings || !Object.hasOwn(incoming, name));
    this.decision = {
      again: {
        input: rerouted ?? (input && editRow(input, this.#task.mainFields, incoming).row),
        edits: Object.fromEntries(kept),
      },
    };
  }

  /** A step with several outputs chose one by the row's values, so it must choose anew when they change. */
  #inputToReroute(edits: Edits): Batch | undefined {
    const { output } = this.pause;
    const { plan, mainFields, router } = this.#task;
    if (output === undefined) return undefined;
    if (canRepeat(this.#turn) && hasIndependentRows(plan))
      return editRow(this.#turn.input!, mainFields, editsWithin(edits, mainFields)).row;
    if (router.writes(output)) return undefined;
    throw new Error(`The row has been sent to "${output}", which leads nowhere, so an edit would change nothing`);
  }

  /** Returns whether they are new. */
  async #changeSettings(settings: Settings): Promise<boolean> {
    const { settings: before, whyFixedSettings, settingsApply, place = "the paused row" } = this.pause;
    if (isDeepStrictEqual(settings, before)) return false;
    if (whyFixedSettings) throw new Error(whyFixedSettings);
    await this.#task.changeSettings(settings);
    const changed = changedSettings(before, settings).join(", ");
    const line =
      settingsApply === FROM_THIS_ROW
        ? `From ${place} on, with settings edited in the debugger: ${changed}`
        : `At ${place}, settings were edited in the debugger: ${changed}. They apply ${settingsApply}`;
    this.#task.log.write("minimal", line);
    this.#record("settings");
    return true;
  }

  #record(act: Intervention["act"]): void {
    const { options, sources } = this.#execution;
    const origin = sources.find(this.#row.origins[0]);
    options.intervened?.({ act, step: this.#task.name, leaving: this.#isLeaving, origin });
  }
}
