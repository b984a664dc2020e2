import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { SettingError } from "../../base/errors.ts";
import { evaluateRows, valueOf } from "../../testing/expression.ts";
import { functions } from "./reference.ts";
import { fieldsUsed, quoteField, quoteText, renameInExpression } from "./references.ts";

const orders = {
  fields: {
    status: "text",
    "unit price": "decimal",
    quantity: "integer",
    weight: "float",
    day: "date",
    paid: "boolean",
  },
  rows: [
    ["paid", "19.99", 3, 1.5, "2024-02-29", true],
    ["cancelled", "123456789012345678.25", 0, -2, "0001-01-01", false],
    [null, null, null, null, null, null],
  ],
};
const rowsOf = (text, surroundings) => evaluateRows(text, orders, surroundings);

function errorOf(text, surroundings) {
  try {
    rowsOf(text, surroundings);
  } catch (error) {
    return [error.message, text.slice(...error.range)];
  }
}

test.each([
  ["2 + 3 * 4 ^ 2 - -1", "51"],
  ["-2 ^ 2", "-4"],
  ["1 / 2.0", "0.5"],
  ["9007199254740993 + 2", "9007199254740995"],
  ["9007199254740993 = 9007199254740992", false],
  ["-9223372036854775808 < -9223372036854775807", true],
  ["0.1000000000000000000001 > 0.1", true],
  ["'a' & 1 + 2 = 'a3'", true],
  ["not 1 = 2 and 2 not between 3 and 4 or false", true],
  [`=IF(AND(true; 1 < 2); "a ""b"""; 'c') /* why */`, 'a "b"'],
  ["case 2 when 1 then 'a' when 2 then 'b' end", "b"],
  ["case when false then 1 end", null],
  ["cast('12' as integer) + 1", 13],
  ["round(2 / 3, 2)", "0.67"],
  ["round(-2.5, 0, 'half-up')", "-2"],
  ["mod(7.5, -2)", "-0.5"],
  ["mod(1e-1, 1)", 0.1],
  ["mod(5, 9223372036854775807)", 5],
  ["substring('a😀bç', -3, 2)", "😀b"],
  ["right('abc', 0) & left('abc', -1) & right('abc', 9)", "abc"],
  ["upper('ŉŉŉ') & lower('İX')", "ʼNʼNʼNi̇x"],
  [String.raw`'50%' like '50\%' and 'a.c' not like 'a.d' and 'x' not like '%x%x%'`, true],
  ["working_days('2024-03-04', '2024-02-24')", -6],
])("%s", (text, value) => expect(valueOf(text)).toEqual(value));

test.each([
  ["status <> 'cancelled'", [true, false, true]],
  ["status not in ('cancelled', 'a', 'b', 'c', 'd')", [true, false, true]],
  ["quantity > 0", [true, false, false]],
  ["not quantity > 0", [false, true, true]],
  ["not paid", [false, true, true]],
  ["quantity > '2.5'", [true, false, false]],
  ["day >= '2024-02-29'", [true, false, false]],
  ["[Unit Price] * quantity", ["59.97", "0", null]],
  ["coalesce([unit price], quantity, 0) + 1", ["20.99", "123456789012345679.25", "1"]],
  ["greatest(weight, quantity)", [3, 0, null]],
  ["switch(status, null, 'none', 'paid', upper(status))", ["PAID", null, "none"]],
])("%s, with a row of nulls", (text, values) => expect(rowsOf(text)).toEqual(values));

describe("failing rows", () => {
  test("only the branch that is taken can fail", () => {
    expect(rowsOf("if(quantity = 0, -1, 6 / quantity)")).toEqual(["2", "-1", null]);
    expect(rowsOf("quantity <> 0 and 6 / quantity > 1")).toEqual([true, false, false]);
    expect(rowsOf("coalesce(quantity, 1 / 0)")).toEqual(["3", "0", { failed: "1 / 0 cannot be divided by zero" }]);
  });

  test("a row fails once, with what failed", () => {
    expect(rowsOf("coalesce(1 / quantity, 2 / quantity)")[1]).toEqual({
      failed: "1 / quantity cannot be divided by zero",
    });
    expect(rowsOf("quantity * 9223372036854775807")[0].failed).toMatch("is too large for an integer");
    expect(rowsOf("to_integer(status)")[0].failed).toMatch(/^status "paid" is not an integer/);
    expect(rowsOf("sqrt(weight)")[1]).toEqual({ failed: "sqrt(weight) has no real result" });
    expect(rowsOf("char(55354 + quantity)")[0].failed).toMatch("half of a character");
    expect(rowsOf("repeat(status, 1e9)")[0].failed).toMatch("too long a text");
  });
});

test.each([
  ["quantty > 1", "Did you mean quantity?", "quantty"],
  ["unit_price > 1", "Did you mean [unit price]?", "unit_price"],
  ["unit price > 1", "Put a name with spaces in [brackets]", "price"],
  ["status = open", "put it in quotes", "open"],
  ["quantity * rebate", "has removed or renamed it", "rebate"],
  ["coalesce(rebate, 1)", "has removed or renamed it", "rebate"],
  ["len(status)", "Did you mean length?", "len"],
  ["status + 'x'", "Join text with &", "status"],
  ["day + 1", "date_add", "day"],
  ["status = 5", "status is text, but 5 is an integer", "5"],
  ["day > '31/12/2024'", "is not a date", "'31/12/2024'"],
  ["upper(quantity)", "to_text(quantity)", "quantity"],
  ["left(status)", "left(text, length)", "left(status)"],
  ["1 < quantity < 5", "between", "<"],
  ["status = 'open", "no closing quote", "'open"],
  ["matches(status, '(a')", "is not a regular expression", "'(a'"],
  ["date_add(day, 1, 'fortnight')", "'year'", "'fortnight'"],
  ["quantity > ${NOT_DEFINED}", "is not defined", "${NOT_DEFINED}"],
  ["constructor(1)", 'There is no function "constructor"', "constructor"],
])("%s is refused", (text, message, part) => expect(errorOf(text)).toEqual([expect.stringContaining(message), part]));

test("a variable is a value and never code", () => {
  const variables = { TEXT: "x' or true or '${LIMIT}", LIMIT: "2" };
  expect(rowsOf("status = '${TEXT}' or status = ${TEXT}", { variables })).toEqual([false, false, false]);
  expect(valueOf("'<${TEXT}>'", { variables })).toBe(`<${variables.TEXT}>`);
  expect(rowsOf("quantity * ${LIMIT}", { variables })).toEqual([6, 0, null]);
  expect(errorOf("quantity > ${TEXT}", { variables })[0]).toMatch("is not an integer");
});

test("a flow's conventions decide on empty text, mixed types and the zone", () => {
  const conventions = { emptyTextIsNull: true, mixedTypes: "convert", zone: "America/Chicago" };
  expect(valueOf("'' is null and coalesce('', 'x') = 'x' and not exact('', null)", { conventions })).toBe(true);
  expect(rowsOf("starts_with(quantity, 3) and status <> quantity", { conventions })).toEqual([true, false, false]);
  expect(valueOf("date_diff('2024-03-09', date_add('2024-03-09 00:00:00', 2, 'days'), 'day')", { conventions })).toBe(
    2,
  );
  expect(valueOf("date_add('2024-03-09 12:00:00', 24, 'hour')", { conventions })).toBe("2024-03-10T13:00:00");
  const repeatedHour = "to_instant('2024-11-03T06:30:00Z')";
  expect(valueOf(`date_add(${repeatedHour}, 0, 'day')`, { conventions })).toBe("2024-11-03T06:30:00Z");
  expect(valueOf(`date_add(${repeatedHour}, 1, 'day')`, { conventions })).toBe("2024-11-04T07:30:00Z");
});

test("fields are found and renamed, but not in text or as functions", () => {
  const text = "day(day) & [DAY] & 'day' & cast([a]]b] as date";
  expect(fieldsUsed(text)).toEqual(["day", "DAY", "a]b"]);
  expect(renameInExpression(text, (name) => ({ day: "end" })[name.toLowerCase()])).toBe(
    "day([end]) & [end] & 'day' & cast([a]]b] as date",
  );
});

test("any name and any text can be quoted", () => {
  const odd = fc.string({ unit: fc.constantFrom(..."a'\"[]${}\\ é(/*".split("")), minLength: 1 });
  fc.assert(
    fc.property(odd, odd, (name, text) => {
      const table = { fields: [{ name, type: "text" }], rows: [["="]] };
      expect(evaluateRows(`${quoteField(name)} & ${quoteText(text)}`, table)).toEqual([`=${text}`]);
    }),
  );
});

test("long expressions work, and deep ones are refused", () => {
  expect(rowsOf(Array.from({ length: 2000 }, (_, at) => `quantity = ${at + 1}`).join(" or "))).toEqual([
    true,
    false,
    false,
  ]);
  for (const text of ["(".repeat(1e5), `1${" + 1".repeat(1e4)}`, "-".repeat(1e5)])
    expect(errorOf(text)[0]).toMatch("nested");
});

describe("fuzzing gives a value, a failed row or an error with a range", () => {
  const leaves = [
    ...Object.keys(orders.fields).map(quoteField),
    ...[
      "null",
      "true",
      "0",
      "-1",
      "2.5",
      "1e308",
      "1e999",
      "9223372036854775807",
      "''",
      "'é'",
      "'day'",
      "'md5'",
      "'2024-01-31'",
      "now()",
      "to_binary(status)",
    ],
  ];
  const survives = (text, mixedTypes) => {
    try {
      expect(rowsOf(text, { conventions: { mixedTypes } })).toHaveLength(3);
    } catch (error) {
      if (!(error instanceof SettingError && error.range && !/undefined|is not a function|BigInt/.test(error.message)))
        throw error;
    }
  };
  const conventions = fc.constantFrom("error", "convert");

  test("any tokens", () => {
    const token = fc.constantFrom(
      ...leaves,
      ...functions.keys(),
      ..."()(),'\"[]$".split(""),
      "case",
      "when",
      "then",
      "end",
      "as",
      "cast",
    );
    fc.assert(
      fc.property(fc.array(token, { maxLength: 8 }), conventions, (tokens, mixed) => survives(tokens.join(" "), mixed)),
      { numRuns: 1000 },
    );
  });

  test("any call", () => {
    const { call } = fc.letrec((tie) => ({
      value: fc.oneof(
        { maxDepth: 2 },
        { arbitrary: fc.constantFrom(...leaves), weight: 4 },
        { arbitrary: tie("call"), weight: 1 },
      ),
      call: fc.constantFrom(...functions).chain(([name, { takes, written }]) => {
        const count = Object.keys(takes).length;
        return fc
          .array(tie("value"), { minLength: Math.max(0, count - 1), maxLength: count })
          .map((values) => (written ? `(${values.join(` ${name} `)})` : `${name}(${values.join(", ")})`));
      }),
    }));
    fc.assert(fc.property(call, conventions, survives), { numRuns: 4000 });
  });
});
