import { existsSync, readFileSync, realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Connection } from "../../../../shared/connection.ts";
import { messageOf, SettingError } from "../../../base/errors.ts";
import { findConnection } from "../../../sdk/connection.ts";
import type { Environment } from "../../../sdk/environment/environment.ts";
import type { ResolvedConnection } from "./connection-settings.ts";
import { definitionOf, resolveConnection, WAIT_SECONDS } from "./connection-settings.ts";
import type { DatabaseConventions } from "./results.ts";
import { Database } from "./database.ts";
import type { DatabaseDefinition } from "../drivers/definition.ts";
import type { Dialect } from "../drivers/dialect.ts";
import type { DriverContext } from "../drivers/driver.ts";
import type { Accounts } from "../../../base/keychain.ts";
import { readPassword } from "../../../base/keychain.ts";
import { SILENCE_SECONDS } from "../drivers/server-settings.ts";
import { fileWaiter } from "./file-wait.ts";
import type { OpenConnection } from "./open-connections.ts";
import { openConnections } from "./open-connections.ts";
import { ServerGuard } from "./server-guard.ts";
import { connectionAccounts } from "./accounts.ts";

/** Known without connecting, and without the variables that the connection needs. */
export function dialectOf(name: string, environment: Environment, setting = "connection"): Dialect {
  try {
    return definitionOf(name, environment).definition.dialect;
  } catch (error) {
    throw new SettingError(setting, messageOf(error));
  }
}

export interface OpenOptions {
  /** Nothing can be changed through it, and a missing SQLite file is not created. */
  readOnly?: boolean;
  /** With `readOnly`: a missing SQLite file is taken for an empty database. */
  mayBeMissing?: boolean;
  /** Closes the connection when it is aborted. */
  signal?: AbortSignal;
  /** The run answers for its changes, so its outcome is unknown if a commit's is. */
  accounted?: boolean;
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

/** A path with its links resolved, as far as it exists. */
function realPath(path: string): string {
  if (existsSync(path)) return realpathSync.native(path);
  return dirname(path) === path ? path : join(realPath(dirname(path)), basename(path));
}

/** The same for two connections that reach one file. */
export const fileOf = ({ file }: ResolvedConnection) =>
  file === undefined || file === ":memory:" ? file : realPath(file);

/** The settings as a driver takes them. */
async function completed(
  definition: DatabaseDefinition,
  given: ResolvedConnection,
  accounts: Accounts,
  password?: string,
) {
  const { shape } = definition.settings;
  return {
    ...given,
    ...("port" in shape && !given.instance && { port: given.port ?? definition.usualPort }),
    ...("host" in shape && { host: given.host || "localhost" }),
    ...("password" in shape && { password: password ?? given.password ?? (await readPassword(accounts)) }),
    ...("tls" in shape && { encryption: encryptionOf(given) }),
  };
}

/** A connection with its password and defaults, for another program to connect by. */
export function completedConnection(name: string, environment: Environment) {
  const settings = resolveConnection(name, environment);
  const accounts = connectionAccounts(environment.projectFolder, name, settings);
  return completed(definitionOf(name, environment).definition, settings, accounts);
}

const conventionsOf = (
  { booleanMask, timestampsAsDates, number38AsInteger }: Partial<Connection>,
  { jdbc }: Dialect,
  { conventions }: Environment,
): DatabaseConventions => ({ ...conventions, booleanMask, timestampsAsDates, number38AsInteger, jdbc });

/** The conventions that a connection is going to have. */
export function connectionConventions(name: string, environment: Environment): DatabaseConventions {
  const connection = findConnection(name, environment);
  const { booleanMask } = connection;
  const mask = typeof booleanMask === "string" ? environment.fill(booleanMask) : undefined;
  return conventionsOf({ ...connection, booleanMask: mask }, dialectOf(name, environment), environment);
}

async function connect(
  name: string,
  settings: ResolvedConnection,
  environment: Environment,
  options: OpenOptions,
): Promise<Database> {
  const { readOnly = false, mayBeMissing = false } = options;
  const { run: scope } = environment;
  const { definition } = definitionOf(name, environment, options.connection);
  const conventions = conventionsOf(settings, definition.dialect, environment);
  const { waitSeconds = WAIT_SECONDS, silenceSeconds = SILENCE_SECONDS } = settings;
  // Stop must not keep a log table from being told how the run ended.
  const signal = options.signal ?? (readOnly ? scope?.signal : undefined);
  const closed = new AbortController();
  let own: OpenConnection | undefined;
  const waitingEnds = AbortSignal.any([closed.signal, signal ?? closed.signal]);
  const whileLocked = fileWaiter(name, waitSeconds, waitingEnds, () => own);
  const accounts = connectionAccounts(environment.projectFolder, name, settings);
  const given = await completed(definition, settings, accounts, options.password);
  const openDriver = async () =>
    definition.driver({ ...given, readOnly, mayBeMissing, zone: conventions.zone, whileLocked });

  const driver = await openDriver();
  const database = new Database(name, definition.dialect, driver, conventions, {
    file: fileOf(settings),
    signal,
    onClose() {
      closed.abort();
      signal?.removeEventListener("abort", close);
      if (own) openConnections.delete(own);
    },
  });
  const close = () => void database.close().catch(() => {});
  signal?.addEventListener("abort", close);
  if (signal?.aborted) close();
  else if (scope) {
    own = { database, scope };
    openConnections.add(own);
  }
  if (!definition.dialect.locksWholeFile) {
    const second = async () => new Database(name, definition.dialect, await openDriver(), conventions);
    database.guard = new ServerGuard({ database, driver, silenceSeconds, own, connect: second });
  }
  return database;
}

/** Opens a connection of the flow or project. Opening it and asking for its `version` is a test of it. */
export async function openDatabase(name: string, environment: Environment, options: OpenOptions = {}) {
  const settings = resolveConnection(name, environment, options.connection);
  let database: Database | undefined;
  try {
    database = await connect(name, settings, environment, options);
    options.signal?.throwIfAborted();
    await database.guard?.identify();
    const { setUp } = database.dialect;
    const { conventions } = environment;
    for (const statement of setUp?.({ ...settings, zone: conventions.zone }, conventions) ?? []) {
      await database.execute(statement);
    }
    if (settings.initialSql) await database.runScript(settings.initialSql);
    database.checkTargets = database.dialect.targetCheck?.(settings, database.texts.bind(database));
    if (options.readOnly) await database.beginReadOnly();
    if (options.accounted) {
      database.scope = environment.run;
      database.commits = environment.commits;
    }
    return database;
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
