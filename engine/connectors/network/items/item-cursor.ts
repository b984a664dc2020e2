import type { Field } from "../../../../shared/fields.ts";
import { findField, isTemporal } from "../../../../shared/fields.ts";
import { counted } from "../../../../shared/run-words.ts";
import { SettingError } from "../../../base/errors.ts";
import type { Logger } from "../../../base/logger.ts";
import { valueConverter } from "../../../data/convert.ts";
import { narrow } from "../../../data/exact.ts";
import { fromJson, toJson } from "../../../data/json.ts";
import { isNonFinite } from "../../../data/non-finite.ts";
import { DAY, SECOND } from "../../../data/time.ts";
import { onSetting } from "../../../sdk/field-settings.ts";
import type { Position, PositionPlan } from "../../../sdk/position.ts";
import type { PlanContext } from "../../../sdk/step.ts";
import type { NestedSettings } from "../../formats/records/nesting.ts";
import { tableOf } from "../../formats/records/raw-table.ts";
import type { RawRecord } from "../../formats/records/record.ts";
import { recordConverter } from "../../formats/records/typed-records.ts";
import type { HttpRequest } from "../http.ts";
import { withParameter } from "../paging/settings.ts";
import type { CursorPosition } from "./cursor-window.ts";
import {
  coverageOf,
  greatest,
  MOST_REMEMBERED_FOR_ADDING,
  NewestItems,
  NO_VALUE,
  sightingOf,
  spell,
  withoutReplaced,
} from "./cursor-window.ts";
import { hashOfCells, sourceName } from "./item-identity.ts";
import { ItemVersions } from "./item-versions.ts";
import type { ItemSettings } from "./settings.ts";

/** Clocks without a zone are put back by an hour, and may be 14 hours ahead of UTC. */
const MINUTES_BACK = { zoned: 60, local: 120 };
const MINUTES_AHEAD = { zoned: 1, local: 14 * 60 };
const PLACEHOLDER = /\{cursor\}|%7Bcursor%7D/g;
/** Whole numbers from 2001 to 2100 in seconds since 1970 are taken for times, and so are those in finer units. */
const UNIX_TIMES = [1e9, 4.1e9];

export const hasPlaceholder = (...texts: unknown[]) => JSON.stringify(texts).includes("{cursor}");

/** A request with a value in its parameter, and in place of each `{cursor}`. */
export function withCursorValue(request: HttpRequest, parameter: string | undefined, text: string): HttpRequest {
  const escaped = encodeURIComponent(text);
  const url = request.url.replace(PLACEHOLDER, escaped);
  const fill = (body: string) => body.replace(PLACEHOLDER, (found) => (found.startsWith("%") ? escaped : text));
  const body = typeof request.body === "string" ? fill(request.body) : request.body;
  return { ...request, body, url: parameter ? withParameter(url, parameter, text) : url };
}

/** The position of the field that is read from there, or else has that name. */
function findBySource(fields: Field[], name: string): number {
  const at = fields.findIndex((field) => sourceName(field) === name);
  return at < 0 ? findField(fields, name) : at;
}

function idPosition(fields: Field[]): number {
  const at = findField(fields, "id");
  return at < 0 ? fields.findIndex((field) => sourceName(field).toLowerCase() === "id") : at;
}

/** The positions of the fields that tell items apart. With none, all their values must. */
export function keyPositions({ key, fields }: NestedSettings): number[] {
  const found = key.length > 0 ? key.map((name) => findField(fields, name)) : [idPosition(fields)];
  return found.includes(-1) ? [] : found;
}

/** How many of a value's units make a second, if it is a time. */
function unitsPerSecond({ type }: Field, value: bigint): number | undefined {
  if (type !== "integer") return SECOND;
  return [1, 1e3, 1e6, 1e9].find((units) => value >= UNIX_TIMES[0] * units && value < UNIX_TIMES[1] * units);
}

/** What a run that is resumed must know of the pages before. */
export type CursorProgress = {
  startedAt: number;
  isFirstLoad: boolean;
  highest?: string;
  newest: CursorPosition;
  /** The items before this value were too old to be kept in `newest`. */
  reach?: string;
  versions?: CursorPosition;
  byValues?: CursorProgress;
};

/** One run's choice of the items that its targets lack. */
export interface OpenCursor {
  request: (request: HttpRequest) => HttpRequest;
  newAmong: (items: RawRecord[]) => RawRecord[];
  recallFor(items: RawRecord[], allPages: () => AsyncIterable<RawRecord[]>): Promise<void>;
  progress(): CursorProgress;
  move(): void;
}

/** `cells` are the fields of an item's cells: its own, and then its lists. */
export function planCursor(
  given: NonNullable<ItemSettings["cursor"]>,
  settings: NestedSettings,
  cells: Field[],
  context: PlanContext,
) {
  const { conventions } = context;
  const index = findField(settings.fields, given.field);
  if (index < 0) throw new SettingError(["cursor", "field"], `The items have no field "${given.field}"`);
  const { name, type } = settings.fields[index];
  const field: Field = { name, type };
  if (type !== "integer" && !isTemporal(type))
    throw new SettingError(
      ["cursor", "field"],
      `A cursor must be a time or an integer, but "${name}" is of type ${type}`,
    );
  const convert = recordConverter({ fields: [settings.fields[index]] }, conventions);
  const key = keyPositions(settings);
  const clock = type === "instant" || type === "integer" ? "zoned" : "local";
  /** The least step that a server can be expected to tell apart. */
  const tick = BigInt(type === "integer" ? 1 : type === "date" ? DAY : SECOND);
  const floored = (value: bigint) => value - (((value % tick) + tick) % tick);
  const written = (value: bigint) => String(toJson(narrow(value), field));
  const withMask =
    given.mask &&
    onSetting(["cursor", "mask"], () => valueConverter(field, { name, type: "text", mask: given.mask }, conventions));
  function parse(text: string): bigint {
    if (type === "integer" && !/^-?\d+$/.test(text)) throw new Error(`"${text}" is not an integer`);
    return BigInt(fromJson(text, field) as number);
  }
  const start = given.start ? onSetting(["cursor", "start"], () => parse(given.start!)) : undefined;

  function valuesOf(items: RawRecord[]): bigint[] {
    const own = items.map(({ number, cells, kinds }) => ({ number, cells: [cells[index]], kinds: [kinds[index]] }));
    // A value that cannot be read fails its row later.
    const [made] = convert.read(tableOf(own, 1)).typed(() => {});
    const column = typeof made === "function" ? made() : made;
    return own.map((_, row) => {
      const value = column.get(row) as number | null;
      return value === null || isNonFinite(value) ? NO_VALUE : BigInt(value);
    });
  }

  /** One item that is dated far ahead would otherwise make all others look old. */
  function isAhead(value: bigint): boolean {
    const units = unitsPerSecond(field, value);
    const allowed = MINUTES_AHEAD[clock] * 60;
    return value === NO_VALUE || (units !== undefined && Number(value) / units > Date.now() / 1000 + allowed);
  }

  /** An item on the first page may change while later pages are read, so the time of the run is looked back as well. */
  function reachBack(highest: bigint, startedAt: number): bigint {
    const units = unitsPerSecond(field, highest);
    if (units === undefined) return highest - BigInt(given.lookBackIds);
    const seconds = (given.lookBackMinutes ?? MINUTES_BACK[clock]) * 60 + Math.ceil((Date.now() - startedAt) / 1000);
    return floored(highest - BigInt(seconds) * BigInt(units));
  }

  const position: Omit<PositionPlan<CursorPosition>, "identify"> = {
    kind: "cursor",
    followsLoad: true,
    staging: given.staging,
    describe({ from, seen }) {
      const values = seen.map((each) => sightingOf(each)[0]).filter((value) => !isAhead(value));
      const last = greatest(from === undefined ? undefined : BigInt(from) - 1n, ...values);
      if (last === undefined) return { summary: `no item with a value for ${name}` };
      return { value: written(last), summary: `${name} up to ${written(last)}` };
    },
    parse: (text) => ({ from: String(parse(text) + (type === "date" ? tick : 1n)), seen: [] }),
  };

  /** The request for the items from a value on. Servers differ in whether they include the value, so an earlier one is sent. */
  function filtered(request: HttpRequest, from: bigint | undefined): HttpRequest {
    if (from === undefined) return request;
    const before = from === 0n ? from : floored(from - 1n);
    const text = withMask ? String(withMask(narrow(before))) : written(before);
    return withCursorValue(request, given.parameter, text);
  }

  /** Whether a position covers an item, which is hashed as it was when the position was stored. */
  function coverageBy({ from, floor, seen, hashed = [] }: CursorPosition = { seen: [] }, mustNotRepeat: boolean) {
    const places = hashed.map((each) => findBySource(cells, each));
    if (mustNotRepeat && seen.length > 0 && places.includes(-1))
      throw new Error(
        `Cannot tell new items from those that are loaded, as the step no longer has the field ${hashed[places.indexOf(-1)]}. ` +
          'Put it back, or set the cursor with "samovar state set" (under Cursors in the window)',
      );
    const covers = coverageOf({ from: mustNotRepeat ? (floor ?? from) : from, seen });
    return (value: bigint, item: RawRecord) => covers([value, hashOfCells(item, places)]) !== undefined;
  }

  function open(
    stored: Position<CursorPosition> = { mustNotRepeat: false, moveTo() {} },
    log: Logger,
    resumable?: { cursor?: CursorProgress },
  ): OpenCursor {
    const progress = resumable?.cursor;
    const { until, backfill, mustNotRepeat } = stored;
    // A load that began on an emptied table has put rows there since, which would bring the old position back.
    const isFirstLoad = progress?.isFirstLoad ?? stored.value === undefined;
    const value = (isFirstLoad ? undefined : stored.value) ?? { from: start?.toString(), seen: [] };
    const earliest = value.from === undefined ? undefined : BigInt(value.from);
    const range = backfill && [parse(backfill.from), parse(backfill.to)];
    // Where repeats do no harm, an item that has changed within one value of the cursor is given again.
    const mayRepeat = !mustNotRepeat || stored.replacesRows;
    const isKey = !mayRepeat && key.length > 0;
    const unlisted = new Set(mayRepeat ? value.seen : []);
    const identity = isKey ? key : [...cells.keys()];
    const hashed = identity.map((at) => sourceName(cells[at]));
    const covers = coverageBy(value, mustNotRepeat);
    const aheadCovers = coverageBy(until, mustNotRepeat);
    // After an edit of the flow, the items that are loaded are remembered anew, by what tells them apart now.
    const isRehashed = String(value.hashed ?? hashed) !== String(hashed);
    const floor = mustNotRepeat ? (value.floor ?? value.from) : value.from;
    const most = mustNotRepeat ? MOST_REMEMBERED_FOR_ADDING : undefined;
    const newest = new NewestItems(progress?.newest ?? { from: floor, seen: isRehashed ? [] : value.seen }, most);
    const startedAt = progress?.startedAt ?? Date.now();
    let highest = progress?.highest === undefined ? undefined : BigInt(progress.highest);

    let reach = progress?.reach === undefined ? undefined : BigInt(progress.reach);

    const versions = ItemVersions.open(cells, key, index, stored.targets);
    const clockChange = clock === "local" && type !== "date" && !range && !until ? 3600 * SECOND : 0;
    versions?.startFrom(value.versions, BigInt(clockChange));
    if (progress?.versions) versions?.goOnFrom(progress.versions);

    // Each use of a position's item takes it away, so these are apart from `covers`.
    const [coversNext, coversEarlier] = [0, 1].map(() => coverageBy(progress && value, mustNotRepeat));

    function isWanted(own: bigint, item: RawRecord): boolean {
      const isLoaded = covers(own, item);
      if (range) return isLoaded && own >= range[0] && own < range[1];
      if (until) return aheadCovers(own, item) && !isLoaded;
      if (!isAhead(own)) highest = greatest(highest, own);
      if (unlisted.size > 0) unlisted.delete(spell([own, hashOfCells(item, identity)]));
      if (!isLoaded || isRehashed) newest.add([own, hashOfCells(item, identity)]);
      return !isLoaded;
    }

    return {
      request: (request: HttpRequest) => filtered(request, range?.[0] ?? earliest),
      newAmong: (items: RawRecord[]): RawRecord[] => {
        const values = items.length > 0 ? valuesOf(items) : [];
        const isNew = items.map((item, at) => isWanted(values[at], item));
        return versions?.choose(items, values, isNew) ?? items.filter((_, at) => isNew[at]);
      },
      /**
       * A resumed load remembers the versions of only its newest items. If it needs others to judge the items of a page,
       * it reads the pages before that one again.
       */
      async recallFor(items: RawRecord[], allPages: () => AsyncIterable<RawRecord[]>): Promise<void> {
        if (!versions || !progress || items.length === 0) return;
        const values = valuesOf(items);
        if (!versions.mustRecall(values, (at) => coversNext(values[at], items[at]))) return;
        log.basic("Reading the committed pages again, to compare the versions of their items with those to come");
        const versionOf = (item: RawRecord) => hashOfCells(item, key.length > 0 ? [...key, index] : []);
        const next = new Set(items.map(versionOf));
        for await (const page of allPages()) {
          // The same version may be listed twice, so only a page that ends among these items has reached them.
          const hasReached = page.length > 0 && next.has(versionOf(page.at(-1)!));
          const earlier = page.filter((item) => !hasReached || !next.has(versionOf(item)));
          const own = earlier.length > 0 ? valuesOf(earlier) : [];
          const isNew = earlier.map((item, at) => !coversEarlier(own[at], item));
          versions.recall(earlier, own, isNew);
          if (hasReached) return;
        }
      },
      progress(): CursorProgress {
        // What a resumable load remembers is stored with each commit, so it drops all that it can.
        if (mustNotRepeat && highest !== undefined) {
          reach = greatest(reach, reachBack(highest, startedAt));
          newest.forgetBefore(reach!);
        }
        return {
          startedAt,
          isFirstLoad,
          highest: highest?.toString(),
          newest: newest.position(),
          reach: reach?.toString(),
          versions: versions?.newest,
        };
      },
      /** Call it once all pages are read. */
      move(): void {
        if (versions?.passedOver)
          log.warn(
            `Left out ${counted(versions.passedOver, "item")} of which a version with a later ${name} had come before. To load every version, add ${name} to the key`,
          );
        if (until) return stored.moveTo(until);
        const wanted = greatest(earliest, reach, highest === undefined ? undefined : reachBack(highest, startedAt));
        // A version that is dated in the future must not keep out its correction.
        const held = versions?.toStore((own) => own >= (wanted ?? own) && !isAhead(own));
        const next = { ...newest.position(wanted), hashed, ...(held && { versions: held }) };
        if (unlisted.size > 0) next.seen = withoutReplaced(next.seen, value.seen, unlisted);
        if (!mustNotRepeat) return stored.moveTo({ ...next, from: wanted?.toString(), floor: next.from });
        const remembered = greatest(wanted, floor === undefined ? undefined : BigInt(floor));
        const lookBack = unitsPerSecond(field, highest ?? 0n) === undefined ? "lookBackIds" : "lookBackMinutes";
        if (next.from !== remembered?.toString() && given[lookBack] !== 0)
          throw new Error(
            `More than ${counted(most!, "item")} are within the look-back, which are too many to remember. One that appears later ` +
              `with ${name} before ${written(BigInt(next.from!))} would be missed. Load with Insert or update, or lower ` +
              `cursor.${lookBack}: to 0 if no item appears late`,
          );
        // The position was stored for a table that went by keys.
        if (next.from !== wanted?.toString() && given[lookBack] !== 0)
          log.warn(`An item that appears later with ${name} before ${written(BigInt(next.from!))} will be missed`);
        stored.moveTo(next);
      },
    };
  }

  return { position, open };
}
