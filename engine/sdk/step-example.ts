import type { FieldType, JsonValue } from "../../shared/fields.ts";
import type { Settings } from "../../shared/flow.ts";

export interface ExampleTable {
  fields: Record<string, FieldType>;
  rows: JsonValue[][];
}

export interface Example<Given = Settings> {
  title: string;
  settings: Given;
  input?: ExampleTable;
  sideInputs?: Record<string, ExampleTable>;
  /** Files in the flow's folder before the run. */
  files?: Record<string, string | { base64: string }>;
  /**
   * The example needs a server of this kind, so that server's tests run it in place of the shared suite. A database is
   * `db`. Another is at `${HOST}` and `${PORT}`, for the user `ana` with `${PASSWORD}`, and serves the folder `server`.
   */
  server?: "postgres" | "http" | "smtp" | "sftp";
  /** Statements that prepare the SQLite connection `db`. */
  sql?: string;
  /** The rows of the first output. */
  output: ExampleTable;
  /** The rows of other outputs. */
  otherOutputs?: Record<string, JsonValue[][]>;
  /** The descriptions of the rows that are rejected. */
  rejected?: string[];
  /** Text files after the run. */
  writes?: Record<string, string>;
  /** Queries of `db` after the run, with their rows. */
  queries?: Record<string, JsonValue[][]>;
}
