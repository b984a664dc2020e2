import { expect, test } from "vitest";
import { loadSqlite } from "../../base/sqlite-module.ts";
import { runTestFlow } from "../../testing/run.ts";
import { scratch } from "../../testing/scratch.ts";

const input = {
  fields: { id: "integer", name: "text", query: "text" },
  rows: [
    [1, "o'e", "SELECT name FROM t WHERE id = 9"],
    [2, "t", "SELECT name FROM t WHERE id = 0"],
  ],
};

/** Runs one step on `input`, and gives what it added to each row and what the table then holds. */
async function run(type, tags, rows = input.rows) {
  const folder = scratch();
  const database = new (loadSqlite())(`${folder}/db.sqlite`);
  database.exec("CREATE TABLE t (id INTEGER, name TEXT); INSERT INTO t VALUES (9, 'old')");
  const xml = `<transformation><connection><name>db</name><type>SQLITE</type><database>db.sqlite</database></connection>
    <order><hop><from>Rows</from><to>Step</to></hop></order><step><name>Rows</name><type>Dummy</type></step>
    <step><name>Step</name><type>${type}</type><connection>db</connection>${tags}</step></transformation>`;
  const result = await runTestFlow(xml, { folder, feeds: { Rows: { ...input, rows } } });
  const table = database.prepare("SELECT * FROM t").raw().all();
  database.close();
  return { error: result.error?.message, added: result.rows("Step").flatMap((row) => row.slice(3)), table };
}

const loader =
  "<table>t</table><load_action>TRUNCATE</load_action><mapping><stream_name>name</stream_name><field_name>id</field_name></mapping>";
const pasted = `<execute_each_row>Y</execute_each_row><quoteString>Y</quoteString><sql>UPDATE t SET name = name || ?</sql>
  <arguments><argument><name>name</name></argument></arguments>`;

test.for([
  [
    "PGBulkLoader",
    loader,
    {
      table: [
        [null, "1"],
        [null, "2"],
      ],
    },
  ],
  ["ExecSQL", pasted, { table: [[9, "oldo'et"]] }],
  ["ExecSQLRow", "<sql_field>query</sql_field><read_field>read</read_field>", { added: [1, 0] }],
  [
    "DynamicSQLRow",
    "<sql>SELECT name FROM t</sql><sql_fieldname>query</sql_fieldname><outer_join>Y</outer_join>",
    { added: ["old", null] },
  ],
  [
    "TableExists",
    "<tablenamefield>name</tablenamefield><resultfieldname>found</resultfieldname>",
    { added: [false, true] },
  ],
])("%s runs as it is", async ([type, tags, expected]) => {
  expect(await run(type, tags)).toMatchObject({ error: undefined, ...expected });
});

test("Execute SQL script quotes null text as empty text, as PDI 9.4 does", async () => {
  expect((await run("ExecSQL", pasted, [[1, null, null]])).table).toEqual([[9, "old"]]);
});

test("Execute SQL script ignores arguments that have no ?", async () => {
  const tags = `<execute_each_row>Y</execute_each_row><sql>UPDATE t SET id = id + 1</sql>
    <arguments><argument><name>name</name></argument></arguments>`;
  expect(await run("ExecSQL", tags)).toEqual({ error: undefined, added: [], table: [[11, "old"]] });
});
