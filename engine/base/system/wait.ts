import { setTimeout } from "node:timers/promises";

export const millisecondsIn = { milliseconds: 1, seconds: 1000, minutes: 60_000, hours: 3_600_000, days: 86_400_000 };

/** A timer that is set for longer, which is about 25 days, fires at once. */
export const LONGEST_TIMER = 2 ** 31 - 1;

/** Waits for any length of time, and throws when the signal is aborted. */
export async function waitFor(milliseconds: number, signal: AbortSignal): Promise<void> {
  for (let left = milliseconds; left > 0; left -= LONGEST_TIMER)
    await setTimeout(Math.min(left, LONGEST_TIMER), undefined, { signal });
}

/** Settles as `work` does, or with undefined if that takes too long. */
export async function within<Result>(milliseconds: number, work: Promise<Result>): Promise<Result | undefined> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<undefined>((resolve) => {
    timer = globalThis.setTimeout(() => resolve(undefined), Math.min(milliseconds, LONGEST_TIMER));
  });
  return Promise.race([work, late]).finally(() => clearTimeout(timer));
}
