import type { z } from "zod";
import type { Port } from "../../shared/analysis.ts";
import type { Finding } from "../../shared/checks.ts";
import type { Connection } from "../../shared/connection.ts";
import type { Field, JsonValue } from "../../shared/fields.ts";
import type { EntryReport, Failure, LogLevel, StepCounts } from "../../shared/run.ts";
import type { Batch } from "../data/batch.ts";
import type { Environment, Results } from "./environment/environment.ts";
import type { Logger } from "../base/logger.ts";
import type { Awaitable, Example, StepDefinition, WithVariables } from "./step.ts";

/** Everything about a type of entry. Its file is `engine/library/entries/GROUP/TYPE.ts`, and exports it as the default. */
export interface EntryDefinition<Schema extends z.ZodObject = z.ZodObject> extends Pick<
  StepDefinition<Schema>,
  "label" | "icon" | "help" | "keywords" | "hidden" | "settings" | "caption"
> {
  /** By default one, `main`. */
  inputs?: Port[];
  /** By default `success`, `failure` and `always`. */
  outputs?: Port[];
  /** The entry may set variables, so one that later entries use may be undefined until then. */
  setsVariables?: boolean;
  /** The entry only sets variables. A resumed job runs it again if it set a password, as those are never saved. */
  repeatable?: boolean;
  /** It does what cannot be undone and is no commit of rows, so a run that has come this far is not repeated on another worker. */
  effects?: boolean;
  /** Throws `SettingError` for settings that could never work. It is called before the job starts and before `run`, and must do nothing else. */
  check?(settings: z.output<Schema>, environment: Environment): void;
  /**
   * Variables are replaced just before this. A check returns false for no, which takes the failure hops. So does an
   * error that is thrown. If no hop takes either, the job fails.
   */
  run(settings: z.output<Schema>, context: EntryContext): Awaitable<boolean | void>;
  examples?: EntryExample<WithVariables<z.input<Schema>>>[];
}

export const defineEntry = <Schema extends z.ZodObject>(definition: EntryDefinition<Schema>) => definition;

/** Numbers about what an entry did, which the next one may test. */
export type Figures = Partial<StepCounts & { exitStatus: number; files: number }>;

export interface EntryContext {
  name: string;
  /** The id of the job's run, as the history lists it. */
  runId: string;
  environment: Environment;
  log: Logger;
  /** Aborted when the job is stopped, or the entry's time is up. Anything that may take long must heed it. */
  signal: AbortSignal;
  /** When the time of this entry, or of one that runs its job, is up. In milliseconds since 1970. */
  deadline?: number;
  /** How the entry before this one ended. */
  previous: { entry?: string; success: boolean; error?: string; figures: Figures };
  /** The result rows and files so far. To hand on others, assign new arrays; never change these in place. */
  results: Results;
  /** Empty at first. */
  figures: Figures;
  /** Keeps failing rows with the job's run, for the Errors tab. They cannot be retried by themselves. */
  reject(rows: EntryRejects, fate: "set-aside" | "stopped-run" | "flagged"): Promise<void>;
  /** Keeps what checks have found with the run. */
  checked: (findings: Finding[]) => void;
  /** Keeps a table with the run, in place of any earlier one. The Data tab shows it. */
  report(report: EntryReport): void;
  /** Ends the whole job as failed once this entry returns, parallel branches too. */
  abort(message: string): void;
  /** Runs another flow as a child of this run. Throws if it fails. */
  runFlow(child: ChildFlow): Promise<ChildResult>;
}

export interface EntryRejects {
  /** Tells apart rows that have different fields, as those of several tables do. */
  label?: string;
  fields: Field[];
  batch: Batch;
  /** For each row. */
  failures: Failure[][];
}

export interface ChildFlow {
  file: string;
  parameters?: Record<string, string>;
  /** A parameter of the child that is not given takes the parent's value of that name. By default it does. */
  passParameters?: boolean;
  /** By default the parent's. */
  arguments?: string[];
  results: Results;
  logLevel?: LogLevel;
  logFile?: string;
  /** Which of the entry's runs this is, where it has several, and how many of them run at a time. */
  index?: number;
  atOnce?: number;
  /** In a cluster, its transformations stay on the job's own worker. */
  sameWorker?: boolean;
}

export interface ChildResult {
  /** False for a job whose last entry answered no. */
  success: boolean;
  results: Results;
  figures: Figures;
}

export interface EntryExample<Given> extends Pick<
  Example<Given>,
  "title" | "settings" | "files" | "sql" | "writes" | "queries"
> {
  variables?: Record<string, string>;
  /** Beside `db`. */
  connections?: Record<string, Connection>;
  /** A server of this kind is at `${HOST}` and `${PORT}`, for the user `ana` with `${PASSWORD}`. It serves the folder `server`. */
  server?: "http" | "smtp" | "sftp" | "ftp";
  /** The result rows before the entry. */
  input?: Example["input"];
  /** By default success. */
  outcome?: "no" | "failure";
  /** Variables, result rows and result files after the entry. */
  sets?: Record<string, string>;
  rows?: JsonValue[][];
  resultFiles?: string[];
  /** Folders that are there after the entry. */
  folders?: string[];
  /** Files and folders that are gone after the entry. */
  removes?: string[];
  logs?: string;
}
