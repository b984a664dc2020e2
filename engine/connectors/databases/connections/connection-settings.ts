import type { z } from "zod";
import { usualType } from "../../../../shared/connection.ts";
import type { Environment } from "../../../sdk/environment/environment.ts";
import { connectionPlace, connectionSettings, findConnection } from "../../../sdk/connection.ts";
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
export const anyDatabaseSettings = () =>
  setting.object({
    type: typeSetting([...builtInDatabases, ["mariadb", builtInDatabases.get("mysql")!]]),
    ...builtInShape(),
    ...commonSettings,
  });

/** Samovar's types of database and those of `plugins`. Those that need no server come first. */
export function databaseTypes(plugins: string[] = []) {
  const needsServer = ([, { settings }]: [string, DatabaseDefinition]) => Number("host" in settings.shape);
  const types = [...builtInDatabases].toSorted((a, b) => needsServer(a) - needsServer(b));
  for (const [type, { plugin, definition }] of pluginDatabases) {
    if (plugins.includes(plugin)) types.push([type, definition]);
  }
  return types.map(([type, definition]) => ({
    type,
    label: definition.label,
    highlighting: definition.highlighting,
    settings: settingsOf(definition),
  }));
}

/** Needs none of the connection's variables, unless its type is one. */
export function definitionOf(name: string, environment: Environment, given = findConnection(name, environment)) {
  const type = usualType(environment.expand(String(given.type ?? "")));
  const definition = findDatabase(type);
  if (definition) return { type, definition };
  const known = [...builtInDatabases.keys(), ...pluginDatabases.keys()].join(", ");
  const fault = type ? `must be one of ${known}, not "${type}"` : "needs a value";
  throw new Error(`${connectionPlace(name, environment)}: Type ${fault}`);
}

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
  const own = Object.entries(given).filter(([key]) => !isOfAnotherType(key));
  return { ...connectionSettings(name, schema, Object.fromEntries(own), environment), type };
}
