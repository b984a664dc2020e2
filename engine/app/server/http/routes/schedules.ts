import { z } from "zod";
import {
  backfilledSchema,
  backfillSchema,
  missedTimesSchema,
  scheduleViewSchema,
} from "../../../../../shared/server-api.ts";
import type { App, RouteContext } from "../context.ts";

const params = z.object({ name: z.string() });
const tags = ["Schedules"];
const config = { role: "operator" } as const;

export default function routes(app: App, { scheduler, store, audit }: RouteContext): void {
  app.get(
    "/api/schedules",
    {
      config: { role: "viewer" },
      schema: { tags, summary: "List the schedules", response: { 200: z.array(scheduleViewSchema) } },
    },
    () => scheduler.list(),
  );

  app.get(
    "/api/missed",
    {
      config: { role: "viewer" },
      schema: {
        tags,
        summary: "List the latest times that were missed",
        response: { 200: z.array(missedTimesSchema) },
      },
    },
    () => store.missedTimes.select("ORDER BY last_at DESC LIMIT 1000"),
  );

  for (const [action, summary] of Object.entries({ pause: "Pause a schedule", resume: "End a schedule's pause" })) {
    const schema = { tags, summary, params, response: { 200: z.object({ paused: z.boolean() }) } };
    app.post(`/api/schedules/:name/${action}`, { config, schema }, async (request) => {
      const paused = action === "pause";
      await scheduler.setPaused(request.params.name, paused);
      await audit(request, `${action} schedule`, request.params.name);
      return { paused };
    });
  }

  app.post(
    "/api/schedules/:name/run",
    {
      config,
      schema: { tags, summary: "Run a schedule's flow now", params, response: { 200: z.object({ id: z.string() }) } },
    },
    async (request) => {
      const id = await scheduler.runNow(request.params.name, request.caller.name);
      await audit(request, "run schedule", `${request.params.name} ${id}`);
      return { id };
    },
  );

  app.post(
    "/api/schedules/:name/backfill",
    {
      config,
      schema: {
        tags,
        summary: "Run a schedule for each of its times on a range of days",
        params,
        body: backfillSchema,
        response: { 200: backfilledSchema },
      },
    },
    async (request) => {
      const {
        params: { name },
        body,
        caller,
      } = request;
      const queued = await scheduler.backfill(name, body, caller.name);
      await audit(request, "backfill", `${name} from ${body.from} to ${body.to}`);
      return queued;
    },
  );
}
