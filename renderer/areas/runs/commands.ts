import { registerCommands } from "../../controls/commands/registry.ts";
import { activeDocument, hasProject, showLeftPane } from "../../state/flows/store.ts";
import { host } from "../../host.ts";
import { pickAbsolutePath } from "../../state/flows/pick-path.tsx";
import { toast } from "../../controls/basics/index.ts";
import { canStart, currentLiveRun, currentRun, watchRuns } from "../../state/runs/store.ts";
import { startRun } from "./start.ts";
import { watchChangesSinceRun } from "../../state/runs/changes.ts";
import { registerBadge } from "../../state/window/badges.tsx";
import { showCursors } from "./cursors-dialog.tsx";
import { GivenValues } from "./given-values.tsx";
import { LiveRunsMenu } from "./live-runs.tsx";
import { showProjectRuns } from "./project-runs.tsx";
import { RunSummary } from "./run-summary.tsx";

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
    enabled: () => currentLiveRun()?.state === "running",
    run: () => host.pauseRun(currentLiveRun()!.id),
  },
  {
    id: "run.resume",
    title: "Resume",
    ...inMenu,
    enabled: () => currentLiveRun()?.state === "paused" && !currentLiveRun()?.debug?.pause,
    run: () => host.resumeRun(currentLiveRun()!.id),
  },
  {
    id: "run.stop",
    title: "Stop",
    shortcut: "Shift+F9",
    ...inMenu,
    enabled: () => currentLiveRun() !== undefined,
    run: () => host.stopRun(currentLiveRun()!.id),
  },
  {
    id: "run.cursors",
    title: "Cursors…",
    menu: "Run",
    section: "history",
    enabled: () => activeDocument()?.flow.kind === "transformation",
    run: showCursors,
  },
  { id: "run.history", title: "Show past runs", menu: "Run", section: "history", run: () => showLeftPane("Runs") },
  {
    id: "run.project",
    title: "Show the whole project's runs",
    menu: "Run",
    section: "history",
    enabled: hasProject,
    run: showProjectRuns,
  },
  {
    id: "run.report",
    title: "Save the run's report…",
    menu: "Run",
    section: "history",
    enabled: () => currentRun() !== undefined,
    run: saveReport,
  },
]);

registerBadge("under-canvas", RunSummary);
registerBadge("status-bar", GivenValues);
registerBadge("status-bar", LiveRunsMenu);

watchRuns();
watchChangesSinceRun();
