import type { PasswordStore } from "../../shared/api/passwords.ts";
import { heldPasswords, setHeldPasswords } from "./held-passwords.ts";
import { keepSecret } from "./secrets.ts";

/** A variable that holds a password, and the folder of the project that it belongs to. */
export interface PasswordVariable {
  project: string;
  variable: string;
}

/** The names under which a password is kept. */
export interface Accounts {
  own: string;
  /** Those of its server and user, which serve a connection that has no password of its own. */
  shared: string[];
}

export const variableAccounts = ({ project, variable }: PasswordVariable): Accounts => ({
  own: `${variable} in ${project}`,
  shared: [],
});

async function entryOf(account: string) {
  const { AsyncEntry } = await import("@napi-rs/keyring");
  // Unless the store is named, Linux falls back to one that forgets at the next restart.
  return new AsyncEntry("Samovar", account, { linux: { store: "secret-service" } });
}

/** Both fail where there is none. An empty password removes the one that is kept. */
export const systemKeychain = {
  read: async (account: string) => (await entryOf(account)).getPassword(),
  async write(account: string, password: string): Promise<void> {
    const entry = await entryOf(account);
    await (password ? entry.setPassword(keepSecret(password)) : entry.deleteCredential());
  },
};

export const hasKeychain = () =>
  systemKeychain.read("none").then(
    () => true,
    () => false,
  );

/** The first that any of the accounts has. */
async function firstOf(accounts: string[]): Promise<{ password: string; store: PasswordStore } | undefined> {
  for (const account of accounts) {
    const held = heldPasswords().get(account);
    const password = held ?? (await systemKeychain.read(account).catch(() => undefined));
    if (password) return { password: keepSecret(password), store: held ? "session" : "keychain" };
  }
  return undefined;
}

export const findPassword = ({ own, shared }: Accounts) => firstOf([own, ...shared]);

export const readPassword = async (accounts: Accounts) => (await findPassword(accounts))?.password;

/** Fails where there is no keychain. */
export const savePassword = (owner: PasswordVariable, password: string) =>
  systemKeychain.write(variableAccounts(owner).own, password);

async function keepOrHold(account: string, password: string): Promise<PasswordStore> {
  const store = await systemKeychain.write(account, password).then(
    () => "keychain" as const,
    () => "session" as const,
  );
  const held = new Map(heldPasswords());
  if (store === "session" && password) held.set(account, keepSecret(password));
  else held.delete(account);
  setHeldPasswords(held);
  return store;
}

/**
 * Puts a password in the keychain or, if that cannot be used, holds it in this process's memory. The server's shared
 * password changes with it only if it came from this connection, so that one connection never overwrites another's.
 */
export async function keepPassword({ own, shared }: Accounts, password: string): Promise<PasswordStore> {
  const earlier = await firstOf([own]);
  const ofServer = await firstOf(shared);
  if (shared.length > 0 && (!ofServer || ofServer.password === earlier?.password)) {
    await keepOrHold(shared[0], password);
  }
  return keepOrHold(own, password);
}
