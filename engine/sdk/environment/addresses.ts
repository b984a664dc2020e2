// Turns the address of a file into a location, which names the server itself whatever its connection is called. So a
// location means the same file in every flow, and what signs in to its server is remembered here.
import { posix } from "node:path";
import { getEnvironmentData, setEnvironmentData } from "node:worker_threads";
import { isWebAddress, nameInAddress, rootOf } from "../../../shared/addresses.ts";
import type { Connection } from "../../../shared/connection.ts";
import { sameName } from "../../../shared/names.ts";
import { isCredentialParameter, looksLikeKey } from "../../base/credentials.ts";
import { keepRecentSecret } from "../../base/secrets.ts";
import type { Location } from "../file-system.ts";
import type { Environment, EnvironmentData } from "./environment.ts";
import { withoutEscapes } from "./flow-paths.ts";

/** How to sign in to a server of files. It is plain data, so threads inherit it. */
export interface ServerAccess {
  /** The connection's name. There is none if the address or a step says it all. */
  name?: string;
  connection: Connection;
  /** Settings that hide the connection's own, with their variables already replaced. */
  given: Record<string, unknown>;
  environment: EnvironmentData;
}

const KEY = "samovar.fileServers";
const servers = (getEnvironmentData(KEY) as Map<string, ServerAccess> | undefined) ?? new Map<string, ServerAccess>();
setEnvironmentData(KEY, servers);

export const knownAccess = (root: string) => servers.get(root);

export const usualPorts = { sftp: 22, ftps: 21, "ftps-implicit": 990, ftp: 21 };

/** A path on a server with no `.`, `..` or final slash. One that starts with `/~` may lead out of the user's folder. */
export function normalPath(path: string): string {
  const isInHome = /^\/~(\/|$)/.test(path);
  const normal = posix.normalize(isInHome ? `.${path.slice(2)}` : `/${path}`).replace(/\/$/, "");
  return isInHome ? `/~/${normal}`.replace(/\/\.$/, "") : normal;
}

/** The connections of a type, the flow's own first. */
function candidatesOf(type: string, environment: Environment) {
  const own = environment.data.flow.connections ?? {};
  return Object.entries({ ...own, ...environment.connections })
    .filter(([, connection]) => connection.type === type)
    .map(([name, connection]) => {
      const read = (key: string) => environment.expand(String(connection[key as keyof Connection] ?? ""));
      // A connection whose variables have no values matters only to those who use it.
      const peek = (key: string) => environment.fill(String(connection[key as keyof Connection] ?? ""));
      return { name, connection, read, peek, isOwn: Object.hasOwn(own, name) };
    });
}

type Candidate = ReturnType<typeof candidatesOf>[number];

function onlyOne(fitting: Candidate[], what: string, spell: (name: string) => string): Candidate | undefined {
  const best = fitting.some(({ isOwn }) => isOwn) ? fitting.filter(({ isOwn }) => isOwn) : fitting;
  if (best.length <= 1) return best[0];
  const names = best.map(({ name }) => name);
  throw new Error(`The connections ${names.join(" and ")} all fit ${what}. Name one, as in ${spell(names[0])}`);
}

function remember(
  root: string,
  found: Candidate | undefined,
  usual: Connection,
  given: object,
  environment: Environment,
) {
  const { name, connection = usual } = found ?? {};
  servers.set(root, { name, connection, given: { ...given }, environment: environment.data });
  return root;
}

const AMAZON = "amazonaws.com";

function bucketRoot(authority: string, environment: Environment): string {
  const [, bucket, place] = /^([\w.-]+)(?:@([^@]+))?$/.exec(authority) ?? [];
  if (!bucket) throw new Error("An S3 address is written as s3://bucket/key, and its keys belong in a connection");
  const all = candidatesOf("s3", environment);
  const hostOf = (endpoint: string) => (URL.canParse(endpoint) ? new URL(endpoint).host : endpoint || AMAZON);
  const placeOf = ({ peek }: Candidate) => hostOf(peek("endpoint"));
  const serving = all.filter(({ peek }) => [bucket, ""].includes(peek("bucket")));
  // A location may be given again, and must then lead to the same server.
  const isAllAmazon = serving.every((each) => placeOf(each) === AMAZON);
  const there = serving.filter(
    (each) => place === undefined || sameName(nameInAddress(each.name), place) || placeOf(each) === place,
  );
  const particular = there.filter(({ peek }) => peek("bucket") === bucket);
  const fitting = particular.length > 0 ? particular : there;
  const earlier = place !== undefined || isAllAmazon ? servers.get(`s3://${authority}`) : undefined;
  const found =
    fitting.find(({ connection }) => connection === earlier?.connection) ??
    onlyOne(fitting, `the bucket ${bucket}`, (name) => `s3://${bucket}@${name}/`);
  if (!found) throw new Error(`No connection leads to s3://${authority}. Add one of the type S3 under Connections`);
  const endpoint = found.read("endpoint") || undefined;
  const root = `s3://${bucket}${isAllAmazon ? "" : `@${placeOf(found)}`}`;
  return remember(root, found, found.connection, { endpoint, bucket }, environment);
}

/** Where the files of an SFTP or FTP server start, for a step that has the server's settings itself. */
export function serverRoot(
  given: { protocol: keyof typeof usualPorts; host: string; port?: number; user: string },
  environment: Environment,
  found?: Candidate,
): Location {
  const { protocol, host, port = usualPorts[protocol], user } = given;
  const scheme = protocol === "ftps-implicit" ? "ftps" : protocol;
  const place = `${host.includes(":") ? `[${host}]` : host.toLowerCase()}${port === usualPorts[scheme] ? "" : `:${port}`}`;
  const usual = { type: scheme === "sftp" ? "sftp" : "ftp" };
  return remember(`${scheme}://${encodeURIComponent(user)}@${place}`, found, usual, { ...given, port }, environment);
}

function loginRoot(scheme: "sftp" | "ftp" | "ftps", authority: string, environment: Environment): string {
  const [, login, secret, place, writtenPort] =
    /^(?:([^:]*)(?::(.*))?@)?(\[[\da-f:.]+\]|[^:@]+)(?::(\d{1,5}))?$/is.exec(authority) ?? [];
  // The address may hold a password, so it is not quoted.
  if (!place) throw new Error(`The address is not like ${scheme}://connection/path or ${scheme}://user@host:port/path`);
  const [user, password] = [login, secret].map((text) => (text ? withoutEscapes(text) : undefined));
  if (password) keepRecentSecret(password);
  const host = place.replace(/^\[|\]$/g, "");
  const protocolOf = ({ peek }: Candidate) =>
    (scheme === "sftp" ? scheme : peek("protocol") || "ftps") as typeof scheme;
  const portOf = (each: Candidate, text = each.peek("port")) => Number(text) || usualPorts[protocolOf(each)];
  const userOf = (text: string) => text || "anonymous";
  const all = candidatesOf(scheme === "sftp" ? scheme : "ftp", environment);
  const fits = (each: Candidate) =>
    sameName(each.peek("host"), host) &&
    (user === undefined || userOf(each.peek("user")) === user) &&
    (writtenPort === undefined && user === undefined
      ? true
      : portOf(each) === Number(writtenPort ?? usualPorts[scheme]));
  const named = authority === place ? all.find(({ name }) => sameName(nameInAddress(name), place)) : undefined;
  const found = named ?? onlyOne(all.filter(fits), `the server ${host}`, (name) => `${scheme}://${name}/`);
  const secrets = password === undefined ? {} : { password };
  if (found) {
    const protocol = protocolOf(found);
    if (scheme === "ftps" && protocol === "ftp")
      throw new Error(`The connection ${found.name} is not encrypted, so its addresses start with ftp://`);
    const [port, own] = [portOf(found, found.read("port")), userOf(found.read("user"))];
    return serverRoot({ ...secrets, protocol, host: found.read("host"), port, user: own }, environment, found);
  }
  if (user === undefined && (scheme === "sftp" || !/[.:]|^localhost$/.test(authority))) {
    const known =
      all.length > 0 ? `The connections are: ${all.map(({ name }) => name).join(", ")}` : "Add one under Connections";
    throw new Error(`No connection leads to ${scheme}://${authority}. ${known}`);
  }
  const port = writtenPort === undefined ? undefined : Number(writtenPort);
  const protocol = scheme === "ftps" && port === usualPorts["ftps-implicit"] ? "ftps-implicit" : scheme;
  return serverRoot({ ...secrets, protocol, host, port, user: userOf(user ?? "") }, environment);
}

function webLocation(text: string, environment: Environment): Location {
  if (!URL.canParse(text)) throw new Error("The address is not like https://host/path");
  const url = new URL(text);
  for (const [name, value] of url.searchParams)
    if (isCredentialParameter(name) || looksLikeKey(value)) keepRecentSecret(value);
  const login = { authentication: "basic", user: withoutEscapes(url.username), password: withoutEscapes(url.password) };
  keepRecentSecret(login.password);
  const isThere = (address: string) => URL.canParse(address) && new URL(address).origin === url.origin;
  const fitting = candidatesOf("web", environment).filter(({ peek }) => isThere(peek("address")));
  const named = fitting.find(({ name }) => sameName(name, login.user));
  const found = named ?? onlyOne(fitting, url.origin, (name) => `${url.protocol}//${name}@${url.host}/`);
  // What a server gives may depend on who asks, so the location says who does.
  const asker = url.password ? url.username : fitting.length > 1 ? encodeURIComponent(found!.name) : url.username;
  const root = `${url.protocol}//${asker ? `${asker}@` : ""}${url.host}`;
  // A location that is given again has lost its password.
  if (found || url.password || !url.username || !servers.has(root)) {
    const given = { address: url.origin, ...(url.username && (url.password || !named) && login) };
    remember(root, found, { type: "web" }, given, environment);
  }
  return root + url.pathname + url.search;
}

/** The location that an address stands for. It connects nowhere. */
export function locationOf(address: string, environment: Environment): Location {
  if (isWebAddress(address)) return webLocation(address, environment);
  // Kettle puts a word before the bucket.
  const text = address.replace(/^(s3[an]?):\/\/(?:s3|\1)\//i, "s3://");
  const [, written, authority, path] = /^(.*?):\/\/([^/]*)(.*)$/s.exec(text)!;
  const scheme = written.toLowerCase();
  if (/^s3[an]?$/.test(scheme)) return bucketRoot(authority, environment) + normalPath(path);
  if (scheme !== "sftp" && scheme !== "ftp" && scheme !== "ftps") {
    throw new Error(
      `Samovar cannot read or write files at ${scheme}:// addresses. ` +
        "Use a path, or an address that starts with s3://, sftp://, ftp://, ftps://, http:// or https://",
    );
  }
  // A location that is given again has lost its password, and its server's other settings.
  const known = servers.get(rootOf(text));
  const isOwn = known && known.name === undefined && known.given.password !== undefined;
  const root = loginRoot(scheme, authority, environment);
  if (isOwn && servers.get(root)!.name === undefined) servers.set(root, known);
  return root + normalPath(path);
}

/** A folder's location, followed by a name that may have `/` in it. */
export function joinLocation(folder: Location, name: string): Location {
  const root = rootOf(folder);
  return root + normalPath(`${folder.slice(root.length)}/${name}`);
}
