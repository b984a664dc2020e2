import type { FieldType, JsonValue } from "../../../shared/fields.ts";
import type { Scalar } from "./each-row.ts";
import { eachRow } from "./each-row.ts";
import type { Computed, Scope, Term } from "./term.ts";
import { ExpressionError } from "./tokens.ts";

/** What a function may ask of an argument. `number` and `time` keep the type that they are given. */
export type Wanted = FieldType | "number" | "time" | "any";

/** Everything about a function or an operator. */
export interface FunctionDefinition {
  /** By name, in order. A name that ends in `?` may be left out; one that ends in `…` may be repeated. */
  takes: Record<string, Wanted>;
  /** How an operator is written. */
  written?: string;
  help: string;
  /** An expression and its value, which a test holds to. */
  example: [expression: string, value: JsonValue];
  /** Names that other tools have for it, to suggest it by. */
  knownAs?: string[];
  /** Never worked out before the run, though its arguments are constant: it may vary, read a file or take long. */
  lazy?: boolean;
  /** Left out where it depends on the arguments. */
  gives?: FieldType;
  /** The arguments are already what `takes` asks for. */
  compile(terms: Term[], scope: Scope): Computed;
}

export type Functions = Record<string, FunctionDefinition>;

/** The `gives` and `compile` of a function of single values. */
export const scalar = (gives: FieldType, run: Scalar) => ({
  gives,
  compile: (terms: Term[]) => eachRow(gives, terms, run),
});

/** The value of an argument that must be the same for all rows, such as a mask. */
export function fixedText(term: Term): string {
  if (typeof term.constant === "string") return term.constant;
  throw new ExpressionError(`${term.name} must be text in quotes or a variable here`, term.range);
}

/** The one of `choices` that an argument names, in any letter case, or in the plural. */
export function choose<Key extends string>(term: Term, choices: readonly Key[]): Key {
  const text = fixedText(term).toLowerCase();
  const chosen = choices.find((choice) => choice === text || `${choice}s` === text);
  if (chosen) return chosen;
  throw new ExpressionError(`${term.name} is none of ${choices.map((key) => `'${key}'`).join(", ")}`, term.range);
}

/** Turns a fault that is found in a constant argument into an error on it. */
export function checked<Result>(term: Pick<Term, "range">, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    if (error instanceof ExpressionError || !(error instanceof Error)) throw error;
    throw new ExpressionError(error.message, term.range);
  }
}
