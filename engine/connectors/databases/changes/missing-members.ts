import { counted, formatCount } from "../../../../shared/run-words.ts";
import { SettingError, withFixes } from "../../../base/errors.ts";
import type { Time } from "../../../data/time.ts";
import type { Value } from "../../../data/value.ts";
import type { DimensionSettings } from "./dimension-settings.ts";
import type { DimensionTable } from "./dimension-table.ts";
import type { HistoryRules, Version } from "./versions.ts";
import { History } from "./versions.ts";

/** Notes the members that a run's rows name, so that it can close the others. */
export class MissingMembers {
  readonly #settings: DimensionSettings;
  /** The keys of their open versions. */
  readonly #present = new Set<Value>();
  #latestDate: Time | undefined;

  constructor(settings: DimensionSettings) {
    this.#settings = settings;
  }

  notePresent(versions: Iterable<Version>): void {
    for (const { key } of versions) this.#present.add(key);
  }

  noteDate(date: Time): void {
    if (this.#latestDate === undefined || date > this.#latestDate) this.#latestDate = date;
  }

  /** Gives the number of members that it closed. */
  async close(table: DimensionTable, rules: HistoryRules): Promise<number> {
    const byRows = this.#settings.closedAt === "rows";
    const time = byRows ? this.#latestDate : rules.now;
    let open = 0;
    const missing: Value[] = [];
    for await (const version of table.openVersions(rules.openFrom)) {
      if (version.own.inferred) continue;
      open++;
      // An older snapshot says nothing of the members that came after it.
      const cameLater = byRows && time !== undefined && new History([version], rules).isKnownAfter(time);
      if (!this.#present.has(version.key) && !cameLater) missing.push(version.key);
    }
    this.#refuseTooMany(missing.length, open);
    for await (const versions of table.versionsWithKeys(missing)) {
      for (const version of versions) new History([version], rules).end(version, time ?? rules.now);
      await table.update(versions);
    }
    return missing.length;
  }

  #refuseTooMany(missing: number, open: number): void {
    const { mostClosedPercent, table } = this.#settings;
    if (missing * 100 <= mostClosedPercent * open) return;
    const message =
      `The rows lack ${formatCount(missing)} of the ${counted(open, "member")} of ${table}, so they may be incomplete. ` +
      `If so many were deleted, raise "Most members to close"`;
    const fix = { label: "Close any number", settings: { mostClosedPercent: 100 } };
    throw withFixes(new SettingError("mostClosedPercent", message), [fix]);
  }
}
