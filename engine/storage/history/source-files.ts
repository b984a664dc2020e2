import { dirname } from "node:path";
import { isAddress } from "../../../shared/addresses.ts";
import type { RowSource } from "../../../shared/run.ts";
import { createEnvironment } from "../../sdk/environment/environment.ts";
import { findProject } from "../repositories/project-file.ts";
import { runStore } from "./store.ts";

/** Finds the connections that lead to those of a run's files that are on servers, so that they can be read again. */
export async function reachSources(run: string, sources: readonly RowSource[]): Promise<void> {
  const addresses = sources.flatMap(({ file = "", dropped }) => [file, ...(dropped?.movedTo ?? [])]).filter(isAddress);
  if (addresses.length === 0) return;
  const { file } = await runStore.read(run);
  const project = await findProject(dirname(file));
  const environment = createEnvironment({ flow: await runStore.flowOf(run), file, project });
  for (const address of addresses) environment.path(address);
}
