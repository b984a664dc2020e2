import { isDeepStrictEqual } from "node:util";
import type { Node } from "yaml";
import { isMap, isNode, isSeq, parseDocument, Parser, visit } from "yaml";

interface Comment {
  offset: number;
  source: string;
}

/** Where a key or an item started, and where it starts now. One that is `gone` has the place of what held it. */
interface Move {
  from: number;
  to: number;
  gone: boolean;
}

function commentsIn(token: unknown): Comment[] {
  if (typeof token !== "object" || token === null) return [];
  return "type" in token && token.type === "comment" ? [token as never] : Object.values(token).flatMap(commentsIn);
}

type Item = Record<string, unknown> | null;

const shares =
  (...keys: string[]) =>
  (one: Item, other: Item) =>
    keys.every((key) => one?.[key] !== undefined && one[key] === other?.[key]);

/** What makes two items of a list the same one, from the surest sign down. The last pairs up what was edited. */
const signs = [
  isDeepStrictEqual,
  shares("name"),
  shares("from", "to"),
  shares("field"),
  (one: Item, other: Item) => one?.type === other?.type,
];

function pairUp(before: Node[], after: Node[]): Map<Node, Node> {
  const pairs = new Map<Node, Node>();
  const values = new Map([...before, ...after].map((node) => [node, node.toJSON() as Item]));
  const free = new Set(after);
  for (const isSame of signs) {
    for (const item of before.filter((each) => !pairs.has(each))) {
      const twin = [...free].find((other) => isSame(values.get(item)!, values.get(other)!));
      if (twin && free.delete(twin)) pairs.set(item, twin);
    }
  }
  return pairs;
}

/** In the order of the earlier file. */
function* movesOf(before: unknown, after: unknown, outer: number): Generator<Move> {
  const move = (node: Node, twin: unknown): Move => {
    return { from: node.range![0], to: isNode(twin) ? twin.range![0] : outer, gone: !isNode(twin) };
  };
  if (isMap(before)) {
    const later = isMap(after) ? after.items : [];
    const isNew = ({ key }: (typeof later)[number]) => !before.items.some((item) => String(item.key) === String(key));
    for (const { key, value } of before.items) {
      if (!isNode(key)) continue;
      const renamed = () => later.find((item) => isNew(item) && isMap(value) && String(item.value) === String(value));
      const twin = later.find((item) => String(item.key) === String(key)) ?? renamed();
      yield move(key, twin?.key);
      yield* movesOf(value, twin?.value, move(key, twin?.key).to);
    }
  } else if (isSeq(before)) {
    const items = before.items.filter(isNode);
    const pairs = pairUp(items, isSeq(after) ? after.items.filter(isNode) : []);
    for (const item of items) {
      yield move(item, pairs.get(item));
      yield* movesOf(item, pairs.get(item), move(item, pairs.get(item)).to);
    }
  }
}

/**
 * Newly written YAML with every comment of the file that it replaces, each above or beside what it was about.
 * A comment on something that has gone stays above what held it.
 */
export function withCommentsOf(stored: Uint8Array | undefined, text: string): string {
  const earlier = new TextDecoder().decode(stored);
  const comments = commentsIn([...new Parser().parse(earlier)]).sort((one, other) => one.offset - other.offset);
  if (comments.length === 0) return text;
  const document = parseDocument(text);
  const moves = [...movesOf(parseDocument(earlier).contents, document.contents, 0)];
  const lineOf = (offset: number) => text.slice(0, offset).split("\n").length - 1;
  const lines = text.split("\n").map((own) => ({ own, above: [] as string[], hasRoom: true }));
  visit(document, {
    Scalar(_, node) {
      const breaks = !node.type?.startsWith("BLOCK") && text.slice(node.range![0], node.range![1]).includes("\n");
      if (breaks) lines[lineOf(node.range![0])].hasRoom = false;
    },
  });
  for (const { offset, source } of comments) {
    const start = earlier.lastIndexOf("\n", offset) + 1;
    const move = moves.find(({ from }) => from >= start);
    const line = lines[move ? lineOf(move.to) : lines.length - 1];
    if (move && move.from < offset && !move.gone && line.hasRoom) {
      Object.assign(line, { own: `${line.own} ${source}`, hasRoom: false });
    } else {
      line.above.push(/^ */.exec(line.own)![0] + source);
      if (/^\r?\n\r?\n/.test(earlier.slice(offset + source.length))) line.above.push("");
    }
  }
  return lines.flatMap(({ above, own }) => [...above, own]).join("\n");
}
