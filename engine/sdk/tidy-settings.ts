import { isDeepStrictEqual } from "node:util";
import type { Settings } from "../../shared/flow.ts";
import type { SettingSchema } from "../../shared/settings.ts";

function tidy(schema: SettingSchema, value: unknown): unknown {
  if (Array.isArray(value)) return value.map((item) => tidy(schema.items ?? {}, item));
  if (typeof value !== "object" || value === null) return value;
  const given: Settings = { ...value };
  const keys = new Set([...Object.keys(schema.properties ?? {}), ...Object.keys(given)]);
  const entries = [...keys].map((key) => {
    const part = schema.properties?.[key] ?? {};
    const tidied = tidy(part, given[key]);
    return [key, isDeepStrictEqual(tidied, tidy(part, part.default)) ? undefined : tidied];
  });
  return Object.fromEntries(entries.filter(([, kept]) => kept !== undefined));
}

/** Settings as a file holds them: in the order of their schema, without defaults. Unknown keys are kept. */
export const tidySettings = (schema: SettingSchema, settings: Settings) => tidy(schema, settings) as Settings;
