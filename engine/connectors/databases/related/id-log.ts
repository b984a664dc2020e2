import { messageOf } from "../../../base/errors.ts";
import { rowRange } from "../../../data/batch.ts";
import { asText, columnOf, constantColumn } from "../../../data/column.ts";
import { fromJson, toJson } from "../../../data/json.ts";
import { KeyTable } from "../../../data/key-table.ts";
import { keysOf } from "../../../data/keys.ts";
import type { Value } from "../../../data/value.ts";
import type { TableDescription } from "../connections/catalog.ts";
import { columnNamed, describeTable } from "../connections/catalog.ts";
import { RefusedError } from "../connections/database-error.ts";
import type { Database } from "../connections/database.ts";
import { inParts } from "../connections/round-trips.ts";
import { joinName, nameParts } from "../drivers/sql-text.ts";
import { MOST_IN_A_LIST } from "../keys/matching.ts";
import type { RelatedTable } from "../connections/relations.ts";
import { recordHashes } from "./sampled-records.ts";
import { SimilarIds } from "./similar-ids.ts";

const lengths = {
  target_table: 200,
  source: 100,
  legacy_id: 255,
  new_id: 1000,
  row_hash: undefined,
  record_hash: undefined,
};

/** So many records of each of a run's first writes to a table get a `record_hash`. */
const SAMPLED_RECORDS = 20;
const SAMPLED_WRITES = 10;

/** The row with no table and no id, which runs lock so that one at a time creates the records of lookups. */
const LOCK_ROW = "target_table = '' AND source = '' AND legacy_id = ''";

/** The new id of a record that was deleted, and whose key another record has since got. */
export const KEY_REUSED = "";

export interface Entry {
  newId: string | null;
  /** What `RowHashes` made of the row. */
  rowHash: string | null;
}

/** Makes the log unless it is there. Another run may be doing the same. */
export async function createLog(database: Database, reference: string): Promise<void> {
  if (await describeTable(database, reference)) return;
  const { declare, tableOptions = "" } = database.dialect;
  const columns = Object.entries(lengths).map(
    ([name, length]) => `${name} ${declare({ name, type: "text", length }, false)}`,
  );
  const table = database.quoteNew(...nameParts(reference));
  try {
    await database.execute(
      `CREATE TABLE ${table} (${columns.join(", ")}, PRIMARY KEY (target_table, source, legacy_id)) ${tableOptions}`,
    );
  } catch (cause) {
    if (await describeTable(database, reference)) return;
    throw new Error(`Cannot make the log table ${reference} in "${database.name}": ${messageOf(cause)}`, { cause });
  }
}

/** A primary key as the log has it: its value, or a JSON array of several. */
export function keyAsText({ primaryKey }: RelatedTable, values: Value[]): string | null {
  const texts = values.map((value, at) => String(toJson(value, { type: primaryKey[at].type })));
  return texts.length > 1 ? JSON.stringify(texts) : (texts[0] ?? null);
}

export function keyFromText({ primaryKey }: RelatedTable, text: string): Value[] {
  const texts: string[] = primaryKey.length > 1 ? JSON.parse(text) : [text];
  return primaryKey.map(({ type }, at) => (type === "boolean" ? texts[at] === "true" : fromJson(texts[at], { type })));
}

/** The table that maps legacy ids to the keys of their records. */
export class IdLog {
  readonly table: TableDescription;
  readonly #database: Database;
  readonly #targets: TableDescription["columns"];
  /** By table, the new ids that were logged before this run first added to it. */
  readonly #earlierIds = new Map<RelatedTable, KeyTable>();
  readonly #writes = new Map<RelatedTable, number>();

  constructor(database: Database, table: TableDescription) {
    if (!table.transactional)
      throw new Error(`The log table ${table.reference} has no transactions, so it could not commit with the rows`);
    this.table = table;
    this.#database = database;
    this.#targets = Object.keys(lengths).map((name) => columnNamed(table, name));
  }

  /** By legacy id, the entries of those that are logged. */
  async read(table: RelatedTable, source: string, legacyIds: string[]): Promise<Map<string, Entry>> {
    const { literal } = this.#database.dialect;
    const among = this.#entriesOf(table, source);
    const fields = ["legacy_id", "new_id", "row_hash"].map((name) => ({ name, type: "text" as const }));
    const literals = Array.from(new Set(legacyIds), (id) => literal(id, "text"));
    const found = new Map<string, Entry>();
    for (const part of inParts(literals, ({ length }) => length, MOST_IN_A_LIST)) {
      const query = `SELECT legacy_id, new_id, row_hash FROM ${this.table.quoted} WHERE ${among} AND legacy_id IN (${part.join()})`;
      const [ids, keys, hashes] = (await this.#database.queryAll(query, fields)).columns.map(
        (column) => asText(column).strings,
      );
      for (const [at, id] of ids.entries()) found.set(id!, { newId: keys[at], rowHash: hashes[at] });
    }
    return found;
  }

  /** All the legacy ids that are logged now. */
  async similarIds(table: RelatedTable, source: string): Promise<SimilarIds> {
    const ids = new SimilarIds();
    const query = `SELECT legacy_id FROM ${this.table.quoted} WHERE ${this.#entriesOf(table, source)}`;
    for await (const { columns } of this.#database.query(query, [{ name: "legacy_id", type: "text" }]))
      ids.add(columns[0]);
    return ids;
  }

  #entriesOf(table: RelatedTable, source: string): string {
    const { literal } = this.#database.dialect;
    return `target_table = ${literal(this.nameOf(table), "text")} AND source = ${literal(source, "text")}`;
  }

  async lists(table: RelatedTable): Promise<boolean> {
    const { literal, firstRows } = this.#database.dialect;
    const query = `SELECT 1 FROM ${this.table.quoted} WHERE target_table = ${literal(this.nameOf(table), "text")}`;
    return Boolean(await this.#database.value(firstRows(query, 1)));
  }

  async write(
    table: RelatedTable,
    source: string,
    legacyIds: Value[],
    newIds: (string | null)[],
    rowHashes?: Value[],
  ): Promise<void> {
    const { length } = legacyIds;
    if (length === 0) return;
    const writes = this.#writes.get(table) ?? 0;
    this.#writes.set(table, writes + 1);
    const sampled =
      writes < SAMPLED_WRITES ? await recordHashes(this.#database, table, newIds.slice(0, SAMPLED_RECORDS)) : undefined;
    const hashes = [
      rowHashes ? columnOf("text", rowHashes) : constantColumn("text", null, length),
      sampled
        ? columnOf(
            "text",
            newIds.map((id) => sampled.get(id!) ?? null),
          )
        : constantColumn("text", null, length),
    ];
    const shared = [this.nameOf(table), source].map((text) => constantColumn("text", text, length));
    const columns = [...shared, columnOf("text", legacyIds), columnOf("text", newIds), ...hashes];
    await this.#database.insert({
      table: this.table.quoted,
      targets: this.#targets,
      columns,
      rows: rowRange(0, length),
    });
  }

  /** Call it with the keys of new records, before they are logged. An entry that has one of them is for a deleted record. */
  async voidReused(table: RelatedTable, newIds: (string | null)[]): Promise<void> {
    const { literal } = this.#database.dialect;
    const among = `target_table = ${literal(this.nameOf(table), "text")}`;
    let earlier = this.#earlierIds.get(table);
    if (!earlier) {
      earlier = new KeyTable();
      const query = `SELECT new_id FROM ${this.table.quoted} WHERE ${among}`;
      for await (const { columns, length } of this.#database.query(query, [{ name: "new_id", type: "text" }]))
        earlier.add(keysOf(columns, columns, length));
      this.#earlierIds.set(table, earlier);
    }
    if (earlier.size === 0) return;
    const columns = [columnOf("text", newIds)];
    const found = earlier.find(keysOf(columns, columns, newIds.length));
    const reused = newIds.filter((_, at) => found[at] >= 0).map((id) => literal(id!, "text"));
    for (const part of inParts(reused, ({ length }) => length, MOST_IN_A_LIST))
      await this.#database.execute(
        `UPDATE ${this.table.quoted} SET new_id = ${literal(KEY_REUSED, "text")} WHERE ${among} AND new_id IN (${part.join()})`,
      );
  }

  /** Call it outside a transaction, before `lock` is used. */
  async addLockRow(): Promise<void> {
    const { quoted } = this.table;
    if (await this.#database.value(`SELECT 1 FROM ${quoted} WHERE ${LOCK_ROW}`)) return;
    await this.#database
      .execute(`INSERT INTO ${quoted} (target_table, source, legacy_id) VALUES ('', '', '')`)
      .catch((error: unknown) =>
        error instanceof RefusedError && error.failure.code === "DUPLICATE_KEY" ? undefined : Promise.reject(error),
      );
  }

  /** Waits for any other transaction that has called this, and keeps others waiting until this one ends. */
  async lock(): Promise<void> {
    await this.#database.execute(`UPDATE ${this.table.quoted} SET new_id = NULL WHERE ${LOCK_ROW}`);
  }

  nameOf({ schema, name }: RelatedTable): string {
    return schema === this.table.schema ? name : joinName(schema, name);
  }
}
