import { Client, FTPError } from "basic-ftp";
import type { Environment } from "../../sdk/environment/environment.ts";
import type { Remote, RemoteServer } from "./remote.ts";
import { tlsOptions } from "./tls.ts";

/** Whether the server accepts a command. It throws if the connection fails. */
const isAccepted = (command: Promise<unknown>) =>
  command.then(
    () => true,
    (error: unknown) => (error instanceof FTPError ? false : Promise.reject(error)),
  );

/** The connection lasts until `ended` is aborted. Transfers are passive and binary, and only with the server itself. */
export async function connect(server: RemoteServer, environment: Environment, ended: AbortSignal): Promise<Remote> {
  const { host, port, user, password, protocol } = server;
  const client = new Client(Math.ceil(server.silenceSeconds * 1000), { allowSeparateTransferHost: false });
  ended.addEventListener("abort", () => client.close());
  const secure = protocol === "ftps-implicit" ? "implicit" : protocol === "ftps";
  await client.access({ host, port, user, password, secure, secureOptions: tlsOptions(server, environment) });
  const home = await client.pwd();
  async function visiting<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = await work();
    await client.cd(home);
    return result;
  }
  return {
    // Some servers list a missing folder as empty, or take part of its name for a pattern.
    list: (folder) =>
      visiting(async () => {
        if (folder !== ".") await client.cd(folder);
        const here = await client.pwd();
        const names: string[] = [];
        for (const { name, isDirectory, isSymbolicLink } of await client.list()) {
          // Only entering a link tells whether it leads to a folder.
          if (isSymbolicLink && (await isAccepted(client.cd(name)))) await client.cd(here);
          else if (!isDirectory) names.push(name);
        }
        return names;
      }),
    async isFile(path) {
      return !(await visiting(() => isAccepted(client.cd(path)))) && isAccepted(client.size(path));
    },
    download: (path, localFile) => client.downloadTo(localFile, path),
    upload: (localFile, path) => client.uploadFrom(localFile, path),
    rename: (from, to) => client.rename(from, to),
    remove: (path) => client.remove(path),
    makeFolder: (folder) => visiting(() => client.ensureDir(folder)),
  };
}
