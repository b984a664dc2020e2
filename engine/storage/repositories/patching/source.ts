import type { CST, Document, Node, YAMLMap, YAMLSeq } from "yaml";
import { isAlias, isCollection, isMap, isNode, isPair, isScalar, parseDocument, Parser } from "yaml";

export type Collection = YAMLMap | YAMLSeq;

/** A key with its value, or an item of a list. */
export interface Entry {
  key?: Node;
  value?: Node;
  /** From its key, dash or anchor to the end of its value. */
  start: number;
  end: number;
  /** Just after its colon or dash. */
  inner: number;
  /** In brackets, the comma that follows it. */
  comma?: number;
}

export interface Comment {
  offset: number;
  source: string;
}

function commentsIn(token: unknown): Comment[] {
  if (typeof token !== "object" || token === null) return [];
  return "type" in token && token.type === "comment" ? [token as never] : Object.values(token).flatMap(commentsIn);
}

export const commentsOf = (text: string) =>
  commentsIn([...new Parser().parse(text)]).sort((one, other) => one.offset - other.offset);

export const isBlockText = (node: unknown) => isScalar(node) && /^BLOCK/.test(node.type ?? "");

const MOST_JOINED_LINES = 500;

/**
 * `yaml` refuses quotes and brackets whose later lines are not indented, which flows may have. Such a line is joined to
 * the one before it by spaces, so that every position stays true.
 */
function parseLeniently(text: string): Document {
  let joined = text;
  for (let turn = 0; turn < MOST_JOINED_LINES; turn++) {
    const document = parseDocument(joined, { keepSourceTokens: true, schema: "failsafe" });
    if (document.errors.length === 0) return document;
    const at = Math.min(...document.errors.map(({ pos }) => pos[0]));
    const start = joined.slice(0, at).trimEnd().length;
    const comment = commentsOf(joined).find(({ offset, source }) => offset < start && offset + source.length >= start);
    const from = comment?.offset ?? start;
    const gap = /^[^\n]*\n\s*/.exec(joined.slice(from))?.[0];
    if (!gap) break;
    joined = joined.slice(0, from) + " ".repeat(gap.length) + joined.slice(from + gap.length);
  }
  throw new Error("The file's layout is not understood");
}

/** The text of a YAML file, and where its parts are. It ends with a line break. */
export class Source {
  readonly text: string;
  readonly document: Document;
  readonly lineBreak: string;
  readonly #comments: Comment[];

  constructor(text: string) {
    this.lineBreak = /\r?\n/.exec(text)?.[0] ?? "\n";
    this.text = text.endsWith("\n") ? text : text + this.lineBreak;
    this.document = parseLeniently(this.text);
    this.#comments = commentsOf(this.text);
  }

  slice = (start: number, end: number) => this.text.slice(start, end);
  lineStart = (at: number) => (at === 0 ? 0 : this.text.lastIndexOf("\n", at - 1) + 1);
  nextLine = (at: number) => this.text.indexOf("\n", at) + 1;
  lineEnd = (at: number) => this.nextLine(at) - (this.text[this.nextLine(at) - 2] === "\r" ? 2 : 1);
  column = (at: number) => at - this.lineStart(at);
  startsLine = (at: number) => this.slice(this.lineStart(at), at).trim() === "";

  comments(start: number, end: number): string[] {
    return this.#comments.filter(({ offset }) => offset >= start && offset < end).map(({ source }) => source);
  }

  /** The start of the comment lines right above a line. */
  commentsAbove(lineStart: number): number {
    const above = this.lineStart(Math.max(0, lineStart - 1));
    const isComment = this.slice(above, lineStart).trimStart().startsWith("#");
    return isComment && this.comments(above, lineStart).length > 0 ? this.commentsAbove(above) : lineStart;
  }

  nameOf(key: Node | undefined): string {
    return String(isAlias(key) ? key.resolve(this.document) : key);
  }

  endOf(node: Node): number {
    if (isCollection(node) && !node.flow) return this.entries(node).at(-1)!.end;
    const [start, end] = node.range!;
    const written = this.slice(start, end);
    if (!isBlockText(node)) return end;
    const keepsBlankLines = /^.\d?\+/.test(written);
    return keepsBlankLines ? this.lineEnd(end - 1) : this.lineEnd(start + written.trimEnd().length);
  }

  entries(collection: Collection): Entry[] {
    const { items } = collection.srcToken as { items: CST.CollectionItem[] };
    const isSpacing = ({ type }: CST.SourceToken) => ["space", "newline", "comment", "comma"].includes(type);
    const isFilled = ({ start, key, sep, value }: CST.CollectionItem) => key || sep || value || !start.every(isSpacing);
    const tokens = items.filter(isFilled);
    return collection.items.map((item, at): Entry => {
      const { start: before, sep = [] } = tokens[at];
      const [key, value] = (isPair(item) ? [item.key, item.value] : [undefined, item]).map((each) =>
        isNode(each) ? each : undefined,
      );
      const start = before.find((token) => !isSpacing(token))?.offset ?? (key ?? value)!.range![0];
      const mark = [...before, ...sep].find(
        ({ type }) => type === (isMap(collection) ? "map-value-ind" : "seq-item-ind"),
      );
      const inner = mark ? mark.offset + 1 : key ? this.endOf(key) : start;
      const isEmpty = !value || value.range![0] === value.range![1];
      const next = collection.flow ? items[items.indexOf(tokens[at]) + 1] : undefined;
      const comma = next?.start.find(({ type }) => type === "comma")?.offset;
      return { key, value: isEmpty ? undefined : value, start, inner, end: isEmpty ? inner : this.endOf(value), comma };
    });
  }
}
