import { expect, onTestFinished, test } from "vitest";
import { onDatabases, testDatabase } from "../../../testing/databases.ts";
import { describeTable } from "../connections/catalog.ts";

const asInKettle = { conventions: { conversion: "kettle" } };
const given = (fields, ...rows) => ({ input: { fields, rows } });
const people = (...rows) => given({ id: "integer", name: "text" }, ...rows);
const PEOPLE = "(id int PRIMARY KEY, name varchar(8))";
const keys = [{ column: "id" }];
const dimension = { keys: [{ field: "code" }], columns: [{ field: "city" }], keyColumn: "id" };
const VERSIONS = "version int, date_from date, date_to date";
const member = (...row) => given({ code: "text", city: "text" }, row);

onDatabases(
  (type) => {
    test("truncating never takes another table's rows with it", async () => {
      const { table, sql, step } = await testDatabase(type);
      onTestFinished(() => sql(`DROP TABLE ${table}_lines`));
      await sql(
        `CREATE TABLE ${table} ${PEOPLE}`,
        `CREATE TABLE ${table}_lines (who int, FOREIGN KEY (who) REFERENCES ${table} (id) ON DELETE CASCADE)`,
        `INSERT INTO ${table} VALUES (1, 'Ana')`,
        `INSERT INTO ${table}_lines VALUES (1)`,
      );
      const load = () => step("table-output", { table, existingRows: "truncate" }, people([2, "Bo"]));
      expect((await load()).error.message).toContain(`would also change ${table}_lines`);
      expect(await sql(`SELECT * FROM ${table}_lines`)).toEqual([[1]]);
      await sql(`DELETE FROM ${table}_lines`);
      await load();
      expect(await sql(`SELECT * FROM ${table}`)).toEqual([[2, "Bo"]]);
    });

    test("a date may be spelt in any way that has the year first", async () => {
      const { table, sql, step } = await testDatabase(type);
      await sql(`CREATE TABLE ${table} (born date)`);
      const texts = ["2024/01/02", "20240102", "2024-1-2", "2024/01/02 00:00:00.000", "01/02/03", "240102"];
      const { rejected } = await step(
        "table-output",
        { table },
        given({ born: "text" }, ...texts.map((text) => [text])),
      );
      expect([rejected.length, await sql(`SELECT * FROM ${table}`)]).toEqual([2, Array(4).fill(["2024-01-02"])]);
    });

    test("an imported flow puts a time into text, and a number into a date, as JDBC does", async () => {
      const { table, sql, step } = await testDatabase(type);
      await sql(`CREATE TABLE ${table} (note varchar(30), born date)`);
      const input = given({ note: "datetime", born: "integer" }, ["2024-01-02T03:04:05", 20240102]);
      await step("table-output", { table, round: true }, { ...input, ...asInKettle });
      // PDI 9.4 writes the zone there too.
      const zone = type === "postgres" ? "+00" : "";
      expect(await sql(`SELECT * FROM ${table}`)).toEqual([[`2024-01-02 03:04:05${zone}`, "2024-01-02"]]);
    });

    test("a dimension whose key numbers itself gets one row for unknown members", async () => {
      const { table, sql, step } = await testDatabase(type);
      const numbers = { mysql: "AUTO_INCREMENT", postgres: "GENERATED ALWAYS AS IDENTITY", sqlite: "" }[type];
      await sql(
        `CREATE TABLE ${table} (id integer ${numbers} PRIMARY KEY, ${VERSIONS}, code varchar(8), city varchar(8))`,
      );
      for (const code of "ab") await step("dimension", { table, ...dimension }, member(code, "Faro"));
      expect((await sql(`SELECT id, code FROM ${table} ORDER BY 1`)).flat()).toEqual([0, null, 1, "a", 2, "b"]);
    });

    test("a temporary table that a script has made can be changed", async () => {
      const { step } = await testDatabase(type, { initialSql: `CREATE TEMPORARY TABLE brief ${PEOPLE}` });
      const input = people([1, "Ana"], [1, "Bo"], [2, "Cy"]);
      const { counts, error } = await step("insert-update", { table: "brief", keys }, input);
      expect([error, counts.output, counts.updated]).toEqual([undefined, 2, 1]);
    });
  },
  ["sqlite", "postgres", "mysql"],
);

onDatabases(
  (type) => {
    test("a time of day goes into its column, and a date is not dropped unasked", async () => {
      const { table, sql, step } = await testDatabase(type);
      await sql(`CREATE TABLE ${table} (opens time)`);
      const input = given({ opens: "datetime" }, ["1970-01-01T08:30:00"], ["2024-01-02T09:00:00"]);
      expect((await step("table-output", { table }, input)).rejected).toEqual([expect.stringContaining("has a date")]);
      expect(await sql(`SELECT * FROM ${table}`)).toEqual([["08:30:00"]]);
    });

    test("a key with a character that its column cannot hold matches nothing", async () => {
      const { table, sql, step } = await testDatabase(type);
      const [characters, stranger] = type === "mysql" ? ["CHARACTER SET latin1", "日"] : ["", "\0"];
      await sql(`CREATE TABLE ${table} (name varchar(8) ${characters})`, `INSERT INTO ${table} VALUES ('?'), ('é')`);
      const [settings, input] = [{ table, keys: [{ column: "name" }] }, people([1, stranger], [2, "é"])];
      const found = await step("database-lookup", { ...settings, values: [{ column: "name", name: "found" }] }, input);
      expect(found.rows.map((row) => row[2])).toEqual([null, "é"]);
      expect((await step("delete", settings, input)).rejected).toEqual([]);
      expect(await sql(`SELECT * FROM ${table}`)).toEqual([["?"]]);
    });

    test("the system's tables are found, and what is missing is not", async () => {
      const { connected } = await testDatabase(type);
      const names = ["INFORMATION_SCHEMA.tables", "nowhere.nothing", "no'; --é", ""];
      const found = [];
      for (const name of names) found.push(Boolean(await connected((database) => describeTable(database, name))));
      expect(found).toEqual([true, false, false, false]);
    });
  },
  ["postgres", "mysql"],
);

onDatabases(
  (type) => {
    test("safe updates do not stop a table from being replaced, or updated by its keys", async () => {
      const { table, sql, step } = await testDatabase(type, { initialSql: "SET sql_safe_updates = 1" });
      await sql(`CREATE TABLE ${table} ${PEOPLE}`);
      const all = (name) => people(...Array.from({ length: 200 }, (_, id) => [id, name]));
      await step("table-output", { table, existingRows: "replace" }, all("old"));
      await step("update", { table, keys }, all("new"));
      expect(await sql(`SELECT name, COUNT(*) FROM ${table} GROUP BY 1`)).toEqual([["new", 200]]);
    });

    test.for([
      ["a join", "InnoDB", true],
      ["a table without transactions", "MyISAM", false],
    ])("a load through a view of %s rejects only the bad row", async ([, engine, joins]) => {
      const { table, sql, step } = await testDatabase(type);
      onTestFinished(() => sql(`DROP VIEW ${table}_view`));
      const joined = joins ? `JOIN ${table} other ON other.id = t.id` : "";
      await sql(
        `CREATE TABLE ${table} ${PEOPLE} ENGINE = ${engine}`,
        `CREATE VIEW ${table}_view AS SELECT t.* FROM ${table} t ${joined}`,
      );
      const { rows, error } = await step(
        "table-output",
        { table: `${table}_view` },
        people([1, "a"], [1, "b"], [2, "c"]),
      );
      expect(error).toBeUndefined();
      expect([rows.flat(), await sql(`SELECT * FROM ${table}`)]).toEqual([[1, "a", 2, "c"], rows]);
    });

    test("a procedure's own results do not hide its out arguments", async () => {
      const { table: procedure, sql, step } = await testDatabase(type);
      await sql(`CREATE PROCEDURE ${procedure}(OUT n int) BEGIN SELECT 'a', 'b'; SELECT 'c'; SET n = 4; END`);
      const out = { direction: "out", field: "n", type: "integer" };
      expect((await step("call-procedure", { procedure, arguments: [out] })).rows).toEqual([[4]]);
    });

    test("a TINYINT(1) that holds 2 is true to an imported flow, and 2 when asked for as a number", async () => {
      const { table, sql, step } = await testDatabase(type);
      await sql(
        `CREATE TABLE ${table} (id int, state tinyint(1), opens time)`,
        `INSERT INTO ${table} VALUES (1, 2, '8:30')`,
      );
      expect((await step("table-input", { sql: `SELECT state FROM ${table}` }, asInKettle)).rows).toEqual([[true]]);
      const values = [
        { column: "state", type: "integer" },
        { column: "opens", type: "datetime" },
      ];
      const found = await step("database-lookup", { table, keys, values }, given({ id: "integer" }, [1]));
      expect(found.rows).toEqual([[1, 2, "1970-01-01T08:30:00"]]);
    });

    test("a real member may have the key 1", async () => {
      const { table, sql, step } = await testDatabase(type);
      await sql(
        `CREATE TABLE ${table} (id int AUTO_INCREMENT PRIMARY KEY, ${VERSIONS}, code varchar(8), city varchar(8))`,
        `INSERT INTO ${table} VALUES (1, 1, '1900-01-01', '2199-12-31', 'a', 'Faro')`,
      );
      const { rows } = await step("dimension", { table, ...dimension, newKeys: "column" }, member("a", "Faro"));
      expect(rows).toEqual([["a", "Faro", 1]]);
    });
  },
  ["mysql"],
);

onDatabases(
  (type) => {
    test("a domain of a domain keeps its scale, and bits are compared whole", async () => {
      const { table, sql, step } = await testDatabase(type);
      await sql(
        `CREATE DOMAIN ${table}_a AS numeric(5,1); CREATE DOMAIN ${table}_b AS ${table}_a`,
        `CREATE TABLE ${table} (price ${table}_b, mask bit(3))`,
      );
      const input = given({ price: "decimal", mask: "text" }, ["1.25", "100"], ["1.5", "101"]);
      expect((await step("table-output", { table }, input)).rejected).toEqual([
        expect.stringContaining("more decimals"),
      ]);
      const found = await step("database-lookup", { table, keys: [{ column: "mask" }], whenMissing: "drop" }, input);
      expect(found.rows).toEqual([["1.5", "101"]]);
    });

    test("names in capitals mean what they would without quotes", async () => {
      const { table: schema, sql } = await testDatabase(type);
      onTestFinished(() => sql(`DROP SCHEMA ${schema} CASCADE`));
      await sql(`CREATE SCHEMA ${schema} CREATE TABLE "Sales" (a int) CREATE TABLE sales (a int)`);
      const { connected } = await testDatabase(type, { schema: schema.toUpperCase() });
      expect((await connected((database) => describeTable(database, "SALES"))).name).toBe("sales");
    });
  },
  ["postgres"],
);

onDatabases(
  (type) => {
    const visits = (...times) => given({ seen: "datetime", n: "integer" }, ...times.map((time) => [time, 1]));
    const bySeen = { keys: [{ column: "seen" }] };

    test("a key equals each usual spelling of its time, and no other time", async () => {
      const { table, sql, step } = await testDatabase(type);
      const spelt = ["2024-01-01", "2024-01-02T03:04", "2024-01-03T03:04:05.500Z", "2024-01-04 03:04:05.000000"];
      const values = [...spelt, "2024-01-05 03:04"].map((text) => `('${text}', 0)`);
      await sql(
        `CREATE TABLE ${table} (seen DATETIME PRIMARY KEY, n int)`,
        `INSERT INTO ${table} VALUES ${values.join()}`,
      );
      const input = visits(
        "2024-01-01T00:00",
        "2024-01-02T03:04",
        "2024-01-03T03:04:05.5",
        "2024-01-04T03:04:05",
        "2024-01-05T03:04:10",
      );
      await step("insert-update", { table, ...bySeen }, input);
      expect((await sql(`SELECT n FROM ${table} ORDER BY seen`)).flat()).toEqual([1, 1, 1, 1, 0, 1]);
      await step("delete", { table, ...bySeen }, input);
      expect(await sql(`SELECT n FROM ${table}`)).toEqual([[0]]);
    });

    test("times that Kettle stored as milliseconds are read, matched and written so", async () => {
      const { table, sql, step } = await testDatabase(type);
      await sql(
        `CREATE TABLE ${table} (seen DATETIME, n int)`,
        `INSERT INTO ${table} VALUES (0, 0), (1700000000123, 0)`,
      );
      const options = { conventions: { conversion: "kettle", zone: "Europe/Berlin" } };
      const times = ["1970-01-01T01:00:00", "2023-11-14T23:13:20.123", "2024-01-01T01:00:00"];
      await step("insert-update", { table, ...bySeen }, { ...visits(...times), ...options });
      expect((await sql(`SELECT seen + 0, n FROM ${table}`)).flat()).toEqual([
        0, 1, 1700000000123, 1, 1704067200000, 1,
      ]);
      const read = (how) => step("table-input", { sql: `SELECT seen FROM ${table}` }, how);
      expect((await read(options)).rows.flat()).toEqual(times);
      expect((await read({})).rejected).toEqual([expect.stringContaining('seen "0"')]);
    });

    test("seconds are not taken for milliseconds, nor given text beside them", async () => {
      const { table, sql, step } = await testDatabase(type);
      await sql(`CREATE TABLE ${table} (seen DATETIME, n int)`, `INSERT INTO ${table} VALUES (1700000000, 1)`);
      const [input, values] = [visits("2024-01-01T00:00"), [{ column: "seen", name: "last", type: "datetime" }]];
      expect((await step("database-lookup", { table, keys: [{ column: "n" }], values }, input)).rejected).toHaveLength(
        1,
      );
      expect((await step("table-output", { table }, input)).error.message).toContain("does not suit");
    });

    test("a dimension that Kettle began goes on", async () => {
      const { table, sql, step } = await testDatabase(type);
      await sql(
        `CREATE TABLE ${table} (id int, version int, date_from DATETIME, date_to DATETIME, code text, city text)`,
        `INSERT INTO ${table} VALUES (1, 1, -2208988800000, 7258118399999, 'a', 'Faro')`,
      );
      const input = given({ code: "text", city: "text", day: "date" }, ["a", "Porto", "2024-01-01"]);
      await step("dimension", { table, ...dimension, lateRows: "change", dateField: "day" }, input);
      expect(await sql(`SELECT date_from + 0, date_to + 0 FROM ${table} WHERE id > 0`)).toEqual([
        [-2208988800000, 1704067200000],
        [1704067200000, 7258118399999],
      ]);
    });

    test("a script that cannot be in a transaction names the setting for that", async () => {
      const { step } = await testDatabase(type);
      expect((await step("execute-sql", { sql: "VACUUM" })).error.message).toContain("Commit each statement");
      expect((await step("execute-sql", { sql: "VACUUM", commitEach: true })).error).toBeUndefined();
    });
  },
  ["sqlite"],
);
