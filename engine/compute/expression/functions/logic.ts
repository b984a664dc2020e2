import { asNumbers } from "../../../data/column.ts";
import { decimalsIn, withDecimals } from "../../../data/java-decimals.ts";
import { holdsTimestamps } from "../../../data/java-text.ts";
import { rowRange } from "../../../data/batch.ts";
import { Branches, evaluateAt, partByCondition, partRows } from "../branches.ts";
import { coerce, mixesTypes, unifyResults } from "../coerce.ts";
import { matcher, nullsOf, withFlowNulls } from "../comparing.ts";
import type { Functions } from "../define.ts";
import type { Computed, Evaluate, Scope, Term } from "../term.ts";
import { fieldOf, numberTerm } from "../term.ts";
import { negated } from "./comparison.ts";

/** Tries each condition only on the rows that the earlier ones left open. */
const connective = (decisive: boolean) => (terms: Term[]) =>
  numberTerm("boolean", (batch, reject) => {
    let open = rowRange(0, batch.length);
    for (const term of terms) {
      if (open.length > 0) open = partByCondition(term, batch, open, reject)[decisive ? 1 : 0];
    }
    const flags = new Float64Array(batch.length).fill(Number(decisive));
    for (const row of open) flags[row] = Number(!decisive);
    return flags;
  });

/** Splits `test, result, test, result, otherwise` into its tests and its results. */
const testsAndResults = (terms: Term[]) => [
  terms.filter((_, index) => index % 2 === 0 && index < terms.length - 1),
  terms.filter((_, index) => index % 2 === 1 || index === terms.length - 1),
];

/** The column of a term, and 1 for each row where it fails, in place of rejecting that row. */
function attempt(term: Computed, batch: Parameters<Evaluate>[0]) {
  const failed = new Float64Array(batch.length);
  return { failed, column: term.evaluate(batch, (row) => (failed[row] = 1)) };
}

export function firstNotNull(terms: Term[], scope: Scope): Computed {
  const alike = unifyResults(terms, scope);
  const choices = alike.map((term, index) => (index < alike.length - 1 ? withFlowNulls(term, scope) : term));
  const keepsZeros = alike[0].type === "decimal" && scope.conventions.decimalZeros === "keep";
  return {
    type: alike[0].type,
    ...(mixesTypes(scope) && holdsTimestamps(alike[0]) && { holdsTimestamps: true }),
    evaluate(batch, reject) {
      const branches = new Branches(alike[0].type, batch, reject);
      let open = branches.rows;
      for (const choice of choices) {
        if (open.length === 0) break;
        const column = evaluateAt(choice, batch, open, reject);
        // Each decimal keeps its own zeros, so a constant does not get those of the field that it fills.
        const scale = choice.constant === undefined ? choice.scale : 0;
        branches.put(open, keepsZeros ? withDecimals(asNumbers(column), decimalsIn(column, scale)) : column);
        [open] = partRows(open, nullsOf(column));
      }
      return branches.finish();
    },
  };
}

export default {
  and: {
    written: "a and b",
    takes: { "conditions…": "boolean" },
    help: "Whether both are true. The second is worked out only if the first is true.",
    example: ["1 > 2 and 1 / 0 > 1", false],
    gives: "boolean",
    compile: connective(false),
  },
  or: {
    written: "a or b",
    takes: { "conditions…": "boolean" },
    help: "Whether either is true. The second is worked out only if the first is not true.",
    example: ["1 < 2 or 1 / 0 > 1", true],
    gives: "boolean",
    compile: connective(true),
  },
  not: {
    written: "not a",
    takes: { condition: "boolean" },
    help: "True for false and for null.",
    example: ["not 1 > 2", true],
    gives: "boolean",
    compile: ([term]) => negated(term),
  },
  if: {
    takes: { condition: "any", then: "any", "otherwise?…": "any" },
    help: "The value after the first condition that is true; else the last value, or null. Any number of conditions may follow one another. Only the chosen value is worked out.",
    example: ["if(75 > 100, 'high', 75 > 50, 'middle', 'low')", "middle"],
    knownAs: ["iif", "ifs"],
    compile(terms, scope) {
      const [tests, given] = testsAndResults(terms);
      const conditions = tests.map((test) => coerce(test, "boolean", "if", scope));
      const results = unifyResults(given, scope);
      return {
        type: results[0].type,
        evaluate(batch, reject) {
          const branches = new Branches(results[0].type, batch, reject);
          let open = branches.rows;
          for (let index = 0; index < results.length && open.length > 0; index++) {
            const [chosen, others] =
              index < conditions.length ? partByCondition(conditions[index], batch, open, reject) : [open, open];
            branches.answer(chosen, results[index]);
            open = others;
          }
          return branches.finish();
        },
      };
    },
  },
  switch: {
    takes: { value: "any", match: "any", result: "any", "otherwise?…": "any" },
    help: "The result after the first match that equals the value; else the last value, or null. Any number of pairs may follow one another.",
    example: ["switch('F', 'M', 'male', 'F', 'female', 'unknown')", "female"],
    knownAs: ["decode"],
    compile([value, ...rest], scope) {
      const [tests, given] = testsAndResults(rest);
      const match = matcher([value, ...tests], scope);
      const results = unifyResults(given, scope);
      return {
        type: results[0].type,
        evaluate(batch, reject) {
          const chosen = results.map((): number[] => []);
          match(batch, reject).forEach((found, row) => chosen[found < 0 ? tests.length : found]?.push(row));
          const branches = new Branches(results[0].type, batch, reject);
          results.forEach((result, index) => branches.answer(Int32Array.from(chosen[index]), result));
          return branches.finish();
        },
      };
    },
  },
  coalesce: {
    takes: { "values…": "any" },
    help: "The first value that is not null. The later ones are not worked out.",
    example: ["coalesce(null, 0)", 0],
    knownAs: ["nvl", "ifnull", "if_null", "isnull"],
    compile: firstNotNull,
  },
  null_if: {
    takes: { value: "any", "matches…": "any" },
    help: "Null if the value equals one of the matches; else the value.",
    example: ["null_if('n/a', '-', 'n/a')", null],
    compile(terms, scope) {
      const match = matcher(terms, scope);
      return {
        ...fieldOf(terms[0]),
        evaluate: (batch, reject) =>
          terms[0].evaluate(batch, reject).take(match(batch, reject).map((found, row) => (found < 0 ? row : -1))),
      };
    },
  },
  if_error: {
    takes: { value: "any", otherwise: "any" },
    help: "The value, or the other one where working it out would fail the row.",
    example: ["if_error(to_integer('twelve'), -1)", -1],
    knownAs: ["try"],
    compile(terms, scope) {
      const [value, otherwise] = unifyResults(terms, scope);
      return {
        type: value.type,
        evaluate(batch, reject) {
          const { column, failed } = attempt(value, batch);
          const branches = new Branches(value.type, batch, reject);
          branches.put(branches.rows, column);
          branches.answer(partRows(branches.rows, failed)[0], otherwise);
          return branches.finish();
        },
      };
    },
  },
  is_error: {
    takes: { value: "any" },
    help: "Whether working out the value would fail the row.",
    example: ["is_error(to_date('2023-02-29'))", true],
    gives: "boolean",
    compile: ([term]) => numberTerm("boolean", (batch) => attempt(term, batch).failed),
  },
} satisfies Functions;
