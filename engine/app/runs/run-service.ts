import type { DebugSettings, Resumption } from "../../../shared/debug.ts";
import type { Settings } from "../../../shared/flow.ts";
import type { RunRecord } from "../../../shared/run-record.ts";
import { isActive } from "../../../shared/run-record.ts";
import { watchClaims } from "../../connectors/file-systems/local/leftovers.ts";
import type { Debugger } from "../../runtime/debugging/debugger.ts";
import { Transformation } from "../../runtime/transformations/transformation.ts";
import type { RunEnd, RunRequest, Supervisor } from "./executor.ts";
import type { Run } from "./run-flow.ts";
import type { LocalOptions } from "./run-request.ts";
import { runRequest } from "./run-request.ts";

export type RunService = ReturnType<typeof createRunService>;

/** One run, as the thread or process that has it offers it to its executor. `executorGone` stops it. */
export function createRunService(listener: Supervisor, executorGone?: AbortSignal, local: LocalOptions = {}) {
  watchClaims((claim) => listener.onClaim(claim));
  const stopped = new AbortController();
  executorGone?.addEventListener("abort", () => stopped.abort());
  let run: Run | undefined;
  let debugging: Debugger | undefined;

  function tell(record: RunRecord): void {
    const debug = debugging && isActive(record) ? { pause: debugging.pause } : undefined;
    listener.onProgress({ ...record, debug });
  }

  async function underDebugger(settings: DebugSettings): Promise<LocalOptions["create"]> {
    const { Debugger } = await import("../../runtime/debugging/debugger.ts");
    const variant = new Debugger(settings, (pause) => run?.showPaused(pause !== undefined));
    debugging = variant;
    return (flow, options) => new Transformation(flow, { ...options, threads: 1, variant });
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
    async run(request: RunRequest, wantsLog: boolean): Promise<RunEnd> {
      const { result, started, record } = await runRequest(request, {
        beforeCommit: local.beforeCommit,
        signal: stopped.signal,
        onLog: wantsLog ? (line) => listener.onLog(line) : undefined,
        onProgress: tell,
        onRun(begun) {
          run = begun;
          local.onRun?.(begun);
        },
        create: request.debug && (await underDebugger(request.debug)),
      });
      return { status: result.status, started, record, resultJson: JSON.stringify(result) };
    },
    stop: () => stopped.abort(),
    pause: () => run?.pause(),
    resume: () => resume({}),
    resumeRow: (pause: number, resumption: Resumption) => debuggerOf().resume(pause, resumption),
    configureDebug: (settings: DebugSettings) => debuggerOf().configure(settings),
    checkPauseSettings: (settings: Settings) => debuggerOf().checkSettings(settings),
    pauseRemedies: () => debuggerOf().remedies(),
    nextRow(step: string) {
      debuggerOf().nextRow(step);
      return resume({ nextRow: true });
    },
  };
}
