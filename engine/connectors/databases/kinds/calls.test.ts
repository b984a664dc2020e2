// What Oracle's and SQL Server's drivers are asked to do. No server answers here.
import oracledb from "oracledb";
import { Connection } from "tedious";
import { afterEach, expect, test, vi } from "vitest";
import { defaultConventions } from "../../../../shared/flow.ts";
import { describeTable } from "../connections/catalog.ts";
import { Database } from "../connections/database.ts";
import { builtInDatabase } from "./index.ts";
import { TableKeys } from "../tables/table-keys.ts";
import { createIndexSql } from "../tables/table-sql.ts";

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
    getStatementInfo: async () => ({ metaData }),
    async execute(text, binds, { autoCommit }) {
      calls.push({ text, autoCommit });
      const rows = rowsFor(text, binds);
      return { resultSet: { getRows: async () => rows.splice(0), close: async () => {} } };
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
