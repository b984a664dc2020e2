// All the types that a connection can have: the databases, and one for each file in `kinds/`.
import type { z } from "zod";
import type { Connection, ConnectionType } from "../../../shared/connection.ts";
import type { SettingSchema } from "../../../shared/settings.ts";
import type { Accounts } from "../../base/keychain.ts";
import type { ConnectionKind } from "../../sdk/connection.ts";
import { accountsFor, connectionSettings, findConnection, openConnection } from "../../sdk/connection.ts";
import type { Environment } from "../../sdk/environment/environment.ts";
import { describeSettings } from "../../sdk/parse-settings.ts";
import { setting } from "../../sdk/settings.ts";
import { connectionAccounts } from "../databases/connections/accounts.ts";
import { withDatabase } from "../databases/connections/connect.ts";
import { anyDatabaseSettings, databaseTypes, resolveConnection } from "../databases/connections/connection-settings.ts";

const kinds = Object.values(import.meta.glob<ConnectionKind>("./kinds/*.ts", { import: "default", eager: true }));

/** Undefined for a database. */
export const kindOf = ({ type }: Connection, environment: Environment) =>
  kinds.find((kind) => kind.type === environment.expand(String(type ?? "")));

function withTypes(types: { type: string; label: string }[], settings: z.ZodObject): SettingSchema {
  const type = setting.choice("Type", Object.fromEntries(types.map((each) => [each.type, each.label])));
  return describeSettings(setting.object({ type, ...settings.shape }));
}

/** Samovar's types and those of `plugins`, as the window needs them. Databases come first. */
export function connectionTypes(plugins: string[] = []): ConnectionType[] {
  const databases = databaseTypes(plugins).map((each) => ({ ...each, family: "database", icon: "database" }));
  const others = kinds.map(({ type, label, family, icon, settings }) => ({ type, label, family, icon, settings }));
  const all = [...databases, ...others];
  return all.map(({ settings, ...rest }) => ({ ...rest, schema: withTypes(all, settings) }));
}

/** What a connection of any of Samovar's own types may hold. */
export const anyConnectionSchema = (): SettingSchema => ({
  anyOf: [describeSettings(anyDatabaseSettings()), ...kinds.map((kind) => withTypes([kind], kind.settings))],
});

/** Where the keychain has a connection's password. */
export function accountsOf(name: string, connection: Connection, environment: Environment): Accounts {
  const kind = kindOf(connection, environment);
  const project = environment.projectFolder;
  if (!kind) return connectionAccounts(project, name, resolveConnection(name, environment, connection));
  return accountsFor(project, name, kind.account(connectionSettings(name, kind.settings, connection, environment)));
}

interface TestOptions {
  /** A connection, or a password, that is not saved yet. */
  connection?: Connection;
  password?: string;
  mayBeMissing?: boolean;
  signal?: AbortSignal;
}

/** Connects, and says what answered. */
export async function testConnection(name: string, environment: Environment, options: TestOptions): Promise<string> {
  const { connection = findConnection(name, environment), password } = options;
  const kind = kindOf(connection, environment);
  if (!kind) return withDatabase(name, environment, { ...options, readOnly: true }, (database) => database.version());
  const settings = await openConnection(kind, name, environment, connection);
  return kind.test(password === undefined ? settings : { ...settings, password }, environment);
}
