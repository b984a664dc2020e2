import { join } from "node:path";
import type { Flow, Settings } from "../../shared/flow.ts";
import { emptyFlow } from "../../shared/flow.ts";
import { batchFromJson, batchToJson } from "../data/json.ts";
import { Job } from "../runtime/jobs/job.ts";
import { Run } from "../app/runs/run-flow.ts";
import type { TestTable } from "./run.ts";
import { fieldsOf } from "./run.ts";
import type { Files } from "./scratch.ts";
import { scratch, writeFiles } from "./scratch.ts";
import { checkpointStorage } from "../storage/checkpoints/storage.ts";
import type { RunOptions } from "../runtime/transformations/flow-run.ts";

export interface EntryTestOptions extends RunOptions {
  /** By default a new one. */
  folder?: string;
  /** Of the job's file. Jobs that run at once need different ones, as one job is not started twice. */
  name?: string;
  files?: Files;
  /** The result rows and files before the entry. */
  input?: TestTable;
  resultFiles?: string[];
}

/** A job of Start and one entry called "Entry", with the SQLite connection `db`. */
export const jobAround = (type: string, settings: Settings): Flow => ({
  ...emptyFlow("job", "test"),
  connections: { db: { type: "sqlite", file: "db.sqlite" } },
  steps: [
    { name: "Start", type: "start", settings: {} },
    ...(type === "start" ? [] : [{ name: "Entry", type, settings }]),
  ],
  hops: ["start", "on-failure"].includes(type) ? [] : [{ from: "Start", to: "Entry" }],
});

/** Runs a job, and tells how its last entry ended and what that left. */
export async function runTestJob(
  flow: Flow,
  { folder = scratch(), name = "test", files = {}, input, resultFiles = [], ...options }: EntryTestOptions = {},
) {
  writeFiles(folder, files);
  let job: Job | undefined;
  const run = new Run(
    { flow, file: join(folder, `${name}.job.yaml`) },
    {
      ...options,
      create(created, given, own) {
        const fields = input ? fieldsOf(input) : [];
        const batches = input ? [batchFromJson(input.rows, fields)] : [];
        given.environment.previous = { fields, batches, files: resultFiles.map((file) => join(folder, file)) };
        return (job = new Job(created, given, { run: own, resume: options.resume, storage: checkpointStorage }));
      },
    },
  );
  const { result, record } = await run.finished;
  const rows = job?.last?.rows;
  return {
    folder,
    log: result.log,
    status: result.status,
    outcome: job?.visits.at(-1)?.state ?? "refused",
    error: record.error?.message,
    variable: (name: string) => run.environment?.lookUp(name)?.value,
    rows: rows?.batches.flatMap((batch) => batchToJson(batch, rows.fields)),
    resultFiles: job?.last?.files.map((file) => file.slice(folder.length + 1).replaceAll("\\", "/")),
  };
}

export const runEntry = (type: string, settings: Settings, options?: EntryTestOptions) =>
  runTestJob(jobAround(type, settings), options);
