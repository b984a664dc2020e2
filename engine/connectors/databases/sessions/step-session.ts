import type { PlanContext, StepRun } from "../../../sdk/step.ts";
import { dialectOf, openDatabase } from "../connections/connect.ts";
import type { Session } from "./session.ts";
import { sharedSession } from "./shared-sessions.ts";
import { takePlannedTurns } from "./turns.ts";
import type { Database } from "../connections/database.ts";
import type { OpenConnection } from "../connections/open-connections.ts";
import { openConnections } from "../connections/open-connections.ts";
import { within } from "../../../base/system/wait.ts";
import { spareSessionWait } from "./lock-holder.ts";

/**
 * The session for a step, once the run has its turn at the tables that it writes. Each of several copies has its own,
 * unless that could only wait for the others.
 */
export async function sessionOf(
  connection: string,
  context: PlanContext,
  run: StepRun,
  writes = false,
): Promise<Session> {
  const { environment, name, preview: readOnly } = context;
  const { locksWholeFile, readersBlock } = dialectOf(connection, environment);
  await takePlannedTurns(environment);
  const isApart = run.copies > 1 && !locksWholeFile && (writes || !readersBlock);
  const owner = isApart ? `copy ${run.copy} of ${name}` : "";
  const session = await sharedSession(connection, environment, { owner, readOnly });
  session.beforeCommit = () => run.beforeCommit();
  if (isApart && readersBlock) {
    // A query that waits for this step to take its rows would hold the locks that the step waits for.
    const main = await sharedSession(connection, environment, { readOnly });
    session.beforeBegin = () => main.use(async () => {});
  }
  return session;
}

/** A connection that a step has to itself, or else the session that it reads through. */
export type Reader = { database: Database; session?: Session };

/**
 * Where a step streams a query from. It has a connection of its own, which sees only what is committed, unless that would
 * wait for the run itself. `isOneQuery` says that it reads one query, at once and to its end.
 */
export async function readerOf(
  connection: string,
  context: PlanContext,
  run: StepRun,
  isOneQuery: boolean,
): Promise<Reader> {
  const { environment, preview } = context;
  const sharing = (session: Session) => ({ session, database: session.database });
  if (dialectOf(connection, environment).readersBlock) return sharing(await sessionOf(connection, context, run));
  // What it reads may depend on what the run before this one is still writing.
  await takePlannedTurns(environment);
  const opening = openDatabase(connection, environment, { readOnly: preview, signal: run.signal });
  const holdsPooled = ({ scope, database }: OpenConnection) =>
    scope === environment.run && database.pooled && database.inTransaction;
  if (!isOneQuery || ![...openConnections].some(holdsPooled)) return { database: await opening };
  // The run's turn keeps one of the pooler's sessions, which may be its last.
  const database = await within(spareSessionWait(connection, environment), opening);
  if (database) return { database };
  const session = await sessionOf(connection, context, run);
  if (session.hasChanged) return { database: await opening };
  opening.then((late) => late.close()).catch(() => {});
  return sharing(session);
}
