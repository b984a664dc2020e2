import type { FieldPath } from "./xml-paths.ts";
import type { TreeNode } from "./xml-tree.ts";
import { ELEMENT, textOf, xmlOf } from "./xml-tree.ts";

const below = (path: string, step: string) => (path ? `${path}/${step}` : step);

/** Whether an attribute is XML Schema's `nil`, under whichever prefix the document gives it. */
function isNilName(element: TreeNode, name: string): boolean {
  if (!name.endsWith(":nil")) return false;
  const prefix = name.slice(0, -":nil".length);
  for (let node: TreeNode | null = element; node; node = node.parentNode) {
    const namespace = node.given?.[`xmlns:${prefix}`];
    if (namespace) return namespace.endsWith("/XMLSchema-instance");
  }
  return prefix === "xsi";
}

/** Whether an empty element says that it has no value. */
function isNil(node: TreeNode): boolean {
  for (const name in node.given)
    if (isNilName(node, name) && /^\s*(true|1)\s*$/.test(node.given[name])) return !textOf(node).trim();
  return false;
}

/** Calls `found` with the path and text of each attribute and innermost element of a row. A second of a name has `[2]`. */
export function eachValue(element: TreeNode, found: (path: string, text: string) => void, path = ""): void {
  let hasAttributes = false;
  for (const key in element.given) {
    if (isNilName(element, key)) continue;
    hasAttributes = true;
    if (!/^(xmlns|xsi)(:|$)/.test(key)) found(below(path, `@${key}`), element.given[key]);
  }
  let counts: Map<string, number> | undefined;
  let text = "";
  for (let child = element.firstChild; child; child = child.nextSibling) {
    if (child.nodeType !== ELEMENT) text += child.nodeValue;
    else {
      const count = ((counts ??= new Map()).get(child.nodeName) ?? 0) + 1;
      counts.set(child.nodeName, count);
      eachValue(child, found, below(path, count > 1 ? `${child.nodeName}[${count}]` : child.nodeName));
    }
  }
  if ((!counts && path && !hasAttributes) || text.trim()) found(path || ".", text);
}

/** The same for what is left of a document without its rows, with paths from the top. */
export function eachOuterValue(document: TreeNode, found: (path: string, text: string) => void): void {
  const outer = document.firstChild;
  if (outer) eachValue(outer, found, `/${outer.nodeName}`);
}

/** A field's text, nothing, or the first of its values with one that would be lost. */
type Reading = string | undefined | { first: string; lost: string };

/** Reads a field. A repeat loses nothing if it is blank, the same again, or what one of the `known` paths finds. */
export function valueReader(path: FieldPath, asXml: boolean, repeats: "fail" | "first" | "join", known: Set<string>) {
  const { attribute } = path;
  const spell = attribute ? (node: TreeNode) => node.given![attribute] : asXml ? xmlOf : textOf;
  const most = repeats === "first" ? 1 : Infinity;

  function valueOf(found: TreeNode[] | string): Reading {
    if (typeof found === "string") return found;
    if (found.length === 0) return undefined;
    if (spell === textOf && isNil(found[0]) && (repeats === "first" || found.every(isNil))) return undefined;
    const first = spell(found[0]);
    if (found.length === 1 || repeats === "first") return first;
    if (repeats === "join")
      return found
        .map(spell)
        .filter((text) => text.trim())
        .join(", ");
    const isLost = (node: TreeNode, text = spell(node)) =>
      text !== first && text.trim() !== "" && !(path.pathTo && known.has(path.pathTo(node)));
    const lost = found.find((node) => isLost(node));
    return lost ? { first, lost: spell(lost) } : first;
  }

  let anchor: TreeNode | null = null;
  let found: TreeNode[] | string = [];
  let reading: Reading;
  return {
    fresh: (from: TreeNode) => valueOf(path.find(from, most)),

    /** Rows that share the ancestor which the path starts at share one reading. */
    ofRow(row: TreeNode): Reading {
      const next = path.anchorOf(row);
      if (next === anchor) return reading;
      anchor = next;
      const nodes = next ? path.find(next, most) : [];
      if (nodes !== found) reading = valueOf(nodes);
      found = nodes;
      return reading;
    },
  };
}
