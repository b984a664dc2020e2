import type { RunInputs, RunValues } from "../../../shared/run.ts";
import type { SavedJob } from "../../runtime/jobs/checkpoints/saved-job.ts";
import { StoredFormat } from "../formats/stored-format.ts";
import { firstFlowId } from "../identity/flow-identity.ts";
import type { InputFiles } from "./input-files.ts";
import type { SavedReadFiles } from "../../sdk/environment/read-files.ts";

export interface Checkpoint {
  job: SavedJob;
  /** The variables that the first run was given, less any that feed a password. */
  inputs: RunInputs;
  /** What tells it from the job's other checkpoints. Version 0.1 did not store it. */
  runValues?: RunValues;
  /** For each variable that the skipped entries name and that is no password, a hash of what the job started with. */
  values: Record<string, string>;
  inputFiles: InputFiles[];
  readFiles?: SavedReadFiles;
  /** The flows that `job` names by file, so that they are found again after a move. */
  flows: { file: string; id: string }[];
  /** Where the job's relative paths started. */
  folder?: string;
  /** Its fingerprints are of flows as an earlier version read them. */
  isFromOlderVersion?: boolean;
  /** The ids of jobs that resemble its lost one, and were told to start afresh. */
  declinedBy?: string[];
  after: string[];
  savedAt: number;
  /** The ids of the runs that have had it, the oldest first. */
  runs: string[];
  attempts: number;
}

/** A copy of plain data in which each value, the innermost first, is replaced by what `change` makes of it. */
export const mapValues = <Data>(data: Data, change: (value: unknown) => unknown): Data =>
  JSON.parse(JSON.stringify(data), (_, value) => change(value));

export const hasKeys = <Key extends string>(value: unknown, ...keys: Key[]): value is Record<Key, unknown> =>
  typeof value === "object" && value !== null && keys.every((key) => key in value);

function toVersion2(checkpoint: Checkpoint): Checkpoint {
  const job = mapValues(checkpoint.job, (value) =>
    hasKeys(value, "strand", "rowSets") ? { ...value, root: value.strand, strand: undefined } : value,
  );
  const flows = [...new Set(job.done.map(({ file }) => file))].map((file) => ({ file, id: firstFlowId(file) }));
  return { ...checkpoint, job, flows, inputFiles: [], isFromOlderVersion: true };
}

export const checkpointFormat = new StoredFormat<Checkpoint>([toVersion2]);
