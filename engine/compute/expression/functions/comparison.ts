import { joinColumns } from "../../../data/column.ts";
import { unify, unifyResults } from "../coerce.ts";
import { comparable, equalityOf, matcher, nullsOf, orderFor, withFlowNulls } from "../comparing.ts";
import type { FunctionDefinition, Functions } from "../define.ts";
import type { Computed, Scope, Term } from "../term.ts";
import { numbersOf, numberTerm } from "../term.ts";

const two = { a: "any", b: "any" } as const;

const equality = ([one, other]: Term[]) =>
  numberTerm("boolean", (batch, reject) => equalityOf(one.evaluate(batch, reject), other.evaluate(batch, reject)));

/** Whether `sign` times the order of two values is above zero, or with `orEqual` not below it. */
function signTest(order: Float64Array, sign: 1 | -1, orEqual: boolean): Float64Array {
  for (let row = 0; row < order.length; row++)
    order[row] = Number(order[row] * sign > 0 || (orEqual && order[row] === 0));
  return order;
}

const ordering = (operator: string, words: string, holdsForOneAndTwo: boolean): FunctionDefinition => ({
  written: `a ${operator} b`,
  takes: two,
  help: `Whether a is ${words} b. False if either is null. Text goes by character code.`,
  example: [`1 ${operator} 2`, holdsForOneAndTwo],
  gives: "boolean",
  compile(terms, scope) {
    const [one, other] = comparable(terms, scope);
    const [sign, orEqual] = [operator[0] === "<" ? -1 : 1, operator[1] === "="] as const;
    return numberTerm("boolean", (batch, reject) =>
      signTest(orderFor(terms)(one.evaluate(batch, reject), other.evaluate(batch, reject)), sign, orEqual),
    );
  },
});

export const negated = (term: Computed) =>
  numberTerm("boolean", (batch, reject) => {
    const flags = numbersOf(term, batch, reject);
    const opposite = new Float64Array(flags.length);
    for (let row = 0; row < flags.length; row++) opposite[row] = Number(flags[row] !== 1);
    return opposite;
  });

const extreme =
  (sign: 1 | -1) =>
  (terms: Term[], scope: Scope): Computed => {
    const alike = unifyResults(terms, scope);
    return {
      type: alike[0].type,
      evaluate: (batch, reject) =>
        alike
          .map((term) => term.evaluate(batch, reject))
          .reduce((best, next) => {
            const order = orderFor(terms)(next, best);
            const picks = new Int32Array(batch.length).map((_, row) =>
              order[row] * sign > 0 || best.isNull(row) ? batch.length + row : row,
            );
            return joinColumns([best, next]).take(picks);
          }),
    };
  };

export default {
  "=": {
    written: "a = b",
    takes: two,
    help: "Whether two values are the same. Null equals null, and nothing else. Letter case matters.",
    example: ["1 = 1.0", true],
    gives: "boolean",
    compile: (terms, scope) => equality(comparable(terms, scope)),
  },
  "<>": {
    written: "a <> b",
    takes: two,
    help: "Whether two values differ. Null differs from every value but null.",
    example: ["null <> 'cancelled'", true],
    gives: "boolean",
    compile: (terms, scope) => negated(equality(comparable(terms, scope))),
  },
  "<": ordering("<", "less than", true),
  "<=": ordering("<=", "at most", true),
  ">": ordering(">", "more than", false),
  ">=": ordering(">=", "at least", false),
  between: {
    written: "value between low and high",
    takes: { value: "any", low: "any", high: "any" },
    help: "Whether a value is at least low and at most high.",
    example: ["5 between 1 and 5", true],
    gives: "boolean",
    compile(terms, scope) {
      const [value, low, high] = comparable(terms, scope);
      return numberTerm("boolean", (batch, reject) => {
        const column = value.evaluate(batch, reject);
        const [above, below] = [low, high].map((bound) => orderFor(terms)(column, bound.evaluate(batch, reject)));
        return above.map((order, row) => Number(order >= 0 && below[row] <= 0));
      });
    },
  },
  in: {
    written: "value in (a, b…)",
    takes: { value: "any", "choices…": "any" },
    help: "Whether a value equals one of a list.",
    example: ["'DE' in ('AT', 'CH', 'DE')", true],
    gives: "boolean",
    compile(terms, scope) {
      const match = matcher(terms, scope);
      return numberTerm("boolean", (batch, reject) => {
        const found = match(batch, reject);
        const flags = new Float64Array(found.length);
        for (let row = 0; row < flags.length; row++) flags[row] = Number(found[row] >= 0);
        return flags;
      });
    },
  },
  "is null": {
    written: "value is null",
    takes: { value: "any" },
    help: "Whether a value is null. The opposite is `is not null`.",
    example: ["'' is null", false],
    gives: "boolean",
    compile([given], scope) {
      const term = withFlowNulls(given, scope);
      return numberTerm("boolean", (batch, reject) => nullsOf(term.evaluate(batch, reject)));
    },
  },
  exact: {
    takes: two,
    help: "Like `=`, but empty text is never null and letter case always matters, whatever the flow's conventions.",
    example: ["exact('', null)", false],
    gives: "boolean",
    compile: (terms, scope) => equality(unify(terms, scope)),
  },
  compare: {
    takes: two,
    help: "-1, 0 or 1 as a sorts before, with or after b. Null comes before every value.",
    example: ["compare(null, -5)", -1],
    gives: "integer",
    compile(terms, scope) {
      const alike = comparable(terms, scope);
      return numberTerm("integer", (batch, reject) => {
        const [one, other] = alike.map((term) => term.evaluate(batch, reject));
        return orderFor(terms)(one, other).map((order, row) =>
          Number.isNaN(order) ? Number(other.isNull(row)) - Number(one.isNull(row)) : Math.sign(order),
        );
      });
    },
  },
  least: {
    takes: { "values…": "any" },
    help: "The smallest of the values that are not null.",
    example: ["least(3, null, 2)", 2],
    knownAs: ["min"],
    compile: extreme(-1),
  },
  greatest: {
    takes: { "values…": "any" },
    help: "The largest of the values that are not null.",
    example: ["greatest(3, null, 2)", 3],
    knownAs: ["max"],
    compile: extreme(1),
  },
} satisfies Functions;
