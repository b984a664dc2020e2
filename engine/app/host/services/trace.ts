import type { FlowDocument } from "../../../../shared/api/document.ts";
import type { Trace, TraceQuery } from "../../../../shared/debug.ts";
import type { RunInputs } from "../../../../shared/run.ts";
import type { TraceOptions } from "../../../runtime/debugging/trace.ts";
import { traceRows } from "../../../runtime/debugging/trace.ts";
import { inputsForRetry } from "../../rejects/retry.ts";
import { loadDocument } from "../../flows/load-flow.ts";
import { createEnvironment } from "../../../sdk/environment/environment.ts";
import { Logger } from "../../../base/logger.ts";
import { describeFailures } from "../../../runtime/planning/rejections.ts";
import { runStore } from "../../../storage/history/store.ts";
import type { RunRecord } from "../../../../shared/run-record.ts";

export type TraceService = ReturnType<typeof createTraceService>;

async function pastRun({ id, startedAt }: RunRecord): Promise<TraceOptions["run"]> {
  const stored = await runStore.rejectedRows(id);
  return {
    startedAt,
    rejection(step, { position, ...source }) {
      const failures = stored.failuresOf(step, stored.sources.base(source) + position);
      return failures && describeFailures(failures);
    },
  };
}

export default function createTraceService(_host: object, signal: AbortSignal) {
  return {
    async trace(query: TraceQuery, document: FlowDocument, given: RunInputs, run?: string): Promise<Trace> {
      const record = run === undefined ? undefined : await runStore.read(run);
      const { steps, hops } = record ? await runStore.flowOf(record.id) : document.flow;
      const flow = { ...document.flow, steps, hops };
      const inputs = record ? inputsForRetry(record, given) : given;
      const trace = await traceRows(flow, query, {
        environment: createEnvironment(await loadDocument({ ...document, flow }), inputs),
        log: new Logger(() => {}, "nothing", flow.name),
        signal,
        run: record && (await pastRun(record)),
      });
      if (JSON.stringify(flow) !== JSON.stringify(document.flow))
        trace.caveats.push("This is the flow as it was in that run. It has been edited since.");
      if (record && record.state !== "success")
        trace.caveats.push(
          "That run has not finished, so the row may not have come this far, or may have been rolled back.",
        );
      return trace;
    },
  };
}
