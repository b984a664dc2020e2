import { z } from "zod";
import { auditEntrySchema, callerSchema, roleSchema, tokenViewSchema } from "../../../../../shared/server-api.ts";
import { SESSION_MILLISECONDS } from "../../access.ts";
import { Refusal } from "../../refusal.ts";
import type { App, RouteContext } from "../context.ts";
import { sessionCookie } from "../gate.ts";

const tags = ["Access"];
const params = z.object({ name: z.string() });
const password = z.string().max(1000);
const done = { 200: z.object({}) };

function sessionRoutes(app: App, { access, gate, audit }: RouteContext): void {
  const config = { role: "viewer" } as const;

  app.post(
    "/api/session",
    {
      config: { role: "anyone" },
      schema: {
        tags,
        summary: "Sign in, for a cookie",
        security: [],
        body: z.strictObject({ name: z.string().max(100), password }),
        response: { 200: callerSchema },
      },
    },
    async (request, reply) => {
      const { name, password: secret } = request.body;
      const caller = await gate.signIn(request, name, secret);
      if (caller?.name !== name) throw new Refusal(401, "The name or the password is wrong");
      request.caller = caller;
      reply.setCookie(sessionCookie(request), await access.openSession(caller, access.isAdminToken(secret)), {
        path: "/",
        httpOnly: true,
        sameSite: "strict",
        secure: request.protocol === "https",
        maxAge: SESSION_MILLISECONDS / 1000,
      });
      await audit(request, "sign in", name);
      return caller;
    },
  );

  app.get(
    "/api/session",
    { config, schema: { tags, summary: "Who is calling", response: { 200: callerSchema } } },
    ({ caller }) => caller,
  );

  app.delete(
    "/api/session",
    { config, schema: { tags, summary: "Sign out", response: done } },
    async (request, reply) => {
      await access.closeSession(request.cookies[sessionCookie(request)] ?? "");
      reply.clearCookie(sessionCookie(request), { path: "/" });
      return {};
    },
  );

  app.put(
    "/api/session/password",
    {
      config,
      schema: {
        tags,
        summary: "Change one's own password, and end all one's sessions",
        body: z.strictObject({ current: password, password }),
        response: done,
      },
    },
    async (request) => {
      const { caller, body } = request;
      if ((await gate.signIn(request, caller.name, body.current))?.name !== caller.name)
        throw new Refusal(403, "The current password is wrong");
      await access.putUser(caller.name, { role: caller.role, password: body.password });
      await audit(request, "change password", caller.name);
      return {};
    },
  );
}

export default function routes(app: App, context: RouteContext): void {
  const { access, store, audit } = context;
  sessionRoutes(app, context);

  app.get("/api/users", { schema: { tags, summary: "List the users", response: { 200: z.array(callerSchema) } } }, () =>
    access.users(),
  );

  app.put(
    "/api/users/:name",
    {
      schema: {
        tags,
        summary: "Add or change a user",
        params,
        body: z.strictObject({ role: roleSchema.optional(), password: password.optional() }),
        response: done,
      },
    },
    async (request) => {
      const {
        params: { name },
        body,
      } = request;
      await access.putUser(name, body);
      await audit(request, "set user", `${name} ${body.role ?? ""}`.trim());
      return {};
    },
  );

  app.delete(
    "/api/users/:name",
    { schema: { tags, summary: "Remove a user", params, response: done } },
    async (request) => {
      await access.removeUser(request.params.name);
      await audit(request, "remove user", request.params.name);
      return {};
    },
  );

  app.get(
    "/api/tokens",
    { schema: { tags, summary: "List the tokens", response: { 200: z.array(tokenViewSchema) } } },
    () => store.tokens.select("ORDER BY name"),
  );

  app.post(
    "/api/tokens",
    {
      schema: {
        tags,
        summary: "Make a token, which is shown only this once",
        body: z.strictObject(callerSchema.shape),
        response: { 200: z.object({ token: z.string() }) },
      },
    },
    async (request) => {
      const { name, role } = request.body;
      const token = await access.addToken(name, role);
      await audit(request, "add token", `${name} ${role}`);
      return { token };
    },
  );

  app.delete(
    "/api/tokens/:name",
    { schema: { tags, summary: "Revoke a token", params, response: done } },
    async (request) => {
      await access.revokeToken(request.params.name);
      await audit(request, "revoke token", request.params.name);
      return {};
    },
  );

  app.get(
    "/api/audit",
    {
      schema: {
        tags,
        summary: "Who did what, the latest first",
        querystring: z.strictObject({
          until: z.coerce.number().int().default(Number.MAX_SAFE_INTEGER),
          limit: z.coerce.number().int().min(1).max(10_000).default(200),
        }),
        response: { 200: z.array(auditEntrySchema) },
      },
    },
    ({ query }) => store.audit.select("WHERE at <= ? ORDER BY at DESC LIMIT ?", query.until, query.limit),
  );
}
