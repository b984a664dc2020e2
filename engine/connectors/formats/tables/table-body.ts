import { looksLikeValue, withoutNullWord } from "../detection/detect-type.ts";
import { headingShare, headsValues, namesYears } from "./find-header.ts";
import { isUsualHeading, namesCode } from "../detection/heading-words.ts";
import { looseName } from "../detection/match-columns.ts";
import { NOTE_START } from "./footers.ts";
import { answerFor } from "./known-rows.ts";
import type { Cells, SampleRow } from "./sample-row.ts";
import { filledCells, isAllWords, isFilled, startsWithDigit } from "./sample-row.ts";
import type { TableSettings } from "./table-settings.ts";
import type { Following } from "./totals.ts";
import { Totals } from "./totals.ts";

/** What a row below the header is, where it is not data. `table` is the title or the header of another table. */
export type OddRow = "total" | "likely-total" | "header" | "table" | "note";

/** The table's first rows show what its columns hold, and so many rows below a title are looked at for a header. */
const PROFILED_ROWS = 50;
/** A first look at a table seeks sums among so many rows. */
const STUDIED_FIRST = 200;
export const ROWS_AHEAD = 8;

/** As in `Page 1 of 2` and `Seite 3`. */
const PAGE_NUMBER = /^\W*(page|seite|p[aá]gina|side|sida|strona|страница):? \d+( ?(\/|\p{L}{1,3}) ?\d+)?\W*$/iu;

/** What a report says in place of its rows. */
const NO_ROWS =
  /^\W*(nil return|nothing to report|no (data|records|rows|results|transactions|payments|receipts)\b.*)\W*$/i;

const namesIn = (cells: Cells) => cells.map((cell) => looseName(cell?.replace("\uFEFF", "") ?? ""));

const PHONE = /\b(tel|(tele)?phone|telefon|mobile?|fax)\W*$/i;

/** The fields of the reader, where it has any. */
interface Listed {
  fields?: readonly { name: string; column?: string; type?: string }[];
  detected?: boolean;
}

/** Tells the columns that are listed as text, or headed as ids and phone numbers are. */
function codeColumns(header: Cells | undefined, { fields = [], detected }: Listed): (column: number) => boolean {
  const isListedAsText = (at: number, heading: string) =>
    fields.some(
      ({ name, column = name, type = "text" }, index) =>
        type === "text" && (header ? looseName(column) === namesIn([heading])[0] : index === at),
    );
  const known: boolean[] = [];
  return (column) => {
    const heading = header?.[column] ?? "";
    return (known[column] ??=
      namesCode(heading) || PHONE.test(heading) || (!detected && isListedAsText(column, heading)));
  };
}

/** Tells a table's rows of data from its totals, copies of its header, notes and the tables below it. */
export class TableBody {
  readonly #settings: TableSettings;
  readonly #headings: string[];
  readonly #header: SampleRow | undefined;
  /** The columns that hold numbers or dates. */
  readonly #typed: number[];
  readonly #width: number;
  /** Blank lines are too many to part anything. */
  readonly isSpacedOut: boolean;
  readonly totals: Totals;
  /** Its values are seldom words that head columns, as those in a list of columns are. */
  readonly #lacksHeadingWords: () => boolean;
  #last: OddRow | undefined;
  /** Whether `next` has met a row that is no data. */
  hasOddRows = false;

  /** `first` are the first rows below the header. */
  constructor(header: Cells | undefined, first: readonly SampleRow[], settings: TableSettings & Listed) {
    this.#settings = settings;
    this.totals = new Totals(codeColumns(header, settings), header?.filter(isFilled).length ?? 0);
    this.#headings = namesIn(header ?? []);
    this.#header = header && { number: 0, cells: header, beforeGap: false };
    const top = first.slice(0, PROFILED_ROWS);
    const gaps = top.filter(({ beforeGap }) => beforeGap).length;
    this.isSpacedOut = gaps > 0 && gaps >= top.length - 1 && top.length > 2;
    const end = top.findIndex((row, index) => index > 0 && top[index - 1].beforeGap && isAllWords(row));
    const own = end < 0 || this.isSpacedOut ? top : top.slice(0, end);
    let lacks: boolean | undefined;
    this.#lacksHeadingWords = () => (lacks ??= own.filter((row) => headingShare(row) > 0).length < 2);
    const filledWidth = (cells: Cells) => cells.findLastIndex(isFilled) + 1;
    this.#width = Math.max(filledWidth(header ?? []), filledWidth(own[0]?.cells ?? []));
    this.#typed = [...Array(this.#width).keys()].filter((column) => {
      const { values } = withoutNullWord(own.map(({ cells }) => cells[column] ?? null));
      return values.length > 0 && looksLikeValue(values[0]) && values.filter(looksLikeValue).length * 2 > values.length;
    });
  }

  get typedColumns(): readonly number[] {
    return this.#typed;
  }

  /** Judges the table's next row, which is at `index` among the rows at hand. With `goesOn`, more may follow those. */
  next(atHand: readonly SampleRow[], index: number, afterGap: boolean, goesOn: boolean): OddRow | undefined {
    const rows = atHand.slice(index, index + ROWS_AHEAD);
    if (index === 0 && this.#settings.totals !== "keep") this.totals.study(atHand, goesOn);
    const odd = this.#outsideTable(rows, afterGap, this.#last) ?? this.#lastLines(rows, this.#last);
    const below = rows[0].beforeGap ? undefined : rows.at(1)?.cells;
    const isData = !odd && this.#answerFor(rows[0]) === "data";
    if (isData) this.totals.nextIsData(rows[0].cells);
    const total =
      odd || isData || this.#settings.totals === "keep"
        ? undefined
        : this.totals.next(rows[0], afterGap, below, () => this.#following(rows));
    this.hasOddRows ||= !!(odd ?? total);
    const kind = odd ?? (total && (total === "sure" ? "total" : this.#doubted(rows[0])));
    // The table goes on below the number of a page.
    if (kind !== "note" || !this.#isPageNumber(rows[0])) this.#last = kind;
    return kind;
  }

  /** The same for a row further down, with rows in between that `next` has not seen. */
  later(
    rows: readonly SampleRow[],
    afterGap: boolean,
    above?: () => Iterable<Cells>,
    isLast = false,
  ): OddRow | undefined {
    const isTotal = () => this.#settings.totals !== "keep" && this.totals.later(rows[0], above, isLast);
    return this.#outsideTable(rows, afterGap) ?? (isTotal() ? this.#doubted(rows[0]) : undefined);
  }

  /** The same for the first of a file's last `rows`, by their shape. `above` are the few rows before them. */
  closing(rows: readonly SampleRow[], above: readonly SampleRow[]): OddRow | undefined {
    const { totals } = this;
    const near = () => above.map(({ cells }) => cells);
    const at = above.findLastIndex((row) => totals.later(row, undefined, true, near));
    const since = above.slice(at + 1).map(({ cells }) => cells);
    const last = at < 0 ? undefined : { cells: above[at].cells, since, isWhole: !totals.hasKinds };
    const isFooter = () =>
      this.#settings.totals !== "keep" &&
      (totals.mayBeFooter(rows[0].cells, () => this.#following(rows), last, !!last) ||
        ((rows.length === 1 || !totals.isAmongCancelling(rows[0].cells)) &&
          totals.later(rows[0], undefined, true, near)));
    return this.#lastLines(rows) ?? (isFooter() ? this.#doubted(rows[0]) : undefined);
  }

  #answerFor(row: SampleRow) {
    const { knownRows } = this.#settings;
    return knownRows?.length ? answerFor(knownRows, filledCells(row).join()) : undefined;
  }

  /** What a row is that may be a total. */
  #doubted(row: SampleRow): OddRow | undefined {
    const answer = this.#answerFor(row);
    return answer === "data" ? undefined : (answer ?? "likely-total");
  }

  #following(rows: readonly SampleRow[]): Following {
    const header = rows.findIndex((row) => this.#isHeaderAgain(row));
    const own = rows.slice(1, header < 0 ? undefined : header);
    return { rows: own.map(({ cells }) => cells), areLast: header >= 0 || rows.length < ROWS_AHEAD };
  }

  /** Whether a row that no gap sets apart needs the rows after it to be judged. */
  mayBeHeader(row: SampleRow): boolean {
    return this.#wordsAmongValues(row).length > 0;
  }

  #isHeaderAgain({ cells }: SampleRow): boolean {
    const headings = this.#headings;
    const first = headings.findIndex(Boolean);
    if (first < 0 || (startsWithDigit(cells[first]) && !startsWithDigit(headings[first]))) return false;
    if (namesIn([cells[first]])[0] !== headings[first]) return false;
    // A lone word may well be a value of its column.
    if (headings.filter(Boolean).length < 2 && this.#typed.length === 0) return false;
    const names = namesIn(cells);
    return [...headings, ...names].every((_, column) => (names[column] ?? "") === (headings[column] ?? ""));
  }

  #isPageNumber(row: SampleRow): boolean {
    const { shapes } = this.totals;
    if (shapes.gaps(row.cells) === 0) return false;
    const filled = filledCells(row);
    return filled.length === 1 && PAGE_NUMBER.test(filled[0]) && !shapes.startsAsData(row.cells);
  }

  #wordsAmongValues({ cells }: SampleRow): string[] {
    const { values } = withoutNullWord(this.#typed.map((column) => cells[column] ?? null));
    return values.filter((value) => !looksLikeValue(value));
  }

  /** Whether the first of `rows` is another table's header, although no gap sets it apart. */
  #isHeaderAmongRows(rows: readonly SampleRow[]): boolean {
    const [row] = rows;
    if (this.#typed.length === 0) {
      const isWorded = () => row.cells.every((cell) => isUsualHeading(cell ?? "")) && row.cells.length > 1;
      return this.#header !== undefined && rows.length > 1 && isWorded() && this.#lacksHeadingWords();
    }
    if (this.#typed.some((column) => /^[\d-]/.test(row.cells[column] ?? ""))) return false;
    const words = new Set(this.#wordsAmongValues(row)).size;
    if (words === 0 || filledCells(row).length < 2 || !isAllWords(row) || !headsValues(rows, 0)) return false;
    const share = headingShare(row);
    const isWorded = share > 0 || namesIn(row.cells).some((name) => name && this.#headings.includes(name));
    const isOtherWidth = row.cells.findLastIndex(isFilled) + 1 !== this.#width;
    return share === 1 || (isWorded && (words > 1 || isOtherWidth));
  }

  /** Whether the first of `rows`, which a gap sets apart, is another table's header. */
  #isOtherHeader(rows: readonly SampleRow[]): boolean {
    const [row] = rows;
    if (filledCells(row).length < 2) return false;
    if (!isAllWords(row)) return namesYears(row) && !rows.slice(1, 3).some(namesYears);
    const words = this.#wordsAmongValues(row).length;
    if (words > 0 || headsValues(rows, 0)) return true;
    // Among rows that are all words, nothing shows that a new block is more of the same.
    return this.#typed.length === 0 && this.#header !== undefined && rows.length > 1;
  }

  /** What rows of one cell each are, at the end of the table and set apart from it. */
  #loneCells(rows: readonly SampleRow[], isOutOfPlace: boolean, last?: OddRow): OddRow | undefined {
    const [text] = filledCells(rows[0]);
    if (this.#width < 2 && !isOutOfPlace) return undefined;
    if (headsValues(rows, 0)) return "table";
    const words = text.trim().split(/\s+/).length;
    return NOTE_START.test(text) || words >= (isOutOfPlace || last === "note" ? 3 : 8) ? "note" : undefined;
  }

  /** With no gap above, a sentence is a note only at the very end: below a total, or in a column of codes, numbers or dates. */
  #lastLines(rows: readonly SampleRow[], last?: OddRow): OddRow | undefined {
    if (rows.length === ROWS_AHEAD || this.#settings.otherTables === "rows" || this.#width < 2) return undefined;
    if (!rows.every((row) => filledCells(row).length === 1)) return undefined;
    if (rows.length === 1 && this.totals.isEmpty && NO_ROWS.test(filledCells(rows[0])[0])) return "note";
    const isOutOfPlace = this.totals.shapes.startsOutOfPlace(rows[0].cells);
    const isBelowEnd = last === "total" || last === "note";
    if (isBelowEnd && isOutOfPlace) return "note";
    const isNote = isBelowEnd || isOutOfPlace || this.mayBeHeader(rows[0]);
    return isNote && this.#loneCells(rows, true) === "note" ? "note" : undefined;
  }

  #outsideTable(rows: readonly SampleRow[], afterGap: boolean, last?: OddRow): OddRow | undefined {
    if (this.#settings.otherTables === "rows") return undefined;
    const [row] = rows;
    if (this.#isHeaderAgain(row)) return "header";
    if (this.#isPageNumber(row)) return "note";
    const isSetApart = (afterGap && !this.isSpacedOut) || last === "note";
    if (isSetApart ? this.#isOtherHeader(rows) : this.#isHeaderAmongRows(rows)) return "table";
    if (!isSetApart || filledCells(row).length > 1 || !isAllWords(row)) return undefined;

    const isOutOfPlace = this.#wordsAmongValues(row).length > 0;
    const next = rows.findIndex((each) => filledCells(each).length > 1);
    if (next < 0) return this.#loneCells(rows, isOutOfPlace, last);
    const isTitle = isOutOfPlace || last === "total" || /:\s*$/.test(filledCells(row)[0]);
    return isTitle || this.#isHeaderAgain(rows[next]) || this.#isOtherHeader(rows.slice(next)) ? "table" : undefined;
  }
}

/** What the first rows below a header show of their table, and those of them that are its data. */
export function firstTable<Row extends SampleRow>(
  header: Cells | undefined,
  rows: readonly Row[],
  settings: TableSettings,
) {
  const profile = new TableBody(header, rows, settings);
  if (settings.totals !== "keep") profile.totals.study(rows.slice(0, STUDIED_FIRST), true);
  const data: Row[] = [];
  for (const [index, row] of rows.entries()) {
    const odd = profile.next(rows, index, rows[index - 1]?.beforeGap ?? false, true);
    if (odd === "table") break;
    if (!odd) data.push(row);
  }
  return { profile, data };
}
