// Going on with a transfer whose connection was lost.
import { setTimeout } from "node:timers/promises";
import { errorCode } from "../../base/errors.ts";

const MOST_ATTEMPTS = 5;
const FIRST_WAIT = 250;

/** The connection was lost, so the same request may succeed on a new one. */
export class Dropped extends Error {
  readonly code: string | undefined;

  constructor(cause: unknown = new Error("it broke off the connection")) {
    super(cause instanceof Error ? cause.message : String(cause), { cause });
    this.code = errorCode(cause);
  }
}

/**
 * Gives the function to call after a failure, with how far the transfer has come. It waits before the next attempt, and
 * throws unless the connection was lost, or once several attempts in a row have come no further.
 */
export function patience(signal?: AbortSignal) {
  let furthest = 0;
  let failures = 0;
  return async (error: unknown, reached = 0): Promise<void> => {
    signal?.throwIfAborted();
    failures = reached > furthest ? 1 : failures + 1;
    furthest = Math.max(furthest, reached);
    if (!(error instanceof Dropped) || failures >= MOST_ATTEMPTS) throw error;
    if (failures > 1) await setTimeout(FIRST_WAIT * 3 ** (failures - 2), undefined, { signal });
  };
}

/** For work that may be done twice. */
export async function resumed<Result>(work: () => Promise<Result>, signal?: AbortSignal, reached = () => 0) {
  for (const wait = patience(signal); ;) {
    try {
      return await work();
    } catch (error) {
      await wait(error, reached());
    }
  }
}
