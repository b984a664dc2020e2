/** Something that a commit makes lasting. */
export interface Change {
  /** As in `rows of table orders in "db"`. */
  what: string;
  /** With `adds`, making it twice gives another result than making it once. Without any, it does not. */
  effect?: "adds" | "empties";
  /** The table or file, where that is known. */
  target?: string;
}

/** A version of a file, and the step that read rows from it. */
export interface LoadedFile {
  step: string;
  path: string;
  stamp: string;
}

export interface Commit extends Change {
  /** Tells it from others that are under way. */
  id: string;
  /** It stays `attempted` if no answer comes. */
  state: "attempted" | "committed" | "undone";
  /** The entries that it was made under, outermost first, each followed by the number of its run. */
  place: string[];
  /** When it was attempted. */
  at: number;
  /** With an attempt that adds, the files that its transformation has read so far. */
  files?: LoadedFile[];
}

/** For each place that will not run again, when it ended. */
export type Finished = Record<string, number>;

const MOST_NAMED = 5;
/** A loop may write new files for days. */
const MOST_KEPT = 100_000;

export const preciseTime = () => performance.timeOrigin + performance.now();

export const placeKey = (...place: (string | number)[]) => place.map((part) => `${part}\n`).join("");

/** The same places, as seen from the entry or run that they are inside. */
export const finishedWithin = (prefix: string, finished: Finished = {}): Finished =>
  Object.fromEntries(Object.entries(finished).map(([place, at]) => [prefix + place, at]));

export function describeChanges(changes: Change[]): string | undefined {
  const names = [...new Set(changes.map(({ what }) => what))];
  const more = names.length - MOST_NAMED;
  return names.slice(0, MOST_NAMED).join("; ") + (more > 0 ? ` and ${more} more` : "") || undefined;
}

/** The commits that running again would make twice. Rows are no risk where the same work first empties their table. */
export function wouldRepeat(commits: Commit[], finished: Finished = {}): Commit[] {
  const isFinished = ({ place, at }: Commit) =>
    place.some((_, index) => finished[placeKey(...place.slice(0, index + 1))] >= at);
  const again = commits.filter((commit) => !isFinished(commit));
  const emptiedAt = new Map<string | undefined, number>();
  for (const { effect, target, at } of again)
    if (effect === "empties" && target) emptiedAt.set(target, Math.min(at, emptiedAt.get(target) ?? at));
  return again.filter(({ effect, target, at }) => effect === "adds" && (emptiedAt.get(target) ?? Infinity) > at);
}

/** The commits under a run or an entry, however deeply nested. Each is noted here, and above, before it is attempted. */
export class Commits {
  /** What it adds to the place of a commit, for those above. */
  name: string | undefined;
  /** The user has said that the work here is safe to repeat. */
  isRepeatable = false;
  /** Of a transformation that a job runs. */
  loadedFiles: (() => LoadedFile[]) | undefined;
  /** Each is awaited. What one throws before an attempt prevents it. */
  readonly listeners: ((commit: Commit) => void | Promise<void>)[] = [];
  readonly #above: Commits | undefined;
  readonly #attempted = new Map<string, Commit>();
  readonly #kept = new Map<string, Commit>();

  constructor(above?: Commits, name?: string) {
    this.#above = above;
    this.name = name;
  }

  get kept(): Commit[] {
    return [...this.#kept.values()];
  }

  get hasKept(): boolean {
    return this.#kept.size > 0;
  }

  /** Those that have had no answer. */
  get inDoubt(): Commit[] {
    return [...this.#attempted.values()];
  }

  get all(): Commit[] {
    return [...this.kept, ...this.inDoubt];
  }

  async note(given: Commit): Promise<void> {
    let commit = this.isRepeatable && given.effect === "adds" ? { ...given, effect: undefined } : given;
    if (this.loadedFiles && commit.effect === "adds" && commit.state === "attempted")
      commit = { ...commit, files: [...(commit.files ?? []), ...this.loadedFiles()] };
    const { id, state, place, what, effect } = commit;
    if (state === "attempted") this.#attempted.set(id, commit);
    else this.#attempted.delete(id);
    if (state === "committed" && (effect === "adds" || this.#kept.size < MOST_KEPT))
      this.#kept.set(placeKey(...place, what, effect ?? ""), commit);
    for (const listener of this.listeners) await listener(commit);
    await this.#above?.note(this.name === undefined ? commit : { ...commit, place: [this.name, ...place] });
  }

  /** Runs what commits these changes. `isInDoubt` tells whether they may have been made in spite of an error. */
  async attempt<Result>(
    changes: Change[],
    work: () => Result | Promise<Result>,
    isInDoubt: (error: unknown) => boolean = () => false,
  ): Promise<Result> {
    const at = preciseTime();
    const commits = changes.map((change) => ({ ...change, id: crypto.randomUUID(), place: [], at }));
    const noteAll = async (state: Commit["state"]) => {
      for (const commit of commits) await this.note({ ...commit, state });
    };
    let result: Result;
    let hasBegun = false;
    try {
      await noteAll("attempted");
      hasBegun = true;
      result = await work();
    } catch (error) {
      if (!hasBegun || !isInDoubt(error)) await noteAll("undone");
      throw error;
    }
    await noteAll("committed");
    return result;
  }
}
