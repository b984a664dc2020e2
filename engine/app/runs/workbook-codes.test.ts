import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { transformation } from "../../testing/loading-jobs.mjs";
import { scratch } from "../../testing/scratch.ts";
import { runRequest } from "./run-request.ts";

const CSV = "item,acc,even,part\n1.10,1.10,2.50,7\n2.5,2.5,3.25,2.0\n3.125,3.125,4.00,1.200\n4,4,0.10,-0.50\n";

test.for(["xlsx", "xls"])("codes keep their last zeros through %s, and stay numbers", async (ending) => {
  const folder = scratch({
    "in.csv": CSV,
    "there.transform.yaml": transformation(
      "type: text-file-input, file: in.csv",
      `type: excel-output, file: a.${ending}`,
    ),
    "back.transform.yaml": transformation(
      `type: excel-input, file: a.${ending}`,
      'type: filter, condition: "item * even + part > -1"',
      "type: text-file-output, file: out.csv",
    ),
  });
  for (const name of ["there", "back"]) {
    const { record } = await runRequest({ flow: { file: join(folder, `${name}.transform.yaml`) } });
    expect(record.error).toBeUndefined();
  }
  expect(readFileSync(join(folder, "out.csv"), "utf8").replaceAll("\r", "")).toBe(CSV);
});

test("so do those of a field that Detect has listed", async () => {
  const listed = "keepZeros: true, fields: [{ name: item, type: decimal }]";
  const folder = scratch({
    "in.csv": "item\n1.10\n2.5\n",
    "there.transform.yaml": transformation(
      `type: text-file-input, file: in.csv, ${listed}`,
      "type: excel-output, file: a.xlsx",
    ),
    "back.transform.yaml": transformation(
      `type: excel-input, file: a.xlsx, ${listed}`,
      "type: text-file-output, file: out.csv",
    ),
  });
  for (const name of ["there", "back"]) await runRequest({ flow: { file: join(folder, `${name}.transform.yaml`) } });
  expect(readFileSync(join(folder, "out.csv"), "utf8").trim().split(/\s+/)).toEqual(["item", "1.10", "2.5"]);
});
