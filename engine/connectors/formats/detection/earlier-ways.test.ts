import { renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as sheetjs from "@e965/xlsx";
import { expect, test } from "vitest";
import { runRequest } from "../../../app/runs/run-request.ts";
import { samovar } from "../../../testing/run.ts";
import { scratch } from "../../../testing/scratch.ts";
import { oddValues } from "./odd-values.ts";

test("a guess is remembered when its step and its flow are renamed", () => {
  const cwd = scratch();
  function night(flow, step, row) {
    writeFileSync(join(cwd, "in.csv"), `id,weight,amount\n1,${row}\n`);
    writeFileSync(join(cwd, flow), `samovar: 1\nsteps: [{ name: ${step}, type: text-file-input, file: in.csv }]`);
    return samovar(["run", flow], { cwd });
  }
  expect(night("a.transform.yaml", "Read", '"1,250","10,50"').status).toBe(0);
  renameSync(join(cwd, "a.transform.yaml"), join(cwd, "b.transform.yaml"));
  const { stdout, stderr } = night("b.transform.yaml", "Weights", '"1,250",10');
  expect(stdout + stderr).toContain("an earlier run read weight with a decimal comma");
});

function nights() {
  const folder = scratch();
  return async (values: string, more = "", heading = "id") => {
    const [file, rows] = [join(folder, "a.transform.yaml"), values.split(" ").map((value) => `a,${value}\n`)];
    writeFileSync(join(folder, "in.csv"), `${heading},x\n${rows.join("")}`);
    writeFileSync(
      file,
      `samovar: 1\nsteps: [{ name: Read, type: text-file-input, file: in.csv, header: true${more} }]`,
    );
    const { record } = await runRequest({ flow: { file } });
    return record.error?.message ?? record.state;
  };
}

test.for([
  ["€10.50 €20.00", "10.50 7.25", "£10.50 £20.00", "x is in £, but an earlier run read it in €"],
  ["10% 15%", "0 0", "10% 15 5%", 'x has "15", but in an earlier run its values had the form "99%"'],
  ["10% 15%", "2.5% 0%", "10 15", "a percent sign divides"],
  ["10 15", "10 15% 5", "10% 15%", "a percent sign divides"],
  ["01067 10115", "80331 10115", "1067 10115", "dropped its leading zeros"],
])("after %s, a run reads %s and stops at %s", async ([first, ordinary, changed, message]) => {
  const night = nights();
  expect([await night(first), await night(ordinary)]).toEqual(["success", "success"]);
  expect(await night(changed)).toContain(message);
  expect(await night(changed, ", changedColumns: stop")).toContain(message);
  expect([await night(changed, ", changedColumns: read"), await night(changed)]).toEqual(["success", "success"]);
});

test("the currency may change where a column names it", async () => {
  const night = nights();
  expect([await night("€1.50", "", "currency"), await night("£1.50", "", "currency")]).toEqual(["success", "success"]);
});

test.for([
  ["fee", ["1.25", "2.50", "NaN", null], 'has "NaN" beside empty cells'],
  ["paid", ["tbc", "03/04/2026", "today", "pending", "05.06.2026"], "cannot be read as a date"],
] as const)("the cause is named where %s is text", ([name, values, remark]) => {
  expect(oddValues([{ name, type: "text" }], [values]).join()).toContain(remark);
});

const xml = (value) => `<rows><row><x>${value}</x></row><row><x>${value}</x></row></rows>`;
function workbook(z) {
  const sheet = sheetjs.utils.aoa_to_sheet([["x"], [{ t: "n", v: 1067, z }]]);
  return sheetjs.write(sheetjs.utils.book_new(sheet), { type: "buffer", bookType: "xlsx" });
}

test.for([
  { type: "xml-input", name: "in.xml", files: [xml("01067"), xml("1067")] },
  { type: "excel-input", name: "in.xlsx", files: [workbook("[$€-407]0.00"), workbook("[$£-809]0.00")] },
  { type: "excel-input", name: "in.xlsx", files: [workbook("00000"), workbook("General")] },
])("$type stops at a changed column too", async ({ type, name, files }) => {
  const folder = scratch();
  const file = join(folder, "a.transform.yaml");
  async function night(content, more = "") {
    writeFileSync(join(folder, name), content);
    writeFileSync(file, `samovar: 1\nsteps: [{ name: Read, type: ${type}, file: ${name}${more} }]`);
    return (await runRequest({ flow: { file } })).record.error?.message;
  }
  expect(await night(files[0])).toBeUndefined();
  expect(await night(files[1])).toContain("an earlier run");
  expect(await night(files[1], ", changedColumns: read")).toBeUndefined();
});
