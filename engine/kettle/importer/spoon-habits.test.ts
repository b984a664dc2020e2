import { join } from "node:path";
import { expect, test } from "vitest";
import { loadFlow } from "../../app/flows/load-flow.ts";
import { runFlow } from "../../app/runs/run-flow.ts";
import { runTestFlow } from "../../testing/run.ts";
import { scratch } from "../../testing/scratch.ts";
import { importCopied, importFlow } from "./import-flow.ts";

const tags = (value) =>
  typeof value === "object"
    ? Object.entries(value)
        .flatMap(([tag, inner]) => [inner].flat().map((each) => `<${tag}>${tags(each)}</${tag}>`))
        .join("")
    : String(value).replaceAll("&", "&amp;");

async function imported(root) {
  const { flow, report } = await importFlow(Buffer.from(tags(root)), join(scratch(), "flow"));
  expect(report.unsupported).toEqual([]);
  return { ...flow, settings: flow.steps[0].settings };
}

const ktr = (step, more) => ({ transformation: { step: { name: "s", ...step }, ...more } });
const stepSettings = async (step, more) => (await imported(ktr(step, more))).settings;
const entrySettings = async (entry) =>
  (await imported({ job: { entries: { entry: { name: "e", ...entry } } } })).settings;

async function rowsOf(step, more) {
  const result = await runTestFlow(tags(ktr(step, more)));
  return result.error?.message ?? result.rows("s");
}

test("entries that were copied in Spoon have no list around them", async () => {
  const entry = [
    { name: "Start", type: "SPECIAL", start: "Y" },
    { name: "Done", type: "SUCCESS" },
  ];
  const { steps } = await importCopied(tags({ "job-jobentries": { entry } }));
  expect(steps.map(({ type }) => type)).toEqual(["start", "success"]);
});

test.for([
  [{ fieldtype: "number", successnumbercondition: "smallequal" }, " <= 5"],
  [{ successcondition: "notstatwith" }, "not (coalesce(starts_with("],
  [{ successcondition: "notendwith" }, "not (coalesce(ends_with("],
])("Simple evaluation knows %j", async ([options, expected]) => {
  const entry = { type: "SIMPLE_EVAL", valuetype: "variable", variablename: "N", comparevalue: 5, ...options };
  expect((await entrySettings(entry)).condition).toContain(expected);
});

/** Runs a job of Start and these entries, one after another. */
async function runEntries(entries, variables, files) {
  const entry = [{ type: "SPECIAL", start: "Y" }, ...entries].map((each, at) => ({ name: `e${at}`, ...each }));
  const hop = entries.map((_, at) => ({ from: `e${at}`, to: `e${at + 1}` }));
  const folder = scratch({ "a.kjb": tags({ job: { entries: { entry }, hops: { hop } } }), ...files });
  return (await runFlow(await loadFlow(join(folder, "a.kjb")), { variables })).record.visits.at(-1).state;
}

test.for([
  ["equal", "", {}, "success"],
  ["equal", "", { V: "a" }, "no"],
  ["inlist", "a, b", { V: "b" }, "success"],
  ["inlist", "${LIST}", { V: "b", LIST: "a , b " }, "success"],
  ["inlist", "${LIST}", { V: "c", LIST: "a, b" }, "no"],
])("Simple evaluation by %s with '%s' and %j", async ([successcondition, comparevalue, variables, outcome]) => {
  const entry = { type: "SIMPLE_EVAL", valuetype: "variable", variablename: "${V}", successcondition, comparevalue };
  expect(await runEntries([entry], variables)).toBe(outcome);
});

test("Shell takes the values of all result rows as its arguments", async () => {
  const line = [{ item: "a" }, { item: "b" }];
  const step = [
    { name: "in", type: "DataGrid", fields: { field: { name: "x", type: "String" } }, data: { line } },
    { name: "out", type: "RowsToResult" },
  ];
  const files = { "rows.ktr": tags({ transformation: { step, order: { hop: { from: "in", to: "out" } } } }) };
  const script = `#!${process.execPath}\nprocess.exit(process.argv.slice(2).join() === "a,b" ? 0 : 1)`;
  const shell = { type: "SHELL", arg_from_previous: "Y", insertScript: "Y", script };
  expect(await runEntries([{ type: "TRANS", filename: "rows.ktr" }, shell], {}, files)).toBe("success");
});

test("Excel input skips a missing sheet, unless it is all that there is to read", async () => {
  const book = `<Workbook><Worksheet ss:Name="B"><Table><Row><Cell><Data>x</Data></Cell></Row></Table></Worksheet></Workbook>`;
  const file = { name: join(scratch({ "a.xls": `<?xml version="1.0"?>${book}` }), "a.xls") };
  const reading = (...names) =>
    rowsOf({
      type: "ExcelInput",
      file,
      sheets: { sheet: names.map((name) => ({ name })) },
      fields: { field: { name: "f" } },
    });
  expect(await reading("A", "B")).toEqual([["x"]]);
  expect(await reading("A")).toContain('no sheet "A"');
});

test("mail is encrypted even without signing in", async () => {
  const entry = { type: "MAIL", use_auth: "N", use_secure_auth: "Y", secureconnectiontype: "SSL" };
  expect((await entrySettings(entry)).security).toBe("tls");
});

test.for([
  { type: "CsvInput", filename: "a.csv", separator: ",", fields: { field: { name: "f", type: "String" } } },
  { type: "RowGenerator", limit: 1, fields: { field: { name: "f", type: "String", nullif: "x" } } },
  { type: "TableInput", connection: "db", sql: "SELECT 'x' AS f" },
])("a hop that $type does not read becomes a wait", async (source) => {
  const folder = scratch({ "a.csv": "x\n", "a.db": "" });
  const step = [
    { name: "first", type: "RowGenerator", limit: 3, fields: { field: { name: "n", type: "Integer", nullif: 1 } } },
    { name: "s", ...source },
  ];
  const connection = { name: "db", type: "SQLITE", database: join(folder, "a.db") };
  const root = { transformation: { connection, step, order: { hop: { from: "first", to: "s" } } } };
  expect((await imported(root)).steps[1].waitFor).toEqual(["first"]);
  const result = await runTestFlow(tags(root), { folder });
  expect(result.error?.message ?? [result.rows("first").length, result.rows("s")]).toEqual([3, [["x"]]]);
});

test("Get file names fails only for a required path, and stops one short of its limit", async () => {
  const folder = scratch({ "a.csv": "", "b.csv": "", "c.csv": "" });
  const listing = (file, more) => rowsOf({ type: "GetFileNames", doNotFailIfNoFile: "N", limit: 0, file, ...more });
  expect(await listing({ name: folder, filemask: ".*txt", file_required: "N" })).toEqual([]);
  expect(await listing({ name: join(folder, "d.csv"), file_required: "N" })).toEqual([]);
  expect(await listing({ name: join(folder, "d.csv"), file_required: "Y" })).toContain("d.csv");
  expect(await listing({ name: folder, filemask: ".*csv" }, { limit: 3 })).toHaveLength(2);
});

test("Get system info gives earlier quarters and years, and who saved the file when", async () => {
  const kinds = ["prev quarter start", "prev year end", "User modified", "Date modified"];
  const field = kinds.map((type, at) => ({ name: `f${at}`, type }));
  const info = { modified_user: "ana", modified_date: "2019/03/04 05:06:07.089" };
  const [row] = await rowsOf({ type: "SystemInfo", fields: { field } }, { info });
  expect(row).toEqual([
    expect.stringMatching(/-(01|04|07|10)-01/),
    expect.stringMatching(/-12-31.23:59:59/),
    "ana",
    expect.stringMatching(/^2019-03-04.05:06:07.089/),
  ]);
});

test("the Mail step's password field has an obfuscated name", async () => {
  const step = { type: "Mail", use_auth: "Y", auth_password: "Encrypted 2be98afc86aa7f2e4bb18bd63c99dbdde" };
  expect((await stepSettings(step)).fromFields).toEqual([{ part: "password", field: "password" }]);
});

test.for([
  ["POST", "body"],
  ["GET", undefined],
  ["DELETE", undefined],
])("the body field of a %s is %s", async ([method, expected]) => {
  expect((await stepSettings({ type: "Rest", method, bodyField: "body" })).bodyField).toBe(expected);
});

test.for(["Rest", "HTTP", "HTTPPOST"])("%s that no hop leads to sends nothing", async (type) => {
  expect((await imported(ktr({ type }))).steps[0].disabled).toBe(true);
});

test("JSON output to both a file and a field that no step reads writes the file", async () => {
  const step = { type: "JsonOutput", operation_type: "both", nrRowsInBloc: 0, file: { name: "out", extention: "js" } };
  expect((await stepSettings(step)).file).toBe("out.js");
});

test("a moved file's name gets milliseconds", async () => {
  expect((await entrySettings({ type: "MOVE_FILES", add_date: "Y", add_time: "Y" })).stamp).toBe("_yyyyMMdd_HHmmssSSS");
});

test("SFTP put sends all result files, and is content with none", async () => {
  const entry = { type: "SFTPPUT", wildcard: "x", successWhenNoFile: "N", addFilenameResut: "Y" };
  const settings = await entrySettings({ ...entry, copypreviousfiles: "Y" });
  expect([settings.resultMatch, settings.atLeast, settings.addToResult]).toEqual([undefined, undefined, true]);
  expect((await entrySettings({ ...entry, localdirectory: "out" })).atLeast).toBe(1);
});

test.for([
  [{ specification_method: "rep_name", directory: "/a", transname: "b.ktr" }, "a/b.ktr"],
  [{ specification_method: "rep_ref", filename: "b.ktr" }, "b.ktr"],
])("a transformation is found by %j", async ([options, file]) => {
  expect((await entrySettings({ type: "TRANS", ...options })).file).toBe(file);
});

test.for([
  [{ type: "MYSQL", database: "shop?useSSL=false&characterEncoding=utf8" }, { tls: "off" }],
  [{ type: "POSTGRESQL", database: "shop?currentSchema=sales" }, { schema: "sales" }],
  [{ type: "MSSQL", database: "shop;instance=one" }, { instance: "one" }],
])("options follow the database's name in %j", async ([given, expected]) => {
  const connection = { name: "db", server: "a", port: -1, ...given };
  const { connections } = await imported(ktr({ type: "TableInput", connection: "db" }, { connection }));
  expect(connections.db).toMatchObject({ database: "shop", ...expected });
});

test.for([
  ["MSSQLNATIVE", "", "sales.orders"],
  ["MSSQLNATIVE", "old", "old.orders"],
  ["POSTGRESQL", "", "sales.orders"],
])("with a preferred schema on %s, a table in the schema '%s' is %s", async ([type, schema, table]) => {
  const attribute = { code: "PREFERRED_SCHEMA_NAME", attribute: "sales" };
  const connection = { name: "db", type, server: "a", attributes: { attribute } };
  const step = { type: "TableOutput", connection: "db", schema, table: "orders" };
  expect((await stepSettings(step, { connection })).table).toBe(table);
  const field = { name: "orders", schemaname: schema };
  const entry = { name: "e", type: "TRUNCATE_TABLES", connection: "db", fields: { field } };
  expect((await imported({ job: { connection, entries: { entry } } })).settings.tables).toEqual([table]);
});

test.for([
  ["false", "off"],
  ["", "verify"],
])("encryption by a parameter that defaults to '%s' is %s", async ([default_value, tls]) => {
  const attribute = { code: "EXTRA_OPTION_MSSQLNATIVE.encrypt", attribute: "${SAFE}" };
  const connection = { name: "db", type: "MSSQLNATIVE", server: "a", attributes: { attribute } };
  const info = { parameters: { parameter: { name: "SAFE", default_value } } };
  const { connections } = await imported(ktr({ type: "TableInput", connection: "db" }, { connection, info }));
  expect(connections.db.tls).toBe(tls);
});

test.for(["SQL", "SET_VARIABLES"])("a %s entry that was left empty succeeds, and the job goes on", async (type) => {
  expect(await runEntries([{ type }])).toBe("success");
  const missing = { type: "FILE_EXISTS", filename: "missing.txt" };
  expect(await runEntries([{ type }, missing])).toBe("no");
});

test("a connection whose URL is a variable is left to the project", async () => {
  const attributes = { attribute: { code: "CUSTOM_URL", attribute: "${URL}" } };
  const connection = { name: "db", type: "GENERIC", attributes };
  const flow = await imported(ktr({ type: "TableInput", connection: "db", sql: "SELECT 1" }, { connection }));
  expect([flow.settings.connection, Object.keys(flow.connections ?? {})]).toEqual(["db", []]);
});

test("an imported Table output empties its table when no rows arrive", async () => {
  const step = [
    { name: "in", type: "CsvInput", filename: "a.csv", fields: { field: { name: "a", type: "String" } } },
    { name: "out", type: "TableOutput", connection: "db", table: "t", truncate: "Y" },
  ];
  const order = { hop: { from: "in", to: "out", enabled: "Y" } };
  const { steps } = await imported({ transformation: { info: { name: "t" }, step, order } });
  expect(steps[1].settings.ifNoRows).toBe("empty");
});
