import type { Flow } from "../../../shared/flow.ts";
import type { RunRecord } from "../../../shared/run-record.ts";

/**
 * Whether a run that was killed may be started again on another machine, with no one asked. A resumable load keeps its
 * record in its targets, whereas a job's checkpoint stays on the machine that ran it. `run` must have been stored before
 * its first commit was attempted, which `beforeCommit` can see to.
 */
export function mayGoOnElsewhere(
  flow: Flow,
  run: Pick<RunRecord, "committed" | "kept" | "committing" | "unknownCommit">,
) {
  const mayHaveCommitted = run.committed || (run.kept ?? run.committing ?? run.unknownCommit) !== undefined;
  return flow.resumable === true || !mayHaveCommitted;
}
