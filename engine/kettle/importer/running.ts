// How Kettle runs a transformation's steps, whatever their type: copies, partitions, clusters and transactions.
import type { Hop, Step } from "../../../shared/flow.ts";
import { isNotImported } from "../../../shared/flow.ts";
import type { Importing } from "./import-step.ts";
import type { MappingContext } from "../mapping/mapping.ts";
import type { XmlNode } from "../mapping/xml.ts";
import { ownValue } from "../../../shared/names.ts";

const MOST_COPIES = 256;

/** What the variables about a step's copy are when there is one copy. */
const soleCopy: Record<string, string> = {
  CopyNr: "0",
  "Unique.Number": "0",
  "Unique.Count": "1",
  "Partition.Number": "0",
};

/** Fills in the step's own variables, and says whether any of them tells its copies apart. */
function fillInStepVariables(node: XmlNode, name: string): boolean {
  let varies = false;
  node.forEachText((leaf) => {
    if (!leaf.content.includes("${Internal.")) return;
    leaf.content = leaf.content.replace(/\$\{Internal\.(?:Step|Transform)\.([\w.]+)\}/g, (written, what: string) => {
      if (what === "Name") return name;
      varies = true;
      return Object.hasOwn(soleCopy, what) ? soleCopy[what] : written;
    });
  });
  return varies;
}

/** The copies that a step runs in, if several. Reports what they, or partitions, would have done differently in Kettle. */
export function copiesOf(node: XmlNode, context: MappingContext, known: Importing["known"]): number | undefined {
  const varies = fillInStepVariables(node, context.name);
  if (node.text("cluster_schema")) context.differs("It runs here, not on a cluster");
  if (!/^(none)?$/i.test(node.text("partitioning/method")?.trim() ?? "")) {
    const repeats = /mirror/i.test(node.text("partitioning/method")!) || context.previous.length === 0;
    if (varies || repeats) context.unsupported("It does its work once for each partition");
    else context.differs("It is not partitioned: one copy takes all rows");
    return undefined;
  }
  const written = node.text("copies")?.trim() ?? "1";
  const copies = Math.floor(
    Number(written.replace(/\$\{([^{}]+)\}/, (_, name: string) => ownValue(known, name) ?? "1")),
  );
  if (written.includes("${")) context.differs(`Its number of copies is fixed, in place of ${written}`);
  if (!(copies > 1)) return undefined;
  if (context.previous.length > 0 && !varies) return Math.min(copies, MOST_COPIES);
  const givesRows = !/Output$/i.test(node.text("type") ?? "");
  if (context.previous.length === 0 && givesRows && !varies && !node.flag("parallel"))
    context.unsupported(`Each of its ${copies} copies gives all the rows again`);
  else if (varies) context.differs("It runs as one copy, with the copy number 0");
  return undefined;
}

/** Whether a step stays out of runs: Kettle did not draw it, or it was not carried over, and no rows reach or need it. */
export function isParked(node: XmlNode, name: string, type: string, hops: Hop[]): boolean {
  const own = hops.filter(({ from, to }) => from === name || to === name);
  if (own.length === 0 && !node.flag(["gui/draw", "draw"], true)) return true;
  // These do their work with no rows coming in, so leaving one out would change the result.
  if (!isNotImported(type) || /^ExecSQL$/i.test(node.text("type") ?? "")) return false;
  if (own.length === 0) return hops.some(({ disabled }) => !disabled);
  const arriving = own.filter(({ to }) => to === name);
  return (
    arriving.length > 0 && arriving.every(({ disabled }) => disabled) && !/input|^get/i.test(node.text("type") ?? "")
  );
}

/** With no commit sizes and no copies, a run's writers share a transaction that ends with the run. */
export function asOneTransaction(steps: Step[], { report }: Importing): void {
  for (const step of steps) {
    if (step.waitFor?.length) {
      const reason = "What the steps that it waits for have written is committed before it starts";
      report.differences.push({ step: step.name, type: step.type, reason });
    }
    if (step.type === "kettle") {
      const reason = "It runs in Kettle, outside the transaction of the other steps";
      report.differences.push({ step: step.name, type: String(step.settings.originalType), reason });
    }
    if (step.settings.connection === undefined) continue;
    delete step.settings.commitRows;
    delete step.settings.commitEach;
    delete step.copies;
  }
}
