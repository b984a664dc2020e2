import type { TextChunks } from "../records/documents.ts";
import { Malformed } from "../records/record.ts";
import { parseXml } from "./parse-xml.ts";
import type { RowPath } from "./xml-paths.ts";
import { elementsAt } from "./xml-paths.ts";
import { DOCUMENT, ELEMENT, TEXT, TreeNode } from "./xml-tree.ts";

/** Elements and texts that are held at once. */
const MOST_NODES = 5_000_000;

/**
 * What `make` makes of each element that the path finds. Where the path is plain, only the part of the document that
 * starts `reach` levels above a row is held in memory, with the attributes of what lies above it.
 */
export async function* xmlRows<Row>(
  chunks: TextChunks,
  path: RowPath,
  reach: number,
  make: (element: TreeNode) => Row,
  checkOuter?: (name: string) => void,
): AsyncGenerator<Row[]> {
  const { names = [] } = path;
  const unitDepth = Math.max(0, names.length - reach);
  const document = new TreeNode(DOCUMENT, "#document", null, 0);
  const rows: Row[] = [];
  let [current, depth, order, released] = [document, 0, 0, 0];
  const reading = parseXml(chunks, {
    open(name, attributes, line) {
      if (depth++ === 0) checkOuter?.(name);
      current = new TreeNode(ELEMENT, name, current, ++order, attributes);
      current.line = line;
      if (order - released <= MOST_NODES) return;
      const advice = "Choose the rows by a plain path, and the fields from within them";
      throw new Malformed(
        "XML",
        `over ${MOST_NODES / 1e6} million elements and texts would be held at once. ${advice}`,
        line,
      );
    },
    text(text) {
      if (depth === 0 || depth < unitDepth) return;
      if (current.lastChild?.nodeType === TEXT) current.lastChild.nodeValue += text;
      else new TreeNode(TEXT, "#text", current, ++order).nodeValue = text;
    },
    close() {
      const parent = current.parentNode!;
      // Each ancestor has just the one child by now, so the path finds the rows of this part alone.
      if (depth === unitDepth) for (const element of elementsAt(document, names)) rows.push(make(element));
      if (depth-- <= unitDepth) {
        parent.firstChild = parent.lastChild = null;
        released = order;
      }
      current = parent;
    },
  });
  for await (const _ of reading) if (rows.length > 0) yield rows.splice(0);
  if (unitDepth === 0) yield path.select(document).map(make);
}
