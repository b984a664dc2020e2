import type { StepCounts } from "./run.ts";
import type { Fix } from "./fixes.ts";

/** The outputs of an entry. A hop that names none follows success. */
export const SUCCESS = "success";
export const FAILURE = "failure";
export const ALWAYS = "always";

const CHECKS = ["evaluate", "javascript", "files-exist", "folder-is-empty", "wait-for-file", "table-exists", "job"];

/** Of Samovar's own types of entry. A job answers no if its last entry did. */
export const mayAnswerNo = (type: string) => CHECKS.includes(type);

/** One time that an entry ran, for the canvas and the timeline. */
export interface EntryVisit {
  entry: string;
  /** `no` is a check that answered no: it takes the failure hops, but is no error. An earlier attempt got past one that is `skipped`. */
  state: "running" | "success" | "no" | "failure" | "stopped" | "skipped";
  /** Milliseconds since 1970. */
  startedAt: number;
  elapsed: number;
  /** From 1. */
  attempt: number;
  /** The ids of the runs that it started, or of the latest of them. */
  runs: string[];
  rows?: number;
  files?: number;
  error?: string;
  fixes?: Fix[];
  checkpoint?: boolean;
  /** Its flow failed after committing rows that it would insert again. */
  keptInserts?: boolean;
}

/** The one number of rows that is shown for an entry: those that it stored, or else the most that a step passed on. */
export const rowsHandled = ({ output = 0, written = 0 }: Partial<StepCounts>) => output || written;

/** Where a job would go on from. */
export interface ResumePoint {
  /** The last checkpoint, after the entries that lead to it if it is in a nested job. */
  after: string[];
  /** Milliseconds since 1970. */
  savedAt: number;
  /** The number of runs so far. */
  attempts: number;
  /** The entries that will not run again. One of a nested job is followed by that job's file. */
  skipped: string[];
  /** Why it is not resumed without asking: entries that have changed, or a limit that has been passed. */
  objections: string[];
}

/** How a job starts, where that is not from its checkpoint, if it has a sound one, or else from Start. */
export interface JobStart {
  /** Drops the checkpoint. */
  fromStart?: boolean;
  /** Resumes in spite of objections. */
  resume?: boolean;
  /** Runs from this entry. The checkpoint is neither used nor changed. */
  fromEntry?: string;
}
