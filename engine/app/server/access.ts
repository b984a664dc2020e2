import { createHash, randomBytes, scrypt, timingSafeEqual } from "node:crypto";
import type { Caller, Role } from "../../../shared/server-api.ts";
import { millisecondsIn } from "../../base/system/wait.ts";
import type { ServerStore } from "../../storage/server/store.ts";
import { Refusal } from "./refusal.ts";

export const SESSION_MILLISECONDS = 7 * millisecondsIn.days;
const SHORTEST_PASSWORD = 10;
/** One of the settings that OWASP lists. Stored hashes name theirs, so it can be raised. */
const COST = { N: 2 ** 15, r: 8, p: 3 };

const digestOf = (secret: string) => createHash("sha256").update(secret).digest();
const hashOf = (secret: string) => digestOf(secret).toString("hex");
export const randomSecret = () => randomBytes(24).toString("base64url");

const stretch = (password: string, salt: string, cost: typeof COST) =>
  new Promise<Buffer>((resolve, reject) =>
    scrypt(password.normalize(), salt, 32, { ...cost, maxmem: 2 ** 28 }, (error, key) =>
      error ? reject(error) : resolve(key),
    ),
  );

async function hashPassword(password: string): Promise<string> {
  if (password.length < SHORTEST_PASSWORD)
    throw new Refusal(400, `A password needs at least ${SHORTEST_PASSWORD} characters`);
  const salt = randomSecret();
  return ["scrypt", COST.N, COST.r, COST.p, salt, (await stretch(password, salt, COST)).toString("hex")].join(":");
}

/** It takes as long for a user who does not exist. */
async function isPassword(password: string, stored = `scrypt:${COST.N}:${COST.r}:${COST.p}::`): Promise<boolean> {
  const [, N, r, p, salt, hash] = stored.split(":");
  const key = await stretch(password, salt, { N: Number(N), r: Number(r), p: Number(p) });
  return hash !== "" && timingSafeEqual(key, Buffer.from(hash, "hex"));
}

function checkName(name: string): void {
  if (!/^[\p{L}\p{N}][\p{L}\p{N}_.@-]{0,99}$/u.test(name))
    throw new Refusal(400, "A name has up to 100 letters, digits and the signs _ . @ -");
}

/** Users, their sessions and API tokens. The store has only hashes of their secrets. */
export class Access {
  readonly #store: ServerStore;
  readonly #adminToken: string | undefined;
  /** Basic sends the password with every request, and stretching it each time would allow only a few in a second. */
  readonly #proven = new Map<string, string>();

  constructor(store: ServerStore, adminToken?: string) {
    this.#store = store;
    this.#adminToken = adminToken;
  }

  /** Whether anyone at all could sign in. */
  async hasCallers(): Promise<boolean> {
    return !!this.#adminToken || (await this.#store.users.count()) + (await this.#store.tokens.count()) > 0;
  }

  async users(): Promise<Caller[]> {
    return (await this.#store.users.select("ORDER BY name")).map(({ name, role }) => ({ name, role }));
  }

  /** Adds a user, or changes one. A new password ends that user's sessions. */
  async putUser(name: string, { role, password }: { role?: Role; password?: string }): Promise<void> {
    const { sql, users, sessions } = this.#store;
    checkName(name);
    const newHash = password === undefined ? undefined : await hashPassword(password);
    await sql.transaction(async () => {
      const known = await users.first("WHERE name = ?", name);
      const passwordHash = newHash ?? known?.passwordHash;
      if (passwordHash === undefined) throw new Refusal(400, "A new user needs a password");
      await users.put({ name, role: role ?? known?.role ?? "viewer", passwordHash }, "name");
      if (newHash) await sessions.delete('WHERE "user" = ?', name);
    });
  }

  async removeUser(name: string): Promise<void> {
    if (!(await this.#store.users.delete("WHERE name = ?", name))) throw new Refusal(404, `There is no user "${name}"`);
    await this.#store.sessions.delete('WHERE "user" = ?', name);
  }

  /** The token itself is given only this once. */
  async addToken(name: string, role: Role): Promise<string> {
    checkName(name);
    const token = `smv_${randomSecret()}`;
    if (await this.#store.tokens.insert({ name, role, hash: hashOf(token), createdAt: Date.now() })) return token;
    throw new Refusal(409, `There is already a token "${name}"`);
  }

  async revokeToken(name: string): Promise<void> {
    if (!(await this.#store.tokens.delete("WHERE name = ?", name)))
      throw new Refusal(404, `There is no token "${name}"`);
  }

  isAdminToken(secret: string): boolean {
    return !!this.#adminToken && timingSafeEqual(digestOf(secret), digestOf(this.#adminToken));
  }

  async byToken(secret: string): Promise<Caller | undefined> {
    if (this.isAdminToken(secret)) return { name: "admin", role: "admin" };
    const token = await this.#store.tokens.first("WHERE hash = ?", hashOf(secret));
    return token && { name: `token:${token.name}`, role: token.role };
  }

  async byPassword(name: string, password: string): Promise<Caller | undefined> {
    const user = await this.#store.users.first("WHERE name = ?", name);
    const proof = hashOf(`${user?.passwordHash} ${password}`);
    if (this.#proven.get(name) !== proof && !(await isPassword(password, user?.passwordHash))) return undefined;
    this.#proven.set(name, proof);
    return { name, role: user!.role };
  }

  /** One that was opened with the administrator's token lasts only while the server has that token. */
  async openSession({ name }: Caller, withAdminToken: boolean): Promise<string> {
    const secret = randomSecret();
    const hash = hashOf(withAdminToken ? secret + this.#adminToken : secret);
    await this.#store.sessions.insert({
      hash,
      user: withAdminToken ? "" : name,
      expiresAt: Date.now() + SESSION_MILLISECONDS,
    });
    return secret;
  }

  async bySession(secret: string): Promise<Caller | undefined> {
    const { sessions, users } = this.#store;
    const session = await sessions.first(
      "WHERE hash IN (?, ?) AND expires_at > ?",
      ...this.#hashesOf(secret),
      Date.now(),
    );
    if (session?.user === "") return { name: "admin", role: "admin" };
    const user = session && (await users.first("WHERE name = ?", session.user));
    return user && { name: user.name, role: user.role };
  }

  async closeSession(secret: string): Promise<void> {
    await this.#store.sessions.delete("WHERE hash IN (?, ?)", ...this.#hashesOf(secret));
  }

  #hashesOf(secret: string): string[] {
    return [hashOf(secret), hashOf(secret + (this.#adminToken ?? ""))];
  }
}
