import { AsyncLocalStorage } from "node:async_hooks";
import { mkdirSync } from "node:fs";
import { basename, join } from "node:path";
import type Sqlite from "better-sqlite3";
import { homeFolder } from "../../base/home.ts";
import { loadSqlite } from "../../base/sqlite-module.ts";
import { versionOf } from "../repositories/repository.ts";
import type { Sql, SqlValue } from "./sql.ts";

/** Where this machine keeps what it needs to serve the project at `root`. Only its owner can look inside. */
export function serverFolder(root: string): string {
  const folder = join(homeFolder(), "servers", `${basename(root).slice(0, 40)}-${versionOf(root).slice(0, 12)}`);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return folder;
}

/** The state of a project's server on one machine. */
export function openSqlite(root: string): Sql {
  const database = new (loadSqlite())(join(serverFolder(root), "state.sqlite"));
  database.pragma("journal_mode = WAL");
  // A time that has fired must stay so after a power cut.
  database.pragma("synchronous = FULL");
  const statements = new Map<string, Sqlite.Statement<SqlValue[]>>();
  const current = new AsyncLocalStorage<{ isOpen: boolean }>();
  let turn: Promise<unknown> = Promise.resolve();

  function prepared(text: string) {
    if (!statements.has(text)) statements.set(text, database.prepare<SqlValue[]>(text));
    return statements.get(text)!;
  }

  /** There is one connection, so what is no part of the open transaction waits for its end. */
  async function inTurn<Result>(work: () => Result | Promise<Result>): Promise<Result> {
    if (current.getStore()?.isOpen) return work();
    const result = turn.then(work);
    turn = result.catch(() => {});
    return result;
  }

  async function transact<Result>(work: () => Promise<Result>): Promise<Result> {
    const transaction = { isOpen: true };
    database.exec("BEGIN IMMEDIATE");
    try {
      const result = await current.run(transaction, work);
      database.exec("COMMIT");
      return result;
    } finally {
      transaction.isOpen = false;
      if (database.inTransaction) database.exec("ROLLBACK");
    }
  }

  return {
    bytesType: "BLOB",
    all: (text, ...values) => inTurn(() => prepared(text).all(...values) as Record<string, unknown>[]),
    run: (text, ...values) => inTurn(() => prepared(text).run(...values).changes),
    transaction: (work) => (current.getStore()?.isOpen ? work() : inTurn(() => transact(work))),
    close: () => inTurn(() => void database.close()),
  };
}
