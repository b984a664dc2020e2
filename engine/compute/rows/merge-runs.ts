import { compareRecords, KEY_AT, keyLength, recordSize, wordsOf } from "../../data/records.ts";
import { viewOf } from "../../data/slices.ts";

const NOTHING = new Uint8Array(0);

/** A place in a sorted run of records. */
class Cursor {
  view = viewOf(NOTHING);
  words = wordsOf(NOTHING);
  at = 0;
  size = 0;
  readonly #blocks: Iterator<Buffer>;
  #end = 0;

  constructor(blocks: Iterable<Buffer>) {
    this.#blocks = blocks[Symbol.iterator]();
  }

  /** Moves to the next record, and returns the first six bytes of its key, or Infinity after the last. */
  advance(): number {
    this.at += this.size;
    if (this.at === this.#end && !this.#nextBlock()) return Infinity;
    const { view, at } = this;
    this.size = recordSize(view, at);
    const length = keyLength(view, at);
    return (
      (length > 0 ? view.getUint32(at + KEY_AT) * 0x10000 : 0) + (length > 4 ? view.getUint16(at + KEY_AT + 4) : 0)
    );
  }

  #nextBlock(): boolean {
    const { done, value } = this.#blocks.next();
    this.view = viewOf(done ? NOTHING : value);
    this.words = wordsOf(done ? NOTHING : value);
    this.at = this.size = 0;
    this.#end = this.view.byteLength;
    return !done;
  }
}

/** Reads sorted runs as one. Of equal keys, the earlier run's come first. */
export class RunMerger {
  readonly #cursors: Cursor[];
  readonly #heads: Float64Array;
  /** A tournament: each node holds the run that lost there, and node 0 the winner. */
  readonly #losers: Int32Array;

  constructor(runs: Iterable<Buffer>[]) {
    this.#cursors = runs.map((run) => new Cursor(run));
    this.#heads = Float64Array.from(this.#cursors, (cursor) => cursor.advance());
    this.#losers = new Int32Array(runs.length);
    this.#losers[0] = this.#play(1);
  }

  /** The smallest record that is left. Its size is 0 when there is none. */
  get current(): Readonly<Pick<Cursor, "words" | "at" | "size">> {
    return this.#cursors[this.#losers[0]];
  }

  advance(): void {
    const losers = this.#losers;
    const heads = this.#heads;
    let winner = losers[0];
    heads[winner] = this.#cursors[winner].advance();
    for (let node = (winner + losers.length) >> 1; node > 0; node >>= 1) {
      const rival = losers[node];
      const wins = heads[rival] === heads[winner] ? this.#winsTie(rival, winner) : +(heads[rival] < heads[winner]);
      // Swaps without a branch, which could not be predicted.
      const swap = (rival ^ winner) & -wins;
      losers[node] = rival ^ swap;
      winner ^= swap;
    }
    losers[0] = winner;
  }

  #winsTie(run: number, other: number): number {
    const one = this.#cursors[run];
    const two = this.#cursors[other];
    return +(((one.size > 0 && compareRecords(one.view, one.at, two.view, two.at, 4)) || run - other) < 0);
  }

  #play(node: number): number {
    if (node >= this.#losers.length) return node - this.#losers.length;
    const left = this.#play(node * 2);
    const right = this.#play(node * 2 + 1);
    const heads = this.#heads;
    const leftWins = heads[left] === heads[right] ? this.#winsTie(left, right) : heads[left] < heads[right];
    this.#losers[node] = leftWins ? right : left;
    return leftWins ? left : right;
  }
}
