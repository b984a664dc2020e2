// Throwaway file servers from the programs that are installed, for tests and benchmarks: Ceph's S3 gateway and OpenSSH.
import { execFile, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { tmpdir, userInfo } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { findProgram, freePort } from "./servers.mjs";

const HOST = "127.0.0.1";
const ACCESS_KEY = "samovar";
/** That of a second user, with the same secret. */
const OTHER_KEY = "guest";
const SECRET_KEY = "not-a-real-secret-key";

const isListening = (port) =>
  new Promise((resolve) => {
    const socket = connect(port, HOST, () => resolve(Boolean(socket.destroy()))).on("error", () => resolve(false));
  });

/** Gives `start` a folder and ways to run programs. `close`, a failure or the end of the process ends them all. */
async function inFolder(name, start) {
  const folder = mkdtempSync(join(tmpdir(), `samovar-${name}-`));
  const children = [];
  const hasEnded = (child) => child.exitCode !== null || child.signalCode !== null;
  const abandon = () => children.forEach((child) => child.kill("SIGKILL"));
  let log = "";
  async function close() {
    process.off("exit", abandon);
    const exits = children.filter((child) => !hasEnded(child)).map((child) => once(child, "exit"));
    abandon();
    await Promise.all(exits);
    rmSync(folder, { recursive: true, force: true });
  }
  const programs = {
    run: (program, ...given) => promisify(execFile)(findProgram(program), given, { cwd: folder, timeout: 100_000 }),
    serve(program, ...given) {
      children.push(spawn(findProgram(program), given, { cwd: folder, stdio: ["ignore", "ignore", "pipe"] }));
      children.at(-1).stderr.on("data", (text) => (log = (log + text).slice(-4000)));
    },
    async listening(port) {
      while (!(await isListening(port))) {
        if (children.some(hasEnded)) throw new Error(`The ${name} server did not start:\n${log}`);
        await sleep(50);
      }
    },
  };
  process.on("exit", abandon);
  try {
    return { ...(await start(folder, programs)), close };
  } catch (error) {
    await close();
    throw error;
  }
}

const cephSettings = (folder, id, monitor, port) => `[global]
fsid = ${id}
mon host = v2:${HOST}:${monitor}
public addr = ${HOST}
cluster addr = ${HOST}
ms bind msgr1 = false
keyring = ${folder}/keyring
run dir = ${folder}
admin socket =
log file =
log to stderr = false
mon cluster log to file = false
mon data = ${folder}/monitor
mon data avail crit = 0
mon allow pool size one = true
mon osd full ratio = 1
paxos propose interval = 0.01
paxos min wait = 0.001
osd data = ${folder}/store
osd objectstore = memstore
memstore device bytes = 8589934592
osd crush chooseleaf type = 0
osd pool default size = 1
osd pool default pg num = 1
osd pool default pgp num = 1
osd pool default pg autoscale mode = off
osd op num shards = 1
rgw data = ${folder}/gateway
rgw frontends = beast endpoint=${HOST}:${port} tcp_nodelay=1
rgw thread pool size = 16
rgw num control oids = 1
rgw gc max objs = 1
rgw gc obj min wait = 0
rgw lc max objs = 1
rgw data log num shards = 1
rgw override bucket index max shards = 1
rgw enable apis = s3
rgw enable lc threads = false
rgw enable quota threads = false
rgw dynamic resharding = false
rgw run sync thread = false
`;

/** Ceph's gateway, on a monitor and a store that keeps its objects in memory. */
export const startS3 = () =>
  inFolder("s3", async (folder, { run, serve, listening }) => {
    const [id, storeId, monitor, port] = [randomUUID(), randomUUID(), await freePort(), await freePort()];
    writeFileSync(join(folder, "ceph.conf"), cephSettings(folder, id, monitor, port));
    const settings = ["-c", join(folder, "ceph.conf")];
    const rights = ["mon", "osd", "mgr"].flatMap((service) => ["--cap", service, "allow *"]);
    await run("ceph-authtool", "--create-keyring", "keyring");
    for (const name of ["mon.", "client.admin", "osd.0"])
      await run("ceph-authtool", "keyring", "--gen-key", "-n", name, ...rights);
    await run("monmaptool", "--create", "--fsid", id, "--addv", "a", `[v2:${HOST}:${monitor}]`, "map");
    await run("ceph-mon", ...settings, "--mkfs", "-i", "a", "--monmap", "map");
    serve("ceph-mon", ...settings, "-f", "-i", "a");
    await listening(monitor);
    await run("ceph", ...settings, "osd", "create", storeId);
    mkdirSync(join(folder, "store"));
    await run("ceph-osd", ...settings, "--mkfs", "-i", "0", "--osd-uuid", storeId, "--no-mon-config");
    serve("ceph-osd", ...settings, "-f", "-i", "0");
    for (const user of [ACCESS_KEY, OTHER_KEY]) {
      const keys = ["--access-key", user, "--secret", SECRET_KEY];
      await run("radosgw-admin", ...settings, "user", "create", "--uid", user, "--display-name", user, ...keys);
    }
    serve("radosgw", ...settings, "-f");
    await listening(port);
    return {
      variables: {
        S3_ENDPOINT: `http://${HOST}:${port}`,
        S3_KEY: ACCESS_KEY,
        S3_OTHER_KEY: OTHER_KEY,
        S3_SECRET: SECRET_KEY,
      },
    };
  });

/** The connection to the server of `startS3`, and a client of the SDK's own for it. */
export const s3Connection = {
  type: "s3",
  endpoint: "${S3_ENDPOINT}",
  accessKeyId: "${S3_KEY}",
  password: "${S3_SECRET}",
};

export async function s3Client({ S3_ENDPOINT, S3_KEY, S3_SECRET }) {
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = "true";
  const { S3 } = await import("@aws-sdk/client-s3");
  return new S3({
    endpoint: S3_ENDPOINT,
    credentials: { accessKeyId: S3_KEY, secretAccessKey: S3_SECRET },
    region: "us-east-1",
    defaultsMode: "standard",
    forcePathStyle: true,
    requestChecksumCalculation: "WHEN_REQUIRED",
  });
}

export const openSshConnection = {
  type: "sftp",
  host: HOST,
  port: "${SSH_PORT}",
  user: "${SSH_USER}",
  keyFile: "${SSH_KEY_FILE}",
  hostKey: "${SSH_HOST_KEY}",
};

/** It lets the user who runs it sign in with a new key, for SFTP only, and starts in `home`. */
export const startOpenSsh = () =>
  inFolder("openssh", async (folder, { run, serve, listening }) => {
    for (const key of ["host", "user"]) await run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key);
    const port = await freePort();
    const home = join(folder, "home");
    mkdirSync(home);
    const settings = {
      ListenAddress: `${HOST}:${port}`,
      HostKey: join(folder, "host"),
      AuthorizedKeysFile: join(folder, "user.pub"),
      PidFile: "none",
      StrictModes: "no",
      // Without it, root's account counts as locked wherever it has no password.
      UsePAM: process.getuid() === 0 ? "yes" : "no",
      PasswordAuthentication: "no",
      KbdInteractiveAuthentication: "no",
      MaxStartups: "100",
      DisableForwarding: "yes",
      Subsystem: "sftp internal-sftp",
      ForceCommand: `internal-sftp -d ${home}`,
    };
    writeFileSync(
      join(folder, "settings"),
      Object.entries(settings)
        .map((pair) => `${pair.join(" ")}\n`)
        .join(""),
    );
    // Its service makes this folder, where there is one to start it.
    if (process.getuid() === 0) mkdirSync("/run/sshd", { recursive: true });
    serve("sshd", "-D", "-e", "-f", join(folder, "settings"));
    await listening(port);
    const variables = {
      SSH_PORT: String(port),
      SSH_USER: userInfo().username,
      SSH_KEY_FILE: join(folder, "user"),
      SSH_HOST_KEY: readFileSync(join(folder, "host.pub"), "utf8").trim(),
    };
    return { variables, home };
  });
