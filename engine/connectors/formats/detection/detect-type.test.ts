import { expect, test } from "vitest";
import { defaultConventions } from "../../../../shared/flow.ts";
import { valueConverter } from "../../../data/convert.ts";
import { toJson } from "../../../data/json.ts";
import { readableNames } from "../../../data/masks/date-mask.ts";
import { detectFields } from "./detect-type.ts";
import { oddValues } from "./odd-values.ts";

function read(values) {
  const [field] = detectFields(["x"], [values]).fields;
  const convert = valueConverter({ name: "x", type: "text" }, field, defaultConventions);
  return [field.type, ...values.map((value) => toJson(convert(value), field))];
}

test.each([
  [["1", " -20 "], "integer", 1, -20],
  [["1,234,567", "12"], "integer", 1234567, 12],
  [["1.234.567", "1.000"], "integer", 1234567, 1000],
  [["0.125", ".5", "3"], "decimal", "0.125", "0.5", "3"],
  [["1'204.50", "3.00"], "decimal", "1204.50", "3.00"],
  [["$5.00", "-$6.00", "($1,007.25)", "$-8.00", "9.00"], "decimal", "5.00", "-6.00", "-1007.25", "-8.00", "9.00"],
  [["1’204.50", "2'000.00", "-3.00"], "decimal", "1204.50", "2000.00", "-3.00"],
  [["1’204.50", "3.00"], "decimal", "1204.50", "3.00"],
  [["CHF 1'200.50", "CHF -2'300.00"], "decimal", "1200.50", "-2300.00"],
  [["Fr. 1'200.50", "Fr. 12.00"], "decimal", "1200.50", "12.00"],
  [[" $ 1,200.50 ", " $ -   ", " $ (5.00)"], "decimal", "1200.50", "0.00", "-5.00"],
  [["$1,200.50", "$-", "$(5.00)"], "decimal", "1200.50", "0.00", "-5.00"],
  [["1.200,50 €", "-   €"], "decimal", "1200.50", "0.00"],
  [["R$ 1.204,5", "R$ -3,25"], "decimal", "1204.5", "-3.25"],
  [["12,50 EUR", "-3,00 EUR"], "decimal", "12.50", "-3.00"],
  [["8.25-", "1.00", "−2.00"], "decimal", "-8.25", "1.00", "-2.00"],
  [["1.5e-3", "2", "1E+20"], "decimal", "0.0015", "2", "100000000000000000000"],
  [["1,5E-03", "2,25"], "decimal", "0.0015", "2.25"],
  [["1.5e-300", "2"], "float", 1.5e-300, 2],
  [["TRUE", "false"], "boolean", true, false],
  [["2024/1/31", "2024.02.01"], "date", "2024-01-31", "2024-02-01"],
  [["01.02.2024"], "date", "2024-02-01"],
  [["1 March 2024", "2 Sep 2024", "3 May 2024"], "date", "2024-03-01", "2024-09-02", "2024-05-03"],
  [["2024-01-31", "2024-02-01 08:30"], "datetime", "2024-01-31T00:00:00", "2024-02-01T08:30:00"],
  [
    ["2024-01-31 08:30:00.5", "2024-01-31 08:30:00.123456"],
    "datetime",
    "2024-01-31T08:30:00.500",
    "2024-01-31T08:30:00.123456",
  ],
  [["1/31/2024 1:05 PM", "2/1/2024 12:00:09 AM"], "datetime", "2024-01-31T13:05:00", "2024-02-01T00:00:09"],
  [["2024-01-31T08:30:00Z", "2024-01-31T08:30:00+02:00"], "instant", "2024-01-31T08:30:00Z", "2024-01-31T06:30:00Z"],
  [["2024-01-31 08:30:00.25+02"], "instant", "2024-01-31T06:30:00.250Z"],
  [["12%", "-3.5%"], "decimal", "0.12", "-0.035"],
  [["12,50 %", "100,00 %"], "decimal", "0.1250", "1.0000"],
  [["+2.500,00 €", "-800,00 €"], "decimal", "2500.00", "-800.00"],
  [["WAHR", "FALSCH"], "boolean", true, false],
  [["1. März 2024", "02. Okt 24", "3-Mrz-2024"], "date", "2024-03-01", "2024-10-02", "2024-03-03"],
  [["1-févr.-2024", "15 août 2024"], "date", "2024-02-01", "2024-08-15"],
  [["5 de enero de 2024", "6-sep-2024"], "date", "2024-01-05", "2024-09-06"],
  [["1 марта 2024", "1-фев-2024"], "date", "2024-03-01", "2024-02-01"],
  [["Jan. 5, 2024", "Monday, January 1, 2024", "31JAN2024"], "date", "2024-01-05", "2024-01-01", "2024-01-31"],
  [["24-01-31", "99-12-01"], "date", "2024-01-31", "1999-12-01"],
  [["1/31/24 1:05\u202fPM", "Feb  1 2024  1:05AM"], "datetime", "2024-01-31T13:05:00", "2024-02-01T01:05:00"],
  [["31-JAN-24 01.05.00.000000 PM"], "datetime", "2024-01-31T13:05:00"],
  [
    ["Mon, 01 Jan 2024 10:00:00 GMT", "2024-01-31 10:00:00 UTC"],
    "instant",
    "2024-01-01T10:00:00Z",
    "2024-01-31T10:00:00Z",
  ],
])("%j", (values, ...expected) => {
  expect(read(values)).toEqual(expected);
});

test.each([
  [["007", "1"]],
  [["00.5"]],
  [["1234567890123456"]],
  [["$5", "€6"]],
  [["1,5", "1.5"]],
  [["(1)", "(2)"]],
  [["192.168.1.1"]],
  [["1.2.10", "1.3.11"]],
  [["13/01/2024", "01/13/2024"]],
  [["2024-01-31T08:30:00Z", "2024-01-31T08:30:00"]],
  [["5 Marbles 2024"]],
  [["10.100.200.100", "10.100.200.101"]],
  [["+49 301 234", "301 234"]],
  [["12%", "12"]],
  [["12-34-56"]],
])("%j stays text", (values) => {
  expect(read(values)).toEqual(["text", ...values]);
});

test("what one column leaves open, another settles; otherwise it is a doubt", () => {
  const alone = detectFields(["n", "day"], [["1.204"], ["03/04/2024"]]);
  expect(alone.doubts.map(({ setting }) => setting)).toEqual(["decimalMark", "dateOrder"]);
  const { fields } = detectFields(["n", "m", "day", "end"], [["1.204"], ["2,5"], ["03/04/2024"], ["13/04/2024"]]);
  expect([fields[0].type, fields[2].mask]).toEqual(["integer", "dd/MM/yyyy"]);
});

test("a short year that may come first is a doubt, and a chosen order also holds for dates with dots", () => {
  expect(detectFields(["day"], [["24-01-31"]]).doubts[0].message).toContain("the day or the year first");
  const maskOf = (value, dateOrder) => detectFields(["day"], [[value]], { dateOrder }).fields[0].mask;
  expect([maskOf("24-01-31", "year-first"), maskOf("03.04.2024", "month-first")]).toEqual(["yy-MM-dd", "MM.dd.yyyy"]);
});

test("no month's name is taken for another month in another language", () => {
  for (const locale of ["de", "fr", "es", "pt", "it", "nl", "sv", "da", "nb", "pl", "ru"]) {
    for (const [name, index] of readableNames("M", locale))
      expect(read([`1 ${name} 2024`]), name).toEqual(["date", `2024-${String(index + 1).padStart(2, "0")}-01`]);
  }
});

test.each([
  ["2026-12-29T09:30:00Z", "2026-12-29T09:31:00.123Z"],
  ["2026-12-29T09:30:00.120+0200", "2026-12-29T09:31:00Z"],
  ["2026-12-29 09:30:00.120", "2026-12-29T09:31:00"],
])("a field detected from %s also reads %s", (seen, later) => {
  const [field] = detectFields(["x"], [[seen]]).fields;
  expect(toJson(valueConverter({ name: "x", type: "text" }, field, defaultConventions)(later), field)).toBe(later);
});

test("what is said of a column that stays text names the values that cause it", () => {
  const columns = [
    ["292", "17", "n/a", "1.200", "5"],
    ["353,22", "12.50", "8,00"],
  ];
  const { fields, doubts } = detectFields(["Qty", "Price"], columns);
  expect(doubts.map(({ message }) => message)).toEqual([expect.stringMatching(/^Qty "1.200" could have/)]);
  expect(oddValues(fields, columns)).toEqual([
    'Price is text, as it has a decimal point in "12.50" and a decimal comma in "353,22"',
  ]);
});

test("however many amounts are damaged, their column is not text without a remark", () => {
  const damaged = ["5,40", "9,6O", "5,-", "7.50", "3,1O", "2,20", "l,10"];
  const columns = [damaged, damaged, damaged, ["Tea", "12", "Cup", "Pot"]];
  const { fields } = detectFields(["Umsatz", "March", "Code", "Item"], columns);
  expect(oddValues(fields, columns)).toEqual([
    expect.stringMatching(/^Umsatz is text, as "9,6O", "5,-" and 2 more/),
    expect.stringMatching(/^March is text/),
  ]);
});
