import { formatCount } from "../../../shared/run-words.ts";
import type { Range, Token } from "./tokens.ts";
import { ExpressionError, tokenize } from "./tokens.ts";

/** Operators are calls too, named as they are written. */
export type Syntax =
  | { kind: "number" | "text" | "variable" | "field" | "keyword"; text: string; range: Range }
  | { kind: "call"; name: string; operands: Syntax[]; range: Range; nameRange: Range };

export const DEEPEST = 250;
const LONGEST = 1_000_000;

export const tooDeep = (range: Range) =>
  new ExpressionError(`The expression is nested more than ${DEEPEST} deep. Split it into several formulas`, range);

const NOT = 3;
const COMPARISON = 4;
const SIGN = 8;
const strengths = new Map(
  [
    ["or"],
    ["and"],
    [],
    "= == <> != < <= > >= is in between like ilike not".split(" "),
    ["&", "||"],
    ["+", "-"],
    ["*", "/", "%"],
    [],
    ["^"],
  ].flatMap((operators, level) => operators.map((operator) => [operator, level + 1] as const)),
);
/** An operator's precedence, or 0 if the token is not an operator. */
export const strengthOf = (operator: string) => strengths.get(operator) ?? 0;
const otherSpellings: Record<string, string> = { "==": "=", "!=": "<>" };
/** A run of one of these is a single call, however long it is. */
const chained = new Set(["and", "or", "&", "||"]);

const strayAdvice: Record<string, string> = {
  "'": "This text has no closing quote",
  '"': "This text has no closing quote",
  "[": "This field name has no closing ]",
  "/": "This comment has no closing */",
  "&": 'Write "and" in place of &&',
  "!": 'Write "not" in place of !',
  "?": "Write if(condition, then, otherwise) in place of ? and :",
  $: "A variable is written ${NAME}",
};

class Parser {
  readonly #source: string;
  readonly #tokens: Token[];
  #at = 0;
  #depth = 0;

  constructor(source: string) {
    this.#source = source;
    this.#tokens = tokenize(source);
  }

  whole(): Syntax {
    this.#accept("=");
    const syntax = this.#expression();
    if (this.#next.kind !== "end") throw this.#unexpected("an operator");
    return syntax;
  }

  get #next(): Token {
    return this.#tokens[this.#at];
  }

  /** The next token, if it is a symbol or a keyword. */
  get #sign(): string {
    return this.#next.kind === "symbol" || this.#next.kind === "keyword" ? this.#next.text : "";
  }

  #accept(sign: string): boolean {
    if (this.#sign !== sign) return false;
    this.#at++;
    return true;
  }

  #expect(sign: string): void {
    if (!this.#accept(sign)) throw this.#unexpected(`"${sign}"`);
  }

  #unexpected(wanted: string): ExpressionError {
    const { kind, text, range } = this.#next;
    const previous = this.#tokens[this.#at - 1] as Token | undefined;
    if (kind === "end") return new ExpressionError(`Expected ${wanted} at the end`, previous?.range ?? range);
    if (kind === "stray") return new ExpressionError(strayAdvice[text[0]] ?? `"${text}" has no meaning here`, range);
    const hint = kind === "field" && previous?.kind === "field" ? ". Put a name with spaces in [brackets]" : "";
    return new ExpressionError(`Expected ${wanted}, not "${this.#source.slice(...range).slice(0, 40)}"${hint}`, range);
  }

  /** A call that ends with the last token that was read. */
  #call(name: string, operands: Syntax[], { range }: Token): Syntax {
    const from = Math.min(range[0], operands[0]?.range[0] ?? Infinity);
    return { kind: "call", name, operands, nameRange: range, range: [from, this.#tokens[this.#at - 1].range[1]] };
  }

  #expression(weakest = 1): Syntax {
    if (++this.#depth > DEEPEST) throw tooDeep(this.#next.range);
    let left = this.#operand();
    for (let compared = false; ;) {
      const strength = strengthOf(this.#sign);
      if (strength < weakest) break;
      if (compared && strength === COMPARISON)
        throw new ExpressionError('Join two comparisons with "and", or use "between"', this.#next.range);
      compared = strength === COMPARISON;
      left = this.#infix(left, strength);
    }
    this.#depth--;
    return left;
  }

  #infix(left: Syntax, strength: number): Syntax {
    const token = this.#tokens[this.#at++];
    const name = otherSpellings[token.text] ?? token.text;
    const right = () => this.#expression(name === "^" ? SIGN : strength + 1);
    if (name === "not") {
      if (!["in", "between", "like", "ilike"].includes(this.#sign)) throw this.#unexpected("in, between or like");
      return this.#call("not", [this.#infix(left, strength)], token);
    }
    if (name === "is") {
      const negated = this.#accept("not");
      this.#expect("null");
      const test = this.#call("is null", [left], token);
      return negated ? this.#call("not", [test], token) : test;
    }
    if (name === "in") return this.#call(name, [left, ...this.#list()], token);
    const operands = [left, right()];
    if (name === "between") {
      this.#expect("and");
      operands.push(right());
    }
    while (chained.has(name) && this.#accept(name)) operands.push(right());
    return this.#call(name, operands, token);
  }

  #list(): Syntax[] {
    this.#expect("(");
    const items: Syntax[] = [];
    if (this.#accept(")")) return items;
    do items.push(this.#expression());
    while (this.#accept(",") || this.#accept(";"));
    this.#expect(")");
    return items;
  }

  #operand(): Syntax {
    const token = this.#next;
    const { kind, text, range } = token;
    if (kind === "number" || kind === "text" || kind === "variable" || kind === "field") {
      this.#at++;
      return { kind, text, range };
    }
    if (kind === "function" || (["and", "or"].includes(this.#sign) && this.#tokens[this.#at + 1].text === "(")) {
      this.#at++;
      return text === "cast" ? this.#cast(token) : this.#call(text, this.#list(), token);
    }
    if (this.#accept("null") || this.#accept("true") || this.#accept("false")) return { kind: "keyword", text, range };
    if (this.#accept("not")) return this.#call("not", [this.#expression(NOT)], token);
    if (this.#accept("+")) return this.#expression(SIGN);
    if (this.#accept("-")) {
      const operand = this.#expression(SIGN);
      if (operand.kind !== "number" || operand.text.startsWith("-")) return this.#call("negative", [operand], token);
      return { kind: "number", text: `-${operand.text}`, range: [range[0], operand.range[1]] };
    }
    if (this.#accept("case")) return this.#case(token);
    if (!this.#accept("(")) throw this.#unexpected("a value");
    const inner = this.#expression();
    this.#expect(")");
    return { ...inner, range: [range[0], this.#tokens[this.#at - 1].range[1]] };
  }

  #cast(token: Token): Syntax {
    this.#expect("(");
    const value = this.#expression();
    this.#expect("as");
    const type = this.#next;
    if (type.kind !== "keyword") throw this.#unexpected("a type");
    this.#at++;
    this.#expect(")");
    return { ...this.#call(`to_${type.text}`, [value], token), nameRange: type.range } as Syntax;
  }

  #case(token: Token): Syntax {
    const operands = this.#sign === "when" ? [] : [this.#expression()];
    const name = operands.length === 0 ? "if" : "switch";
    this.#expect("when");
    do {
      operands.push(this.#expression());
      this.#expect("then");
      operands.push(this.#expression());
    } while (this.#accept("when"));
    if (this.#accept("else")) operands.push(this.#expression());
    this.#expect("end");
    return this.#call(name, operands, token);
  }
}

export function parse(source: string): Syntax {
  if (source.length > LONGEST)
    throw new ExpressionError(`An expression may have ${formatCount(LONGEST)} characters at most`, [0, 1]);
  return new Parser(source).whole();
}
