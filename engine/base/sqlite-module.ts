import { createRequire } from "node:module";
import type Sqlite from "better-sqlite3";

export type SqliteDatabase = Sqlite.Database;

/** Version 13 needs Node-API 10, which Node 20 lacks; there the install builds version 12 under another name. */
export function loadSqlite(): typeof Sqlite {
  const name = Number(process.versions.napi) >= 10 ? "better-sqlite3" : "better-sqlite3-node20";
  return createRequire(import.meta.url)(name) as typeof Sqlite;
}
