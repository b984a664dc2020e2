import { posix } from "node:path";
import { joinLocation, serverRoot } from "../../sdk/environment/addresses.ts";
import type { Environment } from "../../sdk/environment/environment.ts";
import type { Location } from "../../sdk/file-system.ts";
import type { RemoteServer } from "../network/remote.ts";
import { remoteSettings } from "../network/remote.ts";

type Given = Omit<RemoteServer, "port"> & { port?: number; direct?: boolean };

/** For a step or entry that has a server's settings itself: gives the location of a path on that server. */
export function locatorOf(given: Given, environment: Environment): (...parts: string[]) => Location {
  // Each is named, so that nothing else of the step's is taken for the server's.
  const own = Object.fromEntries(Object.keys(remoteSettings).map((key) => [key, given[key as keyof Given]])) as Given;
  const settings = { ...own, remoteFolder: undefined, direct: given.direct ?? false };
  return (...parts) => {
    const path = posix.join(...parts);
    return joinLocation(serverRoot(settings, environment), path.startsWith("/") ? path.slice(1) : `~/${path}`);
  };
}
