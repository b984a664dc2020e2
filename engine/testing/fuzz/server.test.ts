// Malformed requests to a server of the test's own get an answer that blames the request, never the server.
import { once } from "node:events";
import { connect } from "node:net";
import { expect } from "vitest";
import { scratch } from "../scratch.ts";
import { jobOf, projectOf, served, TOKEN } from "../served.ts";
import { expectClear, fuzz } from "./fuzz.ts";
import type { Random } from "./mutations.ts";
import { edgeNumbers, mutateText, oddWords, pick } from "./mutations.ts";

const flow = "a.job.yaml";

const callsAbout = (run: string): [call: string, body?: unknown][] => [
  ["POST /api/runs", { flow, parameters: { P: "1" }, fromStart: true }],
  ["POST /api/runs", { flow, environment: "test" }],
  [`GET /api/runs?flow=${flow}&status=queued&since=1&before=${run}&limit=5`],
  [`GET /api/runs/${run}/log?start=0&count=10`],
  [`POST /api/runs/${run}/resume`, { fromStart: true }],
  [`GET /api/flow?path=${flow}`],
  ["GET /api/versions/1"],
  ["GET /api/audit?until=1&limit=5"],
  ["POST /api/tokens", { name: "wall", role: "viewer" }],
  ["DELETE /api/tokens/wall"],
  ["POST /api/schedules/yearly/pause"],
  ["POST /api/schedules/yearly/backfill", { from: "2020-01-01", to: "2021-01-31" }],
  [`GET /kettle/executeJob/?job=${flow}&level=Basic&P=1`],
  [`GET /kettle/jobStatus/?name=a&id=${run}&from=0&xml=Y`],
  ["POST /board/overview", [24]],
  ["POST /board/listRuns", [flow, 5]],
  ["POST /board/findRun", [run]],
  ["POST /board/drawing", [run]],
  ["POST /board/readLog", [run, { search: "a", level: "basic" }, 0, 10]],
  ["POST /board/rejectedRows", [run, 0, 0, 10]],
  ["POST /board/sourceLine", [run, 0]],
  ["POST /board/rejectAdvice", [run, 0]],
  ["POST /board/queueRetry", [{ run, step: "E1", after: run }]],
  [`GET /board/rejected.csv?run=${run}&cause=0`],
];

const words = [...'{}[]",:&=?/.+'.split(""), "null", "%00", "%ff", "%2F", "%F0%9F", "\\u0000", "\\ud800"];
const oddValues = [null, true, [], {}, [[]], "0001-01-01", "9999-12-31", ...oddWords, ...edgeNumbers.map(Number)];

/** Keeps the JSON well-formed, so that the damage gets past its parser. */
function mutateJson(random: Random, body: unknown): string {
  return JSON.stringify(body, (key, value) => {
    if (key === "" || random(3) > 0) return value;
    return typeof value === "string" && random(2) ? mutateText(random, value) : pick(random, oddValues);
  });
}

/** On a bare socket, as `fetch` would tidy the request or refuse it. */
async function send(address: string, { call, body }: { call: string; body: string }): Promise<string> {
  const { host, hostname, port } = new URL(address);
  const headers = [`Host: ${host}`, `Authorization: Bearer ${TOKEN}`, "Connection: close"];
  headers.push("Content-Type: application/json", `Content-Length: ${Buffer.byteLength(body)}`);
  const socket = connect(Number(port), hostname);
  let answer = "";
  socket.on("data", (bytes) => (answer += bytes.toString()));
  socket.write(`${call} HTTP/1.1\r\n${headers.join("\r\n")}\r\n\r\n${body}`);
  // A server that refuses a long request may reset the connection.
  await once(socket, "close").catch(() => {});
  return answer;
}

fuzz("the server's requests", 100, async () => {
  const schedules = { yearly: { flow, cron: "0 0 29 2 *", zone: "UTC" } };
  const project = scratch({ "samovar.yaml": projectOf({ schedules }), [flow]: jobOf({ P: "" }) });
  const first = await served(project);
  const { id } = await first.run(flow);
  await first.close();
  // This one starts no run.
  const { address } = await served(project, { runs: 0, rate: 1e9 });
  const calls = callsAbout(id);
  return {
    make(random) {
      const [call, body] = pick(random, calls);
      const [, start, rest] = /^(\w+ \/\w+\/)(.*)/.exec(call)!;
      const text = JSON.stringify(body) ?? "";
      if (!body || random(6) === 0) return { call: start + mutateText(random, rest, words), body: text };
      return { call, body: random(3) ? mutateJson(random, body) : mutateText(random, text, words) };
    },
    async check(request) {
      const answer = await send(address, request);
      if (answer === "" && request.call.length + request.body.length > 2 ** 14) return;
      expect(answer).toMatch(/^HTTP\/1\.1 [24]/);
      if (answer.startsWith("HTTP/1.1 4")) expectClear(answer.replace(/received (undefined|NaN)/g, ""));
    },
  };
});
