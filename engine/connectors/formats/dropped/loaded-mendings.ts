// A row that was loaded from a mended workbook may come once more, in an ordinary file or in the workbook of another file.
import { counted } from "../../../../shared/run-words.ts";
import { addToGroup } from "../../../base/groups.ts";
import type { RowRange, RowSums } from "./added-rows.ts";
import type { SoundTable } from "./inspect-file.ts";
import type { Loaded } from "./ledger.ts";
import { describeLoaded, rowsOf } from "./ledger.ts";
import type { LoadedFiles } from "./loaded-files.ts";
import { findByReference, referenceIn } from "./mended-lines.ts";

/** The hashes of the rows of a returned workbook that did not go back again. */
function acceptedRows({ mends }: Loaded): number[] {
  const returned = new Set(mends?.returned);
  return (mends?.rows ?? []).flatMap(([place, , hash]) => (hash === null || returned.has(place) ? [] : [hash]));
}

/** By their hashes in the columns of each workbook, the workbook of each mended row that a table may have. */
async function mendingsFor(table: SoundTable, workbooks: Loaded[]) {
  const bySums = new Map<RowSums, Map<number, Loaded[]>>();
  for (const workbook of workbooks) {
    const all = new Set<RowSums | undefined>();
    for (const content of workbook.contents ?? []) all.add(await table.sumsBy(content));
    for (const sums of all) {
      if (!sums) continue;
      const byHash = bySums.get(sums) ?? new Map<number, Loaded[]>();
      for (const hash of acceptedRows(workbook)) addToGroup(byHash, hash, workbook);
      bySums.set(sums, byHash);
    }
  }
  return bySums;
}

/**
 * Adds to `repeated` the rows that the workbooks among the `earlier` files have brought, if the file has no others. Throws
 * if it has, or if it mends the lines of another file, as equal rows may then be other facts. Only rows `added` count.
 */
export async function findLoadedMendings(
  label: string,
  tables: SoundTable[],
  repeated: Set<number>[],
  { earlier, files, added }: { earlier: Loaded[]; files: LoadedFiles; added?: RowRange[] },
): Promise<void> {
  const isReturned = referenceIn(tables) !== undefined;
  const first = files.firstOf(tables)?.digest;
  // The workbooks of one file are compared by their lines.
  const workbooks = earlier.filter(({ mends, firstOf }) => mends && !(isReturned && firstOf === first));
  const unmended = new Map<Loaded, Set<number>>();
  const equal: { index: number; row: number; workbook: Loaded }[] = [];
  let hasMore = isReturned || tables.some(({ unread }) => unread.length > 0);
  for (const [index, table] of tables.entries()) {
    const [start, end] = added?.[index] ?? [0, table.rows];
    const found = new Set(repeated[index]);
    for (const [sums, byHash] of await mendingsFor(table, workbooks))
      for (let row = start; row < end; row++) {
        const hash = sums.hashOf(row);
        const workbook = byHash.has(hash) && !found.has(row) ? byHash.get(hash)!.pop() : undefined;
        if (!workbook) continue;
        if (!unmended.has(workbook))
          unmended.set(workbook, await files.hashesOf(findByReference(files.known, workbook.firstOf)));
        if (unmended.get(workbook)!.has(hash)) continue;
        // It may have a value in an optional column that the workbook lacked.
        hasMore ||= hash !== table.sums.hashOf(row);
        found.add(row);
        equal.push({ index, row, workbook });
      }
  }
  if (equal.length > 0 && (hasMore || equal.length < rowsOf(tables))) {
    const [{ workbook }] = equal;
    const own = equal.filter((each) => each.workbook === workbook);
    throw new Error(
      `${label} has ${counted(own.length, "row")} that the mended workbook ${describeLoaded(workbook)} has brought already. ` +
        "If it is the same mending, take such rows out. If equal rows are new facts, set changedFiles: load",
    );
  }
  for (const { index, row } of equal) repeated[index].add(row);
}
