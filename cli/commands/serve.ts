import type { Command } from "commander";
import type { ServerOptions } from "../../engine/app/server/server.ts";
import { messageOf } from "../../engine/base/errors.ts";
import { keepSecret, redact } from "../../engine/base/secrets.ts";
import { parseMemory } from "../../engine/data/memory.ts";
import { formatTime } from "../../shared/run-words.ts";
import { EXIT, repeated, wholeNumber } from "../options.ts";

type Flags = Omit<ServerOptions, "project" | "say" | "adminToken" | "memory"> & { memory?: string };

const say = (message: string) => console.error(`${formatTime(Date.now())} ${redact(message)}`);

async function serve(project: string, flags: Flags): Promise<void> {
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});
  const adminToken = keepSecret(process.env.SAMOVAR_TOKEN ?? "") || undefined;
  // Flows, and the programs that they start, inherit the environment.
  delete process.env.SAMOVAR_TOKEN;
  const memory = flags.memory === undefined ? undefined : parseMemory(flags.memory);
  const { startServer } = await import("../../engine/app/server/server.ts");
  const server = await startServer({ ...flags, project, memory, adminToken, say });
  let isClosing = false;
  function onSignal(): void {
    if (isClosing) return server.core.runner.stopAll();
    isClosing = true;
    say("Waiting for the runs that are going. Another signal stops them");
    server.close().then(
      () => process.exit(EXIT.success),
      (error: unknown) => {
        say(messageOf(error));
        process.exit(EXIT.failure);
      },
    );
  }
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, onSignal);
  console.log(server.address);
}

export default function define(program: Command): void {
  program
    .command("serve <project>")
    .description("run a project's schedules, and serve its board and API")
    .option("--host <host>", "listen on this address (default: 127.0.0.1)")
    .option("--port <n>", "listen on this port, or with 0 on any free one (default: 8730)", wholeNumber(0))
    .option("--runs <n>", "how many run at once (default: one for each core, at least 4)", wholeNumber(0))
    .option("--threads <n>", "threads of each run (default: one for each core, up to 8)", wholeNumber(1))
    .option("--memory <size>", "rows that each run holds before spilling to disk, as in 512M")
    .option("--secrets <path>", "read variables from this .env file or folder of files (repeatable)", repeated)
    .option("--tls-cert <file>", "serve HTTPS with this certificate")
    .option("--tls-key <file>", "the certificate's private key")
    .option("--proxy <address>", "the address or range of the proxy that ends TLS (repeatable)", repeated)
    .option("--rate <n>", "requests that one caller may make in a minute (default: 6000)", wholeNumber(1))
    .action(serve);
}
