import { findField } from "../../../../shared/fields.ts";
import { MAIN } from "../../../../shared/flow.ts";
import { receivedFieldSettings } from "../../../sdk/field-settings.ts";
import { setting } from "../../../sdk/settings.ts";
import { defineStep } from "../../../sdk/step.ts";

export default defineStep({
  label: "Rows from parent",
  icon: "log-in",
  help: "Gives the rows that a Sub-transformation step sends to this transformation, with all their fields.",
  keywords: ["mapping input specification", "sub-transformation"],
  settings: setting.object({
    fields: setting
      .list("Needed fields", setting.object(receivedFieldSettings), {
        description: "The parent must send them. They stand in for its fields while you design.",
      })
      .default([]),
    neededFirst: setting
      .flag("Put these first, and the others after them by name", {
        advanced: true,
        importedOnly: true,
        description: "Otherwise the fields keep the order that they have in the parent.",
      })
      .default(false),
  }),
  inputs: [],
  caption: ({ fields }) => fields.map(({ name }) => name).join(", "),
  plan({ fields, neededFirst }, context) {
    const { input } = context;
    if (!context.inputs[MAIN]) return { kind: "source", fields, open: () => ({}) };
    const needed = fields.map(({ name }, at) => context.field(name, ["fields", at, "name"]));
    const others = input
      .map(({ name }) => name)
      .toSorted()
      .map((name) => findField(input, name))
      .filter((index) => !needed.includes(index));
    const order = neededFirst ? [...needed, ...others] : [...input.keys()];
    return {
      kind: "stateless",
      fields: order.map((index) => input[index]),
      open: () => ({ process: (batch) => batch.with(order) }),
    };
  },
  examples: [
    {
      title: "With no parent there are none",
      settings: { fields: [{ name: "net", type: "decimal" }] },
      output: { fields: { net: "decimal" }, rows: [] },
    },
  ],
});
