import { AsyncResource } from "node:async_hooks";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../base/errors.ts";

/** Writes a line for whoever looks after the server. */
export type Say = (message: string) => void;

/** Tries `work` until the store answers, or it throws an error that `isFinal`. */
export async function patiently<Result>(
  say: Say,
  work: () => Promise<Result>,
  isFinal: (error: unknown) => boolean = () => false,
): Promise<Result> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await work();
    } catch (error) {
      if (isFinal(error)) throw error;
      if (attempt === 1) say(`A run waits for the store: ${messageOf(error)}`);
      await sleep(1000);
    }
  }
}

/** Work that is done again and again, never twice at once. A failure is told once, and the work is tried again. */
export class Chore {
  readonly #work: () => Promise<number>;
  readonly #failed: Say;
  #timer: NodeJS.Timeout | undefined;
  #going: Promise<void> | undefined;
  #isWanted = false;
  #isStopped = false;
  #failure: string | undefined;

  /** `work` gives the milliseconds until it is next due. */
  constructor(name: string, say: Say, work: () => Promise<number>) {
    // Whoever wakes it may be inside a transaction, which this must be no part of.
    this.#work = AsyncResource.bind(work);
    this.#failed = (cause) => say(`${name} failed, and will be tried again: ${cause}`);
  }

  /** Does the work now, or once more if it is under way. */
  wake(): void {
    if (this.#isStopped) return;
    this.#isWanted = true;
    this.#going ??= this.#go();
  }

  async stop(): Promise<void> {
    this.#isStopped = true;
    clearTimeout(this.#timer);
    await this.#going;
  }

  async #go(): Promise<void> {
    clearTimeout(this.#timer);
    this.#isWanted = false;
    let wait = 1000;
    try {
      // Wakings that come together share one round.
      await new Promise(setImmediate);
      wait = await this.#work();
      this.#failure = undefined;
    } catch (error) {
      if (this.#failure !== messageOf(error)) this.#failed(messageOf(error));
      this.#failure = messageOf(error);
    }
    this.#going = undefined;
    if (this.#isWanted) this.wake();
    else if (!this.#isStopped) this.#timer = setTimeout(() => this.wake(), wait);
  }
}
