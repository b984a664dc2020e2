import type { Field } from "../../../../shared/fields.ts";
import { MAY_BE_OLDER } from "../../../../shared/rejects.ts";
import type { Failure } from "../../../../shared/run.ts";
import type { Batch } from "../../../data/batch.ts";
import { NumberColumn } from "../../../data/number-column.ts";
import type { PlanContext, Runner, StepPlan, StepRun } from "../../../sdk/step.ts";
import { fitRemedies } from "../tables/table-settings.ts";
import type { Intent } from "./changes.ts";
import type { RetryFacts } from "../../../sdk/written-keys.ts";
import { writtenKeysOf } from "../../../sdk/written-keys.ts";
import { TableChanger } from "./changes.ts";
import type { KeySetting, PlannedKey } from "../keys/key-settings.ts";
import { isEquality, keyedBy, keyRemedies, planKeys } from "../keys/key-settings.ts";
import type { Mapped, MappingSetting } from "../values/mapping.ts";
import { fieldsAsColumns, mapFields, mapsByName } from "../values/mapping.ts";
import { Faults, pick, resumableWriting, RowWorker } from "../sessions/row-worker.ts";
import type { TableShape } from "../tables/table-sql.ts";
import { describeTable } from "../connections/catalog.ts";
import type { TableWriter } from "../tables/table-writer.ts";
import { openTableWriter } from "../tables/table-writer.ts";
import { tableTarget } from "../sessions/statement-changes.ts";
import { tableWrite } from "../sessions/table-writes.ts";

/** What Insert/update, Update, Delete and Synchronize table have in common. */

export interface ChangeSettings {
  connection: string;
  table: string;
  createTable?: boolean;
  alterTable?: boolean;
  missingFields?: "fail" | "allow";
  keys: KeySetting[];
  /** Missing where rows are only deleted. */
  columns?: (MappingSetting & { update?: boolean })[];
  otherFields?: boolean;
  commitRows?: number;
  round?: boolean;
  compareFirst?: boolean;
  unroundedKeys?: boolean;
  nullKeys: "one-row" | "match" | "never";
  similarKeys: "fail" | "same";
  shortKeys: "fail" | "differ";
}

export interface ChangeKind {
  intents(batch: Batch): (row: number) => Intent;
  mayInsert: boolean;
  onlyDeletes?: boolean;
  alsoDeletes?: boolean;
  demandsKey?: Intent[];
  /** Rows that are in the table already stay as they are. */
  neverUpdates?: boolean;
  /** An incoming field that is not written unless it is listed. */
  skipped?: number;
  foundField?: string;
}

function changedColumns(settings: ChangeSettings, context: PlanContext, skipped?: number) {
  const { keys, columns } = settings;
  const planned = planKeys(keys, context);
  const keyOf = (index: number) =>
    planned.find(({ comparison, operands }) => isEquality(comparison) && operands[0].index === index);
  const mapped = columns
    ? mapFields(columns, context, (index) => index !== skipped, "columns", mapsByName(settings))
    : [];
  return mapped.map(({ pair, ...each }) => {
    const key = pair ? undefined : keyOf(each.index);
    return {
      ...each,
      listed: pair !== undefined,
      column: key?.column ?? each.column,
      update: pair ? (pair.update ?? true) : !key,
    };
  });
}

/** The columns that are not listed, as they would be. Only a step that inserts has columns that it does not update. */
const asSettings = (mapped: ReturnType<typeof changedColumns>, mayInsert: boolean) =>
  mapped
    .filter(({ listed, update }) => !listed && (update || mayInsert))
    .map(({ field: { name }, column, update }) => ({
      field: name,
      ...(column !== name && { column }),
      ...(!update && { update }),
    }));

export function changeShape(settings: ChangeSettings, context: PlanContext, skipped?: number): TableShape {
  const fields = fieldsAsColumns(changedColumns(settings, context, skipped));
  const names = new Set(settings.keys.map(({ column }) => column.toLowerCase()));
  const keys = fields.map(({ name }) => name).filter((name) => names.has(name.toLowerCase()));
  const unique = keys.length === names.size && settings.keys.every(({ comparison }) => isEquality(comparison));
  return { fields, keys, unique, byName: mapsByName(settings) };
}

export const changeRemedies = async (settings: ChangeSettings, failures: Failure[], context: PlanContext) => [
  ...(await fitRemedies(settings, changedColumns(settings, context), failures, context)),
  ...keyRemedies(failures),
];

/** The keys as they are searched for. `inserted` is what an insert writes. */
function searchedKeys({ keys, nullKeys, round }: ChangeSettings, inserted: Mapped[], context: PlanContext) {
  return planKeys(keys, context).map(({ column, comparison, operands }): PlannedKey => {
    const writesKey = (each: Mapped) =>
      each.column.toLowerCase() === column.toLowerCase() && each.index === operands[0].index;
    return {
      column,
      operands,
      comparison: comparison === "=" && nullKeys !== "never" ? "same" : comparison,
      rounded: round && isEquality(comparison) && inserted.some(writesKey),
    };
  });
}

/** For `retry`, see `inRetry`. */
export function planChanges(
  settings: ChangeSettings,
  context: PlanContext,
  kind: ChangeKind,
  retry?: RetryFacts,
): StepPlan {
  const { mayInsert, demandsKey = [], neverUpdates, foundField, skipped } = kind;
  const mapped = changedColumns(settings, context, skipped);
  if (mapsByName(settings)) context.implied("columns", [...settings.columns!, ...asSettings(mapped, mayInsert)]);
  const updated = mapped.filter(({ update }) => update && !neverUpdates);
  const insertedOnly = mayInsert ? mapped.filter((each) => !updated.includes(each)) : [];
  const keys = searchedKeys(settings, mayInsert ? mapped : [], context);
  const rules = {
    keys: settings.unroundedKeys ? keys.map((key) => ({ ...key, rounded: false })) : keys,
    storedKeys: settings.unroundedKeys ? keys : undefined,
    updated,
    insertedOnly,
    mayInsert,
    deletes: kind.onlyDeletes ? ("only" as const) : kind.alsoDeletes ? ("also" as const) : undefined,
    demandsKey,
    guardsNulls: settings.nullKeys === "one-row" && settings.keys.some(({ comparison }) => comparison === "="),
    guardsSpelling: settings.similarKeys === "fail",
    comparesFirst: settings.compareFirst ?? false,
    round: settings.round ?? false,
    retry,
    onlyLooks: context.preview,
  };
  const fields: Field[] = foundField ? [...context.input, { name: foundField, type: "boolean" }] : context.input;
  function writerOf(changer: TableChanger, worker: RowWorker): TableWriter {
    return {
      process(batch, reject) {
        const faults = new Faults();
        const found = new Float64Array(batch.length);
        const work = changer.work(batch, kind.intents(batch), faults, found);
        const flagged = (rows: Int32Array) => pick(batch, rows).append([new NumberColumn("boolean", found).take(rows)]);
        return worker.process(batch, reject, faults, async (rows, database) => ({
          ...(await work(rows, database)),
          batch: foundField ? flagged(rows) : undefined,
        }));
      },
    };
  }
  async function onlyLook(run: StepRun): Promise<Runner> {
    const worker = await RowWorker.open({ connection: settings.connection }, context, run);
    const table = await worker.session.use((database) => describeTable(database, settings.table));
    // A table that is gone has nothing newer.
    return table
      ? writerOf(new TableChanger(rules, table, worker), worker)
      : { process: (batch) => run.dropped(batch.length) };
  }
  if (retry && context.preview) return { kind: "ordered", rows: "filters", fields, open: onlyLook };
  const keyed = kind.onlyDeletes
    ? { ...keyedBy(keys, [], context), keptFields: undefined, onlyDeletes: true }
    : keyedBy(keys, updated, context);
  return {
    kind: "sink",
    ...resumableWriting(settings, context),
    inRetry: (facts) => planChanges(settings, context, kind, facts),
    setsAside: retry && MAY_BE_OLDER,
    writes: [{ ...tableWrite(settings, context), keyed }],
    tableRows: kind.onlyDeletes ? "deletes" : mayInsert ? "inserts" : undefined,
    fields,
    async open(run) {
      const target = tableTarget(settings.connection, settings.table);
      const again = kind.onlyDeletes ? { target, effect: "removes" as const } : { target };
      const worker = await RowWorker.open(
        { ...settings, changes: `rows of table ${settings.table}`, again },
        context,
        run,
      );
      const writing = { settings, shape: changeShape(settings, context, skipped), mapped, worker };
      return openTableWriter(writing, context, run, async (table) => {
        const changer = new TableChanger(rules, table, worker);
        (await writtenKeysOf(run.shared)).push(changer.history.written);
        await worker.session.use((database) => changer.keys.adviseIndex(database, run));
        await worker.session.use((database) => changer.keys.refuseLostZeros(database));
        await worker.session.use((database) => changer.padded.watch(database, settings));
        return writerOf(changer, worker);
      });
    },
  };
}
