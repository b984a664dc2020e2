import { hash } from "node:crypto";
import { crc32 } from "node:zlib";
import { ValueError } from "../../../base/errors.ts";
import type { Functions } from "../define.ts";
import { choose, scalar } from "../define.ts";
import { eachRow } from "../each-row.ts";
import { escapeHtml, escapeXml, unescapeHtml, unescapeXml } from "../markup.ts";
import type { Scope, Term } from "../term.ts";
import { onFirstUse } from "../../../base/on-first-use.ts";

const adler = onFirstUse<typeof import("adler-32")>("adler-32");

export const hashNames = ["md5", "sha1", "sha256", "sha384", "sha512"] as const;

const oneText = { text: "text" } as const;
const someBytes = { value: "binary" } as const;

const bufferOf = (bytes: Uint8Array) => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
const notA = (value: string, what: string) => new ValueError({ value, reason: `is not ${what}`, code: "BAD_ENCODING" });

const escaping = (escape: typeof escapeXml) => ({
  gives: "text" as const,
  compile: (terms: Term[], { conventions }: Scope) =>
    eachRow("text", terms, (text: string) => escape(text, conventions)),
});

export default {
  hash: {
    takes: { value: "binary", algorithm: "text" },
    help: `The digest of text or binary, in hexadecimal. The algorithms are ${hashNames.join(", ")}.`,
    example: ["hash('abc', 'md5')", "900150983cd24fb0d6963f7d28e17f72"],
    knownAs: [...hashNames, "checksum"],
    gives: "text",
    compile([value, algorithm]) {
      const name = choose(algorithm, hashNames);
      return eachRow("text", [value], (bytes: Uint8Array) => hash(name, bytes));
    },
  },
  crc32: {
    takes: someBytes,
    help: "The CRC-32 checksum of text or binary.",
    example: ["crc32('abc')", 891568578],
    ...scalar("integer", (bytes: Uint8Array) => crc32(bytes)),
  },
  adler32: {
    takes: someBytes,
    help: "The Adler-32 checksum of text or binary.",
    example: ["adler32('abc')", 38600999],
    ...scalar("integer", (bytes: Uint8Array) => adler().buf(bytes) >>> 0),
  },
  to_hex: {
    takes: someBytes,
    help: "The bytes of text or binary, in hexadecimal.",
    example: ["to_hex('é')", "c3a9"],
    ...scalar("text", (bytes: Uint8Array) => bufferOf(bytes).toString("hex")),
  },
  from_hex: {
    takes: oneText,
    help: "The bytes that hexadecimal text spells.",
    example: ["to_text(from_hex('C3A9'))", "é"],
    ...scalar("binary", (text: string) => {
      const bytes = Buffer.from(text, "hex");
      if (bytes.length * 2 !== text.length) throw notA(text, "hexadecimal");
      return bytes;
    }),
  },
  to_base64: {
    takes: someBytes,
    help: "The bytes of text or binary, in Base64.",
    example: ["to_base64('tea')", "dGVh"],
    ...scalar("text", (bytes: Uint8Array) => bufferOf(bytes).toString("base64")),
  },
  from_base64: {
    takes: oneText,
    help: "The bytes that Base64 text spells.",
    example: ["to_text(from_base64('dGVh'))", "tea"],
    ...scalar("binary", (text: string) => {
      if (!/^[\w+/\s-]*(?:=\s*){0,2}$/.test(text)) throw notA(text, "Base64");
      return Buffer.from(text, "base64");
    }),
  },
  byte_list: {
    takes: { ...someBytes, separator: "text" },
    help: "The bytes of text or binary, as numbers with a separator between them.",
    example: ["byte_list('AB', '-')", "65-66"],
    ...scalar("text", (bytes: Uint8Array, separator: string) => bytes.join(separator)),
  },
  url_encode: {
    takes: oneText,
    help: "Text that is safe as one part of a web address.",
    example: ["url_encode('a b&c')", "a%20b%26c"],
    ...scalar("text", (text: string) => encodeURIComponent(Buffer.from(text).toString())),
  },
  url_decode: {
    takes: oneText,
    help: "The reverse of `url_encode`. A plus sign is a space.",
    example: ["url_decode('a+b%26c')", "a b&c"],
    ...scalar("text", (text: string) => {
      try {
        return decodeURIComponent(text.replaceAll("+", " "));
      } catch {
        throw notA(text, "part of a web address");
      }
    }),
  },
  escape_xml: {
    takes: oneText,
    help: "Text that is safe within XML.",
    example: ["escape_xml('a<b')", "a&lt;b"],
    ...escaping(escapeXml),
  },
  unescape_xml: {
    takes: oneText,
    help: "The reverse of `escape_xml`.",
    example: ["unescape_xml('a&lt;b&#33;')", "a<b!"],
    ...scalar("text", unescapeXml),
  },
  escape_html: {
    takes: oneText,
    help: "Text that is safe within HTML, with named entities for accents and signs.",
    example: ["escape_html('<é>')", "&lt;&eacute;&gt;"],
    ...escaping(escapeHtml),
  },
  unescape_html: {
    takes: oneText,
    help: "The reverse of `escape_html`.",
    example: ["unescape_html('&euro;5')", "€5"],
    ...scalar("text", unescapeHtml),
  },
} satisfies Functions;
