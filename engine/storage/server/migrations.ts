import { StoredFormat } from "../formats/stored-format.ts";
import type { Sql } from "./sql.ts";

/** Each makes the next format. One that has been released is never changed. */
const migrations: ((sql: Sql) => string)[] = [
  ({ bytesType }) => `
    CREATE TABLE runs (
      id TEXT PRIMARY KEY, flow TEXT NOT NULL, name TEXT NOT NULL, kind TEXT NOT NULL, status TEXT NOT NULL,
      started_by TEXT NOT NULL, "user" TEXT, schedule TEXT, scheduled_at BIGINT, inputs TEXT NOT NULL, version TEXT,
      queued_at BIGINT NOT NULL, started_at BIGINT, ended_at BIGINT, worker TEXT,
      "rows" BIGINT NOT NULL, rejected BIGINT NOT NULL, error TEXT, findings TEXT,
      late INTEGER NOT NULL, held INTEGER NOT NULL, stopping INTEGER NOT NULL, settled INTEGER NOT NULL,
      request_key TEXT UNIQUE
    );
    CREATE INDEX runs_of_flow ON runs (flow, id);
    CREATE INDEX runs_of_schedule ON runs (schedule, id);
    CREATE INDEX runs_by_status ON runs (status, id);
    CREATE INDEX runs_by_name ON runs (lower(name), id);
    CREATE INDEX runs_unsettled ON runs (held, status) WHERE settled = 0;
    CREATE INDEX runs_unsettled_of_flow ON runs (flow, status, schedule) WHERE settled = 0;
    CREATE INDEX runs_unsettled_of_schedule ON runs (schedule, held, started_by) WHERE settled = 0;
    CREATE TABLE schedules (
      name TEXT PRIMARY KEY, timing TEXT NOT NULL, fired_until BIGINT NOT NULL, paused INTEGER NOT NULL
    );
    CREATE TABLE missed_times (
      schedule TEXT NOT NULL, flow TEXT NOT NULL, first_at BIGINT NOT NULL, last_at BIGINT NOT NULL,
      times BIGINT NOT NULL, reason TEXT NOT NULL, PRIMARY KEY (schedule, first_at)
    );
    CREATE INDEX missed_times_by_time ON missed_times (last_at);
    CREATE TABLE arrived_files (
      schedule TEXT NOT NULL, path TEXT NOT NULL, stamp TEXT NOT NULL, seen_at BIGINT NOT NULL,
      PRIMARY KEY (schedule, path)
    );
    CREATE TABLE files (hash TEXT PRIMARY KEY, content ${bytesType} NOT NULL);
    CREATE TABLE versions (hash TEXT PRIMARY KEY, manifest TEXT NOT NULL, seen_at BIGINT NOT NULL);
    CREATE TABLE alerts (
      id TEXT PRIMARY KEY, rule TEXT NOT NULL, alert TEXT NOT NULL, created_at BIGINT NOT NULL,
      attempts INTEGER NOT NULL, next_at BIGINT, sent_at BIGINT, failure TEXT
    );
    CREATE INDEX alerts_due ON alerts (next_at);
    CREATE TABLE alert_series (
      subject TEXT NOT NULL, event TEXT NOT NULL, sent INTEGER NOT NULL, sent_at BIGINT NOT NULL,
      seen_at BIGINT NOT NULL, held_back BIGINT NOT NULL, PRIMARY KEY (subject, event)
    );
    CREATE TABLE users (name TEXT PRIMARY KEY, role TEXT NOT NULL, password_hash TEXT NOT NULL);
    CREATE TABLE sessions (hash TEXT PRIMARY KEY, "user" TEXT NOT NULL, expires_at BIGINT NOT NULL);
    CREATE TABLE tokens (name TEXT PRIMARY KEY, role TEXT NOT NULL, hash TEXT NOT NULL UNIQUE, created_at BIGINT NOT NULL);
    CREATE TABLE audit (
      at BIGINT NOT NULL, "user" TEXT NOT NULL, address TEXT NOT NULL, action TEXT NOT NULL, subject TEXT NOT NULL
    );
    CREATE INDEX audit_by_time ON audit (at)`,
  ({ bytesType }) => `
    ALTER TABLE runs ADD COLUMN attempt TEXT;
    ALTER TABLE runs ADD COLUMN attempts TEXT;
    ALTER TABLE runs ADD COLUMN stays_put INTEGER;
    CREATE INDEX runs_by_attempt ON runs (attempt) WHERE attempt IS NOT NULL;
    CREATE TABLE project (id INTEGER PRIMARY KEY, root TEXT NOT NULL);
    CREATE TABLE workers (
      name TEXT PRIMARY KEY, kind TEXT NOT NULL, state TEXT NOT NULL, capacity INTEGER NOT NULL, running INTEGER NOT NULL,
      started_at BIGINT NOT NULL, seen_at BIGINT NOT NULL, lease BIGINT NOT NULL, public_key TEXT NOT NULL
    );
    CREATE TABLE messages (
      recipient TEXT NOT NULL, sender TEXT NOT NULL, number BIGINT NOT NULL, body ${bytesType} NOT NULL,
      PRIMARY KEY (recipient, sender, number)
    );
    CREATE TABLE kept_files (
      owner TEXT NOT NULL, path TEXT NOT NULL, revision TEXT NOT NULL, size BIGINT NOT NULL, PRIMARY KEY (owner, path)
    );
    CREATE TABLE kept_blocks (
      owner TEXT NOT NULL, path TEXT NOT NULL, block INTEGER NOT NULL, content ${bytesType} NOT NULL,
      PRIMARY KEY (owner, path, block), FOREIGN KEY (owner, path) REFERENCES kept_files ON DELETE CASCADE
    );
    CREATE INDEX kept_blocks_by_path ON kept_blocks (path)`,
  () => "ALTER TABLE schedules ADD COLUMN work TEXT",
  () => "CREATE TABLE flow_places (seed TEXT PRIMARY KEY, path TEXT NOT NULL UNIQUE, signs TEXT NOT NULL)",
  () => "ALTER TABLE schedules ADD COLUMN loader TEXT",
  () => `
    ALTER TABLE schedules ADD COLUMN forgotten_from BIGINT;
    ALTER TABLE schedules ADD COLUMN forgotten_until BIGINT;
    CREATE TABLE store_id (id INTEGER PRIMARY KEY, value TEXT NOT NULL)`,
];

export function migrate(sql: Sql): Promise<void> {
  return sql.transaction(async () => {
    await sql.run("CREATE TABLE IF NOT EXISTS formats (format INTEGER PRIMARY KEY)");
    const format = (await sql.all("SELECT format FROM formats")).length;
    if (format > migrations.length) throw new Error(new StoredFormat([]).tooNew("The server's state", format));
    for (const [index, migration] of migrations.entries()) {
      if (index < format) continue;
      for (const statement of migration(sql).split(";")) await sql.run(statement);
      await sql.run("INSERT INTO formats VALUES (?)", index + 1);
    }
  });
}
