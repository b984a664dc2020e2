import { createRequire } from "node:module";
import { messageOf } from "../../../base/errors.ts";
import type { TreeNode } from "./xml-tree.ts";
import { ELEMENT, textOf, xmlOf } from "./xml-tree.ts";

interface Evaluated {
  toArray?(): TreeNode[];
  stringValue(): string;
}

/** The library's `parse`, which its declarations leave out. */
interface XPathLibrary {
  parse(path: string): { evaluate(options: { node: TreeNode; namespaces(prefix: string): string }): Evaluated };
}

function compile(path: string): (node: TreeNode) => Evaluated {
  const explain = (error: unknown) =>
    new Error(
      `The XPath ${path} is not understood: ${messageOf(error).replace(/^XPath parse error$/, "check its spelling")}`,
    );
  try {
    const parsed = (createRequire(import.meta.url)("xpath") as XPathLibrary).parse(path);
    return (node) => {
      try {
        return parsed.evaluate({ node, namespaces: (prefix) => prefix });
      } catch (error) {
        throw explain(error);
      }
    };
  } catch (error) {
    throw explain(error);
  }
}

const NAME = String.raw`(?:[\p{L}_][\p{L}\d_.-]*:)?[\p{L}_][\p{L}\d_.-]*`;
const PLAIN_ROWS = new RegExp(String.raw`^/?(?:${NAME}|\*)(?:/(?:${NAME}|\*))*$`, "u");
const PLAIN_FIELD = new RegExp(String.raw`^((?:\.\./)*)((?:${NAME}/)*)(?:@(${NAME})/)?$`, "u");

const isNamed = (node: TreeNode, name: string) => node.nodeName === name || (name === "*" && node.nodeType === ELEMENT);

/** The elements that names lead to, at most `most` of them. */
export function elementsAt(
  node: TreeNode,
  names: readonly string[],
  most = Infinity,
  level = 0,
  found: TreeNode[] = [],
): TreeNode[] {
  if (level === names.length) found.push(node);
  else {
    for (let child = node.firstChild; child && found.length < most; child = child.nextSibling)
      if (isNamed(child, names[level])) elementsAt(child, names, most, level + 1, found);
  }
  return found;
}

export interface RowPath {
  /** Its names, if it is nothing else. */
  names?: string[];
  select(document: TreeNode): TreeNode[];
}

export function rowPath(given: string): RowPath {
  const path = given.trim().replace(/(?<=.)\/$/, "");
  const names = PLAIN_ROWS.test(path) ? path.split("/").filter(Boolean) : undefined;
  if (names) return { names, select: (document) => elementsAt(document, names) };
  const evaluate = compile(path);
  return { select: (document) => evaluate(document).toArray?.() ?? [] };
}

export interface FieldPath {
  /** How many levels above the row it looks at elements. The attributes of ancestors are always at hand. */
  reach: number;
  /** Undefined if it finds nothing. */
  read(row: TreeNode): string | undefined;
}

export function fieldPath(given: string, asXml: boolean): FieldPath {
  const path = given.trim();
  const spell = asXml ? xmlOf : textOf;
  const plain = PLAIN_FIELD.exec(`${path}/`.replace(/^\.\//, ""));
  if (!plain) {
    const evaluate = compile(path);
    const looksAround =
      /\.\.|(^|[^\w\]*./)\s-]|[\s(,]\s*)\/|(parent|ancestor|preceding|following)[\w-]*::|\b(id|lang)\(/.test(path);
    function read(row: TreeNode): string | undefined {
      const result = evaluate(row);
      if (!result.toArray) return result.stringValue();
      const [first] = result.toArray();
      return first && spell(first);
    }
    return { reach: looksAround ? Infinity : 0, read };
  }
  const [ups, names, attribute] = [plain[1].length / 3, plain[2].split("/").filter(Boolean), plain[3]];
  return {
    reach: attribute && names.length === 0 ? 0 : ups,
    read(row) {
      let from: TreeNode | null = row;
      for (let level = 0; level < ups; level++) from = from?.parentNode ?? null;
      const found = from ? elementsAt(from, names, attribute ? Infinity : 1) : [];
      return attribute
        ? found.find(({ given: own }) => own?.[attribute] !== undefined)?.given![attribute]
        : found[0] && spell(found[0]);
    },
  };
}
