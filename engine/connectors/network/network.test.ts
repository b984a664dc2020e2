import { createHmac } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { runEntry } from "../../testing/jobs.ts";
import { newSshKey, startFtp, startHttp, startSftp, startSmtp } from "../../testing/network-servers.mjs";
import { scratch } from "../../testing/scratch.ts";

const login = { host: "${HOST}", port: "${PORT}", user: "ana", password: "${PASSWORD}" };

describe("HTTP", () => {
  const busyOnce = (status) => (_, response, count) =>
    response.writeHead(count === 1 ? status : 200, { "retry-after": "0" }).end("fine");

  test.for([
    ["GET", 503, 2],
    ["POST", 503, 1],
    ["POST", 429, 2],
    ["GET", 404, 1],
  ])("a %s that gets %i is sent %i times", async ([method, status, times]) => {
    const { url, requests } = await startHttp(busyOnce(status));
    const result = await runEntry("http", { method, url, variable: "ANSWER" });
    expect([requests.length, result.variable("ANSWER")]).toEqual([times, times === 2 ? "fine" : undefined]);
  });

  test("a download that is cut off starts again, and a POST does not", async () => {
    const { url, requests } = await startHttp((_, response, count) =>
      count === 2
        ? response.end("whole")
        : response.writeHead(200, { "content-length": 100 }).write("half", () => response.destroy()),
    );
    const { folder } = await runEntry("http", { url, to: "a.txt" });
    expect(readFileSync(join(folder, "a.txt"), "utf8")).toBe("whole");
    expect((await runEntry("http", { method: "POST", url, to: "a.txt" })).error).toBe(
      `${url}/: it broke off the connection`,
    );
    expect(requests).toHaveLength(3);
  });

  test("values stay text in the query and in headers, and a file is sent whole", async () => {
    const { url, requests } = await startHttp((_, response) => response.end());
    const options = { variables: { V: "a&b=c\r\nX-Added: 1" }, files: { "a.json": "[1]" } };
    await runEntry("http", { method: "PUT", url, query: [{ name: "q", value: "${V}" }], bodyFile: "a.json" }, options);
    expect((await runEntry("http", { url, headers: [{ name: "X-Own", value: "${V}" }] }, options)).outcome).toBe(
      "failure",
    );
    expect(requests).toMatchObject([{ url: "/?q=a%26b%3Dc%0D%0AX-Added%3A+1", body: "[1]" }]);
  });

  test("a redirect to another server carries no key", async () => {
    const other = await startHttp((_, response) => response.end());
    const first = await startHttp((_, response) => response.writeHead(302, { location: other.url }).end());
    const settings = {
      url: first.url,
      authentication: "bearer",
      password: "${PASSWORD}",
      headers: [{ name: "X-Key", value: "k" }],
    };
    expect((await runEntry("http", settings, first)).outcome).toBe("success");
    const keys = ({ requests: [{ headers }] }) => [headers.authorization, headers["x-key"]];
    expect([keys(first), keys(other)]).toEqual([
      [`Bearer ${first.variables.PASSWORD}`, "k"],
      [undefined, undefined],
    ]);
  });

  test("a silent server is given up on, and Stop is heard", async () => {
    const stop = new AbortController();
    const { url } = await startHttp((_, __, count) => count === 2 && stop.abort());
    expect((await runEntry("http", { url, silenceSeconds: 0.05, attempts: 1 })).error).toContain(
      "did not answer in time",
    );
    expect((await runEntry("http", { url }, { signal: stop.signal })).status).toBe("stopped");
  });
});

describe("Mail", () => {
  const mail = { ...login, security: "none", from: "etl@example.com", to: "ana@example.com" };

  test("has its recipients and files, and text adds no header", async () => {
    const { variables, mails } = await startSmtp();
    const settings = {
      ...mail,
      to: '"Lee, Ana" <ana@example.com>; bo@example.com',
      bcc: "c@example.com d@example.com",
      subject: "${S}",
      fromResult: true,
    };
    const options = {
      variables: { ...variables, S: "Hi\r\nBcc: e@example.com" },
      files: { "a.csv": "1" },
      resultFiles: ["a.csv"],
    };
    await runEntry("mail", settings, options);
    expect((await runEntry("mail", { ...mail, to: "${S}" }, options)).error).toContain("line break");
    expect(mails).toMatchObject([{ to: ["ana", "bo", "c", "d"].map((name) => `${name}@example.com`) }]);
    expect(mails[0].text).toMatch(/filename="?a.csv/);
    expect(mails[0].text).not.toMatch(/^Bcc:/m);
  });

  test("a refused recipient is named", async () => {
    const result = await runEntry("mail", { ...mail, cc: "nobody@example.com" }, await startSmtp());
    expect(result.error).toBe("The server refused nobody@example.com. The mail went to ana@example.com");
  });

  test("by default it is sent only encrypted, to a server that proves who it is", async () => {
    const [plain, unproven] = [await startSmtp(), await startSmtp(undefined, { tls: true })];
    const { security: _, ...usual } = mail;
    for (const server of [plain, unproven]) expect((await runEntry("mail", usual, server)).outcome).toBe("failure");
    await runEntry("mail", { ...usual, checkIdentity: false }, unproven);
    expect([plain.mails, unproven.mails]).toMatchObject([[], [{ secure: true }]]);
  });
});

describe("SFTP", () => {
  const download = { ...login, to: "in" };
  function knowing(lines) {
    const home = scratch({ ".ssh/known_hosts": lines });
    for (const name of ["HOME", "USERPROFILE"]) vi.stubEnv(name, home);
    onTestFinished(() => vi.unstubAllEnvs());
  }

  test("a server with an unknown or changed key gets no password", async () => {
    const server = await startSftp(scratch());
    knowing("");
    expect((await runEntry("download", download, server)).error).toContain(
      `If its owner confirms ${server.variables.HOST_KEY}`,
    );
    expect((await runEntry("download", { ...download, hostKey: "SHA256:other" }, server)).error).toContain(
      "not SHA256:other",
    );
    expect(server.passwords).toEqual([]);
  });

  test("known_hosts is read, and a private key signs in", async () => {
    const userKey = newSshKey();
    const { variables, publicKey } = await startSftp(scratch({ "a.csv": "a" }), { userKey });
    const name = `[${variables.HOST}]:${variables.PORT}`;
    for (const hosts of [
      `other,${name}`,
      `|1|${btoa("salt")}|${createHmac("sha1", "salt").update(name).digest("base64")}`,
    ]) {
      knowing(`# A comment\n${hosts} ecdsa-sha2-nistp256 ${publicKey.toString("base64")}\n`);
      const result = await runEntry(
        "download",
        { ...download, password: undefined, keyFile: "key" },
        { variables, files: { key: userKey } },
      );
      expect(result.log).toContain("Got 1 file");
    }
  });

  test("a name from the server cannot lead out of the folder", async () => {
    const server = await startSftp(scratch({ "a.csv": "a" }), { listed: (name) => `../${name}` });
    const result = await runEntry("download", { ...download, hostKey: "${HOST_KEY}" }, server);
    expect(result.error).toContain("no plain name");
    expect(readdirSync(result.folder)).toEqual([]);
  });
});

test.for([
  ["sftp", startSftp],
  ["ftp", startFtp],
])("a large file goes up and down by %s unchanged, and a wrong password is told", async ([protocol, start]) => {
  const server = await start(scratch());
  const bytes = Buffer.from(Array.from({ length: 300_000 }, (_, at) => (at * 7919) % 251));
  const remote = { ...login, protocol, hostKey: server.variables.HOST_KEY, remoteFolder: "süd ost" };
  const upload = () => runEntry("upload", { ...remote, file: "a b.bin" }, { ...server, files: { "a b.bin": bytes } });
  expect([(await upload()).error, (await upload()).error]).toEqual([
    undefined,
    expect.stringContaining("is already there"),
  ]);
  const { folder } = await runEntry("download", { ...remote, to: "." }, server);
  expect(readFileSync(join(folder, "a b.bin")).equals(bytes)).toBe(true);
  const refused = await runEntry(
    "download",
    { ...remote, to: "." },
    { variables: { ...server.variables, PASSWORD: "mistyped" } },
  );
  expect(refused.error).toMatch(/authentication|password/i);
});

test("FTP with TLS needs a server that proves who it is, unless told otherwise", async () => {
  const server = await startFtp(scratch({ "a.csv": "a" }), { tls: true });
  const settings = { ...login, protocol: "ftps", to: "in" };
  expect((await runEntry("download", settings, server)).error).toMatch(/certificate/);
  expect((await runEntry("download", { ...settings, checkIdentity: false }, server)).log).toContain("Got 1 file");
});
