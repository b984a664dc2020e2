import { showOverlay } from "../../controls/basics/overlays.tsx";
import { registerCommands } from "../../controls/commands/registry.ts";
import { currentProject, hasProject } from "../../state/project/project.ts";
import { SchedulesDialog } from "./schedules-dialog.tsx";

registerCommands([
  {
    id: "project.schedules",
    title: "Schedules and alerts…",
    menu: "File",
    section: "settings",
    enabled: hasProject,
    run: () => showOverlay((close) => <SchedulesDialog project={currentProject()!} onClose={() => close()} />),
  },
]);
