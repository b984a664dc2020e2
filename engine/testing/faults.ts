import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import type { AddressInfo, Socket } from "node:net";
import { createServer } from "node:net";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { WebSocket } from "ws";
import { connectChannel, encoded } from "../../shared/channel.ts";
import type { HostApi } from "../../shared/host-api.ts";
import { commandLine } from "./run.ts";

type Written = Record<string, Record<string, unknown>>;

/** The text of a flow whose steps or entries follow one another. JSON is YAML too. */
export function chain(steps: Written, more: object = {}): string {
  const names = Object.keys(steps);
  const hops = names.slice(1).map((to, at) => ({ from: names[at], to }));
  const key = steps.Start?.type === "start" ? "entries" : "steps";
  return JSON.stringify({ samovar: 1, [key]: names.map((name) => ({ name, ...steps[name] })), hops, ...more });
}

/**
 * Starts the command line, which is killed when the test ends. With `mostBytes` no file can grow past that, which stands
 * in for a full disk.
 */
export function start(args: string[], cwd: string, env: Record<string, string> = {}, mostBytes?: number) {
  const limit = mostBytes ? ["sh", "-c", `ulimit -f ${mostBytes / 512}; exec "$@"`, "sh"] : [];
  const [command, ...rest] = [...limit, process.execPath, commandLine, ...args];
  const child = spawn(command, rest, { cwd, env: { ...process.env, ...env } });
  const started = { child, printed: "", ended: once(child, "close") };
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (started.printed += text));
  onTestFinished(() => void child.kill("SIGKILL"));
  return started;
}

export const until = <Result>(check: () => Result) => vi.waitUntil(check, { timeout: 30_000 });

/** Connects to a `samovar ui` that has been started, as its window does. */
export async function connectTo(ui: ReturnType<typeof start>) {
  const { origin, searchParams } = new URL(await until(() => /^http\S+(?=\n)/m.exec(ui.printed)?.[0]));
  const socket = new WebSocket(`${origin}/${searchParams.get("token")}/host`, { origin }).on("error", () => {});
  await once(socket, "open");
  return connectChannel<HostApi>(
    encoded({
      send: (text) => socket.send(text),
      listen: (receive) => socket.on("message", (text: Buffer) => receive(text.toString())),
    }),
    { runChanged() {}, trustChanged() {} },
  );
}

/** The port of a server on this machine that lasts as long as the test. */
export async function listen(onConnection: (socket: Socket) => void): Promise<number> {
  const server = createServer((socket) => onConnection(socket.on("error", () => {})));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return (server.address() as AddressInfo).port;
}

/** The files under a folder that hold some text, in UTF-8 or UTF-16. */
export const filesHolding = (folder: string, text: string) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => join(parentPath, name))
    .filter((file) =>
      (["utf8", "utf16le"] as const).some((encoding) => readFileSync(file).includes(text, 0, encoding)),
    );

/** The ids of the processes that one has started. There are none on Windows. */
export const childProcesses = (parent: number) =>
  (spawnSync("pgrep", ["-P", String(parent)], { encoding: "utf8" }).stdout ?? "")
    .split("\n")
    .filter(Boolean)
    .map(Number);
