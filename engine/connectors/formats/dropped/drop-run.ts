import { hash } from "node:crypto";
import { dirname } from "node:path";
import type { RowSource } from "../../../../shared/run.ts";
import { counted } from "../../../../shared/run-words.ts";
import { messageOf } from "../../../base/errors.ts";
import { addToGroup } from "../../../base/groups.ts";
import type { Batch } from "../../../data/batch.ts";
import type { Reject } from "../../../data/value.ts";
import type { Location } from "../../../sdk/file-system.ts";
import type { Position } from "../../../sdk/position.ts";
import type { PlanContext, StepRun } from "../../../sdk/step.ts";
import { withLocalCopies } from "../../files/local-copies.ts";
import { FileRows } from "../records/file-rows.ts";
import { partOfTable, tableOf, withoutRows } from "../records/raw-table.ts";
import type { RawRows } from "../records/reader.ts";
import { withOwnAdvice } from "./advice.ts";
import type { Growth } from "./added-rows.ts";
import { addsRows, findGrowth } from "./added-rows.ts";
import type { Arrival } from "./arrivals.ts";
import { completeFiles, foldersOf, grownInArchive, isUnchanged, listArrivals, placesIn, putAway } from "./arrivals.ts";
import type { ByteStart, History } from "./earlier-rows.ts";
import { EarlierRows, TELL_FOLDERS, wasCut } from "./earlier-rows.ts";
import { FileOrder } from "./file-order.ts";
import { headingKey } from "./headings.ts";
import type { SoundTable } from "./inspect-file.ts";
import { outsideOf } from "./inspect-file.ts";
import { endsInKey, refuseCut } from "./last-line.ts";
import type { LedgerValue, Loaded, Mends, Reading } from "./ledger.ts";
import { describeLoaded, digestOf, hasName, Ledger, MOST_KNOWN_ROWS, readAlike, rowsOf } from "./ledger.ts";
import { LoadedFiles } from "./loaded-files.ts";
import { findLoadedMendings } from "./loaded-mendings.ts";
import { findMendedElsewhere, findMends, mendingsOf } from "./mended-lines.ts";
import { possibleIds } from "./row-ids.ts";
import type { DropSettings } from "./settings.ts";
import { isPlainText } from "./tables.ts";
import { currenciesOf, refuseOtherCurrency } from "./currencies.ts";

export const BAD_FILE = "BAD_FILE";

const badFile = (message: string) => ({ code: BAD_FILE, reason: "the file was not loaded", detail: message, message });

/** Many complete files have no final line break, and so has an upload that stalls within a line. It gets longer to go on. */
const UNENDED_MINUTES = 10;

const UNENDED =
  `its last line has no line break and may be cut short. It is loaded once it has not changed for ${UNENDED_MINUTES} minutes, ` +
  'or at once if "A text file with no line break at its end" (unendedFiles) is load';

const hasFact = ({ fileFields }: DropSettings, facts: string[]) =>
  fileFields.some(({ value }) => facts.includes(value));

/** Each file is to be added whole, and its rows say its name. So it may be today's stock, though that is as yesterday's. */
const goesByName = (settings: DropSettings) =>
  settings.changedFiles === "load" && hasFact(settings, ["name", "path", "url"]);

/** Missing where the rows say which folder or file they are from, as those of another then differ. */
function readingOf(settings: DropSettings): Reading | undefined {
  const { fields, sheet, rows } = settings;
  if (goesByName(settings) || hasFact(settings, ["path", "folder", "url"])) return undefined;
  const digest = (text: string) => hash("sha256", text).slice(0, 12);
  const columns = fields.map(({ name, column }) => digest(headingKey(column ?? name)));
  return { rows: digest(JSON.stringify([sheet, rows])), columns };
}

/** How a file stands to those that are loaded. */
interface Verdict {
  growth?: Growth;
  mending?: { mends: Mends };
  /** For each table, the mended rows that have come before. */
  leftOut: Set<number>[];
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
  readonly #reading: Reading | undefined;
  /** For each target, what other folders have loaded into it. */
  readonly #others: Ledger[][];
  readonly #folders: ReturnType<typeof foldersOf>;
  readonly #files: LoadedFiles;
  readonly #order: FileOrder;
  readonly #rows: FileRows;
  readonly #moves: [file: Arrival, places: Location[]][] = [];

  constructor(settings: DropSettings, context: PlanContext, run: StepRun) {
    this.#settings = settings;
    this.#context = context;
    this.#run = run;
    this.#position = (run.position ?? { mustNotRepeat: false, moveTo() {} }) as Position<LedgerValue>;
    this.#reading = readingOf(settings);
    const byFolder = settings.subfolders && this.#reading === undefined;
    const scope = goesByName(settings) ? "name" : byFolder ? "folder" : undefined;
    this.#until = this.#position.until && new Ledger(this.#position.until, scope);
    const readsAlike = ({ reading }: LedgerValue) => readAlike(reading, this.#reading);
    this.#others = (this.#position.others?.values ?? []).map((values) =>
      values
        .filter(readsAlike)
        .map((value) => new Ledger({ ...value, latest: value.latest.filter(({ twinOf }) => !twinOf) })),
    );
    const { value } = this.#position;
    const stillHolds = ({ twinOf, label }: Loaded) => !twinOf || this.#isElsewhere(twinOf, label);
    this.#ledger = new Ledger(value && { ...value, latest: value.latest.filter(stillHolds) }, scope);
    this.#folders = foldersOf(settings, context.environment);
    this.#files = new LoadedFiles(settings, context, run, this.#ledger, this.#others.flat());
    this.#order = new FileOrder(settings, this.#position, this.#ledger, this.#files);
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
    if (this.#until || this.#ledger.hasChanged)
      this.#position.moveTo(this.#position.until ?? { ...this.#ledger.value, reading: this.#reading });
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
      if (source?.dropped?.table) yield this.#rows.retry(own, reject, this.#files.converter(source.dropped));
      else for (let row = 0; row < own.length; row++) reject(row, failure);
    }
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
    let growth;
    let tables;
    let twinOf;
    let mending;
    let leftOut;
    try {
      // A file on a server is fetched once, so that a broken transfer is never taken for bad content.
      const [fetched] = this.#context.preview ? [file] : await withLocalCopies([file], this.#run);
      const hashed = await digestOf(
        fetched,
        shorter.map(({ size }) => size),
        signal,
      );
      digest = hashed.digest;
      if (ledger.has(digest, file.label) && !(await this.#order.goesBack(file, fetched, digest)))
        return this.#passOver(file, digest);
      if (this.#until && !this.#until.has(digest, file.label)) return;
      const start = shorter.findLast((each) => hashed.starts.has(each.digest));
      if (file.isArchived && !start) return;
      isUnended = hashed.isUnended && isPlainText(file.label);
      if (isUnended && this.#doubtsLastLine && Date.now() - file.modified < UNENDED_MINUTES * 60_000)
        return log.warn(`${file.label} is left for a later run, as ${UNENDED}`);
      tables = await this.#files.inspect(fetched);
      if (isUnended && this.#doubtsLastLine) await refuseCut(file.label, tables, ledger.latest, this.#files);
      const bytes = start && { start, isAtBreak: hashed.starts.get(start.digest)! };
      const earlier = new EarlierRows(file, tables, this.#history);
      twinOf = await this.#twinElsewhere(file, digest, earlier);
      const verdict =
        mustNotRepeat && !twinOf
          ? await this.#newRowsOf(file, digest, tables, earlier, bytes)
          : await this.#allRowsOf(file, tables, earlier, twinOf ? undefined : bytes);
      ({ growth, mending, leftOut } = verdict);
      if (!this.#until && !twinOf) {
        refuseOtherCurrency(tables, this.#files.known, this.#settings);
        await this.#order.refuseOlder(file, tables);
        if (!ledger.has(digest, file.label)) await this.#order.refuseSavedAgain(file, tables);
        await this.#order.refuseUndoing(file, tables);
      }
    } catch (error) {
      signal.throwIfAborted();
      if (!(await isUnchanged(file)))
        return log.warn(`${file.label} is left for a later run, as it changed while it was read`);
      if (this.#until) throw error;
      return yield this.#refusal(file, digest, withOwnAdvice(messageOf(error)));
    }
    const movedTo = this.#moveLater(file, this.#folders.archive, digest);
    twinOf ??= await this.#twinInRun(digest, tables);
    const isRepeat = growth !== undefined && !addsRows(growth);
    const isKnownWhole = this.#refusesChanges && rowsOf(tables) <= MOST_KNOWN_ROWS;
    const loaded = {
      label: file.label,
      size: file.size,
      modified: this.#files.timeOf(file, tables),
      digest,
      rows: tables[0]?.table.format === "workbook" ? undefined : (tables[0]?.rows ?? 0),
      contents: isRepeat
        ? undefined
        : tables.map(({ sums, requiredSums }) => ({
            ...sums.content(isKnownWhole),
            required: this.#refusesChanges ? requiredSums?.content(false) : undefined,
          })),
      isUnended,
      hasUnread: tables.some(({ unread }) => unread.length > 0) || undefined,
      outside: outsideOf(tables),
      habits: this.#files.originOf(tables)?.habits ?? tables[0]?.habits,
      currencies: currenciesOf(tables),
      mends: mending?.mends,
      firstOf: this.#files.firstOf(tables)?.digest,
      twinOf,
    };
    if (twinOf) {
      if (!ledger.named(file.label).some((each) => each.digest === digest)) ledger.add(loaded, growth?.start);
      return log.write("minimal", `${file.label} is not loaded again: the same rows have come through another folder`);
    }
    if (mending) (await mendingsOf(this.#run)).set(digest, { mends: mending.mends, hasSheets: tables.length > 1 });
    if (isUnended && this.#doubtsLastLine)
      log.warn(`${file.label} has no line break at its end. It is taken to be complete, as it has stopped changing`);
    // Targets that go by keys take all the rows again, which also mends one that was cut short.
    const { added, shared, start } = (mustNotRepeat && growth) || {};
    if (start)
      log.write(
        "minimal",
        `${file.label} has the ${counted(shared!, "row")} of ${describeLoaded(start)}. ${isRepeat ? "It has no others" : "Only its others are loaded now"}`,
      );
    for (const [index, { parts, rows, table, columns, spellings }] of tables.entries()) {
      const dropped = { digest, movedTo, table, columns, spellings, checksRetries: this.#position.checksRetries };
      const convert = this.#files.converter(dropped);
      const [from, to] = added?.[index] ?? [0, rows];
      const repeated = leftOut[index];
      if (repeated.size > 0)
        log.write("minimal", `${table.label}: left out ${counted(repeated.size, "mended row")} that had come before`);
      let passed = 0;
      for await (const part of parts()) {
        const { length } = part.table.numbers;
        const first = Math.max(0, from - passed);
        const end = Math.min(length, to - passed);
        const offset = passed + first;
        passed += length;
        if (length > 0 && first >= end) continue;
        const taken = partOfTable(part.table, Math.min(first, length), Math.max(end, 0));
        yield {
          ...part,
          table: repeated.size > 0 ? withoutRows(taken, (row) => repeated.has(offset + row)) : taken,
          about: { ...part.about, dropped },
          convert,
        };
      }
      log.basic(`Read ${counted(to - from, "row")} from ${table.label}`);
    }
    ledger.add(loaded, growth?.start);
  }

  /** For a target that only adds rows. Throws where it cannot be told which rows are new. */
  async #newRowsOf(
    file: Arrival,
    digest: string,
    tables: SoundTable[],
    earlier: EarlierRows,
    bytes?: ByteStart,
  ): Promise<Verdict> {
    const { label } = file;
    const ledger = this.#ledger;
    const others = this.#others.flat();
    const mending = await findMends(label, tables, this.#files.known, (table) => this.#files.converter(table));
    const leftOut = mending?.repeated ?? tables.map(() => new Set<number>());
    if (mending && this.#refusesChanges) await this.#findMendedElsewhere(file, tables, leftOut);
    let growth;
    // Returned workbooks are compared with each other by their lines.
    if (!mending || !ledger.versionsOf(label).every(({ mends }) => mends)) {
      growth = await earlier.growth(bytes);
      if (!this.#until && !others.some((other) => other.has(digest, label))) {
        await earlier.refuseGrowthElsewhere(growth);
        if (this.#refusesChanges) await earlier.refuseRepeats(growth);
      }
    }
    const loaded = [...others.flatMap(({ latest }) => latest), ...ledger.comparedWith(label)];
    if (this.#refusesChanges)
      await findLoadedMendings(label, tables, leftOut, { earlier: loaded, files: this.#files, added: growth?.added });
    return { growth, mending, leftOut };
  }

  /** For targets that go by keys. Throws if the file goes on from a key that was cut short. */
  async #allRowsOf(file: Arrival, tables: SoundTable[], earlier: EarlierRows, bytes?: ByteStart): Promise<Verdict> {
    if (bytes?.start.isUnended && !bytes.isAtBreak && endsInKey(tables, this.#settings, this.#position.targets))
      throw wasCut(file, bytes.start);
    const growth = await findGrowth(this.#ledger.versionsOf(file.label), tables);
    const isSame = growth && !(await earlier.fillsColumn(growth));
    return { growth: isSame ? growth : undefined, leftOut: tables.map(() => new Set()) };
  }

  get #history(): History {
    return {
      ledger: this.#ledger,
      elsewhere: this.#others.flat(),
      refuses: this.#refusesChanges,
      ids: possibleIds(this.#settings.fields, this.#position.targets),
      converter: (table) => this.#files.converter(table),
      tablesOf: (loaded) => this.#files.tablesOf(loaded),
      placeOf: (loaded) => this.#files.placeOf(loaded),
    };
  }

  get #refusesChanges(): boolean {
    return this.#position.mustNotRepeat && this.#settings.changedFiles === "refuse";
  }

  /** A sender may have mended the lines of a returned workbook in a file of their own. */
  async #findMendedElsewhere({ label }: Arrival, tables: SoundTable[], repeated: Set<number>[]): Promise<void> {
    const known = this.#files.known;
    const first = this.#files.firstOf(tables);
    const later = known.filter((each) => each !== first && each.at >= (first?.at ?? 0) && !each.mends && !each.twinOf);
    if (later.length === 0) return;
    await findMendedElsewhere(label, tables, repeated, later, await this.#files.hashesOf(first));
  }

  /** With a second file to say that one is complete, or no wait at all, the user vouches for it. */
  get #doubtsLastLine(): boolean {
    const { unendedFiles, readyEnding, quietSeconds } = this.#settings;
    return unendedFiles === "wait" && !readyEnding && quietSeconds > 0 && !this.#context.preview && !this.#until;
  }

  /** Whether all the targets have this content from another folder. */
  #isElsewhere(digest: string, label: string): boolean {
    return (
      this.#others.length > 0 && this.#others.every((ledgers) => ledgers.some((ledger) => ledger.has(digest, label)))
    );
  }

  /** The hash of a file that has brought just these rows to all the targets through another folder. */
  async #twinElsewhere({ label }: Arrival, digest: string, earlier: EarlierRows): Promise<string | undefined> {
    if (this.#until) return undefined;
    if (this.#isElsewhere(digest, label)) return digest;
    const twin = this.#position.mustNotRepeat ? await earlier.twinElsewhere() : undefined;
    return twin && this.#isElsewhere(twin.digest, label) ? twin.digest : undefined;
  }

  /** The same, where another step of this run brings them. */
  async #twinInRun(digest: string, tables: SoundTable[]): Promise<string | undefined> {
    const { others } = this.#position;
    const reading = this.#reading;
    if (!others || reading === undefined || this.#until) return undefined;
    type Taken = { digest: string; reading: Reading; by: DropRun };
    const taken = await this.#run.shared(`dropped files ${others.targets}`, () => new Map<string, Taken[]>());
    const goesByRows = this.#refusesChanges && tables.every(({ unread }) => unread.length === 0);
    const marks = goesByRows
      ? [digest, `${String(tables.map(({ sums }) => sums.content(false).sum))} ${outsideOf(tables)}`]
      : [digest];
    const twin = marks
      .flatMap((mark) => taken.get(mark) ?? [])
      .find((each) => each.by !== this && readAlike(each.reading, reading));
    if (!twin) for (const mark of marks) addToGroup(taken, mark, { digest, reading, by: this });
    return twin?.digest;
  }

  #passOver(file: Arrival, digest: string): void {
    const { archive } = this.#folders;
    const same = this.#ledger.find(digest, file.label);
    const isNews = archive !== undefined || (same !== undefined && same.label !== file.label);
    const message = `${file.label} is not loaded again: it is the same as ${same ? describeLoaded(same) : "an earlier file"}`;
    if (same && dirname(same.label) !== dirname(file.label)) this.#run.log.warn(`${message}. ${TELL_FOLDERS}`);
    else this.#run.log.write(isNews ? "basic" : "detailed", message);
    if (same && ((archive && !file.isArchived) || !hasName(same, file.label))) this.#ledger.addName(same, file.label);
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
