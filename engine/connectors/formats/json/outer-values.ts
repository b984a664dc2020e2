import { withFixes } from "../../../base/errors.ts";
import { TextColumn } from "../../../data/text-column.ts";
import { onlyRowsFix } from "../records/outside-rows.ts";
import type { RawTable } from "../records/raw-table.ts";
import type { RawRecord } from "../records/record.ts";
import { Kind, Malformed } from "../records/record.ts";
import type { Cursor } from "./cursor.ts";
import { keyTree, picker, putJson, strayKeys } from "./json-fields.ts";
import type { KeyTree } from "./json-fields.ts";
import type { PathStep } from "./json-path.ts";
import { pathOfKeys, select } from "./json-path.ts";
import type { Beside } from "./parse-json.ts";
import { refuseRepeat, repeatInField } from "./repeated-keys.ts";
import type { Json } from "./value.ts";
import { JsonNumber } from "./value.ts";

/** A field that reads a part of the document beside the list of rows. */
export interface OuterField {
  isJson?: boolean;
  index: number;
  steps: PathStep[];
  /** The keys that lead to that part. */
  keys: string[];
  pick(part: Json): Json | undefined;
}

/** Undefined unless the path leaves the keys that lead to the rows by another plain key. */
export function outerField(index: number, steps: PathStep[], rowKeys: string[]): OuterField | undefined {
  const at = rowKeys.findIndex((key, depth) => steps[depth]?.key !== key || steps[depth].deep);
  if (steps[at]?.key === undefined || steps[at].deep) return undefined;
  return { index, steps, keys: [...rowKeys.slice(0, at), steps[at].key], pick: picker(steps.slice(at + 1)) };
}

const isNothing = (value: Json): boolean =>
  value instanceof Map || Array.isArray(value)
    ? [...value.values()].every(isNothing)
    : !(value instanceof JsonNumber ? Number(value.text) : value);

export const oneRowFix = { label: "Read each document as one row", settings: { rows: "$" } };

/** The outer values of one document. */
interface Document extends RawRecord {
  /** The fields whose parts have not come yet. */
  awaited: Set<OuterField>;
  hasRows: boolean;
  hasValues: boolean;
  /** A field has found a value, or an object that lacks its last key. */
  hasPlace: boolean;
}

/** Gives rows the values that lie beside their list. Rows wait only for the values that come after it. */
export class OuterValues implements Beside {
  readonly #fields: OuterField[];
  readonly #seen: boolean[];
  readonly #refusesRepeats: boolean;
  readonly #detectedRows: string | undefined;
  readonly #known: KeyTree;
  #current: Document;
  /** Adds a row to a document that has a place for a field's value, and no row to carry it. */
  addLoneRow: ((cursor: Cursor) => void) | undefined;
  /** The documents of the rows that have not been filled, with the number of those rows in each. */
  readonly #runs: { document: Document; rows: number }[] = [];
  #unfilled = 0;

  /** It marks in `seen` the fields that it meets. With `detectedRows`, it refuses a value that no row would carry. */
  constructor(fields: OuterField[], seen: boolean[], refusesRepeats: boolean, detectedRows?: string) {
    this.#refusesRepeats = refusesRepeats;
    this.#fields = fields;
    this.#seen = seen;
    this.#detectedRows = detectedRows;
    this.#known = keyTree(fields);
    this.#current = this.#newDocument();
  }

  wants(keys: string[]): boolean {
    return this.#detectedRows !== undefined || this.#fieldsAt(keys).length > 0;
  }

  entered(keys: string[]): void {
    this.#current.hasPlace ||= this.#fields.some(
      ({ steps }) =>
        steps.length === keys.length + 1 &&
        keys.every((key, at) => steps[at].key === key) &&
        steps.at(-1)!.key !== undefined,
    );
  }

  found(keys: string[], value: Json, line: number): void {
    for (const field of this.#fieldsAt(keys)) {
      const cell = field.pick(value);
      this.#seen[field.index] ||= cell !== undefined;
      if (this.addLoneRow) this.#current.hasPlace ||= select(value, field.steps.slice(keys.length), true).length > 0;
      const earlier = this.#current.cells[field.index];
      putJson(this.#current, field.index, cell, field.isJson);
      if (this.#refusesRepeats) {
        const isChanged = earlier !== undefined && earlier !== this.#current.cells[field.index];
        refuseRepeat(isChanged ? keys.at(-1) : repeatInField(value, field.steps.slice(keys.length)), line);
      }
      this.#current.awaited.delete(field);
    }
    const rows = this.#detectedRows;
    if (rows === undefined) return;
    this.#current.hasValues ||= !isNothing(value);
    const whole = keys.reduceRight((inner: Json, key) => new Map([[key, inner]]), value);
    const stray = strayKeys(whole, this.#known, true);
    if (!stray) return;
    const message = `$${pathOfKeys(stray)} lies outside the rows at ${rows} and the detected fields. Set Rows, or list the fields`;
    throw withFixes(new Malformed("JSON", message, line), [onlyRowsFix(rows)]);
  }

  ended(cursor: Cursor): void {
    if (this.#current.hasPlace && !this.#current.hasRows) this.addLoneRow?.(cursor);
    const { hasRows, hasValues, awaited } = this.#current;
    const rows = this.#detectedRows;
    if (rows !== undefined && hasValues && !hasRows) {
      const message = `it has values, but no row at ${rows} to carry them. Set Rows to that path, or to $ for one row`;
      throw withFixes(new Malformed("JSON", message), [onlyRowsFix(rows), oneRowFix]);
    }
    awaited.clear();
    this.#current = this.#newDocument();
  }

  /** Tells of rows of the document in hand. */
  addRows(count: number): void {
    const document = this.#current;
    document.hasRows = true;
    if (this.#fields.length === 0 || count === 0) return;
    this.#unfilled += count;
    const last = this.#runs.at(-1);
    if (last?.document === document) last.rows += count;
    else this.#runs.push({ document, rows: count });
  }

  /** Whether the values of so many of the next rows are known. Only those of the last document may not be. */
  knows(rows: number): boolean {
    const last = this.#runs.at(-1);
    return !last?.document.awaited.size || rows <= this.#unfilled - last.rows;
  }

  /** Completes the next rows. */
  fillTable(table: RawTable): RawTable {
    if (this.#fields.length === 0) return table;
    const { documents, places } = this.#take(table.numbers.length);
    for (const { index } of this.#fields) {
      table.cells[index] = TextColumn.fromStrings(documents.map(({ cells }) => cells[index] ?? null)).take(places);
      table.kinds[index].set(places.map((place) => documents[place].kinds[index] ?? Kind.text));
    }
    return table;
  }

  fillRecords(records: RawRecord[]): RawRecord[] {
    if (this.#fields.length === 0) return records;
    const { documents, places } = this.#take(records.length);
    for (const [row, { cells, kinds }] of records.entries()) {
      for (const { index } of this.#fields) {
        cells[index] = documents[places[row]].cells[index];
        kinds[index] = documents[places[row]].kinds[index];
      }
    }
    return records;
  }

  /** The documents of the next rows, and each row's place among them. */
  #take(count: number): { documents: Document[]; places: Int32Array } {
    const documents: Document[] = [];
    const places = new Int32Array(count);
    this.#unfilled -= count;
    let finished = 0;
    for (let row = 0; row < count;) {
      const run = this.#runs[finished];
      const taken = Math.min(run.rows, count - row);
      places.fill(documents.push(run.document) - 1, row, row + taken);
      row += taken;
      run.rows -= taken;
      if (run.rows === 0) finished++;
    }
    this.#runs.splice(0, finished);
    return { documents, places };
  }

  #fieldsAt(keys: string[]): OuterField[] {
    return this.#fields.filter((field) => field.keys.length === keys.length && field.keys.at(-1) === keys.at(-1));
  }

  #newDocument(): Document {
    return {
      number: 1,
      cells: [],
      kinds: [],
      awaited: new Set(this.#fields),
      hasRows: false,
      hasValues: false,
      hasPlace: false,
    };
  }
}
