import { sameName } from "../../../../shared/names.ts";
import { messageOf, SettingError } from "../../../base/errors.ts";
import { onSetting } from "../../../sdk/field-settings.ts";
import type { TableColumn } from "../connections/catalog.ts";
import { columnNamed } from "../connections/catalog.ts";
import type { Mapped } from "../values/mapping.ts";
import type { PathPart } from "./paths.ts";
import { findLink, LEGACY_ID } from "./paths.ts";
import type { Given, PlannedPath, PlannedPaths, RelatedSettings } from "./related-settings.ts";
import type { ForeignKey, RelatedTable, Relations } from "../connections/relations.ts";
import { referredColumns } from "../connections/relations.ts";
import type { Touch } from "../../../sdk/environment/touches.ts";

/** One of the records that a row makes or refers to. */
export interface RecordNode {
  /** For messages, as in `customer.contacts[0]`. */
  path: string;
  table: RelatedTable;
  /** It is made for each row. Otherwise it is looked up. */
  isNew: boolean;
  /** It is looked up, and made if it is missing. */
  creates: boolean;
  /** A lookup compares those that are not `onlyWritten`. */
  values: (Mapped & { onlyWritten: boolean })[];
  /** It is logged or looked up under this. */
  legacyId?: Given & { source: string };
  /** The fields that lead to it or through it. A row in which all are null has no such record. */
  fields: number[];
  parents: Branch[];
  children: Branch[];
  /** The columns whose values other records, or the log, need of it. */
  needed: TableColumn[];
}

export interface Branch {
  key: ForeignKey;
  index?: number;
  node: RecordNode;
  /** The columns that refer, and those that they refer to. */
  own: TableColumn[];
  referred: TableColumn[];
}

export const nodesOf = (node: RecordNode): RecordNode[] => [
  node,
  ...[...node.parents, ...node.children].flatMap((branch) => nodesOf(branch.node)),
];

/** The tables and columns of these records, for lineage. A column that refers to another record has no field. */
export function recordsOf(nodes: RecordNode[], input: { name: string }[]): Touch["records"] {
  const fromParents = nodes.flatMap(({ children }) => children);
  return nodes.flatMap((node) => {
    const branches = [...node.parents, ...fromParents.filter((branch) => branch.node === node)];
    const keys = branches.flatMap(({ own }) => own).map(({ name }) => ({ column: name }));
    const columns = [...node.values.map(({ column, index }) => ({ column, field: input.at(index)?.name })), ...keys];
    const ways = [...(node.isNew ? [] : [false]), ...(node.isNew || node.creates ? [true] : [])];
    return ways.map((isWritten) => ({ table: node.table.reference, isWritten, columns }));
  });
}

const emptyNode = (path: string, table: RelatedTable, isNew: boolean): RecordNode => ({
  path,
  table,
  isNew,
  creates: false,
  values: [],
  fields: [],
  parents: [],
  children: [],
  needed: [],
});

function need(node: RecordNode, columns: TableColumn[]): void {
  node.needed = [...new Set([...node.needed, ...columns])];
}

async function follow(from: RecordNode, part: PathPart, relations: Relations): Promise<RecordNode> {
  const { name, index } = part;
  if (!from.isNew && index !== undefined) throw new Error(`${from.path} is looked up, so it cannot have new records`);
  const { key, to } = findLink(from.table, part);
  const branches = to === "parent" ? from.parents : from.children;
  const known = branches.find((each) => each.key === key && (to === "parent" || each.index === index));
  if (known && known.index !== index) throw new Error(`Another path has ${known.node.path} for the same record`);
  if (known) return known.node;
  const path = `${from.path}.${name}${index === undefined ? "" : `[${index}]`}`;
  const node = emptyNode(path, await relations.table(key[to]), index !== undefined);
  const [parent, child] = to === "parent" ? [node, from] : [from, node];
  const referred = referredColumns(key, parent.table);
  need(parent, referred);
  branches.push({ key, index, node, referred, own: key.columns.map((column) => columnNamed(child.table, column)) });
  return node;
}

function addLegacyId(node: RecordNode, { index, field, lookup, source = "" }: PlannedPath): void {
  if (node.legacyId) throw new Error(`${node.path} has a legacy id already`);
  if (lookup !== "find") throw new Error("A record cannot be created from a legacy id alone. Load its table first");
  if (node.table.primaryKey.length === 0)
    throw new Error(`The table ${node.table.reference} has no primary key for the log to name`);
  node.legacyId = { index, field, source };
  if (node.isNew) need(node, node.table.primaryKey);
}

function addValue(node: RecordNode, name: string, { index, field, lookup, source }: PlannedPath): void {
  const { name: column } = columnNamed(node.table, name);
  if (node.values.some((each) => each.column === column))
    throw new Error(`Another path leads to ${node.path}.${column} too`);
  if (node.isNew && lookup !== "find")
    throw new Error(`${node.path} is a new record, so "In a lookup" does not apply to it`);
  if (source !== undefined) throw new Error(`Only a path that ends in ${LEGACY_ID} has a source`);
  node.creates ||= lookup !== "find";
  node.values.push({ index, field, column, onlyWritten: lookup === "fill" });
}

async function addPath(root: RecordNode, planned: PlannedPath, relations: Relations): Promise<void> {
  const [first, ...parts] = planned.parts;
  if (!sameName(first.name, root.table.name) || first.via || first.index !== undefined)
    throw new Error(`The path ${planned.path} must start with the table's name, ${root.table.name}`);
  const { name } = parts.pop()!;
  let node = root;
  for (const part of parts) {
    node = await follow(node, part, relations);
    if (!planned.isFixed && planned.lookup !== "fill") node.fields.push(planned.index);
  }
  if (name === LEGACY_ID) addLegacyId(node, planned);
  else addValue(node, name, planned);
}

function checkLookup({ path, isNew, legacyId, values, parents }: RecordNode): void {
  if (isNew) return;
  if (legacyId && values.length + parents.length > 0)
    throw new Error(`${path} is looked up both by its legacy id and by values. Keep one`);
  if (!legacyId && parents.length === 0 && values.every(({ onlyWritten }) => onlyWritten))
    throw new Error(`${path} has no value to be looked up by`);
}

/** The records that the paths describe, from the one that each row is. Throws a `SettingError` for a path that leads nowhere. */
export async function recordTree(settings: RelatedSettings, { paths, legacyId }: PlannedPaths, relations: Relations) {
  const table = await relations.table(settings.table);
  const root = emptyNode(table.name, table, true);
  root.legacyId = { ...legacyId, source: settings.source };
  need(root, table.primaryKey);
  for (const [at, planned] of paths.entries()) {
    await addPath(root, planned, relations).catch((error: unknown) => {
      throw new SettingError(["paths", at, "path"], messageOf(error));
    });
  }
  for (const node of nodesOf(root)) {
    onSetting("paths", () => checkLookup(node));
    if ((node.isNew || node.creates) && !node.table.transactional)
      throw new SettingError(
        "paths",
        `The table ${node.table.reference} has no transactions, so a row could not go in whole or not at all`,
      );
  }
  return root;
}
