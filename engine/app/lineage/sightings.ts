import { withoutQuery } from "../../../shared/addresses.ts";
import type { Flow } from "../../../shared/flow.ts";
import { byName } from "../../../shared/names.ts";
import { redactWhole } from "../../base/secrets.ts";
import type { Environment } from "../../sdk/environment/environment.ts";
import { storableFlow, storableInputs } from "../../sdk/environment/stored-inputs.ts";
import type { Touches } from "../../sdk/environment/touches.ts";
import type { Sighting } from "../../storage/history/sightings.ts";
import { keepSighting } from "../../storage/history/sightings.ts";

/** A variable in quotes is a value, such as a day. Another may be part of a name. */
function variablesOf({ steps, parameters }: Flow, environment: Environment, withQuoted: boolean): string[] {
  const text = JSON.stringify([steps, environment.connections], (_, value: unknown) =>
    typeof value === "string" && !withQuoted ? value.replace(/'[^'\n]*'/g, "") : value,
  );
  // A job's parameters are those of the flows that it runs too.
  const handedOn = steps.some(({ type }) => /^(transformation|job|sub-transformation|run-flow)$/.test(type));
  return [...environment.variablesBehind(text), ...(handedOn ? Object.keys(parameters) : [])];
}

/** The values that the flow starts with. */
export function valuesOf(flow: Flow, environment: Environment, passwords: Set<string>) {
  function values(withQuoted: boolean, ...leftOut: string[]) {
    const found = variablesOf(flow, environment, withQuoted).flatMap((name) => {
      const variable = environment.lookUp(name);
      // An address may have its key in its query.
      return variable && !leftOut.includes(variable.source) ? [[name, withoutQuery(variable.value)] as const] : [];
    });
    return storableInputs({ variables: byName(found) }, passwords).variables!;
  }
  return { names: values(false, "built-in"), given: values(true, "built-in", "default", "project", "environment") };
}

/** Whether a flow would name the same things now as in that run. */
export const fits = ({ names }: Sighting, environment: Environment) =>
  Object.entries(names).every(([name, value]) => withoutQuery(environment.lookUp(name)?.value ?? "${}") === value);

export function storableTouches(touches: Touches, passwords: Set<string>): Touches {
  const safe = Object.entries(touches).map(([name, { files, variables, flow, inner, ...touch }]) => {
    const stored =
      flow &&
      (JSON.parse(
        JSON.stringify(storableFlow(flow, passwords), (_, value: unknown) =>
          typeof value === "string" ? redactWhole(value) : value,
        ),
      ) as Flow);
    const kept = {
      ...touch,
      files: files?.map((file) => redactWhole(withoutQuery(file))),
      variables: variables && storableInputs({ variables }, passwords).variables,
      flow: stored,
      inner: inner && storableTouches(inner, passwords),
    };
    return [name, kept] as const;
  });
  return byName(safe);
}

/** Runs that name the same things replace one another. */
export function noteRun(flowId: string, sighting: Sighting): void {
  const { environment, names, touches } = sighting;
  const chosen = Object.values(touches).flatMap(
    ({ tables, flow }) => tables?.toSorted() ?? ((flow ? [flow] : []) as unknown[]),
  );
  keepSighting(flowId, [environment, names, chosen], sighting);
}
