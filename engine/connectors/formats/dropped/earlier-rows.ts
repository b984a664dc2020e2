// What keeps a target that only adds rows from getting those of a loaded file again. There are two rules: a file with all
// the rows of a loaded one gives only its others (`growth`), and any other that repeats rows is refused (`refuseRepeats`).
import { dirname } from "node:path";
import { counted } from "../../../../shared/run-words.ts";
import type { RecordConverter } from "../records/typed-records.ts";
import type { Growth, Likeness } from "./added-rows.ts";
import { addsRows, findGrowth, findLike, repeatsAny } from "./added-rows.ts";
import type { Arrival } from "./arrivals.ts";
import { headingKey } from "./headings.ts";
import type { SoundTable } from "./inspect-file.ts";
import { outsideOf } from "./inspect-file.ts";
import type { Ledger, Loaded, TableContent } from "./ledger.ts";
import { describeLoaded, knowsAllRows, rowsOf } from "./ledger.ts";
import { hasTellingRows, isNamedAfter, isSameVersion, repeatsMost } from "./likeness.ts";
import { differingFields, fillsColumn, narrowed } from "./optional-columns.ts";
import { hasId } from "./row-ids.ts";
import { ADDED_ENDING, sendersHeadings } from "./returned-rows.ts";

export const TELL_FOLDERS =
  "If equal rows from two folders are different rows, give the step a file field (fileFields) for the folder";

const ADD_WHOLE = "If each such file is meant to be added whole, set changedFiles: load";

/** So many equal rows at the start of a longer file show that it has grown, whatever its name and titles. */
const SURE_ROWS = 100;

const alreadyHas = ({ label }: Arrival, start: Loaded) =>
  `${label} has all of ${describeLoaded(start)}, whose rows are loaded`;

export const wasCut = (file: Arrival, start: Loaded) =>
  new Error(
    `${alreadyHas(file, start)}, but the last of them, row ${start.rows}, was cut short. Mend that one in the target, and ` +
      "put a file with only the further rows in the folder",
  );

/** A loaded file whose bytes another starts with, and whether a line break follows them there. */
export type ByteStart = { start: Loaded; isAtBreak: boolean };

/** What has been loaded before a file. */
export interface History {
  ledger: Ledger;
  /** What other folders have loaded into any of the targets. */
  elsewhere: Ledger[];
  /** Whether rows that may be repeats make a bad file. */
  refuses: boolean;
  /** The places of the fields that may tell each row from all others. */
  ids: number[][];
  converter: (table: SoundTable) => RecordConverter;
  /** The tables of a loaded file, if it is still there. */
  tablesOf(loaded: Loaded): Promise<SoundTable[] | undefined>;
  placeOf(loaded: Loaded): string;
}

/** One file, compared with those that are loaded. */
export class EarlierRows {
  readonly #file: Arrival;
  readonly #tables: SoundTable[];
  readonly #history: History;
  /** The loaded files whose rows are equal to some of this one's only by chance. */
  readonly #unrelated = new Set<Loaded>();

  constructor(file: Arrival, tables: SoundTable[], history: History) {
    this.#file = file;
    this.#tables = tables;
    this.#history = history;
  }

  /** The loaded file that it has all the rows of, and its further rows. Throws where that cannot be told from chance. */
  async growth(bytes?: ByteStart): Promise<Growth | undefined> {
    const { ledger } = this.#history;
    const file = this.#file;
    const versions = ledger.versionsOf(file.label);
    let growth = await findGrowth(versions, this.#tables);
    const others = this.#comparable(ledger.comparedWith(file.label)).filter((each) => !versions.includes(each));
    growth = (await this.#growthUnderOtherName(others, growth)) ?? growth;
    if (bytes && (growth ? (bytes.start.rows ?? 0) > growth.shared : bytes.start.rows !== 0)) {
      const isVersion = versions.includes(bytes.start);
      if (isVersion || others.includes(bytes.start)) growth = this.#growthByBytes(bytes);
      if (!isVersion && growth?.start === bytes.start) this.#refuseChance(growth);
    }
    if (growth && growth.start !== bytes?.start && (await this.fillsColumn(growth))) {
      if (!this.#history.refuses) return undefined;
      throw this.#fillsRows(growth.start);
    }
    if (growth && this.#mayBeAnother(growth)) {
      if (!this.#history.refuses) return undefined;
      throw new Error(
        `${file.label} has the rows of ${describeLoaded(growth.start)}, but other text outside the table, such as its title. ` +
          `So it may be that file again, or a new delivery. If it is that file, send only the rows that are new, if any. ${ADD_WHOLE}`,
      );
    }
    if (growth && addsRows(growth) && ledger.hasGrownAs(growth.start, (each) => isNamedAfter(file.label, each)))
      throw new Error(`${alreadyHas(file, growth.start)}. Take them out of it`);
    return growth;
  }

  /** Whether it gives the rows of that file values which they lacked, and so does not just repeat them. */
  fillsColumn(growth: Growth): Promise<boolean> {
    return fillsColumn(this.#tables, growth, this.#history.tablesOf);
  }

  #fillsRows(earlier: Loaded): Error {
    return new Error(
      `${this.#file.label} has rows of ${describeLoaded(earlier)}, but with ${differingFields(this.#tables, earlier, true).join(", ")}, ` +
        "which that file lacked. So it may correct those rows, or be a new delivery. If it corrects them, change them in the " +
        `target, or load with Insert or update. Then send only the rows that are new, if any. ${ADD_WHOLE}`,
    );
  }

  /** Throws if it has the rows of a loaded file, but for an optional column that it lacks. */
  async #refuseNarrower(files: Loaded[], versions: Loaded[], growth?: Growth): Promise<void> {
    const { label } = this.#file;
    const own = new Set(this.#history.ledger.latest);
    const isNamesake = (each: Loaded) => versions.includes(each) || (own.has(each) && isNamedAfter(label, each));
    const others = files.filter((each) => each !== growth?.start);
    const last = others.findLast(isNamesake);
    for await (const { file, narrow } of narrowed(others, this.#tables, this.#history.tablesOf, last))
      if (await findLike(isNamesake(file) ? repeatsAny : repeatsMost, [narrow], this.#tables, growth?.added))
        throw new Error(
          `${label} has rows of ${describeLoaded(file)}, but no column for ${differingFields(this.#tables, file, false).join(", ")}. ` +
            "So it may be that file again, or a new delivery. If it is that file, send only the rows that are new, if any. " +
            `If it is a new delivery, add the column with its values. ${ADD_WHOLE}`,
        );
  }

  /** A file of another folder with just the same rows. */
  async twinElsewhere(): Promise<Loaded | undefined> {
    const rows = rowsOf(this.#tables);
    const alike = this.#elsewhere().filter(
      ({ contents, hasUnread, outside }) =>
        rowsOf(contents) === rows && !hasUnread && outside === outsideOf(this.#tables),
    );
    const growth = this.#hasUnread ? undefined : await findGrowth(this.#asWide(alike), this.#tables, true);
    return growth && !(await this.fillsColumn(growth)) ? growth.start : undefined;
  }

  /** The other folder may be this one under its old name, or a sender with some equal rows. Nothing tells which. */
  async refuseGrowthElsewhere(own?: Growth): Promise<void> {
    const file = this.#file;
    const named = this.#history.elsewhere.flatMap((ledger) => ledger.versionsOf(file.label));
    const found = [
      await findGrowth(named, this.#tables),
      own && (await findGrowth(this.#elsewhere(), this.#tables, true)),
    ];
    const growth = found.find((each) => each && each.shared > (own?.shared ?? 0));
    if (growth)
      throw new Error(`${alreadyHas(file, growth.start)} through another folder. Take them out of it. ${TELL_FOLDERS}`);
  }

  /** Equal rows may be a corrected file's unchanged ones, or new facts such as today's stock. Nothing tells which. */
  async refuseRepeats(growth?: Growth): Promise<void> {
    if (growth && !addsRows(growth)) return;
    const { ledger } = this.#history;
    const { label } = this.#file;
    // The rows of a file that has grown are among those of a later one.
    const isCurrent = (each: Loaded) => each.contents && !each.hasGrown;
    const versions = ledger.versionsOf(label, growth?.start.label ?? label).filter(isCurrent);
    const own = this.#comparable(ledger.comparedWith(label)).filter(isCurrent);
    const elsewhere = this.#elsewhere().filter(isCurrent);
    const earlier =
      (await this.#findNamesake(versions, own, growth)) ??
      (await this.#find(repeatsMost, [...elsewhere, ...own], growth)) ??
      (await this.#findById([...elsewhere, ...own], growth));
    if (!earlier) {
      const files = new Set([...this.#elsewhere(), ...this.#comparable(ledger.comparedWith(label)), ...versions]);
      await this.#refuseNarrower([...files], versions, growth);
      return growth ? undefined : this.#refuseCorrection(own);
    }
    const far = elsewhere.includes(earlier);
    const mayFill = !far && !earlier.hasUnread && differingFields(this.#tables, earlier, true).length > 0;
    if (mayFill) throw this.#fillsRows(earlier);
    const folders = far || dirname(earlier.label) !== dirname(label) ? `. ${TELL_FOLDERS}` : "";
    throw new Error(
      `${label} repeats rows of ${describeLoaded(earlier)}${far ? " from another folder" : ""}, which would be added ` +
        `twice. Send only the new rows, or load with Insert or update. ${ADD_WHOLE}${folders}`,
    );
  }

  /** Under the same name, one equal row is enough. */
  async #findNamesake(versions: Loaded[], others: Loaded[], growth?: Growth): Promise<Loaded | undefined> {
    const namesakes = new Set([...others.filter((each) => isNamedAfter(this.#file.label, each)), ...versions]);
    const findAny = (files: Loaded[]) => findLike(repeatsAny, files, this.#tables, growth?.added);
    const found = await findAny([...namesakes].filter((each) => each !== growth?.start));
    const last = versions.at(-1);
    if (found || !last || last === growth?.start || knowsAllRows(last)) return found;
    return findAny([await this.#readAgain(last)]);
  }

  /** So it is under any name if the rows have an id. */
  async #findById(files: Loaded[], growth?: Growth): Promise<Loaded | undefined> {
    const { ids, converter } = this.#history;
    const found = ids.length > 0 ? await this.#find(repeatsAny, files, growth) : undefined;
    return found && (await hasId(this.#tables, ids, converter)) ? found : undefined;
  }

  /** A correction may change every row, and then only its name tells. */
  #refuseCorrection(files: Loaded[]): void {
    const { label } = this.#file;
    const namesakes = files.filter((each) => isNamedAfter(label, each) && rowsOf(each.contents) > 0);
    if (namesakes.length === 0 || rowsOf(this.#tables) === 0 || namesakes.some((each) => isSameVersion(label, each)))
      return;
    throw new Error(
      `${label} is named as another version of ${describeLoaded(namesakes.at(-1)!)}, whose rows are loaded. If it corrects ` +
        `them, change them in the target, or load with Insert or update. If its rows are further ones, give it a name of its own. ${ADD_WHOLE}`,
    );
  }

  /** A title may name a delivery, or only the day on which a growing list was exported. */
  #mayBeAnother(growth: Growth): boolean {
    const { start, shared } = growth;
    if (start.outside === outsideOf(this.#tables) || this.#file.isArchived) return false;
    const isSure = shared >= SURE_ROWS || (isNamedAfter(this.#file.label, start) && hasTellingRows(start));
    return !(addsRows(growth) && isSure);
  }

  get #hasUnread(): boolean {
    return this.#tables.some(({ unread }) => unread.length > 0);
  }

  /** A returned workbook is meant to bring rows again. So, with `changedFiles: load`, is any file of a name of its own. */
  #comparable(files: Loaded[]): Loaded[] {
    const { label } = this.#file;
    const isReturned =
      ADDED_ENDING.test(label) || this.#tables.some(({ table }) => sendersHeadings(table) !== table.headings);
    return this.#history.refuses && !isReturned ? files : files.filter((each) => isNamedAfter(label, each));
  }

  /** Rows that have a value for a further field are not just those of a file that lacked its column. */
  #asWide(files: Loaded[]): Loaded[] {
    const width = Math.min(...this.#tables.map(({ sums }) => sums.columns.headings.length));
    const isAsWide = (content: TableContent) =>
      content.headings.length >= width || this.#tables.some(({ sums }) => sums.addedTo(content, true));
    return files.filter(({ contents = [], hasUnread }) => hasUnread || contents.every(isAsWide));
  }

  #elsewhere(): Loaded[] {
    return this.#comparable(this.#history.elsewhere.flatMap(({ latest }) => latest));
  }

  /** It may have just the rows of any loaded file, begin with those of one in its folder, or have a namesake's anywhere. */
  async #growthUnderOtherName(others: Loaded[], own?: Growth): Promise<Growth | undefined> {
    const { label } = this.#file;
    const rows = rowsOf(this.#tables);
    const starts = others.filter((each) => dirname(each.label) === dirname(label) || rowsOf(each.contents) === rows);
    const namesakes = starts.filter((each) => isNamedAfter(label, each));
    const [named, begun] = [
      await findGrowth(namesakes, this.#tables),
      await findGrowth(this.#asWide(starts), this.#tables, true),
    ];
    const growth = (begun?.shared ?? 0) > (named?.shared ?? 0) ? begun : named;
    if (!growth || growth.shared <= (own?.shared ?? 0)) return undefined;
    if (this.#hasUnread || growth.start.hasUnread) {
      const whole = await this.#inAllColumns(growth.start);
      if (await this.#isUnrelated(growth.start, whole))
        return this.#growthUnderOtherName(
          others.filter((each) => each !== growth.start),
          own,
        );
      if (!whole || !(await findGrowth([whole], this.#tables))) {
        if (!this.#history.refuses) return undefined;
        throw new Error(
          `${alreadyHas(this.#file, growth.start)}, but columns that are not read may tell the two apart. Take them out ` +
            `of it. ${ADD_WHOLE}`,
        );
      }
    }
    this.#refuseChance(growth);
    return growth;
  }

  #refuseChance(growth: Growth): void {
    const { start, shared } = growth;
    const { label } = this.#file;
    if (!addsRows(growth) || isNamedAfter(label, start) || hasTellingRows(start)) return;
    throw new Error(
      `${label} begins with the ${counted(shared, "row")} of ${describeLoaded(start)}, which may be chance. If it has ` +
        `grown from that file, give it that file's name. ${ADD_WHOLE}`,
    );
  }

  /** Throws unless its further rows are just the new ones. */
  #growthByBytes({ start, isAtBreak }: ByteStart): Growth {
    const shared = start.rows;
    if (shared === undefined) throw new Error(`${alreadyHas(this.#file, start)}. Take them out of it`);
    if (start.isUnended && !isAtBreak) throw wasCut(this.#file, start);
    return { start, shared, added: this.#tables.map(({ rows }) => [Math.min(shared, rows), rows]) };
  }

  async #find(isLike: Likeness, files: Loaded[], growth?: Growth): Promise<Loaded | undefined> {
    const left = files.filter((each) => each !== growth?.start && !this.#unrelated.has(each));
    const like = await findLike(isLike, left, this.#tables, growth?.added);
    const isChance = like?.hasUnread && (await this.#isUnrelated(like, await this.#inAllColumns(like)));
    return isChance ? this.#find(isLike, files, growth) : like;
  }

  /** Whether columns that are not read tell the few rows of a loaded file from all of these. Other formats spell them otherwise. */
  async #isUnrelated(loaded: Loaded, whole?: Loaded & { format?: string }): Promise<boolean> {
    const [table] = this.#tables;
    if (!whole) return false;
    const isComparable = whole.format === table.table.format && (await table.sumsBy(whole.contents![0]));
    if (!isComparable || hasTellingRows(loaded) || (await findLike(repeatsAny, [whole], this.#tables))) return false;
    this.#unrelated.add(loaded);
    return true;
  }

  /** A loaded file with the hashes of its rows in all their columns. Undefined if it is gone. */
  async #inAllColumns(loaded: Loaded) {
    const tables = (await this.#history.tablesOf(loaded)) ?? [];
    const contents = [];
    for (const { sums, sumsBy, unread } of tables) {
      const headings = [...sums.columns.headings, ...unread.map(headingKey)];
      const all = await sumsBy({ headings, types: headings.map((_, at) => sums.columns.types[at] ?? "text") });
      if (!all) return undefined;
      contents.push(all.content(true));
    }
    return tables.length > 0 ? { ...loaded, contents, format: tables[0].table.format } : undefined;
  }

  /** A loaded file with the hashes of all its rows. */
  async #readAgain(loaded: Loaded): Promise<Loaded> {
    const tables = await this.#history.tablesOf(loaded);
    if (tables) return { ...loaded, contents: tables.map(({ sums }) => sums.content(true)) };
    throw new Error(
      `${this.#file.label} may repeat rows of ${describeLoaded(loaded)}, whose rows are not all remembered and cannot be ` +
        `read from ${this.#history.placeOf(loaded)}. Put that file there, or give the new one another name. ${ADD_WHOLE}`,
    );
  }
}
