import { isAmount, isDigitCode, isSmall, isSum, isWordless, rarity, readings } from "./amounts.ts";
import { headsGroup, isNoteWithValues, isOpeningBalance, makeDifference, mayBeTitle } from "./footers.ts";
import { isCode, RowShapes } from "./row-shapes.ts";
import { RunningSums } from "./running-sums.ts";
import type { Cells, SampleRow } from "./sample-row.ts";
import { isFilled } from "./sample-row.ts";
import { MANY_ROWS, SumRows } from "./sum-rows.ts";
import {
  groupOf,
  hasTotalLabel,
  isBareLabel,
  isCarriedAlone,
  LABEL_CELLS,
  labelColumn,
  MEAN,
  SUBTOTAL,
  SUMMARY,
  TOTAL_WORD,
  totalLabel,
} from "./total-labels.ts";

const MOST_GROUPS = 10_000;
/** So many rows may lead from a subtotal to its total, or follow the total. */
const MOST_BETWEEN = 7;
/** A total is at most so many times greater or smaller than the usual amount times the count of rows. */
const SIZE_MARGIN = 20;
/** So many rows above show the usual amount. */
const NEAR_ROWS = 8;

/** `sure` is a total by its label and its sums. `likely` is one by either, or a row that closes a table. */
export type TotalKind = "sure" | "likely";

/** The rows at hand below a row, and whether the table or its page ends with them. */
export interface Following {
  rows: Cells[];
  areLast: boolean;
}

/** A total, and the rows that have followed it. */
export interface LastTotal {
  cells: Cells;
  since: Cells[];
  /** It adds up all the rows above. */
  isWhole: boolean;
}

const amountsIn = (cells: Cells) =>
  [...cells.keys()].filter((column) => column > 0 && readings(cells[column])[0] !== 0);

function* after(rows: Iterable<Cells>, skipped: number): Generator<Cells> {
  for (const row of rows) if (skipped-- <= 0) yield row;
}

/** Tells totals from data, by a row's label, its shape, and whether its numbers add up other rows. */
export class Totals {
  readonly shapes = new RowShapes();
  /** Whether only totals and footers have followed the last row of data. */
  #isBelowTotal = false;
  #last: LastTotal | undefined;
  readonly #sums = new RunningSums();
  #sumRows: SumRows | undefined;
  #studied = 0;
  /** The first values of the latest rows, one of which a total may name as its group. */
  #firstValues = new Set<Cells[number]>();
  /** The columns that have been empty in some row. */
  readonly #wasEmpty: boolean[] = [];
  #hasSure = false;
  #hasHeads = false;
  readonly #holdsCodes: (column: number) => boolean;

  readonly #headings: number;

  /** `holdsCodes` tells the columns whose numbers are no amounts, and `headings` is how many columns have one. */
  constructor(holdsCodes: (column: number) => boolean, headings: number) {
    this.#headings = headings;
    this.#holdsCodes = holdsCodes;
  }

  get isEmpty(): boolean {
    return this.#sums.rows === 0;
  }

  /** Whether totals have shown a mark that any later row may have. */
  get hasKinds(): boolean {
    return Boolean(this.#sumRows?.kinds.size);
  }

  /** Whether all data so far fills a column. */
  isAlwaysFilled(column: number): boolean {
    return this.#wasEmpty[column] === false;
  }

  /** Looks for sums among the table's first rows, before `next` is given them. */
  study(rows: readonly SampleRow[], goesOn: boolean): { isOutline: boolean } {
    const isKnown = (cells: Cells) =>
      isCarriedAlone(cells) || (hasTotalLabel(cells) && this.#isAlone(cells) && !this.#isNamed(cells));
    this.#sumRows ??= new SumRows(
      rows.map(({ cells }) => cells),
      goesOn,
      isKnown,
      this.#holdsCodes,
    );
    this.#studied ||= rows.at(-1)?.number ?? 0;
    return this.#sumRows;
  }

  /** Lets `study` start again, with more rows. */
  forgetStudy(): void {
    this.#sumRows = undefined;
    this.#studied = 0;
  }

  /** Judges the next row of the table. `below` is the row directly under it. */
  next(row: SampleRow, afterGap: boolean, below: Cells | undefined, following: () => Following): TotalKind | undefined {
    const { cells } = row;
    const addedUp = (column: number) => this.#sums.rowsAddedUp(cells[column], column);
    const isUnstudied = row.number > this.#studied;
    const isSumRow = () =>
      row.hasSumFormula ||
      this.#sumRows?.found.has(cells) ||
      isCarriedAlone(cells) ||
      this.#isMean(cells) ||
      (isUnstudied && this.#sumRows?.isOfKind(cells)) ||
      (this.#sums.rows >= MANY_ROWS && this.#addsUp(cells, !below, addedUp));
    const bySums = this.#byLabel(cells, addedUp) ?? (isSumRow() ? "likely" : undefined);
    const isHead = !bySums && this.#isHead(cells, following);
    const isDoubtful =
      bySums === "sure"
        ? !row.hasSumFormula && this.#mayBeData(cells, below)
        : !bySums && (isHead || (!below && isBareLabel(cells)) || this.mayBeFooter(cells, following));
    const kind = isDoubtful ? "likely" : bySums;
    this.#hasHeads ||= isHead;
    this.#hasSure ||= kind === "sure";
    this.#isBelowTotal = !!kind && !isHead && !this.isEmpty;
    const isWhole = () =>
      this.#sums.rows > 1 &&
      amountsIn(cells).some(
        (column) =>
          addedUp(column) === this.#sums.rows && ((hasTotalLabel(cells) && !isDoubtful) || !isSmall(cells[column]!)),
      );
    if (bySums) this.#last = { cells, since: [], isWhole: isWhole() };
    else if (this.#last && this.#last.since.push(cells) > MOST_BETWEEN) this.#last = undefined;
    if (kind || afterGap) this.#sums.startGroup();
    if (!kind) this.#addData(cells);
    return kind;
  }

  /** Takes the next row for data, whatever it looks like. */
  nextIsData(cells: Cells): void {
    [this.#isBelowTotal, this.#last] = [false, undefined];
    this.#addData(cells);
  }

  /** Whether a row is like the data, and has its amounts where others cancel, so that their size tells nothing. */
  isAmongCancelling(cells: Cells): boolean {
    return !this.#standsApart(cells) && amountsIn(cells).every((column) => this.#sums.hasNegative[column]);
  }

  #addData(cells: Cells): void {
    this.shapes.add(cells);
    // A sheet's row ends with its last value.
    this.#wasEmpty.fill(true, cells.length);
    for (let column = 0; column < cells.length; column++)
      this.#wasEmpty[column] = (this.#wasEmpty[column] ?? this.#sums.rows > 0) || !cells[column];
    if (this.#firstValues.size > MOST_GROUPS) this.#firstValues = new Set();
    for (let column = 0; column < LABEL_CELLS; column++) this.#firstValues.add(cells[column]);
    this.#sums.add(cells);
  }

  /**
   * Judges a row further down, with rows in between that `next` has not seen. Nothing then proves a total. `above` gives the
   * rows at hand above it, the nearest first, and `near` some that show what amounts are usual there.
   */
  later(row: SampleRow, above: () => Iterable<Cells> = () => [], isLast = false, near = above): TotalKind | undefined {
    const { cells } = row;
    const { values, rows, hasNegative } = this.#sums;
    const exceedsAll = (column: number) =>
      values[2 * column] !== 0 &&
      readings(cells[column]).every((value, way) => Math.abs(value) > Math.abs(values[2 * column + way] ?? Infinity));
    const mayBeSum = (column: number) => {
      // Where amounts cancel, size tells nothing.
      const isLargeEnough = exceedsAll(column) || (isLast && hasNegative[column]);
      if (this.#hasNewLabel(cells)) return isLargeEnough;
      // Among many rows, some are large and some lack a value. So a row with no label must close the table, and be no record.
      if (!isLast || !this.#isAmountAt(cells, column)) return false;
      if (this.#hasGap(cells) && this.#startsAsFooter(cells)) return isLargeEnough;
      const isRecord = isCode(cells[0]) && !this.#hasGap(cells);
      return !isRecord && exceedsAll(column) && this.#hasSizeOfTotal(row, column, near());
    };
    const isTotal =
      this.#sumRows?.isOfKind(cells) ||
      isBareLabel(cells) ||
      isCarriedAlone(cells) ||
      (isLast && isNoteWithValues(cells, this.shapes)) ||
      (isLast && MEAN.test(cells[0] ?? "") && !this.#firstValues.has(cells[0])) ||
      (this.#hasHeads && this.#isHead(cells, () => ({ rows: [], areLast: false }))) ||
      this.#byLabel(cells, (column) => (exceedsAll(column) ? rows : 0)) ||
      this.#addsUp(cells, isLast, (column) => (mayBeSum(column) ? rows : 0)) ||
      (this.#standsApart(cells) && this.#closesGroup(row, above));
    return isTotal ? "likely" : undefined;
  }

  /** Whether a row is, by its shape and its place, part of what closes a table: a charge, a breakdown, a count or a signature. */
  mayBeFooter(cells: Cells, following: () => Following, last = this.#last, isBelowTotal = this.#isBelowTotal): boolean {
    const { shapes } = this;
    if (this.isEmpty) return !last && isOpeningBalance(cells, following().rows);
    if ((this.#countsRows(cells) || isNoteWithValues(cells, shapes)) && following().areLast) return true;
    const hasGaps = shapes.gaps(cells) > 0;
    if ((!hasGaps && !last) || (shapes.startsWithCode(cells) && !shapes.lacksFirst(cells))) return false;
    const { rows, areLast } = following();
    const isTotal = (row: Cells) => hasTotalLabel(row) || !!this.#sumRows?.found.has(row);
    const total = rows.find(isTotal);
    const between = [cells, ...(total ? rows.slice(0, rows.indexOf(total)) : rows)];
    if (last && (isBelowTotal || hasGaps) && !isCarriedAlone(last.cells) && !this.#isNamed(last.cells)) {
      const all = [...last.since, ...between];
      const isOwnGroup = total && makeDifference(all[0], all.slice(1), total);
      if (total && !isOwnGroup && (last.isWhole || hasGaps) && makeDifference(last.cells, all, total)) return true;
      const mayBeGroup = SUBTOTAL.test(last.cells.join()) || (all.length >= this.#sums.rows && !isWordless(cells, 0));
      if (!total && areLast && last.isWhole && isBelowTotal && !mayBeGroup) return true;
    }
    if (isBelowTotal && shapes.startsOutOfPlace(cells) && cells.some(isAmount)) return true;
    if (!hasGaps || between.some((row) => shapes.gaps(row) === 0)) return false;
    if (!total) return isBelowTotal || (areLast && (shapes.standsOut(cells) || hasTotalLabel(cells)));
    // A total that adds up without this row does not count it as data.
    return amountsIn(total).some(
      (column) => amountsIn(cells).includes(column) && this.#sums.rowsAddedUp(total[column], column) > 0,
    );
  }

  #isHead(cells: Cells, following: () => Following): boolean {
    if (!this.isEmpty && !this.#hasGap(cells)) return false;
    if (this.isEmpty && this.#headings < 2 && mayBeTitle(cells, following().rows, this.#headings > 0)) return true;
    const isAsBefore = this.#hasHeads && cells.filter(isFilled).length === 1 && !this.shapes.startsAsData(cells);
    return isAsBefore || headsGroup(cells, this.shapes, following().rows);
  }

  /** Whether a row leaves a column empty that all data has filled. */
  #hasGap(cells: Cells): boolean {
    for (let column = 0; column < this.#wasEmpty.length; column++)
      if (!cells[column] && this.#wasEmpty[column] === false) return true;
    return false;
  }

  /** Whether a row lacks a value that all data has, or has a word for a sum that no data had. */
  #standsApart(cells: Cells): boolean {
    return this.#hasGap(cells) || this.#hasNewLabel(cells);
  }

  #hasNewLabel(cells: Cells): boolean {
    for (let column = 0; column < LABEL_CELLS; column++) {
      const cell = cells[column];
      if (cell && (SUMMARY.test(cell) || totalLabel(cell)) && !this.#firstValues.has(cell)) return true;
    }
    return false;
  }

  /** Whether a row lacks the first value that all data has, or has words in place of a code. */
  #startsAsFooter(cells: Cells): boolean {
    return isFilled(cells[0]) ? !isCode(cells[0]) && !this.shapes.startsAsData(cells) : this.isAlwaysFilled(0);
  }

  #isAmountAt(cells: Cells, column: number): boolean {
    return !this.#holdsCodes(column) && !isDigitCode(cells[column]);
  }

  /** Whether an amount is about what all the rows so far would come to, if they were like the nearest. */
  #hasSizeOfTotal({ cells, number }: SampleRow, column: number, above: Iterable<Cells>): boolean {
    const near: Cells[] = [];
    for (const row of above) if (isAmount(row[column]) && near.push(row) === NEAR_ROWS) break;
    return readings(cells[column]).some((value, way) => {
      const sizes = near.map((row) => Math.abs(readings(row[column])[way])).filter(Boolean);
      const mean = Math.abs(this.#sums.values[2 * column + way] / this.#sums.rows);
      const usual = sizes.sort((one, other) => one - other).at(sizes.length >> 1) ?? mean;
      const share = Math.abs(value) / (usual * number);
      return share > 1 / SIZE_MARGIN && share < SIZE_MARGIN;
    });
  }

  /** For a long table: whether a row that stands apart has the sums of its group, or the last row those of all. */
  #addsUp(cells: Cells, isLast: boolean, rowsAddedUp: (column: number) => number): boolean {
    const isApart = this.#standsApart(cells);
    if (!isApart && (!isLast || isAmount(cells[0]))) return false;
    const amounts = amountsIn(cells);
    const added = amounts.filter((column) => rowsAddedUp(column) >= (isApart ? 1 : this.#sums.rows));
    return added.length * 2 >= amounts.length && added.some((column) => !isSmall(cells[column]!));
  }

  /** Whether a row that stands apart says subtotal, names the rows directly above, or has their sum. With no word, the sum must be rarer than one in `chances`, by default the count of rows. */
  #closesGroup(own: SampleRow, above: () => Iterable<Cells>, chances?: number): boolean {
    const { cells } = own;
    const label = hasTotalLabel(cells) ? cells[labelColumn(cells)]! : "";
    const group = groupOf(label);
    if (SUBTOTAL.test(label) || (group && this.#firstValues.has(label.replace(TOTAL_WORD, "").trim()))) return true;
    // With such a label, it is enough to add up the nearest rows, wherever their group began.
    const isMarked = label !== "" && (this.#hasGap(cells) || !this.#isNamed(cells));
    const hasWord = label !== "" || this.#hasNewLabel(cells);
    const amounts = amountsIn(cells).filter(
      (column) => isMarked || (!isSmall(cells[column]!) && (hasWord || this.#isAmountAt(cells, column))),
    );
    const sums = amounts.map(() => [0, 0]);
    const holds = (test: (value: number, sum: number, column: number) => boolean) =>
      amounts.some((column, at) => readings(cells[column]).some((value, way) => test(value, sums[at][way], column)));
    // The more rows there are, the more of them add up by chance.
    const isRareSum = (value: number, sum: number, column: number) =>
      isSum(value, sum) && (hasWord || rarity(cells[column]!) > (chances ?? own.number));
    let rows = 0;
    const summaries = (row: Cells) => row.filter((cell) => SUMMARY.test(cell ?? "")).length;
    for (const row of above()) {
      if (rows === 0 && !hasWord && isCode(cells[0]) && cells[0] !== row[0]) return false;
      // The total of several groups stands directly below that of the last.
      if (rows === 0 && summaries(row) > 0 && summaries(cells) > summaries(row)) return true;
      if (this.#standsApart(row)) {
        if (rows <= Number(this.#hasGap(cells) && !label) || !holds(isSum)) return false;
        const before = { ...own, cells: row, number: own.number - rows - 1 };
        // Two sums in a row are rarer than either.
        const followsTotal = (value: number, sum: number, column: number) =>
          isSum(value, sum) &&
          this.#closesGroup(before, () => after(above(), rows + 1), own.number / rarity(cells[column]!));
        return holds(isRareSum) || (chances === undefined && holds(followsTotal));
      }
      if (rows++ === 0 && group && row.slice(0, LABEL_CELLS).some((value) => value && groupOf(value) === group))
        return true;
      amounts.forEach((column, at) => readings(row[column]).forEach((value, way) => (sums[at][way] += value)));
      if (isMarked && rows > 1 && holds(isSum)) return true;
    }
    // Its group may have begun before the rows at hand.
    const fewest = summaries(cells) > 0 ? 1 : MANY_ROWS;
    const isLarge = (column: number) =>
      hasWord || (!this.#sums.hasNegative[column] && this.#hasSizeOfTotal(own, column, above()));
    const mayHold = (value: number, sum: number, column: number) =>
      sum > 0 && (isRareSum(value, sum, column) || (value > sum && isLarge(column)));
    return rows >= fewest && holds(mayHold);
  }

  /** As `Total pupils,30` does below 30 rows. */
  #countsRows(cells: Cells): boolean {
    const { rows } = this.#sums;
    if (rows < 2 || Number(cells[1]) !== rows || !isWordless(cells, 0)) return false;
    const { shapes } = this;
    return (
      hasTotalLabel(cells) || shapes.startsOutOfPlace(cells) || (shapes.gaps(cells) > 0 && !shapes.hasHad(cells, 1))
    );
  }

  /** A row such as `Average`, most of whose numbers are the means of all rows above. */
  #isMean(cells: Cells): boolean {
    const { values, rows } = this.#sums;
    if (rows < 2 || !MEAN.test(cells[0] ?? "") || this.#firstValues.has(cells[0])) return false;
    const amounts = amountsIn(cells);
    const fitting = amounts.filter((column) => {
      const rounding = 0.5 / 10 ** (/[.,](\d+)\D*$/.exec(cells[column]!)?.[1].length ?? 0);
      return readings(cells[column]).some(
        (value, way) => Math.abs(values[2 * column + way] / rows - value) <= rounding * 1.001,
      );
    });
    return fitting.length * 2 > amounts.length;
  }

  #isNamed(cells: Cells): boolean {
    return totalLabel(cells[labelColumn(cells)] ?? "") === "named";
  }

  /** Whether a row starts with the label of a total, and has only numbers besides. */
  #isAlone(cells: Cells): boolean {
    const at = labelColumn(cells);
    return at === cells.findIndex(isFilled) && isWordless(cells, at);
  }

  /** Whether a row that adds up may do so by chance, and be called `Total Energies` or `Total` in its own right. */
  #mayBeData(cells: Cells, below: Cells | undefined): boolean {
    if (this.isAlwaysFilled(0) && !isFilled(cells[0])) return false;
    const label = cells[labelColumn(cells)]!;
    if (this.#isNamed(cells)) {
      const group = groupOf(label);
      return group !== "" && ![...this.#firstValues].some((value) => value && groupOf(value) === group);
    }
    const isAmongData = below !== undefined && below.some(isAmount) && labelColumn(below) < 0;
    const isLikeData = cells.filter(isFilled).length === cells.length && cells.filter(isAmount).length === 1;
    return !this.#hasSure && isAmongData && isLikeData && /^\s*total\s*$/i.test(label);
  }

  #byLabel(cells: Cells, rowsAddedUp: (column: number) => number): TotalKind | undefined {
    const at = labelColumn(cells);
    if (at < 0) return undefined;
    const amounts = [...cells.keys()].filter((column) => column > at && isAmount(cells[column]));
    const added = amounts.map(rowsAddedUp).filter((rows) => rows > 0);
    const zeros = amounts.filter((column) => readings(cells[column]).every((value) => value === 0));
    const mostAddUp = added.length * 2 > amounts.length - zeros.length;
    const addsSeveral = Math.max(0, ...added) > 1;
    const [isAlone, isPlain] = [this.#isAlone(cells), !this.#isNamed(cells)];
    if (isAlone && mostAddUp && (addsSeveral || this.#hasSure || (isPlain && this.#hasGap(cells)))) return "sure";
    return addsSeveral || (isAlone && (mostAddUp || (isPlain && amounts.length > 0))) ? "likely" : undefined;
  }
}
