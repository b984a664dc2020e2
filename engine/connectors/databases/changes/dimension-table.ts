import type { Field } from "../../../../shared/fields.ts";
import { describeFailure } from "../../../../shared/run.ts";
import { Batch, originRange } from "../../../data/batch.ts";
import type { Column } from "../../../data/column.ts";
import { columnOf } from "../../../data/column.ts";
import { valueConverter } from "../../../data/convert.ts";
import type { Time } from "../../../data/time.ts";
import { shiftTime, timeOf } from "../../../data/time.ts";
import type { Reject, Value } from "../../../data/value.ts";
import { messageOf } from "../../../base/errors.ts";
import type { TableColumn, TableDescription } from "../connections/catalog.ts";
import { columnNamed } from "../connections/catalog.ts";
import { RefusedError } from "../connections/database-error.ts";
import type { Database } from "../connections/database.ts";
import { columnList } from "../drivers/sql-text.ts";
import { KeySpellings } from "../keys/key-spellings.ts";
import type { DimensionSettings } from "./dimension-settings.ts";
import { ownColumns } from "./dimension-settings.ts";
import type { HistoryClock } from "./history-clock.ts";
import { historyClock } from "./history-clock.ts";
import type { PlannedKey } from "../keys/key-settings.ts";
import type { Binding } from "../values/mapping.ts";
import { bind } from "../values/mapping.ts";
import type { Match } from "../keys/matches.ts";
import type { Wanted } from "../keys/matching.ts";
import { findMatches, MOST_KEYS } from "../keys/matching.ts";
import type { Session } from "../sessions/session.ts";
import { insertWithKeys } from "./surrogate-keys.ts";
import { TableKeys } from "../keys/table-keys.ts";
import { Updates } from "./updates.ts";
import type { Version } from "./versions.ts";

const refuse: Reject = (_, failure) => {
  throw new RefusedError("REFUSED", describeFailure(failure));
};

/** Reads and writes the versions in a dimension's table. */
export class DimensionTable {
  readonly keys: TableKeys;
  readonly spellings: KeySpellings;
  /** The key of the row that stands for all unknown members. */
  readonly unknownKey: number;
  readonly clock: HistoryClock;
  readonly #settings: DimensionSettings;
  readonly #database: Database;
  readonly #table: TableDescription;
  readonly #key: TableColumn;
  readonly #own: ReturnType<typeof ownColumns>;
  readonly #ownBinding: Binding;
  readonly #attributes: Wanted;
  /** The attributes that it writes, which those that a lookup reads are not. */
  readonly #written: Wanted;
  readonly #byKey: TableKeys;
  readonly #updates: Updates;

  constructor(
    settings: DimensionSettings,
    natural: PlannedKey[],
    attributes: Wanted,
    table: TableDescription,
    session: Session,
  ) {
    const database = (this.#database = session.database);
    this.#settings = settings;
    this.#table = table;
    this.#attributes = attributes;
    this.#written = settings.mode === "load" ? attributes : { columns: [], fields: [] };
    this.keys = new TableKeys(natural, table, session);
    this.spellings = new KeySpellings(this.keys, settings.mode === "load" && settings.similarKeys === "fail");
    this.#key = columnNamed(table, settings.keyColumn);
    this.clock = historyClock(columnNamed(table, settings.fromColumn), database.conventions);
    this.#own = ownColumns(settings, table, this.clock.type);
    const mapped = this.#own.map(({ field }, index) => ({ index, field, column: field.name }));
    this.#ownBinding = bind(mapped, table, database, true);
    const operand = { index: 0, field: { name: settings.keyColumn, type: "integer" } satisfies Field };
    this.#byKey = new TableKeys([{ column: settings.keyColumn, comparison: "=", operands: [operand] }], table, session);
    this.#updates = new Updates(session, this.#byKey, [...this.#ownBinding.targets, ...attributes.columns]);
    this.unknownKey = settings.newKeys === "column" && database.dialect.generatedKeyRefuses ? 1 : 0;
  }

  get keepsSightings(): boolean {
    return this.#own.some(({ part }) => part === "lastSeen");
  }

  /** Where open versions end: in the last millisecond of the last year, unless their column would round that up. Kettle lets it. */
  get end(): Time {
    const { type, scale = 6, tick } = columnNamed(this.#table, this.#settings.toColumn);
    const isCoarse = (scale < 3 || tick !== undefined) && this.#database.conventions.sentTypes !== "jdbc";
    const fraction = type === "date" || isCoarse ? 0 : 999_000;
    return this.clock.at(shiftTime(timeOf(this.#settings.lastYear, 12, 31, 23, 59, 59), fraction));
  }

  /** The columns that the rows' dates go into. */
  get datedColumns(): TableColumn[] {
    return this.#ownBinding.targets.filter((_, at) => /^(from|to)$|Seen$/.test(this.#own[at].part));
  }

  /** Facts whose member is unknown refer to this row. */
  async addUnknownMember(): Promise<void> {
    const database = this.#database;
    const table = this.#table.quoted;
    const key = this.#key.quoted;
    const byItself = this.unknownKey > 0 && database.dialect.generatedKeyRefuses === "any";
    const query = `SELECT COUNT(*) FROM ${table}${byItself ? "" : ` WHERE ${key} = ${this.unknownKey}`}`;
    if ((await database.queryAll(query, [{ name: "rows", type: "integer" }])).columns[0].get(0) !== 0) return;
    const version = this.#ownBinding.targets[0].quoted;
    const row = byItself ? `(${version}) VALUES (1)` : `(${key}, ${version}) VALUES (${this.unknownKey}, 1)`;
    const special =
      this.#key.generated && database.dialect.insertWithKey?.(table, [key, version], [this.unknownKey, 1]);
    await database.execute(special || `INSERT INTO ${table} ${row}`).catch((error: unknown) => {
      const what = `The table ${this.#table.reference} needs a row with the key ${this.unknownKey} for unknown members`;
      throw new Error(`${what}. Add one, as it did not take an empty one: ${messageOf(error)}`, { cause: error });
    });
  }

  /** All the versions of each row's natural key. */
  read(keyValues: Column[], rows: Iterable<number>): Promise<Map<number, Version[]>> {
    return this.#find(this.keys, keyValues, rows);
  }

  /** The versions with these surrogate keys, some at a time. */
  async *versionsWithKeys(keys: Value[]): AsyncGenerator<Version[]> {
    for (let start = 0; start < keys.length; start += MOST_KEYS) {
      const some = keys.slice(start, start + MOST_KEYS);
      yield [...(await this.#find(this.#byKey, [columnOf("integer", some)], some.keys())).values()].flat();
    }
  }

  /** The versions that last until `openFrom` or longer, without their attributes. */
  async *openVersions(openFrom: Time): AsyncGenerator<Version> {
    const { columns, fields, versionOf } = this.#reading({ columns: [], fields: [] });
    const query = `SELECT ${columnList(columns)} FROM ${this.#table.quoted}`;
    for await (const found of this.#database.query(query, fields)) {
      for (const [row, failure] of found.failures) refuse(row, failure);
      for (let row = 0; row < found.length; row++) {
        const version = versionOf({ columns: found.columns, row });
        const { to } = version.own;
        if ((to === null || (to as Time) >= openFrom) && !this.#isUnknown(version)) yield version;
      }
    }
  }

  /** The columns that make up a version, and how one is made of them. */
  #reading(attributes: Wanted) {
    const own = this.#own;
    const { targets } = this.#ownBinding;
    const stored = own.map(({ field }, at): Field => {
      if (targets[at].type === "instant") return { ...field, type: "instant" };
      return field.type === "instant" ? { ...field, type: "datetime" } : field;
    });
    const readers = stored.map((field, at) => valueConverter(field, own[at].field, this.#database.conventions));
    const fields: Field[] = [{ name: this.#key.name, type: "integer" }, ...stored, ...attributes.fields];
    function versionOf(match: Match): Version {
      const [key, ...values] = match.columns.map((column) => column.get(match.row));
      return {
        key,
        match,
        own: Object.fromEntries(own.map(({ part }, at) => [part, readers[at](values[at])])),
        attributes: values.slice(own.length, own.length + attributes.fields.length),
      };
    }
    return { columns: [this.#key, ...targets, ...attributes.columns], fields, versionOf };
  }

  /** In a table that was filled some other way, 1 is the key of a real member. */
  #isUnknown({ key, own: { from, to } }: Version): boolean {
    return key === this.unknownKey && (key === 0 || (from === null && to === null));
  }

  async #find(keys: TableKeys, keyValues: Column[], rows: Iterable<number>): Promise<Map<number, Version[]>> {
    const { versionOf, ...wanted } = this.#reading(this.#attributes);
    const matches = await findMatches(this.#database, keys, keyValues, rows, this.spellings.including(wanted));
    const versions = new Map<number, Version[]>();
    for (const [row, found] of matches) {
      for (const { failure } of found) if (failure) refuse(row, failure);
      versions.set(
        row,
        found.map(versionOf).filter((version) => !this.#isUnknown(version)),
      );
    }
    return versions;
  }

  async update(given: Version[]): Promise<void> {
    // Numbers only rise, so with the highest first no two versions ever share one.
    const versions = given.toSorted((one, other) => Number(other.own.version) - Number(one.own.version));
    const keys = columnOf(
      "integer",
      versions.map(({ key }) => key),
    );
    const changes = { keyValues: [keys], columns: this.#columnsOf(versions) };
    const rows = [...versions.keys()];
    await this.#updates.updateEach(
      changes,
      rows.filter((row) => versions[row].renumbered),
    );
    await this.#updates.updateDistinct(
      changes,
      rows.filter((row) => !versions[row].renumbered),
    );
  }

  /** Gives the versions their keys. `natural` has the columns of the natural key, for the rows of the batch. */
  async insert(versions: Version[], targets: TableColumn[], natural: Column[]): Promise<void> {
    const sources = Int32Array.from(versions, ({ source }) => source!);
    const place = {
      table: this.#table,
      key: this.#key,
      targets: [...targets, ...this.#ownBinding.targets, ...this.#written.columns],
    };
    const columns = [...natural.map((column) => column.take(sources)), ...this.#columnsOf(versions)];
    const keys = await insertWithKeys(this.#database, this.#settings, place, columns);
    for (const [at, version] of versions.entries()) version.key = keys[at];
  }

  #columnsOf(versions: Version[]): Column[] {
    const own = this.#own.map(({ part, field }) =>
      columnOf(
        field.type,
        versions.map((each) => each.own[part] ?? null),
      ),
    );
    const fitted = this.#ownBinding.fit(Batch.of(own, originRange(0, versions.length)), refuse);
    const attributes = this.#written.fields.map(({ type }, at) =>
      columnOf(
        type,
        versions.map((each) => each.attributes[at]),
      ),
    );
    return [...fitted, ...attributes];
  }
}
