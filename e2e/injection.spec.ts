import { expect, test } from "./fixture.ts";
import { button } from "./orders.ts";

const files = {
  "a.transform.yaml": `samovar: 1
name: a
steps:
  - name: Columns
    type: data-grid
    fields: [{ name: column, type: text }]
    rows: [[item], [count]]
  - { name: Inject, type: inject-metadata, file: template.transform.yaml, injections: [{ field: column }] }
hops:
  - { from: Columns, to: Inject }
layout: { Columns: [0, 0], Inject: [240, 0] }
`,
  "template.transform.yaml":
    "samovar: 1\nname: template\nsteps:\n  - { name: Read, type: text-file-input, file: in.csv }\n",
  "in.csv": "item,count\ntea,3\n",
};

test("settings are picked from the template, and the resulting flow opens", async ({ page, designer }) => {
  await designer.open(files);
  await designer.step("Inject").click();
  await page.getByRole("combobox", { name: /Step.*1|1.*Step/ }).click();
  await page.getByRole("option", { name: /^Read/ }).click();
  await page.getByRole("combobox", { name: /Setting\b.*1|1.*Setting\b/ }).pressSequentially("fields.n");
  await page.getByRole("option", { name: /^fields\.name/ }).click();
  await button(page, "Open the resulting flow").click();
  await expect(button(page, "template-result")).toBeVisible();
  await designer.step("Read").click();
  await expect(page.getByRole("gridcell", { name: "tea" })).toBeVisible();
});
