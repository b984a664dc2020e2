import type { ResumePoint, UnfinishedRun } from "../job.ts";
import type { RunInputs } from "../run.ts";
import type { FlowDocument } from "./document.ts";

export interface JobsApi {
  /** Where a run of the job with these inputs would go on from. Null if from Start, or if the run will be refused anyway. */
  resumePoint(document: FlowDocument, inputs: RunInputs, takeOver?: string): Promise<ResumePoint | null>;
  /** Those that a run with these inputs would not resume, the newest first. */
  otherUnfinishedRuns(document: FlowDocument, inputs: RunInputs): Promise<UnfinishedRun[]>;
  discardCheckpoint(checkpoint: string): Promise<void>;
  /** The files of the flows that a run may start, as far as they are known before it. */
  calledFlows(document: FlowDocument, inputs: RunInputs): Promise<string[]>;
  /** The file that an entry's setting names, with the variables that are known before a run. */
  childFile(document: FlowDocument, inputs: RunInputs, file: string): Promise<string>;
}
