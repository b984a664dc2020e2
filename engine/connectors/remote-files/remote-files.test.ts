import { randomBytes } from "node:crypto";
import dns from "node:dns";
import { chmodSync, existsSync, readdirSync, readFileSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { afterAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { redact } from "../../base/secrets.ts";
import { SERVERS } from "../../../shared/addresses.ts";
import { listServerFolder } from "../../app/design/browse-servers.ts";
import { emptyFlow } from "../../../shared/flow.ts";
import { createEnvironment } from "../../sdk/environment/environment.ts";
import { FileChanged } from "../../sdk/file-system.ts";
import { faultyNetwork } from "../../testing/faulty-network.ts";
import { openSshConnection, s3Client, s3Connection, startOpenSsh, startS3 } from "../../testing/file-servers.mjs";
import { runTestJob } from "../../testing/jobs.ts";
import { ktr, readCsv } from "../../testing/kettle.ts";
import { startFtp, startHttp } from "../../testing/network-servers.mjs";
import { runStep, runTestFlow } from "../../testing/run.ts";
import { scratch, writeFiles } from "../../testing/scratch.ts";
import { canStart } from "../../testing/servers.mjs";
import { importFlow } from "../../kettle/importer/import-flow.ts";
import { testConnection } from "../connections/connection-types.ts";
import { readBytes, statFile } from "../file-systems/file-systems.ts";
import { OutputFile } from "../files/output-file.ts";

const started = {};
afterAll(() => Promise.all(Object.values(started).map(async (server) => (await server).close())));

let count = 0;

const inFolder = (folder) => ({
  put: async (files) => writeFiles(folder, files),
  contents: async () =>
    Object.fromEntries(
      readdirSync(folder, { recursive: true })
        .filter((name) => statSync(join(folder, name)).isFile())
        .map((name) => [name.replaceAll("\\", "/"), readFileSync(join(folder, name), "latin1")]),
    ),
});

/** Each gives an empty place, with ways to fill it and look at it that do not go through Samovar. */
const places = {
  async s3() {
    const { variables } = await (started.s3 ??= startS3());
    const client = await s3Client(variables);
    onTestFinished(() => client.destroy());
    const Bucket = `bucket-${++count}`;
    await client.createBucket({ Bucket });
    return {
      client,
      Bucket,
      root: `s3://${Bucket}`,
      variables,
      connections: { store: s3Connection },
      port: new URL(variables.S3_ENDPOINT).port,
      onPort: (port) => ({ S3_ENDPOINT: `http://127.0.0.1:${port}` }),
      put: (files) => Promise.all(Object.entries(files).map(([Key, Body]) => client.putObject({ Bucket, Key, Body }))),
      async contents() {
        const { Contents = [] } = await client.listObjectsV2({ Bucket });
        const { Uploads = [] } = await client.listMultipartUploads({ Bucket });
        const read = async ({ Key }) => [
          Key,
          await (await client.getObject({ Bucket, Key })).Body.transformToString("latin1"),
        ];
        const files = await Promise.all(Contents.filter(({ Key }) => !Key.endsWith("/")).map(read));
        return Object.fromEntries([...files, ...Uploads.map(({ Key }) => [`unfinished ${Key}`, ""])]);
      },
    };
  },
  async openssh() {
    const { variables } = await (started.openssh ??= startOpenSsh());
    const folder = scratch();
    const connections = { store: openSshConnection };
    const onPort = (port) => ({ SSH_PORT: String(port) });
    return {
      ...inFolder(folder),
      folder,
      root: `sftp://store${folder}`,
      variables,
      connections,
      port: variables.SSH_PORT,
      onPort,
    };
  },
  async ftp() {
    const folder = scratch();
    const { variables } = await startFtp(folder);
    const store = {
      type: "ftp",
      protocol: "ftp",
      host: "${HOST}",
      port: "${PORT}",
      user: "ana",
      password: "${PASSWORD}",
    };
    return { ...inFolder(folder), folder, root: "ftp://store", variables, connections: { store } };
  },
};

const has = { s3: canStart("s3"), openssh: canStart("openssh"), ftp: true };
const options = ({ variables, connections }, more) => ({ variables, connections, ...more });
const environmentOf = ({ variables, connections }) =>
  createEnvironment(
    { flow: { ...emptyFlow("job", "test"), connections }, file: join(scratch(), "a.job.yaml") },
    { variables },
  );
const numbers = (...values) => ({ fields: { n: "integer" }, rows: values.map((value) => [value]) });

async function runEntries(place, entries, files) {
  const steps = [{ type: "start" }, ...entries].map(({ type, ...settings }, index) => ({
    name: `${index}`,
    type,
    settings,
  }));
  const hops = steps.slice(1).map(({ name }, index) => ({ from: `${index}`, to: name }));
  const flow = { ...emptyFlow("job", "test"), connections: place.connections, steps, hops };
  return runTestJob(flow, { variables: place.variables, files });
}

describe.for(Object.keys(places).filter((kind) => has[kind]))("on %s", (kind) => {
  test("a drop folder loads each file once, archives it and returns its bad rows", async () => {
    const place = await places[kind]();
    const steps = [
      {
        name: "Drop",
        type: "drop-folder",
        folder: `${place.root}/in`,
        quietSeconds: 0,
        fields: [{ name: "n", type: "integer" }],
      },
      { name: "Back", type: "reject-workbook", folder: `${place.root}/back` },
    ];
    const hops = [{ from: "Drop", to: "Back", output: "rejected" }];
    const flow = JSON.stringify({ samovar: 1, connections: place.connections, steps, hops });
    const folder = scratch();
    for (const [name, rows] of [
      ["a", [[1]]],
      ["b", []],
    ]) {
      await place.put({ [`in/${String(name)}.csv`]: "n\n1\nx\n" });
      const result = await runTestFlow(flow, { folder, variables: place.variables });
      expect([result.error, result.rows("Drop")]).toEqual([undefined, rows]);
    }
    const names = ["back/a.csv-rejected.xlsx", "in/archive/a.csv", "in/archive/b.csv"];
    expect(Object.keys(await place.contents()).toSorted()).toEqual(names);
  });

  test("wildcards find files of any name, in order", async () => {
    const place = await places[kind]();
    await place.put({
      "in/b +&%20#ü.csv": "n\n2\n",
      "in/a.csv": "n\n1\n",
      "in/deep/c.csv": "n\n3\n",
      "in/d.txt": "n\n9\n",
      "in/e.gz": gzipSync("n\n4\n"),
      "inner.csv": "n\n9\n",
    });
    const read = (name) => runStep("text-file-input", { file: `${place.root}/${name}` }, options(place));
    expect((await read("in/**/*.csv")).rows).toEqual([[1], [2], [3]]);
    expect((await read("in/deep/../e.gz")).rows).toEqual([[4]]);
    expect((await read("in/none.csv")).error.message).toMatch(/in\/none.csv: there is no such file/);
    expect((await read("in/*.xls")).error.message).toContain("No file matches");
  });

  test.for([
    ["excel", "xlsx"],
    ["parquet", "parquet"],
    ["text-file", "zip"],
  ])("a %s file that ends in .%s is written and read", async ([type, ending]) => {
    const place = await places[kind]();
    const file = `${place.root}/new/folder/a.${ending}`;
    expect((await runStep(`${type}-output`, { file }, options(place, { input: numbers(1, 2) }))).error).toBeUndefined();
    expect((await runStep(`${type}-input`, { file }, options(place))).rows).toEqual([[1], [2]]);
    expect(Object.keys(await place.contents())).toEqual([`new/folder/a.${ending}`]);
  });

  test("an output is replaced or added to whole, and a failed run leaves it untouched", async () => {
    const place = await places[kind]();
    await place.put({ "a.csv": "old" });
    const write = (settings, ...values) =>
      runStep(
        "text-file-output",
        { file: `${place.root}/a.csv`, lineEnd: "lf", ...settings },
        options(place, { input: numbers(...values) }),
      );
    expect((await write({}, 1)).error).toBeUndefined();
    await Promise.all([write({ append: true }, 2), write({ append: true }, 2)]);
    expect(await place.contents()).toEqual({ "a.csv": "n\n1\n2\n2\n" });

    const file = await OutputFile.start(environmentOf(place).path(`${place.root}/a.csv`));
    await file.write("half");
    await file.prepare();
    expect((await place.contents())["a.csv"]).toBe("n\n1\n2\n2\n");
    await file.rollback();
    expect(await place.contents()).toEqual({ "a.csv": "n\n1\n2\n2\n" });
  });

  test("what another machine wrote during a commit is not lost", async () => {
    const place = await places[kind]();
    await place.put({ "a.csv": "old" });
    const beforePublishing = () => place.put({ "a.csv": "old, and theirs" }).then(() => {});
    const file = await OutputFile.start(environmentOf(place).path(`${place.root}/a.csv`), { beforePublishing });
    await file.write("old, and ours");
    await expect(file.commit()).rejects.toThrow("changed the file meanwhile");
    await file.rollback();
    expect(await place.contents()).toEqual({ "a.csv": "old, and theirs" });
  });

  test("a version that is gone is not mixed with the next", async () => {
    const place = await places[kind]();
    await place.put({ "a.csv": "first" });
    const file = await statFile(environmentOf(place).path(`${place.root}/a.csv`));
    await place.put({ "a.csv": "other" });
    if (place.folder) utimesSync(join(place.folder, "a.csv"), 1e9, 1e9);
    await expect(readBytes(file)).rejects.toThrow(FileChanged);
    await expect(readBytes(file, 1, 2)).rejects.toThrow(FileChanged);
  });

  test("a job copies, moves, packs and deletes", async () => {
    const place = await places[kind]();
    const at = (name) => `${place.root}/${name}`;
    const entries = [
      { type: "copy-files", file: "out/**/*", to: at("in") },
      { type: "files-exist", files: [at("in/*.csv")] },
      { type: "zip", file: at("in/**/*.csv"), to: at("all.zip") },
      { type: "unzip", file: at("all.zip"), to: at("unpacked") },
      { type: "move-files", file: at("in/a.csv"), to: at("done") },
      { type: "move-files", file: at("unpacked/sub/b.csv"), to: "back" },
      { type: "create-folder", folder: at("empty") },
      { type: "folder-is-empty", folder: at("empty") },
      { type: "delete-files", file: at("*.zip"), folders: [at("in"), at("empty")] },
    ];
    const { error, folder } = await runEntries(place, entries, {
      "out/a.csv": "a",
      "out/sub/b.csv": "b",
      "out/none": "",
    });
    expect(error).toBeUndefined();
    expect(await place.contents()).toEqual({ "done/a.csv": "a", "unpacked/a.csv": "a" });
    expect(readFileSync(join(folder, "back/b.csv"), "utf8")).toBe("b");
    const onto = { type: "move-files", file: at("done/a.csv"), to: at("done/."), existing: "replace" };
    expect((await runEntries(place, [onto])).error).toContain("would replace itself");
  });

  test("a split output leaves no old part to be read with the new ones", async () => {
    const place = await places[kind]();
    const write = (settings, ...values) =>
      runStep(
        "text-file-output",
        { file: `${place.root}/a.csv`, splitRows: 1, ...settings },
        options(place, { input: numbers(...values) }),
      );
    await write({}, 1, 2, 3);
    const { error } = await write({}, 4);
    expect(error?.message.includes("would be taken for a further part")).toBe(kind === "openssh" ? undefined : true);
    if (error) await write({ oldParts: "all" }, 4);
    expect(Object.keys(await place.contents())).toEqual(["a_0.csv"]);
  });

  test("an incremental load keeps its position beside its file", async () => {
    const place = await places[kind]();
    async function load(rows) {
      const sql = `SELECT CAST(column1 AS integer) AS n FROM (VALUES ${rows})`;
      const file = `${place.root}/out/a.csv`;
      const steps = [
        { name: "Read", type: "table-input", settings: { connection: "db", sql, cursor: { column: "n" } } },
        { name: "Write", type: "text-file-output", settings: { file, append: true, lineEnd: "lf" } },
      ];
      const connections = { ...place.connections, db: { type: "sqlite", file: ":memory:" } };
      const flow = {
        ...emptyFlow("transformation", "test"),
        connections,
        steps,
        hops: [{ from: "Read", to: "Write" }],
      };
      expect((await runTestFlow(flow, { variables: place.variables })).error).toBeUndefined();
    }
    await load("(1), (2)");
    await load("(1), (2), (3)");
    expect(await place.contents()).toEqual({
      "out/a.csv": "n\n1\n2\n3\n",
      "out/.a.csv.samovar-state": expect.any(String),
    });
  });

  test("its connection is tested", async () => {
    expect(await testConnection("store", environmentOf(await places[kind]()), {})).toContain("127.0.0.1");
  });
});

describe.for(["s3", "openssh"].filter((kind) => has[kind]))("over a bad line to %s", (kind) => {
  const MB = 2 ** 20;

  test.for(["down", "up"])("a transfer %s goes on where it stopped", async (way) => {
    const place = await places[kind]();
    const bytes = randomBytes(way === "up" && kind === "s3" ? 26 * MB : 12 * MB);
    let passed = 0;
    let cuts = 0;
    const port = await faultyNetwork(place.port, ({ length }, link, fromClient) => {
      if (fromClient !== (way === "up")) return;
      passed += length;
      if (cuts === 0 && passed > 0.9 * bytes.length) link.end(cuts++);
    });
    if (way === "down") await place.put({ "in/a": bytes });
    const [file, to] = way === "down" ? [`${place.root}/in/a`, "got"] : ["a", `${place.root}/got`];
    const line = { ...place, variables: { ...place.variables, ...place.onPort(port) } };
    const { error, folder } = await runEntries(line, [{ type: "copy-files", file, to }], { a: bytes });
    expect([error, cuts]).toEqual([undefined, 1]);
    const contents = await (way === "up" ? place : inFolder(folder)).contents();
    expect(contents["got/a"] === bytes.toString("latin1")).toBe(true);
    expect(passed).toBeLessThan(1.6 * bytes.length);
  });
});

test.skipIf(!has.openssh)("a replaced file keeps its permissions, and ~ is the user's folder", async () => {
  const place = await places.openssh();
  const { home } = await started.openssh;
  writeFiles(home, { "own/a.csv": "old" });
  chmodSync(join(home, "own/a.csv"), 0o600);
  const write = await runStep(
    "text-file-output",
    { file: "sftp://store/~/own/a.csv" },
    options(place, { input: numbers(1) }),
  );
  expect([write.error, statSync(join(home, "own/a.csv")).mode & 0o777]).toEqual([undefined, 0o600]);
  const onto = {
    type: "move-files",
    file: "sftp://store/~/own/a.csv",
    to: `sftp://store${home}/own`,
    existing: "replace",
  };
  expect((await runEntries(place, [onto])).error).toContain("would replace itself");
  expect((await runEntries(place, [{ type: "delete-files", folders: ["sftp://store/~/"] }])).outcome).toBe("failure");
  expect(existsSync(join(home, "own/a.csv"))).toBe(true);
});

describe.skipIf(!has.s3)("S3", () => {
  const read = (place, store = {}, file = `${place.root}/a.csv`) =>
    runStep("text-file-input", { file }, options(place, { connections: { store: { ...s3Connection, ...store } } }));

  test("a large file is read on threads, with the same rows", async () => {
    const place = await places.s3();
    const rows = 2 ** 14 + 100;
    await place.put({
      "a.csv": `n,text\n${Array.from({ length: rows }, (_, at) => `${at},${"x".repeat(1024)}\n`).join("")}`,
    });
    const result = await runStep(
      "text-file-input",
      { file: `${place.root}/a.csv` },
      options(place, { threads: 2, batchRows: 1024 }),
    );
    expect([result.error, result.log]).toEqual([undefined, expect.stringContaining("Downloading a.csv")]);
    expect(result.rows.map(([n]) => n)).toEqual([...Array(rows).keys()]);
  });

  test("each refusal says its cause, and no secret", async () => {
    const place = await places.s3();
    await place.put({ "a.csv": "n\n1\n" });
    const wrong = { ...place, variables: { ...place.variables, S3_SECRET: "mistyped-secret" } };
    const messages = [
      await read(wrong),
      await read(place, { accessKeyId: "other" }),
      await read(place, {}, "s3://no-such-bucket/a.csv"),
      await read(place, { credentials: "none", accessKeyId: undefined, password: undefined }),
      await read(place, { password: undefined }),
    ].map(({ error }) => error.message);
    const causes = [
      "secret access key is wrong",
      "does not know",
      "no such bucket",
      "access is denied",
      "needs an access key",
    ];
    expect(messages).toEqual(causes.map((cause) => expect.stringContaining(cause)));
    await place.client.putObjectAcl({ Bucket: place.Bucket, Key: "a.csv", ACL: "public-read" });
    expect((await read(place, { credentials: "none", accessKeyId: undefined, password: undefined })).rows).toEqual([
      [1],
    ]);
  });

  test("the machine's credentials are used only where the connection says so", async () => {
    const place = await places.s3();
    await place.put({ "a.csv": "n\n1\n" });
    const { S3_KEY, S3_SECRET } = place.variables;
    const folder = scratch({
      config: "",
      keys: `[etl]\naws_access_key_id=${S3_KEY}\naws_secret_access_key=${S3_SECRET}\n`,
    });
    const machine = {
      AWS_EC2_METADATA_DISABLED: "true",
      AWS_CONTAINER_CREDENTIALS_RELATIVE_URI: undefined,
      AWS_CONTAINER_CREDENTIALS_FULL_URI: undefined,
      AWS_WEB_IDENTITY_TOKEN_FILE: undefined,
      AWS_DEFAULTS_MODE: "standard",
      AWS_CONFIG_FILE: join(folder, "config"),
      AWS_SHARED_CREDENTIALS_FILE: join(folder, "keys"),
      AWS_PROFILE: undefined,
      AWS_ACCESS_KEY_ID: S3_KEY,
      AWS_SECRET_ACCESS_KEY: S3_SECRET,
      AWS_SESSION_TOKEN: undefined,
    };
    for (const [name, value] of Object.entries(machine)) vi.stubEnv(name, value);
    onTestFinished(() => vi.unstubAllEnvs());
    const noKeys = { accessKeyId: undefined, password: undefined };
    expect((await read(place, noKeys)).error.message).toContain("needs an access key");
    expect((await read(place, { ...noKeys, credentials: "machine" })).rows).toEqual([[1]]);
    vi.stubEnv("AWS_SECRET_ACCESS_KEY", undefined);
    expect((await read(place, { ...noKeys, credentials: "machine", profile: "etl" })).rows).toEqual([[1]]);
  });

  test("the browser leads from the connection to its buckets and files", async () => {
    const place = await places.s3();
    await place.put({ "in/a.csv": "a", "in/deep/b.csv": "b" });
    const list = (base, path) => listServerFolder(environmentOf(place), base, path);
    const [server] = (await list(SERVERS, SERVERS)).entries;
    expect((await list(SERVERS, server.path)).entries.map(({ path }) => path)).toContain(place.root);
    expect(await list(place.root, "in/new/c.csv")).toMatchObject({
      folder: `${place.root}/in`,
      parent: place.root,
      missing: ["new", "c.csv"],
      entries: [
        { name: "deep", isFolder: true },
        { path: `${place.root}/in/a.csv`, isFolder: false },
      ],
    });
  });

  test("a key that may only write can deliver a file, and is told so if it reads", async () => {
    const place = await places.s3();
    const Statement = [
      { Effect: "Allow", Principal: "*", Action: "s3:PutObject", Resource: `arn:aws:s3:::${place.Bucket}/*` },
    ];
    await place.client.putBucketPolicy({
      Bucket: place.Bucket,
      Policy: JSON.stringify({ Version: "2012-10-17", Statement }),
    });
    const variables = { ...place.variables, S3_KEY: place.variables.S3_OTHER_KEY };
    const file = `${place.root}/in/a.csv`;
    expect(
      (await runStep("text-file-output", { file }, options(place, { variables, input: numbers(1) }))).error,
    ).toBeUndefined();
    expect((await place.client.listObjectsV2({ Bucket: place.Bucket })).Contents).toMatchObject([{ Key: "in/a.csv" }]);
    await place.put({ "b.csv": "n\n1\n" });
    const files = [{ path: `${place.root}/b.csv`, optional: true }];
    expect((await runStep("text-file-input", { files }, options(place, { variables }))).error.message).toContain(
      "access is denied",
    );
  });

  test("a refused upload comes before the database commits", async () => {
    const place = await places.s3();
    const flow = {
      ...emptyFlow("transformation", "test"),
      connections: {
        db: { type: "sqlite", file: "db" },
        store: { type: "s3", endpoint: "${S3_ENDPOINT}", credentials: "none" },
      },
      steps: [
        { name: "Rows", type: "dummy", settings: {} },
        { name: "Load", type: "table-output", settings: { connection: "db", table: "t", createTable: true } },
        { name: "Write", type: "text-file-output", settings: { file: `${place.root}/a.csv` } },
      ],
      hops: [
        { from: "Rows", to: "Load" },
        { from: "Load", to: "Write" },
      ],
    };
    await place.client.putBucketAcl({ Bucket: place.Bucket, ACL: "public-read" });
    const { error, log } = await runTestFlow(flow, { variables: place.variables, feeds: { Rows: numbers(1) } });
    expect([error.message, log]).toEqual([
      expect.stringContaining("access is denied"),
      expect.stringContaining("Nothing was committed"),
    ]);
  });

  test("Kettle's S3 steps import, and run", async () => {
    const place = await places.s3();
    await place.put({ "in/a b.csv": "word\nhello\n" });
    const { S3_KEY, S3_SECRET } = place.variables;
    const common = { separator: ",", enclosure: '"' };
    const input = {
      aws_access_key: S3_KEY,
      aws_secret_key: S3_SECRET,
      bucket: place.Bucket,
      filename: "in/a b.csv",
      max_line_size: 5000,
    };
    const fields = { field: { name: "word", type: "String" } };
    const file = { name: `s3n://s3n/${place.Bucket}/out/b`, extention: "txt" };
    const steps = [
      { name: "Read", type: "S3CSVINPUT", ...common, ...input, header: "Y", lazy_conversion: "Y", fields },
      {
        name: "Write",
        type: "S3FileOutputPlugin",
        ...common,
        format: "UNIX",
        file,
        access_key: S3_KEY,
        secret_key: S3_SECRET,
      },
    ];
    const { flow, report, variables } = await importFlow(Buffer.from(ktr(steps)), join(scratch(), "a.ktr"));
    expect([report.unsupported, JSON.stringify(flow).includes(S3_SECRET)]).toEqual([[], false]);
    const [connection, ...others] = Object.values(flow.connections);
    expect([connection.bucket, others]).toEqual([place.Bucket, []]);
    connection.endpoint = place.variables.S3_ENDPOINT;
    expect((await runTestFlow(flow, { variables })).error).toBeUndefined();
    expect((await place.contents())["out/b.txt"]).toBe("hello\n");
  });
});

test("an S3 request has the connection's region, token and way to name the bucket", async () => {
  const { variables, requests } = await startHttp((_, response) => response.end("<ListBucketResult/>"));
  const lookup = vi
    .spyOn(dns, "lookup")
    .mockImplementation((_, { all }, done) => done(null, all ? [{ address: "127.0.0.1", family: 4 }] : "127.0.0.1", 4));
  onTestFinished(() => lookup.mockRestore());
  const keys = { accessKeyId: "ana", password: "${PASSWORD}", sessionToken: "${PASSWORD}" };
  const store = {
    type: "s3",
    endpoint: "http://localhost:${PORT}",
    region: "eu-west-1",
    bucket: "sales",
    bucketInHost: true,
    ...keys,
  };
  await testConnection("store", environmentOf({ variables, connections: { store } }), {});
  expect(requests[0].headers).toMatchObject({
    host: `sales.localhost:${variables.PORT}`,
    authorization: expect.stringContaining("/eu-west-1/s3/"),
    "x-amz-security-token": variables.PASSWORD,
  });
});

test("a connection may write under the final name, where renaming is refused", async () => {
  const folder = scratch();
  const { variables } = await startFtp(folder, { refuses: () => true });
  const store = {
    type: "ftp",
    protocol: "ftp",
    host: "${HOST}",
    port: "${PORT}",
    user: "ana",
    password: "${PASSWORD}",
    direct: true,
  };
  await runStep(
    "text-file-output",
    { file: "ftp://store/a.csv" },
    { variables, connections: { store }, input: numbers(1) },
  );
  expect(readdirSync(folder)).toEqual(["a.csv"]);
});

test("Kettle's SFTP address starts at the user's folder, and loses its password", async () => {
  const kettle = ktr([readCsv("sftp://ana:not%40real@127.0.0.1:2222/in/a%20b.csv")]);
  const { flow, report, variables } = await importFlow(Buffer.from(kettle), join(scratch(), "a.ktr"));
  expect([flow.steps[0].settings.file, variables.READ_PASSWORD, report.unsupported]).toEqual([
    "sftp://ana:${READ_PASSWORD}@127.0.0.1:2222/~/in/a b.csv",
    "not%40real",
    [],
  ]);
});

test("the signature of a web address is in no log, and not in the field for its folder", async () => {
  const { variables } = await startHttp((_, response) => response.end("id\n1\n"));
  const [signature, hmac] = ["c2lnbmVk/9x8y7z6w5v4u3", "a1b2c3d4e5f6a7b8c9d0"];
  const file = `http://127.0.0.1:${variables.PORT}/a.csv?X-Amz-Signature=${signature}&hmac=${hmac}`;
  const fileFields = [{ name: "folder", value: "folder" }];
  const settings = { file: "${ADDRESS}", header: true, fileFields };
  const { rows, log } = await runStep("text-file-input", settings, { variables: { ADDRESS: file }, logLevel: "debug" });
  expect(rows).toEqual([[1, `http://127.0.0.1:${variables.PORT}`]]);
  expect(log + redact(file)).not.toMatch(/c2lnbmVk|a1b2c3/);
});
