import { expect, test } from "vitest";
import { runStep } from "../../../testing/run.ts";
import step from "../../../library/steps/output/text-file-output.ts";

const formulas = [
  "=SUM(A1)",
  "=1+1",
  "=A1",
  "=name",
  '="x"',
  " =1+1",
  "\t=1+1",
  "\r=1+1",
  "=-5",
  "+SUM(A1:A9)",
  "-SUM(A1)",
  "@SUM(A1)",
  "-2+3",
  "+1+1",
  "-1*(2)",
  "+A1",
  "-A1*2",
  "+$B$2&C3",
  "+Sheet2!A1",
  "-2+3+cmd|' /C calc'!A0",
  '+HYPERLINK("a","b")',
  "- 1+СУММ(A1)",
  "+49 30 1+ABS(1)",
];
const ordinary = [
  "-5",
  "-1,204.50",
  "-1.5e-3",
  "-12%",
  "-5 °C",
  "-€8",
  "+7",
  "+49 30 123456",
  "+1 (555) 123-4567",
  "+1(555)123-4567 x12",
  "+44 (0)20 7946/0958",
  "+1-800-FLOWERS",
  "@ana",
  "@ana_b.c",
  "@a1",
  "@ana thanks (really)!",
  "-",
  "--",
  "---",
  "+",
  "@",
  "=",
  "====",
  "=)",
  "- first item",
  "-n/a-",
  "+/- 5",
  "a=1",
  "1+1",
  "ana@example.com",
  " ",
  "",
];

const write = (values, settings = {}, options = {}) =>
  runStep(
    "text-file-output",
    { file: "out.csv", ...settings },
    { input: { fields: { a: "text" }, rows: values.map((value) => [value]) }, ...options },
  );

test("text that a spreadsheet would run fails its row, and no other text does", async () => {
  const { rows, rejected } = await write([...formulas, ...ordinary, null]);
  expect(rows.flat()).toEqual([...ordinary, null]);
  expect(rejected[0]).toMatch(/^a "=SUM\(A1\)" would run as a formula in a spreadsheet. .*guardFormulas/);
});

test("either remedy lets the rows through, and only the one for a spreadsheet changes them", async () => {
  const remedies = await step.remedies({}, [{ code: "SPREADSHEET_FORMULA" }]);
  const readBack = async ({ settings }) => {
    const { folder } = await write(formulas, settings);
    return (
      await runStep(
        "text-file-input",
        { file: "out.csv", separator: ",", header: true, fields: [{ name: "a" }] },
        { folder },
      )
    ).rows.flat();
  };
  expect(remedies.map(({ label }) => label)).toEqual(["Write it for a spreadsheet", "Write it for a program"]);
  expect(await readBack(remedies[0])).toEqual(formulas.map((text) => `'${text}`));
  expect(await readBack(remedies[1])).toEqual(formulas);
});

test("a heading is checked too, and so is text that trimming turns into a formula", async () => {
  const { error } = await write(["x"], { fields: [{ name: "a", heading: "=1+1" }] });
  expect(error.fixes.map(({ settings }) => settings)).toEqual([{ guardFormulas: true }, { guardFormulas: false }]);
  expect((await write(["  =1"], { fields: [{ name: "a", trim: "both" }] })).rejected).toHaveLength(1);
});
