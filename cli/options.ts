import type { Command } from "commander";
import { InvalidArgumentError } from "commander";
import type { RunInputs } from "../shared/run.ts";

export const EXIT = { success: 0, failure: 1, notStarted: 2 };

export const repeated = (value: string, earlier: string[] = []) => [...earlier, value];

export function namedValue(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const at = text.indexOf("=");
  if (at < 1) throw new InvalidArgumentError("Expected NAME=VALUE.");
  return { ...earlier, [text.slice(0, at)]: text.slice(at + 1) };
}

export function wholeNumber(least: number) {
  return (text: string): number => {
    if (!/^\d+$/.test(text) || Number(text) < least)
      throw new InvalidArgumentError(`Expected a whole number from ${least}.`);
    return Number(text);
  };
}

export interface InputFlags {
  param?: Record<string, string>;
  var?: Record<string, string>;
  arg?: string[];
  env?: string;
}

/** The flags that give a flow its values. */
export const withInputFlags = (command: Command) =>
  command
    .option("--param <K=V>", "set a parameter (repeatable)", namedValue)
    .option("--var <K=V>", "set a variable (repeatable)", namedValue)
    .option("--arg <V>", "add an argument, up to ten (repeatable)", repeated)
    .option("--env <name>", "use one of the project's environments");

export function runInputs(flags: InputFlags): RunInputs {
  return { parameters: flags.param, variables: flags.var, arguments: flags.arg, environment: flags.env };
}
