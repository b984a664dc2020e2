import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { builtFile, packageFolder } from "../../base/built-file.ts";
import { loadSqlite } from "../../base/sqlite-module.ts";
import { runJob, runTransformation, streamTransformation } from "../../index.ts";
import { formatFlow } from "../../storage/repositories/flow-file.ts";
import { exampleIn } from "../../testing/manual.ts";
import { startHttp } from "../../testing/network-servers.mjs";
import { repositoryOf } from "../../testing/repositories.ts";
import { samovar } from "../../testing/run.ts";
import { dirtyOrders, ordersFlow, ownHome } from "../../testing/runs.ts";
import { scratch } from "../../testing/scratch.ts";
import { flowOf } from "../../testing/test-steps.ts";

beforeEach(() => void ownHome());

function exampleProject() {
  const folder = scratch();
  cpSync(join(packageFolder(), "assets", "example"), folder, { recursive: true });
  return folder;
}

const saved = (flow, files) => join(scratch({ ...files, "a.transform.yaml": flow }), "a.transform.yaml");
const greeting = formatFlow(
  flowOf({
    Say: { type: "formula", settings: { oneRow: true, formulas: [{ field: "said", expression: "'${P} ${V} ${1}'" }] } },
  }),
);
const endless = formatFlow(
  flowOf(
    {
      Make: { type: "generate-rows", settings: { endless: true, fields: [{ name: "a", value: "x" }] } },
      Write: { type: "text-file-output", settings: { file: "out.csv" } },
    },
    "Make > Write",
  ),
);

test("the examples in the docs print what they say, from the built package", () => {
  const cwd = exampleProject();
  mkdirSync(join(cwd, "node_modules"));
  symlinkSync(packageFolder(), join(cwd, "node_modules", "samovar"), "junction");
  const examples = [
    exampleIn("embedding.md", "await runTransformation"),
    exampleIn("embedding.md", "await runJob"),
    exampleIn("embedding.md", "of streamTransformation"),
  ];
  for (const code of examples) {
    writeFileSync(join(cwd, "example.mjs"), code);
    expect(execFileSync(process.execPath, ["example.mjs"], { cwd, encoding: "utf8" }).trim()).toBe(
      /^\/\/ (.*)/m.exec(code)[1],
    );
  }
});

test("the result is the command line's", async () => {
  const file = saved(ordersFlow, dirtyOrders);
  const printed = JSON.parse(samovar(["run", file, "--monitor", "Read", "--json"]).stdout);
  expect(printed).toMatchObject({ rejected: 3, monitored: { Read: { successCount: 2, errorCount: 3 } } });
  expect(await runTransformation({ file, monitor: "Read" })).toEqual({
    ...printed,
    log: expect.stringContaining("Finished"),
  });
});

test("runs at the same time keep their own values", async () => {
  const { repository } = await repositoryOf("sqlite", { "daily/greet.transform.yaml": greeting });
  const choice = { repository: repository.root, directory: "/daily", name: "greet", monitor: "Say" };
  const results = await Promise.all(
    [1, 2].map((n) => runTransformation(choice, { parameters: { P: n }, variables: { V: n }, arguments: [n] })),
  );
  expect(results.map(({ monitored }) => monitored.Say.successRows[0].said)).toEqual(["1 1 1", "2 2 2"]);
  expect((await runTransformation(choice)).log).toContain("${P} is not defined");
});

test("what cannot be run is a failure that says why", async () => {
  expect(await runJob(saved(greeting))).toEqual({
    status: "failure",
    log: expect.stringContaining("is a transformation, not a job"),
    monitored: {},
  });
  expect((await runTransformation("missing.ktr")).log).toContain("no such file");
  await expect(streamTransformation(saved(greeting), { monitor: "Say" }).next()).rejects.toThrow("${P} is not defined");
});

test.each([
  [{ params: { P: 1 } }, 'There is no option "params"'],
  [{ parameters: { P: new Date(0) } }, "parameters.P is wrong: expected text"],
  [{ parameters: { P: null } }, "${P} is not defined"],
  [{ logLevel: "info" }, "logLevel is wrong"],
  [{ memory: 512 }, "memory is wrong: expected a size"],
])("%j is refused", async (options, message) => {
  const result = await runTransformation(saved(greeting), options);
  expect(result).toMatchObject({ status: "failure", log: expect.stringContaining(message) });
});

test("a watcher that throws does not change how the run ends", async () => {
  const warn = vi.spyOn(process, "emitWarning").mockReturnValue();
  onTestFinished(() => warn.mockRestore());
  const onProgress = () => JSON.parse("{");
  const { status } = await runTransformation(saved(ordersFlow, dirtyOrders), {
    onProgress,
    onLog: async () => onProgress(),
  });
  expect([status, warn.mock.calls.length]).toEqual(["success", 2]);
});

test("the application's V8 flags stay as they are, and its Node flags do not reach the threads", () => {
  const cwd = scratch({
    "match.transform.yaml": greeting.replace("'${P} ${V} ${1}'", "matches('aa', '(a)+')"),
    "both.job.yaml": `samovar: 1
entries:
  - { name: Start, type: start, parallel: true }
  - { name: A, type: transformation, file: match.transform.yaml }
  - { name: B, type: transformation, file: match.transform.yaml }
hops: [{ from: Start, to: A }, { from: Start, to: B }]`,
  });
  const code = `import { cachedDataVersionTag as flags } from "node:v8";
    import { runJob, runTransformation } from ${JSON.stringify(pathToFileURL(builtFile("index.js")))};
    const before = flags();
    const runs = [await runTransformation("match.transform.yaml"), await runJob("both.job.yaml")];
    console.log(...runs.map(({ status }) => status), flags() === before);`;
  const printed = execFileSync(process.execPath, ["--input-type=module", "-e", code], { cwd, encoding: "utf8" });
  expect(printed.trim()).toBe("success success true");
});

test("a stream holds the run back, and leaving it undoes the run", async () => {
  const file = saved(endless);
  let [batchRows, last] = [0, undefined];
  for await (const { rows } of streamTransformation(file, {
    monitor: "Write",
    onProgress: (progress) => (last = progress),
  })) {
    batchRows = rows.length;
    await setTimeout(200);
    break;
  }
  expect(last.state).toBe("stopped");
  expect(last.metrics[0].written).toBeLessThan(12 * batchRows);
  expect(existsSync(join(file, "..", "out.csv"))).toBe(false);
});

test("a signal stops a run", async () => {
  const stop = new AbortController();
  const { status, monitored } = await runTransformation(saved(endless), {
    monitor: "Make",
    signal: stop.signal,
    onRows: () => stop.abort(),
  });
  expect([status, monitored.Make.successRows, monitored.Make.successCount > 0]).toEqual(["stopped", [], true]);
});

test("the old shop is migrated once, and its bad order when that is corrected", async () => {
  const folder = exampleProject();
  const run = () => runTransformation(join(folder, "migration", "old-shop.transform.yaml"));
  expect(await run()).toMatchObject({ status: "success", rejected: 1 });
  const orders = join(folder, "migration", "old-orders.csv");
  writeFileSync(orders, readFileSync(orders, "utf8").replace("C-199", "C-105"));
  expect((await run()).rejected).toBeUndefined();
  const database = new (loadSqlite())(join(folder, "app.sqlite"));
  const count = (table: string) => database.prepare(`SELECT count(*) FROM ${table}`).pluck().get();
  expect(["customer", "contacts", "town", "sale", "items", "tea"].map(count)).toEqual([5, 6, 3, 4, 6, 3]);
  database.close();
});

test("the star schema loads offline, and from an API after resuming past a failure", async () => {
  const folder = exampleProject();
  const job = join(folder, "star-schema", "warehouse.job.yaml");
  function counts() {
    const database = new (loadSqlite())(join(folder, "warehouse.sqlite"));
    const sql = `SELECT count(*), count(DISTINCT tea_key), (SELECT count(*) FROM dim_tea WHERE origin = 'Kenya') FROM fact_sales
      JOIN dim_customer USING (customer_key) JOIN dim_tea USING (tea_key) JOIN dim_day USING (day_key) WHERE customer_key > 0 AND tea_key > 0`;
    const row = database.prepare(sql).raw().get();
    database.close();
    return row;
  }
  expect(await runJob(job)).toMatchObject({ status: "success" });
  expect(counts()).toEqual([360, 10, 0]);

  const { teas } = JSON.parse(readFileSync(join(folder, "data", "teas.json"), "utf8"));
  const { url } = await startHttp((request, response, count) => {
    const page =
      request.url === "/"
        ? { teas, next: "/more" }
        : { teas: [{ name: "Purple", kind: "green", origin: "Kenya" }], next: null };
    response.writeHead(count === 1 ? 500 : 200).end(JSON.stringify(page));
  });
  const run = () => runJob(job, { parameters: { TEA_API: url } });
  expect((await run()).status).toBe("failure");
  const { status, log } = await run();
  expect([status, log.includes("Read customers"), counts()]).toEqual(["success", false, [360, 10, 1]]);
});
