import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { WebSocket } from "ws";
import { createHost } from "../engine/app/host/host.ts";
import { scratch } from "../engine/testing/scratch.ts";
import { serveDesigner } from "./designer-server.ts";

async function serve() {
  const host = createHost();
  const server = await serveDesigner(host, { port: 0, path: "/some/flow" });
  onTestFinished(async () => {
    server.close();
    await host.close();
  });
  const { origin, port, searchParams } = new URL(server.address);
  const token = searchParams.get("token");
  const ask = async (path, headers = {}) =>
    (await once(request(origin + path, { headers }).end(), "response"))[0].resume();
  const opens = (path, options) =>
    new Promise((resolve) =>
      new WebSocket(origin + path, options).on("open", () => resolve(true)).on("error", () => resolve(false)),
    );
  return { origin, port: Number(port), token, ask, opens, host };
}

test("only its own page, with the token, is served", async () => {
  const { origin, token, ask, opens } = await serve();
  expect((await ask(`/?token=${token}`)).headers.location).toBe(`/${token}/?open=%2Fsome%2Fflow`);
  const refused = [
    ask("/"),
    ask(`/?token=${"0".repeat(token.length)}`),
    ask(`/${token}/`, { host: "elsewhere.example" }),
    ask(`/${token}/`, { origin: "http://elsewhere.example" }),
  ];
  expect((await Promise.all(refused)).map(({ statusCode }) => statusCode)).toEqual([403, 403, 403, 403]);
  expect((await ask(`/${token}/..%2Fcli.js`)).statusCode).toBe(404);
  expect(await opens(`/${token}/host`, { origin })).toBe(true);
  expect(await opens(`/${token}/host`, { origin: "http://elsewhere.example" })).toBe(false);
  expect(await opens(`/${token}/host`)).toBe(false);
  expect(await opens("/host", { origin })).toBe(false);
});

test("a port that is taken is named", async () => {
  const { port, host } = await serve();
  await expect(serveDesigner(host, { port })).rejects.toThrow(`Port ${port} is in use`);
});

test("a dropped file lands in the project's data folder, and replaces nothing", async () => {
  const { origin, token } = await serve();
  const folder = scratch({ "samovar.yaml": "samovar: 1", "data/a.csv": "old" });
  const query = new URLSearchParams({ flow: join(folder, "deep", "a.transform.yaml"), name: "folder/a.csv" });
  const send = async (body) =>
    (await fetch(`${origin}/${token}/upload?${query.toString()}`, { method: "POST", body })).text();
  expect([await send("new"), await send("new"), await send("old")]).toEqual(
    ["a-2.csv", "a-2.csv", "a.csv"].map((name) => join(folder, "data", name)),
  );
  expect(readdirSync(join(folder, "data")).sort()).toEqual(["a-2.csv", "a.csv"]);
  expect(readFileSync(join(folder, "data", "a.csv"), "utf8")).toBe("old");
});
