import { readFileSync } from "node:fs";
import { posix } from "node:path";
import type { FileEntryWithStats, SFTPWrapper, Stats } from "ssh2";
import ssh from "ssh2";
import { messageOf } from "../../base/errors.ts";
import type { Environment } from "../../sdk/environment/environment.ts";
import type { HostKeyCheck } from "./host-keys.ts";
import { hostKeyCheck } from "./host-keys.ts";
import type { Remote, RemoteServer } from "./remote.ts";

type Done<Result> = (error?: Error | null, result?: Result) => void;

/** The connection lasts until `ended` is aborted. A server shows one of its keys at a time, so it may take several tries. */
export async function connect(server: RemoteServer, environment: Environment, ended: AbortSignal): Promise<Remote> {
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
): Promise<Remote> {
  const { host, port, user, password, keyFile, keyPassword } = server;
  const client = new ssh.Client();
  // The library may never answer a request once its connection is gone.
  const waiting = new Set<(error: Error) => void>();
  let lost: Error | undefined;
  function lose(error: Error): void {
    lost ??= error;
    for (const reject of waiting) reject(lost);
  }
  const call = <Result = void>(subject: string, start: (done: Done<Result>) => unknown) =>
    new Promise<Result>((resolve, reject) => {
      if (lost) throw lost;
      waiting.add(reject);
      start((error, result) => {
        waiting.delete(reject);
        if (error) reject(new Error(`${subject}: ${messageOf(error)}`, { cause: error }));
        else resolve(result as Result);
      });
    });
  client.on("error", lose).on("close", () => lose(new Error("it broke off the connection")));
  client.on("keyboard-interactive", (_name, _words, _language, prompts, finish) =>
    finish(prompts.map(() => password ?? "")),
  );
  ended.addEventListener("abort", () => client.end().destroy());

  const timeout = Math.ceil(server.silenceSeconds * 1000);
  await call("Connecting", (done) =>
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
        privateKey: keyFile && readFileSync(environment.path(keyFile)),
        hostVerifier(key: Buffer) {
          const refusal = check.objection(key);
          if (refusal) lose(refusal);
          return !refusal;
        },
      }),
  );
  const sftp = await call<SFTPWrapper>("Starting SFTP", (done) => client.sftp(done));
  /** Of what a link leads to. Undefined if there is nothing. */
  const stat = (path: string) => call<Stats>(path, (done) => sftp.stat(path, done)).catch(() => undefined);

  const remote: Remote = {
    async list(folder) {
      const entries = await call<FileEntryWithStats[]>(folder, (done) => sftp.readdir(folder, done));
      const names: string[] = [];
      for (const { filename, attrs } of entries) {
        // A broken link stays in the list, so that its download fails and the missing file is noticed.
        const target = (attrs.isSymbolicLink() && (await stat(posix.join(folder, filename)))) || attrs;
        if (!target.isDirectory() && !target.isFIFO() && !target.isSocket()) names.push(filename);
      }
      return names;
    },
    isFile: async (path) => (await stat(path))?.isDirectory() === false,
    download: (path, localFile) => call(path, (done) => sftp.fastGet(path, localFile, done)),
    upload: (localFile, path) => call(path, (done) => sftp.fastPut(localFile, path, done)),
    remove: (path) => call(path, (done) => sftp.unlink(path, done)),
    // Only OpenSSH's extension replaces a file in one move.
    rename: (from, to) =>
      call(to, (done) => sftp.ext_openssh_rename(from, to, done)).catch(() =>
        call(to, (done) => sftp.rename(from, to, done)),
      ),
    async makeFolder(folder) {
      if (posix.dirname(folder) === folder || (await stat(folder))) return;
      await remote.makeFolder(posix.dirname(folder));
      await call(folder, (done) => sftp.mkdir(folder, done));
    },
  };
  return remote;
}
