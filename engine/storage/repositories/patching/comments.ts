import type { Node } from "yaml";
import { isMap, isNode, isSeq, parseDocument, visit } from "yaml";
import { pairUp } from "./pairing.ts";
import { commentsOf } from "./source.ts";

/** Where a key or an item started, and where it starts now. One that is `gone` has the place of what held it. */
interface Move {
  from: number;
  to: number;
  gone: boolean;
}

function pairsOf(before: Node[], after: Node[]): Map<Node, Node> {
  const [earlier, later] = [before, after].map((nodes) => nodes.map((node): unknown => node.toJSON()));
  return new Map(pairUp(earlier, later).flatMap((from, at) => (from === undefined ? [] : [[before[from], after[at]]])));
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
    const pairs = pairsOf(items, isSeq(after) ? after.items.filter(isNode) : []);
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
  const comments = commentsOf(earlier);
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
