import { findField } from "../../../../shared/fields.ts";
import type { Failure } from "../../../../shared/run.ts";
import type { Batch } from "../../../data/batch.ts";
import type { Column } from "../../../data/column.ts";
import { columnOf, constantColumn } from "../../../data/column.ts";
import type { Time } from "../../../data/time.ts";
import { timeOf } from "../../../data/time.ts";
import type { Reject, Value } from "../../../data/value.ts";
import { SettingError } from "../../../base/errors.ts";
import type { PlanContext } from "../../../sdk/step.ts";
import type { TableColumn, TableDescription } from "../connections/catalog.ts";
import { columnNamed } from "../connections/catalog.ts";
import type { Database } from "../connections/database.ts";
import { plainText } from "../drivers/standard.ts";
import type { Done } from "../sessions/row-worker.ts";
import type { Session } from "../sessions/session.ts";
import type { Binding } from "../values/mapping.ts";
import { mapFields } from "../values/mapping.ts";
import { firstWithSameKey, isEmptyForNull, sameValue } from "../keys/matching.ts";
import { bindAsStored, spellingsIn, timesIn } from "../values/stored-values.ts";
import type { DimensionSettings } from "./dimension-settings.ts";
import { attributesOf, deletionsOf, planNaturalKeys, startOfRun, timesOf } from "./dimension-settings.ts";
import { DimensionTable } from "./dimension-table.ts";
import { clockChangeChecks } from "../values/clock-changes.ts";
import { TOO_PRECISE } from "../values/fit-checks.ts";
import type { HistoryClock } from "./history-clock.ts";
import type { MissingMembers } from "./missing-members.ts";
import type { HistoryRules, Version } from "./versions.ts";
import { History, versionAt } from "./versions.ts";
import type { RetryFacts } from "../../../sdk/written-keys.ts";
import { BlankKeys } from "./blank-keys.ts";
import { PaddedKeys } from "../keys/padded-keys.ts";
import { heldBack, KeyHistory } from "./key-history.ts";

export const LATE_ROW = "LATE_ROW";

function startsOf({ firstStart, startField, firstYear }: DimensionSettings, context: PlanContext) {
  if (firstStart === "field" && !startField)
    throw new SettingError("startField", "Choose the field for a version's start");
  if (firstStart === "field" || firstStart === "now") {
    return timesOf(firstStart === "now" ? undefined : startField, "startField", context);
  }
  const start = firstStart === "null" ? null : timeOf(firstYear);
  return (batch: Batch, _reject: Reject, clock: HistoryClock): Column =>
    constantColumn(clock.type, start === null ? null : clock.at(start), batch.length);
}

/** Checks the settings against the incoming fields. */
export const planLoading = (settings: DimensionSettings, context: PlanContext, retry?: RetryFacts) => ({
  settings,
  retry,
  natural: planNaturalKeys(settings, context, settings.round),
  members: mapFields(settings.keys, context),
  attributes: attributesOf(settings, context),
  datesOf: timesOf(settings.dateField, "dateField", context),
  startsOf: startsOf(settings, context),
  deletionsOf: deletionsOf(settings, context),
  now: (clock: HistoryClock) => startOfRun(context, clock),
  /** The fields whose times go into the history. */
  dated: [settings.dateField, settings.deletedField, settings.firstStart === "field" ? settings.startField : undefined]
    .map((name) => (name === undefined ? -1 : findField(context.input, name)))
    .flatMap((index) => (index < 0 ? [] : { index, field: context.input[index] })),
});

/** A batch, as the table would hold it. */
export interface DimensionRows {
  keyValues: Column[];
  keyColumns: Column[];
  attributes: Column[];
  /** The rows' dates as they came, and as finely as the table tells dates apart. */
  exactDates: Column;
  dates: Column;
  starts: Column;
  deletions?: Column;
}

/** Loads rows into a dimension, each member's in the order in which they are given. */
export class DimensionLoader {
  readonly table: DimensionTable;
  /** Of members and dates together. */
  readonly keyHistory: KeyHistory;
  readonly padded: PaddedKeys;
  readonly blanks: BlankKeys;
  readonly #plan: ReturnType<typeof planLoading>;
  readonly #members: Binding;
  readonly #attributes: Binding;
  readonly #rules: HistoryRules;
  readonly #missing: MissingMembers | undefined;
  readonly #storedDates: (dates: Column) => Column;
  readonly #clockChecks: ((batch: Batch, reject: Reject) => void)[];
  readonly #from: TableColumn;

  constructor(
    plan: ReturnType<typeof planLoading>,
    table: TableDescription,
    session: Session,
    missing?: MissingMembers,
  ) {
    const { settings } = plan;
    const { round, lateRows, lastYear } = settings;
    this.#plan = plan;
    this.#missing = missing;
    this.#attributes = bindAsStored(plan.attributes, table, session.database, round);
    const { targets, fields } = this.#attributes;
    this.table = new DimensionTable(settings, plan.natural, { columns: targets, fields }, table, session);
    this.#members = bindAsStored(plan.members, table, session.database, round, this.table.keys.targets);
    this.#rules = {
      onChange: settings.columns.map(({ onChange }) => onChange),
      same: targets.map(sameValue).map((same) => {
        if (!session.database.conventions.emptyTextIsNull) return same;
        return (stored, given) => same(stored, given) || isEmptyForNull(stored, given);
      }),
      lateRows,
      keepsSightings: this.table.keepsSightings,
      now: plan.now(this.table.clock),
      closes: Boolean(missing ?? plan.deletionsOf),
      reopens: Boolean(missing) && settings.closedAt === "run",
      end: this.table.end,
      openFrom: this.table.clock.at(timeOf(lastYear, 12, 31)),
    };
    const from = (this.#from = columnNamed(table, settings.fromColumn));
    const { keys, clock } = this.table;
    const dated = { table, operands: [...keys.operands, { target: from, type: clock.type }] };
    const isExact = settings.similarKeys === "fail" || keys.operands.every(({ type }) => type !== "text");
    this.keyHistory = new KeyHistory(dated, undefined, isExact, plan.retry);
    this.padded = new PaddedKeys(keys);
    this.blanks = new BlankKeys(keys, settings.nullKeys === "one-row");
    this.#clockChecks = plan.dated.flatMap(({ index, field }) =>
      this.table.datedColumns
        .flatMap((target) => clockChangeChecks({ field, target }, session.database.conventions))
        .slice(0, 1)
        .map((check) => (batch: Batch, reject: Reject) => check(batch.column(index), reject)),
    );
    const leftToDatabase =
      lateRows === "as-they-come" && from.type !== "date" && !session.database.dialect.truncatesTimes;
    this.#storedDates = (dates) => (leftToDatabase ? dates : timesIn(from, dates, "down"));
  }

  get isRetry(): boolean {
    return this.#plan.retry !== undefined;
  }

  get closesMissing(): boolean {
    return this.#missing !== undefined;
  }

  /** Rejects the rows that the table could not hold. */
  fit(batch: Batch, reject: Reject): DimensionRows {
    const { settings, datesOf, startsOf } = this.#plan;
    const field = settings.dateField;
    const { clock } = this.table;
    for (const check of this.#clockChecks) check(batch, reject);
    const unreadable = new Set<number>();
    const exactDates = datesOf(
      batch,
      (row, failure) => {
        unreadable.add(row);
        reject(row, failure);
      },
      clock,
    );
    for (let row = 0; row < batch.length && field; row++) {
      const date = exactDates.get(row) as Time | null;
      if (date === null) {
        if (unreadable.has(row)) continue;
        reject(row, { code: "NO_DATE", field, reason: "is null, so the row has no place in the history" });
      } else if (settings.lateRows !== "as-they-come" && date >= this.#rules.openFrom) {
        const reason = `is where the history ends, in ${settings.lastYear}, or later. Set "Last year"`;
        reject(row, { code: "OUT_OF_RANGE", field, value: this.#shown(date), reason });
      }
    }
    const deletions = this.#plan.deletionsOf?.(batch, reject, clock);
    return {
      deletions: deletions?.type === clock.type ? this.#storedDates(deletions) : deletions,
      keyValues: this.table.keys.values(batch, () => {}, reject),
      keyColumns: this.#members.fit(batch, reject),
      attributes: this.#attributes.fit(batch, reject),
      exactDates,
      dates: this.#storedDates(exactDates),
      starts: startsOf(batch, reject, clock),
    };
  }

  #hashesOf({ keyValues, dates }: DimensionRows): Int32Array {
    return this.keyHistory.hashesOf([...keyValues, dates], dates.length);
  }

  /** In a retry, rejects the rows that could undo a later row of the same member and date. */
  async holdBack({ origins }: Batch, given: DimensionRows, sound: Int32Array, reject: Reject, database: Database) {
    const hashes = this.#hashesOf(given);
    const { confirmed } = this.#plan.retry!;
    const rows = sound.filter((row) => !confirmed.has(origins[row]) && this.keyHistory.mayUndo("change", hashes[row]));
    if (rows.length === 0) return;
    const stored = await this.table.read(given.keyValues, rows);
    const attributesOf = await this.#attributeReader(given, rows, database);
    for (const row of rows) {
      const history = new History(stored.get(row) ?? [], this.#rules);
      const deletes = this.#deletionTime(given, row, history) !== undefined;
      if (history.wouldReplace(given.dates.get(row) as Time, attributesOf(row), deletes))
        reject(row, heldBack(this.table.keys, given.keyValues, row));
    }
  }

  /** Loads some rows of a batch, and gives the key of each one's version. */
  async load(
    given: DimensionRows,
    rows: Int32Array,
    { isSuperseded, isMerged }: Record<"isSuperseded" | "isMerged", (row: number) => boolean>,
    database: Database,
  ): Promise<Done & { keys: Column }> {
    const { keyValues, dates, starts } = given;
    const { keys, spellings } = this.table;
    const firstOf = await firstWithSameKey(database, keys, keyValues, rows);
    const firsts = rows.filter((row) => firstOf(row) === row);
    const stored = await this.table.read(keyValues, firsts);
    const histories = new Map(Array.from(firsts, (row) => [row, new History(stored.get(row) ?? [], this.#rules)]));
    this.#missing?.notePresent([...stored.values()].flat());
    const attributesOf = await this.#attributeReader(given, rows, database);
    const failures: [number, Failure][] = [];
    const setsEnd = given.deletions?.type === this.table.clock.type && !this.#missing;
    const short = await this.padded.failures(database, keyValues, firsts, (row) => stored.has(row));
    let unchanged = 0;
    const chosen = Array.from(rows, (row) => {
      const history = histories.get(firstOf(row))!;
      const { changes } = history;
      const matches = history.versions.map(({ match, source }) => match ?? spellings.ofRow(keyValues, source!));
      const conflict = short.get(firstOf(row)) ?? spellings.conflict(keyValues, row, matches);
      if (conflict) return void failures.push([row, conflict]);
      const time = dates.get(row) as Time;
      const arrival = {
        row,
        time,
        start: starts.get(row),
        attributes: attributesOf(row),
        superseded: isSuperseded(row),
        setsEnd,
      };
      const deleted = this.#deletionTime(given, row, history);
      if (isMerged(row) && !this.#plan.settings.round && deleted === undefined && history.wouldLose(arrival))
        return void failures.push([row, this.#tooClose(given.exactDates.get(row) as Time)]);
      const version =
        deleted === undefined
          ? history.follow(arrival)
          : deleted > time
            ? history.removeLater(arrival, deleted)
            : history.remove({ ...arrival, time: deleted });
      if (!version) failures.push([row, this.#lateRow(deleted ?? time, versionAt(history.versions, deleted ?? time)!)]);
      else if (history.changes === changes) unchanged++;
      this.#missing?.noteDate(time);
      return version;
    });

    const versions = [...histories.values()].flatMap((history) => history.versions);
    const changed = versions.filter(({ source, altered, seenAgain }) => source === undefined && (altered || seenAgain));
    const added = versions.filter(({ source }) => source !== undefined).sort((a, b) => a.source! - b.source!);
    await this.table.update(changed);
    await this.table.insert(added, this.#members.targets, given.keyColumns);
    this.#missing?.notePresent(versions);
    const hashes = this.#hashesOf(given);
    this.keyHistory.note(rows.filter((_, at) => chosen[at]).map((row) => hashes[row]));
    return {
      unchanged,
      input: stored.size,
      output: added.length,
      deleted: 0,
      updated: changed.filter(({ altered }) => altered).length,
      failures,
      keys: columnOf(
        "integer",
        chosen.map((version) => version?.key ?? null),
      ),
    };
  }

  /** A member whose row has failed is not missing. */
  async spare({ keyValues }: DimensionRows, rows: number[]): Promise<void> {
    this.#missing?.notePresent([...(await this.table.read(keyValues, rows)).values()].flat());
  }

  /** Closes the members that no row has named, and gives their number. */
  async closeMissing(): Promise<number> {
    return (await this.#missing?.close(this.table, this.#rules)) ?? 0;
  }

  /** Undefined unless the row marks its member as deleted. That was no earlier than all else that is known of it. */
  #deletionTime({ deletions, dates }: DimensionRows, row: number, history: History): Time | undefined {
    const mark = deletions?.get(row) ?? false;
    if (typeof mark === "boolean") return mark ? (dates.get(row) as Time) : undefined;
    // A time such as 9999-12-31 stands for never.
    if ((mark as Time) >= this.#rules.openFrom) return undefined;
    const earliest = (this.#plan.settings.dateField ? dates.get(row) : history.lastStart) as Time | null;
    return earliest !== null && earliest > (mark as Time) ? earliest : (mark as Time);
  }

  /** A text that the database spells in its own way would otherwise look like a change in every run. */
  async #attributeReader({ attributes }: DimensionRows, rows: Int32Array, database: Database) {
    const spellings: (Map<Value, Value> | undefined)[] = [];
    for (const [at, target] of this.#attributes.targets.entries()) {
      spellings.push(await spellingsIn(database, target, attributes[at], rows));
    }
    return (row: number) => attributes.map((column, at) => spellings[at]?.get(column.get(row)) ?? column.get(row));
  }

  #shown(time: Time): string {
    const { type } = this.table.clock;
    return plainText(time, type) + (type === "instant" ? "Z" : "");
  }

  #tooClose(time: Time): Failure {
    const { name, declared } = this.#from;
    return {
      code: TOO_PRECISE,
      field: this.#plan.settings.dateField,
      value: this.#shown(time),
      reason: "is too close to a later change for the table to keep both versions",
      detail: `${name} is ${declared}: make the history's columns finer, or set round to keep only the last`,
    };
  }

  #lateRow(time: Time, { own }: Version): Failure {
    return {
      code: LATE_ROW,
      field: this.#plan.settings.dateField,
      value: this.#shown(time),
      reason: "contradicts a version that was seen again later, so it is not known how long the row held",
      detail: `version ${Number(own.version)} was last seen at ${this.#shown(own.lastSeen as Time)}. Set "Late rows"`,
    };
  }
}
