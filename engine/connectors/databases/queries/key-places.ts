// A database may sort a key in one way and compare it in another, as MySQL does an ENUM, or hold another value than the
// one that was read, as in a float of 32 bits. So a key's place is looked for among the sorted keys themselves.
import type { Field, JsonValue } from "../../../../shared/fields.ts";
import type { Column } from "../../../data/column.ts";
import { toJson } from "../../../data/json.ts";
import type { Rows } from "../connections/results.ts";

/** The same for keys that a collation may take for equal. */
export const spelt = (key: JsonValue[]) =>
  JSON.stringify(
    key.map((value) =>
      String(value)
        .normalize("NFKD")
        .replaceAll(/[\p{M}\p{Cf}]/gu, "")
        .toUpperCase()
        .replaceAll(/S{2,}/g, "S")
        .trimEnd(),
    ),
  );

export const keyAt = (columns: Column[], fields: Field[], row: number): JsonValue[] =>
  fields.map((field, at) => toJson(columns[at].get(row), field));

export interface KeyPlaces {
  /** How many rows there are up to the key, for each place where it stands. */
  found: number[];
  /** How many the database's comparison puts up to it. Undefined if those are not the first rows. */
  compared?: number;
}

/** `sorted` has the key's columns, and then one that is 1 where the database takes the row to be after `last`. */
export async function placesOf(last: JsonValue[], fields: Field[], sorted: AsyncIterable<Rows>): Promise<KeyPlaces> {
  const [exact, alike] = [JSON.stringify(last), spelt(last)];
  const found: number[] = [];
  let count = 0;
  let compared = 0;
  let isInOrder = true;
  let isAtKey = false;
  for await (const { columns, length } of sorted) {
    for (let row = 0; row < length; row++, count++) {
      const key = keyAt(columns, fields, row);
      if (isAtKey && spelt(key) !== alike) {
        found.push(count);
        isAtKey = false;
      }
      isAtKey ||= JSON.stringify(key) === exact;
      if (columns[fields.length].get(row) !== 1 && compared++ !== count) isInOrder = false;
    }
  }
  if (isAtKey) found.push(count);
  return { found, compared: isInOrder ? compared : undefined };
}
