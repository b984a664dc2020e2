import type { Command } from "commander";
import type { ServerOptions } from "../../engine/app/server/server.ts";
import { keepSecret } from "../../engine/base/secrets.ts";
import { repeated, wholeNumber } from "../options.ts";
import { drainOnSignal, serviceOptions, STORE_FLAG, withRunFlags } from "../service.ts";

type Flags = Omit<ServerOptions, "project" | "say" | "adminToken" | "memory"> & { memory?: string };

async function serve(project: string, flags: Flags): Promise<void> {
  const options = serviceOptions(flags);
  if (flags.lease !== undefined && options.store === undefined) throw new Error("--lease needs --store");
  const adminToken = keepSecret(process.env.SAMOVAR_TOKEN ?? "") || undefined;
  // Flows, and the programs that they start, inherit the environment.
  delete process.env.SAMOVAR_TOKEN;
  const { startServer } = await import("../../engine/app/server/server.ts");
  const server = await startServer({ ...flags, ...options, project, adminToken });
  drainOnSignal(server.close, () => server.core.runner.stopAll());
  console.log(server.address);
}

export default function define(program: Command): void {
  const command = program
    .command("serve <project>")
    .description("run a project's schedules, and serve its board and API")
    .option("--host <host>", "listen on this address (default: 127.0.0.1)")
    .option("--port <n>", "listen on this port, or with 0 on any free one (default: 8730)", wholeNumber(0))
    .option(
      STORE_FLAG,
      "share this PostgreSQL database with other servers and workers, as in postgres://USER@HOST/NAME",
    )
    .option("--previous-store <address>", "when the store changes: the one that the schedules go on from, or none")
    .option("--tls-cert <file>", "serve HTTPS with this certificate")
    .option("--tls-key <file>", "the certificate's private key")
    .option("--proxy <address>", "the address or range of the proxy that ends TLS (repeatable)", repeated)
    .option("--rate <n>", "requests that one caller may make in a minute (default: 6000)", wholeNumber(1));
  withRunFlags(command, 0).action(serve);
}
