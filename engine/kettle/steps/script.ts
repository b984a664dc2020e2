import type { Mappings, StepMapping } from "../mapping/mapping.ts";
import { carriedScripts } from "../settings/script-text.ts";
import { computedFormat, declaredField } from "../mapping/values.ts";

const NOTHING = "// Does nothing";

const scriptValues: StepMapping = (node, context) => {
  const compatibility = node.flag("compatible", context.dialect === "kettle" && !node.child("compatible"));
  const tabs = node.all("jsScripts/jsScript").map((tab) => ({
    name: tab.text("jsScript_name") ?? "Script",
    role: tab.number("jsScript_type") ?? -1,
    text: tab.text("jsScript_script") ?? "",
  }));
  const lone = node.text("script");
  if (lone) tabs.push({ name: "Script", role: 0, text: lone });

  // Other tabs are mostly samples and notes, which run only when a script loads them.
  const loaders = tabs.filter(({ text }) => text.includes("LoadScriptFromTab"));
  const loaded = tabs.filter((tab) => tab.role < 0 && loaders.some(({ text }) => text.includes(tab.name)));
  const [script = NOTHING, startScript, endScript, ...others] = carriedScripts(
    [...[0, 1, 2].map((role) => tabs.findLast((tab) => tab.role === role)), ...loaded],
    { beside: [], fields: compatibility ? "values" : "plain" },
    context,
  );
  const libraries = loaded.map(({ name }, at) => ({ name, script: others[at] ?? NOTHING }));
  const fields = node
    .all("fields/field")
    .filter((field) => field.text("name"))
    .map((field) => {
      const [variable, name = variable] = [field.text("name"), field.text("rename")];
      const incoming = !field.flag("replace") ? "keep" : name === variable ? "replace" : "replace-variable";
      const format = incoming === "keep" && computedFormat(field);
      return { ...declaredField(field), ...format, name, variable: name === variable ? undefined : variable, incoming };
    });
  if (context.dialect === "kettle" && tabs.some(({ text }) => /\bdateDiff\(.*["']ms["']/.test(text)))
    context.differs('dateDiff with "ms" gives milliseconds, where Kettle gives days');
  const withoutRows = startScript || endScript ? false : undefined;
  return {
    type: "javascript",
    settings: { script, fields, startScript, endScript, withoutRows, libraries, dialect: "kettle", compatibility },
  };
};

export default { ScriptValueMod: scriptValues, ScriptValue: scriptValues } satisfies Mappings;
