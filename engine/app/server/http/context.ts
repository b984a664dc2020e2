import type { FastifyInstance, FastifyRequest, RawServerDefault } from "fastify";
import type { ZodTypeProvider } from "fastify-type-provider-zod";
import type { IncomingMessage, ServerResponse } from "node:http";
import type { Caller, Role } from "../../../../shared/server-api.ts";
import type { Access } from "../access.ts";
import type { Core } from "../core.ts";
import type { Gate } from "./gate.ts";

declare module "fastify" {
  interface FastifyContextConfig {
    /** Who may call a route. One that does not say is for administrators. */
    role?: Role | "anyone";
  }
  interface FastifyRequest {
    /** There is none only on a route that is for anyone. */
    caller: Caller;
  }
}

export type App = FastifyInstance<
  RawServerDefault,
  IncomingMessage,
  ServerResponse,
  FastifyInstance["log"],
  ZodTypeProvider
>;

/** What each file in `routes/` is given. */
export interface RouteContext extends Core {
  access: Access;
  gate: Gate;
  isDraining(): boolean;
  /** Records who did what. */
  audit(request: FastifyRequest, action: string, subject: string): Promise<void>;
}

export type Routes = (app: App, context: RouteContext) => void | Promise<void>;
