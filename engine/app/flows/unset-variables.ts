import type { Problem } from "../../../shared/analysis.ts";
import type { Flow } from "../../../shared/flow.ts";
import { findName } from "../../../shared/names.ts";
import type { Environment } from "../../sdk/environment/environment.ts";
import { connectionsOf } from "../../sdk/references.ts";

/** What a flow needs beside its steps' settings, each with the words that name it. */
async function needsOf(flow: Flow, environment: Environment): Promise<[user: string, value: unknown][]> {
  const connections = { ...environment.connections, ...flow.connections };
  const active = { ...flow, steps: flow.steps.filter(({ disabled }) => !disabled) };
  const names = (await connectionsOf(active)).flatMap(
    ({ text }) => findName(Object.keys(connections), environment.fill(text)) ?? [],
  );
  return [
    ...names.map((name): [string, unknown] => [`The connection "${name}"`, connections[name]]),
    [`The flow ${flow.name}`, flow.imported?.passwords?.map((name) => `\${${name}}`)],
  ];
}

/**
 * Warns of the variables that connections, alerts and imported passwords need, and that have no value. `flows` are one
 * flow and those that it runs. Planning does not meet these, as they are replaced only when they are used.
 */
export async function unsetVariables(flows: Flow[], environment: Environment): Promise<Problem[]> {
  const needs = (await Promise.all(flows.map((flow) => needsOf(flow, environment)))).flat();
  needs.push(["An alert", environment.data.project?.settings.alerts]);
  // A step that names a variable as it is, without `${}`, may set it or pass it on.
  const settings = JSON.stringify(flows.map(({ steps }) => steps));
  const mayBeGiven = (name: string) =>
    settings.includes(JSON.stringify(name)) || flows.slice(1).some(({ parameters }) => parameters[name]?.default);
  const unset = new Map<string, string>();
  for (const [user, value] of needs) {
    for (const name of environment.variablesBehind(JSON.stringify(value ?? "")))
      if (!environment.lookUp(name) && !mayBeGiven(name) && !unset.has(name)) unset.set(name, user);
  }
  return [...unset].map(([name, user]) => ({
    severity: "warning",
    message: `${user} needs the variable \${${name}}, which has no value here`,
  }));
}
