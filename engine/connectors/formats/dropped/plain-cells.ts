// A returned workbook has too few rows to show how its sender spells numbers and dates. So it holds them in a form that has one meaning.
import type { Field } from "../../../../shared/fields.ts";
import { isNumeric } from "../../../../shared/fields.ts";
import { defaultConventions } from "../../../../shared/flow.ts";
import { toJson } from "../../../data/json.ts";
import type { Cell } from "../excel/sheet-content.ts";
import { tableOf } from "../records/raw-table.ts";
import { Kind } from "../records/record.ts";
import type { RecordField } from "../records/settings.ts";
import { recordConverter } from "../records/typed-records.ts";

/** A number is a number's cell if that holds all its digits. */
export function cellOf(text: string | null, kind: number): Cell {
  if (text === null) return null;
  if (kind === Kind.number && text.length <= 15 && String(Number(text)) === text) return Number(text);
  return kind === Kind.time ? text.replace(/T00:00:00$/, "").replace("T", " ") : text;
}

/** The type that keeps all that a cell says, and adds nothing, such as a zone. */
function typeAsWritten({ type, mask = "" }: Partial<Field>): Field["type"] {
  if (isNumeric(type!)) return "decimal";
  return /[XxZz]/.test(mask.replaceAll(/'[^']*'/g, "")) ? "instant" : "datetime";
}

/** Makes the cells of a column that has this spelling. A value that it does not read stays as it was written. */
export function plainCells(spelling: Partial<RecordField> | undefined): typeof cellOf {
  if (!spelling?.type || !(isNumeric(spelling.type) || spelling.mask)) return cellOf;
  const field = { ...spelling, name: "cell", type: typeAsWritten(spelling) };
  const convert = recordConverter({ fields: [field], masksDetected: true }, defaultConventions);
  return (text, kind) => {
    let isRead = true;
    const table = tableOf([{ number: 1, cells: [text], kinds: [kind as Kind] }], 1);
    const [made] = convert.read(table).typed(() => void (isRead = false));
    const value = (typeof made === "function" ? made() : made).get(0);
    if (!isRead || value === null) return cellOf(text, kind);
    const plain = String(toJson(value, field));
    if (field.type === "instant") return plain;
    if (field.type === "datetime") return cellOf(plain, Kind.time);
    const cell = cellOf(plain, Kind.number);
    // As text, a long number has a point, which a field's own symbols would misread.
    return typeof cell === "string" && spelling.decimalSymbol === "," ? cellOf(text, kind) : cell;
  };
}
