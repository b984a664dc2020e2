// The folders of servers, for the file browser. Addresses keep the spelling that a flow would have, with the names of
// connections and variables in them.
import { isAddress, isWebAddress, nameInAddress, rootOf, SERVERS } from "../../../shared/addresses.ts";
import type { FolderListing } from "../../../shared/api/workspace.ts";
import { flatMapInTurn } from "../../base/in-turn.ts";
import { FileSearch } from "../../connectors/files/wildcards.ts";
import { fileKinds, openers } from "../../connectors/remote-files/kinds.ts";
import { openConnection } from "../../sdk/connection.ts";
import { joinLocation } from "../../sdk/environment/addresses.ts";
import type { Environment } from "../../sdk/environment/environment.ts";

type Entry = FolderListing["entries"][number];

const listing = (
  folder: string,
  parent: string | undefined,
  entries: Entry[],
  missing: string[] = [],
): FolderListing => ({
  folder,
  parent,
  missing,
  separator: "/",
  entries: entries.toSorted((a, b) => Number(b.isFolder) - Number(a.isFolder) || a.name.localeCompare(b.name)),
});

/** It names the connection only where the bucket alone would not lead to it. */
function bucketAddress(bucket: string, name: string, environment: Environment): string {
  const [short, long] = [`s3://${bucket}`, `s3://${bucket}@${nameInAddress(name)}`];
  const placeOf = (address: string) => environment.path(environment.expand(address));
  try {
    return placeOf(short) === placeOf(long) ? short : long;
  } catch {
    return long;
  }
}

function listServers(environment: Environment): FolderListing {
  const entries = Object.entries(environment.connections).flatMap(([name, connection]) => {
    const { type, bucket, protocol } = connection as { type: string; bucket?: string; protocol?: string };
    const starts: Record<string, () => string> = {
      s3: () => (bucket ? bucketAddress(bucket, name, environment) : `s3://@${nameInAddress(name)}`),
      sftp: () => `sftp://${nameInAddress(name)}/~`,
      ftp: () => `${protocol === "ftp" ? "ftp" : "ftps"}://${nameInAddress(name)}/~`,
    };
    return Object.hasOwn(starts, type) ? [{ name, path: starts[type](), isFolder: true }] : [];
  });
  return listing(SERVERS, undefined, entries);
}

async function listBuckets(name: string, environment: Environment): Promise<FolderListing> {
  const server = await openers.s3(await openConnection(fileKinds.s3, name, environment), environment);
  const buckets = await server.buckets!().finally(() => server.close());
  const entries = buckets.map((bucket) => ({
    name: bucket,
    path: bucketAddress(bucket, name, environment),
    isFolder: true,
  }));
  return listing(`s3://@${nameInAddress(name)}`, SERVERS, entries);
}

function parentOf(address: string): string {
  return address === rootOf(address) ? SERVERS : address.slice(0, address.lastIndexOf("/"));
}

/** `path` is an address, or starts at the folder `base` of an earlier listing. */
export async function listServerFolder(environment: Environment, base: string, path: string): Promise<FolderListing> {
  if (path === SERVERS || isWebAddress(path) || (base === SERVERS && path === "")) return listServers(environment);
  if (!isAddress(path) && (base === SERVERS || base.startsWith("s3://@")))
    throw new Error("Open one of the list, or type an address such as s3://bucket/folder");
  if (path.startsWith("s3://@")) return listBuckets(decodeURIComponent(path.slice("s3://@".length)), environment);
  const root = rootOf(isAddress(path) ? path : base);
  let folder =
    isAddress(path) || path.startsWith("/")
      ? joinLocation(root, path.replace(root, "").replace(/^\//, ""))
      : joinLocation(base, path);
  const locate = (address: string) => environment.path(environment.expand(address));
  const search = new FileSearch();
  const missing: string[] = [];
  for (; folder !== root && !(await search.isFolder(locate(folder))); folder = parentOf(folder))
    missing.unshift(folder.slice(folder.lastIndexOf("/") + 1));
  const entries = await flatMapInTurn(await search.contentsOf(locate(folder), false), async (location) => {
    const name = location.slice(location.lastIndexOf("/") + 1);
    return name.startsWith(".") ? [] : [{ name, path: `${folder}/${name}`, isFolder: await search.isFolder(location) }];
  });
  return listing(folder, parentOf(folder), entries, missing);
}
