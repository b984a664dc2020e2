import type { ChildFlow, ChildResult } from "../../sdk/entry.ts";
import type { Finished } from "../../sdk/environment/commits.ts";
import { describeChanges, finishedWithin, placeKey, wouldDouble } from "../../sdk/environment/commits.ts";
import type { Environment } from "../../sdk/environment/environment.ts";
import type { SavedJob } from "./checkpoints/saved-job.ts";
import type { Visit } from "./walk.ts";

const ADVICE = 'If that is safe to repeat, turn on "Also after a commit" under Retry (retry.afterCommit)';

/** What the attempts of one visit to an entry have done so far, so that a later one does not do it again. */
export class EntryWork {
  readonly #visit: Visit;
  readonly #environment: Environment;
  /** By result row. */
  readonly #succeeded = new Map<number, ChildResult>();
  readonly #begun = new Set<number>();

  constructor(visit: Visit, environment: Environment) {
    this.#visit = visit;
    this.#environment = environment;
  }

  /** The run for a result row that has succeeded in an earlier attempt is not made again. */
  async runOnce({ index }: ChildFlow, run: () => Promise<ChildResult>): Promise<ChildResult> {
    this.#begun.add(index ?? 0);
    if (index === undefined) return run();
    const result = this.#succeeded.get(index) ?? (await run());
    this.#succeeded.set(index, result);
    return result;
  }

  /** Another attempt skips the rows that have succeeded, and has nested jobs go on from their checkpoints. */
  objectionToRetry(): string | undefined {
    const finished: Finished = {};
    for (const index of this.#begun) {
      if (this.#succeeded.has(index)) finished[placeKey(index)] = Infinity;
      const saved = this.#visit.inner(index) as SavedJob | undefined;
      Object.assign(finished, finishedWithin(placeKey(index), saved?.finished));
    }
    return this.#objection(finished);
  }

  /** A hop that leads back to the entry starts it from its beginning. */
  objectionToNewVisit(): string | undefined {
    return this.#objection({});
  }

  #objection(finished: Finished): string | undefined {
    const { run, commits } = this.#environment;
    const repeated = wouldDouble(commits.all, finished);
    const unknown = run?.unknownCommit ?? describeChanges(repeated.filter(({ state }) => state === "attempted"));
    if (unknown) return `it is unknown whether this was committed: ${unknown}`;
    const kept = describeChanges(repeated);
    return kept && `it has committed what it would then do twice: ${kept}. ${ADVICE}`;
  }
}
