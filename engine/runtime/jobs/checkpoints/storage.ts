import type { Flow } from "../../../../shared/flow.ts";
import type { JobStart, ResumePoint } from "../../../../shared/job.ts";
import type { Environment } from "../../../sdk/environment/environment.ts";
import type { Logger } from "../../../base/logger.ts";
import type { Outcome } from "../../transformations/transformation.ts";
import type { FileUse } from "../../transformations/file-use.ts";
import type { SavedJob } from "./saved-job.ts";

export interface EndedEntry {
  /** The file of its job. */
  file: string;
  entry: string;
  failed: boolean;
  isCheckpoint?: boolean;
  files: FileUse;
}

/** Where a job's checkpoints go: to the store, or into the checkpoint of the job that runs it. */
export interface CheckpointSlot {
  saved: SavedJob | undefined;
  save(job: SavedJob, after: string[]): void;
  /** Called before any checkpoint of that entry is saved. */
  entryEnded(ended: EndedEntry): Promise<void>;
}

/** For a job that is never resumed. */
export const noCheckpoint: CheckpointSlot = { saved: undefined, save() {}, async entryEnded() {} };

/** The checkpoint of a job that no other job runs. */
export interface RootCheckpoint extends CheckpointSlot {
  attempt: number;
  runs: string[];
  resumed: ResumePoint | undefined;
  parameters: Record<string, string>;
  begin(run: string, start: JobStart, log: Logger): Promise<void>;
  /** In place of `begin`, for a run that leaves the checkpoint alone. */
  beginAtEntry(entry: string, run: string, log: Logger): Promise<void>;
  close(succeeded?: boolean, unknownCommit?: string): void;
}

/** One attempt's row in the checkpoint log table. */
export interface AttemptLog {
  begin(run: string, checkpoint: RootCheckpoint): Promise<void>;
  checkpoint(after: string[]): void;
  end(outcome: Outcome): Promise<void>;
}

/** What a job needs of the storage layer. */
export interface CheckpointStorage {
  open(flow: Flow, environment: Environment): RootCheckpoint;
  /** Nothing, if the job has no checkpoint log table. */
  openAttemptLog(flow: Flow, environment: Environment, log: Logger): Promise<AttemptLog | undefined>;
}
