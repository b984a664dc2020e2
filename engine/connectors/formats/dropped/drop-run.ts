import { hash } from "node:crypto";
import { dirname } from "node:path";
import type { DroppedSource, DroppedTable, RowSource } from "../../../../shared/run.ts";
import { findField } from "../../../../shared/fields.ts";
import { counted } from "../../../../shared/run-words.ts";
import { messageOf } from "../../../base/errors.ts";
import { addToGroup } from "../../../base/groups.ts";
import type { Batch } from "../../../data/batch.ts";
import type { Reject } from "../../../data/value.ts";
import type { Location } from "../../../sdk/file-system.ts";
import type { Position } from "../../../sdk/position.ts";
import type { PlanContext, StepRun } from "../../../sdk/step.ts";
import { inFolder, statFile } from "../../file-systems/file-systems.ts";
import type { ListedFile } from "../../files/list-files.ts";
import { withLocalCopies } from "../../files/local-copies.ts";
import { FileRows } from "../records/file-rows.ts";
import { partOfTable, tableOf, withoutRows } from "../records/raw-table.ts";
import type { RawRows } from "../records/reader.ts";
import { withOwnAdvice } from "./advice.ts";
import { addsRows, findGrowth, knownHashes } from "./added-rows.ts";
import type { Arrival } from "./arrivals.ts";
import { completeFiles, foldersOf, grownInArchive, isUnchanged, listArrivals, placesIn, putAway } from "./arrivals.ts";
import type { History } from "./earlier-rows.ts";
import { EarlierRows, TELL_FOLDERS, wasCut } from "./earlier-rows.ts";
import { headingKey } from "./headings.ts";
import type { SoundTable } from "./inspect-file.ts";
import { inspectFile, outsideOf, tableConverter } from "./inspect-file.ts";
import type { Archive } from "./keyed-rows.ts";
import { refuseBlanking, refuseEarlierLines } from "./keyed-rows.ts";
import { looksCut } from "./last-line.ts";
import type { LedgerValue, Loaded, Reading } from "./ledger.ts";
import { describeLoaded, digestOf, hasName, Ledger, MOST_KNOWN_ROWS, readAlike, rowsOf } from "./ledger.ts";
import { findByReference, findMendedElsewhere, findMends, mendingsOf, referenceIn } from "./mended-lines.ts";
import { findChanger, keysIn, rivalsOf } from "./older-files.ts";
import { ADDED_ENDING, referenceOf } from "./returned-rows.ts";
import type { DropSettings } from "./settings.ts";
import { isPlainText } from "./tables.ts";

export const BAD_FILE = "BAD_FILE";

const badFile = (message: string) => ({ code: BAD_FILE, reason: "the file was not loaded", detail: message, message });

/** Many complete files have no final line break, and so has an upload that stalls within a line. It gets longer to go on. */
const UNENDED_MINUTES = 10;

const UNENDED =
  `its last line has no line break and may be cut short. It is loaded once it has not changed for ${UNENDED_MINUTES} minutes, ` +
  'or at once if "A text file with no line break at its end" (unendedFiles) is load';

const cutShort = (sign: string) =>
  new Error(
    `its last line has no line break, ${sign}, so its upload seems to have broken off. ` +
      "Have it sent again. If it is complete, add the line break, or set unendedFiles: load",
  );

const LOAD_OLDER = "If files may replace the rows of newer ones, set olderFiles: load";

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
      if (source?.dropped?.table) yield this.#rows.retry(own, reject, this.#converter(source.dropped));
      else for (let row = 0; row < own.length; row++) reject(row, failure);
    }
  }

  #converter(table: Pick<DroppedSource, "table" | "spellings">) {
    return tableConverter(table, this.#settings, this.#context.conventions);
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
    try {
      // A file on a server is fetched once, so that a broken transfer is never taken for bad content.
      const [fetched] = this.#context.preview ? [file] : await withLocalCopies([file], this.#run);
      const hashed = await digestOf(
        fetched,
        shorter.map(({ size }) => size),
        signal,
      );
      digest = hashed.digest;
      if (ledger.has(digest, file.label) && !(await this.#goesBack(file, fetched, digest)))
        return this.#passOver(file, digest);
      if (this.#until && !this.#until.has(digest, file.label)) return;
      const start = shorter.findLast((each) => hashed.starts.has(each.digest));
      if (file.isArchived && !start) return;
      isUnended = hashed.isUnended && isPlainText(file.label);
      if (isUnended && this.#doubtsLastLine && Date.now() - file.modified < UNENDED_MINUTES * 60_000)
        return log.warn(`${file.label} is left for a later run, as ${UNENDED}`);
      tables = await this.#inspect(fetched, this.#run);
      if (isUnended && this.#doubtsLastLine) await this.#refuseCut(file, tables);
      const bytes = start && { start, isAtBreak: hashed.starts.get(start.digest)! };
      const earlier = new EarlierRows(file, tables, this.#history);
      twinOf = await this.#twinElsewhere(file, digest, earlier);
      if (mustNotRepeat && !twinOf)
        mending = await findMends(file.label, tables, this.#known, (table) => this.#converter(table));
      if (mending && this.#refusesChanges) await this.#findMendedElsewhere(file, tables, mending.repeated);
      // Returned workbooks are compared with each other by their lines.
      if (mending && ledger.versionsOf(file.label).every(({ mends }) => mends)) growth = undefined;
      else if (mustNotRepeat && !twinOf) {
        growth = await earlier.growth(bytes);
        if (!this.#until && !this.#others.flat().some((other) => other.has(digest, file.label))) {
          await earlier.refuseGrowthElsewhere(growth);
          if (this.#refusesChanges) await earlier.refuseRepeats(growth);
        }
      } else {
        growth = await findGrowth(ledger.versionsOf(file.label), tables);
        if (growth && (await earlier.fillsColumn(growth))) growth = undefined;
        if (!twinOf && start?.isUnended && !bytes!.isAtBreak && this.#endsInKey(tables)) throw wasCut(file, start);
      }
      if (!this.#until && !twinOf) {
        await this.#refuseOlder(file, tables);
        if (!ledger.has(digest, file.label)) await this.#refuseSavedAgain(file, tables);
        await this.#refuseUndoing(file, tables);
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
      modified: this.#timeOf(file, tables),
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
      habits: this.#originOf(tables)?.habits ?? tables[0]?.habits,
      mends: mending?.mends,
      firstOf: this.#firstOf(tables)?.digest,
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
      const dropped = { digest, movedTo, table, columns, spellings };
      const convert = this.#converter(dropped);
      const [from, to] = added?.[index] ?? [0, rows];
      const repeated = mending?.repeated[index] ?? new Set();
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

  get #history(): History {
    return {
      ledger: this.#ledger,
      elsewhere: this.#others.flat(),
      refuses: this.#refusesChanges,
      tablesOf: (loaded) => this.#tablesOf(loaded),
      placeOf: ({ label }) => inFolder(this.#folders.kept, label),
    };
  }

  /** For a file with no last line break. The habit of its sender decides or, until there is one, the look of that line. */
  async #refuseCut({ label }: Arrival, [table]: SoundTable[]): Promise<void> {
    const earlier = this.#ledger.ofItsKind(label);
    const unended = earlier.filter(({ isUnended }) => isUnended).length;
    if (earlier.length > 1 && unended === 0) throw cutShort("unlike those of the earlier files of its kind");
    if (unended < 2 && (await looksCut(table))) throw cutShort("and stops short of the shape of the others");
  }

  /** Whether the last column may go into a key. The whole row would then not replace one that was cut. */
  #endsInKey([{ table, columns }]: SoundTable[]): boolean {
    const { fields } = this.#settings;
    const last = fields.findIndex(({ name }) => columns[name] === table.headings.length - 1);
    const keys = (this.#position.targets ?? []).flatMap(({ keyFields = [] }) => keyFields);
    const facts = this.#settings.fileFields.map(({ name }) => name);
    return last >= 0 && keys.some((name) => !facts.includes(name) && [last, -1].includes(findField(fields, name)));
  }

  get #refusesChanges(): boolean {
    return this.#position.mustNotRepeat && this.#settings.changedFiles === "refuse";
  }

  /** Whether content that has been loaded is to replace what has come since. Throws if it may as well be a resend. */
  async #goesBack(file: Arrival, fetched: ListedFile, digest: string): Promise<boolean> {
    const { label, modified, isArchived } = file;
    const { mustNotRepeat, targets = [] } = this.#position;
    if (isArchived || ADDED_ENDING.test(label) || (!targets.some(({ keyFields }) => keyFields) && mustNotRepeat))
      return false;
    const last = this.#ledger.named(label).at(-1);
    if (!mustNotRepeat && last && last.digest !== digest && modified > (last.modified ?? last.at)) return true;

    const { latest } = this.#ledger;
    const same = latest.filter((each) => each.digest === digest);
    const first = same.at(-1);
    if (!first || same.some((each) => each.label === label && each.modified === modified)) return false;
    return this.#wasChanged(file, first, () => this.#inspect(fetched, this.#run));
  }

  /** The rows of a loaded file in other bytes are as doubtful as that file itself. */
  async #refuseSavedAgain(file: Arrival, tables: SoundTable[]): Promise<void> {
    const { mustNotRepeat, targets = [] } = this.#position;
    if (file.isArchived || ADDED_ENDING.test(file.label) || !targets.some(({ keyFields }) => keyFields)) return;
    const loaded = this.#ledger.comparedWith(file.label);
    const asLong = loaded.filter(({ contents }) => rowsOf(contents) === rowsOf(tables));
    const first = (await findGrowth(asLong, tables))?.start;
    if (!first) return;
    const goesBack = loaded.slice(loaded.indexOf(first) + 1).some(({ label }) => label === file.label);
    if (mustNotRepeat || !goesBack) await this.#wasChanged(file, first, async () => tables);
  }

  /** Whether a file with the rows of `first` is to undo what later files have changed. Throws if it may be a resend. */
  async #wasChanged({ label, modified }: Arrival, first: Loaded, read: () => Promise<SoundTable[]>): Promise<boolean> {
    const { mustNotRepeat, targets } = this.#position;
    const { latest } = this.#ledger;
    const gaveRows = ({ contents }: Loaded) => (contents ? rowsOf(contents) > 0 : !mustNotRepeat);
    const later = latest
      .slice(latest.indexOf(first) + 1)
      .filter((each) => (each.modified ?? 0) <= modified && !ADDED_ENDING.test(each.label) && gaveRows(each));
    const rivals = rivalsOf(label, later, targets, this.#settings);
    const tables = rivals.length > 0 ? await read() : undefined;
    if (!tables || referenceIn(tables)) return false;
    for (const each of rivals) {
      const changer = await findChanger(
        tables,
        each,
        (table) => this.#converter(table),
        (file) => this.#tablesOf(file),
      );
      if (!changer) continue;
      if (!mustNotRepeat && (this.#until || this.#settings.olderFiles === "load")) return true;
      if (this.#until) return false;
      const remedy = mustNotRepeat
        ? "change them in the target"
        : `send it under the name ${changer.label}. ${LOAD_OLDER}`;
      throw new Error(
        `${label} is the same as ${describeLoaded(first)}, whose rows in ${each.target} may since have been changed by ` +
          `${describeLoaded(changer)}. If it was only sent again, remove it. If the values are to go back, ${remedy}`,
      );
    }
    return false;
  }

  /** A sender may have mended the lines of a returned workbook in a file of their own. */
  async #findMendedElsewhere({ label }: Arrival, tables: SoundTable[], repeated: Set<number>[]): Promise<void> {
    const known = this.#known;
    const first = this.#firstOf(tables);
    const later = known.filter((each) => each !== first && each.at >= (first?.at ?? 0) && !each.mends && !each.twinOf);
    if (later.length === 0) return;
    const sent = (first && (await this.#tablesOf(first))) ?? [];
    const unmended = new Set([
      ...sent.flatMap(({ sums }) => [...sums.hashes()]),
      ...(first?.contents ?? []).flatMap((content) => [...knownHashes(content)]),
    ]);
    await findMendedElsewhere(label, tables, repeated, later, unmended);
  }

  /** Throws if a target that goes by keys would lose a later line of a mended file, or the values of a missing column. */
  async #refuseUndoing({ label }: Arrival, tables: SoundTable[]): Promise<void> {
    const archive: Archive = { converter: (table) => this.#converter(table), tablesOf: (each) => this.#tablesOf(each) };
    const rivalsAmong = (files: Loaded[]) =>
      rivalsOf(label, files, this.#position.targets, this.#settings).filter(({ key }) => key.length > 0);
    const known = this.#known;
    const first = this.#settings.olderFiles === "load" ? undefined : this.#firstOf(tables);
    const rounds = known.filter(({ firstOf }) => firstOf === first?.digest);
    for (const rivals of first ? rivalsAmong([first, ...rounds]) : [])
      await refuseEarlierLines(label, tables, rivals, known, archive);
    for (const rivals of rivalsAmong(known))
      for (const table of tables) await refuseBlanking(table, this.#settings.fields, rivals, archive);
  }

  /** The file that a returned workbook's rows first came in. */
  #firstOf(tables: SoundTable[]): Loaded | undefined {
    const origin = this.#originOf(tables);
    return origin?.firstOf ? findByReference(this.#known, origin.firstOf) : origin;
  }

  /** The latest files that the targets have got through any folder. */
  get #known(): Loaded[] {
    return [...this.#others.flat(), this.#ledger].flatMap(({ latest }) => latest);
  }

  /** What a returned workbook leaves open is spelt as in the file that its rows are from. */
  #inspect(file: ListedFile, run: Pick<StepRun, "log" | "signal">) {
    const habitsOf = (table: DroppedTable) => {
      const reference = referenceOf(table);
      return reference ? findByReference(this.#known, reference)?.habits : undefined;
    };
    return inspectFile(file, this.#settings, this.#context, run, habitsOf);
  }

  /** The loaded file that the rows of a returned workbook are from. */
  #originOf(tables: SoundTable[]): Loaded | undefined {
    return findByReference(this.#known, referenceIn(tables));
  }

  /** The rows of a workbook that has come back are as old as the file that they are from, or as the oldest that it may be. */
  #timeOf({ label, modified }: Arrival, tables: SoundTable[]): number {
    if (referenceIn(tables)) return this.#originOf(tables)?.modified ?? 0;
    const sent = ADDED_ENDING.test(label) ? this.#ledger.named(label.replace(ADDED_ENDING, "")).at(0) : undefined;
    return sent?.modified ?? modified;
  }

  /** Throws if a target has rows with the file's keys from a newer file, or may have. */
  async #refuseOlder(file: Arrival, tables: SoundTable[]): Promise<void> {
    if (this.#settings.olderFiles === "load") return;
    const time = this.#timeOf(file, tables);
    const newer = this.#ledger.newerThan(time).filter(({ contents }) => !contents || rowsOf(contents) > 0);
    const converter = (table: SoundTable) => this.#converter(table);
    const renew = referenceIn(tables)
      ? "remove its last two columns and save it under another name"
      : "save the file again under another name";
    const rivals = rivalsOf(file.label, newer, this.#position.targets, this.#settings);
    // A later file that has the same bad row again knows no better than the sender who has mended it.
    const origin = rivals.length > 0 ? this.#originOf(tables) : undefined;
    const sent = (origin && (await this.#tablesOf(origin))) ?? [];
    const unchanged = new Set(sent.flatMap(({ sums }) => [...sums.hashes()]));
    for (const { target, key, madeLater, files } of rivals) {
      const own = await keysIn(tables, key, converter);
      for (const loaded of own.size > 0 ? files.toReversed() : []) {
        const refusal = (what: string) =>
          new Error(
            `${file.label} is older than ${describeLoaded(loaded)}, and ${what}. Take the outdated rows out, or ${renew} ` +
              `to load it as it is. ${LOAD_OLDER}`,
          );
        const unknown = (cause: string) => refusal(`may replace rows of that file in ${target}, as ${cause}`);
        const others = await this.#tablesOf(loaded);
        if (!others) throw unknown(`their keys cannot be read from ${this.#history.placeOf(loaded)}`);
        const shared = [...(await keysIn(others, key, converter, unchanged))].filter((each) => own.has(each)).length;
        if (shared > 0 && madeLater.length > 0) throw unknown(`a later step makes its key field ${madeLater[0]}`);
        if (shared > 0) throw refusal(`would replace ${counted(shared, "row")} of that file in ${target}`);
      }
    }
  }

  /** The tables of a loaded file, from its copy in the archive or the folder. */
  async #tablesOf({ label, digest, size }: Loaded): Promise<SoundTable[] | undefined> {
    const { kept, drop } = this.#folders;
    for (const place of [...placesIn(kept, label, digest).toReversed(), inFolder(drop, label)]) {
      const found = await statFile(place);
      if (found?.size !== size) continue;
      const [copy] = await withLocalCopies([{ ...found, label }], this.#run);
      if ((await digestOf(copy, [], this.#run.signal)).digest !== digest) continue;
      const quietly = { signal: this.#run.signal, log: this.#run.log.forStep("", () => {}) };
      const tables = await this.#inspect(copy, quietly).catch(() => undefined);
      if (tables) return tables;
    }
    return undefined;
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
