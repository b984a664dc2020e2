import type { Syntax } from "../../compute/expression/parse.ts";
import { DEEPEST, parse } from "../../compute/expression/parse.ts";
import { quoteField, quoteTemplate, quoteText } from "../../compute/expression/references.ts";
import { ExpressionError, tokenize } from "../../compute/expression/tokens.ts";
import type { Code } from "./code.ts";
import { atom, call, chain, fill, infix, negative, not, templateFor, Untranslatable } from "./code.ts";
import {
  dateArguments,
  dateFunctions,
  otherFunctions,
  textFunctions,
  wholeFunctions,
} from "./spreadsheet-functions.ts";
import { counted } from "../../../shared/run-words.ts";

export interface Translated extends Code {
  gives?: "text" | "whole" | "test" | "date";
  /** What a sum or difference means if it turns out to be a date. */
  asDate?: Translated;
  constant?: boolean;
  /** When a test has no answer. In Kettle a null operand makes it, and the formula around it, null. */
  unknown?: Code;
}

type Call = Extract<Syntax, { kind: "call" }>;

/** Rewrites the few spellings that differ, so that the language's own parser can read the formula. */
function respelt(source: string): string {
  const tokens = tokenize(source);
  const spellings = tokens.map(({ kind, text, range }, index) => {
    const after = (steps: number) =>
      /^(true|false)$/.test(tokens[index - steps]?.text) && tokens[index - steps].kind === "keyword";
    if (kind === "symbol" && text === "%") return "^ percent()";
    if (kind === "keyword" && text === "not") return "negation";
    return kind === "symbol" &&
      ((text === "(" && after(1)) || (text === ")" && after(2) && tokens[index - 1].text === "("))
      ? ""
      : source.slice(...range);
  });
  return spellings.join(" ");
}

const comparisons = new Set(["=", "<>", "<", "<=", ">", ">="]);
const dateUnits: Record<string, string> = { y: "year", m: "month", d: "day" };
const isPower = (syntax: Syntax): syntax is Call =>
  syntax.kind === "call" && syntax.name === "^" && syntax.range[0] === syntax.operands[0].range[0];
const isCallOf = (syntax: Syntax | undefined, name: string) => syntax?.kind === "call" && syntax.name === name;

const either = (codes: (Code | undefined)[]) => {
  const distinct = [...new Map(codes.flatMap((code) => (code ? [[code.text, code] as const] : []))).values()];
  return distinct.length > 0 ? chain("or", distinct) : undefined;
};

/** A test as a value that may be null. */
const settled = (value: Translated): Translated => (value.unknown ? call("if", value.unknown, "null", value) : value);

/** For a place that takes a date. */
export const dated = (value: Translated): Translated => value.asDate ?? value;

const mayBeDate = ({ gives }: Translated, syntax: Syntax) =>
  !gives && (syntax.kind === "field" || ["if", "min", "max"].some((name) => isCallOf(syntax, name)));

const movedByDays = (date: Translated, days: Translated, sign: string): Translated => ({
  ...fill(
    days.gives === "whole" ? "date_add($0, $1, 'day')" : "date_add(to_datetime($0), round($1 * 86400), 'second')",
    [dated(date), sign === "-" ? negative(days) : days],
  ),
  gives: "date",
});

const daysBetween = (later: Translated, earlier: Translated) =>
  fill("date_diff(to_datetime($1), to_datetime($0), 'second') / 86400", [dated(later), dated(earlier)]);

export interface SpreadsheetRules {
  /** Null is a blank cell, which is 0 or empty text as in Excel, in place of a missing value that spreads. */
  blanks: boolean;
  /** `${NAME}` within text is a variable. */
  variables: boolean;
}

export function translateSpreadsheet(source: string, { blanks, variables }: SpreadsheetRules): Translated {
  const asText = (value: Translated): Translated => (value.gives === "text" ? value : call("plain_text", value));
  const asTest = (value: Translated): Translated =>
    value.gives === "test" ? value : { ...call("to_boolean", value), unknown: nullness(value) };
  const asNumber = (value: Translated) =>
    blanks && !value.constant && !value.gives ? call("coalesce", value, "0") : value;
  const nullness = (value: Translated) => (blanks || value.constant ? undefined : infix(value, "is", "null"));

  function connect(operator: string, tests: Translated[]): Translated {
    return tests.reduce((left, right) => {
      const open = operator === "and" ? left : not(left);
      const later =
        right.unknown && right.unknown.text !== left.unknown?.text ? infix(open, "and", right.unknown) : undefined;
      return { ...fill("$0", [infix(left, operator, right)]), gives: "test", unknown: either([left.unknown, later]) };
    });
  }

  /** In a spreadsheet, dates count in days. Which fields hold dates is not known until the run. */
  function sumOf(sign: string, first: Translated, second: Translated, { operands }: Call): Translated {
    if (second.gives === "date") return sign === "-" ? daysBetween(first, second) : movedByDays(second, first, sign);
    const plain = infix(asNumber(first), sign, asNumber(second));
    const asDate = movedByDays(first, asNumber(second), sign);
    const spans = sign === "-" && mayBeDate(second, operands[1]);
    if (first.gives === "date") return spans ? { ...daysBetween(first, second), asDate } : asDate;
    if (first.constant || first.gives) return plain;
    if (!spans || !mayBeDate(first, operands[0])) return { ...plain, asDate };
    return { ...call("if", `type_of(${second.text}) like 'date%'`, daysBetween(first, second), plain), asDate };
  }

  function ofValues(name: string, given: Translated[], syntax: Call): Translated {
    const meetsDate = comparisons.has(name) && given.some(({ gives }) => gives === "date");
    const values = given.map((value, index) =>
      meetsDate || index < (dateArguments[name] ?? 0) ? dated(value) : value,
    );
    const [first, second] = values;
    if (comparisons.has(name))
      return { ...infix(first, name, second), gives: "test", unknown: either(values.map(nullness)) };
    if (name === "^" && isCallOf(syntax.operands[1], "percent")) return infix(first, "/", "100");
    if (name === "+" || name === "-") return sumOf(name, first, second, syntax);
    if (/^[*/^]$/.test(name)) return infix(asNumber(first), name, asNumber(second));
    if (name === "negative") return negative(first);
    if (name === "isna" && blanks && syntax.operands[0]?.kind === "field") return { ...atom("false"), gives: "test" };
    if (name === "percent") return atom("100");
    if (name === "iserr" && /^null_if\(position/.test(first?.text))
      return { ...infix(first, "is", "null"), gives: "test" };
    if (name === "datedif" && values.length === 3) {
      const unit = dateUnits[values[2].text.slice(1, -1).toLowerCase()];
      if (unit) return { ...fill(`date_diff(to_date($0), to_date($1), '${unit}')`, values), gives: "whole" };
    }
    if (values.length > 0) {
      if (name === "&" || name === "concatenate")
        return { ...chain(blanks ? "&" : "||", values.map(asText)), gives: "text" };
      if (name === "min" || name === "max") return call(name === "min" ? "least" : "greatest", ...values);
      if (name === "sum") return chain("+", values.map(asNumber));
      if (name === "average") return infix(chain("+", values), "/", String(values.length));
      if (name === "choose")
        return call("switch", first, ...values.slice(1).flatMap((value, index) => [String(index + 1), value]));
    }
    for (const [templates, gives] of [
      [textFunctions, "text"],
      [wholeFunctions, "whole"],
      [dateFunctions, "date"],
      [otherFunctions, undefined],
    ] as const) {
      const template = templateFor(templates, name, values.length);
      if (template)
        return { ...fill(template, values), gives: name.startsWith("is") || name === "exact" ? "test" : gives };
    }
    throw new Untranslatable(`${name.toUpperCase()} with ${counted(values.length, "argument")} has no counterpart`);
  }

  function ofCall(syntax: Call, depth: number): Translated {
    const { name, operands } = syntax;
    const last = operands[operands.length - 1];
    // In a spreadsheet a sign binds more tightly than a power, and powers go from left to right.
    if ((name === "negative" || name === "^") && isPower(last) && !isCallOf(last.operands[1], "percent")) {
      const base = { ...syntax, operands: [...operands.slice(0, -1), last.operands[0]] };
      return visit({ ...last, operands: [base, last.operands[1]] }, depth + 1);
    }
    const values = operands.map((operand) => visit(operand, depth + 1));
    if (values.length === 0) return ofValues(name, values, syntax);
    const test = asTest(values[0]);
    if (name === "negation") return { ...not(test), gives: "test", unknown: test.unknown };
    if (name === "and" || name === "or") return connect(name, values.map(asTest));
    if (name !== "if" || values.length < 2) return ofValues(name, values.map(settled), syntax);
    const results = [values[1], values[2] ?? atom("false")].map(settled);
    // Results of different kinds, as in IF(x; 0; "none"), can only meet as text.
    const textual = results.some(({ gives }) => gives === "text");
    const [then, otherwise] = textual ? results.map(asText) : results;
    const code = call("if", ...(test.unknown ? [test.unknown, "null"] : []), test, then, otherwise);
    return {
      ...code,
      gives: textual ? "text" : then.gives === otherwise.gives && then.gives === "whole" ? "whole" : undefined,
    };
  }

  function visit(syntax: Syntax, depth: number): Translated {
    if (depth > DEEPEST) throw new Untranslatable("The formula is nested too deep");
    if (syntax.kind === "call") return ofCall(syntax, depth);
    const { kind, text } = syntax;
    if (kind === "field") return atom(quoteField(text));
    if (kind === "text")
      return { ...atom((variables ? quoteTemplate : quoteText)(text)), gives: "text", constant: true };
    if (kind === "variable" && depth === 0)
      throw new Untranslatable("A variable can be a value, but not a whole formula");
    const gives = kind === "keyword" ? "test" : /^-?\d+$/.test(text) ? "whole" : undefined;
    return { ...(text.startsWith("-") ? negative(atom(text.slice(1))) : atom(text)), gives, constant: true };
  }

  try {
    return settled(visit(parse(respelt(source)), 0));
  } catch (error) {
    throw error instanceof ExpressionError ? new Untranslatable(error.message) : error;
  }
}
