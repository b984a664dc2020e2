import type { Settings } from "./flow.ts";

/** A change to a step's settings that settles a problem. The window offers it as a button. */
export interface Fix {
  /** For the button: `Read the day first`. */
  label: string;
  /** New values by setting. A key may be a path, as in `fields.2.type`, and null unsets a setting. */
  settings: Settings;
}

/** The group or list that holds the setting at a path, and the setting's key in it. Missing groups are made. */
function placeOf(settings: Settings, path: string): [holder: Settings, key: string] {
  const keys = path.split(".");
  const holder = keys.slice(0, -1).reduce((outer, key) => (outer[key] ??= {}) as Settings, settings);
  return [holder, keys.at(-1)!];
}

/** Changes `settings` in place. */
export function applyFix(settings: Settings, fix: Pick<Fix, "settings">): void {
  for (const [path, value] of Object.entries(fix.settings)) {
    const [holder, key] = placeOf(settings, path);
    if (value === null) delete holder[key];
    else holder[key] = structuredClone(value);
  }
}

export function isApplied(settings: Settings, fix: Fix): boolean {
  const changed = structuredClone(settings);
  applyFix(changed, fix);
  return JSON.stringify(changed) === JSON.stringify(settings);
}
