import { withConnectionRenamed } from "../../shared/addresses.ts";
import type { Flow } from "../../shared/flow.ts";
import { findName } from "../../shared/names.ts";
import { withValueAt } from "../../shared/setting-paths.ts";
import type { Control, SettingPath, SettingSchema } from "../../shared/settings.ts";
import { mapSettings } from "../../shared/settings.ts";
import { loggingSettings } from "./logging-settings.ts";
import { registries } from "./catalog.ts";
import { describeSettings } from "./parse-settings.ts";

/** A text in a flow's file that names something, by its keys there. */
export interface Reference {
  at: SettingPath;
  text: string;
  control: Control;
}

/** The settings of a flow that name something: a flow, a connection, a file. */
export async function referencesOf(flow: Flow): Promise<Reference[]> {
  const references: Reference[] = [];
  const collect = (schema: SettingSchema, settings: unknown, start: SettingPath) =>
    mapSettings(schema, settings, (value, { control }, path) => {
      if (control && (typeof value === "string" || typeof value === "number") && value !== "")
        references.push({ control, at: [...start, ...path], text: String(value) });
    });
  for (const [index, { type, settings }] of flow.steps.entries()) {
    const definition = await registries[flow.kind].get(type)?.load();
    const list = flow.kind === "job" ? "entries" : "steps";
    if (definition) collect(describeSettings(definition.settings), settings, [list, index]);
  }
  collect(describeSettings(loggingSettings), flow.logging, ["logging"]);
  return references;
}

/**
 * The steps that mention a text, but whose type is not installed, so that it is unknown whether that is a reference.
 */
export const unknownStepsWith = (flow: Flow, text: string) =>
  flow.steps.filter(
    ({ type, settings }) =>
      !registries[flow.kind].has(type) &&
      JSON.stringify(Object.values(settings)).includes(JSON.stringify(text).slice(1)),
  );

export const connectionsOf = async (flow: Flow) =>
  (await referencesOf(flow)).filter(({ control }) => control === "connection");

/** The new texts of a flow's settings, once the connection `from`, which is one of `names`, is called `to`. */
export async function connectionEdits(flow: Flow, names: string[], from: string, to: string) {
  return (await referencesOf(flow)).flatMap(({ at, text, control }) => {
    if (control === "connection") return findName(names, text) === from ? [{ at, text: to }] : [];
    const renamed = /^(file|output-file|folder)$/.test(control) ? withConnectionRenamed(text, from, to) : text;
    return renamed === text ? [] : [{ at, text: renamed }];
  });
}

export async function renameConnectionUses(flow: Flow, from: string, to: string): Promise<Flow> {
  const inMemory = (at: SettingPath) => (at[0] === "logging" ? at : ["steps", at[1], "settings", ...at.slice(2)]);
  const names = [from, ...Object.keys(flow.connections ?? {})];
  const edits = await connectionEdits(flow, names, from, to);
  return edits.reduce((renamed, { at, text }) => withValueAt(renamed, inMemory(at), text), flow);
}
