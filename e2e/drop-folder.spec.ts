import { existsSync } from "node:fs";
import { expect, test } from "./fixture.ts";
import { button } from "./orders.ts";

const project = {
  "inbox/a.csv": "SKU,Price\nT-1,1.50\nT-2,2.25\nT-3,free\n",
  "inbox/b.csv": "Preis;Artikel\n1.204,50;K-7\n",
  "inbox/c.pdf": "%PDF",
  "prices.transform.yaml": `samovar: 1
steps:
  - { name: Drop, type: drop-folder, folder: inbox, quietSeconds: 0, onError: set-aside }
  - { name: Write, type: text-file-output, file: out.csv, append: true }
hops:
  - { from: Drop, to: Write }
layout: { Drop: [40, 80], Write: [280, 80] }
`,
};

test("headings are proposed from the files, and the Errors tab exports the senders' workbooks", async ({
  page,
  designer,
}) => {
  await designer.open(project);
  await designer.step("Drop").click();
  await button(page, "Detect").click();
  await expect(page.getByText(/Artikel → SKU/)).toBeVisible();
  await expect(page.getByRole("tabpanel", { name: "Data" }).getByRole("gridcell", { name: "1204.5" })).toBeVisible();

  await button(page, "Run").click();
  await expect(page.getByRole("status")).toContainText("Finished with 2 rejected rows");
  await page.getByRole("tab", { name: "Errors" }).click();
  await button(page, "Export a workbook for each sender").click();
  await page
    .getByRole("dialog")
    .getByRole("button", { name: /^Choose/ })
    .click();
  await expect(page.getByText("Wrote 2 workbooks")).toBeVisible();
  expect(["a.csv-rejected.xlsx", "inbox/archive/b.csv"].map((name) => existsSync(designer.path(name)))).toEqual([
    true,
    true,
  ]);
});
