import { registerCommands } from "../../controls/commands/registry.ts";
import { watchPreview } from "../../state/design/preview.ts";
import { refreshDesign, watchAnalysis } from "../../state/design/analysis.ts";
import { activeDocument, currentSelection, hasFlow, hasProject, showBottomTab } from "../../state/flows/store.ts";
import { registerBadge } from "../../state/window/badges.tsx";
import { ProblemCount } from "../problems/problems-panel.tsx";
import { toastError } from "../../controls/basics/index.ts";
import { openDialog } from "../../state/window/open-dialog.ts";
import { loadReference } from "../../state/design/reference.ts";
import { revealSetting } from "../../state/design/reveal.ts";

watchAnalysis();
watchPreview();
loadReference().catch(toastError);
registerBadge("bottom-tab", ProblemCount);

const section = "settings";

registerCommands([
  {
    id: "step.settings",
    title: "Edit settings",
    shortcut: "Mod+E",
    context: ["step"],
    section,
    enabled: () => currentSelection().steps.length === 1,
    movesFocus: true,
    run: () => revealSetting(currentSelection().steps[0]),
  },
  {
    id: "data.show",
    title: "Preview rows",
    context: ["step", "hop"],
    section,
    enabled: () => activeDocument()?.flow.kind === "transformation",
    run: () => showBottomTab("Data"),
  },
  {
    id: "data.refresh",
    title: "Refresh fields and previews",
    menu: "View",
    section,
    enabled: hasFlow,
    run: refreshDesign,
  },
  {
    id: "flow.settings",
    title: "Flow settings",
    menu: "Edit",
    context: ["canvas"],
    section,
    enabled: hasFlow,
    movesFocus: true,
    run: () => revealSetting(undefined),
  },
  {
    id: "run.options",
    title: "Run with options…",
    shortcut: "Alt+F9",
    menu: "Run",
    enabled: hasFlow,
    movesFocus: true,
    run: () => openDialog({ kind: "run" }),
  },
  {
    id: "project.environments",
    title: "Variables and environments…",
    menu: "File",
    section,
    enabled: hasProject,
    run: () => openDialog({ kind: "environments" }),
  },
  {
    id: "project.connection",
    title: "New connection…",
    menu: "File",
    section,
    enabled: hasProject,
    run: () => openDialog({ kind: "connection" }),
  },
]);
