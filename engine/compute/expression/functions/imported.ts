import type { Converter } from "../../../data/convert.ts";
import { decimalToText } from "../../../data/exact.ts";
import { javaDouble, javaSpeller, plainDecimalSpeller } from "../../../data/java-text.ts";
import { asTextTerm, convert, unify } from "../coerce.ts";
import type { Functions } from "../define.ts";
import { fixedText } from "../define.ts";
import { eachRow } from "../each-row.ts";
import type { Computed, Scope, Term } from "../term.ts";
import { constantOf, fieldOf } from "../term.ts";
import { calculate } from "./arithmetic.ts";
import { firstNotNull } from "./logic.ts";
import { joined, trimmed } from "./text.ts";
import { padRight } from "../text.ts";
import { ExpressionError } from "../tokens.ts";

const MOST_SIZE = 100_000;

function sizeOf({ constant, range }: Term): number {
  if (typeof constant === "number" && Math.abs(constant) <= MOST_SIZE) return constant;
  throw new ExpressionError("A size must be written as a number, of at most 100,000", range);
}

/** Functions whose meaning depends on their arguments' types, for translations that cannot know those. */

const spellings = { float: javaDouble, decimal: decimalToText, integer: String, boolean: String };

function plainText(term: Term, scope: Scope, ofFloat = spellings.float): Term {
  if (!(term.type in spellings)) return asTextTerm(term, scope);
  const spell = term.type === "float" ? ofFloat : spellings[term.type as keyof typeof spellings];
  return { ...eachRow("text", [term], spell), name: term.name, range: term.range };
}

const unmasked = ({ name, type, scale, range, evaluate, constant }: Term): Term => ({
  name,
  type,
  scale,
  range,
  evaluate,
  constant,
});

const speltBy = (spell: Converter, { name, range, evaluate }: Term): Term => ({
  name,
  range,
  type: "text",
  evaluate: (batch, reject) => spell(evaluate(batch, reject), reject),
});

function javaForm(term: Term, scope: Scope): Term {
  if (term.type !== "datetime" && term.type !== "instant" && term.type !== "decimal") return plainText(term, scope);
  return speltBy(javaSpeller(fieldOf(term), scope.conventions), term);
}

const keepingEmptyText = (scope: Scope): Scope => ({
  ...scope,
  conventions: { ...scope.conventions, emptyTextIsNull: false },
});

function javaText(term: Term, scope: Scope): Term {
  const word: Term = { ...constantOf("text", "null"), name: "null", range: term.range };
  if (term.type === "text" && term.constant !== undefined) return term.constant === null ? word : term;
  return {
    ...firstNotNull([javaForm(term, scope), word], keepingEmptyText(scope)),
    name: term.name,
    range: term.range,
  };
}

const inTurn = (combine: (one: Term, other: Term, scope: Scope) => Computed) => (terms: Term[], scope: Scope) =>
  terms.reduce((sum, term) => ({ ...combine(sum, term, scope), name: sum.name, range: sum.range }));

function enclosed(text: string, quote: string, separator?: string): string {
  const needed = separator === undefined || (separator !== "" && text.includes(separator)) || text.includes(quote);
  return needed && quote !== "" ? quote + text.split(quote).join(quote + quote) + quote : text;
}

/** Every incoming field, as a text file that lists no fields has it. */
function allFields([separator, quote, always]: Term[], scope: Scope): Computed {
  const between = always?.constant ? undefined : fixedText(separator);
  const mark = quote ? fixedText(quote) : "";
  const parts = (scope.input ?? []).map((field, index): Term => {
    const term: Term = { ...field, range: separator.range, evaluate: (batch) => batch.column(index) };
    const { type, length } = field;
    const fitted = (text: string) => (length ? padRight(text.slice(0, length), length) : text);
    const written = (text: string) => (fitted(text) === "" ? "" : enclosed(fitted(text), mark, between));
    return type === "text" ? { ...term, ...eachRow("text", [term], written) } : term;
  });
  return parts.length === 0
    ? constantOf("text", "")
    : joined(parts.flatMap((part) => [separator, part]).slice(1), scope, "skip");
}

export default {
  all_fields: {
    takes: { separator: "text", "quote?": "text", "always?": "boolean" },
    help: "All incoming fields, joined. Text is padded or cut to its field's length, and is put in quotes where it needs them, or always.",
    example: ["all_fields(';')", ""],
    lazy: true,
    gives: "text",
    compile: allFields,
  },
  multiply_add: {
    takes: { a: "number", b: "number", c: "number" },
    help: "a + b × c, all worked out in one type.",
    example: ["multiply_add(1, 2, 3)", 7],
    compile(terms, scope) {
      const [a, b, c] = unify(terms, scope);
      return calculate("+", [a, { ...calculate("*", [b, c], scope), name: b.name, range: b.range }], scope);
    },
  },
  java_coalesce: {
    takes: { value: "any", otherwise: "any" },
    help: "Like `coalesce`, but empty text is a value whatever the flow's conventions.",
    example: ["java_coalesce(null, 0)", 0],
    compile: (terms, scope) => firstNotNull(terms, keepingEmptyText(scope)),
  },
  java_divide: {
    takes: { a: "number", b: "number", "nan?": "boolean" },
    help: "Like `divide`, but a float that is divided by zero is infinite. If it is zero too, the result is null, or NaN with `nan`.",
    example: ["java_divide(7, 2)", 3],
    compile([dividend, divisor, nan], scope) {
      if (dividend.type !== "float") return calculate("/", [dividend, divisor], scope);
      const divide = (a: number, b: number, givesNaN?: boolean) =>
        a !== 0 || b !== 0 ? a / b : givesNaN ? "NaN" : null;
      return eachRow("float", [...unify([dividend, divisor], scope), ...(nan ? [nan] : [])], divide);
    },
  },
  default_text: {
    takes: { value: "any" },
    help: "A value as the flow spells it with no mask and no length.",
    example: ["default_text(7)", "7"],
    gives: "text",
    compile: ([term], scope) => convert(unmasked(term), { type: "text" }, scope),
  },
  with_size: {
    takes: { number: "number", length: "integer", "decimals?": "integer" },
    help: "The same number with another length and count of decimals, by which Kettle's rules pad one that has no mask.",
    example: ["with_size(7, 3)", 7],
    lazy: true,
    compile: ([term, length, scale]) => ({
      ...term,
      length: sizeOf(length),
      scale: scale && sizeOf(scale),
    }),
  },
  java_trim: {
    takes: { text: "text" },
    help: "Java's `trim`, which leaves wide spaces whatever the flow's rules.",
    example: ["java_trim(' a ')", "a"],
    gives: "text",
    compile: ([text]) => trimmed(text, "both"),
  },
  add: {
    takes: { a: "any", b: "any", "c?": "any" },
    help: "The sum of Kettle's Calculator: `||` if the first value is text, and otherwise `+`.",
    example: ["add('No. ', 7)", "No. 7"],
    compile: inTurn((one, other, scope) =>
      one.type === "text" ? joined([one, other], scope, "spread") : calculate("+", [one, other], scope),
    ),
  },
  java_plus: {
    takes: { a: "any", b: "any" },
    help: "Java's `+`: joins the `java_text` of both if either is text, and otherwise adds.",
    example: ["java_plus('n=', 1e2)", "n=100.0"],
    compile: inTurn((one, other, scope) =>
      one.type === "text" || other.type === "text"
        ? joined([javaText(one, scope), javaText(other, scope)], scope, "skip")
        : calculate("+", [one, other], scope),
    ),
  },
  java_text: {
    takes: { value: "any" },
    help: "A value as Java writes it: a float has at least one decimal, a datetime reads `Sat Mar 09 12:00:00 UTC 2024` or, if a database gave it, `2024-03-09 12:00:00.0`, and null is the word.",
    example: ["java_text(null)", "null"],
    gives: "text",
    compile: ([term], scope) => convert(javaText(term, scope), { type: "text" }, scope),
  },
  java_form: {
    takes: { value: "any" },
    help: "Like `java_text`, but null stays null and bytes stay bytes.",
    example: ["java_form(1e2)", "100.0"],
    compile: ([term], scope) =>
      term.type === "binary" ? term : convert(javaForm(term, scope), { type: "text" }, scope),
  },
  java_plain_text: {
    takes: { value: "any" },
    help: "Like `java_text`, but a decimal never has an exponent.",
    example: ["java_plain_text(0.0000001)", "0.0000001"],
    gives: "text",
    compile([term], scope) {
      const plain = term.type === "decimal" && speltBy(plainDecimalSpeller(fieldOf(term), scope.conventions), term);
      return convert(javaText(plain || term, scope), { type: "text" }, scope);
    },
  },
  plain_text: {
    takes: { value: "any" },
    help: "Like `to_text`, but a number has just its digits, whatever its field's mask and the flow's conventions.",
    example: ["plain_text(1e2)", "100"],
    gives: "text",
    compile: ([term], scope) => convert(plainText(term, scope, decimalToText), { type: "text" }, scope),
  },
  enclose: {
    takes: { text: "text", quote: "text", "separator?": "text" },
    help: "Text between quotes, with its own quotes doubled. Given a separator, only text that holds it or the quote is enclosed.",
    example: [`enclose('a;b', '"', ';')`, '"a;b"'],
    gives: "text",
    compile: (terms) => eachRow("text", terms, enclosed),
  },
} satisfies Functions;
