import { expect, test } from "vitest";
import { ktr, writeText } from "../../testing/kettle.ts";
import { importFlow } from "./import-flow.ts";

type Steps = Parameters<typeof ktr>[0];

const fields = (...field: Steps) => ({ fields: { field } });
const rows = { type: "RowGenerator", limit: 1, ...fields({ name: "count", type: "Integer", nullif: "3" }) };
const query = { type: "TableInput", connection: "shop", sql: "select 1" };
const group = (subject = "price") => ({
  type: "MemoryGroupBy",
  group: { field: { name: "shop" } },
  ...fields({ aggregate: "total", subject, type: "SUM" }),
});
const sort = (name: string) => ({ type: "SortRows", ...fields({ name, ascending: "Y" }) });
const sequence = { type: "Sequence", valuename: "id" };
const read = (footer: string, filter_string: string) => ({
  type: "TextFileInput",
  file: { name: "in.csv", type: "CSV" },
  separator: ",",
  footer,
  nr_footerlines: 1,
  filters: { filter: { filter_string } },
});
const executor = { type: "TransExecutor", filename: "child.ktr", result_rows_target_step: "S2" };
const java = { type: "UserDefinedJavaClass" };
const checksum = (name: string, more = {}) => ({ type: "CheckSum", ...fields({ name }), ...more });
const constant = (type: string) => ({ type: "Constant", ...fields({ name: "rate", type, nullif: "1.50" }) });
const formula = { type: "Janino", formula: { field_name: "net", formula_string: "price", value_type: "BigNumber" } };
const lookup = {
  type: "DBLookup",
  connection: "shop",
  lookup: { table: "t", value: { name: "cost", type: "Number" } },
};
const renamed = { type: "SelectValues", ...fields({ name: "total", rename: "sum" }) };

test.for<[string, Steps, RegExp?]>([
  ["a footer and a filter", [read("Y", "TOTAL")], /^S0: Its footer/],
  ["a footer alone", [read("Y", "")]],
  ["a filter alone", [read("N", "TOTAL")]],
  ["numbered groups", [rows, group(), { type: "Dummy" }, sequence], /^S1: .*another order.*"S3"/],
  ["groups in a file", [rows, group(), writeText("out")], /^S1: .*another order.*"S2"/],
  ["groups that a sort may find equal", [rows, group(), sort("total"), sequence], /^S1: .*"S3"/],
  ["sorted groups", [rows, group(), sort("shop"), sequence]],
  ["result rows in a file with no field list", [rows, executor, writeText("out")], /^S1: .*lengths.*"S2"/],
  ["result rows in listed fields", [rows, executor, { ...writeText("out"), ...fields({ name: "a" }) }]],
  ["a Java class after a query", [query, java], /^S1: A Date from "S0"/],
  ["a Java class with no query", [rows, java]],
  ["a checksum of a renamed sum", [query, group(), renamed, checksum("sum")], /^S3: If sum .*"S1".*zeros/],
  ["a checksum of a sum of Integers", [rows, group("count"), checksum("total")]],
  ["a checksum of a looked-up number", [rows, lookup, checksum("cost")], /^S2: If cost /],
  ["a checksum of a Java expression", [query, formula, checksum("net")], /^S2: If net /],
  ["a checksum of a BigNumber constant", [rows, constant("BigNumber"), checksum("rate")], /^S2: If rate /],
  ["a checksum of a Number constant", [rows, constant("Number"), checksum("rate")]],
  ["a checksum by masks", [query, group(), checksum("total", { evaluationMethod: "PENTAHO_STRINGS" })]],
  ["a checksum of a column", [query, checksum("price")]],
])("what the report says of %s", async ([, steps, wanted]) => {
  const file = ktr(steps.map((step, at) => ({ ...step, name: `S${at}` })));
  const { report } = await importFlow(Buffer.from(file), "/etl/test.ktr");
  const said = report.differences.map(({ step, reason }) => `${step}: ${reason}`);
  expect(said).toEqual(wanted ? [expect.stringMatching(wanted)] : []);
});
