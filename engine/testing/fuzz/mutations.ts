// Seeded damage to texts and bytes.
import { createHash } from "node:crypto";

/** Gives a whole number from 0 up to, and not including, `bound`. */
export type Random = (bound: number) => number;

/** Numbers that follow from a name alone, so that any one case can be made again. */
export function randomOf(name: string): Random {
  let bytes = createHash("sha256").update(name).digest();
  let at = 0;
  return (bound) => {
    if (at === bytes.length) {
      bytes = createHash("sha256").update(bytes).digest();
      at = 0;
    }
    at += 4;
    return bytes.readUInt32LE(at - 4) % bound;
  };
}

export const pick = <Item>(random: Random, items: readonly Item[]): Item => items[random(items.length)];

export const edgeNumbers = [
  ..."0 -1 -0 1.5 255 65536 1048577 999999999 2147483648 -2147483649 9007199254740993".split(" "),
  ..."1e21 1e400 1e-400 1e999999999 1e-999999999 0x10".split(" "),
  "9".repeat(40),
];

export const oddWords = ["", " ", "\0", "\r", "\n", "é", "😀", "\ufeff", "__proto__", "constructor", "${X}", "%"];

/** Changes a few of a text's words and signs. `words` are those that mean something in its format. */
export function mutateText(random: Random, text: string, words: readonly string[] = []): string {
  const pieces: string[] = text.match(/\d+|\p{L}+|[^]/gu) ?? [];
  const anyWord = () => pick(random, pick(random, [words, words, words, oddWords, edgeNumbers, pieces])) ?? "";
  for (let changes = 1 + random(1 + random(4)); changes > 0; changes--) {
    const at = random(pieces.length + 1);
    const run = pieces.slice(at, at + 1 + random(1 + random(12)));
    const number = pieces.findIndex((piece, index) => index >= at && /^\d/.test(piece));
    const kind = random(20);
    if (kind < 5) pieces.splice(at, 0, anyWord());
    else if (kind < 9) pieces.splice(at, 1, anyWord());
    else if (kind < 12) pieces.splice(at, run.length);
    else if (kind < 14) pieces.splice(random(pieces.length + 1), 0, ...run);
    else if (kind < 18) pieces.splice(number < 0 ? at : number, 1, pick(random, edgeNumbers));
    else if (kind < 19)
      pieces.splice(
        at,
        0,
        run
          .join("")
          .slice(0, 20)
          .repeat(pick(random, [2, 40, 6000])),
      );
    else pieces.length = at;
  }
  return pieces.join("");
}

const edgeBytes = ["00", "01", "7f", "80", "ff", "0000", "ffff", "00000000", "7fffffff", "ffffff7f", "ffffffff"];

export function mutateBytes(random: Random, original: Buffer): Buffer {
  let bytes = Buffer.from(original);
  for (let changes = 1 + random(1 + random(4)); changes > 0 && bytes.length > 0; changes--) {
    const at = random(bytes.length);
    const kind = random(12);
    if (kind < 3) bytes[at] ^= 1 << random(8);
    else if (kind < 5) bytes[at] = random(256);
    else if (kind < 9) bytes.write(pick(random, edgeBytes), at, "hex");
    else if (kind < 10) bytes.copy(bytes, random(bytes.length), at, at + 1 + random(16));
    else if (kind < 11) bytes = Buffer.concat([bytes.subarray(0, at), bytes.subarray(Math.max(0, at + random(9) - 4))]);
    else bytes = bytes.subarray(0, at);
  }
  return bytes;
}

/** Keeps XML well-formed, so that the damage reaches what reads it: a value changes, or an element goes or is repeated. */
export function mutateXml(random: Random, xml: string, words: readonly string[] = []): string {
  for (let changes = 1 + random(3); changes > 0; changes--) {
    const changesValue = random(4) > 0;
    const values = /(?<=>)[^<>\n]+(?=<\/)|(?<==")[^"<>]*(?=")/g;
    const found = [...xml.matchAll(changesValue ? values : /(?=(<(\w+)[^<>]*(?:\/>|>[^]*?<\/\2>)))/g)];
    if (found.length === 0) break;
    const { index, 0: value, 1: element } = pick(random, found);
    const old = changesValue ? value : element;
    const changed = changesValue
      ? random(2)
        ? (pick(random, pick(random, [edgeNumbers, oddWords, words])) ?? "")
        : mutateText(random, value, words)
      : old.repeat(pick(random, [0, 0, 2]));
    const fitting = changesValue ? changed.replace(/[<"\0]|&(?!\w+;)/g, "") : changed;
    xml = xml.slice(0, index) + fitting + xml.slice(index + old.length);
  }
  return xml;
}
