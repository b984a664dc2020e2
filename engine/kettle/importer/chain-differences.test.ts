import { expect, test } from "vitest";
import { kjb, ktr, writeText } from "../../testing/kettle.ts";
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

const fileOf = (more: object) => ({ ...read("N", ""), ...more });
const trimmed = fileOf(fields({ name: "code", type: "String", length: 3, trim_type: "both" }));
const out = writeText("out");
const listing = (name: string) => ({ ...out, ...fields({ name }) });
const asText = { type: "SelectValues", fields: { meta: { name: "day", type: "String" } } };
const calculator = (calc_type: string, field_a = "a") => ({
  type: "Calculator",
  calculation: { field_name: calc_type.toLowerCase(), calc_type, field_a, field_b: "count", value_type: "Number" },
});
const price = { type: "RowGenerator", limit: 1, ...fields({ name: "a", type: "Number", nullif: "0" }) };
const median = { type: "GroupBy", ...fields({ aggregate: "middle", subject: "a", type: "MEDIAN" }) };
const script = (jsScript_script: string) => ({
  type: "ScriptValueMod",
  compatible: "N",
  jsScripts: { jsScript: { jsScript_type: 0, jsScript_script } },
});
const cases = (case_value_type: string) => ({ type: "SwitchCase", fieldname: "a", case_value_type });
const mapping = { type: "Mapping", filename: "child.ktr", mappings: { parameters: { inherit_all_vars: "N" } } };
const below = { table: "t", key: { name: "count", field: "n", condition: "IS NOT NULL" } };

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
  [
    "JSON of a BigNumber constant",
    [
      rows,
      constant("BigNumber"),
      {
        type: "JsonOutput",
        operation_type: "outputvalue",
        outputValue: "json",
        ...fields({ name: "rate", element: "rate" }),
      },
    ],
    /^S2: If rate /,
  ],
  ["a file's name in a file with no field list", [fileOf({ shortFileFieldName: "name" }), out], /^S1: .*"S0" adds/],
  ["a file's name in listed fields", [fileOf({ shortFileFieldName: "name" }), listing("name")]],
  ["trimmed text that has a length", [trimmed, out], /^S1: Empty text from "S0"/],
  ["trimmed text that is listed without it", [trimmed, listing("code")]],
  ["a joined column in a file", [rows, { ...query, type: "DBJoin" }, out], /^S2: .*MySQL TEXT/],
  ["a column that is made text", [query, asText, out], /^S2: If "S1" makes text/],
  ["another field that is made text", [rows, asText, out]],
  ["a product in a file", [price, calculator("MULTIPLY"), out], /^S2: .*multiply a negative zero/],
  ["a product that is not written", [price, calculator("MULTIPLY"), listing("a")]],
  ["a quotient that is rounded", [price, calculator("DIVIDE"), calculator("ROUND_2", "divide")], /^S1: .*divided by 0/],
  ["a median that is rounded", [price, median, calculator("ROUND_2", "middle")], /^S1: .*too few values/],
  ["a median that is written", [price, median, out]],
  ["a median of a column", [query, median, out], /^S1: If .* is a BigNumber, "middle" is exact/],
  [
    "a column's sum in a table",
    [
      query,
      { type: "GroupBy", fields: { field: { aggregate: "total", subject: "net", type: "SUM" } } },
      { type: "TableOutput", table: "totals" },
    ],
    /^S1: If net .* other zeros/,
  ],
  [
    "a column that a script divides",
    [
      query,
      {
        type: "ScriptValueMod",
        jsScripts: { jsScript: { jsScript_type: 0, jsScript_script: "net = net / 3" } },
        fields: { field: { name: "net", type: "Number", replace: "Y" } },
      },
    ],
    /^S1: If its script reads a BigNumber/,
  ],
  ["a measure of likeness", [price, calculator("JARO")], /^S1: .*emoji/],
  ["cases that are BigNumbers", [price, cases("BigNumber")], /^S1: 100.50/],
  ["cases that are Dates", [price, cases("Date")], /^S1: A database's date/],
  ["cases that are Integers", [price, cases("Integer")]],
  ["a mapping that inherits nothing", [rows, mapping], /^S1: .*sees this one's variables/],
  [
    "a cached table with no order",
    [rows, { ...lookup, cache: "Y", cache_load_all: "Y", lookup: below }],
    /^S1: It has no order/,
  ],
  ["a script's keys", [rows, script("for (var key in { 2: 1 }) key")], /^S1: .*object's keys/],
  ["a script's date of text", [rows, script('new Date(count + "-3-5")')], /^S1: .*Date of text/],
  ["a script's date of a number", [rows, script("new Date(5)")]],
  ["a script's getTime", [query, script("born.getTime()")], /^S1: .*before 1900/],
])("what the report says of %s", async ([, steps, wanted]) => {
  const file = ktr(steps.map((step, at) => ({ ...step, name: `S${at}` })));
  const { report } = await importFlow(Buffer.from(file), "/etl/test.ktr");
  const said = report.differences.map(({ step, reason }) => `${step}: ${reason}`);
  expect(said).toEqual(wanted ? [expect.stringMatching(wanted)] : []);
});

const hops = (...pairs: string[]) => ({ order: { hop: pairs.map(([from, to]) => ({ from, to })) } });
const twoQueries = ["A", "B"].map((name) => ({ ...query, name }));
const merge = { name: "M", type: "MergeRows", reference: "A", compare: "B", flag_field: "flag" };
const setting = (variable_value: string) =>
  kjb([{ name: "Set", type: "SET_VARIABLES", ...fields({ variable_name: "NOTE", variable_value }) }]);

test.for<[string, string, RegExp?]>([
  ["compared queries", ktr([...twoQueries, merge, { ...out, name: "W" }], hops("AM", "BM", "MW")), /^M: .*collation/],
  ["two hops into a file", ktr([...twoQueries, { ...out, name: "W" }], hops("AW", "BW")), /^W: .*merged by name/],
  ["a date with no mask", ktr([{ ...constant("Date"), name: "C" }]), /^C: The date "rate" has no mask/],
  ["an empty variable", setting(""), /^Set: NOTE becomes empty/],
  ["a variable that names a password", setting("${DB_PASSWORD}"), /^Set: The password that NOTE names/],
  ["a variable that names another", setting("${DAY}")],
])("what the report says of %s", async ([, file, wanted]) => {
  const { report } = await importFlow(Buffer.from(file), "/etl/test");
  const said = [...report.unsupported, ...report.differences].map(({ step, reason }) => `${step}: ${reason}`);
  expect(said).toEqual(wanted ? [expect.stringMatching(wanted)] : []);
});
