import type { TableBuilder } from "../records/raw-table.ts";
import { Kind } from "../records/record.ts";
import type { Cursor, Spelt } from "./cursor.ts";
import { ARRAY, OBJECT, QUOTE, Spelling, speltOf } from "./cursor.ts";
import { hasHalfCharacter, hasValidEscapes, unescapeText } from "./escapes.ts";
import { RowTemplate } from "./row-template.ts";
import { stringify } from "./value.ts";

/** A key of a row that fields read, or the row itself. */
interface Member {
  /** In quotes and with its colon, as most files spell it. */
  spelt: Spelt;
  /** The field that is this key's value, or else those that lie within it. */
  fields: number[];
  inner: Map<string, Member> | undefined;
  /** The keys that came first within it and next after it the last time, as they likely will again. */
  first: Member | undefined;
  next: Member | undefined;
  /** The last row that had this key. */
  row: number;
}

const memberOf = (key: string): Member => ({
  spelt: speltOf(`${JSON.stringify(key)}:`.padEnd(4)),
  fields: [],
  inner: undefined,
  first: undefined,
  next: undefined,
  row: 0,
});

/** Undefined if a field reads what another does, or a part of it. */
function shapeOf(paths: [field: number, keys: string[]][]): Member | undefined {
  const row = memberOf("");
  for (const [field, keys] of paths) {
    let member = row;
    for (const key of keys) {
      if (member.fields.length > 0 && !member.inner) return undefined;
      member.fields.push(field);
      const inner = (member.inner ??= new Map());
      member = inner.get(key) ?? inner.set(key, memberOf(key)).get(key)!;
    }
    if (member.fields.push(field) > 1) return undefined;
  }
  return row.inner && row;
}

/**
 * Reads rows whose fields are found by keys alone, and leaves their values where they lie, with escapes undone. The reader gives false
 * for a row that needs a closer look, as one with other keys does if `strict`. It marks in `seen` the fields that it meets.
 */
export function plainRowReader(paths: [field: number, keys: string[]][], strict: boolean, seen: boolean[]) {
  const shape = shapeOf(paths);
  const template = new RowTemplate();
  let row = 0;

  /** The fields of the row in hand whose texts have escapes. */
  const escaped: number[] = [];
  let hasHalf = false;

  function readEscaped(cursor: Cursor, field: number, table: TableBuilder, start: number): void {
    if (!hasValidEscapes(cursor.bytes, start + 1, cursor.at - 1)) cursor.textFrom(start, Spelling.escaped);
    hasHalf ||= hasHalfCharacter(cursor.bytes, start + 1, cursor.at - 1);
    table.place(field, start + 1, cursor.at - 1, Kind.text);
    if (!escaped.includes(field)) escaped.push(field);
  }

  function readValue(cursor: Cursor, field: number, table: TableBuilder, depth: number): void {
    const code = cursor.peek();
    const start = cursor.at;
    seen[field] = true;
    if (code === QUOTE) {
      const spelling = cursor.passText();
      if (spelling !== Spelling.escaped) table.place(field, start + 1, cursor.at - 1, Kind.text);
      else readEscaped(cursor, field, table, start);
    } else if (code === ARRAY || code === OBJECT) table.put(field, stringify(cursor.value(depth)));
    else if (cursor.passNumber()) table.place(field, start, cursor.at, Kind.number);
    else if (cursor.word() === null) table.put(field, null);
    else table.place(field, start, cursor.at, Kind.boolean);
    template.note(field, start, cursor.at);
  }

  function skipValue(cursor: Cursor, depth: number): void {
    cursor.peek();
    const start = cursor.at;
    cursor.skip(depth);
    template.note(-1, start, cursor.at);
  }

  function readObject(cursor: Cursor, object: Member, table: TableBuilder, depth: number): boolean {
    if (cursor.peek() !== OBJECT) return false;
    cursor.at++;
    let last: Member | undefined;
    for (let first = true; ; first = false) {
      let member = last ? last.next : object.first;
      if (!member || !cursor.passKey(member.spelt, first)) {
        if (!cursor.next(OBJECT, first)) return true;
        cursor.peek();
        if (!member || !cursor.pass(member.spelt)) member = object.inner!.get(cursor.key());
        if (!member) {
          if (strict) return false;
          skipValue(cursor, depth);
          continue;
        }
        if (last) last.next = member;
        else object.first = member;
      }
      last = member;
      if (member.row === row) return false;
      member.row = row;
      if (member.inner) {
        if (!readObject(cursor, member, table, depth + 1)) return false;
      } else {
        const { repeats } = cursor;
        readValue(cursor, member.fields[0], table, depth);
        if (cursor.repeats > repeats) return false;
      }
    }
  }

  function parseRow(cursor: Cursor, table: TableBuilder): boolean {
    const { at, line } = cursor;
    row++;
    if (escaped.length > 0) escaped.length = 0;
    hasHalf = false;
    if (!readObject(cursor, shape!, table, 1) || hasHalf) return false;
    if (cursor.line === line) template.learn(cursor, at);
    return true;
  }

  function readRow(cursor: Cursor, table: TableBuilder): boolean {
    if (escaped.length > 0) escaped.length = 0;
    if (!template.read(cursor, table, escaped) && !parseRow(cursor, table)) return false;
    // Only now is it sure that the row will not be read again.
    for (let index = 0; index < escaped.length; index++) table.shorten(escaped[index], unescapeText);
    return true;
  }

  return shape && readRow;
}
