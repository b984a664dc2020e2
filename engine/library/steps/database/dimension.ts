import type { Field } from "../../../../shared/fields.ts";
import type { Batch } from "../../../data/batch.ts";
import type { Column } from "../../../data/column.ts";
import { columnOf, constantColumn } from "../../../data/column.ts";
import type { Time } from "../../../data/time.ts";
import { shiftTime, timeOf } from "../../../data/time.ts";
import type { Reject } from "../../../data/value.ts";
import { demandTable } from "../../../connectors/databases/connections/catalog.ts";
import type { DimensionSettings } from "../../../connectors/databases/changes/dimension-settings.ts";
import {
  attributesOf,
  dimensionSettings,
  dimensionShape,
} from "../../../connectors/databases/changes/dimension-settings.ts";
import { planNaturalKeys, startOfRun, timesOf } from "../../../connectors/databases/changes/dimension-settings.ts";
import { DimensionTable } from "../../../connectors/databases/changes/dimension-table.ts";
import { bind, mapFields } from "../../../connectors/databases/tables/mapping.ts";
import { firstWithSameKey, MOST_KEYS, sameValue } from "../../../connectors/databases/tables/matching.ts";
import { Faults, pick, RowWorker } from "../../../connectors/databases/sessions/row-worker.ts";
import { returnedColumns, returnedFields } from "../../../connectors/databases/queries/returned-values.ts";
import { checkKeySettings } from "../../../connectors/databases/changes/surrogate-keys.ts";
import { fitRemedies, sqlAction, tableCaption } from "../../../connectors/databases/tables/table-settings.ts";
import { openTarget } from "../../../connectors/databases/tables/target-table.ts";
import type { Version } from "../../../connectors/databases/changes/versions.ts";
import { follow, versionAt } from "../../../connectors/databases/changes/versions.ts";
import { SettingError } from "../../../base/errors.ts";
import type { PlanContext, StepPlan } from "../../../sdk/step.ts";
import { defineStep } from "../../../sdk/step.ts";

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
          const [keyValues, dates] = [dimension.keys.values(batch, faults.add), datesOf(batch, faults.add)];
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

function startsOf({ firstStart, startField, firstYear }: DimensionSettings, context: PlanContext) {
  if (firstStart === "field" && !startField)
    throw new SettingError("startField", "Choose the field for a version's start");
  if (firstStart === "field" || firstStart === "now") {
    return timesOf(firstStart === "now" ? undefined : startField, "startField", context);
  }
  const start = firstStart === "null" ? null : timeOf(firstYear);
  return (batch: Batch, _reject: Reject): Column => constantColumn("datetime", start, batch.length);
}

function planLoad(settings: DimensionSettings, context: PlanContext): StepPlan {
  checkKeySettings(settings);
  const natural = planNaturalKeys(settings.keys, context);
  const mapped = attributesOf(settings, context);
  const [datesOf, firstStarts] = [timesOf(settings.dateField, "dateField", context), startsOf(settings, context)];
  const undated = {
    code: "NO_DATE",
    field: settings.dateField,
    reason: "is null, so the row has no place in the history",
  };
  return {
    kind: "sink",
    fields: [...context.input, keyFieldOf(settings)],
    async open(run) {
      const worker = await RowWorker.open({ ...settings, changes: `rows of table ${settings.table}` }, context, run);
      const { session } = worker;
      const table = await openTarget(settings, dimensionShape(settings, context), worker, context, run);
      const attributes = bind(mapped, table, session.database, settings.round);
      const members = bind(mapFields(settings.keys, context), table, session.database, settings.round);
      const wanted = { columns: attributes.targets, fields: attributes.fields };
      const dimension = new DimensionTable(settings, natural, wanted, table, session);
      const rules = {
        onChange: settings.columns.map(({ onChange }) => onChange),
        same: attributes.targets.map(sameValue),
        now: startOfRun(context),
        end: shiftTime(timeOf(settings.lastYear, 12, 31, 23, 59, 59), dimension.lastFraction),
      };
      worker.mostRows = Math.min(worker.mostRows, MOST_KEYS);
      await session.change((database) =>
        dimension.addUnknownMember().then(() => dimension.keys.adviseIndex(database, run)),
      );
      return {
        process(batch, reject) {
          const faults = new Faults();
          const keyValues = dimension.keys.values(batch, () => {});
          const [keyColumns, given] = [members, attributes].map((binding) => binding.fit(batch, faults.add));
          const [dates, starts] = [datesOf(batch, faults.add), firstStarts(batch, faults.add)];
          for (const row of faults.soundRows(0, batch.length)) if (dates.isNull(row)) faults.add(row, undated);
          return worker.process(batch, reject, faults, async (rows, database) => {
            const firstOf = await firstWithSameKey(database, dimension.keys, keyValues, rows);
            const history = await dimension.read(
              keyValues,
              rows.filter((row) => firstOf(row) === row),
            );
            const input = history.size;
            const chosen = Array.from(rows, (row): Version => {
              if (!history.has(firstOf(row))) history.set(row, []);
              const values = given.map((column) => column.get(row));
              const arrival = { row, time: dates.get(row) as Time, start: starts.get(row), attributes: values };
              return follow(history.get(firstOf(row))!, arrival, rules);
            });
            const altered = [...history.values()]
              .flat()
              .filter((version) => version.altered && version.source === undefined);
            const added = chosen.filter(({ source }, at) => source === rows[at]);
            await dimension.update(altered);
            await dimension.insert(added, members.targets, keyColumns);
            const keys = columnOf(
              "integer",
              chosen.map(({ key }) => key),
            );
            return { input, output: added.length, updated: altered.length, batch: pick(batch, rows).append([keys]) };
          });
        },
      };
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
  remedies: (settings, failures, context) => fitRemedies(settings, attributesOf(settings, context), failures, context),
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
