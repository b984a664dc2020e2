import { isAbsolute, relative, sep } from "node:path";
import { isAddress, rootOf, withoutQuery } from "../../../shared/addresses.ts";
import type { DatasetKind } from "../../../shared/lineage.ts";
import { findName } from "../../../shared/names.ts";
import { definitionOf } from "../../connectors/databases/connections/connection-settings.ts";
import { joinName } from "../../connectors/databases/drivers/sql-text.ts";
import type { Environment } from "../../sdk/environment/environment.ts";

/** A table, file or service. `namespace` and `name` are as OpenLineage spells them. */
export interface Dataset {
  /** The same for all ways to name it. */
  key: string;
  kind: DatasetKind;
  namespace: string;
  name: string;
  /** As the user knows it: `shop.orders`, `data/orders.csv`. */
  label: string;
  /** Its name has a variable with no value, or comes from the rows. */
  isUnresolved?: boolean;
  /** A sheet of the workbook that `name` is. */
  sheet?: string;
  /** Of a table: how a flow reaches it. */
  reach?: { connection: string; table: string; environment: Environment };
}

/** What names are resolved against. */
export interface Surroundings {
  environment: Environment;
  /** Replaces the variables that have a value and are no passwords. */
  fill(text: string): string;
}

const hasVariable = (text: string) => text.includes("${");

/** Two flows need not mean the same by a name that is not resolved. */
export function unresolved(kind: DatasetKind, label: string, { environment }: Surroundings): Dataset {
  return { key: `${environment.data.file} ${label}`, kind, namespace: "", name: label, label, isUnresolved: true };
}

export function databaseOf(connection: string, { environment }: Surroundings) {
  try {
    return definitionOf(connection, environment);
  } catch {
    // Check reports a missing connection. Its tables are still known by its name.
    return undefined;
  }
}

export function tableOf(connection: string, parts: string[], around: Surroundings): Dataset {
  const { environment } = around;
  const own = findName(Object.keys(environment.connections), connection) ?? connection;
  const label = `${own}.${joinName(...parts)}`;
  if (hasVariable(label)) return unresolved("table", label, around);
  const read = (key: "file" | "host" | "port" | "database" | "schema" | "user") =>
    around.fill(String(environment.connections[own]?.[key] ?? ""));
  const { type = "", definition } = databaseOf(own, around) ?? {};
  const { scheme = type, schemas, usualSchema } = definition?.naming ?? {};
  const server = read("file")
    ? pathOf(read("file"), around)
    : [read("host") || "localhost", read("port") || definition?.usualPort].filter(Boolean).join(":");
  const namespace = definition && server && !hasVariable(server) ? `${scheme}://${server}` : `connection://${own}`;
  const schema = read("schema").split(",")[0].trim() || usualSchema?.(read("user"));
  const usual = (schemas === false ? [read("database")] : [read("database"), schema]).map((part) => part ?? "");
  const whole = [...usual.slice(0, Math.max(0, usual.length + 1 - parts.length)), ...parts];
  const name = joinName(...whole.filter(Boolean));
  const shown = whole.slice(whole.findIndex((part, at) => part.toLowerCase() !== usual[at]?.toLowerCase()));
  return {
    key: `${namespace} ${name}`.toLowerCase(),
    kind: "table",
    reach: { connection: own, table: joinName(...parts), environment },
    namespace,
    name,
    label: `${own}.${joinName(...shown)}`,
  };
}

const withoutUser = (address: string) => address.replace(/(?<=\/\/)[^/?#]*@/, "");

function pathOf(text: string, { environment }: Surroundings): string | undefined {
  try {
    return hasVariable(text) ? undefined : environment.path(text);
  } catch {
    // It is a path of another machine, or of a server that no connection fits.
    return undefined;
  }
}

export function fileOf(text: string, around: Surroundings, sheet?: string): Dataset {
  const inSheet = sheet ? `#${sheet}` : "";
  const path = pathOf(text, around);
  if (path === undefined) return unresolved("file", withoutUser(withoutQuery(text)) + inSheet, around);
  if (isAddress(path)) {
    const address = withoutUser(withoutQuery(path));
    const namespace = rootOf(address);
    const name = address.slice(namespace.length + Number(namespace.startsWith("s3:"))) || "/";
    return { key: address + inSheet, kind: "file", namespace, name, label: address + inSheet, sheet };
  }
  const near = relative(around.environment.projectFolder, path);
  const label = (near === "" || near.startsWith("..") || isAbsolute(near) ? path : near).replaceAll(sep, "/");
  const name = path.replaceAll(sep, "/");
  return { key: name + inSheet, kind: "file", namespace: "file", name, label: label + inSheet, sheet };
}

/** A path may be a password, as a webhook's is, so only one that is given for that purpose is kept. */
export function serviceOf(address: string, path: string, around: Surroundings): Dataset {
  const namespace = withoutUser(rootOf(address));
  if (!namespace || hasVariable(namespace)) return unresolved("service", namespace || "an address", around);
  const name = `/${path.split(/[?#]/)[0].slice(rootOf(path).length).replace(/^\//, "")}`;
  const label = namespace + name.replace(/^\/$/, "");
  return { key: label, kind: "service", namespace, name, label };
}
