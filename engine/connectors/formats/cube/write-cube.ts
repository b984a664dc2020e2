import type { Field } from "../../../../shared/fields.ts";
import type { Conventions } from "../../../../shared/flow.ts";
import type { Failure } from "../../../../shared/run.ts";
import type { Batch } from "../../../data/batch.ts";
import type { Column } from "../../../data/column.ts";
import { cellToJson } from "../../../data/json.ts";
import { isNonFinite } from "../../../data/non-finite.ts";
import { allocateSlices } from "../../../data/slices.ts";
import { TextColumn } from "../../../data/text-column.ts";
import type { Time } from "../../../data/time.ts";
import { clockOf, millisecondsOf, SECOND } from "../../../data/time.ts";
import type { Reject } from "../../../data/value.ts";
import { zoneOf } from "../../../data/zone.ts";
import { ByteWriter } from "./bytes.ts";
import type { Layout } from "./header.ts";
import { storedTypeOf } from "./header.ts";

/** Writes a value that is not null, or says why it cannot. */
type ValueWriter = (writer: ByteWriter, column: Column, row: number) => Failure | void;

const unfit = (reason: string, field: Field, column: Column, row: number): Failure => ({
  reason,
  code: "NOT_SERIALISABLE",
  field: field.name,
  value: String(cellToJson(column, row, field)),
});

function valueWriter(field: Field, layout: Layout, conventions: Conventions): ValueWriter {
  const type = storedTypeOf(field, layout, conventions);
  if (type === "text") return (writer, column, row) => writer.text(column.get(row) as string);
  if (type === "binary") return (writer, column, row) => writer.bytes(column.get(row) as Uint8Array);
  if (type === "boolean") return (writer, column, row) => writer.flag(column.get(row) as boolean);
  if (type === "integer") return (writer, column, row) => writer.long(column.get(row) as number | bigint);
  if (type === "float") return (writer, column, row) => writer.double(Number(column.get(row)));
  const zone = zoneOf(conventions.zone);
  return (writer, column, row) => {
    const value = column.get(row);
    if (isNonFinite(value)) return unfit("is not finite, which Kettle cannot hold", field, column, row);
    if (type === "decimal") return writer.text(String(cellToJson(column, row, field)));
    const instant = field.type === "instant" ? (value as Time) : zone.toInstant(value as Time);
    const microseconds = clockOf(instant) % SECOND;
    if (type === "date" && microseconds % 1000 > 0 && conventions.secondFractions !== "milliseconds")
      return unfit("is finer than the milliseconds of Kettle's Date", field, column, row);
    writer.long(millisecondsOf(instant));
    return type === "timestamp" ? writer.int(microseconds * 1000) : undefined;
  };
}

/** Gives the bytes of each row of a batch. They lie end to end, and a rejected row has none. */
export function rowEncoder(fields: Field[], layout: Layout, conventions: Conventions) {
  const writers = fields.map((field) => valueWriter(field, layout, conventions));
  return ({ columns, length }: Batch, reject: Reject): TextColumn => {
    const writer = new ByteWriter();
    const { starts, ends } = allocateSlices(length, 0);
    for (let row = 0; row < length; row++) {
      starts[row] = writer.length;
      // A row of no fields is one byte, so that it can be counted.
      if (fields.length === 0) writer.flag(true);
      let failure: Failure | void = undefined;
      for (let index = 0; index < writers.length && !failure; index++) {
        const isNull = columns[index].isNull(row);
        writer.flag(isNull);
        if (!isNull) failure = writers[index](writer, columns[index], row);
      }
      if (failure) {
        reject(row, failure);
        writer.length = starts[row];
      }
      ends[row] = writer.length;
    }
    return TextColumn.fromSlices({ bytes: writer.written, starts, ends }, "binary");
  };
}
