import { messageOf } from "../base/errors.ts";
import type { Logger } from "../base/logger.ts";
import type { RunScope } from "./environment/run-scope.ts";
import { Commits, describeChanges } from "./environment/commits.ts";

/** Work that becomes visible outside the run only when it is committed. Several steps may share one. */
export interface Output {
  /** As the log names it: `table orders`, `out/orders.csv`. */
  name: string;
  /** Databases commit before files, as their commit is the likelier to fail. `tidying` follows once all else is committed. */
  kind: "database" | "file" | "tidying";
  /** The one file that it publishes. */
  path?: string;
  /** It adds to a file, so another run would add the same again. */
  appends?: boolean;
  /** It commits before the databases, as no later run would make it again, and making it twice does no harm. */
  comesFirst?: boolean;
  /** Does the part of its commit that is slow and may fail, such as an upload. It comes before any output commits. */
  prepare?(): Promise<void>;
  /** May be called early, for a step that waits, and then again at the end. */
  commit(): void | Promise<void>;
  /** Undoes whatever is not committed yet. */
  rollback(): void | Promise<void>;
  /** Once all outputs are rolled back: removes what had to be made outside its transaction. False if some of that stays. */
  removeMade?(): Promise<boolean>;
  /** What the output has committed by itself so far, as in `20,000 rows of table orders`. */
  committed?(): string | undefined;
  /** Likewise, what a commit would add to that. */
  pending?(): string | undefined;
}

/** The outputs of a run, which commit together or not at all as far as their systems allow. */
export class Outputs {
  /** By step, what has its files published, and a position with them. */
  readonly aroundFiles = new Map<string, (files: Output[], publish: () => Promise<void>) => Promise<void>>();
  readonly #stepsOf = new Map<Output, Set<string>>();
  readonly #committed = new Set<Output>();
  /** The names of the files that `commitOnly` has finished with. */
  readonly #published = new Set<string>();
  readonly #onAdd: ((output: Output) => void) | undefined;
  readonly #beforeCommit: (() => void | Promise<void>) | undefined;
  readonly #commits: Commits;

  constructor(onAdd?: (output: Output) => void, beforeCommit?: () => void | Promise<void>, commits = new Commits()) {
    this.#commits = commits;
    this.#beforeCommit = beforeCommit;
    this.#onAdd = onAdd;
  }

  add(step: string, output: Output): void {
    this.#onAdd?.(output);
    this.#stepsOf.set(output, (this.#stepsOf.get(output) ?? new Set<string>()).add(step));
  }

  of(step: string): Output[] {
    return [...this.#stepsOf].flatMap(([output, steps]) => (steps.has(step) ? [output] : []));
  }

  /** Commits the outputs of one step, or all of them. */
  async commit(log: Logger, step?: string): Promise<void> {
    const chosen = [...this.#stepsOf].filter(([, steps]) => step === undefined || steps.has(step));
    for (const [output] of chosen) await output.prepare?.();
    await this.#beforeCommit?.();
    const left = new Set(chosen.map(([output]) => output));
    const commitAll = async (outputs: Output[]) => {
      for (const output of outputs) if (left.delete(output)) await this.#commitOne(output, log, step !== undefined);
    };
    await commitAll([...left].filter(({ comesFirst }) => comesFirst));
    await commitAll([...left].filter(({ kind }) => kind === "database"));
    for (const [name, wrap] of this.aroundFiles) {
      const files = this.of(name).filter(({ kind }) => kind === "file");
      if (step === undefined || step === name) await wrap(files, () => commitAll(files));
    }
    await commitAll([...left].filter(({ kind }) => kind === "file"));
    if (step === undefined) await commitAll([...left]);
  }

  /** Commits these, for a load that commits again and again. */
  async commitOnly(outputs: Output[], log: Logger): Promise<void> {
    await this.#beforeCommit?.();
    for (const output of outputs) {
      await this.#commitOne(output, log, false);
      if (output.kind !== "file") continue;
      this.#stepsOf.delete(output);
      this.#committed.delete(output);
      this.#published.add(output.name);
    }
  }

  async #commitOne(output: Output, log: Logger, isEarly: boolean): Promise<void> {
    const shared = isEarly && this.#stepsOf.get(output)!.size > 1 && output.pending?.();
    if (shared) log.basic(`A step waits for this one, so the transaction that it shares is committed now: ${shared}`);
    try {
      // A connection notes its own commits.
      const changes =
        output.kind === "file" ? [{ what: output.name, ...(output.appends && { effect: "adds" as const }) }] : [];
      await this.#commits.attempt(changes, () => output.commit());
    } catch (error) {
      throw new Error(`Could not commit ${output.name}: ${messageOf(error)}`, { cause: error });
    }
    this.#committed.add(output);
    log.detailed(`Committed ${output.name}`);
  }

  /** Undoes what can be undone, and logs what cannot. Returns whether anything stays committed, or may. */
  async rollBack(log: Logger, scope?: Pick<RunScope, "unknownCommit">): Promise<boolean> {
    const kept = [...this.#published];
    for (const output of this.#stepsOf.keys()) {
      try {
        await output.rollback();
      } catch (error) {
        log.error(`Could not roll back ${output.name}: ${messageOf(error)}`);
      }
      const committed = output.committed?.() ?? (this.#committed.has(output) ? output.name : undefined);
      if (committed) kept.push(committed);
    }
    let leavesTables = false;
    for (const output of this.#stepsOf.keys()) if ((await output.removeMade?.()) === false) leavesTables = true;
    const ofChildren = describeChanges(this.#commits.kept.filter(({ place }) => place.length > 0));
    if (ofChildren) kept.push(ofChildren);
    if (kept.length > 0) log.write("minimal", `Already committed, and kept: ${kept.join("; ")}`);
    const unknown = scope?.unknownCommit;
    if (unknown) log.write("minimal", `It is unknown whether this was committed: ${unknown}`);
    else if (kept.length === 0 && leavesTables)
      log.write("minimal", "No rows were committed, but a table that this run created stays");
    else if (kept.length === 0 && this.#stepsOf.size > 0) log.write("minimal", "Nothing was committed");
    return kept.length > 0 || unknown !== undefined;
  }
}
