// Requests through a project's connection to an API.
import { STATUS_CODES } from "node:http";
import type { z } from "zod";
import { messageOf, SettingError } from "../../../base/errors.ts";
import { keepSecret } from "../../../base/secrets.ts";
import { findConnection, openConnection } from "../../../sdk/connection.ts";
import type { Environment } from "../../../sdk/environment/environment.ts";
import { setting } from "../../../sdk/settings.ts";
import { placeOf, refusalOf } from "../answer.ts";
import type { HttpSession, HttpSettings } from "../http.ts";
import { basic, httpDefaults, httpSettings, openHttp, webAddress } from "../http.ts";
import { apiConnection } from "./connection.ts";
import { rateLimit } from "./rate-limit.ts";
import type { ApiSettings } from "./settings.ts";

export const apiSetting = setting
  .connection("API", { family: "api", placeholder: "None: the address is complete" })
  .optional();

const alone = <Schema extends z.ZodType & { unwrap(): z.ZodType }>(schema: Schema): Schema => {
  const hints = schema.unwrap().meta() ?? {};
  return schema.meta({ ...hints, when: { ...(hints.when as object), connection: [null] } });
};

/** For a step or entry with an `apiSetting`. How to reach the server and sign in is then the connection's to say. */
export const httpSettingsBesideApi = {
  ...httpSettings,
  authentication: alone(httpSettings.authentication),
  user: alone(httpSettings.user),
  password: alone(httpSettings.password),
  proxy: alone(httpSettings.proxy),
  authorityFile: alone(httpSettings.authorityFile),
  checkIdentity: alone(httpSettings.checkIdentity),
};

/** Throws unless the connection is an API. It needs none of the connection's variables. */
export function checkApi(name: string | undefined, environment: Environment): void {
  try {
    const type = name && findConnection(name, environment).type;
    if (type && environment.expand(type) !== "api") throw new Error(`Connection "${name}" is not an API`);
  } catch (error) {
    throw new SettingError("connection", messageOf(error));
  }
}

export const baseAddressOf = (name: string, environment: Environment) =>
  environment.expand(String((findConnection(name, environment) as Partial<ApiSettings>).url ?? ""));

/** A path goes after the base address, whose own query stays. A whole address must be on the same server. */
function under(base: string, address: string): string {
  const { origin } = webAddress(base);
  if (/^[a-z][\w+.-]*:\/\//i.test(address)) {
    if (webAddress(address).origin === origin) return address;
    throw new Error(`${placeOf(new URL(address))} is not on the API's server, ${origin}`);
  }
  const [[root, rootQuery], [path, query]] = [base, address].map((each) => each.split(/\?(.*)/s));
  const queries = [rootQuery, query].filter(Boolean).join("&");
  return (path ? `${root.replace(/\/+$/, "")}/${path.replace(/^\/+/, "")}` : root) + (queries && `?${queries}`);
}

function fixedCredentials({ authentication, user = "", password, keyName, keyIn }: ApiSettings) {
  if (authentication === "none") return {};
  if (authentication === "basic") return { headers: { authorization: basic(user, password ?? "") } };
  if (!password) throw new Error(`It has no ${authentication === "key" ? "key" : "token"}`);
  if (authentication === "bearer") return { headers: { authorization: `Bearer ${password}` } };
  return keyIn === "query" ? { query: { [keyName]: password } } : { headers: { [keyName.toLowerCase()]: password } };
}

async function sessionOf(api: ApiSettings, environment: Environment, signal: AbortSignal): Promise<HttpSession> {
  const { url, authentication, requestsPerSecond, password = "", refreshToken = "" } = api;
  [password, refreshToken].forEach(keepSecret);
  const headers = Object.fromEntries(api.headers.map(({ name, value }) => [name.toLowerCase(), value]));
  const account = `${placeOf(webAddress(url))} ${api.clientId ?? api.user}`;
  const limit = requestsPerSecond ? rateLimit(account, requestsPerSecond, signal) : undefined;
  const token = authentication.startsWith("oauth") ? (await import("./oauth.ts")).accessTokenOf(api) : undefined;
  const fixed = token ? undefined : fixedCredentials(api);
  return {
    headers,
    pause: limit?.pause,
    async admit() {
      // Requests that wait for a token after their turns would all go at once.
      if (limit) await token?.get(environment, signal);
      await limit?.takeTurn();
      const access = await token?.get(environment, signal);
      if (!access) return { ...fixed, secret: password };
      return { headers: { authorization: `Bearer ${access}` }, secret: access, refuse: () => token!.refuse(access) };
    },
  };
}

async function clientOf(api: ApiSettings, own: HttpSettings, environment: Environment, signal: AbortSignal) {
  const { proxy, authorityFile, checkIdentity } = api;
  const settings = { ...own, authentication: "none" as const, proxy, authorityFile, checkIdentity };
  return openHttp(settings, environment, signal, await sessionOf(api, environment, signal));
}

/** A client for a step or entry, through its API if it names one. `address` makes a whole address of the step's. */
export async function openApi(
  given: HttpSettings & { connection?: string },
  environment: Environment,
  signal: AbortSignal,
) {
  const { connection } = given;
  if (!connection) return { ...(await openHttp(given, environment, signal)), address: (address: string) => address };
  const api = await openConnection(apiConnection, connection, environment);
  const client = await clientOf(api, given, environment, signal).catch((error: unknown) => {
    throw new SettingError("connection", `Connection "${connection}": ${messageOf(error)}`);
  });
  return { ...client, address: (address: string) => under(api.url, address) };
}

/** Few APIs serve anything at their base address, so only a refusal of the credentials or a server's error fails. */
export async function testApi(api: ApiSettings, environment: Environment): Promise<string> {
  const client = await clientOf(api, { ...httpDefaults, attempts: 1 }, environment, new AbortController().signal);
  const asking = client.send({ method: "GET", url: api.url }, async (answer) => {
    const { status, url } = answer;
    if (status === 401 || status >= 500) throw await refusalOf(answer);
    const token = api.authentication.startsWith("oauth") ? " with a token" : "";
    return `${url.host}${token}. The base address answers ${status} ${STATUS_CODES[status] ?? ""}`.trim();
  });
  return asking.finally(() => client.close());
}
