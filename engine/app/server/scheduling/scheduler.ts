import { counted } from "../../../../shared/run-words.ts";
import type { Schedule } from "../../../../shared/schedules.ts";
import type { Backfill, Backfilled, MissedTimes, ScheduleView } from "../../../../shared/server-api.ts";
import { millisecondsIn } from "../../../base/system/wait.ts";
import type { ServerStore, StoredInputs, StoredRun } from "../../../storage/server/store.ts";
import type { Alerts } from "../../alerts/alerts.ts";
import { plainPath } from "../../schedules/check.ts";
import type { NextTime } from "../../schedules/times.ts";
import { instantOf, lastTime, timesBetween, timesOf, timeVariables } from "../../schedules/times.ts";
import type { ServedProject } from "../project/served-project.ts";
import { Refusal } from "../refusal.ts";
import type { Origin, Runs } from "../runs/runs.ts";
import { ACTIVE, shownParameters } from "../runs/runs.ts";
import { describeDoubts, noteForgotten, pastTimes } from "./past-times.ts";
import { formerSelf, inheritFiles, loaderOf, renameSchedule, workOf } from "./renames.ts";

const MOST_COUNTED = 10_000;
const MOST_BACKFILLED = 5000;
/** Without `lateMinutes`, a run is late if it has not started this long after its time. */
const LATE_TO_START = 15 * millisecondsIn.minutes;
const STILL_GOING = "The run before was still going";

interface Planned {
  schedule: Schedule;
  next: NextTime;
  /** Another server may have fired it by then. The store decides. */
  dueAt?: number;
}

const timingOf = ({ cron, everySeconds, zone, disabled }: Schedule) =>
  JSON.stringify({ cron, everySeconds, zone, disabled: disabled || undefined });

const inputsOf = ({ parameters, environment, zone }: Schedule, time: number, more = {}): StoredInputs => ({
  parameters,
  environment,
  variables: { ...timeVariables(time, zone), ...more },
  hasVariables: Object.values(parameters ?? {}).some((value) => value.includes("${")),
});

/** Turns schedules into runs. A time is noted as fired in the transaction that stores its run, so none fires twice. */
export class Scheduler {
  readonly #store: ServerStore;
  readonly #project: ServedProject;
  readonly #runs: Runs;
  readonly #alerts: Alerts;
  #planned = new Map<string, Planned>();
  #followed: object | undefined;

  constructor(store: ServerStore, project: ServedProject, runs: Runs, alerts: Alerts) {
    this.#store = store;
    this.#project = project;
    this.#runs = runs;
    this.#alerts = alerts;
  }

  /** Fires the times that have come, and gives the next one. */
  async tick(now: number): Promise<number> {
    await this.#follow(now);
    const due = [...this.#planned].filter(([, { dueAt = Infinity }]) => dueAt <= now);
    if (due.length > 0) {
      await this.#store.sql.transaction(async () => {
        const isFull = (await this.#runs.room()) <= 0;
        for (const [name, planned] of due) await this.#fireDue(name, planned, now, isFull);
      });
      for (const [, planned] of due) planned.dueAt = planned.next(now);
    }
    return [...this.#planned.values()].reduce((soonest, { dueAt = Infinity }) => Math.min(soonest, dueAt), Infinity);
  }

  async list(): Promise<ScheduleView[]> {
    await this.#follow(Date.now());
    const paused = new Set((await this.#store.schedules.select("WHERE paused = 1")).map(({ name }) => name));
    return [...this.#planned].map(([name, { schedule, dueAt }]) => ({
      ...schedule,
      name,
      flow: plainPath(schedule.flow),
      paused: paused.has(name),
      nextAt: paused.has(name) ? undefined : dueAt,
    }));
  }

  /** The times that go by during a pause are neither run nor missed. */
  async setPaused(name: string, paused: boolean): Promise<void> {
    await this.#find(name);
    const { sql, schedules } = this.#store;
    await sql.transaction(async () => {
      const stored = (await schedules.first("WHERE name = ?", name))!;
      const firedUntil = stored.paused ? Math.max(stored.firedUntil, Date.now()) : stored.firedUntil;
      await schedules.update({ paused, firedUntil }, "WHERE name = ?", name);
    });
  }

  /** Runs a schedule's flow now, with its parameters. */
  async runNow(name: string, user: string): Promise<string> {
    const { schedule } = await this.#find(name);
    if (schedule.file !== undefined) throw new Refusal(400, `"${name}" runs only for a file that has arrived`);
    await this.#runs.demandRoom(1);
    return this.#hold(name, schedule, Date.now(), { startedBy: "request", user });
  }

  /** Queues a run for each of a schedule's past times on these days, in its zone. Without `again`, none that has one. */
  async backfill(name: string, range: Backfill, user: string): Promise<Backfilled> {
    const { again, inDoubt } = range;
    const { schedule } = await this.#find(name);
    if (schedule.cron === undefined && schedule.everySeconds === undefined)
      throw new Refusal(400, `"${name}" has no times, so it cannot be backfilled`);
    if (range.from > range.to) throw new Refusal(400, `The range ends on ${range.to}, before it starts`);
    const from = instantOf(Date.parse(range.from), schedule.zone);
    const to = Math.min(Date.now(), instantOf(Date.parse(range.to) + millisecondsIn.days, schedule.zone) - 1);
    const times = timesBetween(timesOf(schedule), from - 1, to, MOST_BACKFILLED + 1);
    if (times.length === 0) throw new Refusal(400, `"${name}" has no past time from ${range.from} to ${range.to}`);
    if (times.length > MOST_BACKFILLED)
      throw new Refusal(400, `A backfill takes at most ${counted(MOST_BACKFILLED, "time")}. Give fewer days`);
    return this.#store.sql.transaction(async () => {
      const flow = plainPath(schedule.flow);
      const runs = await this.#runs.withValues(flow, name);
      const valuesAt = (time: number) => this.#runs.valuesOf({ flow, inputs: inputsOf(schedule, time) });
      const past = await pastTimes(this.#store, { name, schedule, times, runs, valuesAt });
      const doubtful = past.filter(({ doubt }) => doubt);
      if (doubtful.length > 0 && inDoubt === undefined) {
        const advice = "Look in the target, and then say whether to skip or run the times that are in doubt (inDoubt)";
        throw new Refusal(409, `${describeDoubts(doubtful, schedule.zone)}. ${advice}`);
      }
      const wanted = past.filter(
        ({ isActive, hasSucceeded, doubt }) => !isActive && (again || !hasSucceeded) && (!doubt || inDoubt === "run"),
      );
      await this.#runs.demandRoom(wanted.length);
      const ids: string[] = [];
      for (const { time } of wanted) ids.push(await this.#hold(name, schedule, time, { startedBy: "backfill", user }));
      return { ids, leftOut: times.length - ids.length };
    });
  }

  /** Queues what follows a run that succeeded. They stand for the same time as it did. */
  async fireAfter({ flow, scheduledAt, endedAt, inputs }: StoredRun): Promise<void> {
    if (inputs.retry) return;
    for (const [name, schedule] of Object.entries(this.#project.settings.schedules ?? {})) {
      if (schedule.after === undefined || plainPath(schedule.after) !== flow || !(await this.isOn(name))) continue;
      const time = scheduledAt ?? endedAt!;
      if (schedule.overlap === "skip" && (await this.isBusy(name, schedule)))
        await this.#miss(name, schedule, { firstAt: time, lastAt: time, times: 1, reason: STILL_GOING });
      else {
        const inherited = schedule.zone === undefined ? inputs.variables : {};
        await this.#hold(name, schedule, time, { startedBy: "after" }, inherited);
      }
    }
  }

  /** A file that `isGrown` goes on from one that has arrived before. Its run fails at once if it could load rows again. */
  async fireForFile(name: string, schedule: Schedule, file: string, isGrown = false): Promise<string> {
    const runs = isGrown ? await this.#store.runs.select("WHERE schedule = ? ORDER BY id", name) : [];
    const earlier = runs.findLast(
      ({ inputs, status, findings }) =>
        inputs.variables?.ARRIVED_FILE === file &&
        (["queued", "running", "success"].includes(status) || findings?.committed),
    );
    const refusal =
      earlier &&
      `${file} has grown since run ${earlier.id} took it, so its first rows could be loaded twice. ` +
        "Remove them from the target and resume this run. If the flow can take rows again, give the schedule grownFiles: run";
    const scheduledAt = Date.now();
    const inputs = inputsOf(schedule, scheduledAt, { ARRIVED_FILE: file });
    return this.#runs.hold(schedule.flow, inputs, { startedBy: "file", schedule: name, scheduledAt }, refusal);
  }

  async isOn(name: string): Promise<boolean> {
    const schedule = this.#project.settings.schedules?.[name];
    return (
      !!schedule && !schedule.disabled && !(await this.#store.schedules.count("WHERE name = ? AND paused = 1", name))
    );
  }

  /** False while the store has not caught up with the project, as just after a schedule is renamed. */
  async isStored(name: string): Promise<boolean> {
    return (await this.#store.schedules.count("WHERE name = ? AND timing <> '' AND paused = 0", name)) > 0;
  }

  async isBusy(name: string, { flow }: Schedule): Promise<boolean> {
    const active = `WHERE ${ACTIVE} AND (schedule = ? OR (schedule IS NULL AND flow = ?))`;
    return (await this.#store.runs.first(active, name, plainPath(flow))) !== undefined;
  }

  async noteLateRuns(now: number): Promise<void> {
    const { sql, runs } = this.#store;
    const scheduled = `WHERE ${ACTIVE} AND late = 0 AND started_by IN ('time', 'file', 'after')`;
    for (const run of await runs.select(scheduled)) {
      const minutes = this.#project.settings.schedules?.[run.schedule!]?.lateMinutes;
      const since = run.startedBy === "time" ? Math.min(run.scheduledAt!, run.queuedAt) : run.queuedAt;
      if (minutes === undefined && run.status === "running") continue;
      const allowed = minutes === undefined ? LATE_TO_START : minutes * millisecondsIn.minutes;
      if (now - since <= allowed) continue;
      await sql.transaction(async () => {
        if (await runs.update({ late: true }, "WHERE id = ? AND late = 0", run.id))
          await this.#alerts.late(run, allowed);
      });
    }
  }

  async #find(name: string): Promise<Planned> {
    await this.#project.refresh();
    await this.#follow(Date.now());
    const planned = this.#planned.get(name);
    if (!planned) throw new Refusal(404, `There is no schedule "${name}"`);
    return planned;
  }

  /** Brings the store in line with the project's schedules. One that is new, or has new times, starts from now. */
  async #follow(now: number): Promise<void> {
    const { settings } = this.#project;
    if (this.#followed === settings) return;
    const { sql, schedules } = this.#store;
    this.#planned = await sql.transaction(async () => {
      const stored = new Map((await schedules.select()).map((each) => [each.name, each]));
      const planned = new Map<string, Planned>();
      const wanted = new Map(Object.entries(settings.schedules ?? {}));
      const renamed = new Map<string, string>();
      const before = [...stored.values()];
      for (const [name, schedule] of wanted) {
        const timing = timingOf(schedule);
        const { id } = await this.#project.flow(plainPath(schedule.flow));
        const work = workOf(id, schedule);
        const loader = loaderOf(id, schedule);
        const own = stored.get(name);
        // One that comes back has a past of its own, which gives way only to that of one that was there until now.
        const gone = own?.timing ? [] : before.filter((each) => !wanted.has(each.name) && (!own || each.timing));
        const former = formerSelf(
          { timing, work },
          gone.filter((each) => !renamed.has(each.name)),
        );
        // New parameters load no file again under the same name, so they must not under another.
        const loaders = former || !loader ? [] : gone.filter((each) => each.loader === loader);
        for (const each of loaders) await inheritFiles(this.#store, renamed.get(each.name) ?? each.name, name);
        if (former) {
          await renameSchedule(this.#store, former.name, name);
          stored.delete(former.name);
          renamed.set(former.name, name);
        }
        const known = former ?? own;
        const firedUntil = known?.timing === timing ? known.firedUntil : Math.max(now, known?.firedUntil ?? 0);
        const paused = known?.paused ?? loaders.some((each) => each.paused && each.timing);
        if (own?.timing !== timing || own.work !== work || own.loader !== loader)
          await schedules.put({ name, timing, work, loader, firedUntil, paused }, "name");
        if (former?.forgottenFrom !== undefined)
          await noteForgotten(this.#store, name, former.forgottenFrom, former.forgottenUntil);
        const next = timesOf(schedule.disabled ? {} : schedule);
        planned.set(name, { schedule, next, dueAt: next(firedUntil) });
      }
      // A pause outlasts a schedule's absence, as when a branch is checked out for a moment.
      for (const { name, timing } of stored.values())
        if (!planned.has(name) && timing !== "") await schedules.update({ timing: "" }, "WHERE name = ?", name);
      return planned;
    });
    this.#followed = settings;
  }

  async #fireDue(name: string, { schedule, next }: Planned, now: number, isFull: boolean): Promise<void> {
    const { schedules, runs } = this.#store;
    const stored = await schedules.first("WHERE name = ?", name);
    if (!stored || stored.paused || stored.timing !== timingOf(schedule)) return;
    const due = timesBetween(next, stored.firedUntil, now, MOST_COUNTED + 1);
    if (due.length === 0) return;
    const time = due.length > MOST_COUNTED ? lastTime(next, now) : due.at(-1)!;
    await schedules.update({ firedUntil: time }, "WHERE name = ?", name);
    if (due.length > 1) {
      const missed = { firstAt: due[0], lastAt: lastTime(next, time - 1), times: due.length - 1 };
      await this.#miss(name, schedule, { ...missed, reason: "The server was not running" });
    }
    const missOne = (at: number, reason = STILL_GOING) =>
      this.#miss(name, schedule, { firstAt: at, lastAt: at, times: 1, reason });
    if (schedule.overlap === "skip" && (await this.isBusy(name, schedule))) return missOne(time);
    if (schedule.overlap === "allow" && isFull) return missOne(time, "The queue was full");
    // Only the latest time waits, or a slow flow would fall ever further behind.
    const waiting = await runs.first("WHERE settled = 0 AND held = 1 AND schedule = ? AND started_by = 'time'", name);
    if (waiting && schedule.overlap !== "allow") {
      await missOne(waiting.scheduledAt!);
      await runs.update({ scheduledAt: time, inputs: inputsOf(schedule, time) }, "WHERE id = ?", waiting.id);
    } else await this.#hold(name, schedule, time, { startedBy: "time" });
  }

  #hold(name: string, schedule: Schedule, time: number, origin: Origin, variables?: object): Promise<string> {
    const inputs = inputsOf(schedule, time, variables);
    return this.#runs.hold(schedule.flow, inputs, { ...origin, schedule: name, scheduledAt: time });
  }

  /** Times that are missed one after the other, for one reason, are kept as one stretch. */
  async #miss(name: string, schedule: Schedule, times: Omit<MissedTimes, "schedule" | "flow">): Promise<void> {
    const { missedTimes } = this.#store;
    const missed = { schedule: name, flow: plainPath(schedule.flow), ...times };
    const last = await missedTimes.first("WHERE schedule = ? ORDER BY first_at DESC", name);
    const goesOn = last?.reason === missed.reason && timesOf(schedule)(last.lastAt) === missed.firstAt;
    const stretch = goesOn ? { ...missed, firstAt: last.firstAt, times: last.times + missed.times } : missed;
    await missedTimes.put(stretch, "schedule", "firstAt");
    await this.#alerts.missed(missed, { ...schedule, parameters: shownParameters(inputsOf(schedule, missed.lastAt)) });
  }
}
