// A project's connections, whatever they lead to. Databases have more to them: see `defineDatabase`.
import { findName } from "../../shared/names.ts";
import { PROJECT_FILE } from "../../shared/project.ts";
import { ConnectionSettingsError } from "../base/errors.ts";
import type { z } from "zod";
import type { Connection } from "../../shared/connection.ts";
import type { Accounts } from "../base/keychain.ts";
import type { Environment } from "./environment/environment.ts";
import { describeSettings, parseSettings } from "./parse-settings.ts";

/** A type of connection that is no database. It is the default export of `connectors/connections/kinds/TYPE.ts`. */
export interface ConnectionKind<Schema extends z.ZodObject = z.ZodObject> {
  /** As `type` has it in a project's file. */
  type: string;
  label: string;
  /** What it gives, such as `files`. A `connection` setting with this hint offers only such connections. */
  family: string;
  /** The name of a Lucide icon. */
  icon: string;
  /** Its form. The secret that the keychain keeps is `password`. The names of others end in Password, Secret or Token. */
  settings: Schema;
  /** The server and user that the password is for, so that no flow can have it sent to another. */
  account(settings: z.output<Schema>): string;
  /** Connects and changes nothing. It gives the words that follow "Connected to". */
  test(settings: z.output<Schema>, environment: Environment): Promise<string>;
}

export const defineConnection = <Schema extends z.ZodObject>(kind: ConnectionKind<Schema>) => kind;

/** A connection of the flow or project as it is written, by its name in any letter case. */
export function findConnection(name: string, { connections }: Environment): Connection {
  const names = Object.keys(connections);
  const found = names.find((each) => each === name) ?? names.find((each) => each.toLowerCase() === name.toLowerCase());
  if (found !== undefined) return connections[found];
  const known = names.length > 0 ? `the connections are: ${names.join(", ")}` : "add one under Connections";
  throw new Error(`There is no connection "${name}" (${known})`);
}

/** A connection as an error in its settings names it: with the project's file, if it is written there. */
export function connectionPlace(name: string, { data }: Environment): string {
  const isIn = (connections = {}) => findName(Object.keys(connections), name) !== undefined;
  const isProjects = !isIn(data.flow.connections) && isIn(data.project?.settings.connections);
  return `Connection "${name}"${isProjects ? ` in ${PROJECT_FILE}` : ""}`;
}

const PATH_CONTROLS = ["file", "output-file", "folder"];

/** A connection's settings, checked, with their variables replaced and their paths absolute. */
export function connectionSettings<Schema extends z.ZodObject>(
  name: string,
  schema: Schema,
  written: object,
  environment: Environment,
): z.output<Schema> {
  const { type: _, ...own } = written as Connection;
  const parsed = parseSettings<z.ZodObject>(schema, own, (text) => environment.expand(text));
  if (parsed.errors)
    throw new ConnectionSettingsError(
      `${connectionPlace(name, environment)}: ${parsed.errors.map(({ message }) => message).join("; ")}`,
    );
  const { settings } = parsed;
  for (const [key, { control = "" }] of Object.entries(describeSettings(schema).properties ?? {})) {
    const value = settings[key];
    const isPath = PATH_CONTROLS.includes(control) && typeof value === "string" && value !== ":memory:";
    if (isPath) settings[key] = environment.localPath(value);
  }
  return settings as z.output<Schema>;
}

/** The names under which the keychain has the password of a project's connection to an account. */
export const accountsFor = (project: string, name: string, account: string): Accounts => ({
  own: `${account} ${JSON.stringify([name.toLowerCase()])} in ${project}`,
  shared: [account],
});

/** The settings of a connection that must be of this kind, with the keychain's password if it names no variable. */
export async function openConnection<Schema extends z.ZodObject>(
  kind: ConnectionKind<Schema>,
  name: string,
  environment: Environment,
  written = findConnection(name, environment),
): Promise<z.output<Schema>> {
  const type = environment.expand(String(written.type ?? ""));
  if (type !== kind.type)
    throw new Error(`Connection "${name}" is of the type ${type}, and ${kind.type} is needed here`);
  return withKeptPassword(kind, name, connectionSettings(name, kind.settings, written, environment), environment);
}

export async function withKeptPassword<Schema extends z.ZodObject>(
  kind: ConnectionKind<Schema>,
  name: string,
  settings: z.output<Schema>,
  environment: Environment,
): Promise<z.output<Schema>> {
  if (settings.password !== undefined || !("password" in kind.settings.shape)) return settings;
  const { readPassword } = await import("../base/keychain.ts");
  const password = await readPassword(accountsFor(environment.projectFolder, name, kind.account(settings)));
  return { ...settings, password };
}
