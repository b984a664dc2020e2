import { setTimeout } from "node:timers/promises";
import { expect, test } from "vitest";
import { batchFromJson } from "../../data/json.ts";
import { importFlow } from "../../kettle/importer/import-flow.ts";
import { importLogging } from "../../kettle/importer/logging.ts";
import { parseXml } from "../../kettle/mapping/xml.ts";
import { runFlow } from "../../app/runs/run-flow.ts";
import { onDatabases, testDatabase } from "../../testing/databases.ts";
import { ktr } from "../../testing/kettle.ts";
import { testSource } from "../../testing/runs.ts";
import { flowOf } from "../../testing/test-steps.ts";
import { readLogging } from "./read-settings.ts";
import { logTableSql } from "./table.ts";
import { createEnvironment } from "../../sdk/environment/environment.ts";

const id = [{ name: "id", type: "integer" }];

/** It loads a table on the connection that it logs to. */
async function loggedFlow(type, runTable = {}) {
  const { table, environment, variables, connected } = await testDatabase(type);
  const source = testSource(async function* () {
    for (let count = 0; count < 4; count++) yield await setTimeout(30, batchFromJson([[1], [2], [3]], id));
  }, id);
  const load = { type: "table-output", settings: { connection: "db", table, createTable: true } };
  const on = (log) => ({ connection: "db", table: `${table}_${log}` });
  const logging = {
    snapshotSeconds: 0.05,
    runTable: { ...on("runs"), keepDays: 1, ...runTable },
    stepTable: on("steps"),
    performanceTable: on("speed"),
  };
  const {
    file,
    flow: { connections },
  } = environment.data;
  const flow = { ...flowOf({ Source: source, Load: load }, "Source > Load"), name: "it's", connections, logging };
  const scripts = () => logTableSql(readLogging(flow, environment), createEnvironment({ flow, file }, { variables }));
  return {
    flow,
    file,
    scripts,
    run: (parameters, monitor, more) => runFlow({ flow, file }, { variables, parameters, monitor, ...more }),
    create: () => connected(async (database) => database.runScript((await scripts())[0].text)),
    /** `@runs` stands for that log table. */
    rows: (query) =>
      connected(async (database) => {
        const text = query.replace("@", `${table}_`);
        return (await database.table(text)).rows.map((row) => row.map(String));
      }),
  };
}

onDatabases((type) => {
  test("Kettle's batch ID and date range come from the run table", async () => {
    const { flow, create, rows, run } = await loggedFlow(type);
    const field = ["batch ID", "start date range", "end date range"].map((kind) => ({ name: kind, type: kind }));
    const info = { log: { "trans-log-table": { connection: "db", table: "runs" } } };
    const text = ktr([{ name: "Info", type: "SystemInfo", fields: { field } }], { info });
    const { steps, hops } = (await importFlow(Buffer.from(text), "info.ktr")).flow;
    Object.assign(flow, { steps, hops });
    await create();
    const seen = async () => Object.values((await run({}, ["Info"])).result.monitored.Info.successRows[0]);
    const [first, second] = [await seen(), await seen()];
    const ends = (await rows("SELECT ENDDATE FROM @runs ORDER BY ID_BATCH")).flat();
    expect([first.slice(0, 2), second[0]]).toEqual([[1, "1900-01-01T00:00:00"], 2]);
    expect([first[2], second[1], second[2]].map(Date.parse)).toEqual([ends[0], ...ends].map(Date.parse));
  });

  test("the log tables are generated, and the intervals add up to the totals", async () => {
    const { run, scripts, create, rows } = await loggedFlow(type);
    const refused = await run();
    expect([refused.started, refused.record.error.message]).toEqual([
      false,
      expect.stringMatching(/no log table.*CREATE TABLE/s),
    ]);
    await create();
    expect(await scripts()).toEqual([]);
    for (const _ of [1, 2]) expect((await run()).result.log).not.toMatch(/WARNING|ERROR/);

    const runs = await rows(
      "SELECT ID_BATCH, TRANSNAME, STATUS, LINES_OUTPUT, ERRORS, STARTDATE, ENDDATE, LOG_FIELD FROM @runs ORDER BY 1",
    );
    expect(runs.map((row) => row.slice(0, 5).join())).toEqual(["1,it's,end,12,0", "2,it's,end,12,0"]);
    expect([runs[1][5], runs[1][7]]).toEqual([runs[0][6], expect.stringContaining("Finished")]);
    const totals = (log) =>
      rows(
        `SELECT STEPNAME, SUM(LINES_READ), SUM(LINES_WRITTEN) FROM @${log} WHERE ID_BATCH = 2 GROUP BY STEPNAME ORDER BY 1`,
      );
    expect(await totals("steps")).toEqual([
      ["Load", "12", "12"],
      ["Source", "0", "12"],
    ]);
    expect(await totals("speed")).toEqual(await totals("steps"));
    expect(Number(await rows("SELECT MAX(SEQ_NR) FROM @speed"))).toBeGreaterThan(1);

    await run({ "logged\0": "as a stray parameter" });
    expect(await rows("SELECT STATUS FROM @runs WHERE ID_BATCH = 3")).toEqual([["end"]]);
  });
});

onDatabases(
  (type) => {
    test("runs that start together get batch numbers of their own", async () => {
      const { flow, run, create, rows } = await loggedFlow(type);
      await create();
      flow.steps[1] = { name: "Load", type: "dummy", settings: {} };
      await Promise.all([run(), run(), run()]);
      expect(await rows("SELECT COUNT(*), COUNT(DISTINCT ID_BATCH) FROM @runs")).toEqual([["3", "3"]]);
    });
  },
  ["sqlite", "postgres"],
);

test("the start date of a first run is 1900, or the flow's own default, and a retry does not move it", async () => {
  const { flow, file, run, create } = await loggedFlow("sqlite");
  await create();
  const formulas = [{ field: "since", expression: "'${Log.StartDate}'" }];
  Object.assign(flow, { steps: [{ name: "Say", type: "formula", settings: { oneRow: true, formulas } }], hops: [] });
  const since = async (more) => (await run({}, ["Say"], more)).result.monitored.Say.successRows[0].since;
  expect(createEnvironment({ flow, file }).expand("${Log.StartDate}")).toBe("1900-01-01 00:00:00.000");
  expect(await since()).toBe("1900-01-01 00:00:00.000");

  Object.assign(flow, { name: "other", parameters: { "Log.StartDate": { default: "1970-01-01" } } });
  expect(await since()).toBe("1970-01-01");
  const beforeRetry = await since({ retryOf: "an earlier run" });
  expect([beforeRetry.slice(0, 2), await since()]).toEqual(["20", beforeRetry]);
});

test("a resumed job's dates end where its first attempt read its sources", async () => {
  const { flow, run, create, rows } = await loggedFlow("sqlite");
  const entry = (name, type, settings, more) => ({ name, type, settings, ...more });
  const steps = [
    entry("Start", "start", {}),
    entry("Extract", "dummy", {}, { checkpoint: true }),
    entry("Load", "evaluate", { condition: "1 = 2" }),
  ];
  const hops = [
    { from: "Start", to: "Extract" },
    { from: "Extract", to: "Load" },
  ];
  Object.assign(flow, { kind: "job", steps, hops, logging: { jobTable: flow.logging.runTable } });
  await create();
  await run();
  steps[2].settings.condition = "1 = 1";
  await setTimeout(5);
  expect((await run()).result.status).toBe("success");
  const [first, second] = (await rows("SELECT ENDDATE FROM @runs ORDER BY ID_JOB")).flat().map(Date.parse);
  expect(second).toBeLessThanOrEqual(first);
});

test("a failed run is logged too, in the columns that the flow chose", async () => {
  const columns = [
    { value: "STATUS", column: "state" },
    { value: "ERRORS" },
    { value: "LINES_WRITTEN", step: "Source" },
  ];
  const { flow, run, create, rows } = await loggedFlow("sqlite", { columns });
  await create();
  flow.steps[1].settings.createTable = false;
  await run();
  expect(await rows("SELECT * FROM @runs")).toEqual([["stop", "1", expect.any(String)]]);
});

const imported = (info) => importLogging(parseXml(`<transformation><info>${info}</info></transformation>`, "a.ktr"));
const field = (name, more = "", enabled = "Y") => `<field><id>${name}</id><enabled>${enabled}</enabled>${more}</field>`;

test("log tables are taken from Kettle files, old and new", () => {
  const fields =
    field("ID_BATCH", "<name>BATCH</name>") +
    field("LINES_READ", "<subject>In</subject>") +
    field("LOG_FIELD", "", "N");
  const runTable = `<trans-log-table><connection>db</connection><schema>etl</schema><table>runs</table><timeout_days>7</timeout_days>${fields}</trans-log-table>`;
  const others =
    "<perf-log-table><connection>db</connection><table>speed</table></perf-log-table><step-log-table><connection/><table/></step-log-table>";
  const capture =
    "<capture_step_performance>Y</capture_step_performance><step_performance_capturing_delay>500</step_performance_capturing_delay>";
  expect(imported(`<log>${runTable}${others}</log>${capture}`)).toEqual({
    snapshotSeconds: 0.5,
    runTable: {
      connection: "db",
      table: "etl.runs",
      keepDays: 7,
      columns: [
        { value: "ID_BATCH", column: "BATCH" },
        { value: "LINES_READ", step: "In" },
      ],
    },
    performanceTable: { connection: "db", table: "speed" },
  });
  expect(imported(`<log>${others}</log>`)).toBeUndefined();
  const old = imported(
    "<log><write>Out</write><connection>db</connection><table>runs</table><use_batchid>N</use_batchid></log>",
  );
  expect(old.runTable.columns).toContainEqual({ value: "LINES_WRITTEN", step: "Out" });
  expect(old.runTable.columns).not.toContainEqual({ value: "ID_BATCH" });
});
