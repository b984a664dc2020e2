import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parseEnv } from "node:util";
import { isFolder, statOf } from "./system/paths.ts";

const textOf = (file: string) => new TextDecoder().decode(readFileSync(file));

/** A folder has a file for each variable, as Docker, Kubernetes and systemd mount them. */
function variablesAt(path: string): [string, string][] {
  if (!isFolder(path)) return Object.entries(parseEnv(textOf(path)) as Record<string, string>);
  return readdirSync(path)
    .filter((name) => !name.startsWith(".") && statOf(join(path, name))?.isFile())
    .map((name) => [name, textOf(join(path, name)).replace(/\r?\n$/, "")]);
}

/**
 * The variables in a project's `.env` and in other such files or folders, of which a later one hides an earlier one. The
 * process's own environment hides them all. They are read anew each time, so a password can be changed without a restart.
 */
export function readSecrets(projectFolder: string, places: string[] = []): Record<string, string> {
  const own = join(projectFolder, ".env");
  const found = [...(statOf(own)?.isFile() ? [own] : []), ...places].flatMap(variablesAt);
  return Object.fromEntries(found.filter(([name]) => !Object.hasOwn(process.env, name)));
}
