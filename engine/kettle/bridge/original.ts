// What a generated transformation or job takes over from the flow: the step's own XML, connections and variables.
import { fillVariables, variablesIn } from "../../../shared/variables.ts";
import { messageOf, SettingError } from "../../base/errors.ts";
import type { Environment } from "../../sdk/environment/environment.ts";
import { mappedPath, withoutFileScheme } from "../../sdk/environment/flow-paths.ts";
import type { Tags } from "../mapping/write-xml.ts";
import { element } from "../mapping/write-xml.ts";
import type { XmlNode } from "../mapping/xml.ts";
import { parseXml } from "../mapping/xml.ts";
import { connectionsFor } from "./connections.ts";
import type { KettleSession } from "./installation.ts";
import type { Original } from "./settings.ts";

/** Kettle and its Java know these better. */
const KETTLES_OWN = /^(Internal\.Kettle|java|os|user|file|path|line)\./;

export function parsedSetting(settings: Original, key: "xml" | "connections"): XmlNode {
  try {
    return parseXml(key === "xml" ? settings.xml : `<connections>${settings.connections ?? ""}</connections>`, "XML");
  } catch (error) {
    throw new SettingError(key, messageOf(error));
  }
}

/**
 * Kettle replaces variables only in some settings, and its `Internal` ones would tell of the generated file. So those,
 * and the variables that the import put in place of passwords, are filled in here. Mapped folders are applied too.
 */
function fillIn(node: XmlNode, environment: Environment): XmlNode {
  const { flow, project } = environment.data;
  function valueOf(name: string): string | undefined {
    if (flow.imported?.passwords?.includes(name)) return environment.variable(name);
    return name.startsWith("Internal.") && !KETTLES_OWN.test(name) ? environment.lookUp(name)?.value : undefined;
  }
  node.forEachText((leaf) => {
    leaf.content = fillVariables(leaf.content, valueOf);
    const filled = environment.fill(leaf.content);
    const isMapped = !filled.includes("\n") && mappedPath(withoutFileScheme(filled), project?.settings.paths);
    if (isMapped) leaf.content = environment.path(filled);
  });
  return node;
}

/** The flow's variables, and those of the system that the settings name. Other steps' passwords stay here. */
function variablesFor({ xml, connections = "" }: Original, environment: Environment): [string, string][] {
  const { variables, flow } = environment.data;
  const own = [...variables.keys()].filter((name) => !flow.imported?.passwords?.includes(name));
  return [...new Set([...own, ...variablesIn(xml + connections)])].flatMap((name) => {
    const found = environment.lookUp(name);
    if (!found || found.value.includes("\0") || (found.source === "built-in" && KETTLES_OWN.test(name))) return [];
    // A password may stand inside another variable's value.
    const value = fillVariables(found.value, (inner) =>
      flow.imported?.passwords?.includes(inner) ? environment.lookUp(inner)?.value : undefined,
    );
    return [[name, value]];
  });
}

export interface Carried {
  node: XmlNode;
  connections: XmlNode[];
  variables: [name: string, value: string][];
  /** For the top of the file: its name, and the variables as parameters. */
  heading: Tags;
}

export async function carryOver(settings: Original, session: KettleSession): Promise<Carried> {
  const { environment } = session.surroundings;
  const node = fillIn(parsedSetting(settings, "xml"), environment);
  const originals = fillIn(parsedSetting(settings, "connections"), environment).children;
  const variables = variablesFor(settings, environment);
  const heading = {
    name: environment.data.flow.name,
    parameters: { parameter: variables.map(([name, value]) => ({ name, default_value: value })) },
    // A connection in the user's own shared.xml would hide one of these.
    shared_objects_file: session.write("shared.xml", element("sharedobjects", {})),
  };
  return { node, connections: await connectionsFor(node, originals, environment), variables, heading };
}
