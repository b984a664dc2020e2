import type { RetriedRows } from "../../../shared/api/runs.ts";
import type { JobStart } from "../../../shared/job.ts";
import type { RunInputs } from "../../../shared/run.ts";
import type { AlertEvent } from "../../../shared/schedules.ts";
import type { AuditEntry, Caller, MissedTimes, ServerRun, TokenView } from "../../../shared/server-api.ts";
import type { Manifest } from "../repositories/pinned-version.ts";
import { migrate } from "./migrations.ts";
import type { Sql } from "./sql.ts";
import { Table } from "./sql.ts";

/** What a run is given. It holds no password. */
export interface StoredInputs extends RunInputs, JobStart {
  retry?: RetriedRows;
  /** Only to be shown. A retry takes its values from the history of the run that it retries. */
  retriedParameters?: Record<string, string>;
  /** The parameters are a schedule's, and the variables in them are replaced when the run starts. */
  hasVariables?: boolean;
  /** The parameters that were given a password. Only the server that took the request has their values, in memory. */
  withheld?: string[];
}

export interface StoredRun extends Omit<ServerRun, "parameters" | "environment"> {
  inputs: StoredInputs;
  /** For alerts: the values that it ran with, and the checks that failed. */
  findings?: {
    parameters?: Record<string, string>;
    environment?: string;
    failedChecks?: string[];
    /** Of one that did not succeed: that it has committed some work, or that nobody knows whether it has. */
    committed?: "some" | "unknown";
  };
  /** It is queued, but not yet in the queue, as it may have to wait for an earlier run. */
  held: boolean;
  /** Someone has asked it to stop. */
  stopping: boolean;
  /** It has ended, its alerts are raised, and the runs that follow it are queued. */
  settled: boolean;
  /** A second request with the same key gets the same run. */
  requestKey?: string;
  /** In a cluster, the id in the history of a worker's latest go at it, and those of all. The first is the run's own. */
  attempt?: string;
  attempts?: string[];
  /** It has committed something that another worker would do again. */
  staysPut?: boolean;
}

export interface StoredSchedule {
  name: string;
  /** What decides its times. When that changes it starts afresh, and has missed nothing. */
  timing: string;
  /** Every time up to this one has fired, or is recorded as missed. */
  firedUntil: number;
  /** A hash of its flow and values, by which it is known under another name. */
  work?: string;
  /** Of one that waits for files: a hash of its flow and environment, which is what they are loaded by. */
  loader?: string;
  /** It had runs for times in this range that the store no longer has. */
  forgottenFrom?: number;
  forgottenUntil?: number;
  paused: boolean;
}

/** In a cluster, where a flow is, or was last. */
export interface FlowPlace {
  /** The text that its id is a hash of. */
  seed: string;
  path: string;
  /** What it is recognised by at another path, the surest first. */
  signs: string[];
}

/** What a webhook is sent, and what a mail says. */
export interface Alert {
  event: AlertEvent;
  project: string;
  flow: string;
  schedule?: string;
  run?: string;
  cause: string;
  step?: string;
  parameters: Record<string, string>;
  environment?: string;
  link?: string;
  /** ISO 8601. */
  time: string;
  /** How many like it were not sent since the last one that was. */
  heldBack: number;
}

export interface StoredAlert {
  id: string;
  /** The hash of the project's rule, whose address may be a secret. */
  rule: string;
  alert: Alert;
  createdAt: number;
  attempts: number;
  /** There is none once it has been sent or given up. */
  nextAt?: number;
  sentAt?: number;
  failure?: string;
}

/** The same trouble with the same flow, time after time. */
export interface AlertSeries {
  subject: string;
  event: AlertEvent;
  sent: number;
  sentAt: number;
  seenAt: number;
  heldBack: number;
}

const tablesOf = (sql: Sql) => ({
  runs: new Table<StoredRun>(sql, "runs", {
    json: ["inputs", "error", "findings", "attempts"],
    flags: ["late", "held", "stopping", "settled", "staysPut"],
  }),
  schedules: new Table<StoredSchedule>(sql, "schedules", { flags: ["paused"] }),
  missedTimes: new Table<MissedTimes>(sql, "missed_times"),
  arrivedFiles: new Table<{ schedule: string; path: string; stamp: string; seenAt: number }>(sql, "arrived_files"),
  flowPlaces: new Table<FlowPlace>(sql, "flow_places", { json: ["signs"] }),
  files: new Table<{ hash: string; content: Buffer }>(sql, "files"),
  versions: new Table<{ hash: string; manifest: Manifest; seenAt: number }>(sql, "versions", { json: ["manifest"] }),
  alerts: new Table<StoredAlert>(sql, "alerts", { json: ["alert"] }),
  alertSeries: new Table<AlertSeries>(sql, "alert_series"),
  users: new Table<Caller & { passwordHash: string }>(sql, "users"),
  sessions: new Table<{ hash: string; user: string; expiresAt: number }>(sql, "sessions"),
  tokens: new Table<TokenView & { hash: string }>(sql, "tokens"),
  audit: new Table<AuditEntry>(sql, "audit"),
});

/** All that a server remembers, but for the runs' logs and rows, which are in the `RunStore`. */
export type ServerStore = ReturnType<typeof tablesOf> & { sql: Sql };

export async function openServerStore(sql: Sql): Promise<ServerStore> {
  await migrate(sql);
  return { sql, ...tablesOf(sql) };
}
