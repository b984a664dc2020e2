import { readFileSync, statSync } from "node:fs";
import { posix } from "node:path";
import type { FileEntryWithStats, SFTPWrapper, Stats } from "ssh2";
import ssh from "ssh2";
import { errorCode, messageOf } from "../../base/errors.ts";
import { readRange } from "../../base/system/read-range.ts";
import type { Environment } from "../../sdk/environment/environment.ts";
import type { HostKeyCheck } from "../network/host-keys.ts";
import { hostKeyCheck } from "../network/host-keys.ts";
import type { RemoteServer } from "../network/remote.ts";
import { Dropped } from "../network/resuming.ts";
import type { Facts } from "./file-server.ts";
import { FOLDER, Hidden, Replaced } from "./file-server.ts";
import type { Session } from "./session.ts";

type Done<Result> = (error?: Error | null, result?: Result) => void;

/** The most that every server takes in one request. */
const REQUEST_BYTES = 2 ** 15;
/** So much is asked for at once, as each request would otherwise wait for the one before. */
const WINDOW_BYTES = 2 ** 21;
const NO_SUCH_FILE = "2";
const DENIED = "3";

const factsOf = (stats: Stats): Facts =>
  stats.isDirectory()
    ? FOLDER
    : {
        size: stats.size,
        modified: stats.mtime * 1000,
        mode: stats.mode,
        folder: false,
        version: `${stats.size} ${stats.mtime}`,
      };

/** Where each request starts. */
const requestsIn = (bytes: Buffer) =>
  Array.from({ length: Math.ceil(bytes.length / REQUEST_BYTES) }, (_, index) => index * REQUEST_BYTES);

/** The connection lasts until `ended` is aborted. A server shows one of its keys at a time, so it may take several tries. */
export async function connect(server: RemoteServer, environment: Environment, ended: AbortSignal): Promise<Session> {
  const check = hostKeyCheck(server);
  let refusal: unknown;
  for (;;) {
    const refusedBefore = check.refusedKeys();
    try {
      return await connectOnce(server, check, environment, ended);
    } catch (error) {
      ended.throwIfAborted();
      const wasRefused = check.refusedKeys() > refusedBefore;
      if (wasRefused && check.mayHaveAnother()) refusal = error;
      else throw !wasRefused && refusal && /host key/i.test(messageOf(error)) ? refusal : error;
    }
  }
}

async function connectOnce(
  server: RemoteServer,
  check: HostKeyCheck,
  environment: Environment,
  ended: AbortSignal,
): Promise<Session> {
  const { host, port, user, password, keyFile, keyPassword } = server;
  const client = new ssh.Client();
  // The library may never answer a request once its connection is gone.
  const waiting = new Set<(error: Error) => void>();
  let lost: Error | undefined;
  let isReady = false;
  function lose(error: Error): void {
    lost ??= isReady ? new Dropped(error) : error;
    for (const reject of waiting) reject(lost);
  }
  const call = <Result = void>(start: (done: Done<Result>) => unknown) =>
    new Promise<Result>((resolve, reject) => {
      if (lost) throw lost;
      waiting.add(reject);
      start((error, result) => {
        waiting.delete(reject);
        // The server's own refusals have a number. The library's errors come when the channel has closed.
        if (
          error &&
          isReady &&
          typeof (error as { code?: unknown }).code !== "number" &&
          /no response|closed/i.test(error.message)
        )
          lose(error);
        if (error) reject(lost ?? error);
        else resolve(result as Result);
      });
    });
  client.on("error", lose).on("close", () => lose(new Error("it broke off the connection")));
  client.on("keyboard-interactive", (_name, _words, _language, prompts, finish) =>
    finish(prompts.map(() => password ?? "")),
  );
  ended.addEventListener("abort", () => client.end().destroy());

  const timeout = Math.ceil(server.silenceSeconds * 1000);
  await call((done) =>
    client
      .on("ready", () => done())
      .connect({
        host,
        port,
        username: user,
        password,
        tryKeyboard: password !== undefined,
        passphrase: keyPassword,
        readyTimeout: timeout,
        keepaliveInterval: Math.ceil(timeout / 3),
        keepaliveCountMax: 2,
        algorithms: { serverHostKey: check.algorithms() },
        privateKey: keyFile && readFileSync(environment.localPath(keyFile)),
        hostVerifier(key: Buffer) {
          const refusal = check.objection(key);
          if (refusal) lose(refusal);
          return !refusal;
        },
      }),
  );
  client.setNoDelay(true);
  const sftp = await call<SFTPWrapper>((done) => client.sftp(done));
  sftp.on("error", lose).on("close", () => lose(new Error("it broke off the connection")));
  isReady = true;

  const orMissing = (error: unknown) => (errorCode(error) === NO_SUCH_FILE ? undefined : Promise.reject(error));
  /** For what a server need not allow. */
  const ifAllowed = <Result>(request: Promise<Result>) =>
    request.catch((error: unknown) => (error instanceof Dropped ? Promise.reject(error) : undefined));
  const close = (handle: Buffer) => call((done) => sftp.close(handle, done));

  /** A server may give fewer bytes than it is asked for. */
  async function fill(handle: Buffer, bytes: Buffer, position: number): Promise<void> {
    for (let at = 0; at < bytes.length;) {
      const count = await call<number>((done) => sftp.read(handle, bytes, at, bytes.length - at, position + at, done));
      if (!count) throw new Replaced();
      at += count;
    }
  }

  async function list(folder: string) {
    const entries = await call<FileEntryWithStats[]>((done) => sftp.readdir(folder, done));
    return entries
      .filter(({ attrs }) => !attrs.isFIFO() && !attrs.isSocket())
      .map(({ filename, attrs }) => ({
        name: filename,
        facts: attrs.isDirectory() || attrs.isFile() ? factsOf(attrs) : undefined,
      }));
  }

  async function stat(path: string): Promise<Facts | undefined> {
    try {
      return factsOf(await call<Stats>((done) => sftp.stat(path, done)));
    } catch (error) {
      if (errorCode(error) === NO_SUCH_FILE) return undefined;
      if (errorCode(error) === DENIED) throw new Hidden(messageOf(error));
      const { dir, base } = posix.parse(path);
      if (error instanceof Dropped || !base || base.replaceAll(".", "") === "") throw error;
      // Some servers give no reason when a file is missing, so its folder is asked.
      const beside = dir === "" || (await stat(dir))?.folder ? await list(dir || ".") : [];
      if (beside.some(({ name }) => name === base)) throw error;
      return undefined;
    }
  }

  return {
    shared: true,
    isLost: () => lost !== undefined,

    stat,
    list,

    async *read(path, { version }, start, end) {
      const handle = await call<Buffer>((done) => sftp.open(path, "r", done)).catch(orMissing);
      if (!handle) throw new Replaced();
      const readWindow = async (from: number) => {
        const bytes = Buffer.allocUnsafeSlow(Math.min(WINDOW_BYTES, end - from));
        await Promise.all(
          requestsIn(bytes).map((at) => fill(handle, bytes.subarray(at, at + REQUEST_BYTES), from + at)),
        );
        const now = await call<Stats>((done) => sftp.fstat(handle, done)).catch(() =>
          call<Stats>((done) => sftp.stat(path, done)),
        );
        if (factsOf(now).version !== version) throw new Replaced();
        return bytes;
      };
      try {
        for (let from = start, coming = readWindow(from); from < end;) {
          const current = coming;
          from += WINDOW_BYTES;
          if (from < end) (coming = readWindow(from)).catch(() => {});
          yield await current;
        }
      } finally {
        await close(handle).catch(() => {});
      }
    },

    async write(localFile, path, progress, { mode, signal }) {
      const { size } = statSync(localFile);
      const handle = await call<Buffer>((done) => sftp.open(path, progress.sent > 0 ? "r+" : "w", done));
      try {
        if (mode !== undefined) await ifAllowed(call((done) => sftp.fchmod(handle, (mode & 0o777) | 0o200, done)));
        for (let from = progress.sent; from < size; from = progress.sent) {
          signal?.throwIfAborted();
          const bytes = readRange(localFile, from, Math.min(size, from + WINDOW_BYTES));
          if (bytes.length === 0) break;
          const send = (at: number) =>
            call((done) => sftp.write(handle, bytes, at, Math.min(REQUEST_BYTES, bytes.length - at), from + at, done));
          await Promise.all(requestsIn(bytes).map(send));
          progress.sent += bytes.length;
        }
      } catch (error) {
        await close(handle).catch(() => {});
        throw error;
      }
      await close(handle);
    },

    // Only OpenSSH's extension replaces a file in one move.
    rename: (from, to) =>
      call((done) => sftp.ext_openssh_rename(from, to, done)).catch(() => call((done) => sftp.rename(from, to, done))),
    remove: (path) => call((done) => sftp.unlink(path, done)),
    makeFolder: (path) => call((done) => sftp.mkdir(path, done)),
    removeFolder: (path) => call((done) => sftp.rmdir(path, done)),
    realPath: (path) => call<string>((done) => sftp.realpath(path, done)),
    isLink: async (path) => (await ifAllowed(call<Stats>((done) => sftp.lstat(path, done))))?.isSymbolicLink() ?? false,
    setTime: (path, modified) => ifAllowed(call((done) => sftp.utimes(path, new Date(), new Date(modified), done))),
  };
}
