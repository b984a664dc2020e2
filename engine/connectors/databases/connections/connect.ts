import { readFileSync } from "node:fs";
import type { Connection } from "../../../../shared/connection.ts";
import type { Conventions } from "../../../../shared/flow.ts";
import { messageOf, SettingError } from "../../../base/errors.ts";
import type { Environment } from "../../../sdk/environment/environment.ts";
import type { ResolvedConnection } from "./connection-settings.ts";
import { definitionOf, resolveConnection } from "./connection-settings.ts";
import { Database } from "./database.ts";
import type { DatabaseDefinition } from "../drivers/definition.ts";
import type { Dialect, Driver, DriverContext } from "../drivers/driver.ts";
import { readPassword } from "./keychain.ts";

/** Known without connecting, and without the variables that the connection needs. */
export function dialectOf(name: string, environment: Environment): Dialect {
  try {
    return definitionOf(name, environment).definition.dialect;
  } catch (error) {
    throw new SettingError("connection", messageOf(error));
  }
}

export interface OpenOptions {
  /** Nothing can be changed through it, and a missing SQLite file is not created. */
  readOnly?: boolean;
  /** With `readOnly`: a missing SQLite file is taken for an empty database. */
  mayBeMissing?: boolean;
  /** Closes the connection when it is aborted. */
  signal?: AbortSignal;
  /** A connection, or a password, that is not saved yet. */
  connection?: Connection;
  password?: string;
}

function encryptionOf({ host = "localhost", tls, authorityFile }: ResolvedConnection): DriverContext["encryption"] {
  const mode = tls ?? (/^(localhost|127(\.\d+){3}|::1)$/i.test(host) && !authorityFile ? "prefer" : "verify");
  if (mode === "off") return undefined;
  const authority = authorityFile && readFileSync(authorityFile, "utf8");
  return { optional: mode === "prefer", verify: mode === "verify", authority };
}

async function connect(
  definition: DatabaseDefinition,
  given: ResolvedConnection,
  { zone }: Conventions,
  options: OpenOptions,
): Promise<Driver> {
  const { readOnly = false, mayBeMissing = false } = options;
  const { shape } = definition.settings;
  return definition.driver({
    ...given,
    ...("host" in shape && { host: given.host || "localhost" }),
    ...("password" in shape && { password: options.password ?? given.password ?? (await readPassword(given)) }),
    ...("tls" in shape && { encryption: encryptionOf(given) }),
    readOnly,
    mayBeMissing,
    zone,
  });
}

/** Opens a connection of the flow or project. Opening it and asking for its `version` is a test of it. */
export async function openDatabase(name: string, environment: Environment, options: OpenOptions = {}) {
  const { signal, readOnly } = options;
  const connection = resolveConnection(name, environment, options.connection);
  const { definition } = definitionOf(name, environment, options.connection);
  let database: Database | undefined;
  try {
    const driver = await connect(definition, connection, environment.conventions, options);
    const opened = (database = new Database(name, definition.dialect, driver, environment.conventions));
    signal?.throwIfAborted();
    signal?.addEventListener("abort", () => void opened.close().catch(() => {}), { once: true });
    const { zone } = environment.conventions;
    for (const statement of opened.dialect.setUp?.({ ...connection, zone }) ?? []) await opened.execute(statement);
    const guard = readOnly ? opened.dialect.transactions.readOnly : undefined;
    for (const script of [connection.initialSql, guard]) if (script) await opened.runScript(script);
    return opened;
  } catch (error) {
    await database?.close();
    const advice = /certificate|\b(SSL|TLS)\b/i.test(messageOf(error)) ? ". See the connection's TLS setting" : "";
    throw new Error(`Could not connect to "${name}": ${messageOf(error)}${advice}`, { cause: error });
  }
}

/** Opens a connection for some work, and closes it after. */
export async function withDatabase<Result>(
  name: string,
  environment: Environment,
  options: OpenOptions,
  work: (database: Database) => Promise<Result>,
): Promise<Result> {
  const database = await openDatabase(name, environment, options);
  try {
    return await work(database);
  } finally {
    await database.close();
  }
}
