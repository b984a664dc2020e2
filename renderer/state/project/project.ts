import { create } from "zustand";
import type { ProjectView } from "../../../shared/api/workspace.ts";
import { fileNameOf } from "../../../shared/flow-files.ts";
import { host } from "../../host.ts";

export const useProjectStore = create<{ project?: ProjectView }>(() => ({}));

export const useProject = () => useProjectStore(({ project }) => project);

export const currentProject = () => useProjectStore.getState().project;
export const hasProject = () => currentProject() !== undefined;

/** A SQLite file goes by its whole name, as it may be a copy of the folder of the same name. */
export const projectLabel = ({ kind, folder, name }: ProjectView) => (kind === "sqlite" ? fileNameOf(folder) : name);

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
