import type { PlanContext, StepRun } from "../../../sdk/step.ts";
import type { TableDescription } from "../connections/catalog.ts";
import { demandTable, describeTable, findDependent } from "../connections/catalog.ts";
import type { Database } from "../connections/database.ts";
import { dialectOf, withDatabase } from "../connections/connect.ts";
import type { RowWorker } from "../sessions/row-worker.ts";
import type { Session } from "../sessions/session.ts";
import type { TableShape } from "./table-sql.ts";
import { createTableSql } from "./table-sql.ts";

export interface TargetSettings {
  connection: string;
  table: string;
  /** Missing where the step cannot make it. */
  createTable?: boolean;
}

const ADVICE = "Turn on Create the table, or generate its SQL";

/** Only a file is looked at, as asking a server would cost each run a connection. Not being allowed to is no fault. */
export async function warnOfMissingTable({ connection, table, createTable }: TargetSettings, context: PlanContext) {
  const { environment } = context;
  if (createTable || !dialectOf(connection, environment).locksWholeFile) return;
  const isMissing = async (database: Database) => !(await describeTable(database, table));
  const look = () => withDatabase(connection, environment, { readOnly: true, mayBeMissing: true }, isMissing);
  if (await context.ask(look).catch(() => false)) context.warn(`There is no table ${table} yet. ${ADVICE}`, "table");
}

/** Finds the table that a step writes to, or makes it. */
export async function openTarget(
  { connection, table, createTable }: TargetSettings,
  shape: TableShape,
  worker: RowWorker,
  context: PlanContext,
  run: StepRun,
): Promise<TableDescription> {
  const { session } = worker;
  async function create(database: Database) {
    if (await describeTable(database, table)) return;
    if (shape.fields.length === 0) throw new Error(`No fields arrive, so the table ${table} cannot be made`);
    for (const statement of createTableSql(database, table, shape)) await database.execute(statement);
    run.log.basic(`Created the table ${table}`);
  }
  const { dialect } = session.database;
  if (createTable) {
    const apart = dialect.definitionsCommit || (run.copies > 1 && !dialect.locksWholeFile);
    await run.shared(`table ${JSON.stringify([connection, table.toLowerCase()])}`, () =>
      apart ? withDatabase(connection, context.environment, { signal: run.signal }, create) : session.change(create),
    );
  }
  const advice = createTable === false ? `. ${ADVICE}` : "";
  const found = await session.use((database) => demandTable(database, table, advice));
  if (!found.transactional) worker.writesPermanently(table);
  return found;
}

async function truncate(session: Session, table: TableDescription): Promise<boolean> {
  const { database } = session;
  const { statements, after } = database.dialect.truncate!(table.quoted);
  const run = () => database.execute(statements.map((text) => ({ text }))).then(() => true);
  try {
    // A statement that commits would take a savepoint with it, and its failure leaves the transaction usable.
    if (database.dialect.definitionsCommit) return await run().catch(() => false);
    return "result" in (await session.attempt(run, true));
  } finally {
    if (after) await database.execute(after);
  }
}

/** Rows are deleted inside the transaction, unless the table may be truncated, and can be just now. */
export async function emptyTable(session: Session, table: TableDescription, mayTruncate: boolean): Promise<void> {
  const { dialect } = session.database;
  const commits = dialect.definitionsCommit ?? false;
  if (mayTruncate && dialect.truncate && !(commits && session.wholeLoads.size > 0)) {
    if (commits) await session.commit();
    const work = () => truncate(session, table);
    const truncated = await (commits ? session.use(work) : session.change(work));
    if (truncated) return session.note(`emptying of table ${table.reference}`, 1, commits);
  }
  const dependent = mayTruncate && (await session.use((database) => findDependent(database, table)));
  if (dependent) {
    throw new Error(
      `Emptying the table ${table.reference} would also change ${dependent}, by its foreign key. Empty that table first`,
    );
  }
  const deleteAll = dialect.deleteAll?.(table.quoted) ?? `DELETE FROM ${table.quoted}`;
  const [rows] = await session.change((database) => database.execute(deleteAll));
  session.note(`rows deleted from table ${table.reference}`, rows, !table.transactional);
}
