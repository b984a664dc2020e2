import type { Field } from "../../../../shared/fields.ts";
import { isTemporal } from "../../../../shared/fields.ts";
import type { Conventions } from "../../../../shared/flow.ts";
import type { Batch } from "../../../data/batch.ts";
import type { Converter } from "../../../data/convert.ts";
import { converter } from "../../../data/convert.ts";
import type { Reject } from "../../../data/value.ts";
import type { TableColumn, TableDescription } from "../connections/catalog.ts";
import { columnNamed } from "../connections/catalog.ts";
import { fieldOfColumn } from "../connections/database.ts";
import { asInKettle } from "../values/kettle-types.ts";
import type { PlannedKey } from "./key-settings.ts";

/** The masks with no time of day that Kettle's dialogs offer. It knows no others for such. */
const DAY_MASK = /^(yyyy([/-]?)MM\2dd|MM([/-])dd\3(yy|yyyy)|dd([/-])MM\5yyyy)$/;

/** The type to convert a key to, where comparing it as it is would give another answer. */
function typeFor(field: Field, target: TableColumn, isFirst: boolean): Field["type"] {
  const { type, mask = "", decimalSymbol, scale = 0 } = field;
  if (target.untyped || target.content || target.detail?.year) return type;
  if (isTemporal(type) && isTemporal(target.type)) return isFirst && scale <= 3 && DAY_MASK.test(mask) ? "date" : type;
  // Text with no spelling of its own is read as a database reads it.
  if (type === "text" && !mask && !decimalSymbol) return type;
  return asInKettle(fieldOfColumn(target.name, target), {}).type;
}

/** Keys that are first converted to their columns' types, by their own masks. `append` adds those values to a batch. */
export function convertedKeys(planned: PlannedKey[], table: TableDescription, width: number, conventions: Conventions) {
  const added: { index: number; convert: Converter }[] = [];
  const keys = planned.map((key): PlannedKey => {
    if (key.comparison === "like") return key;
    const operands = key.operands.map(({ index, field }, at) => {
      const type = typeFor(field, columnNamed(table, key.column), at === 0);
      if (type === field.type) return { index, field };
      added.push({ index, convert: converter(field, { ...field, type }, conventions) });
      return { index: width + added.length - 1, field: { name: field.name, type } };
    });
    return { ...key, operands };
  });
  const append = (batch: Batch, reject: Reject) =>
    batch.append(added.map(({ index, convert }) => convert(batch.column(index), reject)));
  return { keys, append };
}
