// Finds text where a server has echoed it in an encoding. Encoders differ in what they escape, so it is decoded.

type Span = [start: number, end: number];

const NAMED: Record<string, string> = {
  amp: "&",
  lt: "<",
  gt: ">",
  quot: '"',
  apos: "'",
  sol: "/",
  plus: "+",
  equals: "=",
};
const CONTROLS: Record<string, string> = { n: "\n", r: "\r", t: "\t" };
const BASE64 = /[\w+/-]{8,}={0,2}/g;
/** As for an address inside JSON inside HTML. */
const MOST_LAYERS = 3;

const character = (code: number) => (code <= 0x10ffff ? String.fromCodePoint(code) : "");

const escapes: [pattern: RegExp, decode: (escape: string) => string][] = [
  [
    /\\(?:u[\da-f]{4}|x[\da-f]{2}|[^])/gi,
    (escape) => (escape.length > 2 ? character(parseInt(escape.slice(2), 16)) : (CONTROLS[escape[1]] ?? escape[1])),
  ],
  [
    /%[0-7][\da-f]|%[c-f][\da-f](?:%[89ab][\da-f]){1,3}/gi,
    (escape) => Buffer.from(escape.replaceAll("%", ""), "hex").toString(),
  ],
  [
    /&(?:#\d{1,7}|#x[\da-f]{1,6}|[a-z]{2,6});/gi,
    (escape) =>
      escape[1] === "#" ? character(Number(`0${escape.slice(2, -1)}`)) : (NAMED[escape.slice(1, -1)] ?? escape),
  ],
];

/** The decoded text, and where each of its characters, and its end, was before. */
function unescaped(text: string, [pattern, decode]: (typeof escapes)[number]) {
  const places: number[] = [];
  let copied = 0;
  const plain = text.replace(pattern, (escape, at: number) => {
    while (copied < at) places.push(copied++);
    const decoded = decode(escape);
    for (let count = 0; count < decoded.length; count++) places.push(at);
    copied += escape.length;
    return decoded;
  });
  if (plain === text) return undefined;
  while (copied <= text.length) places.push(copied++);
  return { plain, places };
}

/** Whole runs of base64. Other characters may come directly before one, so each of the four starts is tried. */
function* inBase64(text: string, wanted: string[]): Generator<Span> {
  for (const { 0: run, index } of text.matchAll(BASE64)) {
    if (wanted.every((each) => run.length * 3 < each.length * 4)) continue;
    const readings = [0, 1, 2, 3].map((start) => Buffer.from(run.slice(start), "base64").toString()).join("\n");
    if (!wanted.some((each) => readings.includes(each))) continue;
    // An escape before it stays whole, so that JSON can still be read.
    const escape = text[index - 1] === "\\" ? /^(u[\da-f]{4}|[/bfnrt])/i.exec(run)?.[0] : undefined;
    yield [index + (escape?.length ?? 0), index + run.length];
  }
}

function* asItIs(text: string, wanted: string[]): Generator<Span> {
  for (const each of wanted)
    for (let at = text.indexOf(each); at >= 0; at = text.indexOf(each, at + each.length)) yield [at, at + each.length];
}

function* encoded(text: string, wanted: string[], layers: number): Generator<Span> {
  yield* inBase64(text, wanted);
  for (const escape of layers > 0 ? escapes : []) {
    const found = unescaped(text, escape);
    if (!found) continue;
    const { plain, places } = found;
    for (const [start, end] of [...asItIs(plain, wanted), ...encoded(plain, wanted, layers - 1)])
      yield [places[start], places[end]];
  }
}

/** Replaces each of `wanted` where it stands in base64, or in the escapes of JSON, addresses or HTML. */
export function replaceEncoded(text: string, wanted: string[], replacement: string): string {
  if (wanted.length === 0) return text;
  let result = "";
  let done = 0;
  for (const [start, end] of [...encoded(text, wanted, MOST_LAYERS)].sort(([one], [other]) => one - other)) {
    if (start >= done) result += text.slice(done, start) + replacement;
    done = Math.max(done, end);
  }
  return result + text.slice(done);
}
