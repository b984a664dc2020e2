import { basename, dirname, extname, join } from "node:path";
import { connectionOfTarget } from "../../connectors/databases/sessions/statement-changes.ts";
import { statFile } from "../../connectors/file-systems/file-systems.ts";
import { hashOfFile } from "../../connectors/files/file-hash.ts";
import type { Commit, LoadedFile } from "../../sdk/environment/commits.ts";
import { describeChanges, wouldRepeat } from "../../sdk/environment/commits.ts";
import type { ReadFiles, SavedReadFiles } from "../../sdk/environment/read-files.ts";
import { sizeIn, stampOf } from "../../sdk/environment/read-files.ts";
import type { EndedEntry } from "../../runtime/jobs/checkpoints/storage.ts";
import type { Journal, NotedCommit } from "./commit-journal.ts";

// What the files that unfinished runs have loaded mean for a later run.

/** A file that is copied in again has a new time. So one of the same size counts as the same, unless its content shows otherwise. */
function among(files: LoadedFile[]): (file: LoadedFile) => boolean {
  const keyOf = ({ path, stamp }: LoadedFile) => `${sizeIn(stamp)} ${path}`;
  const hashes = new Map<string, Set<string | undefined>>();
  for (const file of files) hashes.set(keyOf(file), (hashes.get(keyOf(file)) ?? new Set()).add(file.hash));
  return (file) => {
    const known = hashes.get(keyOf(file));
    return known !== undefined && (file.hash === undefined || known.has(undefined) || known.has(file.hash));
  };
}

/** Gives a commit's files the hashes of their content, where they are still as they were read. */
export async function withHashes(commit: Commit, known: ReadFiles): Promise<Commit> {
  if (commit.effect !== "adds" || !commit.files?.length) return commit;
  for (const { path, stamp } of commit.files) {
    if (known.hashOf(path, stamp)) continue;
    const now = await statFile(path).catch(() => undefined);
    const hash = now?.regular && stampOf(now) === stamp ? await hashOfFile(now) : undefined;
    if (hash) known.noteHash(path, stamp, hash);
  }
  return { ...commit, files: commit.files.map((file) => ({ ...file, hash: known.hashOf(file.path, file.stamp) })) };
}

/** So that a file which these runs loaded is cleared away even if it has been copied in again. */
export function recallHashes(journals: Journal[], known: ReadFiles): void {
  for (const { path, stamp, hash } of journals.flatMap(({ commits }) => commits).flatMap(({ files = [] }) => files))
    if (hash) known.noteHash(path, stamp, hash);
}

const nameFiles = (files: LoadedFile[]) => describeChanges(files.map(({ path }) => ({ what: basename(path) })));

export const describeLoads = (commits: Commit[]) =>
  describeChanges(
    commits.map(({ what, files = [] }) => ({ what: files.length > 0 ? `${what} (from ${nameFiles(files)})` : what })),
  );

/** The commits that bear on a run with other values. Another environment has other targets. */
export const commitsToHeed = (journals: Journal[], environment: string | undefined): NotedCommit[] =>
  journals
    .flatMap(({ commits }) => wouldRepeat(commits))
    .filter((commit) => !commit.isAccepted && !commit.resumes && commit.environment === environment);

/**
 * The earlier commits that this one would repeat, each with the files that they share. Where a step reads only new
 * files, the old ones of other steps are taken for reference data.
 */
export function repeatedLoads({ what, files = [] }: Commit, earlier: NotedCommit[]): NotedCommit[] {
  const isLoadedNow = among(files);
  const repeated = earlier
    .filter((commit) => commit.what === what)
    .map((commit) => ({ ...commit, files: commit.files?.filter(isLoadedNow) ?? [] }))
    .filter((commit) => commit.files.length > 0);
  const wasLoaded = among(repeated.flatMap((commit) => commit.files));
  const steps = new Set(files.filter(wasLoaded).map(({ step }) => step));
  return files.every(({ step }) => steps.has(step)) ? repeated : [];
}

/** The files of an entry that failed count as loaded only through its commits. */
export const readBy = ({ failed, files }: EndedEntry): SavedReadFiles => ({
  files: failed ? [] : [...files.stamps].map(([path, stamp]) => ({ path, stamp, gaveRows: true })),
  patterns: [...files.patterns.values()],
});

/**
 * So that a run from a later entry clears away only what the unfinished runs loaded. `skipped` are the entries before it
 * that may load something. If one of those never succeeded, a file may have got no further than a staging table.
 */
export function recallLoads(journals: Journal[], skipped: string[], known: ReadFiles): void {
  for (const { commits, reads, ended } of journals) {
    const isWhole = ({ files = [] }: Commit) => !files.some(({ isPartial }) => isPartial);
    const hasLoaded = (entry: string) =>
      ended.includes(entry) || commits.some((commit) => commit.place[0] === entry && isWhole(commit));
    const isThrough = skipped.every(hasLoaded);
    const read = new Map(reads.flatMap(({ files }) => files).map((file) => [file.path, file]));
    for (const file of isThrough ? read.values() : []) known.noteFile(file);
    for (const { path, stamp, isPartial } of (isThrough ? commits : wouldRepeat(commits)).flatMap(
      ({ files = [] }) => files,
    )) {
      if (!isPartial || read.get(path)?.stamp === stamp) known.noteFile({ path, stamp, gaveRows: true });
      // A killed entry has not told its wildcard.
      if (!read.has(path)) known.notePattern({ path: join(dirname(path), `*${extname(path)}`) });
    }
    for (const pattern of reads.flatMap(({ patterns }) => patterns)) known.notePattern(pattern);
  }
}

/** The files that a run has put into tables which it replaces or updates, so that they can be followed from there. */
export class StagedFiles {
  /** By table, and then by step and path. */
  readonly #files = new Map<string, Map<string, LoadedFile>>();

  /** Gives the commit with the files that its rows may come from, if it read none itself. */
  add(commit: Commit): Commit {
    const { target, effect, fromConnections = [] } = commit;
    // Only an attempt has files, though the journal gives it with its answer.
    if (commit.files === undefined && commit.state !== "attempted") return commit;
    const staged = [...this.#files].filter(([table]) => fromConnections.includes(connectionOfTarget(table)));
    const files = commit.files?.length ? commit.files : staged.flatMap(([, each]) => [...each.values()]);
    if (target && (effect !== "adds" || this.#files.has(target))) {
      const known = this.#files.get(target) ?? new Map<string, LoadedFile>();
      for (const { step, path, stamp } of files) known.set(`${step}\n${path}`, { step, path, stamp });
      if (effect !== "removes") this.#files.set(target, known);
    }
    return effect === "adds" ? { ...commit, files } : commit;
  }
}
