import { describeTable, demandTable } from "../connections/catalog.ts";
import type { Database } from "../connections/database.ts";
import type { RelatedTable } from "../connections/relations.ts";
import { joinName, nameParts } from "../drivers/sql-text.ts";
import { createLog, IdLog } from "./id-log.ts";
import type { RecordNode } from "./record-tree.ts";
import { refuseIfRenamed } from "./renamed-tables.ts";

/** The logs of a load. Unless `logTable` names a schema, each table's is in its own schema, whatever the connection's is. */
export class IdLogs {
  /** Those that are written or locked. */
  readonly written: string[];
  readonly #logTable: string;
  readonly #nodes: RecordNode[];
  readonly #locked: string[];
  readonly #opened = new Map<string, IdLog>();

  constructor(logTable: string, nodes: RecordNode[]) {
    this.#logTable = logTable;
    this.#nodes = nodes;
    this.#locked = this.#referencesOf(nodes.filter((node) => node.creates));
    this.written = this.#referencesOf(nodes.filter((node) => node.creates || (node.isNew && node.legacyId)));
  }

  /** Makes those that are missing. Call it outside a transaction. */
  async prepare(database: Database, sharesLookups: boolean): Promise<void> {
    const logged = this.#nodes.filter((node) => node.legacyId);
    for (const reference of new Set([...this.written, ...this.#referencesOf(logged)]))
      await createLog(database, reference);
    const logAt = async (reference: string) => new IdLog(database, await demandTable(database, reference));
    if (sharesLookups) for (const reference of this.#locked) await (await logAt(reference)).addLockRow();
    for (const table of new Set(logged.map((node) => node.table)))
      await refuseIfRenamed(database, table, await logAt(this.#referenceOf(table)));
  }

  async open(database: Database): Promise<void> {
    for (const reference of this.#referencesOf(this.#nodes)) {
      const table = await describeTable(database, reference);
      if (table) this.#opened.set(reference, new IdLog(database, table));
    }
  }

  /** A table whose records have legacy ids always has one. */
  of(table: RelatedTable): IdLog | undefined {
    return this.#opened.get(this.#referenceOf(table));
  }

  /** Keeps other runs from creating the records of lookups until this transaction ends. */
  async lock(): Promise<void> {
    for (const reference of this.#locked) await this.#opened.get(reference)!.lock();
  }

  #referenceOf({ schema }: RelatedTable): string {
    const [name, ...more] = nameParts(this.#logTable);
    return more.length > 0 || !schema ? this.#logTable : joinName(schema, name);
  }

  /** Sorted, so that all runs lock them in one order. */
  #referencesOf(nodes: RecordNode[]): string[] {
    return [...new Set(nodes.map(({ table }) => this.#referenceOf(table)))].toSorted();
  }
}
