// Connections that JNDI or Hop's metadata define, as the `<connection>` that Kettle would write for them.
import { resolve } from "node:path";
import { z } from "zod";
import { XmlNode, xmlNode } from "../mapping/xml.ts";

type Texts = Record<string, string | undefined>;

function connectionNode(texts: Texts, attributes: Texts): XmlNode {
  const [node, list] = [xmlNode("connection", texts), new XmlNode("attributes")];
  for (const [code, attribute] of Object.entries(attributes))
    list.children.push(xmlNode("attribute", { code, attribute }));
  node.children.push(list);
  return node;
}

/** A connection that is given as a JDBC URL. */
export const connectionAt = (name: string, { url, driver, user, password }: Texts, attributes: Texts = {}) =>
  connectionNode(
    { name, type: "GENERIC", username: user, password },
    { ...attributes, CUSTOM_URL: url?.trim(), CUSTOM_DRIVER_CLASS: driver },
  );

const text = z
  .union([z.string(), z.number().transform(String)])
  .optional()
  .catch(undefined);
const variableList = z.array(z.object({ name: z.string(), value: text })).catch([]);
const configuration = z.object({
  metadataBaseFolder: text,
  variables: variableList,
  config: z.object({ variables: variableList }).catch({ variables: [] }),
});

/** The variables of a Hop project's or environment's configuration, and the folder of its metadata. */
export function hopProject(json: string, home: string): { variables: Record<string, string>; metadata: string } {
  const { metadataBaseFolder = "metadata", variables, config } = configuration.parse(JSON.parse(json));
  const listed = [...config.variables, ...variables].map(({ name, value = "" }) => [name, value]);
  return {
    variables: { ...Object.fromEntries(listed), PROJECT_HOME: home },
    metadata: resolve(home, metadataBaseFolder.replace("${PROJECT_HOME}", ".").replaceAll("\\", "/")),
  };
}

const database = z.looseObject({
  ...{ hostname: text, port: text, databaseName: text, username: text, password: text },
  ...{ manualUrl: text, driverClass: text, instanceName: text },
  usingIntegratedSecurity: z.boolean().catch(false),
  attributes: z.record(z.string(), text).catch({}),
});

/** One of the files in a Hop project's `metadata/rdbms`. */
export function hopConnection(json: string): XmlNode {
  const parsed = z.object({ name: z.string(), rdbms: z.record(z.string(), database) }).safeParse(JSON.parse(json));
  const [type, given] = Object.entries(parsed.data?.rdbms ?? {})[0] ?? [];
  if (!parsed.data || !given) throw new Error("it describes no database");
  const { name } = parsed.data;
  const { hostname, instanceName, port, username, password, manualUrl: url, driverClass: driver } = given;
  const attributes = {
    ...given.attributes,
    ...(given.usingIntegratedSecurity && { MSSQLUseIntegratedSecurity: "true" }),
  };
  const server = instanceName ? `${hostname}\\${instanceName}` : hostname;
  // Kettle marks one of Oracle's services with a slash.
  const named = given.connectionType === "SERVICE_NAME" ? given.databaseName?.replace(/^\/?/, "/") : given.databaseName;
  const node = url
    ? connectionAt(name, { url, driver, user: username, password }, attributes)
    : connectionNode({ name, type, server, port, database: named, username, password }, attributes);
  // As tags, the other settings are reported if they matter.
  const others = Object.entries(given).filter(([key]) => !Object.hasOwn(database.shape, key));
  const texts = others.map(([key, value]) => [key, typeof value === "string" ? value : JSON.stringify(value ?? false)]);
  node.children.push(...xmlNode("", Object.fromEntries(texts)).children);
  return node;
}
