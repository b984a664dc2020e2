import { once } from "node:events";
import type { RequestListener } from "node:http";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { parseProject } from "../../../storage/repositories/project-format.ts";
import { inDatabase } from "../../../testing/examples.ts";
import { chain, jobOf } from "../../../testing/lineage.ts";
import { scratch } from "../../../testing/scratch.ts";
import { loadFlow } from "../../flows/load-flow.ts";
import { runFlow } from "../../runs/run-flow.ts";

const KEY = "a-key-that-is-not-shown";

async function runWith(listener: RequestListener, file: string, table = "orders") {
  const server = createServer(listener).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const folder = scratch({
    "samovar.yaml": `samovar: 1
connections: { db: { type: sqlite, file: db.sqlite } }
lineage: { endpoint: "\${CATALOG}", namespace: shop, token: "\${KEY}" }`,
    "sales/export.transform.yaml": chain([
      'type: table-input, connection: db, sql: "SELECT *, amount * 2 AS twice FROM ${TABLE}"',
      'type: javascript, script: "var x = 1", fields: [{ name: x, type: integer }]',
      "type: text-file-output, file: out.csv",
    ]),
    "night.job.yaml": jobOf(["type: transformation, file: sales/export.transform.yaml"]),
  });
  inDatabase(folder, (database) => database.exec("CREATE TABLE orders (amount INTEGER)"));
  const variables = { CATALOG: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, KEY, TABLE: table };
  return { folder, ...(await runFlow(await loadFlow(join(folder, file)), { variables })) };
}

function collector() {
  const events: ReturnType<typeof JSON.parse>[] = [];
  const requests = new Set<string>();
  const listener: RequestListener = async (request, response) => {
    requests.add(`${request.method} ${request.url} ${request.headers.authorization}`);
    events.push(await json(request));
    response.writeHead(201).end();
  };
  return { events, requests, listener };
}

test("a job and its transformation each tell their start and end, with the columns' origins", async () => {
  const { events, requests, listener } = collector();
  const { folder, record } = await runWith(listener, "night.job.yaml");
  expect([...requests]).toEqual([`POST /api/v1/lineage Bearer ${KEY}`]);
  expect(events.map(({ eventType, job }) => `${eventType} ${job.namespace} ${job.name}`)).toEqual([
    "START shop night.job.yaml",
    "START shop sales/export.transform.yaml",
    "COMPLETE shop sales/export.transform.yaml",
    "COMPLETE shop night.job.yaml",
  ]);
  const [job, started, ended] = events;
  expect(ended.run).toEqual(started.run);
  expect(ended.run.runId).toMatch(/^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/);
  expect(ended.run.facets.parent).toMatchObject({ run: { runId: job.run.runId }, job: { name: "night.job.yaml" } });
  const orders = { namespace: `sqlite://${join(folder, "db.sqlite")}`, name: "main.orders" };
  const from = (subtype: string) => ({
    inputFields: [{ ...orders, field: "amount", transformations: [{ type: "DIRECT", subtype }] }],
  });
  expect(ended.inputs).toEqual([orders]);
  expect(ended.outputs).toMatchObject([{ namespace: "file", name: join(folder, "out.csv") }]);
  expect(ended.outputs[0].facets.columnLineage.fields).toEqual({
    amount: from("IDENTITY"),
    twice: from("TRANSFORMATION"),
  });
  expect(JSON.stringify([events, record])).not.toContain(KEY);
});

test("a run that fails and keeps nothing names no outputs", async () => {
  const { events, listener } = collector();
  await runWith(listener, "sales/export.transform.yaml", "missing");
  expect(events).toMatchObject([{ eventType: "START" }, { eventType: "FAIL", inputs: [], outputs: [] }]);
});

test.each<[string, RequestListener]>([
  ["refuses", (_, response) => response.writeHead(500).end()],
  ["hangs up", (request) => request.destroy()],
  ["never answers", () => {}],
])("an endpoint that %s costs the run a warning", async (_, listener) => {
  const { result } = await runWith(listener, "night.job.yaml");
  expect(result.status).toBe("success");
  expect(result.log.match(/The OpenLineage endpoint has not taken \d+ events/g)).toEqual([
    "The OpenLineage endpoint has not taken 4 events",
  ]);
});

test("a token is never written in the project's file", () => {
  expect(() => parseProject("samovar: 1\nlineage: { endpoint: 'http://a', token: abc }")).toThrow(
    "Give the token in a variable",
  );
  expect(() => parseProject("samovar: 1\nlineage: { endpoint: 'http://u:p@a' }")).toThrow(
    "Give its password in a variable",
  );
});
