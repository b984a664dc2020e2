import { appendFileSync, closeSync, fsyncSync, openSync } from "node:fs";
import type { Field } from "../../../shared/fields.ts";
import type { Cause, Fate } from "../../../shared/rejects.ts";
import { OTHER_CAUSES } from "../../../shared/rejects.ts";
import type { Failure, RowSource } from "../../../shared/run.ts";
import type { Column } from "../../data/column.ts";
import { asNumbers } from "../../data/column.ts";
import { NumberColumn } from "../../data/number-column.ts";
import { TextColumn } from "../../data/text-column.ts";
import type { PackedFailures } from "../../runtime/planning/pack-failures.ts";
import { failureAt, isCause, packedFailuresOf, valuesOfFailures } from "../../runtime/planning/pack-failures.ts";
import type { Rejection } from "../../runtime/planning/rejections.ts";
import { withoutSecrets } from "../../runtime/planning/rejections.ts";
import { redactValue } from "../../base/secrets.ts";
import type { IndexLine } from "./reject-format.ts";
import { encodeColumns, spellings, rejectFiles } from "./reject-format.ts";
import { jsonLines } from "../formats/stored-files.ts";

/** A script can give each row a reason of its own. Past this many causes, a step's further ones are grouped as one. */
const MOST_CAUSES = 100;
const OTHER: Failure = { code: OTHER_CAUSES, reason: "other causes" };
const EXAMPLE_CHARACTERS = 200;

interface KnownCause {
  id: number;
  fate: Fate;
  failure: Failure;
}

function failureColumns(packed: PackedFailures): Column[] {
  const values = valuesOfFailures(packed);
  const holdsSecret = redactValue(packed.values) !== packed.values;
  return [
    new NumberColumn("integer", new Float64Array(packed.numbers)),
    holdsSecret ? TextColumn.fromStrings(values.strings.map((value) => value && redactValue(value))) : values,
    TextColumn.fromStrings([JSON.stringify(packed.kinds.map(withoutSecrets))]),
  ];
}

/** Appends a run's failing rows to its folder as they come, so that a kill loses none. */
export class RejectWriter {
  readonly #rows: number;
  readonly #index: number;
  readonly #causes = new Map<string, KnownCause[]>();
  #causeCount = 0;
  #sourceCount = 0;
  #size = 0;
  #flushedSize = 0;
  #pending: IndexLine[] = [];

  constructor(run: string) {
    this.#rows = openSync(rejectFiles(run).rows, "a");
    this.#index = openSync(rejectFiles(run).index, "a");
  }

  add(step: string, fate: Fate, rejection: Rejection, fields: Field[], sources: readonly RowSource[]): void {
    const { batch } = rejection;
    for (const source of sources.slice(this.#sourceCount)) this.#pending.push({ source });
    this.#sourceCount = sources.length;
    if (!this.#causes.has(step)) {
      this.#causes.set(step, []);
      this.#pending.push({ step, fields });
    }
    const rows = batch.length;
    const causes = new Float64Array(rows);
    const counts: Record<number, number> = {};
    const packed = packedFailuresOf(rejection);
    const causeOfKind: number[] = [];
    for (let row = 0, at = 0; row < rows; at += packed.sizes[row++]) {
      const id =
        (causes[row] =
        causeOfKind[packed.numbers[at]] ??=
          this.#causeOf(step, fate, failureAt(packed, at)).id);
      counts[id] = (counts[id] ?? 0) + 1;
    }
    const numbers = [batch.origins, causes, packed.sizes].map((values) => new NumberColumn("integer", values));
    const { columns } = batch;
    const spelt = columns.flatMap((column, at) =>
      column instanceof NumberColumn && (column.written || column.decimals) ? [at] : [],
    );
    const written = spelt.flatMap((at) => spellings(asNumbers(columns[at])));
    const bytes = encodeColumns([...numbers, ...columns, ...written, ...failureColumns(packed)]);
    appendFileSync(this.#rows, bytes);
    this.#pending.push({ block: { step, at: this.#size, size: bytes.length, rows, counts, spelt } });
    this.#size += bytes.length;
    appendFileSync(this.#index, jsonLines(this.#pending.splice(0)));
  }

  #causeOf(step: string, fate: Fate, first: Failure): KnownCause {
    const known = this.#causes.get(step)!;
    for (const cause of known) if (cause.fate === fate && isCause(cause.failure, first)) return cause;
    if (known.length >= MOST_CAUSES && first !== OTHER) return this.#causeOf(step, fate, OTHER);
    const { reason, code, field, value, detail } = withoutSecrets(first);
    const example = (value ?? detail)?.slice(0, EXAMPLE_CHARACTERS);
    const cause: Cause = { id: this.#causeCount++, step, fate, reason, code, field, example };
    this.#pending.push({ cause });
    return known[known.push({ id: cause.id, fate, failure: first }) - 1];
  }

  /** Returns once the rows so far would outlast a power cut. */
  flush(): void {
    if (this.#flushedSize === this.#size) return;
    for (const file of [this.#rows, this.#index]) fsyncSync(file);
    this.#flushedSize = this.#size;
  }

  close(): void {
    try {
      this.flush();
    } finally {
      for (const file of [this.#rows, this.#index]) closeSync(file);
    }
  }
}
