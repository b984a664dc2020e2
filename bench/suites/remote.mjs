import { createReadStream, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import {
  openSshConnection,
  s3Client,
  s3Connection,
  startOpenSsh,
  startS3,
} from "../../engine/testing/file-servers.mjs";
import { canStart } from "../../engine/testing/servers.mjs";

/** Each puts a file on its server, and gives its address there and the command that downloads it. */
const servers = {
  s3: {
    start: startS3,
    connection: s3Connection,
    async offer(file, copy, variables) {
      const client = await s3Client(variables);
      const object = { Bucket: "bench", Key: "orders.csv" };
      await client.createBucket({ Bucket: "bench" });
      await client.putObject({
        ...object,
        ACL: "public-read",
        Body: createReadStream(file),
        ContentLength: statSync(file).size,
      });
      client.destroy();
      const download = ["curl", ["-sSf", "--noproxy", "*", "-o", copy, `${variables.S3_ENDPOINT}/bench/orders.csv`]];
      return { address: "s3://bench/orders.csv", download };
    },
  },
  openssh: {
    start: startOpenSsh,
    connection: openSshConnection,
    offer(file, copy, { SSH_PORT, SSH_USER, SSH_KEY_FILE, SSH_HOST_KEY }) {
      writeFileSync(`${copy}.hosts`, `[127.0.0.1]:${SSH_PORT} ${SSH_HOST_KEY}\n`);
      const login = ["-F", "none", "-i", SSH_KEY_FILE, "-P", SSH_PORT, "-o", `UserKnownHostsFile=${copy}.hosts`];
      return {
        address: `sftp://store${file}`,
        download: ["sftp", ["-q", ...login, `${SSH_USER}@127.0.0.1:${file}`, copy]],
      };
    },
  },
};

const workload = (name, kind, goals) => ({
  name,
  async run(bench) {
    if (!canStart(kind)) return { skipped: "its server is not installed" };
    const { start, connection, offer } = servers[kind];
    const file = join(await bench.orders(), "orders.csv");
    const { variables, close } = await start();
    const copy = (from, to) => {
      const steps = [
        { name: "read", type: "text-file-input", file: from },
        { name: "write", type: "text-file-output", file: join(bench.out, to) },
      ];
      const flow = { samovar: 1, connections: { store: connection }, steps, hops: [{ from: "read", to: "write" }] };
      return bench.samovar(bench.flow(`${name}.transform.yaml`, JSON.stringify(flow)), { variables });
    };
    try {
      const { address, download } = await offer(file, join(bench.out, "download.csv"), variables);
      const [local, fetched] = [await copy(file, "local.csv"), await bench.time(...download)];
      const ours = await copy(address, "remote.csv");
      await bench.sameBytes(join(bench.out, "remote.csv"), join(bench.out, "local.csv"));
      const note = `local ${local.seconds.toFixed(1)} s, ${download[0]} ${fetched.seconds.toFixed(1)} s`;
      return {
        ...goals,
        ours,
        note,
        yardstick: { name: "local + download", seconds: local.seconds + fetched.seconds },
      };
    } finally {
      await close();
    }
  },
});

export default [workload("copy-from-s3", "s3", { target: 1.3 }), workload("copy-from-sftp", "openssh")];
