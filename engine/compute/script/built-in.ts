import type { Field } from "../../../shared/fields.ts";
import type { WaitingHost } from "./host.ts";
import type { ScriptLibrary } from "./language.ts";
import type { ScriptValues } from "./values.ts";

/** What built-in functions work with. */
export interface Kit {
  values: ScriptValues;
  library: ScriptLibrary;
  host: WaitingHost;
  names: { step: string; flow: string };
  input: Field[];
  output: Field[];
  /** Rows so far: read with this one, written and rejected. */
  counts(): { read: number; written: number; rejected: number };
  /** The incoming value of the row in hand. */
  valueAt(index: number): unknown;
  /** Adds a row, in the order of the output fields. */
  addRow(values: unknown[]): void;
  /** Leaves the script for this row with `SKIP_ROW` or an error. That holds even if the script catches it. */
  endRow(verdict: unknown): never;
  runLibrary(name: string): void;
  runText(text: string, name: string): void;
}

/**
 * - `effect`: changes something outside the step, so it does nothing in a preview.
 * - `variable`: its effect is only on a variable, and ends with the run.
 * - `sql`: sends a statement, which may write.
 * - `ordered`: depends on the rows before this one.
 * - `waits`: needs the script to have a thread of its own.
 * - `wholeRow`: reads fields that the script does not name.
 * - `loads`: runs code that is not in the step.
 * - `takesNull`: is called although its first argument is null; the others then give null.
 */
export type Trait = "effect" | "variable" | "sql" | "ordered" | "waits" | "wholeRow" | "loads" | "takesNull";

export interface BuiltIn {
  name: string;
  signature: string;
  help: string;
  example: string;
  traits: Trait[];
  run(kit: Kit, ...given: unknown[]): unknown;
}

/** An example of the form `call → result` is run by the tests. */
export function builtIn(
  signature: string,
  help: string,
  example: string,
  run: BuiltIn["run"],
  ...traits: Trait[]
): BuiltIn {
  return { name: signature.slice(0, signature.indexOf("(")), signature, help, example, traits, run };
}

/** What a function does for a letter that stands for an option. */
export function chosen<Option>(options: Record<string, Option>, given: unknown): Option {
  const key = String(given).toLowerCase();
  if (Object.hasOwn(options, key)) return options[key];
  throw new Error(`"${key}" is none of ${Object.keys(options).join(", ")}`);
}

/** Thrown to leave the script for this row. */
export const SKIP_ROW = Symbol("skip");
