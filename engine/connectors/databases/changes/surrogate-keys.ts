import type { Column } from "../../../data/column.ts";
import { columnOf, valuesOf } from "../../../data/column.ts";
import type { Integer } from "../../../data/exact.ts";
import { addIntegers } from "../../../data/exact.ts";
import type { Value } from "../../../data/value.ts";
import { rowRange } from "../../../data/batch.ts";
import { SettingError } from "../../../base/errors.ts";
import { setting } from "../../../sdk/settings.ts";
import type { TableColumn, TableDescription } from "../connections/catalog.ts";
import type { Database } from "../connections/database.ts";
import { insertReturning } from "../loading/inserts.ts";
import { objectName } from "../drivers/sql-text.ts";

export const surrogateKeySettings = {
  keyColumn: setting.column("Surrogate key column"),
  keyField: setting.newField("Field for the key", { placeholder: "Named as the column" }).optional(),
  newKeys: setting
    .choice("New keys come from", {
      largest: "The largest key, plus one",
      column: "The column itself",
      sequence: "A sequence",
    })
    .default("largest"),
  sequence: setting
    .text("Sequence", {
      when: { newKeys: ["sequence"] },
      description: "The name of the database's sequence that gives the new keys.",
    })
    .min(1)
    .optional(),
};

export interface SurrogateKeySettings {
  newKeys: "largest" | "column" | "sequence";
  sequence?: string;
}

export function checkKeySettings({ newKeys, sequence }: SurrogateKeySettings): void {
  if (newKeys === "sequence" && !sequence) throw new SettingError("sequence", "Sequence needs a value");
}

export async function nextValues(database: Database, sequence: string, count: number): Promise<Column> {
  const query = database.dialect.nextValues?.(objectName(database.dialect, sequence), count);
  if (!query) throw new Error(`The database "${database.name}" has no sequences`);
  const rows = await database.queryAll(query, [{ name: sequence, type: "integer" }]).catch(async (error: unknown) => {
    if (!database.dialect.lacksSequences) throw error;
    const version = await database.version().catch(() => Promise.reject(error));
    if (!database.dialect.lacksSequences(version)) throw error;
    const advice = "Take new keys from a column that numbers itself";
    throw new Error(`The database "${database.name}" is ${version}, which has no sequences. ${advice}`, {
      cause: error,
    });
  });
  return rows.columns[0];
}

async function afterLargest(database: Database, table: TableDescription, key: TableColumn, count: number) {
  const query = `SELECT COALESCE(MAX(${key.quoted}), 0) FROM ${table.quoted}`;
  const largest = (await database.queryAll(query, [{ name: key.name, type: "integer" }])).columns[0].get(0) as Integer;
  return columnOf(
    "integer",
    Array.from({ length: count }, (_, at) => addIntegers(largest, at + 1)),
  );
}

/** Inserts rows with new keys, and gives those. */
export async function insertWithKeys(
  database: Database,
  { newKeys, sequence }: SurrogateKeySettings,
  { table, key, targets }: { table: TableDescription; key: TableColumn; targets: TableColumn[] },
  columns: Column[],
): Promise<readonly Value[]> {
  const { length } = columns[0];
  if (length === 0) return [];
  if (newKeys === "column") return valuesOf(await insertReturning(database, table, targets, columns, key));
  const keys = await (newKeys === "largest"
    ? afterLargest(database, table, key, length)
    : nextValues(database, sequence!, length));
  const rows = rowRange(0, length);
  await database.insert({ table: table.quoted, targets: [key, ...targets], columns: [keys, ...columns], rows });
  return valuesOf(keys);
}
