// The open connections to servers of files. One stays open while it is used, and for a moment after.
import { isWebAddress, rootOf, withoutQuery } from "../../../shared/addresses.ts";
import { withFixes } from "../../base/errors.ts";
import type { ConnectionKind } from "../../sdk/connection.ts";
import { connectionSettings, withKeptPassword } from "../../sdk/connection.ts";
import type { ServerAccess } from "../../sdk/environment/addresses.ts";
import { knownAccess } from "../../sdk/environment/addresses.ts";
import { Environment, latestEnvironment } from "../../sdk/environment/environment.ts";
import type { Location } from "../../sdk/file-system.ts";
import { serverError } from "../network/server-errors.ts";
import type { FileServer } from "./file-server.ts";
import { Replaced } from "./file-server.ts";
import { FileChanged } from "../../sdk/file-system.ts";
import { fileKinds, openers } from "./kinds.ts";

/** A program that uses Samovar as a library cannot end before this has passed. */
const IDLE_MILLISECONDS = 1000;
const WEB_IDLE_MILLISECONDS = 60_000;

type Type = keyof typeof fileKinds;

const open = new Map<string, { server: Promise<FileServer>; users: number; timer?: NodeJS.Timeout }>();

/** A location may come from another thread, or from a checkpoint. */
function accessTo(root: string): ServerAccess {
  if (!knownAccess(root)) latestEnvironment()?.path(root);
  const access = knownAccess(root);
  if (!access) throw new Error(`No connection leads to ${root}`);
  return access;
}

async function openServer({ name, connection, given }: ServerAccess, environment: Environment): Promise<FileServer> {
  const kind: ConnectionKind = fileKinds[connection.type as Type];
  // The schema needs a server, which `given` then names.
  const stand = kind.type === "web" ? { address: "http://localhost" } : kind.type === "s3" ? {} : { host: "localhost" };
  const own = Object.fromEntries(Object.entries(connection).filter(([key]) => !(key in given)));
  const settings = { ...connectionSettings(name ?? "", kind.settings, { ...stand, ...own }, environment), ...given };
  const whole = name === undefined ? settings : await withKeptPassword(kind, name, settings, environment);
  return openers[kind.type as Type](whole as never, environment);
}

export interface Lease {
  server: FileServer;
  /** The location's path on the server. */
  path: string;
  /** The error to throw for one that the server gave. */
  explain(error: unknown): unknown;
  release(): void;
}

export async function leaseServer(location: Location): Promise<Lease> {
  const root = rootOf(location);
  const access = accessTo(root);
  const environment = new Environment(access.environment);
  const settings = Object.values(access.connection).map((value) => environment.fill(String(value)));
  // The pages that a flow has fetched are kept for it, and for no other.
  const isWeb = isWebAddress(root);
  const key = JSON.stringify([
    root,
    environment.projectFolder,
    access.name,
    access.given,
    settings,
    isWeb && environment.data.startedAt,
  ]);
  const shared = open.get(key) ?? { server: openServer(access, environment), users: 0 };
  open.set(key, shared);
  shared.users++;
  clearTimeout(shared.timer);
  function release(): void {
    if (--shared.users > 0) return;
    shared.timer = setTimeout(
      () => {
        open.delete(key);
        shared.server.then((server) => server.close()).catch(() => {});
      },
      isWeb ? WEB_IDLE_MILLISECONDS : IDLE_MILLISECONDS,
    );
    if (isWeb) shared.timer.unref();
  }
  // A fix changes a step's settings, which a connection's or an address's are not.
  const withOwnFixes = (error: Error) => ("hostKey" in access.given ? error : withFixes(error, []));
  function explain(error: unknown): unknown {
    if (error instanceof Replaced) return new FileChanged(withoutQuery(location));
    return error instanceof Error && error.name === "AbortError"
      ? error
      : withOwnFixes(serverError(withoutQuery(location), error));
  }
  try {
    return { server: await shared.server, path: location.slice(root.length), explain, release };
  } catch (error) {
    open.delete(key);
    throw error;
  }
}

export async function onServer<Result>(
  location: Location,
  work: (server: FileServer, path: string) => Promise<Result>,
) {
  const { server, path, explain, release } = await leaseServer(location);
  try {
    return await work(server, path);
  } catch (error) {
    throw explain(error);
  } finally {
    release();
  }
}
