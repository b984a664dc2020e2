import { registerCommands } from "../../controls/commands/registry.ts";
import { showLeftPane } from "../../state/flows/store.ts";
import { host } from "../../host.ts";
import { pickAbsolutePath } from "../../state/flows/pick-path.tsx";
import { toast } from "../../controls/basics/index.ts";
import { canStart, currentRun, watchRuns } from "../../state/runs/store.ts";
import { startRun } from "./start.ts";

async function saveReport(): Promise<void> {
  const { id, name } = currentRun()!;
  const file = await pickAbsolutePath({ mode: "save", title: "Save the report", start: `${name}-report.html` });
  if (file === undefined) return;
  await host.writeReport(id, file);
  toast(`Saved ${file}`);
}

const inMenu = { menu: "Run", section: "run" } as const;

registerCommands([
  { id: "run.start", title: "Run", shortcut: ["F9", "Mod+Enter"], ...inMenu, enabled: canStart, run: () => startRun() },
  {
    id: "run.pause",
    title: "Pause",
    ...inMenu,
    enabled: () => currentRun()?.state === "running",
    run: () => host.pauseRun(currentRun()!.id),
  },
  {
    id: "run.resume",
    title: "Resume",
    ...inMenu,
    enabled: () => currentRun()?.state === "paused" && !currentRun()?.debug?.pause,
    run: () => host.resumeRun(currentRun()!.id),
  },
  {
    id: "run.stop",
    title: "Stop",
    shortcut: "Shift+F9",
    ...inMenu,
    enabled: () => currentRun()?.active === true,
    run: () => host.stopRun(currentRun()!.id),
  },
  { id: "run.history", title: "Show past runs", menu: "Run", section: "history", run: () => showLeftPane("Runs") },
  {
    id: "run.report",
    title: "Save the run's report…",
    menu: "Run",
    section: "history",
    enabled: () => currentRun() !== undefined,
    run: saveReport,
  },
]);

watchRuns();
