import type { Renamed } from "../../../shared/api/repositories.ts";
import type { ProjectFlow } from "../../../shared/api/workspace.ts";
import { flowLabel } from "../../../shared/flow-files.ts";
import { counted } from "../../../shared/run-words.ts";
import { withoutLooking } from "../../state/flows/keeping.ts";
import { tabOfFile } from "../../state/flows/opening.ts";
import { moveTab, reloadMovedTab, saveAll } from "../../state/flows/saving.ts";
import { isDirty, useTabs } from "../../state/flows/tabs.ts";
import { host, onHostEvent } from "../../host.ts";
import { currentProject, refreshProject } from "../../state/project/project.ts";
import { ask, askText, toastError } from "../../controls/basics/index.ts";
import { report } from "./warnings.tsx";
import { flowMoved } from "../../state/project/flow-moves.ts";

const hasUnsaved = () => useTabs.getState().tabs.some(isDirty);

/** Work on a whole repository sees what is saved. Gives whether everything is. */
export async function saveFirst(reason: string): Promise<boolean> {
  if (hasUnsaved() && (await ask("Save all flows first?", reason, ["Save all"]))) await saveAll();
  return !hasUnsaved();
}

const mayRename = () => saveFirst("Renaming rewrites the saved flows that use the old name.");

/** Shows a renaming in the tabs. One with unsaved edits keeps them, and will say that its file has changed. */
async function follow({ moved, updated }: Renamed, flows: ProjectFlow[]): Promise<void> {
  const fileOf = (path: string) => currentProject()!.flows.find((flow) => flow.path === path)?.file ?? "";
  const tabs = new Map(flows.map(({ path, file }) => [path, tabOfFile(file)]));
  const before = new Map(flows.map(({ path, file }) => [path, file]));
  // Until a tab has its new file, it would be taken for one whose file was deleted.
  await withoutLooking(async () => {
    await refreshProject();
    for (const { from, to } of moved) flowMoved(before.get(from) ?? "", fileOf(to));
    for (const { from, to } of [...moved, ...updated.map((path) => ({ from: path, to: path }))]) {
      const tab = tabs.get(from);
      if (!tab) continue;
      moveTab(tab.id, fileOf(to));
      await reloadMovedTab(tab.id, from);
    }
  });
}

let isRenaming = false;

/** Renames in the repository, and shows the result in the tabs. */
async function rename(work: (root: string) => Promise<Renamed>): Promise<void> {
  const { folder, flows } = currentProject()!;
  isRenaming = true;
  const renamed = await withoutLooking(() => work(folder)).finally(() => (isRenaming = false));
  await follow(renamed, flows);
  const { updated, warnings } = renamed;
  void report(updated.length > 0 ? `Renamed, and updated ${counted(updated.length, "flow")}` : "Renamed", warnings);
}

/** Follows the renamings that other windows make. */
export function watchRenamings(): void {
  onHostEvent("renamedInRepository", (root, renamed) => {
    const project = currentProject();
    if (!isRenaming && project?.folder === root) follow(renamed, project.flows).catch(toastError);
  });
}

export async function renameFlow({ file, path, kind }: ProjectFlow): Promise<void> {
  const accept = async (name: string) => {
    const to = await host.flowFile(currentProject()!.folder, name, kind);
    if (to === file) return;
    if (tabOfFile(to)) throw new Error(`There is already a flow called ${name}. Choose another name.`);
    await rename((root) => host.moveFlow(root, file, to));
  };
  const value = path.replace(/[^/]*$/, () => flowLabel(file));
  if (await mayRename())
    await askText({ title: "Rename or move flow", label: "Name", value, button: "Rename", accept });
}

export async function renameDirectory(value: string): Promise<void> {
  const accept = (name: string) => name !== value && rename((root) => host.moveDirectory(root, value, name));
  if (await mayRename())
    await askText({ title: "Rename or move directory", label: "Name", value, button: "Rename", accept });
}

/** Renames a connection of the project. */
export async function renameConnection(from: string, to: string): Promise<void> {
  if (!(await mayRename())) throw new Error("Save the open flows to rename a connection");
  await rename((root) => host.renameConnection(root, from, to));
}
