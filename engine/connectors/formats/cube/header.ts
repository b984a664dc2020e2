// A serialised (Cube) file is gzip around a header that describes the fields, and then the rows. Nothing marks its end.
import type { Field, FieldType } from "../../../../shared/fields.ts";
import type { Conventions } from "../../../../shared/flow.ts";
import { isTemporal } from "../../../../shared/fields.ts";
import type { ByteReader } from "./bytes.ts";
import { ByteWriter, Damaged } from "./bytes.ts";

/** The parts that versions of Kettle have added to a field's description. A file does not say which it has. */
export interface Layout {
  trim?: boolean;
  lenientNumbers?: boolean;
  /** It came with the Timestamp type. */
  zone?: boolean;
  collator?: boolean;
}

export const layoutOfVersion = {
  "7": { trim: true, lenientNumbers: true, zone: true, collator: true },
  "5": { trim: true, lenientNumbers: true, zone: true },
  "3": { trim: true },
} satisfies Record<string, Layout>;

/** The bytes of one field may fit two of them, and then the earlier counts. */
export const layouts: Layout[] = [
  layoutOfVersion[7],
  layoutOfVersion[5],
  { trim: true, zone: true },
  layoutOfVersion[3],
  { trim: true, lenientNumbers: true },
  {},
];

/** In the order of their codes. */
const storedTypes = [
  "none",
  "float",
  "text",
  "date",
  "boolean",
  "integer",
  "decimal",
  "object",
  "binary",
  "timestamp",
  "address",
] as const;

export type StoredType = (typeof storedTypes)[number];

const fieldTypeOf = (type: StoredType): FieldType => {
  if (type === "date" || type === "timestamp") return "datetime";
  return type === "none" || type === "object" || type === "address" ? "text" : type;
};

export interface StoredField {
  field: Field;
  type: StoredType;
  /** With lazy conversion, values are the text that was read, spelt as this says. */
  unconverted?: Field;
  /** Rows hold positions in this list, in place of values. */
  index?: unknown[];
}

const MOST_FIELDS = 100_000;
const LONGEST_WORDS = 2 ** 20;
const TIMESTAMP_SCALE = 6;
const storage = { plain: 0, unconverted: 1, indexed: 2 };

/** Reads a value that is not null, as it is stored. */
export function readStored(reader: ByteReader, type: StoredType): unknown {
  if (type === "text" || type === "decimal") return reader.text();
  if (type === "integer" || type === "date") return reader.long();
  if (type === "float") return reader.double();
  if (type === "boolean") return reader.flag();
  if (type === "timestamp") return [reader.long(), reader.int()];
  if (type === "binary" || type === "address") return reader.bytes();
  throw new Damaged("a field with no type has a value");
}

function checked(value: number, least: number, most: number, what: string): number {
  if (value < least || value > most) throw new Damaged(`${value} is no ${what}`);
  return value;
}

function readField(reader: ByteReader, layout: Layout, isInner = false): StoredField {
  const words = () => reader.text(LONGEST_WORDS) || undefined;
  const type = storedTypes[checked(reader.int(), 0, storedTypes.length - 1, "type of field")];
  const stored = checked(reader.int(), 0, isInner ? 0 : storage.indexed, "way to store values");
  const index: unknown[] = [];
  const indexSize = stored === storage.indexed ? reader.int() : 0;
  while (index.length < indexSize) index.push(readStored(reader, type));
  const spelling = stored === storage.unconverted && reader.flag() ? readField(reader, layout, true).field : undefined;

  const name = words() ?? "";
  const length = reader.int();
  const precision = reader.int();
  const [_origin, _comments, mask, decimalSymbol, groupingSymbol, currencySymbol] = Array.from({ length: 6 }, words);
  const trim = layout.trim ? checked(reader.int(), 0, 3, "way to trim") : 0;
  const ignoreCase = reader.flag();
  if (layout.collator) {
    words();
    reader.flag();
    checked(reader.int(), 0, 3, "strength of collation");
  }
  const [_descending, _padded, lenient] = Array.from({ length: 3 }, () => reader.flag());
  words();
  const zone = layout.zone ? reader.text(LONGEST_WORDS) : null;
  if (zone !== null && !/^[\w/+:-]+$/.test(zone)) throw new Damaged("a field has no time zone");
  if (layout.lenientNumbers) reader.flag();

  const fieldType = fieldTypeOf(type);
  const isTime = isTemporal(fieldType);
  const field: Field = {
    name,
    type: fieldType,
    ...(length >= 0 && { length }),
    ...(precision >= 0 && !isTime && { scale: precision }),
    ...(type === "timestamp" && { scale: TIMESTAMP_SCALE }),
    ...(mask && { mask }),
    ...(decimalSymbol && decimalSymbol !== "." && { decimalSymbol }),
    ...(groupingSymbol && groupingSymbol !== "," && { groupingSymbol }),
    ...(currencySymbol && mask?.includes("¤") && { currencySymbol }),
    ...(lenient && (isTime || isInner) && { lenient }),
    ...(ignoreCase && { ignoreCase }),
    ...(isInner && trim > 0 && { ignoreSpaces: true }),
  };
  return {
    field,
    type,
    ...(stored === storage.indexed && { index }),
    ...(stored === storage.unconverted && { unconverted: { ...(spelling ?? field), name, type: "text" } }),
  };
}

export function readHeader(reader: ByteReader, layout: Layout): StoredField[] {
  const count = checked(reader.int(), 0, MOST_FIELDS, "number of fields");
  return Array.from({ length: count }, () => readField(reader, layout));
}

/** Kettle's Date holds milliseconds, and so do the times of imported flows unless their fields say otherwise. */
export function storedTypeOf({ type, scale }: Field, layout: Layout, conventions: Conventions): StoredType {
  if (type !== "datetime" && type !== "instant") return type;
  const isFine = scale === undefined ? conventions.secondFractions !== "milliseconds" : scale > 3;
  return isFine && layout.zone ? "timestamp" : "date";
}

export function headerBytes(fields: Field[], layout: Layout, conventions: Conventions): Buffer {
  const writer = new ByteWriter();
  writer.int(fields.length);
  for (const field of fields) {
    writer.int(storedTypes.indexOf(storedTypeOf(field, layout, conventions)));
    writer.int(storage.plain);
    writer.text(field.name);
    writer.int(field.length ?? -1);
    writer.int(isTemporal(field.type) ? -1 : (field.scale ?? -1));
    const { mask, decimalSymbol = ".", groupingSymbol = ",", currencySymbol } = field;
    // The first two are the step that made the field, and comments.
    for (const text of [undefined, undefined, mask, decimalSymbol, groupingSymbol, currencySymbol]) writer.text(text);
    if (layout.trim) writer.int(0);
    writer.flag(field.ignoreCase ?? false);
    if (layout.collator) {
      writer.text("en-US");
      writer.flag(true);
      writer.int(0);
    }
    // Sorted downwards, padded, and lenient.
    for (const flag of [false, false, field.lenient ?? false]) writer.flag(flag);
    writer.text((field.locale ?? "en-US").replaceAll("-", "_"));
    if (layout.zone) writer.text(field.zone);
    if (layout.lenientNumbers) writer.flag(false);
  }
  return writer.written;
}
