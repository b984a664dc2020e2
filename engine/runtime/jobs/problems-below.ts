import { basename } from "node:path";
import type { Problem } from "../../../shared/analysis.ts";
import type { Step } from "../../../shared/flow.ts";
import { openChild } from "../planning/child-flow.ts";
import type { Environment } from "../../sdk/environment/environment.ts";
import { createEnvironment } from "../../sdk/environment/environment.ts";
import { HOW_TO_NAME_KETTLE, namedKettle } from "../../sdk/environment/kettle-installation.ts";
import { parseSettings, UnknownSettingError } from "../../sdk/parse-settings.ts";
import type { StepDefinition } from "../../sdk/step.ts";
import { resolveGraph } from "../planning/graph.ts";
import { JobGraph, severityOf, usualEntries } from "./job-graph.ts";

/** A step or entry that may run, and whether its flow fails if it does. */
interface Reached {
  step: Step;
  definition?: Pick<StepDefinition, "settings">;
  severity: Problem["severity"];
}

type Fault = Pick<Problem, "severity" | "message">;

function reachedEntries(graph: JobGraph, starts: string[]): Reached[] {
  const usual = usualEntries(graph, starts);
  return [...graph.entries.values()]
    .filter(({ entry }) => [...starts, ...graph.handlers].some((start) => graph.leadsTo(start, entry.name)))
    .map((each) => ({ step: each.entry, definition: each.definition, severity: severityOf(each, graph, usual) }));
}

/** What is wrong with a step's settings whatever values its variables get. As in Kettle, an imported flow's values wait for their step. */
function settingFaults({ step, definition }: Reached, { conventions }: Environment): string[] {
  if (!definition) return [`There is no type "${step.type}"`];
  const isFixed = (key?: string | number) =>
    conventions.undefinedVariables !== "keep" &&
    !JSON.stringify(key === undefined ? step.settings : (step.settings[key] ?? step.settings)).includes("${");
  return (parseSettings(definition.settings, step.settings).errors ?? [])
    .filter((error) => error instanceof UnknownSettingError || isFixed(error.setting[0]))
    .map(({ message }) => message);
}

async function faultsBelow(caller: Reached, parent: Environment, seen: Set<string>): Promise<Fault[]> {
  const { type, settings } = caller.step;
  if (!["job", "transformation", "sub-transformation"].includes(type)) return [];
  // A flow that cannot be opened yet may be named by a later variable, or be written by an earlier entry.
  const open = async () => openChild(parent, parent.expand(String(settings.file)), {});
  const child = await open().catch(() => undefined);
  // A flow that has given only warnings is looked at again if the job turns out to need it.
  const visit = `${caller.severity} ${child?.loaded.file}`;
  if (!child || seen.has(visit) || seen.has(`error ${child.loaded.file}`)) return [];
  seen.add(visit);
  const { flow, file } = child.loaded;
  const environment = createEnvironment(child.loaded, child.inputs, parent);
  let reached: Reached[];
  if (flow.kind === "job") {
    const graph = await JobGraph.of(flow);
    reached = reachedEntries(graph, graph.starts);
  } else {
    const { steps } = await resolveGraph(flow, (text) => environment.expand(text));
    reached = [...steps.values()].filter(({ active }) => active).map((each) => ({ ...each, severity: "error" }));
  }
  const found: Fault[] = [];
  for (const each of reached) {
    const { name, type: own, settings: given } = each.step;
    const place = `"${name}" in ${basename(file)}`;
    const severity = caller.severity === "error" ? each.severity : "warning";
    if (own === "placeholder" || (own === "kettle" && !namedKettle(environment))) {
      const reasons = ((given.reasons ?? []) as string[]).join("; ");
      const message = `${place} (${String(given.originalType)}) could not be imported: ${reasons}${own === "kettle" ? `. ${HOW_TO_NAME_KETTLE}` : ""}`;
      found.push({ severity: "error", message });
      continue;
    }
    found.push(...settingFaults(each, environment).map((message) => ({ severity, message: `${place}: ${message}` })));
    found.push(...(await faultsBelow({ ...each, severity }, environment, seen)));
  }
  return found;
}

/** The faulty settings, and what could not be imported, in the flows that a job may run. Knowing them saves it from stopping halfway. */
export async function problemsBelow(graph: JobGraph, environment: Environment, first?: string): Promise<Problem[]> {
  const seen = new Set([`error ${environment.data.file}`]);
  const problems: Problem[] = [];
  for (const entry of reachedEntries(graph, first === undefined ? graph.starts : [first]))
    for (const fault of await faultsBelow(entry, environment, seen)) problems.push({ ...fault, step: entry.step.name });
  return problems;
}
