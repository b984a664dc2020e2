// Settings of single steps that their examples leave at the default.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runStep, runTestFlow } from "../../testing/run.ts";
import { runEntry } from "../../testing/jobs.ts";
import { ktr, readCsv } from "../../testing/kettle.ts";
import { builtIns } from "../../testing/setting-groups.ts";
import { xlsxOf } from "../../testing/workbooks.ts";

const texts = (name, ...values) => ({ fields: { [name]: "text" }, rows: values.map((value) => [value]) });
const written = ({ folder }, name, encoding = "utf8") => readFileSync(join(folder, name), encoding);

/** The rows as objects, so that one comparison checks names and values. */
async function records(type, settings, options) {
  const { error, rows, fields } = await runStep(type, settings, options);
  return error?.message ?? rows.map((row) => Object.fromEntries(fields.map(({ name }, at) => [name, row[at]])));
}

/** A transformation whose steps follow one another, unless `hops` are given. */
const flowOf = (steps, hops = steps.slice(1).map(({ name }, at) => ({ from: steps[at].name, to: name }))) =>
  JSON.stringify({ samovar: 1, name: "child", steps, hops });

test("a fuzzy match lists those within its scores", async () => {
  const settings = { field: "town", lookupField: "name", least: 1, most: 1, give: "list", separator: "+" };
  const options = { input: texts("town", "Rome"), sideInputs: { lookup: texts("name", "Rome", "rome", "Roma") } };
  expect(await records("fuzzy-match", { ...settings, matchField: "near" }, options)).toEqual([
    { town: "Rome", near: "Roma" },
  ]);
  expect(await records("fuzzy-match", { ...settings, ignoreCase: false }, options)).toEqual([
    { town: "Rome", match: "rome+Roma" },
  ]);
});

test("SQL knows the main input by the name that it is given", async () => {
  const settings = { sql: "SELECT max(town) AS last FROM towns", mainTable: "towns" };
  expect(await records("sql", settings, { input: texts("town", "Rome", "Oslo") })).toEqual([{ last: "Rome" }]);
});

test("lines are counted by their own end", async () => {
  const settings = { file: "a", countField: "n", lineEnd: ";" };
  const options = { files: { a: "one;two;three" } };
  expect(await records("count-lines", settings, options)).toEqual([{ n: 3 }]);
  expect(await records("count-lines", { ...settings, unended: false }, options)).toEqual([{ n: 2 }]);
});

test("files that exist are handed on", async () => {
  const settings = { fileField: "path", resultField: "there", resultFiles: true };
  const result = await runStep("file-exists", settings, { files: { a: "" }, input: texts("path", "a", "b") });
  expect(result.fields.at(-1).name).toBe("there");
  expect(result.resultFiles).toEqual([join(result.folder, "a")]);
});

test("a list of files is narrowed by patterns and a limit", async () => {
  const files = { "in/a": "", "in/b": "", "in/c": "", "in/d": "" };
  const fields = [{ name: "name", value: "name" }];
  const choices = [
    { path: "gone", optional: true },
    { path: "in", except: "a" },
  ];
  const some = await runStep("list-files", { fields, files: choices, limit: 2, resultFiles: true }, { files });
  expect(some.rows).toEqual([["b"], ["c"]]);
  expect(some.resultFiles).toEqual(["in/b", "in/c"].map((name) => join(some.folder, name)));
  const input = { fields: { in: "text", like: "text", not: "text" }, rows: [["in", "[a-c]", "b"]] };
  const settings = { fields, folderField: "in", matchField: "like", exceptField: "not" };
  expect(await records("list-files", settings, { files, input })).toMatchObject([{ name: "a" }, { name: "c" }]);
});

test("a whole file is decoded and trimmed", async () => {
  const settings = { file: "a", contentField: "text", encoding: "ISO-8859-15", trim: "right" };
  expect(await records("load-file", settings, { files: { a: Buffer.from(" ¤ ", "latin1") } })).toEqual([
    { text: " €" },
  ]);
});

test("a copy onto a file that is there gets a number", async () => {
  const settings = { fileField: "from", targetField: "to", existing: "number", resultFiles: true };
  const input = { fields: { from: "text", to: "text" }, rows: [["a.txt", "b.txt"]] };
  const result = await runStep("process-files", settings, { input, files: { "a.txt": "new", "b.txt": "old" } });
  expect([written(result, "b.txt"), written(result, "b_2.txt")]).toEqual(["old", "new"]);
  expect(result.resultFiles).toEqual([join(result.folder, "b_2.txt")]);
});

test("result files come with Kettle's fields", async () => {
  const child = flowOf([
    { name: "In", type: "files-from-result", kettleFields: true },
    { name: "Out", type: "rows-to-result" },
  ]);
  const options = { files: { "c.transform.yaml": child, a: "" }, resultFiles: ["a"] };
  const { rows, folder } = await runEntry("transformation", { file: "c.transform.yaml" }, options);
  expect(rows).toEqual([["GENERAL", "a", join(folder, "a"), null, null, null, null]]);
});

test("what was not imported says what it was and why, and leaves its old settings unread", async () => {
  const settings = { originalType: "Ldap", reasons: ["no directory", "no login"], original: "<host>${UNSET}</host>" };
  const why = "could not be imported: no directory; no login";
  expect(await records("placeholder", settings)).toContain(`This Ldap step ${why}`);
  expect((await runEntry("placeholder", settings)).error).toContain(`This Ldap entry ${why}`);
});

test("a sub-transformation is entered and left at the chosen steps", async () => {
  const child = flowOf(
    [
      { name: "Other in", type: "rows-from-parent" },
      { name: "Other out", type: "rows-to-parent" },
      { name: "In", type: "rows-from-parent", fields: [{ name: "z" }], neededFirst: true },
      { name: "Out", type: "rows-to-parent" },
    ],
    [
      { from: "Other in", to: "Other out" },
      { from: "In", to: "Out" },
    ],
  );
  const input = { fields: { b: "integer", z: "text", a: "integer" }, rows: [[2, "last", 1]] };
  const settings = { file: "c.transform.yaml", inputStep: "In", outputStep: "Out" };
  const { rows, error } = await runStep("sub-transformation", settings, {
    input,
    files: { "c.transform.yaml": child },
  });
  expect(error ?? rows).toEqual([["last", 1, 2]]);
});

test.for([
  { type: "sub-transformation" },
  { type: "inject-metadata", more: { outputStep: "Out", fields: [{ name: "shop" }] } },
])("the parameters of $type take the parent's values, or their own defaults", async ({ type, more }) => {
  const child = flowOf([
    { name: "In", type: "generate-rows", fields: [{ name: "shop", value: "${SHOP}" }] },
    { name: "Out", type: "rows-to-parent" },
  ]);
  const withParameter = JSON.stringify({ ...JSON.parse(child), parameters: { SHOP: { default: "own" } } });
  const options = { files: { "c.transform.yaml": withParameter }, variables: { SHOP: "parent's" } };
  const settings = { file: "c.transform.yaml", ...more };
  expect(await records(type, settings, options)).toEqual([{ shop: "parent's" }]);
  expect(await records(type, { ...settings, passParameters: false }, options)).toEqual([{ shop: "own" }]);
});

test("a flow is run for a group until its time is up, and names its files", async () => {
  const child = flowOf([
    { name: "In", type: "rows-from-result" },
    { name: "Out", type: "text-file-output", file: "out.csv", resultFiles: true },
  ]);
  const run = { name: "Run", type: "run-flow", file: "c.transform.yaml", rowsPerRun: 0, fileField: "made" };
  const runOf = (more) =>
    runTestFlow(
      flowOf([
        { name: "Rows", type: "generate-rows", count: 2, numberField: "n" },
        { name: "Wait", type: "delay", wait: 30, unit: "milliseconds" },
        { ...run, ...more },
      ]),
      { files: { "c.transform.yaml": child } },
    );
  const together = await runOf({});
  expect(together.rows("Run", "files")).toEqual([[join(together.folder, "out.csv")]]);
  expect(together.fields("Run", "files")[0].name).toBe("made");
  expect((await runOf({ groupMilliseconds: 1 })).rows("Run", "runs")).toHaveLength(2);
});

test("a program from a field leaves its output, errors and status", async () => {
  const settings = {
    programField: "command",
    splitProgram: true,
    outputField: "said",
    errorsField: "complaint",
    statusField: "status",
    anyStatus: true,
    betweenLines: "/",
  };
  const files = { "say.js": "console.log('a\\nb'); console.error('c'); process.exitCode = 3" };
  expect(await records("run-program", settings, { files, input: texts("command", "node say.js") })).toEqual([
    { command: "node say.js", said: "a/b", complaint: "c", status: 3 },
  ]);
});

test.for([
  [true, "03/04/2024"],
  [false, "2024-04-03"],
])("a variable is spelt by its mask: %s", async ([useMasks, text]) => {
  const input = { fields: [{ name: "day", type: "date", mask: "dd/MM/yyyy" }], rows: [["2024-04-03"]] };
  const { environment } = await runStep(
    "set-variables",
    { variables: [{ field: "day", name: "DAY" }], useMasks },
    { input },
  );
  expect(environment.lookUp("DAY").value).toBe(text);
});

test("metrics give the chosen figures", async () => {
  const fields = [
    { name: "kind", value: "type" },
    { name: "rows", value: "written" },
  ];
  const steps = [
    { name: "Rows", type: "generate-rows", count: 3 },
    { name: "Metrics", type: "step-metrics", steps: [{ step: "Rows" }], fields },
  ];
  expect((await runTestFlow(flowOf(steps, []))).rows("Metrics")).toEqual([["generate-rows", 3]]);
});

test("the log gets values without their names", async () => {
  const { log } = await runStep(
    "write-to-log",
    { message: "Town", fieldNames: false },
    { input: texts("town", "Oslo") },
  );
  expect(log).toContain("Town: Oslo");
});

test("DBF numbers are read as floats", async () => {
  const [{ settings, files }] = builtIns.find(({ type }) => type === "dbf-input").definition.examples;
  expect((await records("dbf-input", { ...settings, floats: true }, { files }))[0].PRICE).toBe(12.5);
});

test("generated rows hold a literal, and the times of this row and the last", async () => {
  const fields = [{ name: "text", literal: "${AS_WRITTEN}" }];
  const times = { endless: true, intervalMilliseconds: 5, timeField: "now", previousTimeField: "before" };
  const steps = [
    { name: "Rows", type: "generate-rows", fields, ...times },
    { name: "Two", type: "abort", allowedRows: 2 },
  ];
  const [first, second] = (await runTestFlow(flowOf(steps))).rows("Rows");
  expect(second.slice(1)).toEqual([first[0], "${AS_WRITTEN}"]);
  expect(second[0] > first[0]).toBe(true);
});

test("a sheet is matched by position, below a header of two rows, and may be missing", async () => {
  const row = (...cells) =>
    `<row>${cells.map((text) => `<c t="inlineStr"><is><t>${text}</t></is></c>`).join("")}</row>`;
  const files = { "a.xlsx": await xlsxOf(row("Home", "Work") + row("town", "town") + row("Oslo", "Rome")) };
  const fields = [{ name: "a" }, { name: "b" }];
  const settings = {
    file: "a.xlsx",
    sheet: "One",
    header: true,
    headerRows: 2,
    match: "position",
    fields,
    sheets: [{ name: "Two" }],
  };
  expect(await records("excel-input", { ...settings, optionalSheets: true }, { files })).toEqual([
    { a: "Oslo", b: "Rome" },
  ]);
  expect(await records("excel-input", settings, { files })).toContain("Two");
});

test("properties give the chosen parts, with variables replaced", async () => {
  const fields = [
    { name: "n", type: "integer" },
    { name: "what", part: "key" },
  ];
  const options = { files: { a: "size=${SIZE}" }, variables: { SIZE: "4" } };
  expect(await records("properties-input", { file: "a", fields, expandValues: true }, options)).toEqual([
    { n: 4, what: "size" },
  ]);
});

test("a text file's header has two rows, or lacks a heading", async () => {
  const read = (a, more) =>
    records("text-file-input", { file: "a", header: true, separator: ",", ...more }, { files: { a } });
  expect(await read("Home,Work\ntown,city\nOslo,Rome\n", { headerRows: 2 })).toEqual([
    { "Home town": "Oslo", "Work city": "Rome" },
  ]);
  expect(await read("a,b\nx,y,z\n", { unnamedColumn: "first" })).toMatchObject([{ a: "y", b: "z" }]);
  expect(await read("a,b\nx,y,z\n", { unnamedColumn: "last" })).toMatchObject([{ a: "x", b: "y" }]);
  const nulled = { fields: [{ name: "a", type: "integer" }], badValues: "null", badValueFields: { reasons: "why" } };
  expect(await read("a\nmany\n", nulled)).toEqual([
    { a: null, why: expect.stringContaining('"many" is not an integer') },
  ]);
});

test("XML without rows gives a row of nulls", async () => {
  const settings = { textField: "xml", rows: "/all/row", fields: [{ name: "v" }], rowIfEmpty: true };
  expect(await records("xml-input", settings, { input: texts("xml", "<all/>") })).toEqual([{ xml: "<all/>", v: null }]);
});

test("XML nodes keep prefixes and spaces, and follow an encoding", async () => {
  const fields = [
    { name: "n", value: "name" },
    { name: "v", value: "value" },
  ];
  const settings = { textField: "xml", dropSource: true, fields, trim: false, prefixes: true };
  const { rows } = await runStep("xml-nodes", settings, { input: texts("xml", '<p:a xmlns:p="urn:p"> b </p:a>') });
  expect(rows.slice(1, -1)).toEqual([
    ["p:a", null],
    ["p", "urn:p"],
    ["p:a", " b "],
    ["p:a", null],
  ]);
  const files = { a: Buffer.from("<a>¤</a>", "latin1") };
  expect(await records("xml-nodes", { file: "a", fields, encoding: "ISO-8859-15" }, { files })).toContainEqual({
    n: "a",
    v: "€",
  });
});

test("JSON is written with a mask, in an encoding", async () => {
  const settings = { file: "a.json", layout: "lines", encoding: "UTF-16LE", fields: [{ name: "n", mask: "000" }] };
  const result = await runStep("json-output", settings, { input: { fields: { n: "integer" }, rows: [[7]] } });
  expect(written(result, "a.json", "utf16le")).toBe('{"n":"007"}\n');
});

test("Parquet is written under other names, and packed or not", async () => {
  const word = "plain to see";
  const input = texts("v", word.repeat(200));
  const write = (compression) =>
    runStep("parquet-output", { file: "a.parquet", fields: [{ name: "v", column: "note" }], compression }, { input });
  const packed = await write("gzip");
  expect(written(packed, "a.parquet", "hex")).toContain("1f8b08");
  expect(written(await write("uncompressed"), "a.parquet", "hex")).not.toContain("1f8b08");
  expect(await records("parquet-input", { file: "a.parquet" }, { folder: packed.folder })).toEqual([
    { note: word.repeat(200) },
  ]);
});

test("XML is written with the chosen frame and nulls", async () => {
  const input = { fields: { a: "text", b: "text" }, rows: [[null, null]] };
  const fields = [{ name: "a", nullText: "none" }, { name: "b" }];
  const settings = { file: "a.xml", fields, rootElement: "all", nulls: "empty", namespace: "urn:x" };
  expect(written(await runStep("xml-output", { ...settings, declaration: false }, { input }), "a.xml")).toBe(
    '<all xmlns="urn:x">\n<row><a>none</a><b/></row>\n</all>\n',
  );
  expect(written(await runStep("xml-output", { ...settings, likeKettle: true }, { input }), "a.xml")).toBe(
    `<?xml version='1.0' encoding='UTF-8'?>\n<all xmlns="urn:x">\n<row><a>none</a> <b/></row>\n</all>\n`,
  );
});

test("fields are described only if rows arrive", async () => {
  expect(await records("describe-fields", { withoutRows: false }, { input: texts("v") })).toEqual([]);
  expect(await records("describe-fields", {}, { input: texts("v") })).toMatchObject([{ name: "v", rows: 0 }]);
});

test("a text that does not fit a pattern fails, and a group leaves the field of its name", async () => {
  const settings = { field: "v", pattern: "(a)b", fields: [{ name: "v" }], noMatch: "fail", replaceFields: false };
  const { rows, rejected } = await runStep("regex", settings, { input: texts("v", "ab", "c") });
  expect(rows).toEqual([["ab", "a"]]);
  expect(rejected).toEqual(['v "c" does not fit the pattern']);
});

test("rows that arrive are dropped, and only none give a row", async () => {
  expect(await records("row-if-empty", { dropRows: true }, { input: texts("v", "a") })).toEqual([]);
  expect(await records("row-if-empty", { dropRows: true }, { input: texts("v") })).toEqual([{ v: null }]);
});

test("Kettle's sample of one from two is always the second", async () => {
  async function picks(likeKettle) {
    const picked = new Set();
    for (let seed = 1; seed <= 8; seed++) {
      const { rows } = await runStep(
        "sample",
        { keep: "random", rows: 1, seed, likeKettle },
        { input: texts("v", "a", "b") },
      );
      picked.add(rows[0][0]);
    }
    return picked;
  }
  expect(await picks(true)).toEqual(new Set("b"));
  expect(await picks(false)).toEqual(new Set("ab"));
});

test("a changed field stays among the others", async () => {
  const settings = { fields: [{ field: "b", type: "text", amongOthers: true }, { field: "c" }], others: "after" };
  const input = { fields: { a: "integer", b: "integer", c: "integer" }, rows: [[1, 2, 3]] };
  expect((await runStep("select-fields", settings, { input })).rows).toEqual([[3, 1, "2"]]);
});

test("a split keeps its field and a part's start", async () => {
  const settings = { field: "v", keepField: true, fields: [{ name: "size", prefix: "size=", keepPrefix: true }] };
  expect(await records("split-field", settings, { input: texts("v", "size=M") })).toEqual([
    { v: "size=M", size: "size=M" },
  ]);
});

test("parts are numbered on from row to row", async () => {
  const settings = { field: "v", numberField: "n", countOn: true };
  expect(await records("split-to-rows", settings, { input: texts("v", "a,b", "c") })).toMatchObject([
    { n: 1 },
    { n: 2 },
    { n: 3 },
  ]);
});

test("a field names the flow to run", async () => {
  const files = { "c.transform.yaml": flowOf([{ name: "Rows", type: "generate-rows", count: 3 }]) };
  const settings = { flowField: "flow", runFields: [{ name: "rows", value: "written" }] };
  const { port } = await runStep("run-flow", settings, { files, input: texts("flow", "c.transform.yaml") });
  expect(port("runs")).toEqual([[3]]);
});

test("fields are described with their masks", async () => {
  const input = { fields: [{ name: "n", type: "integer", mask: "000" }], rows: [] };
  expect(await records("describe-fields", { withMasks: true }, { input })).toMatchObject([{ mask: "000" }]);
});

test("null gives null groups, even where they have a value for it", async () => {
  const settings = { field: "v", pattern: "(a)", fields: [{ name: "part", ifNull: "none" }] };
  const options = { input: texts("v", null) };
  expect(await records("regex", { ...settings, keepNulls: true }, options)).toEqual([{ v: null, part: null }]);
  expect(await records("regex", settings, options)).toEqual([{ v: null, part: "none" }]);
});

test("a sample numbers its rows as they arrived", async () => {
  const settings = { keep: "last", rows: 1, numberField: "n" };
  expect(await records("sample", settings, { input: texts("v", "a", "b") })).toEqual([{ v: "b", n: 2 }]);
});

test("an escaped separator does not split", async () => {
  const settings = { field: "v", escape: "^", fields: [{ name: "a" }, { name: "b" }] };
  expect(await records("split-field", settings, { input: texts("v", "1^,5,2") })).toEqual([{ a: "1,5", b: "2" }]);
});

test("a duplicate is rejected in the chosen words", async () => {
  const settings = { duplicates: "reject", message: "Seen before" };
  expect((await runStep("unique", settings, { input: texts("v", "a", "a") })).rejected).toEqual(["Seen before"]);
});

test("a Kettle template is set by its injection keys", async () => {
  const injections = [{ step: "Read", setting: "DELIMITER", value: ";" }];
  const settings = { file: "t.ktr", injections, outputStep: "Read", fields: [{ name: "word" }] };
  const template = ktr([readCsv("${Internal.Entry.Current.Directory}/a.csv")]);
  const options = { files: { "t.ktr": template, "a.csv": "word\ntea, green\n" } };
  expect(await records("inject-metadata", { ...settings, byKeys: true }, options)).toEqual([{ word: "tea, green" }]);
  expect(await records("inject-metadata", settings, options)).toContain("DELIMITER");
});
