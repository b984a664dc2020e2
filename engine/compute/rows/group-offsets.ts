import type { FieldType } from "../../../shared/fields.ts";
import type { Batch } from "../../data/batch.ts";
import type { Column } from "../../data/column.ts";
import { joinColumns } from "../../data/column.ts";
import type { KeyPart, Keys } from "../../data/keys.ts";
import { keyBytes } from "../../data/keys.ts";
import type { Slices } from "../../data/slices.ts";
import { TextColumn } from "../../data/text-column.ts";
import { PAUSE, positions } from "./batches.ts";
import type { Grouping } from "./by-group.ts";
import { byGroup } from "./by-group.ts";
import { GroupLinks } from "./group-links.ts";
import type { Offset } from "./offsets.ts";
import { offsetWork } from "./offsets.ts";
import { OrderedGroups } from "./ordered-groups.ts";
import { textRanges } from "./pieces.ts";
import { inRankOrder } from "./ranks.ts";
import type { StepResources } from "./resources.ts";
import { MemoryReservation, newStore } from "./resources.ts";

/** Keeps the links between the rows of each group and the columns that are looked at, and answers the rows when they are given again. */
function offsetsInMemory({ types, offsets, order }: OffsetShape) {
  const links = order.columns.length > 0 ? new OrderedGroups() : new GroupLinks();
  const distances = [...new Set(offsets.map(({ offset }) => offset))];
  const looked = [...new Set(offsets.flatMap(({ column }) => column ?? []))];
  const ranks = looked.filter((column) => column >= types.length);
  const parts = new Map(looked.filter((column) => column < types.length).map((column) => [column, [] as Column[]]));
  let heldBytes = 0;
  let rankBytes = 0;
  return {
    // The parts of a column are copied once more, to join them.
    bytes: () => links.bytes(distances.length) + heldBytes * 2 + rankBytes,
    add(batch: Batch, keys: Keys) {
      if (links instanceof GroupLinks) links.add(keys);
      else links.add(keys, keyBytes(batch.with(order.columns).columns, order.parts, batch.length));
      rankBytes += ranks.length * batch.length * 8;
      for (const [column, own] of parts) {
        own.push(joinColumns([batch.column(column)]));
        heldBytes += bytesOf(own.at(-1)!);
      }
    },
    *finish(batches: Iterable<Batch>) {
      const whole = new Map<number, Column>();
      if (links instanceof OrderedGroups) {
        yield* links.sort();
        for (const column of ranks) whole.set(column, links.ranks(column - types.length));
      }
      const finders = distances.map((distance) => links.rowsAway(distance));
      for (const [column, own] of parts) if (own.length > 0) whole.set(column, joinColumns(own.splice(0)));
      for (const batch of batches) {
        const others = finders.map((find) => find(batch.length));
        const results = offsets.map(({ offset, column, result }) => {
          const rows = others[distances.indexOf(offset)];
          return result(rows, () => whole.get(column!)!.take(rows));
        });
        const answered = batch.append(results);
        for (const [from, to] of textRanges(results, batch.length)) yield answered.slice(from, to);
      }
    },
  };
}

function bytesOf(column: Column): number {
  const sliceBytes = (slices?: Slices) => (slices ? slices.bytes.length + column.length * 8 : 0);
  if (column instanceof TextColumn) return sliceBytes(column.slices);
  return column.length * 9 + sliceBytes(column.written) + sliceBytes(column.wide);
}

/** Gives each row the columns of its result from `first` on. Both come in the same order, but in other batches. */
function* besideRows(rows: Iterator<Batch>, results: Iterable<Batch>, first: number): Generator<Batch> {
  let batch = PAUSE;
  let done = 0;
  for (const result of results) {
    if (result.length === 0) yield PAUSE;
    for (let from = 0, count; from < result.length; from += count, done += count) {
      if (done === batch.length) {
        batch = rows.next().value;
        done = 0;
      }
      count = Math.min(result.length - from, batch.length - done);
      const added = result.slice(from, from + count).with(positions(first, result.width));
      yield batch.slice(done, done + count).append(added.columns);
    }
  }
}

export interface OffsetShape {
  /** An offset's column may lie after these, where it is one of the ranks. */
  types: FieldType[];
  offsets: Offset[];
  /** The columns that order each group's rows. With none, they are in the order in which they arrive. */
  order: { columns: number[]; parts: KeyPart[] };
  keysOf(batch: Batch): Keys;
}

/** Sorts only the columns that are needed, by group and back again. */
function offsetsBySorting(resources: StepResources, { types, offsets, order }: OffsetShape) {
  const looked = offsets.flatMap(({ column }) => column ?? []).filter((column) => column < types.length);
  const needed = [...new Set([...looked, ...order.columns])];
  const moved = (column: number) =>
    column < types.length ? needed.indexOf(column) : column - types.length + needed.length;
  const own = offsets.map((each) => (each.column === undefined ? each : { ...each, column: moved(each.column) }));
  const grouping =
    order.columns.length > 0
      ? inRankOrder(resources, order.columns.map(moved), order.parts, offsetWork(own))
      : byGroup(resources, "together", () => offsetWork(own));
  return {
    add: (batch: Batch, keys: Keys) => [...grouping.add(batch.with(needed), keys), PAUSE],
    finish: (batches: Iterator<Batch>) => besideRows(batches, grouping.finish(), needed.length),
  };
}

/**
 * Adds offsets to rows whose groups are scattered. The rows wait in a store. What is needed of them is sorted on disk
 * only if it does not fit in memory.
 */
export function groupOffsets(resources: StepResources, shape: OffsetShape): Grouping {
  const store = newStore(resources);
  const reservation = new MemoryReservation(resources);
  const sorting = offsetsBySorting(resources, shape);
  let inMemory: ReturnType<typeof offsetsInMemory> | undefined = offsetsInMemory(shape);
  return {
    *add(batch, keys) {
      store.push(batch);
      if (!inMemory) return yield* sorting.add(batch, keys);
      inMemory.add(batch, keys);
      if (reservation.allows(inMemory.bytes())) return;
      inMemory = undefined;
      reservation.release();
      for (const stored of store) yield* sorting.add(stored, shape.keysOf(stored));
    },
    *finish() {
      yield* (inMemory ?? sorting).finish(store.drain());
      inMemory = undefined;
      reservation.release();
    },
  };
}
