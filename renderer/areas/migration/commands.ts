import "./migration.css";
import { registerCommands } from "../../controls/commands/registry.ts";
import { activeDocument, currentProject, currentSelection } from "../../state/flows/store.ts";
import { registerBadge } from "../../state/window/badges.tsx";
import { importProject } from "./import-dialog.tsx";
import { ImportNotice } from "./import-notice.tsx";
import { saveAsTest } from "./record-test.ts";
import { showReport } from "./report-dialog.tsx";

registerBadge("under-canvas", ImportNotice);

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
  {
    id: "step.save-as-test",
    title: "Save the step's rows as a test",
    enabled: () => activeDocument()?.flow.kind === "transformation" && currentSelection().steps.length === 1,
    run: () => saveAsTest({ step: currentSelection().steps[0] }),
  },
]);
