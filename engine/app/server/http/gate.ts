import type { FastifyRequest } from "fastify";
import type { Caller } from "../../../../shared/server-api.ts";
import { millisecondsIn } from "../../../base/system/wait.ts";
import type { Access } from "../access.ts";
import { Refusal } from "../refusal.ts";

const WINDOW = 5 * millisecondsIn.minutes;
const MOST_FAILURES = { address: 30, user: 10 };
const MOST_REMEMBERED = 50_000;
/** A token of this length is not found by guessing, so it gets in while others at its address are kept out. */
const UNGUESSABLE = 16;

/** Browsers send a host's cookies to all its ports, so each server's has a name of its own. */
export const sessionCookie = ({ port }: FastifyRequest) => `samovar_session${port ? `_${port}` : ""}`;

/** A browser sends cookies and a remembered Basic password with a request that another site has caused. */
export function isCrossSite({ headers, host }: FastifyRequest): boolean {
  const site = headers["sec-fetch-site"];
  if (site !== undefined) return site !== "same-origin" && site !== "none";
  const from = headers.origin ?? headers.referer;
  return from !== undefined && !(URL.canParse(from) && new URL(from).host === host);
}

/** Finds out who is calling, and limits the attempts of those who guess. */
export class Gate {
  readonly #access: Access;
  readonly #onLockOut: (request: FastifyRequest, subject: string) => Promise<void>;
  readonly #failures = new Map<string, { count: number; until: number }>();
  #checking: Promise<unknown> = Promise.resolve();

  constructor(access: Access, onLockOut: (request: FastifyRequest, subject: string) => Promise<void>) {
    this.#access = access;
    this.#onLockOut = onLockOut;
  }

  async identify(request: FastifyRequest, takesCookie: boolean): Promise<Caller | undefined> {
    const [, scheme = "", given = ""] = /^(\w+) +(.+)$/.exec(request.headers.authorization ?? "") ?? [];
    if (/^bearer$/i.test(scheme)) return this.signIn(request, undefined, given);
    if (/^basic$/i.test(scheme)) {
      const [name, ...password] = Buffer.from(given, "base64").toString().split(":");
      return this.signIn(request, name, password.join(":"));
    }
    const session = request.cookies[sessionCookie(request)];
    return session && takesCookie ? this.#access.bySession(session) : undefined;
  }

  /** `secret` is a user's password, or a token. The administrator's token goes only with the name `admin`. */
  async signIn(request: FastifyRequest, name: string | undefined, secret: string): Promise<Caller | undefined> {
    const isMisnamed = this.#access.isAdminToken(secret) && (name ?? "admin") !== "admin";
    const holder = isMisnamed ? undefined : await this.#access.byToken(secret);
    if (holder && secret.length >= UNGUESSABLE) return holder;
    const limits = new Map([[`address ${request.ip}`, MOST_FAILURES.address]]);
    if (name !== undefined) limits.set(`user ${name.slice(0, 100)}`, MOST_FAILURES.user);
    this.#refuseIfLocked(limits);
    if (holder) return holder;
    // One at a time, so that guesses which are sent together are counted too.
    const checked = this.#checking.then(async () => {
      this.#refuseIfLocked(limits);
      const user = name === undefined ? undefined : await this.#access.byPassword(name, secret);
      if (!user) await this.#countFailure(request, limits);
      return user;
    });
    this.#checking = checked.catch(() => {});
    return checked;
  }

  #refuseIfLocked(limits: Map<string, number>): void {
    for (const [key, most] of limits) {
      const { count = 0, until = 0 } = this.#failures.get(key) ?? {};
      if (count >= most && until > Date.now())
        throw new Refusal(429, "There were too many failed attempts to sign in. Try again in five minutes");
    }
  }

  async #countFailure(request: FastifyRequest, limits: Map<string, number>): Promise<void> {
    const now = Date.now();
    for (const [key, { until }] of this.#failures) {
      if (until > now && this.#failures.size < MOST_REMEMBERED) break;
      this.#failures.delete(key);
    }
    for (const [key, most] of limits) {
      const failures = this.#failures.get(key) ?? { count: 0, until: now + WINDOW };
      this.#failures.set(key, failures);
      if (++failures.count === most) await this.#onLockOut(request, key);
    }
  }
}
