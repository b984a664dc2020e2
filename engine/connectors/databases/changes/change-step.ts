import type { Batch } from "../../../data/batch.ts";
import { NumberColumn } from "../../../data/number-column.ts";
import type { PlanContext, StepPlan } from "../../../sdk/step.ts";
import type { Intent } from "./changes.ts";
import { TableChanger } from "./changes.ts";
import type { KeySetting } from "../tables/key-settings.ts";
import { planKeys } from "../tables/key-settings.ts";
import type { MappingSetting } from "../tables/mapping.ts";
import { fieldsAsColumns, mapFields } from "../tables/mapping.ts";
import { Faults, pick, RowWorker } from "../sessions/row-worker.ts";
import type { TableShape } from "../tables/table-sql.ts";
import { openTarget } from "../tables/target-table.ts";

/** What Insert/update, Update, Delete and Synchronize table have in common. */

export interface ChangeSettings {
  connection: string;
  table: string;
  createTable?: boolean;
  keys: KeySetting[];
  /** Missing where rows are only deleted. */
  columns?: (MappingSetting & { update?: boolean })[];
  commitRows?: number;
  round?: boolean;
}

export interface ChangeKind {
  intents(batch: Batch): (row: number) => Intent;
  mayInsert: boolean;
  demandsKey?: boolean;
  /** Rows that are in the table already stay as they are. */
  neverUpdates?: boolean;
  /** An incoming field that is not written unless it is listed. */
  skipped?: number;
  foundField?: string;
}

export function changedColumns({ keys, columns }: ChangeSettings, context: PlanContext, skipped?: number) {
  const planned = planKeys(keys, context);
  const keyOf = (index: number) =>
    planned.find(({ comparison, operands }) => ["=", "same"].includes(comparison) && operands[0].index === index);
  const mapped = columns ? mapFields(columns, context, (index) => index !== skipped) : [];
  return mapped.map(({ pair, ...each }) => {
    const key = pair ? undefined : keyOf(each.index);
    return { ...each, column: key?.column ?? each.column, update: pair ? (pair.update ?? true) : !key };
  });
}

/** The list of columns that would write the same. Only a step that inserts has columns that it does not update. */
const asSettings = (mapped: ReturnType<typeof changedColumns>, mayInsert: boolean) =>
  mapped
    .filter(({ update }) => update || mayInsert)
    .map(({ field: { name }, column, update }) => ({
      field: name,
      ...(column !== name && { column }),
      ...(!update && { update }),
    }));

export function changeShape(settings: ChangeSettings, context: PlanContext, skipped?: number): TableShape {
  const fields = fieldsAsColumns(changedColumns(settings, context, skipped));
  const names = new Set(settings.keys.map(({ column }) => column.toLowerCase()));
  return { fields, keys: fields.map(({ name }) => name).filter((name) => names.has(name.toLowerCase())) };
}

export function planChanges(settings: ChangeSettings, context: PlanContext, kind: ChangeKind): StepPlan {
  const { mayInsert, demandsKey = false, neverUpdates, foundField, skipped } = kind;
  const mapped = changedColumns(settings, context, skipped);
  if (settings.columns?.length === 0) context.implied("columns", asSettings(mapped, mayInsert));
  const updated = mapped.filter(({ update }) => update && !neverUpdates);
  const insertedOnly = mayInsert ? mapped.filter((each) => !updated.includes(each)) : [];
  const keys = planKeys(settings.keys, context);
  const rules = { keys, updated, insertedOnly, mayInsert, demandsKey, round: settings.round ?? false };
  return {
    kind: "sink",
    fields: foundField ? [...context.input, { name: foundField, type: "boolean" }] : context.input,
    async open(run) {
      const worker = await RowWorker.open({ ...settings, changes: `rows of table ${settings.table}` }, context, run);
      const table = await openTarget(settings, changeShape(settings, context, skipped), worker, context, run);
      const changer = new TableChanger(rules, table, worker);
      await worker.session.use((database) => changer.keys.adviseIndex(database, run));
      return {
        process(batch, reject) {
          const faults = new Faults();
          const found = new Float64Array(batch.length);
          const work = changer.work(batch, kind.intents(batch), faults, found);
          const flagged = (rows: Int32Array) =>
            pick(batch, rows).append([new NumberColumn("boolean", found).take(rows)]);
          return worker.process(batch, reject, faults, async (rows, database) => ({
            ...(await work(rows, database)),
            batch: foundField ? flagged(rows) : undefined,
          }));
        },
      };
    },
  };
}
