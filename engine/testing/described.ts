import { iconNames } from "lucide-react/dynamic";
import { expect } from "vitest";
import type { EntryDefinition } from "../sdk/entry.ts";
import { reservedSettings } from "../storage/repositories/flow-file.ts";
import { describeSettings } from "../sdk/parse-settings.ts";
import type { StepDefinition } from "../sdk/step.ts";

/** What the palette and the form need of every step and entry. */
export function expectDescribed(definition: StepDefinition | EntryDefinition): void {
  expect(iconNames).toContain(definition.icon);
  expect(definition.help).toMatch(/\w.*\.$/s);
  expect(definition.examples.length > 0 || definition.hidden).toBe(true);
  for (const [key, schema] of Object.entries(describeSettings(definition.settings).properties ?? {})) {
    expect(reservedSettings).not.toContain(key);
    expect(schema.title, key).toBeTruthy();
  }
}
