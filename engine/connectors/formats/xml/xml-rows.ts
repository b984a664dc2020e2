import type { TextChunks } from "../records/documents.ts";
import { Malformed } from "../records/record.ts";
import { parseXml } from "./parse-xml.ts";
import type { RowPath } from "./xml-paths.ts";
import { elementsAt, takesName } from "./xml-paths.ts";
import { DOCUMENT, ELEMENT, TEXT, TreeNode } from "./xml-tree.ts";

/** Elements and texts that are held at once. */
const MOST_NODES = 5_000_000;

/** What is wanted of a streamed document apart from its rows. The document's depth is 0. */
export interface Surroundings {
  /** Whether to keep an element that lies beside the rows or their ancestors, or an ancestor once it has ended. */
  wants(depth: number, name: string): boolean;
  /** Hears the name of the outer element. */
  began?(name: string, document: TreeNode): void;
  /** The rows themselves are not wanted. */
  skipsRows?: boolean;
  /** An ancestor of rows has ended, or the document has. It holds what was wanted, and no rows. */
  closed?(ancestor: TreeNode, depth: number): void;
}

/**
 * What `make` makes of each element that the path finds, after each chunk. Where the path is plain, only the part of
 * the document that starts `reach` levels above a row is held in memory, with its ancestors and what `around` wants.
 */
export async function* xmlRows<Row>(
  chunks: TextChunks,
  path: RowPath,
  reach: number,
  make: (element: TreeNode) => Row,
  around?: Surroundings,
): AsyncGenerator<Row[]> {
  const { levels = [] } = path;
  const partDepth = Math.max(0, levels.length - reach);
  const withinPart = levels.slice(partDepth);
  const document = new TreeNode(DOCUMENT, "#document", null, 0);
  const rows: Row[] = [];
  let current = document;
  let depth = 0;
  /** How many of the open elements lie on the path, down to a part. */
  let onPath = 0;
  /** How many of the open elements are passed over. */
  let skipped = 0;
  let order = 0;
  let held = 0;
  const heldBefore: number[] = [];

  function isKept(name: string): boolean {
    if (depth > onPath || depth >= partDepth) return true;
    if (!takesName(levels[depth], name)) return around?.wants(depth + 1, name) ?? false;
    return depth + 1 < partDepth || !around?.skipsRows;
  }

  const reading = parseXml(chunks, {
    open(name, attributes, line) {
      if (depth === 0 && skipped === 0) around?.began?.(name, document);
      if (skipped > 0 || !isKept(name)) {
        skipped++;
        return;
      }
      if (depth === onPath && depth < partDepth && takesName(levels[depth], name)) heldBefore[++onPath] = held;
      current = new TreeNode(ELEMENT, name, current, ++order, attributes);
      current.line = line;
      depth++;
      if (++held <= MOST_NODES) return;
      const advice = "Choose the rows by a plain path, and the fields by plain paths from them";
      const message = `over ${MOST_NODES / 1e6} million elements and texts would be held at once. ${advice}`;
      throw new Malformed("XML", message, line);
    },
    text(text) {
      if (skipped > 0 || depth === 0) return;
      if (depth === onPath && depth < partDepth && !(text.trim() && around?.wants(depth + 1, "#text"))) return;
      if (current.lastChild?.nodeType === TEXT) return void (current.lastChild.nodeValue += text);
      new TreeNode(TEXT, "#text", current, ++order).nodeValue = text;
      held++;
    },
    close(name) {
      if (skipped > 0) {
        skipped--;
        return;
      }
      if (depth === onPath) {
        if (depth < partDepth) around?.closed?.(current, depth);
        else for (const element of elementsAt(current, withinPart)) rows.push(make(element));
        if (depth === partDepth || !around?.wants(depth, name)) {
          current.parentNode!.removeLastChild();
          held = heldBefore[depth];
        }
        onPath--;
      }
      current = current.parentNode!;
      depth--;
    },
  });
  for await (const _ of reading) yield rows.splice(0);
  if (partDepth > 0) around?.closed?.(document, 0);
  yield partDepth === 0 ? path.select(document).map(make) : [];
}
