// Real servers on loopback for the length of a test. Each takes the user `ana` with `PASSWORD`.
import { generateKeyPairSync } from "node:crypto";
import * as fs from "node:fs";
import { createServer } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { join, posix } from "node:path";
import { fingerprintOf } from "../connectors/network/host-keys.ts";

export const HOST = "127.0.0.1";
export const PASSWORD = "not-a-real-password";

const isAna = (user, password) => user === "ana" && password === PASSWORD;
const variablesOf = (server) => ({ HOST, PORT: String(server.address().port), PASSWORD });

const closers = [];

/** The set-up of each test runner calls it after every test. */
export function closeNetworkServers() {
  for (const close of closers.splice(0)) close();
}

async function listen(server, close = () => server.close()) {
  await new Promise((resolve) => server.listen(0, HOST, resolve));
  closers.push(close);
}

/** `answer` gets each request once its body has come. With an `identity` (a key and certificate), it speaks TLS. */
export async function startHttp(answer, { identity } = {}) {
  const requests = [];
  const server = (identity ? createTlsServer(identity) : createServer()).on("request", async (request, response) => {
    const { method, url, headers } = request;
    requests.push({ method, url, headers, body: Buffer.concat(await request.toArray()).toString() });
    answer(requests.at(-1), response, requests.length);
  });
  await listen(server, () => server.close().closeAllConnections());
  return {
    variables: variablesOf(server),
    requests,
    url: `${identity ? "https" : "http"}://${HOST}:${server.address().port}`,
  };
}

export const startFileHttp = (folder) =>
  startHttp(({ url, headers }, response) => {
    const [user, password] = atob(headers.authorization?.slice("Basic ".length) ?? "").split(":");
    if (isAna(user, password)) response.end(fs.readFileSync(join(folder, url)));
    else response.writeHead(401).end();
  });

/** It refuses mail for `nobody@`. With `tls`, it offers STARTTLS under `identity`, or else a certificate that no authority signed. */
export async function startSmtp(_folder, { tls = false, identity } = {}) {
  const { SMTPServer } = await import("smtp-server");
  const mails = [];
  const smtp = new SMTPServer({
    ...identity,
    allowInsecureAuth: true,
    authOptional: true,
    disableReverseLookup: true,
    closeTimeout: 10,
    disabledCommands: tls ? [] : ["STARTTLS"],
    onAuth: ({ username, password }, _, done) =>
      isAna(username, password) ? done(null, { user: username }) : done(new Error("Wrong password")),
    onRcptTo: ({ address }, _, done) => done(address.startsWith("nobody@") ? new Error("No such user") : undefined),
    async onData(stream, { envelope, secure }, done) {
      const text = Buffer.concat(await stream.toArray()).toString();
      mails.push({ to: envelope.rcptTo.map(({ address }) => address), text, secure });
      done();
    },
  }).on("error", () => {});
  await listen(smtp);
  return { variables: variablesOf(smtp.server), mails };
}

/** With `tls`, it offers that under a certificate that no authority signed. `refuses` is asked before each rename. */
export async function startFtp(folder, { tls = false, identity, refuses = () => false } = {}) {
  const { key, cert } = identity ?? (await import("smtp-server/lib/tls-options.js")).default({});
  const { FileSystem, FtpSrv } = await import("ftp-srv");
  const log = new Proxy({}, { get: (_, name) => () => (name === "child" ? log : undefined) });
  // It would close itself, and end the process, on a signal.
  const signals = ["SIGTERM", "SIGINT", "SIGQUIT"].map((name) => [name, process.listeners(name)]);
  let listing = folder;
  const ftp = new FtpSrv({
    tls: tls && { key, cert },
    url: `ftp://${HOST}:0`,
    pasv_url: HOST,
    pasv_min: 20_000 + (process.pid % 10_000),
    log,
    file_format({ name, size }) {
      const entry = fs.lstatSync(join(listing, name), { throwIfNoEntry: false });
      const kind = entry?.isSymbolicLink() ? "l" : entry?.isDirectory() ? "d" : "-";
      return `${kind}rw-r--r-- 1 ana ana ${size} Jan 01 2024 ${name}${kind === "l" ? " -> elsewhere" : ""}`;
    },
  });
  for (const [name, before] of signals)
    for (const added of process.listeners(name)) if (!before.includes(added)) process.off(name, added);
  class Files extends FileSystem {
    rename(from, to) {
      return refuses(from, to) ? Promise.reject(new Error("Not allowed")) : super.rename(from, to);
    }
    async list(path) {
      listing = this._resolvePath(path).fsPath;
      return super.list(path);
    }
  }
  ftp.on("login", ({ connection, username, password }, accept, refuse) =>
    isAna(username, password)
      ? accept({ fs: new Files(connection, { root: folder }) })
      : refuse(new Error("Wrong password")),
  );
  await listen(ftp.server, () => ftp.close());
  return { variables: variablesOf(ftp.server) };
}

function serveFiles(sftp, folder, { listed = (name) => name, refuses = () => false, onWrite }) {
  const handles = [];
  const handleOf = (thing) => Buffer.from(String(handles.push(thing) - 1));
  const local = (path) => join(folder, path);
  const attributes = (path, stat = fs.statSync) => {
    const { mode, size, uid, gid } = typeof path === "number" ? fs.fstatSync(path) : stat(path);
    return { mode, size, uid, gid, atime: 0, mtime: 0 };
  };
  const OK = 0;
  const END = 1;
  const MISSING = 2;
  const FAILED = 4;
  const done = (id) => sftp.status(id, OK);
  const requests = {
    OPEN: (id, path, flags) =>
      sftp.handle(id, handleOf(fs.openSync(local(path), flags & 16 ? "w" : flags & 2 ? "r+" : "r"))),
    CLOSE: (id, handle) => done(id, typeof handles[handle] === "number" && fs.closeSync(handles[handle])),
    WRITE(id, handle, at, bytes) {
      onWrite?.();
      done(id, fs.writeSync(handles[handle], bytes, 0, bytes.length, at));
    },
    READ(id, handle, at, length) {
      const bytes = Buffer.alloc(length);
      const size = fs.readSync(handles[handle], bytes, 0, length, at);
      return size > 0 ? sftp.data(id, bytes.subarray(0, size)) : sftp.status(id, END);
    },
    STAT: (id, path) => sftp.attrs(id, attributes(local(path))),
    FSTAT: (id, handle) => sftp.attrs(id, attributes(handles[handle])),
    OPENDIR(id, path) {
      const entry = (name) => ({
        filename: listed(name),
        longname: name,
        attrs: attributes(join(local(path), name), fs.lstatSync),
      });
      sftp.handle(id, handleOf(fs.readdirSync(local(path)).map(entry)));
    },
    READDIR: (id, handle) =>
      handles[handle].length > 0 ? sftp.name(id, handles[handle].splice(0)) : sftp.status(id, END),
    REALPATH: (id, path) => sftp.name(id, [{ filename: posix.resolve("/", path), longname: "", attrs: {} }]),
    RMDIR: (id, path) => done(id, fs.rmdirSync(local(path))),
    MKDIR: (id, path) => done(id, fs.mkdirSync(local(path))),
    REMOVE: (id, path) => done(id, fs.rmSync(local(path))),
    // As the protocol says, a rename replaces nothing.
    RENAME: (id, from, to) =>
      fs.existsSync(local(to)) || refuses(from, to)
        ? sftp.status(id, FAILED)
        : done(id, fs.renameSync(local(from), local(to))),
  };
  for (const [name, answer] of Object.entries(requests)) {
    sftp.on(name, (id, ...given) => {
      try {
        answer(id, ...given);
      } catch (error) {
        sftp.status(id, error.code === "ENOENT" ? MISSING : FAILED);
      }
    });
  }
}

export const newSshKey = () =>
  generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey.export({ type: "sec1", format: "pem" });

/**
 * `listed` changes the names that it lists. `userKey` is a private key that may sign in too. `otherKeys` are further
 * keys of the server, and `refuses` is asked before each rename.
 */
export async function startSftp(folder, { userKey, otherKeys = [], ...behaviour } = {}) {
  const { default: ssh } = await import("ssh2");
  const key = newSshKey();
  const passwords = [];
  const server = new ssh.Server({ hostKeys: [key, ...otherKeys] }, (client) => {
    client.setNoDelay(true);
    client.on("error", () => {});
    client.on("authentication", (attempt) => {
      if (attempt.method === "password") passwords.push(attempt.password);
      const hasKey = userKey && attempt.key?.data.equals(ssh.utils.parseKey(userKey).getPublicSSH());
      return hasKey || isAna(attempt.username, attempt.password) ? attempt.accept() : attempt.reject();
    });
    client.on("session", (accept) => accept().on("sftp", (open) => serveFiles(open(), folder, behaviour)));
  });
  await listen(server);
  const publicKey = ssh.utils.parseKey(key).getPublicSSH();
  return { variables: { ...variablesOf(server), HOST_KEY: fingerprintOf(publicKey) }, publicKey, passwords };
}
