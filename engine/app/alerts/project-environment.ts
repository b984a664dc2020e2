import { join } from "node:path";
import { PROJECT_FILE } from "../../../shared/project.ts";
import type { Flow } from "../../../shared/flow.ts";
import type { RunInputs } from "../../../shared/run.ts";
import type { Environment } from "../../sdk/environment/environment.ts";
import { createEnvironment } from "../../sdk/environment/environment.ts";
import type { Project } from "../../storage/repositories/project-file.ts";

const noFlow: Flow = { kind: "job", name: "", parameters: {}, steps: [], hops: [], notes: [], layout: {} };

/** The variables that the project's schedules and alerts may use. */
export function projectEnvironment(
  project: Project,
  secrets: Record<string, string>,
  { environment, variables }: RunInputs = {},
): Environment {
  const loaded = { flow: noFlow, file: join(project.folder, PROJECT_FILE), project, variables: secrets };
  return createEnvironment(loaded, { environment, variables });
}
