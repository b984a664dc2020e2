// A returned workbook says which line of which file each of its rows mends. So no line need be added twice.
import type { RecordConverter } from "../records/typed-records.ts";
import type { SoundTable } from "./inspect-file.ts";
import type { Loaded, Mends } from "./ledger.ts";
import { describeLoaded } from "./ledger.ts";
import { referenceOf } from "./returned-rows.ts";

export const referenceIn = (tables: SoundTable[]) => tables.map(({ table }) => referenceOf(table)).find(Boolean);

export const findByReference = (known: Loaded[], reference?: string) =>
  reference ? known.findLast(({ digest }) => digest.startsWith(reference)) : undefined;

/** The workbooks that rows have been through. Each of them had those rows rejected. */
function earlierRounds(known: Loaded[], reference: string): Set<Loaded> {
  const rounds = new Set<Loaded>();
  let round = findByReference(known, reference);
  while (round?.mends && !rounds.has(round)) {
    rounds.add(round);
    round = findByReference(known, round.mends.reference);
  }
  return rounds;
}

const placeOf = (sheet: string | undefined, line: number | string, hasSheets: boolean) =>
  hasSheets ? `${sheet}!${line}` : String(line);

/**
 * What a returned workbook mends, and for each table the rows that another has brought just so. Undefined for any other
 * file. Throws if another has brought one of its lines with other values.
 */
export async function findMends(
  label: string,
  tables: SoundTable[],
  known: Loaded[],
  converter: (table: SoundTable) => RecordConverter,
): Promise<{ mends: Mends; repeated: Set<number>[] } | undefined> {
  const reference = referenceIn(tables);
  if (!reference) return undefined;
  const origin = findByReference(known, reference);
  const firstLines = new Map(origin?.mends?.rows.map(([place, line]) => [place, line]));
  const rounds = earlierRounds(known, reference);
  const bringers = new Map<string, Loaded>();
  const brought = new Set<string>();
  for (const file of known.filter((each) => !rounds.has(each)))
    for (const [, line, hash] of file.mends?.rows ?? []) {
      if (hash === null) continue;
      bringers.set(line, file);
      brought.add(`${line} ${hash}`);
    }

  const rows: Mends["rows"] = [];
  const repeated = tables.map(() => new Set<number>());
  for (const [index, table] of tables.entries()) {
    const { sheet } = table.table;
    const fromLines = await table.fromLines();
    const convert = converter(table);
    let passed = 0;
    for await (const part of table.parts()) {
      const failed = new Set<number>();
      for (const column of convert.read(part.table).typed((row) => void failed.add(row)))
        if (typeof column === "function") column();
      for (const [row, number] of part.table.numbers.entries()) {
        const hash = table.sums.hashOf(passed + row);
        const from = fromLines.get(number);
        // A row that the sender has added is known by its values.
        const place = from ? placeOf(sheet, from, (origin?.contents?.length ?? 0) > 1) : `+${hash}`;
        const line = firstLines.get(place) ?? `${reference} ${place}`;
        const isRepeat = !failed.has(row) && brought.has(`${line} ${hash}`);
        const bringer = failed.has(row) || isRepeat ? undefined : bringers.get(line);
        if (bringer)
          throw new Error(
            `${label} row ${number} mends a line that has come with other values in ${describeLoaded(bringer)}. If it corrects ` +
              "a row that was loaded, change that row in the target and take it out here. If the row was rejected again, " +
              "mend it in the workbook that came back last",
          );
        if (isRepeat) repeated[index].add(passed + row);
        else rows.push([placeOf(sheet, number, tables.length > 1), line, failed.has(row) ? null : hash]);
      }
      passed += part.table.numbers.length;
    }
  }
  return { mends: { reference, rows }, repeated };
}
