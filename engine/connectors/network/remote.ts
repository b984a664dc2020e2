import { posix } from "node:path";
import type { z } from "zod";
import type { Environment } from "../../sdk/environment/environment.ts";
import { setting } from "../../sdk/settings.ts";
import { serverError, silenceSetting } from "./reach.ts";
import { tlsSettings } from "./tls.ts";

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
  /** The names of the files in a folder. They are the server's word, and may be anything. */
  list(folder: string): Promise<string[]>;
  download(path: string, localFile: string): Promise<unknown>;
  upload(localFile: string, path: string): Promise<unknown>;
  /** Replaces a file that is there. */
  rename(from: string, to: string): Promise<void>;
  remove(path: string): Promise<unknown>;
  makeFolder(folder: string): Promise<void>;
}

/** The file gets its name once it is whole. */
export async function uploadWhole(remote: Remote, localFile: string, path: string): Promise<void> {
  const draft = posix.join(posix.dirname(path), `.${posix.basename(path)}.part`);
  await remote.upload(localFile, draft);
  await remote.rename(draft, path);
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
