import type { DroppedSource, DroppedTable } from "../../../../shared/run.ts";
import type { PlanContext, StepRun } from "../../../sdk/step.ts";
import { inFolder, statFile } from "../../file-systems/file-systems.ts";
import type { ListedFile } from "../../files/list-files.ts";
import { withLocalCopies } from "../../files/local-copies.ts";
import { knownHashes } from "./added-rows.ts";
import type { Arrival } from "./arrivals.ts";
import { foldersOf, placesIn } from "./arrivals.ts";
import type { SoundTable } from "./inspect-file.ts";
import { inspectFile, tableConverter } from "./inspect-file.ts";
import type { Ledger, Loaded } from "./ledger.ts";
import { digestOf } from "./ledger.ts";
import { findByReference, referenceIn } from "./mended-lines.ts";
import { ADDED_ENDING, referenceOf } from "./returned-rows.ts";
import type { DropSettings } from "./settings.ts";

/** Reads the files of a run, and those that were loaded before, in the same way. */
export class LoadedFiles {
  readonly #settings: DropSettings;
  readonly #context: PlanContext;
  readonly #run: StepRun;
  readonly #ledger: Ledger;
  readonly #elsewhere: Ledger[];

  constructor(settings: DropSettings, context: PlanContext, run: StepRun, ledger: Ledger, elsewhere: Ledger[]) {
    this.#settings = settings;
    this.#context = context;
    this.#run = run;
    this.#ledger = ledger;
    this.#elsewhere = elsewhere;
  }

  converter(table: Pick<DroppedSource, "table" | "spellings">) {
    return tableConverter(table, this.#settings, this.#context.conventions);
  }

  /** The latest files that the targets have got through any folder. */
  get known(): Loaded[] {
    return [...this.#elsewhere, this.#ledger].flatMap(({ latest }) => latest);
  }

  /** What a returned workbook leaves open is spelt as in the file that its rows are from. */
  inspect(file: ListedFile, run: Pick<StepRun, "log" | "signal"> = this.#run) {
    const habitsOf = (table: DroppedTable) => {
      const reference = referenceOf(table);
      return reference ? findByReference(this.known, reference)?.habits : undefined;
    };
    return inspectFile(
      file,
      this.#settings,
      this.#context,
      run,
      habitsOf,
      this.known.flatMap(({ habits }) => habits ?? []),
    );
  }

  /** The tables of a loaded file, from its copy in the archive or the folder. */
  async tablesOf({ label, digest, size }: Loaded): Promise<SoundTable[] | undefined> {
    const { kept, drop } = foldersOf(this.#settings, this.#context.environment);
    for (const place of [...placesIn(kept, label, digest).toReversed(), inFolder(drop, label)]) {
      const found = await statFile(place);
      if (found?.size !== size) continue;
      const [copy] = await withLocalCopies([{ ...found, label }], this.#run);
      if ((await digestOf(copy, [], this.#run.signal)).digest !== digest) continue;
      const quietly = { signal: this.#run.signal, log: this.#run.log.forStep("", () => {}) };
      const tables = await this.inspect(copy, quietly).catch(() => undefined);
      if (tables) return tables;
    }
    return undefined;
  }

  /** The hashes of the rows of a loaded file, as far as they are remembered or can be read again. */
  async hashesOf(loaded?: Loaded): Promise<Set<number>> {
    const tables = (loaded && (await this.tablesOf(loaded))) ?? [];
    return new Set([
      ...tables.flatMap(({ sums }) => [...sums.hashes()]),
      ...(loaded?.contents ?? []).flatMap((content) => [...knownHashes(content)]),
    ]);
  }

  /** The loaded file that the rows of a returned workbook are from. */
  originOf(tables: SoundTable[]): Loaded | undefined {
    return findByReference(this.known, referenceIn(tables));
  }

  /** The file that a returned workbook's rows first came in. */
  firstOf(tables: SoundTable[]): Loaded | undefined {
    const origin = this.originOf(tables);
    return origin?.firstOf ? findByReference(this.known, origin.firstOf) : origin;
  }

  /** The rows of a workbook that has come back are as old as the file that they are from, or as the oldest that it may be. */
  timeOf({ label, modified }: Arrival, tables: SoundTable[]): number {
    if (referenceIn(tables)) return this.originOf(tables)?.modified ?? 0;
    const sent = ADDED_ENDING.test(label) ? this.#ledger.named(label.replace(ADDED_ENDING, "")).at(0) : undefined;
    return sent?.modified ?? modified;
  }

  /** Where a loaded file is kept. */
  placeOf({ label }: Loaded): string {
    return inFolder(foldersOf(this.#settings, this.#context.environment).kept, label);
  }
}
