import { quoteField, quoteText } from "../../compute/expression/references.ts";
import type { Code } from "../expressions/code.ts";
import { atom, call, infix, not } from "../expressions/code.ts";
import type { MappingContext } from "../mapping/mapping.ts";
import { fieldType } from "../mapping/values.ts";
import type { XmlNode } from "../mapping/xml.ts";

/** In the order of Kettle's numeric codes, which old files hold in place of names. */
const tests = "=,<>,<,<=,>,>=,REGEXP,IS NULL,IS NOT NULL,IN LIST,CONTAINS,STARTS WITH,ENDS WITH,LIKE,TRUE".split(",");
const operators = "-,OR,AND,NOT,OR NOT,AND NOT,XOR".split(",");

function nameOf(names: string[], text = "0"): string {
  return names[Number(text)] ?? text.trim().toUpperCase().replaceAll("_", " ");
}

function constantOf(value: XmlNode | undefined): string {
  const text = value?.flag("isnull") ? undefined : value?.text("text");
  if (text === undefined) return "null";
  const type = fieldType(value?.text("type")) ?? "text";
  if (type === "text") return quoteText(text);
  if (type === "boolean") return String(/^(y|yes|true)$/i.test(text.trim()));
  if (/^-?\d+(\.\d+)?(E-?\d+)?$/.test(text.trim()) && type !== "datetime") return text.trim();
  return `to_${type}(${quoteText(text.trim())})`;
}

/** By type, the masks that spell a constant as no mask does. */
const plainMasks: Record<string, RegExp | undefined> = {
  integer: /^#*0?(;-#*0?)?$/,
  float: /^#*0\.0#*(;|$)/,
  decimal: /^#*0\.0#*(;|$)/,
  datetime: /^yyyy\/MM\/dd HH:mm:ss\.S+$/,
};

/** The mask of a number or a date, if it changes how that is spelt. */
function maskOf(value: XmlNode | undefined): string | undefined {
  const plain = plainMasks[fieldType(value?.text("type")) ?? "text"];
  const mask = value?.text("mask");
  return plain && mask && !plain.test(mask) ? quoteText(mask) : undefined;
}

/** In Kettle null is the smallest value, and equals null. */
function ordering(left: string, test: string, right: string, isField: boolean): Code {
  if (isField || right === "null") return infix(call("compare", left, right), test, "0");
  const compared = infix(left, test, right);
  return test.startsWith("<") ? infix(compared, "or", infix(left, "is", "null")) : compared;
}

function listed(left: string, right: string, list: string | undefined): Code {
  if (list === undefined) return call("contains", `';' || ${right} || ';'`, `';' || ${left} || ';'`);
  const items = list.split(/(?<!\\);/).filter((item) => item !== "");
  if (items.length === 0) return atom("false");
  return infix(left, "in", call("", ...items.map((item) => quoteText(item.replaceAll("\\", "")))));
}

/** Kettle's LIKE is a regular expression in which `%` is any text and `?` any character. */
function like(left: string, right: string, pattern: string | undefined): Code {
  if (pattern === undefined) return call("matches", left, `replace(replace(${right}, '%', '.*'), '?', '.')`);
  if (/^[\p{L}\p{N} %?,:;@/-]*$/u.test(pattern)) return infix(left, "like", quoteText(pattern.replaceAll("?", "_")));
  return call("matches", left, quoteText(pattern.replaceAll("%", ".*").replaceAll("?", ".")));
}

const textTests: Record<string, string> = {
  REGEXP: "matches",
  CONTAINS: "contains",
  "STARTS WITH": "starts_with",
  "ENDS WITH": "ends_with",
};

function simple(node: XmlNode, context: MappingContext): Code {
  const test = nameOf(tests, node.text("function"));
  const name = node.text("leftvalue");
  if (test === "TRUE" || name === undefined) return atom(String(test === "TRUE"));
  const left = quoteField(name);
  const other = node.text("rightvalue");
  const right = other === undefined ? constantOf(node.child("value")) : quoteField(other);
  const text = other === undefined ? (node.text("value/text") ?? "") : undefined;
  // Kettle compares a text field with the constant as the constant's own mask spells it.
  const mask = other === undefined && right !== "null" ? maskOf(node.child("value")) : undefined;
  const compared = mask ? call("spelt_for", left, right, mask).text : right;
  if (test === "=" || test === "<>") return infix(left, test, compared);
  if (/^[<>]=?$/.test(test)) return ordering(left, test, compared, other !== undefined);
  if (test === "IS NULL" || test === "IS NOT NULL" || test === "NULL" || test === "NOT NULL")
    return infix(left, test.includes("NOT") ? "is not" : "is", "null");
  if (test === "IN LIST") return mask ? infix(left, "=", compared) : listed(left, right, text);
  if (test === "LIKE") return like(left, right, text);
  if (!(test in textTests)) context.unsupported(`The condition "${test}" is not known`);
  return call(textTests[test], left, right);
}

/** Kettle applies operators from left to right, with no precedence. */
function translate(node: XmlNode, context: MappingContext): Code {
  const [first, ...rest] = node.all("conditions/condition");
  const code = rest.reduce(
    (left, part) => {
      const operator = nameOf(operators, part.text("operator"));
      const right = translate(part, context);
      if (operator === "XOR") return infix(left, "<>", right);
      if (!/^(AND|OR)/.test(operator)) return left;
      return infix(left, operator.startsWith("OR") ? "or" : "and", operator.endsWith("NOT") ? not(right) : right);
    },
    first ? translate(first, context) : simple(node, context),
  );
  return node.flag("negated") ? not(code) : code;
}

export const isEmptyCondition = (node: XmlNode) => !node.text("leftvalue") && !node.child("conditions/condition");

/** Kettle's `<condition>` as an expression. One with nothing in it is true. */
export const conditionToExpression = (node: XmlNode, context: MappingContext): string =>
  isEmptyCondition(node) ? "true" : translate(node, context).text;
