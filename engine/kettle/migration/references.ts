import { existsSync } from "node:fs";
import { basename, dirname } from "node:path";
import type { Finding } from "../../../shared/api/migration.ts";
import { sameName } from "../../../shared/names.ts";
import { variablesIn } from "../../../shared/variables.ts";
import type { Environment, LoadedFlow } from "../../sdk/environment/environment.ts";
import { createEnvironment } from "../../sdk/environment/environment.ts";
import { originalOf } from "../../sdk/environment/imported.ts";
import { meantFiles } from "../../storage/repositories/called-flow.ts";
import { withoutFileScheme } from "../../sdk/environment/flow-paths.ts";
import { pathWithin } from "../../base/system/paths.ts";
import type { Nearby } from "./folders.ts";
import { changeTexts } from "./needs.ts";

/** Variables that say where a flow is. Any other may change from run to run, so a path with one is followed only then. */
const isAboutPlace = (name: string) => name.startsWith("Internal.") || name === "PROJECT_HOME";

interface Link {
  original: string;
  /** The path, as Kettle reads it, does not lead there. */
  isGuess: boolean;
}

/**
 * A path on the author's machine may mean the flow in this tree whose path ends the same way. The file's name alone is
 * too little, unless it lies beside its caller or at the top of the tree, whose own name says nothing.
 */
function flowEndingLike(path: string, caller: string, originals: Nearby): string | undefined {
  const found = originals.match(path)?.found;
  if (!found) return undefined;
  const folder = dirname(found);
  const hasSameFolder = sameName(basename(folder), path.split(/[\\/]/).at(-2));
  return hasSameFolder || folder === dirname(caller) || folder === originals.root ? found : undefined;
}

function linkOf(
  text: string,
  environment: Environment,
  outputs: Map<string, string>,
  originals: Nearby,
): Link | undefined {
  const filled = environment.fill(text);
  if (!variablesIn(text).every(isAboutPlace) || filled.includes("${")) return undefined;
  const meant = meantFiles(environment, filled);
  const known = meant.find(({ file }) => outputs.has(file.toLowerCase()));
  if (known) return { original: known.file, isGuess: known.isGuess };
  if (text !== filled || meant.some(({ file }) => existsSync(file))) return undefined;
  const original = flowEndingLike(withoutFileScheme(text), originalOf(environment.data), originals);
  return original ? { original, isGuess: true } : undefined;
}

/**
 * Points a converted flow at the converted forms of the flows that it runs, and gives a finding for each that it had to
 * guess. `outputs` is by original, in small letters.
 */
export async function linkFlows(
  loaded: LoadedFlow,
  outputs: Map<string, string>,
  originals: Nearby,
): Promise<Finding[]> {
  const environment = createEnvironment(loaded);
  const guesses: Finding[] = [];
  await changeTexts(loaded.flow, (text, { control }, _path, { name, type }) => {
    const link = control === "flow" ? linkOf(text, environment, outputs, originals) : undefined;
    const output = link && outputs.get(link.original.toLowerCase());
    if (!output) return undefined;
    if (link.isGuess) {
      const reason = `${text} is not here. It now runs ${pathWithin(originals.root, link.original)}, which is a guess: check it`;
      guesses.push({ step: name, type, reason });
    }
    return `\${FLOW_FOLDER}/${pathWithin(dirname(loaded.file), output)}`;
  });
  return guesses;
}
