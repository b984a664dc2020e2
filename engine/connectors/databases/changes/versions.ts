import type { Time } from "../../../data/time.ts";
import type { Value } from "../../../data/value.ts";
import type { Match } from "../keys/matches.ts";
import type { DimensionSettings, OwnPart } from "./dimension-settings.ts";

/** One row of a dimension, as it is in the table or is going to be. */
export interface Version {
  /** Unknown for a new version, until it is inserted. */
  key: Value;
  own: Partial<Record<OwnPart, Value>>;
  attributes: Value[];
  /** Where the texts of its natural key are, unless it is new. */
  match?: Match;
  /** For a new version, the row of the batch that it came from. */
  source?: number;
  altered?: boolean;
  renumbered?: boolean;
  /** The dates at which it was seen have changed. */
  seenAgain?: boolean;
}

export interface HistoryRules {
  onChange: ("version" | "overwrite" | "everywhere")[];
  same: ((stored: Value, given: Value) => boolean)[];
  lateRows: DimensionSettings["lateRows"];
  /** The table keeps the first and last date at which each version was seen. */
  keepsSightings: boolean;
  /** Members can be deleted, so a last version that has ended is meant to have. */
  closes: boolean;
  /** Each run gets all the members, so one that a row names exists now, whatever the row's date. */
  reopens: boolean;
  now: Time;
  end: Time;
  /** A version that lasts until then, or longer, is open. */
  openFrom: Time;
}

export interface Arrival {
  row: number;
  time: Time;
  /** Where a first version would start. */
  start: Value;
  attributes: Value[];
  /** A later row of the run has the same member and date, and has been loaded. */
  superseded: boolean;
  /** Rows alone say when their member ends, and may do so ahead of time. So a later one may take that back. */
  setsEnd?: boolean;
}

/** False if either is unknown. */
const isBefore = (one: Value | undefined, other: Value | undefined) =>
  one !== null && one !== undefined && other !== null && other !== undefined && (one as Time) < (other as Time);

/** A range includes its start and not its end. Null is no limit. */
export function versionAt(versions: Version[], time: Time): Version | undefined {
  return versions.findLast(({ own }) => !isBefore(time, own.from) && (own.to === null || isBefore(time, own.to)));
}

/** The versions of one member. */
export class History {
  readonly versions: Version[];
  /** How often a version has been added or altered. */
  changes = 0;
  readonly #rules: HistoryRules;
  readonly #byDate: boolean;

  constructor(versions: Version[], rules: HistoryRules) {
    this.versions = versions;
    this.#rules = rules;
    this.#byDate = rules.lateRows !== "as-they-come";
  }

  /**
   * Brings the history up to date with a row, and gives the version that the row belongs to. Gives none, and changes
   * nothing, for a row that contradicts a version between two dates at which that was seen.
   */
  follow(arrival: Arrival): Version | undefined {
    const { time } = arrival;
    if (arrival.setsEnd && !arrival.superseded) this.#cancelEnd(time);
    const found = versionAt(this.versions, time);
    const standing = found ?? (this.#rules.closes ? this.#endedBy(time) : undefined);
    if (standing && arrival.superseded) return standing;
    if (this.versions[0]?.own.inferred) return this.#fillIn(this.versions[0], arrival);
    const version = this.#take(arrival, found);
    const latest = this.#latest();
    if (version && this.#rules.reopens && this.#isClosed(latest!))
      this.#alter(latest!, { to: this.#rules.end, current: true });
    return version;
  }

  /**
   * Closes the member as a row says, whose attributes count only if nothing else is known of it. Gives no version, and
   * changes nothing, if the member was seen again later.
   */
  remove(arrival: Arrival): Version | undefined {
    const { time } = arrival;
    const found = versionAt(this.versions, time);
    if (found && arrival.superseded) return found;
    if (found && isBefore(time, found.own.lastSeen)) return this.#rules.lateRows === "fail" ? undefined : found;
    const earlier = found ? undefined : this.#endedBy(time);
    const version = earlier ?? this.#toEnd(arrival, found);
    if (!earlier) this.end(version, time);
    // The end has come, so no row that is dated before it takes it back.
    if (arrival.setsEnd) this.#noteSighting(version, version.own.to as Time);
    return version;
  }

  /** As `remove`, for a row that is dated before the end that it gives. A newer row's word stands. */
  removeLater(arrival: Arrival, end: Time): Version {
    const { time, superseded } = arrival;
    const found = versionAt(this.versions, time);
    if (this.isKnownAfter(time) || (found && superseded)) return found ?? this.#latest()!;
    const version = this.#toEnd(arrival, found);
    if (version.own.to !== end) this.end(version, end);
    this.#noteSighting(version, time);
    return version;
  }

  #toEnd(arrival: Arrival, found: Version | undefined): Version {
    return found?.own.inferred ? this.#fillIn(found, arrival) : (found ?? this.#addOutside(arrival));
  }

  /** Without sightings a row may be older than the one that gave the end, so only an end that is still to come goes. */
  #cancelEnd(time: Time): void {
    const { keepsSightings, now, end } = this.#rules;
    const latest = this.#latest();
    if (!latest || !this.#isClosed(latest) || !isBefore(time, latest.own.to) || this.isKnownAfter(time)) return;
    if (keepsSightings || isBefore(now, latest.own.to)) this.#alter(latest, { to: end, current: true });
  }

  /** Ends a version at a time, or at its last sighting if that is later. */
  end(version: Version, time: Time): void {
    const { from, lastSeen } = version.own;
    const to = [from, lastSeen].reduce((latest, each) => (isBefore(latest, each) ? each : latest), time);
    this.#alter(version, { to, current: false });
  }

  /** Whether a superseded row differs from the versions on both sides of its date, so that it would leave no trace. */
  wouldLose({ time, attributes }: Arrival): boolean {
    const beside = this.versions.filter(({ own }) => !isBefore(time, own.from) && !isBefore(own.to, time));
    return beside.length > 0 && beside.every((version) => this.#differs(version, attributes, "version"));
  }

  /** Whether a row would change what another of the same date may have said. One that fails as a late row would not. */
  wouldReplace(time: Time, attributes: Value[], deletes: boolean): boolean {
    const isOfDate = ({ own: { from, to, firstSeen, lastSeen } }: Version) =>
      [from, to, lastSeen].includes(time) || (!isBefore(time, firstSeen) && isBefore(time, lastSeen));
    if (!this.versions.some(isOfDate)) return false;
    const found = versionAt(this.versions, time);
    if (!found) return !deletes;
    if (deletes || this.#differs(found, attributes, "version"))
      return this.#rules.lateRows !== "fail" || !isBefore(time, found.own.lastSeen);
    return this.#differs(found, attributes, "overwrite") || this.#differs(found, attributes, "everywhere");
  }

  isKnownAfter(time: Time): boolean {
    return this.versions.some(({ own }) => isBefore(time, own.from) || isBefore(time, own.lastSeen));
  }

  /** The start of the last version. */
  get lastStart(): Value {
    return this.#latest()?.own.from ?? null;
  }

  #isClosed({ own }: Version): boolean {
    return this.#rules.closes && isBefore(own.to, this.#rules.openFrom);
  }

  /** The last version to have ended by then. */
  #endedBy(time: Time): Version | undefined {
    const ended = this.versions.filter(({ own }) => own.to !== null && !isBefore(time, own.to));
    return ended.toSorted((one, other) => Number(one.own.version) - Number(other.own.version)).at(-1);
  }

  /** Facts refer to an inferred member already, so its first row adds no version. */
  #fillIn(version: Version, { time, attributes }: Arrival): Version {
    const seen = this.#rules.keepsSightings ? time : null;
    const from = isBefore(time, version.own.from) ? time : version.own.from;
    version.attributes = [...attributes];
    this.#alter(version, { inferred: false, current: true, from, firstSeen: seen, lastSeen: seen });
    return version;
  }

  #take(arrival: Arrival, found: Version | undefined): Version | undefined {
    const { time, attributes } = arrival;
    const changes = found !== undefined && this.#differs(found, attributes, "version");
    const contradicts = changes && !isBefore(time, found.own.firstSeen) && isBefore(time, found.own.lastSeen);
    if (contradicts && this.#rules.lateRows === "fail") return undefined;

    const latest = this.#latest();
    const isLate = this.#byDate && (isBefore(time, latest?.own.from) || isBefore(time, latest?.own.lastSeen));
    const row = isLate ? { ...arrival, attributes: this.#withShared(attributes, latest!.attributes) } : arrival;
    if (!isLate) this.#changeEverywhere(attributes);
    if (!found) return this.#addOutside(row);
    if (!changes) return this.#confirm(found, row);
    if (contradicts) return this.#interrupt(found, row);
    return isBefore(time, found.own.firstSeen) ? this.#precede(found, row) : this.#succeed(found, row);
  }

  #differs(version: Version, attributes: Value[], kind: HistoryRules["onChange"][number]): boolean {
    const { onChange, same } = this.#rules;
    return onChange.some((each, at) => each === kind && !same[at](version.attributes[at], attributes[at]));
  }

  #latest(): Version | undefined {
    let latest = this.versions.at(0);
    for (const version of this.versions) {
      if (latest!.own.to !== null && !isBefore(version.own.to, latest!.own.to)) latest = version;
    }
    return latest;
  }

  /** The attributes, with those that all versions share taken from `source`. */
  #withShared(attributes: Value[], source: Value[]): Value[] {
    return attributes.map((value, at) => (this.#rules.onChange[at] === "everywhere" ? source[at] : value));
  }

  #changeEverywhere(attributes: Value[]): void {
    for (const version of this.versions) {
      if (!this.#differs(version, attributes, "everywhere")) continue;
      version.attributes = this.#withShared(version.attributes, attributes);
      this.#alter(version);
    }
  }

  /** The row agrees with the version in all that would make a new one. */
  #confirm(version: Version, { time, attributes }: Arrival): Version {
    if (!isBefore(time, version.own.lastSeen) && this.#differs(version, attributes, "overwrite")) {
      version.attributes = [...attributes];
      this.#alter(version);
    }
    this.#noteSighting(version, time);
    return version;
  }

  #noteSighting(version: Version, time: Time): void {
    if (!this.#rules.keepsSightings) return;
    const { firstSeen = null, lastSeen = null } = version.own;
    // Where the first sighting is unknown, it may lie anywhere from the version's start on.
    if (isBefore(time, firstSeen)) version.own.firstSeen = time;
    if (lastSeen === null || isBefore(lastSeen, time)) version.own.lastSeen = time;
    version.seenAgain ||= lastSeen !== version.own.lastSeen || isBefore(time, firstSeen);
  }

  /** The row falls outside the history that there is, and its version must overlap none of that. */
  #addOutside(row: Arrival): Version {
    const { time, start } = row;
    const { end } = this.#rules;
    if (this.versions.length === 0) {
      return this.#add(row, { from: this.#byDate && isBefore(time, start) ? time : start, to: end, current: true });
    }
    const next = this.versions
      .filter(({ own }) => isBefore(time, own.from))
      .toSorted((one, other) => (isBefore(one.own.from, other.own.from) ? -1 : 1))
      .at(0);
    if (next) return this.#add(row, { from: time, to: next.own.from, current: false }, Number(next.own.version));
    for (const other of this.versions) if (other.own.current) this.#alter(other, { current: false });
    return this.#add(row, { from: time, to: end, current: true });
  }

  /** The row is older than anything known of the version, which gives up the time before it was first seen. */
  #precede(found: Version, row: Arrival): Version {
    const { from, firstSeen, version } = found.own;
    this.#alter(found, { from: firstSeen });
    return this.#add(row, { from, to: firstSeen, current: false }, Number(version));
  }

  /** The row takes over the rest of the version's time. */
  #succeed(found: Version, row: Arrival): Version {
    const { to, version } = found.own;
    const later = this.versions.filter(({ own }) => to !== null && own.from !== null && !isBefore(own.from, to));
    const next = this.#byDate && later.length > 0 ? versionAt(later, to as Time) : undefined;
    const isClosed = this.#isClosed(found);
    this.#alter(found, { to: row.time, current: false });
    if (later.length === 0 && !isClosed) return this.#add(row, { from: row.time, to: this.#rules.end, current: true });
    if (!next || this.#differs(next, row.attributes, "version")) {
      return this.#add(row, { from: row.time, to, current: false }, Number(version) + 1);
    }
    this.#alter(next, { from: row.time });
    return this.#confirm(next, row);
  }

  /** The row holds until the version was last seen, and a copy of the version from then on. */
  #interrupt(found: Version, row: Arrival): Version {
    const { to, current, firstSeen, lastSeen, version } = found.own;
    this.#alter(found, { to: row.time, current: false, lastSeen: firstSeen });
    const added = this.#add(row, { from: row.time, to: lastSeen, current: false }, Number(version) + 1);
    const resumed = { ...row, time: lastSeen as Time, attributes: found.attributes };
    this.#add(resumed, { from: lastSeen, to, current }, Number(version) + 2);
    return added;
  }

  /** `wanted` is the number that keeps versions in the order of their dates. Later ones move up to make room. */
  #add({ row, time, attributes }: Arrival, range: Version["own"], wanted = Infinity): Version {
    const { now, keepsSightings } = this.#rules;
    const highest = this.versions.reduce((most, { own }) => Math.max(most, Number(own.version)), 0);
    const version = this.#byDate ? Math.min(wanted, highest + 1) : highest + 1;
    for (const other of this.versions) {
      if (Number(other.own.version) < version) continue;
      other.renumbered = true;
      this.#alter(other, { version: Number(other.own.version) + 1 });
    }
    const seen = keepsSightings ? time : null;
    const own = {
      inserted: now,
      changed: now,
      updated: null,
      inferred: false,
      firstSeen: seen,
      lastSeen: seen,
      version,
      ...range,
    };
    const added = { key: null, own, attributes: [...attributes], source: row };
    this.changes++;
    this.versions.push(added);
    return added;
  }

  #alter(version: Version, own?: Version["own"]): void {
    const { now } = this.#rules;
    this.changes++;
    version.altered = true;
    Object.assign(version.own, { updated: now, changed: now }, own);
  }
}
