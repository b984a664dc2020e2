import type { ParentFirst } from "../planning/parent-order.ts";
import type { RowSource } from "../../../shared/run.ts";
import type { Logger } from "../../base/logger.ts";
import type { Environment } from "../../sdk/environment/environment.ts";
import type { RunScope } from "../../sdk/environment/run-scope.ts";
import type { LoadPlace, Progress, SourceStart } from "../../sdk/markers.ts";
import type { Outputs } from "../../sdk/outputs.ts";
import type { StepPlan } from "../../sdk/step.ts";
import type { PlannedStep } from "../planning/plan.ts";
import type { Scheduler } from "../steps/scheduler.ts";

/** A resumable load, as its steps see it. */
export interface Load {
  includes(step: string): boolean;
  rowsBefore(step: string): number;
  startOf(source: string): SourceStart | undefined;
  /** Sources are read one after another. These two do nothing for other steps. */
  awaitTurn(step: string, parentsFirst: () => Promise<ParentFirst[]>): Promise<void>;
  sourceEnded(step: string): void;
  /** Sends a marker down the hops, and ends once the outputs have committed there. */
  reach(source: string, progress: Progress): Promise<void>;
  /** The step has dealt with all rows before the marker, or with all that it will get. */
  passed(step: string, hasFinished?: boolean): void;
}

/** By the id of a run and then by step, the number of rows that had been set aside at its last commit. */
export type SetAsideByRun = Record<string, Record<string, number>>;

/** The record of a load that has finished, which stays in its targets until it is forgotten. */
export interface KeptRecord {
  places: LoadPlace[];
  subject: string;
  name: string;
  /** The runs that stored it. */
  runs: string[];
  /** While it is there, running the flow again loads nothing. */
  holdsUpNextRun?: boolean;
  /** What the load's earlier runs set aside. */
  setAside?: SetAsideByRun;
}

/** A load that commits a record of itself with its rows, as its run sees it. */
export interface RecordedLoad {
  /** An earlier run has committed it all, so no step is opened. */
  isDone?: boolean;
  beforeLastCommit(): Promise<void>;
  committed(): Promise<KeptRecord>;
}

/** What a job tells a transformation that it runs. */
export interface InJob {
  /** Set where a checkpoint follows: the name under which the load's commit is to be recorded. */
  receipt?: string;
  /** An earlier attempt has tried to commit under that name. */
  isOfEarlierRun?: boolean;
  /** The tables that this run of the job has emptied, or deleted rows from. */
  removedFrom: string[];
}

/** The rows that a step has met, and rejected. */
export type SeenRows = { seen: number; rejected: number };

/** What a load needs of one of its steps. */
interface LoadStep {
  planned: PlannedStep;
  plan: StepPlan;
  router: {
    queues: { mark(): void }[];
    counts: SeenRows;
    earlier: SeenRows;
    skipsRows: boolean;
    setAsideRows: number;
    checkLimits(when: "finally"): void;
  };
}

/** What a load needs of the run that it is. */
export interface LoadRun {
  options: { environment: Environment; log: Logger; inJob?: InJob; owner?: { id: string } };
  tasks: ReadonlyMap<string, LoadStep>;
  scheduler: Scheduler;
  outputs: Outputs;
  shared: RunScope["shared"];
  sources: { list: RowSource[]; base(source: RowSource): number };
  resultFiles: Set<string>;
  fail(error: unknown, step?: string): void;
}

/** What these steps have set aside in this run. */
export function setAsideBy(steps: Iterable<string>, { tasks, options }: LoadRun): SetAsideByRun {
  const counts = Array.from(steps, (step) => [step, tasks.get(step)!.router.setAsideRows] as const);
  const some = counts.filter(([, rows]) => rows > 0);
  return options.owner && some.length > 0 ? { [options.owner.id]: Object.fromEntries(some) } : {};
}
