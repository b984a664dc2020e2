// What a file would undo in a table that goes by keys, though it is not older than any other.
import type { RecordConverter } from "../records/typed-records.ts";
import { headingKey } from "./headings.ts";
import type { SoundTable } from "./inspect-file.ts";
import type { Loaded } from "./ledger.ts";
import { describeLoaded } from "./ledger.ts";
import { findByReference, referenceIn } from "./mended-lines.ts";
import type { Rivals } from "./older-files.ts";
import type { DropField } from "./settings.ts";

/** How the files of a run, and those before them, are read. */
export interface Archive {
  converter(table: SoundTable): RecordConverter;
  tablesOf(loaded: Loaded): Promise<SoundTable[] | undefined>;
}

type KeyedRow = { table: SoundTable; line: number; key: string; hash: number; isRead: boolean; filled: number[] };

/** The rows that have a key. `filled` has those of the `watched` fields that have a value. */
async function keyedRows(tables: SoundTable[], key: number[], archive: Archive, watched: number[] = []) {
  const rows: KeyedRow[] = [];
  for (const table of tables) {
    const convert = archive.converter(table);
    let passed = 0;
    for await (const part of table.parts()) {
      const failed = new Set(part.table.faults.map(([row]) => row));
      const typed = convert.read(part.table).typed((row) => void failed.add(row));
      const columns = typed.map((column) => (typeof column === "function" ? column() : column));
      for (const [row, line] of part.table.numbers.entries()) {
        const hash = table.sums.hashOf(passed++);
        const values = key.map((at) => columns[at].get(row));
        if (values.every((value) => value === null)) continue;
        const filled = watched.filter((at) => (columns[at].get(row) ?? "") !== "");
        rows.push({ table, line, key: values.join("\0"), hash, isRead: !failed.has(row), filled });
      }
    }
  }
  return rows;
}

const SHEET_LINES = 2 ** 32;

/** Gives a row's place in the file that it first came in, through however many returned workbooks. */
async function firstPlaces(tables: SoundTable[], known: Loaded[], archive: Archive) {
  type Places = (table: SoundTable, line: number) => number;
  const origin = findByReference(known, referenceIn(tables));
  const sent = origin && (await archive.tablesOf(origin));
  if (!sent) return ((table, line) => tables.indexOf(table) * SHEET_LINES + line) as Places;
  const earlier: Places = await firstPlaces(sent, known.slice(0, known.indexOf(origin)), archive);
  const lines = new Map<SoundTable, Map<number, string | null>>();
  for (const table of tables) lines.set(table, await table.fromLines());
  return ((table, line) => {
    const from = Number(lines.get(table)!.get(line));
    // A row that the sender has added comes after all others.
    return from > 0 ? earlier(sent.find((each) => each.table.sheet === table.table.sheet) ?? sent[0], from) : Infinity;
  }) as Places;
}

/** Throws if a mended line would replace a later line of its file. The rivals are that file and its returned workbooks. */
export async function refuseEarlierLines(
  label: string,
  tables: SoundTable[],
  { target, key, files }: Rivals,
  known: Loaded[],
  archive: Archive,
): Promise<void> {
  const placeOf = await firstPlaces(tables, known, archive);
  const own = await keyedRows(tables, key, archive);
  const atPlace = new Map(own.map((row) => [placeOf(row.table, row.line), row]));
  const lasts = new Map(own.filter(({ isRead }) => isRead).map((row) => [row.key, row]));
  const remedy = "If it is to replace that row, remove the last two columns and save the workbook under another name";
  for (const file of lasts.size > 0 ? files : []) {
    const others = await archive.tablesOf(file);
    if (!others)
      throw new Error(
        `${label} may replace a later line of ${describeLoaded(file)} in ${target}, as that file is no longer in the ` +
          `archive. Put it back, to have them compared. ${remedy}`,
      );
    const otherPlaceOf = await firstPlaces(others, known, archive);
    for (const other of await keyedRows(others, key, archive)) {
      const row = lasts.get(other.key);
      const place = otherPlaceOf(other.table, other.line);
      if (!row || !other.isRead || row.hash === other.hash || place <= placeOf(row.table, row.line)) continue;
      if (atPlace.has(place) && (atPlace.get(place)!.isRead || !referenceIn(others))) continue;
      throw new Error(
        `${label} row ${row.line} has the key of a later line, which is line ${other.line} of ${describeLoaded(file)}, and ` +
          `would replace it in ${target}. If the later line is to stay, take row ${row.line} out. ${remedy}`,
      );
    }
  }
}

/** Throws if a table lacks the column of a field, for which a loaded file has given one of its keys a value. */
export async function refuseBlanking(
  table: SoundTable,
  fields: DropField[],
  { target, key, files, keptFields }: Rivals,
  archive: Archive,
): Promise<void> {
  const absent = [...fields.keys()].filter(
    (at) =>
      !Object.hasOwn(table.columns, fields[at].name) && !key.includes(at) && !keptFields.includes(fields[at].name),
  );
  const headings = absent.map((at) => headingKey(fields[at].column ?? fields[at].name));
  const wider = files.filter(({ contents }) =>
    contents?.some((content) => headings.some((heading) => content.headings.includes(heading))),
  );
  if (wider.length === 0) return;
  const own = await keyedRows([table], key, archive);
  const open = new Map(own.filter(({ isRead }) => isRead).map((row) => [row.key, row.line]));
  for (const file of wider.toReversed()) {
    if (open.size === 0) break;
    const others = await keyedRows((await archive.tablesOf(file)) ?? [], key, archive, absent);
    for (const { key: shared, isRead, filled } of others.toReversed()) {
      if (!isRead || !open.has(shared)) continue;
      if (filled.length > 0)
        throw new Error(
          `${table.table.label} has no column for ${fields[filled[0]].name}, so its line ${open.get(shared)} would blank ` +
            `the value that ${describeLoaded(file)} gave that row in ${target}. Add the column: with the values if they ` +
            "are to stay, or empty if they are to go",
        );
      open.delete(shared);
    }
  }
}
