import type { Column } from "../../data/column.ts";
import { columnList } from "../databases/drivers/sql-text.ts";
import type { CopyTable } from "./copy-table.ts";
import { batchOf } from "./copy-table.ts";
import { digestsOf } from "./known-rows.ts";
import type { Range, TablePlan } from "./piece.ts";
import { BATCH_ROWS, rangeCondition } from "./piece.ts";
import type { Snapshot } from "./snapshot.ts";

/**
 * A foreign key's action changes rows without moving their cursor. So both sides add up a hash of each row's key and
 * referring columns, which differs whatever has happened to the parent, and whether or not that is copied.
 */

/** Just too large for 32 bits, so that PostgreSQL reckons in 64. No product below needs more than 63. */
const PRIME = 2_147_483_659;
const MULTIPLIER = 950_706_376;
/** Null must not count as 0, or as another likely key. */
const FOR_NULL = 1_343_714_438;

/** A hash of whole numbers that every database agrees on. It is squared twice, so that changes do not cancel out. */
function hashSql(columns: string[]): string {
  const mixed = columns.reduce(
    (hash, column) => `((${hash} + COALESCE(${column} % ${PRIME} + ${PRIME}, ${FOR_NULL})) * ${MULTIPLIER} % ${PRIME})`,
    "1",
  );
  const squared = `(${mixed} * ${mixed} % ${PRIME})`;
  return `${squared} * ${squared} % ${PRIME - 2}`;
}

const totalSql = (columns: string[]) => `COALESCE(SUM(${hashSql(columns)}), 0)`;

class DigestTotal {
  value = 0;

  add(columns: Column[]): void {
    for (const digest of digestsOf(columns).values) this.value = (this.value + (digest % 2 ** 52)) % 2 ** 52;
  }
}

/** Whether the rows of a range refer to the same parents in the source and the copy. */
export async function referencesAgree(snapshot: Snapshot, copy: CopyTable, table: TablePlan, range: Range) {
  const { references, columns, key, source } = table;
  if (!references) return true;
  const chosen = references.columns.map((at) => columns[at]);
  const from = `${source} WHERE ${rangeCondition(range, columns[key[0]].quoted)}`;
  if (references.areWhole) {
    const query = `SELECT ${totalSql(chosen.map(({ quoted }) => quoted))} FROM ${from}`;
    const totals = await Promise.all([
      snapshot.use((database) => database.value(query)),
      copy.aggregateReferences(range, totalSql),
    ]);
    return totals[0] === totals[1];
  }
  const [theirs, own] = [new DigestTotal(), new DigestTotal()];
  const fields = chosen.map(({ field }) => field);
  async function readSource(): Promise<void> {
    for await (const rows of snapshot.read(`SELECT ${columnList(chosen)} FROM ${from}`, fields, BATCH_ROWS))
      theirs.add(copy.fitReferences(batchOf(rows.columns)));
  }
  await Promise.all([readSource(), copy.readReferences(range, (found) => own.add(found))]);
  return theirs.value === own.value;
}
