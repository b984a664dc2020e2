import type Iconv from "iconv-lite";
import { isAscii, isUtf8 } from "node:buffer";
import { SettingError } from "../../base/errors.ts";
import { onFirstUse } from "../../base/on-first-use.ts";
import type { Environment } from "../../sdk/environment/environment.ts";
import { setting } from "../../sdk/settings.ts";
import { ebcdicCoder } from "./ebcdic.ts";

const library = onFirstUse<typeof Iconv>("iconv-lite");

const usual = ["UTF-8", "windows-1252", "ISO-8859-1", "ISO-8859-15", "windows-1250", "windows-1251", "UTF-16LE"];

export const encodingSetting = setting
  .text("Encoding", {
    advanced: true,
    placeholder: "The project's, or UTF-8",
    labels: Object.fromEntries(usual.map((name) => [name, name])),
  })
  .optional();

/** Turns chunks into UTF-8, one after another and then none. What does not fit the encoding gives invalid UTF-8. */
type Decoder = (chunk?: Buffer) => Buffer;

export interface Encoding {
  name: string;
  utf8: boolean;
  /** Each character is one byte, and ASCII is itself. */
  singleByte: boolean;
  decoder(): Decoder;
  /** From UTF-8, with no byte-order mark. */
  encode(utf8: Buffer): Buffer;
  /** Whether `encode` would keep every character. */
  holds(utf8: Buffer): boolean;
}

const NOTHING = Buffer.alloc(0);
const REPLACEMENT = Buffer.from("\uFFFD");
const ASCII = Buffer.from([...Array(128).keys()]);

const utf8: Encoding = {
  name: "UTF-8",
  utf8: true,
  singleByte: false,
  decoder: () => (chunk) => chunk ?? NOTHING,
  encode: (bytes) => bytes,
  holds: () => true,
};

function withUnfitBytesMarked(text: string): Buffer {
  const bytes = Buffer.from(text);
  for (let at = -1; (at = bytes.indexOf(REPLACEMENT, at + 1)) >= 0;) bytes[at] = 0xff;
  return bytes;
}

/** `label` names the file, if it is the file that states the encoding. */
export const loadEncoding = async (name: string, label?: string) => encodingNamed(name, label);

export function encodingNamed(name: string, label?: string): Encoding {
  if (/^utf-?8$/i.test(name)) return utf8;
  const ebcdic = ebcdicCoder(name);
  if (ebcdic) {
    return {
      name,
      utf8: false,
      singleByte: false,
      decoder: () => (chunk) => Buffer.from(ebcdic.decode(chunk ?? NOTHING)),
      encode: (bytes) => ebcdic.encode(bytes.toString()),
      holds: (bytes) => ebcdic.decode(ebcdic.encode(bytes.toString())) === bytes.toString(),
    };
  }
  const iconv = library();
  if (!iconv.encodingExists(name) || /^(base64|hex)$/i.test(name)) {
    if (label) throw new SettingError("encoding", `${label}: its encoding, ${name}, is not known`);
    throw new SettingError("encoding", `The encoding "${name}" is not known. Usual ones are ${usual.join(", ")}`);
  }
  const keepsAscii = ASCII.equals(iconv.encode(ASCII.toString(), name));
  const singleByte = keepsAscii && iconv.encode("é日한€ж", name).length === 5;
  // The library takes both for windows-1252, as browsers do. That suits reading, but whoever gets a file may be strict.
  const beyond = /ascii/i.test(name) ? /[^\0-\x7f]/ : /8859[-_]?1$|^latin-?1$/i.test(name) ? /[^\0-\xff]/ : undefined;
  const encode = (bytes: Buffer) =>
    keepsAscii && isAscii(bytes) ? bytes : Buffer.from(iconv.encode(bytes.toString(), name, { addBOM: false }));
  return {
    name,
    utf8: false,
    singleByte,
    decoder() {
      const decoder = iconv.getDecoder(name);
      return (chunk) =>
        singleByte && chunk && isAscii(chunk)
          ? chunk
          : withUnfitBytesMarked((chunk ? decoder.write(chunk) : decoder.end()) ?? "");
    },
    encode,
    holds(bytes) {
      if (isAscii(bytes)) return true;
      const text = bytes.toString();
      return !beyond?.test(text) && iconv.decode(encode(bytes), name, { stripBOM: false }) === text;
    },
  };
}

/** UTF-8 with `?` for each character that the encoding lacks. */
export const withQuestionMarks = (utf8Text: Buffer, encoding: Encoding): Buffer =>
  Buffer.from(utf8Text.toString().replace(/[^\0-\x7f]/gu, (each) => (encoding.holds(Buffer.from(each)) ? each : "?")));

/** The encoding of a step: its own, else the project's, else UTF-8. */
export const encodingOf = (chosen: string | undefined, environment?: Environment) =>
  loadEncoding(chosen || (environment?.data.project?.settings.encoding ?? "UTF-8"));

const marks = { "UTF-8": "efbbbf", "UTF-16LE": "fffe", "UTF-16BE": "feff" };

/** The encoding that a file declares by its first bytes, and how many they are. */
export function byteOrderMark(start: Buffer): { name: string; length: number } | undefined {
  const found = Object.entries(marks).find(([, mark]) => start.toString("hex", 0, 3).startsWith(mark));
  return found && { name: found[0], length: found[1].length / 2 };
}

/** Throws for the first line that does not fit. `decoded` starts on line `firstLine`. */
export function checkDecoded(
  decoded: Buffer,
  { name }: Encoding,
  label: string,
  firstLine: number,
  advice = `. Set Encoding to the file's own${name === "UTF-8" ? ", such as windows-1252" : ""}`,
): void {
  if (isUtf8(decoded)) return;
  const lines = decoded.toString("latin1").split(/\r\n|\r|\n/);
  const line = firstLine + lines.findIndex((each) => !isUtf8(Buffer.from(each, "latin1")));
  throw new SettingError("encoding", `${label} line ${line} is not valid ${name}${advice}`);
}

/**
 * The encoding that an XML declaration or a web page's `meta` names. A document in which that can be read a byte at a
 * time is not UTF-16, whatever it says.
 */
export function declaredEncoding(start: Buffer): string | undefined {
  const text = start.toString("latin1", 0, 4096);
  const declaration = /^\s*<\?xml[^>]*encoding\s*=\s*["'](?!utf-?16)([\w.:-]+)/i.exec(text);
  const isPage = /<(html|head)[\s>]|^\s*<meta/i.test(text) && !/^\s*<\?xml/.test(text);
  const meta = isPage ? /<meta[^>]*charset\s*=\s*["']?(?!utf-?16)([\w.:-]+)/i.exec(text) : undefined;
  return (declaration ?? meta)?.[1];
}

/**
 * Bytes as text, in the encoding that their byte-order mark names, or else in `encoding`. It throws for an unknown
 * encoding and for bytes that do not fit, naming `label` and the line, with any `advice` after them.
 */
export function decodeText(bytes: Buffer, label: string, encoding = "UTF-8", advice = ""): string {
  const mark = byteOrderMark(bytes);
  const chosen = encodingNamed(mark?.name ?? encoding, label);
  const decode = chosen.decoder();
  const decoded = Buffer.concat([decode(bytes.subarray(mark?.length)), decode()]);
  checkDecoded(decoded, chosen, label, 1, advice && `. ${advice}`);
  return decoded.toString();
}
