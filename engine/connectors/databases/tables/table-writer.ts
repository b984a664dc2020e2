import type { Batch } from "../../../data/batch.ts";
import { BatchStore } from "../../../data/batch-store.ts";
import type { Reject } from "../../../data/value.ts";
import type { Awaitable, PlanContext, Routed, Runner, StepRun } from "../../../sdk/step.ts";
import type { TableDescription } from "../connections/catalog.ts";
import { findColumn } from "../connections/catalog.ts";
import type { RowWorker } from "../sessions/row-worker.ts";
import { mayBeSameTable } from "../sessions/table-writes.ts";
import { plannedTables } from "../sessions/turns.ts";
import type { Mapped } from "../values/mapping.ts";
import type { TableShape } from "./table-sql.ts";
import { alterations } from "./table-sql.ts";
import type { TargetSettings } from "./target-table.ts";
import { alterTarget, fieldsToFit, findTarget } from "./target-table.ts";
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

/**
 * Opens a step that writes to one table, and makes the table fit its rows as far as the settings allow.
 *
 * Altering a table waits for all who use it, this run's own readers too, and MySQL commits in doing it. So where a table
 * may need altering, the rows wait until all have come. With a commit size, it is altered between two commits instead.
 */
export async function openTableWriter(
  writing: Writing,
  context: PlanContext,
  run: StepRun,
  start: (table: TableDescription) => Awaitable<TableWriter>,
): Promise<Runner> {
  const { settings, worker } = writing;
  const { database } = worker.session;
  // Another step of the run would have the table locked by the time this one knew its sizes.
  const writers = plannedTables(context.environment.run).filter(({ table }) => mayBeSameTable(table, settings.table));
  const shape = { ...writing.shape, grows: writers.length <= 1 };
  let table = await findTarget(settings, shape, worker, context, run);
  let watches = watchesOf(writing, table);
  const measure = (batch: Batch) => watches.forEach(({ index, watch }) => watch.add(batch.column(index)));
  const stated = () => fieldsToFit(settings, table, shape.fields);
  const measured = () => watches.flatMap(({ watch }) => watch.needed ?? []);
  const isLacking = (fields: ReturnType<typeof measured>) => alterations(database, table, fields).length > 0;

  async function fit(fields: ReturnType<typeof measured>): Promise<void> {
    if (!isLacking(fields)) return;
    table = await alterTarget(settings, { fields, grows: shape.grows }, worker, context, run);
    // A column that has just been added has not been watched.
    watches = watchesOf(writing, table);
  }

  const isSettled = watches.length === 0 && !isLacking(stated());
  if (isSettled) return start(table);

  if (settings.commitRows === undefined || writing.gathers) {
    const held = new BatchStore(run.memory, run.spill());
    return {
      process: (batch) => held.push(batch),
      async *finish() {
        await fit(stated());
        for (const batch of watches.length > 0 ? held : []) {
          measure(batch);
          yield {};
        }
        await fit(measured());
        const writer = await start(table);
        for (let batch; (batch = held.shift());) yield* writer.process(batch, run.rejecter(batch)) ?? [{}];
        yield* (await writer.finish?.()) ?? [];
      },
    };
  }

  await fit(stated());
  let writer = await start(table);
  return {
    async *process(batch, reject) {
      measure(batch);
      if (isLacking(measured())) {
        if (database.dialect.definitionsCommit || run.copies > 1) await worker.commit();
        await fit(measured());
        writer = await start(table);
      }
      yield* writer.process(batch, reject) ?? [];
    },
    finish: () => writer.finish?.(),
  };
}
