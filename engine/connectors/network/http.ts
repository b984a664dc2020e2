import { createReadStream, statSync } from "node:fs";
import { STATUS_CODES } from "node:http";
import { setTimeout } from "node:timers/promises";
import type { Dispatcher } from "undici";
import type { z } from "zod";
import { errorCode } from "../../base/errors.ts";
import type { Environment } from "../../sdk/environment/environment.ts";
import { keepSecret } from "../../base/secrets.ts";
import { setting } from "../../sdk/settings.ts";
import { isNetworkError, serverError, silenceSetting } from "./reach.ts";
import { tlsOptions, tlsSettings } from "./tls.ts";

const MOST_REDIRECTS = 10;
const FIRST_WAIT = 250;
const LONGEST_WAIT = 120_000;
const MOST_BODY_BYTES = 2 ** 28;
const QUOTED_CHARACTERS = 300;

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
  user: setting.text("User", { when: { authentication: ["basic"] } }).optional(),
  password: setting.password("Password or token", { when: { authentication: ["basic", "bearer"] } }).optional(),
  attempts: setting
    .count("Most attempts", {
      minimum: 1,
      advanced: true,
      description: "A POST or PATCH is sent again only if the server is known not to have acted on it.",
    })
    .default(3),
  silenceSeconds: silenceSetting,
  proxy: setting.text("Proxy", { advanced: true, placeholder: "None, or http://host:port" }).optional(),
  ...tlsSettings,
};

type HttpSettings = z.output<z.ZodObject<typeof httpSettings>>;

export interface HttpRequest {
  method: keyof typeof httpMethods;
  url: string;
  headers?: Record<string, string>;
  body?: string | Uint8Array | { file: string };
}

type Headers = Dispatcher.ResponseData["headers"];

export interface HttpResponse {
  status: number;
  /** By names in lower case. */
  headers: Headers;
  /** By names as the server spelt them. */
  speltHeaders: Headers;
  chunks: AsyncIterable<Buffer>;
  /** Where it came from, without the query, which may hold a key. */
  place: string;
}

export const isSuccess = ({ status }: HttpResponse) => status >= 200 && status < 300;

/** The whole body, in the character set that the server names, or else in `encoding`. */
export async function bodyText({ chunks, headers }: HttpResponse, encoding = "utf8"): Promise<string> {
  const parts: Buffer[] = [];
  let size = 0;
  for await (const chunk of chunks) {
    if ((size += chunk.length) > MOST_BODY_BYTES) throw new Error(`the answer is over ${MOST_BODY_BYTES / 2 ** 20} MB`);
    parts.push(chunk);
  }
  const { default: iconv } = await import("iconv-lite");
  const named = /charset="?([\w.:-]+)/i.exec(String(headers["content-type"]))?.[1];
  return iconv.decode(Buffer.concat(parts), named && iconv.encodingExists(named) ? named : encoding);
}

/** The status in words, with the start of what the server said. */
export async function describeAnswer(response: HttpResponse): Promise<string> {
  const said = (await bodyText(response)).slice(0, QUOTED_CHARACTERS).replace(/\s+/g, " ").trim();
  return `it answered ${response.status} ${STATUS_CODES[response.status] ?? ""}`.trim() + (said && `: ${said}`);
}

function webAddress(text: string, base?: URL): URL {
  const url = URL.canParse(text, base?.href) ? new URL(text, base) : undefined;
  if (url?.protocol === "http:" || url?.protocol === "https:") return url;
  throw new Error(`"${text.split("?")[0]}" is not an address that starts with http:// or https://`);
}

const placeOf = (url: URL) => url.origin + url.pathname;

const basic = (user: string, password: string) =>
  `Basic ${keepSecret(Buffer.from(`${user}:${password}`).toString("base64"))}`;

function authorizationOf({ authentication, user = "", password = "" }: HttpSettings, url: URL): string | undefined {
  if (authentication !== "none") return authentication === "basic" ? basic(user, password) : `Bearer ${password}`;
  return url.username
    ? basic(decodeURIComponent(url.username), keepSecret(decodeURIComponent(url.password)))
    : undefined;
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

const NEVER_SENT = ["ECONNREFUSED", "EAI_AGAIN", "UND_ERR_CONNECT_TIMEOUT"];

/** A client that keeps its connections open until `close`. It may be asked for many requests at once. */
export async function openHttp(settings: HttpSettings, environment: Environment, signal: AbortSignal) {
  const { Agent, ProxyAgent, request } = await import("undici");
  const timeout = Math.ceil(settings.silenceSeconds * 1000);
  const tls = tlsOptions(settings, environment);
  const options = { headersTimeout: timeout, bodyTimeout: timeout, connect: { ...tls, timeout } };
  const dispatcher = settings.proxy
    ? new ProxyAgent({ ...options, uri: webAddress(settings.proxy).href, requestTls: tls })
    : new Agent(options);

  /** Headers may hold keys, so only the first server gets them. */
  async function follow(first: URL, given: HttpRequest, progress: { answered: boolean }) {
    let { method, body } = given;
    const authorization = authorizationOf(settings, first);
    let headers: Record<string, string> = { "user-agent": "Samovar", ...(authorization && { authorization }) };
    for (const [name, value] of Object.entries(given.headers ?? {})) headers[name.toLowerCase()] = value;
    for (let url = first, count = 0; count <= MOST_REDIRECTS; count++) {
      const file = typeof body === "object" && "file" in body ? body.file : undefined;
      const length = file && { "content-length": String(statSync(file).size) };
      const sent = file ? createReadStream(file) : (body as string | Uint8Array | undefined);
      const asked = { method, headers: { ...headers, ...length }, body: sent, responseHeaders: "raw" as const };
      const got = await request(url, { ...asked, dispatcher, signal });
      const raw = got.headers as unknown as string[];
      const answer = {
        ...got,
        headers: headersOf(raw, (name) => name.toLowerCase()),
        speltHeaders: headersOf(raw, String),
      };
      progress.answered = true;
      const { location } = answer.headers;
      if (![301, 302, 303, 307, 308].includes(answer.statusCode) || typeof location !== "string")
        return { answer, url };
      await answer.body.dump();
      const next = webAddress(location, url);
      if (url.protocol === "https:" && next.protocol === "http:")
        throw new Error("it redirects from HTTPS to plain HTTP");
      if (answer.statusCode === 303 ? method !== "HEAD" : answer.statusCode < 303 && method === "POST")
        [method, body] = ["GET", undefined];
      if (next.origin !== url.origin && body !== undefined)
        throw new Error(`it asks for the data to be sent to another server, ${next.origin}`);
      if (next.origin !== url.origin) headers = { "user-agent": "Samovar" };
      url = next;
    }
    throw new Error(`it redirects more than ${MOST_REDIRECTS} times`);
  }

  return {
    /** Gives the answer, whatever its status, to `read`. If that is cut off midway, `read` may be called again. */
    async send<Result>(given: HttpRequest, read: (response: HttpResponse) => Promise<Result>): Promise<Result> {
      const first = webAddress(given.url);
      const isRepeatable = given.method !== "POST" && given.method !== "PATCH";
      for (let attempt = 1; ; attempt++) {
        const mayRepeat = attempt < settings.attempts;
        const progress = { answered: false };
        let asked: string | string[] | undefined;
        try {
          const { answer, url } = await follow(first, given, progress);
          const { statusCode: status, headers, speltHeaders, body } = answer;
          const isBusy = isRepeatable ? [408, 429, 502, 503, 504].includes(status) : status === 429 && url === first;
          try {
            if (!isBusy || !mayRepeat)
              return await read({ status, headers, speltHeaders, chunks: body, place: placeOf(url) });
          } finally {
            await body.dump().catch(() => {});
          }
          asked = headers["retry-after"];
        } catch (error) {
          signal.throwIfAborted();
          const neverSent = !progress.answered && NEVER_SENT.includes(errorCode(error) ?? "");
          if (!mayRepeat || !(isRepeatable ? isNetworkError(error) : neverSent))
            throw serverError(placeOf(first), error);
        }
        await setTimeout(waitAfter(attempt, asked), undefined, { signal });
      }
    },
    close: () => dispatcher.destroy(),
  };
}
