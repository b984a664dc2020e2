import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ktr } from "../../testing/kettle.ts";
import { startFileHttp, startSftp } from "../../testing/network-servers.mjs";
import { runTestFlow } from "../../testing/run.ts";
import { scratch } from "../../testing/scratch.ts";
import { importFlow } from "../importer/import-flow.ts";

/** Runs Kettle's steps one after another, and gives the last one's rows. */
async function chain(folder, ...steps) {
  const step = steps.map((each, index) => ({ name: `s${index}`, ...each }));
  const result = await runTestFlow(ktr(step), { folder });
  return result.error?.message ?? result.rows(`s${steps.length - 1}`);
}

const grid = (fields, ...rows) => ({
  type: "DataGrid",
  fields: { field: Object.entries(fields).map(([name, type]) => ({ name, type })) },
  data: { line: rows.map((item) => ({ item })) },
});
const people = grid({ id: "Integer", who: "String" }, [1, "a"], [2, "b"]);

test("Excel writer adds to a sheet from its starting cell, and Excel input reads from there", async () => {
  const folder = scratch();
  const file = {
    name: join(folder, "a"),
    extention: "xlsx",
    sheetname: "S",
    if_file_exists: "reuse",
    if_sheet_exists: "reuse",
  };
  const writer = { type: "TypeExitExcelWriterStep", header: "Y", appendLines: "Y", startingCell: "B2", file };
  await chain(folder, people, writer);
  await chain(folder, people, writer);
  const reader = {
    type: "ExcelInput",
    header: "Y",
    sheetrownumfield: "row",
    file: { name: `${file.name}.xlsx` },
    sheets: { sheet: { name: "S", startrow: 1, startcol: 1 } },
    fields: { field: { name: "first", type: "String", format: "00" } },
  };
  expect(await chain(folder, reader)).toEqual([
    ["01", 3],
    ["02", 4],
    ["01", 5],
    ["02", 6],
  ]);
  expect(await chain(folder, people, { ...writer, appendLines: "N", rowWritingMethod: "push" })).toContain(
    "never pushed down",
  );
});

test("JSON output writes blocks to a field or to numbered files", async () => {
  const folder = scratch();
  const output = {
    type: "JsonOutput",
    jsonBloc: "data",
    outputValue: "json",
    fields: { field: { name: "id", element: "n" } },
  };
  expect(await chain(folder, people, { ...output, operation_type: "outputvalue", nrRowsInBloc: 0 })).toEqual([
    [null, null, '{"data":[{"n":1},{"n":2}]}'],
  ]);
  await chain(folder, people, {
    ...output,
    operation_type: "writetofile",
    nrRowsInBloc: 1,
    file: { name: join(folder, "a"), extention: "js" },
  });
  expect(JSON.parse(readFileSync(join(folder, "a_1.js"), "utf8"))).toEqual({ data: [{ n: 2 }] });
});

test("Add XML makes what Get data from XML reads", async () => {
  const add = {
    type: "AddXML",
    valueName: "xml",
    xml_repeat_element: "P",
    file: { omitXMLheader: "Y" },
    fields: { field: [{ name: "id", attribute: "Y", format: "0" }, { name: "who" }] },
  };
  const get = {
    type: "getXMLData",
    IsInFields: "Y",
    XmlField: "xml",
    loopxpath: "P",
    fields: { field: { name: "again", xpath: "id", element_type: "attribute", type: "Integer" } },
  };
  expect((await chain(scratch(), people, add, get))[0]).toEqual([1, "a", '<P id="1"><who>a</who></P>', 1]);
});

test("the steps about files", async () => {
  const folder = scratch({ "in/old/a.txt": "" });
  const [[, name, , , , , , , , children]] = await chain(folder, {
    type: "GetSubFolders",
    file: { name: join(folder, "in") },
  });
  expect([name, children]).toEqual(["old", 1]);
  const paths = grid({ from: "String", to: "String" }, [join(folder, "in/old/a.txt"), join(folder, "b.txt")]);
  const move = { type: "ProcessFiles", operation_type: "move", sourcefilenamefield: "from", targetfilenamefield: "to" };
  const [[, , exists]] = await chain(folder, paths, move, {
    type: "FileExists",
    filenamefield: "to",
    resultfieldname: "there",
  });
  expect([exists, readdirSync(join(folder, "in/old"))]).toEqual([true, []]);
});

test("documents are fetched from the addresses in a field", async () => {
  const folder = scratch({ "a.json": '{"n":[1,2]}', "a.xml": "<a><n>3</n></a>" });
  const { HOST, PORT, PASSWORD } = (await startFileHttp(folder)).variables;
  const address = (name) => `http://ana:${encodeURIComponent(PASSWORD)}@${HOST}:${PORT}/${name}`;
  const urls = (name) => grid({ url: "String", id: "Integer" }, [address(name), 7]);
  const common = (path) => ({
    IsInFields: "Y",
    readurl: "Y",
    fields: { field: { name: "n", type: "Integer", ...path } },
  });
  const json = { ...common({ path: "$.n[*]" }), type: "JsonInput", valueField: "url", removeSourceField: "Y" };
  expect(await chain(folder, urls("a.json"), json)).toEqual([
    [7, 1],
    [7, 2],
  ]);
  const xml = { ...common({ xpath: "n" }), type: "getXMLData", XmlField: "url", loopxpath: "/a" };
  expect(await chain(folder, urls("a.xml"), xml)).toEqual([[expect.stringContaining("a.xml"), 7, 3]]);
});

test("XML input stream numbers the elements, and keeps no incoming field", async () => {
  const asked = [
    "DataTypeNumeric",
    "XmlElementID",
    "XmlParentElementID",
    "XmlParentPath",
    "XmlDataName",
    "XmlDataValue",
  ];
  const stream = {
    ...Object.fromEntries(asked.map((tag) => [`include${tag}Field`, "Y"])),
    ...{ type: "XMLInputStream", sourceFromInput: "Y", sourceFieldName: "xml", enableTrim: "Y" },
  };
  const documents = grid({ id: "Integer", xml: "String" }, [1, '<p:a xmlns:p="u"> <b/><c p:k="v"> x </c></p:a>']);
  expect((await chain(scratch(), documents, stream)).slice(2, -2)).toEqual([
    [1, 2, 1, "/a", "b", null],
    [2, 2, 1, "/a", "b", null],
    [1, 3, 1, "/a", "c", null],
    [10, 3, 1, "/a", "k", "v"],
    [4, 3, 1, "/a", "c", "x"],
    [2, 3, 1, "/a", "c", null],
  ]);
  const named = await chain(scratch(), documents, { ...stream, enableNamespaces: "Y" });
  expect(named.slice(1, 3).map((row) => row.slice(-2))).toEqual([
    ["p:a", null],
    ["p", "u"],
  ]);
});

test("the rows of files are counted together, or for each file that a field names", async () => {
  // The line end of b.txt lies across two reads.
  const folder = scratch({ "a.txt": "1\r\n2\n3", "b.txt": `${"x".repeat(65_535)}\r\n` });
  const count = {
    type: "GetFilesRowsCount",
    rows_count_fieldname: "rows",
    files_count: "Y",
    files_count_fieldname: "files",
  };
  const file = { name: folder, filemask: ".*txt" };
  expect(await chain(folder, { ...count, file, rowseparator_format: "CR" })).toEqual([[3, 2]]);
  const names = grid({ name: "String" }, ["a.txt"], ["b.txt"]);
  const each = { ...count, filefield: "Y", filename_Field: "name", rowseparator_format: "CRLF", smartCount: "Y" };
  expect(await chain(folder, names, each)).toEqual([
    ["a.txt", 2, 1],
    ["b.txt", 1, 2],
  ]);
});

test("Property input replaces variables on request", async () => {
  const folder = scratch({ "a.properties": "flow=${Internal.Transformation.Name}" });
  const fields = {
    field: [
      { name: "v", column: "value" },
      { name: "k", column: "key" },
    ],
  };
  const read = { type: "PropertyInput", file: { name: "a.properties" }, fields };
  expect(await chain(folder, read)).toEqual([["${Internal.Transformation.Name}", "flow"]]);
  expect(await chain(folder, { ...read, resolvevaluevariable: "Y" })).toEqual([["test", "flow"]]);
});

test("the structure of a stream is told in Kettle's words", async () => {
  expect(
    await chain(scratch(), people, { type: "StepMetastructure", outputRowcount: "Y", rowcountField: "rows" }),
  ).toEqual([
    [1, "id", null, "Integer", -1, 0, null, 2],
    [2, "who", null, "String", -1, -1, null, 2],
  ]);
});

test("Get table names waits for a step whose rows it does not read", async () => {
  const folder = scratch({ "a.db": "" });
  const connection = { name: "db", type: "SQLITE", database: join(folder, "a.db") };
  const list = { type: "GetTableNames", includeTable: "Y", includeView: "Y", addSchemaInOutput: "Y" };
  const steps = [
    { name: "Make", type: "ExecSQL", connection: "db", sql: "CREATE TABLE t (a); CREATE VIEW v AS SELECT a FROM t" },
    { name: "List", ...list, connection: "db", tablenamefieldname: "table", objecttypefieldname: "kind" },
  ];
  const result = await runTestFlow(ktr(steps, { connection }), { folder });
  expect(result.error ?? result.rows("List")).toEqual([
    ["main.t", "Table"],
    ["main.v", "View"],
  ]);
});

test("SFTP put sends each row's file, and then moves it", async () => {
  const folder = scratch({ "out/a.txt": "a", "server/in/b.txt": "old" });
  const { HOST, PORT, PASSWORD, HOST_KEY } = (await startSftp(join(folder, "server"))).variables;
  const put = {
    ...{ name: "Put", type: "SFTPPut", servername: HOST, serverport: PORT, username: "ana", password: "${PASSWORD}" },
    ...{ sourceFileFieldName: "file", remoteDirectoryFieldName: "there", remoteFilenameFieldName: "name" },
    ...{ aftersftpput: "move", destinationfolderFieldName: "done" },
  };
  const row = ["out/a.txt", "in", "b.txt", "sent"];
  const files = { name: "Files", ...grid({ file: "String", there: "String", name: "String", done: "String" }, row) };
  const { flow } = await importFlow(Buffer.from(ktr([files, put])), join(folder, "put.ktr"));
  flow.steps[1].settings.hostKey = HOST_KEY;
  const result = await runTestFlow(flow, { folder, variables: { PASSWORD } });
  expect(result.error ?? result.rows("Put")).toEqual([row]);
  expect(["server/in/b.txt", "sent/a.txt"].map((path) => readFileSync(join(folder, path), "utf8"))).toEqual(["a", "a"]);
  expect(readdirSync(join(folder, "out"))).toEqual([]);
});

test.for([
  ["[end] - [start]", "Number", 30.5],
  ["[n] - [n] + 1", "Integer", 1],
  ["INT(IF(ISBLANK([end]); TODAY(); [end]) - [start])", "Integer", 30],
  ["DATE(2024; 3; 11) - [start]", "Integer", 10],
  ["[start] + [n]", "Date", "2024-03-04T00:00:00"],
  ["[start] + 0.25", "Date", "2024-03-01T06:00:00"],
  ["MONTH([start] - 1)", "Integer", 2],
  ["[start] + 30 > DATE(2024; 4; 5) - 7", "Boolean", true],
  ["AND(ISNUMBER([n]); NOT(ISTEXT([n])))", "Boolean", true],
])("in Formula, dates count in days: %s", async ([formula_string, value_type, expected]) => {
  const dates = grid({ start: "Date", end: "Date", n: "Integer" }, [
    "2024/03/01 00:00:00.000",
    "2024/03/31 12:00:00.000",
    3,
  ]);
  const formula = { type: "Formula", formula: { field_name: "result", formula_string, value_type } };
  expect((await chain(scratch(), dates, formula))[0].at(-1)).toBe(expected);
});

test.for([
  ['java.net.URLEncoder.encode("é b*~", "UTF-8")', "%C3%A9+b*%7E"],
  ['java.net.URLDecoder.decode("%C3%A9+b", "UTF-8")', "é b"],
  ['java.text.Normalizer.normalize("é", java.text.Normalizer.Form.NFD).replaceAll("[^\\\\p{ASCII}]", "")', "e"],
  ["org.apache.commons.codec.digest.DigestUtils.md5Hex(who)", "0cc175b9c0f1b6a831c399e269772661"],
  ['new java.util.HashMap(); result.put(who, 1); result = result.get("a") + ":" + result.get("b")', "1:null"],
])("a script may use %s", async ([code, expected]) => {
  const script = {
    type: "ScriptValueMod",
    compatible: "N",
    script: `var result = ${code}`,
    fields: { field: { name: "result" } },
  };
  expect((await chain(scratch(), people, script))[0].at(-1)).toBe(expected);
});

test("a step's side input may be named in another letter case", async () => {
  const lookup = { key: { name: "id", field: "id" }, value: { name: "who", rename: "again" } };
  const steps = [
    { name: "A", ...people },
    { name: "B", ...people },
    { name: "C", type: "StreamLookup", from: "b", lookup },
  ];
  const result = await runTestFlow(ktr(steps, { order: { hop: ["A", "B"].map((from) => ({ from, to: "C" })) } }));
  expect(result.rows("C")[1]).toEqual([2, "b", "b"]);
});

test.for([
  [{ type: "ExcelInput", password: "secret" }, "needs a password"],
  [{ type: "ExcelInput", error_ignored: "Y", error_line_files_destination_directory: "bad" }, "bad lines"],
  [{ type: "ExcelOutput", custom: { header_image: "logo.png" } }, "An image"],
  [{ type: "GetTableNames", includeTable: "Y", includeProcedure: "Y" }, "procedures"],
])("%j is reported", async ([step, reason]) => {
  expect(await chain(scratch(), step)).toContain(reason);
});
