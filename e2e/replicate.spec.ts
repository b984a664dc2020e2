import { expect, test } from "./fixture.ts";
import { button } from "./orders.ts";

const project = {
  "samovar.yaml": `samovar: 1
connections:
  shop:
    type: sqlite
    file: shop.sqlite
  warehouse: { type: sqlite, file: warehouse.sqlite }
`,
  "nightly.job.yaml": `samovar: 1
name: nightly
entries:
  - { name: Start, type: start }
  - name: Fill
    type: sql
    connection: shop
    sql: |
      CREATE TABLE IF NOT EXISTS orders (id INTEGER PRIMARY KEY, day DATE, version INTEGER CHECK (version > 0));
      CREATE TABLE IF NOT EXISTS ref_country (code TEXT PRIMARY KEY);
      CREATE TABLE IF NOT EXISTS sessions (id INTEGER);
      REPLACE INTO orders VALUES (1, '2024-01-31', 1), (2, 'soon', 2)
  - { name: Copy, type: replicate, from: shop, to: warehouse, tables: [{ name: "ref_*" }] }
hops:
  - { from: Start, to: Fill }
  - { from: Fill, to: Copy }
`,
};

test("tables are ticked and replicated, and the run shows its counts and its bad rows", async ({ page, designer }) => {
  await designer.open(project);
  await button(page, "Run").click();
  await expect(page.getByRole("status")).toContainText("Finished");
  await page.locator(".react-flow__node", { hasText: "Copy" }).click();
  await button(page, "Tick tables").click();
  const dialog = page.getByRole("dialog", { name: "Tables of shop" });
  await expect(dialog.getByRole("checkbox", { name: "ref_country" })).toBeChecked();
  await dialog.getByRole("checkbox", { name: "orders" }).check();
  await dialog.getByRole("button", { name: "Use these tables" }).click();
  await page
    .getByRole("combobox", { name: /Cursor/ })
    .last()
    .click();
  await page.getByRole("option", { name: /version/ }).click();

  await button(page, "Run").click();
  await expect(page.getByRole("status")).toContainText("Finished with 1 rejected row");
  await page.getByRole("tab", { name: "Data" }).click();
  const report = page.getByRole("region", { name: "Report of Copy" });
  await expect(report.getByRole("row").last().getByRole("cell")).toHaveText(
    "orders,First copy,2,1,0,0,1,1,Yes".split(","),
  );
  await expect(report).toContainText("orders: Not carried: its checks.");
  await page.getByRole("tab", { name: "Errors" }).click();
  await expect(page.getByRole("tabpanel", { name: "Errors" })).toContainText("soon");
});
