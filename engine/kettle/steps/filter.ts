import { sameName } from "../../../shared/names.ts";
import { conditionToExpression, isEmptyCondition } from "../settings/condition.ts";
import { translated } from "../expressions/formulas.ts";
import { translateJava } from "../expressions/java.ts";
import type { MappedStep, MappingContext, Mappings } from "../mapping/mapping.ts";
import type { XmlNode } from "../mapping/xml.ts";

/** With no targets, the rows that pass go to every next step. With any, other hops get no rows. */
function filter(condition: string, node: XmlNode, { next }: MappingContext): MappedStep {
  const targets = { true: node.text("send_true_to"), false: node.text("send_false_to") };
  const outputsTo = (step: string) => (["true", "false"] as const).filter((output) => sameName(step, targets[output]));
  const outputs = next.map((step) => [step, outputsTo(step).length > 0 ? outputsTo(step) : null] as const);
  const routes = outputs.some(([, ports]) => ports);
  return { type: "filter", settings: { condition }, outputs: routes ? Object.fromEntries(outputs) : undefined };
}

export default {
  FilterRows(node, context) {
    const condition = node.child("compare/condition");
    const empty = !condition || (isEmptyCondition(condition) && condition.text("function") !== "TRUE");
    return filter(empty ? "false" : conditionToExpression(condition, context), node, context);
  },
  JavaFilter: (node, context) =>
    filter(translated(node.text("condition") ?? "", context, translateJava), node, context),
} satisfies Mappings;
