import type { Batch } from "../../../data/batch.ts";
import type { Column } from "../../../data/column.ts";
import type { Time } from "../../../data/time.ts";
import { timeOf } from "../../../data/time.ts";
import type { Reject } from "../../../data/value.ts";
import type { PlanContext } from "../../../sdk/step.ts";
import type { TableDescription } from "../connections/catalog.ts";
import type { Database } from "../connections/database.ts";
import { firstWithSameKey } from "../keys/matching.ts";
import type { Binding } from "../values/mapping.ts";
import { mapFields } from "../values/mapping.ts";
import { bindAsStored } from "../values/stored-values.ts";
import type { DimensionSettings } from "./dimension-settings.ts";
import { startOfRun } from "./dimension-settings.ts";
import type { DimensionTable } from "./dimension-table.ts";
import type { Version } from "./versions.ts";

/** Adds a member with no attributes for each fact that comes before its member does. */
export class InferredMembers {
  readonly #dimension: DimensionTable;
  readonly #database: Database;
  readonly #members: Binding;
  readonly #own: Version["own"];

  constructor(
    settings: DimensionSettings,
    { dimension, table, database }: { dimension: DimensionTable; table: TableDescription; database: Database },
    context: PlanContext,
  ) {
    this.#dimension = dimension;
    this.#database = database;
    const mapped = mapFields(settings.keys, context, () => false, "keys");
    this.#members = bindAsStored(mapped, table, database, settings.round, dimension.keys.targets);
    const now = startOfRun(context, dimension.clock);
    const range = { from: dimension.clock.at(timeOf(settings.firstYear)), to: dimension.end };
    this.#own = { version: 1, ...range, current: true, inferred: true, inserted: now, changed: now };
  }

  /** The natural keys as the table would hold them. Rejects those that it could not. */
  fit(batch: Batch, reject: Reject): Column[] {
    return this.#members.fit(batch, reject);
  }

  /** Adds to `versions` a new one for the rows that have none, and gives how many members that took. */
  async add(
    versions: Map<number, Version[]>,
    { keyValues, keyColumns, dates }: { keyValues: Column[]; keyColumns: Column[]; dates: Column },
    rows: Int32Array,
  ): Promise<number> {
    const namesMember = (row: number) => !dates.isNull(row) && keyValues.some((column) => !column.isNull(row));
    const unknown = rows.filter((row) => !versions.get(row)?.length && namesMember(row));
    if (unknown.length === 0) return 0;
    const firstOf = await firstWithSameKey(this.#database, this.#dimension.keys, keyValues, unknown);
    const added = new Map<number, Version>();
    for (const row of unknown) {
      const source = firstOf(row);
      const version = added.get(source) ?? { key: null, own: { ...this.#own }, attributes: [], source };
      if ((dates.get(row) as Time) < (version.own.from as Time)) version.own.from = dates.get(row);
      added.set(source, version);
      versions.set(row, [version]);
    }
    await this.#dimension.insert([...added.values()], this.#members.targets, keyColumns);
    return added.size;
  }
}
