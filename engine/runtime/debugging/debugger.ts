import { setTimeout } from "node:timers/promises";
import type { DebugSettings, Pause, Resumption } from "../../../shared/debug.ts";
import type { Settings } from "../../../shared/flow.ts";
import { reachable } from "../../../shared/graph.ts";
import type { OfferedRemedy } from "../../../shared/rejects.ts";
import type { Execution, Variant } from "../transformations/execution.ts";
import type { FlowPlan } from "../planning/plan.ts";
import { alwaysLook } from "../planning/plan-step.ts";
import { Breakpoints } from "./breakpoints.ts";
import type { Hold, DebugControl } from "./debug-control.ts";
import { DebugTask } from "./debug-task.ts";
import { planEdit } from "./edit-settings.ts";
import { findRemedies } from "./remedies.ts";

interface Held extends Hold {
  id: number;
  release(): void;
}

const SETTLING_MILLISECONDS = 2;

/**
 * Runs a transformation so that it can stop at a row. Give it as the run's `variant`. Steps after a held row go on until
 * they have dealt with the rows before it; all others pause.
 */
export class Debugger implements Variant, DebugControl {
  readonly breakpoints = new Breakpoints();
  /** The row that the user is looking at. */
  pause: Pause | undefined;
  #settings: DebugSettings;
  readonly #onPause: (pause: Pause | undefined) => void;
  #execution: Execution | undefined;
  #plan: FlowPlan | undefined;
  #held: Held[] = [];
  #lastId = 0;
  #resuming = false;
  #compiling: Promise<void> | undefined;

  constructor(settings: DebugSettings, onPause: (pause: Pause | undefined) => void) {
    this.#settings = settings;
    this.#onPause = onPause;
  }

  get pauseOnFailure(): boolean {
    return this.#settings.pauseOnFailure;
  }

  adjust(plan: FlowPlan): void {
    this.#plan = plan;
    for (const planned of plan.steps.values()) planned.step = { ...planned.step, copies: 1 };
  }

  createTask: Variant["createTask"] = (planned, plan, execution) => {
    this.#execution = execution;
    return new DebugTask(planned, plan, execution, this);
  };

  async ready(): Promise<void> {
    await (this.#compiling ??= this.configure(this.#settings));
  }

  /** Takes effect from the next row on. A condition that is not valid is refused, and nothing changes. */
  async configure(settings: DebugSettings): Promise<void> {
    const isNew = (step: string) => !this.#settings.breakpoints.some((each) => [each.step, each.from].includes(step));
    const unknown = settings.breakpoints
      .flatMap(({ step, from }) => [step, from ?? step])
      .find((step) => this.#plan?.steps.has(step) === false && isNew(step));
    if (unknown !== undefined) throw new Error(`This run has no step "${unknown}" to pause at. Stop, and run it again`);
    if (this.#plan && this.#execution)
      await this.breakpoints.set(settings.breakpoints, this.#plan, this.#execution.options);
    this.#settings = settings;
  }

  /** What the step offers for the paused row's first failure. */
  async remedies(): Promise<OfferedRemedy[]> {
    if (!this.pause) return [];
    const failures = this.pause.failures.slice(0, 1);
    const options = { ...this.#execution!.options, ask: alwaysLook };
    return findRemedies(this.#plan!.steps.get(this.pause.step)!, options, () => failures, failures.length);
  }

  /** Throws if the step that holds the row could not go on with these settings. Changes nothing. */
  async checkSettings(settings: Settings): Promise<void> {
    if (!this.pause) return;
    const task = this.#execution!.tasks.get(this.pause.step)!;
    await planEdit(task, { ...task.planned.step, settings }, this.#execution!);
  }

  /** Pauses at the next row that reaches a step. */
  nextRow(step: string): void {
    this.breakpoints.stepping = { step };
  }

  async hold(hold: Hold): Promise<void> {
    const { signal } = this.#execution!.scheduler;
    signal.throwIfAborted();
    await new Promise<void>((resolve) => {
      const release = () => {
        signal.removeEventListener("abort", release);
        resolve();
      };
      signal.addEventListener("abort", release);
      this.#held.push({
        pause: hold.pause,
        apply: (resumption) => hold.apply(resumption),
        id: ++this.#lastId,
        release,
      });
      void this.#announce();
    });
    signal.throwIfAborted();
  }

  /** An edit that is not valid is refused, and the row stays held. */
  async resume(id: number, resumption: Resumption): Promise<void> {
    const held = this.#held.find((each) => each.id === id);
    if (!held || this.pause?.id !== id || this.#resuming) throw new Error("That row is no longer paused");
    this.#resuming = true;
    await held.apply(resumption).finally(() => (this.#resuming = false));
    this.breakpoints.stepping = resumption.nextRow ? { step: held.pause.step, from: held.pause.from } : undefined;
    this.#held = this.#held.filter((each) => each !== held);
    this.pause = undefined;
    this.#onPause(undefined);
    held.release();
    void this.#announce();
  }

  /** Lets the steps after the held rows catch up, and then shows the row that has come furthest, as it is the earliest. */
  async #announce(): Promise<void> {
    const { scheduler, tasks } = this.#execution!;
    if (this.#held.length === 0) return scheduler.resume();
    const links = [...tasks.values()].flatMap(({ planned }) => planned.outgoing);
    const pausedSteps = () => new Set(this.#held.map(({ pause }) => pause.step));
    const after = new Set([...pausedSteps()].flatMap((step) => [...reachable(links, step, "downstream")]));
    scheduler.pause(after);
    const settled = () => [...after].every((step) => pausedSteps().has(step) || tasks.get(step)?.isIdle);
    do await setTimeout(SETTLING_MILLISECONDS);
    while (!scheduler.signal.aborted && this.#held.length > 0 && !settled());
    const order = [...tasks.keys()];
    const furthest = this.#held
      .toSorted((one, other) => order.indexOf(one.pause.step) - order.indexOf(other.pause.step))
      .at(-1);
    if (!furthest || this.pause || scheduler.signal.aborted) return;
    const others = [...tasks.values()].filter(({ name }) => name !== furthest.pause.step);
    const otherSettings = others.map(({ name, planned }): [string, Settings] => [name, planned.step.settings]);
    this.pause = { ...furthest.pause, id: furthest.id, otherSettings };
    this.#onPause(this.pause);
  }
}
