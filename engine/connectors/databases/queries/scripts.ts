import type { Database } from "../connections/database.ts";
import type { Sql } from "../drivers/driver.ts";
import type { Change } from "../../../sdk/environment/commits.ts";
import { ownCommitOf, runUserStatement } from "../sessions/user-statements.ts";

export const countedKinds = ["inserted", "updated", "deleted", "read"] as const;

export type Counts = Record<(typeof countedKinds)[number], number>;

const kindsByWord: Record<string, keyof Counts> = {
  INSERT: "inserted",
  REPLACE: "inserted",
  UPDATE: "updated",
  MERGE: "updated",
  DELETE: "deleted",
  SELECT: "read",
};

const kindOf = ({ text }: Sql): keyof Counts | undefined => kindsByWord[/^\s*([a-z]*)/i.exec(text)![1].toUpperCase()];

async function countRows(database: Database, query: Sql): Promise<number> {
  const fields = await database.describe(query);
  if (fields.length === 0) return (await database.execute(query))[0];
  let count = 0;
  for await (const { length } of database.query(query, fields)) count += length;
  return count;
}

/** Whether any of these statements commits by itself, or begins or ends a transaction. */
export async function bearOnCommits(database: Database, statements: Sql[]): Promise<boolean> {
  for (const text of new Set(statements.map((sql) => sql.text))) if (await ownCommitOf(database, text)) return true;
  return false;
}

/** Runs scripts in their order, and gives what each did. Rows that queries give are counted only if `countsReads`. */
export async function runScripts(
  database: Database,
  scripts: Sql[][],
  countsReads: boolean,
  changesOf: (statement: string) => Change[],
): Promise<Counts[]> {
  const statements = scripts.flat();
  const isRead = (sql: Sql) => countsReads && kindOf(sql) === "read";
  const { checkTargets } = database;
  // A statement that makes or drops a table changes what the next one's names stand for.
  const needsTurn = (sql: Sql) => isRead(sql) || (checkTargets !== undefined && !kindOf(sql));
  const oneByOne = !database.holdsChanges || statements.some(needsTurn) || (await bearOnCommits(database, statements));
  if (checkTargets && !oneByOne)
    for (const each of new Set(statements.map(({ text }) => text))) await checkTargets(each);
  const changes = () => [...new Set(statements.flatMap(({ text }) => changesOf(text)))];
  const matched = oneByOne ? [] : await database.changing(changes(), () => database.execute(statements));
  for (const sql of statements.slice(matched.length)) {
    const run = async () => (isRead(sql) ? countRows(database, sql) : (await database.execute(sql))[0]);
    matched.push(await runUserStatement(database, sql.text, changesOf(sql.text), run));
  }
  let next = 0;
  return scripts.map((script) => {
    const counts = { inserted: 0, updated: 0, deleted: 0, read: 0 };
    for (const sql of script) {
      const kind = kindOf(sql);
      const rows = matched[next++];
      if (kind && (kind !== "read" || countsReads)) counts[kind] += rows;
    }
    return counts;
  });
}
