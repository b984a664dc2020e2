import { afterLineEnd, findLineEnd } from "./records.ts";

/** Takes the chunks of a file, and nothing at its end. */
type Decoder = (chunk?: Buffer) => Buffer;

/** Has a decoder join every so many lines into one, after the first `above`. Blank lines between rows stay as they are. */
export function joiningLines(decode: Decoder, linesPerRow: number, above: number): Decoder {
  let rest: Buffer = Buffer.alloc(0);
  let line = -above;
  return (chunk) => {
    const bytes = Buffer.concat([rest, decode(chunk)]);
    const parts: Buffer[] = [];
    let at = 0;
    while (at < bytes.length) {
      const end = findLineEnd(bytes, at);
      const next = afterLineEnd(bytes, end, chunk === undefined);
      if (next < 0) break;
      const isBetweenRows = end === at && line <= 0;
      if (!isBetweenRows) line = (line + 1) % linesPerRow === 0 && line >= 0 ? 0 : line + 1;
      parts.push(bytes.subarray(at, line > 0 ? end : next));
      at = next;
    }
    rest = bytes.subarray(at);
    return Buffer.concat(parts);
  };
}
