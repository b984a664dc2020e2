import { ValueError } from "./errors.ts";
import { setV8Flag } from "./system/v8-flags.ts";

/**
 * The linear matcher takes some 700 bytes for each character of the text. By default V8 turns to it after 50,000
 * backtracks, which a harmless pattern such as `\s+$` reaches on any long text.
 */
const MOST_BACKTRACKS = 20_000_000;

/**
 * Has V8 finish a match that backtracks without end in linear time, where the pattern allows it. This waits for the
 * first script or pattern that may need it, because Node loads its own modules and starts threads more slowly once a flag has changed.
 */
export function limitBacktracking(): void {
  setV8Flag(`--regexp-backtracks-before-fallback=${MOST_BACKTRACKS}`);
  setV8Flag("--enable-experimental-regexp-engine-on-excessive-backtracks");
}

export interface RegexOptions {
  /** The pattern must match all of the text. */
  whole?: boolean;
  global?: boolean;
  ignoreCase?: boolean;
}

/** Java's named sets of characters, as they are written between JavaScript's brackets. */
const namedSets = new Map(
  Object.entries({
    Lower: "a-z",
    Upper: "A-Z",
    ASCII: "\\x00-\\x7f",
    Alpha: "a-zA-Z",
    Digit: "0-9",
    Alnum: "a-zA-Z0-9",
    Punct: "!-\\/:-@\\[-`\\{-~",
    Graph: "!-~",
    Print: " -~",
    Blank: " \\t",
    Cntrl: "\\x00-\\x1f\\x7f",
    XDigit: "0-9a-fA-F",
    Space: " \\t-\\r",
    javaLowerCase: "\\p{Lowercase}",
    javaUpperCase: "\\p{Uppercase}",
    javaWhitespace: "\\s",
    IsLetter: "\\p{L}",
    IsDigit: "\\p{Nd}",
    IsPunctuation: "\\p{P}",
    InBasicLatin: "\\x00-\\x7f",
    InCombiningDiacriticalMarks: "\\u0300-\\u036f",
  }),
);

const letterSets: Record<string, string> = {
  s: " \\t-\\r",
  h: " \\t\\xa0\\u1680\\u180e\\u2000-\\u200a\\u202f\\u205f\\u3000",
  v: "\\n-\\r\\x85\\u2028\\u2029",
};

const END_OF_TEXT = "$|(?=\\r?\\n$)";
const LETTER = "[\\p{L}\\p{N}_]";
const places: Record<string, string> = {
  A: "(?<![^])",
  z: "(?![^])",
  Z: "(?=(?:\\r?\\n)?(?![^]))",
  R: "(?:\\r\\n|[\\n-\\r\\x85\\u2028\\u2029])",
  b: `(?:(?<=${LETTER})(?!${LETTER})|(?<!${LETTER})(?=${LETTER}))`,
  B: `(?:(?<=${LETTER})(?=${LETTER})|(?<!${LETTER})(?!${LETTER}))`,
};

const PIECE =
  /\\Q[^]*?(?:\\E|$)|\\[pPx]\{[^}]*\}|\\[pPc].|\\x\w\w|\\u\w{4}|\\0[0-3]?[0-7]{1,2}|\\k<\w+>|\\[^]|\(\?[a-zA-Z]*(?:-[a-z]*)?[:)]|\(\?[>]|\{\d+(?:,\d*)?\}|&&|[^]/uy;

/** Text as a pattern that matches only that text, in Java's spelling and in JavaScript's. */
export const quoteRegex = (text: string) => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");

/** A repeat of one character that gives none back: it stops only at its limit, or where no such character follows. */
function possessive(character: string, repeat: string): string {
  const most = repeat === "?" ? "1" : /(\d+)\}$/.exec(repeat)?.[1];
  const all = `${character}${repeat}(?!${character})`;
  return `(?:${most === undefined ? "" : `${character}{${most}}|`}${all})`;
}

const NOT_ONE_CHARACTER = /^(?:[()^$|*+?]|\{\d|\\[QRAZzbBk1-9])/;

/** A pattern of Java's, read piece by piece into JavaScript's spelling. */
class Translation {
  readonly flags = new Set<string>();
  readonly #pattern: string;
  #at = 0;

  constructor(pattern: string) {
    this.#pattern = pattern;
  }

  #take(): string {
    PIECE.lastIndex = this.#at;
    const piece = PIECE.exec(this.#pattern)?.[0] ?? "";
    this.#at += piece.length;
    return piece;
  }

  #skip(text: string): boolean {
    const found = this.#pattern.startsWith(text, this.#at);
    if (found) this.#at += text.length;
    return found;
  }

  /** What goes between brackets for an escape that names a set of characters, and whether it means all the others. */
  #setOf(piece: string): { members: string; negated: boolean } | undefined {
    const [, letter = "", name = ""] = /^\\([a-zA-Z])\{?([^}]*)/.exec(piece) ?? [];
    const negated = letter !== letter.toLowerCase();
    const unicode = { w: "\\p{L}\\p{M}\\p{Nd}\\p{Pc}", d: "\\p{Nd}", s: "\\s" } as Record<string, string>;
    const members = (this.flags.has("U") && unicode[letter.toLowerCase()]) || letterSets[letter.toLowerCase()];
    if (members) return { members, negated };
    if (letter.toLowerCase() !== "p") return undefined;
    const script = /^Is(Latin|Greek|Cyrillic|Han|Arabic|Hebrew|Thai|Hangul|Hiragana|Katakana)$/.exec(name)?.[1];
    const property = script ? `Script=${script}` : name.replace(/^Is/, "");
    return { members: namedSets.get(name) ?? `\\p{${property}}`, negated };
  }

  /** A piece that stands for itself, in or out of brackets. */
  #plain(piece: string): string {
    const coded = (text: string) =>
      text.replace(/[^\w\x80-\uffff]/g, (sign) => `\\x${Buffer.from(sign).toString("hex")}`);
    if (piece.startsWith("\\Q")) return coded(piece.slice(2).replace(/\\E$/, ""));
    if (piece.startsWith("\\x{")) return coded(String.fromCodePoint(parseInt(piece.slice(3), 16)));
    if (/^\\0./.test(piece)) return coded(String.fromCharCode(parseInt(piece.slice(1), 8)));
    if (piece === "\\e" || piece === "\\a") return piece === "\\e" ? "\\x1b" : "\\x07";
    if (/^\\[tnrfdDwWxuck1-9]/.test(piece)) return piece;
    if (/^\\[a-zA-Z\d]?$/.test(piece)) throw new SyntaxError(`${piece} has no meaning`);
    return coded(piece.replace(/^\\/, ""));
  }

  /** What follows a `[`, to its `]`. Sets within sets, and `&&`, become alternatives and look-aheads. */
  #bracketed(): string {
    const negated = this.#skip("^");
    const intersected: string[] = [];
    let members = "";
    let nested: string[] = [];
    const union = () => (nested.length > 0 ? `(?:${[`[${members}]`, ...nested].join("|")})` : `[${members}]`);
    for (let first = true, afterSet = true; ; first = false) {
      const piece = this.#take();
      const set = this.#setOf(piece);
      if (piece === "") throw new SyntaxError("a [ has no ]");
      if (piece === "]" && !first) break;
      if (piece === "[") nested.push(this.#bracketed());
      else if (piece === "&&") {
        intersected.push(`(?=${union()})`);
        members = "";
        nested = [];
      } else if (set?.negated) nested.push(`[^${set.members}]`);
      else if (set) members += set.members;
      else if (piece === "-" && !afterSet && !/^(?:[\][]|\\[dwsphv])/i.test(this.#pattern.slice(this.#at)))
        members += "-";
      else members += this.#plain(piece);
      afterSet = set !== undefined || /^\\[dw]$/i.test(piece);
    }
    if (intersected.length === 0 && nested.length === 0) return `[${negated ? "^" : ""}${members}]`;
    const all = intersected.join("") + union();
    return negated ? `(?:(?!${all})[^])` : `(?:${all})`;
  }

  /** JavaScript's flags hold for a whole pattern, so Java's must come at the start. */
  #setFlags(piece: string, before: string): string {
    const wanted = piece.slice(2, -1);
    const opens = piece.endsWith(":");
    if (wanted === "") return opens ? piece : "";
    const redundant = Array.from(wanted).every((flag) => this.flags.has(flag));
    if (!/^[imsxduU]+$/.test(wanted) || !(redundant || (!opens && /^(?:\^|\.\*|\((?:\?:)?)*$/.test(before))))
      throw new SyntaxError(`flags such as ${piece} can only be set at the start, for the whole pattern`);
    for (const flag of wanted) this.flags.add(flag);
    return opens ? "(?:" : "";
  }

  source(whole: boolean): string {
    let source = "";
    let repeat: string | undefined;
    /** Where the last piece before a repeat starts in `source`, if it stands for one character. */
    let characterAt: number | undefined;
    for (let piece = this.#take(); piece !== ""; piece = this.#take()) {
      const set = this.#setOf(piece);
      const repeats = /^(?:[*+?]|\{\d.*)$/.test(piece);
      if (this.flags.has("x") && /^[\s#]$/.test(piece)) {
        if (piece === "#") this.#at = this.#pattern.indexOf("\n", this.#at) + 1 || this.#pattern.length;
        continue;
      }
      if (!repeats) characterAt = NOT_ONE_CHARACTER.test(piece) ? undefined : source.length;
      if (piece === "(?>") throw new SyntaxError("atomic groups are not supported. Write (?: for an ordinary group");
      if (piece === "+" && repeat) {
        if (characterAt === undefined)
          throw new SyntaxError(`only one character can have a possessive repeat. Write ${repeat} for an ordinary one`);
        source = source.slice(0, characterAt) + possessive(source.slice(characterAt, -repeat.length), repeat);
        characterAt = undefined;
      } else if (piece.startsWith("(?")) source += this.#setFlags(piece, source);
      else if (piece === "[") source += this.#bracketed();
      else if (set) source += `[${set.negated ? "^" : ""}${set.members}]`;
      else if (piece === "$" && !whole && !this.flags.has("m")) source += `(?:${END_OF_TEXT})`;
      else if (piece.length === 2 && piece[0] === "\\" && piece[1] in places) source += places[piece[1]];
      else source += repeats || /^[\^$.|()<>=!]$/.test(piece) ? piece : this.#plain(piece);
      repeat = repeats ? piece : undefined;
    }
    return source;
  }
}

/**
 * Syntax that needs the flag `u` to match whole code points: properties, surrogates, and a negated set between
 * brackets.
 */
const NEEDS_UNICODE_FLAG = /\\p\{|[\ud800-\udfff]|\\u[dD][89a-fA-F]|\[[^\]]*\\[DW]/;

/** Rewrites `.` and negated sets so that they match a whole surrogate pair without the flag `u`. */
function withWholePairs(source: string, dotTakesAll: boolean): string {
  const excludedBy: Record<string, string> = {
    ".": dotTakesAll ? "" : "\\n\\r\\u2028\\u2029",
    "\\D": "\\d",
    "\\W": "\\w",
  };
  return source.replace(/\[(\^?)([^\]]*)\]|\\?[^]/g, (piece, negated, members: string) => {
    const excluded: string | undefined = negated ? members : excludedBy[piece];
    return excluded === undefined ? piece : `(?:[^\\ud800-\\udfff${excluded}]|[\\ud800-\\udbff][\\udc00-\\udfff])`;
  });
}

function translate(pattern: string, { whole = false, global, ignoreCase }: RegexOptions): RegExp {
  const translation = new Translation(pattern);
  if (ignoreCase) translation.flags.add("i");
  let source = translation.source(whole);
  const flags = ["i", "m", "s"].filter((flag) => translation.flags.has(flag));
  if (global) flags.push("g");
  // Java reads code points, as the flag `u` does. But that rules out V8's linear matching, which repeated groups need.
  if (NEEDS_UNICODE_FLAG.test(source) || !/\)[*+{]/.test(source)) flags.push("u");
  else {
    limitBacktracking();
    source = withWholePairs(source, flags.includes("s"));
  }
  const regex = new RegExp(source, flags.join(""));
  if (!whole) return regex;
  return new RegExp(flags.includes("m") ? `${places.A}(?:${source})${places.z}` : `^(?:${source})$`, regex.flags);
}

const MOST_REMEMBERED = 1000;
const remembered = Array.from({ length: 8 }, () => new Map<string, RegExp>());

/**
 * A pattern in Java's spelling. Atomic groups, and possessive repeats of a group, are refused. The result is shared,
 * so do not rely on its `lastIndex`.
 */
export function javaRegex(pattern: string, options: RegexOptions = {}): RegExp {
  const known = remembered[(options.whole ? 1 : 0) + (options.global ? 2 : 0) + (options.ignoreCase ? 4 : 0)];
  let regex = known.get(pattern);
  if (regex) return regex;
  try {
    regex = translate(pattern, options);
  } catch (error) {
    const detail = (error as Error).message.replace(/^Invalid regular expression: [^]*: /, "");
    throw new ValueError({ value: pattern, reason: "is not a regular expression", code: "BAD_PATTERN", detail });
  }
  if (known.size >= MOST_REMEMBERED) known.clear();
  known.set(pattern, regex);
  return regex;
}

export const countGroups = (regex: RegExp) => new RegExp(`|${regex.source}`, regex.flags).exec("")!.length - 1;

/** Java's `$1`, `${name}` and backslashes, in JavaScript's spelling. A `$` that names no group is itself. */
function translateReplacement(replacement: string): string {
  if (!/[$\\]/.test(replacement)) return replacement;
  return replacement.replace(/\\([^])|\$(0)|\$\{(\w+)\}|\$(?!\d)/g, (_, escaped = "$", zero, name) => {
    if (zero) return "$&";
    return name ? `$<${name}>` : escaped === "$" ? "$$" : escaped;
  });
}

/** Like Java's `replaceAll`, or with `global: false` its `replaceFirst`. */
export function regexReplacer(pattern: string, replacement: string, options: RegexOptions = { global: true }) {
  const regex = javaRegex(pattern, options);
  const translated = translateReplacement(replacement);
  return (text: string) => text.replace(regex, translated);
}

export const regexReplace = (text: string, pattern: string, replacement: string) =>
  regexReplacer(pattern, replacement)(text);
