import type { Flow } from "../../../shared/flow.ts";
import { referencesOf } from "../../sdk/references.ts";
import { openChild } from "./child-flow.ts";
import type { Environment, LoadedFlow } from "../../sdk/environment/environment.ts";
import { createEnvironment } from "../../sdk/environment/environment.ts";

/** The flows that this one may run, and those that they may, as far as their paths are known by now. */
export async function flowsBelow(
  flow: Flow,
  environment: Environment,
  seen = new Set<string>(),
): Promise<LoadedFlow[]> {
  const found: LoadedFlow[] = [];
  for (const { control, text } of await referencesOf(flow)) {
    if (control !== "flow") continue;
    try {
      const { loaded, inputs } = await openChild(environment, environment.fill(text), {});
      if (seen.has(loaded.file)) continue;
      seen.add(loaded.file);
      found.push(loaded, ...(await flowsBelow(loaded.flow, createEnvironment(loaded, inputs), seen)));
    } catch {
      // Its path is not known yet, or it does not open. Whoever runs it says so.
    }
  }
  return found;
}
