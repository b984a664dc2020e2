import type { Field } from "../../../../shared/fields.ts";
import type { Failure } from "../../../../shared/run.ts";
import type { OrderedRows } from "../../../compute/rows/history-order.ts";
import { HistoryOrder } from "../../../compute/rows/history-order.ts";
import { lastColumn } from "../../../compute/rows/batches.ts";
import { resourcesOf } from "../../../compute/rows/resources.ts";
import { DimensionLoader, LATE_ROW, planLoading } from "../../../connectors/databases/changes/dimension-loader.ts";
import { keyRemedies } from "../../../connectors/databases/keys/key-settings.ts";
import { takeRows } from "../../../connectors/formats/text/load-text.ts";
import { Batch } from "../../../data/batch.ts";
import type { Column } from "../../../data/column.ts";
import { columnOf } from "../../../data/column.ts";
import type { Time } from "../../../data/time.ts";
import type { Reject } from "../../../data/value.ts";
import { demandTable } from "../../../connectors/databases/connections/catalog.ts";
import type { DimensionSettings } from "../../../connectors/databases/changes/dimension-settings.ts";
import {
  attributesOf,
  dimensionSettings,
  dimensionShape,
} from "../../../connectors/databases/changes/dimension-settings.ts";
import { planNaturalKeys, timesOf } from "../../../connectors/databases/changes/dimension-settings.ts";
import { DimensionTable } from "../../../connectors/databases/changes/dimension-table.ts";
import { MOST_KEYS } from "../../../connectors/databases/keys/matching.ts";
import { Faults, pick, RowWorker } from "../../../connectors/databases/sessions/row-worker.ts";
import { returnedColumns, returnedFields } from "../../../connectors/databases/queries/returned-values.ts";
import { checkKeySettings } from "../../../connectors/databases/changes/surrogate-keys.ts";
import { fitRemedies, sqlAction, tableCaption } from "../../../connectors/databases/tables/table-settings.ts";
import type { TableWriter } from "../../../connectors/databases/tables/table-writer.ts";
import { openTableWriter } from "../../../connectors/databases/tables/table-writer.ts";
import { versionAt } from "../../../connectors/databases/changes/versions.ts";
import type { PlanContext, Remedy, StepPlan, StepRun } from "../../../sdk/step.ts";
import { defineStep } from "../../../sdk/step.ts";
import { tableWrite } from "../../../connectors/databases/sessions/table-writes.ts";

const keyFieldOf = ({ keyColumn, keyField = keyColumn }: DimensionSettings): Field => ({
  name: keyField,
  type: "integer",
});

async function planLookUp(settings: DimensionSettings, context: PlanContext): Promise<StepPlan> {
  const natural = planNaturalKeys(settings.keys, context);
  const datesOf = timesOf(settings.dateField, "dateField", context);
  const added = await returnedFields(settings, context);
  return {
    kind: "ordered",
    independentRows: true,
    copies: true,
    fields: [...context.input, keyFieldOf(settings), ...added],
    async open(run) {
      const worker = await RowWorker.open({ connection: settings.connection }, context, run);
      const table = await worker.session.use((database) => demandTable(database, settings.table));
      const { converters, ...wanted } = returnedColumns(settings, added, table, context);
      const dimension = new DimensionTable(settings, natural, wanted, table, worker.session);
      await worker.session.use((database) => dimension.keys.adviseIndex(database, run));
      return {
        process(batch, reject) {
          const faults = new Faults();
          const keyValues = dimension.keys.values(batch, faults.add);
          const dates = datesOf(batch, faults.add);
          return worker.process(batch, reject, faults, async (rows) => {
            const versions = await dimension.read(keyValues, rows);
            const found = Array.from(rows, (row) =>
              dates.isNull(row) ? undefined : versionAt(versions.get(row) ?? [], dates.get(row) as Time),
            );
            const keys = columnOf(
              "integer",
              found.map((version) => version?.key ?? dimension.unknownKey),
            );
            const values = wanted.fields.map(({ type }, at) => {
              const column = columnOf(
                type,
                found.map((version) => version?.attributes[at] ?? null),
              );
              return converters[at](column, (index, failure) => faults.add(rows[index], failure));
            });
            return { input: versions.size, batch: pick(batch, rows).append([keys, ...values]) };
          });
        },
      };
    },
  };
}

/** Gives the rows with their keys, and then with their `places` if there are any. */
function load(
  loader: DimensionLoader,
  worker: RowWorker,
  given: Omit<OrderedRows, "places"> & { places?: Column },
  reject: Reject,
) {
  const { batch, isSuperseded, places } = given;
  const faults = new Faults();
  const fitted = loader.fit(batch, faults.add);
  return worker.process(batch, reject, faults, async (rows, database) => {
    const { keys, ...done } = await loader.load(fitted, rows, isSuperseded, database);
    return { ...done, batch: pick(batch, rows).append(places ? [keys, places.take(rows)] : [keys]) };
  });
}

/** Any row may be older than those before it, so none is loaded until all have arrived. */
function loadByDate(loader: DimensionLoader, worker: RowWorker, run: StepRun, context: PlanContext): TableWriter {
  const order = new HistoryOrder(resourcesOf(run, context));
  return {
    process(batch, reject) {
      const faults = new Faults();
      const { keyValues, dates, exactDates } = loader.fit(batch, faults.add);
      const rows = faults.soundRows(0, batch.length);
      faults.release(0, batch.length, reject);
      if (rows.length === 0) return;
      order.add(pick(batch, rows), takeRows(keyValues, rows), dates.take(rows), exactDates.take(rows));
    },
    async *finish() {
      for (const rows of order.ordered()) {
        if (rows.batch.length === 0) {
          yield {};
          continue;
        }
        const failed = new Set<number>();
        const reject: Reject = (row, failure) => {
          failed.add(rows.places.get(row) as number);
          run.rejecter(rows.batch)(row, failure);
        };
        for await (const loaded of load(loader, worker, rows, reject)) {
          const kept =
            loaded instanceof Batch && loaded.filter((row) => !failed.has(lastColumn(loaded).get(row) as number));
          yield (kept && kept.length > 0 && order.answer(kept)) || {};
        }
      }
      yield* order.rest();
    },
  };
}

function lateRowRemedies(failures: Failure[]): Remedy[] {
  const cures = ({ code }: Failure) => code === LATE_ROW;
  if (!failures.some(cures)) return [];
  const message = "contradict a version that was seen again later";
  return [{ label: "Let them hold until then", message, settings: { lateRows: "interrupt" }, cures }];
}

function planLoad(settings: DimensionSettings, context: PlanContext): StepPlan {
  checkKeySettings(settings);
  const loading = planLoading(settings, context);
  const shape = dimensionShape(settings, context);
  return {
    kind: "sink",
    writes: [tableWrite(settings, context)],
    fields: [...context.input, keyFieldOf(settings)],
    async open(run) {
      const worker = await RowWorker.open({ ...settings, changes: `rows of table ${settings.table}` }, context, run);
      const { session } = worker;
      const gathers = settings.lateRows !== "as-they-come";
      const mapped = [...loading.members, ...loading.attributes];
      return openTableWriter({ settings, shape, mapped, worker, gathers }, context, run, async (table) => {
        const loader = new DimensionLoader(loading, table, session);
        worker.mostRows = Math.min(worker.mostRows, MOST_KEYS);
        await session.change(async (database) => {
          await loader.table.addUnknownMember();
          await loader.table.keys.adviseIndex(database, run);
        });
        if (gathers) return loadByDate(loader, worker, run, context);
        return { process: (batch, reject) => load(loader, worker, { batch, isSuperseded: () => false }, reject) };
      });
    },
  };
}

export default defineStep({
  label: "Dimension",
  icon: "history",
  help:
    "Keeps a slowly changing dimension, or looks up in one, and adds the key of the version that held at the row's date. " +
    "A member that a lookup does not find gets the key 0.",
  keywords: ["scd", "warehouse", "star", "surrogate key", "type 2", "history"],
  settings: dimensionSettings,
  caption: tableCaption,
  actions: sqlAction(dimensionSettings, dimensionShape),
  remedies: async (settings, failures, context) => [
    ...(await fitRemedies(settings, attributesOf(settings, context), failures, context)),
    ...keyRemedies(failures),
    ...lateRowRemedies(failures),
  ],
  plan: (settings, context) => (settings.mode === "load" ? planLoad : planLookUp)(settings, context),
  examples: [
    {
      title: "Keep the history of a customer's city",
      settings: {
        connection: "db",
        table: "customers",
        createTable: true,
        keys: [{ field: "code" }],
        columns: [{ field: "city" }],
        dateField: "day",
        keyColumn: "id",
      },
      input: {
        fields: { code: "text", city: "text", day: "date" },
        rows: [
          ["a", "Porto", "2024-01-01"],
          ["a", "Porto", "2024-02-01"],
          ["a", "Faro", "2024-03-01"],
        ],
      },
      output: {
        fields: { code: "text", city: "text", day: "date", id: "integer" },
        rows: [
          ["a", "Porto", "2024-01-01", 1],
          ["a", "Porto", "2024-02-01", 1],
          ["a", "Faro", "2024-03-01", 2],
        ],
      },
      queries: {
        "SELECT id, version, date(date_from), city FROM customers WHERE id > 0": [
          [1, 1, "1900-01-01", "Porto"],
          [2, 2, "2024-03-01", "Faro"],
        ],
      },
    },
  ],
});
