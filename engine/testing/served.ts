// A real server in the test's own process, and flows that show what it did.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import type { ServerRun } from "../../shared/server-api.ts";
import { hasEnded } from "../../shared/server-api.ts";
import type { ServerOptions } from "../app/server/server.ts";
import { startServer } from "../app/server/server.ts";

export const TOKEN = "a-token-for-tests-only";

export const eventually = <Result>(check: () => Result | Promise<Result>) =>
  vi.waitFor(check, { timeout: 40_000, interval: 40 });

/** A job of entries that run one after another. */
export function jobOf(parameters: Record<string, string>, ...entries: object[]): string {
  const all = [
    { name: "Start", type: "start" },
    ...entries.map((entry, index) => ({ name: `E${index + 1}`, ...entry })),
  ];
  const hops = all.slice(1).map(({ name }, index) => ({ from: all[index].name, to: name }));
  const declared = Object.entries(parameters).map(([name, value]) => [name, { default: value }]);
  return JSON.stringify({ samovar: 1, parameters: Object.fromEntries(declared), entries: all, hops }, null, 1);
}

export const projectOf = (settings: object) => JSON.stringify({ samovar: 1, ...settings }, null, 1);

export const linesOf = (folder: string, name: string) =>
  existsSync(join(folder, name)) ? readFileSync(join(folder, name), "utf8").split("\n").filter(Boolean) : [];

/** Calls a server as its administrator, unless `headers` say otherwise. */
export function clientOf(address: string) {
  async function call(
    request: string,
    body?: unknown,
    headers: Record<string, string> = { authorization: `Bearer ${TOKEN}` },
  ) {
    const [method, path] = request.split(" ");
    const type: Record<string, string> = body === undefined ? {} : { "content-type": "application/json" };
    const answer = await fetch(address + path, {
      method,
      headers: { ...type, ...headers },
      body: JSON.stringify(body),
    });
    const text = await answer.text();
    const isJson = answer.headers.get("content-type")?.includes("json");
    return { status: answer.status, headers: answer.headers, body: isJson ? JSON.parse(text) : text };
  }
  async function start(flow: string, parameters?: object): Promise<string> {
    const { body } = await call("POST /api/runs", { flow, parameters });
    if (body.error) throw new Error(body.error);
    return body.id;
  }
  const read = async (id: string): Promise<ServerRun> => (await call(`GET /api/runs/${id}`)).body;
  const ended = (id: string) =>
    eventually(async () => {
      const run = await read(id);
      if (!hasEnded(run)) throw new Error(`Run ${id} is ${run.status}`);
      return run;
    });
  return {
    address,
    call,
    start,
    read,
    ended,
    run: async (flow: string, parameters?: object) => ended(await start(flow, parameters)),
    /** The oldest first. */
    list: async (query = ""): Promise<ServerRun[]> => (await call(`GET /api/runs?${query}`)).body.toReversed(),
  };
}

/** It is closed when the test ends. With `runs: 0` its runs stay queued, which takes no process. */
export async function served(project: string, options: Partial<ServerOptions> = {}) {
  const said: string[] = [];
  const server = await startServer({ project, port: 0, adminToken: TOKEN, say: (line) => said.push(line), ...options });
  let closing: Promise<void> | undefined;
  const close = () => (closing ??= server.close());
  onTestFinished(() => {
    server.core.runner.stopAll();
    return close();
  });
  return { ...clientOf(server.address), core: server.core, said, close };
}
