import { expect, test } from "vitest";
import { conversionRules } from "../../shared/conversion-rules.ts";
import { runStep, runTestFlow } from "../testing/run.ts";

async function converted(from, value, to, conventions) {
  const input = { fields: [{ name: "v", ...from }], rows: [[value]] };
  const { rows, error } = await runStep("select-fields", { fields: [{ field: "v", ...to }] }, { input, conventions });
  return error ? "refused" : rows.length > 0 ? rows[0][0] : "fails";
}

const text = { type: "text" };
const datetime = (mask) => ({ type: "datetime", mask });

/** A rule and its other choice; a value and what it becomes; and the results without and with that choice. */
const cases = [
  ["defaultMasks", "kettle", { type: "float" }, 7, text, "7", "7.0"],
  ["fractionToInteger", "allow", { type: "decimal" }, "2.7", { type: "integer" }, "fails", 2],
  ["extraDigits", "drop", { type: "integer" }, "9007199254740993", { type: "float" }, "fails", 2 ** 53],
  ["trailingText", "ignore", text, "2024-01-31garbage", { type: "date", mask: "yyyy-MM-dd" }, "fails", "2024-01-31"],
  ["grouping", "anywhere", text, "1,5", { type: "integer", mask: "#,##0" }, "fails", 15],
  ["surroundingSpaces", "error", text, " 5", { type: "integer" }, 5, "fails"],
  ["numberForms", "mask", text, "+5", { type: "integer" }, 5, "fails"],
  ["nonFiniteWords", "read", text, "-infinity", { type: "date" }, "fails", "-infinity"],
  ["dateParts", "loose", text, "31/12/24", { type: "date", mask: "dd/MM/yyyy" }, "fails", "0024-12-31"],
  [
    "secondFractions",
    "milliseconds",
    text,
    "1.5",
    datetime("s.S"),
    "1970-01-01T00:00:01.500",
    "1970-01-01T00:00:01.005",
  ],
  ["skippedTimes", "error", text, "2024-03-31 02:30", { type: "datetime" }, "2024-03-31T02:30:00", "fails"],
  ["doubtfulMasks", "allow", { type: "date" }, "2024-02-01", { ...text, mask: "YYYY-MM-DD" }, "refused", "2024-02-32"],
  ["carriedMasks", "always", { ...text, mask: "dd.MM.yyyy" }, "31.01.2024", { type: "date" }, "fails", "2024-01-31"],
];

test.for(cases)(
  "%s: %s changes its own case, and no other rule does",
  async ([rule, choice, from, value, to, plain, other]) => {
    const zone = "Europe/Berlin";
    const others = Object.fromEntries(cases.filter(([each]) => each !== rule && each !== "defaultMasks"));
    expect(await converted(from, value, to, { zone })).toEqual(plain);
    expect(await converted(from, value, to, { zone, ...others })).toEqual(plain);
    expect(await converted(from, value, to, { zone, [rule]: choice })).toEqual(other);
    const overridden = {
      zone,
      conversion: "kettle",
      defaultMasks: "plain",
      [rule]: Object.keys(conversionRules[rule].labels)[0],
    };
    expect(await converted(from, value, to, overridden)).toEqual(plain);
  },
);

test("databaseCasts: loose lets a number into a column for dates", async () => {
  const run = (conventions) =>
    runTestFlow(`
samovar: 2
conventions: ${conventions}
connections: { db: { type: sqlite, file: db.sqlite } }
steps:
  - { name: Make, type: execute-sql, connection: db, sql: CREATE TABLE days (day DATE) }
  - { name: Rows, type: data-grid, fields: [{ name: day, type: integer }], rows: [["20240131"]] }
  - { name: Write, type: table-output, connection: db, table: days }
hops: [{ from: Rows, to: Write }]`);
  expect((await run("{}")).error?.message).toMatch("does not suit a column of type date");
  expect((await run("{ databaseCasts: loose }")).error).toBeUndefined();
});

const scripted = (version, conventions, dialect = "") => `
samovar: ${version}
conventions: ${conventions}
steps:
  - { name: Rows, type: data-grid, fields: [{ name: n, type: decimal }], rows: [["2.7"]] }
  - { name: Script, type: javascript, script: var cut = n, fields: [{ name: cut, type: integer }], onError: set-aside ${dialect} }
  - { name: Convert, type: select-fields, fields: [{ field: n, type: integer }], onError: set-aside }
hops: [{ from: Rows, to: Script }, { from: Rows, to: Convert }]`;

test.for([
  ["version 1's Kettle masks are the whole preset and the dialect", scripted(1, "{ defaultMasks: kettle }"), [1, 1]],
  ["version 2's are only masks", scripted(2, "{ defaultMasks: kettle }"), [0, 0]],
  ["the preset leaves scripts alone", scripted(2, "{ conversion: kettle }"), [0, 1]],
  ["the dialect leaves other steps alone", scripted(2, "{}", ", dialect: kettle"), [1, 0]],
])("%s", async ([, flow, passed]) => {
  const { rows, error } = await runTestFlow(flow);
  expect(error).toBeUndefined();
  expect([rows("Script").length, rows("Convert").length]).toEqual(passed);
});
