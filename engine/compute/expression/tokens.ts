export type Range = [from: number, to: number];

/** A fault at some characters of an expression. */
export class ExpressionError extends Error {
  readonly range: Range;

  constructor(message: string, range: Range) {
    super(message);
    this.range = range;
  }
}

export interface Token {
  kind: "number" | "text" | "variable" | "field" | "function" | "keyword" | "symbol" | "stray" | "end";
  /** Without quotes or brackets. Keywords and functions are in lower case. */
  text: string;
  range: Range;
}

const keywords = new Set("and or not in is null true false between like ilike case when then else end as".split(" "));

const WORD = String.raw`[\p{L}_][\p{L}\p{M}\p{N}_]*`;
const wholeWord = new RegExp(`^${WORD}$`, "u");
const TOKEN = new RegExp(
  [
    String.raw`(?<space>\s+|/\*[^]*?\*/)`,
    String.raw`(?<number>(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?)`,
    String.raw`(?<text>'[^']*(?:''[^']*)*'|"[^"]*(?:""[^"]*)*")`,
    String.raw`(?<field>\[[^\]]*(?:\]\][^\]]*)*\])`,
    String.raw`(?<variable>\$\{[^{}]+\})`,
    String.raw`(?<word>${WORD})(?=(?<called>\s*\()?)`,
    String.raw`(?<symbol><>|<=|>=|!=|==|\|\||[-+*%^=<>(),;]|&(?!&)|/(?!\*))`,
    String.raw`(?<stray>['"\[][^]*|/\*[^]*|&&|[^])`,
  ].join("|"),
  "gu",
);

export const isBareName = (name: string) => wholeWord.test(name) && !keywords.has(name.toLowerCase());

function read(groups: Record<string, string | undefined>, previous?: Token): Pick<Token, "kind" | "text"> {
  const { number, text, field, variable, word, called, symbol, stray = "" } = groups;
  if (number) return { kind: "number", text: number };
  if (text) return { kind: "text", text: text.slice(1, -1).replaceAll(text[0] + text[0], text[0]) };
  if (field) return { kind: "field", text: field.slice(1, -1).replaceAll("]]", "]") };
  if (variable) return { kind: "variable", text: variable };
  if (symbol) return { kind: "symbol", text: symbol };
  if (!word) return { kind: "stray", text: stray };
  const lowered = word.toLowerCase();
  const namesType = previous?.kind === "keyword" && previous.text === "as";
  if (keywords.has(lowered) || namesType) return { kind: "keyword", text: lowered };
  return called ? { kind: "function", text: lowered } : { kind: "field", text: word };
}

/** Never fails: what is no part of the language becomes a `stray` token, for the parser to refuse. */
export function tokenize(source: string): Token[] {
  const tokens: Token[] = [];
  for (const { 0: whole, index, groups = {} } of source.matchAll(TOKEN)) {
    if (!groups.space) tokens.push({ ...read(groups, tokens.at(-1)), range: [index, index + whole.length] });
  }
  return [...tokens, { kind: "end", text: "", range: [source.length, source.length] }];
}
