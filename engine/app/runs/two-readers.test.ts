import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratch } from "../../testing/scratch.ts";
import { runRequest } from "./run-request.ts";

const GROUP = "type: group-by, by: [acc], aggregates: [{ name: amt, function: sum, field: amt }]";

async function merged(one, other, step = "type: dummy", [inA, inB] = ["", ""]) {
  const folder = scratch({
    "a.csv": `acc,amt\n${one}\n`,
    "b.csv": `acc,amt\n${other}\n`,
    "a.transform.yaml": `samovar: 1
steps:
  - { name: A, type: text-file-input, file: a.csv, ${inA} }
  - { name: B, type: text-file-input, file: b.csv, ${inB} }
  - { name: Both, ${step} }
  - { name: Write, type: text-file-output, file: out.csv, header: false }
hops: [{ from: A, to: Both }, { from: B, to: Both }, { from: Both, to: Write }]`,
  });
  const { error } = (await runRequest({ flow: { file: join(folder, "a.transform.yaml") } })).record;
  return error?.message ?? readFileSync(join(folder, "out.csv"), "utf8").trim().split(/\r?\n/).toSorted();
}

test.for([undefined, GROUP])("codes from two readers keep their own decimals through %s", async (step) => {
  const files = ["4000.10,5\n4000.20,6", "4000.1,7\n4000.3,8"];
  const rows = ["4000.1,7", "4000.10,5", "4000.20,6", "4000.3,8"];
  expect(await merged(files[0], files[1], step)).toEqual(rows);
  expect(await merged(files[1], files[0], step)).toEqual(rows);
});

test("amounts in two currencies are not added up", async () => {
  expect(await merged("A,$5.00", "A,€7.00", GROUP)).toContain("amt in different currencies, $ and €");
  expect(await merged("A,EUR 5.25", "A,€7.00", GROUP)).toEqual(["A,12.25"]);
});

test("nor are they where the fields are listed, unless the masks drop the signs", async () => {
  const listed = (...spellings) =>
    merged(
      "A,$5.25",
      "A,€7.00",
      GROUP,
      spellings.map((each) => `fields: [{ name: acc }, { name: amt, type: decimal, ${each} }]`),
    );
  const euros = 'mask: "¤0.00", currencySymbol: €';
  for (const dollars of ['mask: "¤0.00", currencySymbol: $', 'mask: "¤0.00"', 'alsoAccept: [{ mask: "¤0.00" }]'])
    expect(await listed(dollars, euros)).toContain("amt in different currencies, $ and €");
  expect(await listed('mask: "$0.00"', 'mask: "€0.00"')).toEqual(["A,12.25"]);
});
