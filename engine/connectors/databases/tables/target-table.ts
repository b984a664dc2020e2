import type { PlanContext, StepRun } from "../../../sdk/step.ts";
import type { TableDescription } from "../connections/catalog.ts";
import { demandTable, describeTable } from "../connections/catalog.ts";
import type { Database } from "../connections/database.ts";
import { withDatabase } from "../connections/connect.ts";
import type { RowWorker } from "../sessions/row-worker.ts";
import type { TableShape } from "./table-sql.ts";
import { createTableSql } from "./table-sql.ts";
import { placeOf } from "../sessions/shared-sessions.ts";
import { mayBeSameTable } from "../sessions/table-writes.ts";
import { plannedTables } from "../sessions/turns.ts";

export interface TargetSettings {
  connection: string;
  table: string;
  /** Missing where the step cannot make it. */
  createTable?: boolean;
}

export const CREATE_ADVICE = "Turn on Create the table, or generate its SQL";

/** Whether another connection of the run, or a flow inside it, may write a planned table. They see it only once it is committed. */
function hasOtherWriters(connection: string, table: string, { environment }: PlanContext): boolean {
  const writes = plannedTables(environment.run).filter((write) => mayBeSameTable(write.table, table));
  if (writes.length > 0 && environment.run?.writes().includes("unknown")) return true;
  return writes.some((write) => placeOf(write.connection, write.environment) !== placeOf(connection, environment));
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
  async function createApart() {
    // One at a time, as another connection may lead to the same table.
    const last = await run.shared("last table made", () => ({ made: Promise.resolve() }));
    const making = () => withDatabase(connection, context.environment, { signal: run.signal }, create);
    await (last.made = last.made.then(making));
  }
  const { dialect } = session.database;
  if (createTable) {
    const isShared = run.copies > 1 || hasOtherWriters(connection, table, context);
    const apart = dialect.definitionsCommit || (isShared && !dialect.locksWholeFile);
    await run.shared(`table ${JSON.stringify([connection, table.toLowerCase()])}`, () =>
      apart ? createApart() : session.change(create),
    );
  }
  const advice = createTable === false ? `. ${CREATE_ADVICE}` : "";
  const found = await session.use((database) => demandTable(database, table, advice));
  if (!found.transactional) worker.writesPermanently(table);
  return found;
}
