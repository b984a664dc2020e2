// A step or entry that cannot be carried over keeps its XML, and runs in the user's own Kettle.
import { mentions } from "../bridge/mentions.ts";
import { inputFrom, outputTo } from "../bridge/settings.ts";
import type { MappedStep, MappingContext } from "../mapping/mapping.ts";
import { changed } from "../mapping/write-xml.ts";
import type { XmlNode } from "../mapping/xml.ts";
import { xmlWithoutPasswords } from "./hide-passwords.ts";
import type { Passwords } from "../../base/obfuscated-passwords.ts";

/** These work with other steps, the calling flow or the job's results, which the generated file does not have. */
const NEEDS_ITS_FLOW =
  /^(|SPECIAL|MappingInput|MappingOutput|(Rows|Files)(From|To)Result|StepsMetrics|BlockUntilStepsFinish)$/i;
const RUNS_A_FLOW = /^(TRANS|JOB|Mapping|SimpleMapping|TransExecutor|JobExecutor|MetaInject|SingleThreader)$/i;

/** Where it stands and on which servers it runs. */
const placeTags = ["gui", "xloc", "yloc", "draw", "nr", "description", "partitioning", "cluster_schema", "remotesteps"];

function canRunAlone(node: XmlNode, type: string): boolean {
  if (NEEDS_ITS_FLOW.test(type) || !/^(none)?$/i.test(node.text("partitioning/method")?.trim() ?? "")) return false;
  if (/^SystemInfo$/i.test(type))
    return !node.all("fields/field/type").some(({ content }) => /previous|argument|batch|range/i.test(content));
  // Kettle is not connected to a repository, so it finds a flow only by its file.
  return !RUNS_A_FLOW.test(type) || node.text("filename") !== undefined;
}

function namedAmong(steps: string[], node: XmlNode): string[] {
  const texts = new Set<string>();
  for (const child of node.children.filter(({ name }) => name !== "name" && name !== "type"))
    child.forEachText(({ content }) => texts.add(content.toLowerCase()));
  const isInCode = (step: string) => [...texts].some((text) => text.includes(`"${step}"`));
  return steps.filter((step) => texts.has(step.toLowerCase()) || isInCode(step.toLowerCase()));
}

export interface Leaving {
  isEntry: boolean;
  reasons: string[];
  /** Every connection that the file can use. */
  connections: XmlNode[];
  passwords: Passwords;
}

/** Undefined if it cannot run apart from its flow. */
export function leftToKettle(node: XmlNode, context: MappingContext, leaving: Leaving): MappedStep | undefined {
  const { isEntry, reasons, passwords } = leaving;
  const originalType = node.text("type")?.trim() ?? "";
  if (context.dialect !== "kettle" || !canRunAlone(node, originalType)) return undefined;
  const own = changed(node, {}, placeTags);
  const byVariable = node.text("connection")?.includes("${");
  const connections = leaving.connections
    .filter((connection) => byVariable || mentions(own, connection.text("name")!))
    .map((connection) =>
      xmlWithoutPasswords(connection, (text) => passwords.reference(connection.text("name")!, text)),
    );
  const xml = xmlWithoutPasswords(own, context.password);
  const settings = { originalType, reasons, xml, connections: connections.join("") || undefined };
  if (isEntry) return { type: "kettle", settings };
  const sources = namedAmong(context.previous, own);
  // Rows that are not sent to a named step go to every next one, so then each needs an output.
  const targets = namedAmong(context.next, own).length > 0 ? context.next : [];
  return {
    type: "kettle",
    settings: {
      ...settings,
      ...(sources.length > 0 && { sources }),
      ...(targets.length > 0 && { targets }),
    },
    inputs: Object.fromEntries(sources.map((step) => [step, inputFrom(step)])),
    outputs: Object.fromEntries(targets.map((step) => [step, outputTo(step)])),
  };
}
