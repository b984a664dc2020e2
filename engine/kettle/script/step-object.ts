import type { LogLine } from "../../../shared/run.ts";
import { fillVariables } from "../../../shared/variables.ts";
import type { Kit } from "../../compute/script/built-in.ts";

export const stepObjectNames = ["_step_", "_transform_"];

/** The step as Kettle and Hop show it to a script. `asGiven` makes the text that it returns. */
export function stepObject(kit: Pick<Kit, "names" | "host">, asGiven: (text: unknown) => unknown) {
  const variable = (name: unknown) => kit.host.variable(String(name));
  const logAt = (level: LogLine["level"]) => (message: unknown) => kit.host.log(level, String(message));
  return {
    getStepname: () => asGiven(kit.names.step),
    getTransformName: () => asGiven(kit.names.step),
    getCopy: () => 0,
    getVariable: (name: unknown, otherwise: unknown = null) => asGiven(variable(name) ?? otherwise),
    environmentSubstitute: (text: unknown) => asGiven(kit.host.fill(String(text))),
    /** Samovar's own. An import writes it where a script had a password. */
    getPassword: (text: unknown) =>
      fillVariables(String(text), (name) => {
        const value = variable(name);
        if (value === undefined || value === `\${${name}}`)
          throw new Error(`The variable \${${name}} stands for a password of the original file. Give it a value`);
        return value;
      }),
    logError: logAt("error"),
    logMinimal: logAt("minimal"),
    logBasic: logAt("basic"),
    logDetailed: logAt("detailed"),
    logDebug: logAt("debug"),
  };
}
