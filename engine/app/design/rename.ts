import type { Analysis } from "../../../shared/analysis.ts";
import type { FieldRename, SettingChange } from "../../../shared/api/design.ts";
import { fieldTrail } from "../../../shared/field-trail.ts";
import type { Field } from "../../../shared/fields.ts";
import { findField } from "../../../shared/fields.ts";
import type { Flow, Step } from "../../../shared/flow.ts";
import { MAIN } from "../../../shared/flow.ts";
import { defaultPort } from "../../../shared/graph.ts";
import { sameName } from "../../../shared/names.ts";
import { schemaAt, settingsSameAs, withValueAt } from "../../../shared/setting-paths.ts";
import type { SettingSchema } from "../../../shared/settings.ts";
import { mapSettings } from "../../../shared/settings.ts";
import { renameField } from "../../compute/expression/references.ts";

import { renameInScript } from "../../compute/script/references.ts";
import { describeSettings } from "../../sdk/parse-settings.ts";
import { stepRegistry } from "../../sdk/registry.ts";

function renamed(text: string, { control }: SettingSchema, { from, to }: FieldRename): string {
  if (control === "expression") return renameField(text, from, to);
  if (control === "script") return renameInScript(text, from, to);

  // A step that makes a field of the same name replaces it, and must go on doing so.
  const isName = control === "field" || control === "new-field";
  return isName && sameName(text, from) ? to : text;
}

async function changesIn(step: Step, rename: FieldRename, applies: (schema: SettingSchema) => boolean) {
  const definition = await stepRegistry.get(step.type)?.load();
  const changes: SettingChange[] = [];
  const root = definition ? describeSettings(definition.settings) : {};
  mapSettings(root, step.settings, (before, schema, path) => {
    if (typeof before !== "string" || !applies(schema)) return;
    const after = renamed(before, schema, rename);
    if (after !== before) changes.push({ step: step.name, path, before, after });
    for (const implied of settingsSameAs(root, step.settings, path)) {
      // An empty setting that stood for this text must keep it, or follow the renaming if it means the field.
      const impliedSchema = schemaAt(root, implied) ?? {};
      const meant = impliedSchema.control === "field" ? renamed(before, impliedSchema, rename) : before;
      if (meant !== after) changes.push({ step: step.name, path: implied, after: meant });
    }
  });
  return changes;
}

/** The changes that keep a renamed field's uses working. None if the old name lives on, as when it was overwritten. */
export async function followRename(
  flow: Flow,
  rename: FieldRename,
  analyse: (flow: Flow) => Promise<Analysis>,
): Promise<SettingChange[]> {
  const has = (fields?: Field[]) => fields && findField(fields, rename.from) >= 0;
  const gives = ({ steps }: Analysis) => has(steps[rename.step].outputFields[defaultPort(steps[rename.step].outputs)]);
  const before = await analyse(flow);
  if (gives(before) === false) return [];

  const origin = flow.steps.find(({ name }) => name === rename.step)!;
  const edited = { ...origin, settings: withValueAt(origin.settings, rename.path, rename.value) };
  const arrives = Object.values(before.steps[origin.name].inputFields).some(has);
  const changes = arrives ? [] : await changesIn(edited, rename, ({ control }) => control !== "new-field");
  for (const { path, after } of changes) edited.settings = withValueAt(edited.settings, path, after);
  if (gives(await analyse({ ...flow, steps: flow.steps.map((step) => (step === origin ? edited : step)) }))) return [];

  const { reaches } = fieldTrail(flow, before, origin.name, rename.from);
  for (const step of flow.steps) {
    const ports = reaches.get(step.name);
    if (ports) changes.push(...(await changesIn(step, rename, ({ port = MAIN }) => ports.includes(port))));
  }
  return changes;
}
