import type { Renamed } from "../../../shared/api/repositories.ts";
import type { ProjectFlow } from "../../../shared/api/workspace.ts";
import { flowLabel } from "../../../shared/flow-files.ts";
import { counted } from "../../../shared/run-words.ts";
import { reloadTab, tabOfFile } from "../../state/flows/opening.ts";
import { moveTab, saveAll } from "../../state/flows/saving.ts";
import { isDirty, useTabs } from "../../state/flows/tabs.ts";
import { host } from "../../host.ts";
import { currentProject, refreshProject } from "../../state/project/project.ts";
import { ask, askText } from "../../controls/basics/index.ts";
import { report } from "./warnings.tsx";
import { flowMoved } from "../../state/project/flow-moves.ts";

const hasUnsaved = () => useTabs.getState().tabs.some(isDirty);

/** Work on a whole repository sees what is saved. Gives whether everything is. */
export async function saveFirst(reason: string): Promise<boolean> {
  if (hasUnsaved() && (await ask("Save all flows first?", reason, ["Save all"]))) await saveAll();
  return !hasUnsaved();
}

const mayRename = () => saveFirst("Renaming rewrites the saved flows that use the old name.");

/** Renames in the repository, and shows the result in the tabs. */
async function rename(work: (root: string) => Promise<Renamed>): Promise<void> {
  const fileOf = (path: string) => currentProject()!.flows.find((flow) => flow.path === path)?.file ?? "";
  const tabs = new Map(currentProject()!.flows.map(({ path, file }) => [path, tabOfFile(file)]));
  const before = new Map(currentProject()!.flows.map(({ path, file }) => [path, file]));
  const { moved, updated, warnings } = await work(currentProject()!.folder);
  await refreshProject();
  for (const { from, to } of moved) flowMoved(before.get(from) ?? "", fileOf(to));
  for (const { from, to } of [...moved, ...updated.map((path) => ({ from: path, to: path }))]) {
    const tab = tabs.get(from);
    if (!tab) continue;
    moveTab(tab.id, fileOf(to));
    await reloadTab(tab.id);
  }
  void report(updated.length > 0 ? `Renamed, and updated ${counted(updated.length, "flow")}` : "Renamed", warnings);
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
