import { SaxesParser } from "saxes";
import { declaredEncoding } from "../../files/encoding.ts";
import type { TextChunks } from "../records/documents.ts";
import { Malformed } from "../records/record.ts";

const DEEPEST = 500;
const LONGEST_ENTITY = 200;
/** Characters between one tag and the next. */
const LONGEST_TEXT = 2 ** 27;

export type Attributes = Record<string, string>;

export interface XmlListener {
  open(name: string, attributes: Attributes, line: number): void;
  close?(name: string): void;
  /** Hears where each tag or text starts, before it is told of it. Both count from 1. */
  startsAt?(line: number, column: number): void;
  text?(text: string): void;
}

export const localName = (name: string) => name.slice(name.indexOf(":") + 1);

export const xmlEncoding = (start: Buffer) => declaredEncoding(start) ?? "UTF-8";

/** Entities that stand for short plain text. No other can be used, so none reads a file or multiplies. */
function plainEntities(doctype: string, refuse: (message: string) => never): Attributes {
  if (/<!ENTITY\s+(%\s+)?\S+\s+(SYSTEM|PUBLIC)/.test(doctype))
    refuse("it declares external entities, which are refused");
  const declared = [...doctype.matchAll(/<!ENTITY\s+([\w.:-]+)\s+(?:"([^"]*)"|'([^']*)')/g)].map(
    ([, name, ...values]) => {
      const given = values[0] ?? values[1];
      const value = given.replace(/&#(x[\da-f]{1,5}|\d{1,6});/gi, (_, code) =>
        String.fromCodePoint(Number(`0${code}`)),
      );
      if (value.length > LONGEST_ENTITY || /<|&[^#]/.test(given))
        refuse(`the entity ${name} is not plain text of up to ${LONGEST_ENTITY} characters`);
      return [name, value];
    },
  );
  return Object.fromEntries(declared);
}

/** Tells `listener` of the document, and pauses after each chunk of it and at its end. */
export async function* parseXml(chunks: TextChunks, listener: XmlListener): AsyncGenerator<void> {
  const parser = new SaxesParser({ xmlns: false });
  const refuse = (message: string): never => {
    throw new Malformed("XML", message, parser.line);
  };
  let depth = 0;
  let sinceTag = 0;
  let started = false;
  parser.on("error", ({ message }) => refuse(message.replace(/^\d+:\d+: |\.$/g, "")));
  parser.on("doctype", (doctype) => void Object.assign(parser.ENTITIES, plainEntities(doctype, refuse)));
  let next = { line: 1, column: 1 };
  /** The parser has read a tag to its end, but a text up to and including the `<` after it. */
  function advance(past: 0 | 1): void {
    if (!listener.startsAt) return;
    listener.startsAt(next.line, next.column);
    next = { line: parser.line, column: parser.column + past };
  }
  if (listener.startsAt) {
    for (const skipped of ["xmldecl", "processinginstruction"] as const) parser.on(skipped, () => advance(1));
    // A comment is reported before its last character is read.
    parser.on("comment", () => void (next = { line: parser.line, column: parser.column + 2 }));
  }
  parser.on("opentag", ({ name, attributes }) => {
    advance(1);
    if (++depth > DEEPEST) refuse(`elements are nested more than ${DEEPEST} deep`);
    sinceTag = 0;
    listener.open(name, attributes, parser.line);
  });
  parser.on("closetag", ({ name, isSelfClosing }) => {
    if (!isSelfClosing) advance(1);
    depth--;
    listener.close?.(name);
  });
  if (listener.text) {
    parser.on("text", (text) => {
      advance(0);
      listener.text!(text);
    });
    parser.on("cdata", (text) => {
      advance(1);
      listener.text!(text);
    });
  }
  for await (const chunk of chunks) {
    if (sinceTag > LONGEST_TEXT) refuse(`a text is longer than ${LONGEST_TEXT / 2 ** 20} million characters`);
    sinceTag += chunk.length;
    // Blank lines before the declaration are against the rules, but common and harmless.
    parser.write(started ? chunk : chunk.replace(/^\s+(?=<\?xml)/, ""));
    started = true;
    yield;
  }
  parser.close();
  yield;
}

/** As `parseXml`, without pauses. */
export async function parseWholeXml(chunks: TextChunks, listener: XmlListener): Promise<void> {
  for await (const _ of parseXml(chunks, listener));
}

const escapes: Attributes = {
  "&": "&amp;",
  "<": "&lt;",
  ">": "&gt;",
  '"': "&quot;",
  "\r": "&#13;",
  "\n": "&#10;",
  "\t": "&#9;",
};
export const escapeText = (text: string) =>
  /[&<>\r]/.test(text) ? text.replace(/[&<>\r]/g, (each) => escapes[each]) : text;
export const escapeAttribute = (text: string) => text.replace(/[&<>"\r\n\t]/g, (each) => escapes[each]);

/** Characters that XML 1.0 cannot hold, even as references. */
export const UNFIT_FOR_XML = /[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]/;
