import type { RunInputs } from "../../../shared/run.ts";
import type { Environment } from "../../sdk/environment/environment.ts";
import type { OpenedFlow } from "./flow-source.ts";
import { flowSource } from "./flow-source.ts";

const DEEPEST = 64;

export interface ChildInputs extends Pick<RunInputs, "parameters" | "arguments"> {
  /** A parameter of the child that is not given takes the parent's value of that name. By default it does. */
  passParameters?: boolean;
}

const depthOf = ({ parent }: Environment): number => (parent ? depthOf(parent) + 1 : 0);

/** Opens a flow that another one runs, and works out what it inherits: the parent's variables, arguments and environment. */
export async function openChild(
  parent: Environment,
  file: string,
  given: ChildInputs,
  load = (found: string) => flowSource.get().load(found),
): Promise<{ loaded: OpenedFlow; inputs: RunInputs }> {
  if (depthOf(parent) >= DEEPEST)
    throw new Error(`Flows run one another more than ${DEEPEST} deep. Does ${file} run itself?`);
  const source = flowSource.get();
  const unsaved = parent.unsavedChild?.path === file ? parent.unsavedChild : undefined;
  const opened: OpenedFlow = unsaved ?? (await load(await source.findCalled(parent, file)));
  const { passParameters = true, parameters } = given;
  const isWithheld = (name: string, value: string) =>
    Object.hasOwn(opened.flow.parameters, name) && (!passParameters || value === "");
  const inherited = (...sources: string[]) =>
    Object.fromEntries(
      [...parent.data.variables]
        .filter(([name, { source, value }]) => sources.includes(source) && !isWithheld(name, value))
        .map(([name, { value }]) => [name, value]),
    );
  const project = opened.project ?? parent.data.project;
  const { environmentName } = parent.data;
  return {
    loaded: { ...opened, project, variables: { ...inherited("built-in"), ...opened.variables } },
    inputs: {
      parameters,
      variables: inherited("parameter", "variable", "default"),
      arguments: given.arguments ?? parent.data.arguments,
      environment: Object.hasOwn(project?.settings.environments ?? {}, environmentName ?? "")
        ? environmentName
        : undefined,
    },
  };
}
