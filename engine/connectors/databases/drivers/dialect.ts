import type { Field, FieldType } from "../../../../shared/fields.ts";
import type { Conventions } from "../../../../shared/flow.ts";
import type { Value } from "../../../data/value.ts";
import type { LoadStyle } from "../../formats/text/load-text.ts";
import type { ReplicationDialect } from "./replication-dialect.ts";
import type { SessionDialect } from "./session-dialect.ts";

/** Values of some `types` are sent as another type. */
export interface JdbcForm {
  types: FieldType[];
  sentAs: "text" | "decimal";
  /** The server reads it as the type of whatever it is compared with. */
  isUntyped?: boolean;
  /** Undefined for a value that is sent as it is. */
  spell(value: NonNullable<Value>, type: FieldType, zone: string): string | undefined;
}

/** Why a database refuses one row, where it would have taken another. */
export const refusals = {
  DUPLICATE_KEY: "repeats a key that is already in the table",
  FOREIGN_KEY: "breaks a foreign key",
  NULL_NOT_ALLOWED: "has no value for a column that needs one",
  CHECK_FAILED: "fails a check of the table",
  UNKNOWN_CHARACTER: "has a character that its column cannot hold",
  REFUSED: "was refused by the database",
};

export type Refusal = keyof typeof refusals;

/** What a column can hold. */
export interface ColumnType extends Pick<Field, "type" | "length" | "scale" | "content" | "detail" | "bitCount"> {
  /** The least and greatest integer. */
  range?: [bigint, bigint];
  /** The most bytes, where the limit is not in characters. */
  bytes?: number;
  /** Its character set, where that is not Unicode and the database replaces what the set lacks. */
  encoding?: string;
  /** It fills shorter values up to `bytes` with zeros. */
  padded?: boolean;
  /** It may not be null, yet does not refuse one: it stores its default, or skips the row. */
  replacesNull?: boolean;
  /** It holds NaN and the infinities. */
  nonFinite?: boolean;
  /** It stores text that looks like a number as that number. */
  readsNumbers?: boolean;
  /** A float of 32 bits. */
  single?: boolean;
  /** The microseconds between the times that it holds, where `scale` cannot say. */
  tick?: number;
  /** The texts that it is made for, where it takes a number for the place of one. */
  members?: string[];
  /** Samovar made it for the values or labels of the time, and widens it whenever others come. */
  grows?: boolean;
  /** Samovar made it for numbers that may be codes, and that had so many decimals. See `decimalsNote`. */
  writtenDecimals?: number;
  /** It takes a value of any type as it is. */
  untyped?: boolean;
  /** Set where times are kept as numbers: whether those are known to be milliseconds since 1970. */
  milliseconds?: boolean;
  /** For an interval that stops short of seconds: `year`, `month`, `day`, `hour` or `minute`. */
  lastField?: string;
  /** The numbers and times within an array, a range or a composite value. */
  parts?: ColumnPart[];
}

/** To each item of an array, range of a multirange or bound of a range, or to a composite value's member by its place. */
export type PartStep = "item" | "range" | "bound" | number;

export type ColumnPart = ColumnType & { declared: string; path: PartStep[] };

type DeclaredColumn = ColumnType & { declared: string };

export interface Comparing {
  /** The column as SQL. */
  name: string;
  column: DeclaredColumn;
  /** `=`, `<>`, `<`, `<=`, `>` or `>=`. */
  operator: string;
  /** Gives the value as SQL. It may be a parameter, so call this once for each use, in their order in the text. */
  value: () => string;
  type: FieldType;
}

/** With `by-case`, texts of printable ASCII are equal only if they differ in no more than case and last spaces. Others may be. */
export type EqualTexts = "identical" | "by-case";

/** Runs a query of `width` text columns. */
export type AskCatalog = (text: string, width: number, values?: string[]) => Promise<string[][]>;

/** What differs between databases, apart from how they are talked to. */
/** Throws for SQL that would make or change a table in another schema than the connection's, without naming that one. */
export type TargetCheck = (sql: string) => Promise<void>;

export interface Dialect {
  /** Statements that make a new connection behave as this code expects. It is given the connection's settings. */
  setUp?(settings: { zone: string; schema?: string }, conventions: Conventions): string[];
  /** For a database that looks for tables beyond the connection's schema. It is called once for each connection. */
  targetCheck?(settings: { schema?: string }, ask: AskCatalog): TargetCheck | undefined;
  syntax: Syntax;
  quote(name: string): string;
  /** The name to give a new table or column, where it is not the one asked for. */
  newName?(name: string): string;
  /** A value that is not null, as SQL. */
  literal(value: NonNullable<Value>, type: FieldType): string;
  typeOf(declared: string, zone: string): ColumnType;
  /** The type of a new column that holds all the values of a field. */
  declare(field: Field, isKey: boolean): string;
  /** Set where a decimal column must have a size. It follows the type of one that `grows`, and is then in its `rest`. */
  growthMark?: string;
  /** Gives a new column a comment that has no quotes: in its definition, or by a statement after the table's. The names are quoted. */
  comment?(
    column: { table: string; name: string; definition: string },
    text: string,
  ): { definition: string; after?: string };
  /** Set where an enum is a type with a name of its own. */
  namedEnums?: {
    /** The type for a new column, and a statement that makes it unless it is there. Undefined if it cannot have these labels. */
    create(column: string, labels: string[], schema?: string): { declared: string; statement: string } | undefined;
    /** It must be committed before the label is used. */
    addLabel(declared: string, label: string): string;
  };
  /** Makes the connection's ALTER TABLE fail after waiting so long for its table. */
  limitLockWait?(seconds: number): string;
  /**
   * Where a transaction cannot use a table that was altered since its first read: a query that gives a row if the session
   * can and should be changed, and the statement that has it see what is committed.
   */
  readCommitted?: { ask: string; set: string };
  /** What follows the columns of a new table. */
  tableOptions?: string;
  /** The most that an index takes of columns, and of bytes at four to a character. */
  indexLimits?: { columns: number; bytes?: number };
  /** Its columns for instants hold too few years for the ends of a dimension's history. */
  narrowInstants?: boolean;
  /** The message with which the server refused a row, with what it leaves unsaid. */
  explainRefusal?(message: string): string;
  /** The part of a second that a column has no room for is cut off, and not rounded. */
  truncatesTimes?: boolean;
  /** The definition of a primary key that numbers rows by itself. */
  generatedKey: string;
  /** The keys that an insert cannot give to such a column: 0, or any at all. */
  generatedKeyRefuses?: "zero" | "any";
  /** The most bytes in a name, if fewer than 62. */
  longestName?: number;
  /** Whether the server would cut a column's name short, or refuse it. */
  isTooLongName?: (name: string) => boolean;
  /** A name without quotes is read in small letters. */
  foldsToLowerCase?: boolean;
  /** CREATE INDEX names its table without the schema. */
  indexTakesNoSchema?: boolean;
  /** Another schema is another database, which may be anyone's. */
  schemasAreDatabases?: boolean;
  /** A column as an index names it, where that is not just its name. */
  indexed?(quoted: string, declared: string): string;
  addColumn(table: string, definition: string): string;
  /** Undefined where a column's size is not enforced. `rest` is what `catalog.columns` says must be restated. */
  changeColumn?(table: string, column: string, declared: string, rest: string): string;
  refusal(error: Error): Refusal | undefined;
  version: string;
  /** Without it, writers do not take turns, and a lost commit is always unknown. */
  sessions?: SessionDialect;
  /** Without it, Replicate can neither read nor write this kind of database. */
  replication?: ReplicationDialect;
  /** Set where `load` reads lines of text. */
  loadStyle?: LoadStyle;
  /** A name is added to the statements about savepoints. */
  transactions: {
    begin: string;
    commit?: string;
    readOnly?: string;
    mark: string;
    undo: string;
    release?: string;
    /** The statements that commit the open transaction before they run. */
    implicitCommit?: RegExp;
    /** A procedure can commit its caller's transaction. */
    callsCommit?: boolean;
  };
  /** Statements that empty a table at once, or fail soon if it is in use. `after` runs in either case. */
  truncate?(table: string): { statements: string[]; after?: string };
  /** Statements that keep everyone else from a table, or fail soon. Without them, `sessions.tableLock` does. */
  lockToDrop?(table: string): string[];
  /** Where a plain DELETE would not do. */
  deleteAll?(table: string): string;
  /** An insert of one row that keeps the key that it is given, even in a column that numbers itself. */
  insertWithKey?(table: string, columns: string[], values: number[]): string;
  /** A column for times takes numbers as well, and any spelling. */
  looseTimes?: boolean;
  /** A condition for the times that are not null in SQL, and yet give a row no time. */
  isZeroTime?(quoted: string): string;
  /** CREATE TABLE and TRUNCATE commit whatever came before them. */
  definitionsCommit?: boolean;
  /** With that, an index as a line of CREATE TABLE, so that no kill can come between the two. The names are quoted. */
  indexInTable?(index: { name: string; columns: string[]; isUnique: boolean; fields: Field[] }): string | undefined;
  /** One connection keeps all others out, so the steps of a run must share it. */
  locksWholeFile?: boolean;
  /** Kettle takes no lengths from the text columns of Table input, so it does not pad their values in a file. */
  textHasNoLengthInKettle?: boolean;
  /** A query and another connection's changes wait for each other, so a run reads through the connection that it writes by. */
  readersBlock?: boolean;
  /** Queries of text columns. Their parameters are named below. */
  catalog: {
    /** Schema, name, `view` or else, `default` if the schema is searched, `permanent` if changes cannot be undone. */
    tables: string;
    /** Schema and table in; name, declared type, `required` or else `defaulted`, `generated` and the rest of the definition. */
    columns: string;
    /** By the names of columns, what their declared types do not tell. */
    details?(
      table: { schema: string; name: string },
      columns: (DeclaredColumn & { name: string; required: boolean; rest: string })[],
      ask: AskCatalog,
    ): Promise<Map<string, Partial<ColumnType>>>;
    /** Which texts a column takes for equal, where that is certain. */
    equalTexts?(
      table: { schema: string; name: string },
      column: DeclaredColumn & { name: string; rest: string },
      ask: AskCatalog,
    ): Promise<EqualTexts | undefined>;
    /** Schema and table in; index and column, in the order of each index. */
    indexes: string;
    /** Like `indexes`, but only those that refuse every row whose columns equal another's, whatever triggers there are. */
    uniqueKeys?: string;
    /** Without these, related records cannot be loaded. */
    relations?: {
      /** A schema in; for each column of its foreign keys, in order: schema, table, key, column, and the parent's schema, table and column. */
      foreignKeys: string;
      /** Schema and table in; the columns of the primary key, in order. */
      primaryKey: string;
    };
    /** Gives a row if the loader would not do to a table what inserts do. It takes the table's name as SQL. */
    needsInserts?: string;
    /**
     * Set where a trigger, a rule or a conflict clause can skip a row without an error. It takes a table's name as SQL,
     * and gives a row if that table may have taken rows that it does not count, as a view does.
     */
    takesUncounted?: string;
    /** Takes a table's name as SQL, and gives a row if a plain insert would delete the rows whose keys it repeats. */
    replacesRows?: string;
    /** A name in; a row if it is a function's. */
    functions?: string;
    /** Schema and table in; schema and name of the other tables whose rows a DELETE from it would change. */
    cascades?: string;
    /** Schema and view in; schema and name of the tables and views that it selects from. */
    viewSources?: string;
    /** Schema and view in; a row if changes made through it cannot be undone. */
    permanentView?: string;
    /** Schema, if any, and name in; the schema and name that it is a synonym of. */
    synonym?: string;
    /** Describes what has no row in `tables`, by its name as SQL: its `columns` are none if it does not exist. */
    unlisted?(
      table: string,
      ask: AskCatalog,
    ): Promise<{ columns: string[][]; permanent?: boolean; namedOnce?: boolean }>;
  };
  /** A query whose rows are these lists of literals, under these column names. */
  rowsOf(names: string[], rows: string[][]): string;
  /** Where a table of keys would be joined by reading all of another: the same rows, as a query that favours the other's index. */
  asProbes?(query: string): string;
  /** Cuts a query short. */
  firstRows(query: string, count: number): string;
  /** Makes a literal in a table of keys compare as the column's own values do. */
  comparable?(literal: string, type: FieldType, column: DeclaredColumn): string;
  /** A query's column that is read as `type`, in a form that can be compared with a literal of that type. */
  asCompared?(column: string, type: FieldType): string;
  /** The condition that a column compares so with a value, where the plain operator would get some wrong. */
  compare?(comparing: Comparing): string | undefined;
  /** What the database makes of a float that is bound for a column of this type, if that is not plain rounding. */
  floatCast?(type: FieldType): ((value: number) => number) | undefined;
  /** How the database's driver for Java sends values, where that changes what they mean. */
  jdbc?: JdbcForm[];
  /** The declared type, if any, that stores each number with as many decimals as it was given. */
  keepsZeros?: string;
  /** Where the database compares a number with a text column as numbers: SQL for the text's number, null if it is none. */
  textAsNumber?(text: string): string;
  /** Throws for a user's SQL that the database would run, and get wrong. */
  checkSql?(sql: string, ask: AskCatalog): Promise<void>;
  /** For a column that spells texts in its own way, turns a literal into SQL that gives the column's spelling. */
  respell?(column: DeclaredColumn): ((literal: string) => string) | undefined;
  /** Turns an insert of one row into a query of the key that it generated. */
  returning(insert: string, column: string): string;
  /** Whether a server, by its `version`, has RETURNING, and whether that gives an insert's rows in their order. */
  returnedRows?(version: string): "in-order" | "in-any-order" | undefined;
  /** Ends a query that must see what others have committed since the transaction began, where it otherwise would not. */
  readsLatest?: string;
  /** Sets columns of the table `t` from the rows of the temporary table `s`, where that beats a statement a row. */
  staging?: {
    update(table: string, stage: string, set: [string, string][], where: string): string;
    drop: string;
    /** An index for the temporary table, where an update compares every pair of rows unless one side has one. */
    index?(keys: { as: string; declared: string }[]): string;
    /** Whether setting a column to its own value can make a difference, given the `rest` of its definition. By default it can. */
    heedsNaming?(rest: string): boolean;
  };
  /** Whether a server, by its `version`, is of a kind that has no sequences although `nextValues` is set. */
  lacksSequences?(version: string): boolean;
  /** For a table that is `namedOnce`: a text that compares as a column does, given the `rest` of its definition. */
  collatedLike?(rest: string): string;
  /** A query of the next `count` values of a sequence. */
  nextValues?(sequence: string, count: number): string;
  /** A query of one row: a function's result, then the procedure's `out` arguments. Its parameters are the others. */
  call?(procedure: string, signature: CallSignature): string;
}

export interface CallSignature {
  /** Types as `declare` spells them. */
  result?: string;
  /** It is a function, whether or not it has a `result`. */
  isFunction: boolean;
  arguments: { direction: "in" | "out" | "inout"; declared: string }[];
}

/** How a database's SQL is cut into words, quotes and comments. */
export interface Syntax {
  /** Matches one quoted text, quoted name or comment. */
  opaque: RegExp;
  /** Matches the start of a statement whose body holds semicolons of its own. */
  compound?: RegExp;
  /** Matches a line that ends a statement whatever it holds. */
  separator?: RegExp;
  /** Matches a line that names, as its first group, what ends the statements after it. */
  delimiter?: RegExp;
}
