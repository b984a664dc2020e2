import type { FlowDocument } from "../../../../shared/api/document.ts";
import type { TraceQuery } from "../../../../shared/debug.ts";
import type { RunInputs } from "../../../../shared/run.ts";
import { traceRun } from "../../rejects/trace-run.ts";

export type TraceService = ReturnType<typeof createTraceService>;

export default function createTraceService(_host: object, signal: AbortSignal) {
  return {
    trace: (query: TraceQuery, document: FlowDocument, inputs: RunInputs, run?: string) =>
      traceRun(query, { document, inputs, signal }, run),
  };
}
