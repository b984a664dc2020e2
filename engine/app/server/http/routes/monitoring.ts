import { collectDefaultMetrics, Gauge, Registry } from "prom-client";
import { z } from "zod";
import { alertEvents } from "../../../../../shared/schedules.ts";
import { workerViewSchema } from "../../../../../shared/server-api.ts";
import type { App, RouteContext } from "../context.ts";

const tags = ["Monitoring"];

const ofLatest = (value: string, statuses: string) => `SELECT flow, ${value} AS value FROM runs
  WHERE id IN (SELECT max(id) FROM runs WHERE status IN (${statuses}) GROUP BY flow)`;

/** They are read from the store, so they outlast a restart and all servers agree. A query's other columns are labels. */
const gauges = {
  runs: ["Runs that are kept", "status", "SELECT status, count(*) AS value FROM runs GROUP BY status"],
  runs_late: [
    "Runs that are late and have not ended",
    "",
    "SELECT count(*) AS value FROM runs WHERE status IN ('queued', 'running') AND late = 1",
  ],
  flow_failing: [
    "1 if the latest run that ended by itself did not succeed",
    "flow",
    ofLatest("CASE status WHEN 'success' THEN 0 ELSE 1 END", "'success', 'failure', 'killed'"),
  ],
  flow_last_success_timestamp_seconds: ["When it last succeeded", "flow", ofLatest("ended_at / 1000.0", "'success'")],
  flow_last_duration_seconds: [
    "Of its last success",
    "flow",
    ofLatest("(ended_at - started_at) / 1000.0", "'success'"),
  ],
  flow_last_rows: ["Rows of its last success", "flow", ofLatest('"rows"', "'success'")],
  flow_last_rejected_rows: ["Rows that its last success rejected", "flow", ofLatest("rejected", "'success'")],
  schedule_missed_times: [
    "Missed times that are on record",
    "schedule",
    "SELECT schedule, sum(times) AS value FROM missed_times GROUP BY schedule",
  ],
  alerts_unsent: [
    "Alerts that wait or were given up",
    "",
    "SELECT count(*) AS value FROM alerts WHERE sent_at IS NULL",
  ],
};

function metricsOf({ store, problems, workers, isDraining }: RouteContext): Registry {
  const registry = new Registry();
  collectDefaultMetrics({ register: registry });
  for (const [name, [help, label, query]] of Object.entries(gauges)) {
    const gauge: Gauge = new Gauge({
      name: `samovar_${name}`,
      help,
      labelNames: label ? [label] : [],
      registers: [registry],
      async collect() {
        const rows = await store.sql.all(query);
        gauge.reset();
        for (const { value, ...labels } of rows) gauge.set(labels as Record<string, string>, Number(value));
      },
    });
  }
  const broken: Gauge = new Gauge({
    name: "samovar_project_problems",
    help: "Broken edits, and schedules that cannot run",
    registers: [registry],
    collect: () => broken.set(problems().length),
  });
  const byState: Gauge = new Gauge({
    name: "samovar_workers",
    help: "Servers and workers that take runs",
    labelNames: ["state"],
    registers: [registry],
    async collect() {
      const all = (await workers(isDraining())).filter(({ capacity }) => capacity > 0);
      for (const state of workerViewSchema.shape.state.options)
        byState.set({ state }, all.filter((worker) => worker.state === state).length);
    },
  });
  return registry;
}

export default function routes(app: App, context: RouteContext): void {
  const { store, isDraining } = context;
  const registry = metricsOf(context);
  const health = z.object({ status: z.enum(["ok", "draining", "no store"]) });

  app.get(
    "/health",
    {
      config: { role: "anyone" },
      schema: { tags, summary: "Whether it takes work", security: [], response: { 200: health, 503: health } },
    },
    async (_, reply) => {
      const answers = await store.sql.all("SELECT 1").catch(() => undefined);
      const status = isDraining() ? "draining" : answers ? "ok" : "no store";
      return reply.status(status === "ok" ? 200 : 503).send({ status });
    },
  );

  app.get(
    "/metrics",
    { config: { role: "viewer" }, schema: { tags, summary: "Figures for Prometheus" } },
    async (_, reply) => reply.type(registry.contentType).send(await registry.metrics()),
  );

  app.get(
    "/api/workers",
    {
      config: { role: "viewer" },
      schema: { tags, summary: "List the servers and workers", response: { 200: z.array(workerViewSchema) } },
    },
    () => context.workers(isDraining()),
  );

  app.get("/api/openapi.json", { config: { role: "viewer" }, schema: { tags, summary: "This description" } }, () =>
    app.swagger(),
  );

  const sentAlert = z.object({
    event: z.enum(alertEvents),
    flow: z.string(),
    run: z.string().optional(),
    cause: z.string(),
    createdAt: z.number(),
    attempts: z.number(),
    sentAt: z.number().optional(),
    nextAt: z.number().optional(),
    failure: z.string().optional(),
  });
  app.get(
    "/api/alerts",
    {
      config: { role: "operator" },
      schema: { tags, summary: "The latest alerts, and whether they were sent", response: { 200: z.array(sentAlert) } },
    },
    async () =>
      (await store.alerts.select("ORDER BY created_at DESC LIMIT 200")).map(({ alert, ...sending }) => ({
        ...alert,
        ...sending,
      })),
  );
}
