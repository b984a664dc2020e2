import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, expect, test } from "vitest";
import { emptyFlow } from "../../../../shared/flow.ts";
import { runFlow } from "../../../app/runs/run-flow.ts";
import { createEnvironment } from "../../../sdk/environment/environment.ts";
import { jobAround, runTestJob } from "../../../testing/jobs.ts";
import { startHttp } from "../../../testing/network-servers.mjs";
import { runStep } from "../../../testing/run.ts";
import { ownHome, placed } from "../../../testing/runs.ts";
import { testConnection } from "../../connections/connection-types.ts";

const SECRET = "client-secret-0123456789";
const variables = { SECRET, REFRESH: "refresh-token-0-abcdefgh" };
const ids = (count: number) => ({ fields: { id: "integer" }, rows: Array.from({ length: count }, (_, id) => [id]) });
const through = (api, settings = {}, options = {}) =>
  runStep(
    "rest",
    { connection: "shop", url: "orders", ...settings },
    { connections: { shop: { type: "api", ...api } }, variables, ...options },
  );

let home: string;
beforeEach(() => void (home = ownHome()));

/** Each access token serves a few requests. A refresh token serves once. */
async function startOAuth({ uses = 3, life = 3600 } = {}) {
  const state = { issued: 0, left: 0, refresh: variables.REFRESH, grants: [] };
  const server = await startHttp(({ url, headers, body }, response) => {
    if (url !== "/token") {
      const isGood = headers.authorization === `Bearer access-token-${state.issued}-abcdefgh` && state.left-- > 0;
      return response.writeHead(isGood ? 200 : 401).end(`sent ${headers.authorization}`);
    }
    const form = Object.fromEntries(new URLSearchParams(body));
    state.grants.push(form);
    const secret = form.client_secret ?? decodeURIComponent(atob(headers.authorization?.slice(6) ?? "").split(":")[1]);
    if (secret !== SECRET || (form.refresh_token && form.refresh_token !== state.refresh))
      return response.writeHead(400).end(JSON.stringify({ error: "invalid_grant", got: form }));
    state.left = uses;
    state.refresh = `refresh-token-${++state.issued}-abcdefgh`;
    const access_token = `access-token-${state.issued}-abcdefgh`;
    response.end(JSON.stringify({ access_token, expires_in: life, refresh_token: state.refresh, id_token: "a.b.c" }));
  });
  const api = { url: server.url, tokenUrl: `${server.url}/token`, clientId: "me", password: "${SECRET}" };
  return { ...server, state, api };
}

test.each([
  [{ authentication: "basic", user: "ana" }, { headers: { authorization: `Basic ${btoa(`ana:${SECRET}`)}` } }],
  [{ authentication: "bearer" }, { headers: { authorization: `Bearer ${SECRET}` } }],
  [{ authentication: "key" }, { headers: { "x-api-key": SECRET } }],
  [{ authentication: "key", keyName: "k", keyIn: "query" }, { url: `/v1/orders?v=2&a=b&k=${SECRET}` }],
  [{ headers: [{ name: "Version", value: "3" }] }, { url: "/v1/orders?v=2&a=b", headers: { version: "3" } }],
])("an API gives its address and %j", async (api, expected) => {
  const { url, requests } = await startHttp((_, response) => response.end("ok"));
  await through({ url: `${url}/v1/?v=2`, password: "${SECRET}", ...api }, { url: "/orders?a=b" });
  expect(requests).toMatchObject([expected]);
});

test("the credentials go to no other server, by an address or by a redirect", async () => {
  const other = await startHttp((_, response) => response.end("ok"));
  const { url } = await startHttp((_, response) => response.writeHead(302, { location: other.url }).end());
  const api = { url, authentication: "key", password: "${SECRET}" };
  expect((await through(api, { url: other.url })).error.message).toContain("is not on the API's server");
  expect((await through(api)).rows).toEqual([["ok"]]);
  expect(JSON.stringify(other.requests)).not.toContain(SECRET);
});

test("a token that the server ends is renewed in the run, also for a POST, and becomes no field", async () => {
  const { api, state } = await startOAuth();
  const oauth = {
    ...api,
    authentication: "oauth-client",
    scope: "read",
    secretIn: "body",
    tokenParameters: [{ name: "audience", value: "shop" }],
  };
  const run = await through(oauth, { method: "POST" }, { input: ids(7) });
  expect(run.rows.map(([, answer]) => answer)).toEqual(Array(7).fill("sent Bearer ••••"));
  expect(state.grants).toHaveLength(3);
  expect(state.grants[0]).toMatchObject({
    grant_type: "client_credentials",
    scope: "read",
    audience: "shop",
    client_id: "me",
  });
});

test("the Basic header of a token request is encoded as a form is, and a refusal points to the body", async () => {
  const { url, requests } = await startHttp((_, response) => response.writeHead(401).end('{"error":"invalid_client"}'));
  const api = { url, tokenUrl: url, authentication: "oauth-client", clientId: "my-app:1", password: "${SECRET}" };
  const { error } = await through(api, {}, { variables: { SECRET: "s3cr3t-Zq_9.x+é" } });
  expect(atob(requests[0].headers.authorization.slice(6))).toBe("my-app%3A1:s3cr3t-Zq_9.x%2B%C3%A9");
  expect(error.message).toContain("secretIn");
  expect((await through({ ...api, secretIn: "body" })).error.message).not.toContain("secretIn");
});

test("copies share one token, a preview has it too, and one that has run out is not sent", async () => {
  const lasting = await startOAuth({ uses: 99 });
  const api = { ...lasting.api, authentication: "oauth-client" };
  await through(api, {}, { input: ids(12), common: { copies: 4 } });
  expect((await through(api, {}, { preview: true })).rows).toHaveLength(1);
  expect(lasting.state.issued).toBe(1);
  const brief = await startOAuth({ uses: 99, life: 1e-6 });
  await through({ ...brief.api, authentication: "oauth-client" }, {}, { input: ids(3) });
  expect(brief.state.issued).toBe(3);
});

const everyFileIn = (folder: string) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => readFileSync(join(entry.parentPath, entry.name), "latin1"))
    .join();

const twoBranches = (api, requests: number) => {
  const flow = {
    ...emptyFlow("job", "both"),
    steps: [
      { name: "Start", type: "start", settings: {}, parallel: true },
      ...["A", "B"].map((name) => ({ name, type: "transformation", settings: { file: "ask.transform.yaml" } })),
    ],
    hops: ["A", "B"].map((to) => ({ from: "Start", to })),
  };
  const ask = `samovar: 1
name: ask
connections: { shop: ${JSON.stringify({ type: "api", ...api })} }
steps:
  - { name: Rows, type: generate-rows, count: ${requests} }
  - { name: Ask, type: rest, connection: shop, url: orders, copies: 2 }
hops: [{ from: Rows, to: Ask }]`;
  const { file } = placed(flow, { "ask.transform.yaml": ask });
  return runFlow({ flow, file: join(file, "../both.job.yaml") }, { variables, logLevel: "row" });
};

test("a refresh token that the server replaces serves other threads and later runs, and is kept unreadable", async () => {
  const { api, state } = await startOAuth({ uses: 10 });
  const oauth = { ...api, authentication: "oauth-refresh", refreshToken: "${REFRESH}" };
  expect((await twoBranches(oauth, 8)).result.status).toBe("success");
  expect(state.issued).toBe(2);
  state.left = 0;
  expect((await through(oauth)).status).toBe("success");
  expect(state.grants.map(({ refresh_token }) => refresh_token[14])).toEqual(["0", "1", "2"]);
  expect(everyFileIn(home)).not.toMatch(/-token-\d|client-secret/);
});

test("a refused sign-in stops the run, sets no row aside, and shows no secret", async () => {
  const { api, state } = await startOAuth();
  state.refresh = "another";
  const run = await through(
    { ...api, authentication: "oauth-refresh", refreshToken: "${REFRESH}" },
    {},
    { input: ids(3) },
  );
  expect(run.error.message).toMatch(/^No token came from .*\/token: it answered 400 .*invalid_grant/);
  expect([run.rejected, state.grants.length]).toEqual([[], 1]);
  expect(run.log).not.toContain(variables.REFRESH);
});

test("the copies of steps on several threads keep to one limit", async () => {
  const times: number[] = [];
  const timed = await startHttp((_, response) => response.end(String(times.push(Date.now()))));
  const startedAt = Date.now();
  await twoBranches({ url: timed.url, requestsPerSecond: 10 }, 8);
  // A request may arrive late, but none can arrive before its turn.
  times.forEach((time, turn) => expect(time - startedAt).toBeGreaterThanOrEqual(turn * 100));
  expect(times).toHaveLength(16);
});

test("the HTTP entry and the Test button sign in as steps do", async () => {
  const { api } = await startOAuth();
  const flow = jobAround("http", { connection: "shop", url: "ping", variable: "SAID" });
  flow.connections = { shop: { type: "api", ...api, authentication: "oauth-client" } };
  expect((await runTestJob(flow, { variables })).variable("SAID")).toBe("sent Bearer ••••");
  const environment = createEnvironment(placed(flow), { variables });
  expect(await testConnection("shop", environment, {})).toContain("with a token. The base address answers 200");
  await expect(testConnection("shop", environment, { password: "wrong" })).rejects.toThrow("invalid_grant");
});
