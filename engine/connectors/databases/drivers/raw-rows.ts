import type { FieldType } from "../../../../shared/fields.ts";
import type { Column } from "../../../data/column.ts";
import { columnOf } from "../../../data/column.ts";
import { scaleOf } from "../../../data/exact.ts";
import { NumberColumn } from "../../../data/number-column.ts";
import type { RawRows } from "./driver.ts";
import { counted } from "../../../../shared/run-words.ts";

/** A batch ends at about this many bytes, however few rows it has. */
export const MOST_BATCH_BYTES = 16 * 2 ** 20;

/** A bigint is an integer, and a number a float. */
export type RawCell = string | Uint8Array | number | bigint | null;

export const widthError = (width: number, types: FieldType[]) =>
  new Error(`The query gave ${counted(width, "column")}, where ${counted(types.length, "was", "were")} expected`);

/** Collects the rows of a driver that gives a JavaScript value for each cell. */
export class RowCollector {
  readonly #types: FieldType[];
  readonly #batchRows: number;
  #cells: RawCell[][];
  #statements: number[] = [];
  #bytes = 0;

  constructor(types: FieldType[], batchRows: number) {
    this.#types = types;
    this.#batchRows = batchRows;
    this.#cells = types.map(() => []);
  }

  get isFull(): boolean {
    return this.#statements.length >= this.#batchRows || this.#bytes >= MOST_BATCH_BYTES;
  }

  add(row: readonly RawCell[], statement: number): void {
    if (row.length !== this.#types.length) throw widthError(row.length, this.#types);
    for (let index = 0; index < row.length; index++) {
      const cell = row[index];
      this.#cells[index].push(cell);
      if (typeof cell === "string" || isBytes(cell)) this.#bytes += cell.length;
    }
    this.#statements.push(statement);
  }

  take(): RawRows {
    const columns = this.#cells.map((cells, index) => columnOfCells(cells, this.#types[index]));
    const statements = Int32Array.from(this.#statements);
    this.#cells = this.#types.map(() => []);
    this.#statements = [];
    this.#bytes = 0;
    return { columns, statements };
  }
}

const isBytes = (cell: RawCell): cell is Uint8Array => typeof cell === "object" && cell !== null;
const isSpelt = (cell: RawCell) => typeof cell === "string" || cell === null;
const asBytes = (cell: RawCell) => (cell === null || isBytes(cell) ? cell : Buffer.from(String(cell)));
const asString = (cell: RawCell) => (cell === null ? null : String(cell));

/** Whether a number is a value of the type as it stands. */
const standsAs: Partial<Record<FieldType, (number: number, isInteger: boolean) => boolean>> = {
  integer: (number, isInteger) => isInteger && Number.isSafeInteger(number),
  decimal: (number) => scaleOf(number) >= 0,
  float: (number, isInteger) => (isInteger ? Number.isSafeInteger(number) : Number.isFinite(number)),
};

/** Undefined unless all the cells are numbers that need no converting. */
function numberColumn(cells: RawCell[], type: FieldType): Column | undefined {
  const stands = standsAs[type];
  if (!stands) return undefined;
  const values = new Float64Array(cells.length);
  for (let row = 0; row < cells.length; row++) {
    const cell = cells[row];
    const isInteger = typeof cell === "bigint";
    if (cell === null) values[row] = NaN;
    else if (!(isInteger || typeof cell === "number") || !stands((values[row] = Number(cell)), isInteger))
      return undefined;
  }
  return new NumberColumn(type as NumberColumn["type"], values);
}

export function columnOfCells(cells: RawCell[], type: FieldType): Column {
  if (type !== "binary" && cells.every(isSpelt)) return columnOf("text", cells);
  const numbers = numberColumn(cells, type);
  if (numbers) return numbers;
  return type === "binary" || cells.some(isBytes)
    ? columnOf("binary", cells.map(asBytes))
    : columnOf("text", cells.map(asString));
}

export interface Flowing {
  emit(rows: RawRows): void;
  /** Only the first call counts. */
  end(error?: unknown): void;
}

/** Turns a driver's events into batches, and holds the server back while they are not taken. */
export async function* pulled(
  socket: { pause(): void; resume(): void },
  start: (flowing: Flowing) => void,
): AsyncGenerator<RawRows> {
  const ready: RawRows[] = [];
  let ended: { error: unknown } | undefined;
  let wake = () => {};
  start({
    emit(rows) {
      if (ended) return;
      if (ready.push(rows) > 1) socket.pause();
      wake();
    },
    end(error) {
      ended ??= { error };
      wake();
    },
  });
  try {
    for (;;) {
      if (ready.length <= 1) socket.resume();
      const rows = ready.shift();
      if (ended?.error) throw ended.error;
      if (rows) yield rows;
      else if (ended) return;
      else await new Promise<void>((resolve) => (wake = resolve));
    }
  } finally {
    ended ??= { error: undefined };
    socket.resume();
  }
}
