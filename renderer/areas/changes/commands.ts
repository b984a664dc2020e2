import { registerCommands } from "../../controls/commands/registry.ts";
import { usePreview } from "../../state/design/preview.ts";
import { activeDocument, currentSelection } from "../../state/flows/store.ts";
import { registerBadge } from "../../state/window/badges.tsx";
import { showBottomTab } from "../../state/window/layout.ts";
import { toggleDifference } from "./difference.tsx";
import { KeptMark } from "./kept-marks.tsx";
import { dropRows, keepRows, keptAt, stopKeeping, useKept, watchKept } from "./kept.ts";
import { showTrial } from "./trial-dialog.tsx";

watchKept();
registerBadge("step", KeptMark);

const isTransformation = () => activeDocument()?.flow.kind === "transformation";
const isKeeping = () => useKept.getState().keeping !== undefined;

function selectedStep(): string | undefined {
  const { steps } = currentSelection();
  return isTransformation() && steps.length === 1 ? steps[0] : undefined;
}

const keeping = { menu: "Run", section: "kept" } as const;

registerCommands([
  {
    id: "data.difference",
    title: "Compare the rows with the saved flow",
    menu: "View",
    section: "rows",
    enabled: () => usePreview.getState().subject !== undefined,
    run() {
      toggleDifference();
      showBottomTab("Data");
    },
  },
  { id: "run.trial", title: "Trial run", ...keeping, enabled: isTransformation, run: showTrial },
  {
    id: "kept.keep",
    title: "Keep rows here",
    ...keeping,
    context: ["step"],
    enabled: () => selectedStep() !== undefined && !isKeeping(),
    run: () => keepRows(selectedStep()!),
  },
  {
    id: "kept.drop",
    title: "Drop the kept rows",
    ...keeping,
    context: ["step"],
    enabled: () => keptAt(selectedStep()) !== undefined,
    run: () => dropRows(selectedStep()!),
  },
  {
    id: "kept.stop",
    title: "Stop keeping rows",
    context: ["step"],
    section: "kept",
    enabled: isKeeping,
    run: stopKeeping,
  },
]);
