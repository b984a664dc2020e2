import { once } from "node:events";
import { connect, createServer } from "node:net";
import { onTestFinished } from "vitest";

/**
 * Stands between a test and its own server. `onData(bytes, link, fromClient)` sees all that passes, and may return false to
 * drop it. `link.cut()` resets that connection, `link.end()` closes it after what has passed, and `link.silent = true` swallows all that follows on it.
 */
export async function faultyNetwork(port, onData) {
  const sockets = [];
  const proxy = createServer((client) => {
    const server = connect(Number(port), "127.0.0.1");
    const link = {
      silent: false,
      cut: () => (client.resetAndDestroy(), server.destroy()),
      end: () => ((link.silent = true), client.end(), server.destroy()),
    };
    for (const [from, to] of [
      [client, server],
      [server, client],
    ]) {
      sockets.push(from.setNoDelay());
      from.on("error", () => {}).on("close", () => link.silent || to.destroy());
      from.on("data", (bytes) => link.silent || onData(bytes, link, from === client) === false || to.write(bytes));
    }
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    proxy.close();
    for (const socket of sockets) socket.destroy();
  });
  return proxy.address().port;
}
