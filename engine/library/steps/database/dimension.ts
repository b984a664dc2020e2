import type { Field } from "../../../../shared/fields.ts";
import { reachable } from "../../../../shared/graph.ts";
import { counted } from "../../../../shared/run-words.ts";
import { SettingError, withFixes } from "../../../base/errors.ts";
import type { Failure } from "../../../../shared/run.ts";
import type { OrderedRows } from "../../../compute/rows/history-order.ts";
import { HistoryOrder } from "../../../compute/rows/history-order.ts";
import { lastColumn } from "../../../compute/rows/batches.ts";
import { resourcesOf } from "../../../compute/rows/resources.ts";
import { DimensionLoader, LATE_ROW, planLoading } from "../../../connectors/databases/changes/dimension-loader.ts";
import { keyedBy, keyRemedies } from "../../../connectors/databases/keys/key-settings.ts";
import { takeRows } from "../../../connectors/formats/text/load-text.ts";
import { Batch } from "../../../data/batch.ts";
import type { Column } from "../../../data/column.ts";
import { columnOf, constantColumn } from "../../../data/column.ts";
import type { Time } from "../../../data/time.ts";
import type { Reject } from "../../../data/value.ts";
import { InferredMembers } from "../../../connectors/databases/changes/inferred-members.ts";
import { MissingMembers } from "../../../connectors/databases/changes/missing-members.ts";
import { mapFields } from "../../../connectors/databases/values/mapping.ts";
import { executionOf } from "../../../runtime/transformations/execution.ts";
import type { TableDescription } from "../../../connectors/databases/connections/catalog.ts";
import { demandTable, describeTable } from "../../../connectors/databases/connections/catalog.ts";
import type { DimensionSettings } from "../../../connectors/databases/changes/dimension-settings.ts";
import {
  attributesOf,
  dimensionSettings,
  dimensionShape,
  placesLateRows,
} from "../../../connectors/databases/changes/dimension-settings.ts";
import { planNaturalKeys, timesOf } from "../../../connectors/databases/changes/dimension-settings.ts";
import { DimensionTable } from "../../../connectors/databases/changes/dimension-table.ts";
import { MOST_KEYS } from "../../../connectors/databases/keys/matching.ts";
import { Faults, pick, resumableWriting, RowWorker } from "../../../connectors/databases/sessions/row-worker.ts";
import { returnedColumns, returnedFields } from "../../../connectors/databases/queries/returned-values.ts";
import { checkKeySettings } from "../../../connectors/databases/changes/surrogate-keys.ts";
import { fitRemedies, sqlAction, tableCaption } from "../../../connectors/databases/tables/table-settings.ts";
import type { TableWriter } from "../../../connectors/databases/tables/table-writer.ts";
import { openTableWriter } from "../../../connectors/databases/tables/table-writer.ts";
import { versionAt } from "../../../connectors/databases/changes/versions.ts";
import type { PlanContext, Remedy, Runner, StepPlan, StepRun } from "../../../sdk/step.ts";
import { defineStep } from "../../../sdk/step.ts";
import { tableWrite } from "../../../connectors/databases/sessions/table-writes.ts";
import { MAY_BE_OLDER } from "../../../../shared/rejects.ts";
import { PaddedKeys } from "../../../connectors/databases/keys/padded-keys.ts";
import type { RetryFacts } from "../../../sdk/written-keys.ts";
import { writtenKeysOf } from "../../../sdk/written-keys.ts";

const keyFieldOf = ({ keyColumn, keyField = keyColumn }: DimensionSettings): Field => ({
  name: keyField,
  type: "integer",
});

async function planLookUp(settings: DimensionSettings, context: PlanContext): Promise<StepPlan> {
  const infers = settings.mode === "infer";
  if (infers) checkKeySettings(settings);
  const natural = planNaturalKeys(settings, context, infers && settings.round);
  const datesOf = timesOf(settings.dateField, "dateField", context);
  const added = await returnedFields(settings, context, true);
  const fields = [...context.input, keyFieldOf(settings), ...added];

  async function start(table: TableDescription, worker: RowWorker, run: StepRun): Promise<TableWriter> {
    const { session } = worker;
    const { converters, ...wanted } = returnedColumns(settings, added, table, context);
    const dimension = new DimensionTable(settings, natural, wanted, table, session);
    const inferred = infers
      ? new InferredMembers(settings, { dimension, table, database: session.database }, context)
      : undefined;
    if (infers) await session.change(() => dimension.addUnknownMember());
    await session.use((database) => dimension.keys.adviseIndex(database, run));
    await session.use((database) => dimension.keys.refuseLostZeros(database));
    const padded = new PaddedKeys(dimension.keys);
    if (infers) await session.use((database) => padded.watch(database, settings));
    return {
      process(batch, reject) {
        const faults = new Faults();
        const keyValues = dimension.keys.values(batch, faults.add);
        const keyColumns = inferred?.fit(batch, faults.add) ?? [];
        const dates = datesOf(batch, faults.add, dimension.clock);
        return worker.process(batch, reject, faults, async (rows, database) => {
          const versions = await dimension.read(keyValues, rows);
          const short = await padded.failures(database, keyValues, rows, (row) => versions.has(row));
          const input = versions.size;
          const output = await inferred?.add(
            versions,
            { keyValues, keyColumns, dates },
            rows.filter((row) => !short.has(row)),
          );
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
          return { input, output, failures: [...short], batch: pick(batch, rows).append([keys, ...values]) };
        });
      },
    };
  }

  if (infers) {
    const writing = {
      settings: { ...settings, createTable: undefined },
      shape: dimensionShape(settings, context),
      mapped: mapFields(settings.keys, context, () => false, "keys"),
    };
    return {
      kind: "sink",
      ...resumableWriting(settings, context),
      writes: [tableWrite(writing.settings, context)],
      fields,
      async open(run) {
        const worker = await openWorker(settings, context, run);
        return openTableWriter({ ...writing, worker }, context, run, (table) => start(table, worker, run));
      },
    };
  }
  return {
    kind: "ordered",
    independentRows: true,
    copies: true,
    fields,
    async open(run) {
      const worker = await RowWorker.open({ connection: settings.connection }, context, run);
      return start(await worker.session.use((database) => demandTable(database, settings.table)), worker, run);
    },
  };
}

async function openWorker(settings: DimensionSettings, context: PlanContext, run: StepRun): Promise<RowWorker> {
  const worker = await RowWorker.open({ ...settings, changes: `rows of table ${settings.table}` }, context, run);
  worker.mostRows = MOST_KEYS;
  return worker;
}

/** Gives the rows as the table would hold them, and the faults of those that it could not. */
async function fit(loader: DimensionLoader, { session }: RowWorker, batch: Batch) {
  const faults = new Faults();
  const fitted = loader.fit(batch, faults.add);
  loader.blanks.check({ keyValues: fitted.keyValues, written: fitted.attributes, dates: fitted.exactDates }, faults);
  if (loader.closesMissing && faults.rows.length > 0) await session.use(() => loader.spare(fitted, faults.rows));
  return { fitted, faults };
}

/** As `fit`, for rows as they arrive. A retry's are compared with the table before any of them is loaded. */
async function admit(loader: DimensionLoader, worker: RowWorker, batch: Batch, reject: Reject) {
  const { fitted, faults } = await fit(loader, worker, batch);
  const sound = () => faults.soundRows(0, batch.length);
  if (loader.isRetry)
    await worker.session.use((database) => loader.holdBack(batch, fitted, sound(), faults.add, database));
  const rows = sound();
  faults.release(0, batch.length, reject);
  return { ...fitted, rows };
}

/** Gives the rows with their keys, and then with their `places` if there are any. */
async function* load(
  loader: DimensionLoader,
  worker: RowWorker,
  given: Omit<OrderedRows, "places"> & { places?: Column },
  reject: Reject,
) {
  const { batch, places } = given;
  const { fitted, faults } = await fit(loader, worker, batch);
  yield* worker.process(batch, reject, faults, async (rows, database) => {
    const { keys, ...done } = await loader.load(fitted, rows, given, database);
    return { ...done, batch: pick(batch, rows).append(places ? [keys, places.take(rows)] : [keys]) };
  });
}

/** Any row may be older than those before it, so none is loaded until all have arrived. */
function loadByDate(loader: DimensionLoader, worker: RowWorker, run: StepRun, context: PlanContext): TableWriter {
  const order = new HistoryOrder(resourcesOf(run, context));
  return {
    async *process(batch, reject) {
      const { keyValues, dates, exactDates, rows } = await admit(loader, worker, batch, reject);
      if (rows.length > 0)
        order.add(pick(batch, rows), takeRows(keyValues, rows), dates.take(rows), exactDates.take(rows));
      yield {};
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

/** A row that failed on its way here may be a member's only one, so then nothing is closed. */
async function closeMissing(
  loader: DimensionLoader,
  { session }: RowWorker,
  run: StepRun,
  { name }: PlanContext,
  table: string,
) {
  const { tasks } = executionOf(run);
  const links = [...tasks.values()].flatMap(({ planned }) => planned.outgoing);
  const failing = [...reachable(links, name, "upstream")].find((step) => tasks.get(step)?.totals().rejected);
  if (failing !== undefined)
    return run.log.warn(`No missing member of ${table} is closed, as rows have failed in "${failing}"`);
  const closed = await session.change(() => loader.closeMissing());
  run.count("updated", closed);
  session.note(`members closed in table ${table}`, closed);
  if (closed > 0) run.log.basic(`Closed ${counted(closed, "member")} that no row names`);
}

function lateRowRemedies(failures: Failure[]): Remedy[] {
  const cures = ({ code }: Failure) => code === LATE_ROW;
  if (!failures.some(cures)) return [];
  const message = "contradict a version that was seen again later";
  return [{ label: "Let them hold until then", message, settings: { lateRows: "interrupt" }, cures }];
}

function noSightingsError({ table, alterTable }: DimensionSettings): Error {
  const fault = `${table} has no columns seen_from and seen_to, so a late row could not be told from a change`;
  const advice = "Add them with Generate SQL or alterTable, or set Late rows (lateRows) to change";
  return withFixes(new SettingError("lateRows", `${fault}. ${advice}`), [
    ...(alterTable ? [] : [{ label: "Add columns as needed", settings: { alterTable: true } }]),
    { label: "Take late rows for changes", settings: { lateRows: "change" } },
  ]);
}

/** For `retry`, see `inRetry`. */
function planLoad(settings: DimensionSettings, context: PlanContext, retry?: RetryFacts): StepPlan {
  checkKeySettings(settings);
  const loading = planLoading(settings, context, retry);
  const shape = dimensionShape(settings, context);
  const closes = settings.missingMembers === "close";
  if (closes && settings.closedAt === "rows" && !settings.dateField)
    throw new SettingError("closedAt", 'The rows have no dates. Choose "Date of the row"');
  const fields = [...context.input, keyFieldOf(settings)];
  async function onlyLook(run: StepRun): Promise<Runner> {
    const worker = await RowWorker.open({ connection: settings.connection }, context, run);
    const table = await worker.session.use((database) => describeTable(database, settings.table));
    const loader = table && new DimensionLoader(loading, table, worker.session);
    return {
      async *process(batch, reject) {
        const passed = loader ? pick(batch, (await admit(loader, worker, batch, reject)).rows) : batch;
        yield passed.append([constantColumn("integer", null, passed.length)]);
      },
    };
  }
  if (retry && context.preview) return { kind: "ordered", fields, open: onlyLook };
  const { dateField, lateRows } = settings;
  const goesByDate = dateField !== undefined && lateRows !== "as-they-come";
  const history = { dateField: goesByDate ? context.input[context.field(dateField, "dateField")].name : undefined };
  const keyed = { ...keyedBy(loading.natural, loading.attributes, context), history };
  return {
    kind: "sink",
    ...resumableWriting(settings, context),
    ...(settings.lateRows !== "as-they-come" && {
      whyNoResume:
        "puts all rows in the order of their dates first. Have it take them as they come (lateRows: as-they-come)",
    }),
    writes: [{ ...tableWrite(settings, context), keyed }],
    inRetry: (facts) => planLoad(settings, context, facts),
    setsAside: retry && MAY_BE_OLDER,
    whyAllRows: closes ? "closes the members that it is not given" : undefined,
    whyNoRetry: closes ? "closes the members that it is not given" : undefined,
    whyNoLateRows: placesLateRows(settings) ? undefined : "takes the last row of a member for its newest",
    fields,
    async open(run) {
      const worker = await openWorker(settings, context, run);
      const { session } = worker;
      const missing = closes ? new MissingMembers(settings) : undefined;
      const gathers = settings.lateRows !== "as-they-come";
      const mapped = [...loading.members, ...loading.attributes];
      return openTableWriter({ settings, shape, mapped, worker, gathers }, context, run, async (table) => {
        const loader = new DimensionLoader(loading, table, session, missing);
        if (placesLateRows(settings) && !loader.table.keepsSightings) throw noSightingsError(settings);
        await session.change(async (database) => {
          await loader.table.addUnknownMember();
          await loader.table.keys.adviseIndex(database, run);
          await loader.table.keys.refuseLostZeros(database);
          await loader.padded.watch(database, settings);
        });
        (await writtenKeysOf(run.shared)).push(loader.keyHistory.written);
        const writer: TableWriter = gathers
          ? loadByDate(loader, worker, run, context)
          : {
              process: (batch, reject) =>
                load(loader, worker, { batch, isSuperseded: () => false, isMerged: () => false }, reject),
            };
        if (!closes) return writer;
        async function* finish() {
          yield* (await writer.finish?.()) ?? [];
          await closeMissing(loader, worker, run, context, settings.table);
        }
        return { ...writer, finish };
      });
    },
  };
}

export default defineStep({
  label: "Dimension",
  icon: "history",
  help:
    "Keeps a slowly changing dimension, or looks up in one, and adds the key of the version that held at the row's date. " +
    "A member that a lookup does not find gets the key 0, or is added for a later load to fill in.",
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
