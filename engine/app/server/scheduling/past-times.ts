// What a store knows of whether a schedule's past times have had their run.
import { counted } from "../../../../shared/run-words.ts";
import type { Schedule } from "../../../../shared/schedules.ts";
import { hasEnded } from "../../../../shared/server-api.ts";
import { groupBy } from "../../../base/groups.ts";
import type { ServerStore, StoredRun } from "../../../storage/server/store.ts";
import { timesOf, timeVariables } from "../../schedules/times.ts";

const MOST_NAMED = 3;

export interface PastTime {
  time: number;
  /** A run for it is queued or running. */
  isActive: boolean;
  hasSucceeded: boolean;
  /** Why its rows may have been written although no run for it is known to have succeeded. */
  doubt?: string;
}

interface Question {
  name: string;
  schedule: Schedule;
  /** All of the schedule's past times on some days. */
  times: number[];
  /** The runs of the schedule and of its flow, each with a text that is equal for equal values. */
  runs: (StoredRun & { values: string })[];
  /** That text for a run of the schedule. */
  valuesAt(time: number): Promise<string>;
}

const mayHaveWritten = ({ status, findings, staysPut }: StoredRun) =>
  status === "success" || findings?.committed !== undefined || !!staysPut;

const describeUnfinished = ({ id, findings }: StoredRun) =>
  findings?.committed === "unknown"
    ? `the outcome of run ${id} is unknown`
    : `run ${id} committed some of its work, and did not finish`;

/** A run counts for a time if the schedule started it for that time, or if it had values that no other time has. */
export async function pastTimes(store: ServerStore, question: Question): Promise<PastTime[]> {
  const { name, schedule, times } = question;
  const next = timesOf(schedule);
  const runs = question.runs.filter((run) => !hasEnded(run) || mayHaveWritten(run));
  const own = runs.filter((run) => run.schedule === name);
  const byTime = groupBy(own, ({ scheduledAt }) => scheduledAt);
  const byValues = groupBy(runs, ({ values }) => values);
  const atOtherTimes = own.filter(({ scheduledAt = 0 }) => next(scheduledAt - 1) !== scheduledAt);
  const byDay = groupBy(atOtherTimes, ({ inputs }) => inputs.variables?.SCHEDULED_DATE);
  const { forgottenFrom = Infinity, forgottenUntil = -Infinity } = (await store.schedules.first(
    "WHERE name = ?",
    name,
  ))!;
  const dayOf = (time: number) => timeVariables(time, schedule.zone).SCHEDULED_DATE;
  const forgotten = forgottenFrom <= forgottenUntil ? [dayOf(forgottenFrom), dayOf(forgottenUntil)] : undefined;
  const values = await Promise.all([...times, next(times.at(-1)!) ?? 0].map((time) => question.valuesAt(time)));

  function doubtOf(time: number, unfinished?: StoredRun): string | undefined {
    if (unfinished) return describeUnfinished(unfinished);
    const day = dayOf(time);
    const [other] = byDay.get(day) ?? [];
    if (other) return `run ${other.id} stood for another time of that day`;
    return forgotten && day >= forgotten[0] && day <= forgotten[1] ? "that day's runs are no longer kept" : undefined;
  }

  return times.map((time, index) => {
    const isDistinct = values[index] !== values[index - 1] && values[index] !== values[index + 1];
    const found = [...(byTime.get(time) ?? []), ...((isDistinct && byValues.get(values[index])) || [])];
    const isActive = !found.every(hasEnded);
    const hasSucceeded = found.some(({ status }) => status === "success");
    return { time, isActive, hasSucceeded, doubt: isActive || hasSucceeded ? undefined : doubtOf(time, found.at(-1)) };
  });
}

export function describeDoubts(doubtful: PastTime[], zone?: string): string {
  const named = doubtful
    .slice(0, MOST_NAMED)
    .map(({ time, doubt }) => `${timeVariables(time, zone).SCHEDULED_LOCAL_TIME} (${doubt})`);
  const more = doubtful.length > MOST_NAMED ? ` and ${doubtful.length - MOST_NAMED} more` : "";
  return `Nothing was queued, as the rows of ${counted(doubtful.length, "time")} may be loaded already: ${named.join(", ")}${more}`;
}

/** Notes that the store does not have all the runs that a schedule had between these times. */
export async function noteForgotten({ schedules }: ServerStore, name: string, from: number, until = from) {
  const where = (end: string, test: string) => `WHERE name = ? AND (${end} IS NULL OR ${end} ${test} ?)`;
  await schedules.update({ forgottenFrom: from }, where("forgotten_from", ">"), name, from);
  await schedules.update({ forgottenUntil: until }, where("forgotten_until", "<"), name, until);
}
