import { rowRange } from "../../../data/batch.ts";
import { asNumbers, asText } from "../../../data/column.ts";
import { compareExact } from "../../../data/exact.ts";
import { grown, grownBuffer } from "../../../data/grow.ts";
import type { KeyPart } from "../../../data/keys.ts";
import { compareBytes, keyBytes } from "../../../data/keys.ts";
import type { NumberType } from "../../../data/number-column.ts";
import { NumberColumn } from "../../../data/number-column.ts";
import type { Slices } from "../../../data/slices.ts";
import { copyBytes } from "../../../data/slices.ts";
import type { TextType } from "../../../data/text-column.ts";
import { TextColumn } from "../../../data/text-column.ts";
import type { Wide } from "../../../data/value.ts";
import type { Accumulator } from "./accumulator.ts";
import { skippingNulls } from "./accumulator.ts";
import { noSlices } from "../../../data/written-text.ts";

export type Pick = "first" | "last" | "minimum" | "maximum";

/** The sign of the comparison by which a value replaces the one that is held. */
const signOf = (pick: Pick) => (pick === "minimum" ? -1 : pick === "maximum" ? 1 : 0);

function numberPicker(type: NumberType, pick: Pick): Accumulator {
  let held = new Float64Array(0);
  let seen = new Uint8Array(0);
  const wide = new Map<number, Wide>();
  const sign = signOf(pick);
  let texts: Slots | undefined;
  return {
    add(groups, count, column) {
      const { values, wide: given, written: own } = asNumbers(column);
      if (own) texts ??= new Slots();
      texts?.growTo(count);
      const written = texts && (own ?? noSlices(texts.bytes, groups.length));
      held = grown(held, count, NaN);
      seen = grown(seen, count);
      const all = held;
      const has = seen;
      const anyWide = given !== undefined || wide.size > 0;
      for (let row = 0; row < groups.length; row++) {
        const group = groups[row];
        if (group < 0) continue;
        const value = values[row];
        if (has[group] === 1 && pick !== "last" && !(value * sign > all[group] * sign)) {
          if (sign === 0 || !anyWide || value !== all[group]) continue;
          if (compareExact(given?.get(row) ?? value, wide.get(group) ?? value) * sign <= 0) continue;
        }
        has[group] = 1;
        all[group] = value;
        if (written) texts!.set(group, written, row);
        if (anyWide && given?.has(row)) wide.set(group, given.get(row)!);
        else if (anyWide) wide.delete(group);
      }
    },
    results(from, to) {
      const picked = new NumberColumn(type, held).take(rowRange(from, to));
      for (let group = from; wide.size > 0 && group < to; group++)
        if (wide.has(group)) picked.set(group - from, wide.get(group)!);
      picked.written = texts?.part(from, to);
      return picked;
    },
    bytes: () => held.byteLength + seen.length + wide.size * 100 + (texts?.memory ?? 0),
  };
}

const UNSEEN = -2;

/** Some bytes for each group, which may be replaced. */
class Slots implements Slices {
  bytes: Buffer = Buffer.alloc(0);
  starts = new Int32Array(0);
  ends = new Int32Array(0);
  #places = new Int32Array(0);
  #sizes = new Int32Array(0);
  #used = 0;

  get memory(): number {
    return this.bytes.length + this.starts.length * 16;
  }

  /** Of a range of groups, with null for those that have none. */
  part(from: number, to: number): Slices {
    const of = (all: Int32Array) => all.slice(from, to).map((position) => Math.max(position, -1));
    return { bytes: this.bytes, starts: of(this.starts), ends: of(this.ends) };
  }

  growTo(count: number): void {
    this.starts = grown(this.starts, count, UNSEEN);
    this.ends = grown(this.ends, count, UNSEEN);
    this.#places = grown(this.#places, count);
    this.#sizes = grown(this.#sizes, count);
  }

  set(group: number, { bytes, starts, ends }: Slices, row: number): void {
    const length = ends[row] - starts[row];
    if (length > this.#sizes[group]) {
      const size = (this.#sizes[group] = Math.max(length, this.#sizes[group] * 2));
      if (this.#used + size >= 2 ** 31) throw new Error("The text kept for the groups is over the limit of 2 GB");
      this.bytes = grownBuffer(this.bytes, this.#used + size, this.#used);
      this.#places[group] = this.#used;
      this.#used += size;
    }
    const place = this.#places[group];
    this.starts[group] = starts[row] < 0 ? -1 : place;
    this.ends[group] = starts[row] < 0 ? -1 : copyBytes(bytes, starts[row], ends[row], this.bytes, place);
  }
}

function textPicker(type: TextType, pick: Pick, ignoreCase = false, byValue = false): Accumulator {
  const sign = signOf(pick);
  const held = new Slots();
  const ranks = (ignoreCase || byValue) && sign !== 0 ? new Slots() : held;
  return {
    add(groups, count, column) {
      const { slices } = asText(column);
      const given = ranks === held ? slices : keyBytes([column], [{ type, ignoreCase, byValue }], column.length);
      held.growTo(count);
      ranks.growTo(count);
      const { starts, ends } = ranks;
      for (let row = 0; row < groups.length; row++) {
        const group = groups[row];
        if (group < 0) continue;
        if (starts[group] !== UNSEEN && pick !== "last") {
          if (sign === 0) continue;
          const { bytes } = given;
          const order = compareBytes(
            bytes,
            given.starts[row],
            given.ends[row],
            ranks.bytes,
            starts[group],
            ends[group],
          );
          if (order * sign <= 0) continue;
        }
        held.set(group, slices, row);
        if (ranks !== held) ranks.set(group, given, row);
      }
    },
    results: (from, to) => TextColumn.fromSlices(held.part(from, to), type),
    bytes: () => held.memory + (ranks === held ? 0 : ranks.memory),
  };
}

/** Keeps one of each group's values. Of equal ones, the minimum and the maximum are the first. */
export function picker({ type, ignoreCase, byValue }: KeyPart, pick: Pick, takesNulls = false): Accumulator {
  const inner =
    type === "text" || type === "binary" ? textPicker(type, pick, ignoreCase, byValue) : numberPicker(type, pick);
  if (takesNulls) return inner;
  return { ...inner, add: (groups, count, column) => inner.add(skippingNulls(groups, column), count, column) };
}
