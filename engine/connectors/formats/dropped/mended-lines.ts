// A returned workbook says which line of which file each of its rows mends. So no line need be added twice.
import { counted } from "../../../../shared/run-words.ts";
import type { RowSource } from "../../../../shared/run.ts";
import type { StepRun } from "../../../sdk/step.ts";
import type { RecordConverter } from "../records/typed-records.ts";
import { knownHashes } from "./added-rows.ts";
import type { SoundTable } from "./inspect-file.ts";
import type { Loaded, Mends } from "./ledger.ts";
import { describeLoaded, rowsOf } from "./ledger.ts";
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

/** By their hashes, the returned workbooks that this run reads. Their records are stored when it commits. */
export const mendingsOf = (run: StepRun) =>
  run.shared("mended lines", () => new Map<string, { mends: Mends; hasSheets: boolean }>());

/** Notes the rows of returned workbooks that go back again. Another mending of their lines is then no second one. */
export async function noteReturned(run: StepRun, rows: { source?: RowSource; position: number }[]): Promise<void> {
  const mendings = await mendingsOf(run);
  for (const { source, position } of rows) {
    const { digest = "", table } = source?.dropped ?? {};
    const mending = mendings.get(digest);
    if (mending) (mending.mends.returned ??= []).push(placeOf(table?.sheet, position, mending.hasSheets));
  }
}

/**
 * Adds to `repeated` the mended rows that one of the `later` files has brought, if it had no others. Throws if it had, as
 * equal rows may then be other facts. `unmended` are the hashes of the rows as they were first sent.
 */
export async function findMendedElsewhere(
  label: string,
  tables: SoundTable[],
  repeated: Set<number>[],
  later: Loaded[],
  unmended: Set<number>,
): Promise<void> {
  for (const file of later) {
    const equal = new Map<string, [table: number, row: number]>();
    for (const content of file.contents ?? []) {
      const hashes = knownHashes(content);
      for (const [index, table] of tables.entries()) {
        const sums = await table.sumsBy(content);
        if (!sums?.repeatsAny(content)) continue;
        const left = new Map<number, number>();
        for (const hash of hashes) left.set(hash, (left.get(hash) ?? 0) + 1);
        for (let row = 0; row < table.rows; row++) {
          const count = left.get(sums.hashOf(row));
          if (!count) continue;
          left.set(sums.hashOf(row), count - 1);
          equal.set(`${index} ${row}`, [index, row]);
        }
      }
    }
    const mended = [...equal.values()].filter(
      ([index, row]) => !repeated[index].has(row) && !unmended.has(tables[index].sums.hashOf(row)),
    );
    if (mended.length > 0 && (equal.size < rowsOf(file.contents) || file.hasUnread))
      throw new Error(
        `${label} has ${counted(mended.length, "mended row")} that ${describeLoaded(file)} had too. If that file brought ` +
          "the same mending, take such rows out. If they are other facts, remove the last two columns and save the " +
          "workbook under another name. If equal rows are always new facts, set changedFiles: load",
      );
    for (const [index, row] of mended) repeated[index].add(row);
  }
}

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
  for (const file of known.filter((each) => !rounds.has(each))) {
    const returned = new Set(file.mends?.returned);
    for (const [place, line, hash] of file.mends?.rows ?? []) {
      if (hash === null) continue;
      if (!returned.has(place)) bringers.set(line, file);
      brought.add(`${line} ${hash}`);
    }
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
