// The manual's examples of jobs, connections and a project's settings, run on the tests' own servers.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { parse, stringify } from "yaml";
import { loadToRun } from "../engine/app/flows/load-to-run.ts";
import { packageFolder } from "../engine/base/built-file.ts";
import { runJob, runTransformation } from "../engine/index.ts";
import { createEnvironment } from "../engine/sdk/environment/environment.ts";
import { logTableSql } from "../engine/storage/logging/table.ts";
import { transformationOf } from "../engine/testing/cluster.ts";
import { onDatabases, testDatabase } from "../engine/testing/databases.ts";
import { inDatabase } from "../engine/testing/examples.ts";
import { exampleIn, wordsOf } from "../engine/testing/manual.ts";
import { newSshKey, PASSWORD, startFtp, startHttp, startSftp } from "../engine/testing/network-servers.mjs";
import { scratch } from "../engine/testing/scratch.ts";
import { jobOf } from "../engine/testing/served.ts";

const FLOW = "a.transform.yaml";
const JOB = "a.job.yaml";
const sqlite = { type: "sqlite", file: "db.sqlite" };
const query = (connection, sql) => ({ type: "table-input", connection, sql });
const reading = (...files) => ({ type: "text-file-input", files: files.map((path) => ({ path })) });
const saying = (text) => ({ type: "formula", formulas: [{ field: "said", expression: `'${text}'` }] });
const oneRow = { type: "data-grid", fields: [{ name: "n", type: "integer" }], rows: [[1]] };
const project = (settings, files) => scratch({ "samovar.yaml": `samovar: 1\n${settings}`, ...files });
const withKeys = (yaml, ...steps) => transformationOf(parse(yaml), ...steps);

/** Gives the rows of the `monitor` step. */
async function succeed(folder, file, options = {}) {
  const { status, log, monitored } = await (file === JOB ? runJob : runTransformation)(join(folder, file), options);
  expect(status, log).toBe("success");
  return monitored[options.monitor]?.successRows;
}

test("an API's new orders are read through its connection", async () => {
  const order = { id: 7, updated_at: "2025-03-01T10:00:00Z", lines: [{ tea: "Assam" }] };
  const answers = {
    "/oauth/token": { access_token: "a-test-token", token_type: "bearer" },
    "/v1/orders": { data: [order], next_cursor: null },
  };
  const api = await startHttp(({ url }, response) =>
    response.setHeader("content-type", "application/json").end(JSON.stringify(answers[url.split("?")[0]])),
  );
  const connections = exampleIn("apis.md", "oauth-client", { "https://api.example.com": api.url });
  const [orders] = parse(exampleIn("apis.md", "New orders"));
  const load = {
    type: "insert-update",
    connection: "db",
    table: "orders",
    createTable: true,
    keys: [{ column: "id" }],
  };
  const folder = project(connections, {
    [FLOW]: transformationOf({ connections: { db: sqlite } }, orders, load),
  });
  const options = { variables: { SHOP_SECRET: PASSWORD }, monitor: orders.name };
  expect(await succeed(folder, FLOW, options)).toMatchObject([{ id: 7 }]);
  await succeed(folder, FLOW, options);
  expect(api.requests.at(-1)).toMatchObject({
    url: expect.stringContaining("updated_since=2025-03-01"),
    headers: { authorization: "Bearer a-test-token" },
  });
});

test("a job fetches the day's file and loads it", async () => {
  const { variables } = await startSftp(scratch({ "orders-2024-02-29.csv": "id\n7\n", "other.csv": "id\n8\n" }));
  const job = exampleIn("jobs.md", "name: Fetch", {
    "sftp.example.com": `${variables.HOST}\n    port: ${variables.PORT}\n    hostKey: ${variables.HOST_KEY}`,
    "user: etl": "user: ana",
  });
  const load = transformationOf({}, reading("in/*.csv"), { type: "text-file-output", file: "out.csv" });
  const folder = scratch({ [JOB]: job, "load-orders.transform.yaml": load });
  await succeed(folder, JOB, { variables: { SFTP_PASSWORD: PASSWORD } });
  expect(readFileSync(join(folder, "out.csv"), "utf8")).toBe("id\n7\n");
});

const copyRange = (where) =>
  transformationOf({ parameters: { FROM: {}, TO: {} } }, query("shop", `SELECT id FROM orders WHERE ${where}`), {
    type: "text-file-output",
    file: "from-${FROM}.csv",
  });
const rangeFrom = (folder, start) => readFileSync(join(folder, `from-${start}.csv`), "utf8");

test("an entry runs for each range of days", async () => {
  const days = query("shop", "SELECT '2025-01-01' AS first_day, '2025-01-31' AS last_day");
  const [each] = parse(exampleIn("jobs.md", "Load each"));
  const folder = project(stringify({ connections: { shop: sqlite } }), {
    [JOB]: jobOf({}, { type: "transformation", file: FLOW }, each),
    [FLOW]: transformationOf({}, days, { type: "rows-to-result" }),
    "load-range.transform.yaml": copyRange("day BETWEEN '${FROM}' AND '${TO}'"),
  });
  inDatabase(folder, (database) =>
    database.exec(
      "CREATE TABLE orders (id INTEGER, day TEXT); INSERT INTO orders VALUES (1, '2025-01-31'), (2, '2025-02-01')",
    ),
  );
  await succeed(folder, JOB);
  expect(rangeFrom(folder, "2025-01-01")).toBe("id\n1\n");
});

test("a table is loaded in ranges of a million keys", async () => {
  const job = exampleIn("workers.md", "# load.job.yaml");
  const folder = project(stringify({ connections: { shop: sqlite } }), {
    [JOB]: job,
    "ranges.transform.yaml": exampleIn("workers.md", "# ranges.transform.yaml"),
    "range.transform.yaml": copyRange(/# SELECT .* WHERE (.*)/.exec(job)[1]),
  });
  inDatabase(folder, (database) =>
    database.exec("CREATE TABLE orders (id INTEGER); INSERT INTO orders VALUES (1), (1000000), (1000001)"),
  );
  await succeed(folder, JOB);
  expect([rangeFrom(folder, 1), rangeFrom(folder, 1_000_001)]).toEqual(["id\n1\n1000000\n", "id\n1000001\n"]);
});

test("a check's result is as the manual shows it", async () => {
  const checks = [{ check: "unique", column: "id" }];
  const entry = { name: "Check orders", type: "checks", connection: "db", table: "orders", checks };
  const folder = project(stringify({ connections: { db: sqlite } }), { [JOB]: jobOf({}, entry) });
  const ids = Array.from({ length: 1200 }, (_, id) => `(${Math.max(3, id)})`);
  inDatabase(folder, (database) =>
    database.exec(`CREATE TABLE orders (id INTEGER); INSERT INTO orders VALUES ${ids.join()}`),
  );
  expect((await runJob(join(folder, JOB))).checks).toMatchObject(JSON.parse(exampleIn("checks.md", "offending")));
});

test("a converted flow's paths start where its original stood", async () => {
  const imported = exampleIn("kettle.md", "imported:");
  const files = ["a.csv", "${Internal.Entry.Current.Directory}/b.csv"];
  const folder = scratch({
    [`new/${FLOW}`]: withKeys(imported, reading(...files)),
    "etl/a.csv": "id\n1\n",
    "etl/b.csv": "id\n2\n",
  });
  expect(await succeed(folder, `new/${FLOW}`, { monitor: "S1" })).toEqual([{ id: 1 }, { id: 2 }]);
});

test("a run sends its lineage", async () => {
  const catalog = await startHttp((_, response) => response.end());
  const folder = scratch({
    "samovar.yaml": exampleIn("lineage.md", "LINEAGE_URL"),
    [FLOW]: transformationOf({}, oneRow),
  });
  await succeed(folder, FLOW, { variables: { LINEAGE_URL: catalog.url, LINEAGE_TOKEN: "a-test-token" } });
  await expect
    .poll(() => catalog.requests.map(({ body }) => JSON.parse(body)))
    .toMatchObject([{ eventType: "START", job: { namespace: "shop" } }, { eventType: "COMPLETE" }]);
});

test("an environment's variables take the place of the project's", async () => {
  const flow = transformationOf({}, oneRow, saying("${DB_HOST} ${DATA}"));
  const folder = project(exampleIn("settings.md", "environments:"), { [FLOW]: flow });
  const said = async (environment) => (await succeed(folder, FLOW, { environment, monitor: "S2" }))[0].said;
  expect([await said(), await said("prod")]).toEqual(["localhost data", "db.internal /srv/feeds"]);
});

test("a log file holds only the last run", async () => {
  const folder = scratch({ [FLOW]: withKeys(exampleIn("runs.md", "snapshotSeconds"), oneRow) });
  await succeed(folder, FLOW);
  await succeed(folder, FLOW);
  expect(readFileSync(join(folder, "logs", "a.log"), "utf8").match(/Started/g)).toHaveLength(1);
});

/** Takes uploads as S3 would, and keeps them. */
async function startBucket() {
  const objects = new Map();
  const { url } = await startHttp(({ method, url, body }, response) => {
    const [path] = url.split("?");
    if (method === "PUT") objects.set(path, body);
    const status = method === "HEAD" && !objects.has(path) ? 404 : 200;
    response.writeHead(status, { etag: '"1"' }).end(method === "PUT" ? "" : "<Result><UploadId>1</UploadId></Result>");
  });
  return { url, objects };
}

test("files come from a partner, a bank and a portal, and go to S3", async () => {
  const userKey = newSshKey();
  const partner = (await startSftp(scratch({ "out/orders-1.csv": "id\n1\n" }), { userKey })).variables;
  const bank = (await startFtp(scratch({ "a.csv": "id\n2\n" }), { tls: true })).variables;
  const portal = await startHttp((_, response) => response.end("id\n3\n"));
  const lake = await startBucket();
  const connections = exampleIn("remote-files.md", "connections:", {
    "sftp.example.com": `${partner.HOST}, port: ${partner.PORT}`,
    "SHA256:…": partner.HOST_KEY,
    "ftp.example.com": `${bank.HOST}, port: ${bank.PORT}, checkIdentity: false`,
    "AKIA…": `a-test-key, endpoint: "${lake.url}"`,
    "https://example.com": portal.url,
  });
  const gather = parse(readFileSync(join(packageFolder(), "assets/example/remote-files.transform.yaml"), "utf8"));
  const folder = scratch({
    "keys/ana": userKey,
    "remote-files.transform.yaml": stringify({ ...gather, ...parse(connections) }),
    [FLOW]: withKeys(connections, reading("ftp://bank/a.csv", `${portal.url}/a.csv`)),
  });
  const variables = { BANK_PASSWORD: PASSWORD, LAKE_SECRET: "a-test-secret", PORTAL_TOKEN: "a-test-token" };
  expect(await succeed(folder, FLOW, { variables, monitor: "S1" })).toEqual([{ id: 2 }, { id: 3 }]);
  expect(portal.requests[0].headers.authorization).toBe("Bearer a-test-token");

  const [[, file, ...flags]] = wordsOf(exampleIn("remote-files.md", "--param"));
  const parameters = Object.fromEntries(flags.filter((word) => word !== "--param").map((word) => word.split("=")));
  expect(await succeed(folder, file, { variables, parameters, monitor: "Read orders" })).toMatchObject([{ id: 1 }]);
  expect(Object.fromEntries(lake.objects)).toEqual({ "/sales/orders/orders.parquet": expect.stringMatching(/^PAR1/) });
});

onDatabases(() => {
  test("rows go from PostgreSQL to SQLite", async () => {
    const { variables } = await testDatabase("postgres");
    const connections = exampleIn("databases.md", "user: loader", {
      "database: sales": "database: ${DB_NAME}\n    port: ${DB_PORT}",
      "user: loader": "user: ${DB_USER}",
    });
    const store = { type: "table-output", connection: "local", table: "a", createTable: true };
    const folder = project(connections, {
      [FLOW]: transformationOf({}, query("sales", "SELECT 7 AS n"), store),
      "b.transform.yaml": transformationOf({}, query("local", "SELECT n FROM a")),
    });
    await succeed(folder, FLOW, { variables });
    expect(await succeed(folder, "b.transform.yaml", { monitor: "S1" })).toEqual([{ n: 7 }]);
  });

  /** A project whose `warehouse` has this schema. */
  async function withSchema(schema, files) {
    const { variables, connections, sql } = await testDatabase("postgres");
    await sql(`CREATE SCHEMA ${schema}`);
    onTestFinished(() => sql(`DROP SCHEMA ${schema} CASCADE`));
    const folder = project(stringify({ connections: { shop: sqlite, warehouse: connections.db } }), files);
    return { folder, variables, sql };
  }

  test("Replicate copies a table and those that fit a pattern", async () => {
    const job = jobOf({}, ...parse(exampleIn("replicate.md", "ref_*")).entries);
    const { folder, variables, sql } = await withSchema("staging", { [JOB]: job });
    inDatabase(folder, (database) =>
      database.exec(`CREATE TABLE orders (id INTEGER PRIMARY KEY, updated_at DATETIME); CREATE TABLE ref_teas (name TEXT PRIMARY KEY);
        INSERT INTO orders VALUES (7, '2025-03-01 10:00:00'); INSERT INTO ref_teas VALUES ('Assam')`),
    );
    await succeed(folder, JOB, { variables });
    expect(await sql("SELECT id, name FROM staging.orders, staging.ref_teas")).toEqual([[7, "Assam"]]);
  });

  test("a run is logged to tables", async () => {
    const { folder, variables, sql } = await withSchema("etl", {
      [FLOW]: withKeys(exampleIn("runs.md", "runTable"), oneRow),
    });
    const loaded = await loadToRun(join(folder, FLOW));
    const [{ text }] = await logTableSql(loaded.flow.logging, createEnvironment(loaded, { variables }));
    await sql(...text.split(";").filter((statement) => statement.trim()));
    await succeed(folder, FLOW, { variables });
    const logged = "SELECT r.status, s.stepname, p.batch FROM etl.run_log r, etl.step_log s, etl.performance_log p";
    expect((await sql(logged))[0]).toEqual(["end", "S1", 1]);
  });
}, ["postgres"]);
