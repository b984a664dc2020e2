import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { z } from "zod";
import type { EntryDefinition } from "../../sdk/entry.ts";
import type { Mappings } from "../../kettle/mapping/mapping.ts";
import { reservedSettings } from "../../storage/repositories/flow-file.ts";
import { describeSettings } from "../../sdk/parse-settings.ts";
import type { StepDefinition } from "../../sdk/step.ts";
import * as api from "./api.ts";
import type { DatabaseDefinition } from "../../connectors/databases/drivers/definition.ts";
import { builtInDatabases } from "../../connectors/databases/kinds/index.ts";

const API_VERSION = 2;
const PATIENCE_SECONDS = 10;

/** What a plugin adds: steps, entries and databases by their types in flow files, and mappings by the types in Kettle's files. */
export interface PluginParts {
  steps?: Record<string, StepDefinition>;
  entries?: Record<string, EntryDefinition>;
  databases?: Record<string, DatabaseDefinition>;
  kettleSteps?: Mappings;
  kettleEntries?: Mappings;
}

/** The default export of a plugin. */
export type Plugin = (samovar: typeof api) => PluginParts | Promise<PluginParts>;

const aFunction = z.custom((value) => typeof value === "function", "must be a function");
const described = {
  label: z.string("must be text"),
  icon: z.string("must be text"),
  help: z.string("must be text"),
  keywords: z.array(z.string(), "must be a list").optional(),
  settings: z.instanceof(z.ZodObject, { error: "must be made by setting.object" }),
  caption: aFunction,
};
const byType = (item: z.ZodType) => z.record(z.string(), item).optional();
const partsSchema = z.strictObject({
  steps: byType(z.object({ ...described, plan: aFunction })),
  entries: byType(z.object({ ...described, run: aFunction })),
  databases: byType(
    z.object({
      label: described.label,
      settings: described.settings,
      dialect: z.object({ quote: aFunction, literal: aFunction, typeOf: aFunction }, "must be a dialect"),
      driver: aFunction,
    }),
  ),
  kettleSteps: byType(aFunction),
  kettleEntries: byType(aFunction),
});

function checkDatabase(type: string, { settings }: DatabaseDefinition): void {
  if (builtInDatabases.has(type)) throw new Error(`The type "${type}" is taken by Samovar`);
  for (const [key, { control }] of Object.entries(describeSettings(settings).properties ?? {})) {
    if (key === "type") throw new Error(`${type} cannot have a setting called "type", as every connection has one`);
    // Only that setting is kept out of flow files and in the keychain.
    if (control === "password" && key !== "password") throw new Error(`${type} must call its password "password"`);
  }
}

function check(parts: PluginParts): PluginParts {
  const [issue] = partsSchema.safeParse(parts).error?.issues ?? [];
  if (issue) throw new Error(`${issue.path.join(".") || "What it returns:"} ${issue.message}`);
  for (const [type, { settings }] of [parts.steps, parts.entries].flatMap((each) =>
    Object.entries<Pick<StepDefinition, "settings">>(each ?? {}),
  )) {
    const taken = Object.keys(describeSettings(settings).properties ?? {}).find((key) =>
      reservedSettings.includes(key),
    );
    if (taken) throw new Error(`${type} cannot have a setting called "${taken}", as every step has one`);
  }
  for (const [type, definition] of Object.entries(parts.databases ?? {})) checkDatabase(type, definition);
  return parts;
}

/** Version 1 had no way to say that a step leaves rows out, so its steps are checked only if they declare their `rows`. */
function upgradeFromVersion1(parts: PluginParts): PluginParts {
  const upgrade = (step: StepDefinition): StepDefinition => ({
    ...step,
    plan: async (settings, context) => ({ rows: "delegates", ...(await step.plan(settings, context)) }),
  });
  const steps = Object.entries(parts.steps ?? {}).map(([type, step]) => [type, upgrade(step)] as const);
  return { ...parts, steps: Object.fromEntries(steps) };
}

async function importParts(folder: string): Promise<PluginParts> {
  const manifest = join(folder, "package.json");
  const { samovar: version } = JSON.parse(readFileSync(manifest, "utf8"));
  if (version > API_VERSION) throw new Error("It is written for a newer version of Samovar");
  if (!Number.isInteger(version) || version < 1)
    throw new Error(`Its package.json does not say "samovar": ${API_VERSION}`);
  const main = pathToFileURL(createRequire(manifest).resolve("./")).href;
  const { default: plugin }: { default: unknown } = await import(/* @vite-ignore */ main);
  if (typeof plugin !== "function") throw new Error("Its default export is not a function");
  const parts = check(await (plugin as Plugin)(api));
  return version === 1 ? upgradeFromVersion1(parts) : parts;
}

/** Runs the package in a folder, and checks what it gives. Throws if it is broken. */
export async function readPlugin(folder: string): Promise<PluginParts> {
  const loaded = new AbortController();
  const tooLong = setTimeout(PATIENCE_SECONDS * 1000, undefined, { signal: loaded.signal }).then(() => {
    throw new Error(`It did not load within ${PATIENCE_SECONDS} seconds`);
  });
  return Promise.race([importParts(folder), tooLong]).finally(() => loaded.abort());
}
