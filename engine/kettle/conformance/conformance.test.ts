// Each fixtures/TOPIC/NAME.case.json names a Kettle file, and holds the results that Kettle 9.4 gives for it.
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { loadFlow } from "../../app/flows/load-flow.ts";
import { runFlow } from "../../app/runs/run-flow.ts";
import { onDatabases, testDatabase } from "../../testing/databases.ts";
import { ownHome } from "../../testing/runs.ts";
import { scratch } from "../../testing/scratch.ts";
import { forgetLocalZone } from "../../data/zone.ts";

const FIXTURES = join(import.meta.dirname, "fixtures");

const cases = readdirSync(FIXTURES, { recursive: true })
  .filter((path) => path.endsWith(".case.json"))
  .map((path) => ({ path, ...JSON.parse(readFileSync(join(FIXTURES, path), "utf8")) }));

/** One spelling for each value. Kettle takes empty text for null, and its times end at milliseconds. */
function comparable(value, kind) {
  if (value === null || value === "") return null;
  if (kind === "float" && Number.isFinite(Number(value))) return Number(Number(value).toPrecision(10)) + 0;
  if (kind === "exact" && /^-?(0|[1-9]\d*)(\.\d+)?$/.test(value))
    return String(value).replace(/\.0+$|(\.\d*[1-9])0+$/, "$1");
  const time = kind === "date" && /^(\d{4}-\d\d-\d\d)(?:T([\d:]{8})(?:\.(\d+))?Z?)?$/.exec(value);
  return time ? `${time[1]} ${time[2] ?? "00:00:00"}.${(time[3] ?? "").padEnd(3, "0").slice(0, 3)}` : value;
}

function expectRows(step, { fields, ordered, rows }, got) {
  const kinds = Object.values(fields);
  const lines = (table) => {
    const all = table.map((row) => JSON.stringify(row.map((value, at) => comparable(value, kinds[at]))));
    return ordered ? all : all.toSorted();
  };
  const names = Object.keys(fields);
  for (const row of got.slice(0, 1)) expect(Object.keys(row), step).toEqual(expect.arrayContaining(names));
  expect(lines(got.map((row) => names.map((name) => row[name]))), step).toEqual(lines(rows));
}

/** The flow that a case runs is its own, but may call or read any of the files beside it. */
async function check({ path, file, steps = {}, files = {}, ...expected }, variables = {}) {
  const folder = scratch();
  cpSync(dirname(join(FIXTURES, path)), folder, { recursive: true, filter: (each) => !each.endsWith(".case.json") });
  ownHome();
  vi.stubEnv("TZ", expected.timeZone ?? "UTC");
  forgetLocalZone();
  onTestFinished(forgetLocalZone);
  const { result } = await runFlow(await loadFlow(join(folder, file)), {
    parameters: expected.parameters,
    arguments: expected.arguments,
    variables: { PROJECT_HOME: folder, ...variables, ...expected.variables },
    monitor: Object.keys(steps),
  });
  expect(result.status, result.log).toBe(expected.status);
  if (expected.logIncludes) expect(result.log).toContain(expected.logIncludes);
  for (const [step, wanted] of Object.entries(steps)) expectRows(step, wanted, result.monitored[step].successRows);
  for (const [name, { text, encoding = "utf8" }] of Object.entries(files))
    expect(readFileSync(join(folder, name), encoding), name).toBe(text);
}

const named = (database) => cases.filter((each) => each.database === database).map((each) => [each.path, each]);

describe("Kettle's results", () => {
  test.for(named(undefined))("%s", ([, each]) => check(each));

  onDatabases(
    (type) =>
      test.for(named(type))("%s", async ([, each]) => {
        const database = await testDatabase(type);
        if (each.setup) await database.sql(...each.setup);
        await check(each, database.variables);
        for (const [sql, lines] of Object.entries(each.queries ?? {}))
          expect(await rowsAsText(type, database.variables, sql), sql).toEqual(lines);
      }),
    ["postgres", "mysql"],
  );
});

/** As the server spells the values, through its own driver and none of Samovar's conversions. */
async function rowsAsText(type, { DB_HOST, DB_PORT, DB_NAME, DB_USER, DB_PASSWORD }, sql) {
  const server = { host: DB_HOST, port: Number(DB_PORT), database: DB_NAME, user: DB_USER, password: DB_PASSWORD };
  let rows;
  if (type === "postgres") {
    const client = new (await import("pg")).Client({ ...server, types: { getTypeParser: () => String } });
    onTestFinished(() => client.end());
    await client.connect();
    ({ rows } = await client.query({ text: sql, rowMode: "array" }));
  } else {
    const client = await (await import("mysql2/promise")).createConnection(server);
    onTestFinished(() => client.end());
    [rows] = await client.query({ sql, rowsAsArray: true, typeCast: (field) => field.string("utf8") });
  }
  return rows.map((row) => row.map((value) => value ?? "NULL").join("\t"));
}
