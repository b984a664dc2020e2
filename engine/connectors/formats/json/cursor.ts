import { viewOf } from "../../../data/slices.ts";
import { tooLargeToHold } from "../records/held-whole.ts";
import { Malformed } from "../records/record.ts";
import { markTable, WORD } from "../text/marks.ts";
import type { Json } from "./value.ts";
import { JsonNumber, RepeatingObject, stringify } from "./value.ts";
import { redact } from "../../../base/secrets.ts";

const DEEPEST = 500;
const [TAB, NEWLINE, RETURN, SPACE, COMMA, COLON, BACKSLASH] = Buffer.from("\t\n\r ,:\\");
const [PLUS, MINUS, POINT, ZERO, NINE, LETTER_E] = Buffer.from("+-.09e");
export const [QUOTE, ARRAY, OBJECT] = Buffer.from('"[{');

/** At least four bytes to look for. */
export interface Spelt {
  length: number;
  /** Four bytes each, of which the last may overlap those before. */
  words: Int32Array;
}

export function speltOf(text: string): Spelt {
  const bytes = Buffer.from(text);
  const length = Math.ceil(bytes.length / WORD);
  const words = Int32Array.from({ length }, (_, index) =>
    bytes.readInt32LE(Math.min(index * WORD, bytes.length - WORD)),
  );
  return { length: bytes.length, words };
}

const WORDS = [true, false, null].map((value) => ({ value, spelt: speltOf(String(value)) }));
const ENDS_PLAIN_TEXT = markTable([QUOTE, BACKSLASH, NEWLINE]);
const LONGEST_WORD = 5;
/** Few rows may need their text, and Node frees a string of a megabyte only in a full collection. */
const DECODED_AT_ONCE = 2 ** 14;

/** About what V8 takes for an object, an array, a member of either, a key, and each byte of their text. */
const HELD = { object: 250, array: 180, member: 60, key: 70, byte: 2 };

export const PLAIN_PATH_ADVICE = "Choose the rows by a plain path, such as $.items[*]";

/** Thrown when the bytes in hand end too soon. */
export const MORE = new Error("More text is needed");

/** What lies between the quotes of a text. */
export const Spelling = { ascii: 0, utf8: 1, escaped: 2 } as const;
type Spelling = (typeof Spelling)[keyof typeof Spelling];

function afterDigits(bytes: Buffer, at: number): number {
  while (at < bytes.length && bytes[at] >= ZERO && bytes[at] <= NINE) at++;
  return at;
}

/** A place in JSON, which is valid UTF-8 and may end anywhere unless `ended` is set. */
export class Cursor {
  bytes: Buffer = Buffer.alloc(0);
  at = 0;
  line = 1;
  ended = false;
  /** Arrays and objects end where the bytes in hand do. */
  partial = false;
  /** How often `value` has met a second, different value for a key. */
  repeats = 0;
  /** The memory that one call of `value` may take. */
  mostHeld = Infinity;
  /** What the latest has taken so far. The bytes up to `at` are yet to be added, so it starts below 0. */
  #held = 0;
  /** A character for each of some bytes. Cutting this up is several times faster than decoding each value. */
  #latin = "";
  #latinStart = 0;
  view = viewOf(this.bytes);
  #dropped = 0;

  /** How many bytes lie behind, in all. */
  get offset(): number {
    return this.#dropped + this.at;
  }

  /** Drops what lies behind, and adds to what lies ahead. */
  add(chunks: Buffer[]): void {
    const isAlone = chunks.length === 1 && this.at === this.bytes.length;
    this.#dropped += this.at;
    this.bytes = isAlone ? chunks[0] : Buffer.concat([this.bytes.subarray(this.at), ...chunks]);
    this.view = viewOf(this.bytes);
    this.at = 0;
    this.#latin = "";
  }

  fail(wanted: string): never {
    // A password that is cut short would not be known as one.
    const [next] = redact(this.bytes.toString("utf8", this.at, this.at + 4096))
      .slice(0, 20)
      .split("\n");
    throw new Malformed(
      "JSON",
      `expected ${wanted}, found ${this.at < this.bytes.length ? `"${next}"` : "the end"}`,
      this.line,
    );
  }

  /** The next byte that is not a space, or -1 at the end. */
  peek(): number {
    const { bytes } = this;
    for (let { at } = this; at < bytes.length; at++) {
      const code = bytes[at];
      if (code > SPACE || (code !== SPACE && code !== NEWLINE && code !== RETURN && code !== TAB)) {
        this.at = at;
        return code;
      }
      if (code === NEWLINE) this.line++;
    }
    this.at = bytes.length;
    if (this.ended) return -1;
    throw MORE;
  }

  /** Moves past these bytes, if they are next. */
  pass({ length, words }: Spelt): boolean {
    const { at } = this;
    if (at + length > this.bytes.length) return false;
    const view = this.view;
    const last = words.length - 1;
    let difference = view.getInt32(at + length - WORD, true) ^ words[last];
    for (let index = 0; index < last; index++) difference |= view.getInt32(at + index * WORD, true) ^ words[index];
    if (difference === 0) this.at = at + length;
    return difference === 0;
  }

  /** Moves past a key and its colon, if they are next as most files spell them. Unless it is `first`, a comma leads. */
  passKey(key: Spelt, first: boolean): boolean {
    const { bytes, at } = this;
    if (at + 2 >= bytes.length || (!first && bytes[at] !== COMMA)) return false;
    const start = first ? at : at + 1;
    this.at = bytes[start] === SPACE ? start + 1 : start;
    if (this.pass(key)) return true;
    this.at = at;
    return false;
  }

  /** Moves from a text's opening quote to after its closing one. */
  passText(): Spelling {
    const { bytes } = this;
    const view = this.view;
    let at = this.at + 1;
    let bits = 0;
    let escaped = false;
    for (const last = bytes.length - WORD; at <= last; at += WORD) {
      const word = view.getInt32(at, true);
      if ((ENDS_PLAIN_TEXT[word & 0xffff] | ENDS_PLAIN_TEXT[word >>> 16]) !== 0) break;
      bits |= word;
    }
    for (; at < bytes.length; at++) {
      const code = bytes[at];
      bits |= code;
      if (code === QUOTE) {
        this.at = at + 1;
        return escaped ? Spelling.escaped : (bits & 0x80808080) === 0 ? Spelling.ascii : Spelling.utf8;
      }
      if (code === BACKSLASH) {
        escaped = true;
        at++;
      } else if (code === NEWLINE) this.fail("text that is closed on its line");
    }
    if (!this.ended) throw MORE;
    return this.fail("text with a closing quote");
  }

  /** The text that was just passed, whose opening quote is at `start`. */
  textFrom(start: number, spelling: Spelling): string {
    if (spelling === Spelling.ascii) return this.#ascii(start + 1, this.at - 1);
    if (spelling === Spelling.utf8) return this.bytes.toString("utf8", start + 1, this.at - 1);
    try {
      return JSON.parse(this.bytes.toString("utf8", start, this.at)) as string;
    } catch {
      this.at = start;
      return this.fail("text with valid escapes");
    }
  }

  /** Moves past a number, if one is next. */
  passNumber(): boolean {
    const { bytes } = this;
    const first = this.at + Number(bytes[this.at] === MINUS);
    let end = afterDigits(bytes, first);
    const isNumber = end > first && (bytes[first] !== ZERO || end === first + 1);
    if (isNumber && bytes[end] === POINT) {
      const after = afterDigits(bytes, end + 1);
      if (after > end + 1) end = after;
    }
    if (isNumber && (bytes[end] | 32) === LETTER_E) {
      const digits = end + (bytes[end + 1] === PLUS || bytes[end + 1] === MINUS ? 2 : 1);
      const after = afterDigits(bytes, digits);
      if (after > digits) end = after;
    }
    if (!this.ended && end + LONGEST_WORD > bytes.length) throw MORE;
    if (isNumber) this.at = end;
    return isNumber;
  }

  /** What is next where `passNumber` found nothing. */
  word(): boolean | null {
    for (const { spelt, value } of WORDS) if (this.pass(spelt)) return value;
    return this.fail("a value");
  }

  /** Moves to the next member of the array or object that `opener` began. False at its end. */
  next(opener: number, first: boolean): boolean {
    const code = this.peek();
    // In ASCII each closing bracket is two after its opening one.
    if (code === opener + 2) this.at++;
    else if (first) return true;
    else if (code === COMMA) this.at++;
    else this.fail(`a comma or ${String.fromCharCode(opener + 2)}`);
    return code === COMMA;
  }

  key(): string {
    this.#expectKey();
    const key = this.textFrom(this.at, this.passText());
    this.passColon();
    return key;
  }

  passColon(): void {
    if (this.peek() !== COLON) this.fail("a colon");
    this.at++;
  }

  value(depth = 0): Json {
    const code = this.peek();
    const start = this.at;
    if (code === QUOTE) return this.textFrom(start, this.passText());
    if (code !== ARRAY && code !== OBJECT)
      return this.passNumber() ? new JsonNumber(this.#ascii(start, this.at)) : this.word();
    this.#enter(depth);
    if (depth === 0) this.#held = -start * HELD.byte;
    this.#held += code === ARRAY ? HELD.array : HELD.object;
    let whole: Json[] | Map<string, Json> = code === ARRAY ? [] : new Map<string, Json>();
    try {
      for (let first = true; this.next(code, first); first = false) {
        if (Array.isArray(whole)) whole.push(this.value(depth + 1));
        else whole = this.#withMember(whole, this.key(), this.value(depth + 1));
        this.#held += code === ARRAY ? HELD.member : HELD.member + HELD.key;
        if (this.#held + this.at * HELD.byte > this.mostHeld)
          throw new Malformed("JSON", tooLargeToHold(this.mostHeld, PLAIN_PATH_ADVICE), this.line);
      }
    } catch (error) {
      if (error !== MORE || !this.partial) throw error;
      this.at = this.bytes.length;
    }
    return whole;
  }

  /** Moves past a value. It refuses what `value` does, and makes nothing. */
  skip(depth = 0): void {
    const code = this.peek();
    if (code === QUOTE) return this.#skipText();
    if (code !== ARRAY && code !== OBJECT) {
      if (!this.passNumber()) this.word();
      return;
    }
    this.#enter(depth);
    for (let first = true; this.next(code, first); first = false) {
      if (code === OBJECT) {
        this.#expectKey();
        this.#skipText();
        this.passColon();
      }
      this.skip(depth + 1);
    }
  }

  #withMember(object: Map<string, Json>, key: string, value: Json): Map<string, Json> {
    const earlier = object.get(key);
    if (earlier === undefined) return object.set(key, value);
    if (stringify(earlier) === stringify(value)) return object;
    const marked = object instanceof RepeatingObject ? object : new RepeatingObject(object);
    marked.repeated.push(key);
    this.repeats++;
    return marked.set(key, value);
  }

  #skipText(): void {
    const start = this.at;
    if (this.passText() === Spelling.escaped) this.textFrom(start, Spelling.escaped);
  }

  #expectKey(): void {
    if (this.peek() !== QUOTE) this.fail("a key in double quotes");
  }

  /** Moves past an opening bracket. */
  #enter(depth: number): void {
    if (depth >= DEEPEST) throw new Malformed("JSON", `values are nested more than ${DEEPEST} deep`, this.line);
    this.at++;
  }

  #ascii(start: number, end: number): string {
    if (start < this.#latinStart || end > this.#latinStart + this.#latin.length) {
      this.#latin = this.bytes.toString("latin1", start, Math.max(end, start + DECODED_AT_ONCE));
      this.#latinStart = start;
    }
    return this.#latin.slice(start - this.#latinStart, end - this.#latinStart);
  }
}
