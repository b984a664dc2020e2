import type { Environment } from "../../../sdk/environment/environment.ts";
import { dialectOf, fileOf, openDatabase } from "../connections/connect.ts";
import { resolveConnection } from "../connections/connection-settings.ts";
import { Session } from "./session.ts";

/** The same for connections that have the same settings, or the same file, whatever their names. */
export function placeOf(connection: string, environment: Environment): string {
  const settings = resolveConnection(connection, environment);
  const isFile = dialectOf(connection, environment).locksWholeFile;
  return JSON.stringify(isFile ? fileOf(settings) : { ...settings, password: undefined });
}

/** The run's session on a connection, which lasts until the run ends. One with an `owner` is apart from the main one. */
export function sharedSession(
  connection: string,
  environment: Environment,
  { owner = "", readOnly = false, mayBeMissing = false } = {},
): Promise<Session> {
  const { shared, signal } = environment.run!;
  async function open() {
    const database = await openDatabase(connection, environment, {
      readOnly,
      mayBeMissing,
      signal,
      accounted: !readOnly,
    });
    const { readCommitted } = database.dialect;
    // One step may widen its table, on another connection, after a second step has begun the transaction.
    if (readCommitted && !readOnly && (await database.texts(readCommitted.ask, 2)).length > 0)
      await database.configure(readCommitted.set);
    return new Session(database);
  }
  const key = `database ${placeOf(connection, environment)} ${owner}`;
  return shared.get(key, open, (session) => session.database.close());
}
