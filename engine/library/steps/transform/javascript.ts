import type { z } from "zod";
import { findField } from "../../../../shared/fields.ts";
import type { SettingPath } from "../../../../shared/settings.ts";
import { SettingError } from "../../../base/errors.ts";
import { carriesSpelling, spellingOf } from "../../../data/spelling.ts";
import { dialectSetting, scriptLanguages } from "../../../compute/script/language.ts";
import type { Source } from "../../../compute/script/program.ts";
import { buildProgram, namesIn } from "../../../compute/script/program.ts";
import { scriptRunner } from "../../../compute/script/runner.ts";
import { parseScript, ScriptSyntaxError } from "../../../compute/script/syntax.ts";
import { warnOfMistakes } from "../../../compute/script/warnings.ts";
import { fieldFormatSettings, fieldSettings } from "../../../sdk/field-settings.ts";
import { setting } from "../../../sdk/settings.ts";
import type { PlanContext } from "../../../sdk/step.ts";
import { defineStep } from "../../../sdk/step.ts";
import { drivesRun } from "../../../base/threads/run-thread-data.ts";

const advanced = true;

const outputField = setting.object({
  name: fieldSettings.name,
  type: fieldSettings.type,
  variable: setting.text("From the variable", { advanced, placeholder: "Of the same name", sameAs: "name" }).optional(),
  incoming: setting
    .choice(
      "An incoming field",
      {
        replace: "Of this name is replaced",
        "replace-variable": "Named like the variable is replaced",
        keep: "Is never replaced",
      },
      { advanced, importedOnly: true },
    )
    .default("replace"),
  ...fieldFormatSettings,
});

function sourceOf(role: Source["role"], title: string, path: SettingPath, text: string | undefined): Source[] {
  try {
    return text === undefined ? [] : [{ ...parseScript(text), role, title, setting: path }];
  } catch (error) {
    throw error instanceof ScriptSyntaxError ? new SettingError(path, `${title} ${error.message}`, error.range) : error;
  }
}

function outputOf({ input, conventions }: PlanContext, fields: z.output<typeof outputField>[]) {
  const output = [...input];
  const stores = fields.map(({ variable, incoming, ...field }, at) => {
    const name = variable || field.name;
    const candidates = { replace: [field.name], "replace-variable": [name, field.name], keep: [] }[incoming];
    const replaced = candidates.map((each) => findField(input, each)).find((index) => index >= 0);
    if (replaced === undefined && incoming === "replace-variable") {
      throw new SettingError(["fields", at, "incoming"], `There is no incoming field "${name}" to replace`);
    }
    const old = replaced !== undefined && conventions.carriedMasks === "always" && input[replaced];
    const inherited = old && carriesSpelling(old.type, field.type, conventions) && spellingOf(old);
    const mayBeNumber = field.type === "text" && replaced !== undefined && input[replaced].mayBeNumber;
    output[replaced ?? output.length] = { ...inherited, ...field, ...(mayBeNumber && { mayBeNumber }) };
    return { name, field: replaced ?? output.length - 1 };
  });
  return { output, stores };
}

export default defineStep({
  label: "JavaScript",
  icon: "braces",
  help: "Runs a script for each row. Incoming fields are its variables, and the variables that you list become fields. Variables keep their value from row to row.",
  keywords: ["script", "modified java script value", "code", "js"],
  settings: setting.object({
    script: setting.script("Script", {
      description: "JavaScript that runs for each row, with the row's fields as variables.",
    }),
    fields: setting
      .list("Fields to make", outputField, { description: "The script's variables that go on as fields." })
      .default([]),
    startScript: setting
      .script("Start script", { advanced, description: "Runs once, before the first row." })
      .optional(),
    endScript: setting.script("End script", { advanced, description: "Runs once, after the last row." }).optional(),
    withoutRows: setting
      .flag("Run the start and end scripts even if no row arrives", {
        advanced,
        importedOnly: true,
        description: "Otherwise neither runs on an empty input.",
      })
      .default(true),
    libraries: setting
      .list(
        "Other scripts",
        setting.object({
          name: setting.text("Name", { verbatim: true, description: "What LoadScriptFromTab is given to run it." }),
          script: setting.script("Script", { description: "The JavaScript that then runs." }),
        }),
        {
          advanced,
          description: "Each runs when a script calls LoadScriptFromTab with its name.",
        },
      )
      .default([]),
    dialect: dialectSetting,
    compatibility: setting
      .flag("Fields are Value objects", {
        advanced,
        importedOnly: true,
        description: "As in Kettle 2: `name.getString()`, `price.setValue(1)`.",
      })
      .default(false),
  }),
  caption: ({ fields, script }) =>
    fields.map(({ name }) => name).join(", ") || script.trim().split("\n")[0].slice(0, 40),
  async plan({ script, fields, startScript, endScript, withoutRows, libraries, dialect, compatibility }, context) {
    const { input, conventions, preview, batchRows } = context;
    const sources = [
      ...sourceOf("row", "Script", ["script"], script),
      ...sourceOf("start", "Start script", ["startScript"], startScript),
      ...sourceOf("end", "End script", ["endScript"], endScript),
      ...libraries.flatMap((each, at) => sourceOf("library", each.name, ["libraries", at, "script"], each.script)),
    ];
    const { output, stores } = outputOf(context, fields);
    const names = { step: context.name, flow: context.environment.data.flow.name };
    const language = await scriptLanguages.get().load(dialect);
    const { program, ...facts } = buildProgram(
      sources,
      {
        input,
        output,
        stores,
        compatibility,
        dialect,
        conventions,
        preview,
        batchRows,
        names,
      },
      language.library,
    );
    const known = new Set([...namesIn(sources, true), ...input.map(({ name }) => name)]);
    const unset = stores.findIndex(({ name }) => !known.has(name));
    if (unset >= 0 && !facts.open && !["addRow", "putRow"].some((name) => program.variables.includes(name))) {
      const message = `The script never sets the variable ${stores[unset].name}`;
      if (language.dialect.unsetVariables === "error") throw new SettingError(["fields", unset, "name"], message);
      context.warn(message, ["fields", unset, "name"]);
    }
    warnOfMistakes(sources, facts, language.library, context);
    // The threads that share stateless steps are ended when the run stops, so a script there needs none of its own.
    const apart = facts.waits || (facts.mayNotEnd && (drivesRun || !facts.stateless));
    return {
      kind: facts.stateless ? "stateless" : "ordered",
      rows: "expands",
      paced: true,
      actsAtOnce: facts.mayAct,
      fields: output,
      independentRows: !facts.remembers,
      open: (run) => scriptRunner(program, { apart, withoutRows, language }, context, run),
    };
  },
  examples: [
    {
      title: "New fields from variables",
      settings: {
        script: 'var domain = email.split("@")[1].toLowerCase();\nvar total = quantity * price;',
        fields: [{ name: "domain" }, { name: "total", type: "decimal" }],
      },
      input: {
        fields: { email: "text", quantity: "integer", price: "decimal" },
        rows: [["ana@Example.com", 3, "0.1"]],
      },
      output: {
        fields: { email: "text", quantity: "integer", price: "decimal", domain: "text", total: "decimal" },
        rows: [["ana@Example.com", 3, "0.1", "example.com", "0.3"]],
      },
    },
    {
      title: "A running total that skips and rejects rows",
      settings: {
        startScript: "var total = 0;",
        script: 'if (amount == null) skipRow();\nif (amount < 0) rejectRow("is negative", "amount");\ntotal += amount;',
        fields: [{ name: "total", type: "integer" }],
      },
      input: { fields: { amount: "integer" }, rows: [[5], [null], [-1], [2]] },
      output: {
        fields: { amount: "integer", total: "integer" },
        rows: [
          [5, 5],
          [2, 7],
        ],
      },
      rejected: ["amount is negative"],
    },
  ],
});
