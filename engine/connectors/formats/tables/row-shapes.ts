import { looksLikeNumber } from "../detection/detect-number.ts";
import type { Cells } from "./sample-row.ts";
import { isFilled } from "./sample-row.ts";

/** A column is usual if this share of the rows fill it. */
const USUAL_SHARE = 0.9;
/** So many rows show how a column's values are formed. */
const FORMED_ROWS = 200;
const FORMED_COLUMNS = 8;
/** Fewer rows than this show little of what a row may lack. */
const FEWEST_ROWS = 3;
const MANY_ROWS = 10;

/** `a9` for `R001`, and `a` for `Ann Lee`. */
const formOf = (text: string) =>
  /^\d+$/.test(text)
    ? "9"
    : text
        .trim()
        .replace(/\p{L}+(?:[ .'’-]+\p{L}+)*/gu, "a")
        .replace(/\d+/g, "9");

export const wordsIn = (text: string) => (/\s/.test(text) ? text.trim().split(/\s+/).length : 1);

const isCodeForm = (form: string) => form.includes("9") && !form.includes(" ");

/** Whether a value is a code, a number or a date. */
export const isCode = (cell: Cells[number]) => isFilled(cell) && /\d/.test(cell) && isCodeForm(formOf(cell));

/** Which columns a table's rows fill and what their values look like, by which a footer stands out whatever its words. */
export class RowShapes {
  #rows = 0;
  readonly #filled: number[] = [];
  readonly #forms: Set<string>[] = [];
  readonly #mostWords: number[] = [];
  /** The fewest cells that a row of data has filled. */
  #fewest = Infinity;

  add(cells: Cells): void {
    let count = 0;
    for (const cell of cells) if (cell) count++;
    this.#fewest = Math.min(this.#fewest, count);
    // It may be the heading of a group.
    if (count < 2) return;
    for (let column = 0; column < cells.length; column++) {
      const cell = cells[column];
      if (!cell) continue;
      this.#filled[column] = (this.#filled[column] ?? 0) + 1;
      if (this.#rows >= FORMED_ROWS || column >= FORMED_COLUMNS) continue;
      (this.#forms[column] ??= new Set()).add(formOf(cell));
      this.#mostWords[column] = Math.max(this.#mostWords[column] ?? 0, wordsIn(cell));
    }
    this.#rows++;
  }

  #isUsual(column: number): boolean {
    return this.#filled[column] >= this.#rows * USUAL_SHARE;
  }

  /** How many of the usual columns a row leaves empty. */
  gaps(cells: Cells): number {
    let gaps = 0;
    for (let column = 0; column < this.#filled.length; column++) if (!cells[column] && this.#isUsual(column)) gaps++;
    return gaps;
  }

  lacksFirst(cells: Cells): boolean {
    return !isFilled(cells[0]) && this.#isUsual(0);
  }

  hasOneForm(column: number): boolean {
    return this.#forms[column]?.size === 1;
  }

  /** Whether a row starts with words in a column of codes, numbers or dates. */
  startsOutOfPlace(cells: Cells): boolean {
    const column = cells.findIndex(isFilled);
    const forms = this.#forms[column];
    return !!forms && /\p{L}{3}/u.test(cells[column]!) && !this.startsAsData(cells) && [...forms].every(isCodeForm);
  }

  /** Whether a row starts with a code, number or date like those above it. */
  startsWithCode(cells: Cells): boolean {
    return this.startsAsData(cells) && isCode(cells.find(isFilled));
  }

  startsAsData(cells: Cells): boolean {
    return this.hasHad(cells, cells.findIndex(isFilled));
  }

  /** Whether a column has had values of the form that this row has there. */
  hasHad(cells: Cells, column: number): boolean {
    return this.#forms[column]?.has(formOf(cells[column]!)) ?? false;
  }

  /** Whether a row that lacks some usual values is too unlike the data to pass for it at the end of a table. */
  standsOut(cells: Cells): boolean {
    if (this.startsOutOfPlace(cells)) return this.#rows > 1;
    if (this.#rows < FEWEST_ROWS || this.startsWithCode(cells)) return false;
    const filled = cells.filter(isFilled);
    const gaps = this.gaps(cells);
    if (gaps < filled.length) return false;
    const isEmptiest = filled.length < this.#fewest;
    if (isEmptiest && gaps > 1 && this.lacksFirst(cells)) return true;
    const isLonger = wordsIn(filled[0]) > Math.max(2, this.#mostWords[cells.findIndex(isFilled)] ?? 0);
    if (!this.startsAsData(cells) || isLonger) return gaps > 1 || isEmptiest;
    return (
      this.#rows >= MANY_ROWS && isEmptiest && gaps > 1 && filled.slice(1).every((cell) => looksLikeNumber(cell.trim()))
    );
  }
}
