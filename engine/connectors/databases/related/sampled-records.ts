// The log knows a table by its name, and a record by its key. Hashes of a few records show whether those still mean the same.
import { crc32 } from "node:zlib";
import { groupBy } from "../../../base/groups.ts";
import type { Database } from "../connections/database.ts";
import type { RelatedTable } from "../connections/relations.ts";

const MOST_COMPARED = 100;

/** By key, a hash of each text or integer of these records, as JSON. Empty unless the key is one text or integer. */
export async function recordHashes(database: Database, table: RelatedTable, keys: (string | null)[]) {
  const { literal, quote } = database.dialect;
  const plain = table.columns.filter(({ type }) => type === "text" || type === "integer");
  const key = table.primaryKey.length === 1 ? plain.find(({ name }) => name === table.primaryKey[0].name) : undefined;
  const fitting = keys.filter((each) => each !== null && (key?.type === "text" || /^-?\d+$/.test(each)));
  if (!key || fitting.length === 0) return new Map<string, string>();
  const others = plain.filter((column) => column !== key);
  const list = fitting.map((each) => (key.type === "text" ? literal(each!, "text") : each));
  const names = [key, ...others].map(({ name }) => quote(name));
  const query = `SELECT ${names.join()} FROM ${table.quoted} WHERE ${names[0]} IN (${list.join()})`;
  const hashed = (values: string[]) =>
    Object.fromEntries(others.flatMap(({ name }, at) => (values[at] ? [[name, crc32(values[at])]] : [])));
  const rows = await database.texts(query, names.length);
  return new Map(rows.map(([id, ...values]) => [id, JSON.stringify(hashed(values))]));
}

/**
 * Whether a table has the records that a log has sampled under a name. An application may have edited them, so one value
 * that is still the same is enough, in a column that told them apart, and so is that all are. Undefined where nothing shows it either way.
 */
export async function hasLoggedRecords(database: Database, table: RelatedTable, log: string, name: string) {
  const { literal, firstRows } = database.dialect;
  const where = `target_table = ${literal(name, "text")} AND new_id <> '' AND record_hash IS NOT NULL`;
  const logged = await database.texts(
    firstRows(`SELECT new_id, record_hash FROM ${log} WHERE ${where}`, MOST_COMPARED),
    2,
  );
  const present = await recordHashes(
    database,
    table,
    logged.map(([key]) => key),
  );
  const pairs = logged.flatMap(([key, hashes]) => {
    const now = present.has(key) ? JSON.parse(present.get(key)!) : undefined;
    return now
      ? Object.entries(JSON.parse(hashes)).map(([column, hash]) => ({ column, hash, isSame: now[column] === hash }))
      : [];
  });
  const telling = [...groupBy(pairs, ({ column }) => column).values()].filter((values) => {
    const { size } = new Set(values.map(({ hash }) => hash));
    return size > 1 && size * 2 > values.length;
  });
  if (pairs.length > 0 && pairs.every(({ isSame }) => isSame)) return true;
  return telling.length > 0 ? telling.flat().some(({ isSame }) => isSame) : undefined;
}
