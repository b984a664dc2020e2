import { statSync } from "node:fs";
import { posix } from "node:path";
import { PassThrough } from "node:stream";
import { Client, FTPError } from "basic-ftp";
import type { Environment } from "../../sdk/environment/environment.ts";
import type { RemoteServer } from "../network/remote.ts";
import { Dropped } from "../network/resuming.ts";
import { tlsOptions } from "../network/tls.ts";
import type { Facts } from "./file-server.ts";
import { FOLDER, Replaced } from "./file-server.ts";
import type { Session } from "./session.ts";

/** The server is closing the connection, or has lost that of the data. */
const CUT_OFF = [421, 425, 426];

/** The connection lasts until `ended` is aborted. Transfers are passive and binary, and only with the server itself. */
export async function connect(server: RemoteServer, environment: Environment, ended: AbortSignal): Promise<Session> {
  const { host, port, user, password, protocol } = server;
  const client = new Client(Math.ceil(server.silenceSeconds * 1000), { allowSeparateTransferHost: false });
  ended.addEventListener("abort", () => client.close());
  const secure = protocol === "ftps-implicit" ? "implicit" : protocol === "ftps";
  await client.access({ host, port, user, password, secure, secureOptions: tlsOptions(server, environment) });
  const home = await client.pwd();
  let tellsSizes = false;

  const call = <Result>(command: Promise<Result>) =>
    command.catch((error: unknown) => {
      if (error instanceof FTPError && !CUT_OFF.includes(error.code)) throw error;
      client.close();
      throw new Dropped(error);
    });
  /** The answer, or the server's refusal. */
  const attempt = <Result>(command: Promise<Result>) =>
    call(command).catch((error: unknown) => (error instanceof FTPError ? error : Promise.reject(error)));

  /** Undefined if there is no such folder. */
  async function visiting<Result>(folder: string, work: () => Promise<Result>): Promise<Result | undefined> {
    if (folder !== "." && (await attempt(client.cd(folder))) instanceof FTPError) return undefined;
    try {
      return await call(work());
    } finally {
      if (!client.closed) await call(client.cd(home));
    }
  }

  // Some servers list a missing folder as empty, or take part of its name for a pattern.
  const entriesOf = (folder: string) => visiting(folder, () => client.list());
  const entryAt = async (path: string) =>
    (await entriesOf(posix.dirname(path)))?.find(({ name }) => name === posix.basename(path));

  async function fileAt(path: string): Promise<Facts | undefined> {
    const told = await attempt(client.send(`SIZE ${await client.protectWhitespace(path)}`));
    // A server that refuses the question says so in the same way as that a file is missing.
    if (told instanceof FTPError && tellsSizes) return undefined;
    tellsSizes ||= !(told instanceof FTPError);
    const digits = /^213 (\d+)/.exec(told.message)?.[1];
    const size = digits ? Number(digits) : (await entryAt(path))?.size;
    if (size === undefined) return undefined;
    const time = await attempt(client.lastMod(path));
    const modified = time instanceof FTPError ? 0 : time.getTime() || 0;
    return { size, modified, folder: false, version: `${size} ${modified}` };
  }

  return {
    shared: false,
    isLost: () => client.closed,
    stat: async (path) => (await visiting(path, async () => FOLDER)) ?? fileAt(path),

    async list(folder) {
      const entries = await entriesOf(folder);
      if (!entries) throw new Error("there is no such folder");
      // The times in a listing are not exact.
      return entries.map(({ name, isDirectory }) => ({ name, facts: isDirectory ? FOLDER : undefined }));
    },

    async *read(path, { version, size }, start, end) {
      async function check(): Promise<void> {
        if ((await fileAt(path))?.version !== version) throw new Replaced();
      }
      await check();
      const bytes = new PassThrough({ highWaterMark: 2 ** 20 });
      const transfer = call(client.downloadTo(bytes, path, start));
      transfer.catch(() => bytes.destroy());
      let isOver = false;
      try {
        for await (const chunk of bytes as AsyncIterable<Buffer>) {
          if (start + chunk.length > size) throw new Replaced();
          yield chunk.subarray(0, end - start);
          start += chunk.length;
          if (start >= end && end < size) return;
        }
        await transfer;
        isOver = true;
      } catch (error) {
        if (!(error instanceof Replaced)) await transfer;
        throw error;
      } finally {
        // Servers do not agree on how a transfer is ended early.
        if (!isOver) client.close();
      }
      await check();
    },

    async write(localFile, path, progress, { signal }) {
      const stop = () => client.close();
      const { size } = statSync(localFile);
      const isResumed = progress.sent > 0;
      const localStart = isResumed ? Math.min(size, (await fileAt(path))?.size ?? 0) : 0;
      signal?.addEventListener("abort", stop);
      client.trackProgress(({ bytes }) => (progress.sent = Math.max(1, localStart + bytes)));
      try {
        await call(
          localStart > 0 ? client.appendFrom(localFile, path, { localStart }) : client.uploadFrom(localFile, path),
        );
      } finally {
        client.trackProgress();
        signal?.removeEventListener("abort", stop);
      }
      // The bytes of the lost connection may have come late. A server may also have taken the file away at once.
      if (((await fileAt(path))?.size ?? size) === size) return;
      progress.sent = 0;
      throw new Dropped(new Error("the file on the server is not as long as the one that was sent"));
    },

    rename: (from, to) => call(client.rename(from, to)),
    remove: (path) => call(client.remove(path)),
    makeFolder: async (path) => call(client.send(`MKD ${await client.protectWhitespace(path)}`)),
    removeFolder: (path) => call(client.removeEmptyDir(path)),
    realPath: async (path) => posix.resolve(home, path),
    isLink: async (path) => (await entryAt(path))?.isSymbolicLink ?? false,
  };
}
