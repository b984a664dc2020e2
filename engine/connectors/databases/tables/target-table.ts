import type { Field } from "../../../../shared/fields.ts";
import type { PlanContext, StepRun } from "../../../sdk/step.ts";
import type { TableDescription } from "../connections/catalog.ts";
import { demandTable, describeTable, findColumn } from "../connections/catalog.ts";
import type { Database } from "../connections/database.ts";
import { withDatabase } from "../connections/connect.ts";
import type { RowWorker } from "../sessions/row-worker.ts";
import type { TableShape } from "./table-sql.ts";
import { alter, columnsInUse, missingFieldsError, refuseNewFields, unfilledColumns } from "./drift.ts";
import { alterations, createTableSql } from "./table-sql.ts";
import { makeWhole, patientSignal, removeMadeTable } from "./made-tables.ts";
import { placeOf } from "../sessions/shared-sessions.ts";
import { mayBeSameTable } from "../sessions/table-writes.ts";
import { plannedTables } from "../sessions/turns.ts";

export interface TargetSettings {
  connection: string;
  table: string;
  /** Missing where the step cannot make it. */
  createTable?: boolean;
  alterTable?: boolean;
  missingFields?: "fail" | "allow";
}

export const CREATE_ADVICE = "Turn on Create the table, or generate its SQL";

/** Whether another connection of the run, or a flow inside it, may write a planned table. They see it only once it is committed. */
function hasOtherWriters(connection: string, table: string, { environment }: PlanContext): boolean {
  const writes = plannedTables(environment.run).filter((write) => mayBeSameTable(write.table, table));
  if (writes.length > 0 && environment.run?.writes().includes("unknown")) return true;
  return writes.some((write) => placeOf(write.connection, write.environment) !== placeOf(connection, environment));
}

/** So long an alteration waits for its table. While it does, everyone else who wants the table waits behind it. */
const LOCK_WAIT_SECONDS = 60;

/** Works on a connection of its own, which commits. One at a time, as another connection may lead to the same table. */
async function defineApart(
  connection: string,
  context: PlanContext,
  run: StepRun,
  work: (database: Database) => Promise<void>,
  signal = () => run.signal,
) {
  const last = await run.shared("last table made", () => ({ made: Promise.resolve() }));
  const making = () => withDatabase(connection, context.environment, { signal: signal() }, work);
  await (last.made = last.made.then(making));
}

/** Finds the table that a step writes to, or makes it. Throws if it has drifted from the fields further than is allowed. */
export async function findTarget(
  { connection, table, createTable, alterTable, missingFields }: TargetSettings,
  shape: TableShape,
  worker: RowWorker,
  context: PlanContext,
  run: StepRun,
): Promise<TableDescription> {
  const { session } = worker;
  async function create(database: Database, onMade?: () => void) {
    if (await describeTable(database, table)) return;
    if (shape.fields.length === 0) throw new Error(`No fields arrive, so the table ${table} cannot be made`);
    const statements = createTableSql(database, table, shape);
    if (onMade) await makeWhole(database, table, statements, onMade);
    else for (const statement of statements) await database.execute(statement);
    run.log.basic(`Created the table ${table}`);
  }
  function createApart() {
    let isMade = false;
    const work = (database: Database) => create(database, () => (isMade = true));
    const making = defineApart(connection, context, run, work, () => patientSignal(run.signal));
    session.removals.push(async () => {
      await making.catch(() => {});
      return !isMade || removeMadeTable(connection, table, context.environment, run.log);
    });
    return making;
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
  const described = await session.use((database) => demandTable(database, table, advice));
  const found = { ...described, hasGuessedTypes: createTable };
  if (!found.transactional) worker.writesPermanently(table);
  const names = shape.fields.map(({ name }) => name);
  if (alterTable === false)
    refuseNewFields(
      found,
      shape.fields.filter(({ name }) => !shape.optional?.includes(name)),
    );
  const checksFields = shape.byName && missingFields === "fail" && names.length > 0;
  const unfilled = checksFields ? unfilledColumns(found, names) : [];
  if (unfilled.length === 0) return found;
  const inUse = await columnsInUse(session, found, unfilled);
  if (inUse.length > 0) throw missingFieldsError(found, inUse);
  if (run.copy === 0) run.log.warn(missingFieldsError(found, unfilled).message);
  return found;
}

/** The fields for which the table may be altered. */
export const fieldsToFit = ({ alterTable }: TargetSettings, table: TableDescription, fields: Field[]) =>
  fields.filter(({ name }) => alterTable || findColumn(table, name)?.grows);

/** Adds and widens columns, and gives the table as it then is. */
export async function alterTarget(
  { connection, table, createTable }: TargetSettings,
  { fields, grows }: TableShape,
  { session }: RowWorker,
  context: PlanContext,
  run: StepRun,
): Promise<TableDescription> {
  async function alterOn(database: Database, onlyCommitted = false) {
    const found = await demandTable(database, table);
    for (const alteration of alterations(database, found, fields, grows)) {
      if (onlyCommitted && !alteration.mustCommit) continue;
      await alter(database, found, alteration);
      if (alteration.done) run.log.basic(`${alteration.done} in the table ${table}`);
    }
  }
  const { dialect } = session.database;
  const apart = (onlyCommitted: boolean) =>
    defineApart(connection, context, run, async (database) => {
      if (dialect.limitLockWait) await database.execute(dialect.limitLockWait(LOCK_WAIT_SECONDS));
      await alterOn(database, onlyCommitted);
    });
  const described = () => session.use((database) => demandTable(database, table));
  // The run's own transaction may have locks on the table, or have made it.
  if (dialect.definitionsCommit || !(dialect.locksWholeFile || session.database.inTransaction)) await apart(false);
  else {
    const needed = alterations(session.database, await described(), fields, grows);
    if (needed.some(({ mustCommit }) => mustCommit)) await apart(true);
    await session.change(alterOn);
  }
  return { ...(await described()), hasGuessedTypes: createTable };
}
