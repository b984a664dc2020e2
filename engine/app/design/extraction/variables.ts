import { isDeepStrictEqual } from "node:util";
import type { Connection } from "../../../../shared/connection.ts";
import type { Flow, Parameter, Step } from "../../../../shared/flow.ts";
import { hasWord, ownValue } from "../../../../shared/names.ts";
import { mapSettings } from "../../../../shared/settings.ts";
import { fillVariables, variablesIn } from "../../../../shared/variables.ts";
import type { Environment, LoadedFlow } from "../../../sdk/environment/environment.ts";
import { createEnvironment } from "../../../sdk/environment/environment.ts";
import { settingsWith } from "../called-flows.ts";
import type { Child } from "./boundary.ts";
import { Refusal } from "./boundary.ts";

/** Other built-in variables, such as an imported flow's passwords, are never written into a flow. */
const NAMES_THE_FLOW = /^(FLOW_|Internal\.)/;

const reference = (name: string) => `\${${name}}`;

/** All the texts in some settings. Unlike their JSON, it has no keys or escapes that could be taken for names. */
function textOf(settings: unknown): string {
  const texts: string[] = [];
  mapSettings({}, settings, (value) => typeof value === "string" && texts.push(value));
  return texts.join("\n");
}

const settingsOf = (steps: Step[]) => steps.map(({ settings }) => settings);

/** Whether a text has a name as a word, in the same letter case. A script may ask for a variable without `${}`. */
const mentions = (text: string, name: string) => text.includes(name) && hasWord(text, name);

/** The connections that some steps may use. One that a variable names could be any. */
export function connectionsUsed(
  steps: Step[],
  connections: Record<string, Connection> = {},
): Record<string, Connection> {
  const text = textOf(settingsOf(steps));
  const isAny = steps.some(
    ({ settings: { connection } }) => typeof connection === "string" && connection.includes("${"),
  );
  return Object.fromEntries(Object.entries(connections).filter(([name]) => isAny || hasWord(text, name)));
}

const textUsed = (steps: Step[], { connections }: Environment) =>
  textOf([settingsOf(steps), connectionsUsed(steps, connections)]);

/**
 * The parameters that an extracted flow declares, so that it can be designed alone, and the values that its step passes.
 * It inherits all other variables, apart from those such as `FLOW_NAME` that each flow has for itself.
 */
export function handedDown(flow: Flow, child: LoadedFlow, environment: Environment) {
  const text = textUsed(child.flow.steps, environment);
  const needed = new Set(Object.keys(flow.parameters).filter((name) => mentions(text, name)));
  for (const name of needed)
    for (const other of variablesIn(ownValue(flow.parameters, name)?.default ?? "")) needed.add(other);
  const declared = Object.entries(flow.parameters).filter(
    ([name, parameter]) => needed.has(name) && parameter.default !== undefined,
  );
  const [here, there] = [
    { ...child, flow, file: environment.data.file },
    { ...child, flow: { ...child.flow, parameters: flow.parameters } },
  ].map((loaded) => createEnvironment(loaded, { environment: environment.data.environmentName }));
  const own = [...here.data.variables].filter(
    ([name, { value }]) => mentions(text, name) && there.lookUp(name)?.value !== value,
  );
  // An empty value would not be inherited by a parameter that is declared.
  const passed = new Set([...declared, ...own].map(([name]) => name));
  return {
    declared: Object.fromEntries(declared),
    passed: [...passed].map((name) => ({ name, value: reference(name) })),
  };
}

async function runsFlows(steps: Step[]): Promise<boolean> {
  const files = await Promise.all(steps.map((step) => settingsWith("flow", step, "transformation")));
  return files.flat().length > 0;
}

/** By name, the text that gives each variable of a child its value, for those that its parent's variables do not. */
async function ownVariables(parent: Flow, caller: Step, child: Child, environment: Environment) {
  const written = (caller.settings.parameters ?? []) as { name: string; value?: string }[];
  const given = new Map(written.map(({ name, value = "" }) => [name, String(value)]));
  const isShared = await runsFlows(parent.steps.filter((step) => step !== caller));
  const parentText = textUsed(
    parent.steps.filter((step) => step !== caller),
    environment,
  );
  const own = new Map<string, { text: string; isInner: boolean; keepsName: boolean }>();
  for (const [name, { value, source }] of child.environment.data.variables) {
    const outer = environment.lookUp(name);
    const declared = ownValue(child.flow.parameters, name);
    if (given.get(name) === reference(name)) continue;
    if (source === "parameter") own.set(name, { text: given.get(name)!, isInner: false, keepsName: false });
    else if (source === "default") {
      // Where it would have inherited a value that is given to the run, it still takes that.
      const isFree = !outer && !isShared && !mentions(parentText, name) && !given.has(name);
      own.set(name, { text: declared!.default!, isInner: true, keepsName: isFree && child.given.passParameters });
    } else if (source === "built-in" && NAMES_THE_FLOW.test(name) && outer?.value !== value)
      own.set(name, { text: value, isInner: false, keepsName: false });
  }
  return { own, given };
}

/**
 * Turns a child's own variables into parameters of its parent. One that could clash, or take another value than it has
 * now, gets the step's name before its own. `rewrite` gives settings the new names.
 */
export async function takenUp(parent: Flow, caller: Step, child: Child, environment: Environment) {
  const { own, given } = await ownVariables(parent, caller, child, environment);
  const text = textUsed(child.flow.steps, child.environment);
  const callsOthers = await runsFlows(child.flow.steps);
  // A flow that it runs may use any value that it is given, but has built-in variables of its own.
  const isHandedOn = (name: string) => callsOthers && (given.has(name) || Object.hasOwn(child.flow.parameters, name));
  const used = new Set(
    [...child.environment.data.variables.keys()].filter((name) => mentions(text, name) || isHandedOn(name)),
  );
  for (const name of used)
    if (own.get(name)?.isInner) for (const other of variablesIn(own.get(name)!.text)) used.add(other);

  const prefix = caller.name.toUpperCase().replaceAll(/[^\p{L}\p{N}]+/gu, "_");
  const newNames = new Map<string, string>();
  for (const [name, { keepsName }] of own) {
    if (!used.has(name) || keepsName) continue;
    const isTaken = (each: string) =>
      environment.lookUp(each) ?? child.environment.lookUp(each) ?? ownValue(parent.parameters, each);
    let free = `${prefix}_${name}`;
    for (let count = 2; isTaken(free); count++) free = `${prefix}_${name}_${count}`;
    newNames.set(name, free);
  }
  const renamed = (each: string) =>
    fillVariables(each, (name) => (newNames.has(name) ? reference(newNames.get(name)!) : undefined));
  const rewrite = <Value>(settings: Value) =>
    mapSettings({}, settings, (value) => (typeof value === "string" ? renamed(value) : value)) as Value;
  const scripts = (
    await Promise.all(child.flow.steps.map((step) => settingsWith("script", step, "transformation")))
  ).flat();
  const ofProject = textOf(connectionsUsed(child.flow.steps, environment.data.project?.settings.connections));
  for (const name of newNames.keys()) {
    const isAsked = [`"${name}"`, `'${name}'`].some(
      (quoted) => scripts.some((script) => script.text.includes(quoted)) || text.includes(`(${quoted}`),
    );
    if (isHandedOn(name) || isAsked || variablesIn(ofProject).includes(name))
      throw new Refusal(
        `${child.flow.name} has its own value for ${name}, which a script, a connection of the project or another flow reads by that name`,
      );
  }
  const added = [...own]
    .filter(([name]) => used.has(name))
    .map(([name, variable]): [string, Parameter] => [
      newNames.get(name) ?? name,
      { ...ownValue(child.flow.parameters, name), default: variable.isInner ? renamed(variable.text) : variable.text },
    ]);

  /** Call it with the environment of the flow that has taken them up. */
  function demandSameValues(flat: Environment): void {
    const differs = (name: string) =>
      flat.lookUp(newNames.get(name) ?? name)?.value !== child.environment.lookUp(name)?.value;
    const changed = [...used].find(differs);
    if (changed) throw new Refusal(`the variable ${changed} would have another value`);
  }
  return { parameters: { ...parent.parameters, ...Object.fromEntries(added) }, rewrite, demandSameValues };
}

/** The parent's connections, with those of the child that it lacks. */
export function joinedConnections(
  parent: Flow,
  child: Child,
  environment: Environment,
  rewrite: <Value>(value: Value) => Value,
) {
  const joined = { ...parent.connections };
  for (const [name, connection] of Object.entries(
    rewrite(connectionsUsed(child.flow.steps, child.environment.connections)),
  )) {
    const outer = ownValue(environment.connections, name);
    if (!outer) joined[name] = connection;
    else if (!isDeepStrictEqual(outer, connection))
      throw new Refusal(`the connection "${name}" is another one in ${child.flow.name}`);
  }
  return Object.keys(joined).length > 0 ? { connections: joined } : {};
}
