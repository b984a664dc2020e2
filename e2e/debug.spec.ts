import { expect, test } from "./fixture.ts";
import { button, loadedOrders, ordersProject, wholeOrders } from "./orders.ts";

test("a dirty file is loaded whole, each row once, by fix and continue", async ({ page, designer }) => {
  await designer.open(ordersProject());
  const panel = page.getByRole("region", { name: "Debugger" });
  const height = async () => (await page.getByRole("tabpanel", { name: "Data" }).boundingBox()).height;
  const usual = await height();
  await button(page, "Enlarge the panel").click();
  await expect.poll(height).toBeGreaterThan(usual * 1.5);
  await button(page, "Debug").click();
  await expect(panel).toContainText("Failed in Read orders orders.csv line 3");
  await expect.poll(height).toBeCloseTo(usual, -1);
  await expect(panel.getByLabel("price")).toHaveAttribute("aria-invalid", "true");
  await expect(designer.step("Read orders")).toContainText("paused");
  await panel.getByRole("button", { name: /^Also accept/ }).click();

  await expect(panel).toContainText("orders.csv line 4");
  await page.reload();
  await panel.getByLabel("day").fill("2024-02-29");
  await button(page, "Retry row").click();
  await expect(page.getByRole("status")).toHaveText(/^Finished ·/);
  expect(loadedOrders(designer)).toEqual(wholeOrders);
  await page.getByRole("tab", { name: "Log" }).click();
  await expect(page.getByRole("log")).toContainText('edited in the debugger: day from "2024-02-30" to "2024-02-29"');
});

test("a breakpoint stops at its row, which can be stepped from, edited and skipped", async ({ page, designer }) => {
  const clean = "id,day,price\n1,2024-01-01,1\n2,2024-01-02,2\n3,2024-01-03,3\n4,2024-01-04,4\n";
  await designer.open({ ...ordersProject(), "orders.csv": clean });
  const panel = page.getByRole("region", { name: "Debugger" });
  await designer.step("Load orders").click({ button: "right" });
  await page.getByRole("menuitem", { name: "Breakpoint with a condition…" }).click();
  await page.getByRole("textbox", { name: "Pause when" }).fill("id = 2");
  await button(page, "Set breakpoint").click();
  await page.reload();
  await expect(button(page, "Breakpoint on Load orders when id = 2")).toBeVisible();

  await button(page, "Debug").click();
  await expect(panel).toContainText("Paused at Load orders orders.csv line 3");
  await panel.getByLabel("price").fill("dear");
  await button(page, "Next row").click();
  await expect(panel.getByRole("alert")).toContainText("is not a decimal");
  await panel.getByLabel("price").fill("20");
  await button(page, "Next row").click();
  await expect(panel).toContainText("orders.csv line 4");
  await button(page, "Skip row").click();
  await expect(page.getByRole("status")).toContainText("Finished");
  expect(loadedOrders(designer).map(([id, , price]) => [id, price])).toEqual([
    [1, 1],
    [2, 20],
    [4, 4],
  ]);
});

test("a paused flow keeps its names, and the panel says what edits will do", async ({ page, designer }) => {
  const project = ordersProject("type: formula, formulas: [{ field: total, expression: price * 2 }]");
  await designer.open({ ...project, "orders.csv": "id,day,price\n1,2024-01-01,1\n" });
  const panel = page.getByRole("region", { name: "Debugger" });
  const name = page.getByLabel("Step name");
  const refusal = page.getByText("cannot be renamed while the flow is being debugged").first();
  await designer.step("Between").click();
  await name.fill("Total");
  await name.press("Enter");
  await designer.step("Total").click({ button: "right" });
  await page.getByRole("menuitem", { name: "Toggle breakpoint" }).click();
  await expect(page.getByRole("button", { name: /^Breakpoint on Total/ })).toBeVisible();
  await button(page, "Debug").click();
  await expect(panel).toContainText("Paused at Total");

  await designer.command("Undo");
  await expect(refusal).toBeVisible();
  await name.fill("Other");
  await name.press("Enter");
  await expect(name).toHaveValue("Total");
  const field = page.getByLabel("Formulas 1: Field");
  await field.fill("sum");
  await page.keyboard.press("Enter");
  await expect(field).toHaveValue("total");

  await panel.getByLabel("price").fill("20");
  await expect(panel).toContainText("work on the row again, with the new price");
  const expression = page.getByRole("textbox", { name: "Formulas 1: Expression" });
  await expression.fill("'text'");
  await expect(panel).toContainText("The run cannot take the new settings");
  await expression.fill("price * 5");
  await expect(panel).toContainText("new settings apply from this row on");
  await button(page, "Continue").click();
  await expect(page.getByRole("status").filter({ hasText: "Finished" })).toBeVisible();
  await name.fill("Other");
  await name.press("Enter");
  await expect(designer.step("Other")).toBeVisible();
});

test("a trace says where a row went, with the changes on its way", async ({ page, designer }) => {
  const project = ordersProject("type: formula, formulas: [{ field: total, expression: price * 2 }]");
  const flow = project["orders.transform.yaml"].replace("    file: orders.csv\n", "$&    onError: set-aside\n");
  await designer.open({ ...project, "orders.transform.yaml": flow });
  await button(page, "Run").click();
  await page.getByRole("tab", { name: "Errors" }).click();
  await button(page, "Trace this row").click();
  const dialog = page.getByRole("dialog");
  await expect(dialog).toContainText(
    'orders.csv line 3. It was rejected by "Read orders": price "1.204,50" is not a decimal',
  );
  await button(page, "Close dialog").click();

  await designer.command("Where did a row go?");
  await dialog.getByLabel("Field").selectOption("id");
  await dialog.getByLabel("Value").fill("5");
  await button(page, "Trace").click();
  await expect(dialog).toContainText('orders.csv line 6. It reached "Load orders".');
  await expect(dialog.getByRole("mark")).toHaveText("12");
});

test("the debugger and the trace do what they show", async ({ page, designer }) => {
  const clean = "id,day,price\n1,2024-01-01,1\n2,2024-01-02,2\n3,2024-01-03,3\n4,2024-01-04,4\n";
  await designer.open({ ...ordersProject('type: filter, condition: "price > 1"'), "orders.csv": clean });
  const panel = page.getByRole("region", { name: "Debugger" });
  const dialog = page.getByRole("dialog");

  await designer.step("Read orders").click();
  const data = page.getByRole("tabpanel", { name: "Data" });
  await data.getByRole("gridcell", { name: "2024-01-01" }).click();
  await expect(data).toContainText("From orders.csv line 2");
  await button(page, "Sort by price").click();
  await button(page, "Sort by price").click();
  await expect(data).toContainText("From orders.csv line 5");

  await designer.step("Between").click({ button: "right" });
  await page.getByRole("menuitem", { name: "Breakpoint with a condition…" }).click();
  await page.getByRole("textbox", { name: "Pause when" }).fill("prise < 4");
  await button(page, "Set breakpoint").click();
  await expect(dialog.getByRole("alert")).toContainText('"prise"');
  await page.getByRole("textbox", { name: "Pause when" }).fill("price < 4");
  await button(page, "Set breakpoint").click();

  await button(page, "Debug").click();
  await expect(panel).toContainText("orders.csv line 2, on its way to “false”");
  await panel.getByLabel("price").fill("10");
  await button(page, "Continue").click();
  await expect(panel).toContainText("orders.csv line 3");
  await button(page, "Skip row").click();
  await expect(panel).toContainText("orders.csv line 4");
  // The second click of a double-click, now that the next row is there.
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });

  await page.getByRole("tab", { name: "Log" }).click();
  await button(page, "Clear").click();
  await expect(page.getByText("The log is empty")).toBeVisible();
  await button(page, "Continue").click();
  await expect(page.getByRole("status")).toContainText("Finished");
  expect(loadedOrders(designer).map(([id, , price]) => [id, price])).toEqual([
    [1, 10],
    [3, 3],
    [4, 4],
  ]);
  await expect(page.getByRole("log")).toContainText("Finished");
  await expect(page.getByRole("log")).not.toContainText("skipped in the debugger");
  await button(page, "Show earlier lines").click();
  await expect(button(page, "Show earlier lines")).toBeHidden();

  await designer.command("Where did a row go?");
  await dialog.getByLabel("Field").selectOption("id");
  await dialog.getByLabel("Value").fill("2");
  await button(page, "Trace").click();
  await expect(dialog).toContainText('It was skipped in the debugger at "Between".');
});
