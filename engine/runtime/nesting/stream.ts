import type { Batch } from "../../data/batch.ts";
import type { Routed } from "../../sdk/step.ts";

/**
 * Hands batches between a step and the transformation that runs inside it. Each side holds at most a batch for the
 * other, so a slow step on either side holds up both.
 */
export class ChildStream {
  /** The step wants no more rows. */
  hasEnough = false;
  #offered: Batch | undefined;
  #inputEnded = false;
  #childEnded = false;
  readonly #made: Routed[] = [];
  #waiters: (() => void)[] = [];

  /** False once the child has stopped reading. */
  get takesRows(): boolean {
    return !this.#inputEnded;
  }

  /** What the child reads. */
  async *input(): AsyncGenerator<Batch> {
    try {
      for (;;) {
        await this.#until(() => this.#offered !== undefined || this.#inputEnded);
        const batch = this.#offered;
        if (!batch) return;
        this.#offered = undefined;
        this.#changed();
        yield batch;
      }
    } finally {
      this.endInput();
    }
  }

  /** Takes what the child wrote, and holds the child until the step has passed it on. */
  async output(port: string, batch: Batch): Promise<void> {
    if (this.hasEnough) return;
    const routed = { [port]: batch };
    this.#made.push(routed);
    this.#changed();
    await this.#until(() => this.hasEnough || !this.#made.includes(routed));
  }

  /** Gives the child a batch, and yields what it writes until it has taken that. */
  offer(batch: Batch): AsyncGenerator<Routed> {
    this.#offered = batch;
    this.#changed();
    return this.#drain(() => this.#offered === undefined || this.#inputEnded);
  }

  /** Yields all that the child still writes. */
  rest(): AsyncGenerator<Routed> {
    this.endInput();
    return this.#drain(() => false);
  }

  endInput(): void {
    this.#inputEnded = true;
    this.#changed();
  }

  /** Lets the child run to its end with no more rows in or out. */
  abandon(): void {
    this.hasEnough = true;
    this.#offered = undefined;
    this.endInput();
  }

  childEnded(): void {
    this.#childEnded = true;
    this.#changed();
  }

  async *#drain(isDone: () => boolean): AsyncGenerator<Routed> {
    for (;;) {
      await this.#until(() => this.#made.length > 0 || this.#childEnded || isDone());
      const routed = this.#made.shift();
      if (!routed) return;
      this.#changed();
      yield routed;
    }
  }

  async #until(isReady: () => boolean): Promise<void> {
    while (!isReady()) await new Promise<void>((wake) => this.#waiters.push(wake));
  }

  #changed(): void {
    for (const wake of this.#waiters.splice(0)) wake();
  }
}
