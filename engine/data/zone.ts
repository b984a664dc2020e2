import type { Time, Zone } from "./time.ts";
import { DAY, daysOf, SECOND, shiftTime, timeFromMilliseconds } from "./time.ts";

/** No zone changes its offset twice within this many seconds. */
const SPAN = 6 * 86_400;
const REMEMBERED_DAYS = 2 ** 15;

function offsetFromText(text: string): number | undefined {
  const match = /^(?:GMT|UTC?|Z)?(?:([-+−])(\d\d?)(?::?(\d\d))?(?::(\d\d))?)?$/i.exec(text);
  if (!match) return undefined;
  const [hours, minutes, seconds] = match.slice(2).map((part) => Number(part ?? 0));
  return hours > 23 ? undefined : (match[1] === "+" ? 1 : -1) * (hours * 3600 + minutes * 60 + seconds) * SECOND + 0;
}

/** Asking `Intl` takes microseconds, so each span's offsets are found once. */
function offsetFinder(timeZone: string): (instant: Time) => number {
  const format = new Intl.DateTimeFormat("en-US", { timeZone, timeZoneName: "longOffset" });
  const ask = (second: number) => offsetFromText(format.format(second * 1000).replace(/.*\s/, ""))!;
  const spans = new Map<number, { before: number; change: number; after: number }>();
  const learn = (index: number) => {
    let early = index * SPAN;
    let change = (index + 1) * SPAN;
    const before = ask(early);
    const after = ask(change);
    while (before !== after && change - early > 1) {
      const middle = Math.floor((early + change) / 2);
      if (ask(middle) === before) early = middle;
      else change = middle;
    }
    spans.set(index, { before, change, after });
    return { before, change, after };
  };
  return (instant) => {
    const second = Number(instant) / SECOND;
    const index = Math.floor(second / SPAN);
    const span = spans.get(index) ?? learn(index);
    return second < span.change ? span.before : span.after;
  };
}

function createZone(name: string): Zone {
  const offset = offsetFromText(name.replace(/^Etc\/(UTC|GMT)$/, "$1"));
  if (offset !== undefined) {
    const by = (shift: number) => (time: Time) => (shift === 0 ? time : shiftTime(time, shift));
    return {
      name,
      fixed: true,
      offsetAt: () => offset,
      toWall: by(offset),
      toInstant: by(-offset),
      skips: () => false,
    };
  }
  const find = offsetFinder(name);
  const days = new Float64Array(REMEMBERED_DAYS).fill(NaN);
  const offsets = new Float64Array(REMEMBERED_DAYS);
  /** Where `offsets` has the offset that holds from the day before a time to the day after. Near a change that is NaN. */
  const slotOf = (time: Time) => {
    const day = daysOf(time);
    const slot = day & (REMEMBERED_DAYS - 1);
    if (days[slot] !== day) {
      const before = find((day - 1) * DAY);
      days[slot] = day;
      offsets[slot] = before === find((day + 2) * DAY) ? before : NaN;
    }
    return slot;
  };
  const offsetAt = (instant: Time) => {
    const steady = offsets[slotOf(instant)];
    return Number.isNaN(steady) ? find(instant) : steady;
  };
  const toWall = (instant: Time) => shiftTime(instant, offsetAt(instant));
  const toInstant = (wall: Time) => {
    const steady = offsets[slotOf(wall)];
    if (!Number.isNaN(steady)) return shiftTime(wall, -steady);
    const near = Number(wall);
    const later = find(near + DAY);
    return shiftTime(wall, -(find(near - later) === later ? later : find(near - DAY)));
  };
  const skips = (wall: Time) => Number.isNaN(offsets[slotOf(wall)]) && toWall(toInstant(wall)) !== wall;
  return { name, fixed: false, offsetAt, toWall, toInstant, skips };
}

const zones = new Map<string, Zone>();

/** For an IANA name, an offset such as `+02:00`, or `local` for the machine's. Throws if there is no such zone. */
export function zoneOf(name: string): Zone {
  let zone = zones.get(name);
  if (zone) return zone;
  try {
    zone = createZone(name === "local" ? (new Intl.DateTimeFormat().resolvedOptions().timeZone ?? "UTC") : name);
  } catch {
    throw new Error(`There is no time zone "${name}" (expected like Europe/Berlin, UTC or +02:00)`);
  }
  zones.set(name, zone);
  return zone;
}

/** For when the process's own zone has changed. */
export const forgetLocalZone = () => void zones.delete("local");

export const instantNow = (): Time => timeFromMilliseconds(Date.now());
