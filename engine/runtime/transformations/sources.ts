import type { RowSource } from "../../../shared/run.ts";

/** An origin is its source's number times this, plus a line or row number. Both fit in one exact float. */
const SPAN = 2 ** 33;
const MOST_SOURCES = 2 ** 20 - 1;

export interface Origin extends RowSource {
  /** The line or row, from 1. With 0, the file as a whole is meant. */
  position: number;
}

/** The sources of one run. Origin 0 is that of a row from nowhere in particular. */
export class Sources {
  readonly list: RowSource[] = [];
  readonly #bases = new Map<string, number>();

  constructor(known: readonly RowSource[] = []) {
    for (const source of known) this.base(source);
  }

  base(source: RowSource): number {
    const key = JSON.stringify([source.step, source.label, source.file]);
    if (!this.#bases.has(key) && this.list.length < MOST_SOURCES) this.#bases.set(key, this.list.push(source) * SPAN);
    return this.#bases.get(key) ?? 0;
  }

  sourceOf(origin: number): RowSource | undefined {
    return this.list[Math.floor(origin / SPAN) - 1];
  }

  find(origin: number): Origin | undefined {
    const source = this.sourceOf(origin);
    if (!source) return undefined;
    const { stamp: _, letters: _letters, dropped: _dropped, ...place } = source;
    return { ...place, position: origin % SPAN };
  }

  /** The origin here of a row that has this one in another run. */
  sameAs(origin: number, other: Sources): number {
    const source: RowSource | undefined = other.list[Math.floor(origin / SPAN) - 1];
    return source ? this.base(source) + (origin % SPAN) : 0;
  }

  /** As in `orders.csv line 1843`. */
  describe(origin: number): string | undefined {
    const found = this.find(origin);
    return found && (found.position > 0 ? `${found.label} ${found.unit} ${found.position}` : found.label);
  }
}
