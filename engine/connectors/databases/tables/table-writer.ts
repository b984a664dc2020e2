import type { Batch } from "../../../data/batch.ts";
import { BatchStore } from "../../../data/batch-store.ts";
import type { Reject } from "../../../data/value.ts";
import type { Awaitable, PlanContext, Routed, Runner, StepRun } from "../../../sdk/step.ts";
import type { TableDescription } from "../connections/catalog.ts";
import { findColumn } from "../connections/catalog.ts";
import { parentsOf } from "../connections/relations.ts";
import type { RowWorker } from "../sessions/row-worker.ts";
import { plannedWritesOf } from "../sessions/turns.ts";
import type { Mapped } from "../values/mapping.ts";
import type { TableShape } from "./table-sql.ts";
import { alterations } from "./table-sql.ts";
import type { TargetSettings } from "./target-table.ts";
import { alterTarget, fieldsToFit, findTarget } from "./target-table.ts";
import type { NeededField } from "./widening.ts";
import { mayOutgrow, SizeWatch } from "./widening.ts";

/** Writes rows into a table as it is now. It is started again if the table changes between two batches. */
export interface TableWriter {
  process(batch: Batch, reject: Reject): AsyncIterable<Routed> | void;
  finish?(): AsyncIterable<Routed> | Promise<void>;
}

export interface Writing {
  settings: TargetSettings & { commitRows?: number; round?: boolean };
  shape: TableShape;
  /** The incoming fields that are written. */
  mapped: Mapped[];
  worker: RowWorker;
  /** The writer itself writes nothing until all rows have come. */
  gathers?: boolean;
}

function watchesOf({ settings, mapped, worker }: Writing, table: TableDescription) {
  const { dialect, conventions } = worker.session.database;
  return mapped.flatMap(({ index, field, column: name }) => {
    const column = findColumn(table, name);
    if (!column || !dialect.changeColumn || table.view) return [];
    if (!(settings.alterTable || column.grows) || !mayOutgrow(column, field)) return [];
    const round = Boolean(settings.round) && !column.grows;
    return { index, watch: new SizeWatch({ ...field, name }, column, { conventions, round }) };
  });
}

/** Makes tables hold the rows that it has been shown. */
export interface Fit {
  /** Makes the changes that the fields alone call for. */
  prepare(): Awaitable<void>;
  measure(batch: Batch): Awaitable<void>;
  /** Whether `widen` would alter a table. */
  isLacking(): boolean;
  widen(): Promise<void>;
}

/** The fit of one table, as far as the settings allow it to be altered. */
export class TableFit implements Fit {
  table: TableDescription;
  readonly #writing: Writing;
  readonly #alter: (fields: NeededField[]) => Promise<TableDescription>;
  #watches: ReturnType<typeof watchesOf>;

  private constructor(writing: Writing, table: TableDescription, context: PlanContext, run: StepRun) {
    const { settings, shape, worker } = writing;
    this.table = table;
    this.#writing = writing;
    this.#alter = (fields) => alterTarget(settings, { fields, grows: shape.grows }, worker, context, run);
    this.#watches = watchesOf(writing, table);
  }

  /** Finds the table, or makes it. */
  static async open(writing: Writing, context: PlanContext, run: StepRun): Promise<TableFit> {
    const { settings, worker } = writing;
    // Another step of the run would have the table locked by the time this one knew its sizes.
    const writers = plannedWritesOf(settings, context.environment);
    const shape = { grows: writers.length <= 1, ...writing.shape };
    return new TableFit({ ...writing, shape }, await findTarget(settings, shape, worker, context, run), context, run);
  }

  /** No row could make it alter the table. */
  get isSettled(): boolean {
    return this.#watches.length === 0 && !this.#lacks(this.#stated());
  }

  prepare(): Promise<void> {
    return this.#fit(this.#stated());
  }

  measure(batch: Batch): void {
    for (const { index, watch } of this.#watches) watch.add(batch.column(index));
  }

  isLacking(): boolean {
    return this.#lacks(this.#measured());
  }

  widen(): Promise<void> {
    return this.#fit(this.#measured());
  }

  #stated(): NeededField[] {
    return fieldsToFit(this.#writing.settings, this.table, this.#writing.shape.fields);
  }

  #measured(): NeededField[] {
    return this.#watches.flatMap(({ watch }) => watch.needed ?? []);
  }

  #lacks(fields: NeededField[]): boolean {
    return alterations(this.#writing.worker.session.database, this.table, fields).length > 0;
  }

  async #fit(fields: NeededField[]): Promise<void> {
    if (!this.#lacks(fields)) return;
    this.table = await this.#alter(fields);
    // A column that has just been added has not been watched.
    this.#watches = watchesOf(this.#writing, this.table);
  }
}

/**
 * Altering a table waits for all who use it, this run's own readers too, and MySQL commits in doing it. So the rows wait
 * until all have come, or until a marker. Where the step commits as it goes, the table is altered between two commits instead.
 */
export function writeWhenFitted(
  fit: Fit,
  { settings, worker, gathers }: Pick<Writing, "settings" | "worker" | "gathers">,
  run: StepRun,
  start: () => Awaitable<TableWriter>,
): Runner {
  const { session } = worker;
  const held = new BatchStore(run.memory, run.spill());
  let writer: TableWriter | undefined;
  let holds: boolean | undefined;
  async function* flush() {
    if (!writer) await fit.prepare();
    for (const batch of held) {
      await fit.measure(batch);
      yield {};
    }
    if (!writer || fit.isLacking()) {
      await fit.widen();
      writer = await start();
    }
    for (let batch; (batch = held.shift());) yield* writer.process(batch, run.rejecter(batch)) ?? [{}];
  }
  return {
    async *process(batch, reject) {
      holds ??= gathers || settings.commitRows === undefined || session.wholeLoads.size > 0;
      if (holds) return held.push(batch);
      if (!writer) await fit.prepare();
      await fit.measure(batch);
      if (fit.isLacking()) {
        if (writer && (session.database.dialect.definitionsCommit || run.copies > 1)) await worker.commit();
        await fit.widen();
        writer = undefined;
      }
      writer ??= await start();
      yield* writer.process(batch, reject) ?? [];
    },
    flush,
    async *finish() {
      yield* flush();
      yield* (await writer!.finish?.()) ?? [];
    },
  };
}

/** Opens a step that writes to one table, and makes the table fit its rows as far as the settings allow. */
export async function openTableWriter(
  writing: Writing,
  context: PlanContext,
  run: StepRun,
  start: (table: TableDescription) => Awaitable<TableWriter>,
): Promise<Runner> {
  const fit = await TableFit.open(writing, context, run);
  run.refersTo?.((table) => writing.worker.session.use((database) => parentsOf(database, table)));
  async function startWriting() {
    await run.afterDeletes?.();
    return start(fit.table);
  }
  return fit.isSettled ? startWriting() : writeWhenFitted(fit, writing, run, startWriting);
}
