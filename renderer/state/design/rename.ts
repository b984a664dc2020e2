import type { Draft } from "../../../shared/api/design.ts";
import type { NameChange, RenameOutcome } from "../../../shared/api/renaming.ts";
import type { Flow, Settings } from "../../../shared/flow.ts";
import { withStepChanged } from "../../../shared/flow.ts";
import type { NamePairs } from "../../../shared/renames.ts";
import { schemaAt, valueAt, withValueAt } from "../../../shared/setting-paths.ts";
import type { SettingPath } from "../../../shared/settings.ts";
import { mapSettings } from "../../../shared/settings.ts";
import { dismissAction, toast } from "../../controls/basics/toast.tsx";
import { queueEdit } from "../../controls/commands/pending-edits.ts";
import { host } from "../../host.ts";
import { stepType, stepTypes } from "../flows/step-types.ts";
import type { Tab } from "../flows/tabs.ts";
import { activeDocument, activeTab, editFlow, onRenames, tabById, whyNoRenames } from "../flows/tabs.ts";
import { renameGivenParameters, runInputsOf } from "../project/run-inputs.ts";
import { currentReference } from "./reference.ts";

/** Renames a step of the active flow, and everything that names it. Gives the reason if it cannot. */
export function renameStep(from: string, to: string): string | undefined {
  if (to === from) return undefined;
  const refusal = whyNoRenames(activeDocument()?.file);
  if (refusal) return refusal;
  if (to.trim() === "") return "A step needs a name";
  if (activeDocument()?.flow.steps.some(({ name }) => name === to)) return `There is already a step called "${to}"`;
  const renamed = (name: string) => (name === from ? to : name);
  const follow = (settings: unknown, schema = {}) =>
    mapSettings(schema, settings, (value, { control }) => (control === "step" && value === from ? to : value));
  editFlow(
    (flow) => {
      for (const step of flow.steps) {
        step.name = renamed(step.name);
        if (step.waitFor) step.waitFor = step.waitFor.map(renamed);
        const { schema } = stepTypes().find(({ type, flowKind }) => type === step.type && flowKind === flow.kind) ?? {};
        Object.assign(step.settings, follow(step.settings, schema));
      }
      for (const hop of flow.hops) Object.assign(hop, { from: renamed(hop.from), to: renamed(hop.to) });
      for (const group of flow.groups ?? []) group.steps = group.steps.map(renamed);
      if (flow.logging) Object.assign(flow.logging, follow(flow.logging, currentReference()?.loggingSchema));
      flow.layout = Object.fromEntries(Object.entries(flow.layout).map(([name, place]) => [renamed(name), place]));
    },
    { renames: [{ of: "steps", names: [[from, to]] }] },
  );
  return undefined;
}

/** Takes over what differs, so that the rest is not drawn again. */
export function adopt(draft: Flow, before: Flow, { steps, ...rest }: Flow): void {
  const update = (target: object, old: object, source: object) => {
    for (const [key, value] of Object.entries(source))
      if (JSON.stringify(value) !== JSON.stringify(valueAt(old, [key]))) Object.assign(target, { [key]: value });
  };
  update(draft, before, rest);
  steps.forEach((step, index) => {
    if (index < before.steps.length) update(draft.steps[index], before.steps[index], step);
    else draft.steps.push(step);
  });
}

const INSIST = "Rename anyway";

/** Works out a renaming of a tab's flow. Nothing if what was to be renamed is gone. */
type Renamer = (draft: Draft, tab: Tab) => Promise<RenameOutcome | undefined>;

/** Makes a whole renaming as one edit, or none of it. If the flow is edited meanwhile, it is worked out again. */
function renameInTab(id: number, renamer: Renamer, insist = false): Promise<void> {
  return queueEdit(async () => {
    dismissAction(INSIST);
    for (let tab = tabById(id); tab?.document; tab = tabById(id)) {
      const { document, file } = tab;
      const outcome = await renamer({ ...document, inputs: runInputsOf(file) }, tab);
      if (!outcome) return;
      if (tabById(id)?.document !== document) continue;
      const { flow, renames, refusal, note } = outcome;
      const forbidden = renames.length > 0 && whyNoRenames(file);
      if (forbidden) return toast(forbidden, "error");
      if (refusal && !insist) {
        const action = { label: INSIST, run: () => renameInTab(id, renamer, true) };
        return toast(`Not renamed, as results could change: ${refusal}`, "error", action);
      }
      editFlow((draft) => adopt(draft, document.flow, flow), { file, renames });
      if (note && !refusal) toast(note);
      return;
    }
  });
}

const stepIn = (flow: Flow, name: string) => flow.steps.find((step) => step.name === name);

const withSettings = (flow: Flow, name: string, change: (settings: Settings) => Settings) =>
  withStepChanged(flow, name, { settings: change(stepIn(flow, name)!.settings) });

/** The list that a setting is a cell of. Empty if it is in none. */
function rowsAround(settings: Settings | undefined, path: SettingPath): unknown[] {
  const rows = valueAt(
    settings,
    path.slice(
      0,
      Math.max(
        0,
        path.findLastIndex((key) => typeof key === "number"),
      ),
    ),
  );
  return Array.isArray(rows) ? rows : [];
}

/** The name that an empty setting had before it was cleared, by which later steps still know its field. */
function clearedName({ document, past }: Tab, step: string, path: SettingPath): unknown {
  const { type, settings } = stepIn(document!.flow, step)!;
  const root = stepType(type, document!.flow.kind)?.schema ?? {};
  const isRequired = schemaAt(root, path.slice(0, -1))?.required?.includes(String(path.at(-1)));
  // Where an empty name means another one, clearing it was a renaming of its own.
  if (valueAt(settings, path) || schemaAt(root, path)?.default || (path.length > 1 && !isRequired)) return undefined;
  const rows = rowsAround(settings, path);
  for (const flow of past.toReversed()) {
    const earlier = stepIn(flow, step)?.settings;
    if (!earlier || rowsAround(earlier, path).length !== rows.length) return undefined;
    const name = valueAt(earlier, path);
    if (name) return rows.some((row) => valueAt(row, path.slice(-1)) === name) ? undefined : name;
  }
  return undefined;
}

/** Gives fields that a step of the active flow makes other names. `andThen` makes the rest of the same edit. */
export function renameFields(
  step: string,
  changes: NameChange[],
  andThen: (settings: Settings) => Settings = (settings) => settings,
): Promise<void> {
  let first: string | undefined;
  return renameInTab(activeTab()!.id, async (draft, tab) => {
    const settings = stepIn(draft.flow, step)?.settings;
    // If rows were removed or moved since, the paths lead to other fields.
    const names = JSON.stringify(changes.map(({ path }) => valueAt(settings, path) || ""));
    first ??= names;
    if (!settings || names !== first) return undefined;
    const withCleared = (given: Settings, { path }: NameChange) => {
      const name = clearedName(tab, step, path);
      return name ? withValueAt(given, path, name) : given;
    };
    const flow = withSettings(draft.flow, step, (given) => changes.reduce(withCleared, given));
    const outcome = await host.renameFields({ ...draft, flow }, step, changes);
    return { ...outcome, flow: withSettings(outcome.flow, step, andThen) };
  });
}

onRenames(({ file }, renames) => {
  for (const { of, names } of renames) if (of === "parameters") renameGivenParameters(file, names);
});

/** Renames parameters of the active flow. */
export function renameParameters(names: NamePairs): Promise<void> {
  return renameInTab(activeTab()!.id, async (draft) =>
    names.every(([from]) => Object.hasOwn(draft.flow.parameters, from))
      ? host.renameParameters(draft, names)
      : undefined,
  );
}
