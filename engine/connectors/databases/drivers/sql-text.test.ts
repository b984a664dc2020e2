import { expect, test } from "vitest";
import { builtInDatabase } from "../kinds/index.ts";
import { asScript, joinName, nameParts, splitScript } from "./sql-text.ts";

test.for([
  ["sqlite", "-- a; b\nSELECT ';'; /* ; */ SELECT [a;b];;", ["SELECT ';'", "SELECT [a;b]"]],
  [
    "sqlite",
    "CREATE TRIGGER t AFTER INSERT ON a BEGIN SELECT CASE 1 WHEN 1 THEN 2 END; END; VACUUM",
    [expect.stringMatching(/END; END$/), "VACUUM"],
  ],
  [
    "postgres",
    String.raw`DO $a$ x; $a$; SELECT E'\';', '\'; END`,
    ["DO $a$ x; $a$", String.raw`SELECT E'\';', '\'`, "END"],
  ],
  ["mysql", "SELECT 'a\\';' # it's\n; SELECT 1--1", ["SELECT 'a\\';'", "SELECT 1--1"]],
  [
    "mysql",
    "CREATE PROCEDURE p() BEGIN IF a THEN b; END IF; END; CALL p()",
    [expect.stringMatching(/IF; END$/), "CALL p()"],
  ],
  [
    "mysql",
    "DELIMITER ;;\nCREATE x; y;;\ndelimiter $$\na ';$$'$$\nDELIMITER ;\nb; c",
    ["CREATE x; y", "a ';$$'", "b", "c"],
  ],
  ["postgres", "DO ALSO (a; b); /* c /* d; */ e; */ f", ["DO ALSO (a; b)", "f"]],
  [
    "oracle",
    "DROP TABLE a;\nBEGIN x := q'[';]'; END;\n/\nCOMMIT;",
    ["DROP TABLE a", "BEGIN x := q'[';]'; END;", "COMMIT"],
  ],
  ["sqlserver", "DECLARE @a int; SELECT @a\r\ngo\r\nSELECT 2", ["DECLARE @a int; SELECT @a", "SELECT 2"]],
])("a script for %s is cut into its statements: %j", ([type, script, statements]) => {
  expect(splitScript(script, builtInDatabase(type).dialect.syntax)).toEqual(statements);
});

test("a parameter stays a value", () => {
  const filled = (type, value) =>
    asScript(
      [{ text: "1-?", parameters: [{ type: typeof value === "string" ? "text" : "integer", value }] }],
      builtInDatabase(type).dialect,
    );
  expect(filled("mysql", -1)).toBe("1- -1 ");
  expect(filled("mysql", "\\'")).toBe("1- _utf8mb4 X'5c27' ");
  expect(filled("postgres", "\\'")).toBe("1- E'\\\\''' ");
  expect(filled("sqlserver", "a'\\\nb")).toBe("1- N'a''\\\\\n\nb' ");
});

test("names keep their dots inside quotes", () => {
  expect(nameParts('[my schema]."a.""b"')).toEqual(["my schema", 'a."b']);
  expect(nameParts(' "a " . b c ')).toEqual(["a ", "b c"]);
  expect(nameParts(joinName("my schema", 'a."b'))).toEqual(["my schema", 'a."b']);
});
