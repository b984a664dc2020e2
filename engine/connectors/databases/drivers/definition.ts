import type { z } from "zod";
import type { SqlHighlighting } from "../../../../shared/connection.ts";
import type { Dialect } from "./dialect.ts";
import type { Driver, DriverContext } from "./driver.ts";

/** Everything about a type of database. Its file is `kinds/TYPE/database.ts`, and exports it as the default. */
export interface DatabaseDefinition<Schema extends z.ZodObject = z.ZodObject> {
  label: string;
  /** How the window colours its SQL. By default as the standard has it. */
  highlighting?: SqlHighlighting;
  /** The settings of a connection, and so its form. Every connection also has `type`, `waitSeconds` and `initialSql`. */
  settings: Schema;
  /** The port that is meant when a connection names none. */
  usualPort?: number;
  /** How lineage names its tables. By default the scheme is its type, and a table with no schema is given none. */
  naming?: {
    /** As in `postgres://host:5432`. */
    scheme?: string;
    /** False if a table's name follows that of its database. */
    schemas?: boolean;
    /** Of a connection that names none. */
    usualSchema?: (user: string) => string;
  };
  dialect: Dialect;
  /** Opens a connection. Variables in the settings are replaced, and paths are absolute. */
  driver(options: z.output<Schema> & DriverContext): Driver | Promise<Driver>;
}

export const defineDatabase = <Schema extends z.ZodObject>(definition: DatabaseDefinition<Schema>) => definition;

/** The types that plugins have added, each with the folder of its plugin. */
export const pluginDatabases = new Map<string, { plugin: string; definition: DatabaseDefinition }>();
