import type { RetriedRows, StartOptions } from "../../../../shared/api/runs.ts";
import type { FlowDocument } from "../../../../shared/api/document.ts";
import type { Remote } from "../../../../shared/channel.ts";
import type { DebugSettings, Resumption } from "../../../../shared/debug.ts";
import type { RunInputs } from "../../../../shared/run.ts";
import type { RunRecord } from "../../../../shared/run-record.ts";
import { isActive } from "../../../../shared/run-record.ts";
import { Debugger } from "../../../runtime/debugging/debugger.ts";
import { retryOptions } from "../../rejects/retry.ts";
import { loadDocument } from "../../flows/load-flow.ts";
import { Run } from "../../runs/run-flow.ts";
import { Transformation } from "../../../runtime/transformations/transformation.ts";
import type { RunOptions } from "../../../runtime/transformations/flow-run.ts";

export interface RunRequest extends StartOptions {
  id: string;
  document: FlowDocument;
  inputs: RunInputs;
  retry?: RetriedRows;
}

export interface RunCallbacks {
  changed(run: RunRecord): void;
}

export type RunService = ReturnType<typeof createRunService>;

/** One run, in a process that the host ends when the run has. */
export default function createRunService(host: Remote<RunCallbacks>, hostGone: AbortSignal) {
  let run: Run | undefined;
  let debugging: Debugger | undefined;

  function tell(record: RunRecord): void {
    const debug = debugging && isActive(record) ? { pause: debugging.pause } : undefined;
    void host.$callEvent("changed", { ...record, debug });
  }

  function debugOptions(settings: DebugSettings): RunOptions {
    const variant = (debugging = new Debugger(settings, (pause) => run?.showPaused(pause !== undefined)));
    return { threads: 1, create: (flow, options) => new Transformation(flow, { ...options, variant }) };
  }

  function debuggerOf(): Debugger {
    if (!debugging) throw new Error("This run was not started with Debug");
    return debugging;
  }

  async function resume(resumption: Resumption): Promise<void> {
    if (debugging?.pause) await debugging.resume(debugging.pause.id, resumption);
    else run?.resume();
  }

  return {
    async run({ id, document, inputs, retry, debug, ...start }: RunRequest): Promise<void> {
      const special = retry
        ? { ...retryOptions(retry.run, retry.step, inputs), retryOf: retry.after }
        : debug && debugOptions(debug);
      const options = { ...inputs, ...start, ...special, id, signal: hostGone, returnLog: false, onProgress: tell };
      run = new Run(await loadDocument(document), options);
      await run.finished;
    },
    stop: () => run?.stop(),
    pause: () => run?.pause(),
    resume: () => resume({}),
    resumeRow: (pause: number, resumption: Resumption) => debuggerOf().resume(pause, resumption),
    configureDebug: (settings: DebugSettings) => debuggerOf().configure(settings),
    pauseRemedies: () => debuggerOf().remedies(),
    nextRow(step: string) {
      debuggerOf().nextRow(step);
      return resume({ nextRow: true });
    },
  };
}
