import { join } from "node:path";
import { expect, test } from "vitest";
import type { Tags } from "../../testing/kettle.ts";
import { kjb, ktr, writeText } from "../../testing/kettle.ts";
import { scratch } from "../../testing/scratch.ts";
import { convertTree } from "../migration/convert.ts";
import { importFlow } from "./import-flow.ts";

const under = (properties: string, text: string) =>
  importFlow(Buffer.from(text), join(scratch({ "kettle.properties": properties }), "flow"));
const field = [
  { name: "s", type: "String" },
  { name: "n", type: "Integer" },
];
const grid: Tags = { name: "Rows", type: "DataGrid", fields: { field }, data: { line: { item: [{}, {}] } } };
const sum = { name: "Sum", type: "MemoryGroupBy", fields: { field: { aggregate: "t", subject: "n", type: "SUM" } } };
const summing = ktr([grid, sum, { name: "Pass", type: "Dummy" }, writeText("out")]);

test.for([
  ["KETTLE_AGGREGATION_ALL_NULLS_ARE_ZERO=Y", ["Sum"]],
  ["KETTLE_DEFAULT_DATE_FORMAT=yyyy-MM-dd", ["Rows", "Sum", "Write"]],
  ["KETTLE_AGGREGATION_ALL_NULLS_ARE_ZERO=N", []],
  ["KETTLE_DEFAULT_DATE_FORMAT=", []],
  ["KETTLE_TIMESTAMP_NUMBER_CONVERSION_MODE=LEGACY", []],
  ["KETTLE_COMPATIBILITY_JSON_INPUT_LEGACY_MODE=Y", []],
  ["KETTLE_REDIRECT_STDOUT=Y", []],
] as [string, string[]][])("%s leaves %j to Kettle", async ([line, names]) => {
  const { flow, report } = await under(line, summing);
  expect(flow.steps.filter(({ type }) => type === "kettle").map(({ name }) => name)).toEqual(names);
  const reason = expect.stringContaining(line.split("=")[0]);
  expect(report.unsupported).toMatchObject(names.map((step) => ({ step, reason })));
});

test.for([
  ["", true, null],
  ["KETTLE_EMPTY_STRING_DIFFERS_FROM_NULL=Y", false, ""],
  ["KETTLE_EMPTY_STRING_DIFFERS_FROM_NULL=Y\nKETTLE_DO_NOT_NORMALIZE_NULL_STRING_TO_EMPTY=Y", false, null],
] as const)("empty text follows %j", async ([lines, emptyTextIsNull, cell]) => {
  const { flow, report } = await under(lines, summing);
  expect(report.unsupported).toEqual([]);
  expect(flow.conventions).toMatchObject({ emptyTextIsNull });
  expect(flow.steps[0].settings.rows).toEqual([[cell, null]]);
});

test.for([
  [
    "KETTLE_COMPATIBILITY_DB_LOOKUP_USE_FIELDS_RETURN_TYPE_CHOSEN_IN_UI=Y",
    { type: "DBLookup", connection: "db", lookup: { table: "t" } },
    "columnTypes",
  ],
  ["KETTLE_SPLIT_FIELDS_REMOVE_ENCLOSURE=true", { type: "FieldSplitter", enclosure: "'" }, "keepEnclosure"],
  ["KETTLE_JSON_INPUT_INCLUDE_NULLS=Y", { type: "JsonInput", IsInFields: "Y", valueField: "s" }, "skipNullRows"],
] as [string, Tags, string][])("%s becomes a setting", async ([line, tags, setting]) => {
  const text = ktr([grid, { name: "Step", ...tags }]);
  expect((await under("", text)).flow.steps[1].settings[setting]).toBe(true);
  const { flow, report } = await under(line, text);
  expect(report.unsupported).toEqual([]);
  expect(flow.steps[1].settings[setting]).toBeFalsy();
});

test("a switch in one of several kettle.properties is named", async () => {
  const folder = scratch({
    "old/flows/a.ktr": summing,
    "old/dev/kettle.properties": "",
    "old/prod/kettle.properties": "KETTLE_AGGREGATION_MIN_NULL_IS_VALUED=Y",
  });
  const { files } = await convertTree([join(folder, "old")], join(folder, "new"));
  expect(files[0].unsupported).toMatchObject([{ step: "Sum", reason: expect.stringContaining("MIN_NULL_IS_VALUED") }]);
});

test("a switch that a job sets for what it runs is refused", async () => {
  const name = "KETTLE_AGGREGATION_MIN_NULL_IS_VALUED";
  const setting = (value: string) =>
    kjb([{ name: "Set", type: "SET_VARIABLES", fields: { field: { variable_name: name, variable_value: value } } }]);
  const passing = kjb([{ name: "Run", type: "TRANS", filename: "a.ktr" }], {
    parameters: { parameter: { name, default_value: "Y" } },
  });
  for (const text of [setting("Y"), passing]) {
    const { flow, report } = await under("", text);
    expect(flow.steps[1].type).toBe("placeholder");
    expect(report.unsupported[0].reason).toContain(name);
  }
  expect((await under("", setting("N"))).report.unsupported).toEqual([]);
});
