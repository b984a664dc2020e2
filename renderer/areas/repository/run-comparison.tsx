import { Dialog } from "../../controls/basics/index.ts";
import { showOverlay } from "../../controls/basics/overlays.tsx";
import { host } from "../../host.ts";
import { activeDocument } from "../../state/flows/store.ts";
import { currentRun } from "../../state/runs/store.ts";
import { Changes } from "./changes.tsx";

export async function compareWithRun(): Promise<void> {
  const { comparison } = await host.changesSinceRun(currentRun()!.id, activeDocument()!);
  await showOverlay((close) => (
    <Dialog title="Changes since this run" width={760} onClose={() => close()}>
      <Changes comparison={comparison} before="As it ran" after="Now" />
    </Dialog>
  ));
}
