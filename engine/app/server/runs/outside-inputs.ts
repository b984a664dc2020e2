import { sep } from "node:path";
import { variablesIn } from "../../../../shared/variables.ts";
import { ALLOW_ANY_TEXT, riskIn } from "../../../sdk/environment/outside-values.ts";
import type { StoredInputs } from "../../../storage/server/store.ts";
import type { ServedFlow } from "../project/served-project.ts";

/** The variables whose values are not the project's own, and why the run is refused if it is. */
interface Outside {
  fromOutside?: string[];
  problem?: string;
}

function problemOf(what: string, value: string): string | undefined {
  const risk = riskIn(value);
  if (risk === undefined) return undefined;
  return `${what} has ${JSON.stringify(risk)} in it, which could change SQL or a command. If the flow takes such text safely, ${ALLOW_ANY_TEXT}`;
}

/** A password may have any character, so it is checked only where it enters SQL. */
export function fromCaller({ parameters, passwords }: ServedFlow, given: Record<string, string> = {}): Outside {
  const names = Object.keys(given).filter(
    (name) => !parameters[name]?.anyText && given[name] !== parameters[name]?.default,
  );
  const problems = names.map((name) => (passwords.has(name) ? undefined : problemOf(name, given[name])));
  return { fromOutside: names.length > 0 ? names : undefined, problem: problems.find(Boolean) };
}

/** Of a schedule's values, only the name of a file that has arrived is not from the project, whose folder is `root`. */
export function fromSender(flow: ServedFlow, { parameters = {}, variables }: StoredInputs, root: string): Outside {
  const file = variables?.ARRIVED_FILE;
  const takers = Object.keys(parameters).filter((name) => variablesIn(parameters[name]).includes("ARRIVED_FILE"));
  if (file === undefined || (takers.length > 0 && takers.every((name) => flow.parameters[name]?.anyText))) return {};
  const name = file.replace(root, "").replaceAll(sep, "/");
  return { fromOutside: ["ARRIVED_FILE"], problem: problemOf(`The name of the file ${file}`, name) };
}
