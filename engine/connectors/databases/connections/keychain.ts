import { messageOf } from "../../../base/errors.ts";
import { keepSecret } from "../../../base/secrets.ts";
import type { ResolvedConnection } from "./connection-settings.ts";

/** A variable that holds a password, and the folder of the project that it belongs to. */
export interface PasswordVariable {
  project: string;
  variable: string;
}

type Owner = ResolvedConnection | PasswordVariable;

/** A password is kept for a server and user, or in one project's folder: another project cannot send it to a host of its own. */
function accountOf(owner: Owner): string {
  if ("variable" in owner) return `${owner.variable} in ${owner.project}`;
  const { type, user = "", host = "localhost", port, instance } = owner;
  return `${type}://${encodeURIComponent(user)}@${host}:${port ?? ""}/${instance ?? ""}`;
}

async function entryOf(owner: Owner) {
  const { AsyncEntry } = await import("@napi-rs/keyring");
  // Unless the store is named, Linux falls back to one that forgets at the next restart.
  return new AsyncEntry("Samovar", accountOf(owner), { linux: { store: "secret-service" } });
}

/** Undefined if there is none, or no keychain. */
export async function readPassword(owner: Owner): Promise<string | undefined> {
  try {
    const password = await (await entryOf(owner)).getPassword();
    return password ? keepSecret(password) : undefined;
  } catch {
    return undefined;
  }
}

/** An empty password removes the one that is kept. */
export async function savePassword(owner: Owner, password: string): Promise<void> {
  try {
    const entry = await entryOf(owner);
    await (password ? entry.setPassword(keepSecret(password)) : entry.deleteCredential());
  } catch (error) {
    const advice = "Give the password as a variable, as in ${DB_PASSWORD}";
    throw new Error(`The system keychain cannot be used (${messageOf(error)}). ${advice}`, { cause: error });
  }
}
