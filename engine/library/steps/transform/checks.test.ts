import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runFlow } from "../../../app/runs/run-flow.ts";
import { runStore } from "../../../storage/history/store.ts";
import { onDatabases, testDatabase } from "../../../testing/databases.ts";
import { jobAround } from "../../../testing/jobs.ts";
import { runStep } from "../../../testing/run.ts";
import { ownHome, placed } from "../../../testing/runs.ts";
import { parseFlow } from "../../../storage/repositories/flow-file.ts";
import { describeFailures } from "../../../runtime/planning/rejections.ts";

const hoursAgo = (hours: number) => new Date(Date.now() - hours * 3_600_000).toISOString();
const column = (type: string, ...values) => ({ fields: { a: type }, rows: values.map((value) => [value]) });

async function checked(check, input, other?, options = {}) {
  let found;
  const offenders: string[] = [];
  const run = await runStep(
    "checks",
    { checks: [{ field: "a", ...check, ...(other && { other: "b" }) }] },
    {
      input,
      sideInputs: other && { b: other },
      batchRows: 2,
      checked: (_, [finding]) => (found = finding),
      failedRows: (_, { failures }) => offenders.push(...failures.map(describeFailures)),
      ...options,
    },
  );
  return { ...run, found, offenders };
}

test.each([
  [{ check: "unique" }, column("integer", 1, null, 2, null, 1, 1), ['a "1" is a duplicate', 'a "1" is a duplicate']],
  [{ check: "not-null" }, column("text", "", null), ["a is missing"]],
  [{ check: "accepted", values: ["1.50"] }, column("decimal", "1.5", null, "2"), ['a "2" is not one of 1.50']],
  [{ check: "range", min: "2.5" }, column("integer", 3, 2, null), ['a "2" is not at least 2.5']],
  [{ check: "range", max: "9007199254740992" }, column("integer", "9007199254740993"), [/is not at most/]],
  [{ check: "range", min: "0", max: "10" }, column("text", "9", "10", "11", "ten"), [/"11" is not between/, /"ten"/]],
  [{ check: "range", min: "0", max: "10" }, column("float", 1, "NaN"), [/NaN/]],
  [{ check: "range", max: "2024-02-29" }, column("date", "2024-02-29", "2024-03-01"), [/2024-03-01/]],
  [{ check: "pattern", pattern: "\\d{3}" }, column("text", "123", "1234", null), ['a "1234" does not fit \\d{3}']],
  [{ check: "condition", condition: "10 / a > 1" }, column("integer", 1, 20, 0), [/breaks the rule/, /zero/]],
])("%j finds its offenders, and no row goes on", async (check, input, offenders) => {
  const run = await checked(check, input);
  expect(run.offenders).toEqual(offenders.map((each) => (each instanceof RegExp ? expect.stringMatching(each) : each)));
  expect(run.found).toMatchObject({ outcome: "failed", rows: input.rows.length, offending: offenders.length });
  expect([run.status, run.rows]).toEqual(["failure", []]);
});

const four = column("integer", 1, 2, 3, null);

test.each([
  [{ check: "not-null", tolerance: "1" }, four, "passed", "1 of 4 rows offends, within the tolerance of 1"],
  [{ check: "not-null", tolerance: "25%" }, four, "passed"],
  [{ check: "not-null", tolerance: "24.9%" }, four, "failed"],
  [{ check: "not-null", level: "warn", name: "Complete" }, four, "warned"],
  [{ check: "row-count", min: "1" }, column("integer"), "failed", "0 rows"],
  [{ check: "row-count", min: "4", max: "4" }, four, "passed", "4 rows"],
  [{ check: "row-count", min: "5", tolerance: "20%" }, four, "passed"],
  [{ check: "row-count", max: "2", tolerance: "1" }, four, "failed"],
  [{ check: "freshness", age: 3 }, column("instant", hoursAgo(9), hoursAgo(2), null), "passed"],
  [{ check: "freshness", age: 90, unit: "minutes" }, column("instant", hoursAgo(2)), "failed"],
  [{ check: "freshness", age: 1, tolerance: "2" }, column("text", hoursAgo(2)), "passed"],
  [{ check: "freshness", age: 1 }, column("instant", hoursAgo(48), "9999-12-31T00:00:00Z"), "failed"],
  [{ check: "freshness", age: 1, unit: "days" }, column("date", hoursAgo(20).slice(0, 10)), "passed"],
  [{ check: "freshness", age: 1, tolerance: "100%" }, column("instant"), "failed", "there is no a up to now"],
])("%j is judged with its tolerance", async (check, input, outcome, finding = expect.any(String)) => {
  const run = await checked(check, input);
  expect(run.found).toMatchObject({ outcome, finding });
  expect(run.rows).toHaveLength(outcome === "failed" ? 0 : input.rows.length);
});

test.each([
  [{}, column("float", 0.1, 0.2), column("decimal", "0.3"), "passed", "both are 0.3"],
  [{}, column("integer", "9007199254740993"), column("integer", "9007199254740992"), "failed", /1 apart/],
  [{ tolerance: "1%" }, column("decimal", "-101"), column("text", "-100"), "passed", /within/],
  [{ tolerance: "0.01" }, column("decimal", "1.02"), column("integer", 1), "failed", /1.02 here and 1 there/],
  [{}, column("text", "1", "n/a"), column("integer", 1), "failed", /1 of 2 rows could not be read/],
  [{ field: undefined }, four, column("text", "x"), "failed", /4 here and 1 there/],
])("totals are exact: %j %j", async (check, input, other, outcome, finding) => {
  const { found } = await checked({ check: "total", ...check }, input, other);
  expect(found).toMatchObject({ outcome, finding: expect.stringMatching(finding) });
});

test("keys of several fields and other types are counted rightly when memory runs out", async () => {
  const rows = Array.from({ length: 5000 }, (_, at) => [String(at % 3500), at % 2]);
  const input = { fields: { a: "text", line: "integer" }, rows: [...rows, ["x", 0], ["y", null]] };
  const other = { fields: { id: "integer", n: "integer" }, rows: rows.slice(0, 3000).map(([a, n]) => [Number(a), n]) };
  const options = { memory: 20_000, batchRows: 500 };
  const repeated = await checked({ check: "unique", with: ["line"], level: "warn" }, input, undefined, options);
  expect([repeated.found.offending, repeated.offenders.length]).toEqual([1500, 1000]);
  expect(repeated.rows).toEqual(input.rows);
  const related = { check: "relationship", with: ["line"], otherField: "id", otherWith: ["n"] };
  expect((await checked(related, input, other, options)).found.offending).toBe(501);
});

test.each([
  [{ check: "unique", tolerance: "few" }, 'The tolerance "few" is not like 10 or 0.5%'],
  [{ check: "range" }, "needs a least or a greatest value"],
  [{ check: "range", min: "low" }, '"low" is not an integer'],
  [{ check: "freshness", age: 1 }, "Freshness needs times"],
  [{ check: "relationship" }, "needs a second source"],
])("%j is refused before the run", async (check, message) => {
  const { started, error } = await runStep("checks", { checks: [{ field: "a", ...check }] }, { input: four }).catch(
    (thrown) => ({ started: false, error: thrown }),
  );
  expect([started, error.message]).toEqual([false, expect.stringContaining(message)]);
});

const load = (settings: string, output: string) => `samovar: 1
name: load
steps:
  - { name: Rows, type: text-file-input, file: ids.csv }
  - { name: Checks, type: checks, ${settings} }
  - { name: Out, ${output} }
hops: [{ from: Rows, to: Checks }, { from: Checks, to: Out }]`;
const files = { "ids.csv": "id,name\n1,a\n2,b\n3,c\n1,d\n" };

test("a failed check leaves the old rows, even in a table that is emptied and has a commit size", async () => {
  const database = await testDatabase("sqlite");
  await database.sql("CREATE TABLE t (id INTEGER, name TEXT)", "INSERT INTO t VALUES (9, 'old')");
  const output = "type: table-output, connection: db, table: t, existingRows: truncate, commitRows: 1";
  const { flow } = parseFlow(load("checks: [{ check: unique, field: id }]", output), "a.transform.yaml");
  expect((await database.run(flow, { files, batchRows: 1 })).error.step).toBe("Checks");
  expect(await database.sql("SELECT name FROM t")).toEqual([["old"]]);
});

test("without holdRows, rows go on at once, and the check still fails the run", async () => {
  const run = await runStep(
    "checks",
    { checks: [{ check: "not-null", field: "a" }], holdRows: false },
    { input: four },
  );
  expect([run.status, run.rows]).toEqual(["failure", four.rows]);
});

test.each([{}, { timeoutSeconds: 60 }])("a job keeps the results and rows of its transformation (%j)", async (own) => {
  ownHome();
  const job = jobAround("transformation", { file: "load.transform.yaml" });
  Object.assign(job.steps[1], own);
  const text = load("checks: [{ check: unique, field: id, level: warn }]", "type: text-file-output, file: out.csv");
  const loaded = placed(job, { ...files, "load.transform.yaml": text });
  const { result, record } = await runFlow({ ...loaded, file: join(loaded.file, "../a.job.yaml") });
  expect(result).toMatchObject({ status: "success", checks: [{ step: "Entry › Checks", outcome: "warned" }] });
  expect(result.log).toContain("Finished with 1 broken check");
  expect((await runStore.read(record.id)).checks).toEqual(result.checks);
  expect(existsSync(join(loaded.file, "../out.csv"))).toBe(true);
  const stored = await runStore.rejectedRows(`${record.id}.1`);
  expect(stored.causes()).toMatchObject([{ fate: "flagged", rows: 1 }]);
  expect(stored.page(0, 0, 9)).toMatchObject([{ values: [1, "d"], origin: { position: 5 } }]);
});

onDatabases((type) => {
  test("the entry checks a table, and reconciles it with one in another database", async () => {
    ownHome();
    const database = await testDatabase(type);
    const ledger = await testDatabase("sqlite");
    const { table, variables } = database;
    await database.sql(
      `CREATE TABLE ${table} (id INTEGER, line INTEGER, amount DECIMAL(9,2), day DATE)`,
      `INSERT INTO ${table} VALUES (1, 1, 0.1, '2020-01-01'), (1, 2, 0.2, NULL), (1, 2, 5, NULL), (9, 9, 9, NULL)`,
    );
    await ledger.sql(
      "CREATE TABLE sums (n INTEGER, place INTEGER, sum DECIMAL(9,2))",
      "INSERT INTO sums VALUES (1, 1, 5.3), (2, 2, 7)",
    );
    const other = { otherConnection: "ledger", otherTable: "sums" };
    const flow = jobAround("checks", {
      connection: "db",
      table,
      where: "id < 9 -- not the test row",
      checks: [
        { check: "unique", column: "ID", with: ["line"], name: "Lines" },
        {
          check: "relationship",
          column: "id",
          with: ["line"],
          ...other,
          otherColumn: "n",
          otherWith: ["place"],
          level: "warn",
        },
        { check: "total", column: "amount", ...other, otherColumn: "sum", otherWhere: "n = 1" },
        { check: "freshness", column: "day", age: 2, unit: "days", level: "warn" },
        { check: "accepted", column: "line", values: ["2"], tolerance: 1 },
        { check: "range", column: "amount", min: 0, max: 5 },
        { check: "pattern", column: "id", pattern: "\\d" },
        { check: "condition", condition: "line >= id" },
      ],
    });
    flow.connections = { ...database.connections, ledger: { type: "sqlite", file: join(ledger.folder, "db.sqlite") } };
    const { result, record } = await runFlow({ flow, file: join(database.folder, "a.job.yaml") }, { variables });
    expect(record.error.message).toContain('The check "Lines" failed: 1 of 3 rows offends');
    expect(result.checks.map(({ outcome, offending }) => `${outcome} ${offending}`).join()).toBe(
      "failed 1,warned 2,passed 0,warned 0,passed 1,passed 0,passed 0,passed 0",
    );
    const causes = (await runStore.rejectedRows(record.id)).causes();
    expect(causes.map(({ code }) => code).sort()).toEqual(["DUPLICATE", "NOT_ACCEPTED", "NOT_FOUND"]);
  });
});

test("a value that its column's type cannot hold offends against the checks of that column only", async () => {
  const { sql, folder } = await testDatabase("sqlite");
  await sql("CREATE TABLE t (id INTEGER, n INTEGER)", "INSERT INTO t VALUES (1, 1), (2, 'many')");
  const checks = [
    { check: "range", column: "n", min: 0 },
    { check: "not-null", column: "id" },
  ];
  const flow = jobAround("checks", { connection: "db", table: "t", checks });
  const { result } = await runFlow({ flow, file: join(folder, "a.job.yaml") });
  expect(result.checks.map(({ offending }) => offending)).toEqual([1, 0]);
});
