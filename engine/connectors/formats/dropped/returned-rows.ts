// A workbook of rejected rows that its sender has dropped in the folder again.
import type { DroppedTable, Failure } from "../../../../shared/run.ts";
import { describeFailure } from "../../../../shared/run.ts";
import { rowRange } from "../../../data/batch.ts";
import type { RawTable } from "../records/raw-table.ts";
import type { RecordField } from "../records/settings.ts";
import { Kind } from "../records/record.ts";

const ADDED_HEADINGS = /\nFrom (?:line|row)\nProblem(?: \(ref ([0-9a-f]{8})\))?$/;

/** It has the start of the hash of the file that the rows are from, as a heading outlasts any new name or format. */
export const problemHeading = (digest?: string) => (digest ? `Problem (ref ${digest.slice(0, 8)})` : "Problem");

export const referenceOf = ({ headings }: DroppedTable) => ADDED_HEADINGS.exec(headings.join("\n"))?.[1];

/** What the name of such a workbook adds to that of the sender's file. */
export const ADDED_ENDING = /-rejected(-\d+)?\.xlsx$/;

/** The headings without the two that tell of the problems of the last round. */
export const sendersHeadings = ({ headings }: DroppedTable) =>
  ADDED_HEADINGS.test(headings.join("\n")) ? headings.slice(0, -2) : headings;

const NOT_MENDED = "the cell has not been mended. If it is right, clear the Problem cell of its row";

/** What is wrong with a cell only in the file that it came in: as text, or among other values, it may well be read. */
const FAULTS_OF_FILE =
  /^(?:is the error of a formula|is formatted as a code|is in another currency than the \S+ of earlier rows|is not an? [a-z ]+?(?= \((?:expected|the cell has)))/;

const FAULT_OF_LINE = /^("(?:[^"\\]|\\.)*") ([^(;:]+)/;

const signsOf = (text: string) => text.replaceAll(/[\s,;|"\\]/g, "");

/** The fault of a whole line, such as too few fields, if its cells are still as they were returned. */
function faultOfLine(problem: string, values: (string | null)[]): Failure | undefined {
  const [, quoted, words] = FAULT_OF_LINE.exec(problem) ?? [];
  if (!quoted) return undefined;
  const reason = words.trim();
  const isLong = reason === "has too many fields";
  if (reason === "has too few fields" && values.at(-1)) return undefined;
  const value = (isLong ? values.slice(0, 1) : values).filter(Boolean).join();
  const now = signsOf(value);
  const shown = signsOf(quoted.replaceAll(/\\[tnr]/g, ""));
  // A long line is cut short where it is quoted, and follows in full.
  const isSame = shown.endsWith("…")
    ? now.startsWith(shown.slice(0, -1)) && signsOf(problem).endsWith(now)
    : now === shown;
  const detail = NOT_MENDED.replace("cell", "row");
  return isSame ? { value, code: "CELL_ERROR", reason, detail } : undefined;
}

/** The table with a fault for each line or cell that its last column still finds fault with. `fields` are by column. */
export function withUnmended(table: RawTable, headings: string[], fields: (RecordField | undefined)[]): RawTable {
  const { cells, kinds } = table;
  const faulty = new Set(table.faults.map(([row]) => row));
  const faults = [...table.faults];
  for (const [row, problem] of cells.at(-1)!.strings.entries()) {
    if (!problem || faulty.has(row)) continue;
    const values = headings.map((_, at) => cells[at].strings[row]);
    const ofLine = faultOfLine(problem, values);
    if (ofLine) faults.push([row, ofLine]);
    for (const [at, field] of ofLine ? [] : fields.entries()) {
      const value = values[at];
      if (!field || !value || value === field.nullIf || (kinds.at(at)?.[row] ?? Kind.text) !== Kind.text) continue;
      const subject = `; ${describeFailure({ field: headings[at], value, code: "", reason: "" })}`;
      const reason = FAULTS_OF_FILE.exec(`; ${problem}`.split(subject).at(1) ?? "")?.[0];
      // A field that has been given a spelling or made text since reads such a value as it would have in the first file.
      const isJudgedAlike = field.type === "text" || (field.mask ?? field.decimalSymbol ?? field.alsoAccept);
      if (!reason || (isJudgedAlike && !reason.endsWith("formula"))) continue;
      faults.push([row, { field: field.name, value, code: "CELL_ERROR", reason, detail: NOT_MENDED }]);
    }
  }
  return { ...table, faults: faults.toSorted(([one], [other]) => one - other) };
}

/** The rows that have a fault, or a value in the first `width` columns, with the columns at `places`. */
export function filledRows({ numbers, cells, kinds, faults }: RawTable, width: number, places: number[]): RawTable {
  const faulty = new Set(faults.map(([row]) => row));
  const rows = rowRange(0, numbers.length).filter(
    (row) => faulty.has(row) || cells.some((column, at) => at < width && (column.get(row) as string | null)?.trim()),
  );
  return {
    numbers: Float64Array.from(rows, (row) => numbers[row]),
    cells: places.map((at) => cells[at].take(rows)),
    kinds: kinds.length > 0 ? places.map((at) => Uint8Array.from(rows, (row) => kinds[at][row])) : [],
    faults: faults.map(([row, failure]) => [rows.indexOf(row), failure]),
  };
}
