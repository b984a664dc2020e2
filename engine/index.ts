import { setUpEngine } from "./app/set-up.ts";

export type { LogLevel, LogLine, Monitored, RunResult, RunStatus, StepMetrics } from "../shared/run.ts";
export type { FlowChoice, JobOptions, Progress, Rows, TransformationOptions } from "./app/embedding/library.ts";
export { runJob, runTransformation, streamTransformation } from "./app/embedding/library.ts";
export * from "./app/plugins/api.ts";
export type { Plugin, PluginParts } from "./app/plugins/package.ts";

setUpEngine();
