// Follows docs/tutorial.md. `npm run screenshots` runs it to take the manual's pictures.
import { join } from "node:path";
import { loadSqlite } from "../engine/base/sqlite-module.ts";
import { exampleIn } from "../engine/testing/manual.ts";
import { drawing } from "./drawing.ts";
import { expect, test } from "./fixture.ts";
import { button } from "./orders.ts";

const pictures = process.env.SAMOVAR_SCREENSHOTS;

if (pictures) test.use({ viewport: { width: 1440, height: 900 } });

async function picture(page, name) {
  if (!pictures) return;
  await page.mouse.move(720, 20);
  // Previews and charts settle.
  await page.waitForTimeout(2500);
  await page.screenshot({ path: join(pictures, `${name}.png`), animations: "disabled" });
}

async function mend(page, field, value) {
  const panel = page.getByRole("tabpanel", { name: "Errors" });
  await panel.getByRole("button", { name: new RegExp(`${field} is not`) }).click();
  await expect(panel.getByRole("gridcell", { name: value.from })).toBeInViewport({ ratio: 0.9 });
  await panel.getByRole("gridcell", { name: value.from }).dblclick();
  await page.getByLabel(`Value of ${field}`).fill(value.to);
  await page.getByRole("dialog").getByRole("button", { name: "Apply" }).click();
}

test("the tutorial leads from the example to a table with every row", async ({ page, designer }) => {
  const draw = drawing(page, designer);
  const box = (name) => page.getByRole("textbox", { name, exact: true });
  const status = page.getByRole("status");
  await designer.launch();
  if (!pictures) {
    await expect(designer.step("Totals")).toBeVisible();
    await page.keyboard.press("F1");
    await page.getByRole("option", { name: "Tutorial" }).click();
    await button(page, "Keep open beside the work").click();
    await expect(designer.step("Load orders")).toBeInViewport({ ratio: 1 });
  }

  await designer.step("Totals").click();
  await page.getByRole("button", { name: "Add to Formulas" }).click();
  await box("Formulas 2: Field").fill("size");
  await box("Formulas 2: Expression").pressSequentially(exampleIn("tutorial.md", "if(total").trim());
  await expect(page.getByRole("gridcell", { name: "large" }).first()).toBeVisible();
  await draw.saved("../home/example/load-orders.transform.yaml");
  await draw.run();
  await expect(designer.step("Load orders")).toContainText("360 rows");
  await picture(page, "designer");

  await designer.command("Open mend-bad-rows");
  await expect(designer.step("Read market orders")).toBeVisible();
  await draw.run();
  await expect(status).toContainText("Finished with 6 rejected rows");
  await page.getByRole("tab", { name: "Errors" }).click();
  const errors = page.getByRole("tabpanel", { name: "Errors" });
  await errors.getByRole("gridcell", { name: "14,50" }).first().click();
  await expect(errors).toContainText("These 4 values use a decimal comma");
  await picture(page, "errors");
  await errors.getByRole("button", { name: /^Also accept/ }).click();
  await mend(page, "quantity", { from: "a dozen", to: "12" });
  await mend(page, "ordered_on", { from: "2025-02-30", to: "2025-02-28" });
  await button(page, "Retry rows").click();
  await expect(errors).toContainText("Every retried row went through");

  const warehouse = new (loadSqlite())(join(designer.home, "example", "warehouse.sqlite"), { readonly: true });
  const counts = warehouse.prepare("SELECT count(*), count(DISTINCT order_id) FROM market_orders").raw().get();
  warehouse.close();
  expect(counts).toEqual([60, 60]);

  if (!pictures) await button(page, "Show the left pane").click();
  await page.getByRole("tab", { name: "Project" }).click();
  await button(page, "Explore warehouse").click();
  await button(page, "market_orders").click();
  await expect(page.getByRole("dialog").getByRole("gridcell", { name: "2001" })).toBeVisible();
});

// Only for the manual.
if (pictures)
  test("pictures of the debugger and of a slow load", async ({ page, designer }) => {
    await designer.launch();
    await designer.command("Open mend-bad-rows");
    await designer.step("Read market orders").click();
    await button(page, "Debug").click();
    await expect(page.getByRole("button", { name: /^Also accept/ })).toBeVisible();
    await picture(page, "debugger");
    await button(page, "Stop").click();

    await page.emulateMedia({ colorScheme: "dark" });
    await designer.command("Open missing-index");
    await designer.step("Load readings").click();
    await page.getByRole("tab", { name: "Performance" }).click();
    await button(page, "Run").click();
    await expect(page.getByRole("status")).toContainText("Finished", { timeout: 100_000 });
    await picture(page, "performance");
  });
