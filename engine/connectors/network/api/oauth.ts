import * as oauth from "oauth4webapi";
import { messageOf } from "../../../base/errors.ts";
import { keepRecentSecret } from "../../../base/secrets.ts";
import type { Environment } from "../../../sdk/environment/environment.ts";
import { bodyText, NoToken, placeOf, refusalOf } from "../answer.ts";
import { httpDefaults, openHttp, webAddress } from "../http.ts";
import type { ApiSettings } from "./settings.ts";
import type { Tokens } from "./token-file.ts";
import { tokenFile } from "./token-file.ts";

/** A token is renewed this long before its end, or after nine tenths of its life if that is later. */
const MARGIN_SECONDS = 60;
const LOOPBACK = /^(localhost|127\.\d+\.\d+\.\d+|\[::1\])$/;
const NEVER = new AbortController().signal;

/** Only the members that are used. The library would check an ID token against an issuer, which is not known here. */
function tokenAnswer(text: string): Response {
  let answer;
  try {
    answer = JSON.parse(text);
  } catch {
    // The parser's message would quote the answer, which may hold a token.
    throw new Error("its answer is not JSON");
  }
  const { access_token, token_type = "Bearer", expires_in, refresh_token, error } = answer ?? {};
  if (!access_token && typeof error === "string") throw new Error(`it answered ${error}`);
  return Response.json({
    access_token,
    token_type,
    expires_in: expires_in ?? undefined,
    refresh_token: refresh_token || undefined,
  });
}

const formEncoded = (text: string) => String(new URLSearchParams({ "": text })).slice(1);

/** The library's own also encodes `-`, `_` and `.`, which servers that do not decode the header then refuse. */
function secretInHeader(secret: string): oauth.ClientAuth {
  return (_server, { client_id }, _body, headers) =>
    headers.set("authorization", `Basic ${btoa(`${formEncoded(client_id)}:${formEncoded(secret)}`)}`);
}

async function askForTokens(api: ApiSettings, environment: Environment, signal: AbortSignal, refresh?: string) {
  const { tokenUrl = "", clientId = "", password, scope, proxy, authorityFile, checkIdentity } = api;
  const url = webAddress(tokenUrl);
  const server = { issuer: url.origin, token_endpoint: url.href };
  const client = { client_id: clientId };
  const withSecret = api.secretIn === "body" ? oauth.ClientSecretPost : secretInHeader;
  const authentication = password ? withSecret(password) : oauth.None();
  const parameters = [
    ...api.tokenParameters.map(({ name, value }) => [name, value]),
    ...(scope ? [["scope", scope]] : []),
  ];
  // Once a refresh token is sent its successor must be read, even if the run is being stopped.
  const http = await openHttp(
    { ...httpDefaults, proxy, authorityFile, checkIdentity },
    environment,
    refresh ? NEVER : signal,
  );
  const options: oauth.TokenEndpointRequestOptions = {
    additionalParameters: parameters,
    [oauth.allowInsecureRequests]: true,
    [oauth.customFetch]: (_, { headers, body }) =>
      http.send({ method: "POST", url: url.href, headers, body: String(body), onlyReads: !refresh }, async (answer) => {
        if (answer.status !== 200) throw await refusalOf(answer);
        return tokenAnswer(await bodyText(answer));
      }),
  };
  const askedAt = Date.now();
  try {
    const response = refresh
      ? await oauth.refreshTokenGrantRequest(server, client, authentication, refresh, options)
      : await oauth.clientCredentialsGrantRequest(server, client, authentication, parameters, options);
    const answer = await oauth.processGenericTokenEndpointResponse(server, client, response);
    const life = answer.expires_in;
    const renewAt = life ? askedAt + Math.max(life - MARGIN_SECONDS, life * 0.9) * 1000 : undefined;
    return { access: answer.access_token, renewAt, refresh: answer.refresh_token ?? refresh };
  } catch (error) {
    signal.throwIfAborted();
    const reason = messageOf(error).replace(`${placeOf(url)}: `, "");
    const mayWantBody = password && api.secretIn === "header" && /\b(401|invalid_client)\b/.test(reason);
    const advice = mayWantBody
      ? '. If the client id and secret are right, set "Send the client secret in" (secretIn) to the body'
      : "";
    // It has no cause, as the library's errors carry the answer.
    // oxlint-disable-next-line preserve-caught-error
    throw new NoToken(`No token came from ${placeOf(url)}: ${reason}${advice}`);
  } finally {
    await http.close();
  }
}

function checkOAuth({ authentication, tokenUrl, clientId, password, refreshToken, checkIdentity }: ApiSettings): void {
  if (!tokenUrl || !clientId) throw new Error("OAuth2 needs a token address and a client id");
  if (authentication === "oauth-refresh" && !refreshToken) throw new Error("It has no refresh token");
  if (authentication === "oauth-client" && !password) throw new Error("It has no client secret");
  const { protocol, hostname } = webAddress(tokenUrl);
  if (protocol === "http:" && !LOOPBACK.test(hostname) && checkIdentity)
    throw new Error(`The token address must start with https://, unless "Check the server's identity" is off`);
}

/** The access token of one account, for all steps on this thread. */
class AccessToken {
  #tokens: Tokens | undefined;
  #refused: string | undefined;
  /** Requests for a token go one after another, so that those who wait take the first one's. */
  #turn: Promise<unknown> = Promise.resolve();
  readonly #api: ApiSettings;
  readonly #file: ReturnType<typeof tokenFile> | undefined;

  constructor(api: ApiSettings) {
    const { authentication, tokenUrl, clientId, refreshToken } = api;
    this.#api = api;
    if (authentication === "oauth-refresh") this.#file = tokenFile(`${tokenUrl} ${clientId}`, refreshToken!);
  }

  get(environment: Environment, signal: AbortSignal): Promise<string> {
    const token = this.#turn.then(async () => {
      if (!this.#serves(this.#tokens)) this.#tokens = await this.#renew(environment, signal);
      keepRecentSecret(this.#tokens!.access);
      return this.#tokens!.access;
    });
    this.#turn = token.catch(() => {});
    return token;
  }

  refuse(token: string): void {
    if (this.#tokens?.access === token) this.#refused = token;
  }

  #serves(tokens?: Tokens): boolean {
    return tokens !== undefined && tokens.access !== this.#refused && Date.now() < (tokens.renewAt ?? Infinity);
  }

  async #renew(environment: Environment, signal: AbortSignal): Promise<Tokens> {
    const api = this.#api;
    const renewKept = async (kept?: Tokens) => {
      if (this.#serves(kept)) return kept!;
      const refresh = kept?.refresh ?? api.refreshToken!;
      keepRecentSecret(refresh);
      return askForTokens(api, environment, signal, refresh);
    };
    const tokens = await (this.#file ? this.#file(signal, renewKept) : askForTokens(api, environment, signal));
    this.#refused = undefined;
    return tokens;
  }
}

const tokens = new Map<string, AccessToken>();

export function accessTokenOf(api: ApiSettings): AccessToken {
  checkOAuth(api);
  const key = JSON.stringify(api);
  if (!tokens.has(key)) tokens.set(key, new AccessToken(api));
  return tokens.get(key)!;
}
