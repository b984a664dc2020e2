import { withUniqueNames } from "../../../../shared/fields.ts";
import type { Settings } from "../../../../shared/flow.ts";
import { MAIN } from "../../../../shared/flow.ts";
import { schemaAt, settingsSameAs, valueAt, withValueAt } from "../../../../shared/setting-paths.ts";
import type { SettingSchema } from "../../../../shared/settings.ts";
import { renameInExpression } from "../../../compute/expression/references.ts";
import { renameInScripts } from "../../../compute/script/references.ts";
import type { PortNames } from "./name-map.ts";
import { NameMap, noNames } from "./name-map.ts";
import type { ObservedStep } from "./observed-plan.ts";
import { textsOf } from "./observed-plan.ts";
import type { TextSetting } from "./text-settings.ts";
import { keyOf, textSettings, withName, withText } from "./text-settings.ts";

// The settings with which one step goes on doing the same when its incoming fields have other names.

/** The new names as a setting sees them. */
export function namesFor({ schema, path }: TextSetting, step: ObservedStep, arriving: PortNames): NameMap {
  if (!schema.allPorts) {
    const port = step.uses.get(keyOf(path))?.[0].port ?? schema.port ?? MAIN;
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

/**
 * An empty setting that stands for a renamed field, such as a table's columns, is written out. A list that can go on
 * implying the rest gets only the renamed fields.
 */
function withImplied({ step, schema, implied }: ObservedStep, names: NameMap): Settings {
  const settings = { ...step.settings };
  for (const [key, value] of Object.entries(implied)) {
    const own = schemaAt(schema, [key]) ?? {};
    const isRenamed = (part: unknown) => textSettings(own, part).some(({ text }) => names.newName(text) !== undefined);
    if (own.restIn) {
      const listed = (settings[key] ?? []) as unknown[];
      const added = (value as unknown[]).slice(listed.length).filter((item) => isRenamed([item]));
      if (added.length > 0) Object.assign(settings, { [key]: [...listed, ...added], [own.restIn]: true });
    } else if (isRenamed(value)) settings[key] = value;
  }
  return settings;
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

const namesAField = ({ schema, path }: TextSetting, { uses }: ObservedStep) =>
  schema.control === "field" || uses.has(keyOf(path));

/** The settings that are empty, and so stand for a neighbour's text. */
const unwrittenSettings = (root: SettingSchema, settings: Settings): TextSetting[] =>
  textSettings(root, settings).flatMap(({ path, text }) =>
    settingsSameAs(root, settings, path).map((at) => ({ path: at, schema: schemaAt(root, at)!, text })),
  );

/** Empties each renamed setting that now says the same as it would if it were empty. */
function withoutRepeats(root: SettingSchema, before: Settings, after: Settings): Settings {
  const repeats = textSettings(root, after).filter(
    ({ path, schema: { sameAs }, text }) =>
      sameAs && text !== valueAt(before, path) && text === valueAt(after, path.with(-1, sameAs)),
  );
  return repeats.reduce((settings, { path }) => withValueAt(settings, path, undefined), after);
}

/** With `madeToo`, a field that the step makes under an incoming field's name is renamed with it, to go on replacing it. */
export function followInStep(step: ObservedStep, arriving: PortNames, madeToo: boolean): Settings {
  const main = arriving.get(MAIN) ?? noNames;
  const given = withImplied(step, main);
  let settings = given;
  for (const setting of textSettings(step.schema, given)) {
    const { path, schema, text } = setting;
    const names = namesFor(setting, step, arriving);
    if (schema.control === "expression") {
      const renamed = renameInExpression(text, (field) => names.newName(field));
      if (renamed !== text) settings = withValueAt(settings, path, renamed);
    } else if (namesAField(setting, step) || (madeToo && schema.control === "new-field")) {
      const name = names.newName(text);
      if (name !== undefined) settings = withName(step.schema, settings, setting, name);
    }
  }
  for (const setting of unwrittenSettings(step.schema, given).filter((each) => namesAField(each, step))) {
    const name = namesFor(setting, step, arriving).newName(setting.text);
    if (name !== undefined) settings = withText(step.schema, settings, setting.path, name);
  }
  return withScripts(step, withoutRepeats(step.schema, given, settings), main);
}
