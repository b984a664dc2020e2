import { totalmem } from "node:os";

export const MEGABYTE = 2 ** 20;

/** The one memory limit for the rows that the steps of a run hold on to. What does not fit is spilled. */
export class MemoryBudget {
  readonly limit: number;
  readonly #parent: MemoryBudget | undefined;
  #used = 0;

  constructor(limit = defaultMemory(), parent?: MemoryBudget) {
    this.limit = limit;
    this.#parent = parent;
  }

  /** Takes `bytes` of the budget, if they fit. */
  reserve(bytes: number): boolean {
    if (this.#used + bytes > this.limit || this.#parent?.reserve(bytes) === false) return false;
    this.#used += bytes;
    return true;
  }

  /** Gives back what was reserved here: by default, all of it. */
  release(bytes = this.#used): void {
    const held = Math.min(bytes, this.#used);
    this.#used -= held;
    this.#parent?.release(held);
  }

  /** An account of its own within this budget, so that its holder can release all that it took. */
  account(limit = this.limit): MemoryBudget {
    return new MemoryBudget(limit, this);
  }
}

/** A quarter of the memory that the process may use, and at most 2 GB. */
function defaultMemory(): number {
  return Math.min(Math.min(process.constrainedMemory() || Infinity, totalmem()) / 4, 2048 * MEGABYTE);
}

/** Reads a size such as `512M` or `2G`. A bare number is megabytes. */
export function parseMemory(text: string): number {
  const [, amount, unit] = /^(\d+(?:\.\d+)?) ?([kmg]?)(?:i?b)?$/i.exec(text.trim()) ?? [];
  if (!Number(amount)) throw new Error(`"${text}" is not an amount of memory (expected like 512M or 2G)`);
  return Number(amount) * 1024 ** ("kmg".indexOf(unit.toLowerCase() || "m") + 1);
}
