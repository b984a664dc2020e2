import type { z } from "zod";
import type { Field } from "../../../../shared/fields.ts";
import { findField, isTemporal } from "../../../../shared/fields.ts";
import { SettingError, withFixes } from "../../../base/errors.ts";
import type { Batch } from "../../../data/batch.ts";
import { constantColumn } from "../../../data/column.ts";
import { converter } from "../../../data/convert.ts";
import { timeFromMilliseconds } from "../../../data/time.ts";
import type { Reject } from "../../../data/value.ts";
import { zoneOf } from "../../../data/zone.ts";
import { setting } from "../../../sdk/settings.ts";
import type { PlanContext } from "../../../sdk/step.ts";
import type { TableDescription } from "../connections/catalog.ts";
import type { PlannedKey } from "../keys/key-settings.ts";
import { matchSettings, planKeys, shortKeysSetting, similarKeysSetting } from "../keys/key-settings.ts";
import type { MappingSetting } from "../values/mapping.ts";
import { fieldsAsColumns, mapFields } from "../values/mapping.ts";
import { columnTypesSetting, returnedValue } from "../queries/returned-values.ts";
import type { HistoryClock } from "./history-clock.ts";
import { surrogateKeySettings } from "./surrogate-keys.ts";
import { columnPair, createTableSetting, tableSettings, writeSettings } from "../tables/table-settings.ts";
import { alterTableSetting } from "../tables/drift.ts";
import type { TableShape } from "../tables/table-sql.ts";
import { sameName } from "../../../../shared/names.ts";

const when = { mode: ["load"] };
const whenWriting = { mode: ["load", "infer"] };
const whenClosing = { ...when, missingMembers: ["close"] };
const advanced = true;

export const naturalKeysSetting = setting
  .list("Natural key", setting.object(columnPair), { control: "column-mapping", description: "Null matches null." })
  .default([]);

export const planNaturalKeys = (
  { keys, nullKeys }: { keys: MappingSetting[]; nullKeys?: "one-row" | "match" | "never" },
  context: PlanContext,
  rounded = false,
): PlannedKey[] =>
  planKeys(
    keys.map(({ field, column = field }) => ({ field, column, comparison: nullKeys === "never" ? "=" : "same" })),
    context,
  ).map((key) => ({ ...key, rounded }));

const onChange = setting
  .choice("When it changes", {
    version: "Add a version",
    overwrite: "Change this version",
    everywhere: "Change all versions",
  })
  .default("version");

export const dimensionSettings = setting.object({
  ...tableSettings,
  mode: setting
    .choice("Mode", {
      load: "Load the dimension",
      "look-up": "Only look up",
      infer: "Look up, and add unknown members",
    })
    .default("load"),
  createTable: createTableSetting.meta({ when }),
  alterTable: alterTableSetting.meta({ ...alterTableSetting.unwrap().meta(), when: whenWriting }),
  keys: naturalKeysSetting,
  columns: setting
    .list("Attributes", setting.object({ ...columnPair, onChange }), {
      when,
      control: "column-mapping",
      exclusive: true,
      description: "The fields that describe a member, each with its column and what a change of it does.",
    })
    .default([]),
  values: setting
    .list("Columns to add", setting.object(returnedValue), {
      when: { mode: ["look-up", "infer"] },
      description: "Read from the member that is found, and added to the row as fields.",
    })
    .default([]),
  columnTypes: columnTypesSetting.meta({ ...columnTypesSetting.unwrap().meta(), when: { mode: ["look-up", "infer"] } }),
  nullKeys: matchSettings.nullKeys.meta({
    ...matchSettings.nullKeys.unwrap().meta(),
    description:
      "With care, different rows of one date fail if they share a key with a blank part. If null matches nothing, each such row is a new or an unknown member.",
  }),
  dateField: setting.field("Date of the row", { placeholder: "When the run started" }).optional(),
  missingMembers: setting
    .choice(
      "Members that no row names",
      { keep: "Stay as they are", close: "Are closed" },
      { when, description: "Close them only where each run gets all the members." },
    )
    .default("keep"),
  closedAt: setting
    .choice(
      "They are closed at",
      { run: "The start of the run", rows: "The latest date of the rows" },
      { when: whenClosing, description: "Take the rows' date where that is the date of the whole snapshot." },
    )
    .default("run"),
  mostClosedPercent: setting
    .count("Most members to close, in percent", {
      when: whenClosing,
      advanced,
      description: "If more are missing, the rows are taken to be incomplete and the run fails.",
    })
    .max(100)
    .default(50),
  deletedField: setting
    .field("Field that marks a deleted member", {
      when,
      advanced,
      description: "True closes the member at the row's date, and a time closes it then.",
    })
    .optional(),
  ...surrogateKeySettings,
  versionColumn: setting.column("Version column").default("version"),
  fromColumn: setting.column("Valid from", { inline: true }).default("date_from"),
  toColumn: setting.column("Valid until", { inline: true }).default("date_to"),
  currentColumn: setting.column("Column that marks the last version", { when: whenWriting, advanced }).optional(),
  insertedColumn: setting.column("Column for the time of the insert", { when: whenWriting, advanced }).optional(),
  updatedColumn: setting.column("Column for the time of an update", { when, advanced }).optional(),
  changedColumn: setting.column("Column for the time of either", { when: whenWriting, advanced }).optional(),
  inferredColumn: setting
    .column("Column that marks an inferred member", { when: whenWriting, advanced, placeholder: "is_inferred" })
    .optional(),
  firstSeenColumn: setting
    .column("Column for a version's first date", { when, advanced, placeholder: "seen_from, if the table has it" })
    .optional(),
  lastSeenColumn: setting
    .column("Column for its last date", { when, advanced, placeholder: "seen_to, if the table has it" })
    .optional(),
  lateRows: setting
    .choice(
      "Late rows",
      {
        fail: "Go by date, and fail in doubt",
        interrupt: "Go by date, and interrupt versions",
        change: "Go by date, and take them for changes",
        "as-they-come": "Take rows as they come",
      },
      {
        when,
        advanced,
        description: "A row is in doubt if it differs from a version that was seen before and after it.",
      },
    )
    .default("fail"),
  similarKeys: similarKeysSetting.meta({ ...similarKeysSetting.unwrap().meta(), when }),
  shortKeys: shortKeysSetting.meta({ ...shortKeysSetting.unwrap().meta(), when: whenWriting }),
  firstStart: setting
    .choice(
      "A first version starts",
      { "first-year": "In the first year", now: "When the run started", null: "With null", field: "At a field's time" },
      { when, advanced },
    )
    .default("first-year"),
  startField: setting.field("That field", { when: { firstStart: ["field"] }, advanced }).optional(),
  firstYear: setting
    .count("First year", {
      when: whenWriting,
      advanced,
      inline: true,
      minimum: 1,
      description: "A first version that has no known start is valid from the start of this year.",
    })
    .max(9999)
    .default(1900),
  lastYear: setting
    .count("Last year", {
      when: whenWriting,
      advanced,
      inline: true,
      minimum: 1,
      description: "The current version is valid until the end of this year.",
    })
    .max(9999)
    .default(2199),
  ...writeSettings,
});

export type DimensionSettings = z.output<typeof dimensionSettings>;

const isWritten = ({ keys, columns }: DimensionSettings, name: string) =>
  [...keys, ...columns].some(({ field, column = field }) => sameName(column, name));

/** A load fills in the members that another step has inferred, so it heeds the usual column wherever there is one. */
function inferredColumnOf(settings: DimensionSettings, table?: TableDescription): string | undefined {
  const { mode, inferredColumn: name = "is_inferred" } = settings;
  if (mode === "look-up") return undefined;
  const isThere = table && findField(table.columns, name) >= 0 && !isWritten(settings, name);
  return mode === "infer" || settings.inferredColumn || isThere ? name : undefined;
}

/** Whether a row is to be told from a change if an earlier run has loaded later ones. */
export const placesLateRows = ({ dateField, lateRows }: DimensionSettings) =>
  dateField !== undefined && (lateRows === "fail" || lateRows === "interrupt");

/**
 * The columns for the first and last date at which a version was seen, which its range does not tell: a first version
 * starts in the first year, and a last one has no end. With a `table`, the usual names count only if it has both.
 */
function sightingColumns(settings: DimensionSettings, table?: TableDescription) {
  const { firstSeenColumn = "seen_from", lastSeenColumn = "seen_to" } = settings;
  const none = { firstSeenColumn: undefined, lastSeenColumn: undefined };
  if (settings.mode !== "load") return none;
  const isUsable = placesLateRows(settings);
  if (settings.firstSeenColumn ?? settings.lastSeenColumn) {
    if (isUsable) return { firstSeenColumn, lastSeenColumn };
    const setting = settings.firstSeenColumn ? "firstSeenColumn" : "lastSeenColumn";
    throw new SettingError(setting, 'This column needs "Date of the row", and "Late rows" that fail or interrupt');
  }
  const isFree = (name: string) => !isWritten(settings, name) && (!table || findField(table.columns, name) >= 0);
  return isUsable && isFree(firstSeenColumn) && isFree(lastSeenColumn) ? { firstSeenColumn, lastSeenColumn } : none;
}

/** The columns that the step fills by itself, by what they hold. */
export function ownColumns(
  settings: DimensionSettings,
  table?: TableDescription,
  time: HistoryClock["type"] = "datetime",
) {
  const names = { ...settings, ...sightingColumns(settings, table), inferredColumn: inferredColumnOf(settings, table) };
  const parts = {
    version: "integer",
    from: time,
    to: time,
    current: "boolean",
    inserted: time,
    updated: time,
    changed: time,
    firstSeen: time,
    lastSeen: time,
    inferred: "boolean",
  } as const;
  return (Object.keys(parts) as (keyof typeof parts)[]).flatMap((part) => {
    const name = names[`${part}Column`];
    return name ? { part, field: { name, type: parts[part] } satisfies Field } : [];
  });
}

export type OwnPart = ReturnType<typeof ownColumns>[number]["part"];

/** A column holds one thing only, so no attribute is a key or a column that the step fills by itself. */
export function attributesOf(settings: DimensionSettings, context: PlanContext) {
  const attributes = mapFields(settings.mode === "load" ? settings.columns : [], context, () => false);
  const taken = [
    ...settings.keys.map(({ field, column = field }) => ({ name: column, role: "is in the natural key" })),
    { name: settings.keyColumn, role: "is the surrogate key" },
    ...ownColumns(settings).map(({ field }) => ({ name: field.name, role: "is filled by the step itself" })),
  ];
  for (const [row, { column }] of attributes.entries()) {
    const clash = taken.find(({ name }) => sameName(name, column));
    if (!clash) continue;
    const error = new SettingError(["columns", row], `${column} ${clash.role}, so it cannot also be an attribute`);
    const columns = settings.columns.toSpliced(row, 1);
    throw withFixes(error, [{ label: "Remove it from the attributes", settings: { columns } }]);
  }
  return attributes;
}

export function dimensionShape(settings: DimensionSettings, context: PlanContext): TableShape {
  const keys = fieldsAsColumns(mapFields(settings.keys, context, () => false, "keys"));
  const own = ownColumns(settings);
  const isSighting = ({ part }: (typeof own)[number]) => part.endsWith("Seen");
  const dates =
    settings.dateField === undefined ? undefined : context.input[context.field(settings.dateField, "dateField")];
  const { zone, databaseCasts } = context.conventions;
  const needsZone = dates?.type === "instant" && databaseCasts === "strict" && !zoneOf(zone).fixed;
  return {
    zoned: needsZone ? own.filter(({ field }) => field.type === "datetime").map(({ field }) => field.name) : [],
    fields: [
      ...own.filter((each) => !isSighting(each)).map(({ field }) => field),
      ...keys,
      ...fieldsAsColumns(attributesOf(settings, context)),
      ...own.filter(isSighting).map(({ field }) => field),
    ],
    optional:
      (settings.firstSeenColumn ?? settings.lastSeenColumn)
        ? []
        : own.filter(isSighting).map(({ field }) => field.name),
    keys: [...keys.map(({ name }) => name), settings.versionColumn],
    unique: true,
    primaryKey: { name: settings.keyColumn, generated: settings.newKeys === "column" },
  };
}

/** When the run started, to the second, which any column holds. */
export function startOfRun({ environment, conventions }: PlanContext, clock?: HistoryClock) {
  const start = timeFromMilliseconds(Math.floor(environment.data.startedAt / 1000) * 1000);
  return clock?.type === "instant" ? start : zoneOf(conventions.zone).toWall(start);
}

/** Reads a field as times of whichever clock its table turns out to have. */
function clockReader(index: number, context: PlanContext) {
  const field = context.input[index];
  const to = (type: HistoryClock["type"]) => converter(field, { name: field.name, type }, context.conventions);
  const converters = { datetime: to("datetime"), instant: to("instant") };
  return (batch: Batch, reject: Reject, { type }: HistoryClock) => converters[type](batch.column(index), reject);
}

/** The times in a field, or without one the start of the run. */
export function timesOf(name: string | undefined, key: string, context: PlanContext) {
  if (name === undefined)
    return (batch: Batch, _reject: Reject, clock: HistoryClock) =>
      constantColumn(clock.type, startOfRun(context, clock), batch.length);
  return clockReader(context.field(name, key), context);
}

/** For each row, null, or the time at which it says that its member was deleted. `true` stands for the row's own date. */
export function deletionsOf({ deletedField: name }: DimensionSettings, context: PlanContext) {
  if (name === undefined) return undefined;
  const index = context.field(name, "deletedField");
  const field = context.input[index];
  if (isTemporal(field.type)) return clockReader(index, context);
  const convert = converter(field, { name, type: "boolean" }, context.conventions);
  return (batch: Batch, reject: Reject) => convert(batch.column(index), reject);
}
