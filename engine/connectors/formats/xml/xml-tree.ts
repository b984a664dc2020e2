import type { Attributes } from "./parse-xml.ts";
import { escapeAttribute, escapeText, localName } from "./parse-xml.ts";

export const ELEMENT = 1;
const ATTRIBUTE = 2;
export const TEXT = 3;
export const DOCUMENT = 9;
const PRECEDING = 2;
const FOLLOWING = 4;

/**
 * As much of the DOM as XPath needs. A prefix stands for its namespace and a default namespace is ignored, so paths
 * spell names as the document does.
 */
export class TreeNode {
  readonly nodeType: number;
  readonly nodeName: string;
  readonly parentNode: TreeNode | null;
  readonly given: Attributes | undefined;
  /** Its place among the document's nodes. */
  readonly order: number;
  nodeValue: string | null = null;
  line = 1;
  firstChild: TreeNode | null = null;
  lastChild: TreeNode | null = null;
  previousSibling: TreeNode | null = null;
  nextSibling: TreeNode | null = null;
  #attributes: TreeNode[] | undefined;

  constructor(nodeType: number, nodeName: string, parent: TreeNode | null, order: number, given?: Attributes) {
    this.nodeType = nodeType;
    this.nodeName = nodeName;
    this.parentNode = parent;
    this.order = order;
    this.given = given;
    if (!parent || nodeType === ATTRIBUTE) return;
    this.previousSibling = parent.lastChild;
    if (parent.lastChild) parent.lastChild.nextSibling = this;
    else parent.firstChild = this;
    parent.lastChild = this;
  }

  get childNodes(): TreeNode[] {
    const children: TreeNode[] = [];
    for (let child = this.firstChild; child; child = child.nextSibling) children.push(child);
    return children;
  }

  get attributes() {
    const all = (this.#attributes ??= Object.entries(this.given ?? {}).map(([name, nodeValue], index) =>
      Object.assign(new TreeNode(ATTRIBUTE, name, this, this.order + 1 - 1 / (index + 2)), { nodeValue }),
    ));
    return Object.assign(all, { item: (index: number) => all[index] });
  }

  get ownerDocument(): TreeNode {
    return this.parentNode?.ownerDocument ?? this;
  }

  get ownerElement(): TreeNode | null {
    return this.parentNode;
  }

  get name(): string {
    return this.nodeName;
  }

  get localName(): string {
    return localName(this.nodeName);
  }

  get prefix(): string | null {
    return this.nodeName.includes(":") ? this.nodeName.split(":")[0] : null;
  }

  get namespaceURI(): string | null {
    return this.prefix;
  }

  removeLastChild(): void {
    this.lastChild = this.lastChild!.previousSibling;
    if (this.lastChild) this.lastChild.nextSibling = null;
    else this.firstChild = null;
  }

  compareDocumentPosition(other: TreeNode): number {
    return other.order < this.order ? PRECEDING : FOLLOWING;
  }
}

/** The node so many levels up. `Infinity` means the document. */
export function ancestorOf(node: TreeNode, levels: number): TreeNode | null {
  if (levels === Infinity) return node.ownerDocument;
  let ancestor: TreeNode | null = node;
  for (let level = 0; level < levels; level++) ancestor = ancestor?.parentNode ?? null;
  return ancestor;
}

/** All the text within a node. */
export function textOf(node: TreeNode): string {
  let text = node.nodeValue ?? "";
  for (let child = node.firstChild; child; child = child.nextSibling) text += textOf(child);
  return text;
}

export function xmlOf(node: TreeNode): string {
  if (node.nodeValue !== null) return escapeText(node.nodeValue);
  const inner = node.childNodes.map(xmlOf).join("");
  if (node.nodeType === DOCUMENT) return inner;
  const attributes = Object.entries(node.given ?? {}).map(([name, value]) => ` ${name}="${escapeAttribute(value)}"`);
  return `<${node.nodeName}${attributes.join("")}${inner ? `>${inner}</${node.nodeName}>` : "/>"}`;
}
