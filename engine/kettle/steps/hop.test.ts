import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { loadSqlite } from "../../base/sqlite-module.ts";
import { importFlow } from "../importer/import-flow.ts";
import { ktr, xml } from "../../testing/kettle.ts";
import { runTestFlow } from "../../testing/run.ts";
import { scratch } from "../../testing/scratch.ts";

const connection = { name: "db", type: "SQLITE", database: "db.sqlite" };

/** Runs one of Hop's transforms, called "Step", on rows of the text fields a and b. */
async function run(step, rows, { folder = scratch(), files = {}, next = [] } = {}) {
  const transform = [{ name: "Rows", type: "Dummy" }, { name: "Step", ...step }, ...next];
  const hop = transform.slice(1).map(({ name }, at) => ({ from: transform[at].name, to: name }));
  const feeds = { Rows: { fields: { a: "text", b: "text" }, rows } };
  const result = await runTestFlow(xml({ pipeline: { connection, order: { hop }, transform } }), {
    folder,
    files,
    feeds,
  });
  expect(result.error?.message).toBeUndefined();
  return result;
}

const listed = (...names) => ({ field: names.map((name) => ({ name, type: "String" })) });

test.for([
  {
    type: "ValueMapper",
    tags: { field_to_use: "a", target_field: "c", keep_original_value_on_non_match: "Y" },
    rows: [["q", null]],
    wanted: [["q", null, "q"]],
  },
  {
    type: "ConcatFields",
    tags: {
      separator: "-",
      skip_value_empty: "Y",
      fields: listed("a", "b", "a"),
      ConcatFields: { targetFieldName: "c" },
    },
    rows: [["x", null]],
    wanted: [["x", null, "x-x"]],
  },
  {
    type: "FieldSplitter",
    tags: { splitfield: "a", delimiter: ",", escape_string: "\\", fields: listed("one", "two") },
    rows: [["p\\,q,r\\s", null]],
    wanted: [["p,q", "r\\s", null]],
  },
  {
    type: "TransformMetaStructure",
    tags: { positionFieldname: "at", includeCommentsField: "N", includeOriginField: "N" },
    rows: [["x", "y"]],
    wanted: [
      [1, "a", "String", -1, -1, null],
      [2, "b", "String", -1, -1, null],
    ],
  },
  {
    type: "TableInput",
    tags: {
      connection: "db",
      use_named_parameters: "Y",
      execute_each_row: "Y",
      sql: "select {b} || '{a}' || { a } as v",
    },
    rows: [["x", "y"]],
    wanted: [["y{a}x"]],
  },
  {
    type: "TableInput",
    tags: { connection: "db", sql: "select 'old' as v", sql_from_file: "query.sql" },
    rows: [],
    wanted: [["from the file"]],
  },
])("$type keeps Hop's options (%#)", async ({ type, tags, rows, wanted }) => {
  const files = { "db.sqlite": "", "query.sql": "select 'from the file' as v" };
  expect((await run({ type, ...tags }, rows, { files })).rows("Step")).toEqual(wanted);
});

test("a table that Hop makes anew holds only the last load", async () => {
  const folder = scratch({ "db.sqlite": "" });
  const tags = { connection: "db", table: "t", auto_update_table_structure: "Y", always_drop_and_recreate: "Y" };
  for (const word of ["first", "second"]) await run({ type: "TableOutput", ...tags }, [[word, null]], { folder });
  const database = new (loadSqlite())(join(folder, "db.sqlite"));
  expect(database.prepare("SELECT a FROM t").pluck().all()).toEqual(["second"]);
  database.close();
});

test("JSON output finds its file's options beside the others", async () => {
  const file = { fileName: "out", extension: "json", nrRowsInBloc: 0, jsonBloc: "data" };
  const step = { type: "JsonOutput", operation_type: "writetofile", ...file, fields: { field: { name: "a" } } };
  const { folder } = await run(step, [["x", null]]);
  expect(JSON.parse(readFileSync(join(folder, "out.json"), "utf8"))).toEqual({ data: [{ a: "x" }] });
});

test("the executor runs the flow that each row names, with that row's parameters", async () => {
  const child = (word) =>
    ktr(
      [
        { name: "Get", type: "GetVariable", fields: { field: { name: "got", variable: `${word} \${CITY}` } } },
        { name: "Give", type: "RowsToResult" },
      ],
      { info: { parameters: { parameter: { name: "CITY", default_value: "nowhere" } } } },
    );
  const step = {
    type: "PipelineExecutor",
    filename: "unused.hpl",
    filenameInField: "Y",
    filenameField: "a",
    group_size: 1,
    parameters: { variable_mapping: { variable: "CITY", field: "b" } },
    result_rows_target_transform: "Out",
    result_rows_field: { name: "got", type: "String" },
  };
  const rows = [
    ["to.ktr", "Oslo"],
    ["from.ktr", "Lima"],
  ];
  const files = { "to.ktr": child("to"), "from.ktr": child("from") };
  const result = await run(step, rows, { files, next: [{ name: "Out", type: "Dummy" }] });
  expect(result.rows("Out")).toEqual([["to Oslo"], ["from Lima"]]);
});

test("XML input stream says where each node starts", async () => {
  const tags = { sourceFromInput: "Y", sourceFieldName: "a", enableTrim: "Y", includeXmlDataNameField: "Y" };
  const places = { includeXmlLocationLineField: "Y", includeXmlLocationColumnField: "Y" };
  const result = await run({ type: "XMLInputStream", ...tags, ...places }, [
    ["<a>\n  <b>x</b><!-- c --><d/></a>", null],
  ]);
  expect(result.rows("Step").slice(1, -1).map(String)).toEqual([
    "1,1,a",
    "2,3,b",
    "2,6,b",
    "2,7,b",
    "2,21,d",
    "2,21,d",
    "2,25,a",
  ]);
});

test.for(["", "0"])("a limit whose variable is %j is no limit", async (LIMIT) => {
  const query = { name: "Step", type: "TableInput", connection: "db", sql: "values (1), (2)", limit: "${LIMIT}" };
  const info = { parameters: { parameter: { name: "LIMIT", default_value: LIMIT } } };
  const result = await runTestFlow(ktr([query], { connection, info }), { files: { "db.sqlite": "" } });
  expect(result.error?.message ?? result.rows("Step").length).toBe(2);
});

test.for([
  ["Y", 1],
  ["N", 0],
])("truncating only when rows arrive (%s) leaves %d rows after an empty load", async ([flag, left]) => {
  const folder = scratch({ "db.sqlite": "" });
  const database = new (loadSqlite())(join(folder, "db.sqlite"));
  database.exec("CREATE TABLE t (a TEXT, b TEXT); INSERT INTO t VALUES ('old', null)");
  await run({ type: "TableOutput", connection: "db", table: "t", truncate: "Y", only_when_have_rows: flag }, [], {
    folder,
  });
  expect(database.prepare("SELECT count(*) FROM t").pluck().get()).toBe(left);
  database.close();
});

test("Hop's actions keep their time limit, and Unzip its numbered choice", async () => {
  const action = [
    { name: "Load", type: "PIPELINE", filename: "load.hpl", wait_timeout: 5000 },
    { name: "Unpack", type: "UNZIP", zipfilename: "a.zip", targetdirectory: "out", iffileexists: 2 },
  ];
  const { flow } = await importFlow(Buffer.from(xml({ workflow: { actions: { action } } })), join(scratch(), "a.hwf"));
  expect(flow.steps[0].timeoutSeconds).toBe(5);
  expect(flow.steps[1].type).toBe("unzip");
  expect(flow.steps[1].settings.existing).toBe("number");
});

test("a schema mapping gives the schema's fields, converted or null", async () => {
  const fieldDefinitions = [
    { name: "price", hopType: "Number", formatMask: "#,##0.00", decimalSymbol: ",", groupingSymbol: ".", length: -1 },
    { name: "stock", hopType: "Integer", formatMask: "" },
    { name: "a", hopType: "String" },
    { name: "sold", hopType: "Date" },
  ];
  const files = {
    "project-config.json": JSON.stringify({ metadataBaseFolder: "${PROJECT_HOME}/metadata" }),
    "metadata/schema-definition/item.json": JSON.stringify({ name: "item", fieldDefinitions }),
  };
  const mapping = [
    { fieldSchemaDefinition: "a", fieldStream: "b" },
    { fieldSchemaDefinition: "price", fieldStream: "a" },
  ];
  const step = { type: "SchemaMapping", schemaName: "item", mappings: { mapping } };
  const result = await run(step, [["1.200,50", "tea"]], { files });
  expect(result.rows("Step")).toEqual([[1200.5, null, "tea", null]]);
});
