import type { Connection } from "../../../shared/connection.ts";
import type { Passwords } from "../../base/obfuscated-passwords.ts";
import { numberOrVariable } from "../mapping/values.ts";
import { changed } from "../mapping/write-xml.ts";
import type { XmlNode } from "../mapping/xml.ts";
import { harmlessInConnections, harmlessInDrivers } from "./harmless-tags.ts";
import { matters, unreadTags } from "./unread-tags.ts";
import type { Address, AddressSpelling } from "./jdbc-addresses.ts";
import { oracleSpelling, portOf, sqliteSpelling, sqlServerSpelling, usualSpelling } from "./jdbc-addresses.ts";
import { ownValue } from "../../../shared/names.ts";

/** Named settings, which remember those that were asked for. */
class Options extends Map<string, string | undefined> {
  readonly #asked = new Set<string>();

  override get(name: string): string | undefined {
    this.#asked.add(name);
    return super.get(name);
  }

  unread(): string[] {
    const names = [...this].filter(
      ([name, value = ""]) => !this.#asked.has(name) && matters(name, value, harmlessInDrivers),
    );
    return names.map(([name]) => name);
  }
}

/** A `<connection>`, with what is needed to read it. */
interface Source {
  node: XmlNode;
  /** Its `<type>`, in capitals. */
  kettleType: string;
  attributes: Options;
  /** The driver's options, by name in small letters. */
  options: Options;
  passwords: Passwords;
  /** The variables whose values are known. */
  known: Record<string, string | undefined>;
}

/** How Kettle spells the connections of one of Samovar's types of database. */
interface KettleDatabase {
  type: string;
  kettleTypes: string[];
  /** The words by which a JDBC driver's class or URL gives it away. */
  driverWords: RegExp;
  spelling: AddressSpelling;
  /** The settings, or the reason why they cannot be carried over. */
  settings(source: Source, address: Address): Omit<Connection, "type"> | string;
}

const server = (source: Source, address: Address) => serverSettings(source, address, false);
const serverWithSchema = (source: Source, address: Address) => serverSettings(source, address, true);

const databases: KettleDatabase[] = [
  {
    type: "sqlite",
    kettleTypes: ["SQLITE"],
    driverWords: /sqlite/i,
    spelling: sqliteSpelling,
    settings: sqliteSettings,
  },
  {
    type: "postgres",
    kettleTypes: ["POSTGRESQL", "GREENPLUM"],
    driverWords: /postgresql/i,
    spelling: usualSpelling,
    settings: serverWithSchema,
  },
  {
    type: "mysql",
    kettleTypes: ["MYSQL", "MARIADB"],
    driverWords: /mysql|mariadb/i,
    spelling: usualSpelling,
    settings: server,
  },
  {
    type: "oracle",
    kettleTypes: ["ORACLE"],
    driverWords: /oracle/i,
    spelling: oracleSpelling,
    settings: serverWithSchema,
  },
  {
    type: "sqlserver",
    kettleTypes: ["MSSQL", "MSSQLNATIVE"],
    driverWords: /sqlserver|jtds/i,
    spelling: sqlServerSpelling,
    settings: server,
  },
];

/** JDBC's drivers encrypt if they can, unless an option says otherwise. */
function tlsOf(option: (...names: string[]) => string | undefined): string {
  const [trusts, verifies, factory = ""] = ["trustservercertificate", "verifyservercertificate", "sslfactory"].map(
    (name) => option(name),
  );
  const mode = option("sslmode", "ssl", "usessl", "encrypt")?.toLowerCase() ?? "";
  if (/^(false|off|disabled?)$/.test(mode)) return "off";
  // A variable with no known value might ask for the most.
  if (mode.includes("${")) return "verify";
  if (!/^(true|strict|verify|require|trust|authenticate)/.test(mode)) return "prefer";
  const unchecked = trusts === "true" || verifies === "false";
  return /^(require|trust)/.test(mode) || unchecked || /NonValidating/.test(factory) ? "require" : "verify";
}

const attributesOf = (node: XmlNode) =>
  new Options(node.all("attributes/attribute").map((each) => [each.text("code") ?? "", each.text("attribute")]));

export const preferredSchemaOf = (node: XmlNode) => attributesOf(node).get("PREFERRED_SCHEMA_NAME");

/** Then not even the kind of database is known before the run. */
export const hasVariableUrl = (node: XmlNode) =>
  node.text("type")?.toUpperCase() === "GENERIC" && /^\s*(jdbc:)?\$\{/.test(attributesOf(node).get("CUSTOM_URL") ?? "");

const urlOf = ({ attributes }: Source) => attributes.get("CUSTOM_URL") ?? "";

function whyNoAddress(node: XmlNode): string | undefined {
  const access = node.text("access")?.toUpperCase() ?? "NATIVE";
  if (access === "JNDI" || access === "ODBC") return `it is reached through ${access}`;
  const isNamed = access === "OCI" && !node.text("server") && !node.text("database")?.includes("(");
  return isNamed ? "it is named in Oracle's tnsnames.ora" : undefined;
}

/** The database, or the name of one that is not supported. */
function databaseOf(source: Source): KettleDatabase | string {
  const { kettleType, attributes } = source;
  if (kettleType !== "GENERIC")
    return databases.find(({ kettleTypes }) => kettleTypes.includes(kettleType)) ?? kettleType;
  const driver = attributes.get("CUSTOM_DRIVER_CLASS") ?? "";
  const words = `${driver} ${urlOf(source).split(/\/\/|@/)[0]}`;
  return databases.find(({ driverWords }) => driverWords.test(words)) ?? (driver || kettleType);
}

function addressOf(source: Source, spelling: AddressSpelling): Address | undefined {
  const { node, kettleType, attributes } = source;
  if (kettleType === "GENERIC") return spelling.inUrl(urlOf(source).trim());
  const [host, instance] = node.text("server")?.split("\\") ?? [];
  const port = portOf(String(numberOrVariable(node, "port") ?? attributes.get("PORT_NUMBER")));
  return { host, instance, port, ...spelling.inName(node.text("database")) };
}

function sqliteSettings(source: Source, { database: file }: Address) {
  const { attributes, options } = source;
  // Kettle's driver leaves foreign keys off unless asked, so a delete there does not cascade.
  const asked = `${urlOf(source)} foreign_keys=${options.get("foreign_keys")}`;
  const first = /foreign_keys=(true|on|1)\b/i.test(asked) ? undefined : "PRAGMA foreign_keys = OFF";
  return { file, initialSql: [first, attributes.get("SQL_CONNECT")].filter(Boolean).join(";\n") || undefined };
}

/** Takes the Options tab out of the attributes. It keeps the options of types that the connection once had, which are unused. */
function takeOptions(attributes: Options, kettleType: string): Options {
  const prefix = `EXTRA_OPTION_${kettleType}.`;
  const options = new Options();
  for (const [code, value] of attributes) {
    if (code.startsWith(prefix) && value) options.set(code.slice(prefix.length).toLowerCase(), value);
    if (code.startsWith("EXTRA_OPTION_")) attributes.delete(code);
  }
  return options;
}

function serverSettings(source: Source, { options: inUrl = [], ...place }: Address, hasSchema: boolean) {
  const { node, kettleType, attributes, options, passwords, known } = source;
  for (const [name, value] of inUrl) options.set(name, value);
  const option = (...names: string[]) => names.map((name) => options.get(name)).find(Boolean);
  if (attributes.get("MSSQLUseIntegratedSecurity") === "true" || option("integratedsecurity") === "true") {
    return "it signs in as the Windows user. Make a connection whose user is DOMAIN\\name";
  }
  const user = node.text("username") ?? option("user");
  const variableFor = (password = "") => passwords.reference(node.text("name") ?? "", password);
  const knownOption = (...names: string[]) =>
    option(...names)?.replace(/^\$\{([^{}]+)\}$/, (written, name: string) => ownValue(known, name) || written);
  const convertsZeroDates = /convert_?to_?null/i.test(option("zerodatetimebehavior") ?? "");
  return {
    ...place,
    database: place.database || option("databasename", "database"),
    instance: place.instance ?? option("instance", "instancename"),
    user: option("domain") ? `${option("domain")}\\${user}` : user,
    password: variableFor(node.text("password")) || variableFor(option("password")) || undefined,
    tls: tlsOf(knownOption),
    authorityFile: option("sslrootcert", "serversslcert"),
    schema: hasSchema ? (option("currentschema") ?? preferredSchemaOf(node)) : undefined,
    zeroDatesAreNull: convertsZeroDates || kettleType === "MARIADB" || undefined,
    initialSql: attributes.get("SQL_CONNECT"),
  };
}

const zoneOptions = ["servertimezone", "connectiontimezone", "usetimezone", "usejdbccomplianttimezoneshift"];

/** What Kettle applies to a connection however it is reached. */
const BEYOND_THE_ADDRESS = /^(SQL_CONNECT|SUPPORTS_|FORCE_IDENTIFIERS_)/;

/** A JNDI data source, with those attributes of the connection that names it. */
export function withAttributesOf(naming: XmlNode, dataSource: XmlNode): XmlNode {
  const kept = [...attributesOf(naming)].filter(([code]) => BEYOND_THE_ADDRESS.test(code));
  const attribute = [...kept, ...attributesOf(dataSource)].map(([code, value = ""]) => ({ code, attribute: value }));
  return changed(dataSource, { attributes: { attribute } });
}

/** A `<connection>`, or the reason why it cannot be carried over. */
export function importConnection(
  node: XmlNode,
  passwords: Passwords,
  known: Source["known"] = {},
  differs?: (note: string) => void,
): Connection | string {
  const elsewhere = whyNoAddress(node);
  if (elsewhere) return `${elsewhere}, so the file does not say where it is`;
  const kettleType = node.text("type")?.toUpperCase() ?? "";
  const attributes = attributesOf(node);
  const options = takeOptions(attributes, kettleType);
  const source = { node, kettleType, attributes, options, passwords, known };
  const database = databaseOf(source);
  if (typeof database === "string") return `${database} databases are not supported`;
  const address = addressOf(source, database.spelling);
  if (!address) return "its JDBC URL does not name one server";
  const settings = database.settings(source, address);
  if (typeof settings === "string") return settings;
  const name = node.text("name");
  if (zoneOptions.map((option) => options.get(option)).some(Boolean))
    differs?.(`The connection ${name} names the server's time zone. Times are read and written as they stand`);
  // An attribute that is absent is off.
  const isOn = (code: string) => /^(y|true)$/i.test(attributes.get(code) ?? "");
  if (["LOWER", "UPPER"].map((kind) => isOn(`FORCE_IDENTIFIERS_TO_${kind}CASE`)).includes(true))
    differs?.(
      `The connection ${name} changes no name's case. Of names that differ only in case, a step takes the one that it spells`,
    );
  if (isOn("MSSQL_DOUBLE_DECIMAL_SEPARATOR") && database.type === "sqlserver")
    differs?.(`On the connection ${name}, a step's schema is a schema, where Kettle wrote database..table`);
  // Kettle binds either a letter or a real boolean, which the database spells in its own way if the column is text.
  const realBooleans = database.type === "postgres" ? "true;false" : "1;0";
  // A generic connection that names a dialect takes the dialect's defaults.
  const hasDialect = kettleType === "GENERIC" && !/^(generic|$)/i.test(attributes.get("DATABASE_DIALECT_ID") ?? "");
  const supports = (type: string) => isOn(`SUPPORTS_${type}_DATA_TYPE`) && !hasDialect;
  const types = {
    booleanMask: supports("BOOLEAN") ? realBooleans : "Y;N",
    ...(!supports("TIMESTAMP") && { timestampsAsDates: true }),
    ...(!isOn("STRICT_NUMBER_38_INTERPRETATION") && kettleType === "ORACLE" && { number38AsInteger: true }),
  };
  const unread = [...unreadTags(node, harmlessInConnections), ...attributes.unread(), ...options.unread()];
  if (unread.length > 1) return `the options ${unread.join(", ")} are not supported`;
  if (unread.length > 0) return `the option ${unread[0]} is not supported`;
  // Kettle puts a preferred schema before the tables of steps. A flow's own SQL still finds those of `public`.
  const preferred = database.type === "postgres" && !options.get("currentschema") && preferredSchemaOf(node);
  const path = preferred && preferred !== "public" && { schema: `${preferred}, public` };
  return { type: database.type, ...settings, ...path, ...types };
}
