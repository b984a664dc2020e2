// The calls of Kettle's Carte, so that a scheduler which makes them needs only a new address.
import { setTimeout as sleep } from "node:timers/promises";
import formBody from "@fastify/formbody";
import type { FastifyError, FastifyReply, FastifyRequest } from "fastify";
import type { FlowKind } from "../../../../../shared/flow.ts";
import type { Role } from "../../../../../shared/server-api.ts";
import { hasEnded, mayActAs } from "../../../../../shared/server-api.ts";
import { messageOf } from "../../../../base/errors.ts";
import { formatLogLine } from "../../../../base/logger.ts";
import { redact } from "../../../../base/secrets.ts";
import { logLevelOf } from "../../../../kettle/mapping/log-level.ts";
import { runStore } from "../../../../storage/history/store.ts";
import { Refusal } from "../../refusal.ts";
import { viewOf } from "../../runs/runs.ts";
import type { LogPart } from "../carte/answers.ts";
import { runStatus, serverStatus, webResult, xmlOf } from "../carte/answers.ts";
import { flowMeant, runMeant } from "../carte/find.ts";
import type { App, RouteContext } from "../context.ts";

type Values = Record<string, string | undefined>;

const XML = "text/xml; charset=utf-8";
const MOST_LOG_LINES = 10_000;
const LISTED_RUNS = 200;

const kinds = { Job: "job", Trans: "transformation" } as const;

/** From the address or a form. Of a name that is given twice, Carte takes the first value. */
function valuesOf({ query, body }: FastifyRequest): Values {
  const given = Object.entries({ ...(typeof body === "object" ? body : {}), ...(query as object) });
  return Object.fromEntries(given.map(([name, value]) => [name, String([value].flat()[0])]));
}

async function logFrom(id: string, from: number): Promise<LogPart> {
  const log = await runStore.openLog(id);
  const start = Math.min(log.total, Math.max(from, log.total - MOST_LOG_LINES, 0));
  const text = log.lines(start, log.total - start).map((line) => `${formatLogLine(line)}\n`);
  return { from: start, to: log.total, text: text.join("") };
}

export default async function routes(app: App, context: RouteContext): Promise<void> {
  const { runs, runner, store, audit, isDraining } = context;
  await app.register(formBody);
  app.setErrorHandler((error: FastifyError, _, reply) =>
    reply
      .status(error.statusCode ?? 500)
      .type(XML)
      .send(webResult("ERROR", redact(messageOf(error)))),
  );

  function call(
    name: string,
    role: Role,
    answer: (values: Values, request: FastifyRequest, reply: FastifyReply) => Promise<string>,
  ) {
    app.route({
      method: ["GET", "POST"],
      url: `/kettle/${name}`,
      config: { role },
      schema: { hide: true },
      handler: async (request, reply) => reply.type(XML).send(await answer(valuesOf(request), request, reply)),
    });
  }

  /** The project is the only repository, and the caller has signed in already, so `rep`, `user` and `pass` say nothing. */
  async function execute(kind: FlowKind, key: string, values: Values, request: FastifyRequest): Promise<string> {
    const { rep: _rep, user: _user, pass: _pass, xml: _xml, level, [key]: given, ...parameters } = values;
    if (!given) throw new Refusal(400, `Missing mandatory parameter: ${key}`);
    const flow = await flowMeant(context, given, kind);
    const inputs = { parameters: parameters as Record<string, string>, logLevel: logLevelOf(level) };
    const id = await runs.request(flow, inputs, { startedBy: "request", user: request.caller.name });
    await audit(request, "start", `${flow} ${id}`);
    return id;
  }

  call("executeJob", "operator", async (values, request) =>
    webResult("OK", "Job started", await execute("job", "job", values, request)),
  );

  call("executeTrans", "operator", async (values, request, reply) => {
    const id = await execute("transformation", "trans", values, request);
    let run = await runs.read(id);
    for (let wait = 20; !hasEnded(run) && !reply.raw.destroyed; wait = Math.min(250, wait * 1.2)) {
      // Left for the next server, it would run beside the caller's second attempt.
      if (run.status === "queued" && isDraining()) await runs.stop(id);
      await sleep(wait);
      run = await runs.read(id);
    }
    if (run.status === "success") return webResult("OK", "Transformation finished", id);
    reply.status(500);
    return webResult("ERROR", `Error executing transformation: ${run.error?.message ?? "It was stopped"}`, id);
  });

  for (const [word, kind] of Object.entries(kinds)) {
    // As Carte does, it answers this with the status 200.
    const notFound = ({ id, name = "" }: Values) =>
      webResult("ERROR", `The ${kind} [${id || name}] could not be found`);

    call(`${word.toLowerCase()}Status`, "viewer", async (values, { caller }) => {
      const run = await runMeant(context, kind, values);
      if (!run) return notFound(values);
      const kept = await runStore.readIfKept(run.id);
      const from = Math.floor(Number(values.from)) || 0;
      const log = kept && mayActAs(caller.role, "operator") ? await logFrom(run.id, from) : undefined;
      return xmlOf(`${word.toLowerCase()}status`, runStatus(viewOf(run, caller), runner.record(run.id) ?? kept, log));
    });

    call(`stop${word}`, "operator", async (values, request) => {
      const run = (await runMeant(context, kind, values, true)) ?? (await runMeant(context, kind, values));
      if (!run) return notFound(values);
      await runs.stop(run.id);
      await audit(request, "stop", run.id);
      return webResult("OK", `The ${kind} [${run.name}] was asked to stop`, run.id);
    });
  }

  call("status", "viewer", async (_, { caller }) => {
    const latest = await runs.list({ limit: LISTED_RUNS });
    const earlier = await store.runs.select("WHERE status = 'running' AND id < ?", latest.at(-1)?.id ?? "");
    return serverStatus([...latest, ...earlier].map((run) => viewOf(run, caller)));
  });
}
