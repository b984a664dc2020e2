import { named } from "../expressions/formulas.ts";
import type { Mappings, StepMapping } from "../mapping/mapping.ts";
import { numberOrVariable } from "../mapping/values.ts";
import type { XmlNode } from "../mapping/xml.ts";

const listedSteps = (node: XmlNode) => [...named(node, "steps/step"), ...named(node, "transforms/transform")];

const BlockingStep: StepMapping = (node, context) => ({
  ...(node.flag("pass_all_rows")
    ? { type: "dummy", settings: {} }
    : { type: "sample", settings: { keep: "last", rows: 1 } }),
  common: { waitFor: context.upstream() },
});

const BlockUntilStepsFinish: StepMapping = (node) => ({
  type: "dummy",
  settings: {},
  common: { waitFor: [...new Set(listedSteps(node).map(({ name }) => name))] },
});

/** In the order of Kettle's fields, and by its spelling of their tags. */
const figures = {
  name: "name",
  id: "type",
  linesinput: "input",
  linesoutput: "output",
  linesread: "read",
  linesupdated: "updated",
  lineswrittent: "written",
  lineserrors: "errors",
  seconds: "milliseconds",
};

const StepsMetrics: StepMapping = (node, context) => {
  const listed = listedSteps(node);
  const steps = new Map(listed.map(({ name, item }) => [name, { step: name, required: item.flag("stepRequired") }]));
  if (steps.size < listed.length) context.differs("The copies of a step are added up in one row");
  if (node.text("stepidfield")) context.differs("A step's type has Samovar's name for it");
  const fields = Object.entries(figures).flatMap(([tag, value]) => {
    const name = node.text(`step${tag}field`);
    return name ? [{ name, value }] : [];
  });
  return { type: "step-metrics", settings: { steps: [...steps.values()], fields } };
};

const units: Record<string, string> = { milliseconds: "milliseconds", minutes: "minutes", hours: "hours" };

export default {
  BlockingStep,
  BlockingTransform: BlockingStep,
  BlockUntilStepsFinish,
  BlockUntilTransformsFinish: BlockUntilStepsFinish,
  StepsMetrics,
  Delay(node, context) {
    if (node.text("timeout_field")) context.unsupported("The time to wait comes from a field");
    const unit = units[node.text("scaletime")?.toLowerCase() ?? ""] ?? "seconds";
    return { type: "delay", settings: { wait: numberOrVariable(node, "timeout") ?? 0, unit } };
  },
} satisfies Mappings;
