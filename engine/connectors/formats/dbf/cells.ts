import type { Field } from "../../../../shared/fields.ts";
import { placePoint } from "../../../data/exact.ts";
import type { TableBuilder } from "../records/raw-table.ts";
import type { Kind } from "../records/record.ts";
import { kindOfType } from "../records/record.ts";

const [SPACE, POINT, COMMA, QUESTION] = Buffer.from(" .,?");
const JULIAN_DAY_OF_1970 = 2_440_588;

export interface Texts {
  decode(bytes: Buffer): string;
  memo(block: number): Buffer;
}

/** Puts the cell that starts at a byte of the table into one of its columns, which is null until then. */
type ReadCell = (table: TableBuilder, column: number, start: number) => void;

export interface CellFormat {
  format: Omit<Field, "name">;
  read: ReadCell;
  /** For a cell that points into the memo file: its block, which must be fetched before `read`, or 0. */
  memoBlock?(row: Buffer, start: number): number;
}

const isPadding = (byte: number) => byte === SPACE || byte === 0;

function withoutPadding(bytes: Buffer, start: number, end: number): number {
  while (end > start && isPadding(bytes[end - 1])) end--;
  return end;
}

const plain = (bytes: Buffer) => bytes.toString("latin1").replaceAll("\0", " ").trim() || null;

/** For values that must be spelt anew. */
function respelt(length: number, format: CellFormat["format"], spell: (bytes: Buffer) => string | null): CellFormat {
  const kind = kindOfType(format.type);
  return {
    format,
    read: (table, column, start) => table.put(column, spell(table.bytes.subarray(start, start + length)), kind),
  };
}

/** Leaves in place, less their padding, the values in ASCII that `fit` as they are. */
function mostlyInPlace(
  length: number,
  other: CellFormat,
  fit: (bytes: Buffer, start: number, end: number) => boolean,
): CellFormat {
  const kind: Kind = kindOfType(other.format.type);
  const keepsIndent = other.format.type === "text";
  const read: ReadCell = (table, column, first) => {
    const { bytes } = table;
    const end = withoutPadding(bytes, first, first + length);
    let start = first;
    let bits = 0;
    while (!keepsIndent && start < end && isPadding(bytes[start])) start++;
    for (let at = start; at < end; at++) bits |= bytes[at];
    if (start === end) return;
    if (bits < 0x80 && fit(bytes, start, end)) table.place(column, start, end, kind);
    else other.read(table, column, first);
  };
  return { format: other.format, read };
}

function isPlainNumber(bytes: Buffer, start: number, end: number): boolean {
  for (let at = start; at < end; at++) if (bytes[at] === COMMA || bytes[at] < SPACE) return false;
  return end - start > 1 || bytes[start] !== POINT;
}

const numberOf = (bytes: Buffer) => plain(bytes)?.replace(",", ".").replace(/^\.$/, "") || null;

const dayOf = (bytes: Buffer) =>
  plain(bytes)
    ?.replace(/^0+$/, "")
    .replace(/^(\d{4})(\d\d)(\d\d)$/, "$1-$2-$3") || null;

function timeOf(bytes: Buffer): string | null {
  const time = new Date((bytes.readInt32LE() - JULIAN_DAY_OF_1970) * 86_400_000 + bytes.readInt32LE(4));
  return plain(bytes) && ((time.toJSON() as string | null)?.slice(0, -1) ?? bytes.toString("hex"));
}

const moneyOf = (bytes: Buffer) => String(bytes.readBigInt64LE()).replace(/\d+/, (digits) => placePoint(digits, 4));

/** How to read a column, by the letter of its type. */
export function cellFormat(
  letter: string,
  length: number,
  scale: number,
  { decode, memo }: Texts,
): CellFormat | undefined {
  if (letter === "C") {
    const textOf = (bytes: Buffer) => decode(bytes.subarray(0, withoutPadding(bytes, 0, length)));
    return mostlyInPlace(length, respelt(length, { type: "text", length }, textOf), () => true);
  }
  if (letter === "N" || letter === "F") {
    const type = scale > 0 || length > 18 ? "decimal" : "integer";
    return mostlyInPlace(length, respelt(length, { type, length, scale }, numberOf), isPlainNumber);
  }
  if (letter === "L") {
    const unknown = respelt(length, { type: "boolean" }, (bytes) => plain(bytes)?.replace("?", "") || null);
    return mostlyInPlace(length, unknown, (bytes, start) => bytes[start] !== QUESTION);
  }
  if (letter === "D") return respelt(length, { type: "date" }, dayOf);
  if (letter === "I" && length === 4) return respelt(4, { type: "integer" }, (bytes) => String(bytes.readInt32LE()));
  if (letter === "B" && length === 8) return respelt(8, { type: "float" }, (bytes) => String(bytes.readDoubleLE()));
  if (letter === "Y" && length === 8) return respelt(8, { type: "decimal", scale: 4 }, moneyOf);
  if (letter === "T" && length === 8) return respelt(8, { type: "datetime" }, timeOf);
  if (letter !== "M") return undefined;
  const blockOf = (bytes: Buffer) => (plain(bytes) ? (length === 4 ? bytes.readUInt32LE() : Number(plain(bytes))) : 0);
  return {
    ...respelt(length, { type: "text" }, (bytes) => (blockOf(bytes) ? decode(memo(blockOf(bytes))) : null)),
    memoBlock: (row, start) => blockOf(row.subarray(start, start + length)),
  };
}
