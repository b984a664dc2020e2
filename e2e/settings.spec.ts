import { utils, write } from "@e965/xlsx";
import { loadSqlite } from "../engine/base/sqlite-module.ts";
import { expect, test } from "./fixture.ts";

const orders = "id,price,sku\n1,10,SKU-1\n2,20,SKU-22\n3,30,other\n";

const flow = `samovar: 1
name: a
parameters:
  DATA: { default: data }
steps:
  - name: Read
    type: text-file-input
    file: \${DATA}/orders.csv
  - name: Sums
    type: formula
    formulas:
      - { field: total, expression: price * 2 }
  - name: Large
    type: filter
    condition: total > 20
  - name: Spare
    type: dummy
hops:
  - { from: Read, to: Sums }
  - { from: Sums, to: Large }
layout:
  Read: [0, 0]
  Sums: [240, 0]
  Large: [480, 0]
  Spare: [240, 140]
`;

const files = { "a.transform.yaml": flow, "data/orders.csv": orders, "other/orders.csv": "id,price,sku\n9,90,z\n" };

const box = (page, name) => page.getByRole("textbox", { name, exact: true });
const button = (page, name) => page.getByRole("button", { name, exact: true });
const panel = (page) => page.getByRole("region", { name: "Settings", exact: true });

async function saved(page, designer, text) {
  await page.keyboard.press("ControlOrMeta+s");
  await expect.poll(() => designer.read("a.transform.yaml")).toContain(text);
  return designer.read("a.transform.yaml");
}

test("expressions are completed, tried and checked, and renaming follows downstream", async ({ designer, page }) => {
  await designer.open(files);
  for (const name of ["Read", "Large", "Spare", "Sums"]) await designer.step(name).click();
  const results = page.getByLabel("Result on sample rows");
  await expect(results).toHaveText(/20\s*40\s*60/);

  const expression = box(page, "Formulas 1: Expression");
  await expression.fill("");
  await expression.pressSequentially("pri");
  await page.getByRole("option", { name: "price" }).click();
  await expression.pressSequentially(" + nope");
  await expect(panel(page).locator(".cm-lintRange-error")).toHaveText("nope");
  await page.getByRole("tab", { name: "Problems" }).click();
  await designer.step("Read").click();
  await page.getByRole("button", { name: /Sums.*nope/ }).click();
  await expect(expression).toBeFocused();
  await expression.fill("price * 3");
  await expect(results).toHaveText(/30\s*60\s*90/);
  await expect(page.getByText("No problems")).toBeVisible();

  await box(page, "Formulas 1: Field").fill("grand total");
  await designer.step("Large").click();
  await expect(box(page, "Condition")).toHaveText("[grand total] > 20");
  await designer.command("Undo");
  await expect(box(page, "Condition")).toHaveText("total > 20");

  await designer.step("Sums").click();
  await box(page, "Step name").fill("Triple");
  await page.keyboard.press("Enter");
  await expect(designer.step("Triple")).toBeVisible();
  expect(await saved(page, designer, "Triple")).toBe(flow.replaceAll("Sums", "Triple").replace("* 2", "* 3"));
});

test("fields are detected, pasted and masked, and failing rows are routed", async ({ designer, page }) => {
  await designer.open(files);
  await designer.step("Read").click();
  await expect(panel(page)).toContainText("DATA = data · parameter's default");
  await expect(panel(page)).toContainText(`data/orders.csv · ${orders.length} bytes`);
  await button(page, "Detect").click();
  await expect(box(page, "Fields 2: Name")).toHaveValue("price");

  await box(page, "Fields 2: Name").evaluate((input) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", "price\tDecimal\r\nsku\tinteger\r\n");
    input.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
  });
  await expect(page.getByRole("combobox", { name: "Fields 2: Type" })).toHaveValue("decimal");
  await expect(page.getByText('3 rows failed. orders.csv line 2: sku "SKU-1" is not')).toBeVisible();

  await button(page, "Fields 2: More").click();
  await page.getByRole("combobox", { name: "Fields 2: Mask" }).click();
  await page.getByRole("option", { name: "#,##0.00 1,234.50", exact: true }).click();

  await page.getByRole("radio", { name: "Send to a step" }).click();
  await page.getByRole("combobox", { name: "Step for failing rows" }).selectOption("Spare");
  await box(page, "% of rows").fill("500");
  await expect(panel(page)).toContainText('% of rows must be at most 100, not "500"');
  await box(page, "% of rows").fill("5");
  const text = await saved(page, designer, "{ from: Read, output: rejected, to: Spare }");
  expect(text).toContain('mask: "#,##0.00"');
  expect(text).toContain("errorLimit: { percent: 5 }");
});

test("environments and the run dialog give variables their values", async ({ designer, page }) => {
  await designer.open(files);
  await designer.command("Variables and environments…");
  await button(page, "New environment").click();
  await page.keyboard.type("prod\n");
  await button(page, "Add to Variables").click();
  await page.keyboard.type("DATA");
  await page.keyboard.press("Tab");
  await page.keyboard.type("other");
  await button(page, "Save").click();
  await expect.poll(() => designer.read("samovar.yaml")).toContain("prod: { DATA: other }");

  await button(page, "Environment: none").click();
  await page.getByRole("menuitem", { name: "prod" }).click();
  await designer.step("Read").click();
  await expect(panel(page)).toContainText("DATA = other · environment");
  await expect(page.getByRole("gridcell", { name: "90", exact: true })).toBeVisible();

  await designer.command("Run with options…");
  await box(page, "DATA").fill("data");
  await button(page, "Start").click();
  await expect(page.getByRole("status").filter({ hasText: "Finished" })).toBeVisible();
  await expect(panel(page)).toContainText("DATA = data · parameter of the run");
});

test("a connection is made and tested, and its table is created, mapped and explored", async ({ designer, page }) => {
  const loading = flow
    .replace("type: dummy", "type: table-output")
    .replace("hops:", "hops:\n  - { from: Read, to: Spare }");
  await designer.open({ ...files, "a.transform.yaml": loading });
  await designer.step("Spare").click();
  await button(page, "New connection").click();
  await box(page, "Name").fill("shop");
  await box(page, "File").fill("shop.sqlite");
  await button(page, "Test").click();
  await expect(page.getByText("Connected to SQLite")).toBeVisible();
  await button(page, "Save").click();
  await expect(page.getByRole("combobox", { name: "Connection" })).toHaveValue("shop");

  await page.getByRole("combobox", { name: "Table", exact: true }).fill("orders");
  await page.keyboard.press("Escape");
  await button(page, "Generate SQL").click();
  await expect(box(page, "SQL")).toContainText("CREATE TABLE");
  await box(page, "SQL").fill("CREATE TABLE orders (ID INTEGER, SKU VARCHAR(16)); INSERT INTO orders VALUES (7, NULL)");
  await button(page, "Execute").click();
  await expect(page.getByText("The SQL was run on shop")).toBeVisible();
  await button(page, "Match by name").click();
  await expect(page.getByRole("combobox", { name: "Columns 2: Column" })).toHaveValue("SKU");
  await expect(panel(page)).toContainText("VARCHAR(16)");

  await button(page, "Explore the database").click();
  await expect(page.getByRole("grid", { name: "Rows of orders" }).getByRole("gridcell")).toHaveText(["7", "null"]);
  await page.keyboard.press("Escape");
  // The focus goes back to Explore, whose tooltip lies over this button.
  await button(page, "Generate SQL").click();
});

test("a sheet, a table to query and another flow's parameters are picked", async ({ designer, page }) => {
  const book = utils.book_new();
  for (const name of ["North", "South"]) utils.book_append_sheet(book, utils.aoa_to_sheet([["shop"], [name]]), name);
  const picking = `samovar: 1
connections:
  db: { type: sqlite, file: shop.sqlite }
steps:
  - { name: Book, type: excel-input, file: shops.xlsx }
  - { name: Query, type: table-input, connection: db }
  - { name: Call, type: run-flow, file: b.transform.yaml, parameters: [{ name: OLD }] }
hops: [{ from: Book, to: Call }]
`;
  new (loadSqlite())(designer.path("shop.sqlite"))
    .exec(`CREATE TABLE "my orders" ("group" TEXT); INSERT INTO "my orders" VALUES ('tea')`)
    .close();
  const workbook = write(book, { type: "buffer", bookType: "xlsx" });
  await designer.open({ ...files, "a.transform.yaml": picking, "b.transform.yaml": flow, "shops.xlsx": workbook });
  await designer.step("Book").click();
  await page.getByRole("combobox", { name: "Sheet" }).click();
  await page.getByRole("option", { name: "South" }).click();
  await expect(page.getByRole("gridcell")).toHaveText(["South"]);

  await designer.step("Query").click();
  await button(page, "Choose a table").click();
  await page.getByRole("option", { name: "my orders" }).click();
  await expect(page.getByRole("gridcell")).toHaveText(["tea"]);

  await designer.step("Call").click();
  await expect(panel(page)).toContainText('has no parameter "OLD"');
  await page.getByRole("combobox", { name: "Parameters 1: Name" }).click();
  await page.getByRole("option", { name: "DATA" }).click();
  await expect(panel(page)).not.toContainText("has no parameter");
  await button(page, "Open its flow").click();
  await expect(designer.step("Sums")).toBeVisible();
});

test("a pattern is tested, and a hop and the flow have settings of their own", async ({ designer, page }) => {
  const matching = flow
    .replace("type: dummy", "type: regex\n    field: sku")
    .replace("hops:", "hops:\n  - { from: Read, to: Spare }");
  await designer.open({ ...files, "a.transform.yaml": matching });
  await button(page, "Add to Parameters").click();
  await page.keyboard.type("DAY");
  await box(page, "Parameters 2: Default").fill("Monday");

  await designer.step("Spare").click();
  await box(page, "Pattern").fill("-(\\d+)");
  await button(page, "Test Pattern").click();
  const tester = page.getByRole("group", { name: "Pattern tester" });
  await expect(tester.getByRole("paragraph")).toHaveText(["SKU-1 $1 = 1", "SKU-22 $1 = 22", "other no match"]);
  await button(page, "Advanced").click();
  await page.getByRole("combobox", { name: "Wait for" }).selectOption("Large");

  await designer.hop("Sums", "Large").press("Enter");
  await expect(page.getByRole("grid", { name: "Rows of Sums" })).toBeVisible();
  await page.getByRole("checkbox", { name: "Disabled" }).check();
  const text = await saved(page, designer, "{ from: Sums, to: Large, disabled: true }");
  expect(text).toContain("DAY: { default: Monday }");
  expect(text).toMatch(/waitFor: \[ ?Large ?\]/);
});
