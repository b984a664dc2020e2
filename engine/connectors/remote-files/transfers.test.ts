import { appendFileSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import ssh from "ssh2";
import { describe, expect, test } from "vitest";
import { runEntry } from "../../testing/jobs.ts";
import { startFtp, startSftp } from "../../testing/network-servers.mjs";
import { scratch } from "../../testing/scratch.ts";
import { fingerprintOf } from "../network/host-keys.ts";

const login = { host: "${HOST}", port: "${PORT}", user: "ana", password: "${PASSWORD}" };

const contentsOf = (folder) =>
  Object.fromEntries(readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), "utf8")]));

describe.for([
  ["sftp", startSftp],
  ["ftp", startFtp],
])("%s", ([protocol, start]) => {
  async function run(type, settings, folder, refuses) {
    const { variables } = await start(folder, { refuses });
    const remote = { ...login, protocol, hostKey: variables.HOST_KEY };
    return runEntry(type, { ...remote, ...settings }, { variables, files: { "a.csv": "new" } });
  }
  const upload = (folder, refuses) => run("upload", { file: "a.csv", existing: "replace" }, folder, refuses);

  test.for([
    ["every rename", () => true],
    ["every rename to its name", (_, to) => to === "a.csv"],
    ["the new file's rename", (from) => from.endsWith(".part")],
  ])("the old file stays where the server refuses %s", async ([, refuses]) => {
    const folder = scratch({ "a.csv": "old" });
    expect((await upload(folder, refuses)).error).toContain("could not be renamed to a.csv");
    expect(contentsOf(folder)).toEqual({ "a.csv": "old" });
  });

  test("a file is replaced where a rename replaces nothing", async () => {
    const folder = scratch({ "a.csv": "old" });
    expect((await upload(folder, (_, to) => readdirSync(folder).includes(to))).error).toBeUndefined();
    expect(contentsOf(folder)).toEqual({ "a.csv": "new" });
  });

  test("a refused move keeps both the original and the archive's file", async () => {
    const folder = scratch({ "out/a.csv": "today", "done/a.csv": "yesterday" });
    const settings = { remoteFolder: "out", to: "in", afterwards: "move", moveTo: "done" };
    expect((await run("download", settings, folder, (from) => from.startsWith("out"))).outcome).toBe("failure");
    expect(["out", "done"].map((name) => contentsOf(join(folder, name)))).toEqual([
      { "a.csv": "today" },
      { "a.csv": "yesterday" },
    ]);
  });

  test.skipIf(process.platform === "win32")(
    "links to files are got, but not links to folders or unfinished uploads",
    async () => {
      const folder = scratch({ "out/a.csv": "a", "out/.c.csv.0123abcd.part": "half", "other/b.csv": "b" });
      symlinkSync("../other", join(folder, "out/latest"));
      symlinkSync("../other/b.csv", join(folder, "out/z.csv"));
      const result = await run("download", { remoteFolder: "out", to: "in" }, folder);
      expect([result.error, contentsOf(join(result.folder, "in"))]).toEqual([
        undefined,
        { "a.csv": "a", "z.csv": "b" },
      ]);
    },
  );
});

test("any of a server's keys may be the one that is given, as a fingerprint or in full", async () => {
  const rsa = ssh.utils.generateKeyPairSync("rsa", { bits: 2048 });
  const server = await startSftp(scratch({ "a.csv": "a" }), { otherKeys: [rsa.private] });
  const fingerprint = fingerprintOf(ssh.utils.parseKey(rsa.private).getPublicSSH());
  const download = (hostKey) => runEntry("download", { ...login, to: "in", hostKey }, server);
  expect((await download("SHA256:other")).error).toContain(
    `keys are ${server.variables.HOST_KEY} and ${fingerprint}, not`,
  );
  expect(server.passwords).toEqual([]);
  for (const hostKey of [fingerprint, `2048 ${fingerprint} host (RSA)`, rsa.public])
    expect((await download(hostKey)).log).toContain("Got 1 file");
});

test("a file that changes while it is sent gets no name on the server", async () => {
  const [folder, path] = [scratch(), join(scratch({ "a.csv": "first" }), "a.csv")];
  const server = await startSftp(folder, { onWrite: () => appendFileSync(path, " and more") });
  const { error } = await runEntry("upload", { ...login, hostKey: "${HOST_KEY}", file: path }, server);
  expect([error, contentsOf(folder)]).toEqual([expect.stringContaining("changed"), {}]);
});
