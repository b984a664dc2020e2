import type { Accounts } from "../../../base/keychain.ts";
import { findDatabase } from "../kinds/index.ts";
import type { ResolvedConnection } from "./connection-settings.ts";

/** Each names the server and user, so that no flow can have a password sent to a host of its own choice. */
export function connectionAccounts(project: string, name: string, connection: ResolvedConnection): Accounts {
  const { type, user = "", host = "localhost", port, instance = "", database = "" } = connection;
  const account = (host: string, port?: number) =>
    `${type}://${encodeURIComponent(user)}@${host}:${port ?? ""}/${instance}`;
  // A named instance is asked for its port, so it has no usual one.
  const usual = instance ? undefined : findDatabase(type)?.usualPort;
  const ports = (port ?? usual) === usual ? [undefined, usual] : [port];
  const hosts = [host.toLowerCase() || "localhost", host];
  const shared = [...new Set(hosts.flatMap((each) => ports.map((number) => account(each, number))))];
  return { own: `${shared[0]} ${JSON.stringify([name.toLowerCase(), database])} in ${project}`, shared };
}
