import { basename, dirname, extname, join } from "node:path";
import type { Commit, LoadedFile } from "../../sdk/environment/commits.ts";
import { describeChanges, wouldRepeat } from "../../sdk/environment/commits.ts";
import type { ReadFiles, SavedReadFiles } from "../../sdk/environment/read-files.ts";
import type { EndedEntry } from "../../runtime/jobs/checkpoints/storage.ts";
import type { Journal, NotedCommit } from "./commit-journal.ts";

// What the files that unfinished runs have loaded mean for a later run.

const versionOf = ({ path, stamp }: LoadedFile) => `${stamp} ${path}`;

const nameFiles = (files: LoadedFile[]) => describeChanges(files.map(({ path }) => ({ what: basename(path) })));

export const describeLoads = (commits: Commit[]) =>
  describeChanges(
    commits.map(({ what, files = [] }) => ({ what: files.length > 0 ? `${what} (from ${nameFiles(files)})` : what })),
  );

/** The commits that bear on a run with other values. Another environment has other targets. */
export const commitsToHeed = (journals: Journal[], environment: string | undefined): NotedCommit[] =>
  journals
    .flatMap(({ commits }) => wouldRepeat(commits) as NotedCommit[])
    .filter((commit) => !commit.isAccepted && commit.environment === environment);

/**
 * The earlier commits that this one would repeat, each with the files that they share. Where a step reads only new
 * files, the old ones of other steps are taken for reference data.
 */
export function repeatedLoads({ what, files = [] }: Commit, earlier: NotedCommit[]): NotedCommit[] {
  const versions = new Set(files.map(versionOf));
  const repeated = earlier
    .filter((commit) => commit.what === what)
    .map((commit) => ({ ...commit, files: commit.files?.filter((file) => versions.has(versionOf(file))) ?? [] }))
    .filter((commit) => commit.files.length > 0);
  const loaded = new Set(repeated.flatMap((commit) => commit.files.map(versionOf)));
  const steps = new Set(files.filter((file) => loaded.has(versionOf(file))).map(({ step }) => step));
  return files.every(({ step }) => steps.has(step)) ? repeated : [];
}

/** The files of an entry that failed count as loaded only through its commits. */
export const readBy = ({ failed, files }: EndedEntry): SavedReadFiles => ({
  files: failed ? [] : [...files.stamps].map(([path, stamp]) => ({ path, stamp, gaveRows: true })),
  patterns: [...files.patterns.values()],
});

/** So that a run from a later entry clears away only what the unfinished runs loaded. */
export function recallLoads(journals: Journal[], known: ReadFiles): void {
  for (const { commits, reads } of journals) {
    for (const { path, stamp } of commits.flatMap(({ files = [] }) => files)) {
      known.noteFile({ path, stamp, gaveRows: true });
      // A killed entry has not told its wildcard.
      if (!reads.some(({ files }) => files.some((file) => file.path === path)))
        known.notePattern({ path: join(dirname(path), `*${extname(path)}`) });
    }
    for (const read of reads) known.restore(read);
  }
}
