import { performance } from "node:perf_hooks";

/** When some step's work last started or ended on this thread, and how long the thread had been idle by then. */
let lastMark = { at: performance.now(), idle: 0 };
/** When the thread last had nothing to do. */
let lastIdleAt = 0;

/** Returns the time, and how long the thread has worked since the mark before. */
function mark(): { now: number; worked: number } {
  const now = performance.now();
  const idle = performance.nodeTiming.idleTime;
  const idled = idle - lastMark.idle;
  const worked = now - lastMark.at - idled;
  if (idled > 0) lastIdleAt = now - worked;
  lastMark = { at: now, idle };
  return { now, worked };
}

/**
 * Adds up the milliseconds that a step works or awaits a file or server. An answer may lie ready while other steps keep
 * the thread, so a wait counts only up to the last time that the thread was idle, plus the work that ends it. By the
 * wall clock, every step that awaits anything would look as slow as its slowest neighbour.
 */
export class WorkClock {
  #total = 0;
  #since: number | undefined;

  get elapsed(): number {
    if (this.#since === undefined) return this.#total;
    const idling = performance.nodeTiming.idleTime > lastMark.idle;
    return this.#total + Math.max(0, (idling ? performance.now() : lastIdleAt) - this.#since);
  }

  get isRunning(): boolean {
    return this.#since !== undefined;
  }

  add(milliseconds: number): void {
    this.#total += milliseconds;
  }

  time<Result>(work: () => Result): Result {
    if (this.#since !== undefined) return work();
    this.#since = mark().now;
    const stop = () => {
      const { worked } = mark();
      this.#total += Math.max(0, lastIdleAt - this.#since!) + worked;
      this.#since = undefined;
    };
    let result: Result | undefined;
    try {
      return (result = work());
    } finally {
      stop();
      if (result instanceof Promise) {
        this.#since = lastMark.at;
        result.then(stop, stop);
      }
    }
  }
}
