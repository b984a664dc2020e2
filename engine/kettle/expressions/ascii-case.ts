// Unless it is told otherwise, Java ignores the case of ASCII letters only. `(?i)` here ignores that of all letters.

export const hasLettersBeyondAscii = (text: string) => /(?![a-zA-Z])[\p{Ll}\p{Lu}]/u.test(text);

const ESCAPE = String.raw`\\Q[^]*?(?:\\E|$)|\\[pPx]\{[^}]*\}|\\[pPc].|\\x\w\w|\\u\w{4}|\\k<\w+>|\\[^]`;
const OUTSIDE_BRACKETS = new RegExp(
  String.raw`${ESCAPE}|\(\?(?:<\w+>|[a-zA-Z-]*)|\[(?:\\[^]|[^\]\\])+\]|[a-zA-Z]`,
  "g",
);
const WITHIN_BRACKETS = new RegExp(`${ESCAPE}|[a-z]-[a-z]|[A-Z]-[A-Z]|[^]-[^\\]]|[a-zA-Z]`, "g");

function bothCases(letters: string): string {
  return /^(?:[a-z](?:-[a-z])?|[A-Z](?:-[A-Z])?)$/.test(letters)
    ? letters.toLowerCase() + letters.toUpperCase()
    : letters;
}

/** A pattern in which each ASCII letter matches in either case. */
export const inEitherAsciiCase = (pattern: string) =>
  pattern.replace(OUTSIDE_BRACKETS, (piece) => {
    if (piece.startsWith("[")) return piece.replace(WITHIN_BRACKETS, bothCases);
    return piece.length === 1 ? `[${bothCases(piece)}]` : piece;
  });
