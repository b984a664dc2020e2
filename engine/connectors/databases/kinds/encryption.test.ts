import { once } from "node:events";
import { createServer } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { builtInDatabase } from "./index.ts";

const encryption = { optional: false, verify: true };

test("SQL Server is not sent a password when it declines the encryption that is required", async () => {
  // A reply to PRELOGIN whose one option says that encryption is not supported.
  const declining = Buffer.from([4, 1, 0, 15, 0, 0, 1, 0, 1, 0, 6, 0, 1, 0xff, 2]);
  const received = [];
  const server = createServer((socket) =>
    socket
      .on("error", () => {})
      .on("data", (packet) => (received.push(packet[0]) > 1 ? socket.end() : socket.write(declining))),
  ).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  const options = { host: "127.0.0.1", port: server.address().port, user: "ana", password: "word", encryption };
  await expect(builtInDatabase("sqlserver").driver(options)).rejects.toThrow(/does not support TLS/);
  expect(received).toEqual([0x12]);
});

test("Oracle's driver takes no authority without a key, and that is said before connecting", async () => {
  const options = { host: "127.0.0.1", encryption: { ...encryption, authority: "-----BEGIN CERTIFICATE-----" } };
  await expect(builtInDatabase("oracle").driver(options)).rejects.toThrow(/NODE_EXTRA_CA_CERTS/);
});
