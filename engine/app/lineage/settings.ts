import type { z } from "zod";
import type { Settings } from "../../../shared/flow.ts";
import { mapSettings } from "../../../shared/settings.ts";
import { describeSettings, parseSettings } from "../../sdk/parse-settings.ts";

/**
 * A step's settings, if they are valid. A number whose variable has no value is left out, as it names no column.
 * Settings that are already parsed `asWritten` are used again if they have no variables.
 */
export function settingsToTrace(
  schema: z.ZodObject,
  written: Settings,
  fill: (text: string) => string,
  asWritten?: unknown,
) {
  if (asWritten && !JSON.stringify(written).includes("${")) return asWritten;
  const parsed = parseSettings(schema, written, fill);
  if (!parsed.errors) return parsed.settings;
  const lenient = mapSettings(describeSettings(schema), written, (value, { type }) =>
    typeof value === "string" && (type === "integer" || type === "number") ? undefined : value,
  );
  const again = parseSettings(schema, lenient as Settings, fill);
  return again.errors ? undefined : again.settings;
}
