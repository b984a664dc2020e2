import { usualType } from "../../../../shared/connection.ts";
import type { DatabaseDefinition } from "../drivers/definition.ts";
import { pluginDatabases } from "../drivers/definition.ts";

const files = import.meta.glob<DatabaseDefinition>("./*/database.ts", { import: "default", eager: true });

/** Samovar's own types of database, by the names of their folders. Each loads its driver when it first connects. */
export const builtInDatabases = new Map(Object.entries(files).map(([file, found]) => [file.split("/")[1], found]));

/** For a plugin whose database is like one of Samovar's. */
export function builtInDatabase(type: string): DatabaseDefinition {
  const found = builtInDatabases.get(type);
  if (found) return found;
  throw new Error(`Samovar has no database "${type}" (it has ${[...builtInDatabases.keys()].join(", ")})`);
}

export const findDatabase = (type: string): DatabaseDefinition | undefined =>
  builtInDatabases.get(usualType(type)) ?? pluginDatabases.get(type)?.definition;
