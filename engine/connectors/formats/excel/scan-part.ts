import { decodeXML } from "entities/decode";

const [EXCLAMATION, SLASH, COLON, EQUALS, CLOSER, SPACE] = Buffer.from("!/:=> ");
/** Characters from one tag to the next. Excel's own cells hold 32,767. */
const LONGEST_TEXT = 2 ** 26;

export interface PartListener {
  /** A sticky pattern for the usual spelling of a whole element, which then goes to `usual` alone. */
  pattern: RegExp;
  usual(match: RegExpExecArray): void;
  /** `attribute` gives the tag's attributes, as they are written, until this returns. */
  open(name: string, attribute: (name: string) => string | undefined): void;
  /** `text` gives what stands directly before the closing tag. */
  close(name: string, text: () => string): void;
}

function plainText(raw: string): string {
  if (!/[&\r<]/.test(raw)) return raw;
  return raw
    .replace(/\r\n?/g, "\n")
    .replace(
      /<!\[CDATA\[(.*?)\]\]>|<!--.*?-->|[^<]+/gs,
      (whole, data?: string) => data ?? (whole.startsWith("<") ? "" : decodeXML(whole)),
    );
}

/**
 * Walks the tags of a sheet or of the table of texts, and pauses after each chunk. These are nearly all of a workbook,
 * and a general XML parser takes several times as long over them. Prefixes are dropped, and entities cannot be declared.
 */
export async function* scanPart(chunks: AsyncIterable<string>, listener: PartListener): AsyncGenerator<void> {
  let text = "";
  let textStart = 0;
  let tagStart = 0;
  let nameEnd = 0;
  let tagEnd = 0;
  let depth = 0;
  const before = () => plainText(text.slice(textStart, tagStart));
  const nothing = () => "";

  function attribute(name: string): string | undefined {
    for (let at = nameEnd; at < tagEnd; at++) {
      if (text.charCodeAt(at) <= SPACE) continue;
      const start = at;
      while (at < tagEnd && text.charCodeAt(at) !== EQUALS && text.charCodeAt(at) > SPACE) at++;
      const wanted =
        at - start === name.length &&
        text.charCodeAt(start) === name.charCodeAt(0) &&
        (name.length === 1 || text.startsWith(name, start));
      while (at < tagEnd && (text.charCodeAt(at) === EQUALS || text.charCodeAt(at) <= SPACE)) at++;
      const quote = text.charCodeAt(at);
      const value = ++at;
      while (at < tagEnd && text.charCodeAt(at) !== quote) at++;
      if (wanted) return text.slice(value, at);
    }
    return undefined;
  }

  function scan(): void {
    for (let at = 0; (tagStart = text.indexOf("<", at)) >= 0;) {
      const { pattern } = listener;
      pattern.lastIndex = at = tagStart;
      for (let match; (match = pattern.exec(text)); at = pattern.lastIndex) listener.usual(match);
      if (at > tagStart) {
        textStart = at;
        continue;
      }
      const first = text.charCodeAt(tagStart + 1);
      if (first === EXCLAMATION) {
        if (text.startsWith("<!DOCTYPE", tagStart)) throw new Error("it declares a document type, which is refused");
        at = text.indexOf(text.startsWith("<!--", tagStart) ? "-->" : "]]>", tagStart);
        if (at < 0) return;
        continue;
      }
      let nameStart = tagStart + (first === SLASH ? 2 : 1);
      for (nameEnd = nameStart; nameEnd < text.length; nameEnd++) {
        const code = text.charCodeAt(nameEnd);
        if (code <= SPACE || code === CLOSER || code === SLASH) break;
        if (code === COLON) nameStart = nameEnd + 1;
      }
      for (tagEnd = nameEnd; tagEnd < text.length && text.charCodeAt(tagEnd) !== CLOSER;) tagEnd++;
      if (tagEnd >= text.length) return;
      const name = text.slice(nameStart, nameEnd);
      if (first === SLASH) {
        depth--;
        listener.close(name, before);
      } else if (name !== "?xml") {
        listener.open(name, attribute);
        if (text.charCodeAt(tagEnd - 1) === SLASH) listener.close(name, nothing);
        else depth++;
      }
      at = textStart = tagEnd + 1;
    }
  }

  let wanted = 0;
  for await (const chunk of chunks) {
    // Joined, not added: V8 reads a flat string much faster.
    text = wanted > text.length ? text + chunk : [text, chunk].join("");
    if (text.length < wanted) continue;
    scan();
    text = text.slice(textStart);
    textStart = 0;
    wanted = text.length > 2 ** 16 ? text.length * 2 : 0;
    if (text.length > LONGEST_TEXT)
      throw new Error(`it has a text of over ${LONGEST_TEXT / 2 ** 20} million characters`);
    yield;
  }
  scan();
  if (depth > 0) throw new Error("it is cut short");
  yield;
}
