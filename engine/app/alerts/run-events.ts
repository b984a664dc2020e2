import { describeCheck, troubledChecks, worstFirst } from "../../../shared/checks.ts";
import type { RunRecord } from "../../../shared/run-record.ts";
import { rowsOfRun } from "../../../shared/job.ts";
import { counted, describeCutOff } from "../../../shared/run-words.ts";
import type { AlertEvent } from "../../../shared/schedules.ts";
import type { StoredRun } from "../../storage/server/store.ts";

/** What alerts need to know of a run, whether a server or the command line had it. */
export type AlertedRun = Pick<StoredRun, "flow" | "status" | "rejected" | "error" | "findings" | "schedule"> &
  Partial<Pick<StoredRun, "id" | "inputs">>;

const MOST_NAMED_CHECKS = 10;

function committedBy({ state, committed, kept, unknownCommit }: RunRecord) {
  if (state === "success") return undefined;
  if (unknownCommit) return "unknown";
  return committed || kept ? "some" : undefined;
}

function findingsOf(record: RunRecord): StoredRun["findings"] {
  const { values } = record;
  const failedChecks = worstFirst(troubledChecks(record)).slice(0, MOST_NAMED_CHECKS).map(describeCheck);
  return {
    parameters: values?.parameters,
    environment: values?.environment,
    failedChecks,
    committed: committedBy(record),
  };
}

export const countsOf = (record: RunRecord): Pick<StoredRun, "rows" | "rejected"> => ({
  rows: rowsOfRun(record),
  rejected: record.rejectedRows,
});

/** What the store keeps of a run that has ended. */
export function outcomeOf(record: RunRecord): Pick<StoredRun, "rows" | "rejected" | "status" | "error" | "findings"> {
  const status = record.state as StoredRun["status"];
  const { step, message } = record.error ?? {};
  const cause = status === "killed" ? `${message}. ${describeCutOff(record)}` : message;
  const error = cause === undefined ? undefined : { step, message: cause };
  return { ...countsOf(record), status, error, findings: findingsOf(record) };
}

/** The troubles of a run that has ended, the gravest first, each with its cause. */
export function troublesOf({ status, rejected, error, findings }: AlertedRun): [AlertEvent, string][] {
  const troubles: [AlertEvent, string][] = [];
  if (status === "failure" || status === "killed") troubles.push([status, error?.message ?? "It failed"]);
  if (findings?.failedChecks?.length) troubles.push(["checks", findings.failedChecks.join("; ")]);
  if (status === "success" && rejected > 0)
    troubles.push(["rejected", `${counted(rejected, "row was", "rows were")} rejected`]);
  return troubles;
}
