import type { z } from "zod";
import type { Connection, DatabaseType } from "../../../../shared/connection.ts";
import type { Environment } from "../../../sdk/environment/environment.ts";
import { describeSettings, parseSettings } from "../../../sdk/parse-settings.ts";
import { setting } from "../../../sdk/settings.ts";
import type { DatabaseDefinition } from "../drivers/definition.ts";
import { pluginDatabases } from "../drivers/definition.ts";
import type { ServerSettings } from "../drivers/server-settings.ts";
import { builtInDatabases, findDatabase } from "../kinds/index.ts";

export const WAIT_SECONDS = 3600;

/** What a connection has whatever its type. */
const commonSettings = {
  waitSeconds: setting
    .number("Seconds to wait for other writers", {
      advanced: true,
      placeholder: String(WAIT_SECONDS),
      description: "Runs that write one table take turns. One that has waited this long fails.",
    })
    .min(0)
    .optional(),
  initialSql: setting.sql("SQL to run on connecting", { advanced: true }).optional(),
};

/** A connection with its variables replaced, and its paths absolute. Its type may give it more settings. */
export interface ResolvedConnection extends ServerSettings, z.output<z.ZodObject<typeof commonSettings>> {
  type: string;
  file?: string;
  schema?: string;
  instance?: string;
}

const schemas = new WeakMap<DatabaseDefinition, z.ZodObject>();

function settingsOf(definition: DatabaseDefinition): z.ZodObject {
  if (!schemas.has(definition)) schemas.set(definition, definition.settings.safeExtend(commonSettings));
  return schemas.get(definition)!;
}

const typeSetting = (types: [string, DatabaseDefinition][]) =>
  setting.choice("Type", Object.fromEntries(types.map(([type, { label }]) => [type, label])));

const builtInShape = (): z.ZodRawShape =>
  Object.assign({}, ...Array.from(builtInDatabases.values(), ({ settings }) => settings.partial().shape));

/** The settings of all Samovar's own types together. */
export const anyConnectionSettings = () =>
  setting.object({ type: typeSetting([...builtInDatabases]), ...builtInShape(), ...commonSettings });

/** Samovar's types of database and those of `plugins`, as the window needs them. Those that need no server come first. */
export function databaseTypes(plugins: string[] = []): DatabaseType[] {
  const needsServer = ([, { settings }]: [string, DatabaseDefinition]) => Number("host" in settings.shape);
  const types = [...builtInDatabases].toSorted((a, b) => needsServer(a) - needsServer(b));
  for (const [type, { plugin, definition }] of pluginDatabases) {
    if (plugins.includes(plugin)) types.push([type, definition]);
  }
  return types.map(([type, definition]) => ({
    type,
    label: definition.label,
    highlighting: definition.highlighting,
    schema: describeSettings(setting.object({ type: typeSetting(types), ...settingsOf(definition).shape })),
  }));
}

/** A connection of the flow or project as it is written, by its name in any letter case. */
export function findConnection(name: string, { connections }: Environment): Connection {
  const names = Object.keys(connections);
  const found = names.find((each) => each === name) ?? names.find((each) => each.toLowerCase() === name.toLowerCase());
  if (found !== undefined) return connections[found];
  const known = names.length > 0 ? `the connections are: ${names.join(", ")}` : "add one under Connections";
  throw new Error(`There is no connection "${name}" (${known})`);
}

/** Needs none of the connection's variables, unless its type is one. */
export function definitionOf(name: string, environment: Environment, given = findConnection(name, environment)) {
  const type = environment.expand(String(given.type ?? ""));
  const definition = findDatabase(type);
  if (definition) return { type, definition };
  const known = [...builtInDatabases.keys(), ...pluginDatabases.keys()].join(", ");
  const fault = type ? `must be one of ${known}, not "${type}"` : "needs a value";
  throw new Error(`Connection "${name}": Type ${fault}`);
}

const PATH_CONTROLS = ["file", "output-file", "folder"];

/** `given` stands in for the saved connection, as when an editor tests one. */
export function resolveConnection(
  name: string,
  environment: Environment,
  given = findConnection(name, environment),
): ResolvedConnection {
  const { type, definition } = definitionOf(name, environment, given);
  const schema = settingsOf(definition);
  // Where the type is a variable, a connection holds the settings of each type that it may be.
  const isOfAnotherType = (key: string) =>
    !(key in schema.shape) && [...builtInDatabases.values()].some(({ settings }) => key in settings.shape);
  const own = Object.entries(given).filter(([key]) => key !== "type" && !isOfAnotherType(key));
  const parsed = parseSettings(schema, Object.fromEntries(own), (text) => environment.expand(text));
  if (parsed.errors) throw new Error(`Connection "${name}": ${parsed.errors.map(({ message }) => message).join("; ")}`);
  const { settings } = parsed;
  for (const [key, { control = "" }] of Object.entries(describeSettings(schema).properties ?? {})) {
    const value = settings[key];
    const isPath = PATH_CONTROLS.includes(control) && typeof value === "string" && value !== ":memory:";
    if (isPath) settings[key] = environment.path(value);
  }
  return { ...settings, type };
}
