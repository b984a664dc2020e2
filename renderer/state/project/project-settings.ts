import type { ProjectSettings } from "../../../shared/project.ts";
import { currentProject, refreshProject } from "./project.ts";
import { host } from "../../host.ts";

/** Replaces the given keys of the open project's file. Empty ones are left out. */
export async function changeProject(change: (settings: ProjectSettings) => ProjectSettings): Promise<void> {
  await refreshProject();
  const project = currentProject();
  if (!project || project.error) throw new Error(project?.error ?? "Open a project first");
  const entries = Object.entries({ ...project.settings, ...change(project.settings) });
  const settings = Object.fromEntries(entries.filter(([, value]) => Object.keys(value ?? "").length > 0));
  await host.saveProject(project.folder, settings, project.version);
  await refreshProject();
}
