import { decimalToText } from "../../../data/exact.ts";
import { asTextTerm, convert } from "../coerce.ts";
import type { Functions } from "../define.ts";
import { eachRow } from "../define.ts";
import type { Computed, Scope, Term } from "../term.ts";
import { constantOf } from "../term.ts";
import { calculate } from "./arithmetic.ts";
import { firstNotNull } from "./logic.ts";
import { joined } from "./text.ts";

/** Functions whose meaning depends on their arguments' types, for translations that cannot know those. */

function javaDouble(value: number): string {
  const size = Math.abs(value);
  const [digits, exponent] = (size === 0 || (size >= 1e-3 && size < 1e7) ? String(value) : value.toExponential()).split(
    "e",
  );
  return `${digits}${/^-?\d+$/.test(digits) ? ".0" : ""}${exponent ? `E${Number(exponent)}` : ""}`;
}

const spellings = { float: javaDouble, decimal: decimalToText, integer: String, boolean: String };

function plainText(term: Term, scope: Scope, ofFloat = spellings.float): Term {
  if (!(term.type in spellings)) return asTextTerm(term, scope);
  const spell = term.type === "float" ? ofFloat : spellings[term.type as keyof typeof spellings];
  return { ...eachRow("text", [term], spell), name: term.name, range: term.range };
}

const JAVA_DATE = { type: "text", mask: "EEE MMM dd HH:mm:ss zzz yyyy" } as const;

function javaText(term: Term, scope: Scope): Term {
  const word: Term = { ...constantOf("text", "null"), name: "null", range: term.range };
  if (term.type === "text" && term.constant !== undefined) return term.constant === null ? word : term;
  const keepsEmptyText = { ...scope, conventions: { ...scope.conventions, emptyTextIsNull: false } };
  const text = term.type === "datetime" ? { ...term, ...convert(term, JAVA_DATE, scope) } : plainText(term, scope);
  return {
    ...firstNotNull([text, word], keepsEmptyText),
    name: term.name,
    range: term.range,
  };
}

const inTurn = (combine: (one: Term, other: Term, scope: Scope) => Computed) => (terms: Term[], scope: Scope) =>
  terms.reduce((sum, term) => ({ ...combine(sum, term, scope), name: sum.name, range: sum.range }));

export default {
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
    help: "A value as Java writes it: a float has at least one decimal, a datetime reads `Sat Mar 09 12:00:00 UTC 2024`, and null is the word.",
    example: ["java_text(null)", "null"],
    gives: "text",
    compile: ([term], scope) => convert(javaText(term, scope), { type: "text" }, scope),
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
    compile: (terms) =>
      eachRow("text", terms, (text: string, quote: string, separator?: string) => {
        const needed =
          separator === undefined || (separator !== "" && text.includes(separator)) || text.includes(quote);
        return needed && quote !== "" ? quote + text.split(quote).join(quote + quote) + quote : text;
      }),
  },
} satisfies Functions;
