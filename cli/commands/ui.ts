import { spawn } from "node:child_process";
import { statSync } from "node:fs";
import { resolve } from "node:path";
import type { Command } from "commander";
import { locate } from "../../engine/storage/repositories/locate.ts";
import { inheritedEnvironment } from "../../engine/connectors/programs/inherited-environment.ts";
import { wholeNumber } from "../options.ts";

function openInBrowser(address: string): void {
  const openers: Record<string, string[]> = { darwin: ["open"], win32: ["rundll32", "url.dll,FileProtocolHandler"] };
  const [program, ...flags] = openers[process.platform] ?? ["xdg-open"];
  spawn(program, [...flags, address], { stdio: "ignore", detached: true, env: inheritedEnvironment() })
    .on("error", () => console.error("No browser could be started. Open the address above in one."))
    .unref();
}

export interface DesignerFlags {
  port?: number;
  open: boolean;
  project: boolean;
}

export const withDesignerFlags = (command: Command) =>
  command
    .argument("[path]", "a project, a folder or a flow (default: the example project)")
    .option("--port <N>", "serve a browser on this port (default: any free one)", wholeNumber(0))
    .option("--no-open", "only print the address for a browser")
    .option("--no-project", "start at the welcome page");

export function checkedPath(given: string): string {
  const path = resolve(given);
  if (locate(path).repository.kind === "folder") statSync(path);
  return path;
}

export async function serve(given: string | undefined, flags: DesignerFlags): Promise<void> {
  const { createHost } = await import("../../engine/app/host/host.ts");
  const { exampleProject } = await import("../../engine/app/host/example.ts");
  const { serveDesigner } = await import("../designer-server.ts");
  const path = flags.project ? checkedPath(given ?? exampleProject()) : undefined;
  const host = createHost();
  const server = await serveDesigner(host, { port: flags.port ?? 0, path }).catch(async (error) => {
    await host.close();
    throw error;
  });
  for (const signal of ["SIGINT", "SIGTERM"]) {
    process.once(signal, () => {
      server.close();
      void host.close().then(() => process.exit());
    });
  }
  console.log(server.address);
  if (flags.open) openInBrowser(server.address);
}

export default function define(program: Command): void {
  withDesignerFlags(program.command("ui").description("serve the designer to a browser on this machine")).action(serve);
}
