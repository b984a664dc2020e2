import { create } from "zustand";
import type { ProjectView } from "../../../shared/api/workspace.ts";
import { host } from "../../host.ts";

export const useProjectStore = create<{ project?: ProjectView }>(() => ({}));

export const useProject = () => useProjectStore(({ project }) => project);

export const currentProject = () => useProjectStore.getState().project;
export const hasProject = () => currentProject() !== undefined;

function show(project: ProjectView): void {
  const shown = currentProject();
  if (shown?.folder === project.folder && JSON.stringify(shown) !== JSON.stringify(project)) {
    useProjectStore.setState({ project });
  }
}

export async function refreshProject(): Promise<void> {
  const project = currentProject();
  if (project) show(await host.readProject(project.folder));
}
