import fc from "fast-check";
import type { JsonValue } from "../../shared/fields.ts";
import type { ExampleTable } from "../sdk/step.ts";

const orNull = (...values: JsonValue[]) => fc.constantFrom(...values, null);

const row = fc.tuple(
  fc.oneof(
    orNull("a", "a", "A", "", "é", "a long key that others start with"),
    fc.nat(40).map((number) => `a long key that others start with ${number}`),
  ),
  fc.oneof(orNull(1, 1, -1, "9007199254740993", "9007199254740992"), fc.integer({ min: -300, max: 300 })),
  orNull("0.1", "0.2", "-7", "1", "0.000001", "99999999999999.9", "123456789012.000000000001"),
  orNull(0.1, 1e16, -1e16, 3, 0.7),
);

/** Tables whose keys repeat, with nulls, wide values and floats whose sum depends on their order. `id` counts rows. */
export const awkwardTables = (mostRows: number): fc.Arbitrary<ExampleTable> =>
  fc.array(row, { maxLength: mostRows, size: "max" }).map((rows) => ({
    fields: { id: "integer", word: "text", whole: "integer", exact: "decimal", rough: "float" },
    rows: rows.map((values, index) => [index, ...values]),
  }));
