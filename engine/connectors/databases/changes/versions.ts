import type { Time } from "../../../data/time.ts";
import type { Value } from "../../../data/value.ts";
import type { OwnPart } from "./dimension-settings.ts";

/** One row of a dimension, as it is in the table or is going to be. */
export interface Version {
  /** Unknown for a new version, until it is inserted. */
  key: Value;
  own: Partial<Record<OwnPart, Value>>;
  attributes: Value[];
  /** For a new version, the row of the batch that it came from. */
  source?: number;
  altered?: boolean;
}

/** A range includes its start and not its end. Null is no limit. */
export function versionAt(versions: Version[], time: Time): Version | undefined {
  return versions.findLast(
    ({ own }) => ((own.from ?? time) as Time) <= time && (own.to === null || time < (own.to as Time)),
  );
}

export interface HistoryRules {
  onChange: ("version" | "overwrite" | "everywhere")[];
  same: ((stored: Value, given: Value) => boolean)[];
  now: Time;
  end: Time;
}

export interface Arrival {
  row: number;
  time: Time;
  /** Where a first version would start. */
  start: Value;
  attributes: Value[];
}

/** Brings the versions of one natural key up to date with a row, and gives the one that the row belongs to. */
export function follow(versions: Version[], { row, time, start, attributes }: Arrival, rules: HistoryRules): Version {
  const { onChange, same, now, end } = rules;
  const add = (own: Version["own"]) => {
    const stamps = { inserted: now, changed: now, updated: null };
    const added = { key: null, own: { ...stamps, ...own }, attributes: [...attributes], source: row };
    versions.push(added);
    return added;
  };
  const alter = (version: Version, own?: Version["own"]) => {
    version.altered = true;
    Object.assign(version.own, { updated: now, changed: now }, own);
  };
  const found = versionAt(versions, time);
  if (!found) {
    if (versions.length === 0) return add({ version: 1, from: start, to: end, current: true });
    // The row falls outside the history that there is, and its version must overlap none of that.
    const [next] = versions
      .map(({ own }) => own.from as Time)
      .filter((from) => from > time)
      .toSorted((a, b) => (a < b ? -1 : 1));
    for (const other of versions) if (next === undefined && other.own.current) alter(other, { current: false });
    return add({ version: nextNumber(versions), from: time, to: next ?? end, current: next === undefined });
  }

  const changed = onChange.filter((_, at) => !same[at](found.attributes[at], attributes[at]));
  if (changed.length === 0) return found;
  for (const other of changed.includes("everywhere") ? versions : []) {
    other.attributes = other.attributes.map((value, at) => (onChange[at] === "everywhere" ? attributes[at] : value));
    alter(other);
  }
  if (!changed.includes("version")) {
    found.attributes = [...attributes];
    alter(found);
    return found;
  }
  const { to } = found.own;
  const isLast = to === null || !versions.some(({ own }) => own.from !== null && (own.from as Time) >= (to as Time));
  alter(found, { to: time, current: false });
  return add({ version: nextNumber(versions), from: time, to: isLast ? end : to, current: isLast });
}

const nextNumber = (versions: Version[]) =>
  versions.reduce((most, { own }) => Math.max(most, Number(own.version)), 0) + 1;
