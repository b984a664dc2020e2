import { registerCommands } from "../../controls/commands/registry.ts";
import { hasProject } from "../../state/project/project.ts";
import { showLineage } from "./lineage-dialog.tsx";

registerCommands([
  {
    id: "lineage.show",
    title: "Lineage of tables and columns…",
    menu: "Edit",
    section: "find",
    enabled: hasProject,
    run: showLineage,
  },
]);
