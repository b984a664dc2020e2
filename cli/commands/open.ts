import type { Command } from "commander";
import { messageOf } from "../../engine/base/errors.ts";
import { runDesktop } from "../desktop.ts";
import type { DesignerFlags } from "./ui.ts";
import { checkedPath, serve, withDesignerFlags } from "./ui.ts";

export default function define(program: Command): void {
  withDesignerFlags(
    program.command("open").description("open the designer in its own window, or failing that in a browser"),
  ).action(async (given: string | undefined, flags: DesignerFlags) => {
    if (flags.port !== undefined) return serve(given, flags);
    const words = !flags.project ? ["--no-project"] : given === undefined ? [] : [checkedPath(given)];
    try {
      process.exitCode = await runDesktop(words);
    } catch (error) {
      console.error(`Electron cannot start here (${messageOf(error)}), so the designer is served to your browser.`);
      await serve(given, flags);
    }
  });
}
