import type { DebuggingApi } from "../../../shared/api/debugging.ts";
import { readDebugSettings, saveDebugSettings } from "../../storage/user/debug-settings.ts";
import { environmentOf } from "../design/analyse.ts";
import type { HostContext } from "./context.ts";
import type { LiveRuns } from "./live-runs.ts";
import type { TraceService } from "./services/trace.ts";
import { demandTrust } from "../../storage/user/trust.ts";

export function debuggingApi({ processes, emit }: HostContext, live: LiveRuns): DebuggingApi {
  let endTrace = () => {};
  return {
    debugSettings: async (file) => readDebugSettings(file),
    async saveDebugSettings(file, settings, window) {
      saveDebugSettings(file, settings);
      emit("debugSettingsChanged", file, settings, window);
    },
    async checkBreakpoint(draft, breakpoint, fields) {
      const { compileBreakpoint } = await import("../../runtime/debugging/breakpoints.ts");
      await compileBreakpoint(breakpoint, fields, await environmentOf(draft));
    },
    renameInCondition: async (...given) =>
      (await import("../design/renaming/condition.ts")).renameInCondition(...given),
    configureDebug: async (run, settings) => live.service(run).configureDebug(settings),
    resumeRow: async (run, pause, resumption) => live.service(run).resumeRow(pause, resumption),
    nextRow: async (run, step) => live.service(run).nextRow(step),
    checkPauseSettings: async (run, settings) => live.service(run).checkPauseSettings(settings),
    pauseRemedies: async (run) => live.service(run).pauseRemedies(),
    async traceRows(query, document, inputs, run) {
      demandTrust(document.file);
      endTrace();
      const { service, kill } = processes.start<TraceService>("trace");
      endTrace = kill;
      return service.trace(query, document, inputs, run).finally(kill);
    },
    cancelTrace: async () => endTrace(),
  };
}
