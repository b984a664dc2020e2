import type { Settings } from "../../../../shared/flow.ts";
import { schemaAt, settingsSameAs, valueAt, withValueAt } from "../../../../shared/setting-paths.ts";
import type { SettingPath, SettingSchema } from "../../../../shared/settings.ts";

export interface TextSetting {
  path: SettingPath;
  schema: SettingSchema;
  text: string;
}

/** The settings that hold some text, given or by default, in the order of their schema. */
export function textSettings(schema: SettingSchema, given: unknown, path: SettingPath = []): TextSetting[] {
  const value = given ?? schema.default;
  if (Array.isArray(value)) return value.flatMap((item, at) => textSettings(schema.items ?? {}, item, [...path, at]));
  if (typeof value === "string" || (typeof value === "number" && schema.type === "string"))
    return value === "" ? [] : [{ path, schema, text: String(value) }];
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(schema.properties ?? {}).flatMap(([key, part]) =>
    textSettings(part, (value as Settings)[key], [...path, key]),
  );
}

export const keyOf = (path: SettingPath) => path.join(".");

/** Sets a text. A list or group around it that still has its default is written out first. */
export function withText(root: SettingSchema, settings: Settings, path: SettingPath, text: string | undefined) {
  for (let length = 1; length < path.length; length++) {
    const outer = path.slice(0, length);
    if (valueAt(settings, outer) === undefined) settings = withValueAt(settings, outer, schemaAt(root, outer)?.default);
  }
  return withValueAt(settings, path, text);
}

/**
 * Changes a name, and keeps what its empty neighbours stood for, such as the column that a field is read from. A
 * neighbour that now merely repeats the name is emptied, so that renaming back restores the settings.
 */
export function withName(root: SettingSchema, settings: Settings, { path, text }: TextSetting, name: string): Settings {
  const parent = path.slice(0, -1);
  let changed = withText(root, settings, path, name);
  for (const [key, { sameAs }] of Object.entries(schemaAt(root, parent)?.properties ?? {})) {
    if (sameAs === path.at(-1) && valueAt(settings, [...parent, key]) === name)
      changed = withValueAt(changed, [...parent, key], undefined);
  }
  return settingsSameAs(root, settings, path).reduce((kept, at) => withValueAt(kept, at, text), changed);
}
