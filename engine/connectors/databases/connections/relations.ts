import { sameName } from "../../../../shared/names.ts";
import type { TableColumn, TableDescription } from "./catalog.ts";
import { columnNamed, demandTable, describeTable } from "./catalog.ts";
import type { Database } from "./database.ts";
import { joinName } from "../drivers/sql-text.ts";

type TableName = Pick<TableDescription, "schema" | "name">;

/** The rows of `child` refer by `columns` to those of `parent`. */
export interface ForeignKey {
  child: TableName;
  columns: string[];
  parent: TableName;
  /** None where the key names no columns, and so means the primary key. */
  parentColumns: string[];
}

export interface RelatedTable extends TableDescription {
  primaryKey: TableColumn[];
  /** Its own foreign keys, and those that refer to it. */
  outgoing: ForeignKey[];
  incoming: ForeignKey[];
}

export const referredColumns = ({ parentColumns }: ForeignKey, parent: RelatedTable): TableColumn[] =>
  parentColumns.length > 0 ? parentColumns.map((name) => columnNamed(parent, name)) : parent.primaryKey;

/** Reads tables with the foreign keys between them, each once. */
export class Relations {
  readonly #database: Database;
  readonly #queries: { foreignKeys: string; primaryKey: string };
  readonly #keysBySchema = new Map<string, ForeignKey[]>();
  readonly #tables = new Map<string, RelatedTable>();

  constructor(database: Database) {
    const { relations } = database.dialect.catalog;
    if (!relations)
      throw new Error(
        `Samovar cannot read the foreign keys of "${database.name}". It can those of SQLite, PostgreSQL and MySQL`,
      );
    this.#database = database;
    this.#queries = relations;
  }

  /** Gives the same object for each spelling of a table. */
  async table(name: string | TableName): Promise<RelatedTable> {
    const reference = typeof name === "string" ? name : joinName(name.schema, name.name);
    const known = this.#tables.get(reference);
    if (known) return known;
    const found = await demandTable(this.#database, reference);
    const table = this.#tables.get(found.quoted) ?? (await this.#withKeys(found));
    this.#tables.set(reference, table).set(found.quoted, table);
    return table;
  }

  async #withKeys(table: TableDescription): Promise<RelatedTable> {
    const { schema, name } = table;
    const keys = this.#keysBySchema.get(schema) ?? (await this.#readKeys(schema));
    this.#keysBySchema.set(schema, keys);
    // SQLite lists a parent as the foreign key spells it.
    const isThis = (other: TableName) =>
      other.schema === schema &&
      (this.#database.dialect.locksWholeFile ? sameName(other.name, name) : other.name === name);
    const primary = await this.#database.texts(this.#queries.primaryKey, 1, [schema, name]);
    return {
      ...table,
      primaryKey: primary.map(([column]) => columnNamed(table, column)),
      outgoing: keys.filter(({ child }) => isThis(child)),
      incoming: keys.filter(({ parent }) => isThis(parent)),
    };
  }

  async #readKeys(schema: string): Promise<ForeignKey[]> {
    const keys = new Map<string, ForeignKey>();
    for (const row of await this.#database.texts(this.#queries.foreignKeys, 7, [schema])) {
      const [childSchema, childName, id, column, parentSchema, parentName, parentColumn] = row;
      const place = JSON.stringify([childSchema, childName, id]);
      const key = keys.get(place) ?? {
        child: { schema: childSchema, name: childName },
        columns: [],
        parent: { schema: parentSchema, name: parentName },
        parentColumns: [],
      };
      key.columns.push(column);
      if (parentColumn) key.parentColumns.push(parentColumn);
      keys.set(place, key);
    }
    // A table may declare one key twice.
    return [...new Map(Array.from(keys.values(), (key) => [JSON.stringify(key), key])).values()];
  }
}

/** The tables that a table refers to. None if it is missing, or if the database's foreign keys cannot be read. */
export async function parentsOf(database: Database, reference: string): Promise<string[]> {
  if (!database.dialect.catalog.relations || !(await describeTable(database, reference))) return [];
  const { outgoing } = await new Relations(database).table(reference);
  return outgoing.map(({ parent }) => joinName(parent.schema, parent.name));
}
