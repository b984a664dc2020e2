// What the JSON API of `samovar serve` takes and gives. Times are milliseconds since 1970.
import { z } from "zod";

/** Each may do all that those before it may. */
export const roles = ["viewer", "operator", "admin"] as const;
export const roleSchema = z.enum(roles);
export type Role = z.infer<typeof roleSchema>;

export const mayActAs = (role: Role, needed: Role) => roles.indexOf(role) >= roles.indexOf(needed);

export const callerSchema = z.object({ name: z.string(), role: roleSchema });
export type Caller = z.infer<typeof callerSchema>;

const time = z.number().describe("Milliseconds since 1970");
const texts = z.record(z.string(), z.string());
const kind = z.enum(["transformation", "job"]);

export const runStatusSchema = z.enum(["queued", "running", "success", "failure", "stopped", "killed"]);
export type ServerRunStatus = z.infer<typeof runStatusSchema>;

export const hasEnded = ({ status }: { status: ServerRunStatus }) => status !== "queued" && status !== "running";

export const serverRunSchema = z.object({
  id: z.string(),
  flow: z.string().describe("Its path in the project"),
  name: z.string(),
  kind,
  status: runStatusSchema,
  startedBy: z.enum(["request", "time", "file", "after", "backfill"]),
  user: z.string().optional().describe("Who asked for it"),
  schedule: z.string().optional(),
  scheduledAt: time.optional(),
  parameters: texts.describe("As they were given, less any passwords"),
  environment: z.string().optional(),
  version: z.string().optional().describe("Of the project's flows and settings, as the run had them"),
  queuedAt: time,
  startedAt: time.optional(),
  endedAt: time.optional(),
  worker: z.string().optional(),
  rows: z.number().describe("The rows that it stored, or else the most that a step passed on"),
  rejected: z.number(),
  late: z.boolean(),
  error: z.object({ step: z.string().optional(), message: z.string() }).optional(),
});
export type ServerRun = z.infer<typeof serverRunSchema>;

export const runOrderSchema = z.strictObject({
  flow: z.string().max(1000).describe("Its path in the project"),
  parameters: z
    .record(
      z.string(),
      z.union(
        [z.string(), z.int().transform(String), z.boolean().transform(String)],
        "must be text, a whole number, true or false",
      ),
    )
    .optional()
    .describe("Only those that the flow declares"),
  environment: z.string().optional(),
  fromStart: z.boolean().optional().describe("Drops a job's checkpoint"),
});

export const runFilterSchema = z.strictObject({
  flow: z.string().optional(),
  schedule: z.string().optional(),
  status: runStatusSchema.optional(),
  since: z.coerce.number().int().optional().describe("Only runs that were queued at or after this time"),
  before: z.string().optional().describe("The id of the last run of the page before"),
  limit: z.coerce.number().int().min(1).max(1000).default(100),
});
export type RunFilter = z.infer<typeof runFilterSchema>;

export const missedTimesSchema = z.object({
  schedule: z.string(),
  flow: z.string(),
  firstAt: time,
  lastAt: time,
  times: z.number().describe("How many, counted up to 10,000"),
  reason: z.string(),
});
export type MissedTimes = z.infer<typeof missedTimesSchema>;

export const scheduleViewSchema = z.object({
  name: z.string(),
  flow: z.string(),
  cron: z.string().optional(),
  everySeconds: z.number().optional(),
  file: z.string().optional(),
  after: z.string().optional(),
  zone: z.string().optional(),
  environment: z.string().optional(),
  disabled: z.boolean().optional(),
  paused: z.boolean(),
  nextAt: time.optional(),
});
export type ScheduleView = z.infer<typeof scheduleViewSchema>;

export const backfillSchema = z.strictObject({
  from: z.iso.date(),
  to: z.iso.date().describe("The last day, which is included"),
  again: z.boolean().optional().describe("Also the times that have had a successful run"),
  inDoubt: z
    .enum(["skip", "run"])
    .optional()
    .describe("For times whose rows may be loaded already. Without it, such a time refuses the backfill"),
});
export type Backfill = z.infer<typeof backfillSchema>;

export const backfilledSchema = z.object({
  ids: z.array(z.string()),
  leftOut: z.number().describe("How many times have a run already, or were skipped as in doubt"),
});
export type Backfilled = z.infer<typeof backfilledSchema>;

export const projectStateSchema = z.object({
  name: z.string(),
  version: z.string(),
  flows: z.array(z.string()),
  environments: z.array(z.string()),
  problems: z.array(z.string()).describe("What is wrong with the latest edit, and with schedules"),
});
export type ProjectState = z.infer<typeof projectStateSchema>;

export const flowViewSchema = z.object({
  flow: z.string(),
  name: z.string(),
  kind,
  parameters: z.record(
    z.string(),
    z.object({ default: z.string().optional(), description: z.string().optional(), anyText: z.boolean().optional() }),
  ),
});
export type FlowView = z.infer<typeof flowViewSchema>;

export const tokenViewSchema = z.object({ name: z.string(), role: roleSchema, createdAt: time });
export type TokenView = z.infer<typeof tokenViewSchema>;

export const auditEntrySchema = z.object({
  at: time,
  user: z.string(),
  address: z.string(),
  action: z.string(),
  subject: z.string(),
});
export type AuditEntry = z.infer<typeof auditEntrySchema>;

export const workerViewSchema = z.object({
  name: z.string().describe("Its machine and process, as in a run's `worker`"),
  kind: z.enum(["server", "worker"]),
  state: z
    .enum(["working", "draining", "silent"])
    .describe("One that is silent has died, or is cut off from the store"),
  capacity: z.number().describe("How many runs it takes at once"),
  running: z.number().describe("Runs, and parts of runs, that it has now"),
  startedAt: time,
  seenAt: time,
});
export type WorkerView = z.infer<typeof workerViewSchema>;
