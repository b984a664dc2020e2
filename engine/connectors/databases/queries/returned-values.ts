import type { Field, FieldType } from "../../../../shared/fields.ts";
import { isTemporal } from "../../../../shared/fields.ts";
import { converter } from "../../../data/convert.ts";
import { setting } from "../../../sdk/settings.ts";
import type { PlanContext } from "../../../sdk/step.ts";
import type { TableColumn, TableDescription } from "../connections/catalog.ts";
import { columnNamed, demandTable, describeTable } from "../connections/catalog.ts";
import { connectionConventions } from "../connections/connect.ts";
import { fieldOfColumn } from "../connections/database.ts";
import type { Database } from "../connections/database.ts";
import type { KettleReading } from "../connections/results.ts";
import { clockSpellings, databaseRules } from "../connections/results.ts";
import { storedType } from "../values/fit.ts";
import { asInKettle } from "../values/kettle-types.ts";
import { askDatabase } from "./queries.ts";

/** Columns that a lookup adds to its rows. */

export const returnedValue = {
  column: setting.column(),
  name: setting.newField("Name", { placeholder: "The same" }).optional(),
  type: setting.type("Type", { placeholder: "Same" }).optional(),
};

export const columnTypesSetting = setting
  .flag("Prefer the columns' own types", {
    advanced: true,
    importedOnly: true,
    description:
      "An added field has the type that Kettle 9.4 reads its column as. Turn this off to use the listed types.",
  })
  .default(false);

interface Returned {
  connection: string;
  table: string;
  values: { column: string; name?: string; type?: FieldType }[];
  /** A column's own type wins over the one that is given. */
  columnTypes?: boolean;
}

/** The given type stands where the column's is the same to Kettle, or says little. */
function withColumnType(given: Field, column: TableColumn, withLengths: boolean, reading: KettleReading): Field {
  if (column.untyped || column.milliseconds !== undefined) return given;
  const own = asInKettle(fieldOfColumn(given.name, column), reading);
  const { scale, holdsTimestamps } = own;
  const kept = { ...given, ...(scale !== undefined && { scale }), ...(holdsTimestamps && { holdsTimestamps }) };
  // An instant stays one, as a datetime cannot tell apart the hours that the clocks repeat.
  if (isTemporal(own.type) && isTemporal(given.type))
    return own.type === "instant" ? { ...kept, type: own.type } : kept;
  return own.type === given.type && !withLengths ? kept : own;
}

/** The database is asked only if a type is not given, or may be overruled. `withLengths` takes a column's length with its type. */
export async function returnedFields(settings: Returned, context: PlanContext, withLengths = false): Promise<Field[]> {
  const { connection, table, values, columnTypes } = settings;
  const given = values.flatMap(({ column, name = column, type }) => (type ? { name, type } : []));
  const isTyped = given.length === values.length;
  const look = async (database: Database) => {
    // The flow itself may be about to make the table.
    if (isTyped && !(await describeTable(database, table))) return given;
    const described = await demandTable(database, table);
    const reading = connectionConventions(connection, context.environment);
    const fields: Field[] = [];
    for (const { column, name = column, type } of values) {
      if (type)
        fields.push(
          columnTypes
            ? withColumnType({ name, type }, columnNamed(described, column), withLengths, reading)
            : { name, type },
        );
      else {
        const own = columnNamed(described, column);
        const used = await database.typeAsUsed(own, [{ table: described.quoted, column: own.quoted }]);
        const field = fieldOfColumn(name, { ...own, type: used });
        fields.push(columnTypes ? asInKettle(field, reading) : field);
      }
    }
    return fields;
  };
  return isTyped && !columnTypes ? given : askDatabase(connection, context, "table", look);
}

function readAs(wanted: Field, column: TableColumn, { conventions }: PlanContext): FieldType {
  // A loose cast reads a short decimal as a float, which is rounded to an integer where a decimal would be cut.
  const rounds = conventions.databaseCasts === "loose" && column.type === "decimal" && wanted.type === "integer";
  if (rounds && (column.length ?? Infinity) <= 15) return "float";
  // A number in a column for times becomes a time only as it is read, where its unit is checked.
  if (column.milliseconds) return column.type;
  return column.milliseconds === false && isTemporal(wanted.type) ? wanted.type : storedType(wanted, column);
}

/** The columns, the fields to read them as, and what makes the returned fields of those. */
export function returnedColumns({ values }: Returned, fields: Field[], table: TableDescription, context: PlanContext) {
  const columns = values.map(({ column }) => columnNamed(table, column));
  const stored = columns.map((column, at): Field => {
    const { name, detail } = column;
    const wanted = fields[at];
    if (detail?.year && isTemporal(wanted.type)) return { name, type: wanted.type, detail };
    return { name, type: readAs(wanted, column, context) };
  });
  const converters = stored.map((field, at) => {
    const isClock = columns[at].content === "time" && isTemporal(fields[at].type);
    return isClock
      ? converter(field, { ...fields[at], alsoAccept: clockSpellings }, databaseRules(context.conventions))
      : converter(field, fields[at], context.conventions);
  });
  return { columns, fields: stored, converters };
}
