import type { PieceHandoff } from "../../sdk/step.ts";

const NEXT = 0;
const ALLOWED = 1;
const FAILED = 2;
const TURNS = 4;
const CHECK_MILLISECONDS = 50;
/** A piece makes its handoff as soon as it has been cut into rows, so a thread that takes this long has died. */
const PATIENCE_MILLISECONDS = 120_000;
/** More than can be under way at once. */
const SLOTS = 256;
const NUMBERS = 4;

/** The memory that the threads of one source share: who takes which piece, how far ahead they may be, and the handoff. */
export class PieceClaims {
  readonly buffer: SharedArrayBuffer;
  readonly #counters: Int32Array;
  readonly #handed: Float64Array;

  constructor(buffer = new SharedArrayBuffer((TURNS + SLOTS) * 4 + SLOTS * NUMBERS * 8)) {
    this.buffer = buffer;
    this.#counters = new Int32Array(buffer, 0, TURNS + SLOTS);
    this.#handed = new Float64Array(buffer, (TURNS + SLOTS) * 4);
  }

  /** Leaves out the pieces before this one. */
  startAt(index: number): void {
    Atomics.store(this.#counters, NEXT, index);
    Atomics.store(this.#counters, TURNS + (index % SLOTS), index);
  }

  /** Lets threads start the pieces before `index`. */
  allow(index: number): void {
    this.#announce(ALLOWED, index);
  }

  /** Takes the next piece, once it is allowed. Past the last piece it does not wait. */
  claim(count: number): number | undefined {
    const index = Atomics.add(this.#counters, NEXT, 1);
    if (index >= count) return undefined;
    this.#await(ALLOWED, (allowed) => index < allowed);
    return index;
  }

  /** Takes the next piece if it is allowed now. */
  tryClaim(count: number): number | undefined {
    const index = Atomics.load(this.#counters, NEXT);
    const free = index < count && index < Atomics.load(this.#counters, ALLOWED);
    if (!free) return undefined;
    return Atomics.compareExchange(this.#counters, NEXT, index, index + 1) === index ? index : this.tryClaim(count);
  }

  /** A piece has failed, maybe before it made its handoff. Those after it must not wait. */
  giveUpAfter(index: number): void {
    const known = Atomics.load(this.#counters, FAILED);
    if (known === 0 || index + 1 < known) Atomics.store(this.#counters, FAILED, index + 1);
  }

  /** `waited` is told of the time spent waiting for the piece before. */
  handoff(index: number, waited: (milliseconds: number) => void): PieceHandoff {
    const place = (piece: number) => (piece % SLOTS) * NUMBERS;
    return {
      receive: () => {
        const since = performance.now();
        this.#await(TURNS + (index % SLOTS), (turn) => {
          const failed = Atomics.load(this.#counters, FAILED);
          const isHopeless = (failed > 0 && failed <= index) || performance.now() - since > PATIENCE_MILLISECONDS;
          if (turn !== index && isHopeless) throw new Error("The thread that read the rows before these has failed");
          return turn === index;
        });
        waited(performance.now() - since);
        return [...this.#handed.subarray(place(index), place(index) + NUMBERS)];
      },
      pass: (...numbers) => {
        this.#handed.set(numbers.slice(0, NUMBERS), place(index + 1));
        this.#announce(TURNS + ((index + 1) % SLOTS), index + 1);
      },
    };
  }

  #announce(counter: number, value: number): void {
    Atomics.store(this.#counters, counter, value);
    Atomics.notify(this.#counters, counter);
  }

  #await(counter: number, ready: (value: number) => boolean): void {
    for (;;) {
      const value = Atomics.load(this.#counters, counter);
      if (ready(value)) return;
      Atomics.wait(this.#counters, counter, value, CHECK_MILLISECONDS);
    }
  }
}
