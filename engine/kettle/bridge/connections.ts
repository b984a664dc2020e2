import { ownValue } from "../../../shared/names.ts";
import { keepSecret } from "../../base/secrets.ts";
import { completedConnection } from "../../connectors/databases/connections/connect.ts";
import type { Environment } from "../../sdk/environment/environment.ts";
import type { Tags } from "../mapping/write-xml.ts";
import { changed, element } from "../mapping/write-xml.ts";
import type { XmlNode } from "../mapping/xml.ts";
import { mentions } from "./mentions.ts";

interface KettleType {
  /** The first is for a connection that Kettle never had. */
  names: string[];
  /** The driver's options that insist on encryption. */
  encrypted?(verify: boolean): Record<string, string | boolean>;
}

const kettleTypes: Record<string, KettleType> = {
  sqlite: { names: ["SQLITE"] },
  postgres: {
    names: ["POSTGRESQL", "GREENPLUM"],
    encrypted: (verify) => ({ sslmode: verify ? "verify-full" : "require" }),
  },
  mysql: {
    names: ["MYSQL", "MARIADB"],
    encrypted: (verify) => ({ useSSL: true, requireSSL: true, verifyServerCertificate: verify }),
  },
  sqlserver: {
    names: ["MSSQLNATIVE", "MSSQL"],
    encrypted: (verify) => ({ encrypt: true, trustServerCertificate: !verify }),
  },
  oracle: { names: ["ORACLE"] },
};

/** One of Samovar's connections as Kettle spells it. `original` gives the options that only Kettle has a use for. */
async function connectionNode(name: string, original: XmlNode | undefined, environment: Environment): Promise<XmlNode> {
  const given = await completedConnection(name, environment);
  const known = ownValue(kettleTypes, given.type);
  if (!known) throw new Error(`The connection "${name}" is of the type ${given.type}, which Kettle does not have`);
  const isKept = original && known.names.includes(original.text("type") ?? "") && original.text("access") !== "JNDI";
  const type = isKept ? original.text("type")! : known.names[0];
  const { encryption } = given;
  const insists = !isKept && encryption && !encryption.optional;
  if (insists && !known.encrypted)
    throw new Error(`The connection "${name}" must be encrypted, and Kettle cannot be told so for its type`);
  const options = Object.entries({
    ...(insists && known.encrypted?.(encryption.verify)),
    ...(given.type === "postgres" && { currentSchema: given.schema, sslrootcert: given.authorityFile }),
    instance: type === "MSSQL" ? given.instance : undefined,
  }).map(([option, value]) => [`EXTRA_OPTION_${type}.${option}`, value] as const);
  const supported = [
    ["SUPPORTS_TIMESTAMP_DATA_TYPE", given.timestampsAsDates ? "N" : "Y"],
    ["SUPPORTS_BOOLEAN_DATA_TYPE", given.booleanMask === "Y;N" ? "N" : "Y"],
  ];
  const own = [
    ...options,
    ...(isKept ? [] : supported),
    ["PORT_NUMBER", given.port],
    ["SQL_CONNECT", given.initialSql],
    ["PREFERRED_SCHEMA_NAME", given.schema?.split(",")[0]],
  ].filter(([, value]) => value !== undefined);
  const kept = isKept ? original.all("attributes/attribute") : [];
  const isService = given.type === "oracle" && !("sid" in given && given.sid) && !given.database?.startsWith("(");
  const tags: Tags = {
    name,
    type,
    access: "Native",
    server: [given.host, type === "MSSQLNATIVE" && given.instance].filter(Boolean).join("\\"),
    database: given.file ?? `${isService ? "/" : ""}${given.database ?? ""}`,
    port: given.port ?? -1,
    username: given.user ?? "",
    password: keepSecret(given.password ?? ""),
    attributes: {
      attribute: [
        ...kept.filter((attribute) => !own.some(([code]) => code === attribute.text("code"))),
        ...own.map(([code, value]) => ({ code, attribute: String(value) })),
      ],
    },
  };
  return isKept ? changed(original, tags) : element("connection", tags);
}

/** The connections that a step or entry uses. Samovar's own come first, so that both engines reach the same database. */
export async function connectionsFor(node: XmlNode, originals: XmlNode[], environment: Environment) {
  const nameOf = (connection: XmlNode) => connection.text("name")?.toLowerCase();
  const nodes = new Map(originals.map((original) => [nameOf(original), original]));
  for (const name of Object.keys(environment.connections)) {
    const key = name.toLowerCase();
    if (mentions(node, name, (text) => environment.expand(text)))
      nodes.set(key, await connectionNode(name, nodes.get(key), environment));
  }
  return [...nodes.values()];
}
