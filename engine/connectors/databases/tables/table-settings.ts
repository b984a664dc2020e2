import type { z } from "zod";
import type { Failure } from "../../../../shared/run.ts";
import { setting } from "../../../sdk/settings.ts";
import type { ActionResult, PlanContext, Remedy } from "../../../sdk/step.ts";
import { withDatabase } from "../connections/connect.ts";
import { TOO_LONG, TOO_PRECISE } from "../values/fit-checks.ts";
import type { Mapped } from "../values/mapping.ts";
import type { TableShape } from "./table-sql.ts";
import { tableSql } from "./table-sql.ts";

/** What the steps that write to a table have in common: their settings, their SQL button and their remedies. */

export const tableSettings = { connection: setting.connection(), table: setting.table() };

export const createTableSetting = setting
  .flag("Create the table if it is missing", {
    description: "Its columns follow from the incoming fields. This alone does not alter a table that exists.",
  })
  .default(false);

export const columnPair = {
  field: setting.field(),
  column: setting.column("Column", { placeholder: "Same name", sameAs: "field" }).optional(),
};

const BY_NAME = "Each field goes to the column of its name";

export const updatedColumnsSetting = setting
  .list(
    "Columns",
    setting.object({
      ...columnPair,
      update: setting
        .flag("Update", { description: "When this is off, the column is written only when a row is inserted." })
        .default(true),
    }),
    {
      control: "column-mapping",
      placeholder: BY_NAME,
      restIn: "otherFields",
      description: "Without Update, only inserts write a column.",
    },
  )
  .default([]);

export const columnsSetting = setting
  .list("Columns", setting.object(columnPair), {
    control: "column-mapping",
    placeholder: BY_NAME,
    restIn: "otherFields",
  })
  .default([]);

export const otherFieldsSetting = setting
  .flag("Also write the fields that are not listed", { description: "Each goes to the column of its name." })
  .default(false);

export const whenMissingSetting = setting
  .choice("If the key is not in the table", { fail: "Fail the row", ignore: "Go on" })
  .default("fail");

export const tableCaption = ({ connection, table }: Target) => `${connection} · ${table}`;

export const commitRowsSetting = setting
  .count("Commit size", {
    minimum: 1,
    advanced: true,
    placeholder: "Once, at the end",
    description: "Commits after this many rows. They then stay, even if the run fails later.",
  })
  .optional();

export const commitEachSetting = setting
  .flag("Commit each statement", { advanced: true, description: "For statements that cannot be in a transaction." })
  .default(false);

export const writeSettings = {
  commitRows: commitRowsSetting,
  round: setting
    .flag("Round values to fit their columns", {
      advanced: true,
      description: "Drops the decimals, parts of a time and trailing spaces that a column has no room for.",
    })
    .default(false),
};

interface Target {
  connection: string;
  table: string;
  alterTable?: boolean;
}

export async function generateSql(target: Target, shape: TableShape, context: PlanContext): Promise<ActionResult> {
  const { connection, table } = target;
  const look = () =>
    withDatabase(connection, context.environment, { readOnly: true, mayBeMissing: true }, (database) =>
      tableSql(database, table, { grows: true, ...shape }),
    );
  const text = await context.ask(look);
  return text ? { sql: { connection, text } } : { message: `The table ${table} has all the columns that it needs` };
}

export const sqlAction = <Settings extends Target>(
  _: z.ZodType<Settings>,
  shapeOf: (settings: Settings, context: PlanContext) => TableShape,
) => ({
  sql: {
    label: "Generate SQL",
    at: "table",
    run: (settings: Settings, context: PlanContext) => generateSql(settings, shapeOf(settings, context), context),
  },
});

export async function fitRemedies(target: Target, mapped: Mapped[], failures: Failure[], context: PlanContext) {
  const remedies: Remedy[] = [];
  for (const { field, column } of mapped) {
    const cures = (failure: Failure) => failure.code === TOO_LONG && failure.field === field.name;
    const length = failures.filter(cures).reduce((most, { value = "" }) => Math.max(most, value.length), 0);
    if (length === 0) continue;
    const { sql } = await generateSql(target, { fields: [{ name: column, type: "text", length }] }, context);
    const message = `are longer than the column ${column}`;
    if (sql) remedies.push({ label: `Widen ${column} to ${length}`, message, sql, cures });
  }
  const isOutgrown = ({ code }: Failure) => code === TOO_LONG || code === "OUT_OF_RANGE";
  if (target.alterTable === false && mapped.length > 0 && failures.some(isOutgrown)) {
    const message = "are too large for their column";
    remedies.push({ label: "Widen columns as needed", message, settings: { alterTable: true }, cures: isOutgrown });
  }
  const cures = ({ code }: Failure) => code === TOO_PRECISE;
  const message = "are more precise than their column";
  if (failures.some(cures)) remedies.push({ label: "Round to fit", message, settings: { round: true }, cures });
  return remedies;
}
