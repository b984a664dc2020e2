import { messageOf } from "../../base/errors.ts";
import type { Awaitable } from "../../sdk/step.ts";
import type { Logger } from "../../base/logger.ts";

/** Connections and the like that several steps of a run use. */
export class SharedThings {
  readonly #things = new Map<string, Promise<unknown>>();
  readonly #closers: (() => Awaitable<void>)[] = [];

  get<Thing>(key: string, open: () => Awaitable<Thing>, close?: (thing: Thing) => Awaitable<void>): Promise<Thing> {
    const opened = async () => {
      const thing = await open();
      if (close) this.#closers.unshift(() => close(thing));
      return thing;
    };
    if (!this.#things.has(key)) this.#things.set(key, opened());
    return this.#things.get(key) as Promise<Thing>;
  }

  /** Those that have opened, or are opening and will. */
  async all(): Promise<unknown[]> {
    const results = await Promise.allSettled(this.#things.values());
    return results.flatMap((result) => (result.status === "fulfilled" ? [result.value] : []));
  }

  /** Closes the last to open first. The run's result is settled by now, so a failure is only a warning. */
  async close(log: Logger): Promise<void> {
    await this.all();
    for (const close of this.#closers) {
      try {
        await close();
      } catch (error) {
        log.warn(`Could not close a connection: ${messageOf(error)}`);
      }
    }
  }
}
