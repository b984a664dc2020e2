import type { Change } from "../../../sdk/environment/commits.ts";
import type { Environment } from "../../../sdk/environment/environment.ts";
import type { Syntax } from "../drivers/dialect.ts";
import { masked, nameParts } from "../drivers/sql-text.ts";
import { scriptWrites } from "./table-writes.ts";

const ONLY_READS = /^[\s(]*(SELECT|WITH|VALUES|SHOW|SET|USE|PRAGMA|BEGIN|START|COMMIT|END|ROLLBACK|LOCK)\b/i;
const SAFE_TO_REPEAT =
  /^\s*(CREATE|ALTER|DROP|TRUNCATE|DELETE|COMMENT|GRANT|REVOKE|ANALYZE|VACUUM|OPTIMIZE|REINDEX|REFRESH)\b/i;
const WRITES = /\b(INSERT|MERGE|CALL|EXEC(UTE)?|(?<!FOR\s+)UPDATE)\b(?!\s*\()/i;
const INSERTED_TABLE = /^\s*INSERT\s+INTO\s+([\p{L}\p{N}_$.]+)/diu;
const COMMENTS_BEFORE = /^(?:\s|--[^\n]*|\/\*[^]*?\*\/)*/;

/** A table as the `target` of a change. */
export const tableTarget = (connection: string, table: string) =>
  JSON.stringify([connection, ...nameParts(table)]).toLowerCase();

/** The name of such a table, without its schema. */
export const tableOfTarget = (target: string) => (JSON.parse(target) as string[]).at(-1)!;

export const connectionOfTarget = (target: string) => (JSON.parse(target) as string[])[0];

export const emptying = (connection: string, table: string): Change => ({
  what: `the emptying of table ${table} in "${connection}"`,
  effect: "empties",
  target: tableTarget(connection, table),
});

/** What a user's statement changes. Whatever is not known to be safe to repeat counts as adding, an UPDATE too. */
export function changesOfStatement(
  statement: string,
  what: string,
  { syntax, connection, environment }: { syntax: Syntax; connection: string; environment: Environment },
): Change[] {
  const text = statement.replace(COMMENTS_BEFORE, "");
  const bare = masked(text, syntax);
  const writes = WRITES.test(bare);
  if (ONLY_READS.test(bare) && !writes) return [];
  if (SAFE_TO_REPEAT.test(bare) && !(writes && bare.includes(";"))) {
    const removals = scriptWrites([text], syntax, connection, environment).map(({ how, table }): Change =>
      how === "empties"
        ? emptying(connection, table)
        : { what, effect: "removes", target: tableTarget(connection, table) },
    );
    return removals.length > 0 ? removals : [{ what }];
  }
  const table = bare.includes(";") ? undefined : INSERTED_TABLE.exec(bare)?.indices![1];
  const fromConnections = !table || /\bSELECT\b/i.test(bare) ? [connection.toLowerCase()] : [];
  return [{ what, effect: "adds", target: table && tableTarget(connection, text.slice(...table)), fromConnections }];
}
