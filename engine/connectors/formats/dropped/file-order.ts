import { counted } from "../../../../shared/run-words.ts";
import type { Position } from "../../../sdk/position.ts";
import type { ListedFile } from "../../files/list-files.ts";
import { findGrowth } from "./added-rows.ts";
import type { Arrival } from "./arrivals.ts";
import type { SoundTable } from "./inspect-file.ts";
import { refuseBlanking, refuseEarlierLines } from "./keyed-rows.ts";
import type { Ledger, LedgerValue, Loaded } from "./ledger.ts";
import { describeLoaded, rowsOf } from "./ledger.ts";
import type { LoadedFiles } from "./loaded-files.ts";
import { referenceIn } from "./mended-lines.ts";
import { findChanger, keysIn, rivalsOf } from "./older-files.ts";
import { ADDED_ENDING } from "./returned-rows.ts";
import type { DropSettings } from "./settings.ts";

const LOAD_OLDER = "If files may replace the rows of newer ones, set olderFiles: load";

/** Refuses a file that would undo what other files have written to a table that goes by keys. */
export class FileOrder {
  readonly #settings: DropSettings;
  readonly #position: Position<LedgerValue>;
  readonly #ledger: Ledger;
  readonly #files: LoadedFiles;

  constructor(settings: DropSettings, position: Position<LedgerValue>, ledger: Ledger, files: LoadedFiles) {
    this.#settings = settings;
    this.#position = position;
    this.#ledger = ledger;
    this.#files = files;
  }

  /** Whether content that has been loaded is to replace what has come since. Throws if it may as well be a resend. */
  async goesBack(file: Arrival, fetched: ListedFile, digest: string): Promise<boolean> {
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
    return this.#wasChanged(file, first, () => this.#files.inspect(fetched));
  }

  /** The rows of a loaded file in other bytes are as doubtful as that file itself. */
  async refuseSavedAgain(file: Arrival, tables: SoundTable[]): Promise<void> {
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
        (table) => this.#files.converter(table),
        (file) => this.#files.tablesOf(file),
      );
      if (!changer) continue;
      if (!mustNotRepeat && (this.#position.until || this.#settings.olderFiles === "load")) return true;
      if (this.#position.until) return false;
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

  /** Throws if a target has rows with the file's keys from a newer file, or may have. */
  async refuseOlder(file: Arrival, tables: SoundTable[]): Promise<void> {
    if (this.#settings.olderFiles === "load") return;
    const time = this.#files.timeOf(file, tables);
    const newer = this.#ledger.newerThan(time).filter(({ contents }) => !contents || rowsOf(contents) > 0);
    const converter = (table: SoundTable) => this.#files.converter(table);
    const renew = referenceIn(tables)
      ? "remove its last two columns and save it under another name"
      : "save the file again under another name";
    const rivals = rivalsOf(file.label, newer, this.#position.targets, this.#settings);
    // A later file that has the same bad row again knows no better than the sender who has mended it.
    const origin = rivals.length > 0 ? this.#files.originOf(tables) : undefined;
    const sent = (origin && (await this.#files.tablesOf(origin))) ?? [];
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
        const others = await this.#files.tablesOf(loaded);
        if (!others) throw unknown(`their keys cannot be read from ${this.#files.placeOf(loaded)}`);
        const shared = [...(await keysIn(others, key, converter, unchanged))].filter((each) => own.has(each)).length;
        if (shared > 0 && madeLater.length > 0) throw unknown(`a later step makes its key field ${madeLater[0]}`);
        if (shared > 0) throw refusal(`would replace ${counted(shared, "row")} of that file in ${target}`);
      }
    }
  }

  /** Throws if a target that goes by keys would lose a later line of a mended file, or the values of a missing column. */
  async refuseUndoing({ label }: Arrival, tables: SoundTable[]): Promise<void> {
    const rivalsAmong = (files: Loaded[], targets = this.#position.targets) =>
      rivalsOf(label, files, targets, this.#settings).filter(({ key }) => key.length > 0);
    const known = this.#files.known;
    const first = this.#settings.olderFiles === "load" ? undefined : this.#files.firstOf(tables);
    const rounds = known.filter(({ firstOf }) => firstOf === first?.digest);
    for (const rivals of first ? rivalsAmong([first, ...rounds]) : [])
      await refuseEarlierLines(label, tables, rivals, known, this.#files);
    // A version of any date would blank the value from then on.
    const undated = this.#position.targets?.map((target) => ({ ...target, history: undefined }));
    for (const rivals of rivalsAmong(known, undated))
      for (const table of tables) await refuseBlanking(table, this.#settings.fields, rivals, this.#files);
  }
}
