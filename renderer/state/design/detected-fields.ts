import type { Settings } from "../../../shared/flow.ts";
import type { SettingSchema } from "../../../shared/settings.ts";

export interface DetectedFields {
  /** Each field that was listed stays as it is. */
  keepingListed: Settings[];
  /** Each is as it was detected, but for its name. */
  asDetected: Settings[];
  /** The listed fields whose type or other settings differ from those detected. */
  differing: string[];
  /** The listed fields that were not found. */
  missing: string[];
}

/**
 * Brings what Detect found together with the fields that a reader lists. A field is known by what it is read from, such
 * as its column, and keeps its name, as later steps use that.
 */
export function mergeDetected(listed: Settings[], detected: Settings[], row: SettingSchema): DetectedFields {
  const properties = Object.entries(row.properties ?? {});
  const sourceKey = properties.find(([, { sameAs }]) => sameAs === "name")?.[0] ?? "name";
  const sourceOf = (field: Settings) => String((field[sourceKey] || field.name) as string).toLowerCase();
  const named = listed.filter(({ name }) => name);
  const usedNames = new Set(named.map(({ name }) => name));
  const differs = (own: Settings, found: Settings) =>
    properties.some(
      ([key, { default: usual }]) =>
        key !== "name" &&
        key !== sourceKey &&
        JSON.stringify(own[key] ?? usual) !== JSON.stringify(found[key] ?? usual),
    );

  const result: DetectedFields = { keepingListed: [], asDetected: [], differing: [], missing: [] };
  for (const found of detected) {
    const same = named.filter((own) => sourceOf(own) === sourceOf(found));
    for (const own of same) {
      result.keepingListed.push(own);
      result.asDetected.push({ ...found, name: own.name, ...(own[sourceKey] ? { [sourceKey]: own[sourceKey] } : {}) });
      if (differs(own, found)) result.differing.push(String(own.name));
    }
    if (same.length > 0) continue;
    // A new column must not take the name that a listed field was given.
    let { name } = found;
    for (let count = 1; usedNames.has(name); count++) name = `${String(found.name)}_${count}`;
    const added = name === found.name ? found : { [sourceKey]: found.name, ...found, name };
    result.keepingListed.push(added);
    result.asDetected.push(added);
  }
  const missing = named.filter((own) => !result.keepingListed.includes(own));
  result.keepingListed.push(...missing);
  result.missing = missing.map(({ name }) => String(name));
  return result;
}
