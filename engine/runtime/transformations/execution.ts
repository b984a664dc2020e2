import type { Finding } from "../../../shared/checks.ts";
import type { Fate } from "../../../shared/rejects.ts";
import type { Intervention } from "../../../shared/debug.ts";
import type { Field } from "../../../shared/fields.ts";
import type { RowSource } from "../../../shared/run.ts";
import type { Backfill } from "../../../shared/state.ts";
import type { Batch } from "../../data/batch.ts";
import type { Advice, StepPlan, StepRun } from "../../sdk/step.ts";
import type { Logger } from "../../base/logger.ts";
import type { MemoryBudget } from "../../data/memory.ts";
import type { Outputs } from "../../sdk/outputs.ts";
import type { FlowPlan, FlowPlanOptions, PlannedStep } from "../planning/plan.ts";
import type { Rejection } from "../planning/rejections.ts";
import type { Positions } from "../positions/positions.ts";
import type { Scheduler } from "../steps/scheduler.ts";
import type { SharedThings } from "./shared-things.ts";
import type { Sources } from "./sources.ts";
import type { StepTask } from "./step-task.ts";
import type { ParentRun } from "./flow-run.ts";
import type { FailedParents, WholeParents } from "./whole-parents.ts";
import type { InJob, Load } from "../loads/load.ts";

/** Sees a step's rows as they leave it. */
export interface Tap {
  /** `written` is false for rows that the step filtered out, by an output with no hop. */
  rows?(batch: Batch, port: string, written: boolean): void | Promise<void>;
  rejected?(rejection: Rejection): void | Promise<void>;
  hasEnough?(): boolean;
}

/** Another way to run a flow: under the debugger, or only the part that retried rows go through. */
export interface Variant {
  /** Only some steps will run, so none may be opened before `adjust` has chosen them. */
  partial?: boolean;
  /** The step that is given its rejected rows again. */
  retried?: string;
  /** Changes the plan before it runs. What it throws refuses the run. */
  adjust?(plan: FlowPlan): void;
  createTask?(planned: PlannedStep, plan: StepPlan, execution: Execution): StepTask | undefined;
}

export interface TransformationOptions extends Omit<FlowPlanOptions, "ask">, Partial<Pick<FlowPlanOptions, "ask">> {
  log: Logger;
  signal?: AbortSignal;
  /** By default one for each core, up to eight. With 1, no thread is started. */
  threads?: number;
  /** To test steps on few rows: one other thread reads every piece of a source. */
  alwaysThreaded?: boolean;
  memory?: MemoryBudget;
  taps?: ReadonlyMap<string, Tap>;
  /** Stores rows that a step sets aside. `fields` are theirs. */
  setAside?(step: string, rejection: Rejection, fields: Field[]): void | Promise<void>;
  /** Is awaited before anything is committed. What it throws fails the commit. */
  beforeCommit?(): void | Promise<void>;
  /** Sees the failing rows that are not set aside. */
  failedRows?(step: string, rejection: Rejection, fields: Field[], fate: Exclude<Fate, "set-aside">): void;
  /** Is told what a step's or entry's checks have found. */
  checked?(step: string, findings: Finding[]): void;
  /** For a preview: a source stops once it has given this many rows, and no failing row stops the run. */
  sampleRows?(step: string): number;
  advise?(step: string, advice: Advice): void;
  /** Is told what the user does in the debugger. */
  intervened?(intervention: Intervention): void;
  /** The sources of an earlier run, so that its origins mean the same in this one. */
  sources?: readonly RowSource[];
  variant?: Variant;
  /** From a caller that makes the run again when its outcome says `isUndone`. It gives each pass the same. */
  failedParents?: FailedParents;
  inJob?: InJob;
  backfill?: Backfill;
  /** The run that this is, which the flows that its steps run belong to. */
  owner?: ParentRun;
  /** For a sub-transformation, which is planned already. It has its parent's connections, and commits with it. */
  within?: { execution: Execution; step: string; plan: FlowPlan };
}

/** What the steps of one run have in common. */
export interface Execution {
  options: TransformationOptions;
  scheduler: Scheduler;
  memory: MemoryBudget;
  sources: Sources;
  outputs: Outputs;
  /** Set where a source reads only what is new. */
  positions?: Positions;
  parents?: WholeParents;
  shared: SharedThings;
  resultFiles: Set<string>;
  /** Each is shown the rows that go down an error hop, with their failures. */
  errorHopWatchers: Set<(rejection: Rejection) => void>;
  tasks: ReadonlyMap<string, StepTask>;
  load?: Load;
  /** Ends the run, unless it is ending already. */
  fail(error: unknown, step?: string): void;
}

/** What a step is opened with on the main thread. */
export interface MainStepRun extends StepRun {
  execution: Execution;
}

/** The run as a whole, for a step that runs another flow inside it or watches other steps. */
export function executionOf(run: StepRun | MainStepRun): Execution {
  if (!("execution" in run))
    throw new Error("A step that may run on threads cannot see its run; declare it as ordered");
  return run.execution;
}

/** Whether the run, or one that it is part of, is given only rows that were set aside. */
export function isRetry({ options: { variant, within } }: Execution): boolean {
  return variant?.retried !== undefined || (within !== undefined && isRetry(within.execution));
}
