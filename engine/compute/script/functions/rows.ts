import type { Field } from "../../../../shared/fields.ts";
import { findField } from "../../../../shared/fields.ts";
import { ValueError } from "../../../base/errors.ts";
import type { Kit } from "../built-in.ts";
import { builtIn, chosen, SKIP_ROW } from "../built-in.ts";
import { optionalText } from "../optional-text.ts";

const descriptions = new WeakMap<Field[], object>();

function describedOnce(fields: Field[], { values, library }: Kit): object {
  if (!descriptions.has(fields)) descriptions.set(fields, library.describeFields(fields, values));
  return descriptions.get(fields)!;
}

function positionIn(fields: Field[], name: string): number {
  const index = findField(fields, name);
  if (index < 0)
    throw new Error(`There is no field "${name}" (the fields are: ${fields.map((field) => field.name).join(", ")})`);
  return index;
}

const rowCopy = (kit: Kit, size: number) =>
  Array.from({ length: Math.max(size, kit.input.length) }, (_, index) =>
    index < kit.input.length ? kit.valueAt(index) : null,
  );

export const rowFunctions = [
  builtIn(
    "field(name)",
    "The value of an incoming field whose name is no variable's, or is worked out.",
    'field("unit price")',
    (kit, name) => kit.valueAt(positionIn(kit.input, String(name))),
    "wholeRow",
  ),
  builtIn(
    "skipRow()",
    "Ends the script for this row, and leaves the row out.",
    "if (quantity == 0) skipRow();",
    (kit) => kit.endRow(SKIP_ROW),
    "takesNull",
  ),
  builtIn(
    "rejectRow(reason, field?)",
    "Ends the script for this row, and makes it a failing row.",
    'if (price < 0) rejectRow("is negative", "price");',
    (kit, reason, field) =>
      kit.endRow(
        new ValueError({
          reason: optionalText(reason) ?? "was rejected by the script",
          code: "REJECTED",
          field: optionalText(field),
        }),
      ),
    "takesNull",
  ),
  builtIn(
    "addRow(values?)",
    "Adds a copy of the incoming row ahead of this one, with the given fields set.",
    'for (const tag of tags.split(",")) addRow({ tag });',
    (kit, given) => {
      const row = rowCopy(kit, kit.output.length);
      for (const [name, value] of Object.entries(given ?? {})) row[positionIn(kit.output, name)] = value;
      kit.addRow(row);
    },
    "wholeRow",
    "takesNull",
  ),
  builtIn(
    "createRowCopy(size)",
    "The incoming row as an array, with nulls up to that size.",
    "var copy = createRowCopy(getOutputRowMeta().size());",
    (kit, size) => rowCopy(kit, Number(size)),
    "wholeRow",
  ),
  builtIn(
    "putRow(array)",
    "Adds a row ahead of this one.",
    "putRow(copy);",
    (kit, row) => kit.addRow(row as unknown[]),
    "wholeRow",
  ),
  builtIn(
    "getInputRowMeta()",
    "Describes the incoming fields: size(), indexOfValue(name), getValueMeta(index).",
    "getInputRowMeta().getValueMeta(0).getName()",
    (kit) => describedOnce(kit.input, kit),
    "takesNull",
  ),
  builtIn(
    "getOutputRowMeta()",
    "Describes the outgoing fields.",
    "getOutputRowMeta().size()",
    (kit) => describedOnce(kit.output, kit),
    "takesNull",
  ),
  builtIn(
    "getProcessCount(kind)",
    "The rows read (r), written (w) or rejected (e) so far.",
    'getProcessCount("r") → 1',
    (kit, kind) => {
      const { read, written, rejected } = kit.counts();
      return chosen({ r: read, w: written, e: rejected, i: 0, o: 0, u: 0 }, kind);
    },
    "ordered",
  ),
];
