// What Oracle's and SQL Server's drivers are asked to do. No server answers here.
import oracledb from "oracledb";
import { Connection } from "tedious";
import { afterEach, expect, test, vi } from "vitest";
import { defaultConventions, emptyFlow } from "../../../../shared/flow.ts";
import { describeTable } from "../connections/catalog.ts";
import { Database } from "../connections/database.ts";
import { builtInDatabase } from "./index.ts";
import { TableKeys } from "../keys/table-keys.ts";
import { createIndexSql } from "../tables/table-sql.ts";
import { columnOf } from "../../../data/column.ts";
import { runTestFlow } from "../../../testing/run.ts";

afterEach(() => void vi.restoreAllMocks());

const open = async (type) =>
  new Database(
    "db",
    builtInDatabase(type).dialect,
    await builtInDatabase(type).driver({ host: "127.0.0.1" }),
    defaultConventions,
  );

async function oracleThat(rowsFor = (_text, _binds) => [], metaData = []) {
  const calls = [];
  const connection = {
    executeMany: async (text, _rows, { bindDefs }) => (calls.push({ text, bindDefs }), {}),
    getStatementInfo: async () => ({ metaData }),
    async execute(text, binds, { autoCommit }) {
      calls.push({ text, binds, autoCommit });
      const rows = rowsFor(text, binds);
      return { rows: [...rows], resultSet: { getRows: async () => rows.splice(0), close: async () => {} } };
    },
  };
  vi.spyOn(oracledb, "getConnection").mockImplementation(async () => connection);
  return { calls, database: await open("oracle") };
}

function sqlServerThat(rowsFor) {
  vi.spyOn(Connection.prototype, "connect").mockImplementation((done) => done());
  vi.spyOn(Connection.prototype, "execSqlBatch").mockImplementation((request) => {
    const rows = rowsFor(request.sqlTextOrProcedure);
    const metadata = { colName: "amount", scale: 2, type: { name: "DecimalN" } };
    request.emit("columnMetadata");
    for (const row of rows)
      request.emit(
        "row",
        row.map((value) => ({ value, metadata })),
      );
    request.callback(undefined, 3);
  });
  return open("sqlserver");
}

test("Oracle: times are read from a join whose columns share a name", async () => {
  const metaData = ["ID", "ID_1"].map((name) => ({ name, dbTypeName: "DATE" }));
  const { database, calls } = await oracleThat(undefined, metaData);
  await database.table("SELECT * FROM a, b");
  expect(calls[0].text).toMatch(/^WITH samovar_rows \(column0,column1\) AS \(SELECT \* FROM a, b/);
});

test("Oracle: a script's own COMMIT does not make the statements after it commit", async () => {
  const { database, calls } = await oracleThat();
  await database.begin();
  await database.runScript("COMMIT; DELETE FROM a");
  await database.commit();
  await database.execute("DELETE FROM a");
  expect(calls.map(({ autoCommit }) => autoCommit)).toEqual([false, false, false, false, false, true]);
});

test("Oracle: a synonym stands for its table", async () => {
  const { database } = await oracleThat((text, binds) => {
    if (text.includes("all_synonyms")) return [["SHOP", "SALES"]];
    if (text.includes("all_tab_columns")) return [["ID", "NUMBER(9,0)", null, null, null]];
    return binds.includes("SALES") ? [["SHOP", "SALES", "table", null, "no"]] : [];
  });
  expect(await describeTable(database, "orders")).toMatchObject({
    quoted: '"SHOP"."SALES"',
    columns: [{ name: "ID" }],
  });
});

test("Oracle: the names of indexes fit 30 bytes, and differ", async () => {
  const { database } = await oracleThat();
  const nameFor = (column) => createIndexSql(database, "größere_bestellungen_2024", [column]).split('"')[1];
  expect(Buffer.byteLength(nameFor("a"))).toBeLessThanOrEqual(30);
  expect(nameFor("a")).not.toBe(nameFor("b"));
});

test.for([
  ["oracle", "CHAR(8 BYTE)", "k = CAST(? AS CHAR(2000 BYTE))"],
  ["oracle", "VARCHAR2(8 BYTE)", "k = ?"],
  ["sqlserver", "datetime", "k = CAST(? AS datetime)"],
  ["sqlserver", "datetime2(3)", "k = ?"],
])("%s: a key is compared with a %s as that is stored", ([kind, declared, condition]) => {
  const column = { ...builtInDatabase(kind).dialect.typeOf(declared), name: "k", quoted: "k", declared };
  const key = { column: "k", comparison: "=", operands: [{ index: 0, field: { name: "k", type: column.type } }] };
  const database = new Database("db", builtInDatabase(kind).dialect, undefined, defaultConventions);
  expect(new TableKeys([key], { columns: [column] }, { database }).where({ given: [0] }, () => "?")).toBe(condition);
});

test("SQL Server: a query that cannot be described is read, and loses no digits", async () => {
  const reason = "The metadata could not be determined";
  const database = await sqlServerThat((text) =>
    text.includes("describe_first") ? [[null, "varbinary(max)", reason]] : [[Number(text.slice(7))]],
  );
  const read = (amount) => database.table(`EXEC p ${amount}`, Infinity, [{ name: "amount", type: "decimal" }]);
  await expect(database.describe("EXEC p 1")).rejects.toThrow(reason);
  expect((await read("1.25")).rows).toEqual([["1.25"]]);
  await expect(read("12345678901234.56")).rejects.toThrow("more digits");
});

test("SQL Server: a call is not described, and passes over its procedure's own results", async () => {
  const sent = [];
  const database = await sqlServerThat((text) => (sent.push(text), [["a", "b"], ["4"]]));
  const { rows } = await database.table({ text: "EXEC p", isCall: true }, Infinity, [{ name: "n", type: "integer" }]);
  expect([sent, rows]).toEqual([["EXEC p"], [[4]]]);
});

test("SQL Server: a statement that ends with a semicolon has its rows counted", async () => {
  expect(await (await sqlServerThat(() => [])).execute("DELETE FROM a;")).toEqual([3]);
});

test("SQL Server: a table in another database is asked for its columns", async () => {
  const column = ["id", "int", "", "", ""];
  const database = await sqlServerThat((text) => (text.includes("N'shop.dbo.[order lines]'") ? [column] : []));
  expect((await describeTable(database, "shop.dbo.order lines")).columns).toMatchObject([{ type: "integer" }]);
});

test.for([
  ["WE8MSWIN1252", oracledb.DB_TYPE_NVARCHAR],
  ["AL32UTF8", undefined],
])("Oracle: text does not pass through the character set %s if that could lose some", async ([characters, type]) => {
  const { database, calls } = await oracleThat((text) => (text.includes("nls_database") ? [[characters]] : []));
  const update = (value) => ({
    text: "UPDATE a SET b = ? WHERE c = ?",
    parameters: [value, "x"].map((each) => ({ type: "text", value: each })),
  });
  await database.execute(update("Łódź"));
  expect(calls.at(-1).binds).toEqual([type ? { val: "Łódź", type } : "Łódź", "x"]);
  await database.execute([update("a"), update("Łódź")]);
  expect(calls.at(-1).bindDefs).toEqual(
    type && [
      { type, maxSize: 7 },
      { type: oracledb.DB_TYPE_VARCHAR, maxSize: 1 },
    ],
  );
});

test("Oracle: national columns are loaded and searched as such", async () => {
  const { database, calls } = await oracleThat();
  const targets = ["NVARCHAR2(9 CHAR)", "NUMBER(9,0)", "BLOB"].map((declared) => ({ quoted: "a", declared }));
  const columns = [columnOf("text", ["Łódź"]), columnOf("integer", [12]), columnOf("binary", [Buffer.of(1)])];
  await database.insert({ table: "t", targets, columns, rows: Int32Array.of(0) });
  expect(calls[0].bindDefs.map(({ type }) => type.name)).toEqual([
    "DB_TYPE_NVARCHAR",
    "DB_TYPE_VARCHAR",
    "DB_TYPE_RAW",
  ]);
  expect(database.dialect.comparable("'Ł\\😀'", "text", targets[0])).toBe(String.raw`UNISTR('\0141\005c\d83d\de00')`);
});

test.for([
  ["oracle", "0", "1", /DBMS_LOCK\.REQUEST\(\d{1,10}, 4, 0\)/],
  ["sqlserver", "1", "0", /sp_getapplock N'samovar f{32}', 'Shared', 'Session', 0/],
])("%s: a lock is asked for without waiting, and outlasts a commit", async ([kind, granted, refused, request]) => {
  const asked = [];
  const answers = [granted, refused];
  const locks = builtInDatabase(kind).dialect.sessions.locks({
    value: async (query) => (asked.push(query), answers.shift()),
  });
  expect([await locks.take("f".repeat(32), true), await locks.take("f".repeat(32), false)]).toEqual([true, false]);
  expect(asked[0]).toMatch(request);
});

test("SQL Server: a run reads through the connection that it writes by, and a limit does not end its transaction", async () => {
  const sent = [];
  const rowsFor = (text) => {
    sent.push(text);
    if (text.includes("describe_first")) return [["n", "nvarchar(9)", ""]];
    return text.startsWith("SELECT n FROM") ? [["a"], ["b"], ["c"]] : [];
  };
  await sqlServerThat(rowsFor);
  const closed = vi.spyOn(Connection.prototype, "close").mockImplementation(() => void sent.push("closed"));
  const steps = [
    { name: "Read", type: "table-input", settings: { connection: "db", sql: "SELECT n FROM a", limit: 1 } },
    { name: "Write", type: "execute-sql", settings: { connection: "db", run: "each-row", sql: "UPDATE a SET n = ?" } },
  ];
  const connections = { db: { type: "sqlserver", host: "127.0.0.1", password: "${WORDS}" } };
  const flow = { ...emptyFlow("transformation", "test"), connections, steps, hops: [{ from: "Read", to: "Write" }] };
  expect((await runTestFlow(flow, { batchRows: 1, variables: { WORDS: "some-words" } })).error).toBeUndefined();
  // One was for planning.
  expect(closed).toHaveBeenCalledTimes(2);
  expect(sent.slice(-2)).toEqual(["COMMIT", "closed"]);
});
