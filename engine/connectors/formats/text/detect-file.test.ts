import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runStep } from "../../../testing/run.ts";
import { scratch } from "../../../testing/scratch.ts";

test.for([
  "2023-01-02",
  "2023-01-02 03:04:05",
  "2023-01-02T03:04:05.123",
  "2023-01-02T03:04:05Z",
  "2023-01-02T03:04:05+02:00",
])("a flow with Kettle's conventions reads the time that it detected in %s", async (time) => {
  const folder = scratch({
    "text-file": `id,at\n1,${time}\n`,
    json: `[{"id":1,"at":"${time}"}]`,
    xml: `<rows>${`<row><id>1</id><at>${time}</at></row>`.repeat(2)}</rows>`,
  });
  for (const format of ["text-file", "json", "xml"]) {
    const file = join(folder, format);
    const plain = await runStep(`${format}-input`, { file });
    const imported = await runStep(`${format}-input`, { file }, { conventions: { conversion: "kettle" } });
    expect(plain.rows).not.toHaveLength(0);
    expect(imported.rows, format).toEqual(plain.rows);
  }
});

test.for([
  ['"1,250","10,50"', '"1,250",10', { decimalMark: "comma" }, "run read weight with a decimal comma"],
  ["12.31.2024,1", "03.04.2024,1", { dateOrder: "month-first" }, "run read weight with the month first"],
])("after %s, a guess at %s does not go the other way", async ([first, second, setting, words]) => {
  const folder = scratch();
  const night = (row, settings) => {
    writeFileSync(join(folder, "in.csv"), `id,weight,amount\n1,${row}\n`);
    return runStep("text-file-input", { file: "in.csv", ...settings }, { folder });
  };
  expect((await night(first)).error).toBeUndefined();
  expect((await night(second)).error.message).toContain(words);
  expect((await night(second, setting)).rows).toHaveLength(1);
  expect((await night(first)).rows).toHaveLength(1);
  // A file that shows its own spelling is read by it, and then a guess that agrees is too.
  expect((await night(first.startsWith('"') ? "1.5,1" : "31.12.2024,1")).rows).toHaveLength(1);
  expect((await night(second)).rows).toHaveLength(1);
});

test("a date that two of its field's masks read differently fails its row", async () => {
  const files = { "in.csv": "day\n03/04/2024\n13/04/2024\n04/13/2024\n04/04/2024\n2024-03-04\n" };
  const alsoAccept = [{ mask: "MM/dd/yyyy" }, { mask: "yyyy-MM-dd" }];
  const fields = [{ name: "day", type: "date", mask: "dd/MM/yyyy", alsoAccept }];
  const { rows, rejected } = await runStep("text-file-input", { file: "in.csv", fields }, { files });
  expect(rows.flat()).toEqual(["2024-04-13", "2024-04-13", "2024-04-04", "2024-03-04"]);
  expect(rejected).toEqual([expect.stringContaining("2024-04-03 by one mask, and 2024-03-04 by one in Also accept")]);
});

test("masks in another order do not compete for a date that only one of them fits", async () => {
  const files = { "in.csv": "day\n01/02/03\n13/02/24\n2024/03/04\n" };
  const fields = [{ name: "day", type: "date", mask: "dd/MM/yy", alsoAccept: [{ mask: "yyyy/MM/dd" }] }];
  const { rows } = await runStep("text-file-input", { file: "in.csv", fields }, { files });
  expect(rows.flat()).toEqual(["2003-02-01", "2024-02-13", "2024-03-04"]);
});
