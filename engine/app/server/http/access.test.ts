import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { scratch } from "../../../testing/scratch.ts";
import { jobOf, served, TOKEN } from "../../../testing/served.ts";

const project = () => scratch({ "samovar.yaml": "samovar: 1", "a.job.yaml": jobOf({ P: "" }) });
const idle = (options = {}) => served(project(), { runs: 0, ...options });
const basic = (name: string, password: string) => ({ authorization: `Basic ${btoa(`${name}:${password}`)}` });
const order = { flow: "a.job.yaml" };

test("every call but health and sign-in needs a caller, and a viewer changes nothing", async () => {
  const { call } = await idle();
  const { token } = (await call("POST /api/tokens", { name: "wall", role: "viewer" })).body;
  const viewer = { authorization: `Bearer ${token}` };
  const { paths } = (await call("GET /api/openapi.json")).body;
  const calls = Object.entries(paths).flatMap(([path, methods]) =>
    Object.keys(methods as object).map((method) => `${method.toUpperCase()} ${path}`),
  );
  const open = [];
  for (const each of [...calls, "GET /kettle/status"])
    if ((await call(each, undefined, {})).status !== 401) open.push(each);
  expect(open.sort()).toEqual(["GET /health", "POST /api/session"]);
  const refused = [
    "POST /api/runs",
    "POST /api/runs/x/stop",
    "GET /api/runs/x/log",
    "GET /api/audit",
    "POST /api/tokens",
  ];
  for (const each of [...refused, "POST /api/schedules/x/pause", "GET /kettle/executeJob", "GET /kettle/stopJob"])
    expect([each, (await call(each, undefined, viewer)).status]).toEqual([each, 403]);
  expect((await call("GET /metrics", undefined, viewer)).body).toContain("samovar_runs_late 0");
  await call("DELETE /api/tokens/wall");
  expect((await call("GET /api/runs", undefined, viewer)).status).toBe(401);
  expect((await call("GET /api/runs", undefined, basic("admin", TOKEN))).status).toBe(200);
});

test("a viewer is not shown an error, which may quote a row", async () => {
  const { call, start, core } = await idle();
  const id = await start("a.job.yaml");
  await core.store.runs.update({ status: "failure", error: { step: "Read", message: 'iban "PT50" is bad' } }, "");
  const viewer = {
    authorization: `Bearer ${(await call("POST /api/tokens", { name: "v", role: "viewer" })).body.token}`,
  };
  for (const path of ["/api/runs", `/api/runs/${id}`, `/kettle/jobStatus?id=${id}`, "/kettle/status"]) {
    expect(JSON.stringify((await call(`GET ${path}`)).body)).toContain("PT50");
    expect(JSON.stringify((await call(`GET ${path}`, undefined, viewer)).body)).not.toContain("PT50");
  }
});

test("the first administrator signs in, other sites cannot use the cookie, and all is on record", async () => {
  const { call, said, address } = await idle({ adminToken: undefined });
  const password = readFileSync(/password in (.*)\. Then/.exec(said[0])![1], "utf8").trim();
  const signedIn = await call("POST /api/session", { name: "admin", password }, {});
  expect(signedIn.headers.get("set-cookie")).toMatch(/HttpOnly; SameSite=Strict/);
  const cookie = signedIn.headers.get("set-cookie")!.split(";")[0];
  const status = async (headers: object) => (await call("POST /api/runs", order, { cookie, ...headers })).status;
  expect(await status({ origin: "http://127.0.0.1:1" })).toBe(403);
  expect(await status({ "sec-fetch-site": "same-site" })).toBe(403);
  expect(await status({ origin: address })).toBe(200);
  expect((await call("GET /kettle/executeJob?job=a", undefined, { cookie })).status).toBe(401);
  expect((await call("GET /api/audit", undefined, { cookie })).body).toMatchObject([
    { user: "admin", action: "start", address: "127.0.0.1" },
    { user: "admin", action: "sign in" },
  ]);
  await call("PUT /api/users/admin", { password: "another password" }, { cookie });
  expect(await status({})).toBe(401);
});

test("wrong tokens are limited, and keep no right one out", async () => {
  const { call } = await idle();
  const attempts = Array.from({ length: 35 }, () => call("GET /api/runs", undefined, { authorization: "Bearer no" }));
  expect((await Promise.all(attempts)).filter(({ status }) => status === 429)).toHaveLength(5);
  expect((await call("POST /api/session", { name: "ana", password: "whatever it is" }, {})).status).toBe(429);
  expect((await call("GET /api/audit")).body).toMatchObject([{ action: "lock out", subject: "address 127.0.0.1" }]);
});

test("a caller runs only the project's flows, with declared parameters, within the limits", async () => {
  const { call, list } = await idle({ rate: 9 });
  const refusals: [object, number][] = [
    [{ flow: `${project()}/a.job.yaml` }, 404],
    [{ flow: "../a.job.yaml" }, 404],
    [{ flow: "samovar.yaml" }, 404],
    [{ ...order, parameters: { PATH: "x" } }, 400],
    [{ ...order, variables: { P: "x" } }, 400],
    [{ ...order, environment: "prod" }, 400],
    [{ ...order, parameters: { P: "x".repeat(300_000) } }, 413],
  ];
  for (const [body, status] of refusals) expect((await call("POST /api/runs", body)).status).toBe(status);
  expect(await list()).toEqual([]);
  expect([(await call("GET /api/runs")).status, (await call("GET /api/runs")).status]).toEqual([200, 429]);
});

test("a request that is sent again with its key starts no second run", async () => {
  const { call } = await idle();
  const headers = { authorization: `Bearer ${TOKEN}`, "idempotency-key": "k" };
  const [one, other] = await Promise.all([1, 2].map(() => call("POST /api/runs", order, headers)));
  expect(one.body.id).toBe(other.body.id);
  expect((await call("POST /api/runs", { ...order, parameters: { P: "2" } }, headers)).status).toBe(409);
});

test("it leaves loopback only with TLS or a proxy, and believes only a stated proxy", async () => {
  await expect(idle({ host: "0.0.0.0" })).rejects.toThrow("unencrypted");
  for (const [proxy, address] of [
    [undefined, "127.0.0.1"],
    [["127.0.0.1"], "192.0.2.7"],
  ] as const) {
    const { call } = await idle({ proxy });
    await call("POST /api/runs", order, { authorization: `Bearer ${TOKEN}`, "x-forwarded-for": "192.0.2.7" });
    expect((await call("GET /api/audit")).body).toMatchObject([{ address }]);
  }
});
