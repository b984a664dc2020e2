// Rows that have an id are never equal by chance.
import { findField } from "../../../../shared/fields.ts";
import type { Position } from "../../../sdk/position.ts";
import type { RecordConverter } from "../records/typed-records.ts";
import type { SoundTable } from "./inspect-file.ts";
import { rowsOf } from "./ledger.ts";
import { keysIn, replacingKey } from "./older-files.ts";
import type { DropField } from "./settings.ts";

const ID = /(^| )(id|uuid|guid|no|nr|number|ref|reference)$/;

/** Two orders may well have the same item, or the same first line. */
const RECURRING = /^(item|product|article|part|sku|line|row) /;

function isNamedAsId({ name }: DropField): boolean {
  const words = name
    .replaceAll(/(?<=\p{Ll})(?=\p{Lu})|[\s_.-]+/gu, " ")
    .trim()
    .toLowerCase();
  return ID.test(words) && !RECURRING.test(words);
}

/** The places of the fields of each target's key, and of each field that is named as an id. */
export function possibleIds(fields: DropField[], targets: Position["targets"] = []): number[][] {
  const keys = targets.map((target) => (replacingKey(target) ?? []).map((name) => findField(fields, name)));
  const named = fields.flatMap((field, at) => (isNamedAsId(field) ? [[at]] : []));
  return [...keys.filter((key) => key.length > 0 && !key.includes(-1)), ...named];
}

/** Whether one of the `ids` has another value in nearly every row. A few rows may be faulty. */
export async function hasId(tables: SoundTable[], ids: number[][], converter: (table: SoundTable) => RecordConverter) {
  for (const id of ids) if ((await keysIn(tables, id, converter)).size >= 0.8 * rowsOf(tables)) return true;
  return false;
}
