import { expect, test } from "vitest";
import { importConnection, withAttributesOf } from "./connections.ts";
import { connectionAt } from "./foreign-connections.ts";
import { asInKettle } from "../../connectors/databases/values/kettle-types.ts";
import { Passwords } from "../../base/obfuscated-passwords.ts";
import { parseXml } from "../mapping/xml.ts";

function imported(tags, attributes = {}) {
  const listed = Object.entries(attributes).map(
    ([code, value]) => `<attribute><code>${code}</code><attribute><![CDATA[${String(value)}]]></attribute></attribute>`,
  );
  const own = Object.entries({ name: "db", ...tags }).map(([tag, value]) => `<${tag}>${String(value)}</${tag}>`);
  return importConnection(
    parseXml(`<connection>${own.join("")}<attributes>${listed.join("")}</attributes></connection>`, "test.ktr"),
    new Passwords(),
  );
}

test.for([
  [
    "jdbc:mysql://a:3307/shop?useSSL=false&password=secret",
    { type: "mysql", host: "a", port: 3307, database: "shop", tls: "off", password: "${DB_PASSWORD}" },
  ],
  [
    "jdbc:postgresql://${HOST}/mysql?sslmode=verify-full&currentSchema=s",
    { type: "postgres", host: "${HOST}", tls: "verify", schema: "s" },
  ],
  ["jdbc:oracle:thin:@a:1521:orcl", { type: "oracle", host: "a", port: 1521, database: "orcl", sid: true }],
  ["jdbc:oracle:thin:@//a:1521/sales", { host: "a", database: "sales", sid: undefined }],
  [
    "jdbc:oracle:thin:@(DESCRIPTION=(ADDRESS=(HOST=a)(PORT=9))(CONNECT_DATA=(SERVICE_NAME=s)))",
    { host: "a", port: 9, database: "s" },
  ],
  [
    "jdbc:sqlserver://a\\one;databaseName=shop;encrypt=true;trustServerCertificate=true",
    { instance: "one", database: "shop", tls: "require" },
  ],
  ["jdbc:sqlite:data/a.db", { type: "sqlite", file: "data/a.db", initialSql: "PRAGMA foreign_keys = OFF" }],
  ["jdbc:sqlite:a.db?foreign_keys=on", { type: "sqlite", file: "a.db", initialSql: undefined }],
])("a generic connection to %s", ([url, expected]) => {
  expect(imported({ type: "GENERIC" }, { CUSTOM_URL: url })).toMatchObject(expected);
});

test("options and SQL on connecting are carried over", () => {
  const attributes = { "EXTRA_OPTION_MYSQL.zeroDateTimeBehavior": "convertToNull", SQL_CONNECT: "SET a = 1" };
  const expected = { port: "${PORT}", tls: "prefer", zeroDatesAreNull: true, initialSql: "SET a = 1" };
  expect(imported({ type: "MYSQL", server: "a", port: "${PORT}" }, attributes)).toMatchObject(expected);
});

test("what cannot be reached says why", () => {
  expect(imported({ type: "GENERIC" }, { CUSTOM_DRIVER_CLASS: "org.h2.Driver" })).toMatch(/org.h2.Driver/);
  expect(imported({ type: "MYSQL", access: "JNDI" })).toMatch(/JNDI/);
});

test.for([
  ["POSTGRESQL", {}, { timestampsAsDates: true, booleanMask: "Y;N" }],
  ["POSTGRESQL", { SUPPORTS_TIMESTAMP_DATA_TYPE: "Y", SUPPORTS_BOOLEAN_DATA_TYPE: "Y" }, { booleanMask: "true;false" }],
  [
    "GENERIC",
    { CUSTOM_URL: "jdbc:postgresql://a/b", DATABASE_DIALECT_ID: "PostgreSQL", SUPPORTS_TIMESTAMP_DATA_TYPE: "Y" },
    { timestampsAsDates: true, booleanMask: "Y;N" },
  ],
])("the types that %s supports with %j", ([type, attributes, expected]) => {
  const { timestampsAsDates, booleanMask } = imported({ type, server: "a" }, attributes);
  expect({ timestampsAsDates, booleanMask }).toEqual(expected);
});

test.for([
  ["N", "integer"],
  ["Y", "decimal"],
])("with a strict NUMBER(38) of %s, Oracle's INTEGER is read as %s", ([strict, type]) => {
  const connection = imported({ type: "ORACLE", server: "a" }, { STRICT_NUMBER_38_INTERPRETATION: strict });
  expect(connection.type).toBe("oracle");
  expect(asInKettle({ name: "id", type: "decimal", length: 38, scale: 0 }, connection).type).toBe(type);
});

test("a JNDI connection keeps its own attributes", () => {
  const naming = connectionAt("db", {}, { SQL_CONNECT: "SET a = 1", SUPPORTS_BOOLEAN_DATA_TYPE: "Y" });
  const node = withAttributesOf(naming, connectionAt("source", { url: "jdbc:mysql://a/shop" }));
  const expected = { host: "a", initialSql: "SET a = 1", booleanMask: "1;0" };
  expect(importConnection(node, new Passwords())).toMatchObject(expected);
});
