import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { isActive } from "../../../shared/run-record.ts";
import { messageOf } from "../../base/errors.ts";
import { homeFolder } from "../../base/home.ts";
import type { Commit } from "../../sdk/environment/commits.ts";
import { unlessMissing } from "../formats/stored-files.ts";
import { runStore } from "../history/store.ts";

const journalsFolder = () => join(homeFolder(), "commits");

/** What the runs that have ended left in their journals. */
export interface EarlierCommits {
  files: string[];
  commits: Commit[];
}

function journalsOf(checkpoint: string): string[] {
  const names = existsSync(journalsFolder()) ? readdirSync(journalsFolder()) : [];
  return names.filter((name) => name.startsWith(`${checkpoint}.`)).map((name) => join(journalsFolder(), name));
}

/** A last line that was cut short is of a commit that was never attempted, or leaves it in doubt. */
function commitsIn(file: string): Commit[] {
  const lines = (unlessMissing(() => readFileSync(file, "utf8")) ?? "").split("\n").slice(0, -1);
  const latest = new Map(lines.map((line) => JSON.parse(line) as Commit).map((commit) => [commit.id, commit]));
  return [...latest.values()].filter(({ state }) => state !== "undone");
}

/** `checkpoints` are the names of their stores. A run that is still going answers for its own commits. */
export async function earlierCommits(checkpoints: string[]): Promise<EarlierCommits> {
  const files: string[] = [];
  for (const checkpoint of checkpoints) {
    for (const file of journalsOf(checkpoint)) {
      const run = await runStore.readIfKept(basename(file).slice(checkpoint.length + 1));
      if (!run || !isActive(run)) files.push(file);
    }
  }
  return { files, commits: files.flatMap(commitsIn) };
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
  readonly #open = new Set<string>();
  #isUsed = false;

  constructor(checkpoint: string, run: string) {
    this.#file = join(journalsFolder(), `${checkpoint}.${run}`);
  }

  /** Returns once an attempt is on the disk. An answer that cannot be written only leaves its commit in doubt. */
  note(commit: Commit): void {
    const { id, state, place, what, effect } = commit;
    const key = JSON.stringify([place, what, effect]);
    if (state === "attempted") {
      if (!effect || this.#known.has(key)) return;
      this.#append(commit, true);
      this.#open.add(id);
    } else if (this.#open.delete(id)) {
      if (state === "committed") this.#known.add(key);
      this.#appendIfPossible(commit, false);
    }
  }

  /** A loop may come to the same place again, and its commits are then new ones. */
  entryEnded(): void {
    this.#known.clear();
  }

  /** For a run that ends without knowing what became of these changes. */
  noteUnknown(what: string): void {
    this.#appendIfPossible({ id: "unknown", state: "attempted", what, effect: "adds", place: [], at: 0 }, true);
  }

  remove(): void {
    if (this.#isUsed) removeJournals([this.#file]);
  }

  #append(commit: Commit, flush: boolean): void {
    try {
      if (!this.#isUsed) mkdirSync(journalsFolder(), { recursive: true, mode: 0o700 });
      this.#isUsed = true;
      appendFileSync(this.#file, `${JSON.stringify(commit)}\n`, { flush });
    } catch (cause) {
      throw new Error(`Cannot note the job's commits in ${journalsFolder()}: ${messageOf(cause)}`, { cause });
    }
  }

  #appendIfPossible(commit: Commit, flush: boolean): void {
    try {
      this.#append(commit, flush);
    } catch {
      // The attempt's own line stands.
    }
  }
}
