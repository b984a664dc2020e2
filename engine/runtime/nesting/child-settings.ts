import { basename } from "node:path";
import type { z } from "zod";
import { setting } from "../../sdk/settings.ts";

/** A child's parameters, each from a value or from `field`. */
export const parametersSetting = (field: z.ZodString) =>
  setting
    .list(
      "Parameters",
      setting.object({
        name: setting.parameter("Name", { description: "As the flow that is run declares it." }),
        value: setting.text("Value", { description: "A fixed text, which may use this flow's variables." }).optional(),
        field: field.optional(),
      }),
      { description: "Values for the parameters of the flow that is run." },
    )
    .default([]);

export const passParametersSetting = setting
  .flag("Pass on values of the same name", {
    advanced: true,
    description: "A parameter that is not listed gets this flow's value of that name. Otherwise it takes its default.",
  })
  .default(true);

export const flowCaption = (file: string) => basename(file).replace(/(\.transform|\.job)\.yaml$/, "");
