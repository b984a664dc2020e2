import { SettingError, withFixes } from "../../base/errors.ts";
import type { FileInfo, Location } from "../../sdk/file-system.ts";
import type { Output } from "../../sdk/outputs.ts";
import type { StepRun } from "../../sdk/step.ts";
import { fileKey, fileSystemOf, removeFile, statFile, withLocks } from "../file-systems/file-systems.ts";
import { filesWritten, OutputFile, waitingFor } from "./output-file.ts";

export type Publishable = Pick<OutputFile, "commit">;

const SECOND = 1000;

/**
 * The numbered files of one name. They are committed in one turn, and the higher numbers that an earlier run left are
 * removed. That run's parts are known by their time: all were given the same whole second. A file that someone else
 * made, or has changed since, has another.
 */
export class SplitOutput implements Output {
  readonly kind = "file";
  readonly name: string;
  readonly #pathOf: (part: number) => Location;
  readonly #removes: "own" | "all" | "none";
  readonly #run: StepRun;
  readonly #parts: Publishable[] = [];
  /** The times that the first part has had: another step may replace a workbook that it shares before this one commits. */
  readonly #marks = new Set<number | undefined>();
  #committed = 0;
  #isDone = false;

  /** With `removes` as "none", a further part is refused. */
  constructor(pathOf: (part: number) => Location, removes: "own" | "all" | "none", run: StepRun) {
    this.name = `the parts from ${pathOf(0)} on`;
    this.#pathOf = pathOf;
    this.#removes = removes;
    this.#run = run;
  }

  /** The parts are published in order, so the last tells whether all were. */
  get path(): Location {
    return this.#pathOf(Math.max(0, this.#parts.length - 1));
  }

  add(part: Publishable): void {
    this.#parts.push(part);
  }

  /** Throws if the commit would, as things stand. */
  async check(): Promise<void> {
    if (await statFile(this.#pathOf(this.#parts.length))) await this.#inTurn(() => this.#oldParts());
  }

  #inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const first = this.#pathOf(0);
    return withLocks([`${first}.parts`], work, waitingFor(first, this.#run));
  }

  /** The files to remove. Throws if one would be left that reads as the next part. */
  async #oldParts(): Promise<Location[]> {
    const written = await filesWritten(this.#run);
    this.#marks.add((await statFile(this.#pathOf(0)))?.modified);
    const isOwn = ({ path, modified }: FileInfo) =>
      fileSystemOf(path).setsTimes(path) && this.#marks.has(modified) && modified % SECOND === 0;
    const old: Location[] = [];
    for (let part = this.#parts.length; ; part++) {
      const file = await statFile(this.#pathOf(part));
      if (!file?.regular || written.has(await fileKey(file.path))) return old;
      if (this.#removes === "all" || (this.#removes === "own" && isOwn(file))) old.push(file.path);
      else if (old.length > 0) return old;
      else throw unknownPart(file.path);
    }
  }

  async commit(): Promise<void> {
    if (this.#isDone) return;
    this.#isDone = true;
    if (this.#parts.length === 0 && !(await statFile(this.#pathOf(0)))) return;
    const modified = await this.#run.shared("the time of parts", () => Math.floor(Date.now() / SECOND) * SECOND);
    await this.#inTurn(async () => {
      // From the last one down, so that a kill leaves no gap for the next run to stop at.
      for (const path of (await this.#oldParts()).toReversed()) {
        await removeFile(path);
        this.#run.log.basic(`Removed ${path}, which an earlier run left`);
      }
      for (const part of this.#parts) {
        await part.commit(modified);
        this.#committed++;
      }
    });
  }

  /** Each part is an output of the run too, and rolls itself back. */
  rollback(): void {}

  committed(): string | undefined {
    return this.#committed > 0 ? `${this.#committed} of ${this.name}` : undefined;
  }
}

function unknownPart(path: Location): SettingError {
  const message =
    `${path} would be taken for a further part of this output, but is not known to be one that can be removed. ` +
    'Move or delete it, or set "Further parts from an earlier run"';
  return withFixes(new SettingError("oldParts", message), [
    { label: "Remove the files that follow in number", settings: { oldParts: "all" } },
    { label: "Keep them", settings: { oldParts: "keep" } },
  ]);
}
