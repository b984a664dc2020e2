import type { Problem } from "../../../shared/analysis.ts";
import { MAIN } from "../../../shared/flow.ts";
import { inFlowOrder, reachable } from "../../../shared/graph.ts";
import { accountingOf, hasIndependentRows, positionOf } from "../../sdk/plan-traits.ts";
import type { MarkedWriting } from "../../sdk/markers.ts";
import type { StepPlan } from "../../sdk/step.ts";
import type { Link } from "./graph.ts";
import { deletesFirst } from "./delete-order.ts";
import type { ParentFirst } from "./parent-order.ts";
import type { FlowPlan, PlannedStep } from "./plan.ts";

/** How the steps of a resumable flow take part in its load. */
export interface LoadShape {
  /** The steps that markers pass. The others only fill side inputs, and every run reads those whole. */
  marked: Set<string>;
  /** They are read one after another: see `sourcesInOrder`. */
  sources: string[];
  /** By step, the transaction or file that it writes in. */
  writers: Map<string, string>;
  /** The transactions in the order that they commit. */
  commitOrder: string[];
  links: Link[];
  /** The positions of its sources say how far it has come. */
  goesByPositions: boolean;
}

/** A connection that cannot be worked out is reported where it is opened. */
function transactionOf({ place, transaction }: MarkedWriting): string {
  try {
    return transaction();
  } catch {
    return JSON.stringify(place);
  }
}

/** Each writer with the writers in other transactions that its rows go on to. */
const handovers = ({ writers, links }: Pick<LoadShape, "writers" | "links">) =>
  [...writers].flatMap(([from, transaction]) =>
    [...reachable(links, from, "downstream")]
      .filter((to) => writers.has(to) && writers.get(to) !== transaction)
      .map((to) => ({ from, to })),
  );

/**
 * An output commits before those that its rows came through. After a kill between two commits, the outputs that are
 * behind can then be given their rows again without any of them passing an output that is ahead.
 */
export function loadShapeOf({ steps }: FlowPlan): LoadShape {
  const active = [...steps.values()].filter((step) => step.active);
  const links = active.flatMap(({ outgoing }) => outgoing);
  const mainLinks = links.filter(({ input }) => input === MAIN);
  const ends = active.filter(({ outgoing, plan }) => outgoing.length === 0 || plan?.effects);
  const marked = new Set(ends.flatMap(({ step }) => [step.name, ...reachable(mainLinks, step.name, "upstream")]));
  const sources = [...marked].filter((name) => !mainLinks.some(({ to }) => to === name)).sort();
  const writers = new Map(
    active.flatMap(({ step, plan }) =>
      plan?.commitsAtMarkers ? [[step.name, transactionOf(plan.commitsAtMarkers)]] : [],
    ),
  );
  const before = handovers({ writers, links }).map(({ from, to }) => ({
    from: writers.get(to)!,
    to: writers.get(from)!,
  }));
  const commitOrder = inFlowOrder([...new Set(writers.values())], before);
  const goesByPositions = sources.some((name) => positionOf(steps.get(name)!.plan)?.movesAtMarkers);
  return { marked, sources, writers, links, commitOrder, goesByPositions };
}

/** By name, except that the sources of a table come before those of the tables that refer to it. */
export function sourcesInOrder({ sources, links }: LoadShape, parentsFirst: ParentFirst[]): string[] {
  const sourcesOf = (step: string) => sources.filter((name) => reachable(links, step, "upstream").has(name));
  const before = parentsFirst.flatMap((pair) => {
    const first = sourcesOf(pair.from);
    const later = sourcesOf(pair.to).filter((name) => !first.includes(name));
    return first.flatMap((from) => later.map((to) => ({ from, to })));
  });
  return [...new Set([...inFlowOrder(sources, before), ...sources])];
}

function whyNot(
  plan: StepPlan,
  { step, incoming }: PlannedStep,
  { marked, writers, commitOrder, goesByPositions }: LoadShape,
): string | undefined {
  if (plan.whyNoResume ?? plan.whyAllRows) return plan.whyNoResume ?? plan.whyAllRows;
  if (step.roundRobin && commitOrder.length > 1) return "deals its rows out among outputs that commit separately";
  if (step.waitFor?.length) return "waits for other steps to finish";
  if (incoming.some(({ input, from }) => input !== MAIN && marked.has(from)))
    return "looks rows up among those that are being loaded";
  const sharing = [...writers].find(([name, own]) => name !== step.name && own === writers.get(step.name))?.[0];
  if (sharing && "file" in plan.commitsAtMarkers!.place) return `writes the same file as "${sharing}"`;
  if (plan.commitsAtMarkers) return (step.copies ?? 1) > 1 ? "has copies, which commit apart" : undefined;
  if (plan.effects) return "does things that cannot be committed together with a position";
  if (plan.kind === "source" && goesByPositions && !plan.position?.movesAtMarkers)
    return "has no cursor, while another source has one";
  if (plan.kind === "source") return plan.givesMarkers ? undefined : "cannot start in the middle of its rows";
  if (plan.resumesByCount) return undefined;
  if (plan.kind === "gathering") return "works on all rows together";
  if (accountingOf(plan) === "delegates") return "hands its rows to another flow";
  return plan.whyNoRetry ?? (hasIndependentRows(plan) ? undefined : "depends on the rows that came before");
}

function whyNoHandover(from: PlannedStep, to: string, { writers, commitOrder }: LoadShape): string | undefined {
  const arriving = new Set(from.inputFields[MAIN]?.map(({ name }) => name));
  const added = from.plan!.fields.find(({ name }) => !arriving.has(name));
  if (added) return `passes ${added.name} on to "${to}", which commits separately`;
  return commitOrder.includes(writers.get(to)!) ? undefined : `passes rows to "${to}" and back to its own connection`;
}

/** What keeps a flow from being resumed with every row landing exactly once. */
export function resumeProblems(flowPlan: FlowPlan): Problem[] {
  const shape = loadShapeOf(flowPlan);
  const reasons = new Map<string, string | undefined>();
  for (const [name, planned] of flowPlan.steps)
    if (planned.plan && shape.marked.has(name)) reasons.set(name, whyNot(planned.plan, planned, shape));
  for (const { from, to } of handovers(shape))
    reasons.set(from, reasons.get(from) ?? whyNoHandover(flowPlan.steps.get(from)!, to, shape));
  for (const { deleter, writer } of deletesFirst([...flowPlan.steps.values()]))
    reasons.set(
      writer,
      reasons.get(writer) ?? `must wait until "${deleter}" has deleted all its rows from the same table`,
    );
  const problems = [...reasons].flatMap(([step, reason]): Problem[] =>
    reason ? [{ severity: "error", step, message: `The flow is set to be resumable, but this step ${reason}` }] : [],
  );
  const isPlanned = [...flowPlan.steps.values()].every(({ active, plan }) => !active || plan);
  if (problems.length > 0 || shape.writers.size > 0 || !isPlanned) return problems;
  return [
    { severity: "warning", message: "The flow is set to be resumable, but it writes nothing that could be resumed" },
  ];
}
