import { readFileSync } from "node:fs";
import { join } from "node:path";
import { brotliCompressSync, deflateRawSync, deflateSync, gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { runEntry } from "../../testing/jobs.ts";
import { startHttp } from "../../testing/network-servers.mjs";
import { runStep } from "../../testing/run.ts";
import { numbered } from "../../testing/test-steps.ts";
import { decompressed } from "./content-coding.ts";
import { parseFlow } from "../../storage/repositories/flow-file.ts";

const TEXT = "é,€\n".repeat(5000);
const serving = (body, headers = {}, status = 200) =>
  startHttp((_, response) => response.writeHead(status, headers).end(body));

async function ask({ url }, settings = {}) {
  const { rows, rejected } = await runStep("rest", { url, ...settings }, { input: numbered(1) });
  return rejected[0] ?? rows[0].at(-1);
}

describe("a compressed answer", () => {
  test.for([
    ["gzip", gzipSync(TEXT)],
    ["X-Gzip", gzipSync(TEXT)],
    ["deflate", deflateSync(TEXT)],
    ["deflate", deflateRawSync(TEXT)],
    ["br", brotliCompressSync(TEXT)],
    ["gzip, br", brotliCompressSync(gzipSync(TEXT))],
    ["UTF-8", TEXT],
  ])("in %s is read as text and saved as a file", async ([coding, body]) => {
    const server = await serving(body, { "content-encoding": coding });
    const { folder } = await runEntry("http", { url: server.url, to: "a.csv" });
    expect([await ask(server), readFileSync(join(folder, "a.csv"), "utf8")]).toEqual([TEXT, TEXT]);
  });

  test("stays so in a .gz file, is read in an error, and may be empty", async () => {
    const gzip = { "content-encoding": "gzip" };
    const server = await serving(gzipSync(TEXT), gzip);
    const { folder } = await runEntry("http", { url: server.url, to: "a.csv.gz" });
    expect(readFileSync(join(folder, "a.csv.gz"))).toEqual(gzipSync(TEXT));
    expect(await ask(server, { method: "HEAD" })).toBe("");
    expect(await ask(await serving(gzipSync("No such shop"), gzip, 404))).toContain("404 Not Found: No such shop");
  });

  test.for([
    ["gzip", gzipSync(TEXT).subarray(0, -9), "not valid gzip"],
    ["br", brotliCompressSync(TEXT).subarray(0, -2), "not valid br"],
    ["gzip", TEXT, "not valid gzip"],
    ["compress", TEXT, "compressed with compress"],
  ])("that is damaged or unknown (%s) fails, and leaves the old file", async ([coding, body, words]) => {
    const { url } = await serving(body, { "content-encoding": coding });
    const { error, folder } = await runEntry("http", { url, to: "a.csv" }, { files: { "a.csv": "old" } });
    expect([error, readFileSync(join(folder, "a.csv"), "utf8")]).toEqual([expect.stringContaining(words), "old"]);
  });

  test("that is cut off is asked for again", async () => {
    const server = await startHttp((_, response, count) => {
      response.writeHead(200, { "content-encoding": "gzip" });
      if (count === 1) response.write(gzipSync(TEXT).subarray(0, 30), () => response.destroy());
      else response.end(gzipSync(TEXT));
    });
    expect(await ask(server)).toBe(TEXT);
  });

  test("may not grow without end", async () => {
    const growing = decompressed([gzipSync(Buffer.alloc(2 ** 23))], ["gzip"], 2 ** 20);
    await expect(async () => {
      for await (const _ of growing);
    }).rejects.toThrow("more than 500 times its size");
  });
});

test("bytes that do not fit the encoding fail the row, until the right one is named", async () => {
  const latin = Buffer.from("café", "latin1");
  const mislabelled = await serving(latin, { "content-type": "text/plain; charset=utf-8" });
  expect(await ask(mislabelled)).toMatch(/answered 200, but .* not valid UTF-8. Set "Encoding of the answer"/);
  expect(await ask(mislabelled, { answerEncoding: "windows-1252" })).toBe("café");
  expect(await ask(mislabelled, { answerField: "" })).toBe(1);
  expect(await ask(await serving(latin, { "content-type": "text/plain; charset=ISO-8859-1" }))).toBe("café");
  expect(await ask(await serving(latin), { encoding: "windows-1252" })).toBe("café");
  expect((await runEntry("http", { url: mislabelled.url, variable: "A" })).error).toContain("not valid UTF-8");
});

test.for([
  [301, "stop", [], "Send to http://127.0.0.1"],
  [302, "stop", [], 'or set "If a POST is redirected"'],
  [301, "resend", [["POST", "[1]"]], "done"],
  [302, "fetch", [["GET", ""]], "done"],
  [303, "stop", [["GET", ""]], "done"],
  [307, "stop", [["POST", "[1]"]], "done"],
])("a POST answered %i, set to %s", async ([status, postRedirect, followed, words]) => {
  const server = await startHttp(({ url }, response) =>
    url === "/" ? response.writeHead(status, { location: "/new" }).end() : response.end("done"),
  );
  const setting = postRedirect === "stop" ? {} : { postRedirect };
  expect(await ask(server, { method: "POST", body: "[1]", ...setting })).toContain(words);
  expect(server.requests.slice(1).map(({ method, body }) => [method, body])).toEqual(followed);
});

test("plain HTTP is handed to a proxy with no tunnel, and the proxy's refusal or silence is told", async () => {
  const target = await serving("direct");
  const proxy = await startHttp(({ url, headers }, response) => {
    if (!headers["proxy-authorization"]) response.writeHead(407).end();
    else if (!url.endsWith("/silent"))
      response.end(`${url} ${headers.host} ${atob(headers["proxy-authorization"].slice(6))}`);
  });
  const run = (url, address, more) =>
    runEntry("http", { url, proxy: address, variable: "A", ...more }, { variables: { PASSWORD: "made-up-1" } });
  const signedIn = proxy.url.replace("//", "//ana:${PASSWORD}@");
  expect((await run(`${target.url}/a?b`, signedIn)).variable("A")).toBe(
    `${target.url}/a?b ${new URL(target.url).host} ana:made-up-1`,
  );
  expect((await run(target.url, proxy.url)).error).toMatch(/through the proxy .*407/);
  expect((await run(`${target.url}/silent`, signedIn, { silenceSeconds: 0.05, attempts: 1 })).error).toContain(
    "in time",
  );
  expect(target.requests).toEqual([]);
});

test("an imported POST that is already stored goes on fetching the answer, as Kettle does", () => {
  const text = "samovar: 1\nimported: { from: a.kjb }\nentries: [{ name: Send, type: http, method: POST }]";
  expect(parseFlow(text, "a.job.yaml").flow.steps[0].settings.postRedirect).toBe("fetch");
});
