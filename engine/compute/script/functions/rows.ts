import type { Field, FieldType } from "../../../../shared/fields.ts";
import { findField } from "../../../../shared/fields.ts";
import { ValueError } from "../../../base/errors.ts";
import type { Kit } from "../built-in.ts";
import { builtIn, chosen, SKIP_ROW } from "../built-in.ts";
import { arrayList } from "../java-collections.ts";
import { optionalText } from "../optional-text.ts";
import type { ScriptValues } from "../values.ts";

export const kettleTypes: Record<FieldType, [name: string, code: number]> = {
  float: ["Number", 1],
  text: ["String", 2],
  date: ["Date", 3],
  datetime: ["Date", 3],
  instant: ["Date", 3],
  boolean: ["Boolean", 4],
  integer: ["Integer", 5],
  decimal: ["BigNumber", 6],
  binary: ["Binary", 8],
};

export function describeField({ name, type, length, scale, mask }: Field) {
  const [typeName, code] = kettleTypes[type];
  return {
    getName: () => name,
    getType: () => code,
    getTypeDesc: () => typeName,
    getLength: () => length ?? -1,
    getPrecision: () => scale ?? -1,
    getConversionMask: () => mask ?? null,
    isString: () => code === 2,
    isNumber: () => code === 1,
    isDate: () => code === 3,
    isBoolean: () => code === 4,
    isInteger: () => code === 5,
    isBigNumber: () => code === 6,
    isNumeric: () => code === 1 || code === 5 || code === 6,
  };
}

export function describeFields(fields: Field[], values: ScriptValues) {
  const reader = (field: Field, type: FieldType) => (given: unknown) =>
    values.toScript(values.convert(values.receiver(field)(given), field.type, type, field), type);
  const each = fields.map((field) => ({
    ...describeField(field),
    isNull: (given: unknown) => (given ?? "") === "",
    getString: reader(field, "text"),
    getInteger: reader(field, "integer"),
    getNumber: reader(field, "float"),
    getBoolean: reader(field, "boolean"),
    getDate: reader(field, "datetime"),
  }));
  const ofRow =
    (method: "isNull" | "getString" | "getInteger" | "getNumber" | "getBoolean" | "getDate") =>
    (row: unknown[], which: unknown, otherwise: unknown = null) => {
      const index = typeof which === "number" ? which : findField(fields, String(which));
      return index < 0 ? otherwise : each[index][method](row[index]);
    };
  return {
    size: () => fields.length,
    getFieldNames: () => fields.map(({ name }) => name),
    getValueMeta: (index: number) => each[index] ?? null,
    getValueMetaList: () => arrayList(each),
    indexOfValue: (name: unknown) => findField(fields, String(name)),
    searchValueMeta: (name: unknown) => each[findField(fields, String(name))] ?? null,
    isNull: ofRow("isNull"),
    getString: ofRow("getString"),
    getInteger: ofRow("getInteger"),
    getNumber: ofRow("getNumber"),
    getBoolean: ofRow("getBoolean"),
    getDate: ofRow("getDate"),
  };
}

const descriptions = new WeakMap<Field[], object>();

function describedOnce(fields: Field[], { values }: Kit): object {
  if (!descriptions.has(fields)) descriptions.set(fields, describeFields(fields, values));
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
