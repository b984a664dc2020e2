/*
 * Finds totals whatever they are called. Rows that differ from others in one way, such as an empty column or a recurring
 * word, are of one kind, and are judged together: by how unlikely it is that they add up the rows beside them by chance.
 * Evidence is counted in powers of ten, so 3 stands for one chance in a thousand.
 */
import { placeAmong } from "../../../data/sorted.ts";
import { isAmount, isDigitCode, isSum, readings } from "./amounts.ts";
import { isCode } from "./row-shapes.ts";
import type { Cells } from "./sample-row.ts";
import { isFilled } from "./sample-row.ts";
import { SUMMARY } from "./total-labels.ts";

const ENOUGH = 3;
const MOST_FOR_ONE_ROW = 4;
/** A table of more rows than this has more coincidences, so the evidence must grow with it. */
const SHORT_TABLE = 500;
/** Equal amounts often follow one another, and those between them may cancel. */
const FOR_A_REPEAT = 1;
/** What a row of the kind costs if it adds nothing up. */
const MISS = 2;
/** Any of a table's many words may recur by chance. */
const FOR_ANY_WORD = -2;
const MARKED_COLUMNS = 8;
/** A column that starts with more words than this is not added up. */
const MOST_WORDS = 10;
/** A total may reach across so many others. */
const MOST_GROUPS = 50;
/** If the table goes on past so many rows, an amount that is greater than their sum may be its total. */
export const MANY_ROWS = 50;

/** The kinds that a row is of. Those of empty columns and of words with no digit start with `!`. */
function kindsOf(cells: Cells, width: number): string[] {
  const kinds: string[] = [];
  let gaps = "!";
  for (let column = 0; column < Math.min(width, MARKED_COLUMNS); column++) {
    const cell = cells[column];
    if (!isFilled(cell)) {
      kinds.push(`!${column}`);
      gaps += ` ${column}`;
    } else if (!/\d/.test(cell)) kinds.push(`!${column}a`, `${column}=${cell}`);
    const words = cell?.includes(" ") && !isAmount(cell) ? cell.split(" ") : [];
    if (words.length > 0) kinds.push(`${column}<${words[0]}`, `${column}>${words.at(-1)}`);
  }
  if (gaps !== "!") kinds.push(gaps);
  return isCode(cells[0]) ? kinds.map((kind) => `${kind}#`) : kinds;
}

const commonDivisor = (one: number, other: number): number => (other ? commonDivisor(other, one % other) : one);

/** A column's numbers by one way to read them, and the step by which they differ: 5 among 10, 25 and 40. */
interface Series {
  column: number;
  values: number[];
  step: number;
  /** The sums of the data above each row. */
  above: number[];
}

function seriesOf(rows: readonly Cells[], column: number): Series[] {
  let words = 0;
  const first = rows.find((cells) => isAmount(cells[column]) || (isFilled(cells[column]) && ++words > MOST_WORDS));
  if (!isAmount(first?.[column])) return [];
  const both = rows.map((cells) => readings(cells[column]));
  return (both.some(([point, comma]) => point !== comma) ? [0, 1] : [0])
    .map((way) => {
      const values = both.map((each) => each[way]);
      const step = values.reduce((found, value) => commonDivisor(Math.round(Math.abs(value) * 1e4), found), 0) / 1e4;
      return { column, values, step, above: [0] };
    })
    .filter(({ step }) => step > 0);
}

function sumOf(values: number[], rows: number[]): number {
  let sum = 0;
  for (const row of rows) sum += values[row];
  return sum;
}

/** The rows from `from` up to `to`. */
type Run = [from: number, to: number];

/** The first rows of a table. */
export class SumRows {
  /** The rows that are totals, and the kinds that they are of. */
  readonly found = new Set<Cells>();
  readonly kinds = new Set<string>();
  /** Some totals have no mark at all, so those further down cannot be told without the rows around them. */
  isOutline = false;
  /** The words that have marked totals, as `ALL` does in any column of a cube. */
  readonly #labels = new Set<string>();
  readonly #rows: readonly Cells[];
  readonly #goesOn: boolean;
  readonly #width: number;
  readonly #columns: Series[][];
  /** Whether each row has amounts and is not known to be a total, and how many such rows are above it. */
  readonly #isData: boolean[];
  readonly #countAbove = [0];
  #notData: number[] = [];
  /** The further evidence that the table's length calls for. */
  readonly #forLength: number;
  readonly #holdsCodes: (column: number) => boolean;

  /** `isKnown` tells the rows that are totals by their labels, and `holdsCodes` the columns whose numbers are no amounts. */
  constructor(
    rows: readonly Cells[],
    goesOn: boolean,
    isKnown: (cells: Cells) => boolean,
    holdsCodes: (column: number) => boolean,
  ) {
    this.#forLength = Math.max(0, Math.log10(rows.length / SHORT_TABLE));
    this.#holdsCodes = holdsCodes;
    this.#rows = rows;
    this.#goesOn = goesOn;
    this.#width = rows.reduce((most, cells) => Math.max(most, cells.length), 0);
    const columns = Array.from({ length: this.#width }, (_, column) => (column > 0 ? seriesOf(rows, column) : []));
    this.#columns = columns.filter((ways) => ways.length > 0);
    this.#isData = rows.map(
      (cells) => this.#columns.some(([{ column }]) => isAmount(cells[column])) && !isKnown(cells),
    );
    if (this.#columns.length === 0) return;
    this.#leaveOut([]);
    this.#judgeKinds();
    for (const isAbove of [true, false])
      if (this.#judge(this.#chain(isAbove), FOR_ANY_WORD, true)) this.isOutline = true;
    // A row at either end of the table is a kind of its own, and so is one that only footers follow.
    for (const back of [1, 2, 3, 4, 5, rows.length])
      this.#judge([rows.length - back], back === 1 ? 1 : back === rows.length ? -0.5 : 0);
  }

  /** Whether a row further down is marked as the totals are. */
  isOfKind(cells: Cells): boolean {
    if (this.kinds.size === 0 || !cells.some(isAmount)) return false;
    return (
      cells.some((cell) => this.#labels.has(cell ?? "")) ||
      kindsOf(cells, this.#width).some((kind) => this.kinds.has(kind))
    );
  }

  #judgeKinds(): void {
    const byKind = new Map<string, number[]>();
    for (const [row, cells] of this.#rows.entries())
      for (const kind of this.#isData[row] ? kindsOf(cells, this.#width) : [])
        if (!byKind.get(kind)?.push(row)) byKind.set(kind, [row]);
    // Where totals are nested, one kind may add up only once another is known.
    for (let known = -1; known < this.kinds.size;) {
      known = this.kinds.size;
      for (const [kind, rows] of byKind) {
        const word = kind.slice(2).replace(/#$/, "");
        const isTelling = kind.startsWith("!") || this.#isSummaryWord(word);
        if (!isTelling && rows.length < 2) continue;
        if (!this.#judge(rows, isTelling ? 0 : FOR_ANY_WORD, !isTelling, isTelling)) continue;
        this.kinds.add(kind);
        if (kind[1] === "=") this.#labels.add(word);
      }
    }
  }

  #leaveOut(totals: number[]): void {
    for (const row of totals) {
      this.#isData[row] = false;
      this.found.add(this.#rows[row]);
    }
    this.#notData = [...this.#rows.keys()].filter((row) => !this.#isData[row]);
    for (const [row, isData] of this.#isData.entries()) {
      this.#countAbove[row + 1] = this.#countAbove[row] + Number(isData);
      for (const ways of this.#columns)
        for (const { values, above } of ways) above[row + 1] = above[row] + (isData ? values[row] : 0);
    }
  }

  /** Takes the rows of a kind for totals if the evidence is enough. With `isLabel`, they may have no other words of their own. */
  #judge(given: number[], evidence: number, isLabel = false, mayBeBreakdown = false): boolean {
    const rows = given.filter((row) => this.#isData[row]);
    if (rows.length === 0 || rows.length > this.#countAbove.at(-1)! * 0.75) return false;
    let [shape, misses, telling] = [0, 0, 0];
    for (const [at, row] of rows.entries()) {
      const above = this.#bestRun(row, -1, rows, isLabel);
      const below = this.#bestRun(row, 1, rows, isLabel);
      const best = !above || (below && below.evidence > above.evidence) ? below : above;
      if (!best && ++misses > 2 + 2 * (at + 1 - misses)) {
        telling = 0;
        break;
      }
      evidence += best?.evidence ?? 0;
      shape = Math.max(shape, best?.shape ?? 0);
      if (best && (best.evidence > FOR_A_REPEAT || rows.length === 1 || this.#hasSummaryWord(row))) telling++;
    }
    const mostAddUp = rows.length - misses >= Math.max(misses, isLabel ? 2 : 1);
    // Rows that only repeat their neighbours prove nothing, as the readings of a sensor at rest do.
    const isProven =
      telling * 4 >= rows.length - misses &&
      telling > 0 &&
      mostAddUp &&
      evidence + shape - misses * MISS >= ENOUGH + this.#forLength;
    if (!isProven && !(mayBeBreakdown && this.#isBreakdown(rows))) return false;
    this.#leaveOut(rows);
    return true;
  }

  #isSummaryWord(cell: Cells[number]): boolean {
    return isFilled(cell) && (SUMMARY.test(cell) || this.#labels.has(cell));
  }

  #hasSummaryWord(row: number): boolean {
    return this.#rows[row].some((cell) => this.#isSummaryWord(cell));
  }

  /** The rows above (-1) or below (1) that a row adds up. They end at a total, at a row of its `own` kind, or with the table. */
  #bestRun(row: number, way: number, own: readonly number[], isLabel: boolean) {
    const isOther = (at: number) => this.#isData[at] && own[placeAmong(own, at)] !== at;
    const isInside = (at: number) => at >= 0 && at < this.#rows.length;
    let near = row + way;
    while (isInside(near) && !isOther(near)) near += way;
    if (!isInside(near)) return undefined;
    const shape = this.#shape(row, near, isLabel);
    if (shape === undefined) return undefined;
    const passed: number[] = [];
    let tries = 0;
    for (const end of this.#stops(row, way, own)) {
      const isTried = isOther(end - way);
      if (isTried && ++tries > MOST_GROUPS) break;
      const run: Run = way < 0 ? [end + 1, row] : [row + 1, end];
      const count = this.#countAbove[run[1]] - this.#countAbove[run[0]] - passed.length;
      const evidence = isTried ? this.#evidence([row], run, passed, count) - Math.log10(tries) : -1;
      if (evidence >= (isLabel ? FOR_A_REPEAT : 0)) return { evidence, shape };
      if (!isInside(end)) {
        const mayBeCut = way > 0 && this.#goesOn && shape > 1 && count >= MANY_ROWS;
        return mayBeCut && this.#exceeds(row, near, run) ? { evidence: 2 + this.#forLength, shape } : undefined;
      }
      if (this.#isData[end]) passed.push(end);
    }
    return undefined;
  }

  /** The rows at which a run may end, the nearest first. The last is outside the table. */
  *#stops(row: number, way: number, own: readonly number[]): Generator<number> {
    const outside = way < 0 ? -1 : this.#rows.length;
    const next = (rows: readonly number[]) =>
      rows[way < 0 ? placeAmong(rows, row) - 1 : placeAmong(rows, row + 1)] ?? outside;
    while (row !== outside) yield (row = (way < 0 ? Math.max : Math.min)(next(own), next(this.#notData)));
  }

  /** How much a row differs from one that it would add up. Undefined if it is a record in its own right, as a payment is. */
  #shape(row: number, near: number, isLabel: boolean): number | undefined {
    const [cells, other] = [this.#rows[row], this.#rows[near]];
    const isOwnCode = isCode(cells[0]) && isCode(other[0]) && cells[0] !== other[0];
    if (isOwnCode && near < row && (row < this.#rows.length - 1 || near < 2)) return undefined;
    const isOwnWord = (cell: Cells[number], at: number) => isFilled(cell) && cell !== other[at] && !isAmount(cell);
    const word = isLabel && cells.find(isOwnWord);
    if (word && cells.some((cell, at) => cell !== word && isOwnWord(cell, at))) return undefined;
    if (isOwnCode && near < row) return -0.5;
    const lacks = other.filter((cell, at) => isFilled(cell) && !isFilled(cells[at])).length;
    const adds = cells.filter((cell, at) => isFilled(cell) && !isFilled(other[at]) && !isAmount(cell)).length;
    if (adds > lacks) return undefined;
    const startsOddly = isFilled(cells[0]) ? isCode(other[0]) && !isCode(cells[0]) : isFilled(other[0]);
    return (
      Math.min(ENOUGH, lacks - adds + Number(startsOddly) + (this.#hasSummaryWord(row) ? 2 : 0)) - Number(isOwnCode)
    );
  }

  /** For some `totals` to add up a run's `count` rows of data, less those that are `passed`, as many `times`. Negative if they do not. */
  #evidence(totals: number[], [from, to]: Run, passed: number[], count: number, times = 1): number {
    let [evidence, fitting, others] = [Math.log10(count), 0, 0];
    let isRepeat = totals.length === 1;
    for (const ways of this.#columns) {
      if (sumOf(ways[0].values, totals) === 0) {
        const { above, column } = ways[0];
        if (above[to] !== above[from] && isAmount(this.#rows[totals[0]][column])) others++;
        continue;
      }
      let odds = Infinity;
      for (const { values, above, step } of ways) {
        const value = sumOf(values, totals) / times;
        const sum = above[to] - above[from] - sumOf(values, passed);
        if (isSum(value, sum) && (count > 1 || Math.abs(value - sum) < step / 2))
          odds = Math.min(odds, Math.log10(Math.abs(value) / Math.max(step, Math.abs(value - sum) * 4)));
      }
      const { values } = ways[0];
      const own = values[totals[0]];
      if (odds < Infinity) {
        isRepeat &&= values.slice(from, to).includes(own);
        evidence += Math.max(0, odds);
        fitting++;
      }
      // A year or the number of a group is repeated, and not added up.
      else if (values[from] !== own && values[to - 1] !== own) others++;
    }
    if (fitting === 0 || others > fitting * (count > 1 ? 2 : 0)) return -1;
    return Math.min(isRepeat ? FOR_A_REPEAT : MOST_FOR_ONE_ROW + this.#forLength, evidence - others);
  }

  /** Whether a row may be the total of a run whose end is not at hand. Its size and its gaps alone do not show that. */
  #exceeds(row: number, near: number, [from, to]: Run): boolean {
    const [cells, other] = [this.#rows[row], this.#rows[near]];
    const isOnlyGap = (column: number) =>
      !isFilled(cells[column]) && this.#rows.slice(from, to).every((each) => isFilled(each[column]));
    const isLabelled =
      this.#hasSummaryWord(row) || (!isCode(cells[0]) && isCode(other[0]) && (isFilled(cells[0]) || isOnlyGap(0)));
    if (!isLabelled && (isCode(cells[0]) || !other.some((_, column) => isOnlyGap(column)))) return false;
    return this.#columns.some(([{ column, values, above }]) => {
      if (this.#holdsCodes(column) || isDigitCode(cells[column])) return false;
      const sum = above[to] - above[from];
      if (sum === 0 || values[row] === 0) return false;
      // Where amounts cancel, size tells nothing.
      if (values.some((value) => value < 0)) return isLabelled && (row === 0 || Math.abs(values[row]) > Math.abs(sum));
      return values[row] > sum && (isLabelled || values[row] > (values[near] * (to - from)) / MANY_ROWS);
    });
  }

  /** Whether some rows together add up all the others, as `Cash` and `Card` do, or the margins of a cube. */
  #isBreakdown(rows: number[]): boolean {
    const count = this.#countAbove.at(-1)! - rows.length;
    const other = this.#isData.findIndex((isData, row) => isData && !rows.includes(row));
    const isApart =
      rows.length > 1 && count >= rows.length && rows.every((row) => (this.#shape(row, other, false) ?? 0) > 1);
    return (
      isApart &&
      [1, 2, 3].some(
        (times) => this.#evidence(rows, [0, this.#rows.length], rows, count, times) >= ENOUGH + this.#forLength,
      )
    );
  }

  /** The rows that would cut the table into groups, each with its sum above or below it, as in a pivot table's outline. */
  #chain(isAbove: boolean): number[] {
    const rows = [...this.#rows.keys()].filter((row) => this.#isData[row]);
    const chain: number[] = [];
    for (let first = 0, last = 1; last < rows.length; last++) {
      const [total, from, to] = isAbove ? [first, first + 1, last] : [last, first, last - 1];
      if (this.#evidence([rows[total]], [rows[from], rows[to] + 1], [], last - first) < 0) continue;
      chain.push(rows[total]);
      first = ++last;
    }
    return chain;
  }
}
