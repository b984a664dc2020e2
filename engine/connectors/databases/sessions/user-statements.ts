// A user's statement may commit by itself, or end the transaction that it runs in.
import type { Change } from "../../../sdk/environment/commits.ts";
import { describeTable } from "../connections/catalog.ts";
import type { Database } from "../connections/database.ts";
import type { OwnCommit } from "../connections/live-connection.ts";
import { masked } from "../drivers/sql-text.ts";

const BEGINS =
  /^\s*(BEGIN(\s+(WORK|TRAN\w*|DEFERRED|IMMEDIATE|EXCLUSIVE|ISOLATION|READ)\b[^;]*)?|START\s+TRANSACTION[^;]*)\s*$/i;
const COMMITS = /^\s*(COMMIT|END)\b(?![^]*(;|\bAND\s+CHAIN))/i;
const ROLLS_BACK = /^\s*(ROLLBACK|ABORT)(\s+(WORK|TRAN\w*))?\s*$/i;
const CALLS = /^\s*(CALL|EXEC(UTE)?|DO|BEGIN|DECLARE)\b/i;
const MAY_COMMIT = /(?<!\bON\s+)\bCOMMIT\b/i;
const DEFINES_CODE = /^\s*(CREATE|ALTER)\s+(OR\s+\w+\s+)?(PROC|PROCEDURE|FUNCTION|TRIGGER)\b/i;
const WRITTEN_TABLE =
  /^\s*(?:INSERT|REPLACE|UPDATE|DELETE|LOAD\s[^]*?\bINTO\s+TABLE)\s+(?:(?:LOW_PRIORITY|HIGH_PRIORITY|DELAYED|QUICK|IGNORE|INTO|FROM)\s+)*([\p{L}\p{N}_$.]+)/diu;
/** A look at the catalog would change what these give. */
const ASKS_ABOUT_LAST = /\b(ROW_COUNT|FOUND_ROWS)\s*\(/i;

/** By connection and table, whether its changes cannot be undone. */
const knownTables = new WeakMap<Database, Map<string, boolean>>();

async function lacksTransactions(database: Database, table: string): Promise<boolean> {
  const known = knownTables.get(database) ?? new Map<string, boolean>();
  knownTables.set(database, known);
  if (!known.has(table)) {
    const found = await describeTable(database, table);
    known.set(table, found !== undefined && !found.transactional && !found.namedOnce);
  }
  return known.get(table)!;
}

/** How a procedure call bears on commits, where it may make any. */
export const commitOfCall = ({ dialect, holdsChanges }: Database): OwnCommit | undefined =>
  dialect.transactions.callsCommit || !holdsChanges ? "may-commit" : undefined;

/** How a statement bears on commits, if otherwise than a plain change does. */
export async function ownCommitOf(database: Database, text: string): Promise<OwnCommit | undefined> {
  const { syntax, transactions, catalog } = database.dialect;
  const code = masked(text, syntax);
  if (BEGINS.test(code)) return "begins";
  if (COMMITS.test(code)) return "commits";
  if (ROLLS_BACK.test(code)) return "rolls-back";
  if (transactions.implicitCommit?.test(code)) {
    knownTables.delete(database);
    return /^\s*SET\b/i.test(code) ? "ends-transactions" : "commits-first";
  }
  if (MAY_COMMIT.test(code) && !DEFINES_CODE.test(code)) return "may-commit";
  if (CALLS.test(code)) return commitOfCall(database);
  // Several statements that are sent as one.
  if (code.includes(";") && !DEFINES_CODE.test(code) && transactions.callsCommit) return "may-commit";
  const table = catalog.permanentView && !ASKS_ABOUT_LAST.test(code) && WRITTEN_TABLE.exec(code)?.indices![1];
  return table && (await lacksTransactions(database, text.slice(...table))) ? "permanent" : undefined;
}

/** Runs `work`, which sends this statement, and notes beforehand whatever that commits. */
export async function runUserStatement<Result>(
  database: Database,
  text: string,
  changes: Change[],
  work: () => Promise<Result>,
): Promise<Result> {
  await database.checkTargets?.(text);
  return database.changingBy(await ownCommitOf(database, text), changes, work);
}
