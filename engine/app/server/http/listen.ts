import { readFileSync } from "node:fs";
import type { AddressInfo } from "node:net";
import cookie from "@fastify/cookie";
import rateLimit from "@fastify/rate-limit";
import swagger from "@fastify/swagger";
import type { FastifyError, FastifyRequest } from "fastify";
import fastify from "fastify";
import { jsonSchemaTransform, serializerCompiler, validatorCompiler } from "fastify-type-provider-zod";
import { version } from "../../../../package.json";
import { mayActAs } from "../../../../shared/server-api.ts";
import { errorCode, messageOf } from "../../../base/errors.ts";
import { redact } from "../../../base/secrets.ts";
import { within } from "../../../base/system/wait.ts";
import type { Access } from "../access.ts";
import type { Say } from "../chore.ts";
import type { Core } from "../core.ts";
import { Refusal } from "../refusal.ts";
import type { App, RouteContext, Routes } from "./context.ts";
import { Gate, isCrossSite } from "./gate.ts";

export interface HttpOptions {
  host?: string;
  port?: number;
  /** PEM files. */
  tlsCert?: string;
  tlsKey?: string;
  /** The addresses or ranges of the proxies that end TLS, and whose X-Forwarded headers are believed. */
  proxy?: string[];
  /** The requests that one caller may make in a minute. */
  rate?: number;
}

export const USUAL_PORT = 8730;
const MOST_BODY_BYTES = 256 * 2 ** 10;
const USUAL_RATE = 6000;

const routeFiles = import.meta.glob<Routes>(["./routes/*.ts", "!**/*.test.ts"], { import: "default", eager: true });

const isLoopback = (host: string) => /^(localhost|127(\.\d+){3}|::1)$/.test(host);

export function checkExposure({ host = "127.0.0.1", tlsCert, tlsKey, proxy }: HttpOptions): void {
  if (!tlsCert !== !tlsKey) throw new Error("--tls-cert and --tls-key go together");
  if (!isLoopback(host) && !tlsCert && !proxy)
    throw new Error(
      `Passwords would reach ${host} unencrypted. Give --tls-cert and --tls-key, or name the proxy that ends TLS with --proxy`,
    );
}

function guard(app: App, gate: Gate, rate: number): void {
  const countRequest = app.createRateLimit({
    max: rate,
    timeWindow: 60_000,
    keyGenerator: (request) => (request.caller ? `caller ${request.caller.name}` : request.ip),
  });
  app.decorateRequest("caller");
  app.addHook("onRequest", async (request, reply) => {
    const { role = request.is404 ? "viewer" : "admin" } = request.routeOptions.config;
    const isCarte = /^\/kettle\//.test(request.routeOptions.url ?? "");
    reply.headers({ "Cache-Control": "no-store", "X-Content-Type-Options": "nosniff" });
    // A link in an alert leads to the board from another site.
    const isPublicPage = role === "anyone" && ["GET", "HEAD"].includes(request.method);
    if (!isPublicPage && isCrossSite(request)) throw new Refusal(403, "Requests from other sites are refused");
    // Carte's calls start runs by GET, which a mere link could cause.
    if (role !== "anyone") request.caller = (await gate.identify(request, !isCarte))!;
    const limit = await countRequest(request);
    if (!limit.isAllowed && limit.isExceeded) {
      reply.header("Retry-After", limit.ttlInSeconds);
      throw new Refusal(429, `A caller may make ${rate} requests in a minute. Try again in ${limit.ttlInSeconds} s`);
    }
    if (role === "anyone") return;
    if (!request.caller) {
      // Basic would have a browser put its own dialog over the board's.
      reply.header("WWW-Authenticate", `${isCarte ? "Basic" : "Bearer"} realm="Samovar"`);
      throw new Refusal(401, "Sign in, or send a token");
    }
    if (!mayActAs(request.caller.role, role)) throw new Refusal(403, `This needs the role ${role}`);
  });
}

export async function listen(core: Core, access: Access, options: HttpOptions & { say: Say }) {
  const { host = "127.0.0.1", port = USUAL_PORT, tlsCert, tlsKey, proxy, rate = USUAL_RATE, say } = options;
  const https = tlsCert && tlsKey ? { cert: readFileSync(tlsCert), key: readFileSync(tlsKey) } : null;
  const app = fastify({
    https,
    trustProxy: proxy,
    bodyLimit: MOST_BODY_BYTES,
    requestTimeout: 30_000,
    exposeHeadRoutes: false,
    routerOptions: { ignoreTrailingSlash: true, maxParamLength: 1000 },
  }) as unknown as App;
  app.setValidatorCompiler(validatorCompiler);
  app.setSerializerCompiler(serializerCompiler);
  app.setErrorHandler((error: FastifyError, request, reply) => {
    const { statusCode = 500 } = error;
    const message = statusCode === 415 ? "Send JSON, with Content-Type: application/json" : redact(messageOf(error));
    if (statusCode === 500) say(`${request.method} ${request.routeOptions.url} failed: ${message}`);
    return reply.status(statusCode).send({ error: message });
  });
  // Many clients name the type on every request, also on those that have no body.
  const parseJson = app.getDefaultJsonParser("error", "error");
  app.addContentTypeParser<string>("application/json", { parseAs: "string" }, (request, body, done) =>
    body === "" ? done(null) : void parseJson(request, body, done),
  );
  app.setNotFoundHandler((_, reply) => reply.status(404).send({ error: "There is no such call" }));
  await app.register(cookie);
  await app.register(rateLimit, { global: false });
  await app.register(swagger, {
    transform: jsonSchemaTransform,
    openapi: {
      openapi: "3.1.0",
      info: { title: "Samovar", version },
      components: {
        securitySchemes: { token: { type: "http", scheme: "bearer" }, user: { type: "http", scheme: "basic" } },
      },
      security: [{ token: [] }, { user: [] }],
    },
  });

  async function audit({ caller, ip }: FastifyRequest, action: string, subject: string): Promise<void> {
    await core.store.audit.insert({ at: Date.now(), user: caller?.name ?? "", address: ip, action, subject });
  }
  const gate = new Gate(access, (request, subject) => audit(request, "lock out", subject));
  guard(app, gate, rate);
  let isDraining = false;
  const context: RouteContext = { ...core, access, gate, audit, isDraining: () => isDraining };
  for (const routes of Object.values(routeFiles)) await app.register(async (scope) => routes(scope as App, context));

  await app.listen({ host, port }).catch((error: unknown) => {
    throw errorCode(error) === "EADDRINUSE" ? new Error(`Port ${port} is in use. Choose another with --port`) : error;
  });
  const shownHost = host.includes(":") ? `[${host}]` : host;
  return {
    address: `${https ? "https" : "http"}://${shownHost}:${(app.server.address() as AddressInfo).port}`,
    startDraining: () => void (isDraining = true),
    /** A caller that waits for a run which has just ended still gets its answer. */
    async close(): Promise<void> {
      const closed = app.close();
      await within(1000, closed);
      app.server.closeAllConnections();
      await closed;
    },
  };
}
