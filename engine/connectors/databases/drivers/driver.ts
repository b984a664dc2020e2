import type { FieldType } from "../../../../shared/fields.ts";
import type { Column } from "../../../data/column.ts";
import type { Value } from "../../../data/value.ts";
import type { ServerSettings } from "./server-settings.ts";
import type { Load } from "../../formats/text/load-text.ts";

export interface Parameter {
  type: FieldType;
  value: Value;
}

/** A statement. If it has parameters, each `?` outside quotes and comments stands for one. */
export interface Sql {
  text: string;
  parameters?: Parameter[];
  /** It calls a procedure, which may give results of its own before the one that is wanted. */
  isCall?: boolean;
  /** Some of its columns are read as another type than their own. */
  retyped?: boolean;
}

export interface ResultColumn {
  name: string;
  /** The type as a CREATE TABLE would spell it. */
  declared: string;
  /** An enum's values, where `declared` does not list them. */
  labels?: string[];
  /** The table and column that it comes from as it is, as SQL, where the driver knows. */
  origin?: { table: string; column: string };
}

export interface RawRows {
  /** Each is of its field's type already, or is text in plain or ISO 8601 spelling, or the bytes of such text. */
  columns: Column[];
  /** For each row, the position of the statement that gave it. */
  statements: Int32Array;
}

/** One open connection. It is given one call at a time. */
export interface Driver {
  describe(sql: Sql): Promise<ResultColumn[]>;
  /** Runs the statements in as few round trips as it can. `types` are those that the columns will be read as. */
  query(statements: Sql[], types: FieldType[], batchRows: number): AsyncIterable<RawRows>;
  /** The server may give each transaction to another session, as a pooler does. It is known after the first call. */
  readonly pooled?: boolean;
  /** The session's number, as the server gave it on connecting. */
  connectionId?: number;
  /** The bytes sent and received so far, which show that a long call is still moving. */
  traffic?(): number;
  /** A query that is left before its end stops by itself. Otherwise the connection is closed to stop it. */
  stopsQueries?: boolean;
  /** Gives the number of rows that each statement matched. */
  execute(statements: Sql[]): Promise<number[]>;
  /** Inserts rows the fastest way, and gives how many the table took, or true for all. False means that the server has that way turned off, and nothing was inserted. `before` is
   * SQL to run first in the same round trip; it is empty unless the dialect has a `loadStyle`. */
  load(load: Load, before: string): Promise<boolean | number>;
  /** Also ends a statement that is under way. Whatever is not committed is undone. */
  close(busy: boolean): Promise<void>;
}

/** What a driver is told beside the settings of its connection. */
export interface DriverContext {
  readOnly: boolean;
  /** With `readOnly`: a database that the first write would make is taken for an empty one. */
  mayBeMissing: boolean;
  /** Waits a little for a file that has been locked `since` some time, or throws. `briefly` is for a wait that may be mutual. */
  whileLocked(since: number, briefly: boolean): Promise<void>;
  /** The flow's zone. */
  zone: string;
  /** Undefined for a connection in the clear. */
  encryption?: { optional: boolean; verify: boolean; authority?: string };
}

export type ServerOptions = ServerSettings & DriverContext;

export const CONNECT_SECONDS = 20;
