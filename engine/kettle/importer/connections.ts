import type { Connection } from "../../../shared/connection.ts";
import type { Passwords } from "../../base/obfuscated-passwords.ts";
import { numberOrVariable } from "../mapping/values.ts";
import type { XmlNode } from "../mapping/xml.ts";

type DatabaseType = "sqlite" | "postgres" | "mysql" | "oracle" | "sqlserver";

const types: Record<string, DatabaseType> = {
  SQLITE: "sqlite",
  POSTGRESQL: "postgres",
  GREENPLUM: "postgres",
  MYSQL: "mysql",
  MARIADB: "mysql",
  ORACLE: "oracle",
  MSSQL: "sqlserver",
  MSSQLNATIVE: "sqlserver",
};

/** The words by which a JDBC driver's class or URL gives away its database. */
const drivers: [RegExp, DatabaseType][] = [
  [/sqlite/i, "sqlite"],
  [/postgresql/i, "postgres"],
  [/mysql|mariadb/i, "mysql"],
  [/oracle/i, "oracle"],
  [/sqlserver|jtds/i, "sqlserver"],
];

/** Where a server is, and the driver's options by their names in small letters. */
interface Address extends Pick<Connection, "host" | "port" | "database" | "instance" | "sid"> {
  options?: [string, string][];
}

const portOf = (text?: string) => (text?.includes("${") ? text : Number(text) > 0 ? Number(text) : undefined);

/** Kettle writes `/service` for a service name, a bare or `:` word for a SID, or a whole descriptor. */
function oracleAddress(text: string): Address {
  const part = (key: string) => new RegExp(`\\(\\s*${key}\\s*=\\s*([^()\\s]+)`, "i").exec(text)?.[1];
  if (!text.trimStart().startsWith("("))
    return { database: text.replace(/^[/:]/, ""), sid: !text.startsWith("/") || undefined };
  const options: Address["options"] = /^tcps$/i.test(part("protocol") ?? "") ? [["ssl", "true"]] : [];
  const sid = part("sid");
  return {
    host: part("host"),
    port: portOf(part("port")),
    database: sid ?? part("service_name"),
    sid: !!sid || undefined,
    options,
  };
}

const optionsIn = (text: string) =>
  [...text.matchAll(/([^=&;]+)=([^&;]*)/g)].map(([, key, value]): [string, string] => [key.toLowerCase(), value]);

function parseUrl(url: string, type: DatabaseType): Address | undefined {
  if (type === "sqlite")
    return /^jdbc:sqlite:/i.test(url) ? { database: url.slice("jdbc:sqlite:".length).split("?")[0] } : undefined;
  if (type === "oracle") {
    const [, host, port, rest] = /@(?:\/\/)?(?:([^:/()]+)(?::(\d+|\$\{\w+\}))?)?([:/(].*)$/s.exec(url) ?? [];
    return rest ? { host, port: portOf(port), ...oracleAddress(rest) } : undefined;
  }
  const [, host, instance, port, database, rest = ""] =
    /\/\/([^:/;?\\,]+)(?:\\([^:/;]+))?(?::([^/;?,]+))?(?:\/([^;?]*))?(?:[;?](.*))?$/s.exec(url) ?? [];
  return host ? { host, instance, port: portOf(port), database, options: optionsIn(rest) } : undefined;
}

/** Kettle puts the database's name at the end of a URL, so people write the driver's options after it. */
function namedDatabase(text: string | undefined, type: DatabaseType): Address {
  if (type === "oracle") return oracleAddress(text ?? "");
  const [database, rest = ""] = text?.split(type === "sqlserver" ? /;(.*)/s : /\?(.*)/s) ?? [];
  return { database, options: optionsIn(rest) };
}

/** JDBC's drivers encrypt if they can, unless an option says otherwise. */
function tlsOf(option: (...names: string[]) => string | undefined): string {
  const mode = option("sslmode", "ssl", "usessl", "encrypt")?.toLowerCase() ?? "";
  if (/^(false|off|disabled?)$/.test(mode)) return "off";
  // A variable with no known value might ask for the most.
  if (mode.includes("${")) return "verify";
  if (!/^(true|strict|verify|require|trust|authenticate)/.test(mode)) return "prefer";
  const unchecked = option("trustservercertificate") === "true" || option("verifyservercertificate") === "false";
  return /^(require|trust)/.test(mode) || unchecked || /NonValidating/.test(option("sslfactory") ?? "")
    ? "require"
    : "verify";
}

const attributesOf = (node: XmlNode) =>
  new Map(node.all("attributes/attribute").map((each) => [each.text("code") ?? "", each.text("attribute")]));

export const preferredSchemaOf = (node: XmlNode) => attributesOf(node).get("PREFERRED_SCHEMA_NAME");

/** Then not even the kind of database is known before the run. */
export const hasVariableUrl = (node: XmlNode) =>
  node.text("type")?.toUpperCase() === "GENERIC" && /^\s*(jdbc:)?\$\{/.test(attributesOf(node).get("CUSTOM_URL") ?? "");

/** A `<connection>`, or the reason why it cannot be carried over. */
export function importConnection(
  node: XmlNode,
  passwords: Passwords,
  known: Record<string, string | undefined> = {},
): Connection | string {
  const given = node.text("type")?.toUpperCase() ?? "";
  const attributes = attributesOf(node);
  const access = node.text("access")?.toUpperCase() ?? "NATIVE";
  if (access === "JNDI" || access === "ODBC")
    return `it is reached through ${access}, so the file does not say where it is`;
  if (access === "OCI" && !node.text("server") && !node.text("database")?.includes("("))
    return "it is named in Oracle's tnsnames.ora, so the file does not say where it is";
  const [url = "", driver = ""] = [attributes.get("CUSTOM_URL"), attributes.get("CUSTOM_DRIVER_CLASS")];
  const type =
    given === "GENERIC"
      ? drivers.find(([words]) => words.test(`${driver} ${url.split(/\/\/|@/)[0]}`))?.[1]
      : types[given];
  if (!type) return `${given === "GENERIC" ? driver || given : given} databases are not supported`;

  const [host, instance] = node.text("server")?.split("\\") ?? [];
  const port = portOf(String(numberOrVariable(node, "port") ?? attributes.get("PORT_NUMBER")));
  const stated = { host, instance, port, ...namedDatabase(node.text("database"), type) };
  const address = given === "GENERIC" ? parseUrl(url.trim(), type) : stated;
  if (!address) return "its JDBC URL does not name one server";
  const initialSql = attributes.get("SQL_CONNECT");
  if (type === "sqlite") {
    // Kettle's driver leaves foreign keys off unless asked, so a delete there does not cascade.
    const asked = `${url} foreign_keys=${attributes.get(`EXTRA_OPTION_${given}.foreign_keys`)}`;
    const first = /foreign_keys=(true|on|1)\b/i.test(asked) ? undefined : "PRAGMA foreign_keys = OFF";
    return { type, file: address.database, initialSql: [first, initialSql].filter(Boolean).join(";\n") || undefined };
  }

  const { options: inUrl = [], ...place } = address;
  const extra = [...attributes].flatMap(([code, value]): [string, string][] =>
    code.startsWith(`EXTRA_OPTION_${given}.`) && value
      ? [[code.slice(code.indexOf(".") + 1).toLowerCase(), value]]
      : [],
  );
  const options = new Map([...extra, ...inUrl]);
  const option = (...names: string[]) => names.map((name) => options.get(name)).find(Boolean);
  if (attributes.get("MSSQLUseIntegratedSecurity") === "true" || option("integratedsecurity") === "true") {
    return "it signs in as the Windows user. Make a connection whose user is DOMAIN\\name";
  }
  const user = node.text("username") ?? option("user");
  const schema = option("currentschema") ?? preferredSchemaOf(node);
  return {
    type,
    ...place,
    database: place.database || option("databasename", "database"),
    instance: place.instance ?? option("instance", "instancename"),
    user: option("domain") ? `${option("domain")}\\${user}` : user,
    password:
      passwords.reference(node.text("name") ?? "", node.text("password") ?? "") ||
      passwords.reference(node.text("name") ?? "", option("password") ?? "") ||
      undefined,
    tls: tlsOf((...names) =>
      option(...names)?.replace(/^\$\{([^{}]+)\}$/, (written, name: string) => known[name] || written),
    ),
    authorityFile: option("sslrootcert", "serversslcert"),
    schema: type === "postgres" || type === "oracle" ? schema : undefined,
    zeroDatesAreNull:
      /convert_?to_?null/i.test(option("zerodatetimebehavior") ?? "") || given === "MARIADB" || undefined,
    initialSql,
  };
}
