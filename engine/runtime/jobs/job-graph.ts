import type { Analysis, Problem, StepAnalysis } from "../../../shared/analysis.ts";
import type { Flow, Hop, Step } from "../../../shared/flow.ts";
import { MAIN } from "../../../shared/flow.ts";
import { reachable } from "../../../shared/graph.ts";
import { ALWAYS, FAILURE, ON_FAILURE, SUCCESS, usualOutputs } from "../../../shared/job.ts";
import { detailsOf, messageOf, SettingError } from "../../base/errors.ts";
import type { Environment } from "../../sdk/environment/environment.ts";
import { parseSettings, UnknownSettingError } from "../../sdk/parse-settings.ts";
import type { EntryDefinition } from "../../sdk/entry.ts";
import { entryRegistry } from "../../sdk/registry.ts";
import { disabledGroupProblems } from "./disabled-groups.ts";

const START = "start";
export const JOIN = "join";

export interface GraphEntry {
  entry: Step;
  definition?: EntryDefinition;
}

/** The entries of a job and the hops between them that can be taken. */
export class JobGraph {
  readonly entries: Map<string, GraphEntry>;
  readonly hops: Hop[];
  readonly #after = new Map<string, Set<string>>();

  private constructor(flow: Flow, entries: GraphEntry[]) {
    this.entries = new Map(entries.map((each) => [each.entry.name, each]));
    this.hops = flow.hops.filter((hop) => !hop.disabled && this.isOn(hop.from) && this.isOn(hop.to));
  }

  static async of(flow: Flow): Promise<JobGraph> {
    const load = async (entry: Step) => ({ entry, definition: await entryRegistry.get(entry.type)?.load() });
    return new JobGraph(flow, await Promise.all(flow.steps.map(load)));
  }

  get starts(): string[] {
    return this.#ofType(START);
  }

  /** Where the job goes on once it has failed. */
  get handlers(): string[] {
    return this.#ofType(ON_FAILURE);
  }

  /** Whether an entry runs only after the job has failed. */
  onlyHandlesFailure(name: string): boolean {
    const isReachedFrom = (roots: string[]) => roots.some((root) => this.leadsTo(root, name));
    return isReachedFrom(this.handlers) && !isReachedFrom(this.starts);
  }

  #ofType(type: string): string[] {
    return [...this.entries].filter(([, { entry }]) => entry.type === type && !entry.disabled).map(([name]) => name);
  }

  isOn(name: string): boolean {
    return this.entries.has(name) && !this.entry(name).disabled;
  }

  entry(name: string): Step {
    const found = this.entries.get(name);
    if (!found) throw new Error(`There is no entry "${name}"`);
    return found.entry;
  }

  /** The entries that follow an outcome, in the order of their hops. */
  next(from: string, success: boolean): string[] {
    const taken = [ALWAYS, success ? SUCCESS : FAILURE];
    return [
      ...new Set(
        this.hops.filter((hop) => hop.from === from && taken.includes(hop.output ?? SUCCESS)).map(({ to }) => to),
      ),
    ];
  }

  /** Whether a job that is about to run `from` may come to `to`. */
  leadsTo(from: string, to: string): boolean {
    if (!this.#after.has(from)) this.#after.set(from, reachable(this.hops, from, "downstream"));
    return from === to || this.#after.get(from)!.has(to);
  }
}

function problemsOf(
  { entry, definition }: GraphEntry,
  graph: JobGraph,
  environment: Environment,
  ofSettings: Problem["severity"],
): Problem[] {
  const problem = (error: unknown): Problem => {
    return {
      severity: typeof error === "string" ? "error" : ofSettings,
      step: entry.name,
      message: messageOf(error),
      ...detailsOf(error),
    };
  };
  if (!definition) return [problem(`There is no type of entry called "${entry.type}"`)];
  const outputs = (definition.outputs ?? usualOutputs).map(({ name }) => name);
  const stray = graph.hops.find(
    ({ from, output }) =>
      from === entry.name && output !== undefined && !usualOutputs.some(({ name }) => name === output),
  );
  if (stray)
    return [
      problem(`The hop to "${stray.to}" leaves from "${stray.output}", which is not one of: ${outputs.join(", ")}`),
    ];

  const mayBeSet = [...graph.entries].some(
    ([name, other]) => other.definition?.setsVariables && name !== entry.name && graph.leadsTo(name, entry.name),
  );
  let waitsForVariables = false;
  const expand = (text: string) => {
    waitsForVariables ||= mayBeSet && text.includes("${");
    return environment.expand(text);
  };
  const parsed = parseSettings(definition.settings, entry.settings, expand);
  // Settings that use variables are checked when the entry runs, if an entry before it may set them.
  const usesVariable = ({ setting }: SettingError) =>
    String(
      setting.reduce<unknown>((value, key) => (value as Record<string, unknown> | undefined)?.[key], entry.settings),
    ).includes("${");
  if (parsed.errors) {
    // No value of a variable could mend a wrong key, and one that is undefined ends the parsing before keys are seen.
    const isUnknown = (error: SettingError) => error instanceof UnknownSettingError;
    const unknown = parseSettings(definition.settings, entry.settings).errors?.filter(isUnknown) ?? [];
    const others = parsed.errors.filter((error) => !isUnknown(error) && !(waitsForVariables && usesVariable(error)));
    return [...others, ...unknown].map(problem);
  }
  try {
    if (!waitsForVariables) definition.check?.(parsed.settings, environment);
    return [];
  } catch (error) {
    return [problem(error)];
  }
}

/**
 * An entry whose settings could never work refuses the job, unless the job can succeed in spite of it: a hop takes its
 * failure, or only a failure leads to it. One that is unknown or was not imported always does.
 */
export function severityOf(
  { entry, definition }: GraphEntry,
  graph: JobGraph,
  usual: Set<string>,
): Problem["severity"] {
  const isNeeded = usual.has(entry.name) && graph.next(entry.name, false).length === 0;
  return isNeeded || !definition || definition.hidden ? "error" : "warning";
}

/** The entries that a run may come to without any failure. */
export function usualEntries(graph: JobGraph, starts: string[]): Set<string> {
  const onSuccess = graph.hops.filter(({ output }) => output !== FAILURE);
  return new Set(starts.flatMap((start) => [start, ...reachable(onSuccess, start, "downstream")]));
}

function handlerProblems(graph: JobGraph): Problem[] {
  const { handlers } = graph;
  const problems = handlers
    .slice(1)
    .map((step): Problem => ({ severity: "error", step, message: "A job can have only one On failure entry" }));
  for (const { from, to } of graph.hops.filter((hop) => handlers.includes(hop.to)))
    problems.push({ severity: "error", step: to, message: `It runs by itself. Remove the hop from "${from}"` });
  for (const [step, { entry }] of graph.entries) {
    if (entry.checkpoint && graph.onlyHandlesFailure(step))
      problems.push({ severity: "error", step, message: "An entry of the failure handler cannot be a checkpoint" });
  }
  return problems;
}

/** Checks the entries that a run from `first`, or from Start, may come to. It runs nothing. */
export function analyseGraph(graph: JobGraph, environment: Environment, first?: string): Analysis {
  const starts = first === undefined ? graph.starts : [first];
  const problems = handlerProblems(graph);
  if (starts.length !== 1)
    problems.push({ severity: "error", step: starts[1], message: "A job needs exactly one Start entry" });
  const usual = usualEntries(graph, starts);
  const steps = [...graph.entries].map(([name, each]): [string, StepAnalysis] => {
    const { entry, definition } = each;
    const handlesFailure = graph.onlyHandlesFailure(name);
    const active = [...starts, ...graph.handlers].some((start) => graph.leadsTo(start, name));
    if (active) problems.push(...problemsOf(each, graph, environment, severityOf(each, graph, usual)));
    const written = definition && parseSettings(definition.settings, entry.settings);
    const caption = written && !written.errors ? definition.caption(written.settings) : "";
    const ports = { inputs: definition?.inputs ?? [{ name: MAIN }], outputs: definition?.outputs ?? usualOutputs };
    return [name, { caption, ...ports, active, handlesFailure, inputFields: {}, outputFields: {} }];
  });
  return { steps: Object.fromEntries(steps), problems };
}

export async function analyseJob(flow: Flow, environment: Environment): Promise<Analysis> {
  const { steps, problems } = analyseGraph(await JobGraph.of(flow), environment);
  return { steps, problems: [...problems, ...disabledGroupProblems(flow, (name) => steps[name].active)] };
}
