import { SaxesParser } from "saxes";
import { declaredEncoding, decodeText } from "../../connectors/files/encoding.ts";

/** An element of a Kettle or Hop file. Paths are tag names joined by `/`, and match in any letter case. */
export class XmlNode {
  readonly name: string;
  /** The tag as it was written. */
  readonly spelling: string;
  readonly attributes: Record<string, string>;
  readonly children: XmlNode[] = [];
  content = "";
  /** Whether a path has led here. The importer reports the text of each tag that none has. */
  wasRead = false;

  constructor(name: string, attributes: Record<string, string> = {}) {
    this.name = name.toLowerCase();
    this.spelling = name;
    this.attributes = attributes;
  }

  copy(): XmlNode {
    const copy = new XmlNode(this.spelling, this.attributes);
    copy.content = this.content;
    for (const child of this.children) copy.children.push(child.copy());
    return copy;
  }

  /** The elements at any of the paths. Several paths serve for a tag that was renamed between versions. */
  all(...paths: string[]): XmlNode[] {
    const found: XmlNode[] = [];
    for (const path of paths) this.#collect(path.toLowerCase(), found);
    for (const node of found) node.wasRead = true;
    return found;
  }

  /** Says that the tags at these paths, and all inside them, have no effect with the options as they are. */
  ignore(...paths: string[]): void {
    for (const node of this.all(...paths)) node.forEachText((leaf) => (leaf.wasRead = true));
  }

  #collect(path: string, found: XmlNode[]): void {
    const slash = path.indexOf("/");
    const name = slash < 0 ? path : path.slice(0, slash);
    for (const child of this.children) {
      if (child.name !== name) continue;
      if (slash < 0) found.push(child);
      else child.#collect(path.slice(slash + 1), found);
    }
  }

  /** Calls `visit` with each element that holds only text. */
  forEachText(visit: (leaf: XmlNode) => void): void {
    if (this.children.length === 0) visit(this);
    for (const child of this.children) child.forEachText(visit);
  }

  child(...paths: string[]): XmlNode | undefined {
    return this.all(...paths)[0];
  }

  /** The first text at any of the paths, untrimmed. An empty or missing tag gives undefined. */
  text(...paths: string[]): string | undefined {
    return this.all(...paths).find((node) => node.content !== "" && node.children.length === 0)?.content;
  }

  /** Y, T, yes and true, in any letter case, are true. An empty or missing tag gives `otherwise`. */
  flag(path: string | string[], otherwise = false): boolean {
    const text = this.text(...[path].flat())?.trim();
    return text ? /^(y|t|yes|true)$/i.test(text) : otherwise;
  }

  /** Undefined unless the text is a number. */
  number(...paths: string[]): number | undefined {
    const text = this.text(...paths)?.trim();
    return text && Number.isFinite(Number(text)) ? Number(text) : undefined;
  }
}

/** An element with a child for each of these texts. */
export function xmlNode(name: string, texts: Record<string, string | undefined>): XmlNode {
  const node = new XmlNode(name);
  for (const [tag, content = ""] of Object.entries(texts))
    node.children.push(Object.assign(new XmlNode(tag), { content }));
  return node;
}

const DEEPEST = 200;

const withControlCharacters = (text: string) =>
  text.replace(/&#(x[\da-f]{1,4}|\d{1,2});/gi, (reference, code: string) => {
    const number = Number(`0${code}`);
    return number > 0 && number < 32 && ![9, 10, 13].includes(number) ? String.fromCharCode(number) : reference;
  });

export function parseXml(text: string, fileName: string): XmlNode {
  const parser = new SaxesParser({ fileName, xmlns: false });
  const open = [new XmlNode("")];
  const addText = (content: string) => void (open[open.length - 1].content += content);
  parser.on("opentag", ({ name, attributes }) => {
    if (open.length > DEEPEST) parser.fail(`tags are nested more than ${DEEPEST} deep`);
    const node = new XmlNode(name, attributes);
    open[open.length - 1].children.push(node);
    open.push(node);
  });
  // Kettle writes control characters, such as a separator, in ways that XML 1.0 forbids.
  parser.on("error", (error) => {
    if (!/disallowed character\.$/.test(error.message)) throw error;
  });
  parser.on("closetag", () => void open.pop());
  parser.on("text", addText);
  parser.on("cdata", addText);
  parser.write(withControlCharacters(text.trimStart())).close();
  return open[0].children[0];
}

/** Reads a file in the encoding that its byte-order mark or XML declaration names. */
export const readXml = (bytes: Buffer, fileName: string): XmlNode =>
  parseXml(decodeText(bytes, fileName, declaredEncoding(bytes)), fileName);
