/** Something that a commit makes lasting. */
export interface Change {
  /** As in `rows of table orders in "db"`. */
  what: string;
  /** With `adds`, making it twice gives another result than making it once. With any other, it does not. */
  effect?: "adds" | "empties" | "removes";
  /** The table or file, where that is known. */
  target?: string;
  /** The connections, in small letters, whose tables its rows may come from. */
  fromConnections?: string[];
}

/** How a commit is recorded in its own transaction, so that a later run does not make it twice. */
export interface Cover {
  /** It is part of a resumable load that has not finished. */
  resumes?: boolean;
  /** What a job's next run asks its target for. */
  receipt?: string;
}

/** A version of a file, and the step that read rows from it. */
export interface LoadedFile {
  step: string;
  path: string;
  stamp: string;
  /** Of its content, unless it had changed or gone by the commit. */
  hash?: string;
  /** The commit came before the end of its transformation, so it may hold only some of the file's rows. */
  isPartial?: boolean;
}

export interface Commit extends Change, Cover {
  /** Tells it from others that are under way. */
  id: string;
  /** It stays `attempted` if no answer comes. */
  state: "attempted" | "committed" | "undone";
  /** The entries that it was made under, outermost first, each followed by the number of its run. */
  place: string[];
  /** When it was attempted. */
  at: number;
  /** With an attempt, the files that its transformation has read so far. */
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

type Placed = Pick<Commit, "place" | "at">;

export const isFinished = ({ place, at }: Placed, finished: Finished) =>
  place.some((_, index) => finished[placeKey(...place.slice(0, index + 1))] >= at);

/** The commits that running again would make twice. Rows are no risk where the same work first empties their table. */
export function wouldRepeat<Noted extends Commit>(commits: Noted[], finished: Finished = {}): Noted[] {
  const again = commits.filter((commit) => !isFinished(commit, finished));
  const emptiedAt = new Map<string | undefined, number>();
  for (const { effect, target, at } of again)
    if (effect === "empties" && target) emptiedAt.set(target, Math.min(at, emptiedAt.get(target) ?? at));
  return again.filter(({ effect, target, at }) => effect === "adds" && (emptiedAt.get(target) ?? Infinity) > at);
}

/** Whether the target itself keeps the same run, made again, from repeating it. */
export const isCovered = ({ resumes, receipt }: Cover) => Boolean(resumes) || receipt !== undefined;

/** Of those that would be repeated, the ones that nothing keeps from it. */
export const wouldDouble = <Noted extends Commit>(commits: Noted[], finished?: Finished) =>
  wouldRepeat(commits, finished).filter((commit) => !isCovered(commit));

/** The commits under a run or an entry, however deeply nested. Each is noted here, and above, before it is attempted. */
export class Commits {
  /** What it adds to the place of a commit, for those above. */
  name: string | undefined;
  /** The user has said that the work here is safe to repeat. */
  isRepeatable = false;
  /** Of a transformation that a job runs. */
  loadedFiles: (() => LoadedFile[]) | undefined;
  /** Of such a transformation, once all its rows are written. */
  isEnding = false;
  /** Of a transformation: those that its sources read. */
  fromConnections: string[] = [];
  /** Goes with the commits from here on. */
  cover: Cover = {};
  /** In a job that no other runs: by `path`, the receipts of loads that no checkpoint covers. */
  readonly receipts = new Map<string, string>();
  /** Likewise: by target, the `path` that last emptied a table or deleted rows from it. */
  readonly removedFrom = new Map<string, string>();
  /** Each is awaited. What one throws before an attempt prevents it. */
  readonly listeners: ((commit: Commit) => void | Promise<void>)[] = [];
  /** Is awaited when the listeners have noted an attempt, and before any other lasting effect. What it throws prevents that. */
  gate: (() => void | Promise<void>) | undefined;
  readonly #above: Commits | undefined;
  readonly #attempted = new Map<string, Commit>();
  readonly #kept = new Map<string, Commit>();
  /** In a root that has a gate: by place, the latest effect that no checkpoint covers. */
  readonly #effects = new Map<string, Placed>();
  #hasHadEffect = false;
  #isGateDue = false;

  constructor(above?: Commits, name?: string) {
    this.#above = above;
    this.name = name;
  }

  get root(): Commits {
    return this.#above?.root ?? this;
  }

  /** The place of its commits as the root sees it, by `placeKey`. */
  get path(): string {
    return (this.#above?.path ?? "") + (this.name === undefined ? "" : placeKey(this.name));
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

  /** It has committed something, may have, or has had another lasting effect. */
  get hasActed(): boolean {
    return this.#hasHadEffect || this.hasKept || this.#attempted.size > 0;
  }

  async note(given: Commit): Promise<void> {
    let commit = this.isRepeatable && given.effect === "adds" ? { ...given, effect: undefined } : given;
    commit = { ...commit, ...this.cover };
    if (this.fromConnections.length > 0) commit.fromConnections = this.fromConnections;
    if (this.loadedFiles && commit.state === "attempted") {
      const own = this.loadedFiles().map((file) => (this.isEnding ? file : { ...file, isPartial: true }));
      commit = { ...commit, files: [...(commit.files ?? []), ...own] };
    }
    const { id, state, place, what, effect, target, receipt } = commit;
    if (receipt !== undefined && !this.#above) this.receipts.set(placeKey(...place), receipt);
    if (target && effect && effect !== "adds" && state === "committed" && !this.#above)
      this.removedFrom.set(target, placeKey(...place));
    if (state === "attempted") this.#attempted.set(id, commit);
    else this.#attempted.delete(id);
    if (state === "committed" && (effect === "adds" || this.#kept.size < MOST_KEPT))
      this.#kept.set(placeKey(...place, what, effect ?? ""), commit);
    for (const listener of this.listeners) await listener(commit);
    if (state === "attempted") await this.gate?.();
    await this.#above?.note(this.name === undefined ? commit : { ...commit, place: [this.name, ...place] });
  }

  /** Call it before what cannot be undone but is no commit of rows, such as a program or a message. */
  async beforeEffect(place: string[] = []): Promise<void> {
    this.#hasHadEffect = true;
    if (!this.#above && this.gate) this.#effects.set(placeKey(...place), { place, at: preciseTime() });
    await this.gate?.();
    await this.#above?.beforeEffect(this.name === undefined ? place : [this.name, ...place]);
  }

  /** Whether going on from the last checkpoint, or from the start, would have such an effect again. */
  get wouldRepeatEffects(): boolean {
    return this.#effects.size > 0;
  }

  /** A checkpoint has been saved that covers these places. */
  noteFinished(finished: Finished = {}): void {
    if (!this.wouldRepeatEffects) return;
    for (const [key, effect] of this.#effects) if (isFinished(effect, finished)) this.#effects.delete(key);
    this.#isGateDue = !this.wouldRepeatEffects;
  }

  /** Passes the gate if a checkpoint has just covered all effects, so that whoever keeps it learns of that. */
  async tellOfCoveredEffects(): Promise<void> {
    if (!this.#isGateDue) return;
    this.#isGateDue = false;
    await this.gate?.();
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
