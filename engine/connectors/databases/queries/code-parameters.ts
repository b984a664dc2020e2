import type { Field } from "../../../../shared/fields.ts";
import { isCode } from "../../../data/codes.ts";

const NAME = String.raw`(?:"[^"]+"|\x60[^\x60]+\x60|\[[^\]]+\]|[\p{L}_][\p{L}\d_$]*)`;
const COLUMN = String.raw`(?:[(,]|\b(?:WHERE|AND|OR|ON|SET|NOT|WHEN)\b)\s*(?:${NAME}\.)*${NAME}`;
const AFTER_COLUMN = new RegExp(
  String.raw`${COLUMN}\s*(?:=|<>|!=|\b(?:NOT\s+)?(?:LIKE|IN\s*\((?:[^()]*,)?))\s*$`,
  "iu",
);
const INSERTED = /\b(?:INSERT|REPLACE)\b[^;]*\bVALUES\s*(?:\([^()]*\)\s*,\s*)*\((?:(?:[^()]|\([^()]*\))*,)?\s*$/i;
const CALCULATED = /^\s*(?:[+*%^]|-(?!-)|\/(?!\*)|::)/;

/**
 * For each of `fields`, which fill the ? between `parts` in turn, whether it is sent as its written digits. That is so for a
 * detected decimal that is only matched with a column or put into one: a column of numbers reads `'1.10'` as the number, and
 * a column of text keeps it apart from `1.1`.
 */
export function sentAsCodes(parts: string[], fields: Field[]): boolean[] {
  const meetsColumn = (place: number) => {
    const before = parts.slice(0, place + 1).join("?");
    return (AFTER_COLUMN.test(before) || INSERTED.test(before)) && !CALCULATED.test(parts[place + 1]);
  };
  const places = [...parts.keys()].slice(0, -1);
  return fields.map(
    (field, at) => isCode(field) && places.every((each) => each % fields.length !== at || meetsColumn(each)),
  );
}
