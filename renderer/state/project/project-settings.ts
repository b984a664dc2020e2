import type { ProjectSettings } from "../../../shared/project.ts";
import { currentProject, refreshProject } from "./project.ts";
import { host } from "../../host.ts";
import { mergeEdits } from "./merge-edits.ts";
import { ask } from "../../controls/basics/ask.tsx";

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

/**
 * Saves what a dialog made of the settings that it was opened with, and keeps what others have saved since. Where both
 * changed one value, the user is asked. Gives whether it was saved.
 */
export async function saveProjectEdits(before: ProjectSettings, edited: ProjectSettings): Promise<boolean> {
  const filled = (settings: ProjectSettings) => ({
    variables: {},
    environments: {},
    connections: {},
    schedules: {},
    ...settings,
  });
  const mergeInto = (saved: ProjectSettings) => mergeEdits(filled(before), filled(edited), filled(saved));
  await refreshProject();
  const { clashes } = mergeInto(currentProject()?.settings ?? {});
  if (clashes.length > 0) {
    const places = clashes.map((path) => path.join(" › ")).join(", ");
    const text = `While you were editing, another window or program changed the same: ${places}.`;
    if (!(await ask("The project has changed", text, ["Replace with mine"]))) return false;
  }
  // `environment` is named, so that it is removed if the merge has none.
  await changeProject((saved) => ({ environment: undefined, ...mergeInto(saved).merged }));
  return true;
}
