import type { Field } from "../../../../shared/fields.ts";
import type { Failure } from "../../../../shared/run.ts";
import { Batch } from "../../../data/batch.ts";
import type { EntryContext } from "../../../sdk/entry.ts";
import type { Awaitable } from "../../../sdk/step.ts";
import { columnNamed, demandTable } from "../connections/catalog.ts";
import { withDatabase } from "../connections/connect.ts";

const BATCH_ROWS = 8192;

interface TableChoice {
  connection: string;
  table: string;
  /** A condition in SQL. */
  where?: string;
  /** By default all. */
  columns?: string[];
}

export interface TableRows {
  fields: Field[];
  /** A column's name as the table spells it. Throws if there is none. */
  nameOf: (column: string) => string;
  /** Hands over the rows, with the values that did not fit their column's type and are null. Returns their number. */
  read(take: (batch: Batch, unread: [row: number, Failure][]) => Awaitable<void>): Promise<number>;
}

/** Describes some rows of a table, for a job's entry to read. No connection stays open in between. */
export function tableRows(choice: TableChoice, { environment, signal }: EntryContext): Promise<TableRows> {
  const options = { signal, readOnly: true };
  return withDatabase(choice.connection, environment, options, async (database) => {
    const table = await demandTable(database, choice.table);
    const columns = choice.columns?.map((name) => columnNamed(table, name)) ?? table.columns;
    const list = [...new Set(columns)].map(({ quoted }) => quoted).join(", ") || "1 AS one";
    // The line break ends any comment in the condition.
    const query = { text: `SELECT ${list} FROM ${table.quoted}${choice.where ? ` WHERE (${choice.where}\n)` : ""}` };
    const fields = await database.describe(query);
    return {
      fields,
      nameOf: (column) => columnNamed(table, column).name,
      read: (take) =>
        withDatabase(choice.connection, environment, options, async (reader) => {
          let count = 0;
          for await (const rows of reader.query([query], fields, { batchRows: BATCH_ROWS })) {
            await take(Batch.of(rows.columns, new Float64Array(rows.length)), rows.failures);
            count += rows.length;
          }
          return count;
        }),
    };
  });
}
