import { setUpEngine } from "./app/set-up.ts";

export type { LogLevel, LogLine, Monitored, RunResult, RunStatus, StepMetrics } from "../shared/run.ts";
export type {
  FlowChoice,
  JobOptions,
  Progress,
  Rows,
  StateOptions,
  TransformationOptions,
} from "./app/embedding/library.ts";
export type { Backfill, SourceState, StateChange } from "../shared/state.ts";
export { readState, runJob, runTransformation, setState, streamTransformation } from "./app/embedding/library.ts";
export * from "./app/plugins/api.ts";
export type { Plugin, PluginParts } from "./app/plugins/package.ts";

setUpEngine();
