import type { Field, FieldType } from "../../../../shared/fields.ts";
import { isTemporal } from "../../../../shared/fields.ts";
import { converter } from "../../../data/convert.ts";
import { setting } from "../../../sdk/settings.ts";
import type { PlanContext } from "../../../sdk/step.ts";
import type { TableColumn, TableDescription } from "../connections/catalog.ts";
import { columnNamed, demandTable } from "../connections/catalog.ts";
import { fieldOfColumn } from "../connections/database.ts";
import type { Database } from "../connections/database.ts";
import { clockSpellings } from "../connections/results.ts";
import { storedType } from "../values/fit.ts";
import { askDatabase } from "./queries.ts";

/** Columns that a lookup adds to its rows. */

export const returnedValue = {
  column: setting.column(),
  name: setting.newField("Name", { placeholder: "The same" }).optional(),
  type: setting.type("Type", { placeholder: "Same" }).optional(),
};

interface Returned {
  connection: string;
  table: string;
  values: { column: string; name?: string; type?: FieldType }[];
}

/** The database is asked only if a type is not given. */
export async function returnedFields({ connection, table, values }: Returned, context: PlanContext): Promise<Field[]> {
  const look = async (database: Database) => {
    const described = await demandTable(database, table);
    const fields: Field[] = [];
    for (const { column, name = column, type } of values) {
      if (type) fields.push({ name, type });
      else {
        const own = columnNamed(described, column);
        const used = await database.typeAsUsed(own, [{ table: described.quoted, column: own.quoted }]);
        fields.push(fieldOfColumn(name, { ...own, type: used }));
      }
    }
    return fields;
  };
  const given = values.flatMap(({ column, name = column, type }) => (type ? { name, type } : []));
  return given.length === values.length ? given : askDatabase(connection, context, "table", look);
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
  const stored = columns.map((column, at) => ({
    name: column.name,
    type: readAs(fields[at], column, context),
  }));
  const converters = stored.map((field, at) => {
    const alsoAccept = columns[at].content === "time" && isTemporal(fields[at].type) ? clockSpellings : undefined;
    return converter(field, { ...fields[at], alsoAccept }, context.conventions);
  });
  return { columns, fields: stored, converters };
}
