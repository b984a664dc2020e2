import { expect, test } from "./fixture.ts";
import { button, loadedOrders, ordersProject, wholeOrders } from "./orders.ts";

async function runAndSetAside(page) {
  await button(page, "Run").click();
  await expect(page.getByRole("status")).toContainText(
    'Failed: Read orders: orders.csv line 3: price "1.204,50" is not a decimal',
  );
  await page.getByRole("tab", { name: "Errors" }).click();
  await button(page, "Set such rows aside").click();
  await button(page, "Run").click();
  await expect(page.getByRole("status")).toContainText("Finished with 3 rejected rows");
}

test("a dirty file is loaded whole, each row once, by a remedy, an edit and retries", async ({ page, designer }) => {
  await designer.open(ordersProject());
  await page.getByRole("tab", { name: "Project" }).click();
  await runAndSetAside(page);
  designer.write({ "typed-by-hand.transform.yaml": "samovar: 1\nsteps: []\n" });
  const panel = page.getByRole("tabpanel", { name: "Errors" });
  const failing = panel.getByRole("gridcell").and(page.locator("[aria-invalid]"));
  await expect(panel.getByRole("navigation").getByRole("button")).toContainText([
    /price is not a decimal\s*2/,
    /day is not in the calendar\s*1/,
  ]);
  await expect(failing).toHaveText(["1.204,50", "7,25"]);
  await expect(panel.getByRole("columnheader", { name: "price" })).toHaveText("price decimal");
  await failing.last().click();
  await expect(panel.getByLabel("Its line in the file")).toHaveText('4,2024-01-08,"7,25"');

  await expect(panel).toContainText("These 2 values use a decimal comma");
  await panel.getByRole("button", { name: /^Also accept/ }).click();
  await expect(panel).toContainText("These 2 rows no longer fail");
  await expect(button(page, "Read as text")).toBeHidden();
  await button(page, "Retry rows").click();
  await expect(page.getByRole("status")).toContainText("Finished with 1 rejected row");

  await expect(failing).toHaveText(["2024-02-30"]);
  await expect(page.getByRole("tab", { name: "Errors" })).toHaveText(/Errors\s*1/);
  await failing.dblclick();
  await page.getByLabel("Value of day").fill("2024-02-29");
  await page.getByRole("dialog").getByRole("button", { name: "Apply" }).click();
  await expect(panel.getByRole("rowheader")).toHaveText("orders.csv:4 · edited");

  // A flow that replaces its table cannot take a retry, and a full run would not use the edit.
  await designer.step("Load orders").click();
  await page.getByRole("radio", { name: "Replace" }).click();
  await button(page, "Run the whole flow").click();
  await expect(page.getByRole("dialog")).toContainText("does not use the values that you edited here");
  await button(page, "Cancel").click();
  await page.getByRole("radio", { name: "Keep" }).click();
  await expect(panel.getByRole("rowheader")).toHaveText("orders.csv:4 · edited");
  await button(page, "Retry rows").click();
  await expect(panel).toContainText("Every retried row went through");

  expect(loadedOrders(designer)).toEqual(wholeOrders);
  await expect(page.getByRole("navigation", { name: "Flows of the project" })).toContainText("typed-by-hand");
  await designer.command("Where did a row go?");
  await page.getByRole("dialog").getByLabel("Value").fill("3");
  await button(page, "Trace").click();
  await expect(page.getByRole("dialog")).toContainText('Then it was retried. It reached "Load orders".');
});

test("where a retry would be wrong, the tab says why and offers a full run", async ({ page, designer }) => {
  await designer.open(ordersProject("type: sort, by: [{ field: day }]"));
  await runAndSetAside(page);
  await expect(page.getByRole("tabpanel", { name: "Errors" })).toContainText('"Between" works on all rows together');
  await expect(page.getByRole("tabpanel", { name: "Errors" })).toContainText("mend the values there");
  await expect(button(page, "Retry rows")).toBeHidden();
  await button(page, "Run the whole flow").click();
  await expect(page.getByRole("dialog")).toContainText("would be sent again by “Load orders”");
  await button(page, "Cancel").click();
  await page.getByRole("gridcell", { name: "7,25" }).dblclick();
  await expect(page.getByLabel("Value of price")).not.toBeEditable();
});

test("a formula on its way into a CSV file is settled by one click", async ({ page, designer }) => {
  await designer.open({
    "notes.csv": "id,note\n1,=SUM(A1)\n2,-5 apples\n",
    "notes.transform.yaml": `samovar: 1
steps:
  - { name: Read, type: text-file-input, file: notes.csv }
  - { name: Write, type: text-file-output, file: out.csv }
hops: [{ from: Read, to: Write }]
layout: { Read: [40, 80], Write: [280, 80] }
`,
  });
  await button(page, "Run").click();
  await expect(page.getByRole("status")).toContainText("would run as a formula");
  await page.getByRole("tab", { name: "Errors" }).click();
  await expect(button(page, "Write it for a spreadsheet")).toBeVisible();
  await button(page, "Write it for a program").click();
  await button(page, "Run").click();
  await expect(page.getByRole("status")).toContainText("Finished");
  expect(designer.read("out.csv")).toBe(designer.read("notes.csv"));
});

test("the tab says why a row that would change its table needs a second retry", async ({ page, designer }) => {
  const project = ordersProject();
  await designer.open({
    ...project,
    "orders.csv": "id,day,price\n1,2024-01-05,ten\n1,2024-01-06,2\n",
    "orders.transform.yaml": project["orders.transform.yaml"]
      .replace("type: table-output", "type: insert-update, keys: [{ column: id }]")
      .replace("file: orders.csv", "file: orders.csv\n    onError: set-aside"),
  });
  await button(page, "Run").click();
  await expect(page.getByRole("status")).toContainText("Finished with 1 rejected row");
  await page.getByRole("tab", { name: "Errors" }).click();
  const panel = page.getByRole("tabpanel", { name: "Errors" });
  await panel.getByRole("gridcell", { name: "ten" }).dblclick();
  await page.getByLabel("Value of price").fill("10");
  await page.getByRole("dialog").getByRole("button", { name: "Apply" }).click();
  await expect(panel.getByRole("rowheader")).toContainText("edited");
  await button(page, "Retry rows").click();
  await expect(panel).toContainText("check it and then retry again to write this row anyway");
  expect(loadedOrders(designer)).toEqual([[1, "2024-01-06", 2]]);
  await button(page, "Retry rows").click();
  await expect(panel).toContainText("Every retried row went through");
  expect(loadedOrders(designer)).toEqual([[1, "2024-01-05", 10]]);
});
