import { createHash } from "node:crypto";
import { dirname } from "node:path";
import type { FieldType } from "../../../../shared/fields.ts";
import { counted, formatTime } from "../../../../shared/run-words.ts";
import type { FileInfo } from "../../../sdk/file-system.ts";
import { readChunks } from "../../file-systems/file-systems.ts";
import type { Habits } from "../detection/detect-type.ts";

/** Hexadecimal digits of a SHA-256, which is 96 bits. */
const DIGEST_LENGTH = 24;
export const MOST_REMEMBERED = 400_000;
const MOST_DESCRIBED = 1000;
/** Their hashes take some 4 MB. */
export const MOST_KNOWN_ROWS = 400_000;
export const SAMPLE_ROWS = 64;

/** So many files without a last line break, and names of one file, are watched in the archive. */
const MOST_WATCHED = 100;

const DAY = 86_400_000;

/** The rows of a table, as far as they were read under these headings. */
export type TableContent = {
  headings: string[];
  types: FieldType[];
  rows: number;
  sum: [number, number];
  /** The smallest hashes of its rows, in order. */
  sample: number[];
  /** The hashes of all its rows, in order, as floats in base64. Missing if there is no room or no need for them. */
  hashes?: string;
  /** The same without the optional columns, if it had any of those and any others. */
  required?: TableContent;
};

/** What a returned workbook mends. */
export type Mends = {
  /** The start of the hash of the file that its rows are from. */
  reference: string;
  /** Each row's place in it, the line of the first file that it stands for, and its hash if it could be read. */
  rows: [place: string, line: string, hash: number | null][];
  /** The places of the rows that went back to the sender once more. */
  returned?: string[];
};

export type Loaded = {
  label: string;
  size: number;
  digest: string;
  at: number;
  /** When the file had last changed. */
  modified?: number;
  /** Missing for a workbook, whose bytes cannot go on. */
  rows?: number;
  /** One for each of its tables. Missing if an earlier file had just the same rows. */
  contents?: TableContent[];
  /** Its last line had no line break. */
  isUnended?: boolean;
  /** A file with its rows and more has been loaded. */
  hasGrown?: boolean;
  /** The hash of the loaded file whose rows it has. */
  from?: string;
  /** The names under which it came again, and was passed over. */
  otherNames?: string[];
  /** When it last came again. */
  cameAt?: number;
  /** It was passed over, as the file with this hash had brought its rows through another folder. */
  twinOf?: string;
  /** It had columns that no field read. */
  hasUnread?: boolean;
  /** A hash of its text outside the tables, if it had any. */
  outside?: string;
  /** How its values were spelt, where they showed it. */
  habits?: Pick<Habits, "decimalMark" | "dateOrder">;
  /** By field, the sign of its currency, where it showed one. */
  currencies?: Record<string, string>;
  mends?: Mends;
  /** For a returned workbook, the hash of the file that its rows first came in. */
  firstOf?: string;
};

/** The position of a drop folder: the hashes of the files that were loaded, in one text, and more about the latest. */
export type LedgerValue = {
  digests: string;
  latest: Loaded[];
  reading?: Reading;
};

/** What a step reads of a file, in whichever folder it is: a hash of where the rows are, and one of each column. */
export type Reading = { rows: string; columns: string[] };

const isWithin = (one: Reading, other: Reading) => one.columns.every((column) => other.columns.includes(column));

/** Whether two steps make the same rows of a file. Further fields make no other rows. */
export const readAlike = (one?: Reading, other?: Reading) =>
  !!one && !!other && one.rows === other.rows && (isWithin(one, other) || isWithin(other, one));

const [LINE_FEED, RETURN, QUOTE, END_OF_FILE] = Buffer.from('\n\r"\x1a');

/** Whether the first of these bytes is a line break, in UTF-8 or UTF-16. */
const startsWithBreak = (bytes: Uint8Array) => [LINE_FEED, RETURN].includes(bytes[0] || bytes[1]);

/**
 * The hash of a file, and whether its last line may be cut short. `starts` has the hashes of its first bytes up to each of
 * the smaller `sizes`, and whether a line break follows there.
 */
export async function digestOf(file: FileInfo, sizes: number[] = [], signal?: AbortSignal) {
  const hash = createHash("sha256");
  const digest = () => hash.copy().digest("hex").slice(0, DIGEST_LENGTH);
  const cuts = [...new Set(sizes)].sort((one, other) => one - other);
  const starts = new Map<string, boolean>();
  let passed = 0;
  let last: number | undefined;
  for await (let chunk of readChunks(file)) {
    signal?.throwIfAborted();
    last = chunk.findLast((byte) => byte !== 0) ?? last;
    while (cuts.length > 0 && cuts[0] < passed + chunk.length) {
      const length = cuts.shift()! - passed;
      hash.update(chunk.subarray(0, length));
      chunk = chunk.subarray(length);
      starts.set(digest(), startsWithBreak(chunk));
      passed += length;
    }
    hash.update(chunk);
    passed += chunk.length;
  }
  return { digest: digest(), starts, isUnended: ![LINE_FEED, RETURN, QUOTE, END_OF_FILE].includes(last!) };
}

export const rowsOf = (tables: { rows: number }[] = []) => tables.reduce((sum, { rows }) => sum + rows, 0);

export const knowsAllRows = ({ contents = [] }: Loaded) =>
  contents.every(({ rows, hashes }) => hashes !== undefined || rows <= SAMPLE_ROWS);

/** The room for hashes goes first to the last file of each name, and then to the latest others. */
function withinRoom(files: Loaded[]): Loaded[] {
  const hashed = files.filter(({ contents, hasGrown }) => !hasGrown && contents?.some(({ hashes }) => hashes));
  const lasts = new Set(new Map(hashed.map((file) => [file.label, file])).values());
  const kept = new Set<Loaded>();
  let room = MOST_KNOWN_ROWS;
  for (const file of hashed.toReversed().toSorted((one, other) => Number(lasts.has(other)) - Number(lasts.has(one)))) {
    if (rowsOf(file.contents) > room) continue;
    room -= rowsOf(file.contents);
    kept.add(file);
  }
  return files.map((file) =>
    kept.has(file) ? file : { ...file, contents: file.contents?.map((each) => ({ ...each, hashes: undefined })) },
  );
}

export const describeLoaded = ({ label, at }: Loaded) => `${label} (${formatTime(at).slice(0, 19)})`;

export function describeLedger({ digests, latest }: LedgerValue): string {
  const last = latest.at(-1);
  return counted(digests.length / DIGEST_LENGTH, "file") + (last ? `, the last ${describeLoaded(last)}` : "");
}

/** What two files must share, beside their content, to be the same. */
const SCOPES = { folder: dirname, name: (label: string) => label };
type Scope = keyof typeof SCOPES;

const inScope = (scope: Scope, digest: string, label: string) =>
  createHash("sha256")
    .update(`${digest} ${SCOPES[scope](label)}`)
    .digest("hex")
    .slice(0, DIGEST_LENGTH);

export const hasName = (file: Loaded, label: string) => file.label === label || !!file.otherNames?.includes(label);

/** The files that have been loaded, known by their content and, with a `scope`, by their subfolder or name too. */
export class Ledger {
  readonly #digests = new Set<string>();
  readonly #latest: Loaded[];
  readonly #scope: Scope | undefined;
  hasChanged = false;

  constructor({ digests, latest }: LedgerValue = { digests: "", latest: [] }, scope?: Scope) {
    this.#scope = scope;
    for (let at = 0; at < digests.length; at += DIGEST_LENGTH) this.#digests.add(digests.slice(at, at + DIGEST_LENGTH));
    this.#latest = [...latest];
  }

  /** The file may have been loaded with another scope, or with none. */
  has(digest: string, label: string): boolean {
    if ((["folder", "name"] as const).some((scope) => this.#digests.has(inScope(scope, digest, label)))) return true;
    if (!this.#digests.has(digest)) return false;
    const same = this.#scope && this.find(digest, label);
    if (!same) return true;
    return this.#scope === "name" ? hasName(same, label) : dirname(same.label) === dirname(label);
  }

  /** Known only of the latest files. One from the folder of `label` comes first. */
  find(digest: string, label: string): Loaded | undefined {
    const same = this.#latest.filter((each) => each.digest === digest);
    return same.findLast((each) => dirname(each.label) === dirname(label)) ?? same.at(-1);
  }

  get latest(): Loaded[] {
    return this.#latest.slice(-MOST_DESCRIBED);
  }

  /** The latest files that were written after this time. */
  newerThan(time: number): Loaded[] {
    return this.#latest.filter(({ modified = 0, at }) => Math.min(modified, at) > time);
  }

  /** The latest files that had this name. */
  named(label: string): Loaded[] {
    return this.#latest.filter((each) => each.label === label);
  }

  /** The latest files that came under any of these names, loaded or passed over, and those that have grown from them. */
  versionsOf(...labels: string[]): Loaded[] {
    const digests = new Set<string | undefined>();
    return this.#latest.filter((each) => {
      const isVersion = digests.has(each.from) || labels.some((label) => hasName(each, label));
      if (isVersion) digests.add(each.digest);
      return isVersion;
    });
  }

  /** The latest files of its folder, whatever their names. One without rows is the start of any file, and so is left out. */
  beside(label: string): Loaded[] {
    const folder = dirname(label);
    return this.latest.filter((each) => (each.rows ?? rowsOf(each.contents)) > 0 && dirname(each.label) === folder);
  }

  /** The latest files that may have the same rows as one of this name. */
  comparedWith(label: string): Loaded[] {
    return this.#scope ? this.beside(label) : this.latest;
  }

  /** Whether a file of some name has already gone on from `start`. Under another name it may have been another sender's. */
  hasGrownAs(start: Loaded, isNamesake: (file: Loaded) => boolean): boolean {
    if (!start.hasGrown) return false;
    const grown = this.#latest.filter(({ from, contents }) => from === start.digest && contents);
    return grown.length === 0 || grown.some(isNamesake);
  }

  /** The smaller files of which this one may be a continuation, the largest last. In the archive it can only be its own. */
  shorter({ label, size, isArchived }: { label: string; size: number; isArchived?: boolean }): Loaded[] {
    const files = isArchived
      ? this.#latest.filter((each) => hasName(each, label))
      : [...this.beside(label), ...this.versionsOf(label)];
    return files.filter((each) => each.size < size).sort((one, other) => one.size - other.size);
  }

  /** Under each of their names, the files of the last day of loading and those that may have been cut. They may have gone on. */
  mayHaveGrown(): Loaded[] {
    const since = (this.#latest.at(-1)?.at ?? 0) - DAY;
    const unended = new Set(this.#latest.filter(({ isUnended }) => isUnended).slice(-MOST_WATCHED));
    return this.#latest.flatMap((each) => {
      const { at, cameAt = 0, rows, otherNames = [] } = each;
      if (rows === undefined || (Math.max(at, cameAt) < since && !unended.has(each))) return [];
      const twins = cameAt < since ? [] : otherNames.slice(-MOST_WATCHED);
      return [each, ...twins.map((label) => ({ ...each, label }))];
    });
  }

  /** Whether a file of its name and of this size was loaded after it. */
  isFollowedBy({ label, digest }: Loaded, size: number): boolean {
    const from = this.#latest.findIndex((each) => each.digest === digest);
    return this.#latest.slice(from).some((each) => hasName(each, label) && each.size === size);
  }

  /** Notes that a loaded file has come again under this name. */
  addName(same: Loaded, label: string): void {
    const { otherNames = [] } = same;
    const names = hasName(same, label) ? otherNames : [...otherNames, label].slice(-MOST_DESCRIBED);
    this.#latest[this.#latest.indexOf(same)] = { ...same, otherNames: names, cameAt: Date.now() };
    this.hasChanged = true;
    // The rows of a file that was only saved again are known by the first one that had them.
    const first = !same.contents && same.from && same.from !== same.digest && this.find(same.from, label);
    if (first && !hasName(first, label)) this.addName(first, label);
  }

  /** `start` is the loaded file whose rows it has. It has further rows if it has `contents`. */
  add(file: Omit<Loaded, "at">, start?: Loaded): void {
    const digest = this.#scope ? inScope(this.#scope, file.digest, file.label) : file.digest;
    this.#digests.delete(digest);
    // The other folder's list answers for a twin, and may be reset.
    if (!file.twinOf) this.#digests.add(digest);
    if (start && !file.contents) this.addName(start, file.label);
    else if (start && !file.twinOf) this.#latest[this.#latest.indexOf(start)] = { ...start, hasGrown: true };
    this.#latest.push({ ...file, from: start?.digest, at: Date.now() });
    this.hasChanged = true;
  }

  get value(): LedgerValue {
    return {
      digests: [...this.#digests].slice(-MOST_REMEMBERED).join(""),
      latest: withinRoom(this.#latest.slice(-MOST_DESCRIBED)),
    };
  }
}
