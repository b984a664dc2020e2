/*
 * Where a step that only reorders rows feeds a sink that needs only what it prepares, such as a file's lines, the sink's
 * `prepare` runs first and its columns are reordered in place of the rows. So it runs on the threads that read, and a
 * row is not taken apart and put together again. A row that it rejects travels whole, in one more column, and is
 * prepared again when its turn comes at the sink.
 */
import type { Field } from "../../../shared/fields.ts";
import { Batch } from "../../data/batch.ts";
import { asText } from "../../data/column.ts";
import { fromRecords, toRecords } from "../../data/records.ts";
import { allocateSlices, joinSlices } from "../../data/slices.ts";
import { TextColumn } from "../../data/text-column.ts";
import type { GatheringPlan, SinkPlan, StepPlan } from "../../sdk/step.ts";

export const canCarry = (plan: StepPlan) => plan.kind === "gathering" && !!plan.carrying;

export const canBeCarried = (plan: StepPlan) => plan.kind === "sink" && !!plan.prepare && !!plan.preparedOnly;

function cargoOf(input: Batch, sink: SinkPlan): Batch {
  const batch = input.detached();
  const rejected = new Set<number>();
  const prepared = sink.prepare!(batch, (row) => void rejected.add(row));
  const rows = Int32Array.from(rejected);
  const places = new Int32Array(batch.length).fill(-1);
  rows.forEach((row, place) => (places[row] = place));
  const records = rows.length > 0 ? toRecords(batch.select(rows)) : allocateSlices(0, 0);
  return batch.with([...prepared, TextColumn.fromSlices(records, "binary").take(places)]);
}

/** The plan that gives what `sink` has prepared of its rows, which have these fields. */
export function carryingFor(plan: StepPlan, sink: StepPlan, fields: Field[]): GatheringPlan {
  const of = (batch: Batch) => cargoOf(batch, sink as SinkPlan);
  const nulls = Batch.fromRows(fields, [fields.map(() => null)], Float64Array.of(0));
  const types = of(nulls).columns.map(({ type }) => type);
  return (plan as GatheringPlan).carrying!({ types, of });
}

/** What such a plan gave, for the sink: the rows that it will reject, and then the prepared ones. */
export function* unloaded(cargo: Batch, fields: Field[]): Generator<{ batch: Batch; preparedFrom?: number }> {
  const prepared = cargo.with([...Array(cargo.width - 1).keys()]);
  const { slices } = asText(cargo.column(cargo.width - 1));
  const good = prepared.filter((row) => slices.starts[row] < 0);
  if (good.length < cargo.length) {
    const types = fields.map(({ type }) => type);
    yield { batch: fromRecords(joinSlices([slices]).bytes, cargo.length - good.length, types).batch };
  }
  if (good.length > 0) yield { batch: good, preparedFrom: 0 };
}
