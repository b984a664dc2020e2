const [SPACE, BACKSLASH, LETTER_U] = Buffer.from(" \\u");
const REPLACEMENT = 0xfffd;

/** By the byte after a backslash, the one that both stand for. */
const MEANINGS = new Uint8Array(256);
for (const letter of '"\\/bfnrt')
  MEANINGS[letter.charCodeAt(0)] = (JSON.parse(`"\\${letter}"`) as string).charCodeAt(0);

const DIGITS = Int8Array.from({ length: 256 }, (_, code) =>
  "0123456789abcdef".indexOf(String.fromCharCode(code).toLowerCase()),
);

/** Negative unless four hexadecimal digits are there. */
const unitAt = (bytes: Buffer, at: number) =>
  (DIGITS[bytes[at]] << 12) | (DIGITS[bytes[at + 1]] << 8) | (DIGITS[bytes[at + 2]] << 4) | DIGITS[bytes[at + 3]];

/** Whether `JSON.parse` would take these bytes from between a text's quotes. */
export function hasValidEscapes(bytes: Buffer, start: number, end: number): boolean {
  for (let at = start; at < end; at++) {
    if (bytes[at] < SPACE) return false;
    if (bytes[at] !== BACKSLASH || MEANINGS[bytes[++at]] !== 0) continue;
    if (bytes[at] !== LETTER_U || at + 4 >= end || unitAt(bytes, at + 1) < 0) return false;
  }
  return true;
}

/** Whether valid escapes spell one half of a surrogate pair without the other. */
export function hasHalfCharacter(bytes: Buffer, start: number, end: number): boolean {
  let lowAt = -1;
  for (let at = start; at < end; at++) {
    if (bytes[at] !== BACKSLASH || bytes[++at] !== LETTER_U) continue;
    const half = unitAt(bytes, at + 1) & 0xfc00;
    if (half === 0xdc00 ? at !== lowAt : lowAt >= 0) return true;
    lowAt = half === 0xd800 ? at + 6 : -1;
  }
  return lowAt >= 0;
}

function writeCharacter(point: number, bytes: Buffer, to: number): number {
  const more = point < 0x80 ? 0 : point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
  bytes[to++] = more === 0 ? point : (0xff80 >> more) | (point >> (6 * more));
  for (let shift = 6 * (more - 1); shift >= 0; shift -= 6) bytes[to++] = 0x80 | ((point >> shift) & 0x3f);
  return to;
}

/** Undoes valid escapes where they lie, and gives the text's new end. Half a surrogate pair becomes U+FFFD. */
export function unescapeText(bytes: Buffer, start: number, end: number): number {
  let to = start;
  for (let at = start; at < end;) {
    if (bytes[at] !== BACKSLASH) bytes[to++] = bytes[at++];
    else if (bytes[at + 1] !== LETTER_U) {
      bytes[to++] = MEANINGS[bytes[at + 1]];
      at += 2;
    } else {
      const unit = unitAt(bytes, at + 2);
      at += 6;
      const next = at < end && bytes[at] === BACKSLASH && bytes[at + 1] === LETTER_U ? unitAt(bytes, at + 2) : 0;
      const isPair = (unit & 0xfc00) === 0xd800 && (next & 0xfc00) === 0xdc00;
      const alone = (unit & 0xf800) === 0xd800 ? REPLACEMENT : unit;
      to = writeCharacter(isPair ? 0x10000 + ((unit & 0x3ff) << 10) + (next & 0x3ff) : alone, bytes, to);
      if (isPair) at += 6;
    }
  }
  return to;
}
