import type { RecordPath } from "../../../../shared/api/design.ts";
import { sameName } from "../../../../shared/names.ts";
import type { ForeignKey, RelatedTable, Relations } from "../connections/relations.ts";
import { referredColumns } from "../connections/relations.ts";

/** Paths such as `customer.contacts[0].phone`, which lead from a table along its foreign keys to a column. */

/** In place of a column, it stands for the id that the record had in the old system. */
export const LEGACY_ID = "@legacy";

export interface PathPart {
  name: string;
  /** The columns of the foreign key, where the name alone could mean several. */
  via?: string;
  /** With it, the part is a new record. Without, it is one that is looked up. */
  index?: number;
}

const PART = /(?:"((?:[^"]|"")+)"|([^."()[\]]+))(?:\(([^()]+)\))?(?:\[(\d+)\])?(?:\.(?!$)|$)/gy;

export function parsePath(path: string): PathPart[] {
  const matches = [...path.matchAll(PART)];
  const last = matches.at(-1);
  const isWhole = last && last.index + last[0].length === path.length && !last[3] && !last[4];
  if (!isWhole || matches.length < 2)
    throw new Error(`"${path}" is not a path (expected like customer.contacts[0].phone)`);
  return matches.map(([, quoted, plain, via, index]) => ({
    name: quoted?.replaceAll('""', '"') ?? plain.trim(),
    via: via?.replace(/\s*,\s*/g, ","),
    index: index === undefined ? undefined : Number(index),
  }));
}

const spelt = (name: string) => (/[."()[\]]/.test(name) ? `"${name.replaceAll('"', '""')}"` : name);

/** A way from a table to another. */
export interface Link {
  key: ForeignKey;
  to: "parent" | "child";
}

/** A parent is also known by the column that refers to it, with or without its `_id`. */
function namesOf({ key, to }: Link): string[] {
  const [column, other] = key.columns;
  const byColumn = to === "parent" && !other ? [column.replace(/(?<=.)(_id|_ID|Id|(?<=[a-z])ID)$/, ""), column] : [];
  return [...byColumn, key[to].name];
}

function linksCalled(table: RelatedTable, to: Link["to"], { name, via }: PathPart): Link[] {
  const links = (to === "parent" ? table.outgoing : table.incoming).map((key) => ({ key, to }));
  const fitting = links.filter(({ key }) => via === undefined || sameName(key.columns.join(), via));
  const byFirstName = fitting.filter((link) => sameName(namesOf(link)[0], name));
  return byFirstName.length > 0
    ? byFirstName
    : fitting.filter((link) => namesOf(link).some((each) => sameName(each, name)));
}

/** The shortest part that means just this link, without an index. */
function partFor(table: RelatedTable, link: Link): string {
  const [name] = namesOf(link);
  return linksCalled(table, link.to, { name }).length === 1
    ? spelt(name)
    : `${spelt(name)}(${link.key.columns.join()})`;
}

function linksOf({ outgoing, incoming }: RelatedTable): Link[] {
  return [
    ...outgoing.map((key): Link => ({ key, to: "parent" })),
    ...incoming.map((key): Link => ({ key, to: "child" })),
  ];
}

/** The link that a part of a path means. One with an index means a child, if there is one of its name. */
export function findLink(table: RelatedTable, part: PathPart): Link {
  const [parents, children] = [linksCalled(table, "parent", part), linksCalled(table, "child", part)];
  const found = part.index !== undefined && children.length > 0 ? children : parents;
  const listed = (links: Link[]) =>
    links.map((link) => partFor(table, link) + (link.to === "child" ? "[0]" : "")).join(", ");
  if (found.length === 1) return found[0];
  if (found.length > 1)
    throw new Error(`Several foreign keys link ${table.name} and ${part.name}. Write one of: ${listed(found)}`);
  if (children.length > 0)
    throw new Error(`A record of ${table.name} may have several of ${part.name}. Number it, as in ${listed(children)}`);
  const known = listed(linksOf(table));
  throw new Error(
    `No foreign key links ${table.name} and "${part.name}" (${known ? `it is linked to: ${known}` : "it has no links"})`,
  );
}

/** Paths are offered through this many links, the shortest first, and no more than `MOST_PATHS`. Longer ones work too. */
const MOST_LINKS = 3;
const MOST_PATHS = 3000;

interface Place {
  path: string;
  table: RelatedTable;
  /** The links that led here. */
  links: Link[];
}

export interface OfferedPath extends RecordPath {
  /** For a column that holds another record's generated id, which no old system knows: the way by its legacy id. */
  byLegacyId?: string;
  /** For the column that people know a looked-up record by: what the path calls that record. */
  names?: string;
}

/** A table's one column of text, or else the one that is called its name. */
function namingColumn({ name: table, columns }: RelatedTable): string | undefined {
  const texts = columns.filter(({ type, generated }) => type === "text" && !generated).map(({ name }) => name);
  if (texts.length === 1) return texts[0];
  const usual = ["name", `${table}name`, table, "title", "label"].map(letters);
  return usual.flatMap((each) => texts.filter((name) => letters(name) === each)).at(0);
}

async function wayByLegacyId(relations: Relations, { path, table }: Place, column: string) {
  const key = table.outgoing.find(({ columns }) => sameName(columns.join(), column));
  if (!key || !referredColumns(key, await relations.table(key.parent))[0]?.generated) return undefined;
  return `${path}.${partFor(table, { key, to: "parent" })}.${LEGACY_ID}`;
}

/** The paths that start at a table, with the index 0 for each child. */
export async function listPaths(relations: Relations, reference: string): Promise<OfferedPath[]> {
  const root = await relations.table(reference);
  const paths: OfferedPath[] = [];
  const places: Place[] = [{ path: spelt(root.name), table: root, links: [] }];
  for (const place of places) {
    const { path, table, links } = place;
    if (paths.length >= MOST_PATHS) break;
    const last = links.at(-1);
    const isFound = last?.to === "parent";
    const filled = last?.to === "child" ? last.key.columns : [];
    for (const { name, declared, generated } of table.columns) {
      if (generated || filled.some((column) => sameName(column, name))) continue;
      paths.push({
        path: `${path}.${spelt(name)}`,
        detail: isFound ? `look up in ${table.name}` : declared,
        byLegacyId: isFound ? undefined : await wayByLegacyId(relations, place, name),
        names: isFound && name === namingColumn(table) ? namesOf(last)[0] : undefined,
      });
    }
    if (last && table.primaryKey.length > 0) {
      const detail = isFound ? "look up by legacy id" : "log its legacy id";
      paths.push({ path: `${path}.${LEGACY_ID}`, detail });
    }
    if (isFound || links.length === MOST_LINKS || places.length > MOST_PATHS) continue;
    for (const link of linksOf(table)) {
      if (links.some(({ key }) => JSON.stringify(key) === JSON.stringify(link.key))) continue;
      const part = partFor(table, link) + (link.to === "child" ? "[0]" : "");
      places.push({
        path: `${path}.${part}`,
        table: await relations.table(link.key[link.to]),
        links: [...links, link],
      });
    }
  }
  return paths;
}

const letters = (name: string) => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

/**
 * The path that a field's name suggests: that of its column, or of a table and its column. A number at the end of the
 * name, as in `phone2`, counts children from 1. A field that is named like a record to look up, as `town`, is its name.
 */
export function pathForField(field: string, paths: OfferedPath[]): string | undefined {
  function find(name: string, among: OfferedPath[]) {
    const endsWith = (count: number) =>
      among.filter(
        ({ path }) =>
          letters(
            parsePath(path)
              .slice(-count)
              .map((part) => part.name)
              .join(""),
          ) === name,
      );
    const depth = ({ path }: OfferedPath) => parsePath(path).length;
    const byColumn = [...endsWith(2), ...endsWith(1)];
    const found = byColumn.length > 0 ? byColumn : among.filter(({ names }) => names && letters(names) === name);
    const [first, second] = found.toSorted((a, b) => depth(a) - depth(b));
    return !first || (second && depth(second) === depth(first)) ? undefined : (first.byLegacyId ?? first.path);
  }
  const [, stem, number] = /^(.+?)([1-9]\d?)$/.exec(letters(field)) ?? [];
  const children = paths.filter(({ path }) => path.includes("[0]"));
  return find(letters(field), paths) ?? (stem && find(stem, children)?.replace("[0]", `[${Number(number) - 1}]`));
}
