import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { variablesIn } from "../../../shared/variables.ts";
import type { LoadedFlow } from "../../sdk/environment/environment.ts";
import { createEnvironment } from "../../sdk/environment/environment.ts";
import { meantFiles } from "../../storage/repositories/called-flow.ts";
import { withoutFileScheme } from "../../sdk/environment/flow-paths.ts";
import { pathWithin } from "../../base/system/paths.ts";
import type { Nearby } from "./folders.ts";
import { changeTexts, filledIn } from "./needs.ts";

/** Variables that say where a flow is. Any other may change from run to run, so a path with one is followed only then. */
const isAboutPlace = (name: string) => name.startsWith("Internal.") || name === "PROJECT_HOME";

/** Points a converted flow at the converted forms of the flows that it runs. `outputs` is by original, in small letters. */
export async function linkFlows(loaded: LoadedFlow, outputs: Map<string, string>, originals: Nearby): Promise<void> {
  const environment = createEnvironment(loaded);
  await changeTexts(loaded.flow, (text, { control }) => {
    if (control !== "flow" || !variablesIn(text).every(isAboutPlace)) return;
    const filled = filledIn(text, environment);
    if (filled.includes("${")) return;
    const meant = meantFiles(environment, filled);
    const known = meant.find((file) => outputs.has(file.toLowerCase()));
    // A path on the author's machine means the flow in this tree whose path ends the same way.
    const isElsewhere = !known && text === filled && !meant.some((file) => existsSync(file));
    const original = known ?? (isElsewhere ? originals.match(withoutFileScheme(text))?.found : undefined);
    const output = outputs.get(original?.toLowerCase() ?? "");
    return output && `\${FLOW_FOLDER}/${pathWithin(dirname(loaded.file), output)}`;
  });
}
