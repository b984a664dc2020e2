import type { Field } from "../../../../shared/fields.ts";
import { messageOf, SettingError, withFixes } from "../../../base/errors.ts";
import { setting } from "../../../sdk/settings.ts";
import type { TableColumn, TableDescription } from "../connections/catalog.ts";
import { columnNamed, findColumn } from "../connections/catalog.ts";
import type { Database } from "../connections/database.ts";
import type { Session } from "../sessions/session.ts";
import type { Alteration } from "./table-sql.ts";

/** What a writer does when its fields and its table's columns have drifted apart. */

export const alterTableSetting = setting
  .flag("Add and widen columns as needed", {
    description: "Otherwise a new field fails the run, and a value that is too large fails its row.",
  })
  .default(false);

export const missingFieldsSetting = setting
  .choice(
    "If a column has no field",
    { fail: "Fail, if it has values", allow: "Leave it out" },
    {
      advanced: true,
      description:
        "While fields go to the columns of their names, this keeps a field that has vanished from being loaded as null.",
    },
  )
  .default("fail");

export const driftSettings = { alterTable: alterTableSetting, missingFields: missingFieldsSetting };

export const ALTER_FIX = { label: "Add and widen columns", settings: { alterTable: true } };

/** Throws for a field that has no column. */
export function refuseNewFields(table: TableDescription, fields: Field[]): void {
  try {
    for (const { name } of fields) columnNamed(table, name);
  } catch (error) {
    const { name } = fields.find((field) => !findColumn(table, field.name))!;
    const first = /^(.+)_1$/.exec(name)?.[1];
    const twin = fields.find((field) => field.name !== first && field.name.toLowerCase() === first?.toLowerCase());
    const why = twin
      ? `. The source may spell "${twin.name}" as "${first}" in some rows, which makes a second field`
      : "";
    throw withFixes(
      new SettingError("alterTable", `${messageOf(error)}${why}. To add it, turn on "Add and widen columns as needed"`),
      [ALTER_FIX],
    );
  }
}

/** The columns that would be null in each new row, as none of `written` is theirs. */
export function unfilledColumns(table: TableDescription, written: string[]): TableColumn[] {
  const filled = new Set(written.map((name) => findColumn(table, name)));
  return table.columns.filter((each) => !filled.has(each) && !each.required && !each.defaulted && !each.generated);
}

export function missingFieldsError({ reference }: TableDescription, columns: TableColumn[]): SettingError {
  const names = columns.map(({ name }) => name).join(", ");
  const what = columns.length === 1 ? `the column ${names}` : `the columns ${names}`;
  const message =
    `No field arrives for ${what} of ${reference}, so new rows would have null there. ` +
    `If that is meant, list the columns or set "If a column has no field"`;
  const fix = { label: `Leave ${what} out`, settings: { missingFields: "allow" } };
  return withFixes(new SettingError("missingFields", message), [fix]);
}

/** Those of the columns in which some row has a value. None if the user may not read the table. */
export async function columnsInUse(session: Session, table: TableDescription, columns: TableColumn[]) {
  const look = async (database: Database) => {
    const filled = columns.map(({ quoted }) => `${quoted} IS NOT NULL`);
    const flags = filled.map((test) => `CASE WHEN ${test} THEN 1 ELSE 0 END`);
    const query = `SELECT ${flags.join(", ")} FROM ${table.quoted} WHERE ${filled.join(" OR ")}`;
    const [row = []] = await database.texts(database.dialect.firstRows(query, 1), columns.length);
    return columns.filter((_, at) => row[at] === "1");
  };
  const outcome = await session.use((database) => session.attempt(() => look(database), true));
  return "result" in outcome ? outcome.result : [];
}

/** Runs an alteration, and says how to make it by hand if the database refuses. */
export async function alter(database: Database, table: TableDescription, { text }: Alteration): Promise<void> {
  await database.execute(text).catch((error: unknown) => {
    const message = `The table ${table.reference} could not be altered: ${messageOf(error)}. It needs: ${text}`;
    throw new Error(message, { cause: error });
  });
}
