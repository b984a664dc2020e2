import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { loadSqlite } from "../engine/base/sqlite-module.ts";
import { drawing } from "./drawing.ts";
import { expect, test } from "./fixture.ts";

function query(file, sql) {
  const Sqlite = loadSqlite();
  const database = new Sqlite(file, { readonly: true });
  try {
    return database.prepare(sql).raw().all();
  } finally {
    database.close();
  }
}

test("a new user runs the examples, then loads a CSV file of their own into SQLite", async ({ page, designer }) => {
  const draw = drawing(page, designer);
  const box = (name) => page.getByRole("textbox", { name, exact: true });
  const warehouse = join(designer.home, "example", "warehouse.sqlite");
  await designer.launch();
  await draw.run();
  await expect(designer.step("Load orders")).toContainText("360 rows");
  await designer.command("Open mend-bad-rows");
  await expect(designer.step("Read market orders")).toBeVisible();
  await draw.run();
  await expect(designer.step("Read market orders").getByTitle("6 rejected")).toBeVisible();

  const sales = Array.from({ length: 30_000 }, (_, id) => `${id};${id % 3 === 0 ? "void" : "paid"};${id % 10};2.50`);
  const file = designer.path("sales.csv");
  writeFileSync(file, ["id;status;quantity;price", ...sales, ""].join("\r\n"));

  await page.getByRole("button", { name: "New", exact: true }).click();
  await page.getByRole("menuitem", { name: "New transformation" }).click();
  await expect(draw.canvas).toContainText("Drop a data file here");
  await draw.dropFile(file, await draw.at(120, 80));
  await expect(box("Fields 4: Name")).toHaveValue("price");

  await draw.dragFromPalette("Filter", await draw.at(350, 80));
  await draw.drawHop("Read sales", "Filter");
  await box("Condition").pressSequentially("status = 'paid'");

  const free = await draw.at(580, 80);
  await page.mouse.click(free.x, free.y);
  await draw.choose("formula");
  await draw.drawHop("Filter", "Formula", "true");
  await page.getByRole("button", { name: "Add to Formulas" }).click();
  await box("Formulas 1: Field").fill("total");
  await box("Formulas 1: Expression").pressSequentially("quantity * price");

  await draw.dragFromPalette("Table output", await draw.at(580, 230));
  await draw.drawHop("Formula", "Table output");
  await page.getByRole("combobox", { name: "Connection" }).click();
  await page.getByRole("option", { name: "warehouse" }).click();
  await page.getByRole("combobox", { name: "Table" }).fill("sales");
  await page.keyboard.press("Tab");
  await page.getByRole("checkbox", { name: "Create the table" }).check();

  await page.getByRole("tab", { name: "Performance" }).click();
  await draw.run();
  await expect(designer.step("Read sales")).toContainText("30,000 rows");
  await expect(designer.step("Table output")).toContainText("20,000 rows");
  await expect(page.getByRole("img", { name: "Rows/s over time" })).toBeVisible();

  await page.getByRole("tab", { name: "Log" }).click();
  await expect(page.getByRole("log")).toContainText("Finished");
  await page.getByRole("button", { name: "Clear", exact: true }).click();
  await expect(page.getByRole("tabpanel", { name: "Log" })).toContainText("The log is empty");

  expect(query(warehouse, "SELECT count(*), sum(total), min(status), max(status) FROM sales")).toEqual([
    [20_000, 225_000, "paid", "paid"],
  ]);
  expect(query(warehouse, "SELECT (SELECT count(*) FROM orders), (SELECT count(*) FROM market_orders)")).toEqual([
    [360, 54],
  ]);
});
