// Throwaway database servers from the programs that are installed, for tests and benchmarks.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";

const NAME = "samovar";
const PASSWORD = "not-a-real-password";

export function findProgram(name) {
  const versions = existsSync("/usr/lib/postgresql")
    ? readdirSync("/usr/lib/postgresql").toSorted((a, b) => b - a)
    : [];
  const folders = [
    ...versions.map((version) => `/usr/lib/postgresql/${version}/bin`),
    ...(process.env.PATH ?? "").split(delimiter),
    "/usr/sbin",
  ];
  return folders.map((folder) => join(folder, process.platform === "win32" ? `${name}.exe` : name)).find(existsSync);
}

/** For each kind: the commands that make its files and that serve them. `durable` keeps the usual disk writes. */
const kinds = {
  postgres: {
    programs: ["initdb", "postgres"],
    install: "sudo apt-get install postgresql",
    /** Its "fast shutdown" does not wait for clients. */
    stopSignal: "SIGINT",
    ready: /ready to accept connections/,
    database: "postgres",
    commands({ folder, data, port, durable, certificate }) {
      writeFileSync(join(folder, "password"), PASSWORD);
      const settings = {
        listen_addresses: "127.0.0.1",
        unix_socket_directories: "",
        ...(!durable && { fsync: "off" }),
        ...(certificate && { ssl: "on", ssl_cert_file: certificate.file, ssl_key_file: certificate.key }),
      };
      return [
        [
          "-D",
          data,
          "-U",
          NAME,
          "-A",
          "scram-sha-256",
          `--pwfile=${join(folder, "password")}`,
          "-E",
          "UTF8",
          "--locale=C",
          "-N",
        ],
        ["-D", data, "-p", String(port), ...Object.entries(settings).flatMap((pair) => ["-c", pair.join("=")])],
      ];
    },
  },
  mysql: {
    programs: ["mariadb-install-db", "mariadbd"],
    install: "sudo apt-get install mariadb-server",
    stopSignal: "SIGTERM",
    ready: /ready for connections/,
    database: NAME,
    commands({ folder, data, port, durable, certificate }) {
      const user = `'${NAME}'@'127.0.0.1'`;
      writeFileSync(
        join(folder, "init.sql"),
        `CREATE DATABASE IF NOT EXISTS ${NAME} CHARACTER SET utf8mb4;
        CREATE USER IF NOT EXISTS ${user} IDENTIFIED BY '${PASSWORD}';
        GRANT ALL ON *.* TO ${user} WITH GRANT OPTION;\n`,
      );
      const quick = ["--innodb-flush-log-at-trx-commit=0", "--innodb-log-file-size=16M", "--debug-no-sync"];
      // A server that starts deletes the temporary tables that it finds, also those of other servers.
      const folders = [`--datadir=${data}`, `--tmpdir=${folder}`];
      const common = ["--no-defaults", ...folders, "--skip-name-resolve", ...(durable ? [] : quick)];
      const tls = certificate ? [`--ssl-cert=${certificate.file}`, `--ssl-key=${certificate.key}`] : [];
      const place = [`--port=${port}`, "--bind-address=127.0.0.1", `--socket=${join(folder, "socket")}`];
      return [
        [...common, "--skip-test-db"],
        [...common, ...place, ...tls, `--init-file=${join(folder, "init.sql")}`, "--innodb-buffer-pool-size=512M"],
      ];
    },
  },
};

const others = {
  pgbouncer: { programs: ["pgbouncer"], install: "sudo apt-get install pgbouncer" },
  s3: {
    programs: ["radosgw", "ceph", "ceph-mon", "ceph-osd"],
    install: "sudo apt-get install --no-install-recommends radosgw ceph-mon ceph-osd",
  },
  openssh: { programs: ["sshd", "ssh-keygen"], install: "sudo apt-get install openssh-server" },
};

/** What to say if a kind of server is not installed. */
function lackOf(kind) {
  const { programs, install } = others[kind] ?? kinds[kind];
  return programs.every(findProgram) ? undefined : `The tests on ${kind} need its server. Install it with: ${install}`;
}

export const lackingServers = () => Object.keys({ ...kinds, ...others }).flatMap((kind) => lackOf(kind) ?? []);

/** Whether a kind of server can be started. If not, this says so loudly, and throws in CI. */
export function canStart(kind) {
  const lack = lackOf(kind);
  if (!lack) return true;
  if (process.env.CI) throw new Error(lack);
  console.warn(`\nSKIPPED. ${lack}\n`);
  return false;
}

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return port;
}

/** Neither server will run as root. */
function ordinaryUser() {
  if (process.getuid?.() !== 0) return {};
  const [, uid = 65534, gid = 65534] = /^nobody:[^:]*:(\d+):(\d+)/m.exec(readFileSync("/etc/passwd", "utf8")) ?? [];
  return { uid: Number(uid), gid: Number(gid) };
}

/** A certificate for `localhost` that signs itself, if OpenSSL is installed. */
export async function makeCertificate(folder, options) {
  const openssl = findProgram("openssl");
  const file = join(folder, "server.pem");
  const key = join(folder, "server.key");
  if (!openssl) return undefined;
  const kind = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2".split(" ");
  const names = ["-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost"];
  await promisify(execFile)(openssl, [...kind, ...names, "-out", file, "-keyout", key], options);
  return { file, key };
}

/** The parts of an address such as `mysql://user:password@127.0.0.1:3306/name`, as the variables of a flow. */
export function variablesOf(address) {
  const { hostname, port, pathname, username, password } = new URL(address);
  const parts = {
    DB_HOST: hostname,
    DB_PORT: port,
    DB_NAME: pathname.slice(1),
    DB_USER: username,
    DB_PASSWORD: password,
  };
  return Object.fromEntries(Object.entries(parts).map(([name, value]) => [name, decodeURIComponent(value)]));
}

/** Starts a server on a free loopback port. `stop` and `start` keep its data; `close` stops it and removes that. */
export async function startServer(kind, { durable = false, tls = false } = {}) {
  const { programs, commands, ready, stopSignal, database } = kinds[kind];
  const folder = mkdtempSync(join(tmpdir(), `samovar-${kind}-`));
  const user = ordinaryUser();
  if (user.uid) chownSync(folder, user.uid, user.gid);
  const options = { ...user, cwd: folder, env: { ...process.env, LC_ALL: "C", HOME: folder } };
  const port = await freePort();
  const certificate = tls ? await makeCertificate(folder, options) : undefined;
  const [making, serving] = commands({ folder, data: join(folder, "data"), port, durable, certificate });
  let child;
  const isRunning = () => child?.exitCode === null && child.signalCode === null;
  const abandon = () => isRunning() && child.kill(stopSignal);

  async function start() {
    let log = "";
    child = spawn(findProgram(programs[1]), serving, { ...options, stdio: ["ignore", "ignore", "pipe"] });
    child.stderr.on("data", (text) => (log = (log + text).slice(-4000)));
    while (isRunning() && !ready.test(log)) await sleep(20);
    if (!isRunning()) throw new Error(`${programs[1]} did not start:\n${log}`);
  }
  async function stop() {
    if (abandon()) await once(child, "exit");
  }
  async function close() {
    process.off("exit", abandon);
    await stop();
    rmSync(folder, { recursive: true, force: true });
  }

  process.on("exit", abandon);
  try {
    await promisify(execFile)(findProgram(programs[0]), making, options);
    await start();
  } catch (error) {
    await close();
    throw error;
  }
  const address = `${kind}://${NAME}:${PASSWORD}@127.0.0.1:${port}/${database}`;
  return { address, variables: variablesOf(address), certificate: certificate?.file, start, stop, close };
}

/** Starts PgBouncer in transaction mode before a PostgreSQL server, with `sessions` connections to it. */
export async function startPooler({ DB_PORT, DB_NAME }, sessions) {
  const folder = mkdtempSync(join(tmpdir(), "samovar-pgbouncer-"));
  const user = ordinaryUser();
  if (user.uid) chownSync(folder, user.uid, user.gid);
  const port = await freePort();
  writeFileSync(join(folder, "users"), `"${NAME}" "${PASSWORD}"\n`);
  const lines = ["[databases]", `${DB_NAME} = host=127.0.0.1 port=${DB_PORT}`, "[pgbouncer]"];
  lines.push("listen_addr = 127.0.0.1", `listen_port = ${port}`, "unix_socket_dir =", "auth_type = scram-sha-256");
  lines.push("auth_file = users", "pool_mode = transaction", `default_pool_size = ${sessions}`);
  writeFileSync(join(folder, "settings.ini"), lines.join("\n") + "\n");
  const child = spawn(findProgram("pgbouncer"), ["settings.ini"], {
    ...user,
    cwd: folder,
    stdio: ["ignore", "ignore", "pipe"],
  });
  const exited = once(child, "exit");
  let log = "";
  child.stderr.on("data", (text) => (log = (log + text).slice(-4000)));
  while (child.exitCode === null && !log.includes("process up")) await sleep(20);
  if (child.exitCode !== null) throw new Error(`pgbouncer did not start:\n${log}`);
  async function close() {
    child.kill("SIGKILL");
    await exited;
    rmSync(folder, { recursive: true, force: true });
  }
  return { port, close };
}
