// Finds what is left of a password that a server has cut, wrapped, quoted or put in another case.

const PIECE = 8;
/** So much of a password is no chance, whatever it looks like. */
const LONG = 16;
/** What wrapping and quoting put into a text. */
const KEPT = /[^\s'"`\\]/g;
const ELLIPSIS = /^(?:\.\.\.|…)|(?:\.\.\.|…)$/;

/** Only letters that keep their length are made small, so that each character keeps its place. */
const folded = (text: string) => (text.match(KEPT) ?? []).map((character) => character.toLowerCase()[0]).join("");

/** Names and words that a password happens to hold, such as that of its database, stay readable. */
const looksRandom = (piece: string) =>
  /\d.*\p{L}|\p{L}\d{1,3}$/u.test(piece) || /\p{Ll}\p{Lu}.*\p{Ll}\p{Lu}/u.test(piece);

export class SecretPieces {
  /** Each password, and each run of `PIECE` characters in it, with the number of passwords that have it. */
  readonly #known = new Map<string, number>();

  add(password: string, times = 1): void {
    // The server in a secret address is no secret.
    const whole = folded(password.replace(/^\w+:\/\/[^/@]*\//, ""));
    const pieces = Array.from({ length: whole.length - PIECE + 1 }, (_, at) => whole.slice(at, at + PIECE));
    for (const each of pieces.length > 0 ? [` ${whole}`, ...pieces] : []) {
      const count = (this.#known.get(each) ?? 0) + times;
      if (count > 0) this.#known.set(each, count);
      else this.#known.delete(each);
    }
  }

  delete(password: string): void {
    this.add(password, -1);
  }

  clear(): void {
    this.#known.clear();
  }

  replaceIn(text: string, replacement: string): string {
    if (this.#known.size === 0) return text;
    const plain = folded(text);
    const isKnown = (at: number) => this.#known.has(plain.slice(at, at + PIECE));
    let places: number[] | undefined;
    let result = "";
    let done = 0;
    for (let first = 0; first + PIECE <= plain.length; first++) {
      if (!isKnown(first)) continue;
      let last = first;
      while (isKnown(last + 1)) last++;
      places ??= Array.from(text.matchAll(KEPT), ({ index }) => index);
      const run = plain.slice(first, last + PIECE);
      const [start, end] = [places[first], places[last + PIECE - 1] + 1];
      const isCut = ELLIPSIS.test(`${text.slice(end, end + 3)} ${text.slice(Math.max(0, start - 3), start)}`);
      if (run.length >= LONG || isCut || this.#known.has(` ${run}`) || looksRandom(text.slice(start, end))) {
        if (start >= done) result += text.slice(done, start) + replacement;
        done = end;
      }
      first = last;
    }
    return result + text.slice(done);
  }
}
