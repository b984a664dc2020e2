import type { FieldRename } from "../../../shared/api/design.ts";
import type { Flow } from "../../../shared/flow.ts";
import { valueAt, withValueAt } from "../../../shared/setting-paths.ts";
import { mapSettings } from "../../../shared/settings.ts";
import { counted } from "../../../shared/run-words.ts";
import { currentDraft } from "./draft.ts";
import { activeDocument, editFlow, stepTypes } from "../flows/store.ts";
import { host } from "../../host.ts";
import { toast } from "../../controls/basics/index.ts";
import { currentReference } from "./reference.ts";

/** Renames a step of the active flow, and everything that names it. Gives the reason if it cannot. */
export function renameStep(from: string, to: string): string | undefined {
  if (to === from) return undefined;
  if (to.trim() === "") return "A step needs a name";
  if (activeDocument()?.flow.steps.some(({ name }) => name === to)) return `There is already a step called "${to}"`;
  const renamed = (name: string) => (name === from ? to : name);
  const follow = (settings: unknown, schema = {}) =>
    mapSettings(schema, settings, (value, { control }) => (control === "step" && value === from ? to : value));
  editFlow((flow) => {
    for (const step of flow.steps) {
      step.name = renamed(step.name);
      if (step.waitFor) step.waitFor = step.waitFor.map(renamed);
      const { schema } = stepTypes().find(({ type, flowKind }) => type === step.type && flowKind === flow.kind) ?? {};
      Object.assign(step.settings, follow(step.settings, schema));
    }
    for (const hop of flow.hops) Object.assign(hop, { from: renamed(hop.from), to: renamed(hop.to) });
    if (flow.logging) Object.assign(flow.logging, follow(flow.logging, currentReference()?.loggingSchema));
    flow.layout = Object.fromEntries(Object.entries(flow.layout).map(([name, place]) => [renamed(name), place]));
  });
  return undefined;
}

/** Makes all that uses a variable, as `${NAME}` or through a script's `getVariable`, use another. Takes a draft. */
export function renameVariable(flow: Flow, from: string, to: string): void {
  const follow = (text: string) =>
    text.replaceAll(/\$\{([^{}]+)\}|\bgetVariable\(\s*["']([^"']+)/g, (use, written, asked) =>
      written === from ? `\${${to}}` : asked === from ? use.slice(0, -from.length) + to : use,
    );
  const { steps, parameters, connections, logging, checkpoints } = flow;
  const parts = [...steps.map(({ settings }) => settings), parameters, connections, logging, checkpoints];
  for (const part of parts) {
    const changed = mapSettings({}, part, (value) => (typeof value === "string" ? follow(value) : value));
    if (part && JSON.stringify(changed) !== JSON.stringify(part)) Object.assign(part, changed);
  }
}

/** Changes the setting at once, and the field's uses when the host has found them. They are undone together. */
export async function renameField(rename: FieldRename): Promise<void> {
  const draft = currentDraft();
  const options = { file: draft.file, merge: `rename ${crypto.randomUUID()}` };
  editFlow(({ steps }) => {
    const step = steps.find(({ name }) => name === rename.step);
    if (step) step.settings = withValueAt(step.settings, rename.path, rename.value);
  }, options);
  const changes = await host.followRename(draft, rename);
  editFlow(({ steps }) => {
    for (const { step: name, path, before, after } of changes) {
      const step = steps.find((each) => each.name === name);
      if (step && valueAt(step.settings, path) === before) step.settings = withValueAt(step.settings, path, after);
    }
  }, options);
  const others = new Set(changes.map(({ step }) => step).filter((step) => step !== rename.step));
  if (others.size > 0) toast(`${rename.from} is now ${rename.to} in ${counted(others.size, "later step")} too`);
}
