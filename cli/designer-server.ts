import { randomBytes, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import type { IncomingMessage, ServerResponse } from "node:http";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import type { WebSocket } from "ws";
import { WebSocketServer } from "ws";
import { errorCode, messageOf } from "../engine/base/errors.ts";
import { receiveFlow } from "../engine/app/host/dropped-flow.ts";
import type { Host } from "../engine/app/host/host.ts";
import { receiveFile } from "../engine/app/host/upload.ts";
import { windowFile } from "../engine/app/host/window-files.ts";
import { MOST_MESSAGE_BYTES } from "../shared/codec.ts";
import { flowKindOf } from "../shared/flow-files.ts";

const LOOPBACK = "127.0.0.1";

function attachSocket(host: Host, socket: WebSocket): void {
  const detach = host.attach({
    send: (text) => socket.send(text, () => {}),
    listen: (receive) =>
      socket.on("message", async (data: Buffer) => {
        try {
          await receive(data.toString());
        } catch {
          socket.close(1007, "Not a message of Samovar");
        }
      }),
  });
  socket.on("close", detach).on("error", () => socket.terminate());
}

function say(response: ServerResponse, status: number, text: string): void {
  response.writeHead(status, { "Content-Type": "text/plain; charset=utf-8", "X-Content-Type-Options": "nosniff" });
  response.end(text);
}

/**
 * Serves the designer to browsers on this machine. Everything lies under a random token, which the printed address
 * leads to. No cookie holds it, since cookies are sent to every port of a host.
 */
export async function serveDesigner(host: Host, { port, path }: { port: number; path?: string }) {
  const token = randomBytes(24).toString("hex");
  const isToken = (text: string) =>
    Buffer.byteLength(text) === token.length && timingSafeEqual(Buffer.from(text), Buffer.from(token));

  /** What is asked for, if the request has the token and comes from the designer's own address. */
  function admit({ headers, url = "", socket }: IncomingMessage) {
    const isOwnHost = [LOOPBACK, "localhost"].some((name) => headers.host === `${name}:${socket.localPort}`);
    const origin = `http://${headers.host}`;
    if (!isOwnHost || (headers.origin ?? origin) !== origin || !URL.canParse(url, origin)) return undefined;
    const { pathname, searchParams: query } = new URL(url, origin);
    const [, first, ...rest] = pathname.split("/");
    if (!isToken(first || (query.get("token") ?? ""))) return undefined;
    return { route: rest.length > 0 && first ? rest.join("/") : undefined, query };
  }

  async function answer(request: IncomingMessage, response: ServerResponse) {
    const asked = admit(request);
    if (!asked) return say(response, 403, "Open the address that samovar ui printed, with its token.");
    const { route, query } = asked;
    if (route === undefined) {
      const search = path === undefined ? "" : `?${new URLSearchParams({ open: path }).toString()}`;
      return void response.writeHead(302, { Location: `/${token}/${search}` }).end();
    }
    if (route === "upload" && request.method === "POST") {
      const name = query.get("name") ?? "";
      const receive = flowKindOf(name) ? receiveFlow : receiveFile;
      return say(response, 200, await receive(query.get("flow") ?? "", name, request));
    }
    const file = await windowFile(route);
    if (file) response.writeHead(200, file.headers).end(file.body);
    else say(response, 404, route ? "There is no such file." : "The designer is not built. Run: npm run build");
  }

  // A large file may take longer to arrive than Node allows a request by default.
  const server = createServer({ requestTimeout: 0 }, (request, response) => {
    answer(request, response).catch((error) => say(response, 500, messageOf(error)));
  });
  const sockets = new WebSocketServer({ noServer: true, maxPayload: MOST_MESSAGE_BYTES });
  server.on("upgrade", (request, socket, head) => {
    if (request.headers.origin && admit(request)?.route === "host") {
      sockets.handleUpgrade(request, socket, head, (opened) => attachSocket(host, opened));
    } else socket.on("error", () => {}).end("HTTP/1.1 403 Forbidden\r\nConnection: close\r\n\r\n");
  });
  await once(server.listen(port, LOOPBACK), "listening").catch((error) => {
    throw errorCode(error) === "EADDRINUSE" ? new Error(`Port ${port} is in use. Choose another with --port`) : error;
  });
  return {
    address: `http://${LOOPBACK}:${(server.address() as AddressInfo).port}/?token=${token}`,
    close() {
      for (const socket of sockets.clients) socket.terminate();
      server.close().closeAllConnections();
    },
  };
}
