import { hash } from "node:crypto";
import type { DroppedSource, RowSource } from "../../../../shared/run.ts";
import { counted } from "../../../../shared/run-words.ts";
import { messageOf } from "../../../base/errors.ts";
import type { Batch } from "../../../data/batch.ts";
import type { Reject } from "../../../data/value.ts";
import type { Location } from "../../../sdk/file-system.ts";
import type { Position } from "../../../sdk/position.ts";
import type { PlanContext, StepRun } from "../../../sdk/step.ts";
import { withLocalCopies } from "../../files/local-copies.ts";
import { FileRows } from "../records/file-rows.ts";
import { partOfTable, tableOf } from "../records/raw-table.ts";
import type { RawRows } from "../records/reader.ts";
import { recordConverter } from "../records/typed-records.ts";
import type { Arrival } from "./arrivals.ts";
import { completeFiles, foldersOf, grownInArchive, isUnchanged, listArrivals, placesIn, putAway } from "./arrivals.ts";
import { inspectFile } from "./inspect-file.ts";
import type { LedgerValue, Loaded } from "./ledger.ts";
import { describeLoaded, digestOf, Ledger } from "./ledger.ts";
import type { DropSettings } from "./settings.ts";
import { isPlainText } from "./tables.ts";

export const BAD_FILE = "BAD_FILE";

const badFile = (message: string) => ({ code: BAD_FILE, reason: "the file was not loaded", detail: message, message });

/** Many complete files have no final line break, and so has an upload that stalls within a line. It gets longer to go on. */
const UNENDED_MINUTES = 10;

const UNENDED =
  `its last line has no line break and may be cut short. It is loaded once it has not changed for ${UNENDED_MINUTES} minutes, ` +
  'or at once if "A text file with no line break at its end" (unendedFiles) is load';

/** Missing where the rows say which folder they are from, as those of another folder then differ. */
function readingOf({ fields, sheet, rows, fileFields }: DropSettings): string | undefined {
  if (fileFields.some(({ value }) => ["path", "folder", "uri"].includes(value))) return undefined;
  return hash("sha256", JSON.stringify([fields.map(({ name, column }) => column ?? name), sheet, rows])).slice(0, 16);
}

/** Throws unless a file's rows after those of its loaded `start` are just the new ones. */
function checkGrowth({ label }: Arrival, start: Loaded, isAtBreak: boolean): void {
  const begins = `${label} starts with all of ${describeLoaded(start)}, whose rows are loaded`;
  if (start.rows === undefined || start.hasGrown) throw new Error(`${begins}. Take them out of it`);
  if (start.isUnended && !isAtBreak)
    throw new Error(
      `${begins}, but the last of them was cut short. Mend that one in the target, and take them out of the file`,
    );
}

/** One run of a drop folder. */
export class DropRun {
  readonly #settings: DropSettings;
  readonly #context: PlanContext;
  readonly #run: StepRun;
  readonly #position: Position<LedgerValue>;
  readonly #ledger: Ledger;
  /** While targets that lag catch up: the files that the others have. */
  readonly #until: Ledger | undefined;
  readonly #reading: string | undefined;
  /** For each target, what other folders have loaded into it. */
  readonly #others: Ledger[][];
  readonly #folders: ReturnType<typeof foldersOf>;
  readonly #rows: FileRows;
  readonly #moves: [file: Arrival, places: Location[]][] = [];

  constructor(settings: DropSettings, context: PlanContext, run: StepRun) {
    this.#settings = settings;
    this.#context = context;
    this.#run = run;
    this.#position = (run.position ?? { mustNotRepeat: false, moveTo() {} }) as Position<LedgerValue>;
    this.#ledger = new Ledger(this.#position.value);
    this.#until = this.#position.until && new Ledger(this.#position.until);
    this.#reading = readingOf(settings);
    const readsAlike = ({ reading }: LedgerValue) => reading !== undefined && reading === this.#reading;
    this.#others = (this.#position.others?.values ?? []).map((values) =>
      values.filter(readsAlike).map((value) => new Ledger(value)),
    );
    this.#folders = foldersOf(settings, context.environment);
    const source = { ...settings, files: [], resultFiles: false };
    this.#rows = new FileRows(source, { read: (file) => this.#partsOf(file) }, [], context, run);
  }

  async *read() {
    const { preview, environment } = this.#context;
    const run = this.#run;
    const arrivals = await listArrivals(this.#settings, environment);
    const grown = await grownInArchive(this.#ledger, this.#folders.archive);
    const files = preview ? arrivals : await completeFiles([...grown, ...arrivals], this.#settings, run);
    if (arrivals.length === 0) run.log.basic(`There is no file in ${this.#folders.drop}`);
    for (const [index, file] of files.entries()) {
      yield* this.#rows.read(file);
      run.progress((index + 1) / files.length);
    }
    const { value } = this.#ledger;
    if (this.#until || value.digests !== (this.#position.value?.digests ?? ""))
      this.#position.moveTo(this.#position.until ?? { ...value, reading: this.#reading });
    if (preview || this.#moves.length === 0) return;
    const commit = async () => {
      for (const [file, places] of this.#moves) await putAway(file, places, run);
    };
    run.output({ name: `the moves from ${this.#folders.drop}`, kind: "tidying", commit, rollback() {} });
  }

  /** Converts rejected rows again, each by the spelling of its file. */
  *retry(batch: Batch, sourceOf: (origin: number) => RowSource | undefined): Generator<Batch> {
    const sources = Array.from(batch.origins, sourceOf);
    for (const source of new Set(sources)) {
      const own = batch.filter((row) => sources[row] === source);
      const reject: Reject = this.#run.rejecter(own);
      const failure = badFile(`${source?.label} was not loaded. Run the whole flow to read it`);
      if (source?.dropped?.table) yield this.#rows.retry(own, reject, this.#converter(source.dropped));
      else for (let row = 0; row < own.length; row++) reject(row, failure);
    }
  }

  #converter({ table, spellings }: DroppedSource) {
    const fields = this.#settings.fields.map((field) =>
      (field.mask ?? field.decimalSymbol) ? field : { ...spellings[field.name], ...field },
    );
    return recordConverter({ fields, masksDetected: true }, this.#context.conventions, table?.format === "text");
  }

  #moveLater(file: Arrival, folder: Location | undefined, digest: string): Location[] {
    if (file.isArchived) return [file.path];
    const places = placesIn(folder, file.label, digest);
    if (places.length > 0) this.#moves.push([file, places]);
    return places;
  }

  async *#partsOf(file: Arrival): AsyncGenerator<RawRows> {
    const { log, signal } = this.#run;
    const ledger = this.#ledger;
    const { mustNotRepeat } = this.#position;
    const shorter = ledger.shorter(file);
    let digest = "";
    let isUnended;
    let start;
    let tables;
    try {
      // A file on a server is fetched once, so that a broken transfer is never taken for bad content.
      const [fetched] = this.#context.preview ? [file] : await withLocalCopies([file], this.#run);
      const hashed = await digestOf(
        fetched,
        shorter.map(({ size }) => size),
        signal,
      );
      digest = hashed.digest;
      if (ledger.has(digest)) return this.#passOver(file, digest);
      if (this.#until && !this.#until.has(digest)) return;
      start = shorter.findLast((each) => hashed.starts.has(each.digest));
      if (file.isArchived && !start) return;
      isUnended = hashed.isUnended && isPlainText(file.label);
      if (isUnended && this.#mayBeCutShort(file))
        return log.warn(`${file.label} is left for a later run, as ${UNENDED}`);
      if (mustNotRepeat && start && start.rows !== 0) checkGrowth(file, start, hashed.starts.get(start.digest)!);
      tables = await inspectFile(fetched, this.#settings, this.#context, this.#run);
    } catch (error) {
      signal.throwIfAborted();
      if (!(await isUnchanged(file)))
        return log.warn(`${file.label} is left for a later run, as it changed while it was read`);
      if (this.#until) throw error;
      return yield this.#refusal(file, digest, messageOf(error));
    }
    const movedTo = this.#moveLater(file, this.#folders.archive, digest);
    if (await this.#isInAnotherFolder(digest))
      return log.write("minimal", `${file.label} is not loaded again: the same file has come through another folder`);
    // Targets that go by keys take all the rows again, which also mends one that was cut short.
    const loaded = (mustNotRepeat && start?.rows) || 0;
    if (loaded) log.write("minimal", `${file.label} has grown. Only the rows after its first ${loaded} are loaded now`);
    let skipped = 0;
    for (const { parts, rows, ...found } of tables) {
      const dropped = { digest, movedTo, ...found };
      const convert = this.#converter(dropped);
      for await (const part of parts()) {
        const { length } = part.table.numbers;
        const first = Math.min(length, loaded - skipped);
        skipped += first;
        const table = partOfTable(part.table, first, length);
        if (first === 0 || first < length) yield { ...part, table, about: { ...part.about, dropped }, convert };
      }
      log.basic(`Read ${counted(rows - skipped, "row")} from ${found.table.label}`);
    }
    const rows = tables[0]?.table.format === "workbook" ? undefined : (tables[0]?.rows ?? 0);
    ledger.add({ label: file.label, size: file.size, digest, rows, isUnended }, start);
  }

  /** With a second file to say that one is complete, or no wait at all, the user vouches for it. */
  #mayBeCutShort({ modified }: Arrival): boolean {
    if (Date.now() - modified >= UNENDED_MINUTES * 60_000) return false;
    const { unendedFiles, readyEnding, quietSeconds } = this.#settings;
    return unendedFiles === "wait" && !readyEnding && quietSeconds > 0 && !this.#context.preview && !this.#until;
  }

  /** Whether all the targets have this content from another folder, or get it from another step of this run. */
  async #isInAnotherFolder(digest: string): Promise<boolean> {
    const { others } = this.#position;
    if (!others || this.#reading === undefined || this.#until) return false;
    if (this.#others.every((ledgers) => ledgers.some((ledger) => ledger.has(digest)))) return true;
    const taken = await this.#run.shared(`dropped files ${this.#reading} ${others.targets}`, () => new Set<string>());
    if (taken.has(digest)) return true;
    taken.add(digest);
    return false;
  }

  #passOver(file: Arrival, digest: string): void {
    const { archive } = this.#folders;
    const same = this.#ledger.find(digest);
    const isNews = archive !== undefined || (same !== undefined && same.label !== file.label);
    const message = `${file.label} is not loaded again: it is the same as ${same ? describeLoaded(same) : "an earlier file"}`;
    this.#run.log.write(isNews ? "basic" : "detailed", message);
    this.#moveLater(file, archive, digest);
  }

  /** The one failing row that stands for a bad file. A file that could not even be hashed is not to blame, and stays. */
  #refusal(file: Arrival, digest: string, cause: string): RawRows {
    const message = cause.includes(file.label) ? cause : `${file.label}: ${cause}`;
    this.#run.log.warn(`Not loaded: ${message}`);
    const movedTo = digest ? this.#moveLater(file, this.#folders.failed, digest) : [];
    return {
      label: file.label,
      unit: "row",
      progress: 1,
      about: { dropped: { digest, movedTo, columns: {}, spellings: {} } },
      table: tableOf([{ number: 0, cells: [], kinds: [], fault: badFile(message) }], this.#settings.fields.length),
    };
  }
}
