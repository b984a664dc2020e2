import { XmlNode } from "./xml.ts";

type Content = string | number | boolean | XmlNode | Tags;

/** Elements by their tags. A list repeats its tag, a flag is Y or N, and a node stands as it is. */
export interface Tags {
  [tag: string]: Content | Content[] | undefined;
}

export function element(name: string, content: Content): XmlNode {
  if (content instanceof XmlNode) return content;
  const node = new XmlNode(name);
  if (typeof content === "boolean") node.content = content ? "Y" : "N";
  else if (typeof content !== "object") node.content = String(content);
  else {
    for (const [tag, given = []] of Object.entries(content))
      for (const each of [given].flat()) node.children.push(element(tag, each));
  }
  return node;
}

/** A copy of an element without some of its own tags, and with others, which replace those of their names. */
export function changed(node: XmlNode, tags: Tags, without: string[] = []): XmlNode {
  const copy = new XmlNode(node.spelling, node.attributes);
  const gone = [...without, ...Object.keys(tags)];
  copy.children.push(...element("", tags).children, ...node.children.filter(({ name }) => !gone.includes(name)));
  return copy;
}

const entities: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;" };

const escaped = (text: string) =>
  text.replace(/[&<>\u2028]|[^\P{Cc}\t\n]/gu, (character) => entities[character] ?? `&#${character.charCodeAt(0)};`);

/** `text` may change the text of each element that holds nothing else. */
export function formatXml(node: XmlNode, text = (leaf: XmlNode, _parent?: XmlNode) => leaf.content): string {
  function format(each: XmlNode, indent: string, parent?: XmlNode): string {
    const attributes = Object.entries(each.attributes).map(
      ([name, value]) => ` ${name}="${escaped(value).replaceAll('"', "&quot;")}"`,
    );
    const inner =
      each.children.length > 0
        ? `\n${each.children.map((child) => format(child, `${indent}  `, each)).join("")}${indent}`
        : escaped(text(each, parent));
    const start = `${indent}<${each.spelling}${attributes.join("")}`;
    return inner ? `${start}>${inner}</${each.spelling}>\n` : `${start}/>\n`;
  }
  return format(node, "");
}

/** Only XML 1.1 can hold control characters, such as a separator may be. */
export function xmlFile(root: XmlNode): string {
  const body = formatXml(root);
  const version = /&#(?!13;)\d\d?;/.test(body) ? "1.1" : "1.0";
  return `<?xml version="${version}" encoding="UTF-8"?>\n${body}`;
}
