import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { basename, extname, join } from "node:path";
import { isActive } from "../../../shared/run-record.ts";
import { messageOf } from "../../base/errors.ts";
import { stateFolder } from "../../base/shared-state.ts";
import type { Commit, LoadedFile } from "../../sdk/environment/commits.ts";
import type { SavedReadFiles } from "../../sdk/environment/read-files.ts";
import { replaceFile, unlessMissing } from "../formats/stored-files.ts";
import { runStore } from "../history/store.ts";

const journalsFolder = () => join(stateFolder(), "commits");

export interface NotedCommit extends Commit {
  environment?: string;
  /** An earlier attempt made it, and a later one has gone on since. */
  isCarried?: boolean;
  /** The user has let a run with other values go on in spite of it. */
  isAccepted?: boolean;
}

type Line = NotedCommit | { read: SavedReadFiles } | { ended: string };

/** What a run that did not finish has left. */
export interface Journal {
  file: string;
  /** The name of its checkpoint's store. */
  checkpoint: string;
  commits: NotedCommit[];
  reads: SavedReadFiles[];
  /** The job's own entries that may load something, and have succeeded. */
  ended: string[];
}

const journalNames = () => (existsSync(journalsFolder()) ? readdirSync(journalsFolder()) : []);

const journalsOf = (checkpoint: string) =>
  journalNames()
    .filter((name) => name.startsWith(`${checkpoint}.`))
    .map((name) => join(journalsFolder(), name));

const runOf = (name: string) => extname(name).slice(1);

const textOf = (file: string) => unlessMissing(() => readFileSync(file, "utf8")) ?? "";

/** A last line that was cut short is of a commit that was never attempted, or leaves it in doubt. */
function readJournal(name: string): Journal {
  const file = join(journalsFolder(), name);
  const commits = new Map<string, NotedCommit>();
  const reads: SavedReadFiles[] = [];
  const ended: string[] = [];
  for (const text of textOf(file).split("\n").slice(0, -1)) {
    const line = JSON.parse(text) as Line;
    if ("read" in line) reads.push(line.read);
    else if ("ended" in line) ended.push(line.ended);
    else commits.set(line.id, { ...commits.get(line.id), ...line });
  }
  const checkpoint = basename(name, extname(name));
  return { file, checkpoint, reads, ended, commits: [...commits.values()].filter(({ state }) => state !== "undone") };
}

/** Those of a job, with any values, the oldest first. A run that is still going answers for its own commits. */
export async function earlierJournals(flowId: string): Promise<Journal[]> {
  const names = journalNames().filter((name) => name.endsWith(`-${flowId}`));
  const journals: Journal[] = [];
  for (const name of names.toSorted((one, other) => runOf(one).localeCompare(runOf(other)))) {
    const run = await runStore.readIfKept(runOf(name));
    if (!run || !isActive(run)) journals.push(readJournal(name));
  }
  return journals;
}

/** These commits no longer hold up runs with other values. */
export function acceptCommits(journals: Journal[], isChosen: (commit: NotedCommit) => boolean): void {
  for (const { file, commits } of journals) {
    const lines = commits.filter(isChosen).map((commit) => `${JSON.stringify({ ...commit, isAccepted: true })}\n`);
    const text = lines.length > 0 ? textOf(file) : "";
    if (text) replaceFile(file, text.slice(0, text.lastIndexOf("\n") + 1) + lines.join(""), true);
  }
}

export function removeJournals(files: string[]): void {
  for (const file of files) rmSync(file, { force: true });
}

export const discardJournals = (checkpoint: string) => removeJournals(journalsOf(checkpoint));

/** The commits of one run of a job that bear on running it again, a line for each step that one takes. */
export class CommitJournal {
  readonly #file: string;
  /** What has been committed since the last entry ended. More of the same tells a later run nothing new. */
  readonly #known = new Set<string>();
  /** The attempts that have had no answer, with what each would make known. */
  readonly #open = new Map<string, string[]>();
  readonly #ended = new Set<string>();
  readonly #environment: string | undefined;
  #isUsed = false;

  constructor(checkpoint: string, run: string, environment: string | undefined) {
    this.#environment = environment;
    this.#file = join(journalsFolder(), `${checkpoint}.${run}`);
  }

  /** Returns once an attempt is on the disk. An answer that cannot be written only leaves its commit in doubt. */
  note(commit: Commit): void {
    const { id, state, place, what, effect, resumes, receipt } = commit;
    const key = JSON.stringify([place, what, effect, resumes, receipt]);
    if (state === "attempted") {
      const keyOf = (file: LoadedFile) => key + JSON.stringify(file);
      const files = commit.files?.filter((file) => !this.#known.has(keyOf(file))) ?? [];
      if (files.length === 0 && (!effect || this.#known.has(key))) return;
      this.#append({ ...commit, files, environment: this.#environment }, effect !== undefined);
      this.#open.set(id, [key, ...files.map(keyOf)]);
    } else if (this.#open.has(id)) {
      if (state === "committed") for (const known of this.#open.get(id)!) this.#known.add(known);
      this.#open.delete(id);
      this.#appendIfPossible(commit, false);
    }
  }

  noteRead(read: SavedReadFiles): void {
    if (read.files.length + read.patterns.length > 0) this.#appendIfPossible({ read }, false);
  }

  /** Keeps what the earlier attempts loaded, as the job is still unfinished. */
  carry(journals: Journal[]): void {
    for (const { commits, reads, ended } of journals) {
      for (const entry of ended) this.entryEnded(entry);
      for (const commit of commits) this.#appendIfPossible({ ...commit, isCarried: true }, false);
      for (const read of reads) this.noteRead(read);
    }
  }

  /** A loop may come to the same place again, and its commits are then new ones. `loader` is as in `ended`. */
  entryEnded(loader?: string): void {
    this.#known.clear();
    if (loader === undefined || this.#ended.has(loader)) return;
    this.#ended.add(loader);
    this.#appendIfPossible({ ended: loader }, false);
  }

  /** For a run that ends without knowing what became of these changes. */
  noteUnknown(what: string): void {
    const unknown: Commit = { id: crypto.randomUUID(), state: "attempted", what, effect: "adds", place: [], at: 0 };
    this.#appendIfPossible({ ...unknown, environment: this.#environment }, true);
  }

  remove(): void {
    if (this.#isUsed) removeJournals([this.#file]);
  }

  #append(line: Line, flush: boolean): void {
    try {
      if (!this.#isUsed) mkdirSync(journalsFolder(), { recursive: true, mode: 0o700 });
      this.#isUsed = true;
      appendFileSync(this.#file, `${JSON.stringify(line)}\n`, { flush });
    } catch (cause) {
      throw new Error(`Cannot note the job's commits in ${journalsFolder()}: ${messageOf(cause)}`, { cause });
    }
  }

  #appendIfPossible(line: Line, flush: boolean): void {
    try {
      this.#append(line, flush);
    } catch {
      // The attempt's own line stands.
    }
  }
}
