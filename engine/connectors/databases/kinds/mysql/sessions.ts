import type { LockConnection, NamedLocks, SessionDialect } from "../../drivers/session-dialect.ts";

/** MySQL has no shared locks, so each sharer takes one of this many beside the lock itself. */
const SHARES = 64;

const lockOf = (name: string, share?: number | string) => `'samovar ${name}${share === undefined ? "" : ` ${share}`}'`;

const eachShare = (part: (share: number) => string) => Array.from({ length: SHARES }, (_, share) => part(share));

/** Each side takes its own lock before it looks for the other's, so at least one sees the other. */
function locks({ value }: LockConnection): NamedLocks {
  const held = new Map<string, string>();
  const isTrue = async (condition: string) => (await value(`SELECT ${condition}`)) === "1";

  async function takeOwn(name: string, shared: boolean): Promise<string | undefined> {
    if (!shared) return (await isTrue(`GET_LOCK(${lockOf(name)}, 0)`)) ? lockOf(name) : undefined;
    const tries = eachShare((share) => `WHEN GET_LOCK(${lockOf(name, share)}, 0) THEN ${share}`);
    const share = await value(`SELECT CASE ${tries.join(" ")} END`);
    return share ? lockOf(name, share) : undefined;
  }

  async function release(name: string): Promise<void> {
    await value(`SELECT RELEASE_LOCK(${held.get(name)})`);
    held.delete(name);
  }

  return {
    async take(name, shared) {
      const own = await takeOwn(name, shared);
      if (!own) return false;
      held.set(name, own);
      const rivals = shared ? [lockOf(name)] : eachShare((share) => lockOf(name, share));
      if (await isTrue(rivals.map((rival) => `IS_FREE_LOCK(${rival})`).join(" AND "))) return true;
      await release(name);
      return false;
    },
    release,
    isHeld: (name) => isTrue(`NOT IS_FREE_LOCK(${lockOf(name)})`),
  };
}

const SERVER = "CONCAT_WS(':', @@hostname, @@port, @@server_id)";

/** Numbers start again after a restart, so the client's address is a part of it. */
const SESSION = "CONCAT(id, '/', host)";

const NEEDS_PRIVILEGE = 1227;
const NOT_SUPPORTED = 1235;

export const mysqlSessions: SessionDialect = {
  locks,
  // Some versions of Galera refuse GET_LOCK.
  lacksLocks: (error) => (error as { errno?: number }).errno === NOT_SUPPORTED,
  defaultSchema: "SELECT DATABASE()",
  openTransactions: {
    // A transaction's start is in the system's zone, and in whole seconds.
    ages: `SELECT MAX(age), MAX(IF(trx_rows_modified > 0, age, NULL)), 0 FROM (
        SELECT trx_rows_modified, TIMESTAMPDIFF(SECOND, trx_started, CONVERT_TZ(UTC_TIMESTAMP(), '+00:00', 'SYSTEM')) + 1 age
        FROM information_schema.innodb_trx WHERE trx_mysql_thread_id <> CONNECTION_ID()) sessions`,
    isRefused: (error) => (error as { errno?: number }).errno === NEEDS_PRIVILEGE,
  },
  watch: {
    // A proxy that shares sessions gives its clients numbers of its own.
    identity: (connectionId) => `SELECT ${SERVER}, ${SESSION} FROM information_schema.processlist
      WHERE id = CONNECTION_ID() AND id = ${connectionId}`,
    activity: `SELECT ${SERVER}, COALESCE((
        SELECT IF(command = 'Sleep' OR state IN ('Writing to net', 'Sending to client'), 'idle', 'working')
        FROM information_schema.processlist WHERE ${SESSION} = ?), 'gone'), ''`,
    end: (session) => `KILL ${parseInt(session)}`,
  },
};
