import { randomBytes } from "node:crypto";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, posix } from "node:path";
import type { z } from "zod";
import type { Environment } from "../../sdk/environment/environment.ts";
import { setting } from "../../sdk/settings.ts";
import { serverError, silenceSetting } from "./server-errors.ts";
import { tlsSettings } from "./tls.ts";
import { messageOf } from "../../base/errors.ts";
import type { FileInfo } from "../../sdk/file-system.ts";
import { withOpenFile } from "../file-systems/file-systems.ts";

const protocols = {
  sftp: "SFTP",
  ftps: "FTP with TLS",
  "ftps-implicit": "FTP with implicit TLS",
  ftp: "FTP, not encrypted",
};
const usualPorts = { sftp: 22, ftps: 21, "ftps-implicit": 990, ftp: 21 };
const forSftp = { when: { protocol: ["sftp"] } };

export const remoteSettings = {
  protocol: setting.choice("Protocol", protocols).default("sftp"),
  host: setting.text("Server", { inline: true }).min(1),
  port: setting.count("Port", { minimum: 1, inline: true, placeholder: "The usual" }).max(65_535).optional(),
  user: setting.text("User", { inline: true }).default("anonymous"),
  password: setting.password("Password", { inline: true }).optional(),
  hostKey: setting
    .text("Server's key", {
      ...forSftp,
      placeholder: "As in ~/.ssh/known_hosts",
      description: "Its fingerprint, as in `SHA256:…`.",
    })
    .optional(),
  remoteFolder: setting.text("Folder on the server", { placeholder: "The user's own" }).optional(),
  keyFile: setting.file("Private key", { ...forSftp, advanced: true }).optional(),
  keyPassword: setting.password("Its password", { ...forSftp, advanced: true }).optional(),
  silenceSeconds: silenceSetting,
  ...tlsSettings,
};

export type RemoteServer = z.output<z.ZodObject<typeof remoteSettings>> & { port: number };

/** A server of files. Its paths are divided by `/`. */
export interface Remote {
  /** The names of the files in a folder, and of links to files. They are the server's word, and may be anything. */
  list(folder: string): Promise<string[]>;
  download(path: string, localFile: string): Promise<unknown>;
  upload(localFile: string, path: string): Promise<unknown>;
  /** Some servers replace a file that is there, and others refuse. */
  rename(from: string, to: string): Promise<unknown>;
  isFile(path: string): Promise<boolean>;
  remove(path: string): Promise<unknown>;
  makeFolder(folder: string): Promise<void>;
}

/** A hidden name beside a file, which no other run will choose. */
const nameBeside = (path: string, ending: "part" | "old") =>
  posix.join(posix.dirname(path), `.${posix.basename(path)}.${randomBytes(4).toString("hex")}.${ending}`);

/** Whether a name is that of a file that is being uploaded or replaced. */
export const isWorkingName = (name: string) => /^\..+\.[\da-f]{8}\.(part|old)$/.test(name);

/** Gives an old file its name back. A server may let no file be renamed to that name, and yet let it be written. */
async function putBack(remote: Remote, old: string, path: string): Promise<void> {
  await remote.rename(old, path).catch(async () => {
    const folder = await mkdtemp(join(tmpdir(), "samovar-remote-"));
    try {
      await remote.download(old, join(folder, "old"));
      await remote.upload(join(folder, "old"), path);
    } finally {
      await rm(folder, { recursive: true, force: true });
    }
    await remote.remove(old);
  });
}

/** Renames a file, in place of any of that name. The old one is removed only once the new one has its name. */
export async function replaceFile(remote: Remote, from: string, to: string): Promise<void> {
  const old = nameBeside(to, "old");
  try {
    await remote.rename(from, to);
    return;
  } catch (refusal) {
    if (!(await remote.isFile(to)) || !(await remote.isFile(from))) throw refusal;
    await remote.rename(to, old).catch(() => Promise.reject(refusal));
  }
  try {
    await remote.rename(from, to);
  } catch (refusal) {
    await putBack(remote, old, to).catch(() => {
      throw new Error(`${messageOf(refusal)}. The file that was there is now ${old}`, { cause: refusal });
    });
    throw refusal;
  }
  await remote.remove(old).catch((error: unknown) => {
    throw new Error(`${to} is replaced, but the old file stays as ${old}: ${messageOf(error)}`, { cause: error });
  });
}

/** It throws if the file changes while it is sent. */
export const uploadDirectly = (remote: Remote, file: FileInfo, path: string) =>
  withOpenFile(file, async (opened) => {
    await remote.upload(await opened.localPath(), path);
    await opened.checkLocalPath();
  });

/** The file gets its name once it is whole. */
export async function uploadWhole(remote: Remote, file: FileInfo, path: string): Promise<void> {
  const draft = nameBeside(path, "part");
  try {
    await uploadDirectly(remote, file, draft);
    await replaceFile(remote, draft, path).catch((error: unknown) => {
      throw new Error(`the upload could not be renamed to ${path}: ${messageOf(error)}`, { cause: error });
    });
  } catch (error) {
    await remote.remove(draft).catch(() => {});
    throw error;
  }
}

/** Connects for some work, and disconnects after it or when `signal` is aborted. */
export async function withRemote<Result>(
  given: Omit<RemoteServer, "port"> & { port?: number },
  { environment, signal }: { environment: Environment; signal: AbortSignal },
  work: (remote: Remote) => Promise<Result>,
): Promise<Result> {
  const server = { ...given, port: given.port ?? usualPorts[given.protocol] };
  const { connect } = await (server.protocol === "sftp" ? import("./sftp.ts") : import("./ftp.ts"));
  const done = new AbortController();
  try {
    signal.throwIfAborted();
    return await work(await connect(server, environment, AbortSignal.any([signal, done.signal])));
  } catch (error) {
    throw serverError(`${server.host}:${server.port}`, error);
  } finally {
    done.abort();
  }
}
