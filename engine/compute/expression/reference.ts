import type { FunctionHelp } from "../../../shared/analysis.ts";
import type { FunctionDefinition, Functions } from "./define.ts";

const groups = import.meta.glob<Functions>(["./functions/*.ts", "!**/*.test.ts"], { eager: true, import: "default" });

/** Every function and operator of the language. */
export const functions = new Map(Object.values(groups).flatMap((group) => Object.entries(group)));

export const signatureOf = (name: string, { written, takes }: FunctionDefinition) =>
  written ?? `${name}(${Object.keys(takes).join(", ")})`;

function helpOf([name, definition]: [string, FunctionDefinition]): FunctionHelp {
  const [expression, value] = definition.example;
  return {
    name,
    signature: signatureOf(name, definition),
    help: definition.help,
    example: `${expression} → ${value === "" ? "''" : String(value)}`,
    returns: definition.gives,
  };
}

const all = [...functions].toSorted(([one], [other]) => (one < other ? -1 : 1));

export const expressionFunctions = all.filter(([, { written }]) => !written).map(helpOf);
export const expressionOperators = all.filter(([, { written }]) => written).map(helpOf);
