import { messageOf } from "../../base/errors.ts";
import type { TableDescription } from "../databases/connections/catalog.ts";
import { columnNamed } from "../databases/connections/catalog.ts";
import type { Database } from "../databases/connections/database.ts";
import { copyName } from "./choose-tables.ts";
import type { Link } from "./definitions.ts";
import { isIdentity, keyNames, ownName } from "./definitions.ts";
import type { SourceTable } from "./source-table.ts";
import type { Index } from "./structure.ts";
import { readForeignKeys, readIndexes, sameColumns } from "./structure.ts";

/** Keeps a copy's keys and indexes like its source's. All of this runs outside a transaction. */

export interface Pair {
  source: SourceTable;
  copy: TableDescription;
  links: Link[];
}

/** Runs a statement that the copy can do without, and gives the database's reason if it refuses. */
export async function tryToDefine(target: Database, statement: string): Promise<string | undefined> {
  try {
    await target.execute(statement);
    return undefined;
  } catch (error) {
    // A lost or closed connection is no refusal.
    await target.version().catch(() => Promise.reject(error));
    return messageOf(error);
  }
}

/** `role` is a part of its name: `ix` for a plain index, `key` for a unique one, and `pk` for one that is to be the key. */
function indexSql(
  { dialect }: Database,
  { source, copy }: Pair,
  { columns, descending }: Pick<Index, "columns" | "descending">,
  role: "ix" | "key" | "pk",
) {
  const unique = role !== "ix";
  const parts = columns.map((name, at) => {
    const { quoted, declared } = columnNamed(copy, name);
    // A unique index on the start of a text would refuse rows that differ.
    return `${(!unique && dialect.indexed?.(quoted, declared)) || quoted}${descending[at] ? " DESC" : ""}`;
  });
  const name = dialect.quote(ownName(source, columns, role));
  const on = dialect.indexTakesNoSchema ? dialect.quote(copy.name) : copy.quoted;
  return `CREATE ${unique ? "UNIQUE " : ""}INDEX ${name} ON ${on} (${parts.join(", ")})`;
}

const keyIndex = ({ source }: Pair) => ({ columns: keyNames(source), descending: [] });

function keySql(target: Database, pair: Pair, built?: Index): string {
  const { changeColumn, quote, replication } = target.dialect;
  const { copy, source } = pair;
  if (built && replication!.keyFromIndex) return replication!.keyFromIndex(copy.quoted, quote(built.name));
  if (!changeColumn) return indexSql(target, pair, keyIndex(pair), "key");
  const list = keyNames(source).map((name) => columnNamed(copy, name).quoted);
  return `ALTER TABLE ${copy.quoted} ADD PRIMARY KEY (${list.join(", ")})`;
}

/** Gives the copy its key, unless it has it. */
export async function addKey(target: Database, pair: Pair): Promise<void> {
  const { source, copy } = pair;
  const names = keyNames(source);
  const indexes = await readIndexes(target, copy);
  const isKey = ({ kind, special, columns }: Index) =>
    kind !== "" && !special && sameColumns(columns.toSorted(), names.toSorted());
  const primary = indexes.find(({ kind }) => kind === "primary");
  if (primary && !isKey(primary) && !indexes.some(isKey)) {
    const fault = `The key of ${copy.reference} is (${primary.columns.join(", ")}), but its source's is (${names.join(", ")})`;
    throw new Error(`${fault}. Drop the copy to have it made again, or list the table with a "Key"`);
  }
  const built = primary
    ? undefined
    : indexes.find((index) => isKey(index) && index.name === ownName(source, names, "pk"));
  if (names.length === 0 || (indexes.some(isKey) && !built)) return;
  const refusal = await tryToDefine(target, keySql(target, pair, built));
  if (refusal) throw new Error(`The table ${copy.reference} cannot get the key (${names.join(", ")}): ${refusal}`);
}

/** Where deleted rows stay, a new row may have the same values as one of them, so only the key is unique. */
function wantedIndexes(source: SourceTable, removes: boolean): Index[] {
  return source.indexes.flatMap((index) => {
    const columns = index.columns.map(copyName);
    if (index.special) return (source.notCarried.add(`the index ${index.name}`), []);
    if (sameColumns(columns, keyNames(source))) return [];
    if (index.kind && !removes)
      source.notCarried.add(`the uniqueness of (${columns.join(", ")}), as deleted rows stay`);
    return { ...index, columns, kind: removes ? index.kind : "" };
  });
}

/** Drops those of Replicate's foreign keys and unique indexes that would refuse rows which the source now allows. */
export async function dropOutdated(target: Database, pairs: Pair[], removes: boolean): Promise<void> {
  const { quote, replication } = target.dialect;
  for (const pair of pairs) await dropForeignKeys(target, pair, pair.links);
  for (const pair of pairs) {
    const { source, copy } = pair;
    const wanted = wantedIndexes(source, removes).flatMap(({ kind, columns }) => (kind ? [columns] : []));
    for (const { name, columns } of await readIndexes(target, copy)) {
      const isWanted = [keyNames(source), ...wanted].some((each) => sameColumns(each, columns));
      if (isWanted || name !== ownName(source, columns, "key")) continue;
      // MySQL keeps an index that a foreign key uses.
      await dropForeignKeys(target, pair);
      await target.execute(replication!.dropIndex(copy.quoted, quote(copy.schema), quote(name)));
    }
  }
}

/** Drops the foreign keys that Replicate made, apart from those that are `kept`. */
export async function dropForeignKeys(
  target: Database,
  { copy }: Pick<Pair, "copy">,
  kept: Link[] = [],
): Promise<void> {
  const { quote, replication } = target.dialect;
  const { foreignKeys } = replication!;
  if (!foreignKeys) return;
  for (const { name } of await readForeignKeys(target, copy)) {
    if (/_fk_[\da-f]{6}$/.test(name) && !kept.some((link) => link.name === name))
      await target.execute(foreignKeys.drop(copy.quoted, quote(name)));
  }
}

/**
 * Tasks that may run at the same time, and that build the key's index and the plain indexes of a copy that has just been
 * filled. What they cannot build is left to `addKey` and `addIndexes`, which say why.
 */
export async function firstIndexes(target: Database, pair: Pair, removes: boolean) {
  const { keyFromIndex } = target.dialect.replication!;
  const key = keyIndex(pair);
  const wanted = wantedIndexes(pair.source, removes);
  const present = await readIndexes(target, pair.copy);
  const covered = [...present.filter(({ special }) => !special), ...wanted.filter(({ kind }) => kind)];
  const statements: string[] = [];
  if (keyFromIndex && key.columns.length > 0 && !present.some(({ kind }) => kind))
    statements.push(indexSql(target, pair, key, "pk"));
  for (const index of wanted) {
    if (covered.some(({ columns }) => sameColumns(columns, index.columns))) continue;
    covered.push(index);
    statements.push(indexSql(target, pair, index, "ix"));
  }
  const inTurn = (some: string[]) => async (database: Database) => {
    for (const statement of some) await tryToDefine(database, statement);
  };
  return keyFromIndex ? statements.map((statement) => inTurn([statement])) : [inTurn(statements)];
}

export async function addIndexes(target: Database, pair: Pair, removes: boolean): Promise<void> {
  const { source, copy } = pair;
  const present = await readIndexes(target, copy);
  // A unique index also serves as a plain one, so those are made first.
  for (const index of wantedIndexes(source, removes).toSorted((a, b) => b.kind.length - a.kind.length)) {
    const same = present.filter(({ special, columns }) => !special && sameColumns(columns, index.columns));
    if (index.kind && !same.some(({ kind }) => kind)) {
      const refusal = await tryToDefine(target, indexSql(target, pair, index, "key"));
      if (refusal) source.notCarried.add(`the uniqueness of (${index.columns.join(", ")}) (${refusal})`);
      else same.push(index);
    }
    const refusal = same.length > 0 ? undefined : await tryToDefine(target, indexSql(target, pair, index, "ix"));
    if (refusal) source.notCarried.add(`the index ${index.name} (${refusal})`);
    else present.push(index);
  }
}

export async function addForeignKeys(target: Database, { source, copy, links }: Pair): Promise<void> {
  const { quote, replication } = target.dialect;
  const { foreignKeys } = replication!;
  const present = links.length > 0 ? await readForeignKeys(target, copy) : [];
  for (const { name, definition, columns, what } of links) {
    const same = present.filter((key) => sameColumns(key.columns, columns));
    const own = same.find((key) => key.name === name);
    const isUsers = same.some((key) => !links.some((link) => link.name === key.name));
    if (isUsers || (own && !own.unchecked)) continue;
    if (!foreignKeys) {
      source.notCarried.add(`${what}, which only a new table can get`);
      continue;
    }
    const refusal = own
      ? undefined
      : await tryToDefine(target, foreignKeys.add(copy.quoted, { name: quote(name), definition }));
    if (refusal) source.notCarried.add(`${what} (${refusal})`);
    else if (foreignKeys.check && (await tryToDefine(target, foreignKeys.check(copy.quoted, quote(name)))))
      source.notes.add(`Some of its rows break ${what}, so that is not validated.`);
  }
}

/** Lets a copy number new rows after those that it was given. */
export async function advanceIdentities(target: Database, { source, copy }: Pair): Promise<void> {
  const { advanceIdentity } = target.dialect.replication!;
  for (const column of source.columns.filter((each) => isIdentity(source, each))) {
    const own = columnNamed(copy, column.field.name);
    if (advanceIdentity && own.generated) await target.execute(advanceIdentity(copy.quoted, own));
  }
}
