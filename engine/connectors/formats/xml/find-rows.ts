import { SettingError, withFixes } from "../../../base/errors.ts";
import type { TextChunks } from "../records/documents.ts";
import { onlyRowsFix } from "../records/outside-rows.ts";
import { parseXml } from "./parse-xml.ts";

const LOOKED_AT = 50_000;

/** An element that only has attributes or text, and comes no more often than this, is some values and no list. */
const MOST_REPEATED_VALUES = 20;

/** The elements at one path. */
interface Kind {
  path: string;
  parent: string;
  depth: number;
  count: number;
  /** The names of their attributes and children. */
  parts: Set<string>;
  hasChildren: boolean;
  /** The places of the first and the last among all elements. */
  first: number;
  last: number;
}

async function kindsIn(text: TextChunks): Promise<Kind[]> {
  const kinds = new Map<string, Kind>();
  const open: Kind[] = [];
  let elements = 0;
  const reading = parseXml(text, {
    open(name, attributes) {
      const parent = open.at(-1);
      const path = `${parent?.path ?? ""}/${name}`;
      if (parent) parent.hasChildren = true;
      parent?.parts.add(name);
      const place = { path, parent: parent?.path ?? "", depth: open.length + 1, first: ++elements };
      const kind = kinds.get(path) ?? { ...place, count: 0, parts: new Set(), hasChildren: false, last: 0 };
      for (const attribute in attributes) kind.parts.add(`@${attribute}`);
      kind.count++;
      kind.last = elements;
      kinds.set(path, kind);
      open.push(kind);
    },
    close: () => void open.pop(),
  });
  for await (const _ of reading) if (elements > LOOKED_AT) break;
  return [...kinds.values()];
}

const isStructured = ({ parts }: Kind) => parts.size > 0;

/** The outermost element that repeats. Failing that, the innermost one that holds all the rest. */
function mainKind(all: Kind[]): Kind | undefined {
  const [repeated] = all
    .filter(({ count }) => count > 1)
    .sort(
      (one, other) => +isStructured(other) - +isStructured(one) || one.depth - other.depth || other.count - one.count,
    );
  const isAlone = (depth: number) => all.filter((each) => each.depth <= depth).length === depth;
  if (repeated && (isStructured(repeated) || isAlone(repeated.depth))) return repeated;
  return all.findLast((each) => isStructured(each) && isAlone(each.depth)) ?? all[0];
}

/** A lone sibling is more likely a header or a total, unless it lies among the rows or has just their parts. */
function isAlsoRow(kind: Kind, main: Kind): boolean {
  const shared = [...kind.parts].filter((part) => main.parts.has(part)).length;
  if (kind.parent !== main.parent || shared === 0) return false;
  const isAmongRows = kind.first > main.first && kind.first < main.last;
  return kind.count > 1 || isAmongRows || (shared === kind.parts.size && shared === main.parts.size);
}

/** The path of a document's rows, of all their kinds. It refuses a document that holds unlike lists. */
export async function findRows(text: TextChunks, label: string): Promise<string | undefined> {
  const all = await kindsIn(text);
  const main = mainKind(all);
  if (!main) return undefined;
  const kinds = all.filter((kind) => kind === main || isAlsoRow(kind, main));
  const rows = kinds.map(({ path }) => path).join(" | ");
  const isWithin = (kind: Kind, outers: Kind[]) => outers.some(({ path }) => `${kind.path}/`.startsWith(`${path}/`));
  const lists = all.filter(
    (kind) => kind.count > (kind.hasChildren ? 1 : MOST_REPEATED_VALUES) && !isWithin(kind, kinds),
  );
  const others = lists.filter((list) => !lists.some(({ path }) => list.path.startsWith(`${path}/`)));
  if (others.length === 0) return rows;
  const choices = [rows, ...others.slice(0, 4).map(({ path }) => path)];
  const message = `${label} holds several lists: ${choices.join(", ")}. Set Rows to the one that you want`;
  throw withFixes(new SettingError("rows", message), choices.map(onlyRowsFix));
}
