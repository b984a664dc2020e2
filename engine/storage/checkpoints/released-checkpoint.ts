import type { Flow } from "../../../shared/flow.ts";
import { skippedEntries } from "../../runtime/jobs/checkpoints/saved-job.ts";
import { Environment } from "../../sdk/environment/environment.ts";
import { ReadFiles, stampOf } from "../../sdk/environment/read-files.ts";
import { runStore } from "../history/store.ts";
import type { Checkpoint } from "./checkpoint.ts";
import type { InputFiles } from "./input-files.ts";
import { look } from "./input-files.ts";
import { mayLoad, namedReads } from "./skipped-entries.ts";

// Version 0.1 noted neither the files that a job read nor its commits. Their times and the history stand in.

export const isFromRelease = ({ runValues }: Checkpoint) => runValues === undefined;

/** The files that the skipped entries name count as read if they are older than the checkpoint. */
export async function withFilesRead(checkpoint: Checkpoint, flow: Flow, { data }: Environment): Promise<Checkpoint> {
  const { job, inputs, savedAt } = checkpoint;
  const environment = new Environment({ ...data, variables: new Map(data.variables) });
  const given = Object.entries(inputs.variables ?? {}).map(([name, value]) => ({ name, value }));
  for (const { name, value } of [...given, ...job.variables]) if (value !== undefined) environment.set(name, value);
  const skipped = skippedEntries(job, data.file);
  const readFiles = new ReadFiles();
  const inputFiles: InputFiles[] = [];
  for (const entry of flow.steps.filter(({ name }) => skipped.includes(name))) {
    for (const read of await namedReads(flow, entry, environment)) {
      const found: InputFiles["found"] = [];
      for (const { path, size, modified } of await look(read, environment)) {
        const wasRead = modified <= savedAt;
        if (wasRead) readFiles.noteFile({ path, stamp: stampOf({ size, modified }), gaveRows: true });
        if (wasRead || path === read.path) found.push({ path, size: wasRead ? size : -1, modified });
      }
      readFiles.notePattern(read);
      inputFiles.push({ file: data.file, entry: entry.name, read, found });
    }
  }
  return { ...checkpoint, inputFiles, readFiles: readFiles.saved };
}

/** Objections for the entries after the checkpoint that may have committed, and would run again. */
export async function possibleRepeats({ job, runs }: Checkpoint, flow: Flow, file: string): Promise<string[]> {
  const skipped = skippedEntries(job, file);
  const run = await runStore.readIfKept(runs.at(-1)!);
  const children = run ? await runStore.children(run.id) : [];
  // The record of a killed run may not show its last entry.
  const hasEnded = run?.state === "failure" || run?.state === "stopped";
  function mayHaveCommitted(entry: string): boolean {
    const own = children.filter((child) => child.entry === entry);
    if (own.length > 0 && hasEnded) return own.some(({ committed }) => committed);
    return !hasEnded || Boolean(run.visits?.some((visit) => visit.entry === entry));
  }
  return flow.steps
    .filter((entry) => mayLoad(entry) && !skipped.includes(entry.name) && mayHaveCommitted(entry.name))
    .map(({ name }) => `"${name}" may have committed what it would now do again`);
}
