import { basename } from "node:path";
import type { Problem } from "../../../shared/analysis.ts";
import type { Step } from "../../../shared/flow.ts";
import { openChild } from "../planning/child-flow.ts";
import type { Environment } from "../../sdk/environment/environment.ts";
import { createEnvironment } from "../../sdk/environment/environment.ts";
import { HOW_TO_NAME_KETTLE, namedKettle } from "../../sdk/environment/kettle-installation.ts";
import { resolveGraph } from "../planning/graph.ts";
import { JobGraph } from "./job-graph.ts";

function reachedEntries(graph: JobGraph, starts: string[]): Step[] {
  return [...graph.entries.values()]
    .map(({ entry }) => entry)
    .filter(({ name }) => [...starts, ...graph.handlers].some((start) => graph.leadsTo(start, name)));
}

async function placeholdersBelow({ type, settings }: Step, parent: Environment, seen: Set<string>): Promise<string[]> {
  if (type !== "job" && type !== "transformation") return [];
  // A flow that cannot be opened yet may be named by a later variable, or be written by an earlier entry.
  const open = async () => openChild(parent, parent.expand(String(settings.file)), {});
  const child = await open().catch(() => undefined);
  if (!child || seen.has(child.loaded.file)) return [];
  const { flow, file } = child.loaded;
  seen.add(file);
  const environment = createEnvironment(child.loaded, child.inputs, parent);
  const isPlaceholder = (step: Step) =>
    step.type === "placeholder" || (step.type === "kettle" && !namedKettle(environment));
  let reached: Step[] = [];
  if (flow.kind === "job") {
    const graph = await JobGraph.of(flow);
    reached = reachedEntries(graph, graph.starts);
  } else if (flow.steps.some(isPlaceholder)) {
    const { steps } = await resolveGraph(flow, (text) => environment.expand(text));
    reached = [...steps.values()].filter(({ active }) => active).map(({ step }) => step);
  }
  const found = reached
    .filter(isPlaceholder)
    .map(
      ({ name, type: own, settings: { originalType, reasons = [] } }) =>
        `"${name}" in ${basename(file)} (${String(originalType)}) could not be imported: ${(reasons as string[]).join("; ")}${own === "kettle" ? `. ${HOW_TO_NAME_KETTLE}` : ""}`,
    );
  for (const entry of flow.kind === "job" ? reached : [])
    found.push(...(await placeholdersBelow(entry, environment, seen)));
  return found;
}

/** What could not be imported in the flows that a job may run. Knowing it beforehand saves the job from stopping halfway. */
export async function notImportedBelow(graph: JobGraph, environment: Environment, first?: string): Promise<Problem[]> {
  const seen = new Set([environment.data.file]);
  const problems: Problem[] = [];
  for (const entry of reachedEntries(graph, first === undefined ? graph.starts : [first]))
    for (const message of await placeholdersBelow(entry, environment, seen))
      problems.push({ severity: "error", step: entry.name, message });
  return problems;
}
