import { isNumeric } from "../../../shared/fields.ts";
import { quoteField, quoteTemplate, quoteText } from "../../compute/expression/references.ts";
import { atom, call, chain, infix } from "../expressions/code.ts";
import type { Formula } from "../expressions/formulas.ts";
import { added, assigned, formulaStep, named, replaced, trimmedAs } from "../expressions/formulas.ts";
import type { MappingContext, Mappings } from "../mapping/mapping.ts";
import { fieldFormat, fieldType, withHexCharacters } from "../mapping/values.ts";
import type { XmlNode } from "../mapping/xml.ts";

function constant(item: XmlNode, text: string | undefined, quote = quoteText): string {
  if (item.flag("set_empty_string")) return "''";
  return text === undefined ? "null" : quote(text);
}

const typed = (item: XmlNode) => ({ type: fieldType(item.text("type")) ?? "text", ...fieldFormat(item) });

/** A constant's symbols say how it is written in the step, and do not go with the field. */
function constantField(name: string, item: XmlNode, context: MappingContext): Formula {
  const { decimalSymbol = ".", groupingSymbol = ",", ...field } = typed(item);
  const value = constant(item, item.text("nullif"));
  const text = item.text("nullif");
  if (field.type === "boolean" && text !== undefined && !text.includes("${"))
    return added(name, String(/^(y|true)$/i.test(text)), field);
  if (context.dialect === "kettle" && item.text("type") === "Date" && text !== undefined && !field.mask)
    context.unsupported(`The date "${name}" has no mask, so Kettle reads it by its machine's language. Give it a mask`);
  // The mask plays no part in reading an Integer or a BigNumber.
  const digits = /^'(-?\d+(?:\.\d+)?)'$/.exec(value)?.[1];
  if (digits && field.mask && (field.type === "integer" || field.type === "decimal")) return added(name, digits, field);
  if (!isNumeric(field.type) || (decimalSymbol === "." && groupingSymbol === ",")) return added(name, value, field);
  const spelling = [field.mask ?? "#,##0.###", decimalSymbol, groupingSymbol].map((text) => quoteText(text));
  return added(name, call(`to_${field.type}`, value, ...spelling), field);
}

const variableOf = (item: XmlNode) => withHexCharacters(item.text("variable") ?? "");

const RANGE_LENGTH = 255;

function inRange(field: string, rule: XmlNode) {
  const bounds = (
    [
      ["lower_bound", ">="],
      ["upper_bound", "<"],
    ] as const
  ).flatMap(([tag, operator]) => {
    const bound = rule.number(tag) ?? Infinity;
    return Math.abs(bound) < Number.MAX_VALUE ? [infix(field, operator, String(bound))] : [];
  });
  return bounds.length > 0 ? chain("and", bounds) : infix(field, "is not", "null");
}

export default {
  Constant: (node, context) => formulaStep(named(node).map(({ name, item }) => constantField(name, item, context))),

  GetVariable: (node) =>
    formulaStep(
      named(node).map(({ name, item }) =>
        added(name, trimmedAs(atom(quoteTemplate(variableOf(item))), item), typed(item)),
      ),
      { oneRow: true, lengthFrom: named(node).flatMap(({ item }) => variableOf(item) || []) },
    ),

  SetValueConstant: (node) =>
    formulaStep(
      named(node).map(({ name, item }) => {
        const value = constant(item, item.text("value"), node.flag("usevar") ? quoteTemplate : quoteText);
        const mask = item.text("mask");
        return mask === undefined ? assigned(name, value) : assigned(name, value, quoteText(mask));
      }),
    ),

  SetValueField: (node) =>
    formulaStep(named(node).map(({ name, item }) => assigned(name, quoteField(item.text("replaceby") ?? "")))),

  NullIf: (node) =>
    formulaStep(
      named(node).map(({ name, item }) =>
        replaced(name, call("null_if", quoteField(name), constant(item, item.text("value")))),
      ),
    ),

  NumberRange(node) {
    const field = quoteField(node.text("inputField") ?? "");
    const rules = node.all("rules/rule").flatMap((rule) => [inRange(field, rule), constant(rule, rule.text("value"))]);
    const otherwise = constant(node, node.text("fallBackValue"));
    return formulaStep([
      added(node.text("outputField") ?? "range", rules.length > 0 ? call("if", ...rules, otherwise) : otherwise, {
        length: RANGE_LENGTH,
      }),
    ]);
  },
} satisfies Mappings;
