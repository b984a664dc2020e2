/** Adds up the milliseconds spent in some work. It can be read while the work goes on. */
export class Stopwatch {
  #total = 0;
  #since: number | undefined;

  get elapsed(): number {
    return this.#total + (this.#since === undefined ? 0 : performance.now() - this.#since);
  }

  get isRunning(): boolean {
    return this.#since !== undefined;
  }

  /** Times a call, and if it returns a promise, the wait for that too. */
  time<Result>(work: () => Result): Result {
    if (this.#since !== undefined) return work();
    this.#since = performance.now();
    const stop = () => {
      this.#total = this.elapsed;
      this.#since = undefined;
    };
    let result: Result | undefined;
    try {
      return (result = work());
    } finally {
      if (result instanceof Promise) result.then(stop, stop);
      else stop();
    }
  }
}
