import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import mail from "../../library/steps/network/mail.ts";
import rest from "../../library/steps/network/rest.ts";
import uploadFile from "../../library/steps/network/upload-file.ts";
import { startFileHttp, startHttp, startSftp, startSmtp } from "../../testing/network-servers.mjs";
import { runStep, runTestFlow } from "../../testing/run.ts";
import { scratch } from "../../testing/scratch.ts";
import { numbered } from "../../testing/test-steps.ts";

const texts = (...values) => ({ fields: { text: "text" }, rows: values.map((value) => [value]) });
const echo = ({ url }, response) => response.end(url);

test.for([
  ["rest", rest],
  ["mail", mail],
  ["upload-file", uploadFile],
])("the examples of %s", async ([type, { examples }]) => {
  for (const { server, settings, files, input, output, writes = {} } of examples) {
    const folder = scratch({ "server/.keep": "", ...files });
    const { variables } = await { http: startFileHttp, smtp: startSmtp, sftp: startSftp }[server](
      join(folder, "server"),
    );
    expect((await runStep(type, settings, { input, variables, folder })).rows).toEqual(output.rows);
    for (const [file, text] of Object.entries(writes)) expect(readFileSync(join(folder, file), "utf8")).toBe(text);
  }
});

test("values stay values in the address, and a row that makes no request fails alone", async () => {
  const { url } = await startHttp(echo);
  const parameters = [
    { name: "id", in: "path", field: "text" },
    { name: "q", field: "text" },
  ];
  const run = await runStep("rest", { url: `${url}/a/{id}?v=1`, parameters }, { input: texts("x/y?z&é", "..", null) });
  expect(run.rows).toEqual([["x/y?z&é", "/a/x%2Fy%3Fz%26%C3%A9?v=1&q=x%2Fy%3Fz%26%C3%A9"]]);
  expect(run.rejected).toHaveLength(2);
});

test("the answer's headers keep the server's spelling", async () => {
  const { url } = await startHttp((_, response) =>
    response.writeHead(200, { "X-Token": "a", "Set-Cookie": ["b", "c"] }).end(),
  );
  const { rows } = await runStep("rest", { url, headersField: "headers" });
  expect(JSON.parse(rows[0].at(-1))).toMatchObject({ "X-Token": "a", "Set-Cookie": ["b", "c"] });
});

test("copies send at the same time, and rows keep their order", async () => {
  const waiting = [];
  const { url } = await startHttp((request, response) => {
    if (waiting.unshift(() => echo(request, response)) === 3) for (const answer of waiting.splice(0)) answer();
  });
  const run = await runStep(
    "rest",
    { url, parameters: [{ name: "n", field: "n" }] },
    { input: numbered(3), common: { copies: 3 } },
  );
  expect(run.rows).toEqual([1, 2, 3].map((n) => [n, `/?n=${n}`]));
});

test.for([
  ["GET", 2, 1],
  ["POST", 1, 0],
])("a %s is sent %i times to a busy server, and %i in a preview", async ([method, times, previewed]) => {
  const { url, requests } = await startHttp((_, response, count) =>
    response.writeHead(count === 1 ? 503 : 200, { "retry-after": "0" }).end(),
  );
  const run = await runStep("rest", { method, url }, { input: numbered(1) });
  expect([requests.length, run.rejected.length]).toEqual([times, 2 - times]);
  await runStep("rest", { method, url }, { input: numbered(1), preview: true });
  await runStep("rest", { method, url }, { preview: true });
  expect(requests.length).toBe(times + 2 * previewed);
});

test("a silent server fails the row, and the token is in no message", async () => {
  const { url, requests } = await startHttp(
    ({ url: path, headers }, response) => path === "/no" && response.writeHead(403).end(headers.authorization),
  );
  const settings = {
    urlField: "text",
    silenceSeconds: 0.05,
    attempts: 1,
    authentication: "bearer",
    password: "${TOKEN}",
  };
  const run = await runStep("rest", settings, { input: texts(url, `${url}/no`), variables: { TOKEN: "t0ken-of-ana" } });
  expect(requests[0].headers.authorization).toBe("Bearer t0ken-of-ana");
  expect(run.rejected).toEqual([expect.stringContaining("did not answer in time"), expect.stringContaining("403")]);
  expect(run.rejected[1]).not.toContain("t0ken");
});

const pagedItems = ({ url }, response) => {
  const query = Object.fromEntries(new URL(url, "http://here").searchParams);
  const from = Number(query.offset ?? query.cursor ?? 2 * ((query.page ?? 1) - 1));
  const cursor = from + 2 < 5 ? from + 2 : null;
  const next = cursor && `/?offset=${cursor}`;
  response.writeHead(200, next ? { link: `</?a=1,2>; rel="first", <${next}>; rel="next"` } : {});
  response.end(
    JSON.stringify({ items: [1, 2, 3, 4, 5].slice(from, from + 2), meta: { cursor }, "@odata.nextLink": next }),
  );
};

test.for([
  ["link"],
  ["address", "@odata.nextLink"],
  ["cursor", "$.meta.cursor"],
  ["page", "items"],
  ["offset", "items"],
])("paging by %s", async ([paging, pagePath]) => {
  const { url } = await startHttp(pagedItems);
  const { rows } = await runStep("rest", { url, paging, pagePath });
  expect(rows.map(([answer]) => JSON.parse(answer).items)).toEqual([[1, 2], [3, 4], [5]]);
});

test("paging stops the run where it would repeat itself, lose pages or leave the server", async () => {
  const other = await startHttp(echo);
  const { url } = await startHttp(({ url: path }, response) =>
    path.includes("offset=1")
      ? response.writeHead(500).end()
      : response.end(JSON.stringify({ items: [1], next: other.url })),
  );
  const error = async (settings, options) =>
    (await runStep("rest", { url, pagePath: "items", ...settings }, options)).error.message;
  expect(await error({ paging: "page" })).toContain("the same page again");
  expect(await error({ paging: "offset" }, { input: numbered(1) })).toMatch(/At page 2: .*500/);
  expect(await error({ paging: "address", pagePath: "next" })).toContain("another server");
  expect(other.requests).toEqual([]);
});

const runKettle = (type, settings, In, options) =>
  runTestFlow(
    `<transformation><order><hop><from>In</from><to>Step</to></hop></order><step><name>In</name><type>Dummy</type></step>
     <step><name>Step</name><type>${type}</type>${settings}</step></transformation>`,
    { feeds: { In }, ...options },
  );

const argument = (tag, more = "") => `<${tag}><name>text</name><parameter>p</parameter>${more}</${tag}>`;

test.for([
  [
    "Rest",
    "<method>PUT</method><applicationType>JSON</applicationType><bodyField>text</bodyField><parameters><parameter><field>text</field><name>p</name></parameter></parameters>",
    ["PUT", "/?p=a%20b", "application/json", "a b"],
  ],
  ["HTTP", `<lookup>${argument("arg")}</lookup>`, ["GET", "/?p=a%20b", undefined, ""]],
  ["HTTPPOST", `<lookup>${argument("arg")}</lookup>`, ["POST", "/", "application/x-www-form-urlencoded", "p=a%20b"]],
  ["HTTPPOST", "<requestEntity>text</requestEntity><postafile>Y</postafile>", ["POST", "/", "text/xml", "<a/>"]],
])("Kettle's %s", async ([type, settings, sent]) => {
  const { url, requests } = await startHttp((_, response) => response.writeHead(404).end("gone"));
  const common = `<url>${url}</url><result><name>result</name><code>code</code></result>`;
  const run = await runKettle(type, common + settings, texts("a b"), { files: { "a b": "<a/>" } });
  expect(run.rows("Step")).toEqual([["a b", "gone", 404]]);
  expect(
    requests.map((request) => [request.method, request.url, request.headers["content-type"], request.body]),
  ).toEqual([sent]);
});

test("Kettle's Mail takes its server and attachments from fields, and a preview sends nothing", async () => {
  const { variables, mails } = await startSmtp();
  const In = {
    fields: { host: "text", port: "integer", who: "text", folder: "text" },
    rows: [[variables.HOST, Number(variables.PORT), "ana@example.com", "out"]],
  };
  const settings =
    "<server>host</server><port>port</port><destination>who</destination><replyto>who</replyto><isFilenameDynamic>Y</isFilenameDynamic><dynamicFieldname>folder</dynamicFieldname>";
  for (const preview of [true, false])
    await runKettle("Mail", settings, In, { preview, files: { "out/sales.csv": "7" } });
  expect(mails).toMatchObject([{ to: ["ana@example.com"], text: expect.stringContaining("filename=sales.csv") }]);
});

test("a refused address fails only its row", async () => {
  const { variables, mails } = await startSmtp();
  const settings = {
    from: "a@example.com",
    fromFields: [{ part: "to", field: "text" }],
    host: "${HOST}",
    port: "${PORT}",
    security: "none",
  };
  const run = await runStep("mail", settings, {
    variables,
    input: texts("nobody@example.com", "b@example.com\nBcc: c@example.com", "d@example.com"),
  });
  expect([run.rejected.length, mails.map(({ to }) => to)]).toEqual([2, [["d@example.com"]]]);
});
