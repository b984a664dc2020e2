import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { evaluateRows } from "../../testing/expression.ts";
import { conditionToExpression } from "../settings/condition.ts";
import { parseXml } from "../mapping/xml.ts";
import { Untranslatable } from "./code.ts";
import { translateJava } from "./java.ts";
import { translateSpreadsheet } from "./spreadsheet.ts";

const conventions = { emptyTextIsNull: true, mixedTypes: "convert", conversion: "kettle" };
const table = {
  fields: { s: "text", n: "integer", x: "float", d: "datetime" },
  rows: [
    ["tea-42", -7, 2.5, "2024-02-29T15:30:00"],
    [null, null, null, null],
  ],
};
const rowsOf = (text) => evaluateRows(text, table, { conventions });

describe("conditions", () => {
  const test_ = (field, name, type, text, operator = "") =>
    `<condition><operator>${operator}</operator><leftvalue>${field}</leftvalue><function>${name}</function>` +
    `<value><type>${type}</type><text>${text}</text></value></condition>`;
  const all = (...parts) => `<condition><conditions>${parts.join("")}</conditions></condition>`;

  test.each([
    [test_("n", "&lt;", "Integer", 0), "n < 0 or n is null", [true, true]],
    [test_("s", "&lt;&gt;", "Integer", 5), "s <> 5", [true, true]],
    [test_("n", "IN LIST", "String", "1;-7"), "n in ('1', '-7')", [true, false]],
    [test_("n", "IN LIST", "String", "none;-7"), "n in ('none', '-7')", [true, false]],
    [test_("s", "LIKE", "String", "t?a%"), "s like 't_a%'", [true, false]],
    [
      test_("d", "&gt;", "Date", "2024/02/29 00:00:00.000"),
      "d > to_datetime('2024/02/29 00:00:00.000')",
      [true, false],
    ],
    [
      all(
        test_("n", "=", "Integer", -7),
        test_("s", "IS NULL", "", "", "OR"),
        test_("x", "&gt;", "Number", 1, "AND NOT"),
      ),
      "(n = -7 or s is null) and not (x > 1)",
      [false, true],
    ],
  ])("%#", (xml, text, values) => {
    expect(conditionToExpression(parseXml(xml, "test"), {})).toBe(text);
    expect(rowsOf(text)).toEqual(values);
  });
});

test.each([
  ['IF([n] < 0; "low"; "high")', ["low", null]],
  ['IF(OR(ISBLANK([s]); [s] = "x"); "none"; [s] & "#" & [x])', ["tea-42#2.5", "none"]],
  ["-2 ^ 2 + 2 ^ 3 ^ 2 + 50%", ["68.5", "68.5"]],
  ["NOT([n] = 1) = TRUE()", [true, null]],
  ['MID([s]; FIND("-"; [s]) + 1; 9)', ["42", null]],
  ['DATEDIF(DATE(2023; 12; 1); [d]; "m")', [2, null]],
  ["MOD([n]; 2)", [1, null]],
])("the formula %s", (source, values) => expect(rowsOf(translateSpreadsheet(source, {}).text)).toEqual(values));

test.each([
  ["n / 2 + n % 2", [-4, null]],
  ["(double) n / 2 - -1", [-2.5, null]],
  ['n + 1 + ":" + x * 40 + s', ["-6:100.0tea-42", "null:nullnull"]],
  ['s == null ? "none" : s.length() > 9 ? "long" : s.substring(s.indexOf("-") + 1)', ["42", "none"]],
  ['s != null && !s.isEmpty() && "TEA".equalsIgnoreCase(s.split("-")[0])', [true, false]],
  [String.raw`s.replaceAll("(\\d)", "<$1>")`, ["tea-<4><2>", null]],
  ['new java.text.SimpleDateFormat("MMM yy").format(new java.util.Date(d.getTime() + 86400000L))', ["Mar 24", null]],
  ['String.format("%04d|%.2f|%s", n, x, s)', ["-007|2.50|tea-42", "||null"]],
  ["new java.math.BigDecimal(n).divide(new BigDecimal(3), 2, RoundingMode.HALF_UP)", ["-2.33", null]],
  ["Calendar.getInstance().get(Calendar.YEAR) > 2000", [true, true]],
])("the Java %s", (source, values) => expect(rowsOf(translateJava(source).text)).toEqual(values));

test("translations are readable", () => {
  expect(translateJava('n > 0 && (x < 1 || s.startsWith("a")) ? s.substring(1, 3) : null').text).toBe(
    "if(n > 0 and (x < 1 or starts_with(s, 'a')), substring(s, 2, 2), null)",
  );
});

test.each([
  "System.exit(0)",
  "s.hashCode()",
  "n << 2",
  "new java.io.File(s).delete()",
  's.split(",")',
  "(".repeat(9999),
])("Java with no counterpart is reported: %#", (source) => expect(() => translateJava(source)).toThrow(Untranslatable));

test("any source is translated or reported", () => {
  const token = fc.constantFrom(
    ..."()[],;.?:+-%^&!=s1".split(""),
    '"a"',
    "new",
    "IF(",
    "OR(",
    "TRUE",
    "NOT",
    "Math",
    "split",
    "String.format(",
    "Calendar",
  );
  const translators = [translateJava, (source) => translateSpreadsheet(source, {})];
  const property = fc.property(fc.array(token), fc.constantFrom(...translators), (tokens, translate) => {
    try {
      expect(translate(tokens.join(" ")).text).not.toContain("undefined");
    } catch (error) {
      if (!(error instanceof Untranslatable)) throw error;
    }
  });
  fc.assert(property, { numRuns: 3000 });
});
