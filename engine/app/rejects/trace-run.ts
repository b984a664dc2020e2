import type { FlowDocument } from "../../../shared/api/document.ts";
import type { RowTrace, Trace, TraceOrigin, TraceQuery } from "../../../shared/debug.ts";
import type { Flow } from "../../../shared/flow.ts";
import type { RowSource, RunInputs } from "../../../shared/run.ts";
import type { RunRecord } from "../../../shared/run-record.ts";
import { messageOf } from "../../base/errors.ts";
import { Logger } from "../../base/logger.ts";
import { retryRows } from "../../runtime/debugging/retry.ts";
import type { TraceOptions } from "../../runtime/debugging/trace.ts";
import { traceRows } from "../../runtime/debugging/trace.ts";
import { describeFailures } from "../../runtime/planning/rejections.ts";
import { createEnvironment } from "../../sdk/environment/environment.ts";
import type { StoredRows } from "../../storage/history/run-store.ts";
import { runStore } from "../../storage/history/store.ts";
import { loadDocument } from "../flows/load-flow.ts";
import { sourceMarkOf } from "./source-mark.ts";
import { inputsForRetry, sinceRejection } from "./since-rejection.ts";

export interface TraceRequest {
  document: FlowDocument;
  inputs: RunInputs;
  signal?: AbortSignal;
}

const rejectedAt = (stored: StoredRows, step: string, { position, ...source }: TraceOrigin) =>
  stored.find(step, stored.sources.base(source) + position);

async function trace(query: TraceQuery, { document, inputs, signal }: TraceRequest, more: Partial<TraceOptions> = {}) {
  const environment = createEnvironment(await loadDocument(document), inputs);
  const log = new Logger(() => {}, "nothing", document.flow.name);
  return traceRows(document.flow, query, { environment, log, signal, ...more });
}

/** Of a retry: the step that it started from, and how to give it the traced row. */
type Retried = Pick<TraceOptions, "variant" | "sources"> & { start?: string };

/** The history lacks the defaults of passwords, so those are the present ones. */
async function flowAsInRun({ id }: RunRecord, present: Flow): Promise<Flow> {
  const { steps, hops, conventions, parameters } = await runStore.flowOf(id);
  const changed = Object.entries(parameters).filter(
    ([name, { default: value }]) => value !== undefined && value !== present.parameters[name]?.default,
  );
  return {
    ...present,
    steps,
    hops,
    conventions,
    parameters: { ...present.parameters, ...Object.fromEntries(changed) },
  };
}

const differs = (one: Flow, other: Flow) => JSON.stringify(one) !== JSON.stringify(other);

/** Replays a run with the flow and the values that it had. */
async function traceIn(
  record: RunRecord,
  query: TraceQuery,
  request: TraceRequest,
  retried: Retried = {},
): Promise<Trace> {
  const { start, ...replaying } = retried;
  const document = { ...request.document, flow: await flowAsInRun(record, request.document.flow) };
  const stored = await runStore.rejectedRows(record.id);
  function rejection(step: string, origin: TraceOrigin) {
    const part = rejectedAt(stored, step, origin);
    return (
      part && {
        fields: part.fields,
        rows: [stored.describe(part)[0].values],
        reason: describeFailures(part.failures(0)),
      }
    );
  }
  const areOtherFiles = async (sources: readonly RowSource[]) =>
    record.sourceMark !== undefined && record.sourceMark !== (await sourceMarkOf(sources, Infinity));
  const asInRun = { ...request, document, inputs: inputsForRetry(record, request.inputs) };
  const found = await trace(query, asInRun, { ...replaying, run: { ...record, start, rejection, areOtherFiles } });
  for (const row of found.rows) await followRetries(row, record, stored, request);
  if (start === undefined && differs(document.flow, request.document.flow))
    found.caveats.push("This is the flow as it was in that run. It has been edited since.");
  return found;
}

/** Adds to a trace what became of the row after it was set aside. */
async function followRetries(
  row: RowTrace,
  record: RunRecord,
  stored: StoredRows,
  request: TraceRequest,
): Promise<void> {
  const { origin } = row;
  for (const { step } of row.stops.filter(({ fate, recorded }) => fate === "rejected" && recorded)) {
    const [id] = rejectedAt(stored, step, origin!)!.ids;
    const state = stored.stateOf(id);
    if (state === "uncertain") row.verdict += " Its retry was interrupted, so whether it went on cannot be known.";
    if (state === "waiting" || state === "uncertain") continue;
    try {
      const by = stored.retriedBy(step);
      const retry = by === undefined ? undefined : await runStore.readIfKept(by);
      if (!retry) throw new Error("No run that sent it on is in the history");
      const rejected = stored.row(id);
      const { step: start = step, follow } = await sinceRejection(record, step, await runStore.flowOf(retry.id), {});
      const retried = {
        start,
        variant: retryRows(start, rejected.fields, [rejected]),
        sources: stored.sources.list.map(follow),
      };
      const [later] = (await traceIn(retry, { origin: follow(origin!) }, request, retried)).rows;
      row.stops.push(...later.stops.map((stop) => ({ ...stop, retried: true })));
      row.verdict += ` Then it was retried. ${later.verdict}`;
    } catch (error) {
      row.verdict += ` Then it was retried, and what came of that is not known. ${messageOf(error)}.`;
    }
  }
}

/** Follows rows through the flow as it is or, given a run, from the full run that it belongs to through all their retries. */
export async function traceRun(query: TraceQuery, request: TraceRequest, run?: string): Promise<Trace> {
  if (run === undefined) return trace(query, request);
  let record = await runStore.read(run);
  while (record.retryOf !== undefined) {
    const earlier = await runStore.readIfKept(record.retryOf);
    if (!earlier)
      throw new Error("Where the row went cannot be known, as the run that this one retried has been removed");
    record = earlier;
  }
  const { flow } = request.document;
  // A preview's row is one of the flow as it is now, which an earlier version may not have had.
  if ("origin" in query && query.inPreview && differs(await flowAsInRun(record, flow), flow)) {
    const found = await trace(query, request);
    found.caveats.push("The flow has been edited since the run. This is what it would do now, not what that run did.");
    return found;
  }
  return traceIn(record, query, request);
}
