import { randomUUID } from "node:crypto";
import { basename } from "node:path";
import { counted, formatDuration } from "../../../shared/run-words.ts";
import type { AlertEvent, Schedule } from "../../../shared/schedules.ts";
import type { MissedTimes } from "../../../shared/server-api.ts";
import { fillVariables } from "../../../shared/variables.ts";
import { messageOf } from "../../base/errors.ts";
import { readSecrets } from "../../base/secret-files.ts";
import { redact } from "../../base/secrets.ts";
import { millisecondsIn } from "../../base/system/wait.ts";
import { storableInputs } from "../../sdk/environment/stored-inputs.ts";
import type { Project } from "../../storage/repositories/project-file.ts";
import type { Alert, ServerStore, StoredAlert } from "../../storage/server/store.ts";
import { projectEnvironment } from "./project-environment.ts";
import { ruleId, wants } from "./rules.ts";
import type { AlertedRun } from "./run-events.ts";
import { troublesOf } from "./run-events.ts";

const { hours: HOUR, days: DAY } = millisecondsIn;
/** Of the same trouble with the same flow, this many are sent at once. The pauses then grow from an hour to twelve. */
const SENT_FREELY = 3;
const LONGEST_PAUSE = 12 * HOUR;
/** The wait doubles from a second to an hour, so the last attempt is made after about a day. */
const MOST_ATTEMPTS = 36;
const SENDING_MILLISECONDS = 20_000;
const MOST_AT_ONCE = 20;

type Trouble = Omit<Alert, "project" | "link" | "time" | "heldBack">;

export interface AlertOptions {
  store: ServerStore;
  project(): Project;
  /** Files and folders of variables, beside the project's `.env`. */
  secrets?: string[];
  /** The server's, if the project's settings name none. */
  address?(): string | undefined;
  say(message: string): void;
}

/** Raises a project's alerts into the store, and sends them from there, so that none is lost with a process. */
export class Alerts {
  readonly #options: AlertOptions;
  readonly #store: ServerStore;
  /** Told when there is something to send. */
  onRaised = () => {};

  constructor(options: AlertOptions) {
    this.#options = options;
    this.#store = options.store;
  }

  /** Call this and the next two in a transaction. */
  async runEnded(run: AlertedRun): Promise<void> {
    const troubles = troublesOf(run).map(([event, cause]) => ({ ...factsOf(run), event, cause }));
    // A retry of some rows says nothing of whether the whole flow works.
    if (run.status === "success" && !run.inputs?.retry) {
      const over = (["checks", "rejected"] as const).filter((each) => !troubles.some(({ event }) => event === each));
      await this.#endSeries(run, over);
      if (await this.#endSeries(run, ["failure", "killed"]))
        await this.#raise([{ ...factsOf(run), event: "recovery", cause: "It succeeded, after it had failed" }]);
    }
    await this.#raise(troubles);
  }

  late(run: AlertedRun, allowed: number): Promise<void> {
    const state = run.status === "running" ? "is still running" : "has not started";
    return this.#raise([
      { ...factsOf(run), event: "late", cause: `It ${state} ${formatDuration(allowed)} after its time` },
    ]);
  }

  missed({ schedule, flow, firstAt, lastAt, times, reason }: MissedTimes, inputs: Schedule): Promise<void> {
    const [first, last] = [firstAt, lastAt].map((time) => new Date(time).toISOString());
    const which = times === 1 ? `The time ${first} was` : `${counted(times, "time")} from ${first} to ${last} were`;
    const { parameters = {}, environment } = storableInputs(inputs, new Set());
    return this.#raise([
      { event: "missed", flow, schedule, parameters, environment, cause: `${which} missed. ${reason}` },
    ]);
  }

  /** Makes one attempt at each alert that is due, and gives the time of the next attempt, if any is left. */
  async deliver(): Promise<number | undefined> {
    const { sql, alerts } = this.#store;
    const now = Date.now();
    if (await alerts.count("WHERE next_at <= ?", now)) {
      const due = await sql.transaction(async () => {
        const found = await alerts.select("WHERE next_at <= ? ORDER BY created_at LIMIT ?", now, MOST_AT_ONCE);
        // Another process leaves them alone meanwhile, and takes them over if this one dies.
        for (const { id } of found) await alerts.update({ nextAt: now + 2 * SENDING_MILLISECONDS }, "WHERE id = ?", id);
        return found;
      });
      await Promise.all(due.map((alert) => this.#attempt(alert)));
    }
    return (await alerts.first("WHERE next_at IS NOT NULL ORDER BY next_at"))?.nextAt;
  }

  #environment({ environment }: Pick<Alert, "environment">) {
    const project = this.#options.project();
    const isKnown = Object.hasOwn(project.settings.environments ?? {}, environment ?? "");
    const secrets = readSecrets(project.folder, this.#options.secrets);
    return projectEnvironment(project, secrets, isKnown ? { environment } : {});
  }

  async #attempt(stored: StoredAlert): Promise<void> {
    const { id, alert } = stored;
    const attempts = stored.attempts + 1;
    const { alerts: rules = [], server } = this.#options.project().settings;
    const rule = rules.find((each) => ruleId(each) === stored.rule);
    let outcome: Partial<StoredAlert>;
    try {
      if (!rule) throw new Error("Its rule is no longer in the project");
      const environment = this.#environment(alert);
      const named = server?.address && fillVariables(server.address, (name) => environment.lookUp(name)?.value);
      // The board has no page for a run of the command line.
      const isServed = await this.#store.runs.count("WHERE id = ?", alert.run ?? "");
      const link = linkOf(named || this.#options.address?.(), isServed ? alert.run : undefined);
      const { send } = await import("./send.ts");
      await send(
        rule,
        { ...stored, alert: { ...alert, link } },
        environment,
        AbortSignal.timeout(SENDING_MILLISECONDS),
      );
      outcome = { nextAt: undefined, sentAt: Date.now(), failure: undefined };
    } catch (error) {
      const failure = redact(messageOf(error));
      const isLast = !rule || attempts >= MOST_ATTEMPTS;
      outcome = { failure, nextAt: isLast ? undefined : Date.now() + Math.min(HOUR, 1000 * 2 ** (attempts - 1)) };
      if (attempts === 1 || isLast)
        this.#options.say(`An alert for ${alert.flow} ${isLast ? "is given up" : "is not sent yet"}: ${failure}`);
    }
    await this.#store.alerts.update({ ...outcome, attempts }, "WHERE id = ?", id);
  }

  /** Each rule hears of the gravest of a run's troubles that it asks for, so one run makes one alert. */
  async #raise(troubles: Trouble[]): Promise<void> {
    const { folder, settings } = this.#options.project();
    const told = new Set<string>();
    for (const trouble of troubles) {
      const wanting = (settings.alerts ?? []).filter((rule) => wants(rule, trouble.event, trouble.flow));
      const rules = new Set(wanting.map(ruleId).filter((rule) => !told.has(rule)));
      for (const rule of rules) told.add(rule);
      const now = Date.now();
      const heldBack = trouble.event === "recovery" ? 0 : await this.#admit(trouble, now);
      if (heldBack === undefined) continue;
      const project = settings.name ?? basename(folder);
      const alert = { ...trouble, project, time: new Date(now).toISOString(), heldBack };
      for (const rule of rules) {
        await this.#store.alerts.insert({ id: randomUUID(), rule, alert, createdAt: now, attempts: 0, nextAt: now });
        this.onRaised();
      }
    }
  }

  /** Undefined if it is too soon for another alert like this. Otherwise, how many were held back before it. */
  async #admit(trouble: Trouble, now: number): Promise<number | undefined> {
    const { alertSeries } = this.#store;
    const key = { subject: subjectOf(trouble), event: trouble.event };
    const known = await alertSeries.first("WHERE subject = ? AND event = ?", key.subject, key.event);
    const { sent = 0, sentAt = 0, heldBack = 0 } = known && now - known.seenAt < DAY ? known : {};
    const isDue = sent < SENT_FREELY || now - sentAt >= Math.min(LONGEST_PAUSE, HOUR * 2 ** (sent - SENT_FREELY));
    const series = isDue ? { sent: sent + 1, sentAt: now, heldBack: 0 } : { sent, sentAt, heldBack: heldBack + 1 };
    await alertSeries.put({ ...key, ...series, seenAt: now }, "subject", "event");
    return isDue ? heldBack : undefined;
  }

  /** Whether any of them was going on. */
  async #endSeries(run: AlertedRun, events: AlertEvent[]): Promise<boolean> {
    let ended = 0;
    for (const event of events)
      ended += await this.#store.alertSeries.delete("WHERE subject = ? AND event = ?", subjectOf(factsOf(run)), event);
    return ended > 0;
  }
}

/** One schedule's success does not make up for another's failure, nor a test's for production's. */
const subjectOf = ({ flow, schedule, environment }: Pick<Trouble, "flow" | "schedule" | "environment">) =>
  JSON.stringify([flow, schedule, environment]);

const factsOf = ({ id, flow, schedule, error, findings, inputs }: AlertedRun) => ({
  flow,
  schedule,
  run: id,
  step: error?.step,
  parameters: findings?.parameters ?? inputs?.parameters ?? {},
  environment: findings?.environment ?? inputs?.environment,
});

const linkOf = (address: string | undefined, run: string | undefined) =>
  address && `${address.replace(/\/+$/, "")}/${run ? `?run=${run}` : ""}`;
