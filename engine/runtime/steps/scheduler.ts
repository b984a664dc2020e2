import { setImmediate } from "node:timers/promises";
import { tuneMemory } from "../../base/system/tune-memory.ts";

/** How long steps may keep the thread from its sockets, timers and messages. */
const BREATH_MILLISECONDS = 4;
/** By then a run has started its threads, and shown that it is long. */
const LONG_RUN_MILLISECONDS = 250;

interface Sleeper {
  wake(): void;
  /** Asked when every step is asleep. It returns true if it has let its step go on. */
  giveWay?(): boolean;
}

/** The steps that are waiting for one thing to change. */
export type Sleepers = Set<Sleeper>;

/**
 * Lets the steps of a run take turns on one thread. It knows when all of them are waiting for one another, as when rows
 * are split and rejoined, and then has one full hop give way by spilling.
 */
export class Scheduler {
  readonly signal: AbortSignal;
  readonly #asleep: Sleepers = new Set();
  #awake: number;
  readonly #started = performance.now();
  #lastBreath = performance.now();
  #paused: { except: ReadonlySet<string>; ended: Promise<void>; end(): void } | undefined;

  constructor(steps: number, signal: AbortSignal) {
    this.#awake = steps;
    this.signal = signal;
    signal.addEventListener("abort", () => {
      this.resume();
      this.wake(this.#asleep);
    });
  }

  /** Sleeps until `ready`, which is checked whenever `sleepers` are woken. */
  async until(ready: () => boolean, sleepers: Sleepers, giveWay?: () => boolean): Promise<void> {
    while (!this.signal.aborted && !ready()) {
      await new Promise<void>((wake) => {
        const sleeper = { wake, giveWay };
        sleepers.add(sleeper);
        this.#asleep.add(sleeper);
        this.leave();
      });
    }
    this.signal.throwIfAborted();
  }

  wake(sleepers: Sleepers): void {
    for (const sleeper of sleepers) {
      if (this.#asleep.delete(sleeper)) this.#awake++;
      sleepers.delete(sleeper);
      sleeper.wake();
    }
  }

  /** Notes that a step has ended or gone to sleep. */
  leave(): void {
    if (--this.#awake > 0) return;
    for (const sleeper of this.#asleep) if (sleeper.giveWay?.()) return;
  }

  /** Called between batches. This is where a run pauses and stops. */
  async breathe(step: string): Promise<void> {
    if (performance.now() - this.#lastBreath > BREATH_MILLISECONDS) {
      await setImmediate();
      this.#lastBreath = performance.now();
      if (this.#lastBreath - this.#started > LONG_RUN_MILLISECONDS) tuneMemory();
    }
    while (this.#paused && !this.#paused.except.has(step)) await this.#paused.ended;
    this.signal.throwIfAborted();
  }

  /** Pauses every step but those in `except`, in place of any earlier pause. */
  pause(except: ReadonlySet<string> = new Set()): void {
    this.resume();
    if (this.signal.aborted) return;
    let end = () => {};
    const ended = new Promise<void>((resolve) => (end = resolve));
    this.#paused = { except, ended, end };
  }

  resume(): void {
    this.#paused?.end();
    this.#paused = undefined;
  }
}
