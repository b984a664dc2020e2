import "./migration.css";
import { registerCommands } from "../../controls/commands/registry.ts";
import { currentProject } from "../../state/flows/store.ts";
import { registerBadge } from "../../state/window/badges.tsx";
import { importProject } from "./import-dialog.tsx";
import { ImportNotice } from "./import-notice.tsx";
import { showReport, WayBack } from "./report-dialog.tsx";

registerBadge("under-canvas", ImportNotice);
registerBadge("under-canvas", WayBack);

registerCommands([
  { id: "file.import", title: "Import from Kettle or Hop…", menu: "File", section: "open", run: importProject },
  {
    id: "file.import-report",
    title: "Import report, paths and variables…",
    menu: "File",
    section: "import",
    enabled: () => currentProject() !== undefined,
    run: () => showReport(),
  },
]);
