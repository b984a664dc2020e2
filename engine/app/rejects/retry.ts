import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { OpenCause, RowState } from "../../../shared/rejects.ts";
import type { RunInputs } from "../../../shared/run.ts";
import type { RunRecord } from "../../../shared/run-record.ts";
import { isActive } from "../../../shared/run-record.ts";
import { counted } from "../../../shared/run-words.ts";
import { retryRows } from "../../runtime/debugging/retry.ts";
import { errorCode } from "../../base/errors.ts";
import type { Outcome } from "../../runtime/transformations/transformation.ts";
import { Transformation } from "../../runtime/transformations/transformation.ts";
import { statOf } from "../../base/system/paths.ts";
import { runFolder } from "../../storage/history/folder.ts";
import { listRuns, readableRecords, readRecord } from "../../storage/history/records.ts";
import { RejectedRows } from "../../storage/history/rejected-rows.ts";
import type { RunOptions } from "../../runtime/transformations/flow-run.ts";

/** The lock is held for a moment, so an older one was left by a process that was killed. */
const ABANDONED_LOCK_MILLISECONDS = 30_000;

/** Gives a step's rows in one state another, and returns them. No two processes get the same row. */
function changeStates(run: string, step: string, from: RowState, to: RowState) {
  const lock = join(runFolder(run), "rejects.lock");
  const held = statOf(lock);
  if (held && Date.now() - held.mtimeMs > ABANDONED_LOCK_MILLISECONDS) rmSync(lock, { recursive: true, force: true });
  try {
    mkdirSync(lock);
  } catch (error) {
    throw errorCode(error) === "EEXIST"
      ? new Error("Another retry of these rows is starting. Try again in a moment")
      : error;
  }
  try {
    const stored = new RejectedRows(run);
    const ids = stored.idsOf(step, from);
    stored.setStates(ids, to);
    return { stored, ids };
  } finally {
    rmSync(lock, { recursive: true });
  }
}

/** The values that the rows' own run had, and from those given now, the passwords that were not stored. */
export function inputsForRetry({ inputs: first }: RunRecord, given: RunInputs): RunInputs {
  if (!first) return given;
  return {
    parameters: { ...given.parameters, ...first.parameters },
    variables: { ...given.variables, ...first.variables },
    arguments: first.arguments?.map((value, index) => value || (given.arguments?.[index] ?? "")),
    environment: first.environment,
    logLevel: given.logLevel,
  };
}

/** A failure that belongs to no step came in the commit, and the server may have carried that out all the same. */
function stateAfter({ status, started, committed, error }: Outcome): RowState {
  if (status === "success") return "retried";
  return committed || (started && error && error.step === undefined) ? "uncertain" : "waiting";
}

/**
 * The options of a run that retries the waiting rows which one step set aside. They are uncertain from before it starts
 * until its outcome is known, so that no kill can have one loaded twice.
 */
export function retryOptions(run: string, step: string, inputs: RunInputs): RunOptions {
  const first = readRecord(run);
  if (first.state !== "success")
    throw new Error("Only the rows of a run that finished can be retried. Run the whole flow");
  return {
    ...inputsForRetry(first, inputs),
    retryOf: run,
    create(flow, options) {
      const { stored, ids } = changeStates(run, step, "waiting", "uncertain");
      if (ids.length === 0) throw new Error(`No set-aside row of "${step}" waits for a retry`);
      options.log.write("minimal", `Retrying ${counted(ids.length, "row")} that "${step}" set aside in run ${run}`);
      function* batches() {
        for (const { batch } of stored.batches({ step, ids: new Set(ids) })) yield batch;
      }
      const variant = retryRows(step, stored.fields.get(step)!, batches());
      return new (class extends Transformation {
        override async run(): Promise<Outcome> {
          const outcome = await super.run();
          stored.setStates(ids, stateAfter(outcome));
          return outcome;
        }
      })(flow, { ...options, variant, sources: stored.sources.list });
    },
  };
}

/** Records what the user has found out about the rows of an interrupted retry. */
export function settleUncertain(run: string, step: string, state: "waiting" | "retried"): void {
  if (listRuns(readRecord(run).file).some((other) => other.retryOf && isActive(other)))
    throw new Error("A retry is still going. Wait for it, or stop it");
  changeStates(run, step, "uncertain", state);
}

function causesOf({ id, state }: RunRecord): OpenCause[] {
  return new RejectedRows(id).causes().map((cause) => ({ ...cause, run: id, finished: state === "success" }));
}

/** A run's own causes and, after a retry, what is still open of the runs before it. */
export function openCauses(run: RunRecord): OpenCause[] {
  const causes = causesOf(run);
  for (let earlier = run; earlier?.retryOf;) {
    [earlier] = readableRecords([earlier.retryOf]);
    const own = earlier?.state === "success" ? causesOf(earlier) : [];
    causes.push(...own.filter(({ fate, rows, retried }) => fate === "set-aside" && retried < rows));
  }
  return causes;
}
