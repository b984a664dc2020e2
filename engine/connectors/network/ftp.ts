import { Client, FTPError } from "basic-ftp";
import type { Environment } from "../../sdk/environment/environment.ts";
import type { Remote, RemoteServer } from "./remote.ts";
import { tlsOptions } from "./tls.ts";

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
        return (await client.list()).filter(({ isDirectory }) => !isDirectory).map(({ name }) => name);
      }),
    download: (path, localFile) => client.downloadTo(localFile, path),
    upload: (localFile, path) => client.uploadFrom(localFile, path),
    async rename(from, to) {
      await client.rename(from, to).catch(async (error: unknown) => {
        if (!(error instanceof FTPError)) throw error;
        await client.size(from);
        await client.remove(to).catch(() => Promise.reject(error));
        await client.rename(from, to);
      });
    },
    remove: (path) => client.remove(path),
    makeFolder: (folder) => visiting(() => client.ensureDir(folder)),
  };
}
