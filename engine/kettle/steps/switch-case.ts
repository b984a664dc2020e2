import type { Field } from "../../../shared/fields.ts";
import { isTemporal } from "../../../shared/fields.ts";
import { sameName } from "../../../shared/names.ts";
import { valueConverter } from "../../data/convert.ts";
import { toJson } from "../../data/json.ts";
import { quoteField } from "../../compute/expression/references.ts";
import { kettlePreset } from "../conversion/preset.ts";
import type { Mappings } from "../mapping/mapping.ts";
import { fieldType } from "../mapping/values.ts";
import type { XmlNode } from "../mapping/xml.ts";

const caseType = (node: XmlNode) => fieldType(node.text("case_value_type")) ?? "text";

/** Rewrites the cases' values from the step's own mask to their plain spelling. */
function plainSpeller(node: XmlNode): (text: string) => string {
  const field: Field = {
    name: "The case",
    type: caseType(node),
    mask: node.text("case_value_format"),
    decimalSymbol: node.text("case_value_decimal"),
    groupingSymbol: node.text("case_value_group"),
  };
  if (field.type === "text" || !(field.mask ?? field.decimalSymbol ?? field.groupingSymbol)) return (text) => text;
  const read = valueConverter({ name: field.name, type: "text" }, field, { zone: "UTC", ...kettlePreset.rules });
  return (text) => (text.includes("${") ? text : String(toJson(read(text.trim()), field)));
}

export default {
  SwitchCase(node, context) {
    const { next } = context;
    if (caseType(node) === "decimal") context.differs("100.50 matches the case 100.5, where Kettle tells them apart");
    if (isTemporal(caseType(node)))
      context.differs("A database's date matches an equal case, where in Kettle it matches none");
    const stepAt = (item: XmlNode, tag: string) =>
      next.find((step) => sameName(step, item.text(`${tag}_step`, `${tag}_transform`)));
    const fallback = stepAt(node, "default_target");
    // A step that gets the other rows too needs one hop for them all, to get its rows in their order.
    const outputOf = (step = "nowhere") =>
      step === fallback ? "otherwise" : /^(otherwise|rejected)$/.test(step) ? `to ${step}` : step;
    const plain = plainSpeller(node);
    const cases = node.all("cases/case").map((item) => {
      // A value of nothing but spaces stands for null.
      const value = item.text("value");
      return { value: value?.trim() ? plain(value) : undefined, output: outputOf(stepAt(item, "target")) };
    });
    const used = new Set([...cases.map(({ output }) => output), "otherwise"]);
    const field = quoteField(node.text("fieldname") ?? "");
    const contains = node.flag("use_contains");
    return {
      type: "switch",
      settings: {
        // The field takes the cases' type, by its own mask: the step's mask is only for the cases.
        value: contains ? field : `to_${caseType(node)}(${field})`,
        match: contains ? "contains" : "equals",
        cases,
      },
      outputs: Object.fromEntries(next.map((step) => [step, used.has(outputOf(step)) ? outputOf(step) : null])),
    };
  },
} satisfies Mappings;
