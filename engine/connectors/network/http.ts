import { Readable } from "node:stream";
import { setTimeout } from "node:timers/promises";
import type { z } from "zod";
import { isCredentialParameter, looksLikeKey } from "../../base/credentials.ts";
import type { Environment } from "../../sdk/environment/environment.ts";
import { errorCode } from "../../base/errors.ts";
import { keepRecentSecret } from "../../base/secrets.ts";
import { setting } from "../../sdk/settings.ts";
import { encodingSetting } from "../files/encoding.ts";
import type { Headers, HttpResponse } from "./answer.ts";
import { NoToken, placeOf } from "./answer.ts";
import { isNetworkError, serverError, silenceSetting } from "./server-errors.ts";
import { routeSettings } from "./route-settings.ts";
import { tlsOptions } from "./tls.ts";
import { readChunks } from "../file-systems/file-systems.ts";
import { describeFile } from "../files/list-files.ts";

const MOST_REDIRECTS = 10;
/** Another copy may have replaced a token just as it was sent, which some servers take for the end of the old one. */
const MOST_RENEWALS = 2;
const FIRST_WAIT = 250;
const LONGEST_WAIT = 120_000;
const NEVER_SENT = ["ECONNREFUSED", "EAI_AGAIN", "UND_ERR_CONNECT_TIMEOUT"];
const BUSY = [408, 429, 502, 503, 504];
/** A gateway gave up, and the server behind it may have acted. */
const GATEWAY_FAILED = [502, 504];

export const httpMethods = {
  GET: "GET",
  POST: "POST",
  PUT: "PUT",
  PATCH: "PATCH",
  DELETE: "DELETE",
  HEAD: "HEAD",
  OPTIONS: "OPTIONS",
};

/** How to reach and sign in to a server. Spread it into the settings of a step or entry. */
export const httpSettings = {
  authentication: setting
    .choice("Authentication", { none: "None", basic: "User and password", bearer: "Bearer token" })
    .default("none"),
  user: setting
    .text("User", { when: { authentication: ["basic"] }, description: "The name that is sent with the password." })
    .optional(),
  password: setting.password("Password or token", { when: { authentication: ["basic", "bearer"] } }).optional(),
  attempts: setting
    .count("Most attempts", {
      minimum: 1,
      advanced: true,
      description: "A POST or PATCH is sent again only if the server is known not to have acted on it.",
    })
    .default(3),
  postRedirect: setting
    .choice(
      "If a POST is redirected",
      { stop: "Do not follow", resend: "Send the data there", fetch: "Only fetch the answer there" },
      { advanced: true, description: "Status 301 or 302 does not say whether the server took the data." },
    )
    .default("stop"),
  answerEncoding: encodingSetting.meta({
    title: "Encoding of the answer",
    advanced: true,
    placeholder: "As the server says",
  }),
  silenceSeconds: silenceSetting,
  ...routeSettings,
};

export type HttpSettings = z.output<z.ZodObject<typeof httpSettings>>;

export const httpDefaults: HttpSettings = setting.object(httpSettings).parse({});

/** What one request to an API signs in with. */
interface Admission {
  headers?: Record<string, string>;
  query?: Record<string, string>;
  secret?: string;
  /** Tells that the server has refused the token, so that the next request gets another. */
  refuse?(): void;
}

/** What an API's connection adds to each request to its server. */
export interface HttpSession {
  /** A request's own headers replace these. */
  headers: Record<string, string>;
  /** Waits until a request may go. */
  admit(): Promise<Admission>;
  pause?(milliseconds: number): Promise<unknown>;
}

export interface HttpRequest {
  method: keyof typeof httpMethods;
  url: string;
  headers?: Record<string, string>;
  body?: string | Uint8Array | { file: string };
  /** The address that the user gave, if `url` came from a server. Only its server gets the password and headers. */
  chosenUrl?: string;
  /** It changes nothing, whatever its method, so it may be sent again. */
  onlyReads?: boolean;
}

type Hop = Pick<HttpRequest, "method" | "body"> & { url: URL };

export function webAddress(text: string, base?: URL): URL {
  const url = URL.canParse(text, base?.href) ? new URL(text, base) : undefined;
  if (url?.protocol === "http:" || url?.protocol === "https:") return url;
  throw new Error(`"${text.split("?")[0]}" is not an address that starts with http:// or https://`);
}

export function basic(user: string, password: string): string {
  keepRecentSecret(password);
  return `Basic ${Buffer.from(`${user}:${password}`).toString("base64")}`;
}

function authorizationOf({ authentication, user = "", password = "" }: HttpSettings, url: URL): string | undefined {
  if (authentication !== "none") return authentication === "basic" ? basic(user, password) : `Bearer ${password}`;
  return url.username ? basic(decodeURIComponent(url.username), decodeURIComponent(url.password)) : undefined;
}

/** The headers for the user's own server. A credential may have come from a field, so this is where it is first known. */
function ownHeaders(settings: HttpSettings, chosen: URL, given: HttpRequest): Record<string, string> {
  const authorization = authorizationOf(settings, chosen);
  const headers: Record<string, string> = authorization ? { authorization } : {};
  for (const [name, value] of Object.entries(given.headers ?? {})) headers[name.toLowerCase()] = value;
  const isForm = headers["content-type"]?.includes("urlencoded") && given.body instanceof Buffer;
  const form = isForm ? new URLSearchParams((given.body as Buffer).toString()) : [];
  for (const [name, value] of [...Object.entries(headers), ...chosen.searchParams, ...form])
    // From a field, `key` is as likely to be a row's key, which its error should show.
    if (name === "key" ? looksLikeKey(value) : isCredentialParameter(name)) keepRecentSecret(value);
  return headers;
}

/** Milliseconds until the next attempt: what the server asks for, or twice as long each time. */
function waitAfter(attempt: number, asked?: string | string[]): number {
  const given = /^\d+$/.test(String(asked)) ? Number(asked) * 1000 : Date.parse(String(asked)) - Date.now();
  return Math.min(LONGEST_WAIT, Number.isNaN(given) ? FIRST_WAIT * 2 ** (attempt - 1) : Math.max(0, given));
}

/** From names and values in turn. A name that comes again has a list. */
function headersOf(raw: string[], spell: (name: string) => string): Headers {
  const headers = new Map<string, string | string[]>();
  for (let at = 0; at < raw.length; at += 2) {
    const earlier = headers.get(spell(raw[at]));
    headers.set(spell(raw[at]), earlier === undefined ? raw[at + 1] : [earlier, raw[at + 1]].flat());
  }
  return Object.fromEntries(headers);
}

/** The request that a redirect asks for, if it is one to follow. */
function redirected(hop: Hop, status: number, { location }: Headers, { postRedirect }: HttpSettings): Hop | undefined {
  if (![301, 302, 303, 307, 308].includes(status) || typeof location !== "string") return undefined;
  const isUnclear = status < 303 && hop.method === "POST";
  if (isUnclear && postRedirect === "stop") return undefined;
  const url = webAddress(location, hop.url);
  if (hop.url.protocol === "https:" && url.protocol === "http:")
    throw new Error("it redirects from HTTPS to plain HTTP");
  const onlyFetches = status === 303 ? hop.method !== "HEAD" : isUnclear && postRedirect === "fetch";
  return onlyFetches ? { method: "GET", url } : { ...hop, url };
}

function withQuery(url: URL, query: Record<string, string> = {}): URL {
  const lacking = Object.entries(query).filter(([name]) => !url.searchParams.has(name));
  if (lacking.length === 0) return url;
  return Object.assign(new URL(url), {
    search: `${url.search && `${url.search}&`}${new URLSearchParams(lacking).toString()}`,
  });
}

/** A client that keeps its connections open until `close`. It may be asked for many requests at once. */
export async function openHttp(
  settings: HttpSettings,
  environment: Environment,
  signal: AbortSignal,
  session?: HttpSession,
) {
  const { Agent, ProxyAgent, request } = await import("undici");
  const timeout = Math.ceil(settings.silenceSeconds * 1000);
  const connect = { ...tlsOptions(settings, environment), timeout };
  const proxy = settings.proxy ? webAddress(settings.proxy) : undefined;
  // Many proxies allow a tunnel only to port 443, so plain HTTP is handed to the proxy as it is.
  const dispatcher = proxy
    ? new ProxyAgent({ uri: proxy.href, proxyTunnel: false, requestTls: connect, proxyTls: connect })
    : new Agent({ connect });

  async function exchange({ method, url, body }: Hop, own: Record<string, string>, admission: Admission = {}) {
    const headers: Record<string, string> = { "user-agent": "Samovar", ...own, ...admission.headers };
    const file = typeof body === "object" && "file" in body ? await describeFile(body.file) : undefined;
    if (file?.regular) headers["content-length"] = String(file.size);
    const answer = await request(withQuery(url, admission.query), {
      method,
      headers,
      body: file ? Readable.from(readChunks(file), { objectMode: false }) : (body as string | Uint8Array | undefined),
      responseHeaders: "raw",
      headersTimeout: timeout,
      bodyTimeout: timeout,
      dispatcher,
      signal,
    });
    const raw = answer.headers as unknown as string[];
    return {
      status: answer.statusCode,
      headers: headersOf(raw, (name) => name.toLowerCase()),
      speltHeaders: headersOf(raw, String),
      chunks: answer.body,
      secret: admission.secret ?? (settings.authentication === "none" ? undefined : settings.password),
      admission,
      url,
    };
  }

  /** Headers may hold keys, so only the user's own server gets them, and no other gets the body. */
  async function follow(first: Hop, chosen: URL, headers: Record<string, string>, onAnswer: () => void) {
    for (let hop = first, count = 0; count <= MOST_REDIRECTS; count++) {
      const isOwn = hop.url.origin === chosen.origin;
      if (!isOwn && hop.body !== undefined)
        throw new Error(`it asks for the data to be sent to another server, ${hop.url.origin}`);
      const answer = await (isOwn ? exchange(hop, headers, await session?.admit()) : exchange(hop, {}));
      onAnswer();
      const next = redirected(hop, answer.status, answer.headers, settings);
      if (!next) return answer;
      await answer.chunks.dump();
      hop = next;
    }
    throw new Error(`it redirects more than ${MOST_REDIRECTS} times`);
  }

  return {
    /** Gives the answer, whatever its status, to `read`. If that is cut off midway, `read` may be called again. */
    async send<Result>(given: HttpRequest, read: (response: HttpResponse) => Promise<Result>): Promise<Result> {
      const url = webAddress(given.url);
      const chosen = given.chosenUrl ? webAddress(given.chosenUrl) : url;
      const headers = ownHeaders(settings, chosen, { ...given, headers: { ...session?.headers, ...given.headers } });
      const isRepeatable = given.onlyReads || (given.method !== "POST" && given.method !== "PATCH");
      let renewals = 0;
      let resent = false;
      for (let attempt = 1; ; attempt++) {
        const mayRepeat = attempt < settings.attempts;
        let answered = false;
        let asked: string | string[] | undefined;
        try {
          const { admission, ...answer } = await follow({ ...given, url }, chosen, headers, () => (answered = true));
          // After a redirect, the first address may have acted on the request.
          const mayRenew = admission.refuse && (isRepeatable || answer.url === url) && renewals < MOST_RENEWALS;
          if (answer.status === 401 && mayRenew) {
            await answer.chunks.dump().catch(() => {});
            admission.refuse!();
            renewals++;
            attempt--;
            continue;
          }
          const isBusy = isRepeatable ? BUSY.includes(answer.status) : answer.status === 429 && answer.url === url;
          try {
            if (!isBusy || !mayRepeat) return await read({ ...answer, resent });
          } finally {
            await answer.chunks.dump().catch(() => {});
          }
          asked = answer.headers["retry-after"];
          if (answer.status === 429) await session?.pause?.(waitAfter(attempt, asked));
          resent ||= GATEWAY_FAILED.includes(answer.status);
        } catch (error) {
          signal.throwIfAborted();
          if (error instanceof NoToken) throw error;
          const neverSent = !answered && NEVER_SENT.includes(errorCode(error) ?? "");
          if (!mayRepeat || !(isRepeatable ? isNetworkError(error) : neverSent))
            throw serverError(placeOf(url) + (proxy ? ` through the proxy ${proxy.host}` : ""), error);
          resent ||= !neverSent;
        }
        await setTimeout(waitAfter(attempt, asked), undefined, { signal });
      }
    },
    close: () => dispatcher.destroy(),
  };
}
