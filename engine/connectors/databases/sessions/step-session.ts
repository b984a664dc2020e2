import type { PlanContext, StepRun } from "../../../sdk/step.ts";
import { dialectOf } from "../connections/connect.ts";
import type { Session } from "./session.ts";
import { sharedSession } from "./shared-sessions.ts";
import { takePlannedTurns } from "./turns.ts";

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
