import { Cron, CronPattern } from "croner";
import type { Schedule } from "../../../shared/schedules.ts";
import { messageOf } from "../../base/errors.ts";
import { millisecondsIn } from "../../base/system/wait.ts";
import { zoneOf } from "../../data/zone.ts";

export type Timing = Pick<Schedule, "cron" | "everySeconds" | "zone">;

/** The first time after one, in milliseconds since 1970. */
export type NextTime = (after: number) => number | undefined;

const DAY = millisecondsIn.days;

function offsetsOf(zone = "local"): (instant: number) => number {
  const found = zoneOf(zone);
  return (instant) => found.offsetAt(instant * 1000) / 1000;
}

/** The instant of the first change of offset after `early`, given that there is one by `late`. */
function changeBetween(early: number, late: number, offsetAt: (instant: number) => number): number {
  const before = offsetAt(early);
  while (late - early > 1) {
    const middle = Math.floor((early + late) / 2);
    if (offsetAt(middle) === before) early = middle;
    else late = middle;
  }
  return late;
}

/** When a zone's clocks first show a time, or jump past it. */
export function instantOf(wall: number, zone?: string): number {
  const offsetAt = offsetsOf(zone);
  const candidates = [wall - offsetAt(wall - DAY), wall - offsetAt(wall + DAY)];
  const shown = candidates.filter((instant) => instant + offsetAt(instant) === wall);
  return shown.length > 0 ? Math.min(...shown) : changeBetween(candidates[1], candidates[0], offsetAt);
}

function parseCron(cron: string): CronPattern {
  try {
    return new CronPattern(cron, undefined, { mode: "5-or-6-parts" });
  } catch (error) {
    const cause = messageOf(error).replace(/^CronPattern: /, "");
    throw new Error(`"${cron}" is not a cron pattern such as "30 2 * * *": ${cause}`, { cause: error });
  }
}

/**
 * Croner only finds times on the wall clock. Given the zone, it would leave out a skipped time, and run a repeated one
 * twice, for every pattern that has a list or a step.
 */
function cronTimes(cron: string, zone?: string): NextTime {
  const isHourly = parseCron(cron).hour.every(Boolean);
  const pattern = new Cron(cron, { utcOffset: 0, mode: "5-or-6-parts" });
  const nextWall: NextTime = (wall) => pattern.nextRun(new Date(wall))?.getTime();
  const offsetAt = offsetsOf(zone);

  function byWallClock(after: number): number | undefined {
    let wall = nextWall(after + offsetAt(after));
    while (wall !== undefined && instantOf(wall, zone) <= after) wall = nextWall(wall);
    return wall === undefined ? undefined : instantOf(wall, zone);
  }

  /** What runs in every hour keeps its pace while the clocks change. */
  function byElapsedTime(after: number): number | undefined {
    let from = after;
    for (let offset = offsetAt(after); ; offset = offsetAt(from + 1)) {
      const wall = nextWall(from + offset);
      if (wall === undefined || offsetAt(wall - offset) === offset) return wall && wall - offset;
      from = changeBetween(from + 1, wall - offset, offsetAt) - 1;
    }
  }

  return isHourly ? byElapsedTime : byWallClock;
}

/** Throws if the pattern or the zone is wrong. A schedule that waits for a file or a flow has no times. */
export function timesOf({ cron, everySeconds, zone }: Timing): NextTime {
  offsetsOf(zone);
  if (cron !== undefined) return cronTimes(cron, zone);
  if (everySeconds === undefined) return () => undefined;
  const interval = everySeconds * 1000;
  return (after) => (Math.floor(after / interval) + 1) * interval;
}

/** At most `most` times, from after `after` up to and including `until`. */
export function timesBetween(next: NextTime, after: number, until: number, most: number): number[] {
  const times: number[] = [];
  for (let time = next(after); time !== undefined && time <= until && times.length < most; time = next(time))
    times.push(time);
  return times;
}

/** The last time up to `until`, given that there is one. It does not go through all that came before. */
export function lastTime(next: NextTime, until: number): number {
  for (let span = 1000; ; span *= 2) {
    const last = timesBetween(next, until - span, until, Infinity).at(-1);
    if (last !== undefined) return last;
  }
}

/** What a run is told of the time that it stands for. */
export function timeVariables(time: number, zone?: string): Record<string, string> {
  const wall = new Date(time + offsetsOf(zone)(time)).toISOString();
  return {
    SCHEDULED_TIME: `${new Date(time).toISOString().slice(0, 19)}Z`,
    SCHEDULED_DATE: wall.slice(0, 10),
    SCHEDULED_LOCAL_TIME: `${wall.slice(0, 10)} ${wall.slice(11, 19)}`,
  };
}
