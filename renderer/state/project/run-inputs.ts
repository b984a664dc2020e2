import { create } from "zustand";
import type { ProjectView } from "../../../shared/api/workspace.ts";
import { PROJECT_FILE } from "../../../shared/project.ts";
import type { NamePairs } from "../../../shared/renames.ts";
import { withKeysRenamed } from "../../../shared/renames.ts";
import type { RunInputs } from "../../../shared/run.ts";
import { currentProject, useProject } from "./project.ts";
import { onFlowMoved } from "./flow-moves.ts";

interface GivenInputs {
  byFile: Record<string, Omit<RunInputs, "environment">>;
  /** By project folder. */
  environments: Record<string, string | undefined>;
}

/** Held in memory only: a variable may be a password, and a window should never start out in production. */
export const useGivenInputs = create<GivenInputs>(() => ({ byFile: {}, environments: {} }));

function environmentOf(project: ProjectView | undefined, { environments }: GivenInputs): string | undefined {
  const chosen = project && environments[project.folder];
  return chosen !== undefined && project?.settings.environments?.[chosen] ? chosen : project?.settings.environment;
}

export const useEnvironment = () => environmentOf(useProject(), useGivenInputs());

export function chooseEnvironment(name: string | undefined): void {
  const folder = currentProject()?.folder ?? "";
  useGivenInputs.setState(({ environments }) => ({ environments: { ...environments, [folder]: name } }));
}

/** What the next run of a flow is given. Its analysis and previews use the same. */
export function runInputsOf(file: string): RunInputs {
  const [given, project] = [useGivenInputs.getState(), currentProject()];
  const belongs = project && file.startsWith(project.file.slice(0, -PROJECT_FILE.length));
  return { ...given.byFile[file], environment: belongs ? environmentOf(project, given) : undefined };
}

export function setRunInputs(file: string, inputs: Omit<RunInputs, "environment">): void {
  useGivenInputs.setState(({ byFile }) => ({ byFile: { ...byFile, [file]: inputs } }));
}

/** The values for the next run go with their parameters. */
export function renameGivenParameters(file: string, names: NamePairs): void {
  const given = useGivenInputs.getState().byFile[file];
  if (given?.parameters) setRunInputs(file, { ...given, parameters: withKeysRenamed(given.parameters, names) });
}

onFlowMoved((from, to) => {
  const { [from]: given = {}, ...others } = useGivenInputs.getState().byFile;
  useGivenInputs.setState({ byFile: to === undefined ? others : { ...others, [to]: given } });
});
