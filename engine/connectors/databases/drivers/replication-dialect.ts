import type { FieldType } from "../../../../shared/fields.ts";

/** The text of a foreign key, with every name as SQL. */
export interface ForeignKeySql {
  name: string;
  /** `FOREIGN KEY (…) REFERENCES … (…)` */
  definition: string;
}

/** What Replicate needs to read a database's tables whole, and to make and fill copies of another's. */
export interface ReplicationDialect {
  /** A query of a text that is the same through every connection to one database. A file is known by its path. */
  identity?: string;
  /** Queries of text columns. Each takes a schema and a table, once or several times. */
  structure: {
    /** Name; `required`; `identity` or `computed`; the default as SQL. */
    columns: string;
    /** Index; `primary` or `unique`; `special` if it is more than a list of whole columns; column; `descending`. */
    indexes: string;
    /** Key; column; the parent's schema, table and column, if it names one; ON DELETE; ON UPDATE; `unchecked`. */
    foreignKeys: string;
    /** The table's checks and triggers, as in `the trigger audit`. */
    others: string;
    /** About how many rows it has, or no row if that is not known. */
    size?: string;
  };
  /** A query of the schema and name of the tables that only hold another's rows. */
  partitions?: string;
  snapshot: {
    /** Statements after which all queries see one moment, and nobody can change the definitions of these tables. */
    begin(tables: string[]): string[];
    /** Where other connections can see the same moment: a query of its id, and what they run. That never waits. */
    shared?: { id: string; join(id: string, tables: string[]): string[] };
  };
  /** Whether a type means the same in every database of this kind. By default it does. */
  isBuiltIn?(declared: string): boolean;
  /** Whether a connection with these settings may read null from a column that cannot be null. */
  mayReadNull?(type: FieldType, settings: object): boolean;
  /** Missing where there are no schemas. */
  createSchema?(schema: string): string;
  /** A query that gives a row if there is a schema of a name. */
  findSchema: string;
  /** What makes a column number its rows. Without it, a primary key of one integer does so by itself. */
  identityClause?: string;
  /** Moves such a column's next number past those that it was given, where inserts do not. */
  advanceIdentity?(table: string, column: { name: string; quoted: string }): string;
  /** The default that gives a column of this type the present time. */
  now(declared: string): string;
  /** A primary key is built faster once the rows are in. */
  addsKeyLater?: boolean;
  /** Makes a unique index the primary key. Only where this is given are several indexes of one table built at once. */
  keyFromIndex?(table: string, index: string): string;
  /** `rest` is what `catalog.columns` says must be restated. Missing where a column's definition cannot change. */
  allowNulls?(table: string, column: { quoted: string; declared: string; rest: string }): string;
  refuseNulls?: ReplicationDialect["allowNulls"];
  setDefault?(table: string, column: string, value: string): string;
  dropIndex(table: string, schema: string, index: string): string;
  /** Missing where foreign keys can only be a part of CREATE TABLE. */
  foreignKeys?: {
    add(table: string, key: ForeignKeySql): string;
    drop(table: string, name: string): string;
    /** Where `add` does not look at the rows that are there, but can be told to later. */
    check?(table: string, name: string): string;
  };
  /** Statements for a connection that writes copies. It stores keys as they are given, and takes tables in any order. */
  setUp: string[];
  /** Statements that begin each transaction. */
  beforeChanges: string[];
  /** Makes the checks of foreign keys that `beforeChanges` has put off. Missing where `setUp` turns them off. */
  checkForeignKeys?: string;
  /** Like `Dialect.staging`, with the deletion of the rows of `t` that match one of `s`. */
  staging: {
    update(table: string, stage: string, set: [string, string][], where: string): string;
    remove(table: string, stage: string, keys: string[]): string;
    /** Statements after which a temporary table is empty, and has the columns of a query that gives no rows. */
    renew(stage: string, query: string): string[];
  };
}

/** The condition that the tables `t` and `s` have the same values in some columns. */
export const sameKeys = (keys: string[]) => keys.map((key) => `t.${key} = s.${key}`).join(" AND ");

export const setDefault = (table: string, column: string, value: string) =>
  `ALTER TABLE ${table} ALTER COLUMN ${column} SET DEFAULT ${value}`;

export const updateFrom: ReplicationDialect["staging"]["update"] = (table, stage, set, where) =>
  `UPDATE ${table} AS t SET ${set.map((pair) => pair.join(" = ")).join()} FROM ${stage} s WHERE ${where}`;
