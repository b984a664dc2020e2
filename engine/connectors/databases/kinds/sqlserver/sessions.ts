import type { SessionDialect } from "../../drivers/session-dialect.ts";

const resource = (name: string) => `N'samovar ${name}'`;

/** The procedures return 0 or more if they succeed. */
const returned = (call: string) => `DECLARE @result int; EXEC @result = ${call}; SELECT IIF(@result >= 0, '1', '0')`;

const SERVER = "CAST(SERVERPROPERTY('ServerName') AS nvarchar(256))";

export const sqlserverSessions: SessionDialect = {
  locks: ({ value }) => ({
    async take(name, shared) {
      const mode = shared ? "Shared" : "Exclusive";
      return (await value(returned(`sp_getapplock ${resource(name)}, '${mode}', 'Session', 0`))) === "1";
    },
    async release(name) {
      await value(returned(`sp_releaseapplock ${resource(name)}, 'Session'`));
    },
    isHeld: async (name) =>
      (await value(`SELECT CAST(APPLOCK_TEST('public', ${resource(name)}, 'Shared', 'Session') AS varchar(6))`)) ===
      "0",
  }),
  defaultSchema: "SELECT SCHEMA_NAME()",
  watch: {
    identity: () => `SELECT ${SERVER}, CAST(@@SPID AS varchar(6))`,
    // Without the right to view the server's state, a session sees only itself.
    activity: `SELECT ${SERVER},
        CASE WHEN NOT EXISTS (SELECT 1 FROM sys.dm_exec_sessions WHERE session_id <> @@SPID) THEN 'unknown'
          WHEN r.session_id IS NULL OR r.wait_type = 'ASYNC_NETWORK_IO' THEN 'idle' ELSE 'working' END,
        CAST(NULLIF(r.blocking_session_id, 0) AS varchar(6))
      FROM (VALUES (CAST(? AS int))) given (id) LEFT JOIN sys.dm_exec_requests r ON r.session_id = given.id`,
  },
};
