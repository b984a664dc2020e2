import { errorCode } from "../../../../base/errors.ts";
import type { SessionDialect } from "../../drivers/session-dialect.ts";
import { singleQuoted } from "../../drivers/sql-text.ts";
import { isLent } from "./search-path.ts";

/** Two positive keys, so that `pg_locks` shows them as they were given. */
const keysOf = (name: string) => [name.slice(0, 8), name.slice(8, 16)].map((hex) => parseInt(hex, 16) >>> 1).join();

const suffix = (shared: boolean) => (shared ? "_shared" : "");

const SERVER = "extract(epoch FROM pg_postmaster_start_time())::text";

/** After a crash the server may give out a transaction's id again. Recovery resets the statistics. */
const SERVER_LIFE = `concat(${SERVER}, '/', (SELECT extract(epoch FROM stats_reset) FROM pg_stat_bgwriter))`;

/** Behind a pooler a session has no process of its own, so it is known by the comment that starts its statements. */
const SESSION = String.raw`COALESCE(substring(query FROM '^/[*] samovar ([0-9a-f-]+)'), pid || '/' || extract(epoch FROM backend_start))`;

export const postgresSessions: SessionDialect = {
  locks: ({ value, pooled }) => ({
    take: async (name, shared) =>
      (await value(`SELECT pg_try_advisory${pooled ? "_xact" : ""}_lock${suffix(shared)}(${keysOf(name)})`)) === "t",
    async release(name, shared) {
      // A transaction's locks end only with it.
      if (!pooled) await value(`SELECT pg_advisory_unlock${suffix(shared)}(${keysOf(name)})`);
    },
    isHeld: async (name) =>
      (await value(`SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND objsubid = 2 AND granted
        AND (classid, objid) = (${keysOf(name)})
        AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`)) !== "0",
  }),
  // No such function, not supported, or not allowed.
  lacksLocks: (error) => ["42883", "0A000", "42501"].includes(errorCode(error) ?? ""),
  tableLock: {
    take: (table) => `LOCK TABLE ${table} IN EXCLUSIVE MODE NOWAIT`,
    isBusy: (error) => errorCode(error) === "55P03",
  },
  defaultSchema: `SELECT CASE WHEN ${isLent("current_schema()")}
    THEN trim(split_part(current_setting('search_path'), ',', 1), '"') ELSE current_schema() END`,
  watch: {
    identity: () =>
      `SELECT ${SERVER}, ${SESSION} FROM pg_stat_activity WHERE pid = pg_backend_pid() AND state = 'active'`,
    activity: `SELECT ${SERVER},
        CASE WHEN own.pid IS NULL THEN 'gone'
          WHEN own.state LIKE 'idle%' OR own.wait_event IN ('ClientRead', 'ClientWrite') THEN 'idle' ELSE 'working' END,
        (SELECT string_agg(${SESSION}, ',') FROM pg_stat_activity WHERE pid = ANY (pg_blocking_pids(own.pid)))
      FROM (SELECT) one LEFT JOIN (
        SELECT pid, state, wait_event FROM pg_stat_activity WHERE ${SESSION} = ? ORDER BY query_start DESC LIMIT 1
      ) own ON true`,
    // A pooler's session that is outside a transaction is no longer this client's.
    end: (session) => `SELECT pg_terminate_backend(pid) FROM pg_stat_activity
      WHERE ${SESSION} = ${singleQuoted(session)} AND (xact_start IS NOT NULL OR query NOT LIKE '/* samovar %')`,
  },
  // Of another user's session, only pg_read_all_stats shows more than whether it has written.
  openTransactions: {
    ages: `SELECT extract(epoch FROM clock_timestamp() - min(began)),
        extract(epoch FROM clock_timestamp() - min(began) FILTER (WHERE writes)),
        count(*) FILTER (WHERE began IS NULL AND writes) + pg_is_in_recovery()::int
      FROM (SELECT xact_start began, backend_xid IS NOT NULL writes FROM pg_stat_activity
          WHERE datname = current_database() AND pid <> pg_backend_pid() AND usesysid IS NOT NULL
        UNION ALL SELECT NULL, true FROM pg_prepared_xacts WHERE database = current_database()) sessions`,
  },
  commits: {
    id: `SELECT txid_current_if_assigned() || ' ' || ${SERVER_LIFE}`,
    status: `SELECT CASE WHEN status = 'aborted' OR life = ${SERVER_LIFE} THEN status ELSE 'unknown' END
      FROM (SELECT txid_status(split_part(id, ' ', 1)::bigint) status, split_part(id, ' ', 2) life
        FROM (SELECT ?::text id) given) found`,
  },
};
