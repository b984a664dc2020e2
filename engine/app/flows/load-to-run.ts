import { dirname, resolve } from "node:path";
import { loadFlow } from "./load-flow.ts";
import { findProject } from "../../storage/repositories/project-file.ts";
import { loadPluginsToRun } from "../plugins/load.ts";
import type { OpenedFlow } from "../../runtime/planning/flow-source.ts";

/** Opens a flow that the user has asked to run. Its project's plugins come first, as they may claim steps of a Kettle file. */
export async function loadToRun(file: string): Promise<OpenedFlow> {
  await loadPluginsToRun(await findProject(dirname(resolve(file))));
  return loadFlow(file);
}
