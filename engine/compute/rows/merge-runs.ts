import { KEY_AT, keyLength, recordSize, wordsOf } from "../../data/records.ts";
import { viewOf } from "../../data/slices.ts";

/*
 * Offset-value coding. A key's code says where it first differs from a smaller key, and with which four bytes. Of two
 * codes against the same key, the smaller belongs to the smaller key. So keys that start alike are rarely read again.
 */
const NOTHING = new Uint8Array(0);
const PER_BYTE = 2 ** 30;
/** Codes stay exact up to this offset. Keys that agree as far all get the same code. */
const FARTHEST = 2 ** 22;

const offsetOf = (code: number) => Math.ceil(-code / 2 ** 32) * 4;

function codeAt(view: DataView, at: number, offset: number): number {
  if (offset >= FARTHEST) return -FARTHEST * PER_BYTE;
  return (offset < keyLength(view, at) ? view.getUint32(at + KEY_AT + offset) : 0) - offset * PER_BYTE;
}

/** The first offset, from this one on, at which the keys of two records differ. If they do not, it is past their end. */
function firstDifference(one: DataView, at: number, other: DataView, otherAt: number, offset: number): number {
  const length = keyLength(one, at);
  while (offset < length && one.getInt32(at + KEY_AT + offset) === other.getInt32(otherAt + KEY_AT + offset))
    offset += 4;
  return offset;
}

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

  /** Moves to the first record, and returns its code against a key that is smaller than all. */
  start(): number {
    return this.#nextBlock() ? codeAt(this.view, 0, 0) : Infinity;
  }

  /** Moves to the next record, and returns its code against the one before, or Infinity after the last. */
  advance(): number {
    const { view, at: before } = this;
    const at = before + this.size;
    if (at === this.#end) return this.#advanceToBlock();
    this.at = at;
    this.size = recordSize(view, at);
    return codeAt(view, at, firstDifference(view, at, view, before, 0));
  }

  #advanceToBlock(): number {
    const { buffer, byteOffset } = this.view;
    // The next block may be read into the same memory.
    const head = new Uint8Array(buffer, byteOffset + this.at, (KEY_AT + keyLength(this.view, this.at) + 3) & ~3);
    const before = viewOf(Buffer.from(head));
    return this.#nextBlock() ? codeAt(this.view, 0, firstDifference(this.view, 0, before, 0, 0)) : Infinity;
  }

  #nextBlock(): boolean {
    const { done, value } = this.#blocks.next();
    this.view = viewOf(done ? NOTHING : value);
    this.words = wordsOf(done ? NOTHING : value);
    this.at = 0;
    this.size = done ? 0 : recordSize(this.view, 0);
    this.#end = this.view.byteLength;
    return !done;
  }
}

/** Reads sorted runs as one. Of equal keys, the earlier run's come first. */
export class RunMerger {
  readonly #cursors: Cursor[];
  /** A tournament: each node holds the run that lost there, and node 0 the winner. */
  readonly #losers: Int32Array;
  /** For each node, the code of the loser's record against the winner's. */
  readonly #codes: Float64Array;

  constructor(runs: Iterable<Buffer>[]) {
    this.#cursors = runs.map((run) => new Cursor(run));
    this.#codes = new Float64Array(runs.length);
    this.#losers = new Int32Array(runs.length);
    this.#losers[0] = this.#play(1).run;
  }

  /** The smallest record that is left. Its size is 0 when there is none. */
  get current(): Readonly<Pick<Cursor, "words" | "at" | "size">> {
    return this.#cursors[this.#losers[0]];
  }

  advance(): void {
    const losers = this.#losers;
    const codes = this.#codes;
    let winner = losers[0];
    let code = this.#cursors[winner].advance();
    for (let node = (winner + losers.length) >> 1; node > 0; node >>= 1) {
      const rival = losers[node];
      const rivalCode = codes[node];
      codes[node] = Math.max(code, rivalCode);
      const wins = rivalCode === code ? this.#winsTie(rival, winner, node) : +(rivalCode < code);
      code = Math.min(code, rivalCode);
      // Swaps without a branch, which could not be predicted.
      const swap = (rival ^ winner) & -wins;
      losers[node] = rival ^ swap;
      winner ^= swap;
    }
    losers[0] = winner;
  }

  /** Compares two runs that both have the node's code, and leaves there the loser's code against the winner. */
  #winsTie(run: number, other: number, node: number): number {
    const one = this.#cursors[run];
    const two = this.#cursors[other];
    if (one.size === 0) return +(run < other);
    const offset = firstDifference(one.view, one.at, two.view, two.at, offsetOf(this.#codes[node]) | 0);
    const wins =
      offset < keyLength(one.view, one.at)
        ? one.view.getUint32(one.at + KEY_AT + offset) < two.view.getUint32(two.at + KEY_AT + offset)
        : run < other;
    const loser = wins ? two : one;
    this.#codes[node] = codeAt(loser.view, loser.at, offset);
    return +wins;
  }

  #play(node: number): { run: number; code: number } {
    const run = node - this.#losers.length;
    if (run >= 0) return { run, code: this.#cursors[run].start() };
    const left = this.#play(node * 2);
    const right = this.#play(node * 2 + 1);
    this.#codes[node] = Math.max(left.code, right.code);
    const leftWins = left.code === right.code ? this.#winsTie(left.run, right.run, node) : left.code < right.code;
    this.#losers[node] = (leftWins ? right : left).run;
    return leftWins ? left : right;
  }
}
