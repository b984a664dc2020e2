import type { ProjectFlow } from "../../../shared/api/workspace.ts";
import { fileNameOf, flowExtensions } from "../../../shared/flow-files.ts";
import { keepWork } from "./keeping.ts";
import { openFlow, showProject, tabOfFile } from "./opening.ts";
import { mayClose, removeTab } from "./saving.ts";
import { useTabs } from "./tabs.ts";
import { showLeftPane } from "../window/layout.ts";
import { host } from "../../host.ts";
import { ask, toast } from "../../controls/basics/index.ts";
import { pickAbsolutePath } from "./pick-path.tsx";
import { currentProject, refreshProject, useProjectStore } from "../project/project.ts";
import { flowMoved } from "../project/flow-moves.ts";
import type { Caller } from "../../../shared/api/repositories.ts";
import { counted } from "../../../shared/run-words.ts";

/** Gives whether it was closed: the user may keep it open for the sake of unsaved edits. */
export async function closeProject(): Promise<boolean> {
  if (!(await mayClose())) return false;
  await keepWork();
  useTabs.setState({ tabs: [], activeId: undefined });
  useProjectStore.setState({ project: undefined });
  await keepWork();
  return true;
}

/** Opens a flow, a project or a folder. The window shows one project at a time. */
export async function openPath(path: string): Promise<void> {
  if (currentProject()?.flows.some(({ file }) => file === path)) return openFlow(path);
  const { project, active } = await host.openPath(path);
  if (project.folder !== currentProject()?.folder) {
    if (await closeProject()) await showProject(path);
  } else if (active === path) await openFlow(path);
}

export async function chooseFlow(): Promise<void> {
  const path = await pickAbsolutePath({ title: "Open a flow", extensions: flowExtensions });
  if (path) await openPath(path);
}

export async function chooseProject(): Promise<void> {
  const path = await pickAbsolutePath({ title: "Open a project or a folder of flows", mode: "folder", start: ".." });
  if (!path) return;
  await openPath(path);
  showLeftPane("Project");
}

export async function newProject(): Promise<void> {
  const folder = await pickAbsolutePath({
    title: "Choose or name a folder for the new project",
    mode: "folder",
    start: "..",
  });
  if (!folder) return;
  await host.createProject(folder);
  await openPath(folder);
  await refreshProject();
}

const MOST_NAMED_CALLERS = 8;

function warningOf(callers: Caller[]): string {
  const named = callers
    .slice(0, MOST_NAMED_CALLERS)
    .map(({ path, step, certain }) => `“${step}” in ${path} ${certain ? "runs" : "may run"} it.`);
  const more = callers.length - named.length;
  return [
    ...named,
    ...(more > 0 ? [`It has ${counted(more, "more caller")}.`] : []),
    "A flow that runs it will fail.",
  ].join(" ");
}

export async function deleteFlow({ file }: ProjectFlow): Promise<void> {
  const callers = await host.callersOf(currentProject()!.folder, file);
  const text = "The file goes to the bin in Samovar's data folder. Unsaved edits to it are lost.";
  const title = `Delete ${fileNameOf(file)}?`;
  const answer =
    callers.length > 0 ? ask(title, `${warningOf(callers)} ${text}`, ["Delete anyway"]) : ask(title, text, ["Delete"]);
  if (!(await answer)) return;
  const kept = await host.removeFlow(file);
  flowMoved(file);
  const tab = tabOfFile(file);
  if (tab) removeTab(tab.id);
  toast(`Moved to ${kept}`);
  await refreshProject();
}
