// The files of servers, as steps see all files. What differs between protocols is behind `FileServer`.
import { isWebAddress, rootOf } from "../../../shared/addresses.ts";
import { joinLocation } from "../../sdk/environment/addresses.ts";
import type { FileInfo, FileSystem, Location } from "../../sdk/file-system.ts";
import { localFileSystem } from "../file-systems/local/local-file-system.ts";
import { isOwnName } from "../file-systems/local/names.ts";
import { spoolPath } from "../file-systems/local/spool.ts";
import type { Facts, FileServer } from "./file-server.ts";
import { unlessHidden } from "./file-server.ts";

const LONGEST_KEY = 1024;

const onServer = async <Result>(location: Location, work: (server: FileServer, path: string) => Promise<Result>) =>
  (await import("./servers.ts")).onServer(location, work);

const infoOf = (path: Location, facts: Facts): FileInfo => ({ ...facts, path, regular: !facts.folder });

/** A name that a server lists could otherwise lead out of the folder that it is copied to. */
const isPlainName = (name: string) =>
  !/[/\0\r\n]|^\.{0,2}$/.test(name) && !(process.platform === "win32" && /[\\:]/.test(name));

async function stat(location: Location): Promise<FileInfo | undefined> {
  const facts = await onServer(location, (server, path) => server.stat(path));
  return facts && infoOf(location, facts);
}

export const remoteFileSystem: FileSystem = {
  stat,

  list: (folder, known) =>
    onServer(folder, async (server, path) => {
      const paths = (await server.list(path))
        .filter(({ name }) => !isOwnName(name))
        .map(({ name, facts }) => {
          if (!isPlainName(name)) throw new Error(`it lists a file as ${JSON.stringify(name)}, which is no plain name`);
          const location = `${folder}/${name}`;
          if (facts) known?.set(location, infoOf(location, facts));
          return location;
        });
      return paths.sort();
    }),

  open: async (file) => (await import("./open-file.ts")).openRemoteFile(file),

  async draft(location, signal) {
    const fault = remoteFileSystem.nameFault(location);
    if (fault || isWebAddress(location))
      throw new Error(`it ${fault ?? "is on a web server, where files can only be read"}`);
    return (await import("./draft.ts")).startRemoteDraft(location, signal);
  },

  /** It keeps out the runs of this machine. One on another is noticed when the file is replaced. */
  async lock(location, options) {
    const { lockedVersions } = await import("./draft.ts");
    const unlock = await localFileSystem.lock(await spoolPath(location), options);
    try {
      await stat(location).then((found) => lockedVersions.set(location, found?.version ?? null), unlessHidden);
    } catch (error) {
      await unlock();
      throw error;
    }
    return () => {
      lockedVersions.delete(location);
      return unlock();
    };
  },

  async removeLeftovers() {},

  rename: async (from, to) =>
    rootOf(from) === rootOf(to) && onServer(from, (server, path) => server.rename(path, to.slice(rootOf(to).length))),

  remove: (location) => onServer(location, (server, path) => server.remove(path)),
  makeFolder: (location) => onServer(location, (server, path) => server.makeFolder(path)),
  realPath: (location) =>
    onServer(location, async (server, path) => rootOf(location) + ((await server.realPath?.(path)) ?? path)),
  isLink: (location) => onServer(location, async (server, path) => (await server.isLink?.(path)) ?? false),
  allows: async (location, access) =>
    !(access === "write" && isWebAddress(location)) && (await stat(location)) !== undefined,
  setsTimes: (location) => location.startsWith("sftp:"),
  join: joinLocation,
  nameKey: (location) => location,

  nameFault(location) {
    if (/[\0\r\n]/.test(location)) return "has a character that a file's name cannot have";
    const isTooLong = !isWebAddress(location) && Buffer.byteLength(location) - rootOf(location).length > LONGEST_KEY;
    return isTooLong ? "is too long for a path" : undefined;
  },
};
