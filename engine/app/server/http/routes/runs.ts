import { z } from "zod";
import { logLevels } from "../../../../../shared/run.ts";
import { runFilterSchema, runOrderSchema, serverRunSchema } from "../../../../../shared/server-api.ts";
import { runStore } from "../../../../storage/history/store.ts";
import { viewOf } from "../../runs/runs.ts";
import type { App, RouteContext } from "../context.ts";

const params = z.object({ id: z.string() });
const started = { 200: z.object({ id: z.string() }) };
const tags = ["Runs"];

const logLine = z.object({
  time: z.number(),
  level: z.enum(logLevels),
  warning: z.boolean().optional(),
  flow: z.string(),
  step: z.string().optional(),
  message: z.string(),
});

export default function routes(app: App, { runs, audit }: RouteContext): void {
  app.post(
    "/api/runs",
    {
      config: { role: "operator" },
      schema: {
        tags,
        summary: "Start a run",
        description: "A request that is sent again with the same Idempotency-Key gets the first one's run.",
        headers: z.looseObject({ "idempotency-key": z.string().min(1).max(200).optional() }),
        body: runOrderSchema,
        response: started,
      },
    },
    async (request) => {
      const { flow, ...inputs } = request.body;
      const user = request.caller.name;
      const key = request.headers["idempotency-key"];
      const id = await runs.request(flow, inputs, { startedBy: "request", user, requestKey: key && `${user}:${key}` });
      await audit(request, "start", `${flow} ${id}`);
      return { id };
    },
  );

  app.get(
    "/api/runs",
    {
      config: { role: "viewer" },
      schema: {
        tags,
        summary: "List runs, the newest first",
        querystring: runFilterSchema,
        response: { 200: z.array(serverRunSchema) },
      },
    },
    async ({ query, caller }) => (await runs.list(query)).map((run) => viewOf(run, caller)),
  );

  app.get(
    "/api/runs/:id",
    { config: { role: "viewer" }, schema: { tags, summary: "Read a run", params, response: { 200: serverRunSchema } } },
    async ({ params: { id }, caller }) => viewOf(await runs.read(id), caller),
  );

  app.get(
    "/api/runs/:id/log",
    {
      config: { role: "operator" },
      schema: {
        tags,
        summary: "Read a page of a run's log",
        params,
        querystring: z.strictObject({
          start: z.coerce.number().int().min(0).default(0),
          count: z.coerce.number().int().min(1).max(10_000).default(1000),
        }),
        response: { 200: z.object({ total: z.number(), lines: z.array(logLine) }) },
      },
    },
    async ({ params: { id }, query: { start, count } }) => {
      await runs.read(id);
      if (!(await runStore.readIfKept(id))) return { total: 0, lines: [] };
      const log = await runStore.openLog(id);
      return { total: log.total, lines: log.lines(start, count) };
    },
  );

  app.post(
    "/api/runs/:id/stop",
    {
      config: { role: "operator" },
      schema: { tags, summary: "Stop a run, or take it out of the queue", params, response: started },
    },
    async (request) => {
      const { id } = request.params;
      await runs.stop(id);
      await audit(request, "stop", id);
      return { id };
    },
  );

  app.post(
    "/api/runs/:id/resume",
    {
      config: { role: "operator" },
      schema: {
        tags,
        summary: "Run again what did not succeed, from its checkpoint if it has one",
        params,
        body: runOrderSchema
          .pick({ fromStart: true })
          .extend({
            checked: z
              .boolean()
              .optional()
              .describe("Of a run whose outcome is unknown: its rows are not in the target"),
          })
          .nullish(),
        response: started,
      },
    },
    async (request) => {
      const id = await runs.resume(request.params.id, request.body ?? {}, request.caller.name);
      await audit(request, "resume", `${request.params.id} ${id}`);
      return { id };
    },
  );
}
