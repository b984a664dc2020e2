import { withUniqueNames } from "../../../../shared/fields.ts";
import type { Settings } from "../../../../shared/flow.ts";
import { MAIN } from "../../../../shared/flow.ts";
import { schemaAt, settingsSameAs, valueAt, withValueAt } from "../../../../shared/setting-paths.ts";
import type { Control } from "../../../../shared/settings.ts";
import { renameInExpression } from "../../../compute/expression/references.ts";
import { renameInScripts } from "../../../compute/script/references.ts";
import type { PortNames } from "./name-map.ts";
import { NameMap, noNames } from "./name-map.ts";
import type { ObservedStep } from "./observed-plan.ts";
import type { TextSetting } from "./text-settings.ts";
import { samePath, textSettings, withName, withText } from "./text-settings.ts";

// The settings with which one step goes on doing the same when its incoming fields have other names.

export const textsOf = ({ schema, step }: ObservedStep, ...controls: Control[]) =>
  textSettings(schema, step.settings).filter(({ schema: { control } }) => control && controls.includes(control));

/** The new names as a setting sees them. */
export function namesFor({ schema, path }: TextSetting, step: ObservedStep, arriving: PortNames): NameMap {
  if (!schema.allPorts) {
    const port = step.uses.find(({ setting }) => samePath(setting, path))?.port ?? schema.port ?? MAIN;
    return arriving.get(port) ?? noNames;
  }
  if (step.inputs.some(({ name }) => !step.inputFields[name])) return NameMap.joined([...arriving.values()]);
  const before = step.inputs.flatMap(({ name: port }) => step.inputFields[port].map((field) => ({ ...field, port })));
  const after = before.map((field) => ({
    ...field,
    name: arriving.get(field.port)?.newName(field.name) ?? field.name,
  }));
  return NameMap.between(withUniqueNames(before), withUniqueNames(after))!;
}

/** An empty setting that stands for a renamed field, such as a table's columns, is written out. */
function withImplied({ step, schema, implied }: ObservedStep, names: NameMap): Settings {
  const needed = Object.entries(implied).filter(([key, value]) =>
    textSettings(schemaAt(schema, [key]) ?? {}, value).some(({ text }) => names.newName(text) !== undefined),
  );
  return { ...step.settings, ...Object.fromEntries(needed) };
}

function withScripts(step: ObservedStep, settings: Settings, names: NameMap): Settings {
  const scripts = textsOf(step, "script");
  const read = textSettings(step.schema, settings).filter(
    ({ schema }) => schema.control === "new-field" || schema.sameAs,
  );
  const texts = (list: TextSetting[]) => list.map(({ text }) => text);
  const renamed = renameInScripts(texts(scripts), new Map(names.pairs), texts(read));
  return scripts.reduce((changed, { path }, index) => withValueAt(changed, path, renamed[index]), settings);
}

/** With `madeToo`, a field that the step makes under an incoming field's name is renamed with it, to go on replacing it. */
export function followInStep(step: ObservedStep, arriving: PortNames, madeToo: boolean): Settings {
  const main = arriving.get(MAIN) ?? noNames;
  let settings = withImplied(step, main);
  const given = settings;
  for (const setting of textSettings(step.schema, given)) {
    const { path, schema, text } = setting;
    const names = namesFor(setting, step, arriving);
    const isUse = schema.control === "field" || step.uses.some((use) => samePath(use.setting, path));
    const name = isUse || (madeToo && schema.control === "new-field") ? names.newName(text) : undefined;
    if (name !== undefined) settings = withName(step.schema, settings, setting, name);
    else if (schema.control === "expression")
      settings = withValueAt(
        settings,
        path,
        renameInExpression(text, (field) => names.newName(field)),
      );
  }
  // A setting that was left to be the same as its neighbour may mean a field, and then it must now name that field.
  for (const setting of textSettings(step.schema, given)) {
    for (const path of settingsSameAs(step.schema, given, setting.path)) {
      const implied = { path, schema: schemaAt(step.schema, path)!, text: setting.text };
      const isUse = implied.schema.control === "field" || step.uses.some((use) => samePath(use.setting, path));
      const name = isUse ? namesFor(implied, step, arriving).newName(setting.text) : undefined;
      if (name !== undefined) settings = withText(step.schema, settings, path, name);
    }
  }
  return withScripts(step, withoutRepeats(step, given, settings), main);
}

/** Empties each renamed setting that now says the same as it would if it were empty. */
function withoutRepeats({ schema: root }: ObservedStep, before: Settings, after: Settings): Settings {
  const repeats = textSettings(root, after).filter(
    ({ path, schema: { sameAs }, text }) =>
      sameAs && text !== valueAt(before, path) && text === valueAt(after, path.with(-1, sameAs)),
  );
  return repeats.reduce((settings, { path }) => withValueAt(settings, path, undefined), after);
}
