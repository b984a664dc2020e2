import type { Flow } from "../../../shared/flow.ts";
import { reachable } from "../../../shared/graph.ts";
import { messageOf } from "../../base/errors.ts";
import type { Logger } from "../../base/logger.ts";
import { millisecondsIn } from "../../base/system/wait.ts";
import type { EndedEntry } from "../../runtime/jobs/checkpoints/storage.ts";
import type { Commit, Finished } from "../../sdk/environment/commits.ts";
import { describeChanges, isFinished, placeKey, wouldDouble, wouldRepeat } from "../../sdk/environment/commits.ts";
import type { Environment } from "../../sdk/environment/environment.ts";
import type { Journal, NotedCommit } from "./commit-journal.ts";
import { acceptCommits, CommitJournal, earlierJournals, removeJournals } from "./commit-journal.ts";
import {
  commitsToHeed,
  describeLoads,
  readBy,
  recallHashes,
  recallLoads,
  repeatedLoads,
  StagedFiles,
  withHashes,
} from "./earlier-loads.ts";
import { mayLoad, namedReads } from "./skipped-entries.ts";

/** What the guard needs of the job and its checkpoint. */
export interface GuardedJob {
  flow: Flow;
  environment: Environment;
  /** The project's environment. Another has other targets. */
  environmentName: string | undefined;
  flowId(): string;
  /** The names of the checkpoints that count as this run's. The first is its own. */
  checkpoints(): string[];
  settings(): { committed: "refuse" | "repeat"; hours: number };
  /** It has saved a checkpoint, or means to. */
  hasCheckpoints(): boolean;
}

/** How a run starts. */
interface Beginning {
  /** Set if it goes on from a checkpoint: what that covers. */
  finished?: Finished;
  /** It drops a checkpoint, or the user has said to start from the beginning. */
  isAfresh: boolean;
  /** The user has said to run it whatever it repeats. */
  isAsked: boolean;
}

const isInDoubt = (commit: Commit) => commit.state === "attempted";

/** What a new run keeps of a journal: these commits, and with them what is known of their files. */
function stillOpen(journal: Journal, kept: NotedCommit[]): Journal {
  const commits = journal.commits.filter((commit) => kept.includes(commit));
  const paths = new Set(commits.flatMap(({ files = [] }) => files.map(({ path }) => path)));
  const files = journal.reads.flatMap((read) => read.files).filter(({ path }) => paths.has(path));
  return { ...journal, commits, reads: [{ files, patterns: [] }], ended: [] };
}

/** In words, what a run would do a second time. */
function describeRepeats(commits: Commit[]): string[] {
  const inDoubt = commits.filter(isInDoubt);
  // A run that ended by itself has named these best.
  const unknown = describeChanges(inDoubt.filter(({ place }) => place.length === 0)) ?? describeChanges(inDoubt);
  const kept = describeChanges(
    commits
      .filter(({ state }) => state === "committed")
      .map(({ place, what }) => ({ what: `${what} (entry "${place[0]}")` })),
  );
  return [
    ...(unknown ? [`it is unknown whether this was committed: ${unknown}`] : []),
    ...(kept ? [`this was committed, and would be done again: ${kept}`] : []),
  ];
}

/** Keeps a run of a job from committing again what an unfinished one has, and notes its commits for the next. */
export class CommitGuard {
  readonly #job: GuardedJob;
  readonly #staged = new StagedFiles();
  #journal: CommitJournal | undefined;

  constructor(job: GuardedJob) {
    this.#job = job;
  }

  /** What unfinished runs have left: those with this run's values, with their commits, and the others. */
  async #earlier() {
    const all = await earlierJournals(this.#job.flowId());
    const names = this.#job.checkpoints();
    const own = all.filter(({ checkpoint }) => names.includes(checkpoint));
    const commits = own.flatMap((journal) => journal.commits);
    return { all, own, commits, others: all.filter((journal) => !own.includes(journal)) };
  }

  /** Of these commits, those that would run again and whose target can tell the load so. */
  #withReceipts(commits: NotedCommit[], finished?: Finished): NotedCommit[] {
    const { committed, hours } = this.#job.settings();
    const oldest = hours > 0 ? Date.now() - hours * millisecondsIn.hours : 0;
    const removals = commits.filter(({ effect }) => effect === "removes" || effect === "empties");
    // A removal before the load counts if it will run again. One after it, as by a failure handler, may have taken its rows.
    const undoes = (removal: Commit, { at }: Commit) =>
      removal.at < at
        ? removal.effect === "removes" && !isFinished(removal, finished ?? {})
        : removal.receipt === undefined;
    const isUndone = (commit: Commit) => removals.some((each) => each.target === commit.target && undoes(each, commit));
    const hasEntry = ({ place }: Commit) => this.#job.flow.steps.some(({ name }) => name === place[0]);
    const isSound = (commit: Commit) =>
      commit.resumes || (committed === "refuse" && commit.at >= oldest && !isUndone(commit));
    return wouldRepeat(commits, finished).filter(
      (each) => each.receipt !== undefined && hasEntry(each) && isSound(each),
    );
  }

  /** The commits of the last attempt that nothing but the user's word would keep from being made twice. */
  #repeated(commits: NotedCommit[], finished?: Finished): NotedCommit[] {
    const safe = new Set(this.#withReceipts(commits, finished));
    // A receipt that is carried over may have lapsed since.
    const latest = commits.filter(({ isCarried, receipt }) => !isCarried || receipt !== undefined);
    return wouldRepeat(latest, finished).filter((commit) => !commit.resumes && !safe.has(commit));
  }

  /**
   * Objections for what earlier runs have committed, or may have, and no checkpoint covers. Each run of a job with no
   * checkpoints is a new one, so there only a commit in doubt is an objection before it starts.
   */
  async objections(finished?: Finished): Promise<string[]> {
    const { commits, others } = await this.#earlier();
    const inDoubt = commitsToHeed(others, this.#job.environmentName).filter(
      (each) => isInDoubt(each) && !each.isCarried,
    );
    const elsewhere = describeRepeats(inDoubt).map((doubt) => `${doubt} (by a run with other values)`);
    const refuses =
      (finished !== undefined || this.#job.hasCheckpoints()) && this.#job.settings().committed === "refuse";
    const repeated = this.#repeated(commits, finished).filter((commit) => refuses || isInDoubt(commit));
    return [...describeRepeats(repeated), ...elsewhere];
  }

  /** Milliseconds since 1970, or 0 if there was none. */
  async lastCommitAt(): Promise<number> {
    return Math.round((await this.#earlier()).commits.reduce((latest, { at }) => Math.max(latest, at), 0));
  }

  /** The end of advice to start afresh. */
  async whatStartRepeats(): Promise<string> {
    const { own } = await this.#earlier();
    const repeated = describeLoads(own.flatMap(({ commits }) => wouldRepeat(commits)));
    return repeated ? `. --from-start would do again what was, or may have been, committed: ${repeated}` : "";
  }

  /** `decide` settles how the run starts, or throws. */
  async begin(run: string, log: Logger, decide: () => Promise<Beginning>): Promise<void> {
    const { environment, environmentName } = this.#job;
    const { own, others, commits } = await this.#earlier();
    const { finished, isAfresh, isAsked } = await decide();
    const receipts = isAfresh ? [] : this.#withReceipts(commits, finished);
    for (const { place, receipt } of receipts) environment.commits.receipts.set(placeKey(...place), receipt!);
    const isNewRun = !finished && !isAfresh && !isAsked && this.#job.settings().committed === "refuse";
    const loads = isNewRun ? wouldDouble(commits).filter(({ files }) => files?.length) : [];
    const unguarded = this.#repeated(commits, finished).filter((commit) => !loads.includes(commit));
    const repeated = isAfresh && isAsked ? undefined : describeChanges(unguarded);
    if (repeated) log.warn(`An earlier run did not finish, and this one does again what that committed: ${repeated}`);
    if (isAsked) acceptCommits(others, (commit) => isInDoubt(commit) && commit.environment === environmentName);

    const guards = [this.#ownLoadGuard(loads), this.#otherLoadGuard(others, isAsked, log)];
    this.#keepJournal(run, log, guards);
    if (finished) recallHashes(own, environment.readFiles);
    if (finished) for (const commit of commits) this.#staged.add(commit);
    this.#journal?.carry(finished ? own : own.map((journal) => stillOpen(journal, [...receipts, ...loads])));
    removeJournals(own.map(({ file }) => file));
  }

  /** In place of `begin`. Move, Delete and Zip are to leave the files that the entries before this one did not load. */
  async beginAt(entry: string, run: string, log: Logger): Promise<void> {
    const { flow, environment, environmentName } = this.#job;
    const { all, commits } = await this.#earlier();
    const before = reachable(
      flow.hops.filter(({ disabled }) => !disabled),
      entry,
      "upstream",
    );
    const skipped = flow.steps.filter((step) => before.has(step.name) && step.name !== entry && mayLoad(step));
    for (const step of skipped)
      for (const read of await namedReads(flow, step, environment)) environment.readFiles.notePattern(read);
    recallHashes(all, environment.readFiles);
    recallLoads(
      all,
      skipped.map(({ name }) => name),
      environment.readFiles,
    );
    acceptCommits(all, (commit) => isInDoubt(commit) && commit.environment === environmentName);
    for (const commit of commits) this.#staged.add(commit);
    this.#keepJournal(run, log, []);
  }

  /** Which files a run reads is known only once it has read them, so the guards look just before each commit. */
  #ownLoadGuard(earlier: NotedCommit[]) {
    return (commit: Commit) => {
      const repeated = repeatedLoads(commit, earlier);
      if (repeated.length === 0) return;
      throw new Error(
        `An earlier run did not finish, and has already committed ${describeLoads(repeated)}. Go on from a later entry with --from-entry, or take those files away. --from-start would load them a second time`,
      );
    };
  }

  #otherLoadGuard(others: Journal[], isAsked: boolean, log: Logger) {
    let earlier = commitsToHeed(others, this.#job.environmentName);
    return (commit: Commit) => {
      const repeated = repeatedLoads(commit, earlier);
      if (repeated.length === 0) return;
      const loaded = `A run with other values did not finish, and has already committed ${describeLoads(repeated)}`;
      if (!isAsked && this.#job.settings().committed === "refuse") {
        throw new Error(
          `${loaded}. Finish that run by giving its values, or take those files away. --resume or --from-start would load them a second time`,
        );
      }
      log.warn(`${loaded}. This run loads those files again`);
      const ids = new Set(repeated.map(({ id }) => id));
      earlier = earlier.filter(({ id }) => !ids.has(id));
      acceptCommits(others, ({ id }) => ids.has(id));
    };
  }

  /** A job with no checkpoints runs even where the data folder cannot be written. */
  #keepJournal(run: string, log: Logger, guards: ((commit: Commit) => void)[]): void {
    this.#journal = new CommitJournal(this.#job.checkpoints()[0], run, this.#job.environmentName);
    this.#job.environment.commits.listeners.push(async (given) => {
      const staged = this.#staged.add(given);
      const commit = isInDoubt(staged) ? await withHashes(staged, this.#job.environment.readFiles) : staged;
      if (commit.effect === "adds" && isInDoubt(commit)) for (const guard of guards) guard(commit);
      try {
        this.#journal?.note(commit);
      } catch (error) {
        if (this.#job.hasCheckpoints()) throw error;
        log.warn(messageOf(error));
        this.#journal = undefined;
      }
    });
  }

  entryEnded(ended: EndedEntry): void {
    const { flow, environment } = this.#job;
    const isOwn = ended.file === environment.data.file && !ended.failed;
    const hasLoaded = isOwn && flow.steps.some((step) => step.name === ended.entry && mayLoad(step));
    this.#journal?.entryEnded(hasLoaded ? ended.entry : undefined);
    this.#journal?.noteRead(readBy(ended));
  }

  close(succeeded: boolean, unknownCommit: string | undefined): void {
    if (succeeded) this.#journal?.remove();
    else if (unknownCommit) this.#journal?.noteUnknown(unknownCommit);
  }
}
