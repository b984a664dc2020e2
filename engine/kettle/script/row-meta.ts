import type { Field, FieldType } from "../../../shared/fields.ts";
import { findField } from "../../../shared/fields.ts";
import type { ScriptValues } from "../../compute/script/values.ts";
import { arrayList } from "./java-collections.ts";

const kettleTypes: Record<FieldType, [name: string, code: number]> = {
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
