import { MAIN } from "../../../../shared/flow.ts";
import type { Batch } from "../../../data/batch.ts";
import { planChild, subTransformationSettings } from "../../../runtime/nesting/plan-child.ts";
import { flowCaption } from "../../../runtime/nesting/child-settings.ts";
import { ChildStream } from "../../../runtime/nesting/stream.ts";
import { BatchStore } from "../../../data/batch-store.ts";
import { defineStep } from "../../../sdk/step.ts";
import { childTraits } from "../../../runtime/nesting/child-traits.ts";
import { hasIndependentRows } from "../../../sdk/plan-traits.ts";
import { innerRunner } from "../../../runtime/nesting/inner-transformation.ts";

export default defineStep({
  label: "Sub-transformation",
  icon: "boxes",
  help: "Streams its rows through another transformation, from its Rows from parent step to its Rows to parent step. What that one writes is committed with this one.",
  keywords: ["mapping", "simple mapping", "reuse", "child", "include"],
  settings: subTransformationSettings,
  inputs: ({ moreInputs }) => [{ name: MAIN, optional: true }, ...moreInputs.map((name) => ({ name }))],
  outputs: ({ moreOutputs }) => [MAIN, ...moreOutputs].map((name) => ({ name })),
  caption: ({ file }) => flowCaption(file),
  async plan(given, context) {
    let rowsOf: (port: string) => Iterable<Batch> | AsyncIterable<Batch>;
    const child = await planChild(given, context, (port) => rowsOf(port));
    const portFields = Object.fromEntries(child.outputs.map(({ port, fields }) => [port, fields]));
    const plans = [...child.plan.steps].flatMap(([name, { plan }]) => (plan && !child.feeds.has(name) ? [plan] : []));
    const remembers = plans.some((plan) => plan.whyNoRetry || !hasIndependentRows(plan));
    return {
      kind: "ordered",
      rows: "delegates",
      fields: portFields[MAIN] ?? [],
      portFields,
      ...childTraits(child, given.renameIn, context.input),
      // A preview opens the child, whose own steps with effects then do nothing.
      effects: !context.preview && plans.some(({ effects }) => effects),
      actsAtOnce: false,
      independentRows: !remembers,
      wantsAllRows: plans.some(({ wantsAllRows }) => wantsAllRows),
      whyAllRows: plans.find(({ whyAllRows }) => whyAllRows)?.whyAllRows,
      open(run) {
        const stream = new ChildStream();
        const sides = new Map(given.moreInputs.map((port) => [port, new BatchStore(run.memory, run.spill())]));
        rowsOf = (port) => sides.get(port) ?? stream.input();
        const inner = innerRunner(child, context.name, run, stream);
        return {
          ...inner,
          async *process(batch) {
            yield* inner.process(batch);
            if (!stream.takesRows) run.enough();
          },
          gather: (batch, port) => sides.get(port)!.push(batch),
        };
      },
    };
  },
  examples: [
    {
      title: "Add tax by a shared rule",
      settings: {
        file: "add-tax.transform.yaml",
        renameIn: [{ field: "price", to: "net" }],
        parameters: [{ name: "RATE", value: "0.2" }],
      },
      files: {
        "add-tax.transform.yaml": `samovar: 1
name: add-tax
steps:
  - { name: In, type: rows-from-parent, fields: [{ name: net, type: decimal }] }
  - { name: Tax, type: formula, formulas: [{ field: tax, expression: "net * to_decimal('\${RATE}')" }] }
  - { name: Out, type: rows-to-parent }
hops:
  - { from: In, to: Tax }
  - { from: Tax, to: Out }
`,
      },
      input: {
        fields: { item: "text", price: "decimal" },
        rows: [
          ["tea", "10"],
          ["jam", "2.5"],
          ["rye", "5"],
        ],
      },
      output: {
        fields: { item: "text", price: "decimal", tax: "decimal" },
        rows: [
          ["tea", "10", "2"],
          ["jam", "2.5", "0.5"],
          ["rye", "5", "1"],
        ],
      },
    },
  ],
});
