import type { Column } from "../../../data/column.ts";
import { asText, valuesOf } from "../../../data/column.ts";
import { roundFloat } from "../../../data/exact.ts";
import { longestOf } from "../../../data/slices.ts";
import type { Time } from "../../../data/time.ts";
import { clockOf, DAY, shiftTime } from "../../../data/time.ts";
import type { Value } from "../../../data/value.ts";
import type { TableColumn, TableDescription } from "../connections/catalog.ts";
import type { Database } from "../connections/database.ts";
import { inParts, lengthOfAll } from "../connections/round-trips.ts";
import { shortestSingle } from "../drivers/standard.ts";
import { mapFloats, mapValues } from "./changed-values.ts";
import type { Binding, Mapped } from "./mapping.ts";
import { bind } from "./mapping.ts";

/** Values as their columns will hold them. A row that is loaded again finds itself only by those. */

const nearestSingle = (value: number) => shortestSingle(Math.fround(value));

/** A database widens a float of 32 bits before it compares, so 0.1 finds its row only as 0.10000000149011612. */
export const asWidenedSingles = (column: Column) =>
  mapFloats(column, (value) => (nearestSingle(value) === value ? Math.fround(value) : value));

/** Times, each moved to one that the column holds. */
export function timesIn(target: TableColumn, column: Column, rounding: "down" | "nearest"): Column {
  const digits = target.tick ? 2 : target.milliseconds ? 3 : (target.scale ?? 6);
  const unit = target.type === "date" ? DAY : 10 ** (6 - digits);
  if (unit <= 1) return column;
  return mapValues(column, (time) => {
    const excess = clockOf(time as Time) % unit;
    return shiftTime(time as Time, rounding === "nearest" && excess >= unit / 2 ? unit - excess : -excess);
  });
}

function withoutExcessSpaces(column: Column, length: number): Column {
  if (longestOf(asText(column).slices) <= length) return column;
  return mapValues(column, (text) => {
    const characters = Array.from(text as string);
    return characters.slice(length).every((each) => each === " ") ? characters.slice(0, length).join("") : text;
  });
}

/** Does the rounding that `bind` leaves to the database. */
function rounded(column: Column, target: TableColumn, { dialect }: Database, isKey: boolean): Column {
  const { type } = column;
  const { length, scale, single } = target;
  if (!dialect.changeColumn) return column;
  if (type === "text" && length) return withoutExcessSpaces(column, length);
  if (type === "float" && scale !== undefined) column = mapFloats(column, (value) => roundFloat(value, scale));
  if (type === "float" && single) return mapFloats(column, nearestSingle);
  // Other columns' times are compared with the column's own tolerance.
  if (!isKey || target.tick || (type !== "datetime" && type !== "instant")) return column;
  return timesIn(target, column, dialect.truncatesTimes ? "down" : "nearest");
}

/** Like `bind`, and the database will round nothing more. `keys` are the columns that rows are found by. */
export function bindAsStored(
  mapped: Mapped[],
  table: TableDescription,
  database: Database,
  round: boolean,
  keys: TableColumn[] = [],
): Binding {
  const binding = bind(mapped, table, database, round);
  const { targets } = binding;
  if (!round) return binding;
  return {
    ...binding,
    fit: (batch, reject) =>
      binding
        .fit(batch, reject)
        .map((column, at) => rounded(column, targets[at], database, keys.includes(targets[at]))),
  };
}

/** By each text of the given rows, how the database spells it in a column of a type such as `time`, `uuid` or `jsonb`. */
export async function spellingsIn(
  database: Database,
  target: TableColumn,
  column: Column,
  rows: Int32Array,
): Promise<Map<Value, Value> | undefined> {
  const { dialect } = database;
  const respell = column.type === "text" ? dialect.respell?.(target) : undefined;
  if (!respell) return undefined;
  const texts = [...new Set(valuesOf(column.take(rows)))].filter((text) => text !== null);
  const listed = texts.map((text, at) => [String(at), respell(dialect.literal(text, "text"))]);
  const spellings = new Map<Value, Value>();
  for (const part of inParts(listed, lengthOfAll)) {
    const { columns, length } = await database.queryAll(dialect.rowsOf(["place", "spelling"], part), [
      { name: "place", type: "integer" },
      { name: target.name, type: "text" },
    ]);
    for (let row = 0; row < length; row++) spellings.set(texts[columns[0].get(row) as number], columns[1].get(row));
  }
  return spellings;
}
