import type { Logger } from "../../base/logger.ts";
import type { MemoryBudget } from "../../data/memory.ts";
import type { Environment } from "./environment.ts";

/** How a later row takes the place of an earlier one in a table. The fields are named as they reach the step. */
export interface Keyed {
  /** The fields by which the rows of the table are found. */
  keyFields: string[];
  /** The incoming fields that do not change a row that is there. */
  keptFields?: string[];
  onlyDeletes?: boolean;
  /** The table keeps a history of each key, so it needs every version. With `dateField`, a row replaces only that of its own date. */
  history?: { dateField?: string };
}

/** A table that a step will write, so that the run can wait for its turn before any row moves. */
export interface TableWrite {
  /** The environment in which the connection has its name. */
  environment: Environment;
  connection: string;
  table: string;
  /** Runs that only add rows to a table may do so at the same time. */
  how: "adds" | "changes" | "empties";
  /** The step makes the table if it is missing. */
  creates?: boolean;
  /** Some of the run's changes are committed before its end. */
  commitsEarly?: boolean;
  /** Missing if the order of the rows makes no difference, as where they are only added. */
  keyed?: Keyed;
}

/** `unknown` stands for tables that are known only while the step runs, such as those of a flow that it starts. */
export type PlannedWrite = TableWrite | "unknown";

/** A run in progress, as the code that connects to other systems on its behalf sees it. */
export interface RunScope {
  /** Random ids of the runs that this one is inside, outermost first, and then its own. */
  lineage: string[];
  log: Logger;
  signal: AbortSignal;
  /** That of a transformation's steps, for what they look at while they are planned. */
  memory?: MemoryBudget;
  /** The searches for files that are under way, with how many each has looked at. */
  searches: Set<{ readonly seen: number }>;
  /** Opens a resource once for each key, and shares it. It is closed when the run has ended. */
  shared: {
    get<Thing>(key: string, open: () => Promise<Thing>, close?: (thing: Thing) => Promise<void>): Promise<Thing>;
  };
  /** What the steps that are planned so far will write. */
  writes(): PlannedWrite[];
  /** Set once it is unknown whether some changes were committed. It names them. */
  unknownCommit?: string;
}

/** Begins a run of the environment's flow. */
export function openScope(
  environment: Environment,
  parts: Pick<RunScope, "log" | "signal" | "memory" | "shared" | "writes">,
): RunScope {
  const lineage = [...(environment.data.parentRuns ?? []), crypto.randomUUID()];
  return (environment.ownRun = { ...parts, lineage, searches: new Set() });
}

const LINEAGE_VARIABLE = "SAMOVAR_PARENT_RUNS";

/** A Samovar that a flow starts as a program is inside that flow's run, and must not wait for its tables. */
export const lineageVariable = (scope?: RunScope): Record<string, string> =>
  scope ? { [LINEAGE_VARIABLE]: scope.lineage.join() } : {};

export const inheritedLineage = (): string[] => process.env[LINEAGE_VARIABLE]?.split(",") ?? [];
