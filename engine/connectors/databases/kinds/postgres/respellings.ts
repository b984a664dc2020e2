import pg from "pg";
import type { FieldType } from "../../../../../shared/fields.ts";
import type { Column } from "../../../../data/column.ts";
import type { TextColumn } from "../../../../data/text-column.ts";
import type { RawCell } from "../../drivers/raw-rows.ts";
import { columnOfCells } from "../../drivers/raw-rows.ts";

/** Makes a column of what the server has spelt in a way of its own. It will be read as `type`. */
export type Respelling = (column: TextColumn, type: FieldType) => Column;

const { builtins } = pg.types;
const [COLON, PLUS, MINUS] = Buffer.from(":+-");

const valueByValue =
  (respell: (text: string) => RawCell): Respelling =>
  ({ strings }, type) =>
    columnOfCells(
      strings.map((text) => text && respell(text)),
      type,
    );

/** For a session that a user's statement has given another encoding. */
export const asValidText = valueByValue((text) => text);

function hasOddOffset({ slices: { bytes, ends } }: TextColumn): boolean {
  for (let row = 0; row < ends.length; row++) {
    const sign = ends[row] - "+00:00:00".length;
    if (sign > 0 && bytes[sign + 3] === COLON && (bytes[sign] === PLUS || bytes[sign] === MINUS)) return true;
  }
  return false;
}

/** Before zones were standard, offsets had seconds, which ISO 8601 cannot spell. */
function withoutOddOffset(text: string): string {
  const [, local, fraction = "", sign, offset] = /^(.{19})(\.\d+)?([+-])(\d\d:\d\d:\d\d)$/.exec(text) ?? [];
  if (!local) return text;
  const shift = Date.parse(`1970-01-01T${offset}Z`) * (sign === "+" ? 1 : -1);
  return `${new Date(Date.parse(`${local.replace(" ", "T")}Z`) - shift).toISOString().slice(0, 19)}${fraction}Z`;
}

/**
 * Money comes as the server's locale writes it: `-$1,234.50`, `(1.234,50 €)`, `¥1,235`. Where three last digits could be
 * decimals or not, it is left to fail as a number.
 */
function plainMoney(text: string): string {
  const [, whole, last] = /(\d(?:.*?\d)??)(?:[.,](\d+))?\D*$/.exec(text) ?? [];
  const isWhole = last === undefined || (last.length === 3 && /[¥￥₩₫]/.test(text));
  if (!whole || (!isWhole && last.length === 3)) return `${text} (cast money to numeric)`;
  const digits = whole.replace(/\D/g, "");
  return `${/[-−(]/.test(text) ? "-" : ""}${digits}${isWhole ? (last ?? "") : `.${last}`}`;
}

export const respellingOf: Record<number, Respelling | undefined> = {
  [builtins.BYTEA]: valueByValue((text) => Buffer.from(text.slice(2), "hex")),
  [builtins.TIMESTAMPTZ]: (column, type) =>
    hasOddOffset(column) ? valueByValue(withoutOddOffset)(column, type) : column,
  [builtins.MONEY]: valueByValue(plainMoney),
};
