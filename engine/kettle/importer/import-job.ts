import type { Flow, Hop, Step } from "../../../shared/flow.ts";
import { reachable } from "../../../shared/graph.ts";
import { ALWAYS, FAILURE } from "../../../shared/job.ts";
import type { Importing } from "./import-step.ts";
import { importStep } from "./import-step.ts";
import { importCheckpointLimits } from "./logging.ts";
import { positionOf } from "./layout.ts";
import type { XmlNode } from "../mapping/xml.ts";
import { withKettleJobSettings } from "../../storage/formats/kettle-job-settings.ts";

const keyOf = (name: string | undefined, number: number | undefined) => `${number ?? 0} ${name ?? ""}`;

/** An entry may be drawn several times, under one name and with a number for each. Each becomes an entry of its own. */
function namedEntries(root: XmlNode) {
  const nodes = root.all("entries/entry", "actions/action", "entry");
  const written = new Set(nodes.map((node) => node.text("name")));
  const named = new Map<string, XmlNode>();
  const names = new Map<string, string>();
  for (const node of nodes) {
    const own = node.text("name") ?? "Entry";
    let name = own;
    for (let count = 2; named.has(name) || (name !== own && written.has(name)); count++) name = `${own} ${count}`;
    named.set(name, node);
    const key = keyOf(node.text("name"), node.number("nr"));
    if (!names.has(key)) names.set(key, name);
  }
  return { named, names };
}

/** Kettle's Enterprise Edition marks a checkpoint among an entry's attributes. */
const isCheckpoint = (node: XmlNode) =>
  node
    .all("attributes/group/attribute", "attributes_kjc/group/attribute")
    .some((attribute) => attribute.text("key") === "CheckpointMark" && attribute.flag("value"));

export async function importJob(
  root: XmlNode,
  importing: Importing,
): Promise<Pick<Flow, "steps" | "hops" | "layout" | "checkpoints">> {
  const { named, names } = namedEntries(root);
  const drawn = root.all("hops/hop").flatMap((node): Hop[] => {
    const [from, to] = ["from", "to"].map((end) => names.get(keyOf(node.text(end), node.number(`${end}_nr`))));
    const output = node.flag("unconditional") ? ALWAYS : node.flag("evaluation", true) ? undefined : FAILURE;
    const disabled = !node.flag("enabled", true) || undefined;
    return from === undefined || to === undefined ? [] : [{ from, to, output, disabled }];
  });
  const enabled = drawn.filter((hop) => !hop.disabled);

  const steps: Step[] = [];
  for (const [name, node] of named) {
    const neighbours = {
      previous: enabled.filter((hop) => hop.to === name).map((hop) => hop.from),
      next: enabled.filter((hop) => hop.from === name).map((hop) => hop.to),
      routesErrors: false,
      upstream: () => [...reachable(enabled, name, "upstream")],
    };
    const { type, settings, common } = await importStep(node, name, neighbours, importing);
    steps.push({
      name,
      type,
      settings,
      description: node.text("description"),
      parallel: node.flag("parallel") || undefined,
      checkpoint: isCheckpoint(node) || undefined,
      ...common,
    });
  }
  const starts = new Set(steps.filter(({ type }) => type === "start").map(({ name }) => name));
  return withKettleJobSettings({
    steps,
    checkpoints: importCheckpointLimits(root),
    hops: drawn.map((hop) => (starts.has(hop.from) ? { ...hop, output: ALWAYS } : hop)),
    layout: Object.fromEntries([...named].map(([name, node]) => [name, positionOf(node)])),
  });
}
