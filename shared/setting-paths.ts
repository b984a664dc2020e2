import type { SettingPath, SettingSchema } from "./settings.ts";
import { ownValue } from "./names.ts";

type Holder = Record<string | number, unknown>;

export const valueAt = (root: unknown, path: SettingPath): unknown =>
  path.reduce((value, key) => ownValue((value ?? {}) as Holder, String(key)), root);

/** A copy of `root` with one value replaced. `undefined` removes a key. */
export function withValueAt<Root>(root: Root, path: SettingPath, value: unknown): Root {
  if (path.length === 0) return value as Root;
  const [key, ...rest] = path;
  const inner = withValueAt(valueAt(root, [key]), rest, value);
  if (Array.isArray(root) || typeof key === "number")
    return Object.assign(Array.isArray(root) ? [...root] : [], { [key]: inner }) as Root;
  const copy: Holder = { ...root, [key]: inner };
  if (inner === undefined) delete copy[key];
  return copy as Root;
}

export const startsWith = (path: SettingPath, start: SettingPath) => start.every((key, index) => path[index] === key);

export const schemaAt = (root: SettingSchema, path: SettingPath) =>
  path.reduce<SettingSchema | undefined>(
    (outer, key) => (typeof key === "number" ? outer?.items : ownValue(outer?.properties, key)),
    root,
  );

/** The empty settings that mean the value at `path`, and so would change with it. */
export function settingsSameAs(root: SettingSchema, settings: unknown, path: SettingPath): SettingPath[] {
  const parent = path.slice(0, -1);
  return Object.entries(schemaAt(root, parent)?.properties ?? {})
    .filter(([key, { sameAs }]) => sameAs === path.at(-1) && !valueAt(settings, [...parent, key]))
    .map(([key]) => [...parent, key]);
}
