import type { SessionDialect } from "../../drivers/session-dialect.ts";

/** DBMS_LOCK takes numbers below 2^30. */
const idOf = (name: string) => parseInt(name.slice(0, 8), 16) >>> 2;

const SHARED = 4;
const EXCLUSIVE = 6;

/** Gives 0 if it is granted. By default the lock outlasts a commit. */
const request = (name: string, mode: number) => `SYS.DBMS_LOCK.REQUEST(${idOf(name)}, ${mode}, 0)`;
const release = (name: string) => `SYS.DBMS_LOCK.RELEASE(${idOf(name)})`;

const numberOf = (error: Error) => (error as { errorNum?: number }).errorNum ?? 0;

const SERVER = "SYS_CONTEXT('USERENV', 'DB_UNIQUE_NAME') || '/' || SYS_CONTEXT('USERENV', 'INSTANCE_NAME')";

export const oracleSessions: SessionDialect = {
  locks: ({ value }) => ({
    take: async (name, shared) =>
      (await value(`SELECT ${request(name, shared ? SHARED : EXCLUSIVE)} FROM dual`)) === "0",
    async release(name) {
      await value(`SELECT ${release(name)} FROM dual`);
    },
    isHeld: async (name) =>
      (await value(`SELECT CASE ${request(name, SHARED)} WHEN 0 THEN ${release(name)} ELSE 1 END FROM dual`)) === "1",
  }),
  // Only a user who is granted EXECUTE on DBMS_LOCK can see it.
  lacksLocks: (error) => [904, 1031, 41900].includes(numberOf(error)),
  tableLock: {
    take: (table) => `LOCK TABLE ${table} IN EXCLUSIVE MODE NOWAIT`,
    isBusy: (error) => numberOf(error) === 54,
  },
  defaultSchema: "SELECT SYS_CONTEXT('USERENV', 'CURRENT_SCHEMA') FROM dual",
  watch: {
    identity: () => `SELECT ${SERVER} AS server, SYS_CONTEXT('USERENV', 'SID') AS own FROM dual`,
    // It fails for a user who may not read v$session.
    activity: `SELECT ${SERVER} AS server,
        CASE WHEN sid IS NULL THEN 'gone' WHEN status = 'ACTIVE' THEN 'working' ELSE 'idle' END AS activity,
        TO_CHAR(blocking_session) AS blocker
      FROM dual LEFT JOIN v$session ON sid = TO_NUMBER(?)`,
  },
};
