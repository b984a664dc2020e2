import type { z } from "zod";
import { setting } from "../../sdk/settings.ts";

const verbatim = true;

/** What a step and an entry that run in Kettle both have. */
export const originalSettings = {
  originalType: setting.text("Type in Kettle", {
    verbatim,
    description: "The name that the Kettle file has for this kind of step or entry.",
  }),
  reasons: setting
    .list("Why it runs there", setting.text("Reason"), {
      verbatim,
      description: "What kept the importer from converting it. It has no effect on a run.",
    })
    .default([]),
  xml: setting.longText("Settings", { verbatim, description: "As Kettle writes them. A password is a variable." }),
  connections: setting
    .longText("Connections", {
      verbatim,
      advanced: true,
      description:
        "As Kettle writes them. A connection of the same name in the flow or project takes the place of one.",
    })
    .optional(),
};

export type Original = z.output<z.ZodObject<typeof originalSettings>>;

export const captionOf = ({ originalType }: Original) => `In Kettle, no rollback: ${originalType}`;

/** The ports for the steps that the settings name. */
export const inputFrom = (step: string) => `from ${step}`;
export const outputTo = (step: string) => `to ${step}`;
