import type { z } from "zod";
import type { Field } from "../../../../shared/fields.ts";
import type { Batch } from "../../../data/batch.ts";
import { constantColumn } from "../../../data/column.ts";
import { converter } from "../../../data/convert.ts";
import { timeFromMilliseconds } from "../../../data/time.ts";
import type { Reject } from "../../../data/value.ts";
import { zoneOf } from "../../../data/zone.ts";
import { setting } from "../../../sdk/settings.ts";
import type { PlanContext } from "../../../sdk/step.ts";
import type { PlannedKey } from "../tables/key-settings.ts";
import { planKeys } from "../tables/key-settings.ts";
import type { MappingSetting } from "../tables/mapping.ts";
import { fieldsAsColumns, mapFields } from "../tables/mapping.ts";
import { returnedValue } from "../queries/returned-values.ts";
import { surrogateKeySettings } from "./surrogate-keys.ts";
import { columnPair, createTableSetting, tableSettings, writeSettings } from "../tables/table-settings.ts";
import type { TableShape } from "../tables/table-sql.ts";

const when = { mode: ["load"] };
const advanced = true;

export const naturalKeysSetting = setting
  .list("Natural key", setting.object(columnPair), { control: "column-mapping", description: "Null matches null." })
  .default([]);

export const planNaturalKeys = (keys: MappingSetting[], context: PlanContext): PlannedKey[] =>
  planKeys(
    keys.map(({ field, column = field }) => ({ field, column, comparison: "same" })),
    context,
  );

const onChange = setting
  .choice("When it changes", {
    version: "Add a version",
    overwrite: "Change this version",
    everywhere: "Change all versions",
  })
  .default("version");

export const dimensionSettings = setting.object({
  ...tableSettings,
  mode: setting.choice("Mode", { load: "Load the dimension", "look-up": "Only look up" }).default("load"),
  createTable: createTableSetting.meta({ when }),
  keys: naturalKeysSetting,
  columns: setting
    .list("Attributes", setting.object({ ...columnPair, onChange }), { when, control: "column-mapping" })
    .default([]),
  values: setting.list("Columns to add", setting.object(returnedValue), { when: { mode: ["look-up"] } }).default([]),
  dateField: setting.field("Date of the row", { placeholder: "When the run started" }).optional(),
  ...surrogateKeySettings,
  versionColumn: setting.column("Version column").default("version"),
  fromColumn: setting.column("Valid from", { inline: true }).default("date_from"),
  toColumn: setting.column("Valid until", { inline: true }).default("date_to"),
  currentColumn: setting.column("Column that marks the last version", { when, advanced }).optional(),
  insertedColumn: setting.column("Column for the time of the insert", { when, advanced }).optional(),
  updatedColumn: setting.column("Column for the time of an update", { when, advanced }).optional(),
  changedColumn: setting.column("Column for the time of either", { when, advanced }).optional(),
  firstStart: setting
    .choice(
      "A first version starts",
      { "first-year": "In the first year", now: "When the run started", null: "With null", field: "At a field's time" },
      { when, advanced },
    )
    .default("first-year"),
  startField: setting.field("That field", { when: { firstStart: ["field"] }, advanced }).optional(),
  firstYear: setting.count("First year", { when, advanced, inline: true, minimum: 1 }).max(9999).default(1900),
  lastYear: setting.count("Last year", { when, advanced, inline: true, minimum: 1 }).max(9999).default(2199),
  ...writeSettings,
});

export type DimensionSettings = z.output<typeof dimensionSettings>;

/** The columns that the step fills by itself, by what they hold. */
export function ownColumns(settings: DimensionSettings) {
  const parts = {
    version: "integer",
    from: "datetime",
    to: "datetime",
    current: "boolean",
    inserted: "datetime",
    updated: "datetime",
    changed: "datetime",
  } as const;
  return (Object.keys(parts) as (keyof typeof parts)[]).flatMap((part) => {
    const name = settings[`${part}Column`];
    return name ? { part, field: { name, type: parts[part] } satisfies Field } : [];
  });
}

export type OwnPart = ReturnType<typeof ownColumns>[number]["part"];

export const attributesOf = ({ columns }: DimensionSettings, context: PlanContext) =>
  mapFields(columns, context, () => false);

export function dimensionShape(settings: DimensionSettings, context: PlanContext): TableShape {
  const keys = fieldsAsColumns(mapFields(settings.keys, context, () => false, "keys"));
  return {
    fields: [
      ...ownColumns(settings).map(({ field }) => field),
      ...keys,
      ...fieldsAsColumns(attributesOf(settings, context)),
    ],
    keys: keys.map(({ name }) => name),
    primaryKey: { name: settings.keyColumn, generated: settings.newKeys === "column" },
  };
}

/** When the run started, on the flow's wall clock and to the second, which any column holds. */
export const startOfRun = ({ environment, conventions }: PlanContext) =>
  zoneOf(conventions.zone).toWall(timeFromMilliseconds(Math.floor(environment.data.startedAt / 1000) * 1000));

/** The wall-clock times in a field, or without one the start of the run. */
export function timesOf(name: string | undefined, key: string, context: PlanContext) {
  if (name === undefined) return (batch: Batch) => constantColumn("datetime", startOfRun(context), batch.length);
  const index = context.field(name, key);
  const convert = converter(context.input[index], { name, type: "datetime" }, context.conventions);
  return (batch: Batch, reject: Reject) => convert(batch.column(index), reject);
}
