/** When `samovar serve` runs a flow. It has exactly one of `cron`, `everySeconds`, `file` and `after`. */
export interface Schedule {
  /** The flow's path in the project. */
  flow: string;
  /** Five fields, or six with the seconds first. */
  cron?: string;
  everySeconds?: number;
  /** Runs once for each file that arrives at this path, which may have wildcards. */
  file?: string;
  /** How long an arriving file must stay unchanged before it counts as whole. */
  settleSeconds?: number;
  /** What becomes of a file that has had its run, and then gets more at its end. By default its run fails. */
  grownFiles?: "fail" | "run";
  /** Runs each time that this other flow has succeeded. */
  after?: string;
  /** Of `cron` and of the variables that give the scheduled time. By default it is the server's. */
  zone?: string;
  parameters?: Record<string, string>;
  environment?: string;
  /** What happens while the run before is still going. By default the next one waits. */
  overlap?: "wait" | "skip" | "allow";
  /** A run is late if it has not ended this long after its time. */
  lateMinutes?: number;
  /** It is kept in the file, and starts nothing. */
  disabled?: boolean;
}

export const alertEvents = ["failure", "killed", "missed", "late", "rejected", "checks", "recovery"] as const;

export type AlertEvent = (typeof alertEvents)[number];

/** Whom to tell of what. It has a `webhook` or a `mail`. */
export interface AlertRule {
  /** By default, all. `failure` includes `killed`. */
  on?: AlertEvent[];
  /** Paths in the project, or folders of it. By default, all flows. */
  flows?: string[];
  webhook?: string;
  /** `to`, `from`, and the mail server's settings as the Mail entry has them. */
  mail?: Record<string, unknown>;
}

export interface ServerSettings {
  /** Where people reach the server, for the links in alerts. */
  address?: string;
  /** A run is removed after this many days, or once its flow has this many newer ones. */
  keepDays?: number;
  keepRuns?: number;
}
