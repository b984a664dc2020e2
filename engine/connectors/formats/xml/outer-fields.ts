import type { RawRecord } from "../records/record.ts";
import { Malformed } from "../records/record.ts";
import type { OuterPath } from "./xml-paths.ts";
import type { Surroundings } from "./xml-rows.ts";
import type { TreeNode } from "./xml-tree.ts";
import { ancestorOf } from "./xml-tree.ts";

/** Values of rows that wait for a value further on. */
const MOST_WAITING = 20_000_000;

export interface OuterField extends OuterPath {
  index: number;
  /** Its value, from the ancestor that its path starts at. */
  read(anchor: TreeNode): string | undefined;
}

/** A field's value for all the rows within one ancestor. */
interface Shared {
  value: string | undefined;
  isKnown: boolean;
}

/**
 * Gives rows the values that lie beside them or their ancestors, while the rows are streamed. Each is read for the first
 * row under its ancestor, and again at that ancestor's end. Rows wait only for a value that had not come by then.
 */
export class OuterFields implements Surroundings {
  readonly #fields: OuterField[];
  readonly #rowDepth: number;
  readonly #waitsForAll: boolean;
  readonly #shared: (Shared | undefined)[] = [];
  readonly #waiting: { record: RawRecord; shared: Shared[] }[] = [];

  /** With `waitsForAll`, a value is not known before its ancestor ends, as more of it may follow. */
  constructor(fields: OuterField[], rowDepth: number, waitsForAll: boolean) {
    this.#fields = fields;
    this.#rowDepth = rowDepth;
    this.#waitsForAll = waitsForAll;
  }

  wants(depth: number, name: string): boolean {
    return this.#fields.some(({ anchorDepth, names }) => names[depth - anchorDepth - 1] === name);
  }

  closed(ancestor: TreeNode, depth: number): void {
    for (const [at, field] of this.#fields.entries()) {
      const shared = this.#shared[at];
      if (!shared || field.anchorDepth !== depth) continue;
      shared.value = field.read(ancestor);
      shared.isKnown = true;
      this.#shared[at] = undefined;
    }
  }

  add(record: RawRecord, row: TreeNode): void {
    const shared = this.#fields.map((field, at) => (this.#shared[at] ??= this.#firstLook(field, row)));
    if (this.#waiting.push({ record, shared }) * record.cells.length <= MOST_WAITING) return;
    const message = `over ${MOST_WAITING / 1e6} million values would wait for a field that comes after their rows. Read that field in another step`;
    throw new Malformed("XML", message, row.line);
  }

  /** The rows that are complete, in their order. */
  take(): RawRecord[] {
    const first = this.#waiting.findIndex(({ shared }) => shared.some(({ isKnown }) => !isKnown));
    return this.#waiting.splice(0, first < 0 ? Infinity : first).map(({ record, shared }) => {
      for (let at = 0; at < shared.length; at++) record.cells[this.#fields[at].index] = shared[at].value;
      return record;
    });
  }

  #firstLook(field: OuterField, row: TreeNode): Shared {
    const value = this.#waitsForAll ? undefined : field.read(ancestorOf(row, this.#rowDepth - field.anchorDepth)!);
    return { value, isKnown: Boolean(value?.trim()) };
  }
}
