import type { SettingSchema } from "./settings.ts";

export type SqlHighlighting = "sqlite" | "postgresql" | "mysql" | "plsql" | "transact-sql";

/** The type that a connection has if it names this one. */
export const usualType = <Type>(type: Type) => (type === "mariadb" ? "mysql" : type);

/** A type of connection, as the window knows it. */
export interface ConnectionType {
  type: string;
  label: string;
  /** What it gives: `database`, `files`, or the like. */
  family: string;
  icon: string;
  highlighting?: SqlHighlighting;
  /** The form of a connection of this type. */
  schema: SettingSchema;
}

/** Any text here may use variables. These are a database's settings; other types have their own. */
export interface Connection {
  type: string;
  /** SQLite's file. */
  file?: string;
  host?: string;
  port?: number | string;
  database?: string;
  user?: string;
  /** Only ever a variable, as in `${DB_PASSWORD}`. Without it, the password is the one in the system keychain. */
  password?: string;
  /** `off`, `prefer`, `require` or `verify`. By default `verify`, but `prefer` for a server on this machine. */
  tls?: string;
  /** A PEM file of the authorities that `verify` trusts, in place of the system's. */
  authorityFile?: string;
  /** Where tables are looked for when their names have no schema. */
  schema?: string;
  /** SQL Server's named instance. */
  instance?: string;
  /** Oracle: `database` is a SID, not a service name. */
  sid?: boolean;
  /** MySQL: `0000-00-00` is read as null. */
  zeroDatesAreNull?: boolean;
  /** How a boolean is written into a text column, as in `1;0`. */
  booleanMask?: string;
  /** Steps that read types as Kettle does give a timestamp as Kettle's Date. */
  timestampsAsDates?: boolean;
  /** Oracle: those steps give a `NUMBER(38)` as an integer. */
  number38AsInteger?: boolean;
  /** PostgreSQL: `transaction` or `none`. By default a pooler is detected. */
  pooler?: string;
  /** How long a server may be silent before it is asked whether it is still working. */
  silenceSeconds?: number | string;
  /** The longest wait for another writer of a table. */
  waitSeconds?: number | string;
  /** Statements to run on connecting. */
  initialSql?: string;
}
