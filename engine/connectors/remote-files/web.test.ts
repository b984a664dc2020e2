import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { PASSWORD, startHttp } from "../../testing/network-servers.mjs";
import { runStep } from "../../testing/run.ts";

const ROWS = 30_000;
const csv = Buffer.from(`n,text\n${Array.from({ length: ROWS }, (_, at) => `${at},some text\n`).join("")}`);
const read = (file, options) => runStep("text-file-input", { file }, options);

/** `send` is given the answer once its headers are set, and the bytes that were asked for. */
const serveRanges = (send, tag = () => "1") =>
  startHttp(({ headers }, response) => {
    const [, start, last] = /(\d+)-(\d+)/.exec(headers.range).map(Number);
    const range = { "content-range": `bytes ${start}-${last}/${csv.length}`, "content-length": last + 1 - start };
    send(response.writeHead(206, { etag: `"${tag()}"`, ...range }), csv.subarray(start, last + 1));
  });

const cutOff = (response, bytes) =>
  bytes.length > 2 ** 17
    ? response.write(bytes.subarray(0, 2 ** 17), () => response.socket.end())
    : response.end(bytes);

test("a download that is cut off again and again goes on from where it stopped", async () => {
  const { url, requests } = await serveRanges(cutOff);
  const { error, rows } = await read(`${url}/a.csv?day=*`);
  expect([error, rows.map(([n]) => n)]).toEqual([undefined, [...Array(ROWS).keys()]]);
  expect(requests.at(-1)).toMatchObject({
    url: "/a.csv?day=*",
    headers: { range: expect.not.stringContaining("=0-") },
  });
});

test("so does one from a server that closes each connection", async () => {
  const { url } = await startHttp((_, response, count) => {
    response.writeHead(200, { connection: "close", etag: '"1"', "content-length": csv.length });
    return count === 1 ? cutOff(response, csv) : response.end(csv);
  });
  const { error, rows } = await read(`${url}/a.csv`);
  expect([error, rows.length]).toEqual([undefined, ROWS]);
});

test("it does not go on in another version", async () => {
  let tag = 1;
  const { url } = await serveRanges(
    (response, bytes) => cutOff(response, bytes, (tag += Number(bytes.length > 2 ** 17))),
    () => tag,
  );
  expect((await read(`${url}/a.csv`)).error.message).toContain("was changed or replaced");
});

test("a page that is made for each request is fetched once for each run", async () => {
  const { url } = await startHttp((_, response, count) =>
    response.writeHead(200, { "content-encoding": "gzip" }).end(gzipSync(`n\n${count}\n`)),
  );
  expect([(await read(`${url}/export`)).rows, (await read(`${url}/export`)).rows]).toEqual([[[1]], [[2]]]);
});

test("a connection or the address signs in, and a refusal or a missing file is told", async () => {
  const { url, variables } = await startHttp(({ url: path, headers: { authorization } }, response) => {
    const isKnown = [`Bearer ${PASSWORD}`, `Basic ${btoa(`ana:${PASSWORD}`)}`].includes(authorization);
    response.writeHead(!isKnown ? 401 : path === "/a.csv" ? 200 : 404).end("n\n1\n");
  });
  const connections = { site: { type: "web", address: url, authentication: "bearer", password: "${PASSWORD}" } };
  expect((await read(`${url}/a.csv`, { variables, connections })).rows).toEqual([[1]]);
  expect((await read(`${url}/b.csv`, { variables, connections })).error.message).toContain("there is no such file");
  expect((await read(`${url}/a.csv`)).error.message).toContain("401");
  const settings = {
    file: `${url.replace("//", "//ana:${PASSWORD}@")}/a.csv`,
    fileFields: [{ name: "path", value: "path" }],
  };
  expect((await runStep("text-file-input", settings, { variables })).rows).toEqual([
    [1, `${url.replace("//", "//ana@")}/a.csv`],
  ]);
});

test("nothing is written there", async () => {
  const { url, requests } = await startHttp((_, response) => response.writeHead(404).end());
  const { error } = await runStep(
    "text-file-output",
    { file: `${url}/a.csv` },
    { input: { fields: { a: "text" }, rows: [["a"]] } },
  );
  expect([error.message, requests.filter(({ method }) => method !== "GET")]).toEqual([
    expect.stringContaining("only be read"),
    [],
  ]);
});
