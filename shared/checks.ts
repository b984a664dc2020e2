export const checkKinds = {
  unique: "Unique",
  "not-null": "Not null",
  accepted: "Accepted values",
  range: "Range",
  pattern: "Pattern",
  relationship: "Relationship",
  "row-count": "Row count",
  freshness: "Freshness",
  total: "Totals agree",
  condition: "Condition",
};

export type CheckKind = keyof typeof checkKinds;

const outcomes = ["failed", "warned", "passed"] as const;

/** What one check found. */
export interface Finding {
  /** Its name, or else what it demands, as in `id is unique`. */
  check: string;
  kind: CheckKind;
  outcome: (typeof outcomes)[number];
  /** The rows that were checked, and those of them that offend. */
  rows: number;
  offending: number;
  /** As in `3 of 1,000 rows offend`. */
  finding: string;
}

export interface CheckResult extends Finding {
  /** The step or entry. In a job, that of a child run follows its entry, as in `Load › Checks`. */
  step: string;
}

interface Checked {
  checks?: CheckResult[];
}

export const describeCheck = ({ check, outcome, finding }: Finding) => `The check "${check}" ${outcome}: ${finding}`;

/** The checks that warned or failed. */
export const troubledChecks = ({ checks = [] }: Checked) => checks.filter(({ outcome }) => outcome !== "passed");

/** Failed checks first, then those that warned. */
export const worstFirst = (checks: CheckResult[]) =>
  outcomes.flatMap((outcome) => checks.filter((check) => check.outcome === outcome));

/** As in `1 failed, 7 passed`. */
export const countChecks = (checks: Finding[]) =>
  outcomes
    .map((outcome) => [checks.filter((check) => check.outcome === outcome).length, outcome] as const)
    .flatMap(([count, outcome]) => (count > 0 ? `${count} ${outcome}` : []))
    .join(", ");

/** A job may run a flow for each of very many rows. */
const MOST_KEPT = 500;

/** A run's results with later ones, which replace those of the same steps. */
export function withLaterChecks({ checks = [] }: Checked, later: CheckResult[]): CheckResult[] {
  const steps = new Set(later.map(({ step }) => step));
  const all = [...checks.filter(({ step }) => !steps.has(step)), ...later];
  return all.length > MOST_KEPT ? worstFirst(all).slice(0, MOST_KEPT) : all;
}
