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
