import { registerCommands } from "../../controls/commands/registry.ts";
import { currentRun } from "../../state/runs/store.ts";
import { clearLog } from "./clear.ts";

registerCommands([
  {
    id: "log.clear",
    title: "Clear the log",
    menu: "Run",
    section: "history",
    enabled: () => currentRun() !== undefined,
    run: () => clearLog(currentRun()!.id, true),
  },
]);
