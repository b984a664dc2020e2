import type { CheckKind, Finding } from "../../../shared/checks.ts";
import { describeCheck } from "../../../shared/checks.ts";
import type { Failure } from "../../../shared/run.ts";
import { counted, formatCount } from "../../../shared/run-words.ts";
import type { Logger } from "../../base/logger.ts";
import { redact } from "../../base/secrets.ts";
import type { Batch } from "../../data/batch.ts";
import { compareExact } from "../../data/exact.ts";
import type { Reject } from "../../data/value.ts";
import type { StepResources } from "../rows/resources.ts";
import { relationship, unique } from "./key-checks.ts";
import { freshness, rowCount, total } from "./measures.ts";
import type { CheckContext, Given, OpenCheck, PlannedCheck } from "./planned-check.ts";
import type { Check } from "./settings.ts";
import type { Tolerance } from "./tolerance.ts";
import { toleranceOf } from "./tolerance.ts";
import { accepted, condition, notNull, pattern, range } from "./value-checks.ts";

/** Of each check. All of them are counted. */
export const MOST_KEPT_OFFENDERS = 1000;

const kinds: Record<CheckKind, (given: Given) => PlannedCheck> = {
  unique,
  "not-null": notNull,
  accepted,
  range,
  pattern,
  relationship,
  "row-count": rowCount,
  freshness,
  total,
  condition,
};

interface Planned extends PlannedCheck {
  check: Check;
  tolerates: Tolerance;
}

/** Throws a `SettingError` for a check that could never work on these fields. */
export function planChecks(checks: Check[], context: CheckContext): Planned[] {
  return checks.map((check, index) => {
    const at = (key: string) => ["checks", index, key];
    return {
      ...kinds[check.check]({ check, context, at }),
      check,
      tolerates: toleranceOf(check.tolerance, at("tolerance")),
    };
  });
}

export type KeepOffenders = (rows: { batch: Batch; failures: Failure[][] }) => void;

/** One check, and the rows that have offended against it. */
class Tally {
  readonly planned: Planned;
  readonly open: OpenCheck;
  readonly #keep: KeepOffenders;
  readonly #fresh = new Map<Batch, Map<number, Failure>>();
  #offending = 0;

  constructor(planned: Planned, resources: StepResources, keep: KeepOffenders) {
    this.planned = planned;
    this.#keep = keep;
    this.open = planned.open((batch) => this.offenders(batch), resources);
  }

  /** A row offends once, by its first failure. */
  offenders(batch: Batch): Reject {
    const failures = new Map<number, Failure>();
    this.#fresh.set(batch, failures);
    return (row, failure) => void failures.set(row, failures.get(row) ?? failure);
  }

  *counting(work: Iterable<unknown> | void): Generator<void> {
    for (const _ of work ?? []) yield this.#count();
    this.#count();
  }

  #count(): void {
    for (const [batch, failures] of this.#fresh) {
      const room = Math.max(0, MOST_KEPT_OFFENDERS - this.#offending);
      const rows = Int32Array.from(failures.keys()).sort().slice(0, room);
      this.#offending += failures.size;
      if (rows.length > 0)
        this.#keep({ batch: batch.select(rows), failures: Array.from(rows, (row) => [failures.get(row)!]) });
    }
    this.#fresh.clear();
  }

  judge(rows: number): Finding {
    const { check, demand, tolerates } = this.planned;
    const offending = this.#offending;
    const measured = this.open.measure?.(rows);
    const some = `${offending === 0 ? "none" : formatCount(offending)} of ${counted(rows, "row")}`;
    const { finding, deviation, whole } = measured ?? {
      finding: `${some} ${offending > 1 ? "offend" : "offends"}`,
      deviation: offending,
      whole: rows,
    };
    // Values that cannot be read leave a measurement in doubt.
    const unread = measured && offending > 0 ? `, and ${some} could not be read` : "";
    const passes = deviation !== undefined && !unread && tolerates(deviation, whole);
    const excuse = passes && compareExact(deviation, 0) > 0 ? `, within the tolerance of ${check.tolerance}` : "";
    const outcome = passes ? "passed" : check.level === "warn" ? "warned" : "failed";
    const name = redact(check.name || demand);
    return { check: name, kind: check.check, outcome, rows, offending, finding: redact(finding + unread + excuse) };
  }
}

/** Runs checks over one pass of the rows. Its generators yield after each piece of work. */
export class Checker {
  readonly #tallies: Tally[];
  #rows = 0;

  constructor(planned: Planned[], resources: Omit<StepResources, "dropped">, keep: KeepOffenders) {
    this.#tallies = planned.map((each) => new Tally(each, { ...resources, dropped() {} }, keep));
  }

  gather(batch: Batch, source: string): void {
    for (const { planned, open } of this.#tallies) if (planned.check.other === source) open.gather?.(batch);
  }

  /** `unread` are the values that their source could not read. Their rows offend against the checks of those fields. */
  *add(batch: Batch, unread: [row: number, Failure][] = []): Generator<void> {
    this.#rows += batch.length;
    for (const tally of this.#tallies) {
      const { field, with: others } = tally.planned.check;
      const own = new Map(unread.filter(([, failure]) => [field, ...others].includes(failure.field)));
      if (own.size === 0) yield* tally.counting(tally.open.add(batch));
      else {
        const reject = tally.offenders(batch);
        for (const [row, failure] of own) reject(row, failure);
        yield* tally.counting(tally.open.add(batch.filter((row) => !own.has(row)).detached()));
      }
    }
  }

  *finish(): Generator<void> {
    for (const tally of this.#tallies) yield* tally.counting(tally.open.finish?.());
  }

  /** Logs what each check has found and hands that to `keep`. Throws if any has failed. */
  judge(log: Logger, keep: (findings: Finding[]) => void): void {
    const findings = this.#tallies.map((tally) => tally.judge(this.#rows));
    keep(findings);
    for (const finding of findings) {
      if (finding.outcome === "passed") log.basic(describeCheck(finding));
      if (finding.outcome === "warned") log.warn(describeCheck(finding));
    }
    const failed = findings.filter(({ outcome }) => outcome === "failed");
    if (failed.length > 0) throw new Error(failed.map(describeCheck).join(". "));
  }
}
