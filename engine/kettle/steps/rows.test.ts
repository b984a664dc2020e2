import { expect, test } from "vitest";
import { runTestFlow } from "../../testing/run.ts";
import type { TestTable } from "../../testing/run.ts";

const tags = (values: Record<string, string>) =>
  Object.entries(values)
    .map(([tag, value]) => `<${tag}>${value}</${tag}>`)
    .join("");
const list = (outer: string, inner: string, ...items: Record<string, string>[]) =>
  `<${outer}>${items.map((item) => `<${inner}>${tags(item)}</${inner}>`).join("")}</${outer}>`;

const table = (...rows: TestTable["rows"]): TestTable => ({ fields: { k: "text", v: "integer" }, rows });
const a = table(["b", 1], ["A", 2], ["a", 5], [null, 8]);
const b = table(["a", 2], ["C", 3], [null, 4]);

/** Runs a step after the steps A, and if it has two inputs B, which sort by `k` and ignore its case as Spoon's do. */
async function run(type: string, body: string, inputs = ["A"]) {
  const step = (name: string, kind: string, settings = "") => `<step>${tags({ name, type: kind })}${settings}</step>`;
  const hop = (from: string, to: string) => `<hop>${tags({ from, to, enabled: "Y" })}</hop>`;
  const sort = list("fields", "field", { name: "k", ascending: "Y", case_sensitive: "N" });
  const xml = `<transformation><info><name>test</name></info>
    <order>${inputs.map((name) => hop(`${name} rows`, name) + hop(name, "Step")).join("")}</order>
    ${inputs.map((name) => step(`${name} rows`, "Dummy") + step(name, "SortRows", sort)).join("")}
    ${step("Step", type, body)}</transformation>`;
  const { rows, status, log } = await runTestFlow(xml, { feeds: { "A rows": a, ...(inputs[1] && { "B rows": b }) } });
  return status === "success"
    ? rows("Step")
        .map((row) => row.map((value) => value ?? "-").join(","))
        .join(" ")
    : log;
}

const byKey = list("group", "field", { name: "k" });
const key = list("fields", "field", { name: "k", ascending: "Y" });
const aggregate = (type: string, more = {}) => list("fields", "field", { aggregate: "x", subject: "v", type, ...more });

test.each([
  ["GroupBy", byKey + aggregate("AVERAGE"), "-,8 a,3 b,1"],
  [
    "GroupBy",
    byKey + aggregate("CUM_SUM") + tags({ all_rows: "Y", add_linenr: "Y", linenr_fieldname: "n" }),
    "-,8,8,1 A,2,2,1 a,5,7,2 b,1,1,1",
  ],
  ["MemoryGroupBy", byKey + aggregate("COUNT_ANY"), "-,1 A,1 a,1 b,1"],
  [
    "Unique",
    list("fields", "field", { name: "k", case_insensitive: "Y" }) + tags({ reject_duplicate_row: "Y" }),
    "-,8 A,2 b,1",
  ],
  ["Unique", list("fields", "field", { name: "k" }), "-,8 A,2 a,5 b,1"],
  ["UniqueRowsByHashSet", list("fields", "field", { name: "k" }), "-,8 A,2 a,5 b,1"],
  ["AnalyticQuery", byKey + aggregate("LAG", { valuefield: "1" }), "-,8,- A,2,- a,5,2 b,1,-"],
  ["DetectLastRow", tags({ resultfieldname: "x" }), "-,8,false A,2,false a,5,false b,1,true"],
  ["DetectEmptyStream", "", ""],
  [
    "Denormaliser",
    tags({ key_field: "k" }) + list("fields", "field", { field_name: "v", key_value: "a", target_name: "x" }),
    "5",
  ],
  [
    "Normaliser",
    tags({ typefield: "t" }) + list("fields", "field", { name: "v", value: "V", norm: "x" }),
    "-,V,8 A,V,2 a,V,5 b,V,1",
  ],
  ["Flattener", tags({ field_name: "v" }) + list("fields", "field", { name: "x" }, { name: "y" }), "A,8,2 b,5,1"],
  ["SplitFieldToRows3", tags({ splitfield: "k", delimiter: "$[61]", newfield: "x" }), "-,8,- A,2,A a,5, a,5, b,1,b"],
  ["CloneRow", tags({ nrclones: "1" }), "-,8 -,8 A,2 A,2 a,5 a,5 b,1 b,1"],
  ["SampleRows", tags({ linesrange: "2..3", linenumfield: "n" }), "A,2,2 a,5,3"],
])("%s takes one input (%#)", async (type, body, expected) => {
  expect(await run(type, body)).toBe(expected);
});

const joinKeys = "<keys_1><key>k</key></keys_1><keys_2><key>k</key></keys_2>";
const lookup = `<lookup><key>${tags({ name: "k", field: "k" })}</key><value>${tags({ name: "v", default: "0" })}</value></lookup>`;
const greater = tags({ negated: "N", leftvalue: "v_1", function: "&gt;", rightvalue: "v" });

test.each([
  [
    "MergeJoin",
    tags({ join_type: "RIGHT OUTER", step1: "B", step2: "A" }) + joinKeys,
    "-,4,-,8 a,2,A,2 a,2,a,5 -,-,b,1",
  ],
  [
    "MultiwayMergeJoin",
    `${tags({ join_type: "INNER", step0: "A", step1: "B" })}<keys><key>k, v</key><key>k,v</key></keys>`,
    "A,2,a,2",
  ],
  [
    "JoinRows",
    `<main>B</main><compare><condition>${greater}</condition></compare>`,
    "-,4,-,8 -,4,a,5 a,2,-,8 a,2,a,5 C,3,-,8 C,3,a,5",
  ],
  ["StreamLookup", tags({ from: "B" }) + lookup, "-,8,4 A,2,0 a,5,2 b,1,0"],
  ["SortedMerge", key, "-,8 -,4 A,2 a,5 a,2 b,1 C,3"],
  [
    "MergeRows",
    `<keys><key>k</key></keys><values><value>v</value></values>${tags({ reference: "A", compare: "B", flag_field: "x" })}`,
    "-,4,changed a,2,identical a,5,deleted b,1,deleted C,3,new",
  ],
  [
    "FuzzyMatch",
    tags({
      from: "B",
      lookupfield: "k",
      mainstreamfield: "k",
      outputmatchfield: "x",
      algorithm: "levenshtein",
      maximalValue: "0",
      closervalue: "Y",
    }),
    "-,8,- A,2,a a,5,a b,1,-",
  ],
])("%s takes two inputs", async (type, body, expected) => {
  expect(await run(type, body, ["A", "B"])).toBe(expected);
});

test.each([
  ["Integer", "none", "-"],
  ["Integer", "1.5", "-"],
  ["Integer", "-1", "-1"],
  ["Number", "n/a", "-"],
  ["Number", " 7 ", "7"],
  ["Date", "1900-01-01", "-"],
])("Stream lookup reads the %s default '%s' as %s", async (type, text, expected) => {
  const body = lookup.replace(tags({ default: "0" }), tags({ default: text, type }));
  expect(await run("StreamLookup", tags({ from: "B" }) + body, ["A", "B"])).toContain(`b,1,${expected}`);
});

test.each([
  ["k", "&lt;", "Number", "1.5", "'a'0.0", "-,8 A,2 a,5"],
  ["k", "&lt;", "Date", "2024/03/09 10:30:00.000", "'a'HH", "-,8 A,2 a,5"],
  ["v", "&lt;", "Number", "2.4", "0", "A,2 b,1"],
  ["v", "IN LIST", "Integer", "5", "#", "a,5"],
])("Filter rows on %s %s the %s %s with the mask %s", async (leftvalue, test, type, text, mask, expected) => {
  const condition = tags({ leftvalue, function: test, value: tags({ type, text, mask, isnull: "N" }) });
  expect(await run("FilterRows", tags({ compare: tags({ condition }) }))).toBe(expected);
});

test("options that cannot be carried over are reported", async () => {
  expect(await run("GroupBy", aggregate("MODE"))).toContain('the aggregate "MODE"');
});
