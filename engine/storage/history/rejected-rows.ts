import {
  appendFileSync,
  existsSync,
  closeSync,
  constants,
  fsyncSync,
  openSync,
  readFileSync,
  writeSync,
} from "node:fs";
import type { Field, JsonValue } from "../../../shared/fields.ts";
import type { Cause, CauseSummary, RejectedRow, RowState } from "../../../shared/rejects.ts";
import { rowStates, withFailedValues } from "../../../shared/rejects.ts";
import type { Failure } from "../../../shared/run.ts";
import { readRange } from "../../base/system/read-range.ts";
import { Batch, rowRange } from "../../data/batch.ts";
import { asNumbers, asText } from "../../data/column.ts";
import { withEditedCells } from "../../data/edited-cells.ts";
import { batchToJson } from "../../data/json.ts";
import { Sources } from "../../runtime/transformations/sources.ts";
import type { Block, IndexLine } from "./reject-format.ts";
import { ColumnReader, rejectFiles } from "./reject-format.ts";
import { jsonLines, readJsonLines, unlessMissing } from "../formats/stored-files.ts";
import { waitForLock } from "../../connectors/file-systems/local/lock-file.ts";
import type { WrittenKeys } from "../../sdk/written-keys.ts";
import { deserialize } from "node:v8";
import type { RetriedBatch } from "../../runtime/planning/rejections.ts";

/** Rejected rows of one step, in the order that they failed and with their edits. */
interface StoredBatch extends RetriedBatch {
  step: string;
  fields: Field[];
  ids: Int32Array;
}

export interface RowChoice {
  step?: string;
  cause?: number;
  state?: RowState;
  ids?: ReadonlySet<number>;
}

/** A retry of some rows. `start` is what their step was called in it. */
interface Attempt {
  step: string;
  run: string;
  start: string;
  ids: number[];
}

type PlacedBlock = Block & { firstId: number };

/** Reads the columns at the end of a block. `sizes` are the rows' numbers of failures. */
function failureReader(reader: ColumnReader, sizes: Float64Array): (row: number) => Failure[] {
  let total = 0;
  const ends = sizes.map((size) => (total += size));
  const numbers = reader.numbers(total);
  const values = asText(reader.next("text", total));
  const kinds: Failure[] = JSON.parse(asText(reader.next("text", 1)).strings[0]!);
  return (row) => {
    const failures = [];
    for (let at = ends[row] - sizes[row]; at < ends[row]; at++)
      failures.push({ ...kinds[numbers[at]], value: values.strings[at] ?? undefined });
    return failures;
  };
}

/** The failing rows of a run itself, not of its children, as they stood when this was made. */
export class RejectedRows {
  readonly run: string;
  /** Gives meaning to the rows' origins. */
  readonly sources = new Sources();
  /** By step, the fields of its rejected rows. */
  readonly fields = new Map<string, Field[]>();
  readonly #files: ReturnType<typeof rejectFiles>;
  readonly #causes: Cause[] = [];
  readonly #blocks: PlacedBlock[] = [];
  readonly #states: Uint8Array;
  readonly #edits = new Map<number, Map<number, JsonValue>>();
  #editCount = 0;

  constructor(run: string) {
    this.run = run;
    this.#files = rejectFiles(run);
    let rows = 0;
    for (const line of readJsonLines<IndexLine>(this.#files.index)) {
      if ("source" in line) this.sources.base(line.source);
      else if ("fields" in line) this.fields.set(line.step, line.fields);
      else if ("cause" in line) this.#causes.push(line.cause);
      else {
        this.#blocks.push({ ...line.block, firstId: rows });
        rows += line.block.rows;
      }
    }
    this.#states = new Uint8Array(rows);
    this.#states.set(unlessMissing(() => readFileSync(this.#files.states).subarray(0, rows)) ?? []);
    for (const [row, field, value] of readJsonLines<[number, number, JsonValue]>(this.#files.edits))
      this.#noteEdit(row, field, value);
  }

  /** The largest first. */
  causes(): CauseSummary[] {
    const summaries = this.#causes.map((cause) => {
      return {
        ...cause,
        fields: this.fields.get(cause.step)!,
        rows: 0,
        waiting: 0,
        retried: 0,
        uncertain: 0,
        "failed-again": 0,
      };
    });
    for (const block of this.#blocks) {
      for (const [cause, rows] of Object.entries(block.counts)) summaries[Number(cause)].rows += rows;
      const states = this.#states.subarray(block.firstId, block.firstId + block.rows);
      if (states.some(Boolean))
        this.#numbers(block).causes.forEach((cause, row) => summaries[cause][rowStates[states[row]]]++);
    }
    for (const summary of summaries)
      summary.waiting = summary.rows - summary.retried - summary.uncertain - summary["failed-again"];
    return summaries.filter(({ rows }) => rows > 0).sort((one, other) => other.rows - one.rows);
  }

  *batches({ step, cause, state, ids }: RowChoice = {}): Generator<StoredBatch> {
    for (const block of this.#blocks) {
      if ((step !== undefined && block.step !== step) || (cause !== undefined && !block.counts[cause])) continue;
      const isChosen = (id: number) => (!state || this.stateOf(id) === state) && (!ids || ids.has(id));
      const rows = this.#rowsOf(block, cause).filter((row) => isChosen(block.firstId + row));
      if (rows.length > 0) yield this.#read(block, rows);
    }
  }

  /** A step's rows that were set aside and are in this state. */
  idsOf(step: string, state: RowState): number[] {
    const isSetAside = (cause: string) => this.#causes[Number(cause)].fate === "set-aside";
    return this.#blocks
      .filter((block) => block.step === step && Object.keys(block.counts).every(isSetAside))
      .flatMap(({ firstId, rows }) =>
        [...rowRange(firstId, firstId + rows)].filter((id) => this.stateOf(id) === state),
      );
  }

  page(cause: number, start: number, count: number): RejectedRow[] {
    const page: RejectedRow[] = [];
    let passed = 0;
    for (const block of this.#blocks) {
      const from = Math.max(0, start - passed);
      passed += block.counts[cause] ?? 0;
      if (!block.counts[cause] || passed <= start) continue;
      page.push(
        ...this.describe(this.#read(block, this.#rowsOf(block, cause).subarray(from, from + count - page.length))),
      );
      if (page.length >= count) break;
    }
    return page;
  }

  row(id: number): StoredBatch & { cause: Cause } {
    const block = this.#blocks.find(({ firstId, rows }) => id >= firstId && id < firstId + rows);
    if (!block) throw new Error(`The run has no rejected row ${id}`);
    const row = id - block.firstId;
    return { ...this.#read(block, Int32Array.of(row)), cause: this.#causes[this.#numbers(block).causes[row]] };
  }

  /** The first row with this origin that a step rejected, as it was before any edits. */
  find(step: string, origin: number): StoredBatch | undefined {
    for (const block of this.#blocks.filter((each) => each.step === step)) {
      const row = this.#numbers(block).origins.indexOf(origin);
      if (row >= 0) return this.#read(block, Int32Array.of(row), false);
    }
    return undefined;
  }

  /** The rows as JSON values, with all that is known of each. */
  describe({ step, batch, fields, ids, failures }: StoredBatch): RejectedRow[] {
    return batchToJson(batch, fields).map((values, row) => {
      const origin = this.sources.find(batch.origins[row]);
      const edited = [...(this.#edits.get(ids[row])?.keys() ?? [])];
      const isAsRead = origin?.step === step && edited.length === 0;
      return {
        id: ids[row],
        origin,
        values: isAsRead ? withFailedValues(values, fields, failures(row)) : values,
        edited,
        failures: failures(row),
        state: this.stateOf(ids[row]),
      };
    });
  }

  /** How many edits have been made to the rows. */
  editCount(): number {
    return this.#editCount;
  }

  stateOf(id: number): RowState {
    return rowStates[this.#states[id]];
  }

  /** The states are on the disk when this returns. */
  setStates(ids: Iterable<number>, state: RowState): void {
    const sorted = Int32Array.from(ids).sort();
    for (const id of sorted) this.#states[id] = rowStates.indexOf(state);
    const file = openSync(this.#files.states, constants.O_WRONLY | constants.O_CREAT);
    try {
      for (let from = 0, to = 1; from < sorted.length; from = to++) {
        while (sorted[to] === sorted[to - 1] + 1) to++;
        writeSync(file, this.#states, sorted[from], to - from, sorted[from]);
      }
      fsyncSync(file);
    } finally {
      closeSync(file);
    }
  }

  /** The row as it failed stays stored beneath its edits. */
  edit(id: number, field: number, value: JsonValue): void {
    appendFileSync(this.#files.edits, jsonLines([[id, field, value]]));
    this.#noteEdit(id, field, value);
  }

  /** The start of the latest full run that the user has found not to have loaded a step's rows. */
  checkedUpTo(step: string): number {
    const checks = readJsonLines<[step: string, startedAt: number]>(this.#files.checked);
    return checks.findLast(([checked]) => checked === step)?.[1] ?? 0;
  }

  setCheckedUpTo(step: string, startedAt: number): void {
    appendFileSync(this.#files.checked, jsonLines([[step, startedAt]]));
  }

  /** By step, what it detected in its files. Only a run that has finished keeps that. */
  detected(): Map<string, unknown[]> {
    const bytes = unlessMissing(() => readFileSync(this.#files.detected));
    return bytes?.length ? deserialize(bytes) : new Map();
  }

  /** What the run wrote to tables, if it kept that. */
  writtenKeys(): WrittenKeys[] | undefined {
    const bytes = unlessMissing(() => readFileSync(this.#files.keys));
    return bytes?.length ? deserialize(bytes) : undefined;
  }

  /** The run whose retry of a step's rows finished, if one is known. */
  retriedBy(step: string): string | undefined {
    return readJsonLines<[step: string, run: string]>(this.#files.retries).findLast(([each]) => each === step)?.[1];
  }

  setRetriedBy(step: string, run: string): void {
    appendFileSync(this.#files.retries, jsonLines([[step, run]]));
  }

  /** The retries that were started for a step's rows, the latest first. */
  attempts(step: string): Attempt[] {
    return readJsonLines<Attempt>(this.#files.attempts)
      .filter((each) => each.step === step)
      .toReversed();
  }

  addAttempt(attempt: Attempt): void {
    appendFileSync(this.#files.attempts, jsonLines([attempt]));
  }

  /** Of a retry that did not finish: whether the user has found its rows in the target all the same. */
  isFoundLoaded(): boolean {
    return existsSync(this.#files.loaded);
  }

  setFoundLoaded(): void {
    appendFileSync(this.#files.loaded, "");
  }

  #noteEdit(id: number, field: number, value: JsonValue): void {
    this.#editCount++;
    this.#edits.set(id, (this.#edits.get(id) ?? new Map<number, JsonValue>()).set(field, value));
  }

  /** The first two columns, which can be read without the rest. */
  #numbers({ at, size, rows }: Block) {
    const reader = new ColumnReader(readRange(this.#files.rows, at, at + Math.min(size, (rows + 2) * 16)));
    return { origins: reader.numbers(rows), causes: reader.numbers(rows) };
  }

  #rowsOf(block: Block, cause?: number): Int32Array {
    const all = rowRange(0, block.rows);
    if (cause === undefined || block.counts[cause] === block.rows) return all;
    const causes = this.#numbers(block).causes;
    return all.filter((row) => causes[row] === cause);
  }

  #read(
    { step, at, size, rows: length, firstId, spelt = [] }: PlacedBlock,
    rows: Int32Array,
    withEdits = true,
  ): StoredBatch {
    const fields = this.fields.get(step)!;
    const reader = new ColumnReader(readRange(this.#files.rows, at, at + size));
    const [origins] = [0, 1].map(() => asNumbers(reader.next("integer", length)));
    const sizes = reader.counts(length);
    const whole = fields.map(({ type }) => reader.next(type, length));
    for (const index of spelt) reader.respell(asNumbers(whole[index]));
    const columns = whole.map((column) => column.take(rows));
    const failuresAt = failureReader(reader, sizes);
    const ids = rows.map((row) => firstId + row);
    const edits = [...ids].flatMap((id, row) => (this.#edits.has(id) ? [{ row, edited: this.#edits.get(id)! }] : []));
    const editedColumns = columns.map((column, index) => {
      const changes = edits.filter(({ edited }) => edited.has(index));
      if (changes.length === 0 || !withEdits) return column;
      return withEditedCells(
        column,
        fields[index],
        changes.map(({ row, edited }) => [row, edited.get(index)!]),
      );
    });
    const failures = (row: number) => failuresAt(rows[row]);
    const edited = (row: number) => [...(this.#edits.get(ids[row])?.keys() ?? [])].map((index) => fields[index].name);
    return { step, fields, batch: Batch.of(editedColumns, origins.take(rows).values), ids, failures, edited };
  }
}

/** Gives a step's rows in one state another, and returns them. No two processes get the same row. */
export async function changeRowStates(run: string, step: string, from: RowState, to: RowState) {
  const lock = await waitForLock(rejectFiles(run).lock);
  try {
    const rows = new RejectedRows(run);
    const ids = rows.idsOf(step, from);
    rows.setStates(ids, to);
    return { rows, ids };
  } finally {
    lock.release();
  }
}
