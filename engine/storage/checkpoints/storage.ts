import type { CheckpointStorage } from "../../runtime/jobs/checkpoints/storage.ts";
import { JobCheckpoint } from "./job-checkpoint.ts";

export const checkpointStorage: CheckpointStorage = {
  open: (flow, environment) => new JobCheckpoint(flow, environment),
  async openAttemptLog(flow, environment, log) {
    if (!flow.logging?.checkpointTable) return undefined;
    return (await import("./attempt-log.ts")).openAttemptLog(flow, environment, log);
  },
};
