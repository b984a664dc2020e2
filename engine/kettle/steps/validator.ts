import { sameName } from "../../../shared/names.ts";
import { quoteField, quoteTemplate } from "../../compute/expression/references.ts";
import type { Code } from "../expressions/code.ts";
import { call, infix, not } from "../expressions/code.ts";
import { named } from "../expressions/formulas.ts";
import type { MappingContext, Mappings } from "../mapping/mapping.ts";
import { fieldType } from "../mapping/values.ts";
import type { XmlNode } from "../mapping/xml.ts";

/** Kettle's codes for the checks of `conditions`, in their order. */
const checkCodes = [15, 3, 2, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 4];
const [NULL_CODE, LIST_CODE] = [1, 7];

/** The checks of one rule that concern values which are not null. */
function conditions(name: string, item: XmlNode): { condition: string; number: number }[] {
  const field = quoteField(name);
  const type = fieldType(item.text("data_type")) ?? "text";
  const spelling = ["conversion_mask", "decimal_symbol", "grouping_symbol"].map((tag) => item.text(tag));
  const given = spelling
    .slice(0, type === "datetime" ? 1 : spelling.findLastIndex(Boolean) + 1)
    .map((text) => (text ? quoteTemplate(text) : "null"));
  const value = (text: string) =>
    type === "text"
      ? quoteTemplate(text)
      : /^-?\d+$/.test(text) && type !== "datetime"
        ? text
        : call(`to_${type}`, quoteTemplate(text), ...given);
  const count = (text: string) => (/^\d+$/.test(text) ? text : quoteTemplate(text));
  const allowed = item.all("allowed_value/value").flatMap(({ content }) => (content ? [value(content)] : []));
  const when = (tag: string, make: (text: string) => Code) => {
    const text = item.text(tag);
    return text === undefined || (tag.endsWith("length") && Number(text) < 0) ? undefined : make(text);
  };
  const checks = [
    item.flag("only_null_allowed") && infix(field, "is", "null"),
    when("min_length", (text) => infix(call("length", field), ">=", count(text))),
    when("max_length", (text) => infix(call("length", field), "<=", count(text))),
    when("min_value", (text) => infix(field, ">=", value(text))),
    when("max_value", (text) => infix(field, "<=", value(text))),
    allowed.length > 0 && !item.flag("is_sourcing_values") && infix(field, "in", call("", ...allowed)),
    item.flag("only_numeric_allowed") &&
      infix(
        infix(call("type_of", field), "in", "('integer', 'decimal', 'float')"),
        "or",
        call("matches", field, String.raw`'\d*'`),
      ),
    when("start_string", (text) => call("starts_with", field, quoteTemplate(text))),
    when("end_string", (text) => call("ends_with", field, quoteTemplate(text))),
    when("start_string_not_allowed", (text) => not(call("starts_with", field, quoteTemplate(text)))),
    when("end_string_not_allowed", (text) => not(call("ends_with", field, quoteTemplate(text)))),
    when("regular_expression", (text) => call("matches", field, quoteTemplate(text))),
    when("regular_expression_not_allowed", (text) => not(call("matches", field, quoteTemplate(text)))),
    item.flag("data_type_verified") && infix(call("type_of", field), "=", `'${type}'`),
  ];
  return checks.flatMap((check, at) => (check ? { condition: check.text, number: checkCodes[at] } : []));
}

const sourceOf = (item: XmlNode, { previous }: MappingContext) =>
  item.flag("is_sourcing_values")
    ? previous.find((step) => sameName(step, item.text("sourcing_step", "sourcing_transform")))
    : undefined;

const inputFor = (step: string) => `values of ${step}`;

export default {
  Validator(node, context) {
    const items = named(node, "validator_field");
    const rules = items.flatMap(({ name, item }) => {
      const source = sourceOf(item, context);
      if (item.flag("is_sourcing_values") && !source)
        context.unsupported(`No hop brings the allowed values of ${name}`);
      const rule = (number: number) => {
        const code = item.text("error_code") ?? `KVD${String(number).padStart(3, "0")}`;
        return { field: name, message: item.text("error_description"), code };
      };
      return [
        ...(item.flag("null_allowed") ? [] : [{ ...rule(NULL_CODE), required: true }]),
        ...conditions(name, item).map(({ condition, number }) => ({ ...rule(number), condition })),
        ...(source ? [{ ...rule(LIST_CODE), listedIn: inputFor(source), listedAs: item.text("sourcing_field") }] : []),
      ];
    });
    if (rules.some(({ message }) => !message)) context.differs("Rules with no description of their own get Samovar's");
    if (node.text("concat_separator") && node.flag("validate_all") && node.flag("concat_errors"))
      context.differs("A row's errors are joined by Samovar's separator");
    const sources = items.flatMap(({ item }) => sourceOf(item, context) ?? []);
    return {
      type: "validate",
      settings: { rules, report: !node.flag("validate_all") ? "first" : node.flag("concat_errors") ? "all" : "each" },
      inputs: Object.fromEntries(sources.map((step) => [step, inputFor(step)])),
    };
  },
} satisfies Mappings;
