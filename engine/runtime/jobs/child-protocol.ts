import type { Finding } from "../../../shared/checks.ts";
import type { Field } from "../../../shared/fields.ts";
import type { Flow } from "../../../shared/flow.ts";
import type { Fate } from "../../../shared/rejects.ts";
import type { Failure, LogLevel, LogLine, RowSource, StepMetrics } from "../../../shared/run.ts";
import type { Assignment, EnvironmentData } from "../../sdk/environment/environment.ts";
import type { TransformationOptions } from "../transformations/execution.ts";
import type { Outcome } from "../transformations/transformation.ts";
import type { Advice } from "../../sdk/step.ts";
import type { ParentRun } from "../transformations/flow-run.ts";
import type { Commit } from "../../sdk/environment/commits.ts";
import type { Touches } from "../../sdk/environment/touches.ts";

interface PackedRows {
  fields: Field[];
  packed: Uint8Array[];
}

interface ChildTask extends Pick<TransformationOptions, "threads" | "batchRows" | "inJob"> {
  /** The id of the run that it is. */
  run: string;
  flow: Flow;
  environment: EnvironmentData;
  previous: PackedRows & { files: string[] };
  secrets: string[];
  logLevel: LogLevel;
  memory?: number;
}

export interface ChildThread {
  run(task: ChildTask): Promise<{
    outcome: Outcome;
    rows?: PackedRows;
    assigned: Map<string, Assignment>;
    secrets: string[];
    sources: RowSource[];
    touches: Touches;
  }>;
  command(name: "stop" | "pause" | "resume"): Promise<void>;
}

export interface ChildThreadParent extends Pick<ParentRun, "childRejected" | "childEnded"> {
  log(line: LogLine): void;
  metrics(metrics: StepMetrics[]): void;
  advise(step: string, advice: Advice): void;
  checked(step: string, findings: Finding[]): void;
  noteCommit(commit: Commit): Promise<void>;
  beforeEffect(): Promise<void>;
  beforeCommit(): void | Promise<void>;
  rejected(step: string, rows: PackedRows, failures: Failure[][], fate: Fate, sources: RowSource[]): Promise<void>;
}
