import type { ScriptOutcome, StatementFate } from "../../../shared/api/design.ts";
import { messageOf } from "../../base/errors.ts";
import type { Database } from "../../connectors/databases/connections/database.ts";
import { splitScript } from "../../connectors/databases/drivers/sql-text.ts";

const LEADING_COMMENTS = /^(\s+|--.*|#.*|\/\*[^]*?\*\/)*/;
const BEGINS =
  /^(START\s+TRANSACTION|BEGIN(\s*$|\s+(TRAN|TRANSACTION|WORK|DEFERRED|IMMEDIATE|EXCLUSIVE|ISOLATION|READ)\b))/i;
const COMMITS = /^(COMMIT|END)\b/i;
const ROLLS_BACK = /^(ROLLBACK|ABORT)\b(?![^]*\bTO\b)/i;
const DEFINES = /^(CREATE|ALTER|DROP|RENAME|TRUNCATE|GRANT|REVOKE)\b(?!\s+TEMPORARY)/i;

/**
 * Runs a script until a statement fails, and tells what became of each. A transaction that the script leaves open ends
 * with the connection, so its statements are rolled back.
 */
export async function runAndReport(database: Database, script: string): Promise<ScriptOutcome> {
  const statements = splitScript(script, database.dialect.syntax).map((text) => ({
    text,
    fate: "not-run" as StatementFate,
  }));
  let open: typeof statements | undefined;
  function commit() {
    for (const each of open ?? []) each.fate = "done";
    open = undefined;
  }
  for (const statement of statements) {
    const words = statement.text.replace(LEADING_COMMENTS, "");
    // There, a definition commits what came before it even if it then fails.
    if (database.dialect.definitionsCommit && DEFINES.test(words)) commit();
    try {
      await database.checkTargets?.(statement.text);
      await database.execute(statement.text);
    } catch (error) {
      statement.fate = "failed";
      return { statements, failure: messageOf(error) };
    }
    if (BEGINS.test(words)) open ??= [];
    else if (COMMITS.test(words)) commit();
    else if (ROLLS_BACK.test(words)) open = undefined;
    statement.fate = open ? "rolled-back" : "done";
    open?.push(statement);
  }
  return { statements, failure: open && "The script begins a transaction and never commits it" };
}
